//! Testing, boxing and unboxing values. A raw int32 in a register always has its upper half clear.

use gearbox_bytecode::{Comparison, Predicate};
use gearbox_vm::abi::offset;
use gearbox_vm::{CellKind, Value};

use crate::Size::{Byte, Dword, Qword};
use crate::{
    Alu, Arg, Assembler, Cond, FLOAT_SCRATCH, Gpr, Helper, Label, NUMBER_TAG, SCRATCH, SCRATCH2, Xmm, vm_field,
};

impl Assembler {
    /// Sets the flags, and returns the condition under which `value` is an int32.
    pub fn test_int(&mut self, value: impl Into<Arg>) -> Cond {
        self.cmp(Qword, value, NUMBER_TAG);
        Cond::AboveOrEqual
    }

    pub fn test_number(&mut self, value: impl Into<Arg>) -> Cond {
        self.test(Qword, value, NUMBER_TAG);
        Cond::NOT_ZERO
    }

    pub fn test_cell(&mut self, value: Gpr) -> Cond {
        self.test(Qword, vm_field(offset::VM_NOT_CELL_MASK), value);
        Cond::ZERO
    }

    pub fn jump_unless_int(&mut self, value: impl Into<Arg>, label: Label) {
        let is_int = self.test_int(value);
        self.jump_if(is_int.negated(), label);
    }

    pub fn jump_unless_cell(&mut self, value: Gpr, label: Label) {
        let is_cell = self.test_cell(value);
        self.jump_if(is_cell.negated(), label);
    }

    /// Jumps if the kind of `cell` compares so with `kind`.
    pub fn branch_on_kind(&mut self, cell: Gpr, cond: Cond, kind: CellKind, label: Label) {
        self.branch_if(Byte, cell.at(offset::KIND), cond, kind as i32, label);
    }

    /// Jumps if the predicate's answer for `value` equals `when`. `is_cell` says that it is known to be a cell.
    pub fn branch_on_predicate(&mut self, predicate: Predicate, value: Gpr, is_cell: bool, when: bool, label: Label) {
        let fall = self.label();
        let (yes, no) = if when { (label, fall) } else { (fall, label) };
        let equals = |asm: &mut Assembler, value, constant: Value| {
            asm.cmp(Qword, value, constant.bits() as i32);
            Cond::Equal
        };
        let masked = |asm: &mut Assembler, ignored: u64, constant| {
            asm.mov(Qword, SCRATCH, value);
            asm.alu(Alu::And, Qword, SCRATCH, !ignored as i32);
            equals(asm, SCRATCH, constant)
        };
        let kind = |asm: &mut Assembler, cond, kind: CellKind| {
            if !is_cell {
                asm.jump_unless_cell(value, no);
            }
            asm.cmp(Byte, value.at(offset::KIND), kind as i32);
            cond
        };
        let holds = match predicate {
            Predicate::Undefined => equals(self, value, Value::UNDEFINED),
            Predicate::Null => equals(self, value, Value::NULL),
            Predicate::Hole => equals(self, value, Value::HOLE),
            Predicate::Nullish => masked(self, Value::UNDEFINED_BIT, Value::NULL),
            Predicate::Boolean => masked(self, 1, Value::FALSE),
            Predicate::Int32 => self.test_int(value),
            Predicate::Number => self.test_number(value),
            Predicate::Object => kind(self, Cond::AboveOrEqual, CellKind::Object),
            Predicate::Callable => kind(self, Cond::AboveOrEqual, CellKind::Closure),
            Predicate::String => kind(self, Cond::Equal, CellKind::String),
            Predicate::Symbol => kind(self, Cond::Equal, CellKind::Symbol),
            Predicate::BigInt => kind(self, Cond::Equal, CellKind::BigInt),
            Predicate::TypeofObject => {
                self.branch_if(Qword, value, Cond::Equal, Value::NULL.bits() as i32, yes);
                let is_primitive = kind(self, Cond::Below, CellKind::Object);
                self.jump_if(is_primitive, no);
                self.cmp(Byte, value.at(offset::KIND), CellKind::Closure as i32);
                Cond::Below
            }
            Predicate::PlainArray => {
                if !is_cell {
                    self.jump_unless_cell(value, no);
                }
                self.mov(Dword, SCRATCH, value.at(offset::SHAPE));
                self.cmp(Dword, SCRATCH, vm_field(offset::VM_PLAIN_ARRAY_SHAPE));
                Cond::Equal
            }
        };
        self.jump_if(holds.when(when), label);
        self.bind(fall);
    }

