//! The element accesses of a nest, and the tests that say whether two of them may be reordered.
//!
//! Nothing is known about which arrays share memory until the program runs, so dependences are tested then, on addresses.
//! Addresses are compared in their low 32 bits, which can only make two places seem closer than they are.

use gearbox_bytecode::{BinaryOp, Comparison};
use gearbox_ir::{Aliases, Condition, Conversion, Graph, IntFn, NodeId, Op, Repr};
use gearbox_vm::ElementKind;

use super::affine::{Linear, LoopSet, Nest};
use super::front::Front;
use super::{Checked, Refusal};

#[derive(Clone, Copy)]
pub struct Access {
    pub node: NodeId,
    pub is_store: bool,
    pub kind: ElementKind,
    pub storage: NodeId,
    pub index: NodeId,
}

/// The first byte of some memory, and how many follow.
pub type Extent = [NodeId; 2];

impl Access {
    pub fn of(graph: &Graph, node: NodeId) -> Option<Access> {
        let (Op::LoadElement(kind) | Op::StoreElement(kind)) = graph[node].op else { return None };
        let is_store = matches!(graph[node].op, Op::StoreElement(_));
        Some(Access { node, is_store, kind, storage: graph.input(node, 0), index: graph.input(node, 1) })
    }

    pub fn size(self) -> i32 {
        self.kind.byte_size() as i32
    }

    /// Whether the order of the two could matter.
    pub fn conflicts(self, other: Access) -> bool {
        (self.is_store || other.is_store) && Aliases::of_elements(self.kind) == Aliases::of_elements(other.kind)
    }

    /// How many elements this one lies after `other`, if that is always the same.
    pub fn distance(self, graph: &Graph, other: Access) -> Option<i32> {
        let [own, others] = [self, other].map(|access| Linear::of(graph, access.index));
        (self.storage == other.storage && self.kind == other.kind && own.terms == others.terms)
            .then(|| own.constant.wrapping_sub(others.constant))
    }

    pub fn dependence(self, other: Access) -> Refusal {
        let [store, other] = if self.is_store { [self, other] } else { [other, self] };
        Refusal::Because(
            "the store at line {} may meet the access at line {} in another iteration",
            [Some(store.node), Some(other.node)],
        )
    }

    /// The address of the element at `index`, leaving out the header of a dense buffer.
    pub fn address(self, front: &mut Front, storage: NodeId, index: NodeId) -> NodeId {
        let (base, offset) = (
            front.compute(Op::Convert(Conversion::Address), Repr::Int32, &[storage]),
            front.int_with(BinaryOp::Mul, index, self.size()),
        );
        front.int(BinaryOp::Add, base, offset)
    }
}

impl Nest<'_> {
    /// In the order in which an iteration makes them.
    pub fn accesses(&self, graph: &Graph) -> Vec<Access> {
        self.root().nodes(graph).filter_map(|node| Access::of(graph, node)).collect()
    }

    /// The loops that the address varies with, if it is affine.
    pub fn address_varies_with(&self, access: Access) -> Checked<LoopSet> {
        let loops = self.varies_with(access.index).filter(|_| !self.root().contains(access.storage));
        loops.ok_or(Refusal::at("where the access at line {} goes is not known in advance", access.node))
    }

    pub fn address_at(&mut self, front: &mut Front, access: Access, corner: LoopSet) -> NodeId {
        let index = self.at_corner(front, access.index, corner, false);
        access.address(front, access.storage, index)
    }

    /// All that an access with an affine index touches in `storage`.
    pub fn extent(&mut self, front: &mut Front, access: Access, storage: NodeId) -> Extent {
        let loops = self.varies_with(access.index).expect("it is affine");
        let signs: Option<Vec<bool>> = (0..self.loops.len())
            .map(|which| self.stride(front.graph, access.index, which).map(|stride| stride > 0))
            .collect();
        let rising =
            signs.map(|signs| (0..).zip(signs).fold(0, |set, (which, rises)| set | LoopSet::from(rises) << which));
        let [lowest, highest] = [IntFn::Min, IntFn::Max].map(|function| match rising {
            Some(rising) => {
                self.at_corner(front, access.index, if function == IntFn::Max { rising } else { !rising }, false)
            }
            None => {
                let all: Vec<NodeId> =
                    Nest::corners(loops).map(|corner| self.at_corner(front, access.index, corner, false)).collect();
                all.into_iter()
                    .reduce(|a, b| front.compute(Op::IntFn(function), Repr::Int32, &[a, b]))
                    .expect("there is a corner")
            }
        });
        let steps = front.int(BinaryOp::Sub, highest, lowest);
        let count = front.int_with(BinaryOp::Add, steps, 1);
        [access.address(front, storage, lowest), front.int_with(BinaryOp::Mul, count, access.size())]
    }
}

