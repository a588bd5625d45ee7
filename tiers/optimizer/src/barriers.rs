//! Drops the write barrier for an object that an earlier one has remembered, when no collection can have come between.
//!
//! ```text
//! p.x = a; barrier p; p.y = b; barrier p    =>    p.x = a; barrier p; p.y = b
//! ```

use gearbox_ir::{Condition, NodeId, Op, Type};
use smallvec::SmallVec;

use crate::sea::Sea;

pub fn run(sea: &mut Sea) -> u32 {
    let mut removed = 0;
    for block in sea.order() {
        let (mut nodes, mut remembered) = (std::mem::take(&mut sea.graph[block].nodes), SmallVec::<NodeId, 4>::new());
        let (graph, count) = (&*sea.graph, nodes.len());
        nodes.retain(|&node| {
            match graph[node].op {
                Op::Barrier { .. } if remembered.contains(&graph.input(node, 0)) => return false,
                // A barrier does nothing for a value that turns out to be no cell.
                Op::Barrier { .. } => {
                    remembered.extend(graph[graph.input(node, 1)].ty.is(Type::CELL).then(|| graph.input(node, 0)))
                }
                op if never_collects(op) => {}
                _ => remembered.clear(),
            }
            true
        });
        removed += (count - nodes.len()) as u32;
        sea.graph[block].nodes = nodes;
    }
    removed
}

fn never_collects(op: Op) -> bool {
    match op.condition() {
        Some(condition) => condition != Condition::StrictEqual,
        None => matches!(
            op,
            Op::Convert(_)
                | Op::Int(..)
                | Op::Float(_)
                | Op::Load(_)
                | Op::Store(_)
                | Op::LoadElement(_)
                | Op::StoreElement(_)
        ),
    }
}
