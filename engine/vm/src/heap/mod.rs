//! A non-moving generational heap.
//!
//! Cells are bumped out of runs of free space in size-class blocks. Mark bits are sticky: a cell that survives one
//! collection is old, and a minor collection traces only young cells and remembered old ones. Both stacks and the
//! registers are scanned conservatively, and the heap precisely.
//!
//! The write barrier is [`Vm::barrier`], once for the cell that is written to. A cell that is new or remembered stays
//! remembered for as long as a stack points to it, so filling in a cell needs no further barrier, even across allocations.

mod blocks;
mod buffer;
mod cell;
mod collect;
mod roots;
mod size_class;
mod survey;
mod trace;
mod verify;

pub(crate) use blocks::reserve;
pub use buffer::{Buffer, List};
pub(crate) use buffer::{copy_short, fill_short};
pub(crate) use cell::Compact;
pub use cell::{CellFlags, CellKind, Gc, Header};
pub use collect::Collection;
pub use roots::Root;
pub use size_class::size_class;
pub(crate) use survey::Surveyor;
pub use trace::{Trace, Tracer};

use blocks::{BLOCK_BYTES, Block, Blocks};
use size_class::SIZES;

use crate::Vm;

/// The free run that one size class is being bumped out of. Machine code allocates from it too.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Run {
    pub(crate) cursor: usize,
    pub(crate) limit: usize,
}

pub(crate) type Runs = [Run; SIZES.len()];

#[derive(Default)]
struct ClassSpace {
    /// The block that holds the class's run.
    current: Option<u32>,
    /// Blocks with old cells and enough room between them.
    partly_free: Vec<u32>,
}

pub(crate) struct Heap {
    blocks: Blocks,
    classes: [ClassSpace; SIZES.len()],
    /// Blocks that were allocated from since the last collection.
    opened: Vec<u32>,
    remembered: Vec<Gc<Header>>,
    /// Cells that need attention when they die, oldest first.
    watched: Vec<Gc<Header>>,
    old_watched: usize,
    roots: roots::Roots,
    pacing: collect::Pacing,
}

impl Heap {
    pub fn new(reserved_bytes: usize, max_bytes: usize, stress_interval: u32) -> std::io::Result<Heap> {
        Ok(Heap {
            blocks: Blocks::new(reserved_bytes)?,
            classes: std::array::from_fn(|_| ClassSpace::default()),
            opened: Vec::new(),
            remembered: Vec::new(),
            watched: Vec::new(),
            old_watched: 0,
            roots: roots::Roots::default(),
            pacing: collect::Pacing::new(max_bytes, stress_interval),
        })
    }

    pub fn base(&self) -> usize {
        self.blocks.base
    }

    /// The next free run in the class's current block, which is searched from `address` on.
    fn next_run(&self, block: u32, address: usize, size: usize) -> Option<Run> {
        let start = self.blocks.address(block);
        let end = BLOCK_BYTES / size * size;
        let mut offset = address - start;
        while offset < end && self.blocks.marks().is_set((start + offset) as u32) {
            offset += size;
        }
        let limit = || start + self.blocks.next_marked(block, offset).unwrap_or(end);
        (offset < end).then(|| Run { cursor: start + offset, limit: limit() })
    }
}

impl Vm {
    /// Moves `cell` into the heap. Its `T` must start with a [`Header`].
    #[inline(always)]
    pub(crate) fn allocate<T>(&mut self, cell: T) -> Gc<T> {
        self.allocate_with_tail(cell, 0)
    }

    /// The caller fills the `tail_bytes` that follow the `T` before anything can read them.
    #[inline(always)]
    pub(crate) fn allocate_with_tail<T>(&mut self, cell: T, tail_bytes: usize) -> Gc<T> {
        const { assert!(align_of::<T>() <= 8) };
        let place: Gc<T> = Gc::at(self.allocate_bytes(size_of::<T>() + tail_bytes));
        // SAFETY: the memory is fresh, large enough and aligned.
        unsafe { place.as_ptr().write(cell) };
        if std::mem::needs_drop::<T>() {
            self.watch_death(place.header());
        }
        place
    }

