//! Int32s that are linear in the induction variables of a nest of loops.
//!
//! Such a value has its extremes at the *corners* of the nest, where each loop is in its first or its last iteration. So
//! what holds for it at every corner holds throughout.

use gearbox_bytecode::{BinaryOp, Comparison};
use gearbox_ir::{Condition, Graph, NodeId, Op, Overflow, Repr};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::analysis::Loop;
use super::front::Front;
use super::{Checked, Refusal, require};

const MAX_LOOPS: usize = 4;

/// A set of a nest's loops, with a bit for each. As a corner, those that are in their last iteration.
pub type LoopSet = u32;

/// A counted loop, and counted ones inside it whose bounds are the same in each of its iterations.
pub struct Nest<'a> {
    /// The outermost is first.
    pub loops: Vec<&'a Loop>,
    /// For each affine node in it, the loops that it varies with.
    affine: FxHashMap<NodeId, LoopSet>,
    /// Filled by [`Nest::count_trips`].
    pub trips: Vec<NodeId>,
    corners: FxHashMap<(NodeId, LoopSet, bool), NodeId>,
}

/// A sum of nodes, each times a factor, and a constant.
#[derive(Default)]
pub struct Linear {
    pub terms: SmallVec<(NodeId, i32), 4>,
    pub constant: i32,
}

impl Linear {
    /// Exact but for multiples of 2^32.
    pub fn of(graph: &Graph, int: NodeId) -> Linear {
        let mut linear = Linear::default();
        linear.add(graph, int, 1, 6);
        linear.terms.retain(|&(_, factor)| factor != 0);
        linear.terms.sort_unstable();
        linear
    }

    fn add(&mut self, graph: &Graph, int: NodeId, factor: i32, depth: u32) {
        let parts = match graph[int].op {
            Op::Constant(bits) => return self.constant = self.constant.wrapping_add(factor.wrapping_mul(bits as i32)),
            Op::Int(operator, _) if depth > 0 => match (operator, graph.constant_int(graph.input(int, 1))) {
                (BinaryOp::Add, _) => Some([1, 1]),
                (BinaryOp::Sub, _) => Some([1, -1]),
                (BinaryOp::Mul, Some(constant)) => Some([constant, 0]),
                (BinaryOp::Shl, Some(count)) => Some([1i32.wrapping_shl(count as u32), 0]),
                _ => None,
            },
            _ => None,
        };
        match (parts, self.terms.iter_mut().find(|(term, _)| *term == int)) {
            (Some(parts), _) => (0..2)
                .for_each(|side| self.add(graph, graph.input(int, side), factor.wrapping_mul(parts[side]), depth - 1)),
            (None, Some((_, known))) => *known = known.wrapping_add(factor),
            (None, None) => self.terms.push((int, factor)),
        }
    }
}

impl<'a> Nest<'a> {
    pub fn new(graph: &Graph, root: &'a Loop) -> Checked<Nest<'a>> {
        let loops: Vec<&Loop> = root.inside_out().into_iter().rev().collect();
        require(loops.len() <= MAX_LOOPS, Refusal::since("it has too many loops in it"))?;
        let mut nest = Nest { loops, affine: FxHashMap::default(), trips: Vec::new(), corners: FxHashMap::default() };
        for (index, each) in nest.loops.iter().enumerate() {
            let is_fixed = |phi: NodeId, step: NodeId| !root.contains(graph.input(phi, 0)) && !root.contains(step);
            let counter = each.counter?;
            require(
                is_fixed(counter.phi, counter.limit),
                Refusal::at(
                    "the bounds at line {} change from one iteration to the next",
                    graph.terminator(each.header),
                ),
            )?;
            let fixed = each.inductions.iter().filter(|induction| is_fixed(induction.phi, induction.step));
            nest.affine.extend(fixed.map(|induction| (induction.phi, 1 << index)));
        }
        for node in root.nodes(graph) {
            let Op::Int(operator, _) = graph[node].op else { continue };
            let [Some(lhs), Some(rhs)] = [0, 1].map(|side| nest.varies_with(graph.input(node, side))) else { continue };
            let is_linear = match operator {
                BinaryOp::Add | BinaryOp::Sub => true,
                BinaryOp::Mul => lhs == 0 || rhs == 0,
                BinaryOp::Shl => graph.constant_int(graph.input(node, 1)).is_some_and(|count| (0..31).contains(&count)),
                _ => false,
            };
            nest.affine.extend(is_linear.then_some((node, lhs | rhs)));
        }
        Ok(nest)
    }

    pub fn root(&self) -> &'a Loop {
        self.loops[0]
    }

    /// Whether every iteration goes through the block, given that each loop has some.
    pub fn is_certain(&self, dominators: &gearbox_ir::Dominators, block: gearbox_ir::BlockId) -> bool {
        let mut below = block;
        let mut around = self.loops.iter().rev().filter(|each| each.blocks.contains(&block));
        around.all(|each| dominators.dominates(std::mem::replace(&mut below, each.header), each.latch()))
    }

