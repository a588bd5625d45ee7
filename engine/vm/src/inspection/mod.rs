//! The details that inspectors ask for: more events, and the functions and shapes that those refer to by number.
//!
//! Whatever has a number stays alive, so that it can still be looked at when the program ends.

mod code;
mod feedback;
mod heap_graph;
mod names;

use gearbox_bytecode::{Instruction, Pc};
use rustc_hash::FxHashMap;

pub use code::{InstalledCode, ListedBlock, ListedExit, ListedNode, Listing, Remark, Stage};
pub use feedback::{CacheState, Fact};
pub use heap_graph::{HeapCell, Link};

use crate::cache::{CacheId, Seen};
use crate::tiering::MachineCode;
use crate::{Code, Event, Gc, Shape, StackEntry, Value, Vm, trace_fields};

/// No more shapes than this are reported for one site.
const MOST_SHAPES_AT_A_SITE: usize = 32;

/// How much the events tell.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// No [`Detail`] at all.
    #[default]
    Off,
    /// Only [`Detail::Placed`]. No function's code is freed, so that an address has one meaning.
    Addresses,
    Everything,
}

/// An instruction of a numbered function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub function: usize,
    pub pc: Pc,
}

/// What only inspectors are told.
#[derive(Clone, Debug)]
pub enum Detail {
    /// A shape was added to the tree, by this instruction if any was running.
    Shape { shape: usize, site: Option<Site> },
    /// An access met a shape for the first time.
    Met { site: Site, shape: usize },
    /// An access's cache changed its state.
    Cache { site: Site, state: CacheState },
    /// The code of a function or a regular expression now lies at these addresses.
    Placed { addresses: std::ops::Range<usize>, name: String },
    /// What a function's new code is. It comes before the compilation's own event.
    Installed(std::rc::Rc<InstalledCode>),
    /// A frame took this exit of the code with this serial number. It comes before the deopt's own event.
    Exit { serial: u32, exit: usize },
    /// What this instruction did has invalidated the code with this serial number.
    Invalidated { serial: u32, site: Option<Site> },
}

