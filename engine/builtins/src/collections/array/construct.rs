//! The ways in which an array, or an instance of a subclass, comes to be.

use gearbox_runtime::async_from_sync;
use gearbox_runtime::iteration::{Iter, close_after, plain_elements};
use gearbox_vm::{Args, Array, Dense, JsResult, Object, Proto, Value, Vm, Watch, trace_fields};

use super::{ArrayLike, set_length};
use crate::collections::iterator::to_array;
use crate::collections::sequence::{Sequence, get};
use crate::fundamental::{is_array, require_constructor};

#[derive(Default)]
struct Standard {
    constructor: Value,
    /// On `Array.prototype.constructor` and `Array[Symbol.species]`.
    watches: Option<[Watch; 2]>,
}

trace_fields!(Standard { constructor, watches });

pub fn watch_species(vm: &mut Vm, constructor: Object) {
    let watches = [vm.proto(Proto::Array).watch(vm, vm.names.constructor), constructor.watch(vm, vm.symbols.species)];
    *vm.state() = Standard { constructor: constructor.into(), watches: Some(watches) };
}

/// The constructor for arrays derived from `original`, unless they are plain ones.
#[inline]
pub fn species(vm: &mut Vm, original: Object) -> JsResult<Option<Value>> {
    let &mut Standard { constructor: standard, watches } = vm.state();
    let is_untouched = watches.is_some_and(|watches| watches.into_iter().all(Watch::is_intact));
    if (is_untouched && original.shape() == vm.array_shape()) || !is_array(vm, original.into())? {
        return Ok(None);
    }
    let mut constructor = original.get(vm, vm.names.constructor)?;
    if let Some(object) = constructor.as_object() {
        constructor = Some(object.get(vm, vm.symbols.species)?).filter(|value| !value.is_null()).unwrap_or_default();
    }
    let custom = constructor.defined().filter(|&constructor| constructor != standard);
    custom.map(|constructor| require_constructor(vm, constructor).map(Value::from)).transpose()
}

/// A plain array of holes.
#[inline]
pub fn new_array(vm: &mut Vm, length: u64) -> JsResult<Array> {
    let length = u32::try_from(length).map_err(|_| vm.invalid_array_length())?;
    Ok(vm.new_array_of_length(length, None))
}

/// A new array of the species of `original`.
pub fn new_array_like(vm: &mut Vm, original: Object, length: u64) -> JsResult<Object> {
    let constructor = species(vm, original)?;
    new_array_with(vm, constructor.unwrap_or_default(), Some(length))
}

/// What `constructor` makes of the length, or a plain array if it is no constructor.
#[inline]
pub fn new_array_with(vm: &mut Vm, constructor: Value, length: Option<u64>) -> JsResult<Object> {
    if constructor.is_constructor() {
        return vm.construct(constructor, length.map(Value::from).as_slice(), None);
    }
    new_array(vm, length.unwrap_or(0)).map(Array::object)
}

pub fn construct(vm: &mut Vm, args: Args) -> JsResult {
    let subclass = args.new_target().filter(|&target| args.callee() != target.into());
    let prototype = subclass.map(|target| vm.prototype_for(Some(target), Proto::Array)).transpose()?;
    if let Some(length) = args.get(0).as_number().filter(|_| args.count() == 1) {
        let is_valid = f64::from(length as u32) == length;
        return if is_valid {
            Ok(vm.new_array_of_length(length as u32, prototype).into())
        } else {
            Err(vm.invalid_array_length())
        };
    }
    let array = vm.new_array_of_length(0, prototype);
    array.splice(vm, 0..0, Dense::of_values(args.values()));
    Ok(array.into())
}

pub fn of(vm: &mut Vm, args: Args) -> JsResult {
    let length = args.count() as u64;
    let array = new_array_with(vm, args.this(), Some(length))?;
    (0u32..).zip(args.values()).try_for_each(|(index, &item)| array.create_data_property(vm, index, item))?;
    set_length(vm, array, length).map(|()| array.into())
}

/// The optional function that `from` passes each item through, with its `this`.
#[derive(Clone, Copy)]
pub struct Mapper(Option<Value>, Value);

impl Mapper {
    pub fn new(vm: &mut Vm, args: Args) -> JsResult<Mapper> {
        let function = args.get(1).defined().map(|function| vm.require_callable(function)).transpose()?;
        Ok(Mapper(function, args.get(2)))
    }

    #[inline]
    pub fn apply(self, vm: &mut Vm, item: Value, index: u64) -> JsResult {
        self.0.map_or(Ok(item), |function| vm.call(function, self.1, &[item, index.into()]))
    }
}

pub fn from(vm: &mut Vm, args: Args) -> JsResult {
    let (items, mapper) = (args.get(0), Mapper::new(vm, args)?);
    let is_plain_copy = mapper.0.is_none() && args.this() == vm.state::<Standard>().constructor;
    if is_plain_copy && let Some(dense) = plain_elements(vm, items).filter(|dense| !dense.has_holes()) {
        return Ok(vm.new_array_of_kind(dense.kind, dense).into());
    }
    let store = |vm: &mut Vm, array: Object, item, index| {
        let value = mapper.apply(vm, item, index)?;
        array.create_data_property(vm, index, value)
    };
    let Some(method) = vm.get_method(items, vm.symbols.iterator)? else {
        let (source, length) = ArrayLike::open(vm, items)?;
        let array = new_array_with(vm, args.this(), Some(length))?;
        (0..length).try_for_each(|index| get(vm, source, index).and_then(|item| store(vm, array, item, index)))?;
        return set_length(vm, array, length).map(|()| array.into());
    };
    if is_plain_copy {
        return Iter::from_method(vm, items, method).and_then(|iterator| to_array(vm, iterator)).map(Value::from);
    }
    let array = new_array_with(vm, args.this(), None)?;
    let (iterator, mut length) = (Iter::from_method(vm, items, method)?, 0);
    while let Some(item) = iterator.step_value(vm)? {
        store(vm, array, item, length).map_err(|thrown| close_after(vm, iterator.object, thrown))?;
        length += 1;
    }
    set_length(vm, array, length).map(|()| array.into())
}

/// For `fromAsync`: an async iterator over the argument, or `undefined` if that is not iterable.
pub fn async_iterator_of(vm: &mut Vm, args: Args) -> JsResult {
    let items = args.get(0);
    if let Some(method) = vm.get_method(items, vm.symbols.async_iterator)? {
        let iterator = vm.call(method, items, &[])?;
        return vm.require_object(iterator).map(Value::from);
    }
    let Some(method) = vm.get_method(items, vm.symbols.iterator)? else { return Ok(Value::UNDEFINED) };
    Iter::from_method(vm, items, method).map(|iterator| async_from_sync(vm, iterator))
}
