//! Sorting and reversing.

use gearbox_vm::{Args, JsResult, List, Units, Value, Vm};

use super::copy::{build, dense_copy};
use super::{ArrayLike, dense_array, set_or_delete};
use crate::collections::sequence::{Sequence, element, get};
use crate::collections::sort::{comparator_argument, merge_sort, sort_by_comparator};

pub fn reverse(vm: &mut Vm, args: Args) -> JsResult {
    if let Some(array) = dense_array(vm, args.this()) {
        array.reverse();
        return Ok(array.into());
    }
    let (object, length) = ArrayLike::open(vm, args.this())?;
    for (lower, upper) in (0..length / 2).zip((0..length).rev()) {
        let (first, second) = (element(vm, object, lower)?, element(vm, object, upper)?);
        if first.or(second).is_some() {
            set_or_delete(vm, object, lower, second)?;
            set_or_delete(vm, object, upper, first)?;
        }
    }
    Ok(object.into())
}

pub fn to_reversed(vm: &mut Vm, args: Args) -> JsResult {
    let (object, length) = ArrayLike::open(vm, args.this())?;
    if let Some(copy) = dense_copy(vm, object, length) {
        copy.reverse();
        return Ok(copy.into());
    }
    Ok(build(vm, length, |vm, index| get(vm, object, length - 1 - index))?.into())
}

/// A number that orders texts as their first units do. It ends with the first unit that does not fit below 255.
fn sort_prefix(text: Units) -> u64 {
    let mut bytes = [0; 8];
    for (byte, unit) in bytes.iter_mut().zip(text.iter()) {
        *byte = unit.min(255) as u8;
        if unit >= 255 {
            break;
        }
    }
    u64::from_be_bytes(bytes)
}

/// Sorts by each value's string, which is made once.
fn sort_by_text(vm: &mut Vm, values: &mut [Value]) -> JsResult<()> {
    let mut keyed = List::with_capacity(vm, values.len());
    for &value in values.iter() {
        let text = vm.to_string(value)?;
        let prefix = sort_prefix(text.units(vm));
        keyed.push(vm, (prefix, text, value));
    }
    merge_sort(vm, &mut keyed, |vm, a, b| Ok(if a.0 == b.0 { a.1.units(vm) < b.1.units(vm) } else { a.0 < b.0 }))?;
    values.iter_mut().zip(keyed.iter()).for_each(|(place, &(.., value))| *place = value);
    Ok(())
}

/// Gives `write` the elements that `read` finds, in order and with `undefined` last. Says how many there were.
fn sort_into(
    vm: &mut Vm,
    length: u64,
    comparator: Option<Value>,
    read: impl Fn(&mut Vm, u64) -> JsResult<Option<Value>>,
    write: impl Fn(&mut Vm, u64, Value) -> JsResult<()>,
) -> JsResult<u64> {
    let (mut values, mut count) = (List::new(), 0);
    for index in 0..length {
        let Some(value) = read(vm, index)? else { continue };
        value.defined().into_iter().for_each(|value| values.push(vm, value));
        count += 1;
    }
    match comparator {
        Some(comparator) => sort_by_comparator(vm, &mut values, comparator)?,
        None if values.len() > 1 => sort_by_text(vm, &mut values)?,
        None => {}
    }
    (0..count).try_for_each(|index| write(vm, index, values.get(index as usize).copied().unwrap_or_default()))?;
    Ok(count)
}

pub fn sort(vm: &mut Vm, args: Args) -> JsResult {
    let comparator = comparator_argument(vm, args.get(0))?;
    let (object, length) = ArrayLike::open(vm, args.this())?;
    if length <= 1 {
        return Ok(object.into());
    }
    let read = |vm: &mut Vm, index| element(vm, object, index);
    let count = sort_into(vm, length, comparator, read, |vm, index, value| object.set(vm, index, value))?;
    (count..length).try_for_each(|index| object.delete_or_throw(vm, index)).map(|()| object.into())
}

pub fn to_sorted(vm: &mut Vm, args: Args) -> JsResult {
    let comparator = comparator_argument(vm, args.get(0))?;
    let (object, length) = ArrayLike::open(vm, args.this())?;
    let copy = vm.new_array_to_fill(length)?.object();
    let read = |vm: &mut Vm, index| get(vm, object, index).map(Some);
    sort_into(vm, length, comparator, read, |vm, index, value| copy.create_data_property(vm, index, value))?;
    Ok(copy.into())
}
