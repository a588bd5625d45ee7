//! Peeling: a first iteration that a branch singles out is done in front of the loop.
//!
//! ```text
//! for (i = 0; i < n; i++) if (i === 0) A else B    =>    if (0 < n) { A; i = 1 }
//!                                                        for (; i < n; i++) B
//! ```
//!
//! The branch may also be on a flag that starts as one constant, and that every iteration sets to another.

use gearbox_ir::{Condition, Graph, NodeId, Op};

use super::analysis::Loop;
use super::copy::{Copy, keep_all};
use super::front::Front;
use super::{Checked, Refusal};
use crate::sea::Sea;

const MAX_SIZE: usize = 80;
const MAX_FORCED_SIZE: usize = 600;

pub fn rewrite(sea: &mut Sea, original: &Loop, is_forced: bool) -> Checked<&'static str> {
    let graph = &*sea.graph;
    let singling =
        original.branches(graph).find_map(|(block, branch)| Some((block, first_answer(graph, original, branch)?)));
    let (block, answer) = singling.ok_or(Refusal::Unsuited)?;
    let test = original.test?;
    original.require_size(if is_forced { MAX_FORCED_SIZE } else { MAX_SIZE })?;

    let (loop_test, goes_on) = (graph.terminator(original.header), graph[original.header].successors[0] == test.body);
    let (mut front, mut copy) = (Front::new(sea, &[original]), Copy::default());
    copy.bind(&front.phis, &front.starts);
    let (condition, operands) = copy.header(&mut front, original, loop_test);
    front.require(condition, goes_on, &operands);
    copy.blocks(&mut front, &original.blocks[1..], &[original.header], &keep_all);
    let values = copy.nexts(front.graph, &front.phis);
    copy.settle(front.graph, block, answer);
    front.graph.settle_branch(block, !answer);
    front.finish(values);
    Ok("its first iteration was moved in front of it")
}

/// The branch's answer in the first iteration, if it has the other in all the rest.
fn first_answer(graph: &Graph, original: &Loop, branch: NodeId) -> Option<bool> {
    let inputs = graph.inputs(branch);
    let side = inputs.iter().position(|input| graph[original.header].phis.contains(input))?;
    let (phi, start) = (inputs[side], graph.input(inputs[side], 0));
    // A counter that is checked, or that steps by one up to a limit, never comes back to its start.
    let is_counting =
        original.counter.is_ok_and(|counter| counter.phi == phi && counter.step.abs() == 1 && !counter.is_inclusive)
            || (original.induction(phi).is_some_and(|induction| graph.constant_int(induction.step).is_some())
                && graph[graph.input(phi, 1)].state.is_some());
    let truth = |node| graph.constant_value(node).filter(|value| !value.is_cell()).map(|value| value.is_truthy());
    match graph[branch].op {
        Op::Branch(Condition::Int(comparison)) if comparison.is_equality() => {
            (is_counting && inputs[1 - side] == start).then_some(true)
        }
        Op::Branch(Condition::Truthy) if is_counting => (truth(start) == Some(false)).then_some(false),
        Op::Branch(Condition::Truthy) => {
            let first = truth(start)?;
            is_always(graph, original, graph.input(phi, 1), (branch, phi), !first).then_some(first)
        }
        _ => None,
    }
}

/// Whether the flag's next value has this truth, given that the branch passes it on unchanged only where it has.
fn is_always(graph: &Graph, original: &Loop, next: NodeId, (branch, flag): (NodeId, NodeId), wanted: bool) -> bool {
    let is_constant =
        |node| graph.constant_value(node).is_some_and(|value| !value.is_cell() && value.is_truthy() == wanted);
    let Some(&merge) = original.blocks[1..].iter().find(|&&block| graph[block].phis.contains(&next)) else {
        return is_constant(next);
    };
    graph.inputs(next).iter().zip(&graph[merge].predecessors).all(|(&input, &from)| {
        let mut way_up = std::iter::successors(Some(from), |&block| (graph[block].predecessors.len() == 1).then(|| graph[block].predecessors[0]));
        let is_behind_branch = |block: gearbox_ir::BlockId| {
            matches!(graph[block].predecessors[..], [above] if graph.terminator(above) == branch && graph[above].successors[usize::from(!wanted)] == block)
        };
        is_constant(input) || (input == flag && way_up.any(is_behind_branch))
    })
}
