//! Unswitching: a loop with an invariant branch becomes one loop for each answer.
//!
//! ```text
//! while (test) { if (c) A else B }    =>    if (c) while (test) A
//!                                           while (test) B
//! ```
//!
//! If the first loop runs, the second finds the test false at once.

use gearbox_ir::{Aliases, NodeId};

use super::analysis::Loop;
use super::copy::{Copy, keep_all};
use super::front::Front;
use super::{Checked, Refusal, require};
use crate::sea::Sea;

const MAX_SIZE: usize = 80;
const MAX_FORCED_SIZE: usize = 600;

pub fn rewrite(sea: &mut Sea, original: &Loop, is_forced: bool) -> Checked<&'static str> {
    let graph = &*sea.graph;
    let written = original.nodes(graph).fold(Aliases::NONE, |all, node| all | graph[node].op.writes());
    let is_invariant = |&(_, branch): &(_, NodeId)| {
        graph.inputs(branch).iter().all(|&input| !original.contains(input))
            && graph[branch].op.read_class().is_none_or(|class| !written.intersects(Aliases(1 << class)))
    };
    let (block, branch) = original.branches(graph).find(is_invariant).ok_or(Refusal::Unsuited)?;
    let test = original.test?;
    original.require_size(if is_forced { MAX_FORCED_SIZE } else { MAX_SIZE })?;
    require(
        is_forced || !written.intersects(Aliases::RUNTIME),
        Refusal::since("its calls cost far more than the branch"),
    )?;

    let (condition, inputs) = (graph[branch].op.condition().expect("it is a branch"), graph.inputs(branch).to_vec());
    let (loop_test, goes_on) = (graph.terminator(original.header), graph[original.header].successors[0] == test.body);
    let (mut front, mut copy) = (Front::new(sea, &[original]), Copy::default());
    front.require(condition, true, &inputs);
    let mut open = front.open_loop(&front.starts.clone());
    copy.bind(&front.phis, &open.phis);
    copy.inherit(&mut front, original.header, open.header, true);
    let (test_condition, operands) = copy.header(&mut front, original, loop_test);
    front.leave_unless(&mut open, test_condition, goes_on, &operands);
    copy.blocks(&mut front, &original.blocks[1..], &[original.header], &keep_all);
    let nexts = copy.nexts(front.graph, &front.phis);
    let values = front.close_loop(open, &nexts);
    copy.settle(front.graph, block, true);
    front.graph.settle_branch(block, false);
    front.finish(values);
    Ok("an invariant branch now chooses between two copies of it")
}
