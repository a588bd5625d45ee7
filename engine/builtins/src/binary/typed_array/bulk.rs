//! The methods of typed arrays that copy, fill and reorder many elements at once.

use gearbox_vm::{Args, ElementKind, JsResult, List, Object, TypedArray, Value, Vm};

use super::construct::{allocate, new_like, view_like};
use super::{require, require_valid};
use crate::binary::buffer::copy_prefix;
use crate::collections::sequence::{copy_within_arguments, index_from_either_end, relative_range};
use crate::collections::sort::{comparator_argument, sort_by_comparator};

/// Evaluates `$body` with `$elements` bound to a slice of byte arrays, and `$word` to the integer of their size.
macro_rules! with_elements {
    ($array:expr, |$elements:ident: $word:ident| $body:expr) => {
        with_elements!($array, $elements, $word, $body, 1 => u8, 2 => u16, 4 => u32, _ => u64)
    };
    ($array:expr, $elements:ident, $word:ident, $body:expr, $($size:pat => $type:ty),*) => {
        match $array.kind().byte_size() {$(
            $size => {
                type $word = $type;
                let ($elements, _) = $array.bytes().as_chunks_mut::<{ size_of::<$word>() }>();
                $body
            }
        )*}
    };
}

/// Evaluates `$body` with `$number` bound to the Rust type of a kind's elements, if there is one.
macro_rules! with_number_type {
    ($kind:expr, |$number:ident| $body:block, else $other:block) => {
        with_number_type!($kind, $number, $body, $other, Int8Array i8, Uint8Array u8, Uint8ClampedArray u8, Int16Array i16,
            Uint16Array u16, Int32Array i32, Uint32Array u32, Float32Array f32, Float64Array f64)
    };
    ($kind:expr, $number:ident, $body:block, $other:block, $($name:ident $type:ty),*) => {
        match $kind {
            $(ElementKind::$name => {
                type $number = $type;
                $body
            })*
            _ => $other,
        }
    };
}

fn store<const SIZE: usize>(bytes: &mut [u8], elements: impl Iterator<Item = [u8; SIZE]>) {
    bytes.as_chunks_mut().0.iter_mut().zip(elements).for_each(|(place, element)| *place = element);
}

fn is_float(kind: ElementKind) -> bool {
    matches!(kind, ElementKind::Float16Array | ElementKind::Float32Array | ElementKind::Float64Array)
}

pub fn require_same_content(vm: &mut Vm, a: TypedArray, b: TypedArray) -> JsResult<()> {
    let is_same = a.kind().is_bigint() == b.kind().is_bigint();
    if is_same { Ok(()) } else { Err(vm.type_error("Cannot mix typed arrays of BigInts and of numbers")) }
}

/// Stores `values` from the start of `array`, and returns that.
pub fn store_all(vm: &mut Vm, array: TypedArray, values: &[Value]) -> JsResult {
    values.iter().enumerate().try_for_each(|(index, &value)| array.set(vm, index, value)).map(|()| array.into())
}

/// A copy of `this` with a buffer of its own, of the standard class.
pub fn duplicate(vm: &mut Vm, this: Value) -> JsResult<TypedArray> {
    let array = require_valid(vm, this)?;
    let copy = allocate(vm, array.kind(), array.len())?;
    copy.bytes().copy_from_slice(array.bytes());
    Ok(copy)
}

/// Stores all of `source` in `target`, which must have room, from `start` on. They may overlap.
pub fn copy_from_typed(vm: &mut Vm, mut source: TypedArray, target: TypedArray, start: usize) -> JsResult<()> {
    require_same_content(vm, source, target)?;
    let (from, to) = (source.kind(), target.kind());
    let wraps = !is_float(from) && !is_float(to) && to != ElementKind::Uint8ClampedArray;
    if from == to || (wraps && from.byte_size() == to.byte_size()) {
        let (offset, count) = (start * to.byte_size(), source.bytes().len());
        if source.buffer == target.buffer {
            target
                .buffer
                .bytes()
                .copy_within(source.byte_offset..source.byte_offset + count, target.byte_offset + offset);
        } else {
            target.bytes()[offset..][..count].copy_from_slice(source.bytes());
        }
        return Ok(());
    }
    if source.buffer == target.buffer {
        source = duplicate(vm, source.into())?;
    }
    with_number_type!(from, |Number| {
        let elements = source.bytes().as_chunks().0.iter();
        store_numbers(target, start, elements.map(|&bytes| Number::from_ne_bytes(bytes)));
    }, else {
        let read = |index| from.number_from_raw(source.raw(index).unwrap_or(0)).as_number().unwrap_or(f64::NAN);
        store_numbers(target, start, (0..source.len()).map(read));
    });
    Ok(())
}

