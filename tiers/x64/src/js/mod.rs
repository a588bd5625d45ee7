//! Assembler macros that know the VM's values, heap and frames. Every tier's code is made of them.

mod arithmetic;
mod calls;
mod elements;
mod heap;
mod values;

pub use calls::Counting;
use gearbox_bytecode::Reg;

use crate::{FRAME, Mem, VM};

/// A field of the VM, by its offset.
pub const fn vm_field(offset: i32) -> Mem {
    VM.at(offset)
}

/// A register of the running frame.
pub const fn frame_slot(reg: Reg) -> Mem {
    FRAME.at(reg.0 as i32 * 8)
}
