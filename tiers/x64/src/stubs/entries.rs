//! The ways between Rust and machine code.

use gearbox_bytecode::Reg;
use gearbox_vm::abi;
use gearbox_vm::{Frame, Value};

use crate::Size::{Dword, Qword};
use crate::*;

/// `extern "C" fn(vm, frame, entry)`, which calls machine code.
pub fn enter(asm: &mut Assembler) -> Label {
    let (start, saved) = (asm.here(), [RBP, RBX, R12, R13, R14, R15, RAX]);
    saved.into_iter().for_each(|register| asm.push(register));
    asm.mov(Qword, VM, RDI);
    asm.mov(Qword, FRAME, RSI);
    asm.mov_constant(NUMBER_TAG, Value::NUMBER_TAG);
    asm.call(RDX);
    // The last push only aligned the stack.
    asm.pop(RCX);
    saved.into_iter().rev().skip(1).for_each(|register| asm.pop(register));
    asm.ret();
    start
}

/// Jumps to `extern "C" fn(vm, frame, ...)`.
pub fn tail_call(asm: &mut Assembler, function: *const ()) {
    asm.mov(Qword, RDI, VM);
    asm.mov(Qword, RSI, FRAME);
    asm.mov_constant(RAX, function as u64);
    asm.jump_to(RAX);
}

/// The entry of a function that has no machine code.
pub fn interpret(asm: &mut Assembler) -> Label {
    let start = asm.here();
    tail_call(asm, abi::interpret as *const ());
    start
}

pub fn generic(asm: &mut Assembler) -> Label {
    let start = asm.here();
    tail_call(asm, abi::run_generic as *const ());
    start
}

pub fn fill_arguments(asm: &mut Assembler) {
    let next = asm.here();
    let first = frame_slot(Reg(Frame::HEADER_SLOTS as u16)).offset;
    asm.mov(Qword, FRAME.indexed(RAX, 8, first), Assembler::oddball(Value::UNDEFINED));
    asm.add(Dword, RAX, 1);
    asm.branch_if(Dword, RAX, Cond::Below, RCX, next);
    asm.ret();
}

pub fn helper(asm: &mut Assembler, function: u64, preserving: Label) {
    asm.push(RAX);
    asm.mov_constant(RAX, function);
    asm.jump(preserving);
}

/// The rest of every helper's stub: `rax` has been pushed, and now holds the function.
/// Saving the registers on the stack also shows them to the collector.
pub fn call_preserving(asm: &mut Assembler) -> Label {
    let (start, saved) = (asm.here(), [RCX, RDX, RSI, RDI, R8, R9, RBP]);
    let floats = || (0..=ALLOCATABLE_FLOATS).map(|index| (Xmm(index), RSP.at(i32::from(index) * 8)));
    saved.into_iter().for_each(|register| asm.push(register));
    asm.mov(Qword, RBP, RSP);
    asm.sub(Qword, RSP, 16 * 8);
    asm.alu(Alu::And, Qword, RSP, -16);
    floats().for_each(|(float, slot)| asm.move_float(slot, float));
    for (argument, value) in [(RDI, VM), (RSI, FRAME), (RDX, SCRATCH), (RCX, SCRATCH2)] {
        asm.mov(Qword, argument, value);
    }
    asm.call(RAX);
    asm.mov(Qword, SCRATCH, RAX);
    floats().for_each(|(float, slot)| asm.move_float(float, slot));
    asm.mov(Qword, RSP, RBP);
    saved.into_iter().rev().chain([RAX]).for_each(|register| asm.pop(register));
    asm.ret();
    start
}

/// Saves every register for the deoptimizer, drops the optimized frame, and returns from it what the interpreter does.
pub fn deoptimize(asm: &mut Assembler) {
    const SAVED_BYTES: i32 = size_of::<gearbox_vm::tiering::SavedRegisters>() as i32;
    asm.sub(Qword, RSP, SAVED_BYTES);
    for index in 0..16 {
        asm.mov(Qword, RSP.at(i32::from(index) * 8), Gpr(index));
        asm.move_float(RSP.at(i32::from(16 + index) * 8), Xmm(index));
    }
    asm.mov(Qword, RDI, VM);
    asm.mov(Qword, RSI, FRAME);
    asm.mov(Qword, RDX, RSP);
    asm.mov_constant(RAX, abi::deoptimize as *const () as u64);
    asm.call(RAX);
    asm.lea(Qword, RSP, RSP.indexed(RAX, 1, SAVED_BYTES + 16));
    tail_call(asm, abi::resume as *const ());
}
