//! Loops, their induction variables and their counters.

use std::ops::RangeInclusive;
use std::rc::Rc;

use gearbox_bytecode::{BinaryOp, Comparison};
use gearbox_ir::{BlockId, Condition, Graph, NodeId, Op, Placement, Repr};

use super::{Checked, Refusal, require};
use crate::loads::split_offset;
use crate::sea::Sea;

#[derive(Clone)]
pub struct Loop {
    pub header: BlockId,
    /// In order, with those of inner loops. The last has the back edge.
    pub blocks: Vec<BlockId>,
    pub inner: Vec<Loop>,
    /// Of the nodes in all its blocks.
    pub size: usize,
    pub inductions: Vec<Induction>,
    /// The header's two successors, if that test is the only way out and the header has no effects.
    pub test: Checked<Test>,
    pub counter: Checked<Counter>,
    /// The loop that is entered straight from this one's exit.
    pub follower: Option<Box<Loop>>,
    /// Where its blocks come in the order, and for each node, where its block does.
    span: RangeInclusive<u32>,
    ranks: Rc<Vec<u32>>,
}

#[derive(Clone, Copy)]
pub struct Test {
    pub body: BlockId,
    pub exit: BlockId,
}

/// An int32 phi that every iteration adds the same amount to.
#[derive(Clone, Copy)]
pub struct Induction {
    pub phi: NodeId,
    pub step: NodeId,
}

/// The loop goes on while `phi + offset` has not reached an invariant limit.
#[derive(Clone, Copy)]
pub struct Counter {
    pub phi: NodeId,
    pub step: i32,
    pub offset: i32,
    pub limit: NodeId,
    /// It goes on at the limit itself too.
    pub is_inclusive: bool,
}

/// The outermost loops.
pub fn find_loops(sea: &mut Sea) -> Vec<Loop> {
    let (order, mut block_ranks) = (sea.order(), vec![0; sea.graph.blocks.len()]);
    (0..).zip(&order).for_each(|(rank, block)| block_ranks[block.index()] = rank);
    let ranks: Rc<Vec<u32>> = Rc::new(sea.places().into_iter().map(|block| block_ranks[block.index()]).collect());
    // Those that have been found and not yet been put in an outer one, the earliest last.
    let mut found: Vec<Loop> = Vec::new();
    for (first, &header) in order.iter().enumerate().rev() {
        if !sea.graph[header].is_loop {
            continue;
        }
        let (graph, dominators) = (&mut *sea.graph, &sea.dominators);
        let last = block_ranks[graph[header].predecessors[1].index()];
        let is_inside = |graph: &Graph, block| {
            let mut around = std::iter::successors(dominators.loop_of(block), |&inner| {
                dominators.loop_of(graph[inner].predecessors[0])
            });
            around.any(|outer| outer == header)
        };
        let blocks: Vec<BlockId> =
            order[first..=last as usize].iter().copied().filter(|&block| is_inside(graph, block)).collect();
        let inner = found
            .extract_if(.., |other| is_inside(graph, other.header))
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .collect();
        for &block in &blocks {
            let (mut nodes, mut phis) =
                (std::mem::take(&mut graph[block].nodes), std::mem::take(&mut graph[block].phis));
            nodes.retain(|&node| graph[node].op != Op::Alias);
            phis.retain(|&phi| graph[phi].op != Op::Alias);
            phis.iter().chain(&nodes).for_each(|&node| graph.resolve_inputs(node));
            (graph[block].nodes, graph[block].phis) = (nodes, phis);
        }
        let size = blocks.iter().map(|&block| graph[block].nodes.len()).sum();
        let (test, counter, span, ranks) =
            (Err(Refusal::Unsuited), Err(Refusal::Unsuited), first as u32..=last, ranks.clone());
        let mut this =
            Loop { header, blocks, inner, size, inductions: Vec::new(), test, counter, follower: None, span, ranks };
        this.inductions =
            graph[header].phis.clone().into_iter().filter_map(|phi| this.find_induction(graph, phi)).collect();
        this.test = this.find_test(graph, |block| is_inside(graph, block));
        this.counter = this.test.and_then(|test| this.find_counter(graph, test));
        let follows = |next: &&Loop| {
            this.test
                .is_ok_and(|test| straight_run(graph, test.exit).last() == Some(graph[next.header].predecessors[0]))
        };
        this.follower = found.last().filter(follows).map(|next| Box::new(Loop { follower: None, ..next.clone() }));
        found.push(this);
    }
    found.reverse();
    found
}

/// `first`, and the blocks that follow it with no branch or merge.
pub fn straight_run(graph: &Graph, first: BlockId) -> impl Iterator<Item = BlockId> {
    std::iter::successors(Some(first), |&block| match graph[block].successors[..] {
        [next] if graph[next].predecessors.len() == 1 => Some(next),
        _ => None,
    })
}

impl Loop {
    /// Itself and every loop in it, inner ones first.
    pub fn inside_out(&self) -> Vec<&Loop> {
        self.inner.iter().flat_map(Loop::inside_out).chain([self]).collect()
    }

    /// Whether rewriting `other` may have changed this loop.
    pub fn overlaps(&self, other: &Loop) -> bool {
        self.span.start() <= other.span.end() && other.span.start() <= self.span.end()
    }

