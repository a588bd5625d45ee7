//! Vectorization: eight iterations at a time, with AVX2.
//!
//! A value that is the same in all eight stays a scalar. Any other becomes [lanes](lanes::Lanes), and branches become
//! masks. Loops inside the loop run once for all lanes, so a sum over one of them keeps its order in each lane.
//!
//! A round does all its loads and checks before its stores. If a check fails in any lane, nothing of that round has been
//! seen, and the original loop goes on from its start, as it does for the last few iterations.

mod arithmetic;
mod lanes;
mod memory;
mod plan;
mod reductions;

use gearbox_bytecode::{BinaryOp, Comparison};
use gearbox_ir::{BlockId, Condition, Conversion, NodeId, Op, Placement, Repr, VectorOp};
use rustc_hash::FxHashMap;

use self::lanes::Lanes;
use self::plan::Plan;
pub use self::plan::keeps_vectors;
use super::affine::Nest;
use super::analysis::Loop;
use super::copy::{Copy, Treatment};
use super::front::{Front, Open};
use super::{Checked, Refusal, require};
use crate::sea::Sea;

const LANES: i32 = 8;
const MAX_SIZE: usize = 600;

struct Vectorizer<'a, 'b> {
    front: &'b mut Front<'a>,
    nest: Nest<'b>,
    plan: Plan,
    /// The scalars. One that is affine in the loop's counter has its value in the first lane.
    scalars: Copy,
    lanes: FxHashMap<NodeId, Lanes>,
    masks: FxHashMap<BlockId, Lanes>,
    /// The block in front of the new loop, and the vectors that have been made there from scalars.
    setup: BlockId,
    splats: FxHashMap<NodeId, NodeId>,
    round: Open,
    /// Has a bit set if a check has failed in any lane.
    failures: Option<NodeId>,
    stores: Vec<memory::Store>,
    /// All the bits that the magnitude of any term of a wide sum has had.
    magnitudes: Option<Lanes>,
}

pub fn rewrite(sea: &mut Sea, original: &Loop, is_forced: bool) -> Checked<&'static str> {
    let graph = &*sea.graph;
    require(gearbox_x64::has_vectors(), Refusal::since("this processor has no AVX2"))?;
    require(
        original.nodes(graph).any(|node| matches!(graph[node].op, Op::LoadElement(_) | Op::StoreElement(_))),
        Refusal::Unsuited,
    )?;
    require(
        original
            .inner
            .iter()
            .all(|inner| inner.inside_out().iter().all(|each| !sea.ledger.finished.contains(&each.header))),
        Refusal::Unsuited,
    )?;
    original.require_no_call(graph)?;
    let (counter, mut nest) = (original.counter?, Nest::new(graph, original)?);
    original.require_size(MAX_SIZE)?;
    let fewest = if is_forced { LANES } else { 2 * LANES };
    require(
        original.constant_trips(graph).is_none_or(|trips| trips >= fewest.into()),
        Refusal::since("it has too few iterations"),
    )?;
    let mut plan = Plan::new(sea, &nest)?;
    if !plan.proved.is_empty() {
        original.require_entry_state(graph)?;
    }

    let mut front = Front::new(sea, &[original]);
    nest.count_trips(&mut front);
    front.require_int(nest.trips[0], Comparison::GreaterOrEqual, LANES);
    plan.proved.iter().for_each(|&check| nest.prove(&mut front, check));
    memory::require_independence(&mut front, &mut nest, &mut plan);
    let (scalars, trips) = (Copy::proved_at(front.anchor()), front.int_with(BinaryOp::And, nest.trips[0], -LANES));
    let (setup, mut starts) = (front.block, front.starts.clone());
    reductions::start(&mut front, &plan, &mut starts);
    let round = front.open_counted(&starts, (front.index_of(counter.phi), counter), trips);
    front.ledger.finished.push(round.header);
    let (lanes, masks, splats, magnitudes) = (FxHashMap::default(), FxHashMap::default(), FxHashMap::default(), None);
    let vectorizer = Vectorizer {
        front: &mut front,
        nest,
        plan,
        scalars,
        lanes,
        masks,
        setup,
        splats,
        round,
        failures: None,
        stores: Vec::new(),
        magnitudes,
    };
    match vectorizer.write() {
        Ok(values) => {
            front.retire(original, false);
            front.write_back_and_finish(values);
            Ok("it does eight iterations at a time")
        }
        Err(refusal) => {
            front.abandon();
            Err(refusal)
        }
    }
}

