//! One collection from start to end, and when to run the next.

use std::time::Instant;

use serde::Serialize;

use super::blocks::{BLOCK_BYTES, Block};
use super::size_class::SIZES;
use super::trace::finalize;
use super::{CellKind, Gc, Header, Heap, Run, Trace, Tracer};
use crate::Vm;
use crate::events::Event;
use crate::object::Shape;
use crate::profile::Chore;

const MIN_NURSERY_BYTES: usize = 2 << 20;
const MAX_NURSERY_BYTES: usize = 32 << 20;
const MIN_MAJOR_BYTES: usize = 24 << 20;
/// In a smaller nursery than this, cells survive because they have had no time to die.
const TELLING_NURSERY_BYTES: usize = 8 << 20;
const MIN_MEAN_RUN_BYTES: usize = 1024;

/// How much of the heap a collection looks at.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Collection {
    /// Only cells allocated since the last collection.
    Minor,
    Major,
}

pub(super) struct Pacing {
    /// Bytes handed out since the last collection.
    pub allocated: usize,
    nursery_bytes: usize,
    /// Most of the last nursery survived. Minor collections would then only mark cells that the next major one marks
    /// again, so there are none until then.
    skips_minors: bool,
    /// Bytes in old cells, dead or alive, and in what they own.
    old_bytes: usize,
    next_major_bytes: usize,
    max_bytes: usize,
    stress_interval: u32,
    stress_count: u64,
    /// For each block, the bytes that were marked when it was last swept.
    block_bytes: Vec<u32>,
}

impl Pacing {
    pub fn new(max_bytes: usize, stress_interval: u32) -> Pacing {
        Pacing {
            allocated: 0,
            nursery_bytes: MIN_NURSERY_BYTES,
            skips_minors: false,
            old_bytes: 0,
            next_major_bytes: MIN_MAJOR_BYTES.min(max_bytes),
            max_bytes,
            stress_interval,
            stress_count: 0,
            block_bytes: Vec::new(),
        }
    }

    /// Under stress every allocation takes the slow path, where it is counted.
    pub fn is_stressed(&self) -> bool {
        self.stress_interval != 0
    }

    fn due(&mut self, request: usize) -> Option<Collection> {
        if self.is_stressed() {
            self.stress_count += 1;
            let interval = u64::from(self.stress_interval);
            if self.stress_count.is_multiple_of(interval) {
                let is_major = self.stress_count.is_multiple_of(interval * 16);
                return Some(if is_major { Collection::Major } else { Collection::Minor });
            }
        }
        if self.allocated + request <= self.nursery_bytes {
            None
        } else if self.old_bytes + request + if self.skips_minors { self.allocated } else { 0 } > self.next_major_bytes
        {
            Some(Collection::Major)
        } else {
            (!self.skips_minors).then_some(Collection::Minor)
        }
    }

    /// A small nursery stays in the cache. It grows when marking is a noticeable part of the cost of filling it.
    fn adapt(&mut self, kind: Collection, marked_bytes: usize) {
        let (allocated, skipped_minors) = (std::mem::take(&mut self.allocated), std::mem::take(&mut self.skips_minors));
        if kind == Collection::Major {
            if skipped_minors {
                self.nursery_bytes = TELLING_NURSERY_BYTES;
            }
            let roomy = (self.old_bytes * 5 / 2).max(MIN_MAJOR_BYTES);
            self.next_major_bytes = roomy.min(self.max_bytes.max(self.old_bytes + self.old_bytes / 8));
        } else if self.nursery_bytes >= TELLING_NURSERY_BYTES
            && marked_bytes > allocated.max(self.nursery_bytes) * 3 / 4
        {
            self.skips_minors = true;
        } else if marked_bytes > self.nursery_bytes / 24 {
            self.nursery_bytes = (self.nursery_bytes * 2).min(MAX_NURSERY_BYTES.max(self.old_bytes / 4));
        } else if marked_bytes < self.nursery_bytes / 128 {
            self.nursery_bytes = (self.nursery_bytes / 2).max(MIN_NURSERY_BYTES);
        }
    }
}

impl Vm {
    #[inline]
    pub(crate) fn collect_if_due(&mut self, request: usize) {
        // Asking now would use up a collection that stress has scheduled.
        if self.collection_holds > 0 {
            return;
        }
        let Some(kind) = self.heap.pacing.due(request) else { return };
        self.collect(kind);
        if kind == Collection::Major && self.heap.pacing.old_bytes + request > self.heap.pacing.max_bytes {
            self.out_of_memory();
        }
    }

    /// Bytes in the heap, and in what its cells own, garbage included.
    pub fn heap_bytes(&self) -> usize {
        self.heap.pacing.old_bytes + self.heap.pacing.allocated
    }

    /// Collects garbage now, unless that is held off.
    #[inline(never)]
    pub fn collect(&mut self, kind: Collection) {
        if self.collection_holds == 0 {
            self.as_chore(Chore::Collector, |vm| vm.mark_and_sweep(kind));
        }
    }

