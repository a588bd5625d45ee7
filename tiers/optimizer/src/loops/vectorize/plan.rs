//! Finds out whether a nest can be vectorized, and what is to become of each node.

use gearbox_ir::{Aliases, BlockId, Condition, Conversion, Graph, NodeId, Op, Placement, Repr};
use gearbox_vm::ElementKind;
use rustc_hash::FxHashSet;

use super::LANES;
use super::reductions::{self, Reduction};
use crate::loops::accesses::{Access, Extent, Kept, Ordering};
use crate::loops::affine::Nest;
use crate::loops::{Checked, Refusal, require};
use crate::sea::Sea;

#[derive(Default)]
pub struct Plan {
    /// The nodes that have to be computed.
    pub needed: FxHashSet<NodeId>,
    /// Those that differ from lane to lane.
    pub varying: FxHashSet<NodeId>,
    /// The blocks that not every iteration goes through.
    pub conditional: FxHashSet<BlockId>,
    /// The checks that are made at the corners.
    pub proved: Vec<NodeId>,
    /// The first lane is the last of the eight iterations, since the loop walks down through memory.
    pub is_backward: bool,
    /// The accesses to one byte in every four, such as one colour of an image.
    pub interleaved: Vec<Access>,
    pub orderings: Vec<Ordering>,
    /// A load from a row that an inner loop picks, and a store that every such row must be apart from.
    pub row_conflicts: Vec<[Access; 2]>,
    /// For each of those, the extent within a row, and that of the store.
    pub row_extents: Vec<[Extent; 2]>,
    pub reductions: Vec<Reduction>,
    /// The nodes that hold each lane's part of a reduction, with that reduction's number.
    pub partial: rustc_hash::FxHashMap<NodeId, usize>,
}

impl Plan {
    pub fn new(sea: &Sea, nest: &Nest) -> Checked<Plan> {
        let (graph, root, mut plan) = (&*sea.graph, nest.root(), Plan::default());
        plan.conditional =
            root.blocks.iter().copied().filter(|&block| !nest.is_certain(&sea.dominators, block)).collect();
        plan.proved = root.nodes(graph).filter(|&node| nest.can_prove(graph, node)).collect();
        plan.find_needed(sea, nest)?;
        plan.find_varying(graph, nest)?;
        plan.check_accesses(graph, nest)?;
        reductions::find(graph, nest, &mut plan)?;
        Ok(plan)
    }

    fn find_needed(&mut self, sea: &Sea, nest: &Nest) -> Checked {
        let (graph, root) = (&*sea.graph, nest.root());
        let mut pending: Vec<NodeId> = graph[root.header].phis.iter().map(|&phi| graph.input(phi, 1)).collect();
        let (mut needs_masks, mut branches) = (false, Vec::new());
        for inner in &nest.loops[1..] {
            require(
                !self.conditional.contains(&inner.header),
                Refusal::since("a loop in it runs only in some iterations"),
            )?;
            let is_promoted = |&&phi: &&NodeId| sea.ledger.promoted.iter().any(|&(promoted, _)| promoted == phi);
            pending.extend(graph[inner.header].phis.iter().filter(is_promoted).chain([&inner.counter?.phi]));
        }
        for &block in &root.blocks {
            let around: Vec<_> = nest.loops.iter().copied().filter(|each| each.blocks.contains(&block)).collect();
            let is_certain = !self.conditional.contains(&block);
            for &node in &graph[block].nodes {
                match (graph[node].op, graph[node].placement()) {
                    (Op::Branch(_), _) => branches.extend((!graph[block].is_loop).then_some(node)),
                    (Op::Jump, _) | (_, Placement::Floats) => {}
                    (Op::Store(_), _)
                        if sea.ledger.is_promoted_store(graph, &[root, around[around.len() - 1]], node) => {}
                    (Op::Store(_), _) if around.len() == 1 && is_certain && !root.contains(graph.input(node, 0)) => {
                        pending.push(node)
                    }
                    (Op::StoreElement(_), _) if around.len() > 1 => {
                        return Err(Refusal::at("the store at line {} is in an inner loop", node));
                    }
                    (Op::StoreElement(_), _) | (_, Placement::Checks) => {
                        needs_masks |= !is_certain && !self.proved.contains(&node);
                        pending.push(node);
                    }
                    _ => return Err(Refusal::at("what happens at line {} cannot be reordered", node)),
                }
            }
        }
        while let Some(node) = pending.pop().or_else(|| branches.pop().filter(|_| needs_masks)) {
            if root.contains(node) && self.needed.insert(node) {
                pending.extend(graph.inputs(node));
                needs_masks |=
                    graph[node].op == Op::Phi && !nest.loops.iter().any(|each| graph[each.header].phis.contains(&node));
            }
        }
        Ok(())
    }

