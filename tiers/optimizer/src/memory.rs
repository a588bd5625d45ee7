//! Memory in SSA form, one variable for each alias class.
//!
//! A *version* of a class is the node that last wrote to it, or the start of a block where different versions meet. Two
//! reads of one place that see the same version give the same value.

use gearbox_ir::{Aliases, BlockId, NodeId};

use crate::sea::Sea;

pub type Versions = [NodeId; Aliases::COUNT];

/// Follows the versions through a walk of the blocks in their order.
pub struct Memory {
    pub now: Versions,
    exits: Vec<Versions>,
    loop_writes: Vec<Aliases>,
}

impl Memory {
    pub fn new(sea: &Sea) -> Memory {
        let now = [sea.graph[sea.graph.order[0]].begin; Aliases::COUNT];
        Memory { now, exits: vec![now; sea.graph.blocks.len()], loop_writes: sea.loop_writes() }
    }

    pub fn enter(&mut self, sea: &Sea, id: BlockId) {
        let block = &sea.graph[id];
        let Some((first, others)) = block.predecessors.split_first() else { return };
        self.now = self.exits[first.index()];
        if block.is_loop {
            return self.write(self.loop_writes[id.index()], block.begin);
        }
        for other in others {
            let pairs = self.now.iter_mut().zip(self.exits[other.index()]);
            pairs.for_each(|(version, other)| *version = if *version == other { other } else { block.begin });
        }
    }

    #[inline]
    pub fn write(&mut self, classes: Aliases, node: NodeId) {
        if classes == Aliases::ALL {
            self.now.fill(node);
        } else {
            classes.classes().for_each(|class| self.now[class] = node);
        }
    }

    pub fn leave(&mut self, block: BlockId) {
        self.exits[block.index()] = self.now;
    }

    /// The version at the end of a block that has been left.
    pub fn at_end(&self, block: BlockId, class: usize) -> NodeId {
        self.exits[block.index()][class]
    }
}