impl Vectorizer<'_, '_> {
    /// Writes the loop's body and what follows it, and gives the values that the original goes on from.
    fn write(mut self) -> Checked<Vec<NodeId>> {
        let (root, mut nexts) = (self.nest.root(), self.round.phis.clone());
        for induction in &root.inductions {
            let (index, eight) = (self.front.index_of(induction.phi), self.front.graph.int(LANES));
            let lead = self.front.graph.int(if self.plan.is_backward { LANES - 1 } else { 0 });
            let first = self.front.advanced(self.round.phis[index], induction.step, lead);
            self.scalars.bind(&[induction.phi], &[first]);
            nexts[index] = self.front.advanced(self.round.phis[index], induction.step, eight);
        }
        self.bind_accumulators();
        self.body(root)?;
        for (index, phi) in self.front.phis.clone().into_iter().enumerate() {
            if root.induction(phi).is_none() && !self.plan.reductions.iter().any(|reduction| reduction.phi == phi) {
                nexts[index] = self.last_lane(self.front.graph.input(phi, 1))?;
            }
        }
        if let Some(failures) = self.failures {
            self.front.leave_unless(&mut self.round, Condition::AnyLane, false, &[failures]);
        }
        self.write_stores();
        self.step_accumulators(&mut nexts);
        let phis = self.front.close_loop(self.round, &nexts);
        Ok(reductions::finish(self.front, &self.plan, phis, self.nest.trips[0]))
    }

    fn body(&mut self, current: &Loop) -> Checked {
        for &block in &current.blocks {
            match current.inner.iter().find(|inner| inner.blocks.contains(&block)) {
                Some(inner) if inner.header == block => self.inner_loop(inner)?,
                Some(_) => {}
                None => {
                    for phi in self.front.graph[block].phis.clone().into_iter().filter(|_| block != current.header) {
                        if self.plan.needed.contains(&phi) {
                            self.select(phi, block)?;
                        }
                    }
                    self.scalars.bind(&[self.front.graph[block].begin], &[self.front.anchor()]);
                    self.front.graph[block].nodes.clone().into_iter().try_for_each(|node| self.node(node, block))?;
                }
            }
        }
        Ok(())
    }

    fn inner_loop(&mut self, inner: &Loop) -> Checked {
        let (counter, which) = (
            inner.counter?,
            self.nest.loops.iter().position(|each| each.header == inner.header).expect("it is in the nest"),
        );
        let phis: Vec<NodeId> =
            self.front.graph[inner.header].phis.iter().copied().filter(|phi| self.plan.needed.contains(phi)).collect();
        let starts = self.carried_values(&phis, 0)?;
        let index = starts.iter().position(|&(phi, _)| phi == counter.phi).expect("the counter is needed");
        let values: Vec<NodeId> = starts.iter().map(|&(_, start)| start).collect();
        let open = self.front.open_counted(&values, (index, counter), self.nest.trips[which]);
        self.front.ledger.finished.push(open.header);
        for &phi in &phis {
            let own: Vec<NodeId> =
                starts.iter().zip(&open.phis).filter(|((owner, _), _)| *owner == phi).map(|(_, &new)| new).collect();
            match own[..] {
                [lower, upper] => _ = self.lanes.insert(phi, Lanes::Wide([lower, upper])),
                [ints] if self.plan.varying.contains(&phi) => _ = self.lanes.insert(phi, Lanes::Narrow(ints)),
                _ => self.scalars.bind(&[phi], &own),
            }
        }
        // What is made in the loop's body does not reach the code after it.
        let (lanes, failures) = (self.lanes.clone(), std::mem::take(&mut self.failures));
        self.body(inner)?;
        if let Some(failed) = std::mem::replace(&mut self.failures, failures) {
            self.front.leave_unless(&mut self.round, Condition::AnyLane, false, &[failed]);
        }
        let nexts: Vec<NodeId> = self.carried_values(&phis, 1)?.into_iter().map(|(_, next)| next).collect();
        self.front.close_loop(open, &nexts);
        // The header's own nodes are not computed again for the iteration that does not happen.
        let header = &self.front.graph[inner.header].nodes;
        let is_used_after =
            |node| !inner.contains(node) && self.front.graph.inputs(node).iter().any(|input| header.contains(input));
        require(
            !self.plan.needed.iter().copied().chain(self.front.phis.iter().copied()).any(is_used_after),
            Refusal::Unsuited,
        )?;
        self.lanes = lanes;
        phis.into_iter().try_for_each(|phi| self.defer_write_back(phi))
    }

