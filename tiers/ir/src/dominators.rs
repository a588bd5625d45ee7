//! Dominators and loop nesting. The block order is already topological but for back edges, so one pass finds both.

use crate::{BlockId, Graph};

#[derive(Clone, Copy, Default)]
struct Entry {
    parent: Option<BlockId>,
    depth: u32,
    /// A dominator further up, spaced like the digits of a skew binary number so that any climb takes few steps.
    leap: Option<BlockId>,
    /// The range that the block's subtree takes in a depth-first numbering.
    first: u32,
    size: u32,
    /// The header of the innermost loop that the block is in. A header is in its own loop.
    header: Option<BlockId>,
    loop_depth: u32,
}

/// A block *dominates* another if every path to that one passes through it.
pub struct Dominators(Vec<Entry>);

impl Dominators {
    pub fn new(graph: &Graph) -> Dominators {
        let mut tree = Dominators(vec![Entry { size: 1, ..Entry::default() }; graph.blocks.len()]);
        for &block in &graph.order {
            let forward = graph[block].predecessors.iter().take(if graph[block].is_loop { 1 } else { usize::MAX });
            let parent = forward.copied().reduce(|a, b| tree.common(a, b));
            tree.0[block.index()].parent = parent;
            tree.0[block.index()].depth = parent.map_or(0, |parent| tree.depth(parent) + 1);
            tree.0[block.index()].leap = parent.map(|parent| tree.leap_below(parent));
        }
        for &block in graph.order.iter().rev() {
            if let Some(parent) = tree.parent(block) {
                tree.0[block.index()].first = tree.0[parent.index()].size;
                tree.0[parent.index()].size += tree.0[block.index()].size;
            }
        }
        for &block in &graph.order {
            tree.0[block.index()].first += tree.parent(block).map_or(0, |parent| tree.0[parent.index()].first);
        }
        graph.order.iter().filter(|&&block| graph[block].is_loop).for_each(|&header| tree.mark_loop(graph, header));
        tree
    }

    fn leap(&self, block: BlockId) -> BlockId {
        self.0[block.index()].leap.unwrap_or(block)
    }

    /// Two leaps of the same length make one longer leap.
    fn leap_below(&self, parent: BlockId) -> BlockId {
        let (near, far) = (self.leap(parent), self.leap(self.leap(parent)));
        if self.depth(parent) - self.depth(near) == self.depth(near) - self.depth(far) { far } else { parent }
    }

    /// Outer loops are marked first, and inner ones then take their own blocks over.
    fn mark_loop(&mut self, graph: &Graph, header: BlockId) {
        let loop_depth = self.loop_depth(header) + 1;
        let mut pending = vec![graph[header].predecessors[1], header];
        while let Some(block) = pending.pop() {
            let entry = &mut self.0[block.index()];
            if entry.header.replace(header) != Some(header) {
                entry.loop_depth = loop_depth;
                pending.extend(graph[block].predecessors.iter().filter(|_| block != header));
            }
        }
    }

    /// The closest other block that dominates this one.
    #[inline]
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.0[block.index()].parent
    }

    #[inline]
    pub fn depth(&self, block: BlockId) -> u32 {
        self.0[block.index()].depth
    }

    /// A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (above, below) = (&self.0[above.index()], &self.0[below.index()]);
        below.first.wrapping_sub(above.first) < above.size
    }

    /// The lowest block that dominates both.
    pub fn common(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            if self.depth(a) < self.depth(b) {
                std::mem::swap(&mut a, &mut b);
            }
            let (leap, parent) = (self.leap(a), self.parent(a).expect("the entry dominates every block"));
            // Blocks of one depth leap equally far.
            let stays_below = match self.depth(a) == self.depth(b) {
                true => leap != self.leap(b),
                false => self.depth(leap) >= self.depth(b),
            };
            a = if stays_below { leap } else { parent };
        }
        a
    }

    /// The header of the innermost loop around `block`.
    #[inline]
    pub fn loop_of(&self, block: BlockId) -> Option<BlockId> {
        self.0[block.index()].header
    }

    #[inline]
    pub fn loop_depth(&self, block: BlockId) -> u32 {
        self.0[block.index()].loop_depth
    }
}
