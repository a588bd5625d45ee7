//! Drops a store when a later one in its block overwrites it, and nothing between them could read it or leave the code.
//!
//! ```text
//! p.x = 1; q.y = 2; p.x = 3    =>    q.y = 2; p.x = 3
//! ```

use gearbox_ir::{Aliases, NodeId, Op, Placement};

use crate::loads::{Overlap, overlap};
use crate::sea::Sea;

/// How many later stores one is compared with.
const MAX_PENDING: usize = 16;

pub fn run(sea: &mut Sea) -> u32 {
    let (mut removed, mut later) = (0, Vec::<NodeId>::new());
    for block in sea.order() {
        let (graph, mut nodes) = (&*sea.graph, Vec::new());
        for &node in graph[block].nodes.iter().rev() {
            let op = graph[node].op;
            match (op, graph[node].placement()) {
                (Op::Store(_) | Op::StoreElement(_), _) => {
                    let overwrites =
                        |&other: &NodeId| graph[other].op == op && overlap(graph, other, node) == Overlap::Same;
                    if later.iter().rev().take(MAX_PENDING).any(overwrites) {
                        nodes.push(node);
                    }
                    later.push(node);
                }
                (Op::Barrier { .. }, _) => {}
                // The collector, which anything that allocates may start, reads the slots that a shape says there are.
                (Op::Helper(_) | Op::UnitString | Op::CharCode | Op::Test(..), _) => later.clear(),
                (_, Placement::Floats) => {
                    let read = Aliases(op.read_class().map_or(0, |class| 1 << class));
                    later.retain(|&store| !graph[store].op.writes().intersects(read));
                }
                _ => later.clear(),
            }
        }
        removed += nodes.len() as u32;
        if !nodes.is_empty() {
            nodes.sort_unstable();
            sea.graph[block].nodes.retain(|node| nodes.binary_search(node).is_err());
        }
    }
    removed
}
