//! `Number`.

use std::ops::RangeInclusive;

use gearbox_vm::{Args, JsResult, Proto, Value, Vm};
use num_traits::ToPrimitive;

use super::number_text;
use super::primitives::{this_primitive, wrap_if_constructed};

const MAX_SAFE_INTEGER: f64 = 9007199254740991.0;

pub fn install(vm: &mut Vm) {
    let [parse_float, parse_int] = ["parseFloat", "parseInt"].map(|name| vm.global().get(vm, name).unwrap_or_default());
    vm.define_constructor("Number", 1, construct, Proto::Number)
        .method("isFinite", 1, |_, args| is_number_that(args, f64::is_finite))
        .method("isInteger", 1, |_, args| is_number_that(args, is_integer))
        .method("isNaN", 1, |_, args| is_number_that(args, f64::is_nan))
        .method("isSafeInteger", 1, |_, args| is_number_that(args, |x| is_integer(x) && x.abs() <= MAX_SAFE_INTEGER))
        .value("parseFloat", parse_float)
        .value("parseInt", parse_int)
        .constant("MAX_VALUE", f64::MAX)
        .constant("MIN_VALUE", f64::from_bits(1))
        .constant("NaN", Value::NAN)
        .constant("NEGATIVE_INFINITY", f64::NEG_INFINITY)
        .constant("POSITIVE_INFINITY", f64::INFINITY)
        .constant("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER)
        .constant("MIN_SAFE_INTEGER", -MAX_SAFE_INTEGER)
        .constant("EPSILON", f64::EPSILON);
    vm.define(vm.proto(Proto::Number))
        .method("toExponential", 1, to_exponential)
        .method("toFixed", 1, to_fixed)
        .method("toPrecision", 1, to_precision)
        .method("toString", 1, to_string)
        .method("valueOf", 0, |vm, args| this_number(vm, args).map(Value::from))
        .method("toLocaleString", 0, to_locale_string);
}

fn construct(vm: &mut Vm, args: Args) -> JsResult {
    let numeric = vm.to_numeric(args.values().first().copied().unwrap_or(Value::int(0)))?;
    let number = numeric.as_bigint().and_then(|bigint| bigint.value.to_f64()).map_or(numeric, Value::number);
    wrap_if_constructed(vm, args, number, Proto::Number)
}

pub fn is_integer(number: f64) -> bool {
    number.fract() == 0.0
}

fn is_number_that(args: Args, holds: impl FnOnce(f64) -> bool) -> JsResult {
    Ok(args.get(0).as_number().is_some_and(holds).into())
}

fn this_number(vm: &mut Vm, args: Args) -> JsResult<f64> {
    this_primitive(vm, args, "number", Value::as_number)
}

/// The whole number `count`, or a RangeError that names the running method.
fn within(vm: &mut Vm, args: Args, count: f64, range: RangeInclusive<u8>) -> JsResult<u8> {
    count.to_u8().filter(|count| range.contains(count)).ok_or_else(|| {
        let (method, low, high) = (vm.function_name(args.callee()), range.start(), range.end());
        vm.range_error(format!("{method}() argument must be between {low} and {high}"))
    })
}

/// The argument of `toString`.
pub fn radix(vm: &mut Vm, args: Args) -> JsResult<u32> {
    let radix = args.get(0).defined().map_or(Ok(10.0), |radix| vm.to_integer(radix))?;
    within(vm, args, radix, 2..=36).map(u32::from)
}

/// `number` in a format that `write` knows for finite magnitudes.
fn format(vm: &mut Vm, number: f64, write: impl FnOnce(&mut Vm, f64) -> JsResult<String>) -> JsResult {
    if !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    let mut text = write(vm, number.abs())?;
    if number < 0.0 {
        text.insert(0, '-');
    }
    Ok(vm.string(&text).into())
}

fn to_string(vm: &mut Vm, args: Args) -> JsResult {
    match (this_number(vm, args)?, radix(vm, args)?) {
        (number, 10) => Ok(vm.number_to_string(number).into()),
        (number, radix) => format(vm, number, |_, magnitude| Ok(number_text::in_radix(magnitude, radix))),
    }
}

fn to_fixed(vm: &mut Vm, args: Args) -> JsResult {
    let (number, places) = (this_number(vm, args)?, vm.to_integer(args.get(0))?);
    let places = within(vm, args, places, 0..=100)?;
    Ok(vm.string(ryu_js::Buffer::new().format_to_fixed(number, places)).into())
}

fn to_exponential(vm: &mut Vm, args: Args) -> JsResult {
    let (number, places) = (this_number(vm, args)?, vm.to_integer(args.get(0))?);
    format(vm, number, |vm, magnitude| {
        let places = usize::from(within(vm, args, places, 0..=100)?);
        Ok(number_text::exponential(magnitude, args.get(0).defined().map(|_| places + 1)))
    })
}

fn to_precision(vm: &mut Vm, args: Args) -> JsResult {
    if args.get(0).is_undefined() {
        return to_string(vm, args);
    }
    let (number, digits) = (this_number(vm, args)?, vm.to_integer(args.get(0))?);
    format(vm, number, |vm, magnitude| {
        Ok(number_text::with_precision(magnitude, within(vm, args, digits, 1..=100)?.into()))
    })
}

fn to_locale_string(vm: &mut Vm, args: Args) -> JsResult {
    let number = this_number(vm, args)?;
    format(vm, number, |_, magnitude| Ok(number_text::in_english(magnitude)))
}
