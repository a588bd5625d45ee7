//! How a node's value is held, and what it may be.

use bitflags::bitflags;
use gearbox_bytecode::Predicate;
use gearbox_vm::tiering::Format;
use gearbox_vm::{CellKind, ElementKind, Value};

/// How a value is held in a register.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Repr {
    /// The node has no value.
    None,
    Tagged,
    /// The register's upper half is zero.
    Int32,
    Float64,
    /// 0 or 1.
    Bool,
    /// An address that is no JavaScript value.
    Word,
    /// 256 bits of lanes.
    Vector,
}

impl Repr {
    pub(crate) fn format(self) -> Format {
        match self {
            Repr::Int32 => Format::Int32,
            Repr::Float64 => Format::Float64,
            Repr::Bool => Format::Bool,
            _ => Format::Tagged,
        }
    }

    /// Everything that a value held this way may be.
    pub fn widest_type(self) -> Type {
        match self {
            Repr::Int32 => Type::INT32,
            Repr::Float64 => Type::NUMBER,
            Repr::Bool => Type::BOOLEAN,
            _ => Type::all(),
        }
    }
}

bitflags! {
    /// A set of values. `INT32` and `DOUBLE` say how a number is boxed, not whether it is whole.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Type: u16 {
        const INT32 = 1;
        const DOUBLE = 2;
        const BOOLEAN = 4;
        const UNDEFINED = 8;
        const NULL = 16;
        const HOLE = 32;
        const STRING = 64;
        const SYMBOL = 128;
        const BIGINT = 256;
        const ARRAY = 512;
        const CLOSURE = 1024;
        const OTHER_CALLABLE = 2048;
        const OTHER_OBJECT = 4096;
        /// A context or another cell that programs never see.
        const INTERNAL = 8192;
    }
}

impl Type {
    pub const NUMBER: Type = Type::INT32.union(Type::DOUBLE);
    pub const NULLISH: Type = Type::UNDEFINED.union(Type::NULL);
    pub const CALLABLE: Type = Type::CLOSURE.union(Type::OTHER_CALLABLE);
    pub const OBJECT: Type = Type::CALLABLE.union(Type::ARRAY).union(Type::OTHER_OBJECT);
    pub const CELL: Type =
        Type::OBJECT.union(Type::STRING).union(Type::SYMBOL).union(Type::BIGINT).union(Type::INTERNAL);
    /// Whatever a program may hold.
    pub const VALUE: Type = Type::all().difference(Type::HOLE).difference(Type::INTERNAL);
    /// The values that are `===` only to the same bits.
    pub const UNIQUE: Type = Type::all().difference(Type::NUMBER).difference(Type::STRING).difference(Type::BIGINT);

    /// Whether every value of this type is one of `other`.
    #[inline]
    pub const fn is(self, other: Type) -> bool {
        other.contains(self)
    }

    /// The values that may have one of these element kinds, given as bits.
    pub fn with_elements(kinds: u32) -> Type {
        let of_kind = |kind: ElementKind| match kind {
            _ if kinds & kind.bit() == 0 => Type::empty(),
            ElementKind::Int32 | ElementKind::Double | ElementKind::Any => Type::ARRAY,
            ElementKind::Object => Type::OBJECT - Type::ARRAY,
            ElementKind::String => Type::STRING,
            ElementKind::None | ElementKind::Sparse => Type::CELL,
            _ => Type::OTHER_OBJECT,
        };
        ElementKind::ALL.into_iter().map(of_kind).collect()
    }

    /// Reads the heap if `value` is a cell.
    pub(crate) fn of(value: Value) -> Type {
        match value.as_cell().map(|cell| cell.kind) {
            None => Type::of_immediate(value),
            Some(CellKind::String) => Type::STRING,
            Some(CellKind::Symbol) => Type::SYMBOL,
            Some(CellKind::BigInt) => Type::BIGINT,
            Some(CellKind::Array) => Type::ARRAY,
            Some(CellKind::Closure) => Type::CLOSURE,
            Some(CellKind::Native | CellKind::CallableExotic) => Type::OTHER_CALLABLE,
            Some(CellKind::Object | CellKind::TypedArray) => Type::OTHER_OBJECT,
            Some(_) => Type::INTERNAL,
        }
    }

    pub(crate) fn of_immediate(value: Value) -> Type {
        match value {
            Value::UNDEFINED => Type::UNDEFINED,
            Value::NULL => Type::NULL,
            Value::HOLE => Type::HOLE,
            _ if value.is_int() => Type::INT32,
            _ if value.is_number() => Type::DOUBLE,
            _ => Type::BOOLEAN,
        }
    }

    /// The values for which a predicate holds, if its answer depends on nothing but the type.
    pub(crate) fn satisfying(predicate: Predicate) -> Option<Type> {
        Some(match predicate {
            Predicate::Undefined => Type::UNDEFINED,
            Predicate::Null => Type::NULL,
            Predicate::Nullish => Type::NULLISH,
            Predicate::Hole => Type::HOLE,
            Predicate::Object => Type::OBJECT,
            Predicate::Int32 => Type::INT32,
            Predicate::Number => Type::NUMBER,
            Predicate::String => Type::STRING,
            Predicate::Boolean => Type::BOOLEAN,
            Predicate::Symbol => Type::SYMBOL,
            Predicate::BigInt => Type::BIGINT,
            Predicate::Callable => Type::CALLABLE,
            Predicate::TypeofObject => Type::ARRAY | Type::OTHER_OBJECT | Type::NULL,
            Predicate::PlainArray => return None,
        })
    }
}
