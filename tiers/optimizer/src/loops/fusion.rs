//! Fusion, or jamming: two loops in a row that run equally often become one.
//!
//! ```text
//! for (i = 0; i < n; i++) A(i)    =>    for (i = 0; i < n; i++) { A(i); B(i) }
//! for (j = 0; j < n; j++) B(j)
//! ```

use gearbox_bytecode::Comparison;
use gearbox_ir::{Aliases, Condition, Conversion, Graph, NodeId, Op, Placement, Repr};

use super::accesses::{Kept, Ordering};
use super::affine::Nest;
use super::analysis::{Loop, straight_run};
use super::copy::Copy;
use super::front::Front;
use super::proof::Proof;
use super::{Checked, Ledger, Refusal, require};
use crate::loads::{Overlap, overlap};
use crate::sea::Sea;

const MAX_SIZE: usize = 40;
const MAX_FORCED_SIZE: usize = 200;

pub fn rewrite(sea: &mut Sea, first: &Loop, is_forced: bool) -> Checked<&'static str> {
    let second = first
        .follower
        .as_deref()
        .filter(|next| !sea.ledger.finished.contains(&next.header))
        .ok_or(Refusal::Unsuited)?;
    let (graph, loops) = (&*sea.graph, [first, second]);
    let [counter, other] = loops.map(|each| each.small_counter(if is_forced { MAX_FORCED_SIZE } else { MAX_SIZE }));
    let (counter, other) = (counter?, other?);
    let trips = loops.map(|each| each.constant_trips(graph));
    require(
        trips[0].zip(trips[1]).is_none_or(|(a, b)| a == b),
        Refusal::since("the next loop runs another number of times"),
    )?;
    let written = loops.map(|each| each.nodes(graph).fold(Aliases::NONE, |all, node| all | graph[node].op.writes()));
    let mut nests = [Nest::new(graph, first)?, Nest::new(graph, second)?];
    let proofs = [Proof::new(sea, &nests[0], written[1])?, Proof::new(sea, &nests[1], written[0])?];
    let between = find_between(sea, &nests, written[0])?;
    let mut orderings = Vec::new();
    for earlier in nests[0].accesses(graph) {
        for later in nests[1].accesses(graph) {
            orderings.extend(Ordering::new(
                graph,
                [&nests[0], &nests[1]],
                [earlier, later],
                Kept::when_first_leads(true),
            )?);
        }
    }
    require(
        is_forced || proofs.iter().all(|proof| !proof.needs_scan),
        Refusal::since("checking its elements beforehand would cost more than it saves"),
    )?;
    // A loop that waits for its own last iteration would hold the other back from being vectorized.
    let is_serial = loops.map(|each| graph[each.header].phis.iter().any(|&phi| each.induction(phi).is_none()));
    require(
        is_forced || is_serial[0] == is_serial[1],
        Refusal::since("only one of it and the next loop carries a value along"),
    )?;
    first.require_entry_state(graph)?;

    let mut front = Front::new(sea, &loops);
    let (resets, between): (Vec<_>, Vec<_>) =
        between.into_iter().partition(|&(_, node)| matches!(front.graph[node].op, Op::Store(_)));
    let resets: Vec<_> = resets
        .into_iter()
        .map(|(block, store)| (block, store, started_by(front.graph, front.ledger, second, store)))
        .collect();
    for (block, node) in between {
        front.graph[block].nodes.retain(|&other| other != node);
        front.graph[front.block].nodes.push(node);
        if front.graph[node].state.is_some() {
            front.graph[node].anchor = None;
            front.make_hoisted(node);
        }
    }
    nests.iter_mut().for_each(|nest| nest.count_trips(&mut front));
    front.require(Condition::Int(Comparison::StrictEqual), true, &[nests[0].trips[0], nests[1].trips[0]]);
    orderings.iter().for_each(|ordering| ordering.require(&mut front, &mut nests));
    (0..2).for_each(|side| proofs[side].require_all(&mut front, &mut nests[side]));
    let (anchor, count) = (front.anchor(), front.graph[first.header].phis.len());
    let open = front.open_counted(&front.starts.clone(), (front.index_of(counter.phi), counter), nests[0].trips[0]);
    let mut values = open.phis.clone();
    if counter.step == other.step && front.start_of(counter.phi) == front.start_of(other.phi) {
        values[front.index_of(other.phi)] = values[front.index_of(counter.phi)];
    }
    let mut nexts = Vec::new();
    for (side, values) in [&values[..count], &values[count..]].into_iter().enumerate() {
        nexts.extend(
            Copy::proved_at(anchor)
                .iteration(&mut front, loops[side], values, &|graph, node| proofs[side].in_copy(graph, node)),
        );
    }
    let mut ends = front.close_loop(open, &nexts);
    if values[front.index_of(other.phi)] == values[front.index_of(counter.phi)] {
        ends[front.index_of(other.phi)] = ends[front.index_of(counter.phi)];
    }
    loops.into_iter().for_each(|each| front.retire(each, true));
    front.write_back_and_finish(ends);
    // The second loop may no longer start where its variable was set to.
    for (block, store, phi) in resets {
        let start = sea.graph.input(phi.expect("it was examined"), 0);
        let boxed = sea.graph.add(Op::Convert(Conversion::Tagged), Repr::Tagged, &[start], sea.graph[store].origin);
        sea.graph[block].nodes.insert(0, boxed);
        sea.graph.inputs_mut(store)[1] = boxed;
    }
    Ok("it was joined with the next loop")
}

