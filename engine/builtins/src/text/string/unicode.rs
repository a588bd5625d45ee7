//! Case, normal forms and lone surrogates.

use gearbox_vm::{Args, JsResult, Str, StringBuilder, Units, Vm};
use unicode_normalization::UnicodeNormalization;

use super::this_string;
use crate::text::units::{code_points, is_surrogate};

/// Applies `convert` to each stretch between lone surrogates, which stay as they are.
fn convert_text(vm: &mut Vm, units: Units, convert: fn(&str) -> String) -> JsResult {
    let (mut out, mut stretch) = (StringBuilder::with_capacity(units.len()), String::new());
    for code_point in code_points(units) {
        match char::from_u32(code_point) {
            Some(character) => stretch.push(character),
            None => {
                out.push_str(&convert(&std::mem::take(&mut stretch)));
                out.push_code_point(code_point);
            }
        }
    }
    out.push_str(&convert(&stretch));
    Ok(out.finish(vm)?.into())
}

#[inline(always)]
fn change_case(vm: &mut Vm, this: Str, ascii: impl Fn(&u8) -> u8, general: fn(&str) -> String) -> JsResult {
    match this.units(vm) {
        Units::Latin1(bytes) if bytes.is_ascii() => {
            let changed: smallvec::SmallVec<[u8; 128]> = bytes.iter().map(ascii).collect();
            Ok(if *changed == *bytes { this } else { vm.string_from_units(Units::Latin1(&changed)) }.into())
        }
        units => convert_text(vm, units, general),
    }
}

pub fn to_lower_case(vm: &mut Vm, args: Args) -> JsResult {
    let this = this_string(vm, args)?;
    change_case(vm, this, u8::to_ascii_lowercase, str::to_lowercase)
}

pub fn to_upper_case(vm: &mut Vm, args: Args) -> JsResult {
    let this = this_string(vm, args)?;
    change_case(vm, this, u8::to_ascii_uppercase, str::to_uppercase)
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
    match this.units(vm) {
        Units::Latin1(bytes) if bytes.is_ascii() => Ok(this.into()),
        units => convert_text(vm, units, convert),
    }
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
