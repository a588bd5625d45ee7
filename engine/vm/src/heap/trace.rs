//! Marking: how each kind of cell leads to others, and how it is torn down.

use std::collections::{HashMap, VecDeque};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::blocks::Marks;
use super::{Buffer, CellKind, Gc, Header};
use crate::bigint::JsBigInt;
use crate::code::Code;
use crate::context::Context;
use crate::object::{Accessor, JsObject, PropertyCell, Shape, SparseElements};
use crate::string::JsString;
use crate::symbol::JsSymbol;
use crate::tiering::MachineCode;
use crate::{Object, Value};

/// How many turns a cell waits between being asked for and being read.
const PREFETCH_DEPTH: usize = 16;

/// Anything that holds pointers into the heap.
pub trait Trace {
    /// Shows the tracer every pointer.
    fn trace(&self, tracer: &mut Tracer);
}

/// The state of one collection's marking.
pub struct Tracer {
    marks: Marks,
    base: usize,
    pending: Vec<Gc<Header>>,
    /// Buffers of values, each with the most that are in use, which wait here until their memory has arrived.
    buffers: [Option<(Gc<Buffer>, usize)>; PREFETCH_DEPTH],
    next_buffer: usize,
    is_major: bool,
    has_marked_buffer: bool,
    /// The cell being traced.
    current: Option<Gc<Header>>,
    pub(super) weak_holders: Vec<Object>,
    /// For each weak key that has not been reached yet, the values that it would keep alive.
    ephemerons: FxHashMap<u32, SmallVec<Value, 1>>,
    /// Roughly how many words marking has read.
    pub(super) work: usize,
    /// Bytes outside the heap that the traced cells own.
    pub(super) external_bytes: usize,
}

impl Tracer {
    pub(super) fn new(marks: Marks, base: usize, is_major: bool) -> Tracer {
        // The empty buffer is not part of any block.
        marks.set(0);
        let pending = Vec::with_capacity(1024);
        Tracer {
            marks,
            base,
            pending,
            buffers: [None; _],
            next_buffer: 0,
            is_major,
            has_marked_buffer: false,
            current: None,
            weak_holders: Vec::new(),
            ephemerons: FxHashMap::default(),
            work: 0,
            external_bytes: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn mark_id(&mut self, id: u32) {
        if self.marks.set(id) {
            self.pending.push(Gc::at(self.base + id as usize));
        }
    }

    /// Marks a buffer that holds no pointers. Unless it may be trimmed, its memory is not read.
    #[inline(always)]
    pub(crate) fn mark_buffer(&mut self, buffer: Gc<Buffer>, may_be_trimmed: bool) {
        self.has_marked_buffer |=
            self.marks.set(buffer.id() - if may_be_trimmed { buffer.trimmed_words() * 8 } else { 0 });
    }

    /// Marks a buffer, and traces up to `count` of its values.
    #[inline(always)]
    pub(crate) fn trace_buffer(&mut self, buffer: Gc<Buffer>, count: usize) {
        prefetch(buffer.address());
        self.exchange_buffer(Some((buffer, count)));
    }

    #[inline(always)]
    fn exchange_buffer(&mut self, incoming: Option<(Gc<Buffer>, usize)>) {
        self.next_buffer = (self.next_buffer + 1) % PREFETCH_DEPTH;
        if let Some((buffer, count)) = std::mem::replace(&mut self.buffers[self.next_buffer], incoming) {
            self.mark_buffer(buffer, true);
            buffer.values()[..count.min(buffer.capacity())].trace(self);
        }
    }

    /// Traces one cell, and says whether all that this tracer has met so far was marked already.
    pub(super) fn finds_nothing_new_in(&mut self, cell: Gc<Header>) -> bool {
        self.trace_cell(cell);
        if cell.kind >= CellKind::Object {
            (0..PREFETCH_DEPTH).for_each(|_| self.exchange_buffer(None));
        }
        self.pending.is_empty() && !self.has_marked_buffer
    }

    /// The cells that have been met and not traced. They are unmarked, so that they can be met again.
    pub(super) fn take_found(&mut self) -> Vec<Gc<Header>> {
        self.pending.iter().for_each(|cell| self.marks.unset(cell.id()));
        std::mem::take(&mut self.pending)
    }

    /// Traces a cell's pointers although it is marked already.
    pub(super) fn revisit(&mut self, cell: Gc<Header>) {
        self.pending.push(cell);
    }

    /// Whether `value` has been reached so far. Values outside the heap always are.
    #[inline]
    pub fn is_alive(&self, value: impl Into<Value>) -> bool {
        value.into().as_cell().is_none_or(|cell| self.marks.is_set(cell.id()))
    }

    pub(crate) fn is_id_alive(&self, id: u32) -> bool {
        self.marks.is_set(id)
    }

    /// For the data of an object with weak references. If this returns true, leave them out: the collector will call
    /// [`HostData::trace_ephemerons`](crate::HostData::trace_ephemerons) and `clear_dead`. If not, trace them as strong.
    pub fn defer_weak_references(&mut self) -> bool {
        let holder = self.current.filter(|_| self.is_major);
        self.weak_holders.extend(holder.map(Gc::cast));
        holder.is_some()
    }

    /// Keeps `value` alive if `key` is, or turns out to be.
    pub fn trace_ephemeron(&mut self, key: Value, value: Value) {
        match key.as_cell().filter(|_| !self.is_alive(key) && !self.is_alive(value)) {
            Some(key) => self.ephemerons.entry(key.id()).or_default().push(value),
            None => value.trace(self),
        }
    }

    #[cold]
    fn trace_values_of(&mut self, key: Gc<Header>) {
        self.ephemerons.remove(&key.id()).iter().flatten().for_each(|value| value.trace(self));
    }

    /// Counts Rust memory that the traced cell owns towards the heap's size.
    pub fn count_external_bytes(&mut self, bytes: usize) {
        self.external_bytes += bytes;
        self.work += bytes / 8;
    }

    /// Traces until nothing is left to do.
    pub(super) fn drain(&mut self) {
        let mut ring: [Option<Gc<Header>>; PREFETCH_DEPTH] = [None; _];
        let (mut turn, mut idle) = (0, 0);
        while idle <= PREFETCH_DEPTH {
            let incoming = self.pending.pop().inspect(|cell| prefetch(cell.address()));
            let due = std::mem::replace(&mut ring[turn % PREFETCH_DEPTH], incoming);
            turn += 1;
            idle = if incoming.is_some() || due.is_some() { 0 } else { idle + 1 };
            match due {
                Some(cell) => self.trace_cell(cell),
                None => self.exchange_buffer(None),
            }
        }
        self.current = None;
    }

    #[inline(always)]
    fn trace_cell(&mut self, mut cell: Gc<Header>) {
        cell.needs_barrier = true;
        self.current = Some(cell);
        self.work += 4;
        if !self.ephemerons.is_empty() {
            self.trace_values_of(cell);
        }
        match cell.kind {
            CellKind::Bytes | CellKind::Values | CellKind::List => {}
            CellKind::Context => cell.cast::<Context>().trace_contents(self),
            CellKind::Shape => Shape::trace(&cell.cast(), self),
            CellKind::Code => Code::trace(&cell.cast(), self),
            CellKind::MachineCode => MachineCode::trace(&cell.cast(), self),
            CellKind::PropertyCell => cell.cast::<PropertyCell>().value().trace(self),
            CellKind::Accessor => Accessor::trace(&cell.cast(), self),
            CellKind::SparseElements => SparseElements::trace(&cell.cast(), self),
            CellKind::String => JsString::trace(&cell.cast(), self),
            CellKind::Symbol => cell.cast::<JsSymbol>().description.trace(self),
            CellKind::BigInt => self.count_external_bytes(cell.cast::<JsBigInt>().external_bytes()),
            _ => cell.cast::<JsObject>().trace_contents(self),
        }
    }
}

#[inline(always)]
fn prefetch(_address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch has no effect on the program.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address as *const i8);
    }
}

