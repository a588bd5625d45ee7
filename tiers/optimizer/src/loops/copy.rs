//! Copies an iteration of a loop.

use gearbox_ir::{BlockId, Graph, NodeId, Op, Placement, Repr, StateId};
use rustc_hash::FxHashMap;

use super::analysis::{Counter, Loop};
use super::front::{Front, Open};

/// What becomes of a node in a copy.
#[derive(Clone, Copy, PartialEq)]
pub enum Treatment {
    Keep,
    /// It is a check that is known to pass, or a store that is done elsewhere.
    Drop,
    /// It is a check that is to leave by the state on entering the original loop.
    Hoist,
}

/// For each node that has been copied, its copy.
#[derive(Default)]
pub struct Copy {
    nodes: FxHashMap<NodeId, NodeId>,
    states: FxHashMap<StateId, StateId>,
    blocks: FxHashMap<BlockId, BlockId>,
    /// The anchor of whatever relied on a dropped check.
    proof: Option<NodeId>,
}

impl Copy {
    /// A copy in which the dropped checks have been proved at `anchor`.
    pub fn proved_at(anchor: NodeId) -> Copy {
        Copy { proof: Some(anchor), ..Copy::default() }
    }

    pub fn bind(&mut self, phis: &[NodeId], values: &[NodeId]) {
        self.nodes.extend(phis.iter().copied().zip(values.iter().copied()));
    }

    pub fn of(&self, graph: &Graph, node: NodeId) -> NodeId {
        let node = graph.resolve(node);
        self.nodes.get(&node).map_or(node, |&copy| graph.resolve(copy))
    }

    /// What the back edge would give each of these phis.
    pub fn nexts(&self, graph: &Graph, phis: &[NodeId]) -> Vec<NodeId> {
        phis.iter().map(|&phi| self.of(graph, graph.input(phi, 1))).collect()
    }

    /// Takes one side of the copy of the branch that ends `block`.
    pub fn settle(&self, graph: &mut Graph, block: BlockId, answer: bool) {
        graph.settle_branch(self.blocks[&block], answer);
    }

    fn state(&mut self, graph: &mut Graph, state: StateId) -> StateId {
        self.states.get(&state).copied().unwrap_or_else(|| {
            let caller = graph[state].caller.map(|caller| self.state(graph, caller));
            let copy = graph.copy_frame(state, caller, |graph, value| self.state_value(graph, value));
            self.states.insert(state, copy);
            copy
        })
    }

    fn state_value(&mut self, graph: &mut Graph, value: NodeId) -> NodeId {
        let value = graph.resolve(value);
        let op @ Op::Virtual { .. } = graph[value].op else { return self.of(graph, value) };
        let operands: Vec<NodeId> =
            graph.inputs(value).to_vec().into_iter().map(|operand| self.state_value(graph, operand)).collect();
        graph.add(op, Repr::Tagged, &operands, 0)
    }

    /// Tells a new loop what is known about the one that it is a copy of. That one's phis must have been bound.
    pub fn inherit(&mut self, front: &mut Front, original: BlockId, header: BlockId, keeps_states: bool) {
        let loop_state = front.graph[original].loop_state.filter(|_| keeps_states);
        front.graph[header].loop_state = loop_state.map(|(state, hoisting)| (self.state(front.graph, state), hoisting));
        let (from, to) = (front.graph[original].begin, front.graph[header].begin);
        front.graph[to].origin = front.graph[from].origin;
        for phi in front.graph[original].phis.clone() {
            let (copy, ledger) = (self.of(front.graph, phi), &mut *front.ledger);
            front.graph[copy].ty = front.graph[phi].ty;
            let store = ledger.promoted.iter().find(|&&(promoted, _)| promoted == phi).map(|&(_, store)| store);
            ledger.promoted.extend(store.filter(|_| keeps_states).map(|store| (copy, store)));
        }
    }

    /// Copies one node to the end of the code so far.
    pub fn node(&mut self, front: &mut Front, node: NodeId, treatment: Treatment) -> NodeId {
        let (data, here) = (front.graph[node], front.anchor());
        let inputs: Vec<NodeId> = front.graph.inputs(node).iter().map(|&input| self.of(front.graph, input)).collect();
        let op = match (treatment, data.op) {
            (Treatment::Drop, _) if data.repr == Repr::None => {
                self.nodes.insert(node, self.proof.unwrap_or(here));
                return here;
            }
            (Treatment::Drop, Op::Int(operator, _)) => Op::Int(operator, gearbox_ir::Overflow::Wraps),
            (_, op) => op,
        };
        let state = data.state.filter(|_| treatment == Treatment::Keep).map(|state| self.state(front.graph, state));
        let anchor = data.anchor.map(|anchor| self.of(front.graph, anchor));
        let copy = front.append(op, data.repr, &inputs);
        let new = &mut front.graph[copy];
        (new.ty, new.state, new.anchor, new.origin) = (data.ty, state, anchor, data.origin);
        if treatment == Treatment::Drop && data.placement() == Placement::Checks && !matches!(op, Op::Int(..)) {
            new.anchor = Some(here);
        } else if treatment == Treatment::Hoist {
            front.make_hoisted(copy);
        }
        self.nodes.insert(node, copy);
        copy
    }

