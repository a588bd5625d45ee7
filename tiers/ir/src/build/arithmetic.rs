//! Arithmetic, in int32s or doubles as the feedback says, and joining strings.

use gearbox_bytecode::{Binary, BinaryOp, Comparison, Predicate, Reg, Rhs, UnaryOp};
use gearbox_vm::MAX_STRING_LENGTH;
use gearbox_vm::cache::Seen;
use gearbox_vm::tiering::Reason;
use gearbox_x64::{FloatOp, Helper, Stub};

use super::{Builder, Reached};
use crate::{Condition, Conversion, Field, FloatFn, NodeId, Op, Overflow, Repr, Type};

pub(super) const ODDBALLS: Seen = Seen::NULLISH.union(Seen::BOOLEAN);
const NUMBERS: Seen = Seen::INT32.union(Seen::DOUBLE).union(Seen::WIDE_RESULT);
/// The types that arithmetic converts without running code.
const PLAIN: Type = Type::NUMBER.union(Type::NULLISH).union(Type::BOOLEAN);

impl Builder<'_> {
    /// The operands, with oddballs as numbers, if the instruction can count on their being numbers then.
    pub(super) fn numbers<const N: usize>(&mut self, operands: [NodeId; N]) -> Option<[NodeId; N]> {
        let (seen, types) = (self.seen(), operands.map(|operand| self.type_of(operand)));
        let is_likely =
            (NUMBERS | ODDBALLS).contains(seen) && self.may_speculate() && types.iter().all(|ty| ty.intersects(PLAIN));
        (is_likely || types.iter().all(|ty| ty.is(PLAIN))).then(|| {
            std::array::from_fn(|index| {
                let has_oddballs =
                    seen.intersects(ODDBALLS) || types[index].is(PLAIN) || !types[index].intersects(Type::NUMBER);
                if has_oddballs { self.oddball_as_number(operands[index]) } else { operands[index] }
            })
        })
    }

    /// Whether the operands can be expected to be int32s.
    pub(super) fn expects_ints(&mut self, operands: &[NodeId]) -> bool {
        let is_int = |&operand: &NodeId| self.type_of(operand).is(Type::INT32);
        operands.iter().all(is_int) || (!self.seen().intersects(Seen::DOUBLE | Seen::NULLISH) && self.exits() < 2)
    }

    /// Whether the result can be expected to be an int32.
    pub(super) fn expects_int_result(&self) -> bool {
        !self.seen().contains(Seen::WIDE_RESULT) && self.exits() < 2
    }

    pub(super) fn binary(&mut self, Binary { op, dst, lhs, rhs }: Binary) -> Reached<NodeId> {
        let rhs = match rhs {
            Rhs::Reg(reg) => self.operand(reg, dst),
            Rhs::Int(value) => self.graph.int(value),
        };
        let operands = [self.operand(lhs, dst), rhs];
        if let Some(numbers) = self.numbers(operands) {
            return self.numeric(op, numbers);
        }
        if op == BinaryOp::Add && self.expects_strings(operands) {
            let strings = [self.stringified(operands[0])?, self.stringified(operands[1])?];
            return self.concatenate(strings);
        }
        let is_string = op == BinaryOp::Add && operands.iter().any(|&operand| self.type_of(operand).is(Type::STRING));
        let ty = if is_string { Type::STRING } else { Type::NUMBER | Type::BIGINT | Type::STRING };
        self.generic_operator(
            if FloatOp::of(op).is_some() { Stub::Arithmetic(op) } else { Stub::Generic },
            &operands,
            ty,
        )
    }

    pub(super) fn numeric(&mut self, op: BinaryOp, [lhs, rhs]: [NodeId; 2]) -> Reached<NodeId> {
        let are_ints = self.expects_ints(&[lhs, rhs]);
        if op.is_bitwise() {
            let operands = [self.truncated(lhs, are_ints)?, self.truncated(rhs, are_ints)?];
            if op != BinaryOp::Shr || self.expects_int_result() {
                return Ok(self.compute(
                    Op::Int(op, if op == BinaryOp::Shr { Overflow::Leaves } else { Overflow::Wraps }),
                    Repr::Int32,
                    &operands,
                ));
            }
            let bits = self.compute(Op::Int(op, Overflow::Wraps), Repr::Int32, &operands);
            return Ok(self.compute(Op::Convert(Conversion::Unsigned), Repr::Float64, &[bits]));
        }
        // The fast paths for doubles do not say what came of them.
        let is_whole = self.expects_int_result()
            && (op >= BinaryOp::Mod || op <= BinaryOp::Sub || !self.seen().contains(Seen::DOUBLE));
        if are_ints && is_whole && op != BinaryOp::Pow {
            let operands = [self.int32(lhs)?, self.int32(rhs)?];
            return Ok(self.compute(Op::Int(op, Overflow::Leaves), Repr::Int32, &operands));
        }
        // Operands that are known to be int32s let a later truncation do without the doubles.
        let mut float = |operand: NodeId| {
            if are_ints && self.graph[operand].repr == Repr::Tagged {
                self.int32(operand).and_then(|int| self.float(int))
            } else {
                self.float(operand)
            }
        };
        let operands = [float(lhs)?, float(rhs)?];
        let result = self.compute(Op::Float(op), Repr::Float64, &operands);
        if is_whole && op >= BinaryOp::Mod { self.whole(result) } else { Ok(result) }
    }

    pub(super) fn unary(&mut self, (op, dst, src): (UnaryOp, Reg, Reg)) -> Reached<NodeId> {
        let operand = self.operand(src, dst);
        let Some([number]) = self.numbers([operand]) else {
            return self.generic_operator(Stub::Generic, &[operand], Type::NUMBER | Type::BIGINT);
        };
        let (op, constant) = match op {
            UnaryOp::Increment => (BinaryOp::Add, 1),
            UnaryOp::Decrement => (BinaryOp::Sub, 1),
            UnaryOp::BitNot => (BinaryOp::Xor, -1),
            UnaryOp::Negate if self.expects_ints(&[number]) && self.expects_int_result() => (BinaryOp::Mul, -1),
            UnaryOp::Negate => return self.float_fn(FloatFn::Negate, &[number]),
            _ if self.graph[number].repr != Repr::Tagged => return Ok(number),
            _ if self.expects_ints(&[number]) => return self.int32(number),
            _ => return self.float(number),
        };
        let constant = self.graph.int(constant);
        self.numeric(op, [number, constant])
    }

    pub(super) fn float_fn(&mut self, function: FloatFn, numbers: &[NodeId]) -> Reached<NodeId> {
        let floats = numbers.iter().map(|&number| self.float(number)).collect::<Reached<crate::fold::Inputs>>()?;
        Ok(self.compute(Op::FloatFn(function), Repr::Float64, &floats))
    }

    /// Whether `+` can count on one string and a string or a number.
    fn expects_strings(&mut self, operands: [NodeId; 2]) -> bool {
        let (seen, types) = (self.seen() - Seen::WIDE_RESULT, operands.map(|operand| self.type_of(operand)));
        let has_string = types.iter().any(|ty| ty.is(Type::STRING));
        let are_plain =
            (Seen::STRING | NUMBERS).contains(seen) || types.iter().all(|ty| ty.is(Type::STRING | Type::NUMBER));
        self.may_speculate()
            && ((has_string && are_plain)
                || (seen == Seen::STRING && types.iter().all(|ty| ty.intersects(Type::STRING))))
    }

    /// ToString of a string or, if the instruction has met one, a number.
    fn stringified(&mut self, value: NodeId) -> Reached<NodeId> {
        if self.type_of(value).intersects(Type::STRING) && !self.seen().intersects(Seen::INT32 | Seen::DOUBLE) {
            return self.require(value, Predicate::String).map(|_| value);
        }
        let from_number = |builder: &mut Self| {
            let anchor = builder.require(value, Predicate::Number)?;
            if let Some(number) = builder.known_value(value).and_then(|value| value.as_number()) {
                let string = builder.vm.number_to_string(number);
                return Ok(builder.constant(string));
            }
            let number = builder.boxed(value);
            Ok(builder.compute_with(
                Op::Helper(Helper::NumberToString),
                (Repr::Tagged, Type::STRING),
                &[number],
                anchor,
            ))
        };
        self.either((Condition::Is(Predicate::String), &[value], false), |_| Ok(value), from_number)
    }

    pub(super) fn string_of(&mut self, src: Reg) -> Reached<NodeId> {
        let value = self.get(src);
        if self.type_of(value).is(Type::STRING | Type::NUMBER)
            || ((Seen::STRING | NUMBERS).contains(self.seen()) && self.may_speculate())
        {
            return self.stringified(value);
        }
        self.generic_operator(Stub::Generic, &[value], Type::STRING)
    }

    /// The length of a value that is known to be a string.
    pub(super) fn string_length(&mut self, string: NodeId) -> NodeId {
        if let Some(known) = self.known_value(string).and_then(|value| value.as_string()) {
            return self.graph.int(known.len() as i32);
        }
        if self.graph[string].op == Op::UnitString {
            return self.graph.int(1);
        }
        // The caller may know more than the facts do, as when both arms of a branch gave a string.
        self.narrow(string, Type::STRING, self.graph[self.path.block].begin);
        let anchor = self.typed(string).1;
        self.load(Field::FIXED_LENGTH, string, Type::INT32, anchor)
    }

    fn concatenate(&mut self, strings: [NodeId; 2]) -> Reached<NodeId> {
        /// Longer constants are joined at run time, like any other strings.
        const MAX_FOLDED_LENGTH: usize = 1024;
        let known = strings.map(|string| self.known_value(string).and_then(|value| value.as_string()));
        match known {
            [Some(empty), _] if empty.is_empty() => return Ok(strings[1]),
            [_, Some(empty)] if empty.is_empty() => return Ok(strings[0]),
            [Some(left), Some(right)]
                if left.len() + right.len() <= MAX_FOLDED_LENGTH && self.settings.folds_constants =>
            {
                let joined = self.vm.concat(left, right).map(|joined| self.vm.intern(joined)).expect("it is short");
                return Ok(self.folded(joined));
            }
            _ => {}
        }
        let (lengths, limit) =
            (strings.map(|string| self.string_length(string)), self.graph.int(MAX_STRING_LENGTH as i32));
        let length = self.compute(Op::Int(BinaryOp::Add, Overflow::Wraps), Repr::Int32, &lengths);
        let anchor =
            self.guard(Condition::Unsigned(Comparison::LessOrEqual), true, &[length, limit], Reason::Overflow)?;
        let joined = self.compute_with(Op::Helper(Helper::Concat), (Repr::Tagged, Type::STRING), &strings, anchor);
        self.remember(Op::Load(Field::FIXED_LENGTH), &[joined], length);
        Ok(joined)
    }
}
