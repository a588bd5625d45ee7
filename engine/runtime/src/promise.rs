//! The core of promises, which `await` needs. The standard library adds the constructor and its methods.

use gearbox_bytecode::{Resume, RuntimeFn};
use gearbox_vm::{Args, HostData, Instance, JsResult, Object, Proto, Trace, Tracer, Value, Vm, trace_fields};

use crate::jobs::{Job, enqueue, track_rejection};
use crate::{anonymous, register};

pub(crate) fn install(vm: &mut Vm) {
    fn settle_own(vm: &mut Vm, args: Args, settle: fn(&mut Vm, Promise, Value)) -> JsResult {
        settle(vm, args.get(0).downcast().expect("it came from NewPromise"), args.get(1));
        Ok(args.get(0))
    }
    register(
        vm,
        &[
            (RuntimeFn::NewPromise, |vm, _| Ok(new_promise(vm).into())),
            (RuntimeFn::ResolvePromise, |vm, args| settle_own(vm, args, resolve)),
            (RuntimeFn::RejectPromise, |vm, args| settle_own(vm, args, reject)),
            (RuntimeFn::Await, await_value),
        ],
    );
}

/// How a promise was settled.
#[derive(Clone, Copy)]
pub enum Outcome {
    Fulfilled(Value),
    Rejected(Value),
}

impl Outcome {
    /// The value or the reason.
    pub fn value(self) -> Value {
        let (Outcome::Fulfilled(value) | Outcome::Rejected(value)) = self;
        value
    }

    /// Takes the pending exception, if that is what `result` is.
    pub fn of(vm: &mut Vm, result: JsResult) -> Outcome {
        result.map_or_else(|thrown| Outcome::Rejected(vm.catch(thrown)), Outcome::Fulfilled)
    }
}

impl Trace for Outcome {
    fn trace(&self, tracer: &mut Tracer) {
        self.value().trace(tracer);
    }
}

#[derive(Default)]
pub struct PromiseData {
    outcome: Option<Outcome>,
    /// Most promises get one reaction. They then own no memory, and their death costs nothing.
    first: Option<Reaction>,
    others: Option<Instance<Reactions>>,
    is_handled: bool,
}

trace_fields!(PromiseData { outcome, first, others });

impl HostData for PromiseData {
    const NAME: &'static str = "Promise";
}

struct Reactions(Vec<Reaction>);

trace_fields!(Reactions { 0 });

impl HostData for Reactions {
    const NAME: &'static str = "Reactions";
}

impl PromiseData {
    /// `None` while the promise is pending.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// Keeps a rejection from counting as unhandled, for a host that looks at the outcome itself.
    pub fn mark_handled(&mut self) {
        self.is_handled = true;
    }

    pub(crate) fn is_handled(&self) -> bool {
        self.is_handled
    }
}

/// A pointer to a promise.
pub type Promise = Instance<PromiseData>;

#[derive(Default)]
struct Constructor(Value);

trace_fields!(Constructor { 0 });

/// Tells the runtime which function is the real `Promise`.
pub fn set_constructor(vm: &mut Vm, constructor: Value) {
    vm.state::<Constructor>().0 = constructor;
}

/// The real `Promise`.
pub fn constructor(vm: &mut Vm) -> Value {
    vm.state::<Constructor>().0
}

/// A pending promise.
pub fn new_promise(vm: &mut Vm) -> Promise {
    new_promise_with(vm, vm.proto(Proto::Promise))
}

/// A pending promise with this prototype.
pub fn new_promise_with(vm: &mut Vm, prototype: Object) -> Promise {
    vm.new_instance(Some(prototype), PromiseData::default())
}

fn settle(vm: &mut Vm, promise: Promise, outcome: Outcome) {
    let data = promise.write(vm);
    data.outcome = Some(outcome);
    if let Some(first) = data.first.take() {
        enqueue(vm, Job::React(first, outcome));
    }
    if let Some(others) = data.others.take() {
        std::mem::take(&mut others.write(vm).0).into_iter().for_each(|other| enqueue(vm, Job::React(other, outcome)));
    }
}

/// Rejects a promise that has not been resolved yet.
pub fn reject(vm: &mut Vm, promise: Promise, reason: Value) {
    if !promise.is_handled {
        track_rejection(vm, promise);
    }
    settle(vm, promise, Outcome::Rejected(reason));
}

