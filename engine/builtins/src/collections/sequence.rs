//! The methods that arrays and typed arrays share.

use gearbox_vm::{Args, Dense, JsResult, Key, Object, StringBuilder, Units, Value, Vm, trace_fields};

/// How a family of methods reads its receiver.
pub trait Sequence {
    /// The receiver as an object that these methods accept.
    fn object(vm: &mut Vm, this: Value) -> JsResult<Object>;

    fn length(vm: &mut Vm, object: Object) -> JsResult<u64>;

    #[inline(always)]
    fn open(vm: &mut Vm, this: Value) -> JsResult<(Object, u64)> {
        let object = Self::object(vm, this)?;
        Ok((object, Self::length(vm, object)?))
    }
}

/// Whether a hole in `object` is only a hole, because nothing that it inherits from has elements.
#[inline(always)]
pub fn inherits_no_elements(vm: &Vm, object: Object) -> bool {
    let prototype = |object: &Object| object.shape().prototype;
    vm.holes_are_undefined() || !std::iter::successors(prototype(&object), prototype).any(Object::may_have_elements)
}

/// The first `length` elements, if reading them needs no lookup.
#[inline(always)]
pub fn dense_elements<'a>(vm: &Vm, object: Object, length: u64) -> Option<Dense<'a>> {
    let dense = object.dense().filter(|dense| length <= dense.len() as u64 && inherits_no_elements(vm, object))?;
    Some(dense.slice(0..length as usize))
}

/// `object[index]`
#[inline(always)]
pub fn get(vm: &mut Vm, object: Object, index: u64) -> JsResult {
    match object.as_typed_array() {
        Some(array) => Ok(array.get(vm, index as usize).unwrap_or_default()),
        None => object.get(vm, index),
    }
}

/// `object[index]`, unless that is a hole.
#[inline]
pub fn element(vm: &mut Vm, object: Object, index: u64) -> JsResult<Option<Value>> {
    // Past the last array index, a key is a name like any other.
    let dense = object.dense().filter(|_| index <= Key::MAX_INDEX.into());
    match (dense.map(|dense| dense.get(index as usize)), object.as_typed_array()) {
        (Some(found), _) if found.is_some() || vm.holes_are_undefined() => Ok(found),
        (_, Some(array)) => Ok(array.get(vm, index as usize)),
        _ => object.has(vm, index)?.then(|| object.get(vm, index)).transpose(),
    }
}

/// A whole number as an index, counted from the end if negative.
pub fn index_from_either_end(relative: f64, length: u64) -> Option<u64> {
    let index = if relative < 0.0 { relative + length as f64 } else { relative };
    (0.0..length as f64).contains(&index).then_some(index as u64)
}

/// The range that two arguments select, as in `slice`.
#[inline]
pub fn relative_range(vm: &mut Vm, [start, end]: [Value; 2], length: u64) -> JsResult<std::ops::Range<u64>> {
    let start = vm.to_relative_index(start, length, 0)?;
    Ok(start..vm.to_relative_index(end, length, length)?.max(start))
}

/// Where `copyWithin` writes, and the range that it reads.
pub fn copy_within_arguments(vm: &mut Vm, args: Args, length: u64) -> JsResult<(u64, std::ops::Range<u64>)> {
    let target = vm.to_relative_index(args.get(0), length, 0)?;
    let source = relative_range(vm, [args.get(1), args.get(2)], length)?;
    Ok((target, source.start..source.end.min(source.start + length - target)))
}

pub fn at<S: Sequence>(vm: &mut Vm, args: Args) -> JsResult {
    let (object, length) = S::open(vm, args.this())?;
    let index = index_from_either_end(vm.to_integer(args.get(0))?, length);
    index.map_or(Ok(Value::UNDEFINED), |index| get(vm, object, index))
}

