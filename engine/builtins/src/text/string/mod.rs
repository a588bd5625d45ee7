//! `String`: the constructor, the list of methods, and those that read or cut by position.

mod collate;
mod html;
mod patterns;
mod unicode;

use gearbox_runtime::iteration::{NativeIterator, define_iterator};
use gearbox_vm::{
    Args, HostData, Intrinsic, JsResult, MAX_STRING_LENGTH, Proto, Str, StringBuilder, Units, Value, Vm, trace_fields,
    with_units,
};

use super::regexp::is_regexp;
use super::search::Search;
use super::units::{Unit, code_point_at};

pub fn install(vm: &mut Vm) {
    vm.define_constructor("String", 1, construct, Proto::String)
        .intrinsic("fromCharCode", 1, from_char_code, Intrinsic::StringFromCharCode)
        .method("fromCodePoint", 1, from_code_point)
        .method("raw", 1, raw);
    let iterator = vm.symbols.iterator;
    vm.define(vm.proto(Proto::String))
        .method("at", 1, at)
        .intrinsic("charAt", 1, char_at, Intrinsic::StringCharAt)
        .intrinsic("charCodeAt", 1, char_code_at, Intrinsic::StringCharCodeAt)
        .method("codePointAt", 1, code_point)
        .method("concat", 1, concat)
        .method("endsWith", 1, ends_with)
        .method("includes", 1, includes)
        .method("indexOf", 1, index_of)
        .method("isWellFormed", 0, unicode::is_well_formed)
        .method("lastIndexOf", 1, last_index_of)
        .method("localeCompare", 1, collate::locale_compare)
        .method("match", 1, patterns::match_)
        .method("matchAll", 1, patterns::match_all)
        .method("normalize", 0, unicode::normalize)
        .method("padEnd", 1, |vm, args| pad(vm, args, Side::End))
        .method("padStart", 1, |vm, args| pad(vm, args, Side::Start))
        .method("repeat", 1, repeat)
        .method("replace", 2, patterns::replace)
        .method("replaceAll", 2, patterns::replace_all)
        .method("search", 1, patterns::search)
        .method("slice", 2, slice)
        .method("split", 2, patterns::split)
        .method("startsWith", 1, starts_with)
        .method("substr", 2, substr)
        .method("substring", 2, substring)
        .method("toLocaleLowerCase", 0, unicode::to_lower_case)
        .method("toLocaleUpperCase", 0, unicode::to_upper_case)
        .method("toLowerCase", 0, unicode::to_lower_case)
        .method("toString", 0, value_of)
        .method("toUpperCase", 0, unicode::to_upper_case)
        .method("toWellFormed", 0, unicode::to_well_formed)
        .method("trim", 0, |vm, args| trim(vm, args, None))
        .method("trimEnd", 0, |vm, args| trim(vm, args, Some(Side::End)))
        .method("trimStart", 0, |vm, args| trim(vm, args, Some(Side::Start)))
        .alias("trimLeft", "trimStart")
        .alias("trimRight", "trimEnd")
        .method("valueOf", 0, value_of)
        .method(iterator, 0, iterate);
    html::install(vm);
    define_iterator::<StringIterator>(vm, Proto::StringIterator);
}

/// `this`, unless it is `undefined` or `null`.
#[inline(always)]
fn coercible_this(vm: &mut Vm, args: Args) -> JsResult {
    #[cold]
    fn refuse(vm: &mut Vm, args: Args) -> JsResult {
        let name = args.native().name.to_rust_string();
        Err(vm.type_error(format!("String.prototype.{name} called on null or undefined")))
    }
    if args.this().is_nullish() { refuse(vm, args) } else { Ok(args.this()) }
}

#[inline(always)]
fn this_string(vm: &mut Vm, args: Args) -> JsResult<Str> {
    let this = coercible_this(vm, args)?;
    vm.to_string(this)
}

/// A position in 0 ..= `length`, or `default` for `undefined`.
#[inline(always)]
fn clamped(vm: &mut Vm, value: Value, length: usize, default: usize) -> JsResult<usize> {
    match value.as_int() {
        Some(position) => Ok(length.min(position.max(0) as usize)),
        None if value.is_undefined() => Ok(default),
        None => Ok(length.min(vm.to_integer(value)? as usize)),
    }
}

fn construct(vm: &mut Vm, args: Args) -> JsResult {
    let string = match args.get(0).as_symbol().filter(|_| args.new_target().is_none()) {
        Some(symbol) => crate::fundamental::describe_symbol(vm, symbol)?,
        None if args.count() == 0 => vm.empty_string(),
        None => vm.to_string(args.get(0))?,
    };
    if args.new_target().is_none() {
        return Ok(string.into());
    }
    let prototype = vm.prototype_for(args.new_target(), Proto::String)?;
    Ok(vm.new_wrapper(string.into(), prototype).into())
}

fn from_char_code(vm: &mut Vm, args: Args) -> JsResult {
    if let &[code] = args.values() {
        let unit = vm.to_int32(code)? as u16;
        return Ok(vm.unit_string(unit).into());
    }
    let mut units = Vec::with_capacity(args.count());
    for &code in args.values() {
        units.push(vm.to_int32(code)? as u16);
    }
    Ok(vm.string_from_units(Units::Wide(&units)).into())
}

