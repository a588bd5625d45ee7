//! Removes the edges that can never be taken, and the blocks that only those lead to.

use crate::fold::{Inputs, refold_branch};
use crate::{BlockId, Graph, Op};

/// Turns each branch whose answer is known into a jump. Returns how many there were.
pub fn fold_branches(graph: &mut Graph) -> u32 {
    let mut folded = 0;
    for index in 0..graph.order.len() {
        let block = graph.order[index];
        if let Some(answer) = refold_branch(graph, block) {
            graph.settle_branch(block, answer);
            folded += 1;
        }
    }
    if folded > 0 {
        remove_unreachable_blocks(graph);
    }
    folded
}

pub fn remove_unreachable_blocks(graph: &mut Graph) {
    let mut order = std::mem::take(&mut graph.order);
    let entry = order[0];
    order.retain(|&block| {
        let is_reached = block == entry || graph[block].predecessors.len() > usize::from(graph[block].is_loop);
        if !is_reached {
            std::mem::take(&mut graph[block].successors)
                .into_iter()
                .for_each(|successor| graph.remove_predecessor(successor, block));
        }
        is_reached
    });
    graph.order = order;
}

/// Joins each block with the one that it alone leads to.
pub fn join_blocks(graph: &mut Graph) {
    let mut order = std::mem::take(&mut graph.order);
    order.retain(|&block| {
        let [from] = graph[block].predecessors[..] else { return true };
        // A header's nodes are kept apart, since a loop's test is looked for there.
        if graph[from].successors.len() > 1 || graph[from].is_cold != graph[block].is_cold || graph[from].is_loop {
            return true;
        }
        let phis = std::mem::take(&mut graph[block].phis).into_iter().filter(|&phi| graph[phi].op == Op::Phi);
        phis.collect::<Inputs>().into_iter().for_each(|phi| graph.replace(phi, graph.input(phi, 0)));
        graph.replace(graph[block].begin, graph[from].begin);
        let (nodes, successors) =
            (std::mem::take(&mut graph[block].nodes), std::mem::take(&mut graph[block].successors));
        for &successor in &successors {
            graph[successor].predecessors.iter_mut().filter(|other| **other == block).for_each(|other| *other = from);
        }
        graph[from].nodes.pop();
        graph[from].nodes.extend(nodes);
        graph[from].successors = successors;
        false
    });
    graph.order = order;
}

impl Graph {
    /// Makes the branch that ends `block` a jump. That may leave blocks unreachable.
    pub fn settle_branch(&mut self, block: BlockId, answer: bool) {
        let (branch, untaken) = (self.terminator(block), self[block].successors.remove(answer.into()));
        (self[branch].op, self[branch].anchor) = (Op::Jump, None);
        self.set_inputs(branch, &[]);
        self.remove_predecessor(untaken, block);
    }

    fn remove_predecessor(&mut self, block: BlockId, predecessor: BlockId) {
        let index = self[block].predecessors.iter().position(|&other| other == predecessor).expect("there is an edge");
        self[block].predecessors.remove(index);
        // A header that has lost only its entry stays one, so that its back edge does not count as reaching it.
        self[block].is_loop &= index == 0;
        for phi in self[block].phis.clone() {
            if self[phi].op == Op::Phi {
                let mut inputs = Inputs::from(self.inputs(phi));
                inputs.remove(index);
                self.set_inputs(phi, &inputs);
            }
        }
    }
}
