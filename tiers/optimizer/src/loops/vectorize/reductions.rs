//! Integer reductions: each lane gathers its own part, and the parts are combined after the loop.
//!
//! A sum that must not wrap around is gathered in int64s. In a double it equals the sum in any order only while all of it
//! stays below 2^53. That is tested afterwards, and if it fails the original loop starts again; so there may be no store.

use gearbox_bytecode::{BinaryOp, Comparison};
use gearbox_ir::{Condition, Conversion, FloatFn, Graph, IntFn, NodeId, Op, Overflow, Repr, VectorOp};
use gearbox_x64::{Lanewise, Rounding};

use super::lanes::Lanes;
use super::plan::Plan;
use super::{LANES, Vectorizer};
use crate::loops::affine::Nest;
use crate::loops::front::Front;
use crate::loops::{Checked, Refusal, require};

pub struct Reduction {
    pub phi: NodeId,
    /// How two parts are combined. `None` until that is known, and for a wide sum.
    combine: Option<Op>,
    /// How many operations take part.
    terms: u32,
    /// Where its accumulators are among the new loop's phis.
    first: usize,
}

impl Reduction {
    pub fn is_wide(&self) -> bool {
        self.combine.is_none()
    }
}

/// The int32 that a term of a wide sum is, or was converted from.
fn integer_term(graph: &Graph, term: NodeId) -> Option<NodeId> {
    let source = if graph[term].op == Op::Convert(Conversion::Float64) { graph.input(term, 0) } else { term };
    (graph[source].repr == Repr::Int32).then_some(source)
}

pub fn find(graph: &Graph, nest: &Nest, plan: &mut Plan) -> Checked {
    let root = nest.root();
    let phis = &graph[root.header].phis;
    for &phi in phis.iter().filter(|&&phi| root.induction(phi).is_none() && plan.needed.contains(&phi)) {
        plan.partial.insert(phi, plan.reductions.len());
        plan.reductions.push(Reduction { phi, combine: None, terms: 0, first: 0 });
    }
    let carried = |node| Refusal::at("each iteration needs the value from line {} of the one before", node);
    for &block in &root.blocks {
        let merges = graph[block].phis.iter().filter(|_| block != root.header);
        for &node in merges.chain(&graph[block].nodes).filter(|node| plan.needed.contains(node)) {
            let inputs = graph.inputs(node);
            let Some((side, &index)) =
                inputs.iter().enumerate().find_map(|(side, input)| Some((side, plan.partial.get(input)?)))
            else {
                continue;
            };
            let count = inputs.iter().filter(|input| plan.is_partial(**input)).count();
            plan.partial.insert(node, index);
            let combine = match graph[node].op {
                Op::Phi
                    if !graph[block].is_loop && inputs.iter().all(|input| plan.partial.get(input) == Some(&index)) =>
                {
                    continue;
                }
                Op::Int(BinaryOp::Sub, _) | Op::Float(BinaryOp::Sub) if side == 1 => return Err(carried(node)),
                Op::Int(BinaryOp::Add | BinaryOp::Sub, Overflow::Wraps) => {
                    Some(Op::Int(BinaryOp::Add, Overflow::Wraps))
                }
                Op::Int(BinaryOp::Add | BinaryOp::Sub, _) => None,
                Op::Float(BinaryOp::Add | BinaryOp::Sub) if integer_term(graph, inputs[1 - side]).is_some() => None,
                Op::Float(BinaryOp::Add) => {
                    return Err(Refusal::at("the floating-point sum at line {} must keep its order", node));
                }
                op
                @ (Op::Int(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, _) | Op::IntFn(IntFn::Min | IntFn::Max)) => {
                    Some(op)
                }
                _ => return Err(carried(node)),
            };
            let reduction = &mut plan.reductions[index];
            require(count == 1 && (reduction.terms == 0 || reduction.combine == combine), carried(node))?;
            (reduction.combine, reduction.terms) = (combine, reduction.terms + 1);
        }
    }
    for &phi in phis {
        let next = graph.input(phi, 1);
        require(plan.partial.get(&phi) == plan.partial.get(&next) && phi != next, carried(next))?;
    }
    let store = root.nodes(graph).find(|node| plan.needed.contains(node) && !graph[*node].op.writes().is_empty());
    let is_promoted_inside =
        nest.loops[1..].iter().any(|inner| inner.nodes(graph).any(|node| matches!(graph[node].op, Op::Store(_))));
    let mut first = phis.len();
    for reduction in &mut plan.reductions {
        require(reduction.terms > 0, carried(reduction.phi))?;
        require(
            !reduction.is_wide() || (store.is_none() && !is_promoted_inside),
            Refusal::since("it has both a store and a sum that may overflow"),
        )?;
        (reduction.first, first) = (first, first + 1 + usize::from(reduction.is_wide()));
    }
    Ok(())
}

/// Appends the accumulators' first values to `starts`, and last those of the magnitudes.
pub fn start(front: &mut Front, plan: &Plan, starts: &mut Vec<NodeId>) {
    let zero = front.graph.int(0);
    let mut splat =
        |front: &mut Front, value| starts.push(front.append(Op::Vector(VectorOp::Splat), Repr::Vector, &[value]));
    for reduction in &plan.reductions {
        // These give the same however often the first value is taken in.
        let is_idempotent = matches!(reduction.combine, Some(Op::IntFn(_) | Op::Int(BinaryOp::And | BinaryOp::Or, _)));
        let first = if is_idempotent { front.start_of(reduction.phi) } else { zero };
        (0..=usize::from(reduction.is_wide())).for_each(|_| splat(front, first));
    }
    if plan.has_wide_float_sum(front.graph) {
        splat(front, zero);
    }
}