impl Front<'_> {
    /// 1 if the two have no byte in common.
    pub fn are_apart(&mut self, a: Extent, b: Extent) -> NodeId {
        let [first, second] = [(a, b), (b, a)].map(|([start, bytes], [other, _])| {
            let gap = self.int(BinaryOp::Sub, other, start);
            self.bit(Condition::Unsigned(Comparison::GreaterOrEqual), [gap, bytes])
        });
        self.int(BinaryOp::And, first, second)
    }
}

/// Which orders of two accesses a rewrite keeps.
#[derive(Clone, Copy)]
pub struct Kept {
    /// It keeps the order if the second access comes to a place from so many iterations after the first did, to so many.
    lags: [i32; 2],
    /// It keeps the order for just the other lags.
    is_inverted: bool,
}

impl Kept {
    /// The first access comes to be made in every iteration before the second is in any.
    pub const fn when_first_leads(is_first_in_body: bool) -> Kept {
        Kept { lags: [!is_first_in_body as i32, i32::MAX], is_inverted: false }
    }

    pub const SAME_ITERATION: Kept = Kept { lags: [0, 0], is_inverted: false };

    pub const fn all_but(lags: [i32; 2]) -> Kept {
        Kept { lags, is_inverted: true }
    }
}

/// Two conflicting accesses, and what must be true of them.
pub struct Ordering {
    pub accesses: [Access; 2],
    kept: Kept,
    /// The stride that both have, in elements of the same size, if that is not zero.
    stride: Option<i32>,
}

impl Ordering {
    /// What has to be tested for the two, if anything.
    pub fn new(graph: &Graph, nests: [&Nest; 2], accesses: [Access; 2], kept: Kept) -> Checked<Option<Ordering>> {
        let [first, second] = accesses;
        if !first.conflicts(second) {
            return Ok(None);
        }
        let is_in_one_loop = (nests[0].address_varies_with(first)? | nests[1].address_varies_with(second)?) <= 1;
        let strides = [0, 1].map(|side| nests[side].stride(graph, accesses[side].index, 0));
        let stride = strides[0].filter(|&stride| {
            is_in_one_loop
                && strides[1] == Some(stride)
                && first.size() == second.size()
                && (1..=1 << 16).contains(&stride.unsigned_abs())
        });
        match (first.distance(graph, second), stride) {
            (Some(distance), Some(stride))
                if distance % stride != 0
                    || (kept.lags[0]..=kept.lags[1]).contains(&(distance / stride)) != kept.is_inverted =>
            {
                Ok(None)
            }
            (Some(0), None) | (Some(_), Some(_)) => Err(first.dependence(second)),
            _ => Ok(Some(Ordering { accesses, kept, stride })),
        }
    }

    /// Goes on only if the order does not matter. The accesses are in one nest, or one in each of two.
    pub fn require(&self, front: &mut Front, nests: &mut [Nest]) {
        let (Kept { lags: [least, most], is_inverted }, last) = (self.kept, nests.len() - 1);
        let in_step = self.stride.map(|stride| {
            let [a, b] = [0, 1].map(|side| nests[side * last].address_at(front, self.accesses[side], 0));
            let (bytes, lead) = (
                stride.abs() * self.accesses[0].size(),
                if stride > 0 { front.int(BinaryOp::Sub, a, b) } else { front.int(BinaryOp::Sub, b, a) },
            );
            [
                front.int_with(BinaryOp::Sub, lead, least * bytes),
                front.graph.int((most - least).saturating_mul(bytes).min(1 << 30)),
            ]
        });
        let is_among_lags = Condition::Unsigned(Comparison::LessOrEqual);
        if let Some(inputs) = in_step.filter(|_| is_inverted) {
            return front.require(is_among_lags, false, &inputs);
        }
        let [first, second] =
            [0, 1].map(|side| nests[side * last].extent(front, self.accesses[side], self.accesses[side].storage));
        let mut is_safe = front.are_apart(first, second);
        if let Some(inputs) = in_step {
            let is_in_step = front.bit(is_among_lags, inputs);
            is_safe = front.int(BinaryOp::Or, is_safe, is_in_step);
        }
        front.require(Condition::Truthy, true, &[is_safe]);
    }
}

impl Nest<'_> {
    /// Tests orderings whose accesses are all in this nest.
    pub fn require_orderings(&mut self, front: &mut Front, orderings: &[Ordering]) {
        orderings.iter().for_each(|ordering| ordering.require(front, std::slice::from_mut(self)));
    }
}
