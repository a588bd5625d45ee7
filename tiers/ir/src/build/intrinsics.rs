//! The builtins and runtime functions whose work optimized code does itself.

use gearbox_bytecode::{BinaryOp, Predicate, RuntimeFn};
use gearbox_vm::cache::{Access, Action, Seen};
use gearbox_vm::tiering::Reason;
use gearbox_vm::{ElementKind, Intrinsic, Native, Value};
use gearbox_x64::{Helper, Rounding};

use super::calls::Invocation;
use super::properties::Named;
use super::virtuals::{Form, Values};
use super::{Builder, Reached};
use crate::{Condition, FloatFn, IntFn, NodeId, Op, Overflow, Repr, Type};

/// The longest array that is made as a list of values.
const MAX_LISTED: usize = 16;
/// Up to this length, `new Array(length)` is dense.
const MAX_DENSE_LENGTH: i32 = 1 << 25;

impl Builder<'_> {
    /// Builds a call of a builtin, unless it is better called.
    pub(super) fn intrinsic(&mut self, native: Native, call: &Invocation) -> Option<Reached<NodeId>> {
        use Intrinsic::*;
        let (intrinsic, arguments) = (native.intrinsic?, &call.arguments[..]);
        if call.new_target.is_some_and(|target| intrinsic != Array || self.known_value(target) != Some(native.into())) {
            return None;
        }
        if let FunctionCall | FunctionApply | BoundFunction = intrinsic {
            return self.forwarded(native, call).map(|call| self.call(call?));
        }
        // Speculating on a builtin's operands is counted against the same instruction as on its identity.
        if self.exits() > 2 {
            return None;
        }
        Some(match (intrinsic, arguments) {
            (Array, &[length]) => self.array_of_length(length)?,
            (Array, _) if arguments.len() <= MAX_LISTED => self.new_array(ElementKind::Int32, arguments.into()),
            (ArrayIsArray, &[value]) => {
                // A proxy is asked.
                let other = |builder: &mut Self| {
                    let ask = |builder: &mut Self| builder.call_native(native.function, call);
                    builder.either((Condition::Is(Predicate::Object), &[value], false), ask, |builder| {
                        Ok(builder.graph.boolean(false))
                    })
                };
                self.either((Condition::IsArray, &[value], false), |builder| Ok(builder.graph.boolean(true)), other)
            }
            (ArrayPush, &[value]) if self.assume(self.vm.protectors.holes_are_writable.watch()) => {
                self.change_array(Op::Push, &[call.this, value])
            }
            (ArrayPop, []) if self.assume(self.vm.protectors.holes_are_undefined.watch()) => {
                self.change_array(Op::Pop, &[call.this])
            }
            (StringCharAt | StringCharCodeAt, _) => {
                self.character(call.this, arguments.first().copied(), intrinsic == StringCharAt)
            }
            (ParseInt, &[x]) if self.exits() == 0 && self.seen().is_empty() => self.rounded(x),
            (_, &[x]) => self.numbers([x]).and_then(|[x]| self.function_of_one(intrinsic, x))?,
            (MathImul | MathPow | MathMin | MathMax, &[x, y]) => {
                self.numbers([x, y]).map(|both| self.function_of_two(intrinsic, both))?
            }
            (MathMin | MathMax, &[x, y, z]) => self.numbers([x, y, z]).map(|[x, y, z]| {
                self.function_of_two(intrinsic, [x, y]).and_then(|first| self.function_of_two(intrinsic, [first, z]))
            })?,
            _ => return None,
        })
    }

    /// The call that `call`, `apply` or a bound function would make.
    fn forwarded(&mut self, native: Native, call: &Invocation) -> Option<Reached<Invocation>> {
        if native.intrinsic == Some(Intrinsic::BoundFunction) {
            let &[target, this, bound] = native.captures() else { return None };
            let bound = bound.as_object()?.dense().filter(|bound| bound.len() <= MAX_LISTED)?;
            let arguments =
                bound.iter().map(|value| self.constant(value)).chain(call.arguments.iter().copied()).collect();
            // A chain of bound functions is followed only one step, so that building stays shallow.
            target.as_native().is_none_or(|target| target.intrinsic != native.intrinsic).then_some(())?;
            return Some(Ok(Invocation {
                callee: self.constant(target),
                this: self.constant(this),
                arguments,
                ..call.clone()
            }));
        }
        let this = call.arguments.first().copied().unwrap_or_else(|| self.undefined());
        let arguments = match call.arguments.get(1) {
            _ if native.intrinsic == Some(Intrinsic::FunctionCall) => call.arguments.iter().copied().skip(1).collect(),
            Some(&list) if !self.type_of(list).is(Type::NULLISH) => self.virtual_elements(list)?,
            _ => Values::new(),
        };
        // The error for a receiver that is no function must be the builtin's.
        let is_callable = self.type_of(call.this).is(Type::CALLABLE)
            || (self.exits() == 0 && self.type_of(call.this).intersects(Type::CALLABLE));
        is_callable.then(|| {
            self.require(call.this, Predicate::Callable).map(|_| Invocation {
                callee: call.this,
                this,
                arguments,
                ..call.clone()
            })
        })
    }

    fn function_of_one(&mut self, intrinsic: Intrinsic, x: NodeId) -> Option<Reached<NodeId>> {
        use Intrinsic::*;
        let is_int = self.expects_ints(&[x]) && self.graph[x].repr != Repr::Float64;
        let function =
            match intrinsic {
                MathFloor | MathCeil | MathTrunc | MathRound if is_int => return Some(self.rounded(x)),
                MathAbs if is_int && self.expects_int_result() => {
                    let magnitude = self.int32(x).map(|int| self.compute(Op::IntFn(IntFn::Abs), Repr::Int32, &[int]));
                    return Some(magnitude.and_then(|magnitude| {
                        self.require_not_negative(magnitude, Reason::Overflow).map(|_| magnitude)
                    }));
                }
                MathClz32 => {
                    return Some(
                        self.truncated(x, false)
                            .map(|int| self.compute(Op::IntFn(IntFn::LeadingZeros), Repr::Int32, &[int])),
                    );
                }
                StringFromCharCode => {
                    let mask = self.graph.int(0xFFFF);
                    let unit = self
                        .truncated(x, false)
                        .map(|int| self.compute(Op::Int(BinaryOp::And, Overflow::Wraps), Repr::Int32, &[int, mask]));
                    return Some(unit.map(|unit| self.unit_string(unit)));
                }
                MathFloor => FloatFn::Round(Rounding::Down),
                MathCeil => FloatFn::Round(Rounding::Up),
                MathTrunc => FloatFn::Round(Rounding::TowardZero),
                MathRound => FloatFn::RoundHalfUp,
                MathAbs => FloatFn::Abs,
                MathSqrt => FloatFn::Sqrt,
                MathFround => FloatFn::ToSingle,
                Math(function) => FloatFn::Math(function),
                _ => return None,
            };
        let is_whole = matches!(function, FloatFn::Round(_) | FloatFn::RoundHalfUp) && self.expects_int_result();
        Some(self.float_fn(function, &[x]).and_then(|result| if is_whole { self.whole(result) } else { Ok(result) }))
    }

    fn function_of_two(&mut self, intrinsic: Intrinsic, [x, y]: [NodeId; 2]) -> Reached<NodeId> {
        let are_ints =
            self.expects_ints(&[x, y]) && [x, y].iter().all(|&operand| self.graph[operand].repr != Repr::Float64);
        let (op, operands) = match intrinsic {
            Intrinsic::MathPow => return self.numeric(BinaryOp::Pow, [x, y]),
            Intrinsic::MathImul => {
                (Op::Int(BinaryOp::Mul, Overflow::Wraps), [self.truncated(x, false)?, self.truncated(y, false)?])
            }
            Intrinsic::MathMin if are_ints => (Op::IntFn(IntFn::Min), [self.int32(x)?, self.int32(y)?]),
            Intrinsic::MathMax if are_ints => (Op::IntFn(IntFn::Max), [self.int32(x)?, self.int32(y)?]),
            _ => {
                return self
                    .float_fn(if intrinsic == Intrinsic::MathMin { FloatFn::Min } else { FloatFn::Max }, &[x, y]);
            }
        };
        Ok(self.compute(op, Repr::Int32, &operands))
    }

    fn array_of_length(&mut self, length: NodeId) -> Option<Reached<NodeId>> {
        if let Some(length) = self.graph.constant_int(length).filter(|&length| length as usize <= MAX_LISTED) {
            let holes: Values = smallvec::from_elem(self.constant(Value::HOLE), length as usize);
            return Some(Ok(self.new_virtual(Form::Array(ElementKind::Int32), holes)));
        }
        (self.exits() < 2 && self.type_of(length).intersects(Type::NUMBER)).then(|| {
            let inputs = [self.int32(length)?, self.graph.int(ElementKind::Int32 as i32)];
            let limit = self.graph.int(MAX_DENSE_LENGTH);
            self.guard(Condition::IN_BOUNDS, true, &[inputs[0], limit], Reason::OutOfBounds)?;
            let array = self.append(Op::Helper(Helper::NewArrayOfLength), Repr::Tagged, &inputs);
            self.graph[array].ty = Type::ARRAY;
            self.learn_shapes(array, &[self.vm.array_shape()], array);
            Ok(array)
        })
    }

    /// `push` or `pop`.
    fn change_array(&mut self, op: Op, inputs: &[NodeId]) -> Reached<NodeId> {
        let inputs: Values = inputs.iter().map(|&input| self.boxed(input)).collect();
        self.guard(Condition::HasElements(ElementKind::DENSE_ARRAYS), true, &inputs[..1], Reason::WrongElements)?;
        let result = if op == Op::Push {
            self.append_checked(op, Repr::Int32, &inputs)
        } else {
            self.append(op, Repr::Tagged, &inputs)
        };
        self.graph[result].ty &= Type::VALUE;
        self.commit(result);
        Ok(result)
    }

    /// `charAt` or `charCodeAt`.
    fn character(&mut self, string: NodeId, index: Option<NodeId>, as_string: bool) -> Reached<NodeId> {
        self.require(string, Predicate::String)?;
        let index = index.map(|index| self.int32(index)).unwrap_or_else(|| Ok(self.graph.int(0)))?;
        let inside = |builder: &mut Self, anchor| {
            let unit = builder.char_code(string, index, anchor);
            Ok(if as_string { builder.unit_string(unit) } else { unit })
        };
        // NaN stays boxed, so that the common result need not become a double.
        let missing = if as_string {
            self.constant(self.vm.empty_string())
        } else {
            self.graph.constant(Value::NAN.bits(), Repr::Tagged, Type::DOUBLE)
        };
        let (length, misses) = (self.string_length(string), self.seen().contains(Seen::WIDE_RESULT));
        self.within_bounds([index, length], inside, misses.then_some(|_: &mut Self| Ok(missing)))
    }

    pub(super) fn runtime(&mut self, function: RuntimeFn, arguments: Values) -> Reached<NodeId> {
        self.known_runtime(function, &arguments).unwrap_or_else(|| {
            let undefined = self.undefined();
            self.call_native(self.vm.runtime_fn(function), &Invocation::new(undefined, undefined, arguments))
        })
    }

    fn known_runtime(&mut self, function: RuntimeFn, arguments: &[NodeId]) -> Option<Reached<NodeId>> {
        let first = arguments.first().and_then(|&first| self.known_value(first)).and_then(Value::as_object);
        Some(match (function, arguments) {
            (RuntimeFn::ToObject, &[value]) if self.type_of(value).is(Type::OBJECT) => Ok(value),
            (RuntimeFn::GetSuperBase, _) => {
                let watch = first?.watch_prototype(self.vm);
                self.assume(watch).then_some(())?;
                Ok(self.constant(first?.shape().prototype.map_or(Value::NULL, Value::from)))
            }
            (RuntimeFn::GetSuper, &[_, key, receiver]) => {
                let name = self.known_value(key).filter(|key| key.is_string() || key.as_symbol().is_some())?;
                let key = self.vm.to_key(name).ok().filter(|key| key.as_index().is_none())?;
                let shape = Some(first?.shape()).filter(|shape| shape.is_dictionary())?;
                let case = self
                    .vm
                    .resolve_watched(shape, key, Access::Load, &mut self.assumptions)
                    .filter(|case| case.action != Action::Inline)?;
                self.run_case(case, Named { receiver, key, stored: None, access: Access::Load }, None)
            }
            (RuntimeFn::CopyArray, _) => {
                let elements = first?.dense().filter(|elements| elements.len() <= MAX_LISTED)?;
                let values = elements.iter().map(|value| self.constant(value)).collect();
                self.new_array(elements.kind, values)
            }
            (RuntimeFn::CallWithSpread | RuntimeFn::CallWithArray, &[callee, this, ref leading @ .., list]) => {
                matches!(self.as_virtual(list)?.form, Form::Array(_)).then_some(())?;
                let arguments = leading.iter().copied().chain(self.virtual_elements(list)?).collect();
                (function == RuntimeFn::CallWithArray || self.assume(self.vm.watch_array_iteration())).then_some(())?;
                self.call(Invocation::new(callee, this, arguments))
            }
            _ => return None,
        })
    }
}
