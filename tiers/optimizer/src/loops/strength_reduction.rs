//! Strength reduction: a multiple of an induction variable becomes an induction variable of its own.
//!
//! ```text
//! for (x = 0; ...; x += 2) y = 3 * x + 1    =>    for (x = 0, y = 1; ...; x += 2, y += 6)
//! ```
//!
//! Only arithmetic that wraps around is taken, and for that the two agree exactly.

use gearbox_bytecode::BinaryOp;
use gearbox_ir::{Graph, NodeId, Op, Overflow, Repr};

use super::analysis::{Induction, Loop};
use super::front::Front;
use super::{Checked, Refusal, require};
use crate::loads::split_offset;
use crate::sea::Sea;

/// Each takes a register for the whole loop.
const MAX_NEW_PHIS: usize = 3;

pub fn rewrite(sea: &mut Sea, original: &Loop, is_forced: bool) -> Checked<&'static str> {
    let graph = &*sea.graph;
    let is_certain =
        |&&block: &&_| is_forced || (sea.dominators.dominates(block, original.latch()) && original.inner.is_empty());
    let nodes = original.blocks.iter().filter(is_certain).flat_map(|&block| graph[block].nodes.iter().copied());
    let products: Vec<_> =
        nodes.filter_map(|node| Some((node, as_product(graph, original, node)?))).take(MAX_NEW_PHIS).collect();
    require(!products.is_empty(), Refusal::Unsuited)?;
    if !is_forced {
        original.require_no_call(graph)?;
    }

    let mut front = Front::new(sea, &[original]);
    for (product, (induction, offset, factor)) in products {
        let first = front.int_with(BinaryOp::Add, front.start_of(induction.phi), offset);
        let (mut start, step) =
            (front.int(BinaryOp::Mul, first, factor), front.int(BinaryOp::Mul, factor, induction.step));
        let mut replaced = product;
        if let Some((sum, addend)) = sole_sum(front.graph, original, product) {
            (replaced, start) = (sum, front.int(BinaryOp::Add, start, addend));
        }
        let graph = &mut *front.graph;
        let phi = graph.add(Op::Phi, Repr::Int32, &[], graph[product].origin);
        let next = graph.add(Op::Int(BinaryOp::Add, Overflow::Wraps), Repr::Int32, &[phi, step], graph[product].origin);
        graph.set_inputs(phi, &[start, next]);
        graph.insert_at_end(original.latch(), next);
        graph[original.header].phis.push(phi);
        graph.replace(replaced, phi);
        front.ledger.reduced.push(phi);
    }
    let starts = front.starts.clone();
    front.finish(starts);
    Ok("a multiplication became an addition")
}

/// The node as `(variable + offset) * factor`.
fn as_product(graph: &Graph, original: &Loop, node: NodeId) -> Option<(Induction, i32, NodeId)> {
    (graph[node].op == Op::Int(BinaryOp::Mul, Overflow::Wraps)).then_some(())?;
    let side = (0..2).find(|&side| !original.contains(graph.input(node, side)))?;
    let (variable, offset) = split_offset(graph, graph.input(node, 1 - side));
    Some((original.induction(variable?)?, offset, graph.input(node, side)))
}

/// The product's only use and what that adds to it, if it is an addition of an invariant.
fn sole_sum(graph: &Graph, original: &Loop, product: NodeId) -> Option<(NodeId, NodeId)> {
    let mut users =
        original.nodes(graph).filter(|&node| graph[node].op != Op::Alias && graph.inputs(node).contains(&product));
    let sum = users
        .next()
        .filter(|&sum| graph[sum].op == Op::Int(BinaryOp::Add, Overflow::Wraps) && users.next().is_none())?;
    graph.inputs(sum).iter().copied().find(|&addend| !original.contains(addend)).map(|addend| (sum, addend))
}
