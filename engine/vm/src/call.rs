//! Calls from Rust, and calls of everything that is not a closure.

use std::rc::Rc;

use gearbox_bytecode::{FunctionKind, FunctionTemplate, Reg};

use crate::{Args, Closure, Frame, FrameFlags, JsResult, MAX_ARGUMENTS, NativeFn, Object, Proto, Throw, Value, Vm};

impl Vm {
    /// Calls `callee`, or throws a TypeError if it is no function.
    #[inline]
    pub fn call(&mut self, callee: Value, this: Value, args: &[Value]) -> JsResult {
        let callee = self.require_callable(callee)?;
        self.push_and_run(callee, this, args.iter().copied(), None)
    }

    /// `callee.apply(this, list)`, for a `list` that is not nullish.
    pub fn call_with_list(&mut self, callee: Value, this: Value, list: Value) -> JsResult {
        let callee = self.require_callable(callee)?;
        match list.as_object().and_then(|list| self.plain_list(list)).filter(|items| items.len() <= MAX_ARGUMENTS) {
            Some(items) => {
                self.push_and_run(callee, this, items.iter().map(|item| item.present().unwrap_or_default()), None)
            }
            None => {
                let arguments = self.list_from_array_like(list)?;
                self.call(callee, this, &arguments)
            }
        }
    }

    /// `new callee(...args)`, with `new_target` or else `callee` itself as `new.target`.
    pub fn construct(&mut self, callee: Value, args: &[Value], new_target: Option<Object>) -> JsResult<Object> {
        if !callee.is_constructor() {
            return Err(self.type_error(format!("{} is not a constructor", self.describe(callee))));
        }
        let new_target = new_target.map_or(callee, Value::from);
        let this = self.new_this(callee, new_target)?;
        let result = self.push_and_run(callee, this, args.iter().copied(), Some(new_target))?;
        self.require_object(if result.is_object() { result } else { this })
    }

    /// A closure for a script, or for other code that nothing encloses but `context`, which may be `undefined`.
    pub fn instantiate(&mut self, template: Rc<FunctionTemplate>, context: Value) -> Closure {
        self.count_external_bytes(if template.source.is_builtin {
            0
        } else {
            crate::code::parsed_bytes(&template.source)
        });
        let code = self.new_code(template);
        self.new_closure(code, context)
    }

    #[inline(always)]
    fn push_and_run(
        &mut self,
        callee: Value,
        this: Value,
        args: impl ExactSizeIterator<Item = Value>,
        new_target: Option<Value>,
    ) -> JsResult {
        self.check_stack()?;
        let (caller, caller_pc, frame) = (self.frame, self.pc, self.stack_top());
        if frame.skip(Frame::HEADER_SLOTS + args.len()).address() > self.stack_limit {
            return Err(self.stack_overflow());
        }
        let flags = if new_target.is_some() { FrameFlags::CONSTRUCT } else { FrameFlags::empty() };
        frame.link(caller, Frame::call_info(args.len(), flags, caller_pc), callee);
        frame.set(Frame::NEW_TARGET, new_target.unwrap_or_default());
        frame.set(Reg::THIS, this);
        frame.set_arguments(args);
        let result = match callee.as_closure() {
            Some(closure) if closure.code.has_machine_code => self.enter_machine_code(frame, closure.code.entry),
            Some(_) => crate::abi::interpret(self, frame),
            None => crate::abi::call_other(self, frame),
        };
        self.publish(caller, caller_pc);
        result
    }

    #[inline(always)]
    pub(crate) fn call_native(&mut self, frame: Frame, function: NativeFn) -> JsResult {
        self.frame = frame;
        function(self, Args(frame))
    }

    /// Calls a callee that is neither a closure nor a native.
    #[cold]
    pub(crate) fn call_exotic(&mut self, frame: Frame) -> JsResult {
        match frame.callee().as_object().filter(|callee| callee.is_callable()).and_then(|callee| callee.class().exotic)
        {
            Some(exotic) => {
                self.frame = frame;
                exotic.call(self, Args(frame))
            }
            None => {
                self.publish(frame.caller(), frame.caller_pc());
                Err(self.wrong_callee(frame.callee(), "function"))
            }
        }
    }

    #[cold]
    fn wrong_callee(&mut self, callee: Value, wanted: &str) -> Throw {
        let text = self.callee_text().unwrap_or_else(|| self.describe(callee));
        self.type_error(format!("{text} is not a {wanted}"))
    }

    /// The `this` that a constructor starts with.
    #[inline]
    pub(crate) fn new_this(&mut self, callee: Value, new_target: Value) -> JsResult {
        if !callee.is_constructor() {
            return Err(self.wrong_callee(callee, "constructor"));
        }
        if callee.as_closure().is_none_or(|closure| closure.code.kind == FunctionKind::DerivedConstructor) {
            return Ok(Value::HOLE);
        }
        let Some(mut shape) = new_target.as_closure().map(|target| target.instance_shape(self)).transpose()?.flatten()
        else {
            let prototype = self.prototype_for(new_target.as_object(), Proto::Object)?;
            return Ok(self.new_object_with(Some(prototype)).into());
        };
        match shape.slack_countdown {
            0 => {}
            1 => shape.finish_slack_tracking(),
            _ => shape.slack_countdown -= 1,
        }
        Ok(self.allocate_object(shape).into())
    }
}
