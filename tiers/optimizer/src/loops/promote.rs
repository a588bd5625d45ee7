//! Keeps a number that a loop loads and stores in a register: a top-level or captured variable, or a field.
//!
//! ```text
//! while (...) sum = sum + x    =>    s = sum; while (...) { s = s + x; sum = s }
//! ```
//!
//! The stores stay, so that memory is right at every exit. No load waits for them any more, and the variable can now be seen
//! to be a counter or a sum. Once a loop has no checks left, the stores move to its end.

use gearbox_ir::{Aliases, BlockId, Conversion, Graph, NodeId, Op, Repr, Type};
use rustc_hash::FxHashMap;

use super::analysis::Loop;
use super::front::Front;
use super::{Checked, Refusal, require};
use crate::loads::{Overlap, overlap};
use crate::sea::Sea;

const MAX_VARIABLES: usize = 6;
const MAX_SIZE: usize = 400;

pub fn rewrite(sea: &mut Sea, original: &Loop, _: bool) -> Checked<&'static str> {
    let graph = &*sea.graph;
    require(original.size <= MAX_SIZE && graph[original.header].loop_state.is_some(), Refusal::Unsuited)?;
    let is_place = |&node: &NodeId| matches!(graph[node].op, Op::Load(_) | Op::Store(_));
    let accesses: Vec<NodeId> = original.nodes(graph).filter(is_place).collect();
    let mut variables: Vec<(NodeId, NodeId, Repr)> = Vec::new();
    for &store in
        accesses.iter().filter(|&&node| matches!(graph[node].op, Op::Store(field) if field.repr() == Repr::Tagged))
    {
        let is_known = variables.iter().any(|&(other, ..)| is_same(graph, other, store));
        if variables.len() < MAX_VARIABLES && !is_known && !original.contains(graph.input(store, 0)) {
            variables.extend(examine(graph, original, &accesses, store).map(|(load, repr)| (store, load, repr)));
        }
    }
    require(!variables.is_empty(), Refusal::Unsuited)?;
    original.require_no_call(graph)?;

    let mut front = Front::new(sea, &[original]);
    for (store, load, repr) in variables {
        let (data, cell) = (front.graph[load], front.graph.input(store, 0));
        let boxed = front.append(data.op, Repr::Tagged, &[cell]);
        (front.graph[boxed].ty, front.graph[boxed].anchor) = (data.ty, data.anchor);
        let start = front.compute(Op::Convert(Conversion::to(repr)), repr, &[boxed]);
        let phi = carry(&mut front, original, store, start);
        front.ledger.promoted.push((phi, store));
    }
    let starts = front.starts.clone();
    front.finish(starts);
    Ok("a variable in memory is kept in a register")
}

/// In a loop that can be left only by its test, moves the stores to promoted variables out to the exit.
pub fn sink_stores(sea: &mut Sea, original: &Loop, _: bool) -> Checked<&'static str> {
    let graph = &*sea.graph;
    // The store that the ledger names may have been dropped since, along with its cell.
    let live = |store| {
        original.nodes(graph).find(|&node| matches!(graph[node].op, Op::Store(_)) && is_same(graph, store, node))
    };
    let promoted = sea.ledger.promoted.iter().filter(|(phi, _)| graph[original.header].phis.contains(phi));
    let own: Vec<_> = promoted.filter_map(|&(phi, store)| Some((phi, live(store)?))).collect();
    let test =
        original.test.ok().filter(|_| !own.is_empty() && original.nodes(graph).all(|node| graph[node].state.is_none()));
    let (exit, graph) = (test.ok_or(Refusal::Unsuited)?.exit, &mut *sea.graph);
    for (phi, store) in own {
        for &block in &original.blocks {
            let nodes = std::mem::take(&mut graph[block].nodes);
            graph[block].nodes = nodes.into_iter().filter(|&node| !is_same(graph, store, node)).collect();
        }
        let boxed = graph.add(Op::Convert(Conversion::Tagged), Repr::Tagged, &[phi], graph[store].origin);
        let last = graph.add(graph[store].op, Repr::None, &[graph.input(store, 0), boxed], graph[store].origin);
        graph[exit].nodes.splice(0..0, [boxed, last]);
        sea.ledger.promoted.retain(|&(other, _)| other != phi);
    }
    // A check that was moved there would find the variables out of date.
    original.blocks.iter().for_each(|&block| graph[block].loop_state = None);
    Ok("a variable in memory is kept in a register")
}

