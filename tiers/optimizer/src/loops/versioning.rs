//! Loop versioning: tests in front of a loop take the place of its bounds and overflow checks.
//!
//! ```text
//! for (i = 0; i < n; i++) { guard i + k in bounds; ... }    =>    if (k and n - 1 + k in bounds) for (...) { ... }
//!                                                                 the loop as it was, for what is left
//! ```

use gearbox_ir::{NodeId, Op};

use super::affine::Nest;
use super::analysis::Loop;
use super::copy::{Copy, Treatment};
use super::front::Front;
use super::{Checked, Refusal, require};
use crate::sea::Sea;

const MAX_SIZE: usize = 150;
/// The checks that go must be at least one in so many of the loop's nodes.
const MAX_NODES_PER_CHECK: usize = 14;

pub fn rewrite(sea: &mut Sea, original: &Loop, is_forced: bool) -> Checked<&'static str> {
    let (graph, counter) = (&*sea.graph, original.small_counter(MAX_SIZE)?);
    let mut nest = Nest::new(graph, original)?;
    let certain = original.blocks.iter().filter(|&&block| sea.dominators.dominates(block, original.latch()));
    let checks: Vec<NodeId> = certain
        .flat_map(|&block| graph[block].nodes.iter().copied())
        .filter(|&node| nest.can_prove(graph, node))
        .collect();
    require(!checks.is_empty(), Refusal::Unsuited)?;
    if !is_forced {
        original.require_no_call(graph)?;
        let has_guard = checks.iter().any(|&check| matches!(graph[check].op, Op::Guard(..)));
        require(
            has_guard && checks.len() * MAX_NODES_PER_CHECK >= original.size,
            Refusal::since("too few of its checks can be made in advance"),
        )?;
    }
    original.require_entry_state(graph)?;

    let mut front = Front::new(sea, &[original]);
    nest.count_trips(&mut front);
    checks.iter().for_each(|&check| nest.prove(&mut front, check));
    let mut copy = Copy::proved_at(front.anchor());
    let open = front.open_like(original, counter, nest.trips[0], &mut copy);
    let treat = |_: &_, node| if checks.contains(&node) { Treatment::Drop } else { Treatment::Keep };
    let nexts = copy.iteration(&mut front, original, &open.phis, &treat);
    let values = front.close_loop(open, &nexts);
    front.retire(original, true);
    front.finish(values);
    Ok("its bounds are tested once, in front of it")
}