    /// Whether the node is computed in the loop. Any that has been added since the analysis counts as outside.
    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        self.ranks.get(node.index()).is_some_and(|rank| self.span.contains(rank))
    }

    pub fn latch(&self) -> BlockId {
        self.blocks[self.blocks.len() - 1]
    }

    pub fn nodes<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = NodeId> {
        self.blocks.iter().flat_map(|&block| graph[block].nodes.iter().copied())
    }

    /// The blocks in its body that end in a two-way branch which stays inside it, with that branch.
    pub fn branches<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = (BlockId, NodeId)> {
        let ends = self.blocks.iter().filter(|&&block| !graph[block].is_loop && !graph[block].is_cold);
        ends.map(|&block| (block, graph.terminator(block))).filter(|&(_, end)| matches!(graph[end].op, Op::Branch(_)))
    }

    pub fn induction(&self, phi: NodeId) -> Option<Induction> {
        self.inductions.iter().copied().find(|induction| induction.phi == phi)
    }

    /// The counter of a loop that has no other in it, and no more nodes than this.
    pub fn small_counter(&self, max_size: usize) -> Checked<Counter> {
        require(self.inner.is_empty(), Refusal::Unsuited)?;
        self.counter.and_then(|counter| self.require_size(max_size).map(|()| counter))
    }

    pub fn require_size(&self, max_size: usize) -> Checked {
        require(self.size <= max_size, Refusal::since("its body is too large to copy"))
    }

    pub fn require_no_call(&self, graph: &Graph) -> Checked {
        let call = self.nodes(graph).find(|&node| graph[node].op.is_call());
        call.map_or(Ok(()), |call| Err(Refusal::at("the call at line {} has effects", call)))
    }

    /// How often it runs, if that is a constant.
    pub fn constant_trips(&self, graph: &Graph) -> Option<i64> {
        let Counter { phi, step, offset, limit, is_inclusive } = self.counter.ok()?;
        let first = graph.constant_int(graph.input(phi, 0))?.wrapping_add(offset);
        let distance = (i64::from(graph.constant_int(limit)?) - i64::from(first)) * i64::from(step.signum())
            + i64::from(is_inclusive);
        Some((distance.max(0) as u64).div_ceil(step.unsigned_abs().into()) as i64)
    }

    fn find_induction(&self, graph: &mut Graph, phi: NodeId) -> Option<Induction> {
        let next = (graph[phi].repr == Repr::Int32).then(|| graph.input(phi, 1))?;
        // Unrolling leaves a chain of additions.
        let (mut base, mut sum) = (next, 0i32);
        while let (Some(earlier), offset @ (..=-1 | 1..)) = split_offset(graph, base) {
            (base, sum) = (earlier, sum.checked_add(offset)?);
        }
        if base == phi && sum != 0 && sum != i32::MIN {
            return Some(Induction { phi, step: graph.int(sum) });
        }
        let Op::Int(BinaryOp::Add, _) = graph[next].op else { return None };
        let step =
            [0, 1].into_iter().find(|&side| graph.input(next, side) == phi).map(|side| graph.input(next, 1 - side))?;
        (!self.contains(step)).then_some(Induction { phi, step })
    }

    fn find_test(&self, graph: &Graph, is_inside: impl Fn(BlockId) -> bool) -> Checked<Test> {
        let leaves = |&&block: &&BlockId| !graph[block].successors.iter().all(|&next| is_inside(next));
        if let Some(&block) = self.blocks[1..].iter().find(leaves) {
            return Err(Refusal::at("it can be left at line {}", graph.terminator(block)));
        }
        let (header, untested) = (&graph[self.header], Refusal::since("it does not start with a test"));
        let (Op::Branch(_), &[first, second]) = (graph[graph.terminator(self.header)].op, &header.successors[..])
        else {
            return Err(untested);
        };
        require(is_inside(first) != is_inside(second), untested)?;
        let has_effect = |&&node: &&NodeId| matches!(graph[node].placement(), Placement::Fixed | Placement::Allocates);
        if let Some(&effect) = header.nodes[..header.nodes.len() - 1].iter().find(has_effect) {
            return Err(Refusal::at("its test at line {} has effects", effect));
        }
        Ok(if is_inside(first) { Test { body: first, exit: second } } else { Test { body: second, exit: first } })
    }

    fn find_counter(&self, graph: &Graph, test: Test) -> Checked<Counter> {
        let (branch, goes_on) = (graph.terminator(self.header), graph[self.header].successors[0] == test.body);
        let counter = || {
            let (comparison, limit) = match graph[branch].op {
                Op::Branch(Condition::Int(comparison)) => (comparison, graph.input(branch, 1)),
                _ => return None,
            };
            let sides =
                [(graph.input(branch, 0), comparison, limit), (limit, comparison.mirrored(), graph.input(branch, 0))];
            let (tested, comparison, limit) = sides.into_iter().find(|&(_, _, limit)| !self.contains(limit))?;
            let (phi, offset) = split_offset(graph, tested);
            let induction = self.induction(phi?)?;
            let step =
                graph.constant_int(induction.step).filter(|step| (1..=1 << 20).contains(&step.unsigned_abs()))?;
            let is_inclusive = match crate::ranges::as_order(comparison, goes_on) {
                Some((gap, counts_down)) => (counts_down == (step < 0)).then_some(gap == 0)?,
                None => (comparison == Comparison::StrictEqual && !goes_on).then_some(false)?,
            };
            Some(Counter { phi: induction.phi, step, offset, limit, is_inclusive })
        };
        counter().ok_or(Refusal::since("the number of its iterations is not known when it starts"))
    }
}
