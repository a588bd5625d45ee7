//! Where a collection starts: the stacks, scanned conservatively, and explicit roots.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::blocks::{BLOCK_BYTES, Block};
use super::size_class::SIZES;
use super::{Buffer, CellKind, Collection, Gc, Header, Trace, Tracer};
use crate::{Value, Vm};

/// Keeps a value alive from anywhere in Rust's memory.
#[derive(Clone)]
pub struct Root(Rc<Value>);

impl Root {
    pub fn get(&self) -> Value {
        *self.0
    }
}

#[derive(Default)]
pub(super) struct Roots(Vec<Rc<Value>>);

fn is_held(root: &Rc<Value>) -> bool {
    Rc::strong_count(root) > 1
}

impl Roots {
    pub fn trace(&mut self, tracer: &mut Tracer) {
        self.0.retain(is_held);
        self.0.iter().for_each(|root| root.trace(tracer));
    }
}

/// The registers that a call preserves, which may hold the only pointer to a cell.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn preserved_registers() -> [u64; 8] {
    let mut saved = [0; 8];
    // SAFETY: writes only into `saved`.
    unsafe {
        std::arch::asm!(
            "mov [rax], rbx", "mov [rax+8], rbp", "mov [rax+16], r12", "mov [rax+24], r13", "mov [rax+32], r14",
            "mov [rax+40], r15", "mov [rax+48], rsi", "mov [rax+56], rdi",
            in("rax") saved.as_mut_ptr(), options(nostack, preserves_flags),
        );
    }
    saved
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn preserved_registers() -> [u64; 128] {
    unsafe extern "C" {
        fn setjmp(buffer: *mut u64) -> i32;
    }
    let mut saved = [0; 128];
    // SAFETY: the buffer is larger than any platform's `jmp_buf`, and nothing ever jumps back.
    unsafe { setjmp(saved.as_mut_ptr()) };
    saved
}

impl Vm {
    /// A handle that keeps `value` alive until it is dropped.
    pub fn root(&mut self, value: impl Into<Value>) -> Root {
        let root = Rc::new(value.into());
        let roots = &mut self.heap.roots.0;
        // A program can make and drop roots for ever without causing a collection.
        if roots.len() == roots.capacity() {
            roots.retain(is_held);
            roots.reserve(roots.len());
        }
        roots.push(root.clone());
        Root(root)
    }

    /// Every cell that a stack, a register or a list on them may point into. Must run before marks are cleared.
    /// Those found directly come first, and the second result counts them.
    #[inline(never)]
    pub(super) fn find_stack_roots(&self, kind: Collection) -> (Vec<Gc<Header>>, usize) {
        let registers = preserved_registers();
        let top = std::hint::black_box(&registers).as_ptr().expose_provenance();
        let mut scan = Scan { vm: self, kind, found: Vec::new(), lists: FxHashSet::default(), pending: Vec::new() };
        for address in (top..self.native_stack_base).step_by(8) {
            // SAFETY: the range is this thread's stack, from here up to the frame that entered the VM.
            let word = unsafe { std::ptr::with_exposed_provenance::<u64>(address).read_volatile() };
            if word >> 32 == self.heap.base() as u64 >> 32 {
                scan.visit_offset(word as u32);
            } else {
                [word as u32, (word >> 32) as u32].into_iter().for_each(|half| scan.visit_half(half));
            }
            scan.found.extend(self.machine_code_at(word as usize).map(Gc::header));
        }
        self.used_stack().for_each(|words| scan.visit_words(words));
        let direct = scan.found.len();
        while let Some(list) = scan.pending.pop() {
            scan.visit_words(list.words());
        }
        (scan.found, direct)
    }

    /// The allocated cell that covers this offset in the heap.
    pub(crate) fn cell_covering(&self, offset: u32) -> Option<Gc<Header>> {
        let blocks = &self.heap.blocks;
        let block = offset / BLOCK_BYTES as u32;
        let address = match *blocks.table.get(block as usize)? {
            Block::Free | Block::Reserved => return None,
            Block::Large { .. } => blocks.address(block),
            Block::Continued { start } => blocks.address(start),
            Block::Small { class, open } => {
                let (class, size) = (class as usize, SIZES[class as usize]);
                let start = offset % BLOCK_BYTES as u32 / size * size;
                let address = blocks.address(block) + start as usize;
                let is_current = self.heap.classes[class].current == Some(block);
                let is_new = open && (!is_current || address < self.runs[class].cursor);
                if start + size > BLOCK_BYTES as u32 || !(is_new || blocks.marks().is_set(address as u32)) {
                    return None;
                }
                address
            }
        };
        Some(Gc::at(address))
    }
}

struct Scan<'a> {
    vm: &'a Vm,
    kind: Collection,
    found: Vec<Gc<Header>>,
    lists: FxHashSet<Gc<Header>>,
    pending: Vec<Gc<Buffer>>,
}

impl Scan<'_> {
    fn visit_words(&mut self, words: &[u64]) {
        let heap = self.vm.heap.base() as u64 >> 32;
        words.iter().filter(|&&word| word >> 32 == heap).for_each(|&word| self.visit_offset(word as u32));
    }

    /// Rust may hold just the 32 bits of a compact pointer. Numbers and return addresses look like those too, and one
    /// dead object can keep all that came after it, so an object counts only if this is exactly its id.
    fn visit_half(&mut self, half: u32) {
        let is_inside_object =
            |cell: Gc<Header>| (cell.kind >= CellKind::Object || cell.kind == CellKind::Context) && cell.id() != half;
        if !self.vm.cell_covering(half).is_some_and(is_inside_object) {
            self.visit_offset(half);
        }
    }

    fn visit_offset(&mut self, offset: u32) {
        let cell = self.vm.cell_covering(offset);
        cell.into_iter().for_each(|cell| self.keep(cell));
        // A loop over a slice may keep only a pointer to its end.
        if cell.is_none_or(|cell| cell.id() == offset) {
            let before = self.vm.cell_covering(offset.wrapping_sub(1));
            let is_sliced = |cell: &Gc<Header>| cell.kind <= CellKind::List || cell.kind == CellKind::String;
            before.filter(is_sliced).into_iter().for_each(|cell| self.keep(cell));
        }
    }

    fn keep(&mut self, cell: Gc<Header>) {
        // A buffer may have outlived its owner and what it points to, so its contents are only guesses too.
        let is_in_scope = || self.kind == Collection::Major || !self.vm.heap.blocks.marks().is_set(cell.id());
        if (cell.kind == CellKind::List || (cell.kind == CellKind::Values && is_in_scope())) && self.lists.insert(cell)
        {
            self.pending.push(cell.cast());
        }
        self.found.push(cell);
    }
}
