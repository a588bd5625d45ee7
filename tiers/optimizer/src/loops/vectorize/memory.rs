//! Loads and stores of lanes, and the tests that they do not get in each other's way.

use gearbox_bytecode::BinaryOp;
use gearbox_ir::{BlockId, Condition, Conversion, NodeId, Op, Repr, Type, VectorOp};
use gearbox_vm::ElementKind;
use gearbox_x64::{Lanewise, Packing, Size};

use super::lanes::Lanes;
use super::plan::Plan;
use super::{LANES, Vectorizer};
use crate::loops::Checked;
use crate::loops::accesses::Access;
use crate::loops::affine::{Linear, Nest};
use crate::loops::front::Front;

/// A store that waits for the end of the round.
pub enum Store {
    /// The lanes, and the mask unless all are stored.
    Elements(Access, Lanes, Option<Lanes>),
    /// The operation, the cell and the boxed value.
    Field(Op, [NodeId; 2]),
}

/// Which byte of its four an interleaved access is taken to be.
fn channel(graph: &gearbox_ir::Graph, access: Access) -> i32 {
    Linear::of(graph, access.index).constant.rem_euclid(4)
}

pub fn require_independence(front: &mut Front, nest: &mut Nest, plan: &mut Plan) {
    nest.require_orderings(front, &plan.orderings);
    for &access in &plan.interleaved {
        // All four bytes are read and written back.
        let (limit, channel) = (
            front.graph.input(front.graph[access.node].anchor.expect("it has bounds"), 1),
            channel(front.graph, access),
        );
        for corner in Nest::corners(nest.varies_with(access.index).expect("it is affine")) {
            let index = nest.at_corner(front, access.index, corner, false);
            let edge = front.int_with(BinaryOp::Add, index, if corner & 1 == 0 { -channel } else { 3 - channel });
            front.require(Condition::IN_BOUNDS, true, &[edge, limit]);
        }
    }
    let origin = front.graph.constant(0, Repr::Word, Type::all());
    let extents =
        |&[row, store]: &[Access; 2]| [nest.extent(front, row, origin), nest.extent(front, store, store.storage)];
    plan.row_extents = plan.row_conflicts.iter().map(extents).collect();
}

impl Vectorizer<'_, '_> {
    fn place(&self, access: Access) -> [NodeId; 2] {
        [access.storage, access.index].map(|node| self.scalars.of(self.front.graph, node))
    }

    fn channel_of(&self, access: Access) -> Option<i32> {
        self.plan.interleaved.iter().any(|other| other.node == access.node).then(|| channel(self.front.graph, access))
    }

    /// How the lanes lie in memory, and where each of their vectors starts.
    fn layout(&self, access: Access) -> (Packing, Vec<i16>) {
        use ElementKind::*;
        match access.kind {
            _ if let Some(channel) = self.channel_of(access) => (Packing::Whole, vec![-channel as i16]),
            Double | Float64Array => (Packing::Whole, vec![0, 32]),
            Float32Array => (Packing::Singles, vec![0, 16]),
            Int32Array | Uint32Array => (Packing::Whole, vec![0]),
            kind => {
                (Packing::Narrow(Size::of_bytes(kind.byte_size()), matches!(kind, Int8Array | Int16Array)), vec![0])
            }
        }
    }

    fn load_as_laid_out(&mut self, access: Access) -> Lanes {
        let ((packing, offsets), place) = (self.layout(access), self.place(access));
        let mut load = |offset| self.emit(VectorOp::Load { kind: access.kind, packing, offset }, &place);
        if let [lower, upper] = offsets[..] {
            Lanes::Wide([load(lower), load(upper)])
        } else {
            Lanes::Narrow(load(offsets[0]))
        }
    }

    pub(super) fn load(&mut self, node: NodeId) -> Lanes {
        self.guard_row_overlap(node);
        let access = Access::of(self.front.graph, node).expect("it is a load");
        let lanes = self.load_as_laid_out(access);
        let Some(channel) = self.channel_of(access) else { return lanes };
        let topmost = self.apply_int(Lanewise::Shl, lanes, 24 - 8 * channel);
        self.apply_int(if access.kind == ElementKind::Int8Array { Lanewise::Sar } else { Lanewise::Shr }, topmost, 24)
    }

