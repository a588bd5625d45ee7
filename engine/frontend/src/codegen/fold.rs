//! Finds the value of expressions that are made of literals.

use gearbox_bytecode::{BinaryOp, Constant, Instruction as I, Oddball, Reg};
use oxc_ast::ast::{Expression, UnaryOperator};

use super::operators::arithmetic;
use super::{Emitter, Out};
use crate::scopes::RefId;

/// Every level of an expression is asked for its value, so looking only this deep keeps the total linear.
const MAX_DEPTH: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Known<'a> {
    Number(f64),
    String(&'a str),
    Oddball(Oddball),
}

pub(super) fn boolean(value: bool) -> Oddball {
    if value { Oddball::True } else { Oddball::False }
}

impl Known<'_> {
    /// A computed number. The VM has room for only one NaN.
    fn number(value: f64) -> Self {
        Known::Number(if value.is_nan() { f64::NAN } else { value })
    }

    pub fn is_truthy(self) -> bool {
        match self {
            Known::Number(number) => number != 0.0 && !number.is_nan(),
            Known::String(text) => !text.is_empty(),
            Known::Oddball(oddball) => oddball == Oddball::True,
        }
    }

    pub fn as_int(self) -> Option<i32> {
        let Known::Number(number) = self else { return None };
        Some(number as i32).filter(|&int| f64::from(int).to_bits() == number.to_bits())
    }

    pub fn to_constant(self) -> Constant {
        match self {
            Known::Number(number) => Constant::Number(number),
            Known::String(text) => Constant::String(text.into()),
            Known::Oddball(oddball) => Constant::Oddball(oddball),
        }
    }
}

/// ToInt32, for the numbers where a cast does it.
fn truncate(number: f64) -> Option<i32> {
    (number.abs() < 2f64.powi(63)).then_some(number as i64 as i32)
}

fn apply(op: BinaryOp, lhs: f64, rhs: f64) -> Option<f64> {
    let bits = |combine: fn(i32, i32) -> i32| Some(f64::from(combine(truncate(lhs)?, truncate(rhs)?)));
    match op {
        BinaryOp::Add => Some(lhs + rhs),
        BinaryOp::Sub => Some(lhs - rhs),
        BinaryOp::Mul => Some(lhs * rhs),
        BinaryOp::Div => Some(lhs / rhs),
        BinaryOp::Mod => Some(lhs % rhs),
        // Only where the result is exact, so that it cannot differ from the VM's.
        BinaryOp::Pow => {
            let exponent = Known::Number(rhs).as_int()?.try_into().ok()?;
            let power = i64::from(Known::Number(lhs).as_int()?).checked_pow(exponent)?;
            (power.unsigned_abs() <= 1 << 53).then_some(power as f64)
        }
        BinaryOp::And => bits(|a, b| a & b),
        BinaryOp::Or => bits(|a, b| a | b),
        BinaryOp::Xor => bits(|a, b| a ^ b),
        BinaryOp::Shl => bits(|a, b| a.wrapping_shl(b as u32)),
        BinaryOp::Sar => bits(|a, b| a.wrapping_shr(b as u32)),
        BinaryOp::Shr => Some(f64::from((truncate(lhs)? as u32).wrapping_shr(truncate(rhs)? as u32))),
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn known(&self, expression: &Expression<'a>) -> Option<Known<'a>> {
        self.known_within(expression, MAX_DEPTH)
    }

    pub(super) fn known_int(&self, expression: &Expression<'a>) -> Option<i32> {
        self.known(expression)?.as_int()
    }

    fn known_within(&self, expression: &Expression<'a>, depth: u32) -> Option<Known<'a>> {
        let inner = |operand| self.known_within(operand, depth.checked_sub(1)?);
        let number = |operand| if let Known::Number(number) = inner(operand)? { Some(number) } else { None };
        Some(match expression {
            Expression::NumericLiteral(literal) => Known::Number(literal.value),
            Expression::StringLiteral(literal) => Known::String(literal.value.as_str()?),
            Expression::BooleanLiteral(literal) => Known::Oddball(boolean(literal.value)),
            Expression::NullLiteral(_) => Known::Oddball(Oddball::Null),
            Expression::ParenthesizedExpression(parenthesized) => inner(&parenthesized.expression)?,
            Expression::Identifier(identifier) => self.known_global(RefId::from(&identifier.node_id))?,
            Expression::UnaryExpression(unary) => match unary.operator {
                UnaryOperator::UnaryNegation => Known::number(-number(&unary.argument)?),
                UnaryOperator::UnaryPlus => Known::Number(number(&unary.argument)?),
                UnaryOperator::BitwiseNot => Known::Number(f64::from(!truncate(number(&unary.argument)?)?)),
                UnaryOperator::LogicalNot => Known::Oddball(boolean(!inner(&unary.argument)?.is_truthy())),
                UnaryOperator::Void => inner(&unary.argument).map(|_| Known::Oddball(Oddball::Undefined))?,
                UnaryOperator::Typeof | UnaryOperator::Delete => return None,
            },
            Expression::BinaryExpression(binary) => {
                let (op, rhs) = (arithmetic(binary.operator)?, number(&binary.right)?);
                Known::number(apply(op, number(&binary.left)?, rhs)?)
            }
            _ => return None,
        })
    }

    /// The globals that can be neither changed nor hidden by a script.
    fn known_global(&self, reference: RefId) -> Option<Known<'a>> {
        if self.analysis[reference].variable.is_some() {
            return None;
        }
        let known = match self.name_of(reference) {
            "undefined" => Known::Oddball(Oddball::Undefined),
            "NaN" => Known::Number(f64::NAN),
            "Infinity" => Known::Number(f64::INFINITY),
            _ => return None,
        };
        (!self.is_dynamic(reference)).then_some(known)
    }

    pub(super) fn load_known(&mut self, out: Out, known: Known<'a>) -> Reg {
        let constant = match (known, known.as_int()) {
            (_, Some(value)) => return self.produce(out, |dst| I::LoadInt { dst, value }),
            (Known::Oddball(value), _) => return self.produce(out, |dst| I::LoadOddball { dst, value }),
            (Known::Number(number), _) => self.asm.number(number),
            (Known::String(text), _) => self.asm.string(text),
        };
        self.produce(out, |dst| I::LoadConstant { dst, constant })
    }
}
