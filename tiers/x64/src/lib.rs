//! Executable memory, assembler and calling convention shared by the gearbox tiers.
//!
//! # Registers
//!
//! | Register | Use |
//! |---|---|
//! | `r15` | the VM, which is also the start of the heap |
//! | `r14` | the number tag |
//! | `rbx` | the running function's frame on the VM's stack |
//! | `r10`, `r11`, `xmm14`, `xmm15` | scratch: any assembler macro may overwrite them |
//!
//! # Calls
//!
//! The caller fills in a frame just past its own, points `rbx` at it and calls the code's entry. The result comes back
//! in `rax`, where zero means an exception. Only the three fixed registers survive. The stack is aligned as in C.
//! Code refers to nothing by a relative address outside itself: it reaches [`Stub`]s through a table in the VM.

mod assembler;
mod disassemble;
mod instructions;
mod js;
mod memory;
mod operands;
mod stubs;
mod vectors;

pub use assembler::{Assembler, Hole, Label, Relocatable, Site, Target};
pub use disassemble::{Decoded, decode, disassemble};
pub use instructions::{Alu, FloatOp, Rounding, Shift};
pub use js::{Counting, frame_slot, vm_field};
pub use operands::*;
pub use stubs::{Helper, Stub, set_up};
pub use vectors::{Lanewise, Packing, has_vectors};
