//! Paths: a block being built, with what is known only on the way to it. They split at branches, and merge with phis.

use smallvec::SmallVec;

use super::nodes::Decision;
use super::states::Checkpoint;
use super::virtuals::Virtuals;
use super::{Builder, Dead, Reached};
use crate::fold::Inputs;
use crate::{Aliases, BlockId, Condition, NodeId, Op, Repr, Type};

#[derive(Clone)]
pub(super) struct Path {
    pub block: BlockId,
    /// For each alias class, a number that changes whenever something in it may have been written.
    pub epochs: [u32; Aliases::COUNT],
    pub checkpoint: Option<Checkpoint>,
    pub virtuals: Virtuals,
    /// What the branch that leads here has shown. It is learnt only when building goes on in the block.
    lesson: Option<(Condition, bool, [NodeId; 2])>,
}

impl Path {
    pub fn new(block: BlockId) -> Path {
        Path { block, epochs: [0; _], checkpoint: None, virtuals: Virtuals::default(), lesson: None }
    }
}

/// A path that waits to be merged, with the values that it brings.
pub(super) struct Edge {
    pub path: Path,
    pub values: SmallVec<NodeId, 8>,
}

/// The dominator tree so far, and the way down it to the current block.
pub(super) struct Dominance {
    /// By block: its parent, its depth, and whether it has its place in the order.
    blocks: Vec<(BlockId, u32, bool)>,
    chain: Vec<BlockId>,
}

impl Dominance {
    pub fn new(entry: BlockId) -> Dominance {
        Dominance { blocks: vec![(entry, 0, true)], chain: vec![entry] }
    }

    fn depth(&self, block: BlockId) -> usize {
        self.blocks[block.index()].1 as usize
    }

    /// Whether every path to the current block passes through this one.
    #[inline]
    pub fn covers(&self, block: BlockId) -> bool {
        self.chain.get(self.depth(block)) == Some(&block)
    }

    fn move_to(&mut self, block: BlockId) {
        let shared = self.nearest_covering(block);
        self.chain.truncate(self.depth(shared) + 1);
        self.chain.resize(self.depth(block) + 1, block);
        let mut above = block;
        while above != shared {
            let depth = self.depth(above);
            self.chain[depth] = above;
            above = self.blocks[above.index()].0;
        }
    }

    fn nearest_covering(&self, mut block: BlockId) -> BlockId {
        while !self.covers(block) {
            block = self.blocks[block.index()].0;
        }
        block
    }
}

