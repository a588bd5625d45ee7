//! Removes the nodes that nothing needs, and every trace of replaced ones.

use crate::{Graph, NodeId, Op, Placement, StateId};

/// Returns how many nodes were removed. No check can be moved in front of a loop afterwards.
pub fn remove_dead_code(graph: &mut Graph) -> u32 {
    graph.blocks.iter_mut().for_each(|block| block.loop_state = None);
    remove_dead_code_but_loop_states(graph)
}

pub fn remove_dead_code_but_loop_states(graph: &mut Graph) -> u32 {
    let live = graph.find_live_nodes(|graph, visit| {
        let scheduled = graph.order.iter().flat_map(|&block| &graph[block].nodes);
        scheduled.copied().filter(|&node| graph.is_required(node)).for_each(&mut *visit);
        let loop_states = graph.order.iter().filter_map(|&block| graph[block].loop_state);
        loop_states.for_each(|(state, _)| graph.for_each_state_value(state, &mut |value| visit(value)));
    });
    let mut removed = 0;
    for index in 0..graph.order.len() {
        let block = graph.order[index];
        let block = &mut graph[block];
        removed += block.nodes.len() + block.phis.len();
        block.nodes.retain(|node| live[node.index()]);
        block.phis.retain(|phi| live[phi.index()]);
        removed -= block.nodes.len() + block.phis.len();
    }
    removed as u32
}

impl Graph {
    /// Whether the node must run even if its value is unused. Arithmetic may overflow unnoticed, but other code may rely
    /// on any other check having passed.
    pub fn is_required(&self, node: NodeId) -> bool {
        match self[node].placement() {
            Placement::Fixed => true,
            Placement::Checks => self.relies_on_ranges || !matches!(self[node].op, Op::Int(..)),
            Placement::Floats | Placement::Allocates => false,
        }
    }

    /// For each node, whether the given roots need it. Resolves the inputs and states of those that they do.
    pub fn find_live_nodes(&mut self, roots: impl FnOnce(&Graph, &mut dyn FnMut(NodeId))) -> Vec<bool> {
        let (mut live, mut live_states) = (vec![false; self.nodes.len()], vec![false; self.states.len()]);
        let mut pending = Vec::with_capacity(self.nodes.len());
        let mut reach = |pending: &mut Vec<NodeId>, node: NodeId| {
            if !std::mem::replace(&mut live[node.index()], true) {
                pending.push(node);
            }
        };
        roots(self, &mut |node| reach(&mut pending, node));
        while let Some(node) = pending.pop() {
            self.resolve_inputs(node);
            self.inputs(node).iter().for_each(|&input| reach(&mut pending, input));
            let mut next = self[node].state;
            while let Some(state) = next.filter(|state| !std::mem::replace(&mut live_states[state.index()], true)) {
                self.simplify_state(state);
                self.state_values(state).iter().for_each(|&value| reach(&mut pending, value));
                next = self[state].caller;
            }
        }
        live
    }

    /// The deoptimizer boxes values itself, so a state need not keep a box alive.
    fn simplify_state(&mut self, state: StateId) {
        for index in 0..self.state_values(state).len() {
            let value = self.resolve(self.state_values(state)[index]);
            let is_box = self[value].op == Op::Convert(crate::Conversion::Tagged);
            self.state_values_mut(state)[index] = if is_box { self.input(value, 0) } else { value };
        }
    }
}
