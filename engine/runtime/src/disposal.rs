//! What `using` declarations share with `DisposableStack`.

use gearbox_bytecode::RuntimeFn;
use gearbox_vm::{Args, Attributes, JsResult, Property, Proto, Value, Vm};

use crate::promise::{new_promise, settle_with};
use crate::{Trusted, anonymous, register};

pub(crate) fn install(vm: &mut Vm) {
    register(
        vm,
        &[
            (RuntimeFn::GetDisposeMethod, |vm, args| dispose_method(vm, args.get(0), args.flag(1))),
            (RuntimeFn::NewSuppressedError, |vm, args| Ok(new_suppressed_error(vm, args.get(0), args.get(1)))),
        ],
    );
}

/// The method that disposes of a resource, or `undefined` if the resource is nullish.
pub fn dispose_method(vm: &mut Vm, resource: Value, is_async: bool) -> JsResult {
    if resource.is_nullish() {
        return Ok(Value::UNDEFINED);
    }
    vm.require_object(resource)?;
    if is_async && let Some(method) = vm.get_method(resource, vm.symbols.async_dispose)? {
        return Ok(method);
    }
    match vm.get_method(resource, vm.symbols.dispose)? {
        Some(method) if is_async => Ok(anonymous(vm, 0, dispose_as_promised, &[method])),
        Some(method) => Ok(method),
        None => Err(vm.type_error(format!("{} is not disposable", vm.describe(resource)))),
    }
}

/// Calls a `Symbol.dispose` method in place of a `Symbol.asyncDispose` one. What it returns is not awaited.
fn dispose_as_promised(vm: &mut Vm, args: Args) -> JsResult {
    let (promise, outcome) = (new_promise(vm), vm.call(args.capture(0), args.this(), &[]));
    settle_with(vm, promise, outcome.map(|_| Value::UNDEFINED));
    Ok(promise.into())
}

/// The error for when disposing throws `error` while `suppressed` was being thrown.
pub fn new_suppressed_error(vm: &mut Vm, error: Value, suppressed: Value) -> Value {
    let combined = vm.new_error_object(vm.proto(Proto::SuppressedError)).object();
    combined.put(vm, "error", Property::data(error, Attributes::HIDDEN));
    combined.put(vm, "suppressed", Property::data(suppressed, Attributes::HIDDEN));
    combined.into()
}
