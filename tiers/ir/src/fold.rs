//! Rewrites that look only at an operation and its inputs. They run as nodes are built, and again whenever a pass has
//! changed a node's inputs.

use gearbox_bytecode::{BinaryOp, Comparison};
use gearbox_vm::{Value, number};
use gearbox_x64::Rounding;
use smallvec::SmallVec;

use crate::{Condition, Conversion, FloatFn, Graph, IntFn, NodeId, Op, Overflow, Repr, Type};

/// The inputs of an operation that folding looks at.
pub type Inputs = SmallVec<NodeId, 4>;

/// Something simpler that does the same.
pub enum Folded {
    Node(NodeId),
    /// It may be folded further. If it needs no state, it is to be given none.
    Op(Op, Inputs),
    /// A guard that always passes, or a barrier that is not needed.
    Nothing,
}

/// Whether the operation can fail on these inputs, and so needs a frame state.
pub fn may_leave(graph: &Graph, op: Op, inputs: &[NodeId]) -> bool {
    match op {
        Op::Convert(Conversion::Int32 | Conversion::Whole) => {
            !graph[inputs[0]].ty.is(Type::INT32) && graph[inputs[0]].repr != Repr::Bool
        }
        Op::Convert(Conversion::Truncated | Conversion::Float64) => {
            !graph[inputs[0]].ty.is(Type::NUMBER) && graph[inputs[0]].repr != Repr::Bool
        }
        Op::Int(_, overflow) => overflow != Overflow::Wraps,
        Op::Guard(..) | Op::Inherits | Op::Reserve { .. } | Op::Widen(_) | Op::Push | Op::Deopt(_) => true,
        _ => false,
    }
}

/// A simpler form of `op`, if there is one. The inputs have been resolved.
pub fn fold(graph: &mut Graph, op: Op, inputs: &[NodeId]) -> Option<Folded> {
    match op {
        Op::Convert(conversion) => convert(graph, conversion, inputs[0]),
        Op::Int(operator, overflow) => int(graph, operator, overflow, inputs[0], inputs[1]),
        Op::Float(operator) => float(graph, operator, inputs[0], inputs[1]),
        Op::FloatFn(function) => float_fn(graph, function, inputs),
        Op::IntFn(function) => int_fn(graph, function, inputs),
        Op::Barrier { is_direct } => (!graph[inputs[1]].ty.intersects(Type::CELL)
            || is_rooted_or_new(graph, inputs, is_direct))
        .then_some(Folded::Nothing),
        Op::Test(condition, when) => Some(match question(graph, condition, inputs)? {
            Answer::Known(answer) => Folded::Node(graph.boolean(answer == when)),
            Answer::Ask(condition, inputs, same) => Folded::Op(Op::Test(condition, when == same), inputs),
        }),
        Op::Guard(condition, when, reason) => match question(graph, condition, inputs)? {
            Answer::Known(answer) => (answer == when).then_some(Folded::Nothing),
            Answer::Ask(condition, inputs, same) => {
                Some(Folded::Op(Op::Guard(condition, when == same, reason), inputs))
            }
        },
        _ => None,
    }
}

/// The collector traces new code's constants, and keeps a new cell remembered while the stack points to it.
fn is_rooted_or_new(graph: &Graph, inputs: &[NodeId], is_direct: bool) -> bool {
    (is_direct && matches!(graph[inputs[0]].op, Op::Allocate { .. })) || graph.constant_bits(inputs[1]).is_some()
}

/// The input of `node`, if `node` is this conversion.
fn converted(graph: &Graph, node: NodeId, conversion: Conversion) -> Option<NodeId> {
    (graph[node].op == Op::Convert(conversion)).then(|| graph.input(node, 0))
}

/// The int32 that a double was made from, read as signed or as unsigned.
fn integer_behind(graph: &mut Graph, node: NodeId, unsigned: bool) -> Option<NodeId> {
    if let Some(number) = graph.constant_value(node).and_then(Value::as_number) {
        let (bits, back) = if unsigned {
            (number as u32 as i32, f64::from(number as u32))
        } else {
            (number as i32, f64::from(number as i32))
        };
        return (back.to_bits() == number.to_bits()).then(|| graph.int(bits));
    }
    let conversion = if unsigned { Conversion::Unsigned } else { Conversion::Float64 };
    converted(graph, node, conversion).filter(|&input| graph[input].repr == Repr::Int32)
}

