//! The globals that scripts expect of a shell.

use gearbox_vm::Vm;

pub fn install(_vm: &mut Vm) {}