    fn find_varying(&mut self, graph: &Graph, nest: &Nest) -> Checked {
        let root = nest.root();
        let written = root
            .nodes(graph)
            .filter(|&node| matches!(graph[node].op, Op::Store(_)))
            .fold(Aliases::NONE, |all, node| all | graph[node].op.writes());
        for &block in &root.blocks {
            let is_counted_inside = |phi: NodeId| nest.varies_with(phi).is_some_and(|loops| loops & 1 == 0);
            self.varying.extend(graph[block].phis.iter().filter(|&&phi| !is_counted_inside(phi)));
            for &node in graph[block].nodes.iter().filter(|node| self.needed.contains(node)) {
                let (op, varies) =
                    (graph[node].op, graph.inputs(node).iter().any(|input| self.varying.contains(input)));
                self.varying.extend(varies.then_some(node));
                // Every lane runs every block, so what a branch makes safe cannot be done at all.
                let is_guarded =
                    graph[node].anchor.is_none_or(|anchor| !root.contains(anchor) || graph[anchor].op != Op::Begin);
                let reads_written = op.read_class().is_some_and(|class| written.intersects(Aliases(1 << class)));
                require(
                    (is_guarded || !self.conditional.contains(&block)) && !reads_written,
                    Refusal::at("what happens at line {} cannot be reordered", node),
                )?;
                require(varies || keeps_vectors(op), super::arithmetic::unsupported(node))?;
            }
        }
        Ok(())
    }

    fn check_accesses(&mut self, graph: &Graph, nest: &Nest) -> Checked {
        let (root, mut direction) = (nest.root(), None);
        let accesses: Vec<Access> =
            nest.accesses(graph).into_iter().filter(|access| self.needed.contains(&access.node)).collect();
        for &access in &accesses {
            if !access.is_store && !self.varying.contains(&access.storage) && !self.varying.contains(&access.index) {
                continue;
            }
            let is_raw = access.kind == ElementKind::Double || access.kind.is_typed_array();
            require(is_raw, Refusal::at("the array at line {} holds boxed values", access.node))?;
            let is_known =
                !(self.varying.contains(&access.storage) || access.is_store && root.contains(access.storage));
            let stride =
                nest.varies_with(access.index).filter(|_| is_known).and_then(|_| nest.stride(graph, access.index, 0));
            let has_bounds = graph[access.node].anchor.is_some_and(|guard| {
                self.proved.contains(&guard)
                    && graph.input(guard, 0) == access.index
                    && matches!(graph[guard].op, Op::Guard(Condition::IN_BOUNDS, ..))
            });
            let is_interleaved = stride == Some(4) && access.size() == 1 && has_bounds;
            self.interleaved.extend(is_interleaved.then_some(access));
            let walks = stride
                .filter(|&stride| stride.abs() == 1 || is_interleaved)
                .is_some_and(|stride| *direction.get_or_insert(stride < 0) == (stride < 0));
            require(
                walks,
                Refusal::at("the access at line {} does not walk through memory in step with the others", access.node),
            )?;
        }
        self.is_backward = direction.ok_or(Refusal::Unsuited)?;
        for (index, &first) in accesses.iter().enumerate() {
            for &second in accesses[index + 1..].iter().filter(|&&second| first.conflicts(second)) {
                let [store, other] = if first.is_store { [first, second] } else { [second, first] };
                if root.contains(other.storage) && nest.varies_with(other.index).is_some() {
                    self.row_conflicts.push([other, store]);
                    continue;
                }
                // A round's stores come after all its loads.
                let broken = if first.is_store && !second.is_store { [0, LANES - 1] } else { [1 - LANES, -1] };
                self.orderings.extend(Ordering::new(graph, [nest; 2], [first, second], Kept::all_but(broken))?);
            }
        }
        Ok(())
    }

    pub fn is_partial(&self, node: NodeId) -> bool {
        self.partial.contains_key(&node)
    }

    pub fn is_wide_sum(&self, node: NodeId) -> bool {
        self.partial.get(&node).is_some_and(|&index| self.reductions[index].is_wide())
    }

    pub fn has_wide_float_sum(&self, graph: &Graph) -> bool {
        self.reductions.iter().any(|reduction| graph[reduction.phi].repr == Repr::Float64)
    }
}

/// Whether a scalar operation is sure to call no helper, which would lose the upper halves of the vector registers.
pub fn keeps_vectors(op: Op) -> bool {
    use gearbox_bytecode::BinaryOp::{Mod, Pow};
    match op.condition() {
        Some(condition) => {
            !matches!(condition, Condition::StrictEqual | Condition::Truthy) || matches!(op, Op::Branch(_))
        }
        None => match op {
            Op::Convert(conversion) => conversion != Conversion::Truncated,
            Op::Float(operator) => !matches!(operator, Mod | Pow),
            Op::FloatFn(function) => !matches!(function, gearbox_ir::FloatFn::Math(_)),
            _ => matches!(
                op,
                Op::Int(..) | Op::IntFn(_) | Op::Load(_) | Op::LoadElement(_) | Op::Store(_) | Op::StoreElement(_)
            ),
        },
    }
}
