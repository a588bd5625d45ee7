//! The old methods that wrap a string in an HTML element.

use gearbox_vm::{Args, JsResult, Proto, StringBuilder, Vm};

use super::this_string;

pub fn install(vm: &mut Vm) {
    vm.define(vm.proto(Proto::String))
        .method("anchor", 1, |vm, args| wrap(vm, args, "a", Some("name")))
        .method("big", 0, |vm, args| wrap(vm, args, "big", None))
        .method("blink", 0, |vm, args| wrap(vm, args, "blink", None))
        .method("bold", 0, |vm, args| wrap(vm, args, "b", None))
        .method("fixed", 0, |vm, args| wrap(vm, args, "tt", None))
        .method("fontcolor", 1, |vm, args| wrap(vm, args, "font", Some("color")))
        .method("fontsize", 1, |vm, args| wrap(vm, args, "font", Some("size")))
        .method("italics", 0, |vm, args| wrap(vm, args, "i", None))
        .method("link", 1, |vm, args| wrap(vm, args, "a", Some("href")))
        .method("small", 0, |vm, args| wrap(vm, args, "small", None))
        .method("strike", 0, |vm, args| wrap(vm, args, "strike", None))
        .method("sub", 0, |vm, args| wrap(vm, args, "sub", None))
        .method("sup", 0, |vm, args| wrap(vm, args, "sup", None));
}

fn wrap(vm: &mut Vm, args: Args, tag: &str, attribute: Option<&str>) -> JsResult {
    let this = this_string(vm, args)?;
    let mut html = StringBuilder::new();
    html.push_str(&format!("<{tag}"));
    if let Some(attribute) = attribute {
        html.push_str(&format!(" {attribute}=\""));
        for unit in vm.to_string(args.get(0))?.units(vm).iter() {
            if unit == u16::from(b'"') { html.push_str("&quot;") } else { html.push_unit(unit) }
        }
        html.push_str("\"");
    }
    html.push_str(">");
    html.push_string(vm, this);
    html.push_str(&format!("</{tag}>"));
    Ok(html.finish(vm)?.into())
}
