//! Buffers and their views.

use gearbox_vm::Vm;

pub fn install(_vm: &mut Vm) {}
