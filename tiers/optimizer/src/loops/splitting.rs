//! Splitting: a loop that compares its counter with an invariant becomes one loop for each side of that.
//!
//! ```text
//! for (i = 0; i < n; i++) if (i < k) A else B    =>    for (i = 0; i < min(n, k); i++) A
//!                                                      for (; i < n; i++) B
//! ```

use gearbox_bytecode::{BinaryOp, Comparison};
use gearbox_ir::{Condition, IntFn, Op, Repr};

use super::analysis::Loop;
use super::copy::{Copy, keep_all};
use super::front::Front;
use super::{Checked, Refusal, require};
use crate::ranges::as_order;
use crate::sea::Sea;

const MAX_SIZE: usize = 80;
const MAX_FORCED_SIZE: usize = 600;

pub fn rewrite(sea: &mut Sea, original: &Loop, is_forced: bool) -> Checked<&'static str> {
    let (graph, counter) = (&*sea.graph, original.counter.map_err(|_| Refusal::Unsuited)?);
    let comparing = original.branches(graph).find_map(|(block, branch)| {
        let Op::Branch(Condition::Int(comparison)) = graph[branch].op else { return None };
        let operands = sea.operands(branch);
        let side = operands
            .iter()
            .position(|&operand| operand == counter.phi)
            .filter(|side| !original.contains(operands[1 - side]))?;
        // The answer in the early iterations is the one that puts the counter before the bound.
        let is_early = |&answer: &bool| {
            as_order(comparison, answer).is_some_and(|(_, swaps)| (usize::from(swaps) == side) == (counter.step > 0))
        };
        [true, false].into_iter().find(is_early).map(|early| (block, comparison, operands, side, early))
    });
    let (block, comparison, operands, side, early) = comparing.ok_or(Refusal::Unsuited)?;
    original.require_size(if is_forced { MAX_FORCED_SIZE } else { MAX_SIZE })?;
    if !is_forced {
        original.require_no_call(graph)?;
    }
    // The second loop relies on the counter never coming round again.
    let Op::Branch(Condition::Int(test)) = graph[graph.terminator(original.header)].op else {
        unreachable!("it is counted")
    };
    let never_wraps = graph[graph.input(counter.phi, 1)].state.is_some()
        || (counter.step.abs() == 1 && !counter.is_inclusive && !test.is_equality());
    require(counter.offset == 0 && !test.is_equality() && never_wraps, Refusal::since("its counter may wrap around"))?;

    let (mut front, mut copy) = (Front::new(sea, &[original]), Copy::default());
    let (bound, includes_bound) = (operands[1 - side], as_order(comparison, early).is_some_and(|(gap, _)| gap == 0));
    let (nearer, [short, up_to]) = match counter.step > 0 {
        true => (IntFn::Min, [Comparison::Less, Comparison::LessOrEqual]),
        false => (IntFn::Max, [Comparison::Greater, Comparison::GreaterOrEqual]),
    };
    // With one limit that counts and one that does not, the latter is moved in by a step. At the very end of the int32s
    // nothing is short of it, and then there is no iteration to take.
    let limits = [(bound, includes_bound), (counter.limit, counter.is_inclusive)].map(|(limit, counts)| {
        if counts || includes_bound == counter.is_inclusive {
            return limit;
        }
        front.require_int(limit, short.mirrored(), if counter.step > 0 { i32::MIN } else { i32::MAX });
        front.int_with(BinaryOp::Sub, limit, counter.step.signum())
    });
    let limit = front.compute(Op::IntFn(nearer), Repr::Int32, &limits);
    let mut open = front.open_loop(&front.starts.clone());
    copy.bind(&front.phis, &open.phis);
    copy.inherit(&mut front, original.header, open.header, true);
    let inputs = [copy.of(front.graph, counter.phi), limit];
    let is_inclusive = includes_bound || counter.is_inclusive;
    front.leave_unless(&mut open, Condition::Int(if is_inclusive { up_to } else { short }), true, &inputs);
    let nexts = copy.iteration(&mut front, original, &open.phis, &keep_all);
    let values = front.close_loop(open, &nexts);
    copy.settle(front.graph, block, early);
    front.graph.settle_branch(block, !early);
    front.finish(values);
    Ok("it was split where a comparison of its counter changes")
}
