//! Interchange: two nested loops trade places, so that the inner one walks through memory in order.
//!
//! ```text
//! for (x ...) for (y ...) a[y][x] = ...    =>    for (y ...) for (x ...) a[y][x] = ...
//! ```
//!
//! Two iterations change their order only if they differ in both counters. So it is legal if any two accesses that meet do
//! so in the same column, or the same row.

use gearbox_bytecode::{BinaryOp, Comparison};
use gearbox_ir::{Aliases, BlockId, Condition, Graph, IntFn, NodeId, Op, Placement, Repr};
use gearbox_vm::tiering::Reason;

use super::accesses::Access;
use super::affine::{LoopSet, Nest};
use super::analysis::{Loop, straight_run};
use super::copy::{Copy, Treatment};
use super::front::Front;
use super::proof::Proof;
use super::{Checked, Refusal, require};
use crate::sea::Sea;

const MAX_SIZE: usize = 200;
const OUTER: LoopSet = 1;
const INNER: LoopSet = 2;

/// What has to be tested about two conflicting accesses.
enum Test {
    /// Both go to one array each, and must be apart or in the same columns.
    Flat([Access; 2]),
    /// The first goes to a row that the nest loads, and every such row must be apart from the second's one array.
    Row([Access; 2]),
}

pub fn rewrite(sea: &mut Sea, outer: &Loop, is_forced: bool) -> Checked<&'static str> {
    let [inner] = &outer.inner[..] else { return Err(Refusal::Unsuited) };
    require(inner.inner.is_empty(), Refusal::Unsuited)?;
    outer.require_size(MAX_SIZE)?;
    let (graph, mut nest) = (&*sea.graph, Nest::new(sea.graph, outer)?);
    let accesses = nest.accesses(graph);
    let cost = |which: usize| accesses.iter().map(|&access| walking_cost(graph, &nest, access, which)).sum::<u32>();
    require(is_forced || cost(0) < cost(1), Refusal::since("it walks through memory no worse as it is"))?;
    let blocks = perfect_blocks(sea, &nest)?;
    let proof = Proof::new(sea, &nest, Aliases::NONE)?;
    let mut tests = Vec::new();
    for (index, &first) in accesses.iter().enumerate() {
        for &second in accesses[index..].iter().filter(|&&second| first.conflicts(second)) {
            tests.extend(find_test(graph, &nest, [first, second])?);
        }
    }
    outer.require_entry_state(graph)?;

    let mut front = Front::new(sea, &[outer]);
    nest.count_trips(&mut front);
    proof.require(&mut front, &mut nest);
    let mut rows = Vec::new();
    for test in tests {
        match test {
            Test::Flat(pair) => require_same_columns(&mut front, &mut nest, pair),
            Test::Row([row, other]) => {
                let origin = front.graph.constant(0, Repr::Word, gearbox_ir::Type::all());
                rows.push((row, nest.extent(&mut front, row, origin), nest.extent(&mut front, other, other.storage)));
            }
        }
    }
    if proof.needs_scan || !rows.is_empty() {
        write_nest(
            &mut front,
            &nest,
            &blocks,
            &|graph, node| proof.in_scan(graph, node),
            Some(&|front: &mut Front, copy: &Copy| {
                for &(row, [offset, bytes], other) in &rows {
                    let zero = front.graph.int(0);
                    let base = row.address(front, copy.of(front.graph, row.storage), zero);
                    let start = front.int(BinaryOp::Add, base, offset);
                    let is_apart = front.are_apart([start, bytes], other);
                    front.compute(Op::Guard(Condition::Truthy, true, Reason::Hoisted), Repr::None, &[is_apart]);
                }
            }),
        );
    }
    write_nest(&mut front, &nest, &blocks, &|graph, node| proof.in_copy(graph, node), None);

    // Every phi is an induction variable, or holds the last value of one of the inner loop's.
    let end = |front: &mut Front, phi: NodeId| {
        let which = usize::from(inner.induction(phi).is_some());
        front.advanced(
            front.start_of(phi),
            nest.loops[which].induction(phi).expect("it is one").step,
            nest.trips[which],
        )
    };
    for phi in front.graph[inner.header].phis.clone() {
        let value = end(&mut front, phi);
        front.write_back(phi, value);
    }
    let sources: Vec<NodeId> = front
        .phis
        .iter()
        .map(|&phi| if outer.induction(phi).is_some() { phi } else { front.graph.input(phi, 1) })
        .collect();
    let values = sources.into_iter().map(|phi| end(&mut front, phi)).collect();
    front.retire(outer, true);
    front.write_back_and_finish(values);
    Ok("it traded places with the loop inside it")
}

