//! `DisposableStack` and `AsyncDisposableStack`.

use gearbox_runtime::promise::{self, Promise};
use gearbox_runtime::{anonymous, dispose_method, new_suppressed_error};
use gearbox_vm::{Args, HostData, Instance, JsResult, NativeFn, Proto, Trace, Tracer, Value, Vm, trace_fields};

use super::prototype_for_new;

/// A call to make at disposal. `method` is `undefined` for a nullish resource of an async stack.
#[derive(Clone, Copy)]
struct Resource {
    method: Value,
    this: Value,
    argument: Option<Value>,
}

trace_fields!(Resource { method, this, argument });

#[derive(Default)]
struct Stack<const ASYNC: bool> {
    resources: Vec<Resource>,
    is_disposed: bool,
    /// What disposal has thrown so far.
    error: Option<Value>,
}

impl<const ASYNC: bool> Trace for Stack<ASYNC> {
    fn trace(&self, tracer: &mut Tracer) {
        self.resources.trace(tracer);
        self.error.trace(tracer);
    }
}

impl<const ASYNC: bool> HostData for Stack<ASYNC> {
    const NAME: &'static str = if ASYNC { "AsyncDisposableStack" } else { "DisposableStack" };
}

pub fn install(vm: &mut Vm) {
    Stack::<false>::install(vm, "dispose", dispose);
    Stack::<true>::install(vm, "disposeAsync", dispose_async);
}

impl<const ASYNC: bool> Stack<ASYNC> {
    const PROTO: Proto = if ASYNC { Proto::AsyncDisposableStack } else { Proto::DisposableStack };

    fn install(vm: &mut Vm, dispose_name: &str, dispose: NativeFn) {
        let symbol = if ASYNC { vm.symbols.async_dispose } else { vm.symbols.dispose };
        vm.define_constructor(Self::NAME, 0, Self::construct, Self::PROTO);
        vm.define(vm.proto(Self::PROTO))
            .method("adopt", 2, |vm, args| Self::add_callback(vm, args, args.get(1), Some(args.get(0))))
            .method("defer", 1, |vm, args| Self::add_callback(vm, args, args.get(0), None))
            .method(dispose_name, 0, dispose)
            .getter("disposed", |vm, args| Ok(vm.require::<Self>(args.this())?.is_disposed.into()))
            .method("move", 0, Self::move_out)
            .method("use", 1, Self::add_resource)
            .alias(symbol, dispose_name)
            .tag(Self::NAME);
    }

    fn construct(vm: &mut Vm, args: Args) -> JsResult {
        let prototype = prototype_for_new(vm, args, Self::PROTO)?;
        Ok(vm.new_instance(Some(prototype), Self::default()).into())
    }

    fn open(vm: &mut Vm, args: Args) -> JsResult<Instance<Self>> {
        let stack = vm.require::<Self>(args.this())?;
        if stack.is_disposed { Err(vm.reference_error(format!("The {} is disposed", Self::NAME))) } else { Ok(stack) }
    }

    fn add_callback(vm: &mut Vm, args: Args, callback: Value, argument: Option<Value>) -> JsResult {
        let (stack, method) = (Self::open(vm, args)?, vm.require_callable(callback)?);
        stack.write(vm).resources.push(Resource { method, this: Value::UNDEFINED, argument });
        vm.charge_external_bytes(size_of::<Resource>());
        Ok(argument.unwrap_or_default())
    }

    fn add_resource(vm: &mut Vm, args: Args) -> JsResult {
        let (stack, this) = (Self::open(vm, args)?, args.get(0));
        let method = dispose_method(vm, this, ASYNC)?;
        stack.write(vm).resources.extend((ASYNC || !this.is_nullish()).then_some(Resource {
            method,
            this,
            argument: None,
        }));
        Ok(this)
    }

    fn move_out(vm: &mut Vm, args: Args) -> JsResult {
        let (old, new) = (Self::open(vm, args)?, vm.new_instance(Some(vm.proto(Self::PROTO)), Self::default()));
        std::mem::swap(old.write(vm), new.write(vm));
        old.write(vm).is_disposed = true;
        Ok(new.into())
    }

    /// `this`, marked as disposed, unless it was so already.
    fn start_disposal(vm: &mut Vm, args: Args) -> JsResult<Option<Instance<Self>>> {
        let stack = vm.require::<Self>(args.this())?;
        Ok((!std::mem::replace(&mut stack.write(vm).is_disposed, true)).then_some(stack))
    }

    fn note_error(vm: &mut Vm, stack: Instance<Self>, error: Value) {
        let error = stack.error.map_or(error, |earlier| new_suppressed_error(vm, error, earlier));
        stack.write(vm).error = Some(error);
    }
}

fn dispose(vm: &mut Vm, args: Args) -> JsResult {
    let Some(stack) = Stack::<false>::start_disposal(vm, args)? else { return Ok(Value::UNDEFINED) };
    while let Some(Resource { method, this, argument }) = stack.write(vm).resources.pop() {
        if let Err(thrown) = vm.call(method, this, argument.as_slice()) {
            let error = vm.catch(thrown);
            Stack::note_error(vm, stack, error);
        }
    }
    stack.write(vm).error.take().map_or(Ok(Value::UNDEFINED), |error| Err(vm.throw(error)))
}

fn dispose_async(vm: &mut Vm, args: Args) -> JsResult {
    let done = promise::new_promise(vm);
    match Stack::<true>::start_disposal(vm, args) {
        Ok(Some(stack)) => continue_disposal(vm, stack, done, false),
        other => promise::settle_with(vm, done, other.map(|_| Value::UNDEFINED)),
    }
    Ok(done.into())
}

/// Disposes of resources until one must be awaited, or settles `done` if there are no more.
fn continue_disposal(vm: &mut Vm, stack: Instance<Stack<true>>, done: Promise, has_awaited: bool) {
    let mut owes_await = false;
    loop {
        let result = match stack.write(vm).resources.pop() {
            Some(resource) if resource.method.is_undefined() => {
                owes_await = !has_awaited;
                continue;
            }
            Some(Resource { method, this, argument }) => vm.call(method, this, argument.as_slice()),
            None if std::mem::take(&mut owes_await) => Ok(Value::UNDEFINED),
            None => break,
        };
        match result.and_then(|result| promise::promised(vm, result)) {
            Ok(awaited) => {
                let handlers: [NativeFn; 2] =
                    [|vm, args| resume(vm, args, None), |vm, args| resume(vm, args, Some(args.get(0)))];
                let handlers = handlers.map(|handler| anonymous(vm, 1, handler, &[stack.into(), done.into()]));
                return promise::then(vm, awaited, handlers, None);
            }
            Err(thrown) => {
                let error = vm.catch(thrown);
                Stack::note_error(vm, stack, error);
            }
        }
    }
    match stack.write(vm).error.take() {
        Some(error) => promise::reject(vm, done, error),
        None => promise::resolve(vm, done, Value::UNDEFINED),
    }
}

fn resume(vm: &mut Vm, args: Args, error: Option<Value>) -> JsResult {
    let (stack, done) = (vm.require(args.capture(0))?, vm.require(args.capture(1))?);
    if let Some(error) = error {
        Stack::note_error(vm, stack, error);
    }
    continue_disposal(vm, stack, done, true);
    Ok(Value::UNDEFINED)
}
