//! Load elimination: a load gives what was last loaded from the same place or stored there.
//!
//! ```text
//! p.x = 1; while (...) { q.y = p.x }    =>    p.x = 1; while (...) { q.y = 1 }
//! ```
//!
//! The builder has done this for straight code, but it could not know what a loop writes before it had seen the loop.
//! Here a load also looks past the stores of its class that are to other places.

use gearbox_ir::{BlockId, Graph, NodeId, Op, Placement};
use rustc_hash::FxHashMap;

use crate::memory::Memory;
use crate::sea::Sea;

/// How many stores a load looks past.
const MAX_STEPS: usize = 12;

/// How the place of a store lies to that of a load.
#[derive(PartialEq)]
pub enum Overlap {
    Same,
    Apart,
    Unknown,
}

pub fn run(sea: &mut Sea) -> u32 {
    let mut known: FxHashMap<(Op, [NodeId; 2], NodeId), (NodeId, BlockId)> =
        FxHashMap::with_capacity_and_hasher(sea.graph.nodes.len() / 8, Default::default());
    // For each store, the version of its class before it.
    let mut previous: Vec<Option<NodeId>> = vec![None; sea.graph.nodes.len()];
    let (mut memory, mut changes) = (Memory::new(sea), 0);
    for block in sea.order() {
        memory.enter(sea, block);
        sea.walk(block, |sea, node| {
            let op = sea.graph[node].op;
            if let Op::Store(_) | Op::StoreElement(_) = op {
                previous[node.index()] = Some(memory.now[op.writes().class()]);
            }
            memory.write(op.writes(), node);
            if !matches!(op, Op::Load(_) | Op::LoadElement(_) | Op::Inherits) {
                return;
            }
            // What never changes has any one version.
            let mut version = op.read_class().map_or(NodeId::new(0), |class| memory.now[class]);
            let mut stored = None;
            for _ in 0..MAX_STEPS {
                let Some(earlier) = previous[version.index()] else { break };
                match overlap(sea.graph, version, node) {
                    Overlap::Apart => version = earlier,
                    found => {
                        stored = (found == Overlap::Same).then(|| sea.operands(version)[1]);
                        break;
                    }
                }
            }
            let entry = known.entry((op, sea.operands(node), version)).or_insert((node, block));
            match stored.or((entry.0 != node && sea.dominators.dominates(entry.1, block)).then_some(entry.0)) {
                Some(value) => {
                    *entry = (value, if stored.is_some() { block } else { entry.1 });
                    sea.graph.replace(node, value);
                    changes += 1;
                }
                None => *entry = (node, block),
            }
        });
        memory.leave(block);
    }
    changes
}

/// Compares a store with a load or store of the same alias class.
pub fn overlap(graph: &Graph, store: NodeId, access: NodeId) -> Overlap {
    let (cell, other) = (graph.input(store, 0), graph.input(access, 0));
    let is_distinct =
        |cell: NodeId| graph[cell].placement() == Placement::Allocates || graph.constant_bits(cell).is_some();
    match (graph[store].op, graph[access].op) {
        (Op::Store(a), Op::Load(b) | Op::Store(b)) if a != b => Overlap::Apart,
        (Op::Store(_), _) if cell == other => Overlap::Same,
        (Op::Store(_), _) if is_distinct(cell) && is_distinct(other) => Overlap::Apart,
        (Op::StoreElement(a), Op::LoadElement(b) | Op::StoreElement(b)) if a == b && cell == other => {
            let [(base, offset), (other_base, other_offset)] =
                [store, access].map(|node| split_offset(graph, graph.input(node, 1)));
            match base == other_base {
                true if offset != other_offset => Overlap::Apart,
                true if a.is_read_as_written() => Overlap::Same,
                _ => Overlap::Unknown,
            }
        }
        _ => Overlap::Unknown,
    }
}

/// An int32 as another, or none, plus a constant. The sum may wrap around.
pub fn split_offset(graph: &Graph, int: NodeId) -> (Option<NodeId>, i32) {
    use gearbox_bytecode::BinaryOp::{Add, Sub};
    match graph[int].op {
        Op::Constant(bits) => (None, bits as i32),
        Op::Int(operator @ (Add | Sub), _) => match graph.constant_int(graph.input(int, 1)) {
            Some(offset) => (Some(graph.input(int, 0)), if operator == Add { offset } else { offset.wrapping_neg() }),
            None => (Some(int), 0),
        },
        _ => (Some(int), 0),
    }
}
