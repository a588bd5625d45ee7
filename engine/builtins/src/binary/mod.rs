//! Buffers and their views.

mod atomics;
mod buffer;
mod data_view;
mod encoding;
mod typed_array;

use gearbox_vm::Vm;
pub use typed_array::require_valid;

pub fn install(vm: &mut Vm) {
    buffer::install(vm);
    data_view::install(vm);
    typed_array::install(vm);
    encoding::install(vm);
    atomics::install(vm);
}