fn convert(graph: &mut Graph, conversion: Conversion, input: NodeId) -> Option<Folded> {
    let repr = graph[input].repr;
    let is_identity = match conversion {
        Conversion::Address => return graph.constant_bits(input).map(|bits| Folded::Node(graph.int(bits as i32))),
        Conversion::Unsigned => false,
        Conversion::OddballAsNumber => !graph[input].ty.intersects(Type::NULLISH | Type::BOOLEAN),
        _ => repr == conversion.result(),
    };
    if is_identity {
        return Some(Folded::Node(input));
    }
    if let Some(value) = graph.constant_value(input) {
        return convert_constant(graph, conversion, value, repr).map(Folded::Node);
    }
    let again = |node| Some(Folded::Op(Op::Convert(conversion), [node].into()));
    let Op::Convert(earlier) = graph[input].op else { return None };
    let source = graph.input(input, 0);
    match (conversion, earlier) {
        // Raw booleans count as numbers only where that was asked for.
        (Conversion::Bool, Conversion::Tagged) => again(source),
        (Conversion::Unsigned | Conversion::OddballAsNumber, _) => None,
        // Code below the check may rely on the box itself being an int32's.
        (Conversion::Int32, Conversion::Tagged) if graph[source].repr == Repr::Float64 => None,
        (_, Conversion::Tagged) if graph[source].repr != Repr::Bool => again(source),
        (Conversion::Tagged, Conversion::Int32 | Conversion::Bool) if graph[source].repr == Repr::Tagged => {
            Some(Folded::Node(source))
        }
        (Conversion::Truncated, Conversion::Unsigned) => Some(Folded::Node(source)),
        (_, Conversion::Float64) if graph[source].repr == Repr::Int32 => again(source),
        _ => None,
    }
}

fn convert_constant(graph: &mut Graph, conversion: Conversion, value: Value, repr: Repr) -> Option<NodeId> {
    let counts_as_number = repr == Repr::Bool || conversion == Conversion::OddballAsNumber;
    let as_oddball = || if value.is_undefined() { f64::NAN } else { f64::from(u8::from(value == Value::TRUE)) };
    let number = value.as_number().or_else(|| counts_as_number.then(as_oddball));
    Some(match conversion {
        Conversion::Tagged => graph.immediate(value.as_number().map_or(value, Value::number)),
        Conversion::Int32 | Conversion::Whole => graph.int(Value::number(number?).as_int()?),
        Conversion::Truncated => graph.int(number::to_int32(number?)),
        Conversion::Float64 => graph.float(number?),
        Conversion::Unsigned => graph.float(f64::from(number? as i32 as u32)),
        Conversion::Address => return None,
        Conversion::Bool => graph.boolean(value.as_boolean()?),
        Conversion::OddballAsNumber => graph.immediate(Value::number(number?)),
    })
}

