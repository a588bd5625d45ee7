//! The operators and tests that instructions apply.

use std::fmt;

/// An arithmetic or bitwise operator.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, enum_map::Enum)]
#[repr(u8)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Pow,
    And,
    Or,
    Xor,
    /// `<<`
    Shl,
    /// `>>`
    Sar,
    /// `>>>`
    Shr,
}

impl BinaryOp {
    /// Whether the operator first truncates numbers to 32 bits.
    pub const fn is_bitwise(self) -> bool {
        self as u8 >= BinaryOp::And as u8
    }
}

/// An operator on one numeric value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u8)]
pub enum UnaryOp {
    Increment,
    Decrement,
    Negate,
    BitNot,
    ToNumber,
    ToNumeric,
}

/// A comparison. `!=` and `!==` are the equalities with the result inverted.
///
/// The low three bits say whether it holds for less, equal and greater, so that integers compare without a branch.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, enum_map::Enum)]
#[repr(u8)]
pub enum Comparison {
    Less = 0b001,
    LessOrEqual = 0b011,
    Greater = 0b100,
    GreaterOrEqual = 0b110,
    StrictEqual = 0b010,
    LooseEqual = 0b1010,
}

impl Comparison {
    /// Compares two numbers. Nothing holds for NaN.
    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, lhs: T, rhs: T) -> bool {
        self as u8 & (u8::from(lhs < rhs) | u8::from(lhs == rhs) << 1 | u8::from(lhs > rhs) << 2) != 0
    }

    /// Whether this is `==` or `===`.
    pub const fn is_equality(self) -> bool {
        matches!(self, Comparison::StrictEqual | Comparison::LooseEqual)
    }

    /// The comparison that gives the same answer with the operands exchanged.
    pub const fn mirrored(self) -> Comparison {
        match self {
            Comparison::Less => Comparison::Greater,
            Comparison::LessOrEqual => Comparison::GreaterOrEqual,
            Comparison::Greater => Comparison::Less,
            Comparison::GreaterOrEqual => Comparison::LessOrEqual,
            equality => equality,
        }
    }
}

/// A value that is its own type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u8)]
pub enum Oddball {
    Undefined,
    Null,
    False,
    True,
    /// An uninitialized binding or a missing element. Programs never see it.
    Hole,
}

/// A question about one value that runs no JavaScript and cannot throw.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, enum_map::Enum)]
#[repr(u8)]
pub enum Predicate {
    Undefined,
    Null,
    /// `undefined` or `null`.
    Nullish,
    Hole,
    /// Any object, functions included.
    Object,
    /// A number that is stored as an int32. Bytecode never asks this, as a tier may hold any number as a double.
    Int32,
    /// An array whose iteration nobody has customized, so that a loop over its indices does the same.
    PlainArray,
    Number,
    String,
    Boolean,
    Symbol,
    BigInt,
    /// `typeof value === "function"`
    Callable,
    /// `typeof value === "object"`
    TypeofObject,
}

macro_rules! display_as_debug {
    ($($type:ty),*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(self, f)
            }
        }
    )*};
}

display_as_debug!(Comparison, Oddball, Predicate, crate::RuntimeFn);