/// How badly an access walks through memory if this loop is the inner one.
fn walking_cost(graph: &Graph, nest: &Nest, access: Access, which: usize) -> u32 {
    let changes_row = depends_on(graph, nest, access.storage, which, 6);
    match nest.stride(graph, access.index, which) {
        Some(0) if !changes_row => u32::from(access.is_store) * 2,
        Some(-4..=4) if !changes_row => 0,
        _ => 4,
    }
}

fn depends_on(graph: &Graph, nest: &Nest, node: NodeId, which: usize, depth: u32) -> bool {
    match nest.varies_with(node) {
        Some(loops) => loops >> which & 1 == 1,
        None => depth == 0 || graph.inputs(node).iter().any(|&input| depends_on(graph, nest, input, which, depth - 1)),
    }
}

/// The blocks from the outer header to the inner back edge, if nothing but the inner loop has any effect.
fn perfect_blocks(sea: &Sea, nest: &Nest) -> Checked<Vec<BlockId>> {
    let (graph, outer, inner) = (&*sea.graph, nest.loops[0], nest.loops[1]);
    let (before, after): (Vec<_>, Vec<_>) =
        (straight_run(graph, outer.test?.body).collect(), straight_run(graph, inner.test?.exit).collect());
    require(
        1 + before.len() + inner.blocks.len() + after.len() == outer.blocks.len(),
        Refusal::since("it has a branch outside its inner loop"),
    )?;
    for (index, &block) in before.iter().chain(&after).enumerate() {
        let is_harmless = |&&node: &&NodeId| match graph[node].placement() {
            Placement::Floats => true,
            Placement::Checks => {
                index < before.len()
                    || nest.can_prove(graph, node) && !graph.inputs(node).iter().any(|&input| inner.contains(input))
            }
            _ => {
                graph[node].op == Op::Jump
                    || sea.ledger.is_promoted_store(
                        graph,
                        if index < before.len() { &nest.loops } else { &nest.loops[..1] },
                        node,
                    )
            }
        };
        if let Some(&node) = graph[block].nodes.iter().find(|node| !is_harmless(node)) {
            return Err(Refusal::at("line {} is outside its inner loop", node));
        }
    }
    let is_unused = |phi: NodeId| {
        !outer
            .nodes(graph)
            .chain(outer.blocks.iter().flat_map(|&block| graph[block].phis.iter().copied()))
            .any(|node| graph.inputs(node).contains(&phi))
    };
    let is_last_value = |phi: NodeId| {
        graph[outer.header].phis.contains(&phi) && inner.induction(graph.input(phi, 1)).is_some() && is_unused(phi)
    };
    let mut phis = graph[outer.header].phis.iter().chain(&graph[inner.header].phis);
    if let Some(&carried) = phis.find(|&&phi| nest.varies_with(phi).is_none() && !is_last_value(phi)) {
        return Err(Refusal::at(
            "each iteration needs the value from line {} of the one before",
            graph.input(carried, 1),
        ));
    }
    Ok([&[outer.header], &before[..], &inner.blocks].concat())
}

fn find_test(graph: &Graph, nest: &Nest, pair: [Access; 2]) -> Checked<Option<Test>> {
    let [first, second] = pair;
    let unknown = |access: Access| Refusal::at("where the access at line {} goes is not known in advance", access.node);
    let loops =
        [nest.varies_with(first.index).ok_or(unknown(first))?, nest.varies_with(second.index).ok_or(unknown(second))?];
    // Two dense arrays are the same or apart, so there it is enough that the index picks out one iteration of one loop.
    let is_same_column = first.index == second.index
        && [OUTER, INNER].contains(&loops[0])
        && nest.stride(graph, first.index, loops[0].ilog2() as usize).is_some_and(|stride| stride != 0);
    match pair.map(|access| nest.root().contains(access.storage)) {
        [false, false] if is_row_source(graph, nest, pair) => Err(first.dependence(second)),
        [false, false] if is_same_column && first.distance(graph, second).is_some() => Ok(None),
        [false, false] => Ok(Some(Test::Flat(pair))),
        [true, false] => Ok(Some(Test::Row(pair))),
        [false, true] => Ok(Some(Test::Row([second, first]))),
        // Typed rows may be views of one buffer, shifted against each other.
        _ if is_same_column && first.kind.is_dense() && !is_row_source(graph, nest, pair) => Ok(None),
        _ => Err(first.dependence(second)),
    }
}

