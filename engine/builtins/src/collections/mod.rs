//! Arrays, iterators and keyed collections.

pub mod array;
pub mod array_iterator;
pub mod iterator;
pub mod keyed;
pub mod options;
pub mod sequence;
pub mod sort;
pub mod weak;

use gearbox_vm::Vm;

pub fn install(vm: &mut Vm) {
    array::install(vm);
    iterator::install(vm);
    array_iterator::install(vm);
    keyed::install(vm);
    weak::install(vm);
    vm.trust_array_iteration();
}
