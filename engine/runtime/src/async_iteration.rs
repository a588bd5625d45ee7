//! Getting an async iterator, and making one from an ordinary iterator.

use gearbox_bytecode::{Resume, RuntimeFn};
use gearbox_vm::{Args, HostData, JsResult, Proto, Value, Vm, trace_fields};

use crate::iteration::{Iter, close, close_after, close_quietly, new_result, require_result};
use crate::promise::{self, Capability, Promise};
use crate::{Trusted, anonymous, register};

pub(crate) fn install(vm: &mut Vm) {
    fn close_iterator(vm: &mut Vm, args: Args) -> JsResult {
        close_quietly(vm, args.object(0));
        Ok(Value::UNDEFINED)
    }
    register(
        vm,
        &[(RuntimeFn::GetAsyncIterator, get_async_iterator), (RuntimeFn::CloseIteratorQuietly, close_iterator)],
    );
    let symbols = vm.symbols;
    vm.define(vm.proto(Proto::AsyncIterator)).method(symbols.async_iterator, 0, |_, args| Ok(args.this())).method(
        symbols.async_dispose,
        0,
        dispose,
    );
    vm.define(vm.proto(Proto::AsyncFromSyncIterator))
        .method("next", 1, |vm, args| forward(vm, args, Resume::Next))
        .method("return", 1, |vm, args| forward(vm, args, Resume::Return))
        .method("throw", 1, |vm, args| forward(vm, args, Resume::Throw));
}

fn dispose(vm: &mut Vm, args: Args) -> JsResult {
    let promise = promise::new_promise(vm);
    let closing = vm.get_method(args.this(), vm.names.return_).and_then(|method| {
        let result = method.map(|method| vm.call(method, args.this(), &[])).transpose()?;
        result.map(|result| promise::promised(vm, result)).transpose()
    });
    match closing {
        Ok(Some(closing)) => {
            let discard = anonymous(vm, 1, |_, _| Ok(Value::UNDEFINED), &[]);
            promise::then(vm, closing, [discard, Value::UNDEFINED], Some(Capability::Direct(promise)));
        }
        finished => promise::settle_with(vm, promise, finished.map(|_| Value::UNDEFINED)),
    }
    Ok(promise.into())
}

struct FromSync(Iter);

trace_fields!(FromSync { 0 });

impl HostData for FromSync {
    const NAME: &'static str = "AsyncFromSyncIterator";
}

/// An async iterator over what an ordinary one gives, each value awaited.
pub fn async_from_sync(vm: &mut Vm, iterator: Iter) -> Value {
    vm.new_instance(Some(vm.proto(Proto::AsyncFromSyncIterator)), FromSync(iterator)).into()
}

fn get_async_iterator(vm: &mut Vm, args: Args) -> JsResult {
    let iterable = args.get(0);
    if !iterable.is_nullish()
        && let Some(method) = vm.get_method(iterable, vm.symbols.async_iterator)?
    {
        let iterator = Some(vm.call(method, iterable, &[])?).filter(|iterator| iterator.is_object());
        return iterator.ok_or_else(|| vm.type_error("Result of the Symbol.asyncIterator method is not an object"));
    }
    let iterator = Iter::of(vm, iterable)?;
    Ok(async_from_sync(vm, iterator))
}

fn forward(vm: &mut Vm, args: Args, mode: Resume) -> JsResult {
    let promise = promise::new_promise(vm);
    if let Err(thrown) = ask(vm, args, mode, promise) {
        promise::settle_with(vm, promise, Err(thrown));
    }
    Ok(promise.into())
}

/// Passes a request on to the ordinary iterator, and arranges for `promise` to get the answer.
fn ask(vm: &mut Vm, args: Args, mode: Resume, promise: Promise) -> JsResult<()> {
    let Iter { object, next, .. } = vm.require::<FromSync>(args.this())?.0;
    let method = match mode {
        Resume::Next => Some(next),
        Resume::Return => vm.get_method(object.into(), vm.names.return_)?,
        Resume::Throw => vm.get_method(object.into(), vm.names.throw)?,
    };
    let Some(method) = method else {
        if mode == Resume::Throw {
            close(vm, object)?;
            return Err(vm.type_error("The iterator does not provide a 'throw' method"));
        }
        let result = new_result(vm, args.get(0), true);
        promise::resolve(vm, promise, result);
        return Ok(());
    };
    let result = vm.call(method, object.into(), &args.values()[..args.count().min(1)])?;
    let result = require_result(vm, result)?;
    let (done, value) = (result.get(vm, vm.names.done)?.is_truthy(), result.get(vm, vm.names.value)?);
    let closes = !done && mode != Resume::Return;
    let awaited =
        promise::promised(vm, value).map_err(|thrown| if closes { close_after(vm, object, thrown) } else { thrown })?;
    let wrap =
        anonymous(vm, 1, |vm, args| Ok(new_result(vm, args.get(0), args.capture(0).is_truthy())), &[done.into()]);
    let on_rejected = if closes { anonymous(vm, 1, close_and_rethrow, &[object.into()]) } else { Value::UNDEFINED };
    promise::then(vm, awaited, [wrap, on_rejected], Some(Capability::Direct(promise)));
    Ok(())
}

fn close_and_rethrow(vm: &mut Vm, args: Args) -> JsResult {
    close_quietly(vm, args.capture(0).as_object().expect("it is an iterator"));
    Err(vm.rethrow(args.get(0)))
}
