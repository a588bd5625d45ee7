//! Folds every node again, and computes equal values once.
//!
//! ```text
//! a = x * 4; b = x * 4; c = a - b * 1    =>    a = x * 4; c = a - a
//! ```
//!
//! Two nodes are equal if they have the same operation and inputs, and read no memory. The later one goes if the earlier
//! dominates it, or if they lie on the two sides of one branch. Merging any others would make some path longer.

use gearbox_ir::fold::refold;
use gearbox_ir::{BlockId, NodeId, Op, Placement};
use rustc_hash::FxHashMap;

use crate::sea::Sea;

pub fn run(sea: &mut Sea) -> u32 {
    let mut known: FxHashMap<(Op, [NodeId; 2]), (NodeId, BlockId)> =
        FxHashMap::with_capacity_and_hasher(sea.graph.nodes.len() / 3, Default::default());
    let mut changes = 0;
    for block in sea.order() {
        changes += remove_trivial_phis(sea, block);
        let begin = sea.graph[block].begin;
        sea.walk(block, |sea, node| {
            changes += u32::from(refold(sea.graph, node, begin));
            let op = sea.graph[node].op;
            let is_value = matches!(sea.graph[node].placement(), Placement::Floats | Placement::Checks)
                && op.read_class().is_none();
            if !is_value || matches!(op, Op::Alias | Op::Guard(..)) || sea.graph.inputs(node).is_empty() {
                return;
            }
            let entry = known.entry((op, sea.operands(node))).or_insert((node, block));
            if entry.0 != node
                && (sea.dominators.dominates(entry.1, block) || lift_above_branch(sea, entry, node, block))
            {
                sea.graph.replace(node, entry.0);
                changes += 1;
            } else {
                *entry = (node, block);
            }
        });
    }
    let branches = gearbox_ir::fold_branches(sea.graph);
    if branches > 0 {
        sea.tidy_blocks();
    }
    changes + branches
}

fn remove_trivial_phis(sea: &mut Sea, block: BlockId) -> u32 {
    let mut phis = std::mem::take(&mut sea.graph[block].phis);
    let count = phis.len();
    phis.retain(|&phi| {
        sea.graph[phi].op == Op::Phi && sea.graph.sole_input(phi).map(|only| sea.graph.replace(phi, only)).is_none()
    });
    sea.graph[block].phis = phis;
    (count - sea.graph[block].phis.len()) as u32
}

/// Moves `earlier` in front of the branch that it and `node` are on the two sides of, if they are and it may be.
fn lift_above_branch(sea: &mut Sea, (earlier, home): &mut (NodeId, BlockId), node: NodeId, block: BlockId) -> bool {
    let is_free = |node: NodeId| sea.graph[node].anchor.is_none() && sea.graph[node].state.is_none();
    let branch = |block| sea.entering_branch(block).map(|(branch, _)| branch);
    if !is_free(*earlier) || !is_free(node) || branch(block).is_none() || branch(block) != branch(*home) {
        return false;
    }
    sea.graph[*home].nodes.retain(|other| other != earlier);
    *home = sea.graph[block].predecessors[0];
    sea.graph.insert_at_end(*home, *earlier);
    true
}