    fn mark_and_sweep(&mut self, kind: Collection) {
        self.resolve_sightings();
        let start = Instant::now();
        let (mut on_stack, direct) = self.find_stack_roots(kind);
        if kind == Collection::Major {
            self.heap.blocks.clear_marks();
            self.heap.remembered.clear();
            self.heap.old_watched = 0;
        }
        let mut tracer = Tracer::new(self.heap.blocks.marks(), self.heap.base(), kind == Collection::Major);
        self.heap.remembered.drain(..).for_each(|cell| tracer.revisit(cell));
        on_stack.trace(&mut tracer);
        on_stack.truncate(direct);
        on_stack.retain(|cell| !cell.needs_barrier && cell.kind > CellKind::List);
        self.heap.roots.trace(&mut tracer);
        self.trace_roots(&mut tracer);
        tracer.drain();
        clear_weak_references(&mut tracer);
        let verifies = self.options.flag("heap.verify");
        if verifies {
            self.heap.verify();
        }
        for cell in on_stack {
            self.barrier(cell);
        }

        self.atoms.sweep(&tracer, kind);
        self.megamorphic.sweep(&tracer, kind);
        self.heap.finalize_dead(&tracer);
        if verifies {
            self.heap.poison_dead(kind);
        }
        self.runs.fill(Run::default());
        self.heap.sweep(kind, tracer.external_bytes);
        self.heap.pacing.adapt(kind, tracer.work * 8);
        if kind == Collection::Major {
            self.age_code();
        }
        self.emit(|vm| Event::Collection { kind, pause_ns: start.elapsed().as_nanos() as u64, bytes: vm.heap_bytes() });
    }

    /// Runs `work` with no collection, so that it may keep pointers anywhere. It must not run JavaScript.
    pub fn without_collection<R>(&mut self, work: impl FnOnce(&mut Vm) -> R) -> R {
        self.collection_holds += 1;
        let result = work(self);
        self.collection_holds -= 1;
        result
    }
}

fn clear_weak_references(tracer: &mut Tracer) {
    let mut visited = 0;
    while let Some(holder) = tracer.weak_holders.get(visited) {
        holder.host_data().trace_ephemerons(tracer);
        tracer.drain();
        visited += 1;
    }
    for holder in std::mem::take(&mut tracer.weak_holders) {
        holder.host_data().clear_dead(tracer);
    }
}

impl Heap {
    fn finalize_dead(&mut self, tracer: &Tracer) {
        let dead: Vec<Gc<Header>> =
            self.watched.extract_if(self.old_watched.., |cell| !tracer.is_alive(*cell)).collect();
        self.old_watched = self.watched.len();
        // Newest first, because an object needs its shape to find its class.
        for &cell in dead.iter().rev() {
            if cell.kind == CellKind::Shape {
                cell.cast::<Shape>().leave_transition_tree(tracer);
            }
            finalize(cell);
        }
    }

    /// Short runs make allocation slow, so a block that is cut up waits for a major collection to thin it out.
    fn is_worth_reusing(&self, block: u32, size: usize, live_bytes: usize, kind: Collection) -> bool {
        let free_bytes = BLOCK_BYTES - live_bytes;
        let has_long_runs = || free_bytes / self.blocks.marked_groups(block, size) >= MIN_MEAN_RUN_BYTES;
        free_bytes >= size.max(BLOCK_BYTES / 4) && (kind == Collection::Major || has_long_runs())
    }

    /// Frees empty blocks and lists those with room. The allocator finds the free cells later, from the marks.
    fn sweep(&mut self, kind: Collection, external_bytes: usize) {
        let mut blocks = std::mem::take(&mut self.opened);
        self.pacing.block_bytes.resize(self.blocks.table.len(), 0);
        self.classes.iter_mut().for_each(|class| class.current = None);
        if kind == Collection::Major {
            blocks = (0..self.blocks.table.len() as u32).rev().collect();
            self.classes.iter_mut().for_each(|class| class.partly_free.clear());
            self.pacing.block_bytes.fill(0);
            self.pacing.old_bytes = external_bytes;
        } else {
            // Remembered cells were counted before, so believe no more than was allocated.
            self.pacing.old_bytes += external_bytes.min(self.pacing.allocated);
        }
        for block in blocks {
            let (count, live_bytes) = match self.blocks.table[block as usize] {
                Block::Small { class, .. } => {
                    let size = SIZES[class as usize] as usize;
                    let live_bytes = self.blocks.marked_cells(block) * size;
                    self.blocks.table[block as usize] = Block::Small { class, open: false };
                    let is_reused = live_bytes > 0 && self.is_worth_reusing(block, size, live_bytes, kind);
                    if is_reused {
                        self.classes[class as usize].partly_free.push(block);
                    }
                    (1, if is_reused || live_bytes == 0 { live_bytes } else { BLOCK_BYTES })
                }
                Block::Large { blocks } => (blocks, self.blocks.marked_cells(block) * blocks as usize * BLOCK_BYTES),
                _ => continue,
            };
            let before = std::mem::replace(&mut self.pacing.block_bytes[block as usize], live_bytes as u32);
            self.pacing.old_bytes = self.pacing.old_bytes + live_bytes - before as usize;
            if live_bytes == 0 {
                self.blocks.release(block..block + count);
            }
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.watched.drain(..).rev().for_each(finalize);
    }
}
