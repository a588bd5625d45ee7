//! The methods that make a new array from the elements of others.

use std::ops::Range;

use gearbox_vm::{Args, Array, Dense, JsResult, Object, Value, Vm};

use super::change::spliced_range;
use super::construct::{new_array_like, new_array_with, species};
use super::{ArrayLike, check_length, dense_array_of_length, set_length};
use crate::collections::sequence::{Sequence, dense_elements, element, get, index_from_either_end, relative_range};
use crate::fundamental::is_array;

/// Defines the elements of `source` in `range` on `target`, from `start` on. Holes stay holes.
fn copy_elements(vm: &mut Vm, source: Object, range: Range<u64>, target: Object, start: u64) -> JsResult<()> {
    range.zip(start..).try_for_each(|(from, to)| {
        element(vm, source, from)?.map_or(Ok(()), |value| target.create_data_property(vm, to, value))
    })
}

/// A new array of the same species, with the elements in `range`.
pub fn copy_range(vm: &mut Vm, object: Object, range: Range<u64>) -> JsResult<Object> {
    let (constructor, count) = (species(vm, object)?, range.end - range.start);
    if let (None, Some(dense)) = (constructor, dense_elements(vm, object, range.end)) {
        return Ok(vm.new_array_of_kind(dense.kind, dense.slice(range.start as usize..dense.len())).object());
    }
    let copy = new_array_with(vm, constructor.unwrap_or_default(), Some(count))?;
    copy_elements(vm, object, range, copy, 0)?;
    set_length(vm, copy, count).map(|()| copy)
}

pub fn slice(vm: &mut Vm, args: Args) -> JsResult {
    let (object, length) = ArrayLike::open(vm, args.this())?;
    let range = relative_range(vm, [args.get(0), args.get(1)], length)?;
    Ok(copy_range(vm, object, range)?.into())
}

/// `value`, if `concat` takes its elements instead of the value itself.
fn spreadable(vm: &mut Vm, value: Value) -> JsResult<Option<Object>> {
    let Some(object) = value.as_object() else { return Ok(None) };
    let wish = object.get(vm, vm.symbols.is_concat_spreadable)?;
    Ok((if wish.is_undefined() { is_array(vm, value)? } else { wish.is_truthy() }).then_some(object))
}

pub fn concat(vm: &mut Vm, args: Args) -> JsResult {
    let object = vm.to_object(args.this())?;
    let (result, mut end) = (new_array_like(vm, object, 0)?, 0);
    if let Some(array) = result.as_dense_array() {
        let expected = |item: &Value| item.as_object().and_then(Object::dense).map_or(1, |dense| dense.len());
        array.reserve(vm, expected(&object.into()) + args.values().iter().map(expected).sum::<usize>());
    }
    for item in std::iter::once(object.into()).chain(args.values().iter().copied()) {
        let start = end;
        let Some(source) = spreadable(vm, item)? else {
            end = check_length(vm, start + 1)?;
            result.create_data_property(vm, start, item)?;
            continue;
        };
        let length = source.length(vm)?;
        end = check_length(vm, start + length)?;
        let target = dense_array_of_length(vm, result, start).filter(|_| source != result);
        let both = target.zip(dense_elements(vm, source, length));
        if !both.is_some_and(|(target, dense)| target.splice(vm, start as usize..start as usize, dense)) {
            copy_elements(vm, source, 0..length, result, start)?;
        }
    }
    set_length(vm, result, end).map(|()| result.into())
}

/// A plain array without holes, whose elements `make` gives by index.
pub fn build(vm: &mut Vm, length: u64, mut make: impl FnMut(&mut Vm, u64) -> JsResult) -> JsResult<Array> {
    let array = vm.new_array_to_fill(length)?;
    for index in 0..length {
        let value = make(vm, index)?;
        array.object().create_data_property(vm, index, value)?;
    }
    Ok(array)
}

/// A plain copy of an array whose first `length` elements are all there and can be read with no lookup.
pub fn dense_copy(vm: &mut Vm, object: Object, length: u64) -> Option<Array> {
    let dense = dense_elements(vm, object, length).filter(|dense| !dense.has_holes())?;
    Some(vm.new_array_of_kind(dense.kind, dense))
}

pub fn with(vm: &mut Vm, args: Args) -> JsResult {
    let (object, length) = ArrayLike::open(vm, args.this())?;
    let relative = vm.to_integer(args.get(0))?;
    let changed =
        index_from_either_end(relative, length).ok_or_else(|| vm.range_error(format!("Invalid index: {relative}")))?;
    if let Some(copy) = dense_copy(vm, object, length) {
        copy.object().put_dense(vm, changed as usize, args.get(1));
        return Ok(copy.into());
    }
    Ok(build(vm, length, |vm, index| if index == changed { Ok(args.get(1)) } else { get(vm, object, index) })?.into())
}

pub fn to_spliced(vm: &mut Vm, args: Args) -> JsResult {
    let (object, length) = ArrayLike::open(vm, args.this())?;
    let (range, items) = (spliced_range(vm, args, length)?, args.rest(2));
    if let Some(copy) = dense_copy(vm, object, length)
        && copy.splice(vm, range.start as usize..range.end as usize, Dense::of_values(items))
    {
        return Ok(copy.into());
    }
    let items_end = range.start + items.len() as u64;
    let copy = build(vm, items_end + (length - range.end), |vm, index| match index {
        _ if index < range.start => get(vm, object, index),
        _ if index < items_end => Ok(items[(index - range.start) as usize]),
        _ => get(vm, object, index - items_end + range.end),
    });
    Ok(copy?.into())
}

/// The result of `flat` or `flatMap` so far.
struct Flattened {
    target: Object,
    length: u64,
}

impl Flattened {
    /// Adds `value`, or if it is an array and `depth` is not used up, its elements.
    fn add(&mut self, vm: &mut Vm, value: Value, depth: u64) -> JsResult<()> {
        if depth == 0 || !is_array(vm, value)? {
            self.length = check_length(vm, self.length + 1)?;
            return self.target.create_data_property(vm, self.length - 1, value);
        }
        vm.check_stack()?;
        let (array, length) = ArrayLike::open(vm, value)?;
        self.add_elements(vm, array, length, depth - 1)
    }

    fn add_elements(&mut self, vm: &mut Vm, array: Object, length: u64, depth: u64) -> JsResult<()> {
        (0..length).try_for_each(|index| element(vm, array, index)?.map_or(Ok(()), |value| self.add(vm, value, depth)))
    }
}

pub fn flat(vm: &mut Vm, args: Args) -> JsResult {
    let (object, length) = ArrayLike::open(vm, args.this())?;
    let depth = args.get(0).defined().map_or(Ok(1.0), |depth| vm.to_integer(depth))?;
    let mut result = Flattened { target: new_array_like(vm, object, 0)?, length: 0 };
    result.add_elements(vm, object, length, depth as u64).map(|()| result.target.into())
}

pub fn flat_map(vm: &mut Vm, args: Args) -> JsResult {
    let (object, length) = ArrayLike::open(vm, args.this())?;
    let mapper = vm.require_callable(args.get(0))?;
    let mut result = Flattened { target: new_array_like(vm, object, 0)?, length: 0 };
    for index in 0..length {
        if let Some(value) = element(vm, object, index)? {
            let mapped = vm.call(mapper, args.get(1), &[value, index.into(), object.into()])?;
            result.add(vm, mapped, 1)?;
        }
    }
    Ok(result.target.into())
}
