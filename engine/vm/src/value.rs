//! NaN-boxed values.
//!
//! ```text
//! 0000 pppp pppp pppp   a cell's address, or with bit 1 set, an oddball
//! 0002 .... FFFC ....   a double, with 2^49 added to its bits
//! FFFE 0000 iiii iiii   an int32
//! ```
//!
//! No value is all zeros, so a `JsResult` is one word, and machine code sees an exception as zero.

use std::fmt;
use std::num::NonZeroU64;

use gearbox_bytecode::{Oddball, Predicate};

use crate::heap::{CellKind, Gc, Header};
use crate::{BigInt, Object, Str, Symbol};

/// Any JavaScript value. `==` compares bits; the language's equalities are methods of [`Vm`](crate::Vm).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(NonZeroU64);

/// A value taken apart by type.
#[derive(Clone, Copy)]
pub enum Unpacked {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(Str),
    Symbol(Symbol),
    BigInt(BigInt),
    Object(Object),
}

impl Value {
    /// The bits that every int32 has set, and that every number has one of.
    pub const NUMBER_TAG: u64 = 0xFFFE << 48;
    /// The bits that no cell's address has.
    pub const NOT_CELL_MASK: u64 = Self::NUMBER_TAG | 2;
    /// The one bit in which `undefined` and `null` differ.
    pub const UNDEFINED_BIT: u64 = 8;

    pub const NULL: Value = Value::from_bits(0x02);
    pub const UNDEFINED: Value = Value::from_bits(0x0A);
    pub const FALSE: Value = Value::from_bits(0x06);
    pub const TRUE: Value = Value::from_bits(0x07);
    /// An uninitialized binding or a missing element.
    pub const HOLE: Value = Value::from_bits(0x12);
    pub const NAN: Value = Value::double(f64::NAN);
    /// What optimized code returns to the interpreter that entered it in a loop, to hand the frame back.
    pub(crate) const RESUME: Value = Value::from_bits(0x22);

    #[inline(always)]
    pub(crate) const fn from_bits(bits: u64) -> Value {
        // SAFETY: callers pass an encoding from the table above, and none of those is zero.
        Value(unsafe { NonZeroU64::new_unchecked(bits) })
    }

