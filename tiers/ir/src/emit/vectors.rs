//! The operations of vectorized loops.

use gearbox_x64::Size::{Dword, Qword};
use gearbox_x64::*;

use super::Emitter;
use crate::{Loc, Repr, VectorOp};

impl Emitter<'_> {
    pub(super) fn vector(&mut self, op: VectorOp) {
        match op {
            VectorOp::Store { kind, packing, offset } => {
                let place = self.element(kind).plus(offset.into());
                return self.asm.store_vector(packing, place, self.xmm(2));
            }
            VectorOp::End => return self.asm.end_vectors(),
            VectorOp::Lane(lane) if self.graph[self.node].repr == Repr::Int32 => {
                return self.asm.extract_lane(Dword, self.output(), self.xmm(0), lane);
            }
            _ => {}
        }
        let dst = self.float_output();
        match op {
            VectorOp::Load { kind, packing, offset } => {
                let place = self.element(kind).plus(offset.into());
                self.asm.load_vector(packing, dst, place);
            }
            VectorOp::Splat => {
                let value = self.operand(self.input(0), SCRATCH);
                self.asm.splat(dst, value);
            }
            VectorOp::Lane(lane) => {
                self.asm.extract_lane(Qword, SCRATCH, self.xmm(0), lane);
                self.asm.move_float(dst, SCRATCH);
            }
            VectorOp::LaneNumbers => self.asm.lane_numbers(dst),
            VectorOp::Lanewise(op) => self.asm.lanewise(op, dst, self.xmm(0), self.xmm(1)),
            VectorOp::Select => self.asm.select_lanes(dst, [0, 1, 2].map(|index| self.xmm(index))),
            VectorOp::Widen { is_upper, to_floats } => self.asm.widen_lanes(dst, self.xmm(0), is_upper, to_floats),
            VectorOp::Narrow => self.asm.narrow_lanes(dst, [self.xmm(0), self.xmm(1)]),
            VectorOp::Truncate => self.asm.truncate_lanes(dst, [self.xmm(0), self.xmm(1)]),
            VectorOp::Sqrt => self.asm.sqrt_lanes(dst, self.xmm(0)),
            VectorOp::Round(rounding) => self.asm.round_lanes(rounding, dst, self.xmm(0)),
            VectorOp::ToSingle => self.asm.lanes_to_singles(dst, self.xmm(0)),
            VectorOp::Sum => self.asm.sum_lanes(dst, self.xmm(0)),
            VectorOp::Store { .. } | VectorOp::End => unreachable!("they have no output"),
        }
    }

    pub(super) fn move_vector(&mut self, to: Loc, from: Loc) {
        let (to, from) = (self.operand(to, SCRATCH), self.operand(from, SCRATCH));
        self.asm.move_vector(to, from);
    }
}