fn int(graph: &mut Graph, operator: BinaryOp, overflow: Overflow, lhs: NodeId, rhs: NodeId) -> Option<Folded> {
    use BinaryOp::*;
    let rewritten = |operator, overflow, lhs, rhs| Some(Folded::Op(Op::Int(operator, overflow), [lhs, rhs].into()));
    match (graph.constant_int(lhs), graph.constant_int(rhs)) {
        (Some(a), Some(b)) => {
            let wrapped = || {
                if operator == Mul {
                    a.wrapping_mul(b)
                } else {
                    number::to_int32(number::binary(operator, a.into(), b.into()))
                }
            };
            let result = number::int_binary(operator, a, b).or_else(|| (overflow == Overflow::Wraps).then(wrapped))?;
            Some(Folded::Node(graph.int(result)))
        }
        (Some(_), None) if matches!(operator, Add | Mul | And | Or | Xor) => rewritten(operator, overflow, rhs, lhs),
        (None, Some(constant)) => match (operator, constant) {
            (Add | Sub | Or | Xor | Shl | Sar, 0) | (Mul | Div, 1) | (And, -1) => Some(Folded::Node(lhs)),
            (Shr, 0) if overflow == Overflow::Wraps => Some(Folded::Node(lhs)),
            (Shr, _) if constant & 31 != 0 && overflow != Overflow::Wraps => rewritten(Shr, Overflow::Wraps, lhs, rhs),
            (Mod, 1..) if overflow == Overflow::LeavesUnlessZero => rewritten(Mod, Overflow::Wraps, lhs, rhs),
            (Mul, 2..) if overflow == Overflow::Wraps && constant.count_ones() == 1 => {
                rewritten(Shl, overflow, lhs, graph.int(constant.ilog2() as i32))
            }
            (Add, _) if overflow == Overflow::Wraps && graph[lhs].op == Op::Int(Add, Overflow::Wraps) => {
                let sum = graph.constant_int(graph.input(lhs, 1))?.wrapping_add(constant);
                rewritten(Add, overflow, graph.input(lhs, 0), graph.int(sum))
            }
            (Mul, -1) if overflow == Overflow::Wraps => rewritten(Sub, overflow, graph.int(0), lhs),
            (And, 0) => Some(Folded::Node(rhs)),
            _ => None,
        },
        _ => None,
    }
}

fn float(graph: &mut Graph, operator: BinaryOp, lhs: NodeId, rhs: NodeId) -> Option<Folded> {
    let constant = |node| graph.constant_value(node).and_then(Value::as_number);
    match (operator, constant(lhs), constant(rhs)?) {
        (_, Some(a), b) => Some(Folded::Node(graph.float(number::binary(operator, a, b)))),
        (BinaryOp::Mul | BinaryOp::Div | BinaryOp::Pow, _, 1.0) => Some(Folded::Node(lhs)),
        (BinaryOp::Pow, _, 2.0) => Some(Folded::Op(Op::Float(BinaryOp::Mul), [lhs, lhs].into())),
        // The reciprocal of a power of two is exact.
        (BinaryOp::Div, _, divisor)
            if divisor.is_normal() && divisor.recip().is_normal() && divisor.to_bits() << 12 == 0 =>
        {
            Some(Folded::Op(Op::Float(BinaryOp::Mul), [lhs, graph.float(divisor.recip())].into()))
        }
        _ => None,
    }
}

fn float_fn(graph: &mut Graph, function: FloatFn, inputs: &[NodeId]) -> Option<Folded> {
    let x = graph.constant_value(inputs[0])?.as_number()?;
    Some(Folded::Node(graph.float(match function {
        FloatFn::Negate => -x,
        FloatFn::Abs => x.abs(),
        FloatFn::Sqrt => x.sqrt(),
        FloatFn::Round(Rounding::Down) => x.floor(),
        FloatFn::Round(Rounding::Up) => x.ceil(),
        FloatFn::Round(Rounding::TowardZero) => x.trunc(),
        FloatFn::Round(Rounding::NearestEven) => x.round_ties_even(),
        FloatFn::RoundHalfUp => number::round(x),
        FloatFn::ToSingle => (x as f32).into(),
        FloatFn::Math(function) => function.function()(x),
        FloatFn::Min | FloatFn::Max => return None,
    })))
}

fn int_fn(graph: &mut Graph, function: IntFn, inputs: &[NodeId]) -> Option<Folded> {
    let (a, b) = (graph.constant_int(inputs[0])?, graph.constant_int(inputs[inputs.len() - 1])?);
    Some(Folded::Node(graph.int(match function {
        IntFn::Abs => a.wrapping_abs(),
        IntFn::LeadingZeros => a.leading_zeros() as i32,
        IntFn::ClampToByte => a.clamp(0, 255),
        IntFn::Min => a.min(b),
        IntFn::Max => a.max(b),
    })))
}

/// What folding makes of a condition.
pub enum Answer {
    Known(bool),
    /// A simpler question. The flag is false if its answer is the opposite.
    Ask(Condition, Inputs, bool),
}

