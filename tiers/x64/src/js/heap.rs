//! Allocation, the write barrier, and pointers into the heap.

use gearbox_vm::abi::offset;
use gearbox_vm::heap::size_class;

use crate::Size::{Byte, Dword, Qword};
use crate::{Assembler, Cond, Gpr, Helper, Mem, SCRATCH, VM, vm_field};

impl Assembler {
    /// Allocates a small cell. Its header, and whatever the collector reads of it, must be set before the next allocation.
    pub fn allocate(&mut self, dst: Gpr, bytes: usize) {
        let (class, size) = size_class(bytes).expect("the cell is small");
        self.allocate_from(dst, offset::run(class).0, size as i32, class as i32);
    }

    /// [`Assembler::allocate`], given the offset of the class's cursor in the VM, its cell size and its number.
    pub fn allocate_from(&mut self, dst: Gpr, cursor: i32, size: i32, class: i32) {
        let done = self.label();
        let refill = self.cold(|asm| {
            asm.call_helper(Helper::Refill, &[class.into()]);
            asm.mov(Qword, dst, SCRATCH);
            asm.jump(done);
        });
        self.mov(Qword, dst, vm_field(cursor));
        self.branch_if(Qword, dst, Cond::Equal, vm_field(cursor + offset::run(0).1 - offset::run(0).0), refill);
        self.lea(Qword, SCRATCH, dst.at(size));
        self.mov(Qword, vm_field(cursor), SCRATCH);
        self.bind(done);
    }

    /// The write barrier for a store into `owner`. If `value` is given, it is skipped unless that is a cell.
    pub fn barrier(&mut self, owner: Gpr, value: Option<Gpr>) {
        let done = self.label();
        if let Some(value) = value {
            let is_cell = self.test_cell(value);
            self.short_jump_if(is_cell.negated(), done);
        }
        self.cmp(Byte, owner.at(offset::NEEDS_BARRIER), 0);
        self.detour(Cond::NOT_ZERO, |asm| asm.call_helper(Helper::Remember, &[owner.into()]));
        self.bind(done);
    }

    /// Follows a compact pointer, with the help of `temporary`, and returns the address `offset` bytes into its cell.
    pub fn follow(&mut self, pointer: Mem, temporary: Gpr, offset: i32) -> Mem {
        self.mov(Dword, temporary, pointer);
        VM.indexed(temporary, 1, offset)
    }

    /// Loads a compact pointer as a full one.
    pub fn load_compact(&mut self, dst: Gpr, pointer: Mem) {
        self.mov(Dword, dst, pointer);
        self.add(Qword, dst, VM);
    }

    /// The address `offset` bytes into the cell with this id. High in the heap, that takes `temporary`.
    pub fn cell_field(&mut self, id: u32, offset: i32, temporary: Gpr) -> Mem {
        i32::try_from(id).ok().and_then(|id| id.checked_add(offset)).map(vm_field).unwrap_or_else(|| {
            self.mov(Dword, temporary, id as i32);
            VM.indexed(temporary, 1, offset)
        })
    }
}
