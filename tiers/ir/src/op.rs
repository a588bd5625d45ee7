//! The operation table. Each operation's inputs are listed in brackets; [`effects`](crate::effects) says what it touches.

use gearbox_bytecode::{BinaryOp, Comparison, Pc, Predicate, Reg};
use gearbox_vm::abi::offset;
use gearbox_vm::number::MathFn;
use gearbox_vm::tiering::{Reason, Rebuild};
use gearbox_vm::{ElementKind, FrameFlags};
use gearbox_x64::{Helper, Lanewise, Packing, Rounding, Stub};

use crate::{Aliases, Repr};

/// What a node does. One that has a frame state may leave the code by it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Op {
    /// The bits, read as the node's representation says. It lies in no block.
    Constant(u64),
    /// A register of the frame as it was on entry. `may_be_number` is false if it was seen to be something else.
    FrameSlot {
        reg: Reg,
        may_be_number: bool,
    },
    NewTarget,
    ArgumentCount,
    /// The start of a block. It is the anchor of whatever is known only because control got there.
    Begin,
    /// `[one for each predecessor]`
    Phi,
    /// An object that has not been allocated, as a frame state sees it: [the operands that `kind` lists].
    /// All descriptions of one object have the same number.
    Virtual {
        kind: Rebuild,
        number: u32,
    },
    /// While building, stands for an object that may not have been allocated yet.
    Unallocated,
    /// `[the node that has replaced this one]`
    Alias,

    /// `[a value in any representation]`. With a state, it leaves if the value cannot be converted.
    Convert(Conversion),
    /// `[int32, int32]`
    Int(BinaryOp, Overflow),
    IntFn(IntFn),
    /// `[double, double]`
    Float(BinaryOp),
    FloatFn(FloatFn),

    /// Whether the condition's answer equals the flag, as a `Bool`.
    Test(Condition, bool),
    /// Leaves unless the condition's answer equals the flag.
    Guard(Condition, bool, Reason),
    /// `[value, prototype]`: whether the prototype is on the value's chain. Leaves if a proxy is.
    Inherits,

    /// `[cell]`
    Load(Field),
    /// `[cell, value]`
    Store(Field),
    /// `[storage, index]`. A dense element may be a hole.
    LoadElement(ElementKind),
    /// `[storage, index, value]`
    StoreElement(ElementKind),
    /// `[string, index]`: the code unit, as an int32.
    CharCode,
    /// `[code unit]`: the string.
    UnitString,
    /// `[owner, stored value]`. It `is_direct` if the value went into the owner itself, and not into a buffer of its.
    Barrier {
        is_direct: bool,
    },
    /// `[object, index]`: makes room for a dense element, and extends an array's length over it.
    Reserve {
        is_array: bool,
    },
    /// `[array]`: moves dense elements to this kind, unless they have it. Leaves if they cannot be moved there.
    Widen(ElementKind),
    /// `[array, value]`: appends to a dense array of any kind. Gives the new length. Leaves if it would become sparse.
    Push,
    /// `[array]`: takes the last element of a dense array, where a hole is `undefined`.
    Pop,
    /// `[the words after the header]`. With `has_elements`, the first is a buffer for the object's `elements`.
    Allocate {
        header: u64,
        bytes: u16,
        has_elements: bool,
    },
    /// `[the helper's arguments]`
    Helper(Helper),

    /// `[callee, this, new.target if it is a construction, arguments]`. If it `catches`, the result may be an exception.
    Call {
        callee: Callee,
        flags: FrameFlags,
        catches: bool,
    },
    /// `[the instruction's inputs]`: runs the instruction at the node's origin through a stub, given the number of its
    /// site in [`Graph::sites`](crate::Graph::sites).
    Generic {
        stub: Stub,
        site: u32,
        runs_code: bool,
        catches: bool,
    },
    Vector(VectorOp),
    /// Counts a loop's iteration, and leaves if a higher tier can take over at this header.
    Poll(Pc),

    Jump,
    /// To the first successor if the condition holds, and otherwise to the second.
    Branch(Condition),
    /// `[int32]`: to successor number `value - first`, or else to the last.
    Switch {
        first: i32,
    },
    /// `[value]`
    Return,
    Deopt(Reason),
    /// Follows a call that always throws.
    Unreachable,
}

