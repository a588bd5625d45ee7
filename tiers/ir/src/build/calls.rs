//! Calls and constructions: finds out what is called, as far as the graph or the feedback tells.

use gearbox_bytecode::{CallSite, FunctionKind, Reg};
use gearbox_vm::cache::{self, Targets};
use gearbox_vm::tiering::Reason;
use gearbox_vm::{Code, FrameFlags, Gc, NativeFn, Value};
use gearbox_x64::Stub;
use smallvec::SmallVec;

use super::generic::address;
use super::virtuals::{Form, Values};
use super::{Builder, Reached};
use crate::{Callee, Condition, Field, NodeId, Op, Type};

#[derive(Clone)]
pub(super) struct Invocation {
    pub callee: NodeId,
    pub this: NodeId,
    pub arguments: Values,
    pub new_target: Option<NodeId>,
    pub flags: FrameFlags,
    /// How often it happens, where the outermost function's hottest call is 1.
    pub frequency: f32,
}

impl Invocation {
    pub fn new(callee: NodeId, this: NodeId, arguments: Values) -> Invocation {
        Invocation { callee, this, arguments, new_target: None, flags: FrameFlags::empty(), frequency: 1.0 }
    }

    pub fn frame_flags(&self) -> FrameFlags {
        if self.new_target.is_some() { FrameFlags::CONSTRUCT } else { self.flags }
    }
}

impl Builder<'_> {
    /// The code of a value that is known to be a closure, and the anchor of whatever relies on that.
    pub(super) fn known_code(&mut self, callee: NodeId) -> Option<(Gc<Code>, Option<NodeId>)> {
        if let Some(Form::Closure(code)) = self.as_virtual(callee).map(|object| object.form) {
            return Some((code, None));
        }
        if let Some(constant) = self.known_value(callee) {
            return constant.as_closure().map(|closure| (closure.code, None));
        }
        let loaded = self.recall(Op::Load(Field::CLOSURE_CODE), &[callee])?;
        Some((self.known_value(loaded)?.as_code()?, self.typed(loaded).1))
    }

    pub(super) fn call_at(&mut self, site: CallSite, mut call: Invocation) -> Reached<NodeId> {
        let code = self.frame.code;
        let site = &code.calls[site.index()];
        self.require_feedback(site.count > 0)?;
        call.frequency = site.count as f32 * self.frame.count_weight;
        let is_known = self.graph.constant_bits(call.callee).is_some() || self.known_code(call.callee).is_some();
        let Some(first) = site.first.filter(|_| !is_known && self.may_speculate()) else { return self.call(call) };
        match site.targets {
            Targets::Listed if site.others(self.vm).next().is_none() => {
                call.callee = self.require_value(call.callee, first, Reason::WrongTarget)?
            }
            Targets::Listed => return self.call_one_of(site, call),
            Targets::SameCode => {
                let anchor = self.guard(Condition::IsClosure, true, &[call.callee], Reason::WrongTarget)?;
                let code = self.load(Field::CLOSURE_CODE, call.callee, Type::INTERNAL, anchor);
                self.require_value(
                    code,
                    first.as_closure().expect("only closures have code").code.into(),
                    Reason::WrongTarget,
                )?;
            }
            Targets::Many => {}
        }
        self.call(call)
    }

    /// Picks out the listed targets that are worth inlining, and makes an ordinary call for the rest.
    fn call_one_of(&mut self, site: &cache::CallSite, call: Invocation) -> Reached<NodeId> {
        let targets: SmallVec<Value, 5> = site.first.into_iter().chain(site.others(self.vm)).collect();
        let call = Invocation { frequency: call.frequency / targets.len() as f32, ..call };
        let is_inlined = |target: &Value| {
            target.as_closure().is_some_and(|closure| self.inlines_one_of_several(closure.code, &call))
        };
        let chosen: SmallVec<Value, 5> = targets.iter().copied().filter(is_inlined).collect();
        let mut arrivals = Vec::new();
        for (index, &target) in chosen.iter().enumerate() {
            let (constant, is_last) = (self.constant(target), index + 1 == targets.len() && self.exits() == 0);
            let [matches, other] = if is_last {
                [Some(self.path.clone()), None]
            } else {
                self.split(Condition::Same, &[call.callee, constant])
            };
            self.arm(matches, &mut arrivals, |builder| {
                let callee = builder.require_value(call.callee, target, Reason::WrongTarget)?;
                builder.call(Invocation { callee, ..call.clone() })
            });
            let Some(other) = other else { return self.complete(arrivals) };
            self.resume(other);
        }
        self.arm(Some(self.path.clone()), &mut arrivals, |builder| builder.call(call));
        self.complete(arrivals)
    }

    /// Makes the call that completes the current instruction, using only what the graph says of the callee.
    pub(super) fn call(&mut self, call: Invocation) -> Reached<NodeId> {
        if let Some(native) = self.known_value(call.callee).and_then(Value::as_native) {
            return self.intrinsic(native, &call).unwrap_or_else(|| self.call_native(native.function, &call));
        }
        match self.known_code(call.callee) {
            Some((code, anchor)) if self.inlines(code, &call) => self.inline(code, anchor, call),
            Some((code, _)) => {
                self.roots.push(code.into());
                self.emit_call(Callee::Code(code.id()), &call)
            }
            None => self.emit_call(Callee::Unknown, &call),
        }
    }

    pub(super) fn call_native(&mut self, function: NativeFn, call: &Invocation) -> Reached<NodeId> {
        let site = self.add_site(function as *const () as u64);
        self.emit_call(Callee::Native(site), call)
    }

    fn emit_call(&mut self, callee: Callee, call: &Invocation) -> Reached<NodeId> {
        let inputs: Values =
            [call.callee, call.this].into_iter().chain(call.new_target).chain(call.arguments.iter().copied()).collect();
        let flags = call.frame_flags() & FrameFlags::CONSTRUCT;
        self.add_call(|catches| Op::Call { callee, flags, catches }, &inputs)
    }

    pub(super) fn new_this(&mut self, callee: Reg, new_target: Reg, site: CallSite) -> Reached<NodeId> {
        let (code, operands) = (self.frame.code, [self.get(callee), self.get(new_target)]);
        let site = &code.calls[site.index()];
        self.require_feedback(site.first.is_some() || site.targets == Targets::Many)?;
        let listed = [site.first, site.others(self.vm).next()]
            .map(|seen| seen.filter(|_| site.targets == Targets::Listed && self.may_speculate()));
        let [callee, new_target] = [0, 1].map(|index| self.known_value(operands[index]).or(listed[index]));
        if let Some(callee) = callee.filter(|callee| callee.is_constructor()) {
            if callee.as_closure().is_none_or(|closure| closure.code.kind == FunctionKind::DerivedConstructor) {
                self.require_value(operands[0], callee, Reason::WrongTarget)?;
                return Ok(self.constant(Value::HOLE));
            }
            if let Some(target) = new_target.and_then(Value::as_closure)
                && let Some(cell) = target.prototype_cell(self.vm).filter(|cell| cell.is_constant())
                && let Some(shape) = target.known_instance_shape(self.vm)
            {
                self.assumptions.push(cell.watch());
                shape.finish_slack_tracking();
                self.require_value(operands[0], callee, Reason::WrongTarget)?;
                self.require_value(operands[1], target.into(), Reason::WrongTarget)?;
                return Ok(self.new_object(shape, Values::new()));
            }
        }
        let this = self.generic(Stub::NewThis, address(site), &operands)?;
        self.graph[this].ty = Type::OTHER_OBJECT | Type::HOLE;
        Ok(this)
    }
}
