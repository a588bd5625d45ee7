//! The global functions that add and remove `%` escapes.

use gearbox_vm::{Args, ErrorKind, JsResult, StringBuilder, Throw, Units, Value, Vm, with_units};

use super::global::digit_value;

/// A bit for each ASCII digit and letter.
const ALPHANUMERIC: u128 = 0x3FF << b'0' | 0x3FF_FFFF << b'A' | 0x3FF_FFFF << b'a';
/// Punctuation that is never escaped in a URI.
const MARKS: &[u8] = b"-_.!~*'()";
/// Punctuation that separates the components of a URI.
const SEPARATORS: &[u8] = b";/?:@&=+$,#";
/// Punctuation that `escape` leaves alone.
const LEGACY_MARKS: &[u8] = b"@*_+-./";

pub fn install(vm: &mut Vm) {
    vm.define(vm.global())
        .method("decodeURI", 1, |vm, args| decode(vm, args.get(0), SEPARATORS))
        .method("decodeURIComponent", 1, |vm, args| decode(vm, args.get(0), b""))
        .method("encodeURI", 1, |vm, args| encode(vm, args.get(0), SEPARATORS))
        .method("encodeURIComponent", 1, |vm, args| encode(vm, args.get(0), b""))
        .method("escape", 1, escape)
        .method("unescape", 1, unescape);
}

fn malformed(vm: &mut Vm) -> Throw {
    vm.throw_error(ErrorKind::Uri, "URI malformed")
}

#[inline]
fn push_escape(text: &mut StringBuilder, prefix: &str, value: u16, digits: usize) {
    let hex = [12, 8, 4, 0].map(|shift| b"0123456789ABCDEF"[usize::from(value >> shift & 15)]);
    text.push(Units::Latin1(prefix.as_bytes()));
    text.push(Units::Latin1(&hex[4 - digits..]));
}

/// The value of the escape at `start`, if that is `prefix` and then so many hexadecimal digits.
#[inline(always)]
fn read_escape(text: Units, start: usize, prefix: &[u8], digits: usize) -> Option<u16> {
    with_units!(text, |units| {
        let (marks, hex) = units.get(start..start + prefix.len() + digits)?.split_at(prefix.len());
        marks.iter().zip(prefix).all(|(&unit, &byte)| widen(unit) == byte.into()).then_some(())?;
        hex.iter().try_fold(0, |sum, &unit| Some(sum << 4 | digit_value(widen(unit), 16)? as u16))
    })
}

#[inline(always)]
fn widen(unit: impl Into<u16>) -> u16 {
    unit.into()
}

/// How many units at the start of `text` are `is_plain`.
#[inline(always)]
fn run_length(text: Units, is_plain: impl Fn(u16) -> bool) -> usize {
    with_units!(text, |units| units.iter().position(|&unit| !is_plain(widen(unit))).unwrap_or(units.len()))
}

fn encode(vm: &mut Vm, value: Value, kept: &[u8]) -> JsResult {
    let mut rest = vm.to_string(value)?.units(vm);
    let mut result = StringBuilder::with_capacity(rest.len());
    let plain = MARKS.iter().chain(kept).fold(ALPHANUMERIC, |set, &byte| set | 1 << byte);
    loop {
        let length = run_length(rest, |unit| unit < 128 && plain >> unit & 1 == 1);
        result.push(rest.slice(0..length));
        rest = rest.slice(length..rest.len());
        let Some(character) = char::decode_utf16(rest.iter()).next() else { return result.finish(vm).map(Value::from) };
        let character = character.map_err(|_| malformed(vm))?;
        character.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| push_escape(&mut result, "%", byte.into(), 2));
        rest = rest.slice(character.len_utf16()..rest.len());
    }
}

/// The character whose escaped UTF-8 bytes begin at `start`.
fn read_character(text: Units, start: usize) -> Option<char> {
    let byte_at = |place: usize| read_escape(text, start + 3 * place, b"%", 2).map(|byte| byte as u8);
    let (first, mut buffer) = (byte_at(0)?, [0; 4]);
    if first.is_ascii() {
        return Some(first.into());
    }
    let bytes = buffer.get_mut(..first.leading_ones() as usize)?;
    for (place, byte) in bytes.iter_mut().enumerate() {
        *byte = byte_at(place)?;
    }
    str::from_utf8(bytes).ok()?.chars().next()
}

/// Replaces each `%` and what follows it. `replace` writes the replacement, and says how many units it stands for.
fn replace_escapes(
    vm: &mut Vm,
    value: Value,
    replace: impl Fn(Units, usize, &mut StringBuilder) -> Option<usize>,
) -> JsResult {
    let string = vm.to_string(value)?;
    let (text, mut result, mut done) = (string.units(vm), StringBuilder::new(), 0);
    let next_escape = |from| from + run_length(text.slice(from..text.len()), |unit| unit != b'%'.into());
    while let Some(start) = Some(next_escape(done)).filter(|&start| start < text.len()) {
        result.push(text.slice(done..start));
        done = start + replace(text, start, &mut result).ok_or_else(|| malformed(vm))?;
    }
    if done == 0 {
        return Ok(string.into());
    }
    result.push(text.slice(done..text.len()));
    result.finish(vm).map(Value::from)
}

fn decode(vm: &mut Vm, value: Value, kept: &[u8]) -> JsResult {
    replace_escapes(vm, value, |text, start, result| {
        let character = read_character(text, start)?;
        if u8::try_from(character).is_ok_and(|byte| kept.contains(&byte)) {
            result.push(text.slice(start..start + 3));
        } else {
            result.push_code_point(character.into());
        }
        Some(3 * character.len_utf8())
    })
}

fn escape(vm: &mut Vm, args: Args) -> JsResult {
    let text = vm.to_string(args.get(0))?.units(vm);
    let mut result = StringBuilder::with_capacity(text.len());
    for unit in text.iter() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() || LEGACY_MARKS.contains(&byte) => result.push_unit(unit),
            Ok(_) => push_escape(&mut result, "%", unit, 2),
            Err(_) => push_escape(&mut result, "%u", unit, 4),
        }
    }
    result.finish(vm).map(Value::from)
}

fn unescape(vm: &mut Vm, args: Args) -> JsResult {
    replace_escapes(vm, args.get(0), |text, start, result| {
        let read = |prefix: &[u8], digits| Some((read_escape(text, start, prefix, digits)?, prefix.len() + digits));
        let (unit, length) = read(b"%u", 4).or_else(|| read(b"%", 2)).unwrap_or((b'%'.into(), 1));
        result.push_unit(unit);
        Some(length)
    })
}