impl Condition {
    /// The values for which a condition on one boxed input holds, if its answer depends on nothing but the type.
    pub fn accepted_type(self) -> Option<Type> {
        match self {
            Condition::Is(predicate) => Type::satisfying(predicate),
            Condition::IsCell => Some(Type::CELL),
            Condition::IsArray => Some(Type::ARRAY),
            Condition::IsClosure => Some(Type::CLOSURE),
            Condition::IsUnique => Some(Type::UNIQUE),
            Condition::IsObjectOrNullish => Some(Type::OBJECT | Type::NULLISH),
            _ => None,
        }
    }

    /// The answer for a first input of this type, if that settles it.
    pub fn answer_for(self, ty: Type) -> Option<bool> {
        let (surely, possibly) = match self {
            Condition::Truthy => (Type::OBJECT | Type::SYMBOL, Type::all() - Type::NULLISH),
            Condition::HasShape(_) | Condition::HasElements(_) => (Type::empty(), Type::CELL),
            _ => self.accepted_type().map(|accepted| (accepted, accepted))?,
        };
        if ty.intersects(possibly) { ty.is(surely).then_some(true) } else { Some(false) }
    }
}

/// A simpler form of a condition, if there is one.
pub fn question(graph: &mut Graph, condition: Condition, inputs: &[NodeId]) -> Option<Answer> {
    let ask = |condition, inputs: &[NodeId]| Some(Answer::Ask(condition, inputs.into(), true));
    let (lhs, rhs) = (inputs[0], inputs[inputs.len() - 1]);
    if let Some(answer) = condition.answer_for(graph[lhs].ty) {
        return Some(Answer::Known(answer));
    }
    let (a, b) = (graph.constant_value(lhs), graph.constant_value(rhs));
    let numbers = a.and_then(Value::as_number).zip(b.and_then(Value::as_number));
    match condition {
        Condition::Truthy => match graph[lhs].op {
            Op::Constant(_) => a.filter(|value| !value.is_cell()).map(|value| Answer::Known(value.is_truthy())),
            Op::Convert(Conversion::Tagged) => ask(condition, &[graph.input(lhs, 0)]),
            Op::Convert(Conversion::Int32) if graph[graph.input(lhs, 0)].repr == Repr::Bool => {
                ask(condition, &[graph.input(lhs, 0)])
            }
            // A condition that reads memory may not hold any more.
            op @ Op::Test(inner, when) if op.read_class().is_none() => {
                Some(Answer::Ask(inner, graph.inputs(lhs).iter().map(|&input| graph.resolve(input)).collect(), when))
            }
            _ => None,
        },
        Condition::Int(comparison) | Condition::Float(comparison) if numbers.is_some() => {
            numbers.map(|(a, b)| Answer::Known(comparison.holds(a, b)))
        }
        Condition::Unsigned(comparison) => {
            numbers.map(|(a, b)| Answer::Known(comparison.holds(a as i32 as u32, b as i32 as u32)))
        }
        Condition::Int(comparison) if lhs == rhs && graph[lhs].state.is_none() => {
            Some(Answer::Known(comparison.holds(0, 0)))
        }
        Condition::Int(comparison) if a.is_some() => ask(Condition::Int(comparison.mirrored()), &[rhs, lhs]),
        Condition::Int(comparison) if comparison.is_equality() && graph.constant_int(rhs) == Some(0) => {
            Some(Answer::Ask(Condition::Truthy, [lhs].into(), false))
        }
        Condition::Float(comparison) => [false, true].into_iter().find_map(|unsigned| {
            let both = [integer_behind(graph, lhs, unsigned)?, integer_behind(graph, rhs, unsigned)?];
            ask(if unsigned { Condition::Unsigned(comparison) } else { Condition::Int(comparison) }, &both)
        }),
        Condition::StrictEqual if graph[lhs].ty.is(Type::UNIQUE) || graph[rhs].ty.is(Type::UNIQUE) => {
            ask(Condition::Same, inputs)
        }
        Condition::StrictEqual if lhs == rhs && !graph[lhs].ty.intersects(Type::DOUBLE) => Some(Answer::Known(true)),
        Condition::Same if lhs == rhs || (a.is_some() && b.is_some()) => Some(Answer::Known(lhs == rhs)),
        Condition::Same if !graph[lhs].ty.intersects(graph[rhs].ty) => Some(Answer::Known(false)),
        Condition::Same | Condition::StrictEqual if a.is_some() && b.is_none() => ask(condition, &[rhs, lhs]),
        Condition::Same => {
            let (test, wanted) = (
                converted(graph, lhs, Conversion::Tagged).filter(|&test| graph[test].repr == Repr::Bool)?,
                b?.as_boolean()?,
            );
            Some(Answer::Ask(Condition::Truthy, [test].into(), wanted))
        }
        _ => None,
    }
}