fn from_code_point(vm: &mut Vm, args: Args) -> JsResult {
    let mut text = StringBuilder::with_capacity(args.count());
    for &code in args.values() {
        let number = vm.to_number(code)?;
        if f64::from(number as u32) != number || number as u32 > char::MAX.into() {
            return Err(vm.range_error(format!("Invalid code point {}", vm.describe(number.into()))));
        }
        text.push_code_point(number as u32);
    }
    Ok(text.finish(vm)?.into())
}

fn raw(vm: &mut Vm, args: Args) -> JsResult {
    let literals = vm.to_object(args.get(0))?.get(vm, vm.names.raw)?;
    let literals = vm.to_object(literals)?;
    let mut text = vm.empty_string();
    for index in 0..literals.length(vm)? {
        if (1..args.count() as u64).contains(&index) {
            text = append(vm, text, args.get(index as usize))?;
        }
        let literal = literals.get(vm, index)?;
        text = append(vm, text, literal)?;
    }
    Ok(text.into())
}

fn append(vm: &mut Vm, text: Str, value: Value) -> JsResult<Str> {
    let more = vm.to_string(value)?;
    vm.concat(text, more)
}

fn concat(vm: &mut Vm, args: Args) -> JsResult {
    let this = this_string(vm, args)?;
    Ok(args.values().iter().try_fold(this, |text, &value| append(vm, text, value))?.into())
}

fn value_of(vm: &mut Vm, args: Args) -> JsResult {
    let this = args.this();
    let primitive = this.as_object().and_then(|object| object.wrapped_primitive()).unwrap_or(this);
    if primitive.is_string() {
        Ok(primitive)
    } else {
        Err(vm.type_error(format!("{} is not a string", vm.describe(this))))
    }
}

/// The units of `this`, and the first argument as an index, which a negative number makes too large.
#[inline(always)]
fn units_and_index<'a>(vm: &mut Vm, args: Args) -> JsResult<(Units<'a>, usize)> {
    let this = this_string(vm, args)?;
    let index = match args.get(0).as_int() {
        Some(index) => index as isize,
        None => vm.to_integer(args.get(0))? as isize,
    };
    Ok((this.units(vm), index as usize))
}

fn at(vm: &mut Vm, args: Args) -> JsResult {
    let (units, index) = units_and_index(vm, args)?;
    let index = if (index as isize) < 0 { units.len().wrapping_add(index) } else { index };
    Ok(units.get(index).map_or(Value::UNDEFINED, |unit| vm.unit_string(unit).into()))
}

fn char_at(vm: &mut Vm, args: Args) -> JsResult {
    let (units, index) = units_and_index(vm, args)?;
    Ok(noted_unit(args, units, index).map_or(vm.empty_string(), |unit| vm.unit_string(unit)).into())
}

fn char_code_at(vm: &mut Vm, args: Args) -> JsResult {
    let (units, index) = units_and_index(vm, args)?;
    Ok(noted_unit(args, units, index).map_or(Value::NAN, |unit| Value::int(unit.into())))
}

/// Optimized code assumes that an index is in bounds unless it has been told otherwise.
#[inline(always)]
fn noted_unit(args: Args, units: Units, index: usize) -> Option<u16> {
    units.get(index).or_else(|| {
        args.note(gearbox_vm::cache::Seen::WIDE_RESULT);
        None
    })
}

fn code_point(vm: &mut Vm, args: Args) -> JsResult {
    let (units, index) = units_and_index(vm, args)?;
    Ok(code_point_at(units, index).map_or(Value::UNDEFINED, |(code_point, _)| code_point.into()))
}

/// `this` and the first argument, for the methods that refuse a regular expression.
#[inline]
fn haystack_and_needle<'a>(vm: &mut Vm, args: Args) -> JsResult<(Units<'a>, Units<'a>)> {
    let this = this_string(vm, args)?;
    if is_regexp(vm, args.get(0))? {
        let name = args.native().name.to_rust_string();
        return Err(
            vm.type_error(format!("First argument to String.prototype.{name} must not be a regular expression"))
        );
    }
    let needle = vm.to_string(args.get(0))?;
    Ok((this.units(vm), needle.units(vm)))
}

fn starts_with(vm: &mut Vm, args: Args) -> JsResult {
    let (text, needle) = haystack_and_needle(vm, args)?;
    let start = clamped(vm, args.get(1), text.len(), 0)?;
    Ok((start + needle.len() <= text.len() && text.slice(start..start + needle.len()) == needle).into())
}

fn ends_with(vm: &mut Vm, args: Args) -> JsResult {
    let (text, needle) = haystack_and_needle(vm, args)?;
    let end = clamped(vm, args.get(1), text.len(), text.len())?;
    Ok((needle.len() <= end && text.slice(end - needle.len()..end) == needle).into())
}

