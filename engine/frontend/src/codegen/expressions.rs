//! Evaluating an expression for its value or for its effect.

use gearbox_bytecode::{Constant, Instruction as I, Oddball, Predicate, Reg, RuntimeFn};
use oxc_ast::ast::{
    ChainElement, ConditionalExpression, Expression, LogicalExpression, LogicalOperator, UnaryOperator,
};
use oxc_span::{GetSpan, Span};

use super::assembler::Label;
use super::functions::Naming;
use super::{Emitter, Out};
use crate::nesting::descend;
use crate::scopes::Name;

impl<'a> Emitter<'a> {
    /// Evaluates into a new temporary, or gives the register of the variable that has the value.
    pub(super) fn value(&mut self, expression: &Expression<'a>) -> Reg {
        self.value_to(self.anywhere(), expression)
    }

    pub(super) fn value_into(&mut self, dst: Reg, expression: &Expression<'a>) {
        self.value_to(self.at_register(dst), expression);
    }

    /// Evaluates into a register that keeps the value while the source up to `until` runs.
    pub(super) fn operand(&mut self, expression: &Expression<'a>, until: u32) -> Reg {
        let reg = self.value(expression);
        if self.owners[reg.index()].is_none() {
            return reg;
        }
        self.protect(reg, Span::new(expression.span().end.min(until), until))
    }

    pub(super) fn value_to(&mut self, out: Out, expression: &Expression<'a>) -> Reg {
        let reg = descend(|| self.evaluate(out, expression));
        self.settle(out, reg)
    }

    fn evaluate(&mut self, out: Out, expression: &Expression<'a>) -> Reg {
        use Expression as E;
        if let Some(known) = self.known(expression) {
            return self.load_known(out, known);
        }
        match expression {
            E::Identifier(identifier) => {
                let binding = self.resolve((&identifier.node_id).into(), None);
                self.load_binding(out, binding, false)
            }
            E::StaticMemberExpression(_) | E::ComputedMemberExpression(_) | E::PrivateFieldExpression(_) => {
                self.member(out, expression.to_member_expression())
            }
            E::ThisExpression(this) => {
                self.at(this.span.start);
                self.this(out)
            }
            E::StringLiteral(string) => self.string_literal(out, string),
            E::BigIntLiteral(bigint) => self.constant(Constant::BigInt(bigint.value.as_str().into())),
            E::RegExpLiteral(regexp) => self.regexp(out, regexp),
            E::TemplateLiteral(template) => self.template(out, template),
            E::ArrayExpression(array) => self.array(out, array),
            E::ObjectExpression(object) => self.object(out, object),
            E::FunctionExpression(_) | E::ArrowFunctionExpression(_) | E::ClassExpression(_) => {
                self.definition(out, expression, Naming::None)
            }
            E::ParenthesizedExpression(inner) => self.value_to(out, &inner.expression),
            E::SequenceExpression(sequence) => {
                let (last, others) = sequence.expressions.split_last().expect("a sequence is not empty");
                others.iter().for_each(|other| self.effect(other));
                self.value_to(out, last)
            }
            E::UnaryExpression(unary) => self.unary(out, unary),
            E::BinaryExpression(binary) => self.binary(out, binary),
            E::PrivateInExpression(test) => self.private_in(out, test),
            E::LogicalExpression(logical) => self.logical(out, logical),
            E::ConditionalExpression(conditional) => self.conditional(out, conditional),
            E::AssignmentExpression(assignment) => self.assignment(out, assignment),
            E::UpdateExpression(update) => self.update(out, update, !update.prefix),
            E::CallExpression(call) => self.call(out, call),
            E::NewExpression(new) => self.new_expression(out, new),
            E::TaggedTemplateExpression(tagged) => self.tagged_template(out, tagged),
            E::ChainExpression(chain) => {
                let dst = self.result(out);
                let link = |e: &mut Self| {
                    let out = e.at_register(dst);
                    let value = match &chain.expression {
                        ChainElement::CallExpression(call) => e.call(out, call),
                        member => e.member(out, member.to_member_expression()),
                    };
                    e.settle(out, value);
                };
                self.optional_chain(link, |e| e.set_oddball(dst, Oddball::Undefined));
                dst
            }
            E::AwaitExpression(expression) => {
                let value = self.value(&expression.argument);
                self.at(expression.span.start);
                self.await_value(out, value)
            }
            E::YieldExpression(expression) => self.yield_expression(out, expression),
            E::NewTarget(_) => self.fetch_hidden(self.info.receiver.scope, Name::NEW_TARGET),
            E::ImportMeta(_) => self.runtime(out, RuntimeFn::ImportMeta, &[Reg::CALLEE]),
            E::ImportExpression(import) => {
                let mut arguments = vec![Reg::CALLEE, self.operand(&import.source, import.span.end)];
                arguments.extend(import.options.as_ref().map(|options| self.value(options)));
                self.at(import.span.start);
                self.runtime(out, RuntimeFn::DynamicImport, &arguments)
            }
            _ => {
                self.fail(expression.span().start, "Unexpected token".into());
                self.oddball(Oddball::Undefined)
            }
        }
    }

