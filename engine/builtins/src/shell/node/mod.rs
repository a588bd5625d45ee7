//! The parts of Node's modules and globals that benchmarks and libraries commonly use. They are written in JavaScript,
//! and each file runs when something from it is first needed.

use std::path::Path;

use gearbox_bytecode::Source;
use gearbox_runtime::anonymous;
use gearbox_vm::{Args, Attributes, Descriptor, JsResult, Object, Property, Value, Vm, trace_fields};

use super::{commonjs, console, files};

/// Each file is a function of the host's functions and the global object, which returns an object of what it defines.
#[derive(Clone, Copy)]
enum File {
    Modules,
    Bytes,
    Clone,
}

const FILES: [(&str, &str); 3] = [
    ("node:modules", include_str!("modules.js")),
    ("node:bytes", include_str!("bytes.js")),
    ("node:clone", include_str!("clone.js")),
];

const GLOBALS: [(&str, File); 6] = [
    ("Buffer", File::Bytes),
    ("TextDecoder", File::Bytes),
    ("TextEncoder", File::Bytes),
    ("atob", File::Bytes),
    ("btoa", File::Bytes),
    ("structuredClone", File::Clone),
];

#[derive(Default)]
struct Loaded([Option<Object>; FILES.len()]);

trace_fields!(Loaded { 0 });

/// Each global is an accessor until it is first read or written.
pub(super) fn install(vm: &mut Vm) {
    fn settle(vm: &mut Vm, args: Args) -> JsResult {
        let (name, file) = GLOBALS[vm.to_length(args.capture(0))? as usize];
        let value = if args.count() > 0 { args.get(0) } else { load(vm, file)?.get(vm, name)? };
        let key = gearbox_vm::IntoKey::into_key(name, vm);
        vm.global().define_own_property(vm, key, Descriptor::data(value, Attributes::HIDDEN))?;
        Ok(value)
    }
    for (index, (name, _)) in GLOBALS.into_iter().enumerate() {
        let function = anonymous(vm, 0, settle, &[index.into()]);
        let accessor = Property::accessor(vm, function, function, Attributes::CONFIGURABLE);
        vm.global().put(vm, name, accessor);
    }
}

/// The exports of one of Node's own modules, if `name` is one that exists here.
pub(super) fn standard_module(vm: &mut Vm, name: &str) -> JsResult<Option<Value>> {
    if name.starts_with(['.', '/']) {
        return Ok(None);
    }
    Ok(load(vm, File::Modules)?.get(vm, name.strip_prefix("node:").unwrap_or(name))?.defined())
}

fn load(vm: &mut Vm, file: File) -> JsResult<Object> {
    if let Some(exports) = vm.state::<Loaded>().0[file as usize] {
        return Ok(exports);
    }
    let (name, text) = FILES[file as usize];
    let (function, host) = (gearbox_runtime::run_script(vm, Source::new(name, text))?, new_host(vm));
    let exports = vm.call(function, Value::UNDEFINED, &[host.into(), vm.global().into()])?;
    let exports = vm.require_object(exports)?;
    Ok(*vm.state::<Loaded>().0[file as usize].insert(exports))
}

fn new_host(vm: &mut Vm) -> Object {
    let host = vm.new_object();
    vm.define(host)
        .method("bytes", 0, |vm, _| load(vm, File::Bytes).map(Value::from))
        .method("read", 1, files::read)
        .method("exists", 1, |vm, args| Ok(Path::new(&vm.to_string(args.get(0))?.to_rust_string()).exists().into()))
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
