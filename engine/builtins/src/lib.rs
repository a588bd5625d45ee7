//! The JavaScript standard library and the shell globals of gearbox.

#![forbid(unsafe_code)]

mod binary;
mod collections;
mod fundamental;
pub mod shell;
mod text;

use gearbox_vm::Vm;
pub use text::regexp;

/// Fills the global object with the standard library. The runtime must have been installed.
pub fn install(vm: &mut Vm) {
    fundamental::install(vm);
    collections::install(vm);
    binary::install(vm);
    text::install(vm);
}