/// Resolves a promise that has not been resolved yet. It follows `value` if that is a thenable.
pub fn resolve(vm: &mut Vm, promise: Promise, value: Value) {
    let then = match value.as_object() {
        None => return settle(vm, promise, Outcome::Fulfilled(value)),
        Some(object) if object == promise.object() => Err(vm.type_error("Chaining cycle detected for promise")),
        Some(object) => object.get(vm, vm.names.then),
    };
    match Outcome::of(vm, then) {
        Outcome::Rejected(error) => reject(vm, promise, error),
        Outcome::Fulfilled(then) if then.is_callable() => enqueue(vm, Job::Adopt { promise, thenable: value, then }),
        Outcome::Fulfilled(_) => settle(vm, promise, Outcome::Fulfilled(value)),
    }
}

/// Resolves a promise with a result, or rejects it with the pending exception.
pub fn settle_with(vm: &mut Vm, promise: Promise, result: JsResult) {
    match Outcome::of(vm, result) {
        Outcome::Fulfilled(value) => resolve(vm, promise, value),
        Outcome::Rejected(reason) => reject(vm, promise, reason),
    }
}

/// The `resolve` and `reject` that an executor gets. Only the first call of either has an effect.
pub fn resolving_functions(vm: &mut Vm, promise: Promise) -> [Value; 2] {
    /// The first function holds the promise until it is used, and the second holds the first.
    fn use_once(vm: &mut Vm, holder: Value, args: Args, settle: fn(&mut Vm, Promise, Value)) -> JsResult {
        let holder = holder.as_native().expect("it was made below");
        if let Some(promise) = holder.captures()[0].downcast() {
            holder.set_capture(vm, 0, Value::UNDEFINED);
            settle(vm, promise, args.get(0));
        }
        Ok(Value::UNDEFINED)
    }
    let first = anonymous(vm, 1, |vm, args| use_once(vm, args.callee(), args, resolve), &[promise.into()]);
    [first, anonymous(vm, 1, |vm, args| use_once(vm, args.capture(0), args, reject), &[first])]
}

/// Calls `executor` with a promise's resolving functions, and rejects with what it throws.
pub fn adopt_thenable(vm: &mut Vm, promise: Promise, this: Value, executor: Value) -> JsResult {
    let functions = resolving_functions(vm, promise);
    vm.call(executor, this, &functions).or_else(|thrown| {
        let error = vm.catch(thrown);
        vm.call(functions[1], Value::UNDEFINED, &[error])
    })
}

/// A promise of any class, and the means to settle it.
#[derive(Clone, Copy)]
pub enum Capability {
    /// One made by the real `Promise`, which needs no functions. It must be settled at most once.
    Direct(Promise),
    Functions {
        promise: Object,
        resolve: Value,
        reject: Value,
    },
}

impl Trace for Capability {
    fn trace(&self, tracer: &mut Tracer) {
        match *self {
            Capability::Direct(promise) => promise.trace(tracer),
            Capability::Functions { promise, resolve, reject } => [promise.into(), resolve, reject].trace(tracer),
        }
    }
}

impl Capability {
    /// NewPromiseCapability.
    pub fn new(vm: &mut Vm, class: Value) -> JsResult<Capability> {
        if class.is_object() && class == constructor(vm) {
            return Ok(Capability::Direct(new_promise(vm)));
        }
        let executor = anonymous(vm, 2, receive_functions, &[Value::UNDEFINED; 2]);
        let promise = vm.construct(class, &[executor], None)?;
        match *executor.as_native().expect("it was made above").captures() {
            [resolve, reject] if resolve.is_callable() && reject.is_callable() => {
                Ok(Capability::Functions { promise, resolve, reject })
            }
            _ => Err(vm.type_error("Promise resolve or reject function is not callable")),
        }
    }

    pub fn promise(self) -> Object {
        match self {
            Capability::Direct(promise) => promise.object(),
            Capability::Functions { promise, .. } => promise,
        }
    }

    /// `resolve` and `reject`. Ask only once, and from then on settle the promise only through them.
    pub fn functions(self, vm: &mut Vm) -> [Value; 2] {
        match self {
            Capability::Direct(promise) => resolving_functions(vm, promise),
            Capability::Functions { resolve, reject, .. } => [resolve, reject],
        }
    }

    /// Resolves or rejects the promise.
    pub fn settle(self, vm: &mut Vm, outcome: Outcome) -> JsResult<()> {
        match (self, outcome) {
            (Capability::Direct(promise), Outcome::Fulfilled(value)) => resolve(vm, promise, value),
            (Capability::Direct(promise), Outcome::Rejected(reason)) => reject(vm, promise, reason),
            (Capability::Functions { resolve: function, .. }, Outcome::Fulfilled(value))
            | (Capability::Functions { reject: function, .. }, Outcome::Rejected(value)) => {
                vm.call(function, Value::UNDEFINED, &[value])?;
            }
        }
        Ok(())
    }
}

