//! What each operation reads and writes. This alone decides what may be reused, moved or dropped.

use std::ops::BitOr;

use gearbox_vm::ElementKind;
use gearbox_x64::Helper;

use crate::{Condition, Node, Op, VectorOp};

/// A set of alias classes. A store in one class cannot change what a load in another sees.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Aliases(pub u32);

impl Aliases {
    pub const COUNT: usize = 32;
    pub const NONE: Aliases = Aliases(0);
    pub const ALL: Aliases = Aliases(u32::MAX);
    pub const SHAPE: Aliases = Aliases(1);
    /// Whether an array's elements are still int32s.
    pub const INT32_KIND: Aliases = Aliases(1 << 1);
    /// Which buffer holds an object's elements.
    pub const STORAGE: Aliases = Aliases(1 << 2);
    pub const LENGTH: Aliases = Aliases(1 << 3);
    /// Which buffer holds an object's further slots.
    pub const SLOTS: Aliases = Aliases(1 << 4);
    pub const BOXED_ELEMENTS: Aliases = Aliases(1 << 5);
    pub const DOUBLE_ELEMENTS: Aliases = Aliases(1 << 6);
    /// The bytes of every array buffer.
    pub const BYTES: Aliases = Aliases(1 << 7);
    /// What only calls change, such as prototype chains.
    pub const RUNTIME: Aliases = Aliases(1 << 8);
    /// Whether an array's elements are still doubles.
    pub const DOUBLE_KIND: Aliases = Aliases(1 << 9);
    /// Properties and variables share the remaining classes, by name.
    const FIRST_NAMED: u32 = 10;

    const DENSE: Aliases = Aliases(Aliases::BOXED_ELEMENTS.0 | Aliases::DOUBLE_ELEMENTS.0);

    pub(crate) fn class_of_name(name: u32) -> u8 {
        // Hashing first spreads slot numbers and the ids of neighbouring cells alike.
        let spread =
            u64::from(name.wrapping_mul(0x9E37_79B9)) * u64::from(Aliases::COUNT as u32 - Aliases::FIRST_NAMED);
        (Aliases::FIRST_NAMED + (spread >> 32) as u32) as u8
    }

    pub fn of_elements(kind: ElementKind) -> Aliases {
        match kind {
            ElementKind::Double => Aliases::DOUBLE_ELEMENTS,
            _ if kind.is_typed_array() => Aliases::BYTES,
            _ => Aliases::BOXED_ELEMENTS,
        }
    }

    pub fn intersects(self, other: Aliases) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The number of the only class.
    pub const fn class(self) -> usize {
        self.0.trailing_zeros() as usize
    }

    /// The numbers of the classes.
    pub fn classes(self) -> impl Iterator<Item = usize> {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
    }
}

impl BitOr for Aliases {
    type Output = Aliases;

    fn bitor(self, other: Aliases) -> Aliases {
        Aliases(self.0 | other.0)
    }
}

impl Condition {
    fn read_class(self) -> Aliases {
        use ElementKind::{Any, Double, Int32};
        match self {
            Condition::HasShape(set) if !set.is_stable => Aliases::SHAPE,
            // Strings and typed arrays never change their kind.
            Condition::HasElements(kinds) if kinds & (ElementKind::String.bit() - 1) == 0 => Aliases::NONE,
            // Widening cannot make a check fail that has passed, unless the check refuses the wider kind.
            Condition::HasElements(kinds) => match [Int32, Double, Any].map(|kind| kinds & kind.bit() != 0) {
                [true, false, _] => Aliases::INT32_KIND,
                [_, true, false] => Aliases::DOUBLE_KIND,
                _ => Aliases::RUNTIME,
            },
            _ => Aliases::NONE,
        }
    }
}

impl Op {
    /// The one class, if any, that the result of an operation which writes nothing depends on.
    #[inline]
    pub fn read_class(self) -> Option<usize> {
        let aliases = match self {
            Op::Load(field) => field.aliases(),
            Op::LoadElement(kind) => Aliases::of_elements(kind),
            Op::Inherits => Aliases::RUNTIME,
            _ => self.condition()?.read_class(),
        };
        (!aliases.is_empty()).then_some(aliases.class())
    }

    #[inline]
    pub fn writes(self) -> Aliases {
        match self {
            Op::Store(field) => field.aliases(),
            Op::StoreElement(kind) | Op::Vector(VectorOp::Store { kind, .. }) => Aliases::of_elements(kind),
            // A new buffer is a copy, so what was loaded from the old one would still be right, but never be found.
            Op::Reserve { .. } => Aliases::STORAGE | Aliases::LENGTH,
            Op::Widen(ElementKind::Double) => Aliases::INT32_KIND | Aliases::BOXED_ELEMENTS,
            Op::Widen(_) => Aliases::INT32_KIND | Aliases::DOUBLE_KIND | Aliases::DOUBLE_ELEMENTS,
            Op::Push => {
                Aliases::INT32_KIND | Aliases::DOUBLE_KIND | Aliases::STORAGE | Aliases::LENGTH | Aliases::DENSE
            }
            Op::Pop => Aliases::LENGTH | Aliases::DENSE,
            Op::Helper(Helper::GrowSlots) => Aliases::SLOTS,
            Op::Call { .. } | Op::Generic { runs_code: true, .. } => Aliases::ALL,
            _ => Aliases::NONE,
        }
    }
}

/// How free a node is to move.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Placement {
    /// It may be computed anywhere below its inputs and its anchor, while what it reads is unchanged, or not at all.
    Floats,
    /// It may leave the code, so it stays where it is; but an equal one above it makes it needless.
    Checks,
    /// It makes a new cell each time. It stays where it is, and goes if nothing uses it.
    Allocates,
    Fixed,
}

impl Node {
    #[inline]
    pub fn placement(&self) -> Placement {
        match self.op {
            Op::Allocate { .. } | Op::Helper(Helper::NewArrayOfLength) => Placement::Allocates,
            Op::Begin | Op::Phi | Op::Barrier { .. } | Op::Poll(_) | Op::Generic { .. } | Op::Vector(_) => {
                Placement::Fixed
            }
            op if op.is_terminator() || !op.writes().is_empty() => Placement::Fixed,
            _ if self.state.is_some() => Placement::Checks,
            _ => Placement::Floats,
        }
    }
}
