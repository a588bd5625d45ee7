//! Arithmetic in lanes, bit for bit as the scalar operations have it.

use gearbox_bytecode::BinaryOp;
use gearbox_ir::{BlockId, Conversion, FloatFn, IntFn, NodeId, Op, Overflow, Repr, VectorOp};
use gearbox_x64::Lanewise::*;
use gearbox_x64::{Lanewise, Rounding};

use super::Vectorizer;
use super::lanes::Lanes;
use crate::loops::{Checked, Refusal};

pub fn unsupported(node: NodeId) -> Refusal {
    Refusal::at("an operation at line {} has no vector form", node)
}

fn on_floats(operator: BinaryOp) -> Option<Lanewise> {
    [(BinaryOp::Add, FloatAdd), (BinaryOp::Sub, FloatSub), (BinaryOp::Mul, FloatMul), (BinaryOp::Div, FloatDiv)]
        .into_iter()
        .find(|&(known, _)| known == operator)
        .map(|(_, op)| op)
}

impl Vectorizer<'_, '_> {
    pub(super) fn arithmetic(&mut self, node: NodeId, block: BlockId) -> Checked<Lanes> {
        let (op, inputs) = (self.front.graph[node].op, self.front.graph.inputs(node).to_vec());
        if self.plan.is_wide_sum(node) {
            return self.add_to_wide_sum(node);
        }
        if let Op::Test(condition, when) = op {
            let holds = self.condition(condition, node)?;
            return Ok(if when { holds } else { self.invert(holds) });
        }
        let (lhs, rhs) = (self.lanes_of(inputs[0])?, self.lanes_of(inputs[inputs.len() - 1])?);
        match op {
            Op::Convert(conversion) => self.convert(node, conversion, lhs, block),
            Op::Int(operator, overflow) => self.int(node, (operator, overflow), [lhs, rhs], block),
            Op::IntFn(IntFn::Min) => Ok(self.apply(IntMin, lhs, rhs)),
            Op::IntFn(IntFn::Max) => Ok(self.apply(IntMax, lhs, rhs)),
            Op::IntFn(IntFn::Abs) => Ok(self.apply(IntSign, lhs, lhs)),
            Op::IntFn(IntFn::ClampToByte) => {
                let raised = self.apply_int(IntMax, lhs, 0);
                Ok(self.apply_int(IntMin, raised, 255))
            }
            Op::Float(operator) => Ok(self.apply(on_floats(operator).ok_or(unsupported(node))?, lhs, rhs)),
            Op::FloatFn(function) => self.float_fn(node, function, [lhs, rhs]),
            _ => Err(unsupported(node)),
        }
    }

    fn truncate(&mut self, floats: Lanes) -> Lanes {
        Lanes::Narrow(self.emit(VectorOp::Truncate, floats.vectors()))
    }

    /// Fails in the lanes where the int32 is not the double. The comparison says whether -0 counts as 0.
    fn require_equal(&mut self, comparison: Lanewise, [ints, floats]: [Lanes; 2], block: BlockId) -> Checked<Lanes> {
        let back = self.widen(ints, true);
        let equal = self.apply(comparison, back, floats);
        let unequal = self.invert(equal);
        self.fail_in(unequal, block).map(|()| ints)
    }

    /// ToInt32, which fails where the instruction would not do.
    fn wrap_to_int32(&mut self, floats: Lanes, block: BlockId) -> Checked<Lanes> {
        let ints = self.truncate(floats);
        let is_out_of_range = self.apply_int(IntEqual, ints, i32::MIN);
        self.fail_in(is_out_of_range, block).map(|()| ints)
    }

    fn convert(&mut self, node: NodeId, conversion: Conversion, mut input: Lanes, block: BlockId) -> Checked<Lanes> {
        let from = self.front.graph[self.front.graph.input(node, 0)].repr;
        if from == Repr::Bool {
            let one = self.ints(1);
            let mask = self.fitted(input, one);
            input = self.apply(And, mask, one);
        }
        match (conversion, from) {
            (Conversion::Float64, _) => Ok(self.widen(input, true)),
            (Conversion::Unsigned, _) => {
                let (shifted, offset) = (self.apply_int(Xor, input, i32::MIN), self.floats(-f64::from(i32::MIN)));
                let floats = self.widen(shifted, true);
                Ok(self.apply(FloatAdd, floats, offset))
            }
            (Conversion::Int32 | Conversion::Whole | Conversion::Truncated, Repr::Bool) => Ok(input),
            (Conversion::Truncated, _) => self.wrap_to_int32(input, block),
            (Conversion::Int32 | Conversion::Whole, _) => {
                let ints = self.truncate(input);
                self.require_equal(LongEqual, [ints, input], block)
            }
            _ => Err(unsupported(node)),
        }
    }