/// Each pair of kinds gets a loop of its own, which can use vector instructions.
fn store_numbers(target: TypedArray, start: usize, numbers: impl Iterator<Item: Into<f64>>) {
    let (kind, numbers) = (target.kind(), numbers.map(Into::into));
    let bytes = &mut target.bytes()[start * kind.byte_size()..];
    match kind {
        ElementKind::Float32Array => store(bytes, numbers.map(|number| (number as f32).to_ne_bytes())),
        ElementKind::Float64Array => store(bytes, numbers.map(f64::to_ne_bytes)),
        _ => {
            (start..).zip(numbers).for_each(|(index, it)| target.set_raw(index, kind.number_to_raw(Value::double(it))))
        }
    }
}

pub fn copy_from_array_like(
    vm: &mut Vm,
    source: Object,
    length: u64,
    target: TypedArray,
    start: usize,
) -> JsResult<()> {
    let kind = target.kind();
    (0..length).try_for_each(|index| {
        let value = source.get(vm, index)?;
        if value.is_number() && !kind.is_bigint() {
            target.set_raw(start + index as usize, kind.number_to_raw(value));
            return Ok(());
        }
        target.set(vm, start + index as usize, value)
    })
}

pub fn set(vm: &mut Vm, args: Args) -> JsResult {
    let target = require(vm, args.this())?;
    let start = vm.to_integer(args.get(1))?;
    let refuse = |vm: &mut Vm| Err(vm.range_error("The source does not fit at this offset"));
    if start < 0.0 {
        return refuse(vm);
    }
    let room = require_valid(vm, args.this())?.len() as f64 - start;
    let source = vm.to_object(args.get(0))?;
    let typed = source.as_typed_array().map(|typed| require_valid(vm, typed.into())).transpose()?;
    let length = typed.map_or_else(|| source.length(vm), |typed| Ok(typed.len() as u64))?;
    match typed {
        _ if length as f64 > room => return refuse(vm),
        Some(typed) => copy_from_typed(vm, typed, target, start as usize)?,
        None => copy_from_array_like(vm, source, length, target, start as usize)?,
    }
    Ok(Value::UNDEFINED)
}

pub fn fill(vm: &mut Vm, args: Args) -> JsResult {
    let array = require_valid(vm, args.this())?;
    let (length, raw) = (array.len() as u64, array.kind().value_to_raw(vm, args.get(0))?);
    let range = relative_range(vm, [args.get(1), args.get(2)], length)?;
    let end = require_valid(vm, args.this())?.len().min(range.end as usize);
    let range = end.min(range.start as usize)..end;
    with_elements!(array, |elements: Word| elements[range].fill((raw as Word).to_ne_bytes()));
    Ok(array.into())
}

pub fn copy_within(vm: &mut Vm, args: Args) -> JsResult {
    let array = require_valid(vm, args.this())?;
    let (target, source) = copy_within_arguments(vm, args, array.len() as u64)?;
    if !source.is_empty() {
        let room = (require_valid(vm, args.this())?.len() as u64).saturating_sub(target.max(source.start));
        let [from, to, count] = [source.start, target, room.min(source.end - source.start)]
            .map(|elements| elements as usize * array.kind().byte_size());
        if count > 0 {
            array.bytes().copy_within(from..from + count, to);
        }
    }
    Ok(array.into())
}

