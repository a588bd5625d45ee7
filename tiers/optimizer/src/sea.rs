//! The sea of nodes.
//!
//! Only effects, checks and allocations are pinned to a place. Every other node *floats*: it is tied down by its inputs,
//! by its anchor, which is the check or branch that makes it safe, and if it reads memory, by the
//! [version](crate::memory) of its one alias class. There is no single effect chain, so a store holds back only the loads
//! that it may concern.
//!
//! A floating node is still listed in some block where it could be computed. That says nothing about where it will be,
//! which [code motion](crate::code_motion) decides last. It gives every pass an order in which inputs come before their
//! uses, so that one walk does what would otherwise take a worklist and lists of users.

use gearbox_ir::{Aliases, BlockId, Dominators, Graph, NodeId, Op, Verify};

pub struct Sea<'a> {
    pub graph: &'a mut Graph,
    pub dominators: Dominators,
    pub ledger: crate::loops::Ledger,
}

impl Verify for Sea<'_> {
    fn verify(&self) -> Result<(), String> {
        self.graph.verify()
    }
}

impl<'a> Sea<'a> {
    pub fn new(graph: &'a mut Graph) -> Sea<'a> {
        gearbox_ir::join_blocks(graph);
        Sea { dominators: Dominators::new(graph), graph, ledger: Default::default() }
    }

    pub fn has_loops(&self) -> bool {
        self.graph.order.iter().any(|&block| self.graph[block].is_loop)
    }

    /// Must follow any change to the edges between blocks.
    pub fn tidy_blocks(&mut self) {
        gearbox_ir::remove_unreachable_blocks(self.graph);
        gearbox_ir::join_blocks(self.graph);
        self.dominators = Dominators::new(self.graph);
    }

    /// Shows `visit` each node of a block that has not been replaced, with its inputs resolved.
    #[inline]
    pub fn walk(&mut self, block: BlockId, mut visit: impl FnMut(&mut Self, NodeId)) {
        for index in 0..self.graph[block].nodes.len() {
            let node = self.graph[block].nodes[index];
            if !matches!(self.graph[node].op, Op::Alias) {
                self.graph.resolve_inputs(node);
                visit(self, node);
            }
        }
    }

    /// The blocks in their order, as a copy that leaves the graph free to change.
    pub fn order(&self) -> Vec<BlockId> {
        self.graph.order.clone()
    }

    /// For each node, the block that lists it. Constants count as the entry's.
    pub fn places(&self) -> Vec<BlockId> {
        let mut places = vec![self.graph.order[0]; self.graph.nodes.len()];
        for &id in &self.graph.order {
            let block = &self.graph[id];
            block.phis.iter().chain(&block.nodes).chain([&block.begin]).for_each(|node| places[node.index()] = id);
        }
        places
    }

    /// For each loop's header, what the loop may write.
    pub fn loop_writes(&self) -> Vec<Aliases> {
        let (graph, mut writes) = (&*self.graph, vec![Aliases::NONE; self.graph.blocks.len()]);
        for &block in graph.order.iter().rev() {
            let Some(header) = self.dominators.loop_of(block) else { continue };
            let all =
                graph[block].nodes.iter().fold(writes[header.index()], |all, &node| all | graph[node].op.writes());
            writes[header.index()] = all;
            if let Some(outer) =
                (block == header).then(|| self.dominators.loop_of(graph[header].predecessors[0])).flatten()
            {
                writes[outer.index()] = writes[outer.index()] | all;
            }
        }
        writes
    }

    /// The branch that alone leads to `block`, and its answer there.
    pub fn entering_branch(&self, block: BlockId) -> Option<(NodeId, bool)> {
        let [from] = self.graph[block].predecessors[..] else { return None };
        let branch = self.graph.terminator(from);
        matches!(self.graph[branch].op, Op::Branch(_)).then(|| (branch, self.graph[from].successors[0] == block))
    }

    /// The first and the last input.
    #[inline]
    pub fn operands(&self, node: NodeId) -> [NodeId; 2] {
        [self.graph.input(node, 0), self.graph.input(node, self.graph.inputs(node).len() - 1)]
    }
}
