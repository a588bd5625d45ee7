//! The heap verifier, which the option `heap.verify` runs at every collection.
//!
//! When marking ends, a marked cell must lead only to marked cells. A minor collection does not look into old cells that
//! the write barrier has not reported, so a missed barrier breaks this rule, as does a pointer to a cell that was freed.
//! Dead cells are overwritten, so that a pointer which the collector could not see does not go on working by luck.

use super::blocks::{BLOCK_BYTES, Block};
use super::size_class::SIZES;
use super::{CellKind, Collection, Gc, Header, Heap, Tracer};

/// No cell has this kind.
const POISON: u8 = 0xDB;

impl Heap {
    /// Panics unless the heap is sound. Marking must have ended, and no cell may have been remembered since.
    #[cold]
    pub(super) fn verify(&self) {
        let mut tracer = Tracer::new(self.blocks.marks(), self.base(), false);
        for block in 0..self.blocks.table.len() as u32 {
            let mut next = 0;
            while let Some(offset) = self.blocks.next_marked(block, next) {
                next = offset + 8;
                let cell = Gc::at(self.blocks.address(block) + offset);
                if let Err(fault) = self.check(cell, self.blocks.table[block as usize], &mut tracer) {
                    panic!("heap verifier: {fault} ({cell:?})");
                }
            }
        }
    }

    fn check(&self, cell: Gc<Header>, block: Block, tracer: &mut Tracer) -> Result<(), String> {
        let offset = cell.id() as usize % BLOCK_BYTES;
        match block {
            Block::Reserved if cell.id() == 0 => return Ok(()),
            Block::Small { class, .. } if offset.is_multiple_of(SIZES[class as usize] as usize) => {}
            Block::Large { .. } if offset == 0 => {}
            _ => return Err("a pointer leads to where no cell starts".into()),
        }
        let kind = kind_of(cell).ok_or("a pointer leads to a cell that was freed or overwritten")?;
        if kind <= CellKind::List {
            // A buffer's owner answers for its contents.
            return Ok(());
        }
        if kind >= CellKind::Object && kind_of(Gc::near(&*cell, cell.shape_id())) != Some(CellKind::Shape) {
            return Err(format!("a cell of kind {kind:?} has no shape"));
        }
        if !cell.needs_barrier {
            return Err(format!("an old cell of kind {kind:?} is not remembered, yet asks for no write barrier"));
        }
        if !tracer.finds_nothing_new_in(cell) {
            return Err(format!("a cell of kind {kind:?} points to a dead one: a write barrier or a root is missing"));
        }
        Ok(())
    }

    /// Overwrites the cells that this collection frees. They must have been finalized.
    #[cold]
    pub(super) fn poison_dead(&mut self, kind: Collection) {
        let all = || (0..self.blocks.table.len() as u32).collect();
        for block in if kind == Collection::Major { all() } else { self.opened.clone() } {
            // Of a large cell, only the first block.
            let size = match self.blocks.table[block as usize] {
                Block::Small { class, .. } => SIZES[class as usize] as usize,
                Block::Large { .. } => BLOCK_BYTES,
                _ => continue,
            };
            let mut next = self.blocks.address(block);
            while let Some(run) = self.next_run(block, next, size) {
                // SAFETY: the run lies in the block, and holds no marked cell.
                unsafe { Gc::<u8>::at(run.cursor).as_ptr().write_bytes(POISON, run.limit - run.cursor) };
                next = run.limit;
            }
        }
    }
}

/// The kind of what may be no cell at all.
fn kind_of(cell: Gc<Header>) -> Option<CellKind> {
    let byte = *Gc::<u8>::at(cell.address() + std::mem::offset_of!(Header, kind));
    (byte <= CellKind::CallableExotic as u8).then(|| cell.kind)
}
