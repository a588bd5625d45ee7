//! Writes code in front of a loop.

use gearbox_bytecode::{BinaryOp, Comparison};
use gearbox_ir::fold::{self, Answer, Folded};
use gearbox_ir::{BlockId, Condition, Conversion, Graph, NodeId, Op, Overflow, Repr, StateId};
use gearbox_vm::tiering::Reason;

use super::analysis::{Counter, Loop};
use super::{Checked, Ledger, Refusal};
use crate::sea::Sea;

pub struct Front<'a> {
    pub graph: &'a mut Graph,
    pub ledger: &'a mut Ledger,
    /// The block that nodes are added to.
    pub block: BlockId,
    /// The phis of the loop, and of any other that this code does the work of.
    pub phis: Vec<NodeId>,
    pub starts: Vec<NodeId>,
    header: BlockId,
    order: Vec<BlockId>,
    /// The blocks that give up, and leave all the iterations to the loop.
    bailouts: Vec<BlockId>,
    entry_state: Option<StateId>,
    /// The block before the loop as it was, and its jump.
    before: (BlockId, usize, NodeId),
}

/// A loop that is being written.
pub struct Open {
    pub header: BlockId,
    pub phis: Vec<NodeId>,
    /// The blocks that lead out of it.
    exits: Vec<BlockId>,
}

impl Loop {
    /// Code in front of the loop can have checks of its own only if this succeeds.
    pub fn require_entry_state(&self, graph: &Graph) -> Checked {
        super::require(
            graph[self.header].loop_state.is_some(),
            Refusal::since("checks in front of it have failed before"),
        )
    }
}

