//! Contexts: the variables that closures have captured.

use crate::heap::{CellKind, Gc, Header, Trace, Tracer};
use crate::{Value, Vm};

/// A header that holds the number of slots, the enclosing context or `undefined`, then the slots.
#[repr(C)]
pub struct Context {
    header: Header,
    pub parent: Value,
}

impl Value {
    /// Contexts travel in registers as values, though no program can get hold of one.
    pub fn as_context(self) -> Option<Gc<Context>> {
        self.cell_of_kind(CellKind::Context)
    }
}

impl Gc<Context> {
    pub fn slots<'a>(self) -> &'a [Value] {
        // SAFETY: that many values follow the parent.
        unsafe { std::slice::from_raw_parts(self.tail(), self.header.shape as usize) }
    }

    #[inline(always)]
    pub fn set_slot(self, vm: &mut Vm, slot: usize, value: Value) {
        assert!(slot < self.header.shape as usize);
        // SAFETY: the slot is in bounds.
        unsafe { self.tail::<Value>().add(slot).write(value) };
        vm.barrier_for(self, value);
    }

    pub(crate) fn trace_contents(self, tracer: &mut Tracer) {
        self.parent.trace(tracer);
        self.slots().trace(tracer);
    }
}

impl Vm {
    /// A context whose first `holes` slots hold the hole, and the others `undefined`.
    #[inline]
    pub fn new_context(&mut self, parent: Value, size: u32, holes: u32) -> Gc<Context> {
        let context = Context { header: Header::internal(CellKind::Context, size), parent };
        let context = self.allocate_with_tail(context, size as usize * 8);
        for slot in 0..size {
            let initial = if slot < holes { Value::HOLE } else { Value::UNDEFINED };
            // SAFETY: the tail has `size` words.
            unsafe { context.tail::<Value>().add(slot as usize).write(initial) };
        }
        context
    }
}
