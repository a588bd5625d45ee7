//! Where a host joins ES modules with its own kind: it finds what an import names, and may run a module at once.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use gearbox_bytecode::Source;
use gearbox_frontend::ExportSource;
use gearbox_vm::{ErrorKind, JsResult, List, Value, Vm};

use super::{Format, ModuleId, Modules, add, load, namespace, start};
use crate::promise::Outcome;

/// What the host makes of a specifier.
pub enum Found {
    /// An ES module or JSON.
    File(PathBuf),
    /// A module's name and its default export, whose enumerable properties become the named exports.
    Exports(PathBuf, Value),
}

/// Takes the importing file's name and the specifier. Without an answer, the specifier is a relative path.
pub(super) type Finder = fn(&mut Vm, &str, &str) -> JsResult<Option<Found>>;

/// Has `finder` look for every import.
pub fn set_module_finder(vm: &mut Vm, finder: Finder) {
    vm.state::<Modules>().finder = Some(finder);
}

/// Whether the file at this canonical path has been imported.
pub fn is_module_loaded(vm: &mut Vm, path: &Path) -> bool {
    vm.state::<Modules>().by_path.contains_key(&(path.into(), Format::JavaScript))
}

/// Runs the ES module at an absolute path, which must not have to wait, and returns its namespace.
pub fn require_module(vm: &mut Vm, path: &Path) -> JsResult {
    let name = path.to_string_lossy();
    let id = load(vm, &name, &name, Format::JavaScript)?;
    let evaluated = start(vm, id)?;
    evaluated.write(vm).mark_handled();
    match evaluated.outcome() {
        Some(Outcome::Fulfilled(_)) => namespace::of(vm, id),
        Some(Outcome::Rejected(reason)) => Err(vm.rethrow(reason)),
        None => Err(vm.throw_error(ErrorKind::Error, format!("{name} has a top-level await, so it needs import"))),
    }
}

pub(super) fn module_of(vm: &mut Vm, name: PathBuf, exports: Value) -> JsResult<ModuleId> {
    let key = (name, Format::Host);
    if let Some(&known) = vm.state::<Modules>().by_path.get(&key) {
        return Ok(known);
    }
    let mut members = List::new();
    let default = vm.names.default;
    members.push(vm, (default, exports));
    if let Some(object) = exports.as_object() {
        let is_name = |key: gearbox_vm::Key| key.as_symbol().is_none() && key != default;
        crate::for_each_enumerable(vm, object, is_name, |vm, key, value| {
            members.push(vm, (key, value));
            Ok(())
        })?;
    }
    let mut text = String::new();
    for (index, (name, _)) in members.iter().enumerate() {
        _ = writeln!(text, "var v{index}; export {{ v{index} as \"{}\" }};", name.to_string().escape_unicode());
    }
    let id = add(vm, Source::new(key.0.to_string_lossy(), text))?;
    let record = id.record(vm);
    for &(name, value) in members.iter() {
        if let Some(&ExportSource::Local { slot, .. }) = record.exports.get(&name.to_string()) {
            record.context().set_slot(vm, slot as usize, value);
        }
    }
    vm.state::<Modules>().by_path.insert(key, id);
    Ok(id)
}
