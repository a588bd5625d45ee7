//! `load` and `read`. Their paths are relative to the working directory, as in other shells.

use std::path::Path;

use gearbox_bytecode::Source;
use gearbox_vm::{Args, Attributes, ErrorKind, JsResult, Property, Proto, Throw, Value, Vm};

pub(super) fn install(vm: &mut Vm) {
    vm.define(vm.global()).method("load", 1, load).method("read", 1, read).alias("readFile", "read");
}

/// A UTF-8 file's text, without its byte-order mark. The error is for the user.
pub(super) fn read_text(path: &Path) -> Result<String, String> {
    decode(std::fs::read(path).map_err(|error| unreadable(path, error))?, path)
}

pub(super) fn decode(bytes: Vec<u8>, path: &Path) -> Result<String, String> {
    let mut text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        unreadable(path, format!("line {} is not UTF-8 text", valid.split(|&byte| byte == b'\n').count()))
    })?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

pub(super) fn unreadable(path: &Path, why: impl std::fmt::Display) -> String {
    format!("cannot read {}: {why}", path.display())
}

/// Throws a plain `Error`.
pub(super) fn failure(vm: &mut Vm, message: String) -> Throw {
    vm.throw_error(ErrorKind::Error, message)
}

/// Throws an `Error` with one of Node's codes.
pub(super) fn coded_failure(vm: &mut Vm, message: &str, code: &str) -> Throw {
    let (error, code) = (vm.new_error(ErrorKind::Error, message), vm.atom(code));
    error.object().put(vm, "code", Property::data(code, Attributes::ALL));
    vm.throw(error)
}

fn load(vm: &mut Vm, args: Args) -> JsResult {
    let mut result = Value::UNDEFINED;
    for index in 0..args.count().max(1) {
        let path = vm.to_string(args.get(index))?.to_rust_string();
        let text = read_text(path.as_ref()).map_err(|message| failure(vm, message))?;
        result = gearbox_runtime::run_script(vm, Source::new(path, text))?;
    }
    Ok(result)
}

/// Text or, with "binary" after the path, an `ArrayBuffer`.
fn read(vm: &mut Vm, args: Args) -> JsResult {
    let path = vm.to_string(args.get(0))?.to_rust_string();
    let bytes = std::fs::read(&path).map_err(|error| failure(vm, unreadable(path.as_ref(), error)))?;
    if args.get(1).as_string().is_some_and(|mode| mode.to_rust_string() == "binary") {
        return new_buffer(vm, &bytes);
    }
    let text = decode(bytes, path.as_ref()).map_err(|message| failure(vm, message))?;
    new_string(vm, &text)
}

pub(super) fn new_buffer(vm: &mut Vm, bytes: &[u8]) -> JsResult {
    let buffer = vm.new_array_buffer(vm.proto(Proto::ArrayBuffer), bytes.len() as u64, None, false)?;
    buffer.bytes().copy_from_slice(bytes);
    Ok(buffer.into())
}

pub(super) fn new_string(vm: &mut Vm, text: &str) -> JsResult {
    if text.len() > gearbox_vm::MAX_STRING_LENGTH { Err(vm.string_too_long()) } else { Ok(vm.string(text).into()) }
}
