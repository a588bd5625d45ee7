//! Calls: of functions, of the stubs that run instructions, and of helpers.

use gearbox_bytecode::Reg;
use gearbox_vm::abi::offset;
use gearbox_vm::tiering::Reason;
use gearbox_vm::{Frame, FrameFlags};
use gearbox_x64::Size::{Dword, Qword};
use gearbox_x64::*;

use super::Emitter;
use crate::{Callee, Loc, Repr};

impl Emitter<'_> {
    pub(super) fn call(&mut self, callee: Callee, flags: FrameFlags, catches: bool) {
        let frame_bytes = i32::from(self.graph.frame_size) * 8;
        let header = [Reg::CALLEE, Reg::THIS, Frame::NEW_TARGET];
        let header = &header[..if flags.contains(FrameFlags::CONSTRUCT) { 3 } else { 2 }];
        let count = self.graph.inputs(self.node).len() - header.len();
        let arguments = (0..count as i32).map(|index| frame_slot(Reg::FIRST_PARAMETER).plus(index * 8));
        for (index, slot) in header.iter().copied().map(frame_slot).chain(arguments).enumerate() {
            self.store_word(slot.plus(frame_bytes), self.input(index));
        }
        let target = if let Loc::Gpr(target) = self.input(0) { target } else { RAX };
        if callee == Callee::Unknown {
            self.move_value(Loc::Gpr(target), self.input(0));
        }
        self.asm.push_frame(frame_bytes, Frame::call_info(count, flags, self.graph[self.node].origin));
        match callee {
            Callee::Unknown => self.asm.call_value(target),
            Callee::Code(code) => {
                let entry = self.asm.cell_field(code, offset::CODE_ENTRY, RAX);
                self.asm.call(entry);
            }
            Callee::Native(site) => {
                self.asm.mov_constant(RDX, self.graph.sites[site as usize][0]);
                self.asm.call(Stub::CallNative.entry());
            }
        }
        self.asm.sub(Qword, FRAME, frame_bytes);
        self.after_call(catches);
    }

    /// One jump serves an exception and, once it has been made unconditional, the code's invalidation.
    fn after_call(&mut self, catches: bool) {
        let exit = self.exit(Reason::AfterCall);
        // The stack pointer is never zero.
        self.asm.cmp(Qword, if catches { RSP } else { RAX }, 0);
        let end = self.asm.divertible_jump_if(Cond::ZERO, exit);
        self.exits.add_invalidation_point(end);
        if self.locations[0] != Loc::None {
            self.move_value(self.locations[0], Loc::Gpr(RAX));
        }
    }

    pub(super) fn generic(&mut self, stub: Stub, site: u32, catches: bool) {
        // The scratch registers hold the first two inputs while the third goes to a register that they may be in.
        let count = self.graph.inputs(self.node).len();
        let targets = &[RCX, R8, R9][..count];
        let clobbers =
            |written: usize| (written + 1..count).any(|later| self.input(later) == Loc::Gpr(targets[written]));
        let parked: Vec<_> =
            (0..count).map(|index| if clobbers(index) { [SCRATCH2, SCRATCH][index] } else { targets[index] }).collect();
        (0..count).for_each(|index| self.move_value(Loc::Gpr(parked[index]), self.input(index)));
        targets.iter().zip(parked).for_each(|(&target, parked)| self.asm.mov(Qword, target, parked));
        let [site, types] = self.graph.sites[site as usize];
        if stub != Stub::Generic {
            self.asm.mov_constant(RDI, site);
        }
        if stub == Stub::StoreElement {
            self.asm.mov_constant(RSI, types);
        }
        self.asm.mov(Dword, RDX, self.graph[self.node].origin as i32);
        self.asm.call(stub.entry());
        self.after_call(catches);
    }

    pub(super) fn helper(&mut self, helper: Helper) {
        for index in (0..self.graph.inputs(self.node).len()).rev() {
            self.move_value(Loc::Gpr([SCRATCH, SCRATCH2][index]), self.input(index));
        }
        self.asm.call_helper(helper, &[]);
        match self.graph[self.node].repr {
            Repr::None => {}
            Repr::Int32 | Repr::Bool => self.asm.mov(Dword, self.output(), SCRATCH),
            _ => self.move_value(self.locations[0], Loc::Gpr(SCRATCH)),
        }
    }
}
