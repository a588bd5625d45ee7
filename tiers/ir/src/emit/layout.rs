//! The order of blocks in the code.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{BlockId, Graph};

/// Positions in the graph's order. Cold blocks come last. Any other follows one that leads to it wherever it can, so that
/// there is no jump between them, and otherwise keeps its place.
pub(super) fn lay_out(graph: &Graph) -> Vec<usize> {
    let mut ranks = vec![0; graph.blocks.len()];
    graph.order.iter().enumerate().for_each(|(rank, block)| ranks[block.index()] = rank);
    let forward = |block: BlockId| graph[block].predecessors.len() - usize::from(graph[block].is_loop);
    let mut waiting: Vec<usize> = graph.order.iter().map(|&block| forward(block)).collect();
    let (mut ready, mut next) = (BinaryHeap::new(), Some(0));
    let (mut hot, mut cold) = (Vec::with_capacity(waiting.len()), Vec::new());
    while let Some(rank) = next.take().or_else(|| ready.pop().map(|Reverse(rank)| rank)) {
        let block = &graph[graph.order[rank]];
        if block.is_cold { &mut cold } else { &mut hot }.push(rank);
        for (later, successor) in block
            .successors
            .iter()
            .map(|&successor| (ranks[successor.index()], successor))
            .filter(|&(later, _)| later > rank)
        {
            waiting[later] -= 1;
            if waiting[later] == 0 {
                let falls = !block.is_cold && !graph[successor].is_cold && next.is_none_or(|other| later < other);
                ready.extend(if falls { next.replace(later) } else { Some(later) }.map(Reverse));
            }
        }
    }
    hot.append(&mut cold);
    hot
}
