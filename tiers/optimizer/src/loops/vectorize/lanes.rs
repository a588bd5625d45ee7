//! Values in lanes, and the masks that stand for branches.

use gearbox_bytecode::Comparison;
use gearbox_ir::{BlockId, Condition, NodeId, Op, Repr, VectorOp};
use gearbox_x64::Lanewise;

use super::Vectorizer;
use super::arithmetic::unsupported;
use crate::loops::Checked;

/// One value in each of eight iterations. A boolean is a mask of either width.
#[derive(Clone, Copy)]
pub enum Lanes {
    /// 32 bits each.
    Narrow(NodeId),
    /// 64 bits each, the first four and then the rest.
    Wide([NodeId; 2]),
}

impl Lanes {
    pub fn vectors(&self) -> &[NodeId] {
        match self {
            Lanes::Narrow(vector) => std::slice::from_ref(vector),
            Lanes::Wide(halves) => halves,
        }
    }
}

impl Vectorizer<'_, '_> {
    pub(super) fn emit(&mut self, op: VectorOp, inputs: &[NodeId]) -> NodeId {
        self.front.append(Op::Vector(op), Repr::Vector, inputs)
    }

    /// Applies an operation to each vector of inputs that all have one width.
    pub(super) fn each<const N: usize>(&mut self, op: VectorOp, inputs: [Lanes; N]) -> Lanes {
        let mut part = |half: usize| self.emit(op, &inputs.map(|input| input.vectors()[half]));
        match inputs[0] {
            Lanes::Narrow(_) => Lanes::Narrow(part(0)),
            Lanes::Wide(_) => Lanes::Wide([0, 1].map(part)),
        }
    }

    pub(super) fn apply(&mut self, op: Lanewise, lhs: Lanes, rhs: Lanes) -> Lanes {
        self.each(VectorOp::Lanewise(op), [lhs, rhs])
    }

    pub(super) fn apply_int(&mut self, op: Lanewise, lhs: Lanes, rhs: i32) -> Lanes {
        let rhs = self.ints(rhs);
        self.apply(op, lhs, rhs)
    }

    /// Adds a node in front of the loop.
    fn prepare(&mut self, op: VectorOp, inputs: &[NodeId]) -> NodeId {
        let node = self.front.graph.add(Op::Vector(op), Repr::Vector, inputs, self.front.origin());
        self.front.graph.insert_at_end(self.setup, node);
        node
    }

    /// A scalar from before the loop in every lane.
    fn invariant(&mut self, scalar: NodeId) -> Lanes {
        let vector = self.splats.get(&scalar).copied().unwrap_or_else(|| self.prepare(VectorOp::Splat, &[scalar]));
        self.splats.insert(scalar, vector);
        self.spread(scalar, vector)
    }

    fn spread(&self, scalar: NodeId, vector: NodeId) -> Lanes {
        if self.front.graph[scalar].repr == Repr::Float64 { Lanes::Wide([vector; 2]) } else { Lanes::Narrow(vector) }
    }

    pub(super) fn ints(&mut self, value: i32) -> Lanes {
        let constant = self.front.graph.int(value);
        self.invariant(constant)
    }

    pub(super) fn floats(&mut self, value: f64) -> Lanes {
        let constant = self.front.graph.float(value);
        self.invariant(constant)
    }

    /// All bits set, as wide as `like`.
    pub(super) fn ones(&mut self, like: Lanes) -> Lanes {
        let ones = self.ints(-1);
        if let Lanes::Wide(_) = like { Lanes::Wide([ones.vectors()[0]; 2]) } else { ones }
    }

    pub(super) fn invert(&mut self, mask: Lanes) -> Lanes {
        let ones = self.ones(mask);
        self.apply(Lanewise::Xor, mask, ones)
    }

    /// Int32s as doubles or int64s.
    pub(super) fn widen(&mut self, ints: Lanes, to_floats: bool) -> Lanes {
        Lanes::Wide([false, true].map(|is_upper| self.emit(VectorOp::Widen { is_upper, to_floats }, ints.vectors())))
    }

    /// A mask as wide as `like`.
    pub(super) fn fitted(&mut self, mask: Lanes, like: Lanes) -> Lanes {
        match (mask, like) {
            (Lanes::Narrow(_), Lanes::Wide(_)) => self.widen(mask, false),
            (Lanes::Wide(halves), Lanes::Narrow(_)) => Lanes::Narrow(self.emit(VectorOp::Narrow, &halves)),
            _ => mask,
        }
    }

    pub(super) fn choose(&mut self, mask: Lanes, yes: Lanes, no: Lanes) -> Lanes {
        let mask = self.fitted(mask, yes);
        self.each(VectorOp::Select, [mask, yes, no])
    }

    /// The lanes of any number or boolean that the loop uses.
    pub(super) fn lanes_of(&mut self, value: NodeId) -> Checked<Lanes> {
        if let Some(&known) = self.lanes.get(&value) {
            return Ok(known);
        }
        let (repr, scalar) = (self.front.graph[value].repr, self.scalars.of(self.front.graph, value));
        let stride = match self.plan.varying.contains(&value) {
            true => self.nest.varies_with(value).and_then(|_| self.nest.stride(self.front.graph, value, 0)),
            false => matches!(repr, Repr::Int32 | Repr::Float64 | Repr::Bool).then_some(0),
        };
        let stride = stride.ok_or(unsupported(value))?;
        let mut lanes = match self.nest.root().contains(value) {
            true => {
                let vector = self.emit(VectorOp::Splat, &[scalar]);
                self.spread(scalar, vector)
            }
            false => self.invariant(scalar),
        };
        if stride != 0 {
            let (numbers, step) = (
                self.prepare(VectorOp::LaneNumbers, &[]),
                self.ints(if self.plan.is_backward { stride.wrapping_neg() } else { stride }),
            );
            let steps = self.prepare(VectorOp::Lanewise(Lanewise::IntMul), &[numbers, step.vectors()[0]]);
            lanes = self.apply(Lanewise::IntAdd, lanes, Lanes::Narrow(steps));
        } else if repr == Repr::Bool {
            lanes = self.apply_int(Lanewise::IntEqual, lanes, 1);
        }
        self.lanes.insert(value, lanes);
        Ok(lanes)
    }