    /// Jumps if ToBoolean of `value` equals `when`.
    pub fn branch_on_truth(&mut self, value: Gpr, when: bool, label: Label) {
        let fall = self.label();
        let (yes, no) = if when { (label, fall) } else { (fall, label) };
        let rare = self.cold(|asm| {
            asm.call_helper(Helper::IsTruthy, &[value.into()]);
            asm.branch_if(Dword, SCRATCH, Cond::NOT_ZERO, 0, yes);
            asm.jump(no);
        });
        let primitive_cell = self.cold(|asm| {
            asm.branch_on_kind(value, Cond::NotEqual, CellKind::String, rare);
            asm.branch_if(Dword, value.at(offset::LENGTH), Cond::NOT_ZERO, 0, yes);
            asm.jump(no);
        });
        // Oddballs are smaller than any address, and `true` is the only truthy one.
        self.branch_if(Qword, value, Cond::Equal, Value::TRUE.bits() as i32, yes);
        self.branch_if(Qword, value, Cond::BelowOrEqual, Value::HOLE.bits() as i32, no);
        let is_int = self.test_int(value);
        self.jump_if(Cond::Above, yes);
        self.jump_if(is_int, no);
        let is_number = self.test_number(value);
        self.jump_if(is_number, rare);
        self.branch_on_kind(value, Cond::Below, CellKind::Object, primitive_cell);
        if when {
            self.jump(label);
        }
        self.bind(fall);
    }

    pub fn box_int(&mut self, dst: Gpr, src: Gpr) {
        self.lea(Qword, dst, NUMBER_TAG.indexed(src, 1, 0));
    }

    /// `src` must not be a NaN that came from a typed array; see [`Assembler::purify`].
    pub fn box_double(&mut self, dst: Gpr, src: Xmm) {
        self.move_float(dst, src);
        self.sub(Qword, dst, NUMBER_TAG);
    }

    /// Boxes 0 or 1.
    pub fn box_boolean(&mut self, dst: Gpr, src: Gpr) {
        self.lea(Dword, dst, src.at(Value::FALSE.bits() as i32));
    }

    /// Replaces any NaN by the standard one, whose bits cannot be mistaken for a tag or a hole.
    pub fn purify(&mut self, value: Xmm) {
        self.compare_floats(value, value);
        self.detour(Cond::Parity, |asm| asm.float_constant(value, f64::NAN.to_bits()));
    }

    /// Gets the double for any number, or jumps to `fail`. Without that, the value must be a number.
    pub fn unbox_number(&mut self, dst: Xmm, value: Gpr, fail: Option<Label>) {
        let done = self.label();
        let from_int = self.cold(|asm| {
            asm.int_to_float(Dword, dst, value);
            asm.jump(done);
        });
        let is_int = self.test_int(value);
        self.jump_if(is_int, from_int);
        if let Some(fail) = fail {
            let is_number = self.test_number(value);
            self.jump_if(is_number.negated(), fail);
        }
        self.lea(Qword, SCRATCH, value.indexed(NUMBER_TAG, 1, 0));
        self.move_float(dst, SCRATCH);
        self.bind(done);
    }