impl Vectorizer<'_, '_> {
    pub(super) fn bind_accumulators(&mut self) {
        for reduction in &self.plan.reductions {
            let own = &self.round.phis[reduction.first..];
            self.lanes.insert(
                reduction.phi,
                if reduction.is_wide() { Lanes::Wide([own[0], own[1]]) } else { Lanes::Narrow(own[0]) },
            );
        }
        self.magnitudes = self
            .round
            .phis
            .last()
            .filter(|_| self.plan.has_wide_float_sum(self.front.graph))
            .map(|&bits| Lanes::Narrow(bits));
    }

    pub(super) fn add_to_wide_sum(&mut self, node: NodeId) -> Checked<Lanes> {
        let graph = &*self.front.graph;
        let side = usize::from(self.plan.is_partial(graph.input(node, 1)));
        let (sum, term) =
            (graph.input(node, side), integer_term(graph, graph.input(node, 1 - side)).expect("it was examined"));
        let adds = matches!(graph[node].op, Op::Int(BinaryOp::Add, _) | Op::Float(BinaryOp::Add));
        let (sum, ints) = (self.lanes_of(sum)?, self.lanes_of(term)?);
        if let Some(earlier) = self.magnitudes {
            let magnitudes = self.apply(Lanewise::IntSign, ints, ints);
            self.magnitudes = Some(self.apply(Lanewise::Or, earlier, magnitudes));
        }
        let longs = self.widen(ints, false);
        Ok(self.apply(if adds { Lanewise::LongAdd } else { Lanewise::LongSub }, sum, longs))
    }

    pub(super) fn step_accumulators(&mut self, nexts: &mut [NodeId]) {
        for reduction in &self.plan.reductions {
            let next = self.lanes[&self.front.graph.input(reduction.phi, 1)];
            nexts[reduction.first..][..next.vectors().len()].copy_from_slice(next.vectors());
        }
        self.magnitudes.into_iter().for_each(|bits| nexts[nexts.len() - 1] = bits.vectors()[0]);
    }
}

fn fold_lanes(front: &mut Front, combine: Op, start: NodeId, vector: NodeId) -> NodeId {
    (0..LANES as u8).fold(start, |all, lane| {
        let part = front.append(Op::Vector(VectorOp::Lane(lane)), Repr::Int32, &[vector]);
        front.compute(combine, Repr::Int32, &[all, part])
    })
}

/// Combines the parts. Given the new loop's phis, gives the values of the original's.
pub fn finish(front: &mut Front, plan: &Plan, mut values: Vec<NodeId>, trips: NodeId) -> Vec<NodeId> {
    let zero = front.graph.int(0);
    let magnitude = plan
        .has_wide_float_sum(front.graph)
        .then(|| fold_lanes(front, Op::Int(BinaryOp::Or, Overflow::Wraps), zero, values[values.len() - 1]));
    for reduction in &plan.reductions {
        let own = values[reduction.first..].to_vec();
        values[front.index_of(reduction.phi)] = match reduction.combine {
            Some(combine) => fold_lanes(front, combine, front.start_of(reduction.phi), own[0]),
            None => {
                let both = front.append(Op::Vector(VectorOp::Lanewise(Lanewise::LongAdd)), Repr::Vector, &own[..2]);
                front.append(Op::Vector(VectorOp::Sum), Repr::Float64, &[both])
            }
        };
    }
    front.append(Op::Vector(VectorOp::End), Repr::None, &[]);
    for reduction in plan.reductions.iter().filter(|reduction| reduction.is_wide()) {
        let index = front.index_of(reduction.phi);
        values[index] = add_exactly(front, reduction, values[index], [trips, magnitude.unwrap_or(zero)]);
    }
    values.truncate(front.phis.len());
    values
}

fn add_exactly(front: &mut Front, reduction: &Reduction, sum: NodeId, bounds: [NodeId; 2]) -> NodeId {
    let float = |front: &mut Front, op, inputs: &[NodeId]| front.compute(op, Repr::Float64, inputs);
    let require = |front: &mut Front, comparison, when, lhs, rhs: f64| {
        let inputs = [lhs, front.graph.float(rhs)];
        front.require(Condition::Float(comparison), when, &inputs);
    };
    let start = float(front, Op::Convert(Conversion::Float64), &[front.start_of(reduction.phi)]);
    let total = float(front, Op::Float(BinaryOp::Add), &[start, sum]);
    if front.graph[reduction.phi].repr == Repr::Int32 {
        let magnitude = float(front, Op::FloatFn(FloatFn::Abs), &[total]);
        require(front, Comparison::LessOrEqual, true, magnitude, i32::MAX.into());
        return front.compute(Op::Convert(Conversion::Truncated), Repr::Int32, &[total]);
    }
    let [trips, largest] = bounds.map(|bound| float(front, Op::Convert(Conversion::Unsigned), &[bound]));
    let (most, size) =
        (float(front, Op::Float(BinaryOp::Mul), &[trips, largest]), float(front, Op::FloatFn(FloatFn::Abs), &[start]));
    let reach = float(front, Op::Float(BinaryOp::Add), &[most, size]);
    require(front, Comparison::Less, true, reach, 2f64.powi(52) / f64::from(reduction.terms));
    let (whole, one) = (float(front, Op::FloatFn(FloatFn::Round(Rounding::Down)), &[start]), front.graph.float(1.0));
    front.require(Condition::Float(Comparison::StrictEqual), true, &[whole, start]);
    // Whether -0 stays so depends on whether anything at all was added.
    let inverse = float(front, Op::Float(BinaryOp::Div), &[one, start]);
    require(front, Comparison::StrictEqual, false, inverse, f64::NEG_INFINITY);
    total
}
