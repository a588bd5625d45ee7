//! Finds the variable behind each import.
//!
//! An importer reads a variable in the exporter's context. By the time that the importer runs, most such variables
//! have their final value. It then gets its own copy, which the optimizers can take as a constant.

use gearbox_frontend::{ExportSource, ImportedName};
use gearbox_vm::{JsResult, Value, Vm};
use rustc_hash::FxHashSet;

use super::{ModuleId, Record, namespace};
use crate::eval::run;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Binding {
    Slot { module: ModuleId, slot: u32, immutable: bool },
    Namespace(ModuleId),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Resolution {
    Found(Binding),
    Missing,
    Ambiguous,
}

type Visited = FxHashSet<(ModuleId, String)>;

/// ResolveExport.
pub(super) fn resolve(vm: &mut Vm, module: ModuleId, name: &str, visited: &mut Visited) -> JsResult<Resolution> {
    vm.check_stack()?;
    if !visited.insert((module, name.to_owned())) {
        return Ok(Resolution::Missing);
    }
    let record = module.record(vm);
    match record.exports.get(name) {
        Some(&ExportSource::Local { slot, immutable }) => {
            return Ok(Resolution::Found(Binding::Slot { module, slot, immutable }));
        }
        Some(ExportSource::Imported(from)) => return follow(vm, &record, from, visited),
        None if name == "default" => return Ok(Resolution::Missing),
        None => {}
    }
    let mut found = Resolution::Missing;
    for &request in &record.module.star_exports {
        match resolve(vm, record.requested()[request], name, visited)? {
            Resolution::Missing => {}
            other if found == Resolution::Missing || found == other => found = other,
            _ => return Ok(Resolution::Ambiguous),
        }
    }
    Ok(found)
}

fn follow(vm: &mut Vm, record: &Record, from: &ImportedName, visited: &mut Visited) -> JsResult<Resolution> {
    let module = record.requested()[from.request];
    from.name
        .as_ref()
        .map_or(Ok(Resolution::Found(Binding::Namespace(module))), |name| resolve(vm, module, name, visited))
}

fn require(vm: &mut Vm, record: &Record, from: &ImportedName) -> JsResult<Binding> {
    let problem = match follow(vm, record, from, &mut Visited::default())? {
        Resolution::Found(binding) => return Ok(binding),
        Resolution::Missing => "does not provide an export named",
        Resolution::Ambiguous => "has conflicting star exports for",
    };
    let (specifier, name) = (&record.module.requests[from.request].specifier, from.name.as_deref().unwrap_or_default());
    Err(record.error_at(vm, from.offset, format!("The requested module '{specifier}' {problem} '{name}'")))
}

/// Links all of `modules`, or none.
pub(super) fn link(vm: &mut Vm, modules: &[ModuleId]) -> JsResult<()> {
    let records: Vec<_> = modules.iter().rev().map(|id| id.record(vm)).collect();
    for record in &records {
        for source in record.exports.values() {
            if let ExportSource::Imported(from) = source {
                require(vm, record, from)?;
            }
        }
        for import in &record.module.imports {
            match require(vm, record, &import.from)? {
                Binding::Slot { module, slot, .. } => {
                    let exporter = module.record(vm).context();
                    record.context().set_slot(vm, import.slot as usize, exporter.into());
                    record.module.link_to_slot(import, slot);
                }
                Binding::Namespace(module) => {
                    let object = namespace::of(vm, module)?;
                    record.context().set_slot(vm, import.slot as usize + 1, object);
                    record.module.link_to_value(import);
                }
            }
        }
        run(vm, || record.module.hoisting(), record.context.get(), Value::UNDEFINED)?;
    }
    records.iter().for_each(|record| record.is_linked.set(true));
    Ok(())
}

/// Gives a module that is about to run its own copy of each import that can no longer change.
pub(super) fn copy_final_imports(vm: &mut Vm, record: &Record) -> JsResult<()> {
    for import in &record.module.imports {
        if let Binding::Slot { module, slot, immutable: true } = require(vm, record, &import.from)?
            && let Some(value) = module.record(vm).context().slots()[slot as usize].present().and_then(Value::defined)
        {
            record.context().set_slot(vm, import.slot as usize + 1, value);
            record.module.link_to_value(import);
        }
    }
    Ok(())
}