    fn int(
        &mut self,
        node: NodeId,
        (operator, overflow): (BinaryOp, Overflow),
        [lhs, rhs]: [Lanes; 2],
        block: BlockId,
    ) -> Checked<Lanes> {
        if let Some(op) =
            on_floats(operator).filter(|&op| op == FloatDiv || (op == FloatMul && overflow != Overflow::Wraps))
        {
            // A double holds any product or quotient that is an int32.
            let [lhs, rhs] = [lhs, rhs].map(|side| self.widen(side, true));
            let exact = self.apply(op, lhs, rhs);
            if overflow == Overflow::Wraps {
                return self.wrap_to_int32(exact, block);
            }
            let ints = self.truncate(exact);
            return self.require_equal(
                if overflow == Overflow::Leaves { LongEqual } else { FloatEqual },
                [ints, exact],
                block,
            );
        }
        let op = match operator {
            BinaryOp::Add => IntAdd,
            BinaryOp::Sub => IntSub,
            BinaryOp::Mul => IntMul,
            BinaryOp::And => And,
            BinaryOp::Or => Or,
            BinaryOp::Xor => Xor,
            BinaryOp::Shl => Shl,
            BinaryOp::Sar => Sar,
            BinaryOp::Shr => Shr,
            _ => return Err(unsupported(node)),
        };
        let is_in_range =
            self.front.graph.constant_int(self.front.graph.input(node, 1)).is_some_and(|count| count & !31 == 0);
        let rhs = if matches!(op, Shl | Sar | Shr) && !is_in_range { self.apply_int(And, rhs, 31) } else { rhs };
        let result = self.apply(op, lhs, rhs);
        if overflow != Overflow::Wraps {
            // A sum has overflowed if its sign is that of neither term. A difference is a sum read backwards.
            let [sum, first] = if op == IntSub { [lhs, result] } else { [result, lhs] };
            let mut signs = result;
            if op != Shr {
                let changes = [first, rhs].map(|term| self.apply(Xor, sum, term));
                signs = self.apply(And, changes[0], changes[1]);
            }
            let is_negative = self.apply_int(Sar, signs, 31);
            self.fail_in(is_negative, block)?;
        }
        Ok(result)
    }

    fn float_fn(&mut self, node: NodeId, function: FloatFn, [x, y]: [Lanes; 2]) -> Checked<Lanes> {
        Ok(match function {
            FloatFn::Negate => self.negate(x),
            FloatFn::Abs => {
                let sign = self.floats(-0.0);
                self.apply(AndNot, sign, x)
            }
            FloatFn::Sqrt => self.each(VectorOp::Sqrt, [x]),
            FloatFn::ToSingle => self.each(VectorOp::ToSingle, [x]),
            FloatFn::Round(rounding) => self.each(VectorOp::Round(rounding), [x]),
            FloatFn::RoundHalfUp => {
                let (up, half, one) =
                    (self.each(VectorOp::Round(Rounding::Up), [x]), self.floats(0.5), self.floats(1.0));
                let midpoint = self.apply(FloatSub, up, half);
                let is_too_high = self.apply(FloatLess, x, midpoint);
                let excess = self.apply(And, is_too_high, one);
                self.apply(FloatSub, up, excess)
            }
            FloatFn::Min | FloatFn::Max => self.extremum(node, function == FloatFn::Min, [x, y]),
            FloatFn::Math(_) => return Err(unsupported(node)),
        })
    }

    fn negate(&mut self, floats: Lanes) -> Lanes {
        let sign = self.floats(-0.0);
        self.apply(Xor, floats, sign)
    }

    /// The instructions give their second operand for a NaN or for two zeros.
    fn extremum(&mut self, node: NodeId, is_min: bool, mut operands: [Lanes; 2]) -> Lanes {
        let graph = &*self.front.graph;
        let constant = |side| {
            graph
                .constant_value(graph.input(node, side))?
                .as_number()
                .filter(|bound| !bound.is_nan())
                .map(|bound| (side, bound))
        };
        match constant(0).or(constant(1)) {
            Some((side, bound)) if bound != 0.0 => {
                self.apply(if is_min { FloatMin } else { FloatMax }, operands[side], operands[1 - side])
            }
            Some((side, zero)) if !is_min && zero.is_sign_positive() => {
                let larger = self.apply(FloatMax, operands[side], operands[1 - side]);
                self.apply(FloatAdd, larger, operands[side])
            }
            _ => {
                operands = operands.map(|operand| if is_min { operand } else { self.negate(operand) });
                let both =
                    [self.apply(FloatMin, operands[0], operands[1]), self.apply(FloatMin, operands[1], operands[0])];
                let least = self.apply(Or, both[0], both[1]);
                if is_min { least } else { self.negate(least) }
            }
        }
    }
}
