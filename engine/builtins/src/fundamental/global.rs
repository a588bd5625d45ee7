//! The global values, and the functions that read numbers.

use gearbox_vm::{Args, JsResult, Units, Value, Vm, number};
use num_traits::ToPrimitive;

/// More digits than this, in any base, exceed the largest number.
const MAX_FINITE_DIGITS: usize = f64::MAX_EXP as usize;

pub fn install(vm: &mut Vm) {
    let global = vm.global();
    vm.define(global)
        .value("globalThis", global)
        .constant("Infinity", f64::INFINITY)
        .constant("NaN", Value::NAN)
        .constant("undefined", Value::UNDEFINED)
        .method("isFinite", 1, |vm, args| Ok(vm.to_number(args.get(0))?.is_finite().into()))
        .method("isNaN", 1, |vm, args| Ok(vm.to_number(args.get(0))?.is_nan().into()))
        .method("parseFloat", 1, parse_float)
        .intrinsic("parseInt", 2, parse_int, gearbox_vm::Intrinsic::ParseInt);
}

/// The value of a digit in a base up to 36.
#[inline]
pub fn digit_value(unit: u16, radix: u32) -> Option<u32> {
    char::from_u32(unit.into())?.to_digit(radix)
}

/// Reads a text from its start.
#[derive(Clone, Copy)]
struct Scanner<'a>(Units<'a>);

impl<'a> Scanner<'a> {
    fn take(&mut self, count: usize) -> Units<'a> {
        let taken = self.0.slice(0..count);
        self.0 = self.0.slice(count..self.0.len());
        taken
    }

    /// Skips one of `prefixes`, if the text starts with it.
    #[inline(always)]
    fn skip(&mut self, prefixes: &[&str]) -> bool {
        let is_next = |prefix: &&&str| self.0.iter().take(prefix.len()).eq(prefix.bytes().map(u16::from));
        prefixes.iter().find(is_next).map(|prefix| self.take(prefix.len())).is_some()
    }

    fn sign(&mut self) -> f64 {
        if !self.skip(&["+"]) && self.skip(&["-"]) { -1.0 } else { 1.0 }
    }

    #[inline(always)]
    fn digits(&mut self, radix: u32) -> Units<'a> {
        self.take(self.0.iter().take_while(|&unit| digit_value(unit, radix).is_some()).count())
    }
}

fn parse_float(vm: &mut Vm, args: Args) -> JsResult {
    if let Some(number) = args.get(0).as_number() {
        return Ok(Value::number(number + 0.0));
    }
    let text = vm.to_string(args.get(0))?.units(vm).trim_start();
    let mut scanner = Scanner(text);
    let sign = scanner.sign();
    if scanner.skip(&["Infinity"]) {
        return Ok(Value::number(sign * f64::INFINITY));
    }
    let digits = scanner.digits(10).len() + if scanner.skip(&["."]) { scanner.digits(10).len() } else { 0 };
    let mut exponent = scanner;
    if exponent.skip(&["e", "E"]) {
        exponent.sign();
        if !exponent.digits(10).is_empty() {
            scanner = exponent;
        }
    }
    Ok(if digits == 0 { Value::NAN } else { number::parse(text.slice(0..text.len() - scanner.0.len())).into() })
}

fn parse_int(vm: &mut Vm, args: Args) -> JsResult {
    if !args.get(0).is_int() {
        args.note(gearbox_vm::cache::Seen::WIDE_RESULT);
    }
    // In this range a number prints without an exponent.
    let is_plain = |number: &f64| *number == 0.0 || (1e-6..1e21).contains(&number.abs());
    if let Some(number) = args.get(0).as_number().filter(is_plain)
        && (args.get(1).is_undefined() || args.get(1) == Value::int(10))
    {
        return Ok(if (0.0..2e9).contains(&number) { Value::int(number as i32) } else { number.trunc().into() });
    }
    let mut scanner = Scanner(vm.to_string(args.get(0))?.units(vm).trim_start());
    let sign = scanner.sign();
    let radix = match vm.to_uint32(args.get(1))? {
        0 | 16 if scanner.skip(&["0x", "0X"]) => 16,
        0 => 10,
        radix @ 2..=36 => radix,
        _ => return Ok(Value::NAN),
    };
    let digits = scanner.digits(radix);
    Ok(if digits.is_empty() { Value::NAN } else { Value::number(sign * whole_number(digits, radix)) })
}

/// The number nearest to what `digits` spell.
fn whole_number(digits: Units, radix: u32) -> f64 {
    let values = digits.iter().filter_map(|unit| digit_value(unit, radix)).skip_while(|&value| value == 0);
    let small = values.clone().try_fold(0u64, |sum, value| sum.checked_mul(radix.into())?.checked_add(value.into()));
    small.map(|sum| sum as f64).unwrap_or_else(|| {
        let values: Vec<u8> = values.take(MAX_FINITE_DIGITS + 1).map(|value| value as u8).collect();
        num_bigint::BigUint::from_radix_be(&values, radix).and_then(|sum| sum.to_f64()).unwrap_or(f64::INFINITY)
    })
}
