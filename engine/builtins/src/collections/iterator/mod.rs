//! `Iterator`: its constructor, `from`, and the methods that use an iterator up.

mod adapters;
mod helper;
mod zip;

use gearbox_runtime::iteration::{Iter, close, close_after, new_result};
use gearbox_vm::{Args, Array, HostData, JsResult, Key, Object, Proto, Value, Vm, trace_fields};

use crate::fundamental::prototype_for_new;

/// The greatest finite count of values.
const MAX_COUNT: f64 = ((1u64 << 53) - 1) as f64;

pub fn install(vm: &mut Vm) {
    let constructor = vm
        .define_constructor("Iterator", 0, construct, Proto::Iterator)
        .method("concat", 0, adapters::concat)
        .method("from", 1, from)
        .method("zip", 1, |vm, args| zip::zip(vm, args, false))
        .method("zipKeyed", 1, |vm, args| zip::zip(vm, args, true))
        .object;
    vm.state::<Constructor>().0 = constructor.into();

    let (names, symbols) = (vm.names, vm.symbols);
    vm.define(vm.proto(Proto::Iterator))
        .accessor(
            names.constructor,
            |vm, _| Ok(vm.state::<Constructor>().0),
            Some(|vm, args| set_on_instance(vm, args, vm.names.constructor)),
            None,
        )
        .accessor(
            symbols.to_string_tag,
            |vm, _| Ok(vm.atom("Iterator").into()),
            Some(|vm, args| set_on_instance(vm, args, vm.symbols.to_string_tag)),
            None,
        )
        .method("chunks", 1, adapters::chunks)
        .method("drop", 1, adapters::drop)
        .method("every", 1, |vm, args| Ok(find(vm, args, |answer| !answer.is_truthy())?.is_none().into()))
        .method("filter", 1, adapters::filter)
        .method("find", 1, |vm, args| Ok(find(vm, args, Value::is_truthy)?.unwrap_or_default()))
        .method("flatMap", 1, adapters::flat_map)
        .method("forEach", 1, |vm, args| find(vm, args, |_| false).map(|_| Value::UNDEFINED))
        .method("includes", 1, includes)
        .method("map", 1, adapters::map)
        .method("reduce", 1, reduce)
        .method("some", 1, |vm, args| Ok(find(vm, args, Value::is_truthy)?.is_some().into()))
        .method("take", 1, adapters::take)
        .method("toArray", 0, |vm, args| open(vm, args, |_| Ok(())).and_then(|(of, ())| Ok(to_array(vm, of)?.into())))
        .method("windows", 1, adapters::windows)
        .method(symbols.dispose, 0, |vm, args| call_return(vm, args.this()).map(|_| Value::UNDEFINED))
        .method(symbols.iterator, 0, |_, args| Ok(args.this()));
    vm.define(vm.proto(Proto::WrapForValidIterator)).method("next", 0, wrapped_next).method(
        "return",
        0,
        wrapped_return,
    );
    helper::install(vm);
}

#[derive(Default)]
struct Constructor(Value);

trace_fields!(Constructor { 0 });

fn construct(vm: &mut Vm, args: Args) -> JsResult {
    if args.new_target().map(Value::from) == Some(args.callee()) {
        return Err(vm.type_error("The abstract class Iterator cannot be constructed"));
    }
    let prototype = prototype_for_new(vm, args, Proto::Iterator)?;
    Ok(vm.new_object_with(Some(prototype)).into())
}

/// The setter of a property that is read-only on the prototype, and yet assignable on what inherits from it.
fn set_on_instance(vm: &mut Vm, args: Args, key: Key) -> JsResult {
    let object = vm.require_object(args.this())?;
    if object == vm.proto(Proto::Iterator) {
        return Err(vm.type_error(format!("Cannot assign to read only property '{key}' of Iterator.prototype")));
    }
    let value = args.get(0);
    if object.has_own(vm, key)? {
        object.set(vm, key, value)?
    } else {
        object.create_data_property(vm, key, value)?
    }
    Ok(Value::UNDEFINED)
}

/// The iterator of an iterable, or else `value` itself as an iterator.
fn iterator_or_itself(vm: &mut Vm, value: Value, allows_string: bool) -> JsResult<Iter> {
    if !(allows_string && value.is_string()) {
        vm.require_object(value)?;
    }
    match vm.get_method(value, vm.symbols.iterator)? {
        Some(method) => Iter::from_method(vm, value, method),
        None => vm.require_object(value).and_then(|object| Iter::direct(vm, object)),
    }
}

/// An iterator that does not inherit the methods of `Iterator.prototype`, inside one that does.
struct Wrapped(Iter);

trace_fields!(Wrapped { 0 });

impl HostData for Wrapped {
    const NAME: &'static str = "Iterator";
}

