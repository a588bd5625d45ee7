//! Arrays, iterators and keyed collections.

use gearbox_vm::Vm;

pub fn install(_vm: &mut Vm) {}
