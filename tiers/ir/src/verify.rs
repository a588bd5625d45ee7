//! Checks a scheduled graph: edges agree, definitions dominate uses, and representations fit.

use gearbox_vm::ElementKind;

use crate::runner::Verify;
use crate::{BlockId, Condition, Conversion, Dominators, Graph, NodeId, Op, Repr};

impl Graph {
    /// How input number `index` of `node` must be held, if only one way will do.
    fn expected_repr(&self, node: NodeId, index: usize) -> Option<Repr> {
        Some(match (self[node].op, self[node].op.condition(), index) {
            (Op::Phi, ..) => self[node].repr,
            (Op::Convert(Conversion::Unsigned), ..) => Repr::Int32,
            (Op::Convert(Conversion::OddballAsNumber), ..) => Repr::Tagged,
            (Op::Convert(_) | Op::Allocate { .. } | Op::Helper(_) | Op::Generic { .. } | Op::Vector(_), ..)
            | (_, Some(Condition::Truthy), _) => return None,
            (Op::Load(_) | Op::Store(_) | Op::LoadElement(_) | Op::StoreElement(_), _, 0) => return None,
            (_, Some(Condition::AnyLane), _) => Repr::Vector,
            (Op::Store(field), ..) => field.repr(),
            (Op::StoreElement(ElementKind::Double | ElementKind::Float32Array | ElementKind::Float64Array), _, 2) => {
                Repr::Float64
            }
            (Op::StoreElement(kind), _, 2) if kind.is_dense() => Repr::Tagged,
            (
                Op::Int(..)
                | Op::IntFn(_)
                | Op::Switch { .. }
                | Op::UnitString
                | Op::LoadElement(_)
                | Op::StoreElement(_),
                ..,
            ) => Repr::Int32,
            (Op::CharCode | Op::Reserve { .. }, _, 1) | (_, Some(Condition::Int(_) | Condition::Unsigned(_)), _) => {
                Repr::Int32
            }
            (Op::Float(_) | Op::FloatFn(_), ..) | (_, Some(Condition::Float(_) | Condition::IsDoubleHole), _) => {
                Repr::Float64
            }
            _ => Repr::Tagged,
        })
    }

    /// Says which input of `node`, if any, is held the wrong way.
    pub fn verify_inputs(&self, node: NodeId) -> Result<(), String> {
        for index in 0..self.inputs(node).len() {
            let input = self.input(node, index);
            if self[input].op == Op::Unallocated
                || self.expected_repr(node, index).is_some_and(|repr| repr != self[input].repr)
            {
                return Err(format!("{} cannot take {}", self.describe(node), self.describe(input)));
            }
        }
        Ok(())
    }

    fn verify_edges(&self, block: BlockId) -> Result<(), String> {
        let (edges, is_merge) = (&self[block], self[block].predecessors.len() > 1);
        let fits =
            |&from: &BlockId| self[from].successors.contains(&block) && (!is_merge || self[from].successors.len() == 1);
        let has_terminator = edges.nodes.last().is_some_and(|&last| self[last].op.is_terminator());
        let has_all_inputs =
            |&phi: &NodeId| self[phi].op == Op::Alias || self.inputs(phi).len() == edges.predecessors.len();
        let is_sound = edges.predecessors.iter().all(fits) && has_terminator && edges.phis.iter().all(has_all_inputs);
        if is_sound { Ok(()) } else { Err(format!("{block:?} has wrong edges")) }
    }
}

impl Verify for Graph {
    fn verify(&self) -> Result<(), String> {
        self.order.iter().try_for_each(|&block| self.verify_edges(block))?;
        let dominators = Dominators::new(self);
        let mut places: Vec<Option<(BlockId, usize)>> = vec![None; self.nodes.len()];
        for &block in &self.order {
            self[block].phis.iter().for_each(|phi| places[phi.index()] = Some((block, 0)));
            (1..).zip(&self[block].nodes).for_each(|(index, node)| places[node.index()] = Some((block, index)));
        }
        let is_available = |value: NodeId, (block, index): (BlockId, usize)| match places[value.index()] {
            Some((home, at)) => {
                if home == block {
                    at < index
                } else {
                    dominators.dominates(home, block)
                }
            }
            None => self.constant_bits(value).is_some(),
        };
        for &block in &self.order {
            for &node in self[block].phis.iter().chain(&self[block].nodes).filter(|&&node| self[node].op != Op::Alias) {
                let here = places[node.index()].expect("it was placed");
                let use_place = |index: usize| {
                    if self[node].op == Op::Phi { (self[block].predecessors[index], usize::MAX) } else { here }
                };
                let mut missing = (0..self.inputs(node).len())
                    .find(|&index| !is_available(self.input(node, index), use_place(index)))
                    .map(|index| self.input(node, index));
                if let Some(state) = self[node].state {
                    self.for_each_state_value(state, &mut |value| {
                        missing = missing.or((!is_available(value, here)).then_some(value))
                    });
                }
                if let Some(value) = missing {
                    return Err(format!(
                        "{} uses {} where that is not defined\n{self}",
                        self.describe(node),
                        self.describe(value)
                    ));
                }
                self.verify_inputs(node)?;
            }
        }
        Ok(())
    }
}