fn from(vm: &mut Vm, args: Args) -> JsResult {
    let iterator = iterator_or_itself(vm, args.get(0), true)?;
    if iterator.object.inherits_from(vm, vm.proto(Proto::Iterator))? {
        return Ok(iterator.object.into());
    }
    Ok(vm.new_instance(Some(vm.proto(Proto::WrapForValidIterator)), Wrapped(iterator)).into())
}

fn wrapped_next(vm: &mut Vm, args: Args) -> JsResult {
    let Iter { object, next, .. } = vm.require::<Wrapped>(args.this())?.0;
    vm.call(next, object.into(), &[])
}

fn wrapped_return(vm: &mut Vm, args: Args) -> JsResult {
    let inner: Object = vm.require::<Wrapped>(args.this())?.0.object;
    Ok(call_return(vm, inner.into())?.unwrap_or_else(|| new_result(vm, Value::UNDEFINED, true)))
}

/// The result of the iterator's `return`, if it has one.
fn call_return(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
    vm.get_method(iterator, vm.names.return_)?.map(|method| vm.call(method, iterator, &[])).transpose()
}

/// The receiver, and what `read_arguments` returns. If that fails, the receiver is closed.
fn open<T>(vm: &mut Vm, args: Args, read_arguments: impl FnOnce(&mut Vm) -> JsResult<T>) -> JsResult<(Iter, T)> {
    let object = vm.require_object(args.this())?;
    let arguments = read_arguments(vm).map_err(|thrown| close_after(vm, object, thrown))?;
    Ok((Iter::direct(vm, object)?, arguments))
}

fn open_with_callback(vm: &mut Vm, args: Args) -> JsResult<(Iter, Value)> {
    open(vm, args, |vm| vm.require_callable(args.get(0)))
}

/// Calls back about a value of `iterator`, which is closed if that throws.
fn call_back(vm: &mut Vm, iterator: Iter, callback: Value, arguments: &[Value]) -> JsResult {
    vm.call(callback, Value::UNDEFINED, arguments).map_err(|thrown| close_after(vm, iterator.object, thrown))
}

/// A number of values, where `u64::MAX` is as good as infinity.
fn to_count(vm: &mut Vm, number: f64) -> JsResult<u64> {
    if (0.0..=MAX_COUNT).contains(&number.trunc()) || number == f64::INFINITY {
        return Ok(number as u64);
    }
    Err(vm.range_error(format!("{} is not a valid count", vm.describe(number.into()))))
}

/// `value`, or a TypeError unless it is a whole number or infinite. It is not converted.
fn require_whole(vm: &mut Vm, value: Value) -> JsResult<f64> {
    let whole = value.as_number().filter(|number| number.trunc() == *number);
    whole.ok_or_else(|| vm.type_error(format!("{} is not an integer", vm.describe(value))))
}

/// An array of the remaining values.
pub fn to_array(vm: &mut Vm, iterator: Iter) -> JsResult<Array> {
    let array = vm.new_array(&[]);
    iterator.append_to(vm, array).map(|()| array)
}

/// The first value that `is_wanted`, which also gets its index. The iterator is closed if there is one.
fn first(
    vm: &mut Vm,
    iterator: Iter,
    mut is_wanted: impl FnMut(&mut Vm, Value, u64) -> JsResult<bool>,
) -> JsResult<Option<Value>> {
    let mut index = 0;
    while let Some(value) = iterator.step_value(vm)? {
        if is_wanted(vm, value, index)? {
            return close(vm, iterator.object).map(|()| Some(value));
        }
        index += 1;
    }
    Ok(None)
}

fn find(vm: &mut Vm, args: Args, stops: fn(Value) -> bool) -> JsResult<Option<Value>> {
    let (iterator, callback) = open_with_callback(vm, args)?;
    first(vm, iterator, |vm, value, index| call_back(vm, iterator, callback, &[value, index.into()]).map(stops))
}

fn includes(vm: &mut Vm, args: Args) -> JsResult {
    let (iterator, skipped) = open(vm, args, |vm| {
        let skipped = args.get(1).defined().map_or(Ok(0.0), |skipped| require_whole(vm, skipped))?;
        to_count(vm, skipped)
    })?;
    let found = first(vm, iterator, |vm, value, index| Ok(index >= skipped && vm.same_value_zero(value, args.get(0))));
    Ok(found?.is_some().into())
}

fn reduce(vm: &mut Vm, args: Args) -> JsResult {
    let ((iterator, callback), mut result) = (open_with_callback(vm, args)?, args.values().get(1).copied());
    first(vm, iterator, |vm, value, index| {
        let combine = |so_far| call_back(vm, iterator, callback, &[so_far, value, index.into()]);
        result = Some(result.map_or(Ok(value), combine)?);
        Ok(false)
    })?;
    result.ok_or_else(|| vm.type_error("Reduce of empty iterator with no initial value"))
}
