//! `JSON`.

mod parse;
mod revive;
mod stringify;

use gearbox_vm::{Args, Attributes, HostData, JsResult, Object, Property, Str, Vm, is_white_space, trace_fields};

pub fn install(vm: &mut Vm) {
    vm.define_namespace("JSON")
        .method("parse", 2, parse)
        .method("stringify", 3, stringify::stringify)
        .method("rawJSON", 1, raw_json)
        .method("isRawJSON", 1, |_, args| Ok(args.get(0).downcast::<RawJson>().is_some().into()))
        .tag("JSON");
    gearbox_runtime::set_json_parser(vm, parse_json);
}

/// `JSON.parse(text)`
pub fn parse_json(vm: &mut Vm, text: Str) -> JsResult {
    parse::parse(vm, text, None)
}

fn parse(vm: &mut Vm, args: Args) -> JsResult {
    let text = vm.to_string(args.get(0))?;
    if args.get(1).is_callable() {
        revive::parse_and_revive(vm, text, args.get(1))
    } else {
        parse::parse(vm, text, None)
    }
}

/// Text that `stringify` copies as it is.
struct RawJson(Str);

trace_fields!(RawJson { 0 });

impl HostData for RawJson {
    const NAME: &'static str = "RawJSON";
}

fn raw_json(vm: &mut Vm, args: Args) -> JsResult {
    let text = vm.to_string(args.get(0))?;
    let (value, units) = (parse::parse(vm, text, None)?, text.units(vm));
    if value.is_object() || is_white_space(units.at(0)) || is_white_space(units.at(units.len() - 1)) {
        return Err(vm.syntax_error("Raw JSON must be one primitive value with no space around it"));
    }
    let object = vm.new_instance(None, RawJson(text)).object();
    object.put(vm, "rawJSON", Property::data(text, Attributes::ENUMERABLE));
    object.prevent_extensions(vm)?;
    Ok(object.into())
}

/// An object with `value` under the empty key, which is where revivers and replacers start.
fn new_root(vm: &mut Vm, value: gearbox_vm::Value) -> Object {
    let shape = vm.literal_shape(&[vm.names.empty]);
    vm.new_literal(shape, &[value])
}
