//! The stub for callees that are not closures. It does the common cases of a few natives itself.
//!
//! `call`, `apply` and bound functions rewrite their own frame into their target's and jump there. Each shortcut leaves
//! the frame alone until it is sure to succeed.

use gearbox_bytecode::{Predicate, Reg};
use gearbox_vm::abi::{self, offset};
use gearbox_vm::{CellKind, ElementKind, Frame, FrameFlags, JsObject, Shortcut, Value};

use super::entries::tail_call;
use crate::Size::{Byte, Dword, Qword};
use crate::*;

/// Longer lists are spread by Rust, which checks the stack.
const MAX_SPREAD: i32 = 1024;
const UNDEFINED: i32 = Assembler::oddball(Value::UNDEFINED);
const THIS: Mem = frame_slot(Reg::THIS);
const FIRST: Mem = frame_slot(Reg::FIRST_PARAMETER);

/// The argument whose number is in `index`.
fn argument(index: Gpr) -> Mem {
    FRAME.indexed(index, 8, FIRST.offset)
}

pub fn load_argument_count(asm: &mut Assembler, dst: Gpr) {
    asm.mov(Dword, dst, frame_slot(Frame::CALL_INFO));
    asm.alu(Alu::And, Dword, dst, Frame::COUNT_MASK as i32);
}

/// Each shortcut starts with the native in `rax` and the argument count in `edx`. To call another function, it puts
/// that in `rax`, the new count in `ecx`, and jumps to `redirect`.
pub fn call_other(asm: &mut Assembler) {
    let (start, in_rust, has_shortcut, redirect) = (asm.here(), asm.label(), asm.label(), asm.label());
    asm.mov(Qword, RAX, frame_slot(Reg::CALLEE));
    asm.jump_unless_cell(RAX, in_rust);
    asm.branch_on_kind(RAX, Cond::NotEqual, CellKind::Native, in_rust);
    asm.extend(Byte, false, RCX, RAX.at(offset::NATIVE_SHORTCUT));
    asm.branch_if(Dword, RCX, Cond::NotEqual, Shortcut::None as i32, has_shortcut);
    asm.bind(in_rust);
    tail_call(asm, abi::call_other as *const ());

    asm.bind(has_shortcut);
    load_argument_count(asm, RDX);
    let mut on = |shortcut: Shortcut, body: &dyn Fn(&mut Assembler)| {
        let other = asm.label();
        asm.branch_if(Dword, RCX, Cond::NotEqual, shortcut as i32, other);
        body(asm);
        asm.bind(other);
    };
    on(Shortcut::Push, &|asm| push(asm, in_rust));
    on(Shortcut::CharCodeAt, &|asm| char_code_at(asm, in_rust));
    on(Shortcut::Call, &|asm| call(asm, redirect, in_rust));
    on(Shortcut::Apply, &|asm| apply(asm, redirect, in_rust));
    on(Shortcut::Pop, &|asm| pop(asm, in_rust));
    on(Shortcut::Bound, &|asm| bound(asm, redirect, in_rust));
    asm.jump(in_rust);

    asm.bind(redirect);
    asm.sub(Qword, RCX, RDX);
    asm.add(Qword, frame_slot(Frame::CALL_INFO), RCX);
    asm.mov(Qword, frame_slot(Reg::CALLEE), RAX);
    asm.branch_on_kind(RAX, Cond::NotEqual, CellKind::Closure, start);
    asm.mov(Qword, RAX, RAX.at(offset::CLOSURE_CODE));
    asm.jump_to(RAX.at(offset::CODE_ENTRY));
}

/// Emits `body` for each `rsi` from zero up to `count`.
fn repeat(asm: &mut Assembler, count: Gpr, body: impl FnOnce(&mut Assembler)) {
    let done = asm.label();
    asm.mov(Dword, RSI, 0);
    asm.branch_if(Dword, count, Cond::ZERO, 0, done);
    let next = asm.here();
    body(asm);
    asm.add(Dword, RSI, 1);
    asm.branch_if(Dword, RSI, Cond::Below, count, next);
    asm.bind(done);
}

