//! Fission: a loop with several stores becomes two, one for the first store and one for the rest.
//!
//! ```text
//! for (...) { a[i] = 1; b[i] = 2 }    =>    for (...) a[i] = 1
//!                                           for (...) b[i] = 2
//! ```
//!
//! That costs a second walk and seldom gains anything, so it is done only when it is forced.

use gearbox_ir::{Aliases, Graph, NodeId, Op};
use rustc_hash::FxHashSet;

use super::accesses::{Access, Kept, Ordering};
use super::affine::Nest;
use super::analysis::Loop;
use super::copy::{Copy, Treatment};
use super::front::Front;
use super::proof::Proof;
use super::{Checked, Refusal, require};
use crate::sea::Sea;

const MAX_SIZE: usize = 200;

pub fn rewrite(sea: &mut Sea, original: &Loop, is_forced: bool) -> Checked<&'static str> {
    let graph = &*sea.graph;
    let stores: Vec<NodeId> =
        original.nodes(graph).filter(|&node| matches!(graph[node].op, Op::StoreElement(_))).collect();
    require(is_forced && stores.len() > 1, Refusal::Unsuited)?;
    original.small_counter(MAX_SIZE)?;
    let mut nest = Nest::new(graph, original)?;
    let proof = Proof::new(sea, &nest, Aliases::NONE)?;
    // The second loop also gives the phis their last values.
    let parts = [
        needed_by(graph, original, &stores[..1]),
        needed_by(graph, original, &[&stores[1..], &graph[original.header].phis[..]].concat()),
    ];
    let (accesses, mut orderings) = (nest.accesses(graph), Vec::new());
    let of_part = |part: usize| {
        accesses
            .iter()
            .copied()
            .enumerate()
            .filter(|(_, access)| parts[part].contains(&access.node))
            .collect::<Vec<(usize, Access)>>()
    };
    for (position, first) in of_part(0) {
        for (other_position, second) in of_part(1) {
            orderings.extend(Ordering::new(
                graph,
                [&nest; 2],
                [first, second],
                Kept::when_first_leads(position < other_position),
            )?);
        }
    }
    original.require_entry_state(graph)?;

    let mut front = Front::new(sea, &[original]);
    nest.count_trips(&mut front);
    nest.require_orderings(&mut front, &orderings);
    proof.require_all(&mut front, &mut nest);
    let [_, values] = [true, false].map(|is_first| {
        let (mut copy, open) = (Copy::proved_at(front.anchor()), front.open_over(original, nest.trips[0]));
        let treat = |graph: &Graph, node| match stores.contains(&node) && (node == stores[0]) != is_first {
            true => Treatment::Drop,
            false => proof.in_copy(graph, node),
        };
        let nexts = copy.iteration(&mut front, original, &open.phis, &treat);
        front.close_loop(open, &nexts)
    });
    front.retire(original, true);
    front.write_back_and_finish(values);
    Ok("its first store was given a loop of its own")
}

/// The nodes of the loop that these need, given that every branch is kept.
fn needed_by(graph: &Graph, original: &Loop, roots: &[NodeId]) -> FxHashSet<NodeId> {
    let (mut needed, mut pending) = (FxHashSet::default(), roots.to_vec());
    pending.extend(original.blocks.iter().map(|&block| graph.terminator(block)));
    while let Some(node) = pending.pop() {
        if original.contains(node) && needed.insert(node) {
            pending.extend(graph.inputs(node));
        }
    }
    needed
}