/// Whether either loads a row, which a store must then never overwrite.
fn is_row_source(graph: &Graph, nest: &Nest, pair: [Access; 2]) -> bool {
    let is_checked_for_elements = |node: NodeId, row: NodeId| {
        matches!(graph[node].op, Op::Guard(Condition::HasElements(_), ..)) && graph.input(node, 0) == row
    };
    pair.iter().any(|access| nest.root().nodes(graph).any(|node| is_checked_for_elements(node, access.node)))
}

/// Goes on only if the two accesses are apart, or meet only in iterations that agree in one counter.
fn require_same_columns(front: &mut Front, nest: &mut Nest, pair: [Access; 2]) {
    let extents = pair.map(|access| nest.extent(front, access, access.storage));
    let mut is_safe = front.are_apart(extents[0], extents[1]);
    let [a, b] = pair.map(|access| [0, OUTER, INNER].map(|corner| nest.address_at(front, access, corner)));
    let equal = Condition::Int(Comparison::StrictEqual);
    for (along, across) in [(0, 1), (1, 0)].into_iter().filter(|_| pair[0].size() == pair[1].size()) {
        // One loop must stay within a single step of the other, and the two accesses be whole steps apart.
        let spans = |front: &mut Front, [start, outer_end, inner_end]: [NodeId; 3]| {
            [outer_end, inner_end].map(|end| front.int(BinaryOp::Sub, end, start))
        };
        let (own, others) = (spans(front, a), spans(front, b));
        let steps = front.int_with(BinaryOp::Sub, nest.trips[across], 1);
        let pitch = front.int(BinaryOp::Div, own[across], steps);
        let [width, pitch] =
            [own[along], pitch].map(|bytes| front.compute(Op::IntFn(IntFn::Abs), Repr::Int32, &[bytes]));
        let (shift, zero, most) = (front.int(BinaryOp::Sub, a[0], b[0]), front.graph.int(0), front.graph.int(1 << 30));
        let remainder = front.int(BinaryOp::Mod, shift, pitch);
        let conditions = [
            (equal, [own[0], others[0]]),
            (equal, [own[1], others[1]]),
            (Condition::IN_BOUNDS, [extents[0][1], most]),
            (Condition::IN_BOUNDS, [width, pitch]),
            (Condition::IN_BOUNDS, [zero, width]),
            (equal, [remainder, zero]),
        ];
        let bits = conditions.map(|(condition, inputs)| front.bit(condition, inputs));
        let all = bits.into_iter().reduce(|all, bit| front.int(BinaryOp::And, all, bit)).expect("there are some");
        is_safe = front.int(BinaryOp::Or, is_safe, all);
    }
    front.require(Condition::Truthy, true, &[is_safe]);
}

/// What a scan does after each iteration.
type Scan<'a> = &'a dyn Fn(&mut Front, &Copy);

/// Writes the nest in its new order.
fn write_nest(
    front: &mut Front,
    nest: &Nest,
    blocks: &[BlockId],
    treat: &dyn Fn(&Graph, NodeId) -> Treatment,
    scan: Option<Scan>,
) {
    let mut copy = Copy::proved_at(front.anchor());
    let opens = [1, 0].map(|which| {
        let (each, open) = (nest.loops[which], front.open_over(nest.loops[which], nest.trips[which]));
        copy.bind(&front.graph[each.header].phis, &open.phis);
        if scan.is_some() {
            front.share_entry_state(&open);
        }
        (each, open)
    });
    copy.blocks(front, blocks, &[nest.loops[0].header, nest.loops[1].header], treat);
    scan.into_iter().for_each(|after| after(front, &copy));
    for (each, open) in opens.into_iter().rev() {
        let steps: Vec<_> = front.graph[each.header].phis.iter().map(|&phi| each.induction(phi)).collect();
        let next = |(&phi, induction): (&NodeId, Option<super::analysis::Induction>)| {
            induction.map_or(phi, |induction| front.int(BinaryOp::Add, phi, induction.step))
        };
        let nexts: Vec<NodeId> = open.phis.iter().zip(steps).map(next).collect();
        front.close_loop(open, &nexts);
    }
}