    /// Copies blocks of a loop, from a header on. The last one's jump is left out, and so are the tests of the headers in
    /// `entered`, whose phis have been bound.
    pub fn blocks(
        &mut self,
        front: &mut Front,
        blocks: &[BlockId],
        entered: &[BlockId],
        treat: &dyn Fn(&Graph, NodeId) -> Treatment,
    ) {
        let is_open_ended = |graph: &Graph, block: BlockId| {
            entered.contains(&block) || graph[block].successors.iter().any(|next| entered.contains(next))
        };
        let mut separate = Vec::new();
        for (index, &block) in blocks.iter().enumerate() {
            if index > 0 && !is_open_ended(front.graph, blocks[index - 1]) {
                let copy = front.new_block();
                (front.graph[copy].is_loop, front.graph[copy].is_cold) =
                    (front.graph[block].is_loop, front.graph[block].is_cold);
                front.enter(copy);
                for phi in front.graph[block].phis.clone() {
                    let new = front.graph.add(Op::Phi, front.graph[phi].repr, &[], front.graph[phi].origin);
                    front.graph[new].ty = front.graph[phi].ty;
                    front.graph[copy].phis.push(new);
                    self.nodes.insert(phi, new);
                }
                if front.graph[block].is_loop {
                    self.inherit(front, block, copy, true);
                    front.ledger.finished.extend(front.ledger.finished.contains(&block).then_some(copy));
                }
                separate.push(block);
            }
            self.blocks.insert(block, front.block);
            self.nodes.insert(front.graph[block].begin, front.anchor());
            let count = front.graph[block].nodes.len() - usize::from(is_open_ended(front.graph, block));
            for index in 0..count {
                let node = front.graph[block].nodes[index];
                self.node(front, node, treat(front.graph, node));
            }
        }
        let graph = &mut *front.graph;
        for block in separate {
            let copy = self.blocks[&block];
            graph[copy].predecessors = graph[block].predecessors.iter().map(|from| self.blocks[from]).collect();
            for from in graph[block].predecessors.clone() {
                graph[self.blocks[&from]].successors =
                    graph[from].successors.iter().map(|to| self.blocks[to]).collect();
            }
            for phi in graph[block].phis.clone() {
                let inputs: Vec<NodeId> = graph.inputs(phi).iter().map(|&input| self.of(graph, input)).collect();
                graph.set_inputs(self.nodes[&phi], &inputs);
            }
        }
    }

    /// Copies a header whose phis have been bound, and gives the question that its test then asks.
    pub fn header(&mut self, front: &mut Front, original: &Loop, test: NodeId) -> (gearbox_ir::Condition, Vec<NodeId>) {
        self.blocks(front, &original.blocks[..1], &[original.header], &keep_all);
        let operands = front.graph.inputs(test).iter().map(|&input| self.of(front.graph, input)).collect();
        (front.graph[test].op.condition().expect("it is a branch"), operands)
    }

    /// Copies a whole iteration that starts with these values of the phis, and gives the next ones.
    pub fn iteration(
        &mut self,
        front: &mut Front,
        original: &Loop,
        values: &[NodeId],
        treat: &dyn Fn(&Graph, NodeId) -> Treatment,
    ) -> Vec<NodeId> {
        let phis = front.graph[original.header].phis.clone();
        self.bind(&phis, values);
        self.blocks(front, &original.blocks, &[original.header], treat);
        self.nexts(front.graph, &phis)
    }
}

pub fn keep_all(_: &Graph, _: NodeId) -> Treatment {
    Treatment::Keep
}

impl Front<'_> {
    /// Starts a loop that takes the original's first `trips` iterations, and can deoptimize as that does.
    pub fn open_like(&mut self, original: &Loop, counter: Counter, trips: NodeId, copy: &mut Copy) -> Open {
        let open = self.open_counted(&self.starts.clone(), (self.index_of(counter.phi), counter), trips);
        copy.bind(&self.phis, &open.phis);
        copy.inherit(self, original.header, open.header, true);
        open
    }

    pub fn index_of(&self, phi: NodeId) -> usize {
        self.phis.iter().position(|&other| other == phi).expect("it is one of the loop's phis")
    }
}
