//! Chooses how each phi is held.
//!
//! The builder leaves every phi boxed, with inputs in whatever representation they had. Here a phi whose inputs are all
//! int32s, all numbers or all booleans comes to be held raw:
//!
//! ```text
//! i = Phi 0, next          i = Phi 0, next
//! n = Convert Int32 i  =>  next = Int Add i, 1
//! next = Int Add n, 1
//! ```
//!
//! The choice is optimistic, so loops reach a fixed point. A loop that unboxes its phi anyway may also have an unknown
//! entry value checked once, in front of the loop.

use gearbox_vm::tiering::Reason;

use crate::fold::{may_leave, refold};
use crate::{BlockId, Conversion, Graph, NodeId, Op, Repr, Type};

/// Returns how many phis were removed or unboxed.
pub fn unbox_phis(graph: &mut Graph) -> u32 {
    let mut phis: Vec<(BlockId, NodeId)> =
        graph.order.iter().flat_map(|&block| graph[block].phis.iter().map(move |&phi| (block, phi))).collect();
    let count = phis.len();
    if count == 0 {
        return 0;
    }
    while remove_trivial(graph, &mut phis) {}
    choose(graph, &phis);
    convert_inputs(graph, &phis);
    convert_uses(graph);
    (count - phis.iter().filter(|&&(_, phi)| graph[phi].repr == Repr::Tagged).count()) as u32
}

impl Graph {
    /// The one value, other than itself, that a phi merges.
    pub fn sole_input(&self, phi: NodeId) -> Option<NodeId> {
        let mut others = self.inputs(phi).iter().map(|&input| self.resolve(input)).filter(|&input| input != phi);
        let first = others.next()?;
        others.all(|other| other == first).then_some(first)
    }
}

fn remove_trivial(graph: &mut Graph, phis: &mut Vec<(BlockId, NodeId)>) -> bool {
    let before = phis.len();
    // Its users expect a boxed value, so one that merges a raw value is left to be unboxed like any other.
    phis.retain(|&(_, phi)| {
        graph
            .sole_input(phi)
            .filter(|&only| graph[only].repr == Repr::Tagged)
            .map(|only| graph.replace(phi, only))
            .is_none()
    });
    phis.len() < before
}

fn repr_for(ty: Type) -> Repr {
    [Repr::Int32, Repr::Float64, Repr::Bool].into_iter().find(|repr| ty.is(repr.widest_type())).unwrap_or(Repr::Tagged)
}

fn choose(graph: &mut Graph, phis: &[(BlockId, NodeId)]) {
    let (mut is_unboxed, mut is_checked_int) = (vec![false; graph.nodes.len()], vec![false; graph.nodes.len()]);
    let built_types: Vec<Type> = phis.iter().map(|&(_, phi)| graph[phi].ty).collect();
    for (index, node) in graph.nodes.iter().enumerate() {
        if matches!(node.op, Op::Convert(conversion) if conversion.result() != Repr::Tagged) && node.state.is_some() {
            let input = graph.input(NodeId::new(index), 0).index();
            is_unboxed[input] = true;
            is_checked_int[input] |= node.op == Op::Convert(Conversion::Int32);
        }
    }
    // A phi that feeds an unboxed one is as good as unboxed itself: an outer loop's sum, or a value that a branch may update.
    for &(_, phi) in phis.iter().rev() {
        if is_unboxed[phi.index()] {
            graph.inputs(phi).iter().for_each(|&input| is_unboxed[graph.resolve(input).index()] = true);
        }
        graph[phi].ty = Type::empty();
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &(block, phi) in phis {
            graph.resolve_inputs(phi);
            let types = graph.inputs(phi).iter().map(|&input| graph[input].ty);
            let mut ty = types.clone().fold(graph[phi].ty, Type::union);
            if graph[block].loop_state.is_some() && graph[block].is_loop && is_unboxed[phi.index()] {
                let (entry, looped) = (&graph[graph.input(phi, 0)], graph[graph.input(phi, 1)].ty | graph[phi].ty);
                let is_unknown =
                    entry.ty.contains(Type::NUMBER) && !matches!(entry.op, Op::FrameSlot { may_be_number: false, .. });
                if is_unknown && !entry.ty.is(Type::NUMBER) && looped.is(Type::NUMBER) {
                    ty = looped | Type::INT32;
                }
            }
            // Once held as a double, any number comes out boxed as one.
            ty |= if ty.contains(Type::DOUBLE) { Type::NUMBER } else { Type::empty() };
            // Code below a check for an int32 relies on the box being an int32's, so such a phi must keep its box.
            ty |= if ty.contains(Type::DOUBLE) && is_checked_int[phi.index()] { Type::all() } else { Type::empty() };
            changed |= std::mem::replace(&mut graph[phi].ty, ty) != ty;
        }
    }
    for (&(_, phi), built_type) in phis.iter().zip(built_types) {
        let phi = &mut graph[phi];
        phi.repr = repr_for(phi.ty);
        // The builder may know more, from the checks on the way to each input.
        phi.ty &= if phi.repr == Repr::Tagged { built_type } else { Type::all() };
    }
}

