//! Loop-invariant code motion: what every iteration would find the same is done once, in front of the loop.
//!
//! ```text
//! while (i < n) { guard a is an array; s += a.length }    =>    guard a is an array; l = a.length; while (i < n) s += l
//! ```
//!
//! A check that has been moved leaves by the state at the loop's entry. It may fail there although the loop would never
//! have reached it; the next compilation then [moves fewer](Hoisting).

use gearbox_ir::{Aliases, BlockId, Hoisting, NodeId, Op, Placement};
use gearbox_vm::ElementKind;
use gearbox_vm::tiering::Reason;

use crate::sea::Sea;

/// In a loop with more blocks than this, only what every iteration does is moved.
const MAX_SPECULATIVE_BLOCKS: usize = 40;

struct Mover {
    /// For each node, where its block comes in the order.
    ranks: Vec<u32>,
    /// For each block: whether an invariant branch may keep every iteration away from it.
    is_avoidable: Vec<bool>,
    moved: u32,
}

pub fn run(sea: &mut Sea) -> u32 {
    let (order, writes) = (sea.order(), sea.loop_writes());
    let mut block_ranks = vec![0; sea.graph.blocks.len()];
    (0..).zip(&order).for_each(|(rank, block)| block_ranks[block.index()] = rank);
    let ranks = sea.places().into_iter().map(|block| block_ranks[block.index()]).collect();
    let mut mover = Mover { ranks, is_avoidable: vec![false; block_ranks.len()], moved: 0 };
    for (rank, &header) in order.iter().enumerate().rev() {
        if sea.graph[header].is_loop {
            let [entry, latch] = [0, 1].map(|index| block_ranks[sea.graph[header].predecessors[index].index()]);
            mover.empty_loop(sea, &order[rank..=latch as usize], (rank as u32, entry), writes[header.index()]);
        }
    }
    mover.moved
}

impl Mover {
    fn empty_loop(&mut self, sea: &mut Sea, blocks: &[BlockId], (rank, entry_rank): (u32, u32), writes: Aliases) {
        let (header, latch) = (blocks[0], blocks[blocks.len() - 1]);
        let (entry, loop_state) = (sea.graph[header].predecessors[0], sea.graph[header].loop_state);
        let mut entry_state = None;
        for &block in blocks {
            let is_certain = sea.dominators.dominates(block, latch);
            let is_invariant =
                |sea: &Sea, node| sea.graph.inputs(node).iter().all(|&input| self.is_before(sea, input, rank));
            let is_behind_invariant = sea.entering_branch(block).is_some_and(|(branch, _)| is_invariant(sea, branch));
            let inherits = sea.dominators.parent(block).is_some_and(|parent| self.is_avoidable[parent.index()]);
            self.is_avoidable[block.index()] = !is_certain && (is_behind_invariant || inherits);
            let is_likely = !sea.graph[block].is_cold && blocks.len() <= MAX_SPECULATIVE_BLOCKS;
            if sea.dominators.loop_of(block) != Some(header) || !(is_certain || is_likely) {
                continue;
            }
            let moves_checks = loop_state.is_some_and(|(_, hoisting)| {
                is_certain || (hoisting == Hoisting::Eager && !self.is_avoidable[block.index()])
            });
            let mut nodes = std::mem::take(&mut sea.graph[block].nodes);
            nodes.retain(|&node| {
                let is_check = sea.graph[node].state.is_some();
                if (is_check && !moves_checks) || !self.is_movable(sea, node, rank, writes) {
                    return sea.graph[node].op != Op::Alias;
                }
                if is_check {
                    entry_state = entry_state.or_else(|| sea.graph.entry_state(header));
                    let origin = sea.graph[sea.graph[header].begin].origin;
                    let anchor = sea.graph[node].anchor.filter(|&anchor| self.is_before(sea, anchor, rank));
                    let check = &mut sea.graph[node];
                    (check.state, check.origin, check.anchor) = (entry_state, origin, anchor);
                    if let Op::Guard(_, _, reason) = &mut check.op {
                        *reason = Reason::Hoisted;
                    }
                }
                sea.graph.insert_at_end(entry, node);
                self.ranks[node.index()] = entry_rank;
                self.moved += 1;
                false
            });
            sea.graph[block].nodes = nodes;
        }
    }

    fn is_before(&self, sea: &Sea, node: NodeId, rank: u32) -> bool {
        self.ranks[sea.graph.resolve(node).index()] < rank
    }

    fn is_movable(&self, sea: &Sea, node: NodeId, rank: u32, writes: Aliases) -> bool {
        let data = &sea.graph[node];
        let is_free = match (data.op, data.placement()) {
            (Op::Alias, _) => false,
            // It only has to have been done, and not undone.
            (Op::Widen(kind), _) => {
                !writes.intersects(if kind == ElementKind::Double { Aliases::DOUBLE_KIND } else { Aliases::RUNTIME })
            }
            // A check's anchor only saves it some work.
            (_, Placement::Checks) => true,
            (_, Placement::Floats) => data.anchor.is_none_or(|anchor| self.is_before(sea, anchor, rank)),
            _ => false,
        };
        is_free
            && sea.graph.inputs(node).iter().all(|&input| self.is_before(sea, input, rank))
            && data.op.read_class().is_none_or(|class| !writes.intersects(Aliases(1 << class)))
    }
}
