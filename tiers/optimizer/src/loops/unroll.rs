//! Unrolling: a few fixed iterations become straight code, and a small loop does several iterations to each test.
//!
//! ```text
//! for (i = 0; i < n; i++) A(i)    =>    for (i = 0; i < (n & ~3); i += 4) { A(i); A(i + 1); A(i + 2); A(i + 3) }
//!                                       for (; i < n; i++) A(i)
//! ```

use gearbox_bytecode::BinaryOp;
use gearbox_ir::{Condition, NodeId, Op, Placement};

use super::analysis::Loop;
use super::copy::{Copy, keep_all};
use super::front::Front;
use super::{Checked, Refusal, require};
use crate::sea::Sea;

/// The most iterations, and the most nodes, of a loop that becomes straight code.
const MAX_STRAIGHT_TRIPS: i64 = 7;
const MAX_STRAIGHT_SIZE: usize = 300;
/// A larger body spends too little of its time on the test.
const MAX_SIZE: usize = 16;
const MAX_FORCED_SIZE: usize = 200;
const FACTOR: i32 = 4;

/// Takes only the loops that can go altogether.
pub fn completely(sea: &mut Sea, original: &Loop, _: bool) -> Checked<&'static str> {
    let trips = original
        .constant_trips(sea.graph)
        .filter(|trips| (1..=MAX_STRAIGHT_TRIPS).contains(trips) && original.inner.is_empty());
    let (trips, counter, test) = (trips.ok_or(Refusal::Unsuited)? as usize, original.counter?, original.test?);
    original.require_size(MAX_STRAIGHT_SIZE / trips)?;
    // The test itself must agree, which an inequality that steps over its limit, or a counter that wraps around, would not.
    let graph = &*sea.graph;
    let first = graph.constant_int(graph.input(counter.phi, 0)).map(|start| start.wrapping_add(counter.offset));
    let end = first.and_then(|first| first.checked_add(counter.step * trips as i32)).ok_or(Refusal::Unsuited)?;
    let is_inequality = matches!(graph[graph.terminator(original.header)].op, Op::Branch(Condition::Int(comparison)) if comparison.is_equality());
    require(!is_inequality || graph.constant_int(counter.limit) == Some(end), Refusal::Unsuited)?;

    let mut front = Front::new(sea, &[original]);
    let values = (0..trips)
        .fold(front.starts.clone(), |values, _| Copy::default().iteration(&mut front, original, &values, &keep_all));
    front.graph.settle_branch(original.header, front.graph[original.header].successors[0] == test.exit);
    front.finish(values);
    Ok("it became straight code")
}

pub fn by_factor(sea: &mut Sea, original: &Loop, is_forced: bool) -> Checked<&'static str> {
    let (graph, counter) = (&*sea.graph, original.small_counter(if is_forced { MAX_FORCED_SIZE } else { MAX_SIZE })?);
    if !is_forced {
        original.require_no_call(graph)?;
        let is_slow = |node: NodeId| {
            graph[node].placement() == Placement::Allocates || matches!(graph[node].op, Op::Helper(_) | Op::Push)
        };
        require(
            original.branches(graph).next().is_none() && !original.nodes(graph).any(is_slow),
            Refusal::since("its test is a small part of its cost"),
        )?;
    }

    let (mut front, mut first) = (Front::new(sea, &[original]), Copy::default());
    let trips = front.trips(counter, front.start_of(counter.phi));
    let whole_trips = front.int_with(BinaryOp::And, trips, -FACTOR);
    let open = front.open_like(original, counter, whole_trips, &mut first);
    let mut values = open.phis.clone();
    for done in 1..=FACTOR {
        values = Copy::default().iteration(&mut front, original, &values, &keep_all);
        // Counting from the phi each time keeps the copies from waiting for each other.
        for induction in &original.inductions {
            let (index, next) = (front.index_of(induction.phi), front.graph.input(induction.phi, 1));
            if let Some(step) = front.graph.constant_int(induction.step).filter(|_| front.graph[next].state.is_none()) {
                values[index] = front.int_with(BinaryOp::Add, open.phis[index], step.wrapping_mul(done));
            }
        }
    }
    front.ledger.finished.push(open.header);
    let values = front.close_loop(open, &values);
    front.retire(original, false);
    front.finish(values);
    Ok("it does four iterations to each test")
}
