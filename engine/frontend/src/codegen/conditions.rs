//! Comparisons, and conditions as jumps.

use gearbox_bytecode::{Comparison, Instruction as I, Oddball, Predicate, Reg};
use oxc_ast::ast::{BinaryExpression, BinaryOperator, Expression, LogicalOperator, UnaryOperator};
use oxc_span::GetSpan;

use super::assembler::Label;
use super::fold::Known;
use super::{Emitter, Out};
use crate::nesting::descend;

/// The comparison that an operator makes, and the answer for which the operator gives `true`.
pub(super) fn comparison(operator: BinaryOperator) -> Option<(Comparison, bool)> {
    Some(match operator {
        BinaryOperator::LessThan => (Comparison::Less, true),
        BinaryOperator::LessEqualThan => (Comparison::LessOrEqual, true),
        BinaryOperator::GreaterThan => (Comparison::Greater, true),
        BinaryOperator::GreaterEqualThan => (Comparison::GreaterOrEqual, true),
        BinaryOperator::StrictEquality => (Comparison::StrictEqual, true),
        BinaryOperator::StrictInequality => (Comparison::StrictEqual, false),
        BinaryOperator::Equality => (Comparison::LooseEqual, true),
        BinaryOperator::Inequality => (Comparison::LooseEqual, false),
        _ => return None,
    })
}

fn type_predicate(name: &str) -> Option<Predicate> {
    Some(match name {
        "undefined" => Predicate::Undefined,
        "number" => Predicate::Number,
        "string" => Predicate::String,
        "boolean" => Predicate::Boolean,
        "symbol" => Predicate::Symbol,
        "bigint" => Predicate::BigInt,
        "function" => Predicate::Callable,
        "object" => Predicate::TypeofObject,
        _ => return None,
    })
}

impl<'a> Emitter<'a> {
    /// If an equality asks what a predicate answers, evaluates the value to ask it of.
    fn as_test(&mut self, binary: &BinaryExpression<'a>, comparison: Comparison) -> Option<(Reg, Predicate)> {
        let sides = [(&binary.left, &binary.right), (&binary.right, &binary.left)];
        sides.into_iter().filter(|_| comparison.is_equality()).find_map(|(subject, other)| {
            let predicate = match (self.known(other)?, subject.without_parentheses()) {
                (Known::String(name), Expression::UnaryExpression(unary)) if unary.operator.is_typeof() => {
                    let predicate = type_predicate(name)?;
                    return Some((self.typeof_operand(&unary.argument), predicate));
                }
                (Known::Oddball(Oddball::Undefined | Oddball::Null), _) if comparison == Comparison::LooseEqual => {
                    Predicate::Nullish
                }
                (Known::Oddball(Oddball::Undefined), _) => Predicate::Undefined,
                (Known::Oddball(Oddball::Null), _) => Predicate::Null,
                _ => return None,
            };
            Some((self.value(subject), predicate))
        })
    }

    pub(super) fn comparison_value(
        &mut self,
        out: Out,
        binary: &BinaryExpression<'a>,
        comparison: Comparison,
        when: bool,
    ) -> Reg {
        if let Some((value, predicate)) = self.as_test(binary, comparison) {
            return self.produce(out, |dst| I::Test { dst, value, predicate, when });
        }
        let (lhs, rhs) = (self.operand(&binary.left, binary.span.end), self.value(&binary.right));
        self.at(self.operator_after(binary.left.span()));
        self.produce(out, |dst| I::Compare { dst, lhs, rhs, comparison, when })
    }

    /// Evaluates the right operand of a comparison, and jumps if the comparison's answer is `when`.
    pub(super) fn compare_and_jump(
        &mut self,
        (lhs, comparison, right): (Reg, Comparison, &Expression<'a>),
        when: bool,
        target: Label,
    ) {
        let jump = self.scoped(|e| match e.known_int(right) {
            Some(rhs) => I::JumpIfCompareInt { when, lhs, comparison, rhs, target },
            None => I::JumpIfCompare { when, lhs, rhs: e.value(right), comparison, target },
        });
        self.at(right.span().start);
        self.emit(jump);
    }

    /// Jumps if a condition's truth is `when`, and falls through otherwise.
    pub(super) fn branch(&mut self, condition: &Expression<'a>, when: bool, target: Label) {
        descend(|| self.scoped(|e| e.branch_on(condition.without_parentheses(), when, target)));
    }

    fn branch_on(&mut self, condition: &Expression<'a>, when: bool, target: Label) {
        if let Some(known) = self.known(condition) {
            if known.is_truthy() == when {
                self.jump(target);
            }
            return;
        }
        match condition {
            Expression::UnaryExpression(unary) if unary.operator == UnaryOperator::LogicalNot => {
                self.branch(&unary.argument, !when, target);
            }
            Expression::LogicalExpression(logical) if logical.operator != LogicalOperator::Coalesce => {
                let (decides, after) = (logical.operator.is_or(), self.label());
                self.branch(&logical.left, decides, if decides == when { target } else { after });
                self.branch(&logical.right, when, target);
                self.bind(after);
            }
            Expression::ConditionalExpression(choice) => self.if_else(
                &choice.test,
                |e| e.branch(&choice.consequent, when, target),
                |e| e.branch(&choice.alternate, when, target),
            ),
            Expression::SequenceExpression(sequence) => {
                let (last, others) = sequence.expressions.split_last().expect("a sequence is not empty");
                others.iter().for_each(|other| self.effect(other));
                self.branch(last, when, target);
            }
            Expression::BinaryExpression(binary) if let Some((comparison, sense)) = comparison(binary.operator) => {
                self.branch_on_comparison(binary, comparison, when == sense, target);
            }
            Expression::CallExpression(call) if let Some((predicate, subject)) = self.as_predicate_call(call) => {
                let value = self.value(subject);
                self.jump_if_test(value, predicate, when, target);
            }
            _ => {
                let value = self.value(condition);
                self.emit(I::JumpIfTruthy { when, value, target });
            }
        }
    }

    fn branch_on_comparison(
        &mut self,
        binary: &BinaryExpression<'a>,
        comparison: Comparison,
        when: bool,
        target: Label,
    ) {
        if let Some((value, predicate)) = self.as_test(binary, comparison) {
            return self.jump_if_test(value, predicate, when, target);
        }
        let (left, comparison, right) = match self.known_int(&binary.left) {
            Some(_) => (&binary.right, comparison.mirrored(), &binary.left),
            None => (&binary.left, comparison, &binary.right),
        };
        let lhs = self.operand(left, binary.span.end);
        self.compare_and_jump((lhs, comparison, right), when, target);
    }

    pub(super) fn if_else(
        &mut self,
        test: &Expression<'a>,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (alternative, end) = (self.label(), self.label());
        self.branch(test, false, alternative);
        then(self);
        self.jump(end);
        self.bind(alternative);
        otherwise(self);
        self.bind(end);
    }
}