/// Each round takes one argument away, so a chain of these ends.
fn call(asm: &mut Assembler, redirect: Label, in_rust: Label) {
    asm.branch_if(Dword, RDX, Cond::ZERO, 0, in_rust);
    asm.mov(Qword, RAX, THIS);
    asm.branch_on_predicate(Predicate::Callable, RAX, false, false, in_rust);
    repeat(asm, RDX, |asm| {
        asm.mov(Qword, SCRATCH, argument(RSI));
        asm.mov(Qword, argument(RSI).plus(-8), SCRATCH);
    });
    asm.lea(Dword, RCX, RDX.at(-1));
    asm.jump(redirect);
}

/// Copies the first `ecx` values of the buffer at `rdi` to the arguments.
fn spread(asm: &mut Assembler) {
    repeat(asm, RCX, |asm| {
        asm.mov(Qword, SCRATCH, RDI.indexed(RSI, 8, offset::BUFFER_DATA));
        asm.test_hole(ElementKind::Any, SCRATCH);
        asm.detour(Cond::Equal, |asm| asm.mov(Dword, SCRATCH, UNDEFINED));
        asm.mov(Qword, argument(RSI), SCRATCH);
    });
}

/// Only a closure is a target here, because it checks the stack, and `apply` can be made to apply itself for ever.
fn jump_unless_closure(asm: &mut Assembler, value: Gpr, label: Label) {
    asm.jump_unless_cell(value, label);
    asm.branch_on_kind(value, Cond::NotEqual, CellKind::Closure, label);
}

fn branch_on_elements(asm: &mut Assembler, object: Gpr, cond: Cond, kind: ElementKind, label: Label) {
    asm.branch_if(Byte, object.at(offset::ELEMENT_KIND), cond, kind as i32, label);
}

/// Jumps unless `value` is a dense array whose elements are boxed.
fn jump_unless_boxed_array(asm: &mut Assembler, value: Gpr, label: Label) {
    asm.cmp(Byte, value.at(offset::ELEMENT_KIND), ElementKind::Any as i32);
    asm.unless(Cond::Equal, |asm| branch_on_elements(asm, value, Cond::NotEqual, ElementKind::Int32, label));
}

fn apply(asm: &mut Assembler, redirect: Label, in_rust: Label) {
    // An arguments object has its length in its first slot.
    const _: () = assert!(offset::LENGTH as usize == size_of::<JsObject>());
    let is_list = asm.label();
    asm.branch_if(Dword, RDX, Cond::NotEqual, 2, in_rust);
    asm.mov(Qword, RAX, THIS);
    jump_unless_closure(asm, RAX, in_rust);
    asm.branch_if(Byte, vm_field(offset::VM_HOLES_ARE_UNDEFINED), Cond::ZERO, 0, in_rust);
    asm.mov(Qword, R8, FIRST.plus(8));
    asm.jump_unless_cell(R8, in_rust);
    let not_array = asm.cold(|asm| {
        branch_on_elements(asm, R8, Cond::NotEqual, ElementKind::Object, in_rust);
        asm.mov(Dword, RCX, R8.at(offset::SHAPE));
        for shape in [offset::VM_SLOPPY_ARGUMENTS_SHAPE, offset::VM_STRICT_ARGUMENTS_SHAPE] {
            asm.branch_if(Dword, RCX, Cond::Equal, vm_field(shape), is_list);
        }
        asm.jump(in_rust);
    });
    jump_unless_boxed_array(asm, R8, not_array);
    asm.bind(is_list);
    asm.mov(Qword, RCX, R8.at(offset::LENGTH));
    asm.jump_unless_int(RCX, in_rust);
    asm.mov(Dword, RCX, RCX);
    asm.load_compact(RDI, R8.at(offset::ELEMENTS));
    asm.branch_if(Dword, RCX, Cond::Above, RDI.at(0), in_rust);
    asm.branch_if(Dword, RCX, Cond::Above, MAX_SPREAD, in_rust);
    asm.mov(Qword, SCRATCH, FIRST);
    asm.mov(Qword, THIS, SCRATCH);
    spread(asm);
    asm.jump(redirect);
}

