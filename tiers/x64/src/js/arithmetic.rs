//! JavaScript's int32 arithmetic, with a jump for each result that is no int32.

use gearbox_bytecode::BinaryOp;

use crate::Size::{Dword, Qword};
use crate::{Alu, Arg, Assembler, Cond, FloatOp, Gpr, Label, RAX, RDX, SCRATCH, SCRATCH2, Shift};

impl FloatOp {
    /// The instruction for an operator on doubles, if there is one.
    pub const fn of(op: BinaryOp) -> Option<FloatOp> {
        match op {
            BinaryOp::Add => Some(FloatOp::Add),
            BinaryOp::Sub => Some(FloatOp::Sub),
            BinaryOp::Mul => Some(FloatOp::Mul),
            BinaryOp::Div => Some(FloatOp::Div),
            _ => None,
        }
    }
}

impl Assembler {
    /// `dst = lhs op rhs` in 32 bits, for any operator but division, remainder and power. It wraps around, and leaves
    /// the overflow flag set if an addition, subtraction or multiplication did. `dst` may be either operand.
    pub fn wrapping_int(&mut self, op: BinaryOp, dst: Gpr, lhs: Gpr, rhs: Arg) {
        let shift = match op {
            BinaryOp::Shl => Some(Shift::Left),
            BinaryOp::Sar => Some(Shift::Arithmetic),
            BinaryOp::Shr => Some(Shift::Logical),
            _ => None,
        };
        match (shift, rhs) {
            (Some(shift), Arg::Gpr(count)) => return self.shift(shift, dst, lhs, count),
            (None, Arg::Imm(factor)) if op == BinaryOp::Mul => return self.imul_immediate(Dword, dst, lhs, factor),
            (None, Arg::Gpr(rhs)) if rhs == dst && lhs != dst && op != BinaryOp::Sub => {
                return self.wrapping_int(op, dst, dst, lhs.into());
            }
            (None, Arg::Gpr(rhs)) if rhs == dst && lhs != dst => {
                self.wrapping_int(op, SCRATCH, lhs, rhs.into());
                return self.mov(Dword, dst, SCRATCH);
            }
            _ if dst != lhs => self.mov(Dword, dst, lhs),
            _ => {}
        }
        match (op, shift, rhs) {
            (_, Some(shift), Arg::Imm(count)) => self.shift_by(shift, Dword, dst, count as u8 & 31),
            (BinaryOp::Mul, ..) => self.imul(Dword, dst, rhs),
            (BinaryOp::Add, ..) => self.alu(Alu::Add, Dword, dst, rhs),
            (BinaryOp::Sub, ..) => self.alu(Alu::Sub, Dword, dst, rhs),
            (BinaryOp::And, ..) => self.alu(Alu::And, Dword, dst, rhs),
            (BinaryOp::Or, ..) => self.alu(Alu::Or, Dword, dst, rhs),
            (BinaryOp::Xor, ..) => self.alu(Alu::Xor, Dword, dst, rhs),
            _ => unreachable!("{op:?} with {rhs:?} has no wrapping form"),
        }
    }

    /// `dst = lhs op rhs`, or a jump to `fail` with every register but the scratch ones as it was, if the result is no
    /// int32. With `allows_negative_zero`, -0 counts as 0. Only the low halves of the operands are read.
    pub fn checked_int(&mut self, op: BinaryOp, dst: Gpr, lhs: Gpr, rhs: Arg, allows_negative_zero: bool, fail: Label) {
        let result = if dst == lhs || rhs == dst.into() { SCRATCH } else { dst };
        match op {
            BinaryOp::Div | BinaryOp::Mod => {
                return self.checked_division(op, dst, lhs, rhs, allows_negative_zero, fail);
            }
            BinaryOp::Add | BinaryOp::Sub if dst == lhs && rhs != dst.into() => {
                // Undoing it out of line saves two moves in every loop.
                self.wrapping_int(op, dst, lhs, rhs);
                let undo = self.cold(|asm| {
                    asm.wrapping_int(if op == BinaryOp::Add { BinaryOp::Sub } else { BinaryOp::Add }, dst, dst, rhs);
                    asm.jump(fail);
                });
                return self.jump_if(Cond::Overflow, undo);
            }
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => {
                self.wrapping_int(op, result, lhs, rhs);
                self.jump_if(Cond::Overflow, fail);
            }
            BinaryOp::Shr => {
                self.wrapping_int(op, result, lhs, rhs);
                self.branch_if(Dword, result, Cond::Sign, 0, fail);
            }
            _ => return self.wrapping_int(op, dst, lhs, rhs),
        }
        if op == BinaryOp::Mul && !allows_negative_zero && !matches!(rhs, Arg::Imm(1..)) {
            self.cmp(Dword, result, 0);
            self.detour(Cond::ZERO, |asm| {
                asm.wrapping_int(BinaryOp::Or, SCRATCH2, lhs, rhs);
                asm.jump_if(Cond::Sign, fail);
            });
        }
        if result != dst {
            self.mov(Dword, dst, result);
        }
    }

