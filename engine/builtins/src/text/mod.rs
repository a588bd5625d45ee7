//! Strings, regular expressions, JSON and dates.

use gearbox_vm::Vm;

pub fn install(_vm: &mut Vm) {}