pub fn slice(vm: &mut Vm, args: Args) -> JsResult {
    let array = require_valid(vm, args.this())?;
    let range = relative_range(vm, [args.get(0), args.get(1)], array.len() as u64)?;
    let (start, end) = (range.start as usize, range.end as usize);
    let copy = new_like(vm, array, end - start)?;
    let end = if start < end { require_valid(vm, args.this())?.len().min(end) } else { end };
    if start < end && copy.kind() == array.kind() && copy.buffer != array.buffer {
        let size = array.kind().byte_size();
        copy_prefix(&array.bytes()[start * size..end * size], copy.bytes());
        return Ok(copy.into());
    }
    for index in start..end {
        match array.raw(index) {
            Some(raw) if copy.kind() == array.kind() => copy.set_raw(index - start, raw),
            _ => array.get(vm, index).map_or(Ok(()), |value| copy.set(vm, index - start, value))?,
        }
    }
    Ok(copy.into())
}

pub fn subarray(vm: &mut Vm, args: Args) -> JsResult {
    let array = require(vm, args.this())?;
    let range = relative_range(vm, [args.get(0), args.get(1)], array.len() as u64)?;
    let offset = array.byte_offset as u64 + range.start * array.kind().byte_size() as u64;
    let is_fixed = array.fixed_length.is_some() || !args.get(1).is_undefined();
    Ok(view_like(vm, array, offset, is_fixed.then_some(range.end - range.start))?.into())
}

pub fn with(vm: &mut Vm, args: Args) -> JsResult {
    let array = require_valid(vm, args.this())?;
    let (length, relative) = (array.len(), vm.to_integer(args.get(0))?);
    let raw = array.kind().value_to_raw(vm, args.get(1))?;
    let absolute = if relative < 0.0 { index_from_either_end(relative, length as u64) } else { Some(relative as u64) };
    let Some(changed) = absolute.map(|index| index as usize).filter(|&index| index < array.len()) else {
        return Err(vm.range_error(format!("Invalid typed array index: {relative}")));
    };
    let copy = allocate(vm, array.kind(), length)?;
    copy_prefix(array.bytes(), copy.bytes());
    (array.len()..length).try_for_each(|lost| copy.set(vm, lost, Value::UNDEFINED))?;
    copy.set_raw(changed, raw);
    Ok(copy.into())
}

pub fn reverse(array: TypedArray) -> Value {
    with_elements!(array, |elements: Word| elements.reverse());
    array.into()
}

/// Sorts the bits of the elements as unsigned integers, after flipping those that make that the order of the numbers.
fn sort_numerically(array: TypedArray) {
    use ElementKind::*;
    let kind = array.kind();
    let is_signed = is_float(kind) || matches!(kind, Int8Array | Int16Array | Int32Array | BigInt64Array);
    if is_float(kind) {
        // A NaN goes last, which one with the sign bit would not.
        let is_nan = |raw| kind.number_from_raw(raw) == Value::NAN;
        let nans = (0..array.len()).filter(|&index| array.raw(index).is_some_and(is_nan));
        nans.for_each(|index| array.set_raw(index, kind.number_to_raw(Value::NAN)));
    }
    with_elements!(array, |elements: Word| {
        let sign = Word::from(is_signed) << (Word::BITS - 1);
        let magnitude = if is_float(kind) { !sign } else { 0 };
        let flip_if_negative = |word: Word| if word & sign == 0 { word } else { word ^ magnitude };
        let mut keys: Vec<_> =
            elements.iter().map(|&bytes| flip_if_negative(Word::from_ne_bytes(bytes)) ^ sign).collect();
        keys.sort_unstable();
        elements.iter_mut().zip(keys).for_each(|(bytes, key)| *bytes = flip_if_negative(key ^ sign).to_ne_bytes());
    });
}

/// Sorts the array that `subject` makes of the receiver.
pub fn sort(vm: &mut Vm, args: Args, subject: fn(&mut Vm, Value) -> JsResult<TypedArray>) -> JsResult {
    let (comparator, array) = (comparator_argument(vm, args.get(0))?, subject(vm, args.this())?);
    let Some(comparator) = comparator else {
        sort_numerically(array);
        return Ok(array.into());
    };
    let mut values = List::with_capacity(vm, array.len());
    while let Some(value) = array.get(vm, values.len()) {
        values.push(vm, value);
    }
    sort_by_comparator(vm, &mut values, comparator)?;
    store_all(vm, array, &values)
}
