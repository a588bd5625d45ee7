//! The methods that add, remove and overwrite elements.

use std::ops::Range;

use gearbox_vm::{Args, Array, Dense, JsResult, Object, Value, Vm};

use super::copy::copy_range;
use super::{ArrayLike, check_length, dense_array, dense_array_of_length, set_length, set_or_delete};
use crate::collections::sequence::{Sequence, copy_within_arguments, element, relative_range};

/// Copies the elements in `source` to `target`, holes included, in an order that overwrites none before it is read.
fn move_elements(vm: &mut Vm, object: Object, source: Range<u64>, target: u64, backwards: bool) -> JsResult<()> {
    let count = source.end - source.start;
    (0..count).map(|step| if backwards { count - 1 - step } else { step }).try_for_each(|offset| {
        let value = element(vm, object, source.start + offset)?;
        set_or_delete(vm, object, target + offset, value)
    })
}

/// Replaces the elements in `range` with `items`, moves the rest, and returns the new length.
fn replace_range(vm: &mut Vm, (object, length): (Object, u64), range: Range<u64>, items: &[Value]) -> JsResult {
    let items_end = range.start + items.len() as u64;
    let new_length = check_length(vm, items_end + (length - range.end))?;
    if let Some(array) = dense_array_of_length(vm, object, length)
        && array.splice(vm, range.start as usize..range.end as usize, Dense::of_values(items))
    {
        return Ok(new_length.into());
    }
    if new_length != length {
        move_elements(vm, object, range.end..length, items_end, new_length > length)?;
        (new_length..length).rev().try_for_each(|index| object.delete_or_throw(vm, index))?;
    }
    (range.start..).zip(items).try_for_each(|(index, &item)| object.set(vm, index, item))?;
    set_length(vm, object, new_length).map(|()| new_length.into())
}

pub fn push(vm: &mut Vm, args: Args) -> JsResult {
    if let (Some(array), &[item]) = (dense_array(vm, args.this()), args.values()) {
        array.push(vm, item);
        return Ok(array.len().into());
    }
    let (object, length) = ArrayLike::open(vm, args.this())?;
    replace_range(vm, (object, length), length..length, args.values())
}

pub fn unshift(vm: &mut Vm, args: Args) -> JsResult {
    let receiver = ArrayLike::open(vm, args.this())?;
    replace_range(vm, receiver, 0..0, args.values())
}

/// Takes out the first or the last element.
#[inline(always)]
fn remove_end(vm: &mut Vm, this: Value, is_last: bool) -> JsResult {
    let (object, length) = ArrayLike::open(vm, this)?;
    let Some(last) = length.checked_sub(1) else { return set_length(vm, object, 0).map(|()| Value::UNDEFINED) };
    let index = if is_last { last } else { 0 };
    let value = object.get(vm, index)?;
    match dense_array_of_length(vm, object, length) {
        Some(array) if is_last => _ = array.set_length(vm, last as u32),
        _ => _ = replace_range(vm, (object, length), index..index + 1, &[])?,
    }
    Ok(value)
}

pub fn pop(vm: &mut Vm, args: Args) -> JsResult {
    let popped = args.this().as_object().and_then(Object::as_dense_array).and_then(Array::pop);
    popped.map_or_else(|| remove_end(vm, args.this(), true), Ok)
}

pub fn shift(vm: &mut Vm, args: Args) -> JsResult {
    remove_end(vm, args.this(), false)
}

/// The range that `splice` and `toSpliced` remove.
pub fn spliced_range(vm: &mut Vm, args: Args, length: u64) -> JsResult<Range<u64>> {
    let start = vm.to_relative_index(args.get(0), length, 0)?;
    let wanted = if args.count() == 1 { u64::MAX } else { vm.to_integer(args.get(1))? as u64 };
    let count = wanted.min(length - start);
    check_length(vm, length - count + args.rest(2).len() as u64)?;
    Ok(start..start + count)
}

pub fn splice(vm: &mut Vm, args: Args) -> JsResult {
    let (object, length) = ArrayLike::open(vm, args.this())?;
    let range = spliced_range(vm, args, length)?;
    let removed = copy_range(vm, object, range.clone())?;
    replace_range(vm, (object, length), range, args.rest(2))?;
    Ok(removed.into())
}

pub fn fill(vm: &mut Vm, args: Args) -> JsResult {
    let (object, length) = ArrayLike::open(vm, args.this())?;
    let mut range = relative_range(vm, [args.get(1), args.get(2)], length)?;
    match dense_array_of_length(vm, object, length) {
        Some(array) => array.fill(vm, range.start as usize..range.end as usize, args.get(0)),
        None => range.try_for_each(|index| object.set(vm, index, args.get(0)))?,
    }
    Ok(object.into())
}

pub fn copy_within(vm: &mut Vm, args: Args) -> JsResult {
    let (object, length) = ArrayLike::open(vm, args.this())?;
    let (target, source) = copy_within_arguments(vm, args, length)?;
    let overlaps = source.start < target && target < source.end;
    move_elements(vm, object, source, target, overlaps)?;
    Ok(object.into())
}