    /// Leaves the round if the node loads from a row that a store goes to.
    pub(super) fn guard_row_overlap(&mut self, node: NodeId) {
        for index in (0..self.plan.row_conflicts.len()).filter(|&index| self.plan.row_conflicts[index][0].node == node)
        {
            let ([row, store], [[offset, bytes], stored]) =
                (self.plan.row_conflicts[index], self.plan.row_extents[index]);
            let (storage, zero) = (self.scalars.of(self.front.graph, row.storage), self.front.graph.int(0));
            let base = row.address(self.front, storage, zero);
            if row.kind.is_dense() {
                let both = [base, store.address(self.front, store.storage, zero)];
                self.front.leave_unless(
                    &mut self.round,
                    Condition::Int(gearbox_bytecode::Comparison::StrictEqual),
                    false,
                    &both,
                );
            } else {
                let start = self.front.int(BinaryOp::Add, base, offset);
                let is_apart = self.front.are_apart([start, bytes], stored);
                self.front.leave_unless(&mut self.round, Condition::Truthy, true, &[is_apart]);
            }
        }
    }

    /// Makes a bounds check against a row's length for the first and last lane, if those stand for all.
    pub(super) fn guard_row_bounds(&mut self, guard: NodeId) -> bool {
        let [index, length] = [0, 1].map(|side| self.front.graph.input(guard, side));
        let stride = self.nest.varies_with(index).and_then(|_| self.nest.stride(self.front.graph, index, 0));
        if stride != Some(if self.plan.is_backward { -1 } else { 1 }) || self.plan.varying.contains(&length) {
            return false;
        }
        let [first, length] = [index, length].map(|node| self.scalars.of(self.front.graph, node));
        for index in [first, self.front.int_with(BinaryOp::Add, first, LANES - 1)] {
            self.front.leave_unless(&mut self.round, Condition::IN_BOUNDS, true, &[index, length]);
        }
        true
    }

    pub(super) fn defer_store(&mut self, node: NodeId, block: BlockId) -> Checked {
        let (op, inputs) = (self.front.graph[node].op, self.front.graph.inputs(node).to_vec());
        let store = match Access::of(self.front.graph, node) {
            Some(access) => Store::Elements(access, self.lanes_of(inputs[2])?, self.mask(block)?),
            None => Store::Field(op, [inputs[0], self.last_lane(inputs[1])?]),
        };
        self.stores.push(store);
        Ok(())
    }

    /// Stores what an inner loop has left in a promoted variable.
    pub(super) fn defer_write_back(&mut self, phi: NodeId) -> Checked {
        if let Some(&(_, store)) = self.front.ledger.promoted.iter().find(|&&(promoted, _)| promoted == phi) {
            let value = self.last_lane(phi)?;
            let boxed = self.front.compute(Op::Convert(Conversion::Tagged), Repr::Tagged, &[value]);
            self.stores.push(Store::Field(self.front.graph[store].op, [self.front.graph.input(store, 0), boxed]));
        }
        Ok(())
    }

    pub(super) fn write_stores(&mut self) {
        for store in std::mem::take(&mut self.stores) {
            match store {
                Store::Field(op, inputs) => _ = self.front.append(op, Repr::None, &inputs),
                Store::Elements(access, lanes, mask) => self.store_elements(access, lanes, mask),
            }
        }
    }

    fn store_elements(&mut self, access: Access, mut lanes: Lanes, mut mask: Option<Lanes>) {
        if access.kind == ElementKind::Double {
            // Some NaNs would be taken for a hole or a tag.
            let (is_nan, nan) = (self.apply(Lanewise::FloatUnordered, lanes, lanes), self.floats(f64::NAN));
            lanes = self.choose(is_nan, nan, lanes);
        }
        if let Some(channel) = self.channel_of(access) {
            let (old, moved) = (self.load_as_laid_out(access), self.apply_int(Lanewise::Shl, lanes, 8 * channel));
            let difference = self.apply(Lanewise::Xor, old, moved);
            let mut changes = self.apply_int(Lanewise::And, difference, 0xFF << (8 * channel));
            if let Some(mask) = mask.take() {
                let mask = self.fitted(mask, changes);
                changes = self.apply(Lanewise::And, changes, mask);
            }
            lanes = self.apply(Lanewise::Xor, old, changes);
        }
        if let Some(mask) = mask {
            let old = self.load_as_laid_out(access);
            lanes = self.choose(mask, lanes, old);
        }
        let ((packing, offsets), [storage, index]) = (self.layout(access), self.place(access));
        if matches!(packing, Packing::Narrow(..)) && access.kind != ElementKind::Uint8ClampedArray {
            lanes = self.apply_int(Lanewise::And, lanes, (1 << (8 * access.size())) - 1);
        }
        for (offset, &vector) in offsets.into_iter().zip(lanes.vectors()) {
            self.front.append(
                Op::Vector(VectorOp::Store { kind: access.kind, packing, offset }),
                Repr::None,
                &[storage, index, vector],
            );
        }
    }
}