    /// The loops that an int32 varies with, if it is affine.
    pub fn varies_with(&self, int: NodeId) -> Option<LoopSet> {
        if self.root().contains(int) { self.affine.get(&int).copied() } else { Some(0) }
    }

    /// By how much an affine value grows in each iteration of one loop, if that is a constant.
    pub fn stride(&self, graph: &Graph, int: NodeId, which: usize) -> Option<i32> {
        Linear::of(graph, int).terms.into_iter().try_fold(0i32, |sum, (term, factor)| {
            let step = match self.varies_with(term)? >> which & 1 {
                0 => 0,
                _ => graph.constant_int(self.loops[which].induction(term)?.step)?,
            };
            sum.checked_add(step.checked_mul(factor)?)
        })
    }

    /// Leaves all to the original unless each loop runs at least once.
    pub fn count_trips(&mut self, front: &mut Front) {
        let counters = self.loops.iter().filter_map(|each| each.counter.ok());
        self.trips = counters.map(|counter| front.trips(counter, front.start_of(counter.phi))).collect();
    }

    /// Every corner that differs in these loops.
    pub fn corners(loops: LoopSet) -> impl Iterator<Item = LoopSet> {
        (0..=loops).filter(move |corner| corner & !loops == 0)
    }

    /// An affine value at a corner. If it `is_checked`, the code is left should any step of that overflow.
    pub fn at_corner(&mut self, front: &mut Front, int: NodeId, corner: LoopSet, is_checked: bool) -> NodeId {
        if !self.root().contains(int) {
            return int;
        }
        let loops = self.affine[&int];
        let corner = corner & loops;
        if let Some(&known) =
            [true, is_checked].into_iter().find_map(|is_checked| self.corners.get(&(int, corner, is_checked)))
        {
            return known;
        }
        let compute = |front: &mut Front, operator, inputs: [NodeId; 2], checked| {
            front.compute(Op::Int(operator, if is_checked { checked } else { Overflow::Wraps }), Repr::Int32, &inputs)
        };
        let value = match front.graph[int].op {
            Op::Int(operator, overflow) => {
                let operands = [0, 1].map(|side| front.graph.input(int, side));
                let mut inputs = operands.map(|operand| self.at_corner(front, operand, corner, is_checked));
                if operator == BinaryOp::Shl {
                    inputs[1] = front.graph.int(1 << front.graph.constant_int(inputs[1]).expect("it is affine"));
                }
                let sees_negative_zero = operator == BinaryOp::Mul && overflow == Overflow::Leaves;
                if is_checked && sees_negative_zero && loops != 0 {
                    // With a negative factor, the product could be -0 between the corners.
                    front.require_int(
                        inputs[usize::from(self.varies_with(operands[1]) == Some(0))],
                        Comparison::GreaterOrEqual,
                        0,
                    );
                }
                let checked = if sees_negative_zero || operator <= BinaryOp::Sub {
                    Overflow::Leaves
                } else {
                    Overflow::LeavesUnlessZero
                };
                compute(front, if operator == BinaryOp::Shl { BinaryOp::Mul } else { operator }, inputs, checked)
            }
            _ if corner == 0 => front.start_of(int),
            _ => {
                let which = corner.ilog2() as usize;
                let (step, steps) = (
                    self.loops[which].induction(int).expect("it is affine").step,
                    front.int_with(BinaryOp::Sub, self.trips[which], 1),
                );
                let distance = compute(front, BinaryOp::Mul, [steps, step], Overflow::LeavesUnlessZero);
                compute(front, BinaryOp::Add, [front.start_of(int), distance], Overflow::Leaves)
            }
        };
        self.corners.insert((int, corner, is_checked), value);
        value
    }

    /// Whether [`Nest::prove`] can take a check's place.
    pub fn can_prove(&self, graph: &Graph, check: NodeId) -> bool {
        let is_affine = |side: usize| self.varies_with(graph.input(check, side)).is_some();
        match graph[check].op {
            Op::Int(..) => graph[check].state.is_some() && self.affine.contains_key(&check),
            Op::Guard(Condition::Int(comparison), ..) => !comparison.is_equality() && is_affine(0) && is_affine(1),
            Op::Guard(Condition::IN_BOUNDS, true, _) => is_affine(0) && !self.root().contains(graph.input(check, 1)),
            _ => false,
        }
    }

    /// Goes on only if the check would pass in every iteration.
    pub fn prove(&mut self, front: &mut Front, check: NodeId) {
        let operands = [0, 1].map(|side| front.graph.input(check, side));
        let loops = operands.iter().flat_map(|&operand| self.varies_with(operand)).fold(0, |all, loops| all | loops);
        for corner in Nest::corners(loops) {
            if let Op::Guard(condition, when, _) = front.graph[check].op {
                let inputs = operands.map(|operand| self.at_corner(front, operand, corner, true));
                front.require(condition, when, &inputs);
            } else {
                self.at_corner(front, check, corner, true);
            }
        }
    }
}
