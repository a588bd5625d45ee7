//! Shows, in front of a nest, that none of its checks will fail. Only then may its iterations be reordered, since an exit
//! half-way would show the new order.
//!
//! A check on affine values is proved at the corners. Any other, such as that an element is no hole or that a row is long
//! enough, is made for every iteration beforehand by a *scan*: a copy of the loop that stores nothing.

use gearbox_ir::{Aliases, Condition, Graph, NodeId, Op, Placement};
use rustc_hash::FxHashSet;

use super::affine::Nest;
use super::analysis::Loop;
use super::copy::{Copy, Treatment};
use super::front::Front;
use super::{Checked, Ledger, Refusal};
use crate::loads::{Overlap, overlap};
use crate::sea::Sea;

pub struct Proof {
    at_corners: Vec<NodeId>,
    pub needs_scan: bool,
    /// The stores to promoted variables. They are left out, and each variable is written once at the end.
    deferred: Vec<NodeId>,
}

impl Ledger {
    /// Whether the node stores to a variable that a phi of one of these loops stands for.
    pub fn is_promoted_store(&self, graph: &Graph, loops: &[&Loop], node: NodeId) -> bool {
        let is_of_nest = |phi: NodeId| loops.iter().any(|each| graph[each.header].phis.contains(&phi));
        matches!(graph[node].op, Op::Store(_))
            && self.promoted.iter().any(|&(phi, store)| {
                is_of_nest(phi) && graph[store].op == graph[node].op && overlap(graph, store, node) == Overlap::Same
            })
    }
}

impl Proof {
    /// `changed` is what others may write between the proof and the nest.
    pub fn new(sea: &Sea, nest: &Nest, changed: Aliases) -> Checked<Proof> {
        let (graph, root) = (&*sea.graph, nest.root());
        root.require_no_call(graph)?;
        let mut proof = Proof { at_corners: Vec::new(), needs_scan: false, deferred: Vec::new() };
        let written = root.nodes(graph).fold(changed, |all, node| all | graph[node].op.writes());
        // The values that a scan could find otherwise than the loop will.
        let mut unstable: FxHashSet<NodeId> = FxHashSet::default();
        for &block in &root.blocks {
            unstable.extend(graph[block].phis.iter().filter(|&&phi| nest.varies_with(phi).is_none()));
            let is_certain = nest.is_certain(&sea.dominators, block);
            for &node in &graph[block].nodes {
                let op = graph[node].op;
                let reads_written = op.read_class().is_some_and(|class| written.intersects(Aliases(1 << class)));
                let has_unstable_input = graph.inputs(node).iter().any(|input| unstable.contains(input));
                // That rows stay where they are is for the pass to show, along with the other dependences.
                let is_row =
                    matches!(op, Op::LoadElement(gearbox_vm::ElementKind::Any | gearbox_vm::ElementKind::Object))
                        && is_only_indexed(graph, nest, node);
                unstable.extend((has_unstable_input || (reads_written && !is_row)).then_some(node));
                match graph[node].placement() {
                    Placement::Checks if is_certain && nest.can_prove(graph, node) => proof.at_corners.push(node),
                    Placement::Checks
                        if is_certain
                            && op != Op::Inherits
                            && (!unstable.contains(&node) || survives_stores(graph, node, &unstable)) =>
                    {
                        proof.needs_scan = true
                    }
                    Placement::Checks => return Err(Refusal::at("the check at line {} may fail half-way", node)),
                    Placement::Floats if is_certain || graph[node].anchor.is_none() => {}
                    _ if sea.ledger.is_promoted_store(graph, &nest.loops, node) => proof.deferred.push(node),
                    _ if matches!(op, Op::StoreElement(_) | Op::Jump | Op::Branch(_) | Op::Barrier { .. }) => {}
                    _ => return Err(Refusal::at("what happens at line {} cannot be reordered", node)),
                }
            }
        }
        Ok(proof)
    }

    /// Goes on only if the checks at the corners pass. The nest's trips must have been counted.
    pub fn require(&self, front: &mut Front, nest: &mut Nest) {
        self.at_corners.iter().for_each(|&check| nest.prove(front, check));
    }

    pub fn in_scan(&self, graph: &Graph, node: NodeId) -> Treatment {
        match graph[node].placement() {
            Placement::Checks if self.at_corners.contains(&node) => Treatment::Drop,
            Placement::Checks => Treatment::Hoist,
            Placement::Fixed if !graph[node].op.is_terminator() => Treatment::Drop,
            _ => Treatment::Keep,
        }
    }

    pub fn in_copy(&self, graph: &Graph, node: NodeId) -> Treatment {
        if graph[node].placement() == Placement::Checks || self.deferred.contains(&node) {
            Treatment::Drop
        } else {
            Treatment::Keep
        }
    }

    /// Proves every check of a nest that is one loop.
    pub fn require_all(&self, front: &mut Front, nest: &mut Nest) {
        self.require(front, nest);
        if self.needs_scan {
            let (only, mut copy) = (nest.root(), Copy::proved_at(front.anchor()));
            let open = front.open_over(only, nest.trips[0]);
            front.share_entry_state(&open);
            let nexts = copy.iteration(front, only, &open.phis, &|graph, node| self.in_scan(graph, node));
            front.close_loop(open, &nexts);
        }
    }
}

impl Front<'_> {
    /// Starts a loop with the phis of `original`, from their first values.
    pub fn open_over(&mut self, original: &Loop, trips: NodeId) -> super::front::Open {
        let (phis, counter) = (self.graph[original.header].phis.clone(), original.counter.ok().expect("it is counted"));
        let starts: Vec<NodeId> = phis.iter().map(|&phi| self.start_of(phi)).collect();
        let index = phis.iter().position(|&phi| phi == counter.phi).expect("the counter is a phi");
        let open = self.open_counted(&starts, (index, counter), trips);
        let (from, to) = (self.graph[original.header].begin, self.graph[open.header].begin);
        self.graph[to].origin = self.graph[from].origin;
        open
    }
}

/// Whether an element is checked for having elements of its own.
fn is_only_indexed(graph: &Graph, nest: &Nest, element: NodeId) -> bool {
    nest.loops.len() > 1
        && nest.root().nodes(graph).any(|node| {
            matches!(graph[node].op, Op::Guard(Condition::HasElements(_), true, _)) && graph.input(node, 0) == element
        })
}

/// Whether the check is one that an element passes whatever is stored to it: no store leaves a hole, nor anything but an
/// int32 in an array of those.
fn survives_stores(graph: &Graph, check: NodeId, unstable: &FxHashSet<NodeId>) -> bool {
    let element = graph.input(check, 0);
    let Op::LoadElement(kind) = graph[element].op else { return false };
    !graph.inputs(element).iter().any(|input| unstable.contains(input))
        && match graph[check].op {
            Op::Guard(Condition::IsDoubleHole | Condition::Is(gearbox_bytecode::Predicate::Hole), false, _) => true,
            Op::Convert(_) => kind == gearbox_vm::ElementKind::Int32,
            _ => false,
        }
}