    /// The lanes in which the condition of a guard, test or branch holds.
    pub(super) fn condition(&mut self, condition: Condition, asker: NodeId) -> Checked<Lanes> {
        use Comparison::*;
        let inputs = self.front.graph.inputs(asker);
        let (first, last) = (inputs[0], inputs[inputs.len() - 1]);
        let (mut lhs, mut rhs) = (self.lanes_of(first)?, self.lanes_of(last)?);
        if let Condition::Unsigned(_) = condition {
            [lhs, rhs] = [lhs, rhs].map(|side| self.apply_int(Lanewise::Xor, side, i32::MIN));
        }
        let (op, swaps, inverts) = match (condition, self.front.graph[first].repr) {
            (Condition::Truthy, Repr::Bool) => return Ok(lhs),
            (Condition::Truthy, Repr::Int32) => {
                rhs = self.ints(0);
                (Lanewise::IntEqual, false, true)
            }
            (Condition::IsDoubleHole, _) => {
                rhs = self.ones(lhs);
                (Lanewise::LongEqual, false, false)
            }
            (Condition::Int(order) | Condition::Unsigned(order), _) if !order.is_equality() => (
                Lanewise::IntGreater,
                matches!(order, Less | GreaterOrEqual),
                matches!(order, LessOrEqual | GreaterOrEqual),
            ),
            (Condition::Int(_) | Condition::Unsigned(_), _) => (Lanewise::IntEqual, false, false),
            (Condition::Float(order @ (Less | Greater)), _) => (Lanewise::FloatLess, order == Greater, false),
            (Condition::Float(order @ (LessOrEqual | GreaterOrEqual)), _) => {
                (Lanewise::FloatLessOrEqual, order == GreaterOrEqual, false)
            }
            (Condition::Float(_), _) => (Lanewise::FloatEqual, false, false),
            _ => return Err(unsupported(asker)),
        };
        let mask = if swaps { self.apply(op, rhs, lhs) } else { self.apply(op, lhs, rhs) };
        Ok(if inverts { self.invert(mask) } else { mask })
    }

    /// The lanes that go through a block, unless that is all of them.
    pub(super) fn mask(&mut self, block: BlockId) -> Checked<Option<Lanes>> {
        if !self.plan.conditional.contains(&block) || self.masks.contains_key(&block) {
            return Ok(self.masks.get(&block).copied());
        }
        let mut all: Option<Lanes> = None;
        for from in self.front.graph[block].predecessors.clone() {
            let (branch, mut mask) = (self.front.graph.terminator(from), self.mask(from)?);
            if let Op::Branch(condition) = self.front.graph[branch].op {
                let holds = self.lanes.get(&branch).copied().map_or_else(|| self.condition(condition, branch), Ok)?;
                self.lanes.insert(branch, holds);
                let taken = if self.front.graph[from].successors[0] == block { holds } else { self.invert(holds) };
                mask = Some(self.combine(Lanewise::And, mask, taken));
            }
            all = Some(self.combine(Lanewise::Or, all, mask.expect("a block that some lanes skip follows a branch")));
        }
        self.masks.extend(all.map(|mask| (block, mask)));
        Ok(all)
    }

    fn combine(&mut self, op: Lanewise, earlier: Option<Lanes>, mask: Lanes) -> Lanes {
        earlier.map_or(mask, |earlier| {
            let earlier = self.fitted(earlier, mask);
            self.apply(op, earlier, mask)
        })
    }

    /// A phi at a merge.
    pub(super) fn select(&mut self, phi: NodeId, block: BlockId) -> Checked {
        let (inputs, predecessors) =
            (self.front.graph.inputs(phi).to_vec(), self.front.graph[block].predecessors.clone());
        let mut chosen = self.lanes_of(inputs[inputs.len() - 1])?;
        for (&input, &from) in inputs.iter().zip(&predecessors).rev().skip(1) {
            let (mut lanes, mask) = (self.lanes_of(input)?, self.mask(from)?.ok_or(unsupported(phi))?);
            if self.front.graph[phi].repr == Repr::Bool {
                lanes = self.fitted(lanes, chosen);
            }
            chosen = self.choose(mask, lanes, chosen);
        }
        self.lanes.insert(phi, chosen);
        Ok(())
    }

    /// Has the round given up if any of these lanes goes through `block`.
    pub(super) fn fail_in(&mut self, lanes: Lanes, block: BlockId) -> Checked {
        let mask = self.mask(block)?;
        let failed = self.combine(Lanewise::And, mask, lanes);
        for &vector in failed.vectors() {
            self.failures = Some(
                self.failures.map_or(vector, |earlier| self.emit(VectorOp::Lanewise(Lanewise::Or), &[earlier, vector])),
            );
        }
        Ok(())
    }
}
