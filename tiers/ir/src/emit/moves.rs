//! Locations as operands, and moves between them.

use gearbox_x64::Size::Qword;
use gearbox_x64::*;

use super::Emitter;
use crate::{Loc, Node, Repr};

impl Emitter<'_> {
    pub(super) fn input(&self, index: usize) -> Loc {
        self.locations[1 + index]
    }

    pub(super) fn input_node(&self, index: usize) -> &Node {
        &self.graph[self.graph.inputs(self.node)[index]]
    }

    /// The bits of an input that is used as an immediate.
    pub(super) fn constant(&self, index: usize) -> Option<u64> {
        if let Loc::Constant(node) = self.input(index) { self.graph.constant_bits(node) } else { None }
    }

    pub(super) fn gpr(&self, index: usize) -> Gpr {
        as_gpr(self.input(index))
    }

    pub(super) fn xmm(&self, index: usize) -> Xmm {
        as_xmm(self.input(index))
    }

    pub(super) fn output(&self) -> Gpr {
        as_gpr(self.locations[0])
    }

    pub(super) fn float_output(&self) -> Xmm {
        as_xmm(self.locations[0])
    }

    /// A location as an operand. A constant that is too wide for an immediate is loaded into `scratch`.
    pub(super) fn operand(&mut self, location: Loc, scratch: Gpr) -> Arg {
        match location {
            Loc::Gpr(gpr) => gpr.into(),
            Loc::Xmm(xmm) => xmm.into(),
            Loc::Slot(slot) => RSP.at(slot as i32 * 8).into(),
            Loc::Frame(reg) => frame_slot(reg).into(),
            Loc::Constant(node) => {
                self.asm.constant_operand(self.graph.constant_bits(node).expect("it is a constant"), scratch)
            }
            Loc::None => unreachable!("the node has no value"),
        }
    }

    /// An input of a 32-bit instruction.
    pub(super) fn int_operand(&mut self, index: usize) -> Arg {
        debug_assert_ne!(self.input_node(index).repr, Repr::Float64);
        self.constant(index).map_or_else(|| self.gpr(index).into(), |bits| Arg::Imm(bits as i32))
    }

    /// Stores all 64 bits of a value. Uses `SCRATCH`.
    pub(super) fn store_word(&mut self, place: Mem, value: Loc) {
        match self.operand(value, SCRATCH) {
            Arg::Xmm(xmm) => self.asm.move_float(place, xmm),
            Arg::Mem(source) => {
                self.asm.mov(Qword, SCRATCH, source);
                self.asm.mov(Qword, place, SCRATCH);
            }
            source => self.asm.mov(Qword, place, source),
        }
    }

    /// Uses `SCRATCH` only, so an allocator may break a cycle of moves through the other scratch registers.
    pub(super) fn move_value(&mut self, to: Loc, from: Loc) {
        match (to, from) {
            _ if to == from => {}
            (Loc::Gpr(to), Loc::Constant(node)) => {
                self.asm.mov_constant(to, self.graph.constant_bits(node).expect("it is a constant"))
            }
            (Loc::Xmm(to), Loc::Constant(node)) => match self.graph.constant_bits(node).expect("it is a constant") {
                0 => self.asm.float_constant(to, 0),
                bits => {
                    let place = self.float_in_memory(bits);
                    self.asm.move_float(to, place);
                }
            },
            (Loc::Slot(_), _) => {
                let Arg::Mem(place) = self.operand(to, SCRATCH) else { unreachable!("a slot is memory") };
                self.store_word(place, from);
            }
            _ => match (self.operand(to, SCRATCH), self.operand(from, SCRATCH)) {
                (to @ Arg::Xmm(_), from) | (to, from @ Arg::Xmm(_)) => self.asm.move_float(to, from),
                (to, from) => self.asm.mov(Qword, to, from),
            },
        }
    }

    pub(super) fn float_in_memory(&mut self, bits: u64) -> Arg {
        let known =
            self.float_constants.iter().rev().take(32).find(|&&(other, _)| other == bits).map(|&(_, label)| label);
        Arg::Data(known.unwrap_or_else(|| {
            let label = self.asm.label();
            self.float_constants.push((bits, label));
            label
        }))
    }
}

fn as_gpr(location: Loc) -> Gpr {
    let Loc::Gpr(gpr) = location else { unreachable!("{location:?} is not a general register") };
    gpr
}

fn as_xmm(location: Loc) -> Xmm {
    let Loc::Xmm(xmm) = location else { unreachable!("{location:?} is not a float register") };
    xmm
}
