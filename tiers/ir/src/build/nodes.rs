//! Adding nodes. Each is folded first, and not added at all if an equal one is known to hold here.

use gearbox_vm::tiering::Reason;
use rustc_hash::FxHashMap;

use super::{Builder, Dead, Reached};
use crate::fold::{self, Answer, Folded, Inputs};
use crate::{BlockId, Condition, Field, NodeId, Op, Repr, Type};

/// By operation, first and last input, and the epoch of what it reads: the node and its block.
/// A condition is filed as a `Test`, with the anchor of whatever showed it to have that answer.
pub(super) type Computed = FxHashMap<(Op, [NodeId; 2], u32), (NodeId, BlockId)>;

pub(super) enum Decision {
    /// The answer, and the anchor of whatever relies on it.
    Known(bool, Option<NodeId>),
    /// What is left to ask. The flag is false if its answer is the opposite.
    Open(Condition, Inputs, bool),
}

fn ends(inputs: &[NodeId]) -> [NodeId; 2] {
    [inputs[0], inputs[inputs.len() - 1]]
}

impl Builder<'_> {
    /// Adds a node to the current block, just as it is.
    pub(super) fn append(&mut self, op: Op, repr: Repr, inputs: &[NodeId]) -> NodeId {
        let node = self.graph.add(op, repr, inputs, self.position());
        self.graph[self.path.block].nodes.push(node);
        node
    }

    /// Adds a node that may leave the code before it has done anything.
    pub(super) fn append_checked(&mut self, op: Op, repr: Repr, inputs: &[NodeId]) -> NodeId {
        let (state, node) = (self.checkpoint(), self.append(op, repr, inputs));
        self.graph[node].state = Some(state);
        node
    }

    /// Notes that a node has done something that a program can see, and that must not be done twice.
    pub(super) fn commit(&mut self, node: NodeId) {
        self.forget(self.graph[node].op.writes());
        self.path.checkpoint = None;
    }

    fn key(&self, op: Op, inputs: [NodeId; 2]) -> (Op, [NodeId; 2], u32) {
        (op, inputs, op.read_class().map_or(0, |class| self.path.epochs[class]))
    }

    /// The result of an operation, if that has been computed on every way here and still holds.
    pub(super) fn recall(&self, op: Op, inputs: &[NodeId]) -> Option<NodeId> {
        let &(node, block) = self.computed.get(&self.key(op, ends(inputs)))?;
        self.dominance.covers(block).then_some(node)
    }

    pub(super) fn remember(&mut self, op: Op, inputs: &[NodeId], result: NodeId) {
        self.computed.insert(self.key(op, ends(inputs)), (result, self.path.block));
    }

    /// The result of an operation on one or two inputs that writes nothing.
    pub(super) fn compute(&mut self, op: Op, repr: Repr, inputs: &[NodeId]) -> NodeId {
        self.compute_with(op, (repr, repr.widest_type()), inputs, None)
    }

    pub(super) fn compute_with(
        &mut self,
        op: Op,
        (repr, ty): (Repr, Type),
        inputs: &[NodeId],
        anchor: Option<NodeId>,
    ) -> NodeId {
        match fold::fold(&mut self.graph, op, inputs) {
            Some(Folded::Node(node)) => return node,
            Some(Folded::Op(op, inputs)) => return self.compute_with(op, (repr, ty), &inputs, anchor),
            _ => {}
        }
        self.recall(op, inputs).unwrap_or_else(|| {
            let node = match fold::may_leave(&self.graph, op, inputs) {
                true => self.append_checked(op, repr, inputs),
                false => self.append(op, repr, inputs),
            };
            (self.graph[node].ty, self.graph[node].anchor) = (ty, anchor);
            self.remember(op, inputs, node);
            node
        })
    }

    /// A field of `cell`, which `anchor` shows it to have. `ty` is for a boxed field.
    pub(super) fn load(&mut self, field: Field, cell: NodeId, ty: Type, anchor: Option<NodeId>) -> NodeId {
        let ty = if field.repr() == Repr::Tagged { ty } else { field.repr().widest_type() };
        self.compute_with(Op::Load(field), (field.repr(), ty), &[cell], anchor)
    }

    /// Stores a value in a field of `cell`, which is `owner` or a buffer of its.
    pub(super) fn store(&mut self, field: Field, cell: NodeId, owner: NodeId, value: NodeId) {
        let (value, boxed) = (self.real(value), self.boxed(value));
        let store = self.append(Op::Store(field), Repr::None, &[cell, boxed]);
        self.commit(store);
        self.remember(Op::Load(field), &[cell], value);
        self.barrier(owner, boxed, cell == owner);
    }

    pub(super) fn barrier(&mut self, owner: NodeId, value: NodeId, is_direct: bool) {
        let (op, inputs) = (Op::Barrier { is_direct }, [owner, value]);
        if self.type_of(value).intersects(Type::CELL) && fold::fold(&mut self.graph, op, &inputs).is_none() {
            self.append(op, Repr::None, &inputs);
        }
    }

    /// Settles a condition, or simplifies it as far as it goes.
    pub(super) fn decide(&mut self, condition: Condition, inputs: &[NodeId]) -> Decision {
        let (mut condition, mut inputs, mut is_same) = (condition, Inputs::from(inputs), true);
        loop {
            if let Some((answer, anchor)) = self.answer_from_facts(condition, &inputs) {
                return Decision::Known(answer == is_same, anchor);
            }
            if condition.takes_boxed() {
                inputs.iter_mut().for_each(|input| *input = self.boxed(*input));
            }
            match fold::question(&mut self.graph, condition, &inputs) {
                Some(Answer::Known(answer)) => return Decision::Known(answer == is_same, None),
                Some(Answer::Ask(simpler, operands, same)) => {
                    (condition, inputs, is_same) = (simpler, operands, is_same == same)
                }
                None => break,
            }
        }
        let shown = [true, false]
            .into_iter()
            .find_map(|answer| Some((answer, self.recall(Op::Guard(condition, answer, Reason::Stress), &inputs)?)));
        shown.map_or(Decision::Open(condition, inputs, is_same), |(answer, anchor)| {
            Decision::Known(answer == is_same, Some(anchor))
        })
    }

    /// Notes that from `anchor` on, the condition has this answer.
    pub(super) fn learn(&mut self, condition: Condition, answer: bool, inputs: [NodeId; 2], anchor: NodeId) {
        if !self.learn_facts(condition, answer, inputs, anchor) {
            self.remember(Op::Guard(condition, answer, Reason::Stress), &inputs, anchor);
        }
    }

    /// Whether the condition's answer equals `when`, as a boolean.
    pub(super) fn test(&mut self, condition: Condition, when: bool, inputs: &[NodeId]) -> NodeId {
        match self.decide(condition, inputs) {
            Decision::Known(answer, _) => self.graph.boolean(answer == when),
            Decision::Open(condition, inputs, is_same) => {
                self.compute(Op::Test(condition, when == is_same), Repr::Bool, &inputs)
            }
        }
    }

    /// Leaves the code unless the condition's answer equals `when`. Gives the anchor of whatever relies on that.
    pub(super) fn guard(
        &mut self,
        condition: Condition,
        when: bool,
        inputs: &[NodeId],
        reason: Reason,
    ) -> Reached<Option<NodeId>> {
        let (condition, inputs, when) = match self.decide(condition, inputs) {
            Decision::Known(answer, anchor) => {
                return if answer == when { Ok(anchor) } else { Err(self.leave(reason)) };
            }
            Decision::Open(condition, inputs, is_same) => (condition, inputs, when == is_same),
        };
        let implied = self.implied_type(condition, when);
        let guard = self.append_type_check(Op::Guard(condition, when, reason), Repr::None, &inputs, implied);
        self.learn(condition, when, ends(&inputs), guard);
        Ok(Some(guard))
    }

    /// Adds a check that passes only for a first input of type `implied`. It takes the place of a weaker one just before.
    pub(super) fn append_type_check(&mut self, op: Op, repr: Repr, inputs: &[NodeId], implied: Type) -> NodeId {
        let is_weaker = |&last: &NodeId| match self.graph[last].op {
            Op::Guard(condition, when, _) if self.graph.inputs(last) == &inputs[..1] => {
                condition.accepted_type().is_some_and(|accepted| implied.is(if when { accepted } else { !accepted }))
            }
            _ => false,
        };
        let Some(last) = self.graph[self.path.block].nodes.last().copied().filter(is_weaker) else {
            let node = self.append_checked(op, repr, inputs);
            self.graph[node].anchor = op.condition().and_then(|condition| self.cell_anchor(condition, inputs[0]));
            return node;
        };
        self.graph.set_inputs(last, inputs);
        let origin = self.position();
        let node = &mut self.graph[last];
        (node.op, node.repr, node.ty, node.origin) = (op, repr, repr.widest_type(), origin);
        node.anchor = node.anchor.filter(|_| repr == Repr::None);
        last
    }

    /// Ends the path by leaving the code.
    pub(super) fn leave(&mut self, reason: Reason) -> Dead {
        self.append_checked(Op::Deopt(reason), Repr::None, &[]);
        self.end_cold()
    }

    pub(super) fn end_cold(&mut self) -> Dead {
        let block = &mut self.graph[self.path.block];
        block.is_cold |= !block.predecessors.is_empty();
        Dead
    }
}