/// The first of `indices` whose element is `=== wanted`.
#[inline(always)]
fn search(
    vm: &mut Vm,
    object: Object,
    length: u64,
    mut indices: impl Iterator<Item = u64>,
    wanted: Value,
) -> JsResult<Option<u64>> {
    if let Some(dense) = dense_elements(vm, object, length) {
        let at = |index: u64| dense.get(index as usize);
        return Ok(match wanted.as_number() {
            Some(number) => indices.find(|&index| at(index).and_then(Value::as_number) == Some(number)),
            None if wanted.is_string() || wanted.as_bigint().is_some() => {
                indices.find(|&index| at(index).is_some_and(|value| vm.strict_equals(value, wanted)))
            }
            None => indices.find(|&index| at(index) == Some(wanted)),
        });
    }
    if let Some(array) = object.as_typed_array().filter(|array| !array.kind().is_bigint()) {
        let (kind, Some(number)) = (array.kind(), wanted.as_number()) else { return Ok(None) };
        let at = |index: u64| kind.number_from_raw(array.raw(index as usize)?).as_number();
        return Ok(indices.find(|&index| at(index) == Some(number)));
    }
    for index in indices {
        if element(vm, object, index)?.is_some_and(|value| vm.strict_equals(value, wanted)) {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// As [`search`], forwards from `start`.
#[inline(always)]
fn search_from(vm: &mut Vm, object: Object, length: u64, start: u64, wanted: Value) -> JsResult<Option<u64>> {
    let dense = dense_elements(vm, object, length).filter(|_| wanted.as_bigint().is_none());
    let Some(rest) = dense.map(|dense| dense.slice(start as usize..dense.len())) else {
        return search(vm, object, length, start..length, wanted);
    };
    let found = match (wanted.as_number(), wanted.as_string()) {
        (Some(number), _) => rest.position_of_number(number),
        (_, Some(text)) => rest.iter().position(|item| {
            item.as_string().filter(|item| item.len() == text.len()).is_some_and(|item| vm.strings_equal(item, text))
        }),
        _ => rest.position_of(wanted),
    };
    Ok(found.map(|index| start + index as u64))
}

/// An index, or -1.
pub fn position(found: Option<u64>) -> Value {
    found.map_or(Value::int(-1), Value::from)
}

#[inline(always)]
fn search_start(vm: &mut Vm, args: Args, length: u64) -> JsResult<u64> {
    if length == 0 { Ok(0) } else { vm.to_relative_index(args.get(1), length, 0) }
}

pub fn index_of<S: Sequence>(vm: &mut Vm, args: Args) -> JsResult {
    let (object, length) = S::open(vm, args.this())?;
    let start = search_start(vm, args, length)?;
    search_from(vm, object, length, start, args.get(0)).map(position)
}

pub fn last_index_of<S: Sequence>(vm: &mut Vm, args: Args) -> JsResult {
    let (object, length) = S::open(vm, args.this())?;
    let last = if args.count() > 1 && length > 0 { vm.to_integer(args.get(1))? } else { -1.0 };
    let end = if last < 0.0 { last + 1.0 + length as f64 } else { last + 1.0 };
    search(vm, object, length, (0..length.min(end as u64)).rev(), args.get(0)).map(position)
}

pub fn includes<S: Sequence>(vm: &mut Vm, args: Args) -> JsResult {
    let ((object, length), wanted) = (S::open(vm, args.this())?, args.get(0));
    let start = search_start(vm, args, length)?;
    // Only `undefined` and NaN are found here and not by `indexOf`, and only a proxy sees the difference in lookups.
    let is_unobserved = object.as_typed_array().is_some() || dense_elements(vm, object, length).is_some();
    if is_unobserved && !wanted.is_undefined() && !wanted.as_number().is_some_and(f64::is_nan) {
        return Ok(search_from(vm, object, length, start, wanted)?.is_some().into());
    }
    for index in start..length {
        let value = get(vm, object, index)?;
        if vm.same_value_zero(value, wanted) {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

/// The objects that are being joined. One that contains itself adds nothing, as in other engines.
#[derive(Default)]
struct Joining(Vec<Object>);

trace_fields!(Joining { 0 });

fn join_with(
    vm: &mut Vm,
    (object, length): (Object, u64),
    separator: Units,
    convert: impl Fn(&mut Vm, Value) -> JsResult,
) -> JsResult {
    if length.saturating_sub(1).saturating_mul(separator.len() as u64) > gearbox_vm::MAX_STRING_LENGTH as u64 {
        return Err(vm.string_too_long());
    }
    let joining = &mut vm.state::<Joining>().0;
    if joining.contains(&object) {
        return Ok(vm.empty_string().into());
    }
    joining.push(object);
    let mut text = StringBuilder::new();
    let outcome = (0..length).try_for_each(|index| {
        if index > 0 {
            text.push(separator);
        }
        let value = get(vm, object, index)?;
        if !value.is_nullish() {
            let value = convert(vm, value)?;
            match value.as_int() {
                Some(int) => text.push(Units::Latin1(itoa::Buffer::new().format(int).as_bytes())),
                None => text.push(vm.to_string(value)?.units(vm)),
            }
        }
        if text.is_too_long() { Err(vm.string_too_long()) } else { Ok(()) }
    });
    vm.state::<Joining>().0.pop();
    outcome.and_then(|()| Ok(text.finish(vm)?.into()))
}

const COMMA: Units = Units::Latin1(b",");

pub fn join<S: Sequence>(vm: &mut Vm, args: Args) -> JsResult {
    let receiver = S::open(vm, args.this())?;
    let separator = if args.get(0).is_undefined() { COMMA } else { vm.to_string(args.get(0))?.units(vm) };
    join_with(vm, receiver, separator, |_, value| Ok(value))
}

pub fn to_locale_string<S: Sequence>(vm: &mut Vm, args: Args) -> JsResult {
    let receiver = S::open(vm, args.this())?;
    join_with(vm, receiver, COMMA, |vm, value| vm.invoke(value, "toLocaleString", &[]))
}