fn includes(vm: &mut Vm, args: Args) -> JsResult {
    let (text, needle) = haystack_and_needle(vm, args)?;
    let start = clamped(vm, args.get(1), text.len(), 0)?;
    Ok(Search::new(text, needle).first_from(start).is_some().into())
}

fn index_of(vm: &mut Vm, args: Args) -> JsResult {
    let (this, needle) = (this_string(vm, args)?, vm.to_string(args.get(0))?);
    let start = clamped(vm, args.get(1), this.len(), 0)?;
    Ok(Search::new(this.units(vm), needle.units(vm)).first_from(start).map_or(Value::int(-1), Value::from))
}

fn last_index_of(vm: &mut Vm, args: Args) -> JsResult {
    let (this, needle) = (this_string(vm, args)?, vm.to_string(args.get(0))?);
    // `min` gives the length for NaN too.
    let start = vm.to_number(args.get(1))?.min(this.len() as f64) as usize;
    Ok(Search::new(this.units(vm), needle.units(vm)).last_from(start).map_or(Value::int(-1), Value::from))
}

#[inline(always)]
fn relative(vm: &mut Vm, value: Value, length: usize, default: usize) -> JsResult<usize> {
    match value.as_int() {
        Some(position @ 0..) => Ok(length.min(position as usize)),
        _ => Ok(vm.to_relative_index(value, length as u64, default as u64)? as usize),
    }
}

fn slice(vm: &mut Vm, args: Args) -> JsResult {
    let this = this_string(vm, args)?;
    let start = relative(vm, args.get(0), this.len(), 0)?;
    let end = relative(vm, args.get(1), this.len(), this.len())?;
    Ok(vm.substring(this, start..end.max(start)).into())
}

fn substring(vm: &mut Vm, args: Args) -> JsResult {
    let this = this_string(vm, args)?;
    let start = clamped(vm, args.get(0), this.len(), 0)?;
    let end = clamped(vm, args.get(1), this.len(), this.len())?;
    Ok(vm.substring(this, start.min(end)..start.max(end)).into())
}

fn substr(vm: &mut Vm, args: Args) -> JsResult {
    let this = this_string(vm, args)?;
    let start = relative(vm, args.get(0), this.len(), 0)?;
    let length = clamped(vm, args.get(1), this.len() - start, this.len() - start)?;
    Ok(vm.substring(this, start..start + length).into())
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Start,
    End,
}

fn trim(vm: &mut Vm, args: Args, only: Option<Side>) -> JsResult {
    let this = this_string(vm, args)?;
    let units = this.units(vm);
    let rest = if only == Some(Side::End) { units } else { units.trim_start() };
    let length = if only == Some(Side::Start) { rest.len() } else { rest.trim_end().len() };
    let start = units.len() - rest.len();
    Ok(vm.substring(this, start..start + length).into())
}

/// The first `length` units of `text` repeated without end. `text` is not empty.
fn cycle(vm: &mut Vm, text: Str, length: usize) -> JsResult<Str> {
    if length > MAX_STRING_LENGTH {
        return Err(vm.string_too_long());
    }
    let copies = length.div_ceil(text.len());
    Ok(with_units!(text.units(vm), |units| vm.string_from_units(Unit::units(&units.repeat(copies)[..length]))))
}

fn repeat(vm: &mut Vm, args: Args) -> JsResult {
    let (this, count) = (this_string(vm, args)?, vm.to_integer(args.get(0))?);
    if count < 0.0 || count.is_infinite() {
        return Err(vm.range_error(format!("Invalid count value: {}", vm.describe(count.into()))));
    }
    Ok(if this.is_empty() { this } else { cycle(vm, this, this.len().saturating_mul(count as usize))? }.into())
}

fn pad(vm: &mut Vm, args: Args, side: Side) -> JsResult {
    let this = this_string(vm, args)?;
    let missing = (vm.to_length(args.get(0))? as usize).saturating_sub(this.len());
    if missing == 0 {
        return Ok(this.into());
    }
    let filler = if args.get(1).is_undefined() { vm.unit_string(b' '.into()) } else { vm.to_string(args.get(1))? };
    let padding = if filler.is_empty() { filler } else { cycle(vm, filler, missing)? };
    Ok(if side == Side::Start { vm.concat(padding, this) } else { vm.concat(this, padding) }?.into())
}

struct StringIterator {
    string: Str,
    position: usize,
}

trace_fields!(StringIterator { string });

impl HostData for StringIterator {
    const NAME: &'static str = "String Iterator";
}

fn iterate(vm: &mut Vm, args: Args) -> JsResult {
    let string = this_string(vm, args)?;
    Ok(vm.new_instance(Some(vm.proto(Proto::StringIterator)), StringIterator { string, position: 0 }).into())
}

impl NativeIterator for StringIterator {
    #[inline]
    fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
        let iterator = vm.require::<StringIterator>(this)?;
        let (string, start) = (iterator.string, iterator.position);
        Ok(code_point_at(string.units(vm), start).map(|(_, length)| {
            iterator.write(vm).position += length;
            let units = string.units(vm).slice(start..start + length);
            vm.string_from_units(units).into()
        }))
    }
}