/// An operation of a vectorized loop. It stays where it is, and no call lies between it and the `End` that follows.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum VectorOp {
    /// `[storage, index]`: the lanes that start `offset` bytes after the element.
    Load {
        kind: ElementKind,
        packing: Packing,
        offset: i16,
    },
    /// `[storage, index, vector]`
    Store {
        kind: ElementKind,
        packing: Packing,
        offset: i16,
    },
    /// `[int32 or double]`
    Splat,
    LaneNumbers,
    Lanewise(Lanewise),
    /// `[mask, where it has ones, where it has zeros]`
    Select,
    /// Four of eight int32s, as doubles or int64s.
    Widen {
        is_upper: bool,
        to_floats: bool,
    },
    /// `[lower four, upper four]`: 64-bit lanes as int32s.
    Narrow,
    /// The same for doubles. What is out of range gives the most negative int32.
    Truncate,
    Sqrt,
    Round(Rounding),
    ToSingle,
    /// One lane, as an int32 or a double.
    Lane(u8),
    /// The sum of four int64s, as a double.
    Sum,
    End,
}

/// What a [`Op::Convert`] makes of its input.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Conversion {
    Tagged,
    /// Accepts a boxed value only if it is an int32.
    Int32,
    /// Accepts any number that equals an int32, but not -0.
    Whole,
    /// ToInt32 of any number.
    Truncated,
    Float64,
    /// An int32's bits, read as unsigned, as a double.
    Unsigned,
    /// A boolean's truth.
    Bool,
    /// Turns a boxed `undefined`, `null` or boolean into a number, and leaves any other value as it is.
    OddballAsNumber,
    /// The low 32 bits of an address.
    Address,
}

impl Conversion {
    pub fn result(self) -> Repr {
        match self {
            Conversion::Tagged | Conversion::OddballAsNumber => Repr::Tagged,
            Conversion::Int32 | Conversion::Whole | Conversion::Truncated | Conversion::Address => Repr::Int32,
            Conversion::Float64 | Conversion::Unsigned => Repr::Float64,
            Conversion::Bool => Repr::Bool,
        }
    }

    /// The conversion that keeps a value the same, given that it can be held as `repr`.
    pub fn to(repr: Repr) -> Conversion {
        match repr {
            Repr::Int32 => Conversion::Int32,
            Repr::Float64 => Conversion::Float64,
            Repr::Bool => Conversion::Bool,
            _ => Conversion::Tagged,
        }
    }
}

/// What an int32 operation does when the true result is no int32.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Overflow {
    /// Gives its ToInt32, or for a product, the low 32 bits.
    Wraps,
    Leaves,
    /// Leaves, but takes -0 as 0.
    LeavesUnlessZero,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum IntFn {
    /// The most negative int32 stays as it is.
    Abs,
    LeadingZeros,
    ClampToByte,
    /// These take two inputs.
    Min,
    Max,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FloatFn {
    Negate,
    Abs,
    Sqrt,
    Round(Rounding),
    /// `Math.round`
    RoundHalfUp,
    ToSingle,
    Math(MathFn),
    /// These take two inputs.
    Min,
    Max,
}

/// Some shapes: an index into [`Graph::shape_sets`](crate::Graph::shape_sets).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ShapeSet {
    pub index: u32,
    /// The code is invalid as soon as any object leaves one of these shapes.
    pub is_stable: bool,
}

/// A question about one or two inputs.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Condition {
    Int(Comparison),
    /// Compares int32s as unsigned, so `Less` is a bounds check.
    Unsigned(Comparison),
    Float(Comparison),
    /// Two boxed values have the same bits.
    Same,
    /// `==` on two values that are each an object, `null` or `undefined`.
    SameOrNullish,
    /// `===` on any two values.
    StrictEqual,
    /// ToBoolean of a value in any representation.
    Truthy,
    Is(Predicate),
    IsCell,
    IsArray,
    IsClosure,
    /// The value is `===` only to the same bits.
    IsUnique,
    IsObjectOrNullish,
    HasShape(ShapeSet),
    /// A bit for each [`ElementKind`] that will do.
    HasElements(u32),
    /// A double is the hole of a dense array.
    IsDoubleHole,
    /// A call that catches has thrown.
    IsException,
    /// Any bit of a vector is set.
    AnyLane,
}

/// How much of memory a [`Field`] is, and how it is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Width {
    Tagged,
    Int32,
    /// An int32 in a boxed value.
    BoxedInt32,
    /// A 32-bit pointer, read as an address.
    Compact,
    Word,
}

