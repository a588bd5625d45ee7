//! The feedback of instructions other than named accesses.

use bitflags::bitflags;

use super::PropertyCache;
use crate::{Array, ElementKind, Gc, PropertyCell, Trace, Tracer, Value, Vm, trace_fields};

bitflags! {
    /// What an instruction has met. Its int32 fast path records nothing, so empty means "only int32s, if anything".
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    #[repr(transparent)]
    pub struct Seen: u8 {
        /// An int32 beside an operand of another type.
        const INT32 = 1;
        const DOUBLE = 2;
        const STRING = 4;
        /// An object or a symbol: something that is equal only to itself.
        const IDENTITY = 8;
        const NULLISH = 16;
        const BOOLEAN = 32;
        const BIGINT = 64;
        /// A result that is no int32. For `Catch`, that it has run; for `ToThis`, that it has changed its input.
        const WIDE_RESULT = 128;
    }
}

impl Seen {
    #[inline]
    pub fn of(value: Value) -> Seen {
        match value.as_cell().map(|cell| cell.kind) {
            Some(crate::CellKind::String) => Seen::STRING,
            Some(crate::CellKind::BigInt) => Seen::BIGINT,
            Some(_) => Seen::IDENTITY,
            None if value.is_int() => Seen::INT32,
            None if value.is_number() => Seen::DOUBLE,
            None if value.as_boolean().is_some() => Seen::BOOLEAN,
            None => Seen::NULLISH,
        }
    }
}

bitflags! {
    /// The unusual things that a keyed access has met.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    #[repr(transparent)]
    pub struct ElementFlags: u8 {
        /// A load found a hole or went past the end. A store filled a hole, or missed a typed array.
        const HOLE = 1;
        /// A store went past the end of dense elements.
        const GROWS = 2;
        /// A whole number that was stored as a double.
        const DOUBLE_INDEX = 4;
        /// A key that is no index.
        const NAMED = 8;
        /// An index in a string, or a receiver whose elements have no fast path.
        const OTHER = 16;
    }
}

/// The feedback of a keyed access. The types of stored values go in the instruction's [`Seen`].
#[derive(Default)]
#[repr(C)]
pub struct ElementSite {
    /// A bit for each [`ElementKind`] that has been indexed.
    pub kinds: u32,
    pub flags: ElementFlags,
    /// The cache for keys that are not indices.
    pub named: Option<Box<PropertyCache>>,
}

trace_fields!(ElementSite { named });

impl ElementSite {
    pub fn seen_kinds(&self) -> impl Iterator<Item = ElementKind> + use<> {
        let kinds = self.kinds;
        ElementKind::ALL.into_iter().filter(move |&kind| kinds & 1 << kind as u8 != 0)
    }
}

#[derive(Default)]
#[repr(C)]
pub struct GlobalSite {
    /// The variable's cell, if the access may use it directly.
    pub cell: Option<Gc<PropertyCell>>,
    pub executed: bool,
}

trace_fields!(GlobalSite { cell });

/// How many targets a call site has seen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
#[repr(u8)]
pub enum Targets {
    /// None, or the ones listed.
    #[default]
    Listed,
    /// Several closures that all share the first target's code.
    SameCode,
    Many,
}

/// The targets of a call, the constructors of a `new`, or the standard constructor of an `instanceof`.
#[derive(Default)]
#[repr(C)]
pub struct CallSite {
    pub first: Option<Value>,
    pub count: u32,
    pub targets: Targets,
    /// The ids of further targets, then zeros. For `NewThis`, the first is `new.target`'s.
    pub(crate) others: [u32; 4],
}

impl Trace for CallSite {
    fn trace(&self, tracer: &mut Tracer) {
        self.first.trace(tracer);
        self.others.iter().for_each(|&id| tracer.mark_id(id));
    }
}

impl CallSite {
    /// The targets after the first.
    pub fn others(&self, vm: &Vm) -> impl Iterator<Item = Value> + use<> {
        self.others.map(|id| (id != 0).then(|| Value::from(vm.cell_at::<()>(id)))).into_iter().flatten()
    }

    /// Notes a callee other than the first. Returns whether the site now points to it.
    #[inline]
    pub(crate) fn add_target(&mut self, callee: Value) -> bool {
        let id = callee.bits() as u32;
        if self.targets == Targets::Many || (callee.is_cell() && self.others.contains(&id)) {
            return false;
        }
        let code = |value: Value| value.as_closure().map(|closure| closure.code);
        match self.first {
            _ if !callee.is_callable() => self.targets = Targets::Many,
            None => self.first = Some(callee),
            Some(first) if self.others[0] == 0 && code(first).is_some() && code(first) == code(callee) => {
                self.targets = Targets::SameCode;
                return false;
            }
            Some(_) => {
                match self.others.iter_mut().find(|other| **other == 0).filter(|_| self.targets == Targets::Listed) {
                    Some(unused) => *unused = id,
                    None => self.targets = Targets::Many,
                }
            }
        }
        true
    }

    /// Notes the two operands of a `NewThis`.
    pub(crate) fn add_construction(&mut self, callee: Value, new_target: Value) {
        match self.first {
            None if callee.is_cell() && new_target.is_cell() => {
                (self.first, self.others[0]) = (Some(callee), new_target.bits() as u32)
            }
            _ => self.targets = Targets::Many,
        }
    }
}

/// Learns the element kind that a literal's arrays come to need, by looking back at its first few.
#[repr(C)]
pub struct ArraySite {
    pub(crate) kind: ElementKind,
    pub(crate) samples_left: u8,
    last: Option<Array>,
}

trace_fields!(ArraySite { last });

impl Default for ArraySite {
    fn default() -> ArraySite {
        ArraySite { kind: ElementKind::Int32, samples_left: 16, last: None }
    }
}

impl ArraySite {
    /// The widest kind seen so far.
    #[inline]
    pub fn kind(&self) -> ElementKind {
        let last = self.last.map(|array| array.object().element_kind()).filter(|kind| kind.is_dense_array());
        last.map_or(self.kind, |last| last.max(self.kind))
    }

    /// Notes a new array. Returns whether the site now points to it.
    #[inline]
    pub(crate) fn sample(&mut self, array: Array) -> bool {
        self.kind = array.object().element_kind();
        self.samples_left = self.samples_left.saturating_sub(1);
        self.last = (self.samples_left > 0).then_some(array);
        self.last.is_some()
    }
}
