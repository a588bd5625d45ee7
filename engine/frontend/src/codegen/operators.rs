//! Unary and binary operators.

use gearbox_bytecode::{Binary, BinaryOp, Instruction as I, Oddball, Reg, Rhs, RuntimeFn};
use oxc_ast::ast::{BinaryExpression, BinaryOperator, Expression, UnaryExpression, UnaryOperator};
use oxc_span::{GetSpan, Span};

use super::conditions::comparison;
use super::{Emitter, Out};

pub(super) fn arithmetic(operator: BinaryOperator) -> Option<BinaryOp> {
    Some(match operator {
        BinaryOperator::Addition => BinaryOp::Add,
        BinaryOperator::Subtraction => BinaryOp::Sub,
        BinaryOperator::Multiplication => BinaryOp::Mul,
        BinaryOperator::Division => BinaryOp::Div,
        BinaryOperator::Remainder => BinaryOp::Mod,
        BinaryOperator::Exponential => BinaryOp::Pow,
        BinaryOperator::BitwiseAnd => BinaryOp::And,
        BinaryOperator::BitwiseOR => BinaryOp::Or,
        BinaryOperator::BitwiseXOR => BinaryOp::Xor,
        BinaryOperator::ShiftLeft => BinaryOp::Shl,
        BinaryOperator::ShiftRight => BinaryOp::Sar,
        BinaryOperator::ShiftRightZeroFill => BinaryOp::Shr,
        _ => return None,
    })
}

impl<'a> Emitter<'a> {
    pub(super) fn unary(&mut self, out: Out, unary: &UnaryExpression<'a>) -> Reg {
        let instruction: fn(Reg, Reg) -> I = match unary.operator {
            UnaryOperator::UnaryNegation => |dst, src| I::Negate { dst, src },
            UnaryOperator::UnaryPlus => |dst, src| I::ToNumber { dst, src },
            UnaryOperator::BitwiseNot => |dst, src| I::BitNot { dst, src },
            UnaryOperator::LogicalNot => |dst, src| I::Not { dst, src },
            UnaryOperator::Typeof => {
                let src = self.typeof_operand(&unary.argument);
                return self.produce(out, |dst| I::TypeOf { dst, src });
            }
            UnaryOperator::Void => {
                self.effect(&unary.argument);
                return self.produce(out, |dst| I::LoadOddball { dst, value: Oddball::Undefined });
            }
            UnaryOperator::Delete => return self.delete(out, &unary.argument),
        };
        let src = self.value(&unary.argument);
        self.at(unary.span.start);
        self.produce(out, |dst| instruction(dst, src))
    }

    /// Evaluates the operand of `typeof`, which may be a name that does not exist.
    pub(super) fn typeof_operand(&mut self, operand: &Expression<'a>) -> Reg {
        let Expression::Identifier(identifier) = operand.without_parentheses() else { return self.value(operand) };
        let binding = self.resolve((&identifier.node_id).into(), None);
        self.load_binding(self.anywhere(), binding, true)
    }

    pub(super) fn binary(&mut self, out: Out, binary: &BinaryExpression<'a>) -> Reg {
        let BinaryExpression { left, right, span, .. } = binary;
        if let Some((comparison, when)) = comparison(binary.operator) {
            return self.comparison_value(out, binary, comparison, when);
        }
        let position = self.operator_after(left.span());
        if let Some(op) = arithmetic(binary.operator) {
            let commutes = matches!(op, BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor);
            let (left, right) = if commutes && self.known_int(left).is_some() { (right, left) } else { (left, right) };
            let lhs = self.operand(left, span.end);
            return self.combine(out, op, lhs, right, position);
        }
        let (value, target) = (self.operand(left, span.end), self.value(right));
        self.at(position);
        match binary.operator {
            BinaryOperator::In => self.runtime(out, RuntimeFn::HasProperty, &[value, target]),
            _ => self.produce(out, |dst| I::InstanceOf { dst, value, constructor: target, site: Default::default() }),
        }
    }

    /// Where the operator is that follows an operand.
    pub(super) fn operator_after(&self, operand: Span) -> u32 {
        let text = &self.unit.source().text;
        (text.len() - text[operand.end as usize..].trim_ascii_start().len()) as u32
    }

    /// Evaluates the right operand of an arithmetic operator, and applies it.
    pub(super) fn combine(&mut self, out: Out, op: BinaryOp, lhs: Reg, right: &Expression<'a>, position: u32) -> Reg {
        let rhs = match self.known_int(right) {
            Some(int) if op != BinaryOp::Pow => Rhs::Int(int),
            _ => Rhs::Reg(self.value(right)),
        };
        self.at(position);
        self.produce(out, |dst| Binary { op, dst, lhs, rhs }.instruction().expect("only `**` has no integer form"))
    }
}