fn class_of(op: Op) -> Aliases {
    op.read_class().map_or(op.writes(), |class| Aliases(1 << class))
}

fn is_same(graph: &Graph, store: NodeId, access: NodeId) -> bool {
    matches!(graph[access].op, Op::Load(_) | Op::Store(_)) && overlap(graph, store, access) == Overlap::Same
}

/// What a store puts in memory, before it was boxed.
fn stored_number(graph: &mut Graph, store: NodeId) -> Option<NodeId> {
    let value = graph.input(store, 1);
    match graph.constant_value(value) {
        Some(constant) => {
            constant.as_int().map(|int| graph.int(int)).or_else(|| Some(graph.float(constant.as_number()?)))
        }
        None => (graph[value].op == Op::Convert(Conversion::Tagged)).then(|| graph.input(value, 0)),
    }
}

/// A load of the variable that is safe in front of the loop, and how the variable is to be held, if it can be promoted.
fn examine(graph: &Graph, original: &Loop, accesses: &[NodeId], store: NodeId) -> Option<(NodeId, Repr)> {
    let rivals = accesses.iter().copied().filter(|&access| class_of(graph[access].op) == class_of(graph[store].op));
    let (mut load, mut ty, mut has_float) = (None, Type::empty(), false);
    for access in rivals {
        match (overlap(graph, store, access), graph[access].op) {
            (Overlap::Apart, _) => {}
            (Overlap::Unknown, _) => return None,
            (_, Op::Load(_)) => {
                load = load.or(graph[access].anchor.is_none_or(|anchor| !original.contains(anchor)).then_some(access))
            }
            _ => {
                let value = graph.input(access, 1);
                let is_box = graph[value].op == Op::Convert(Conversion::Tagged);
                (is_box || graph.constant_bits(value).is_some()).then_some(())?;
                has_float |= is_box && graph[graph.input(value, 0)].repr == Repr::Float64;
                ty |= graph[value].ty;
            }
        }
    }
    let repr = if ty.is(Type::INT32) {
        Some(Repr::Int32)
    } else {
        (has_float && ty.is(Type::NUMBER)).then_some(Repr::Float64)
    };
    load.zip(repr)
}

/// Puts the variable in SSA form through the loop's blocks, and gives the header's phi.
fn carry(front: &mut Front, original: &Loop, store: NodeId, start: NodeId) -> NodeId {
    let (repr, graph) = (front.graph[start].repr, &mut *front.graph);
    let mut at_end: FxHashMap<BlockId, NodeId> = FxHashMap::default();
    let mut phis = Vec::new();
    for &block in &original.blocks {
        let is_own = |&&(phi, other): &&(NodeId, NodeId)| {
            graph[block].phis.contains(&phi) && graph[phi].repr == repr && is_same(graph, store, other)
        };
        let mut value = match (front.ledger.promoted.iter().find(is_own), &graph[block].predecessors[..]) {
            (Some(&(phi, _)), _) => phi,
            (_, [only]) => at_end[only],
            _ => {
                let phi = graph.add(Op::Phi, repr, &[], graph[store].origin);
                graph[block].phis.push(phi);
                phis.push((block, phi));
                phi
            }
        };
        let mut nodes = Vec::new();
        for node in std::mem::take(&mut graph[block].nodes) {
            let mut convert = |graph: &mut Graph, repr, value| {
                nodes.push(graph.add(Op::Convert(Conversion::to(repr)), repr, &[value], graph[node].origin));
                nodes[nodes.len() - 1]
            };
            match graph[node].op {
                Op::Load(_) if is_same(graph, store, node) => {
                    let boxed = convert(graph, Repr::Tagged, value);
                    graph[boxed].ty = repr.widest_type();
                    graph.replace(node, boxed);
                }
                Op::Store(_) if is_same(graph, store, node) => {
                    value = stored_number(graph, node).expect("it was examined");
                    value = if graph[value].repr == repr { value } else { convert(graph, repr, value) };
                }
                _ => {}
            }
            nodes.push(node);
        }
        graph[block].nodes = nodes;
        at_end.insert(block, value);
    }
    for &(block, phi) in &phis {
        let inputs: Vec<NodeId> =
            graph[block].predecessors.iter().map(|from| at_end.get(from).copied().unwrap_or(start)).collect();
        graph.set_inputs(phi, &inputs);
    }
    phis[0].1
}