impl<'a> Front<'a> {
    /// Starts at the end of the block before the first of `loops`. It must then be finished or abandoned.
    pub fn new(sea: &'a mut Sea, loops: &[&Loop]) -> Front<'a> {
        let (graph, header) = (&mut *sea.graph, loops[0].header);
        let (block, entry_state) = (graph[header].predecessors[0], graph.entry_state(header));
        let before = (block, graph[block].nodes.len() - 1, graph[block].nodes.pop().expect("it has a jump"));
        graph[block].successors.clear();
        graph.relies_on_ranges = true;
        let phis: Vec<NodeId> = loops.iter().flat_map(|each| graph[each.header].phis.iter().copied()).collect();
        let starts = phis.iter().map(|&phi| graph.input(phi, 0)).collect();
        Front {
            graph,
            ledger: &mut sea.ledger,
            block,
            phis,
            starts,
            header,
            order: Vec::new(),
            bailouts: Vec::new(),
            entry_state,
            before,
        }
    }

    /// Drops all that has been written.
    pub fn abandon(self) {
        let (block, length, jump) = self.before;
        self.graph[block].nodes.truncate(length);
        self.graph[block].nodes.push(jump);
        self.graph[block].successors = [self.header][..].into();
    }

    /// Leads into the loop, which goes on from these values of its phis.
    pub fn finish(self, values: Vec<NodeId>) {
        self.finish_and(values, |_| {});
    }

    /// The same, with a change to the loop that must come afterwards.
    pub fn finish_and(mut self, mut values: Vec<NodeId>, change: impl FnOnce(&mut Graph)) {
        if !self.bailouts.is_empty() {
            let (done, bailouts) = (self.block, std::mem::take(&mut self.bailouts));
            self.order.extend(&bailouts);
            let merge = self.merge([done].into_iter().chain(bailouts));
            for (index, value) in values.iter_mut().enumerate().filter(|(index, value)| **value != self.starts[*index])
            {
                let mut inputs = vec![self.starts[index]; self.graph[merge].predecessors.len()];
                inputs[0] = *value;
                *value = self.graph.add(Op::Phi, self.graph[self.phis[index]].repr, &inputs, 0);
                self.graph[*value].ty = self.graph[self.phis[index]].ty;
                self.graph[merge].phis.push(*value);
            }
        }
        self.append(Op::Jump, Repr::None, &[]);
        self.graph[self.block].successors.push(self.header);
        self.graph[self.header].predecessors[0] = self.block;
        self.phis.iter().zip(values).for_each(|(&phi, value)| self.graph.inputs_mut(phi)[0] = value);
        change(self.graph);
        self.ledger.new_blocks.push((self.header, self.order));
    }

    /// The same, after code that has left out the stores to promoted variables.
    pub fn write_back_and_finish(mut self, values: Vec<NodeId>) {
        (0..values.len()).for_each(|index| self.write_back(self.phis[index], values[index]));
        self.finish(values);
    }

    /// No pass is to spend more on the loop. With `is_fallback`, it has iterations left only if a test has failed.
    pub fn retire(&mut self, original: &Loop, is_fallback: bool) {
        self.ledger.finished.extend(original.inside_out().into_iter().map(|each| each.header));
        original.blocks[1..].iter().for_each(|&block| self.graph[block].is_cold |= is_fallback);
    }

    pub fn origin(&self) -> u32 {
        self.graph[self.graph[self.header].begin].origin
    }

    /// The anchor for what is safe because of all that has been tested so far.
    pub fn anchor(&self) -> NodeId {
        self.graph[self.block].begin
    }

    pub fn append(&mut self, op: Op, repr: Repr, inputs: &[NodeId]) -> NodeId {
        let node = self.graph.add(op, repr, inputs, self.origin());
        self.graph[self.block].nodes.push(node);
        node
    }

    /// Adds a node, or finds a simpler one. If it may fail, it leaves by the state on entering the loop.
    pub fn compute(&mut self, op: Op, repr: Repr, inputs: &[NodeId]) -> NodeId {
        match fold::fold(self.graph, op, inputs) {
            Some(Folded::Node(node)) => node,
            Some(Folded::Op(op, inputs)) => self.compute(op, repr, &inputs),
            Some(Folded::Nothing) => self.anchor(),
            None => {
                let node = self.append(op, repr, inputs);
                if fold::may_leave(self.graph, op, inputs) {
                    self.make_hoisted(node);
                }
                node
            }
        }
    }

    /// Makes a check leave by the state on entering the loop. Nothing that a program can see may have happened since.
    pub fn make_hoisted(&mut self, check: NodeId) {
        let (state, origin) = (self.entry_state.expect("the pass has required it"), self.origin());
        let check = &mut self.graph[check];
        (check.state, check.origin) = (Some(state), origin);
        if let Op::Guard(_, _, reason) = &mut check.op {
            *reason = Reason::Hoisted;
        }
    }

    /// Lets checks be moved out of a new loop that has no effects, as they are out of the original.
    pub fn share_entry_state(&mut self, open: &Open) {
        self.graph[open.header].loop_state =
            self.graph[self.header].loop_state.zip(self.entry_state).map(|((_, hoisting), state)| (state, hoisting));
    }

    /// Arithmetic that wraps around.
    pub fn int(&mut self, operator: BinaryOp, lhs: NodeId, rhs: NodeId) -> NodeId {
        if operator == BinaryOp::Sub && lhs == rhs {
            return self.graph.int(0);
        }
        self.compute(Op::Int(operator, Overflow::Wraps), Repr::Int32, &[lhs, rhs])
    }

    pub fn int_with(&mut self, operator: BinaryOp, lhs: NodeId, rhs: i32) -> NodeId {
        let rhs = self.graph.int(rhs);
        self.int(operator, lhs, rhs)
    }

    /// 1 if the condition holds, and otherwise 0.
    pub fn bit(&mut self, condition: Condition, inputs: [NodeId; 2]) -> NodeId {
        let test = self.compute(Op::Test(condition, true), Repr::Bool, &inputs);
        self.compute(Op::Convert(Conversion::Int32), Repr::Int32, &[test])
    }

    /// A block that is not yet in the order.
    pub fn new_block(&mut self) -> BlockId {
        let block = self.graph.add_block();
        let begin = self.graph[block].begin;
        self.graph[begin].origin = self.origin();
        block
    }

    pub fn enter(&mut self, block: BlockId) {
        self.order.push(block);
        self.block = block;
    }

    /// Ends each of these blocks with a jump to a new one, and goes on there.
    fn merge(&mut self, blocks: impl IntoIterator<Item = BlockId>) -> BlockId {
        let merge = self.new_block();
        for block in blocks {
            self.block = block;
            self.append(Op::Jump, Repr::None, &[]);
            self.graph.add_edge(block, merge);
        }
        self.enter(merge);
        merge
    }

    /// Goes on where the condition's answer equals `when`, and gives the block for where it does not.
    fn branch(&mut self, condition: Condition, when: bool, inputs: &[NodeId]) -> BlockId {
        self.append(Op::Branch(condition), Repr::None, inputs);
        let (from, successors) = (self.block, [self.new_block(), self.new_block()]);
        successors.into_iter().for_each(|successor| self.graph.add_edge(from, successor));
        self.enter(successors[usize::from(!when)]);
        successors[usize::from(when)]
    }

    /// Leaves all to the loop unless the condition's answer equals `when`. Nothing may have been stored yet.
    pub fn require(&mut self, condition: Condition, when: bool, inputs: &[NodeId]) {
        if !matches!(fold::question(self.graph, condition, inputs), Some(Answer::Known(answer)) if answer == when) {
            let bailout = self.branch(condition, when, inputs);
            self.graph[bailout].is_cold = true;
            self.bailouts.push(bailout);
        }
    }

    pub fn require_int(&mut self, lhs: NodeId, comparison: Comparison, rhs: i32) {
        let inputs = [lhs, self.graph.int(rhs)];
        self.require(Condition::Int(comparison), true, &inputs);
    }

    /// How often a loop runs whose counter starts at `start`. Leaves all to the loop unless that is at least once.
    pub fn trips(&mut self, counter: Counter, start: NodeId) -> NodeId {
        let Counter { step, limit, is_inclusive, .. } = counter;
        let (first, stride) = (self.int_with(BinaryOp::Add, start, counter.offset), step.abs());
        if stride > 1 || is_inclusive {
            // The counter must not wrap around on its way past the limit.
            let (comparison, edge) =
                if step > 0 { (Comparison::Less, i32::MAX - stride) } else { (Comparison::Greater, i32::MIN + stride) };
            self.require_int(limit, comparison, edge);
        }
        let beyond = self.int_with(BinaryOp::Add, limit, i32::from(is_inclusive) * step.signum());
        let [low, high] = if step > 0 { [first, beyond] } else { [beyond, first] };
        self.require(Condition::Int(Comparison::Less), true, &[low, high]);
        let distance = self.int(BinaryOp::Sub, high, low);
        if self.graph.constant_int(low).is_none_or(|low| low < 0) {
            self.require_int(distance, Comparison::Greater, 0);
        }
        if stride == 1 {
            return distance;
        }
        let short = self.int_with(BinaryOp::Sub, distance, 1);
        let whole_steps = if stride.count_ones() == 1 {
            self.int_with(BinaryOp::Sar, short, stride.ilog2() as i32)
        } else {
            self.int_with(BinaryOp::Div, short, stride)
        };
        self.int_with(BinaryOp::Add, whole_steps, 1)
    }

    /// `start + step * count`
    pub fn advanced(&mut self, start: NodeId, step: NodeId, count: NodeId) -> NodeId {
        let distance = self.int(BinaryOp::Mul, count, step);
        self.int(BinaryOp::Add, start, distance)
    }

    /// The value that the loop's phi starts with.
    pub fn start_of(&self, phi: NodeId) -> NodeId {
        self.graph.input(phi, 0)
    }

    /// Starts a loop with a phi for each of these values.
    pub fn open_loop(&mut self, starts: &[NodeId]) -> Open {
        let header = self.merge([self.block]);
        let phis: Vec<NodeId> = starts
            .iter()
            .map(|&start| self.graph.add(Op::Phi, self.graph[start].repr, &[start], self.origin()))
            .collect();
        self.graph[header].phis = phis[..].into();
        Open { header, phis, exits: Vec::new() }
    }

    /// Starts a loop that runs `trips` times, where the value at `index` is that of `counter`.
    pub fn open_counted(&mut self, starts: &[NodeId], (index, counter): (usize, Counter), trips: NodeId) -> Open {
        let step = self.graph.int(counter.step);
        let end = self.advanced(starts[index], step, trips);
        let mut open = self.open_loop(starts);
        // Only the tested value is known not to wrap around.
        let (comparison, when) = match (counter.offset, counter.step > 0) {
            (0, true) => (Comparison::Less, true),
            (0, false) => (Comparison::Greater, true),
            _ => (Comparison::StrictEqual, false),
        };
        let inputs = [open.phis[index], end];
        self.leave_unless(&mut open, Condition::Int(comparison), when, &inputs);
        open
    }

    pub fn leave_unless(&mut self, open: &mut Open, condition: Condition, when: bool, inputs: &[NodeId]) {
        let exit = self.branch(condition, when, inputs);
        self.graph[exit].is_cold = !open.exits.is_empty();
        open.exits.push(exit);
    }

    /// Adds the back edge, and goes on after the loop. Gives the phis, which hold there too.
    pub fn close_loop(&mut self, open: Open, nexts: &[NodeId]) -> Vec<NodeId> {
        self.append(Op::Jump, Repr::None, &[]);
        self.graph.add_edge(self.block, open.header);
        self.graph[open.header].is_loop = true;
        for (&phi, &next) in open.phis.iter().zip(nexts) {
            let start = self.graph.inputs(phi)[0];
            self.graph.set_inputs(phi, &[start, next]);
        }
        open.exits.iter().for_each(|&exit| self.enter(exit));
        if open.exits.len() > 1 {
            self.merge(open.exits);
        }
        open.phis
    }

    /// Writes a promoted variable's value to memory, if that is what `phi` stands for.
    pub fn write_back(&mut self, phi: NodeId, value: NodeId) {
        if let Some(&(_, store)) = self.ledger.promoted.iter().find(|&&(promoted, _)| promoted == phi) {
            let boxed = self.compute(Op::Convert(Conversion::Tagged), Repr::Tagged, &[value]);
            self.append(self.graph[store].op, Repr::None, &[self.graph.input(store, 0), boxed]);
        }
    }
}
