//! Global code motion: gives each floating node its block.
//!
//! A node may lie anywhere on the way down the dominator tree from where it is listed to the block that dominates all its
//! uses, so long as what it reads is unchanged there. It goes to the lowest of those blocks that is in no further loop,
//! so that a path which does not need a value does not compute it. Uses are placed first.

use gearbox_ir::{Aliases, BlockId, Graph, NodeId, Op, Placement, VectorOp};

use crate::loops::vectorize::keeps_vectors;
use crate::memory::Memory;
use crate::sea::Sea;

/// How many blocks are tried for a node. Trying them all would take quadratic time in a long function.
const MAX_TRIES: usize = 64;

pub fn run(sea: &mut Sea) -> u32 {
    let (memory, versions, block_writes) = read_versions(sea);
    let holds_vectors = blocks_entered_with_vectors(sea.graph);
    // For each node, the lowest block that dominates the uses that have been placed.
    let mut needed: Vec<Option<BlockId>> = vec![None; sea.graph.nodes.len()];
    let mut arrivals: Vec<Vec<NodeId>> = vec![Vec::new(); sea.graph.blocks.len()];
    let (graph, dominators) = (&mut *sea.graph, &sea.dominators);
    let need = |needed: &mut Vec<Option<BlockId>>, value: NodeId, block: BlockId| {
        let lowest = &mut needed[value.index()];
        *lowest = Some(lowest.map_or(block, |lowest| dominators.common(lowest, block)));
    };
    for &block in &graph.order {
        for &phi in &graph[block].phis {
            graph
                .inputs(phi)
                .iter()
                .zip(&graph[block].predecessors)
                .for_each(|(&input, &from)| need(&mut needed, input, from));
        }
    }
    for block in graph.order.clone().into_iter().rev() {
        let (mut nodes, mut last_state) = (std::mem::take(&mut graph[block].nodes), None);
        nodes.reverse();
        nodes.retain(|&node| {
            let data = &graph[node];
            let is_allowed = |&lower: &BlockId| {
                let is_unchanged = |class: usize| {
                    !block_writes[lower.index()].intersects(Aliases(1 << class))
                        && Some(memory.at_end(lower, class)) == versions[node.index()]
                };
                let is_no_deeper = dominators.loop_of(lower).is_none_or(|header| dominators.dominates(header, block));
                let is_harmless =
                    !holds_vectors[lower.index()] || matches!(data.op, Op::Vector(_)) || keeps_vectors(data.op);
                (is_no_deeper || graph[lower].is_cold) && is_harmless && data.op.read_class().is_none_or(is_unchanged)
            };
            let lowest = needed[node.index()]
                .filter(|_| data.placement() == Placement::Floats && !matches!(data.op, Op::FrameSlot { .. }));
            let way_up =
                std::iter::successors(lowest, |&lower| dominators.parent(lower)).take_while(|&lower| lower != block);
            let target = way_up.take(MAX_TRIES).find(is_allowed).unwrap_or(block);
            graph
                .inputs(node)
                .iter()
                .filter(|&&input| graph[input].placement() == Placement::Floats && graph.constant_bits(input).is_none())
                .for_each(|&input| need(&mut needed, input, target));
            if let Some(state) = data.state.filter(|&state| last_state.replace(state) != Some(state)) {
                graph.for_each_state_value(state, &mut |value| need(&mut needed, value, block));
            }
            arrivals[target.index()].extend((target != block).then_some(node));
            target == block
        });
        nodes.reverse();
        graph[block].nodes = nodes;
    }
    let mut moved = 0;
    for (index, nodes) in arrivals.into_iter().enumerate().filter(|(_, nodes)| !nodes.is_empty()) {
        moved += nodes.len() as u32;
        graph.blocks[index].nodes.splice(0..0, nodes.into_iter().rev());
    }
    moved
}

/// For each block, whether it starts between a vector operation and the end of its vectors.
fn blocks_entered_with_vectors(graph: &Graph) -> Vec<bool> {
    let (mut at_start, mut at_end) = (vec![false; graph.blocks.len()], vec![false; graph.blocks.len()]);
    for &id in &graph.order {
        let block = &graph[id];
        let forward = if block.is_loop { &block.predecessors[..1] } else { &block.predecessors[..] };
        at_start[id.index()] = !forward.is_empty() && forward.iter().all(|from| at_end[from.index()]);
        let last = block.nodes.iter().rev().map(|&node| graph[node].op).find(|op| matches!(op, Op::Vector(_)));
        at_end[id.index()] = last.map_or(at_start[id.index()], |op| op != Op::Vector(VectorOp::End));
    }
    at_start
}

/// The versions at the ends of blocks, the one that each node reads, and what each block writes.
fn read_versions(sea: &Sea) -> (Memory, Vec<Option<NodeId>>, Vec<Aliases>) {
    let (mut memory, mut versions) = (Memory::new(sea), vec![None; sea.graph.nodes.len()]);
    let mut block_writes = vec![Aliases::NONE; sea.graph.blocks.len()];
    for &block in &sea.graph.order {
        memory.enter(sea, block);
        for &node in &sea.graph[block].nodes {
            let op = sea.graph[node].op;
            versions[node.index()] = op.read_class().map(|class| memory.now[class]);
            memory.write(op.writes(), node);
            block_writes[block.index()] = block_writes[block.index()] | op.writes();
        }
        memory.leave(block);
    }
    (memory, versions, block_writes)
}
