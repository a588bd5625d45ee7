//! Objects, functions, errors, symbols, numbers, reflection and promises.

use gearbox_vm::Vm;

pub fn install(_vm: &mut Vm) {}