/// Frees the Rust memory that a dead cell owns.
pub(super) fn finalize(cell: Gc<Header>) {
    fn drop_as<T>(cell: Gc<Header>) {
        // SAFETY: the cell is dead, has this type, and is finalized once.
        unsafe { cell.cast::<T>().as_ptr().drop_in_place() }
    }
    match cell.kind {
        CellKind::Shape => drop_as::<Shape>(cell),
        CellKind::Code => drop_as::<Code>(cell),
        CellKind::MachineCode => drop_as::<MachineCode>(cell),
        CellKind::PropertyCell => drop_as::<PropertyCell>(cell),
        CellKind::SparseElements => drop_as::<SparseElements>(cell),
        CellKind::BigInt => drop_as::<JsBigInt>(cell),
        CellKind::Object | CellKind::CallableExotic => cell.cast::<JsObject>().drop_host_data(),
        _ => {}
    }
}

impl Trace for Value {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        if self.is_cell() {
            tracer.mark_id(self.bits() as u32);
        }
    }
}

impl<T> Trace for Gc<T> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_id(self.id());
    }
}

impl<T: Trace> Trace for Option<T> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        if let Some(inner) = self {
            inner.trace(tracer);
        }
    }
}

impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&self, tracer: &mut Tracer) {
        T::trace(self, tracer);
    }
}

impl<T: Trace> Trace for [T] {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        tracer.work += self.len();
        self.iter().for_each(|item| item.trace(tracer));
    }
}

impl<T: Trace, const N: usize> Trace for [T; N] {
    fn trace(&self, tracer: &mut Tracer) {
        self.as_slice().trace(tracer);
    }
}

impl<T: Trace> Trace for Vec<T> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.external_bytes += self.capacity() * size_of::<T>();
        self.as_slice().trace(tracer);
    }
}

impl<T: Trace> Trace for VecDeque<T> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external_bytes(self.len() * size_of::<T>());
        self.iter().for_each(|item| item.trace(tracer));
    }
}

impl<K: Trace, V: Trace, S> Trace for HashMap<K, V, S> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external_bytes(self.capacity() * size_of::<(K, V)>());
        for (key, value) in self {
            key.trace(tracer);
            value.trace(tracer);
        }
    }
}

impl<A: Trace, B: Trace> Trace for (A, B) {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
        self.1.trace(tracer);
    }
}

/// Implements [`Trace`] for a struct from the fields that hold pointers: `trace_fields!(Pair { left, right });`.
#[macro_export]
macro_rules! trace_fields {
    ($type:ty { $($field:tt),* }) => {
        impl $crate::Trace for $type {
            fn trace(&self, _tracer: &mut $crate::Tracer) {
                $($crate::Trace::trace(&self.$field, _tracer);)*
            }
        }
    };
}

trace_fields!(u32 {});
trace_fields!(u64 {});
trace_fields!(usize {});
trace_fields!(String {});
