//! Patterns as text: `source`, `toString` and `RegExp.escape`.

use gearbox_vm::{Args, JsResult, StringBuilder, Vm, is_white_space};

use super::this_pattern;
use crate::text::units::{code_points, is_surrogate};

/// The source as it could stand between two slashes.
pub fn source(vm: &mut Vm, args: Args) -> JsResult {
    let Some(pattern) = this_pattern(vm, args)?.filter(|pattern| !pattern.source.is_empty()) else {
        return Ok(vm.string("(?:)").into());
    };
    let (mut out, mut is_escaped, mut is_in_class) = (StringBuilder::with_capacity(pattern.source.len()), false, false);
    for unit in pattern.source.units(vm).iter() {
        let character = char::from_u32(unit.into()).unwrap_or_default();
        let escape = match character {
            '\n' => "n",
            '\r' => "r",
            '\u{2028}' => "u2028",
            '\u{2029}' => "u2029",
            '/' if !is_in_class => "/",
            _ => "",
        };
        if escape.is_empty() {
            out.push_unit(unit);
        } else {
            out.push_str(if is_escaped { "" } else { "\\" });
            out.push_str(escape);
        }
        if !is_escaped && matches!(character, '[' | ']') {
            is_in_class = character == '[';
        }
        is_escaped = !is_escaped && character == '\\';
    }
    Ok(out.finish(vm)?.into())
}

pub fn to_string(vm: &mut Vm, args: Args) -> JsResult {
    let (this, mut out) = (vm.require_object(args.this())?, StringBuilder::new());
    for key in [vm.names.source, vm.names.flags] {
        let part = this.get(vm, key)?;
        out.push_str("/");
        out.push(vm.to_string(part)?.units(vm));
    }
    Ok(out.finish(vm)?.into())
}

pub fn escape(vm: &mut Vm, args: Args) -> JsResult {
    let Some(text) = args.get(0).as_string() else {
        return Err(vm.type_error(format!("{} is not a string", vm.describe(args.get(0)))));
    };
    let mut out = StringBuilder::with_capacity(text.len());
    for (index, code) in code_points(text.units(vm)).enumerate() {
        let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
        // A leading letter or digit could otherwise continue an escape that stands before the text.
        let needs_number = (index == 0 && character.is_ascii_alphanumeric())
            || ",-=<>#&!%:;@~'`\"".contains(character)
            || u16::try_from(code).is_ok_and(is_white_space)
            || is_surrogate(code);
        match character {
            '\t'..='\r' => out.push_str(["\\t", "\\n", "\\v", "\\f", "\\r"][code as usize - 9]),
            _ if "^$\\.*+?()[]{}|/".contains(character) => out.push_str(&format!("\\{character}")),
            _ if needs_number && code <= 0xFF => out.push_str(&format!("\\x{code:02x}")),
            _ if needs_number => out.push_str(&format!("\\u{code:04x}")),
            _ => out.push_code_point(code),
        }
    }
    Ok(out.finish(vm)?.into())
}
