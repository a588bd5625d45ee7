//! The `Promise` constructor and prototype, on top of the runtime's promises.

use gearbox_runtime::anonymous;
use gearbox_runtime::promise::{self, Capability, Outcome, PromiseData, promise_resolve};
use gearbox_vm::{Args, Gc, JsResult, NativeFn, Object, Proto, Shape, Value, Vm, Watch, trace_fields};

use super::combinators::{Combinator, combine};
use super::{require_new, species_constructor};

pub fn install(vm: &mut Vm) {
    let constructor = vm
        .define_constructor("Promise", 1, construct, Proto::Promise)
        .method("all", 1, |vm, args| combine(vm, args, Combinator::All))
        .method("allSettled", 1, |vm, args| combine(vm, args, Combinator::AllSettled))
        .method("any", 1, |vm, args| combine(vm, args, Combinator::Any))
        .method("resolve", 1, resolve)
        .method("withResolvers", 0, with_resolvers)
        .method("race", 1, |vm, args| combine(vm, args, Combinator::Race))
        .method("reject", 1, |vm, args| reject(vm, args.this(), args.get(0)))
        .method("try", 1, attempt)
        .species()
        .object;
    promise::set_constructor(vm, constructor.into());
    vm.define(vm.proto(Proto::Promise))
        .method("then", 2, then)
        .method("catch", 1, |vm, args| vm.invoke(args.this(), vm.names.then, &[Value::UNDEFINED, args.get(0)]))
        .method("finally", 1, finally)
        .tag("Promise");
    let watches = [vm.proto(Proto::Promise).watch(vm, vm.names.constructor), constructor.watch(vm, vm.symbols.species)];
    *vm.state() = Some(Standard(promise::new_promise(vm).object().shape(), watches));
}

fn construct(vm: &mut Vm, args: Args) -> JsResult {
    require_new(vm, args)?;
    let (executor, prototype) =
        (vm.require_callable(args.get(0))?, vm.prototype_for(args.new_target(), Proto::Promise)?);
    let promise = promise::new_promise_with(vm, prototype);
    promise::adopt_thenable(vm, promise, Value::UNDEFINED, executor)?;
    Ok(promise.into())
}

fn resolve(vm: &mut Vm, args: Args) -> JsResult {
    vm.require_object(args.this())?;
    promise_resolve(vm, args.this(), args.get(0))
}

fn reject(vm: &mut Vm, class: Value, reason: Value) -> JsResult {
    let capability = Capability::new(vm, class)?;
    capability.settle(vm, Outcome::Rejected(reason))?;
    Ok(capability.promise().into())
}

fn attempt(vm: &mut Vm, args: Args) -> JsResult {
    vm.require_object(args.this())?;
    let result = vm.call(args.get(0), Value::UNDEFINED, args.rest(1));
    match Outcome::of(vm, result) {
        Outcome::Fulfilled(value) => promise_resolve(vm, args.this(), value),
        Outcome::Rejected(reason) => reject(vm, args.this(), reason),
    }
}

fn with_resolvers(vm: &mut Vm, args: Args) -> JsResult {
    let capability = Capability::new(vm, args.this())?;
    let ([resolve, reject], result) = (capability.functions(vm), vm.new_object());
    for (key, value) in [("promise", capability.promise().into()), ("resolve", resolve), ("reject", reject)] {
        result.create_data_property(vm, key, value)?;
    }
    Ok(result.into())
}

#[inline]
fn derived_class(vm: &mut Vm, promise: Object) -> JsResult {
    let Standard(shape, watches) = vm.state::<Option<Standard>>().expect("promises are installed");
    let is_standard = promise.shape() == shape && watches.into_iter().all(Watch::is_intact);
    let species = if is_standard { None } else { species_constructor(vm, promise)? };
    Ok(species.unwrap_or_else(|| promise::constructor(vm)))
}

/// The shape of a plain promise, and watches on its `constructor` and on that one's species.
#[derive(Clone, Copy)]
struct Standard(Gc<Shape>, [Watch; 2]);

trace_fields!(Standard { 0, 1 });

fn then(vm: &mut Vm, args: Args) -> JsResult {
    let promise = vm.require::<PromiseData>(args.this())?;
    let class = derived_class(vm, promise.object())?;
    let result = Capability::new(vm, class)?;
    promise::then(vm, promise, [args.get(0), args.get(1)], Some(result));
    Ok(result.promise().into())
}

fn finally(vm: &mut Vm, args: Args) -> JsResult {
    let (promise, callback) = (vm.require_object(args.this())?, args.get(0));
    let class = derived_class(vm, promise)?;
    let handlers: [NativeFn; 2] = [
        |vm, args| run_finally(vm, args, |_, args| Ok(args.capture(0))),
        |vm, args| run_finally(vm, args, |vm, args| Err(vm.throw(args.capture(0)))),
    ];
    let handlers = handlers
        .map(|handler| if callback.is_callable() { anonymous(vm, 1, handler, &[callback, class]) } else { callback });
    vm.invoke(promise.into(), vm.names.then, &handlers)
}

/// Calls the callback of `finally`, waits for its result, and then has `pass_on` repeat the original outcome.
fn run_finally(vm: &mut Vm, args: Args, pass_on: NativeFn) -> JsResult {
    let result = vm.call(args.capture(0), Value::UNDEFINED, &[])?;
    let (promise, pass_on) = (promise_resolve(vm, args.capture(1), result)?, anonymous(vm, 0, pass_on, &[args.get(0)]));
    vm.invoke(promise, vm.names.then, &[pass_on])
}