fn bound(asm: &mut Assembler, redirect: Label, in_rust: Label) {
    let [target, this, leading] = [0, 1, 2].map(|index| R9.at(offset::NATIVE_CAPTURES + index * 8));
    asm.test(Dword, frame_slot(Frame::CALL_INFO), FrameFlags::CONSTRUCT.bits() as i32);
    asm.jump_if(Cond::NOT_ZERO, in_rust);
    asm.mov(Qword, R9, RAX);
    asm.mov(Qword, RAX, target);
    jump_unless_closure(asm, RAX, in_rust);
    asm.mov(Qword, R8, leading);
    jump_unless_boxed_array(asm, R8, in_rust);
    asm.mov(Dword, RCX, R8.at(offset::LENGTH));
    asm.branch_if(Dword, RCX, Cond::Above, MAX_SPREAD, in_rust);
    asm.mov(Qword, SCRATCH, this);
    asm.mov(Qword, THIS, SCRATCH);
    asm.cmp(Dword, RCX, 0);
    asm.detour(Cond::NOT_ZERO, |asm| {
        repeat(asm, RDX, |asm| {
            asm.lea(Dword, RDI, RDX.at(-1));
            asm.sub(Dword, RDI, RSI);
            asm.mov(Qword, SCRATCH, argument(RDI));
            asm.add(Dword, RDI, RCX);
            asm.mov(Qword, argument(RDI), SCRATCH);
        });
        asm.load_compact(RDI, R8.at(offset::ELEMENTS));
        spread(asm);
    });
    asm.add(Dword, RCX, RDX);
    asm.jump(redirect);
}

/// Loads `this` into `rcx` and its length into `eax`, if it is a cell.
fn load_receiver(asm: &mut Assembler, in_rust: Label, check: impl FnOnce(&mut Assembler)) {
    asm.mov(Qword, RCX, THIS);
    asm.jump_unless_cell(RCX, in_rust);
    check(asm);
    asm.mov(Dword, RAX, RCX.at(offset::LENGTH));
}

fn push(asm: &mut Assembler, in_rust: Label) {
    asm.branch_if(Dword, RDX, Cond::NotEqual, 1, in_rust);
    asm.mov(Qword, R9, FIRST);
    for kind in [ElementKind::Any, ElementKind::Int32, ElementKind::Double] {
        let other = asm.label();
        load_receiver(asm, in_rust, |asm| branch_on_elements(asm, RCX, Cond::NotEqual, kind, other));
        asm.store_boxed_element(kind, [RCX, RAX, R9, RSI], in_rust, |_| {});
        asm.mov(Qword, RAX, RCX.at(offset::LENGTH));
        asm.ret();
        asm.bind(other);
    }
    asm.jump(in_rust);
}

fn pop(asm: &mut Assembler, in_rust: Label) {
    load_receiver(asm, in_rust, |asm| jump_unless_boxed_array(asm, RCX, in_rust));
    asm.sub(Dword, RAX, 1);
    asm.jump_if(Cond::Below, in_rust);
    asm.load_compact(RDI, RCX.at(offset::ELEMENTS));
    let last = RDI.indexed(RAX, 8, offset::BUFFER_DATA);
    asm.mov(Qword, RDX, last);
    asm.test_hole(ElementKind::Any, RDX);
    asm.jump_if(Cond::Equal, in_rust);
    asm.mov(Qword, last, Assembler::oddball(Value::HOLE));
    asm.box_int(RAX, RAX);
    asm.mov(Qword, RCX.at(offset::LENGTH), RAX);
    asm.mov(Qword, RAX, RDX);
    asm.ret();
}

fn char_code_at(asm: &mut Assembler, in_rust: Label) {
    asm.branch_if(Dword, RDX, Cond::ZERO, 0, in_rust);
    load_receiver(asm, in_rust, |asm| asm.branch_on_kind(RCX, Cond::NotEqual, CellKind::String, in_rust));
    asm.mov(Qword, RDX, FIRST);
    asm.jump_unless_int(RDX, in_rust);
    asm.mov(Dword, RDX, RDX);
    asm.branch_if(Dword, RDX, Cond::AboveOrEqual, RAX, in_rust);
    asm.branch_if(Qword, RCX.at(offset::STRING_DATA), Cond::ZERO, 0, in_rust);
    asm.load_unit(RAX, RCX, RDX);
    asm.box_int(RAX, RAX);
    asm.ret();
}
