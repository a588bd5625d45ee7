//! Case, normal forms and lone surrogates.

use gearbox_vm::{Args, JsResult, Str, StringBuilder, Units, Vm, with_units};
use unicode_normalization::UnicodeNormalization;

use super::this_string;
use crate::text::units::{code_points, is_surrogate};

/// Applies `convert` to each stretch between lone surrogates, which stay as they are.
fn convert_text(vm: &mut Vm, units: Units, convert: fn(&str) -> String) -> JsResult {
    let Units::Wide(mut rest) = units else {
        let mut out = StringBuilder::new();
        out.push_str(&convert(&units.to_rust_string()));
        return Ok(out.finish(vm)?.into());
    };
    let mut out = StringBuilder::with_capacity(rest.len());
    while !rest.is_empty() {
        let stretch: String = char::decode_utf16(rest.iter().copied()).map_while(Result::ok).collect();
        let length = stretch.encode_utf16().count();
        out.push(Units::Wide(&convert(&stretch).encode_utf16().collect::<Vec<_>>()));
        let (lone, after) = rest[length..].split_at((length < rest.len()).into());
        out.push(Units::Wide(lone));
        rest = after;
    }
    Ok(out.finish(vm)?.into())
}

/// Applies `convert` only where there is more than ASCII, which it must leave alone and never combine with what precedes.
fn convert_beyond_ascii(vm: &mut Vm, this: Str, convert: fn(&str) -> String) -> JsResult {
    let (units, mut out, mut done) = (this.units(vm), StringBuilder::new(), 0);
    let find = |from: usize, wanted: bool| {
        with_units!(units, |units| units[from..].iter().position(|&unit| (unit < 128) == wanted)).map(|at| from + at)
    };
    while let Some(first) = find(done, false) {
        // The letter before may take a mark.
        let (start, end) = (first.saturating_sub(1).max(done), find(first, true).unwrap_or(units.len()));
        out.push(units.slice(done..start));
        let converted = convert_text(vm, units.slice(start..end), convert)?;
        out.push(vm.to_string(converted)?.units(vm));
        done = end;
    }
    if done == 0 {
        return Ok(this.into());
    }
    out.push(units.slice(done..units.len()));
    Ok(out.finish(vm)?.into())
}

#[inline(always)]
fn change_case(
    vm: &mut Vm,
    args: Args,
    latin1: impl Fn(u8) -> u8,
    exceptions: &[u8],
    general: fn(&str) -> String,
) -> JsResult {
    let this = this_string(vm, args)?;
    match this.units(vm) {
        Units::Latin1(bytes) if bytes.is_ascii() || !exceptions.iter().any(|byte| bytes.contains(byte)) => {
            let mut changed = smallvec::SmallVec::<u8, 128>::from(bytes);
            changed.iter_mut().for_each(|byte| *byte = latin1(*byte));
            Ok(if *changed == *bytes { this } else { vm.string_from_units(Units::Latin1(&changed)) }.into())
        }
        units => convert_text(vm, units, general),
    }
}

pub fn to_lower_case(vm: &mut Vm, args: Args) -> JsResult {
    let lower = |byte| byte | u8::from(matches!(byte, b'A'..=b'Z' | 0xC0..=0xD6 | 0xD8..=0xDE)) << 5;
    change_case(vm, args, lower, &[], str::to_lowercase)
}

pub fn to_upper_case(vm: &mut Vm, args: Args) -> JsResult {
    let upper = |byte| byte ^ u8::from(matches!(byte, b'a'..=b'z' | 0xE0..=0xF6 | 0xF8..=0xFE)) << 5;
    // The capitals of µ, ß and ÿ are not one unit of Latin-1.
    change_case(vm, args, upper, &[0xB5, 0xDF, 0xFF], str::to_uppercase)
}

pub fn normalize(vm: &mut Vm, args: Args) -> JsResult {
    let this = this_string(vm, args)?;
    let form = args.get(0).defined().map(|form| vm.to_string(form)).transpose()?.map(Str::to_rust_string);
    let convert: fn(&str) -> String = match form.as_deref() {
        None | Some("NFC") => |text| text.nfc().collect(),
        Some("NFD") => |text| text.nfd().collect(),
        Some("NFKC") => |text| text.nfkc().collect(),
        Some("NFKD") => |text| text.nfkd().collect(),
        Some(_) => return Err(vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD")),
    };
    convert_beyond_ascii(vm, this, convert)
}

fn has_lone_surrogate(units: Units) -> bool {
    units.is_wide() && code_points(units).any(is_surrogate)
}

pub fn is_well_formed(vm: &mut Vm, args: Args) -> JsResult {
    Ok((!has_lone_surrogate(this_string(vm, args)?.units(vm))).into())
}

pub fn to_well_formed(vm: &mut Vm, args: Args) -> JsResult {
    let this = this_string(vm, args)?;
    Ok(if has_lone_surrogate(this.units(vm)) { vm.string(&this.to_rust_string()) } else { this }.into())
}
