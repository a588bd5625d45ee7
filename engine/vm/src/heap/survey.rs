//! Asks the collector's own tracing what one cell points to, without touching the heap's marks.

use memmap2::MmapMut;

use super::blocks::{BLOCK_BYTES, Block, Marks};
use super::size_class::SIZES;
use super::{CellKind, Collection, Gc, Header, Trace, Tracer};
use crate::Vm;

/// Every cell must be old, as after a collection, and none may be freed while it is in use.
pub(crate) struct Surveyor {
    tracer: Tracer,
    _marks: MmapMut,
}

impl Surveyor {
    pub fn new(vm: &Vm) -> std::io::Result<Surveyor> {
        // A bit for every eight of the ids.
        let mut memory = super::reserve((1 << 32) / 64)?;
        let tracer = Tracer::new(Marks(memory.as_mut_ptr().cast()), vm.heap.base(), false);
        Ok(Surveyor { tracer, _marks: memory })
    }

    pub fn roots(&mut self, vm: &mut Vm) -> Vec<Gc<Header>> {
        vm.trace_roots(&mut self.tracer);
        vm.heap.roots.trace(&mut self.tracer);
        vm.find_stack_roots(Collection::Major).0.trace(&mut self.tracer);
        let mut roots = self.tracer.take_found();
        roots.retain(|cell| cell.kind > CellKind::List);
        roots
    }

    /// The cells that `cell` points to, and the bytes that it accounts for.
    pub fn survey(&mut self, vm: &Vm, cell: Gc<Header>) -> (Vec<Gc<Header>>, usize) {
        self.tracer.external_bytes = 0;
        self.tracer.finds_nothing_new_in(cell);
        let object = crate::Value::from(cell).as_object();
        let buffers = object.iter().flat_map(|object| [object.slots.non_empty(), object.elements.non_empty()]);
        let buffers = buffers.flatten().map(Gc::header);
        let own = buffers.filter(|buffer| buffer.kind != CellKind::SparseElements).chain([cell]);
        (self.tracer.take_found(), own.map(|cell| bytes_at(vm, cell.id())).sum::<usize>() + self.tracer.external_bytes)
    }
}

fn bytes_at(vm: &Vm, id: u32) -> usize {
    match vm.heap.blocks.table[id as usize / BLOCK_BYTES] {
        Block::Small { class, .. } => SIZES[class as usize] as usize,
        Block::Large { blocks } => blocks as usize * BLOCK_BYTES,
        Block::Continued { start } => bytes_at(vm, start * BLOCK_BYTES as u32),
        Block::Free | Block::Reserved => 0,
    }
}
