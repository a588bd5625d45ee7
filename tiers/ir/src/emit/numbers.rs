//! Conversions and arithmetic.

use gearbox_bytecode::BinaryOp;
use gearbox_vm::Value;
use gearbox_vm::tiering::Reason;
use gearbox_x64::Size::{Dword, Qword};
use gearbox_x64::*;

use super::Emitter;
use crate::{Conversion, FloatFn, IntFn, Overflow, Repr, Type};

impl Emitter<'_> {
    pub(super) fn convert(&mut self, conversion: Conversion) {
        match (conversion, self.input_node(0).repr) {
            (Conversion::Tagged, Repr::Int32) => self.asm.box_int(self.output(), self.gpr(0)),
            (Conversion::Tagged, Repr::Bool) => self.asm.box_boolean(self.output(), self.gpr(0)),
            (Conversion::Tagged, Repr::Float64) => {
                let pure = self.pure_float(0);
                self.asm.box_double(self.output(), pure);
            }
            (Conversion::Float64, Repr::Int32 | Repr::Bool) => {
                self.asm.int_to_float(Dword, self.float_output(), self.gpr(0))
            }
            (Conversion::Unsigned, _) => self.asm.int_to_float(Qword, self.float_output(), self.gpr(0)),
            (Conversion::Truncated, Repr::Float64) => self.asm.truncate_float(self.output(), self.xmm(0)),
            (Conversion::Int32 | Conversion::Whole, Repr::Float64) => match self.optional_exit(Reason::LostPrecision) {
                Some(exit) => self.asm.float_to_exact_int(self.output(), self.xmm(0), false, exit),
                None => self.asm.float_to_int(Dword, self.output(), self.xmm(0)),
            },
            (Conversion::Address, _) => self.asm.mov(Dword, self.output(), self.gpr(0)),
            (Conversion::OddballAsNumber, _) => self.oddball_as_number(),
            (_, Repr::Tagged) if conversion != Conversion::Tagged => self.unbox(conversion),
            _ => self.move_value(self.locations[0], self.input(0)),
        }
    }

    /// A double input whose bits cannot be taken for a tag or a hole.
    pub(super) fn pure_float(&mut self, index: usize) -> Xmm {
        if self.graph.has_impure_floats {
            // In place is fine: no program can tell one NaN from another, except by storing it to a typed array.
            self.asm.purify(self.xmm(index));
        }
        self.xmm(index)
    }

    fn unbox(&mut self, conversion: Conversion) {
        let (value, ty) = (self.gpr(0), self.input_node(0).ty);
        let exit =
            self.optional_exit(if conversion == Conversion::Int32 { Reason::NotInt32 } else { Reason::NotNumber });
        match (conversion, exit) {
            (Conversion::Float64, _) if ty.is(Type::INT32) => self.asm.int_to_float(Dword, self.float_output(), value),
            (Conversion::Float64, _) => self.asm.unbox_number(self.float_output(), value, exit),
            (Conversion::Truncated, _) if !ty.is(Type::INT32) => self.asm.truncate_number(self.output(), value, exit),
            (Conversion::Bool, _) => self.asm.wrapping_int(BinaryOp::And, self.output(), value, 1.into()),
            (Conversion::Whole, Some(exit)) => {
                let (dst, done) = (self.output(), self.asm.label());
                let from_double = self.asm.cold(|asm| {
                    asm.unbox_number(FLOAT_SCRATCH2, value, Some(exit));
                    asm.float_to_exact_int(dst, FLOAT_SCRATCH2, false, exit);
                    asm.jump(done);
                });
                self.asm.jump_unless_int(value, from_double);
                self.asm.mov(Dword, dst, value);
                self.asm.bind(done);
            }
            _ => {
                exit.into_iter().for_each(|exit| self.asm.jump_unless_int(value, exit));
                self.asm.mov(Dword, self.output(), value);
            }
        }
    }

    fn oddball_as_number(&mut self) {
        let dst = self.output();
        self.asm.mov(Qword, dst, self.gpr(0));
        self.asm.cmp(Qword, dst, Assembler::oddball(Value::UNDEFINED));
        self.asm.unless(Cond::Above, |asm| {
            // Of the four, only `true` is odd.
            asm.mov_constant(SCRATCH, Value::NAN.bits());
            asm.mov(Dword, SCRATCH2, dst);
            asm.alu(Alu::And, Dword, dst, 1);
            asm.box_int(dst, dst);
            asm.cmp(Dword, SCRATCH2, Assembler::oddball(Value::UNDEFINED));
            asm.move_if(Cond::Equal, dst, SCRATCH);
        });
    }

    pub(super) fn int(&mut self, operator: BinaryOp, overflow: Overflow) {
        let (dst, lhs, rhs) = (self.output(), self.gpr(0), self.int_operand(1));
        match (overflow, operator, rhs) {
            (Overflow::Wraps, BinaryOp::Div | BinaryOp::Mod, _) => {
                self.asm.truncating_division(operator, dst, lhs, rhs)
            }
            (Overflow::Wraps, BinaryOp::Add, Arg::Imm(addend)) => self.asm.lea(Dword, dst, lhs.at(addend)),
            (Overflow::Wraps, BinaryOp::Sub, Arg::Imm(subtrahend)) => {
                self.asm.lea(Dword, dst, lhs.at(subtrahend.wrapping_neg()))
            }
            (Overflow::Wraps, BinaryOp::Add, Arg::Gpr(rhs)) => self.asm.lea(Dword, dst, lhs.indexed(rhs, 1, 0)),
            (Overflow::Wraps, ..) => self.asm.wrapping_int(operator, dst, lhs, rhs),
            _ => {
                let is_division = matches!(operator, BinaryOp::Div | BinaryOp::Mod);
                let exit = self.exit(if is_division { Reason::LostPrecision } else { Reason::Overflow });
                self.asm.checked_int(operator, dst, lhs, rhs, overflow == Overflow::LeavesUnlessZero, exit);
            }
        }
    }

    pub(super) fn int_fn(&mut self, function: IntFn) {
        let (dst, input) = (self.output(), self.gpr(0));
        match function {
            IntFn::ClampToByte => return self.asm.clamp_int(dst, input),
            IntFn::Abs => {
                self.asm.mov(Dword, SCRATCH, input);
                self.asm.neg(Dword, SCRATCH);
                self.asm.move_if(Cond::Sign, SCRATCH, input);
            }
            IntFn::LeadingZeros => {
                self.asm.mov(Dword, SCRATCH2, 63);
                self.asm.highest_bit(SCRATCH, input);
                self.asm.move_if(Cond::ZERO, SCRATCH, SCRATCH2);
                self.asm.alu(Alu::Xor, Dword, SCRATCH, 31);
            }
            IntFn::Min | IntFn::Max => {
                self.asm.mov(Dword, SCRATCH, input);
                self.asm.cmp(Dword, input, self.gpr(1));
                self.asm.move_if(if function == IntFn::Min { Cond::Greater } else { Cond::Less }, SCRATCH, self.gpr(1));
            }
        }
        self.asm.mov(Dword, dst, SCRATCH);
    }

    pub(super) fn float(&mut self, operator: BinaryOp) {
        let Some(instruction) = FloatOp::of(operator) else {
            let helper = if operator == BinaryOp::Pow { Helper::Pow } else { Helper::Remainder };
            return self.helper(helper);
        };
        let rhs = self.constant(1).map(|bits| self.float_in_memory(bits)).unwrap_or_else(|| self.xmm(1).into());
        self.asm.float(instruction, self.float_output(), self.xmm(0), rhs);
    }

    pub(super) fn float_fn(&mut self, function: FloatFn) {
        const SIGN: u64 = 1 << 63;
        let (dst, input) = (self.float_output(), self.xmm(0));
        match function {
            FloatFn::Negate | FloatFn::Abs => {
                let (operation, mask) =
                    if function == FloatFn::Abs { (FloatOp::And, !SIGN) } else { (FloatOp::Xor, SIGN) };
                let mask = self.float_in_memory(mask);
                self.asm.move_float(FLOAT_SCRATCH2, mask);
                self.asm.float(operation, dst, input, FLOAT_SCRATCH2);
            }
            FloatFn::Sqrt => self.asm.sqrt(dst, input),
            FloatFn::Round(rounding) => self.asm.round(rounding, dst, input),
            FloatFn::RoundHalfUp => {
                let (half, one) = (self.float_in_memory(0.5f64.to_bits()), self.float_in_memory(1f64.to_bits()));
                self.asm.round(Rounding::Up, FLOAT_SCRATCH2, input);
                self.asm.float(FloatOp::Sub, FLOAT_SCRATCH, FLOAT_SCRATCH2, half);
                self.asm.compare_floats(FLOAT_SCRATCH, input);
                self.asm.move_float(dst, FLOAT_SCRATCH2);
                self.asm.unless(Cond::BelowOrEqual, |asm| asm.float(FloatOp::Sub, dst, dst, one));
            }
            FloatFn::ToSingle => {
                self.asm.double_to_single(dst, input);
                self.asm.single_to_double(dst, dst);
            }
            FloatFn::Math(function) => {
                self.asm.mov_constant(SCRATCH2, function.function() as *const () as u64);
                self.asm.call_helper(Helper::Math, &[input.into()]);
                self.asm.move_float(dst, SCRATCH);
            }
            FloatFn::Min | FloatFn::Max => {
                let (other, is_min, done) = (self.xmm(1), function == FloatFn::Min, self.asm.label());
                // The instructions know neither NaN nor the order of the zeros.
                let special = self.asm.cold(|asm| {
                    asm.unless(Cond::NoParity, |asm| {
                        asm.float(FloatOp::Add, dst, input, other);
                        asm.jump(done);
                    });
                    asm.float(if is_min { FloatOp::Or } else { FloatOp::And }, dst, input, other);
                    asm.jump(done);
                });
                self.asm.compare_floats(input, other);
                self.asm.jump_if(Cond::Equal, special);
                self.asm.float(if is_min { FloatOp::Min } else { FloatOp::Max }, dst, input, other);
                self.asm.bind(done);
            }
        }
    }
}
