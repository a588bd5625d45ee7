//! Property cells: the one mechanism by which the engine invalidates instead of checking.
//!
//! A cell stands for one property of one dictionary object, or for its absence. Prototypes, constructors and the global
//! object are all dictionaries. Caches read the value from the cell, and register to be cleared if the property is
//! added, removed or reconfigured. Optimized code may also take the value as a constant, and is then thrown away when it
//! is written. Facts that are no property, such as "no prototype has elements", have cells of their own.

use std::cell::Cell;

use crate::cache::CacheId;
use crate::code::{Code, Weak};
use crate::heap::{CellKind, Gc, Header};
use crate::tiering::MachineCode;
use crate::{Value, Vm, trace_fields};

/// A cell that has been written this often is a variable, and nothing takes its value as a constant any more.
const MAX_CONSTANT_WRITES: u8 = 3;

#[repr(C)]
pub struct PropertyCell {
    header: Header,
    pub(crate) value: Value,
    /// Counts the changes that dependents would have been told of.
    version: u32,
    writes: u8,
    dependents: Vec<Dependent>,
}

/// What to do when a cell changes.
#[derive(Clone)]
pub(crate) enum Dependent {
    /// Clear an inline cache. A new value alone does not concern it.
    Cache(Weak<Code>, CacheId),
    /// Throw optimized code away.
    Code(Weak<MachineCode>),
    /// Stop treating arrays as [`Predicate::PlainArray`](gearbox_bytecode::Predicate::PlainArray).
    ArrayIteration,
    /// Nothing: a [`Watch`] will see the new version.
    Watch,
}

impl Dependent {
    fn is_alive(&self) -> bool {
        match self {
            Dependent::Cache(code, _) => code.get().is_some(),
            Dependent::Code(code) => code.get().is_some(),
            Dependent::ArrayIteration | Dependent::Watch => true,
        }
    }

    /// Equal for equal dependents.
    fn identity(&self) -> (u32, Option<CacheId>) {
        match self {
            Dependent::Cache(code, cache) => (code.get().map_or(0, Gc::id), Some(*cache)),
            Dependent::Code(code) => (code.get().map_or(0, Gc::id), None),
            Dependent::ArrayIteration => (0, None),
            Dependent::Watch => (1, None),
        }
    }
}

impl PropertyCell {
    #[inline(always)]
    pub fn value(&self) -> Value {
        self.value
    }

    /// Whether code may assume that the value stays as it is.
    #[inline(always)]
    pub fn is_constant(&self) -> bool {
        self.writes < MAX_CONSTANT_WRITES
    }

    pub(crate) fn has_dependents(&self) -> bool {
        self.dependents.iter().any(Dependent::is_alive)
    }

    pub(crate) fn add_dependent(&mut self, dependent: Dependent) {
        if self.dependents.len() == self.dependents.capacity() {
            self.dependents.retain(Dependent::is_alive);
            self.dependents.sort_unstable_by_key(Dependent::identity);
            self.dependents.dedup_by_key(|dependent| dependent.identity());
            self.dependents.reserve(self.dependents.len());
        }
        self.dependents.push(dependent);
    }
}

impl Gc<PropertyCell> {
    /// Stores a new value.
    #[inline]
    pub(crate) fn write(mut self, vm: &mut Vm, value: Value) {
        self.value = value;
        vm.barrier_for(self, value);
        if self.is_constant() {
            self.writes += 1;
            self.notify(vm, |dependent| !matches!(dependent, Dependent::Cache(..)));
        }
    }

    /// Stops anything from taking the value as a constant, so that machine code may write it without telling anyone.
    pub fn make_variable(mut self, vm: &mut Vm) {
        if self.is_constant() {
            self.writes = MAX_CONSTANT_WRITES - 1;
            self.write(vm, self.value);
        }
    }

    /// Tells every dependent that what it relied on no longer holds.
    pub(crate) fn invalidate(self, vm: &mut Vm) {
        self.notify(vm, |_| true);
    }

    #[cold]
    fn notify(mut self, vm: &mut Vm, is_concerned: impl Fn(&Dependent) -> bool) {
        self.version = self.version.wrapping_add(1);
        vm.cell_changes += 1;
        let concerned: Vec<_> = self.dependents.extract_if(.., |dependent| is_concerned(dependent)).collect();
        for dependent in concerned {
            match dependent {
                Dependent::Cache(code, cache) => code.get().into_iter().for_each(|code| code.clear_cache(vm, cache)),
                Dependent::Code(code) => code.get().into_iter().for_each(|code| vm.invalidate(code)),
                Dependent::ArrayIteration => vm.distrust_array_iteration(),
                Dependent::Watch => {}
            }
        }
    }

    /// The cell as it is now.
    pub fn watch(self) -> Watch {
        Watch { cell: self, version: self.version }
    }
}

/// A cell at one moment. It tells whether anything has changed since, provided that the cell was constant then.
#[derive(Clone, Copy, PartialEq)]
pub struct Watch {
    pub(crate) cell: Gc<PropertyCell>,
    version: u32,
}

trace_fields!(Watch { cell });

impl Watch {
    /// The id of its cell.
    pub fn id(self) -> u32 {
        self.cell.id()
    }

    #[inline(always)]
    pub fn is_intact(self) -> bool {
        self.cell.version == self.version
    }
}

/// Several watches that are asked about together. They are looked at again only once some cell has changed.
pub struct Watches {
    all: Vec<Watch>,
    intact_at: Cell<Option<u64>>,
}

trace_fields!(Watches { all });

impl Watches {
    pub fn new(all: Vec<Watch>) -> Watches {
        Watches { all, intact_at: Cell::new(None) }
    }

    #[inline(always)]
    pub fn are_intact(&self, vm: &Vm) -> bool {
        let now = Some(vm.cell_changes);
        if self.intact_at.get() != now {
            std::hint::cold_path();
            self.intact_at.set(now.filter(|_| self.all.iter().all(|watch| watch.is_intact())));
        }
        self.intact_at.get() == now
    }
}

impl Vm {
    pub(crate) fn new_property_cell(&mut self, value: Value) -> Gc<PropertyCell> {
        let header = Header::internal(CellKind::PropertyCell, 0);
        self.allocate(PropertyCell { header, value, version: 0, writes: 0, dependents: Vec::new() })
    }
}