    /// Evaluates an expression whose value is not needed.
    pub(super) fn effect(&mut self, expression: &Expression<'a>) {
        let out = self.anywhere();
        descend(|| match expression {
            Expression::UpdateExpression(update) => _ = self.update(out, update, false),
            Expression::AssignmentExpression(assignment) if self.assign_in_parallel(assignment) => {}
            Expression::ParenthesizedExpression(inner) => self.effect(&inner.expression),
            Expression::UnaryExpression(unary)
                if matches!(unary.operator, UnaryOperator::Void | UnaryOperator::LogicalNot) =>
            {
                self.effect(&unary.argument);
            }
            Expression::SequenceExpression(sequence) => sequence.expressions.iter().for_each(|each| self.effect(each)),
            Expression::LogicalExpression(logical) if logical.operator != LogicalOperator::Coalesce => {
                let end = self.label();
                self.branch(&logical.left, logical.operator.is_or(), end);
                self.effect(&logical.right);
                self.bind(end);
            }
            Expression::ConditionalExpression(choice) => {
                self.if_else(&choice.test, |e| e.effect(&choice.consequent), |e| e.effect(&choice.alternate));
            }
            _ if self.known(expression).is_some() => {}
            _ => _ = self.value(expression),
        });
        self.release(out.mark);
    }

    /// Emits `links`, and `short_circuit` for when one of them finds nothing to go on with.
    pub(super) fn optional_chain(&mut self, links: impl FnOnce(&mut Self), short_circuit: impl FnOnce(&mut Self)) {
        let (exit, end) = (self.label(), self.label());
        let outer = std::mem::replace(&mut self.chain_exit, exit);
        self.scoped(links);
        self.chain_exit = outer;
        self.jump(end);
        self.bind(exit);
        short_circuit(self);
        self.bind(end);
    }

    pub(super) fn leave_chain_if_nullish(&mut self, value: Reg, optional: bool) {
        if optional {
            self.jump_if_test(value, Predicate::Nullish, true, self.chain_exit);
        }
    }

    /// Jumps if `value`, on the left of `operator`, is the result.
    pub(super) fn short_circuit(&mut self, operator: LogicalOperator, value: Reg, target: Label) {
        match operator {
            LogicalOperator::Coalesce => self.jump_if_test(value, Predicate::Nullish, false, target),
            _ => self.emit(I::JumpIfTruthy { when: operator.is_or(), value, target }),
        }
    }

    fn logical(&mut self, out: Out, logical: &LogicalExpression<'a>) -> Reg {
        let end = self.label();
        let dst = self.logical_operands(out, logical, end);
        self.bind(end);
        dst
    }

    /// Every operand of `a || b || c` jumps to the same `end`.
    fn logical_operands(&mut self, out: Out, logical: &LogicalExpression<'a>, end: Label) -> Reg {
        let dst = match logical.left.without_parentheses() {
            Expression::LogicalExpression(left) if left.operator == logical.operator => {
                descend(|| self.logical_operands(out, left, end))
            }
            left => {
                let dst = self.scratch(out);
                self.value_into(dst, left);
                dst
            }
        };
        self.short_circuit(logical.operator, dst, end);
        self.value_into(dst, &logical.right);
        dst
    }

    fn conditional(&mut self, out: Out, choice: &ConditionalExpression<'a>) -> Reg {
        let dst = self.result(out);
        self.if_else(&choice.test, |e| e.value_into(dst, &choice.consequent), |e| e.value_into(dst, &choice.alternate));
        dst
    }
}
