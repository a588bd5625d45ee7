//! Objects that refer to others without keeping them alive. Only a major collection clears such references.

mod finalization;
mod reference;
mod table;

pub use finalization::run_finalizers;
use gearbox_vm::{JsResult, Value, Vm};

pub fn install(vm: &mut Vm) {
    table::install(vm);
    reference::install(vm);
    finalization::install(vm);
}

/// `value`, or a TypeError unless it has an identity that a program cannot make anew.
fn require_weak_target(vm: &mut Vm, value: Value) -> JsResult {
    if value.is_object() || value.as_symbol().is_some_and(|symbol| !symbol.is_registered) {
        return Ok(value);
    }
    Err(vm.type_error(format!("{} cannot be held weakly", vm.describe(value))))
}
