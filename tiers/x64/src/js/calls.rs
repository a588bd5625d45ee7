//! Function entries, calls, and calls into Rust.

use gearbox_vm::abi::offset;
use gearbox_vm::tiering::CALL_COST;
use gearbox_vm::{CellKind, Frame, FrameFlags, Value};

use crate::Size::{Dword, Qword};
use crate::{
    Alu, Arg, Assembler, Cond, FRAME, Gpr, Helper, Label, RAX, RCX, RSP, SCRATCH, SCRATCH2, Stub, VM, frame_slot,
    vm_field,
};

/// What code that is not in the last tier needs in order to count towards the next.
#[derive(Clone, Copy)]
pub struct Counting {
    /// The id of the function's `Code`.
    pub code: i32,
    /// The position of the code's own tier.
    pub tier: i32,
}

impl Assembler {
    /// At a function's entry, throws unless both stacks have room. The native frame of `native_bytes` is not yet made.
    pub fn check_stacks(&mut self, frame_bytes: i32, native_bytes: i32) {
        let overflow = self.cold(|asm| asm.jump_to(Stub::StackOverflow.entry()));
        self.lea(Qword, RAX, FRAME.at(frame_bytes));
        self.branch_if(Qword, RAX, Cond::Above, vm_field(offset::VM_STACK_LIMIT), overflow);
        // The limit leaves a margin, so only a large frame needs to be counted.
        let lowest = if native_bytes > 4096 { RAX } else { RSP };
        if lowest != RSP {
            self.lea(Qword, lowest, RSP.at(-native_bytes));
        }
        self.branch_if(Qword, lowest, Cond::Below, vm_field(offset::VM_NATIVE_STACK_LIMIT), overflow);
    }

    /// The rest of a function's entry: counts the call, and fills in missing arguments.
    ///
    /// The code that follows in this assembler must keep no locals in the frame: its calls tell the collector so.
    pub fn enter_function(&mut self, parameters: i32, counting: Option<Counting>) {
        self.call_flags = FrameFlags::CALLER_HAS_NO_LOCALS;
        if let Some(counting) = counting {
            self.spend_budget(counting, CALL_COST);
            self.detour(Cond::Sign, |asm| {
                asm.call_helper(Helper::PollCall, &[counting.tier.into()]);
                asm.cmp(Qword, SCRATCH, 0);
                asm.unless(Cond::ZERO, |asm| asm.jump_to(SCRATCH));
            });
        }
        if parameters > 0 {
            self.load_argument_count(RAX);
            self.cmp(Dword, RAX, parameters);
            self.detour(Cond::Below, |asm| {
                asm.mov(Dword, RCX, parameters);
                asm.call(Stub::FillArguments.entry());
            });
        }
    }

    pub fn load_argument_count(&mut self, dst: Gpr) {
        self.mov(Dword, dst, frame_slot(Frame::CALL_INFO));
        self.alu(Alu::And, Dword, dst, Frame::COUNT_MASK as i32);
    }

    /// Loads `new.target`, which is `undefined` in an ordinary call.
    pub fn load_new_target(&mut self, dst: Gpr) {
        self.mov(Dword, dst, Assembler::oddball(Value::UNDEFINED));
        self.test(Dword, frame_slot(Frame::CALL_INFO), FrameFlags::CONSTRUCT.bits() as i32);
        self.move_if(Cond::NOT_ZERO, dst, frame_slot(Frame::NEW_TARGET));
    }

    /// Sets the sign flag if the budget has run out.
    pub fn spend_budget(&mut self, counting: Counting, cost: i32) {
        self.mov(Dword, SCRATCH, counting.code);
        self.sub(Dword, VM.indexed(SCRATCH, 1, offset::CODE_BUDGET), cost);
    }

    /// Links the frame that starts `frame_bytes` on, and makes it the running one. Uses `SCRATCH`.
    pub fn push_frame(&mut self, frame_bytes: i32, call_info: u64) {
        self.mov(Qword, frame_slot(Frame::CALLER).plus(frame_bytes), FRAME);
        let info = self.constant_operand(call_info | u64::from(self.call_flags.bits()), SCRATCH);
        self.mov(Qword, frame_slot(Frame::CALL_INFO).plus(frame_bytes), info);
        self.add(Qword, FRAME, frame_bytes);
    }

    /// Calls `callee`, which may be any value, with the frame that has been pushed.
    pub fn call_value(&mut self, callee: Gpr) {
        let done = self.label();
        let other: Label = self.cold(|asm| {
            asm.call(Stub::CallOther.entry());
            asm.jump(done);
        });
        self.jump_unless_cell(callee, other);
        self.branch_on_kind(callee, Cond::NotEqual, CellKind::Closure, other);
        self.mov(Qword, RAX, callee.at(offset::CLOSURE_CODE));
        self.call(RAX.at(offset::CODE_ENTRY));
        self.bind(done);
    }

    /// Calls a Rust function that runs no JavaScript, with up to two arguments. It preserves every register but the
    /// scratch ones, and leaves its result in `SCRATCH`. The second argument must not be `SCRATCH`.
    pub fn call_helper(&mut self, helper: Helper, args: &[Arg]) {
        for (&register, &arg) in [SCRATCH, SCRATCH2].iter().zip(args) {
            match arg {
                Arg::Xmm(_) => self.move_float(register, arg),
                _ => self.mov(Qword, register, arg),
            }
        }
        self.call(Stub::Helper(helper).entry());
    }
}