/// A place in a cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Field {
    pub offset: i32,
    /// Two fields are the same place only if these are equal too.
    pub name: u32,
    pub width: Width,
    /// The number of its alias class, or `None` if it never changes.
    class: Option<u8>,
}

impl Field {
    pub const SHAPE: Field = Field::fixed(offset::SHAPE, Width::Int32, Aliases::SHAPE);
    pub const SLOTS: Field = Field::fixed(offset::SLOTS, Width::Compact, Aliases::SLOTS);
    pub const ELEMENTS: Field = Field::fixed(offset::ELEMENTS, Width::Compact, Aliases::STORAGE);
    /// Of a buffer. It never changes, though an object may get another buffer.
    pub const CAPACITY: Field = Field::fixed(0, Width::Int32, Aliases::NONE);
    pub const ARRAY_LENGTH: Field = Field::fixed(offset::LENGTH, Width::BoxedInt32, Aliases::LENGTH);
    /// Of a string, or of a typed array while no buffer has ever changed its size.
    pub const FIXED_LENGTH: Field = Field::fixed(offset::LENGTH, Width::BoxedInt32, Aliases::NONE);
    pub const VIEW_LENGTH: Field = Field::fixed(offset::LENGTH, Width::BoxedInt32, Aliases::RUNTIME);
    pub const TYPED_DATA: Field = Field::fixed(offset::TYPED_DATA, Width::Word, Aliases::NONE);
    pub const CLOSURE_CODE: Field = Field::fixed(offset::CLOSURE_CODE, Width::Tagged, Aliases::NONE);
    pub const CLOSURE_CONTEXT: Field = Field::fixed(offset::CLOSURE_CONTEXT, Width::Tagged, Aliases::NONE);
    pub const CONTEXT_PARENT: Field = Field::fixed(offset::CONTEXT_PARENT, Width::Tagged, Aliases::NONE);

    const fn fixed(offset: i32, width: Width, aliases: Aliases) -> Field {
        Field {
            offset,
            name: 0,
            width,
            class: if aliases.0 == 0 { None } else { Some(aliases.0.trailing_zeros() as u8) },
        }
    }

    /// A property, a variable or a cell's value, where `name` is the id of the key or the cell, or the slot's number.
    pub fn named(offset: i32, name: u32) -> Field {
        Field { offset, name, width: Width::Tagged, class: Some(Aliases::class_of_name(name)) }
    }

    pub fn property(offset: u16, key: gearbox_vm::Key) -> Field {
        Field::named(offset.into(), key.id() / 8)
    }

    /// Where an object's elements are. The name keeps apart what is read from them as different kinds.
    pub fn storage(kind: ElementKind) -> Field {
        Field { name: kind as u32, ..if kind.is_dense() { Field::ELEMENTS } else { Field::TYPED_DATA } }
    }

    pub fn context_slot(slot: u32) -> Field {
        Field::named(offset::CONTEXT_SLOTS + slot as i32 * 8, slot)
    }

    pub fn aliases(self) -> Aliases {
        Aliases(self.class.map_or(0, |class| 1 << class))
    }

    pub fn repr(self) -> Repr {
        match self.width {
            Width::Tagged => Repr::Tagged,
            Width::Int32 | Width::BoxedInt32 => Repr::Int32,
            Width::Compact | Width::Word => Repr::Word,
        }
    }
}

/// How much is known about what a [`Op::Call`] calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Callee {
    Unknown,
    /// A closure of the code with this id.
    Code(u32),
    /// The Rust function whose address is this entry of [`Graph::sites`](crate::Graph::sites).
    Native(u32),
}

impl Op {
    pub fn is_terminator(self) -> bool {
        matches!(self, Op::Jump | Op::Branch(_) | Op::Switch { .. } | Op::Return | Op::Deopt(_) | Op::Unreachable)
    }

    /// Whether no register survives it.
    pub fn is_call(self) -> bool {
        matches!(self, Op::Call { .. } | Op::Generic { .. })
    }

    /// The condition of a test, guard or branch.
    pub fn condition(self) -> Option<Condition> {
        match self {
            Op::Test(condition, _) | Op::Guard(condition, ..) | Op::Branch(condition) => Some(condition),
            _ => None,
        }
    }
}

impl Condition {
    /// Whether its inputs must be boxed.
    pub fn takes_boxed(self) -> bool {
        use Condition::*;
        !matches!(self, Int(_) | Unsigned(_) | Float(_) | Truthy | IsDoubleHole | AnyLane)
    }
}