    /// The encoding.
    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0.get()
    }

    #[inline(always)]
    pub const fn int(value: i32) -> Value {
        Value::from_bits(Self::NUMBER_TAG | value as u32 as u64)
    }

    /// A number stored as a double, even if it is whole.
    #[inline(always)]
    pub const fn double(value: f64) -> Value {
        Value::pure_double(if value.is_nan() { f64::NAN } else { value })
    }

    /// For the result of arithmetic on values, whose NaNs cannot have a payload that looks like a tag.
    #[inline(always)]
    pub(crate) const fn pure_double(value: f64) -> Value {
        Value::from_bits(value.to_bits().wrapping_sub(Self::NUMBER_TAG))
    }

    /// A number, stored as an int32 if it is one.
    #[inline(always)]
    pub const fn number(value: f64) -> Value {
        if (value as i32 as f64).to_bits() == value.to_bits() { Value::int(value as i32) } else { Value::double(value) }
    }

    #[inline(always)]
    pub const fn boolean(value: bool) -> Value {
        Value::from_bits(Value::FALSE.bits() | value as u64)
    }

    #[inline(always)]
    pub const fn is_undefined(self) -> bool {
        self.bits() == Value::UNDEFINED.bits()
    }

    #[inline(always)]
    pub const fn is_null(self) -> bool {
        self.bits() == Value::NULL.bits()
    }

    #[inline(always)]
    pub const fn is_nullish(self) -> bool {
        self.bits() & !Self::UNDEFINED_BIT == Value::NULL.bits()
    }

    #[inline(always)]
    pub const fn is_hole(self) -> bool {
        self.bits() == Value::HOLE.bits()
    }

    #[inline(always)]
    pub const fn is_int(self) -> bool {
        self.bits() >= Self::NUMBER_TAG
    }

    #[inline(always)]
    pub const fn is_number(self) -> bool {
        self.bits() & Self::NUMBER_TAG != 0
    }

    /// Whether the value points into the heap.
    #[inline(always)]
    pub const fn is_cell(self) -> bool {
        self.bits() & Self::NOT_CELL_MASK == 0
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.as_object().is_some()
    }

    #[inline(always)]
    pub fn is_string(self) -> bool {
        self.as_string().is_some()
    }

    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.as_object().is_some_and(Object::is_callable)
    }

    #[inline(always)]
    pub fn is_constructor(self) -> bool {
        self.as_object().is_some_and(Object::is_constructor)
    }

    /// The number, if it is stored as an int32. A whole number may also be stored as a double.
    #[inline(always)]
    pub const fn as_int(self) -> Option<i32> {
        if self.is_int() { Some(self.bits() as i32) } else { None }
    }

    #[inline(always)]
    pub const fn as_number(self) -> Option<f64> {
        if self.is_int() {
            Some(self.bits() as i32 as f64)
        } else if self.is_number() {
            Some(f64::from_bits(self.bits().wrapping_add(Self::NUMBER_TAG)))
        } else {
            None
        }
    }

    #[inline(always)]
    pub const fn as_boolean(self) -> Option<bool> {
        if self.bits() | 1 == Value::TRUE.bits() { Some(self.bits() & 1 != 0) } else { None }
    }

    #[inline(always)]
    pub fn as_cell(self) -> Option<Gc<Header>> {
        self.is_cell().then(|| Gc::at(self.bits() as usize))
    }

    #[inline(always)]
    pub(crate) fn cell_of_kind<T>(self, kind: CellKind) -> Option<Gc<T>> {
        self.as_cell().filter(|cell| cell.kind == kind).map(Gc::cast)
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<Object> {
        self.as_cell().filter(|cell| cell.kind >= CellKind::Object).map(Gc::cast)
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<Str> {
        self.cell_of_kind(CellKind::String)
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<Symbol> {
        self.cell_of_kind(CellKind::Symbol)
    }

    #[inline(always)]
    pub fn as_bigint(self) -> Option<BigInt> {
        self.cell_of_kind(CellKind::BigInt)
    }

    /// The value by type. The hole reads as `undefined`.
    #[inline]
    pub fn unpack(self) -> Unpacked {
        if let Some(cell) = self.as_cell() {
            return match cell.kind {
                CellKind::String => Unpacked::String(cell.cast()),
                CellKind::Symbol => Unpacked::Symbol(cell.cast()),
                CellKind::BigInt => Unpacked::BigInt(cell.cast()),
                kind if kind >= CellKind::Object => Unpacked::Object(cell.cast()),
                _ => Unpacked::Undefined,
            };
        }
        match (self.as_number(), self.as_boolean()) {
            (Some(number), _) => Unpacked::Number(number),
            (_, Some(boolean)) => Unpacked::Boolean(boolean),
            _ if self.is_null() => Unpacked::Null,
            _ => Unpacked::Undefined,
        }
    }

    /// ToBoolean.
    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        if let Some(boolean) = self.as_boolean() {
            boolean
        } else if let Some(cell) = self.as_cell() {
            match cell.kind {
                CellKind::String => !cell.cast::<crate::string::JsString>().is_empty(),
                CellKind::BigInt => !cell.cast::<crate::bigint::JsBigInt>().is_zero(),
                _ => true,
            }
        } else if let Some(int) = self.as_int() {
            int != 0
        } else {
            self.as_number().is_some_and(|number| number.abs() > 0.0)
        }
    }

    /// The answer to a bytecode predicate. `plain_array` is the shape of arrays with untouched iteration.
    #[inline(always)]
    pub fn satisfies(self, predicate: Predicate, plain_array: u32) -> bool {
        match predicate {
            Predicate::Undefined => self.is_undefined(),
            Predicate::Null => self.is_null(),
            Predicate::Nullish => self.is_nullish(),
            Predicate::Hole => self.is_hole(),
            Predicate::Object => self.is_object(),
            Predicate::Int32 => self.is_int(),
            Predicate::PlainArray => self.as_cell().is_some_and(|cell| cell.shape_id() == plain_array),
            Predicate::Number => self.is_number(),
            Predicate::String => self.is_string(),
            Predicate::Boolean => self.as_boolean().is_some(),
            Predicate::Symbol => self.as_symbol().is_some(),
            Predicate::BigInt => self.as_bigint().is_some(),
            Predicate::Callable => self.is_callable(),
            Predicate::TypeofObject => self.is_null() || self.as_object().is_some_and(|object| !object.is_callable()),
        }
    }

    /// `None` for `undefined`.
    #[inline]
    pub fn defined(self) -> Option<Value> {
        (!self.is_undefined()).then_some(self)
    }

    /// `None` for the hole.
    #[inline(always)]
    pub fn present(self) -> Option<Value> {
        (!self.is_hole()).then_some(self)
    }
}

impl Default for Value {
    #[inline(always)]
    fn default() -> Value {
        Value::UNDEFINED
    }
}

impl<T> From<Gc<T>> for Value {
    #[inline(always)]
    fn from(cell: Gc<T>) -> Value {
        Value::from_bits(cell.address() as u64)
    }
}

impl From<Oddball> for Value {
    #[inline(always)]
    fn from(oddball: Oddball) -> Value {
        [Value::UNDEFINED, Value::NULL, Value::FALSE, Value::TRUE, Value::HOLE][oddball as usize]
    }
}

macro_rules! from_primitive {
    ($($type:ty => $convert:expr;)*) => {$(
        impl From<$type> for Value {
            #[inline(always)]
            fn from(value: $type) -> Value {
                $convert(value)
            }
        }
    )*};
}

macro_rules! from_wide_integer {
    ($($type:ty),*) => {
        from_primitive! {$(
            $type => |value| i32::try_from(value).map_or(Value::pure_double(value as f64), Value::int);
        )*}
    };
}

from_primitive! {
    bool => Value::boolean;
    i32 => Value::int;
    f64 => Value::number;
}
from_wide_integer!(u32, u64, i64, usize);

/// Never reads the heap, so compiler threads may print values.
impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Value::UNDEFINED => f.write_str("undefined"),
            Value::NULL => f.write_str("null"),
            Value::TRUE => f.write_str("true"),
            Value::FALSE => f.write_str("false"),
            Value::HOLE => f.write_str("hole"),
            _ => match (self.as_int(), self.as_number()) {
                (Some(int), _) => write!(f, "{int}"),
                (_, Some(double)) => write!(f, "{double:?}"),
                _ => write!(f, "cell {:#x}", self.bits() as u32),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_survive_boxing() {
        for number in [0.0, -0.0, 1.5, -1.0, f64::MAX, f64::MIN_POSITIVE, f64::NEG_INFINITY, 2147483648.0] {
            assert_eq!(Value::number(number).as_number().map(f64::to_bits), Some(number.to_bits()));
        }
        assert_eq!(Value::number(-7.0).as_int(), Some(-7));
        assert_eq!(Value::number(-0.0).as_int(), None);
    }

    #[test]
    fn a_nan_payload_cannot_forge_a_tag() {
        for bits in [u64::MAX, 0xFFFC_0000_0000_0010, 0xFFFE_0000_0000_1000] {
            assert_eq!(Value::double(f64::from_bits(bits)), Value::NAN);
        }
    }
}