impl Builder<'_> {
    fn add_block(&mut self, parent: BlockId, is_cold: bool) -> BlockId {
        let block = self.graph.add_block();
        self.graph[block].is_cold = is_cold;
        self.dominance.blocks.push((parent, self.dominance.depth(parent) as u32 + 1, false));
        block
    }

    /// A new block that the current one leads to.
    pub(super) fn add_successor(&mut self) -> Path {
        let from = self.path.block;
        let block = self.add_block(from, self.graph[from].is_cold);
        self.graph.add_edge(from, block);
        Path { block, ..self.path.clone() }
    }

    /// Makes `block` the one that nodes are added to. A block gets its place in the order when it is first entered.
    fn enter(&mut self, block: BlockId) {
        self.path.block = block;
        self.dominance.move_to(block);
        if !std::mem::replace(&mut self.dominance.blocks[block.index()].2, true) {
            self.graph.order.push(block);
        }
    }

    /// Goes on along `path`.
    pub(super) fn resume(&mut self, path: Path) {
        self.path = path;
        self.enter(self.path.block);
        if let Some((condition, answer, inputs)) = self.path.lesson.take() {
            self.learn(condition, answer, inputs, self.graph[self.path.block].begin);
        }
        if self.graph.order.last() != Some(&self.path.block) {
            self.start_block();
        }
    }

    /// Ends the current block with a jump to a new one.
    pub(super) fn start_block(&mut self) {
        self.append(Op::Jump, Repr::None, &[]);
        let from = self.path.block;
        let block = self.add_block(from, self.graph[from].is_cold);
        self.graph.add_edge(from, block);
        self.enter(block);
    }

    /// Runs `work` at the end of another path.
    pub(super) fn on_path<R>(&mut self, path: &mut Path, work: impl FnOnce(&mut Self) -> R) -> R {
        std::mem::swap(&mut self.path, path);
        self.enter(self.path.block);
        let result = work(self);
        std::mem::swap(&mut self.path, path);
        result
    }

    /// Ends the current path. Gives those on which the condition holds and fails, if it can.
    pub(super) fn split(&mut self, condition: Condition, inputs: &[NodeId]) -> [Option<Path>; 2] {
        let (condition, inputs, is_same): (_, Inputs, _) = match self.decide(condition, inputs) {
            Decision::Known(true, _) => return [Some(self.path.clone()), None],
            Decision::Known(false, _) => return [None, Some(self.path.clone())],
            Decision::Open(condition, inputs, is_same) => (condition, inputs, is_same),
        };
        let branch = self.append(Op::Branch(condition), Repr::None, &inputs);
        self.graph[branch].anchor = self.cell_anchor(condition, inputs[0]);
        let lesson = |answer| Some((condition, answer, [inputs[0], inputs[inputs.len() - 1]]));
        let [yes, no] = [true, false].map(|answer| Some(Path { lesson: lesson(answer), ..self.add_successor() }));
        if is_same { [yes, no] } else { [no, yes] }
    }

    /// Marks a path that has just been split off as rarely taken.
    pub(super) fn chill(&mut self, path: &Option<Path>) {
        path.iter().filter(|path| path.lesson.is_some()).for_each(|path| self.graph[path.block].is_cold = true);
    }

    /// Builds one alternative on `path`, and lists its result for [`Builder::join`].
    pub(super) fn arm(
        &mut self,
        path: Option<Path>,
        arrivals: &mut Vec<Edge>,
        body: impl FnOnce(&mut Self) -> Reached<NodeId>,
    ) {
        let Some(path) = path else { return };
        self.resume(path);
        if let Ok(value) = body(self) {
            arrivals.push(Edge { path: self.path.clone(), values: [value].into() });
        }
    }

    pub(super) fn join(&mut self, arrivals: Vec<Edge>) -> Reached<NodeId> {
        self.merge(arrivals).map(|values| values[0])
    }

    /// Builds two alternatives. The second is out of line if it is `rare`.
    pub(super) fn either(
        &mut self,
        (condition, inputs, rare): (Condition, &[NodeId], bool),
        yes: impl FnOnce(&mut Self) -> Reached<NodeId>,
        no: impl FnOnce(&mut Self) -> Reached<NodeId>,
    ) -> Reached<NodeId> {
        let ([holds, fails], mut arrivals) = (self.split(condition, inputs), Vec::new());
        if rare {
            self.chill(&fails);
        }
        self.arm(holds, &mut arrivals, yes);
        self.arm(fails, &mut arrivals, no);
        self.join(arrivals)
    }

    /// Goes on in a block that all the edges lead to, and gives the values that they bring as they are known there.
    pub(super) fn merge(&mut self, mut edges: Vec<Edge>) -> Reached<SmallVec<NodeId, 8>> {
        if edges.len() <= 1 {
            let edge = edges.pop().ok_or(Dead)?;
            self.resume(edge.path);
            return Ok(edge.values);
        }
        // The last to arrive is likely to be the block that was built last, and so falls into the merge.
        edges.iter_mut().for_each(|edge| edge.path.lesson = None);
        let count = edges[0].values.len();
        let mut virtuals = self.agree_on_virtuals(&mut edges);
        let differing: SmallVec<usize, 8> = (0..edges[0].values.len())
            .filter(|&index| edges.iter().any(|edge| edge.values[index] != edges[0].values[index]))
            .collect();
        let is_float = |builder: &Self, index: usize| {
            edges.iter().any(|edge| builder.graph[edge.values[index]].repr == Repr::Float64)
        };
        let mut phis: SmallVec<(bool, Type), 8> =
            differing.iter().map(|&index| (is_float(self, index), Type::empty())).collect();
        for edge in edges.iter_mut().rev() {
            self.on_path(&mut edge.path, |builder| {
                for (&index, (is_float, ty)) in differing.iter().zip(&mut phis) {
                    edge.values[index] = builder.best_form(edge.values[index], *is_float);
                    *ty |= builder.type_of(edge.values[index]);
                }
                builder.append(Op::Jump, Repr::None, &[]);
            });
        }

        let parent = edges.iter().map(|edge| self.dominance.nearest_covering(edge.path.block));
        let parent = parent.min_by_key(|&block| self.dominance.depth(block)).expect("there are edges");
        let block = self.add_block(parent, edges.iter().all(|edge| self.graph[edge.path.block].is_cold));
        edges.iter().for_each(|edge| self.graph.add_edge(edge.path.block, block));
        let mut values = edges[0].values.clone();
        for (&index, (_, ty)) in differing.iter().zip(phis) {
            let inputs: Inputs = edges.iter().map(|edge| edge.values[index]).collect();
            values[index] = self.add_phi(block, &inputs, ty);
        }
        virtuals.refill(&values[count..], self.stamp());
        values.truncate(count);

        let (first, fresh) = (&edges[0].path, self.stamp());
        self.path = Path { block, epochs: first.epochs, checkpoint: first.checkpoint, virtuals, lesson: None };
        for Edge { path, .. } in &edges[1..] {
            self.path
                .epochs
                .iter_mut()
                .zip(path.epochs)
                .for_each(|(epoch, other)| *epoch = if *epoch == other { other } else { fresh });
            self.path.checkpoint.take_if(|checkpoint| Some(*checkpoint) != path.checkpoint);
        }
        self.enter(block);
        Ok(values)
    }

    /// A phi is boxed until [`unbox_phis`](crate::unbox_phis) has seen all its inputs.
    pub(super) fn add_phi(&mut self, block: BlockId, inputs: &[NodeId], ty: Type) -> NodeId {
        let phi = self.graph.add(Op::Phi, Repr::Tagged, inputs, self.position());
        self.graph[phi].ty = if ty.contains(Type::DOUBLE) { ty | Type::NUMBER } else { ty };
        self.graph[block].phis.push(phi);
        if ty.is(Type::CELL) {
            self.facts.cell_phis.insert(phi, block);
        }
        phi
    }

    /// Notes that anything in these classes may have changed.
    pub(super) fn forget(&mut self, written: Aliases) {
        let fresh = self.stamp();
        if written == Aliases::ALL {
            self.path.epochs.fill(fresh);
        } else {
            written.classes().for_each(|class| self.path.epochs[class] = fresh);
        }
    }
}