fn receive_functions(vm: &mut Vm, args: Args) -> JsResult {
    if args.native().captures().iter().any(|function| !function.is_undefined()) {
        return Err(vm.type_error("Promise executor has already been invoked with non-undefined arguments"));
    }
    (0..2).for_each(|index| args.native().set_capture(vm, index, args.get(index)));
    Ok(Value::UNDEFINED)
}

/// Whether `value` is a promise that says it is of this class.
fn is_promise_of(vm: &mut Vm, class: Value, value: Value) -> JsResult<bool> {
    Ok(value.downcast::<PromiseData>().is_some() && vm.get(value, vm.names.constructor)? == class)
}

/// `class.resolve(value)`, as the real `Promise.resolve` does it.
pub fn promise_resolve(vm: &mut Vm, class: Value, value: Value) -> JsResult {
    if is_promise_of(vm, class, value)? {
        return Ok(value);
    }
    let capability = Capability::new(vm, class)?;
    capability.settle(vm, Outcome::Fulfilled(value))?;
    Ok(capability.promise().into())
}

/// `Promise.resolve(value)`
pub fn promised(vm: &mut Vm, value: Value) -> JsResult<Promise> {
    let class = constructor(vm);
    if let (true, Some(promise)) = (is_promise_of(vm, class, value)?, value.downcast()) {
        return Ok(promise);
    }
    let promise = new_promise(vm);
    resolve(vm, promise, value);
    Ok(promise)
}

/// What to do when a promise is settled.
#[derive(Clone, Copy)]
pub(crate) enum Reaction {
    Then {
        on_fulfilled: Value,
        on_rejected: Value,
        result: Option<Capability>,
    },
    /// Resumes the body of an async function.
    Resume(Value),
}

impl Trace for Reaction {
    fn trace(&self, tracer: &mut Tracer) {
        match *self {
            Reaction::Then { on_fulfilled, on_rejected, result } => ([on_fulfilled, on_rejected], result).trace(tracer),
            Reaction::Resume(body) => body.trace(tracer),
        }
    }
}

impl Reaction {
    pub fn run(self, vm: &mut Vm, outcome: Outcome) -> JsResult {
        let is_fulfilled = matches!(outcome, Outcome::Fulfilled(_));
        match self {
            Reaction::Resume(body) => {
                let mode = if is_fulfilled { Resume::Next } else { Resume::Throw };
                vm.call(body, Value::UNDEFINED, &[Value::int(mode as i32), outcome.value()])
            }
            Reaction::Then { on_fulfilled, on_rejected, result } => {
                let handler = Some(if is_fulfilled { on_fulfilled } else { on_rejected }).filter(|f| f.is_callable());
                let handled = handler.map(|handler| vm.call(handler, Value::UNDEFINED, &[outcome.value()]));
                let Some(result) = result else { return handled.unwrap_or(Ok(Value::UNDEFINED)) };
                let outcome = handled.map_or(outcome, |handled| Outcome::of(vm, handled));
                result.settle(vm, outcome).map(|()| Value::UNDEFINED)
            }
        }
    }
}

fn subscribe(vm: &mut Vm, promise: Promise, reaction: Reaction) {
    let data = promise.write(vm);
    data.is_handled = true;
    match (data.outcome, data.first) {
        (Some(outcome), _) => enqueue(vm, Job::React(reaction, outcome)),
        (None, None) => data.first = Some(reaction),
        (None, Some(_)) => {
            let others = data.others.unwrap_or_else(|| vm.new_instance(None, Reactions(Vec::new())));
            promise.write(vm).others = Some(others);
            others.write(vm).0.push(reaction);
            vm.charge_external_bytes(size_of::<Reaction>());
        }
    }
}

/// PerformPromiseThen. A handler that is not callable passes the outcome on to `result`.
pub fn then(vm: &mut Vm, promise: Promise, [on_fulfilled, on_rejected]: [Value; 2], result: Option<Capability>) {
    subscribe(vm, promise, Reaction::Then { on_fulfilled, on_rejected, result });
}

fn await_value(vm: &mut Vm, args: Args) -> JsResult {
    let (reaction, value) = (Reaction::Resume(args.get(0)), args.get(1));
    if value.is_object() {
        let promise = promised(vm, value)?;
        subscribe(vm, promise, reaction);
    } else {
        enqueue(vm, Job::React(reaction, Outcome::Fulfilled(value)));
    }
    Ok(Value::UNDEFINED)
}