    #[inline(always)]
    pub(crate) fn allocate_bytes(&mut self, bytes: usize) -> usize {
        let Some((class, size)) = size_class(bytes) else { return self.allocate_large(bytes).0 };
        let run = &mut self.runs[class];
        let address = run.cursor;
        if address == run.limit {
            return self.refill_and_allocate(class);
        }
        run.cursor += size;
        address
    }

    /// Finds the class a new run, collecting first if it is time, and takes one cell from it.
    #[cold]
    #[inline(never)]
    pub(crate) fn refill_and_allocate(&mut self, class: usize) -> usize {
        let size = SIZES[class] as usize;
        self.collect_if_due(0);
        let rest =
            self.heap.classes[class].current.and_then(|block| self.heap.next_run(block, self.runs[class].limit, size));
        let mut run = rest.unwrap_or_else(|| self.open_block(class));
        if self.heap.pacing.is_stressed() {
            run.limit = run.cursor + size;
        }
        self.heap.pacing.allocated += run.limit - run.cursor;
        self.runs[class] = Run { cursor: run.cursor + size, limit: run.limit };
        run.cursor
    }

    fn open_block(&mut self, class: usize) -> Run {
        let block = self.heap.classes[class].partly_free.pop().unwrap_or_else(|| self.take_blocks(1).0);
        self.heap.blocks.table[block as usize] = Block::Small { class: class as u8, open: true };
        self.heap.classes[class].current = Some(block);
        self.heap.opened.push(block);
        let start = self.heap.blocks.address(block);
        self.heap.next_run(block, start, SIZES[class] as usize).expect("a listed block has room")
    }

    /// Also says whether the memory is known to be all zeros.
    #[cold]
    pub(crate) fn allocate_large(&mut self, bytes: usize) -> (usize, bool) {
        let blocks = bytes.div_ceil(BLOCK_BYTES);
        self.collect_if_due(bytes);
        let (block, zeroed) = self.take_blocks(blocks);
        self.heap.blocks.table[block as usize] = Block::Large { blocks: blocks as u32 };
        self.heap.opened.push(block);
        self.heap.pacing.allocated += blocks * BLOCK_BYTES;
        (self.heap.blocks.address(block), zeroed)
    }

    fn take_blocks(&mut self, count: usize) -> (u32, bool) {
        self.heap.blocks.take(count).unwrap_or_else(|| {
            self.collect(Collection::Major);
            self.heap.blocks.take(count).unwrap_or_else(|| self.out_of_memory())
        })
    }

    pub(crate) fn watch_death(&mut self, cell: Gc<Header>) {
        self.heap.watched.push(cell);
    }

    /// The cells that own Rust memory or view a buffer. Some may be garbage.
    pub(crate) fn watched_cells(&self) -> &[Gc<Header>] {
        &self.heap.watched
    }

    /// Counts memory that a cell has taken outside the heap towards the next collection.
    pub fn count_external_bytes(&mut self, bytes: usize) {
        self.heap.pacing.allocated += bytes;
    }

    /// As [`Vm::count_external_bytes`], but may collect, so that `heap.max_mb` also stops a loop that makes no cells.
    #[inline]
    pub fn charge_external_bytes(&mut self, bytes: usize) {
        self.count_external_bytes(bytes);
        self.collect_if_due(0);
    }

    /// The write barrier: call it whenever a pointer is stored into `owner` or into memory that `owner` traces.
    #[inline(always)]
    pub fn barrier<T>(&mut self, owner: Gc<T>) {
        if owner.header().needs_barrier {
            self.remember(owner.header());
        }
    }

    /// The write barrier for one stored value. Unlike [`Vm::barrier`] it says nothing about later stores.
    #[inline(always)]
    pub(crate) fn barrier_for<T>(&mut self, owner: Gc<T>, value: crate::Value) {
        if owner.header().needs_barrier && value.is_cell() {
            self.remember(owner.header());
        }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn remember(&mut self, mut owner: Gc<Header>) {
        owner.needs_barrier = false;
        self.heap.remembered.push(owner);
    }

    /// The live cell with this [`Gc::id`].
    #[inline(always)]
    pub(crate) fn cell_at<T>(&self, id: u32) -> Gc<T> {
        Gc::at(std::ptr::from_ref(self).addr() + id as usize)
    }
}