struct Numbered<T> {
    cells: Vec<Gc<T>>,
    numbers: FxHashMap<u32, usize>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Numbered<T> {
        Numbered { cells: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T> Numbered<T> {
    fn number(&mut self, cell: Gc<T>) -> usize {
        *self.numbers.entry(cell.id()).or_insert_with(|| {
            self.cells.push(cell);
            self.cells.len() - 1
        })
    }
}

impl<T> crate::Trace for Numbered<T> {
    fn trace(&self, tracer: &mut crate::Tracer) {
        self.cells.trace(tracer);
    }
}

/// What has been reported of one cache.
struct Reported {
    site: Site,
    shapes: Vec<usize>,
    state: CacheState,
}

type NameFilter = Box<dyn Fn(&str) -> bool>;

#[derive(Default)]
pub(crate) struct Inspection {
    pub depth: Depth,
    listed: Option<NameFilter>,
    remarks: Vec<Remark>,
    functions: Numbered<Code>,
    shapes: Numbered<Shape>,
    code: Vec<Gc<MachineCode>>,
    caches: FxHashMap<(u32, CacheId), Reported>,
    /// By the shape that added the field.
    field_types: FxHashMap<usize, Seen>,
    /// Stands in for the running instruction while a literal's shape is made, which a compiler may ask for.
    literal: Option<Site>,
}

trace_fields!(Inspection { functions, shapes, code });

impl Vm {
    /// Adds [`Event::Detail`]s to the event stream from now on.
    pub fn inspect(&mut self, depth: Depth) {
        self.inspection.depth = depth;
    }

    /// What [`Vm::inspect`] has asked for.
    pub fn inspection_depth(&self) -> Depth {
        self.inspection.depth
    }

    #[inline(always)]
    pub fn is_inspected(&self) -> bool {
        self.inspection.depth == Depth::Everything
    }

    /// Asks the tiers for a [`Listing`] of each function whose name `is_wanted`.
    pub fn list_ir(&mut self, is_wanted: impl Fn(&str) -> bool + 'static) {
        self.inspection.listed = Some(Box::new(is_wanted));
    }

    /// By number: every function that has been compiled to bytecode under inspection, and any that a detail names.
    pub fn inspected_functions(&self) -> &[Gc<Code>] {
        &self.inspection.functions.cells
    }

    /// By number.
    pub fn inspected_shapes(&self) -> &[Gc<Shape>] {
        &self.inspection.shapes.cells
    }

    pub fn function_number(&mut self, code: Gc<Code>) -> usize {
        self.inspection.functions.number(code)
    }

    /// Shapes are numbered as they are first asked about, each after its ancestors.
    pub fn shape_number(&mut self, shape: Gc<Shape>) -> usize {
        let shapes = &mut self.inspection.shapes;
        let lineage = std::iter::successors(Some(shape), |shape| shape.parent);
        let new: Vec<_> = lineage.take_while(|shape| !shapes.numbers.contains_key(&shape.id())).collect();
        for &ancestor in new.iter().rev() {
            shapes.number(ancestor);
        }
        shapes.number(shape)
    }

    /// The types that [`Vm::note_fields`] has seen in the field which this shape adds.
    pub fn field_types(&self, shape: usize) -> Vec<&'static str> {
        feedback::type_names(self.inspection.field_types.get(&shape).copied().unwrap_or_default()).collect()
    }

    /// Notes the type of each field of an object whose shape has a number.
    pub fn note_fields(&mut self, value: Value) {
        let Some(object) = value.as_object() else { return };
        for shape in std::iter::successors(Some(object.shape()), |shape| shape.parent) {
            if let Some((field, &number)) = shape.last_field().zip(self.inspection.shapes.numbers.get(&shape.id())) {
                *self.inspection.field_types.entry(number).or_default() |= Seen::of(object.slot(field.slot));
            }
        }
    }

    pub(crate) fn detail(&mut self, detail: Detail) {
        self.emit(|_| Event::Detail(detail));
    }

    fn site(&mut self, entry: StackEntry) -> Site {
        Site { function: self.function_number(entry.code), pc: entry.pc }
    }

    /// The innermost instruction of the program's own that is running.
    pub(crate) fn running_site(&mut self) -> Option<Site> {
        let calls = self.raw_calls(self.frame, self.pc);
        let closures =
            calls.filter_map(|(word, position)| Some((self.cell_or_undefined(word).as_closure()?, position)));
        let mut entries = closures.flat_map(|(closure, position)| closure.code.unfold_position(position, false));
        let entry = entries.find(|entry| !entry.code.template.source.is_builtin);
        drop(entries);
        entry.filter(|entry| entry.pc.index() < entry.code.types.len()).map(|entry| self.site(entry))
    }

    fn find_site(&mut self, code: Gc<Code>, is_wanted: impl Fn(&Instruction) -> bool) -> Site {
        let pc = code.bytecode().instructions.iter().position(is_wanted).expect("every site has its instruction");
        Site { function: self.function_number(code), pc: Pc(pc as u32) }
    }

    #[cold]
    pub(crate) fn note_shape(&mut self, shape: Gc<Shape>) {
        let (shape, site) = (self.shape_number(shape), self.inspection.literal.or_else(|| self.running_site()));
        self.detail(Detail::Shape { shape, site });
    }

    /// Puts the shapes that `make` adds down to an object literal.
    pub(crate) fn for_literal<R>(&mut self, code: Gc<Code>, literal: u32, make: impl FnOnce(&mut Vm) -> R) -> R {
        let is_it = |found: &Instruction| matches!(found, Instruction::NewObject { site, .. } if site.0 == literal);
        self.inspection.literal = self.is_inspected().then(|| self.find_site(code, is_it));
        let made = make(self);
        self.inspection.literal = None;
        made
    }

    fn reported(&mut self, code: Gc<Code>, id: CacheId) -> &mut Reported {
        if !self.inspection.caches.contains_key(&(code.id(), id)) {
            let site = self.find_site(code, |instruction| feedback::cache_of(instruction) == Some(id));
            let reported = Reported { site, shapes: Vec::new(), state: CacheState::Empty };
            self.inspection.caches.insert((code.id(), id), reported);
        }
        self.inspection.caches.get_mut(&(code.id(), id)).expect("it has been added")
    }

    /// Called for each access that has missed its executor's fast path.
    #[cold]
    pub(crate) fn note_access(&mut self, code: Gc<Code>, id: CacheId, receiver: Value) {
        let has_room = self.reported(code, id).shapes.len() < MOST_SHAPES_AT_A_SITE;
        let Some(shape) = self.shape_of(receiver).filter(|_| has_room) else { return };
        let shape = self.shape_number(shape);
        let reported = self.reported(code, id);
        if !reported.shapes.contains(&shape) {
            reported.shapes.push(shape);
            let site = reported.site;
            self.note_fields(receiver);
            self.detail(Detail::Met { site, shape });
        }
    }

    /// Called after a cache may have changed.
    #[inline]
    pub(crate) fn note_cache(&mut self, code: Gc<Code>, id: CacheId) {
        let Some(cache) = self.is_inspected().then(|| feedback::cache(&code, id)).flatten() else { return };
        let (state, reported) = (CacheState::of(cache), self.reported(code, id));
        if std::mem::replace(&mut reported.state, state) != state {
            let site = reported.site;
            self.detail(Detail::Cache { site, state });
        }
    }
}