    fn checked_division(
        &mut self,
        op: BinaryOp,
        dst: Gpr,
        lhs: Gpr,
        rhs: Arg,
        allows_negative_zero: bool,
        fail: Label,
    ) {
        if !matches!(rhs, Arg::Imm(1..)) {
            self.mov(Dword, SCRATCH2, rhs);
            self.cmp(Dword, SCRATCH2, 0);
            self.detour(Cond::LessOrEqual, |asm| {
                asm.jump_if(Cond::ZERO, fail);
                // 0 / -1 is -0, and the most negative dividend may overflow. Doubling takes both to zero.
                asm.lea(Dword, SCRATCH, lhs.indexed(lhs, 1, 0));
                asm.branch_if(Dword, SCRATCH, Cond::ZERO, 0, fail);
            });
        }
        self.divide(lhs, rhs);
        if op == BinaryOp::Div {
            self.branch_if(Dword, SCRATCH2, Cond::NOT_ZERO, 0, fail);
        } else if !allows_negative_zero {
            self.cmp(Dword, lhs, 0);
            self.detour(Cond::Sign, |asm| asm.branch_if(Dword, SCRATCH2, Cond::ZERO, 0, fail));
        }
        self.mov(Dword, dst, if op == BinaryOp::Div { SCRATCH } else { SCRATCH2 });
    }

    /// `(lhs / rhs) | 0` or `(lhs % rhs) | 0`.
    pub fn truncating_division(&mut self, op: BinaryOp, dst: Gpr, lhs: Gpr, rhs: Arg) {
        let done = self.label();
        if !matches!(rhs, Arg::Imm(1..)) {
            // The divisors 0 and -1 can trap. For both, the quotient is `lhs * rhs` and the remainder 0.
            let trapping = self.cold(|asm| {
                asm.wrapping_int(BinaryOp::Mul, SCRATCH, lhs, rhs);
                asm.mov(Dword, SCRATCH2, 0);
                asm.jump(done);
            });
            self.mov(Dword, SCRATCH, rhs);
            self.add(Dword, SCRATCH, 1);
            self.branch_if(Dword, SCRATCH, Cond::BelowOrEqual, 1, trapping);
        }
        self.divide(lhs, rhs);
        self.bind(done);
        self.mov(Dword, dst, if op == BinaryOp::Div { SCRATCH } else { SCRATCH2 });
    }

    /// Leaves the quotient in `SCRATCH` and the remainder in `SCRATCH2`. The division must not trap.
    fn divide(&mut self, lhs: Gpr, rhs: Arg) {
        if let Arg::Imm(divisor @ 1..) = rhs {
            // With this multiplier the product, shifted, is the quotient, less one for a negative dividend.
            let shift = 31 + (divisor as u32).next_power_of_two().ilog2();
            self.widen(SCRATCH, lhs);
            self.mov_constant(SCRATCH2, (1 << shift) / divisor as u64 + 1);
            self.imul(Qword, SCRATCH, SCRATCH2);
            self.shift_by(Shift::Arithmetic, Qword, SCRATCH, shift as u8);
            self.wrapping_int(BinaryOp::Shr, SCRATCH2, lhs, 31.into());
            self.add(Dword, SCRATCH, SCRATCH2);
            self.imul_immediate(Dword, SCRATCH2, SCRATCH, -divisor);
            return self.add(Dword, SCRATCH2, lhs);
        }
        self.mov(Dword, SCRATCH2, rhs);
        self.push(RAX);
        self.push(RDX);
        self.mov(Dword, RAX, lhs);
        self.idiv(SCRATCH2);
        self.mov(Dword, SCRATCH, RAX);
        self.mov(Dword, SCRATCH2, RDX);
        self.pop(RDX);
        self.pop(RAX);
    }
}
