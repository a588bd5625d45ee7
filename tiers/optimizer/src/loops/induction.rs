//! Induction-variable elimination: of two variables that move in lock step, one goes.
//!
//! ```text
//! for (i = 0, x = 0; i < n; i++, x += 3) use(x)       =>    for (x = 0; x != 3 * n; x += 3) use(x)
//! for (i = 0, x = 5; i < n; i++, x += 2) use(i, x)    =>    for (i = 0; i < n; i++) use(i, 5 + 2 * i)
//! ```

use gearbox_bytecode::{BinaryOp, Comparison};
use gearbox_ir::{Condition, Graph, IntFn, NodeId, Op, Overflow, Repr};

use super::analysis::{Counter, Induction, Loop};
use super::front::Front;
use super::{Checked, Refusal, require};
use crate::sea::Sea;

pub fn rewrite(sea: &mut Sea, original: &Loop, is_forced: bool) -> Checked<&'static str> {
    require(original.inductions.len() > 1 && (is_forced || original.inner.is_empty()), Refusal::Unsuited)?;
    let (graph, counter) = (&*sea.graph, original.counter?);
    require(counter.step.abs() == 1, Refusal::since("its counter does not step by one"))?;
    let steps = original.inductions.iter().filter(|induction| induction.phi != counter.phi);
    let others: Vec<(Induction, i32)> =
        steps.filter_map(|&induction| Some((induction, graph.constant_int(induction.step)?))).collect();
    if let Some(&(other, _)) = others
        .iter()
        .find(|&&(_, step)| can_end_loop(graph, original, step))
        .filter(|_| only_counts(graph, original, counter))
    {
        replace_counter(Front::new(sea, &[original]), original, counter, other);
        return Ok("another variable took its counter's place");
    }
    // Otherwise the difference between the two would take the register that is saved.
    let starts_at_constant = |phi| graph.constant_bits(graph.input(phi, 0)).is_some();
    // What strength reduction has made is not undone.
    let is_derivable = |&(other, step): &(Induction, i32)| {
        !sea.ledger.reduced.contains(&other.phi)
            && (is_forced || (step.abs() <= 9 && starts_at_constant(other.phi) && starts_at_constant(counter.phi)))
    };
    let derivable: Vec<_> = others.into_iter().filter(is_derivable).collect();
    require(!derivable.is_empty(), Refusal::since("each of its variables is cheaper to step than to compute"))?;
    derive_from_counter(Front::new(sea, &[original]), original, counter, &derivable);
    Ok("a variable is now computed from its counter")
}

/// Whether a variable with this step has a value at the loop's end that it has at no earlier time.
fn can_end_loop(graph: &Graph, original: &Loop, step: i32) -> bool {
    step % 2 != 0 || original.constant_trips(graph).is_some_and(|trips| trips * i64::from(step.abs()) < 1 << 32)
}

/// Whether the loop needs its counter for nothing but the test.
fn only_counts(graph: &Graph, original: &Loop, counter: Counter) -> bool {
    let (next, test) = (graph.input(counter.phi, 1), graph.terminator(original.header));
    let is_plain = counter.offset == 0
        && !counter.is_inclusive
        && graph[next].state.is_none()
        && graph.input(next, 0) == counter.phi;
    let is_ordered = matches!(graph[test].op, Op::Branch(Condition::Int(comparison)) if !comparison.is_equality());
    let phis = original.blocks.iter().flat_map(|&block| graph[block].phis.iter().copied());
    let mut users = phis.chain(original.nodes(graph)).filter(|node| ![counter.phi, next, test].contains(node));
    is_plain
        && is_ordered
        && users.all(|node| {
            let mut uses = graph.inputs(node).iter().any(|&input| input == counter.phi || input == next);
            graph[node].state.into_iter().for_each(|state| {
                graph.for_each_state_value(state, &mut |value| uses |= value == counter.phi || value == next)
            });
            !uses
        })
}

fn replace_counter(mut front: Front, original: &Loop, counter: Counter, other: Induction) {
    let start = front.start_of(counter.phi);
    let last = front.compute(
        Op::IntFn(if counter.step > 0 { IntFn::Max } else { IntFn::Min }),
        Repr::Int32,
        &[start, counter.limit],
    );
    let distance = front.int(BinaryOp::Sub, last, start);
    let trips = front.int_with(BinaryOp::Mul, distance, counter.step);
    let end = front.advanced(front.start_of(other.phi), other.step, trips);
    let (starts, graph) = (front.starts.clone(), &mut *front.graph);
    let (test, exit) = (graph.terminator(original.header), original.test.ok().expect("it is counted").exit);
    graph[test].op = Op::Branch(Condition::Int(Comparison::StrictEqual));
    graph.set_inputs(test, &[other.phi, end]);
    graph[original.header].successors.sort_by_key(|&successor| successor != exit);
    original.blocks.iter().for_each(|&block| graph[block].loop_state = None);
    // Its remaining uses are after the loop.
    front.finish_and(starts, |graph| graph.replace(counter.phi, last));
}

fn derive_from_counter(mut front: Front, original: &Loop, counter: Counter, others: &[(Induction, i32)]) {
    let mut replacements = Vec::new();
    for &(other, step) in others {
        let factor = step * counter.step;
        let scaled_start = front.int_with(BinaryOp::Mul, front.start_of(counter.phi), factor);
        let (base, factor) =
            (front.int(BinaryOp::Sub, front.start_of(other.phi), scaled_start), front.graph.int(factor));
        let mut add = |operator, inputs: [NodeId; 2]| {
            front.graph.add(Op::Int(operator, Overflow::Wraps), Repr::Int32, &inputs, 0)
        };
        let scaled = add(BinaryOp::Mul, [counter.phi, factor]);
        let value = add(BinaryOp::Add, [scaled, base]);
        front.graph[original.header].nodes.splice(0..0, [scaled, value]);
        replacements.push((other.phi, value));
    }
    front.graph[original.header].loop_state = None;
    let starts = front.starts.clone();
    front.finish_and(starts, |graph| replacements.into_iter().for_each(|(phi, value)| graph.replace(phi, value)));
}