fn convert_inputs(graph: &mut Graph, phis: &[(BlockId, NodeId)]) {
    for &(block, phi) in phis {
        let (repr, conversion) = (graph[phi].repr, Op::Convert(Conversion::to(graph[phi].repr)));
        for index in 0..graph.inputs(phi).len() {
            let (input, predecessor) = (graph.inputs(phi)[index], graph[block].predecessors[index]);
            if graph[input].repr == repr {
                continue;
            }
            let converted = graph.add(conversion, repr, &[input], graph[phi].origin);
            if may_leave(graph, conversion, &[input]) {
                let check = if repr == Repr::Int32 {
                    gearbox_bytecode::Predicate::Int32
                } else {
                    gearbox_bytecode::Predicate::Number
                };
                let guard = graph.add(
                    Op::Guard(crate::Condition::Is(check), true, Reason::Hoisted),
                    Repr::None,
                    &[input],
                    graph[graph[block].begin].origin,
                );
                graph[guard].state = Some(graph.entry_state(block).expect("only a loop's entry is guessed at"));
                graph[converted].anchor = Some(guard);
                graph.insert_at_end(predecessor, guard);
            }
            if repr == Repr::Tagged {
                graph[converted].ty = graph[input].ty;
            }
            graph.insert_at_end(predecessor, converted);
            graph.inputs_mut(phi)[index] = converted;
        }
    }
}

/// Gives each use that expects a boxed phi a box, and folds what that makes needless.
fn convert_uses(graph: &mut Graph) {
    let mut nodes = Vec::new();
    for index in 0..graph.order.len() {
        let (block, mut boxes) = (graph.order[index], smallvec::SmallVec::<(NodeId, NodeId), 4>::new());
        std::mem::swap(&mut nodes, &mut graph[block].nodes);
        for node in nodes.drain(..) {
            let mut has_changed = matches!(graph[node].op, Op::Convert(_));
            for index in 0..graph.inputs(node).len() {
                let input = graph.input(node, index);
                has_changed |= input != graph.inputs(node)[index] || graph[input].op == Op::Phi;
                // The builder puts a conversion between a phi and any use of a raw value.
                let takes_any =
                    matches!(graph[node].op, Op::Convert(conversion) if conversion != Conversion::OddballAsNumber);
                let is_direct =
                    graph[graph.inputs(node)[index]].op == Op::Phi || was_phi(graph, graph.inputs(node)[index]);
                if is_direct && graph[input].repr != Repr::Tagged && !(takes_any && graph[input].repr != Repr::Bool) {
                    let known = boxes.iter().find(|&&(phi, _)| phi == input).map(|&(_, boxed)| boxed);
                    graph.inputs_mut(node)[index] = known.unwrap_or_else(|| {
                        let boxed =
                            graph.add(Op::Convert(Conversion::Tagged), Repr::Tagged, &[input], graph[node].origin);
                        graph[boxed].ty = graph[input].ty;
                        graph[block].nodes.push(boxed);
                        boxes.push((input, boxed));
                        boxed
                    });
                }
            }
            graph[block].nodes.push(node);
            if has_changed {
                refold(graph, node, graph[block].begin);
            }
        }
    }
}

/// Whether `node` is a phi that has been replaced by another. A replaced conversion is raw itself, and that is not.
fn was_phi(graph: &Graph, node: NodeId) -> bool {
    graph[node].op == Op::Alias && graph[node].repr == Repr::Tagged
}
