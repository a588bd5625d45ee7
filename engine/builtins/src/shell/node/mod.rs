//! The parts of Node's modules and globals that benchmarks and libraries commonly use. They are written in JavaScript,
//! and each file runs when something from it is first needed.

mod system;

use gearbox_bytecode::Source;
use gearbox_runtime::anonymous;
use gearbox_vm::{Args, Attributes, Descriptor, JsResult, Object, Property, Value, Vm, trace_fields};

use super::{commonjs, console, files};

/// Each file is a function of the host's functions and the global object, which returns an object of what it defines.
const FILES: [(&str, &str); 5] = [
    ("modules", include_str!("modules.js")),
    ("bytes", include_str!("bytes.js")),
    ("clone", include_str!("clone.js")),
    ("events", include_str!("events.js")),
    ("system", include_str!("system.js")),
];

#[derive(Default)]
struct Loaded([Option<Object>; FILES.len()]);

trace_fields!(Loaded { 0 });

pub(super) fn install(vm: &mut Vm, process: Object) {
    let global = vm.global();
    define_lazily(vm, global, "bytes", &["Buffer", "TextDecoder", "TextEncoder", "atob", "btoa"]);
    define_lazily(vm, global, "clone", &["structuredClone"]);
    define_lazily(vm, global, "events", &["AbortController", "AbortSignal", "Event", "EventTarget"]);
    define_lazily(vm, process, "system", &["cpuUsage", "emitWarning", "memoryUsage", "stdin"]);
    define_lazily(vm, process, "system", &["emit", "listeners", "off", "on", "once", "removeListener"]);
}

/// Each property is an accessor until it is first read or written.
fn define_lazily(vm: &mut Vm, holder: Object, file: &str, names: &[&str]) {
    fn settle(vm: &mut Vm, args: Args) -> JsResult {
        let (holder, key) = (vm.require_object(args.capture(0))?, vm.to_key(args.capture(2))?);
        let value = if args.count() > 0 { args.get(0) } else { load_named(vm, args.capture(1))?.get(vm, key)? };
        holder.define_own_property(vm, key, Descriptor::data(value, Attributes::HIDDEN))?;
        Ok(value)
    }
    let file = vm.atom(file);
    for name in names {
        let name = vm.atom(name);
        let function = anonymous(vm, 0, settle, &[holder.into(), file.into(), name.into()]);
        let accessor = Property::accessor(vm, function, function, Attributes::CONFIGURABLE);
        holder.put(vm, name, accessor);
    }
}

/// The exports of one of Node's own modules, if `name` is one that exists here.
pub(super) fn standard_module(vm: &mut Vm, name: &str) -> JsResult<Option<Value>> {
    if name.starts_with(['.', '/']) {
        return Ok(None);
    }
    Ok(load(vm, "modules")?.get(vm, name.strip_prefix("node:").unwrap_or(name))?.defined())
}

fn load_named(vm: &mut Vm, name: Value) -> JsResult<Object> {
    let name = vm.to_string(name)?.to_rust_string();
    load(vm, &name)
}

fn load(vm: &mut Vm, name: &str) -> JsResult<Object> {
    let file = FILES.iter().position(|&(known, _)| known == name).expect("only these files ask for each other");
    if let Some(exports) = vm.state::<Loaded>().0[file] {
        return Ok(exports);
    }
    let function = gearbox_runtime::run_script(vm, Source::new(format!("node:{name}"), FILES[file].1))?;
    let host = new_host(vm);
    let exports = vm.call(function, Value::UNDEFINED, &[host.into(), vm.global().into()])?;
    let exports = vm.require_object(exports)?;
    Ok(*vm.state::<Loaded>().0[file].insert(exports))
}

fn new_host(vm: &mut Vm) -> Object {
    let host = vm.new_object();
    system::define(&mut vm.define(host));
    vm.define(host)
        .method("load", 1, |vm, args| load_named(vm, args.get(0)).map(Value::from))
        .method("format", 0, |vm, args| console::format(vm, args.values()).map(|text| vm.string(&text).into()))
        .method("inspect", 1, |vm, args| {
            console::inspect_with_options(vm, args.get(0), args.get(1)).map(|text| vm.string(&text).into())
        })
        .method("requireIn", 1, |vm, args| commonjs::new_require(vm, args.get(0)).map(Value::from))
        .method("toUtf8", 1, |vm, args| {
            let text = vm.to_string(args.get(0))?.to_rust_string();
            files::new_buffer(vm, text.as_bytes())
        })
        .method("fromUtf8", 2, from_utf8)
        .object
}

/// The text in a typed array. If the second argument is true, bytes that are not UTF-8 are a TypeError.
fn from_utf8(vm: &mut Vm, args: Args) -> JsResult {
    let text = String::from_utf8_lossy(crate::binary::require_valid(vm, args.get(0))?.bytes());
    if args.get(1).is_truthy() && matches!(text, std::borrow::Cow::Owned(_)) {
        return Err(vm.type_error("The encoded data was not valid for encoding utf-8"));
    }
    files::new_string(vm, &text)
}
