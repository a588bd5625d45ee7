//! Reversal: a loop whose iterations are independent runs them from the last to the first.
//!
//! ```text
//! for (x = 0; x < 10; x++) a[9 - x] = x    =>    for (x = 9; x >= 0; x--) a[9 - x] = x
//! ```
//!
//! Processors stream through memory about as well in either direction, so this is done only when it is forced.

use gearbox_bytecode::BinaryOp;
use gearbox_ir::{Aliases, Graph, NodeId, Op, Overflow};

use super::accesses::{Kept, Ordering};
use super::affine::Nest;
use super::analysis::{Counter, Loop};
use super::copy::Copy;
use super::front::Front;
use super::proof::Proof;
use super::{Checked, Refusal, require};
use crate::sea::Sea;

const MAX_SIZE: usize = 200;

pub fn rewrite(sea: &mut Sea, original: &Loop, is_forced: bool) -> Checked<&'static str> {
    require(is_forced, Refusal::Unsuited)?;
    let (graph, counter) = (&*sea.graph, original.small_counter(MAX_SIZE)?);
    let mut nest = Nest::new(graph, original)?;
    let proof = Proof::new(sea, &nest, Aliases::NONE)?;
    let is_free = |&&phi: &&NodeId| original.induction(phi).is_some() || is_wrapping_sum(graph, original, phi);
    if let Some(&carried) = graph[original.header].phis.iter().find(|phi| !is_free(phi)) {
        return Err(Refusal::at(
            "each iteration needs the value from line {} of the one before",
            graph.input(carried, 1),
        ));
    }
    let (accesses, mut orderings) = (nest.accesses(graph), Vec::new());
    for (index, &first) in accesses.iter().enumerate() {
        for &second in &accesses[index..] {
            orderings.extend(Ordering::new(graph, [&nest; 2], [first, second], Kept::SAME_ITERATION)?);
        }
    }
    original.require_entry_state(graph)?;

    let mut front = Front::new(sea, &[original]);
    nest.count_trips(&mut front);
    nest.require_orderings(&mut front, &orderings);
    proof.require_all(&mut front, &mut nest);
    let (mut lasts, mut copy) = (front.starts.clone(), Copy::proved_at(front.anchor()));
    original.inductions.iter().for_each(|induction| {
        lasts[front.index_of(induction.phi)] = nest.at_corner(&mut front, induction.phi, 1, false)
    });
    let backward = Counter { step: -counter.step, offset: 1, ..counter };
    let open = front.open_counted(&lasts, (front.index_of(counter.phi), backward), nest.trips[0]);
    let mut nexts = copy.iteration(&mut front, original, &open.phis, &|graph, node| proof.in_copy(graph, node));
    for induction in &original.inductions {
        let index = front.index_of(induction.phi);
        nexts[index] = front.int(BinaryOp::Sub, open.phis[index], induction.step);
    }
    let mut values = front.close_loop(open, &nexts);
    for induction in &original.inductions {
        let index = front.index_of(induction.phi);
        values[index] = front.int(BinaryOp::Add, lasts[index], induction.step);
    }
    front.retire(original, true);
    front.write_back_and_finish(values);
    Ok("it runs from its last iteration to its first")
}

/// Whether all that the loop does with the phi is to add something to it, wrapping around.
fn is_wrapping_sum(graph: &Graph, original: &Loop, phi: NodeId) -> bool {
    let next = graph.input(phi, 1);
    let phis = original.blocks.iter().flat_map(|&block| graph[block].phis.iter().copied());
    // A box is only for the store to a promoted variable, since the loop stores no other field.
    let is_boxed_for_variable = |node: NodeId| {
        graph[node].op == Op::Convert(gearbox_ir::Conversion::Tagged)
            && original
                .nodes(graph)
                .all(|user| matches!(graph[user].op, Op::Store(_)) || !graph.inputs(user).contains(&node))
    };
    let users = phis.chain(original.nodes(graph)).filter(|&node| !is_boxed_for_variable(node));
    let uses = users.flat_map(|node| graph.inputs(node)).filter(|&&input| input == phi || input == next);
    graph[next].op == Op::Int(BinaryOp::Add, Overflow::Wraps) && graph.inputs(next).contains(&phi) && uses.count() == 2
}
