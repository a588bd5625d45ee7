//! Constants, and getting a value in the representation that an operation takes.

use gearbox_bytecode::{BinaryOp, Comparison, Predicate};
use gearbox_vm::Value;
use gearbox_vm::tiering::Reason;

use super::{Builder, Reached};
use crate::{Condition, Conversion, NodeId, Op, Overflow, Repr, Type, fold};

/// How far truncation looks back through sums.
const TRUNCATION_DEPTH: u32 = 8;

impl Builder<'_> {
    pub(super) fn constant(&mut self, value: impl Into<Value>) -> NodeId {
        let value = value.into();
        if let Some(number) = value.as_number() {
            return Value::number(number)
                .as_int()
                .map(|int| self.graph.int(int))
                .unwrap_or_else(|| self.graph.float(number));
        }
        if let Some(boolean) = value.as_boolean() {
            return self.graph.boolean(boolean);
        }
        let known = self.graph.nodes.len();
        let node = self.graph.constant(value.bits(), Repr::Tagged, Type::of(value));
        self.roots.extend((node.index() == known && value.is_cell()).then_some(value));
        node
    }

    /// A constant that stands for something which the program would have loaded or computed.
    pub(super) fn folded(&mut self, value: impl Into<Value>) -> NodeId {
        self.counts.folded += 1;
        self.constant(value)
    }

    pub(super) fn undefined(&mut self) -> NodeId {
        self.constant(Value::UNDEFINED)
    }

    pub(super) fn word(&mut self, bits: u64) -> NodeId {
        self.graph.constant(bits, Repr::Word, Type::all())
    }

    /// The value as the heap and calls take it. A virtual object is allocated.
    pub(super) fn boxed(&mut self, node: NodeId) -> NodeId {
        let node = self.real(node);
        match self.graph[node].repr {
            Repr::Tagged => node,
            _ => self.compute_with(Op::Convert(Conversion::Tagged), (Repr::Tagged, self.graph[node].ty), &[node], None),
        }
    }

    /// The form in which a value is best given to a phi: unboxed, if it has been.
    pub(super) fn best_form(&mut self, node: NodeId, accepts_float: bool) -> NodeId {
        let (node, ty) = (self.real(node), self.type_of(node));
        if self.graph[node].repr != Repr::Tagged || !ty.is(Type::NUMBER) {
            return node;
        }
        let float = || self.recall(Op::Convert(Conversion::Float64), &[node]).filter(|_| accepts_float);
        self.recall(Op::Convert(Conversion::Int32), &[node]).or_else(float).unwrap_or(node)
    }

    /// Converts a number, and leaves the code for any other value.
    fn unbox(&mut self, conversion: Conversion, node: NodeId) -> Reached<NodeId> {
        let (op, repr, ty) = (Op::Convert(conversion), conversion.result(), self.type_of(node));
        if self.graph[node].repr == repr {
            return Ok(node);
        }
        if !ty.intersects(Type::NUMBER) {
            return Err(self.leave(Reason::NotNumber));
        }
        if self.graph[node].repr != Repr::Tagged || matches!(self.graph[node].op, Op::Constant(_) | Op::Convert(_)) {
            return Ok(self.compute(op, repr, &[node]));
        }
        if let Some(int) = self.recall(Op::Convert(Conversion::Int32), &[node]) {
            return Ok(self.compute(op, repr, &[int]));
        }
        if let Some(known) = self.recall(op, &[node]) {
            return Ok(known);
        }
        let accepted = if conversion == Conversion::Int32 { Type::INT32 } else { Type::NUMBER };
        let converted = match fold::may_leave(&self.graph, op, &[node]) {
            true => self.append_type_check(op, repr, &[node], accepted),
            false => self.append(op, repr, &[node]),
        };
        self.remember(op, &[node], converted);
        self.narrow(node, accepted, converted);
        Ok(converted)
    }

    /// The value as an int32, where the feedback says that it is one.
    pub(super) fn int32(&mut self, node: NodeId) -> Reached<NodeId> {
        // Arithmetic in optimized code may leave a whole number as a double where the interpreter has an int32.
        if self.exits() == 0 && self.graph[node].repr == Repr::Tagged {
            self.unbox(Conversion::Int32, node)
        } else {
            self.whole(node)
        }
    }

    /// The result of rounding a number in any way, where the feedback says that it is an int32.
    pub(super) fn rounded(&mut self, node: NodeId) -> Reached<NodeId> {
        self.int32(node).inspect(|&int| self.graph[int].is_rounded = true)
    }

    /// The int32 that a number equals.
    pub(super) fn whole(&mut self, node: NodeId) -> Reached<NodeId> {
        if self.graph[node].op != Op::Convert(Conversion::Unsigned) {
            return self.unbox(Conversion::Whole, node);
        }
        let bits = self.graph.input(node, 0);
        self.require_not_negative(bits, Reason::LostPrecision).map(|_| bits)
    }

    pub(super) fn require_not_negative(&mut self, int: NodeId, reason: Reason) -> Reached<Option<NodeId>> {
        let zero = self.graph.int(0);
        self.guard(Condition::Int(Comparison::Less), false, &[int, zero], reason)
    }

    pub(super) fn float(&mut self, node: NodeId) -> Reached<NodeId> {
        self.unbox(Conversion::Float64, node)
    }

    /// ToInt32 of a number. A sum or quotient that nothing else uses is computed again without its check.
    pub(super) fn truncated(&mut self, node: NodeId, is_int: bool) -> Reached<NodeId> {
        if is_int && self.exits() == 0 && self.graph[node].repr == Repr::Tagged {
            return self.unbox(Conversion::Int32, node);
        }
        if self.settings.truncates {
            self.truncate_within(node, TRUNCATION_DEPTH, false)
        } else {
            self.unbox(Conversion::Truncated, node)
        }
    }

    /// A term of a sum may lose only multiples of 2^32, and neither a fraction nor its being NaN.
    fn truncate_within(&mut self, node: NodeId, depth: u32, is_term: bool) -> Reached<NodeId> {
        let is_division = |operator| matches!(operator, BinaryOp::Div | BinaryOp::Mod);
        let needs_whole = is_term || self.graph[node].is_rounded;
        let (operator, overflow, [lhs, rhs]) = match self.graph[node].op {
            Op::Int(operator, Overflow::Leaves)
                if depth > 0 && self.graph[node].is_temporary && !(needs_whole && is_division(operator)) =>
            {
                let operands = [self.graph.input(node, 0), self.graph.input(node, 1)];
                let is_small = self
                    .graph
                    .constant_int(operands[1])
                    .is_some_and(|factor| factor.unsigned_abs() < fold::exact_factor(is_term));
                (
                    operator,
                    if operator == BinaryOp::Mul && !is_small { Overflow::LeavesUnlessZero } else { Overflow::Wraps },
                    operands,
                )
            }
            _ => match fold::truncatable(&mut self.graph, node, depth) {
                Some((operator, operands)) => (operator, Overflow::Wraps, operands),
                None if self.graph[node].op == Op::Convert(Conversion::Float64)
                    && self.graph[self.graph.input(node, 0)].repr == Repr::Int32 =>
                {
                    return self.truncate_within(self.graph.input(node, 0), depth, is_term);
                }
                None => return self.unbox(Conversion::Truncated, node),
            },
        };
        self.counts.truncated += 1;
        // Only sums and shifts are indifferent to whether their operands have wrapped around.
        let mut operand = |operand| match operator {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Shr => {
                self.truncate_within(operand, depth.saturating_sub(1), operator != BinaryOp::Shr)
            }
            _ if matches!(self.graph[operand].op, Op::Float(_)) => self.truncate_within(operand, 0, true),
            _ => self.unbox(Conversion::Truncated, operand),
        };
        let operands = [operand(lhs)?, operand(rhs)?];
        Ok(self.compute(Op::Int(operator, overflow), Repr::Int32, &operands))
    }

    /// The number that arithmetic takes a boolean, `null` or `undefined` for. Any other value stays as it is.
    pub(super) fn oddball_as_number(&mut self, node: NodeId) -> NodeId {
        const ODDBALLS: Type = Type::NULLISH.union(Type::BOOLEAN);
        match self.type_of(node) {
            _ if self.graph[node].repr == Repr::Bool => {
                self.compute(Op::Convert(Conversion::Int32), Repr::Int32, &[node])
            }
            ty if ty.intersects(ODDBALLS) => {
                let numbers = if self.graph[node].ty.contains(Type::UNDEFINED) { Type::NUMBER } else { Type::INT32 };
                let result = (Repr::Tagged, self.graph[node].ty.difference(ODDBALLS) | numbers);
                self.compute_with(Op::Convert(Conversion::OddballAsNumber), result, &[node], None)
            }
            _ => node,
        }
    }

    /// Leaves the code unless the predicate holds. Gives the anchor of whatever relies on that.
    pub(super) fn require(&mut self, node: NodeId, predicate: Predicate) -> Reached<Option<NodeId>> {
        self.guard(Condition::Is(predicate), true, &[node], Reason::WrongType)
    }

    /// Leaves the code unless the value is `expected`, and gives that as a constant.
    pub(super) fn require_value(&mut self, node: NodeId, expected: Value, reason: Reason) -> Reached<NodeId> {
        let constant = self.constant(expected);
        self.guard(Condition::Same, true, &[node, constant], reason).map(|_| constant)
    }
}
