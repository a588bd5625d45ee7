//! Replaces two kinds of branch that need not be branches.
//!
//! ```text
//! if (c) deoptimize else ...       =>    guard !c; ...
//! if (a > b) m = a else m = b      =>    m = max(a, b)
//! ```

use gearbox_ir::{BlockId, Condition, IntFn, NodeId, Op, Repr};
use gearbox_vm::tiering::Reason;

use crate::ranges::as_order;
use crate::sea::Sea;

pub fn run(sea: &mut Sea) -> u32 {
    let order = sea.order();
    let extrema: u32 = order.iter().map(|&block| find_extrema(sea, block)).sum();
    let removed = order
        .iter()
        .filter(|&&block| make_guard(sea, block).is_some() || remove_empty_diamond(sea, block).is_some())
        .count() as u32;
    if removed > 0 {
        sea.tidy_blocks();
    }
    extrema + removed
}

/// Takes a block that has never run, and does nothing but leave.
fn make_guard(sea: &mut Sea, block: BlockId) -> Option<()> {
    let ((branch, answer), graph) = (sea.entering_branch(block)?, &mut *sea.graph);
    let (from, &[exit]) = (graph[block].predecessors[0], &graph[block].nodes[..]) else { return None };
    // A loop's own test stays, even if the loop has never ended yet.
    (graph[exit].op == Op::Deopt(Reason::NeverExecuted) && !graph[from].is_loop).then_some(())?;
    let inputs = graph.inputs(branch).to_vec();
    let guard = graph.add(
        Op::Guard(graph[branch].op.condition()?, !answer, Reason::NeverExecuted),
        Repr::None,
        &inputs,
        graph[exit].origin,
    );
    (graph[guard].state, graph[guard].anchor) = (graph[exit].state, graph[branch].anchor);
    graph.insert_at_end(from, guard);
    graph.settle_branch(from, !answer);
    Some(())
}

/// The branch whose two sides meet at `merge`, with its answer on the way to the first predecessor.
fn diamond(sea: &Sea, merge: BlockId) -> Option<(BlockId, NodeId, bool)> {
    let [first, second] = sea.graph[merge].predecessors[..] else { return None };
    let side = |mut block: BlockId| loop {
        match (sea.entering_branch(block), &sea.graph[block].predecessors[..]) {
            (Some((branch, answer)), &[from]) => return Some((from, branch, answer)),
            (None, &[from]) if sea.graph[from].successors.len() == 1 => block = from,
            _ => return None,
        }
    };
    side(first).filter(|&(from, ..)| !sea.graph[merge].is_loop && side(second).is_some_and(|(other, ..)| other == from))
}

fn find_extrema(sea: &mut Sea, merge: BlockId) -> u32 {
    let Some((from, branch, answer)) = diamond(sea, merge) else { return 0 };
    let Op::Branch(Condition::Int(comparison)) = sea.graph[branch].op else { return 0 };
    let (Some((_, swaps)), mut ordered) = (as_order(comparison, answer), sea.operands(branch)) else { return 0 };
    ordered.rotate_left(swaps.into());
    let mut found = 0;
    for phi in sea.graph[merge].phis.clone() {
        let inputs = (sea.graph[phi].op == Op::Phi).then(|| sea.operands(phi));
        let function = [(ordered, IntFn::Min), ([ordered[1], ordered[0]], IntFn::Max)]
            .into_iter()
            .find(|&(wanted, _)| Some(wanted) == inputs);
        if let Some((_, function)) = function {
            let extremum = sea.graph.add(Op::IntFn(function), Repr::Int32, &ordered, sea.graph[branch].origin);
            sea.graph.insert_at_end(from, extremum);
            sea.graph.replace(phi, extremum);
            found += 1;
        }
    }
    found
}

/// Takes a merge that nothing is left to choose at.
fn remove_empty_diamond(sea: &mut Sea, merge: BlockId) -> Option<()> {
    let ((from, ..), graph) = (diamond(sea, merge)?, &mut *sea.graph);
    let is_empty = |first| {
        crate::loops::straight_run(graph, first)
            .all(|block| graph[block].nodes.iter().all(|&node| matches!(graph[node].op, Op::Jump | Op::Alias)))
    };
    let is_needless = graph[merge].phis.iter().all(|&phi| graph[phi].op == Op::Alias)
        && graph[from].successors.iter().all(|&side| is_empty(side));
    is_needless.then(|| graph.settle_branch(from, true))
}