/// The nodes between the two loops that have to move in front of both.
fn find_between(
    sea: &Sea,
    [first, second]: &[Nest; 2],
    written: Aliases,
) -> Checked<Vec<(gearbox_ir::BlockId, NodeId)>> {
    let (graph, mut between) = (&*sea.graph, Vec::new());
    let blocks: Vec<_> = straight_run(graph, first.root().test?.exit).collect();
    let is_from_first = |node: NodeId| {
        first.root().contains(graph.resolve(node))
            || blocks.iter().any(|&block| graph[block].begin == graph.resolve(node))
    };
    let obstacle = |node| Refusal::at("line {} must come between it and the next loop", node);
    for &block in &blocks {
        require(graph[block].phis.is_empty(), Refusal::Unsuited)?;
        for &node in graph[block].nodes.iter().filter(|&&node| !matches!(graph[node].op, Op::Jump | Op::Alias)) {
            let is_movable = match graph[node].placement() {
                Placement::Floats => !graph[node].anchor.is_some_and(is_from_first),
                placement => placement == Placement::Checks,
            };
            let reads_written =
                graph[node].op.read_class().is_some_and(|class| written.intersects(Aliases(1 << class)));
            let is_free = is_movable && !reads_written && !graph.inputs(node).iter().any(|&input| is_from_first(input));
            require(is_free || started_by(graph, &sea.ledger, second.root(), node).is_some(), obstacle(node))?;
            between.push((block, node));
        }
    }
    let users = graph[second.root().header].phis.iter().copied().chain(second.root().nodes(graph));
    let mut dependent = users.chain(second.root().blocks.iter().flat_map(|&block| graph[block].phis.iter().copied()));
    let loads_variable =
        |node: NodeId| matches!(graph[node].op, Op::Load(field) if field.aliases().intersects(written));
    let user =
        dependent.find(|&node| loads_variable(node) || graph.inputs(node).iter().any(|&input| is_from_first(input)));
    user.map_or(Ok(between), |user| Err(Refusal::at("line {} of the next loop needs its result", user)))
}

/// The loop's promoted phi that `store` sets to the constant which it starts with.
fn started_by(graph: &Graph, ledger: &Ledger, second: &Loop, store: NodeId) -> Option<NodeId> {
    let number = |node| graph.constant_value(node)?.as_int();
    let is_started = |&&(phi, other): &&(NodeId, NodeId)| {
        graph[second.header].phis.contains(&phi)
            && graph[other].op == graph[store].op
            && overlap(graph, other, store) == Overlap::Same
            && number(graph.input(phi, 0)).is_some_and(|start| number(graph.input(store, 1)) == Some(start))
    };
    ledger.promoted.iter().find(is_started).map(|&(phi, _)| phi)
}