    /// For an inner loop's phis, the scalars and vectors that make up one of their inputs, each with its phi.
    fn carried_values(&mut self, phis: &[NodeId], side: usize) -> Checked<Vec<(NodeId, NodeId)>> {
        let mut values = Vec::new();
        for &phi in phis {
            let input = self.front.graph.input(phi, side);
            match self.plan.varying.contains(&phi) {
                true => values.extend(self.lanes_of(input)?.vectors().iter().map(|&vector| (phi, vector))),
                false => values.push((phi, self.scalars.of(self.front.graph, input))),
            }
        }
        Ok(values)
    }

    fn node(&mut self, node: NodeId, block: BlockId) -> Checked {
        let data = self.front.graph[node];
        if !self.plan.needed.contains(&node) || data.op.is_terminator() {
            return Ok(());
        }
        if let Op::Store(_) | Op::StoreElement(_) = data.op {
            return self.defer_store(node, block);
        }
        let is_scalar = !self.plan.varying.contains(&node)
            || self.nest.varies_with(node).is_some()
            || self.plan.proved.contains(&node);
        match data.op {
            _ if is_scalar => self.scalar(node),
            Op::Guard(Condition::IN_BOUNDS, true, _) if self.guard_row_bounds(node) => Ok(()),
            Op::Guard(condition, when, _) => {
                let holds = self.condition(condition, node)?;
                let fails = if when { self.invert(holds) } else { holds };
                self.fail_in(fails, block)
            }
            // Only the last lane is ever boxed.
            Op::Convert(Conversion::Tagged) => Ok(()),
            _ => {
                let lanes =
                    if let Op::LoadElement(_) = data.op { self.load(node) } else { self.arithmetic(node, block)? };
                self.lanes.insert(node, lanes);
                Ok(())
            }
        }
    }

    /// Copies a node that is computed once for all lanes. Where it would leave the code, it leaves the round instead.
    fn scalar(&mut self, node: NodeId) -> Checked {
        use gearbox_bytecode::Predicate;
        let data = self.front.graph[node];
        let inputs: Vec<NodeId> =
            self.front.graph.inputs(node).iter().map(|&input| self.scalars.of(self.front.graph, input)).collect();
        let is_check = data.placement() == Placement::Checks;
        let question = match data.op {
            _ if !is_check || self.plan.proved.contains(&node) => None,
            Op::Guard(condition, when, _) => Some((condition, when)),
            Op::Convert(Conversion::Int32) if self.front.graph[inputs[0]].repr == Repr::Tagged => {
                Some((Condition::Is(Predicate::Int32), true))
            }
            Op::Convert(Conversion::Float64) => Some((Condition::Is(Predicate::Number), true)),
            _ => return Err(Refusal::at("the check at line {} may fail half-way", node)),
        };
        if let Some((condition, when)) = question {
            self.front.leave_unless(&mut self.round, condition, when, &inputs);
        }
        self.scalars.node(self.front, node, if is_check { Treatment::Drop } else { Treatment::Keep });
        if question.is_some() && data.repr == Repr::None {
            self.scalars.bind(&[node], &[self.front.anchor()]);
        }
        self.guard_row_overlap(node);
        Ok(())
    }

    /// A value as the last of the eight iterations has it.
    fn last_lane(&mut self, value: NodeId) -> Checked<NodeId> {
        let (data, lane) = (self.front.graph[value], if self.plan.is_backward { 0 } else { LANES as u8 - 1 });
        if !self.plan.varying.contains(&value) {
            return Ok(self.scalars.of(self.front.graph, value));
        }
        if data.op == Op::Convert(Conversion::Tagged)
            && self.front.graph[self.front.graph.input(value, 0)].repr != Repr::Bool
        {
            let raw = self.last_lane(self.front.graph.input(value, 0))?;
            return Ok(self.front.compute(data.op, Repr::Tagged, &[raw]));
        }
        Ok(match (self.lanes_of(value)?, data.repr) {
            (Lanes::Narrow(ints), Repr::Int32) => {
                self.front.append(Op::Vector(VectorOp::Lane(lane)), Repr::Int32, &[ints])
            }
            (Lanes::Wide(halves), Repr::Float64) => {
                // A lane may be a NaN with any bits.
                self.front.graph.has_impure_floats = true;
                self.front.append(Op::Vector(VectorOp::Lane(lane % 4)), Repr::Float64, &[halves[usize::from(lane / 4)]])
            }
            _ => return Err(arithmetic::unsupported(value)),
        })
    }
}