/// How a double that was computed from int32s can be truncated without computing it: the operator, and two doubles whose
/// own truncations are its operands.
pub fn truncatable(graph: &mut Graph, node: NodeId, depth: u32) -> Option<(BinaryOp, [NodeId; 2])> {
    let Op::Float(operator) = graph[node].op else { return None };
    let operands = [graph.input(node, 0), graph.input(node, 1)];
    let is_exact = match operator {
        BinaryOp::Div | BinaryOp::Mod => {
            operands.into_iter().all(|operand| integer_behind(graph, operand, false).is_some())
        }
        _ => whole_bound(graph, node, depth + 1).is_some(),
    };
    is_exact.then_some((operator, operands))
}

/// The most that a double's magnitude can be, if it is a whole number that was computed without rounding.
fn whole_bound(graph: &mut Graph, node: NodeId, depth: u32) -> Option<f64> {
    if let Some(number) = graph.constant_value(node).and_then(Value::as_number) {
        return (number.fract() == 0.0).then_some(number.abs());
    }
    let Op::Float(operator @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)) = graph[node].op else {
        return [(false, 31), (true, 32)]
            .into_iter()
            .find_map(|(unsigned, bits)| integer_behind(graph, node, unsigned).map(|_| 2f64.powi(bits)));
    };
    let [lhs, rhs] = [0, 1].map(|side| whole_bound(graph, graph.input(node, side), depth.checked_sub(1)?));
    Some(if operator == BinaryOp::Mul { lhs? * rhs? } else { lhs? + rhs? }).filter(|&bound| bound < 2f64.powi(53))
}

/// Folds a node in place. Returns whether anything changed. A guard that goes is replaced by `begin`, its block's start.
pub fn refold(graph: &mut Graph, node: NodeId, begin: NodeId) -> bool {
    let mut changed = false;
    loop {
        graph.resolve_inputs(node);
        let (op, count) = (graph[node].op, graph.inputs(node).len());
        if !(1..=2).contains(&count) || op.is_call() || matches!(op, Op::Phi | Op::Alias) {
            return changed;
        }
        let inputs: Inputs = graph.inputs(node).into();
        match fold(graph, op, &inputs) {
            Some(Folded::Op(op, inputs)) => {
                graph[node].op = op;
                graph.set_inputs(node, &inputs);
            }
            Some(Folded::Node(replacement)) => graph.replace(node, replacement),
            Some(Folded::Nothing) => graph.replace(node, begin),
            None if graph[node].state.is_some() && !may_leave(graph, op, &inputs) => graph[node].state = None,
            None => return changed,
        }
        changed = true;
    }
}

/// Simplifies the condition of the branch that ends `block`, and returns its answer if that is known.
pub fn refold_branch(graph: &mut Graph, block: crate::BlockId) -> Option<bool> {
    let branch = graph.terminator(block);
    loop {
        graph.resolve_inputs(branch);
        let (Op::Branch(condition), inputs) = (graph[branch].op, Inputs::from(graph.inputs(branch))) else {
            return None;
        };
        match question(graph, condition, &inputs)? {
            Answer::Known(answer) => return Some(answer),
            Answer::Ask(condition, inputs, same) => {
                graph[branch].op = Op::Branch(condition);
                graph.set_inputs(branch, &inputs);
                if !same {
                    graph[block].successors.swap(0, 1);
                }
            }
        }
    }
}

impl Condition {
    /// `0 <= first < second`, for a second input that is not negative.
    pub const IN_BOUNDS: Condition = Condition::Unsigned(Comparison::Less);
}

/// An int32 times a factor below this is exact as a double, even as one of the 256 terms of a sum if it `is_term`.
pub(crate) fn exact_factor(is_term: bool) -> u32 {
    1 << if is_term { 12 } else { 21 }
}
