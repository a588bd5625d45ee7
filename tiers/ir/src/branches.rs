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