    /// ToInt32.
    pub fn truncate_float(&mut self, dst: Gpr, src: Xmm) {
        self.float_to_int(Qword, dst, src);
        // Only the most negative integer, which stands for "too large", overflows here.
        self.alu(Alu::Cmp, Qword, dst, 1);
        self.detour(Cond::Overflow, |asm| {
            asm.call_helper(Helper::ToInt32, &[src.into()]);
            asm.mov(Qword, dst, SCRATCH);
        });
        self.mov(Dword, dst, dst);
    }

    /// ToInt32 of any number, or a jump to `fail`.
    pub fn truncate_number(&mut self, dst: Gpr, value: Gpr, fail: Option<Label>) {
        let done = self.label();
        let from_double = self.cold(|asm| {
            if let Some(fail) = fail {
                let is_number = asm.test_number(value);
                asm.jump_if(is_number.negated(), fail);
            }
            asm.lea(Qword, SCRATCH, value.indexed(NUMBER_TAG, 1, 0));
            asm.move_float(FLOAT_SCRATCH, SCRATCH);
            asm.truncate_float(dst, FLOAT_SCRATCH);
            asm.jump(done);
        });
        self.jump_unless_int(value, from_double);
        self.mov(Dword, dst, value);
        self.bind(done);
    }

    /// Converts a double that is exactly an int32, or jumps to `fail`, as it does for -0 unless that is allowed.
    /// `dst` is written last.
    pub fn float_to_exact_int(&mut self, dst: Gpr, src: Xmm, allows_negative_zero: bool, fail: Label) {
        self.float_to_int(Dword, SCRATCH2, src);
        self.int_to_float(Dword, FLOAT_SCRATCH, SCRATCH2);
        self.compare_floats(src, FLOAT_SCRATCH);
        self.jump_if(Cond::NotEqual, fail);
        self.jump_if(Cond::Parity, fail);
        if !allows_negative_zero {
            self.cmp(Dword, SCRATCH2, 0);
            self.detour(Cond::ZERO, |asm| {
                asm.move_float(SCRATCH, src);
                asm.branch_if(Qword, SCRATCH, Cond::Sign, 0, fail);
            });
        }
        self.mov(Dword, dst, SCRATCH2);
    }

    /// Jumps if the comparison of two doubles equals `when`.
    pub fn branch_on_floats(&mut self, comparison: Comparison, lhs: Xmm, rhs: Xmm, when: bool, label: Label) {
        if !comparison.is_equality() {
            let holds = self.order_floats(comparison, lhs, rhs);
            return self.jump_if(holds.when(when), label);
        }
        self.compare_floats(lhs, rhs);
        if when {
            self.unless(Cond::Parity, |asm| asm.jump_if(Cond::Equal, label));
        } else {
            self.jump_if(Cond::NotEqual, label);
            self.jump_if(Cond::Parity, label);
        }
    }

    /// Sets the flags for a comparison other than equality, and returns the condition under which it holds.
    pub fn order_floats(&mut self, comparison: Comparison, lhs: Xmm, rhs: Xmm) -> Cond {
        // NaN sets the carry flag, so only "above" is false for it.
        match comparison {
            Comparison::Less | Comparison::LessOrEqual => self.compare_floats(rhs, lhs),
            _ => self.compare_floats(lhs, rhs),
        }
        if matches!(comparison, Comparison::Less | Comparison::Greater) { Cond::Above } else { Cond::AboveOrEqual }
    }

    /// Makes `dst` the number `values[0]` if the code that `branch` emits falls through, and `values[1]` if it jumps.
    pub fn select_by_branch(&mut self, dst: Gpr, values: [i32; 2], branch: impl FnOnce(&mut Assembler, Label)) {
        let taken = self.label();
        branch(self, taken);
        self.finish_selection(dst, values, taken);
    }

    /// The end of [`Assembler::select_by_branch`], after the branch to `taken`.
    pub fn finish_selection(&mut self, dst: Gpr, values: [i32; 2], taken: Label) {
        let done = self.label();
        self.mov(Dword, dst, values[0]);
        self.short_jump(done);
        self.bind(taken);
        self.mov(Dword, dst, values[1]);
        self.bind(done);
    }
}
