//! Comparisons and `instanceof`.

use gearbox_bytecode::{CallSite, Comparison, Predicate, Reg, Rhs};
use gearbox_vm::cache::{Access, Action, Seen, Targets};
use gearbox_vm::tiering::Reason;
use gearbox_vm::{Intrinsic, Object, Value};
use gearbox_x64::{Helper, Stub};

use super::arithmetic::ODDBALLS;
use super::generic::address;
use super::{Builder, Reached};
use crate::{Condition, NodeId, Op, Repr, Type};

type Question = (Condition, [NodeId; 2]);

impl Builder<'_> {
    /// Whether the comparison's answer equals `when`.
    pub(super) fn compare(&mut self, comparison: Comparison, when: bool, lhs: Reg, rhs: Rhs) -> Reached<NodeId> {
        let rhs = match rhs {
            Rhs::Reg(reg) => self.get(reg),
            Rhs::Int(value) => self.graph.int(value),
        };
        let operands = [self.get(lhs), rhs];
        let question = match comparison {
            Comparison::StrictEqual => Some(self.strict_equality(operands)?),
            Comparison::LooseEqual => self.loose_equality(operands)?,
            _ => self.ordering(comparison, operands)?,
        };
        if let Some((condition, inputs)) = question {
            return Ok(self.test(condition, when, &inputs));
        }
        let inverts = self.word((!when).into());
        self.generic_operator(Stub::Compare(comparison), &[operands[0], rhs, inverts], Type::BOOLEAN)
    }

    fn compare_numbers(&mut self, comparison: Comparison, [lhs, rhs]: [NodeId; 2]) -> Reached<Question> {
        let has_float = [lhs, rhs].iter().any(|&operand| self.graph[operand].repr == Repr::Float64);
        if self.expects_ints(&[lhs, rhs]) && !has_float {
            return Ok((Condition::Int(comparison), [self.int32(lhs)?, self.int32(rhs)?]));
        }
        Ok((Condition::Float(comparison), [self.float(lhs)?, self.float(rhs)?]))
    }

    /// Whether both operands are sure or likely to be of type `ty`, which the feedback calls `seen`.
    fn expects_both(&mut self, operands: [NodeId; 2], ty: Type, seen: Seen) -> bool {
        let types = operands.map(|operand| self.type_of(operand));
        let met = if self.seen().is_empty() { Seen::INT32 } else { self.seen() };
        types.iter().all(|known| known.is(ty))
            || (seen.contains(met) && self.may_speculate() && types.iter().all(|known| known.intersects(ty)))
    }

    fn require_both(&mut self, operands: [NodeId; 2], condition: Condition, when: bool) -> Reached<()> {
        operands
            .into_iter()
            .try_for_each(|operand| self.guard(condition, when, &[operand], Reason::WrongType).map(drop))
    }

    fn strict_equality(&mut self, operands: [NodeId; 2]) -> Reached<Question> {
        if operands.iter().any(|&operand| self.type_of(operand).is(Type::UNIQUE)) {
            return Ok((Condition::Same, operands));
        }
        if self.expects_both(operands, Type::NUMBER, Seen::INT32 | Seen::DOUBLE) {
            return self.compare_numbers(Comparison::StrictEqual, operands);
        }
        if self.expects_both(operands, Type::UNIQUE, Seen::IDENTITY | ODDBALLS) {
            let is_object = self.seen() == Seen::IDENTITY && self.exits() == 0;
            self.guard(
                if is_object { Condition::Is(Predicate::Object) } else { Condition::IsUnique },
                true,
                &operands[1..],
                Reason::WrongType,
            )?;
            return Ok((Condition::Same, operands));
        }
        Ok(self.compare_units(Comparison::StrictEqual, operands).unwrap_or((Condition::StrictEqual, operands)))
    }

    /// Strings of one code unit each compare as those do.
    fn compare_units(&mut self, comparison: Comparison, operands: [NodeId; 2]) -> Option<Question> {
        let [lhs, rhs] = operands.map(|operand| match self.known_value(operand).and_then(Value::as_string) {
            Some(string) => {
                string.flat_units()?.get(0).filter(|_| string.len() == 1).map(|unit| self.graph.int(unit.into()))
            }
            None => (self.graph[operand].op == Op::UnitString).then(|| self.graph.input(operand, 0)),
        });
        Some((Condition::Int(comparison), [lhs?, rhs?]))
    }

    fn loose_equality(&mut self, operands: [NodeId; 2]) -> Reached<Option<Question>> {
        if self.expects_both(operands, Type::NUMBER, Seen::INT32 | Seen::DOUBLE) {
            return self.compare_numbers(Comparison::StrictEqual, operands).map(Some);
        }
        if self.expects_both(operands, Type::NUMBER | Type::BOOLEAN, Seen::INT32 | Seen::DOUBLE | Seen::BOOLEAN) {
            self.require_both(operands, Condition::Is(Predicate::Nullish), false)?;
            let numbers = operands.map(|operand| self.oddball_as_number(operand));
            return self.compare_numbers(Comparison::StrictEqual, numbers).map(Some);
        }
        if self.expects_both(operands, Type::STRING, Seen::STRING) {
            self.require_both(operands, Condition::Is(Predicate::String), true)?;
            return self.strict_equality(operands).map(Some);
        }
        if self.expects_both(operands, Type::OBJECT, Seen::IDENTITY) {
            return self
                .require_both(operands, Condition::Is(Predicate::Object), true)
                .map(|()| Some((Condition::Same, operands)));
        }
        if self.expects_both(operands, Type::OBJECT | Type::NULLISH, Seen::IDENTITY | Seen::NULLISH) {
            return self
                .require_both(operands, Condition::IsObjectOrNullish, true)
                .map(|()| Some((Condition::SameOrNullish, operands)));
        }
        Ok(None)
    }

    fn ordering(&mut self, comparison: Comparison, operands: [NodeId; 2]) -> Reached<Option<Question>> {
        if let Some(numbers) = self.numbers(operands) {
            return self.compare_numbers(comparison, numbers).map(Some);
        }
        if !self.expects_both(operands, Type::STRING, Seen::STRING) {
            return Ok(None);
        }
        self.require_both(operands, Condition::Is(Predicate::String), true)?;
        Ok(Some(self.compare_units(comparison, operands).unwrap_or_else(|| {
            let anchor = Some(self.graph[self.path.block].begin);
            let order =
                self.compute_with(Op::Helper(Helper::OrderStrings), (Repr::Int32, Type::INT32), &operands, anchor);
            (Condition::Int(comparison), [order, self.graph.int(0)])
        })))
    }

    pub(super) fn instance_of(&mut self, value: Reg, constructor: Reg, site: CallSite) -> Reached<NodeId> {
        let (code, value, constructor) = (self.frame.code, self.get(value), self.get(constructor));
        let site = &code.calls[site.index()];
        let expected = self.known_value(constructor).or(site.first.filter(|_| site.targets == Targets::Listed));
        if let Some(expected) = expected.filter(|_| self.exits() < 2)
            && let Some(prototype) = self.searched_prototype(expected)
        {
            self.require_value(constructor, expected, Reason::WrongValue)?;
            return Ok(self.inherits(value, prototype));
        }
        let result = self.generic(Stub::InstanceOf, address(site), &[value, constructor])?;
        self.graph[result].ty = Type::BOOLEAN;
        Ok(result)
    }

    /// The object that `instanceof` looks for, if that is all that it does with this constructor.
    fn searched_prototype(&mut self, constructor: Value) -> Option<Object> {
        let closure = constructor.as_closure()?;
        let cell = closure.prototype_cell(self.vm).filter(|cell| cell.is_constant())?;
        let case = self.vm.resolve_watched(
            closure.object().shape(),
            self.vm.symbols.has_instance,
            Access::Load,
            &mut self.assumptions,
        )?;
        let method = Some(case)
            .filter(|case| case.action == Action::Cell)
            .map(|case| case.cell(self.vm))
            .filter(|cell| cell.is_constant())?;
        method.value().as_native().filter(|method| method.intrinsic == Some(Intrinsic::FunctionHasInstance))?;
        self.assumptions.push(cell.watch());
        cell.value().as_object()
    }

    fn inherits(&mut self, value: NodeId, prototype: Object) -> NodeId {
        if !self.type_of(value).intersects(Type::OBJECT) {
            return self.graph.boolean(false);
        }
        let shape = match self.as_virtual(value) {
            Some(object) => self.shape_of_form(object.form),
            None => self.known_shapes(value).filter(|(shapes, _)| shapes.len() == 1).map(|(shapes, _)| shapes[0]),
        };
        if let Some(shape) = shape.filter(|&shape| {
            !shape.is_dictionary() && shape.class.exotic.is_none() && !self.vm.is_primitive_shape(shape)
        }) {
            let mut chain = std::iter::successors(shape.prototype, |link| link.shape().prototype);
            let end = chain.find(|&link| {
                let watch = (link != prototype).then(|| link.watch_prototype(self.vm)).flatten();
                !self.assume(watch)
            });
            if end.is_none_or(|end| end == prototype) {
                return self.graph.boolean(end.is_some());
            }
        }
        let inputs = [self.boxed(value), self.constant(prototype)];
        self.compute(Op::Inherits, Repr::Bool, &inputs)
    }
}
