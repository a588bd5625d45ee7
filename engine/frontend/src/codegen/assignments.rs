//! Assignment, compound assignment, `++` and `--`.

use gearbox_bytecode::{Instruction as I, Reg};
use oxc_ast::ast::{AssignmentExpression, Expression, SimpleAssignmentTarget, UpdateExpression, UpdateOperator};
use oxc_span::GetSpan;

use super::functions::Naming;
use super::operators::arithmetic;
use super::patterns::Target;
use super::places::Place;
use super::{Emitter, Out};

/// How a function is named that is assigned to `target`, in an assignment that starts at `start`.
fn naming<'a>(target: &SimpleAssignmentTarget<'a>, start: u32) -> Naming<'a> {
    match target {
        // Parentheses around the name, which the tree leaves out, stop it from naming the function.
        SimpleAssignmentTarget::AssignmentTargetIdentifier(name) if name.span.start == start => {
            Naming::Name(name.name.as_str())
        }
        SimpleAssignmentTarget::StaticMemberExpression(member) if is_path(&member.object) => Naming::Path(member.span),
        _ => Naming::None,
    }
}

fn is_path(mut expression: &Expression) -> bool {
    while let Expression::StaticMemberExpression(member) = expression {
        expression = &member.object;
    }
    matches!(expression, Expression::Identifier(_) | Expression::ThisExpression(_))
}

impl<'a> Emitter<'a> {
    pub(super) fn assignment(&mut self, out: Out, assignment: &AssignmentExpression<'a>) -> Reg {
        let AssignmentExpression { left, right, operator, span, .. } = assignment;
        let Some(target) = left.as_simple_assignment_target() else {
            let value = self.value(right);
            let value = self.protect(value, left.span());
            self.bind_target(&Target::assigned(left), value, right.span());
            return value;
        };
        let naming = naming(target, span.start);
        if operator.is_assign() {
            let place = self.place(target, span.end);
            return self.assign(place, right, naming);
        }
        let place = self.reusable_place(target, span.end);
        let operand = self.anywhere();
        let current = self.load(operand, place);
        if let Some(operator) = operator.to_logical_operator() {
            let (dst, end) = (self.scratch(out), self.label());
            self.copy(dst, current);
            self.short_circuit(operator, dst, end);
            self.named_value(self.at_register(dst), right, naming);
            self.store(place, dst);
            self.bind(end);
            return dst;
        }
        let op = operator.to_binary_operator().and_then(arithmetic).expect("the other operators are arithmetic");
        let lhs = self.protect(current, right.span());
        let position = self.operator_after(left.span());
        let result = self.combine(Out { mark: operand.mark, ..self.bound_for(place) }, op, lhs, right, position);
        self.store(place, result);
        result
    }

    /// Evaluates `value` and stores it.
    pub(super) fn assign(&mut self, place: Place, value: &Expression<'a>, naming: Naming<'a>) -> Reg {
        let value = self.named_value(self.bound_for(place), value, naming);
        self.store(place, value);
        value
    }

    pub(super) fn update(&mut self, out: Out, update: &UpdateExpression<'a>, gives_old: bool) -> Reg {
        let place = self.reusable_place(&update.argument, update.span.end);
        let mut operand = self.anywhere();
        let mut src = self.load(operand, place);
        self.at(update.span.start);
        if gives_old {
            let dst = self.scratch(out);
            self.emit(I::ToNumeric { dst, src });
            (src, operand) = (dst, self.anywhere());
        }
        let new = self.produce(Out { mark: operand.mark, ..self.bound_for(place) }, |dst| match update.operator {
            UpdateOperator::Increment => I::Increment { dst, src },
            UpdateOperator::Decrement => I::Decrement { dst, src },
        });
        self.store(place, new);
        if gives_old { src } else { new }
    }
}
