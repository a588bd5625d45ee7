//! The methods of typed arrays that call a function for each element.

use gearbox_vm::{Args, JsResult, List, TypedArray, Value, Vm};

use super::construct::new_like;
use super::require_valid;
use crate::collections::sequence::position;

pub const FORWARDS: bool = false;
pub const BACKWARDS: bool = true;

/// The receiver, callback and `thisArg` of one call.
#[derive(Clone, Copy)]
struct Visit {
    array: TypedArray,
    /// As it was at the start. Elements that have gone since then read as `undefined`.
    length: usize,
    callback: Value,
    this: Value,
}

impl Visit {
    fn new(vm: &mut Vm, args: Args) -> JsResult<Visit> {
        let array = require_valid(vm, args.this())?;
        Ok(Visit { array, length: array.len(), callback: vm.require_callable(args.get(0))?, this: args.get(1) })
    }

    fn indices(self, backwards: bool) -> impl Iterator<Item = usize> {
        (0..self.length).map(move |step| if backwards { self.length - 1 - step } else { step })
    }

    /// The element, and what the callback makes of it.
    #[inline(always)]
    fn call(self, vm: &mut Vm, index: usize) -> JsResult<(Value, Value)> {
        let value = self.array.get(vm, index).unwrap_or_default();
        Ok((value, vm.call(self.callback, self.this, &[value, index.into(), self.array.into()])?))
    }
}

/// An index and its element.
type Found = Option<(usize, Value)>;

/// The first element for which the callback's answer is as `wanted`.
pub fn find(vm: &mut Vm, args: Args, backwards: bool, wanted: bool) -> JsResult<Found> {
    let visit = Visit::new(vm, args)?;
    for index in visit.indices(backwards) {
        let (value, answer) = visit.call(vm, index)?;
        if answer.is_truthy() == wanted {
            return Ok(Some((index, value)));
        }
    }
    Ok(None)
}

pub fn found_value(found: Found) -> Value {
    found.map_or(Value::UNDEFINED, |(_, value)| value)
}

pub fn found_index(found: Found) -> Value {
    position(found.map(|(index, _)| index as u64))
}

pub fn for_each(vm: &mut Vm, args: Args) -> JsResult {
    let visit = Visit::new(vm, args)?;
    (0..visit.length).try_for_each(|index| visit.call(vm, index).map(drop)).map(|()| Value::UNDEFINED)
}

pub fn map(vm: &mut Vm, args: Args) -> JsResult {
    let visit = Visit::new(vm, args)?;
    let result = new_like(vm, visit.array, visit.length)?;
    for index in 0..visit.length {
        let (_, mapped) = visit.call(vm, index)?;
        result.set(vm, index, mapped)?;
    }
    Ok(result.into())
}

pub fn filter(vm: &mut Vm, args: Args) -> JsResult {
    let (visit, mut kept) = (Visit::new(vm, args)?, List::new());
    for index in 0..visit.length {
        let (value, answer) = visit.call(vm, index)?;
        if answer.is_truthy() {
            kept.push(vm, value);
        }
    }
    let result = new_like(vm, visit.array, kept.len())?;
    super::bulk::store_all(vm, result, &kept)
}

pub fn reduce(vm: &mut Vm, args: Args, backwards: bool) -> JsResult {
    let visit @ Visit { array, callback, .. } = Visit::new(vm, args)?;
    let mut indices = visit.indices(backwards);
    let first = args.values().get(1).copied().or_else(|| array.get(vm, indices.next()?));
    let first = first.ok_or_else(|| vm.type_error("Reduce of empty array with no initial value"))?;
    indices.try_fold(first, |result, index| {
        let value = array.get(vm, index).unwrap_or_default();
        vm.call(callback, Value::UNDEFINED, &[result, value, index.into(), array.into()])
    })
}
