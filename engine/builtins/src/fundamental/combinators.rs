//! `Promise.all`, `allSettled`, `any` and `race`.

use gearbox_runtime::anonymous;
use gearbox_runtime::iteration::iterate;
use gearbox_runtime::promise::Capability;
use gearbox_vm::{Args, HostData, Instance, JsResult, NativeFn, Proto, Value, Vm, trace_fields};

use super::error::put_hidden;

#[derive(Clone, Copy, PartialEq)]
pub enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

/// The results that one call is collecting.
struct Tally {
    combinator: Combinator,
    /// A hole for each promise that is still awaited.
    results: Vec<Value>,
    /// The holes, and one more while the iteration goes on.
    awaited: usize,
    resolve: Value,
    reject: Value,
}

trace_fields!(Tally { results, resolve, reject });

impl HostData for Tally {
    const NAME: &'static str = "Tally";
}

pub fn combine(vm: &mut Vm, args: Args, combinator: Combinator) -> JsResult {
    let capability = Capability::new(vm, args.this())?;
    let [resolve, reject] = capability.functions(vm);
    let tally = vm.new_instance(None, Tally { combinator, results: Vec::new(), awaited: 1, resolve, reject });
    if let Err(thrown) = subscribe(vm, tally, args.this(), args.get(0)) {
        let reason = vm.catch(thrown);
        vm.call(reject, Value::UNDEFINED, &[reason])?;
    }
    Ok(capability.promise().into())
}

fn subscribe(vm: &mut Vm, tally: Instance<Tally>, class: Value, iterable: Value) -> JsResult<()> {
    let to_promise = vm.to_object(class)?.get(vm, "resolve")?;
    vm.require_callable(to_promise)?;
    iterate(vm, iterable, |vm, item| {
        let promise = vm.call(to_promise, class, &[item])?;
        let handlers = add_handlers(vm, tally);
        vm.invoke(promise, vm.names.then, &handlers).map(drop)
    })?;
    match count_down(vm, tally) {
        Some(error) if tally.combinator == Combinator::Any => Err(vm.throw(error)),
        Some(results) if tally.combinator != Combinator::Race => {
            vm.call(tally.resolve, Value::UNDEFINED, &[results]).map(drop)
        }
        _ => Ok(()),
    }
}

/// Makes room for one more promise, and returns the arguments for its `then`.
fn add_handlers(vm: &mut Vm, tally: Instance<Tally>) -> [Value; 2] {
    let captures = [tally.into(), tally.results.len().into()];
    let data = tally.write(vm);
    data.results.push(Value::HOLE);
    data.awaited += 1;
    let mut handler = |function: NativeFn| anonymous(vm, 1, function, &captures);
    let record_as_it_is: NativeFn = |vm, args| record(vm, args, args.get(0));
    match tally.combinator {
        Combinator::All => [handler(record_as_it_is), tally.reject],
        Combinator::Any => [tally.resolve, handler(record_as_it_is)],
        Combinator::Race => [tally.resolve, tally.reject],
        Combinator::AllSettled => [
            handler(|vm, args| record_status(vm, args, "fulfilled", "value")),
            handler(|vm, args| record_status(vm, args, "rejected", "reason")),
        ],
    }
}

fn record_status(vm: &mut Vm, args: Args, status: &str, key: &str) -> JsResult {
    let (result, status) = (vm.new_object(), vm.atom(status));
    result.create_data_property(vm, "status", status)?;
    result.create_data_property(vm, key, args.get(0))?;
    record(vm, args, result.into())
}

/// Takes the first result that a promise gives, and settles the whole if that was the last one missing.
fn record(vm: &mut Vm, args: Args, result: Value) -> JsResult {
    let (tally, index) = (vm.require::<Tally>(args.capture(0))?, vm.to_length(args.capture(1))? as usize);
    if !tally.results[index].is_hole() {
        return Ok(Value::UNDEFINED);
    }
    tally.write(vm).results[index] = result;
    let settle = if tally.combinator == Combinator::Any { tally.reject } else { tally.resolve };
    count_down(vm, tally).map_or(Ok(Value::UNDEFINED), |whole| vm.call(settle, Value::UNDEFINED, &[whole]))
}

/// Waits for one thing less. After the last, returns what to settle the promise with.
fn count_down(vm: &mut Vm, tally: Instance<Tally>) -> Option<Value> {
    tally.write(vm).awaited -= 1;
    let results = (tally.awaited == 0).then(|| vm.new_array(&tally.results))?;
    if tally.combinator != Combinator::Any {
        return Some(results.into());
    }
    let (error, message) =
        (vm.new_error_object(vm.proto(Proto::AggregateError)), vm.atom("All promises were rejected"));
    put_hidden(vm, error.object(), vm.names.message, message);
    put_hidden(vm, error.object(), "errors", results);
    Some(error.into())
}
