//! BigInts and their operators.

use std::mem::ManuallyDrop;

use gearbox_bytecode::BinaryOp;
use num_bigint::Sign;
use num_traits::{FromPrimitive, Pow, ToPrimitive, Zero};

use crate::heap::{CellFlags, CellKind, Gc, Header};
use crate::object::ElementKind;
use crate::{JsResult, Value, Vm};

/// The most bits that a BigInt may have.
const MAX_BITS: u64 = 1 << 30;

#[repr(C)]
pub struct JsBigInt {
    header: Header,
    pub value: num_bigint::BigInt,
}

/// A pointer to a BigInt.
pub type BigInt = Gc<JsBigInt>;

impl JsBigInt {
    pub fn is_zero(&self) -> bool {
        self.value.is_zero()
    }

    /// The value, if its magnitude fits one digit.
    #[inline(always)]
    pub fn small(&self) -> Option<i128> {
        let magnitude = i128::from(self.value.magnitude().to_u64()?);
        Some(if self.value.sign() == Sign::Minus { -magnitude } else { magnitude })
    }

    /// The low 64 bits in two's complement.
    pub fn low_bits(&self) -> u64 {
        let magnitude = self.value.iter_u64_digits().next().unwrap_or(0);
        if self.value.sign() == Sign::Minus { magnitude.wrapping_neg() } else { magnitude }
    }

    /// How this compares with a number, exactly.
    pub fn compare_with(&self, number: f64) -> Option<std::cmp::Ordering> {
        match num_bigint::BigInt::from_f64(number.trunc()) {
            Some(whole) => Some(self.value.cmp(&whole).then(0.0.partial_cmp(&number.fract())?)),
            None => 0.0.partial_cmp(&number),
        }
    }

    pub(crate) fn external_bytes(&self) -> usize {
        self.value.bits() as usize / 8 + 24
    }
}

/// An operator on magnitudes below 2^64, unless it fails or its result is too large.
#[inline(always)]
fn small_binary(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
    let words = || u64::try_from(a).ok().zip(u64::try_from(b).ok());
    match op {
        BinaryOp::Add => Some(a + b),
        BinaryOp::Sub => Some(a - b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::Div => words().map_or_else(|| a.checked_div(b), |(a, b)| a.checked_div(b).map(i128::from)),
        BinaryOp::Mod => words().map_or_else(|| a.checked_rem(b), |(a, b)| a.checked_rem(b).map(i128::from)),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        BinaryOp::Shl => (0..64).contains(&b).then(|| a << b),
        BinaryOp::Sar => (0..128).contains(&b).then(|| a >> b),
        BinaryOp::Pow | BinaryOp::Shr => None,
    }
}

impl Vm {
    #[inline]
    pub fn new_bigint(&mut self, value: impl Into<num_bigint::BigInt>) -> BigInt {
        let value: num_bigint::BigInt = value.into();
        if let Some(digit) = value.magnitude().to_u64() {
            return self.new_small_bigint(value.sign() == Sign::Minus, digit);
        }
        let bigint = self.allocate(JsBigInt { header: self.bigint_header(), value });
        self.count_external_bytes(bigint.external_bytes());
        bigint
    }

    #[inline(always)]
    fn bigint_header(&self) -> Header {
        Header::new(CellKind::BigInt, self.shapes.bigint.id(), ElementKind::None, CellFlags::empty())
    }

    /// Made from one digit, a value owns no memory, so its death needs no attention.
    #[inline(always)]
    pub fn new_small_bigint(&mut self, is_negative: bool, magnitude: u64) -> BigInt {
        let empty = JsBigInt { header: self.bigint_header(), value: num_bigint::BigInt::ZERO };
        let mut bigint: BigInt = self.allocate(ManuallyDrop::new(empty)).cast();
        let value = num_bigint::BigInt::from(magnitude);
        std::mem::forget(std::mem::replace(&mut bigint.value, if is_negative { -value } else { value }));
        bigint
    }

    #[inline]
    pub(crate) fn bigint_binary(&mut self, op: BinaryOp, lhs: BigInt, rhs: BigInt) -> JsResult {
        if let (Some(a), Some(b)) = (lhs.small(), rhs.small())
            && let Some(result) = small_binary(op, a, b)
        {
            return Ok(match u64::try_from(result.unsigned_abs()) {
                Ok(magnitude) => self.new_small_bigint(result < 0, magnitude),
                Err(_) => self.new_bigint(result),
            }
            .into());
        }
        self.large_binary(op, lhs, rhs)
    }

    #[inline(never)]
    fn large_binary(&mut self, op: BinaryOp, lhs: BigInt, rhs: BigInt) -> JsResult {
        let (a, b) = (&lhs.value, &rhs.value);
        let amount = b.magnitude().to_u64().unwrap_or(u64::MAX);
        let shifts_left = (op == BinaryOp::Shl) != (b.sign() == Sign::Minus);
        let bits = match op {
            BinaryOp::Mul => a.bits() + b.bits(),
            BinaryOp::Pow => a.bits().saturating_sub(1).saturating_mul(amount),
            BinaryOp::Shl | BinaryOp::Sar if shifts_left && !a.is_zero() => a.bits().saturating_add(amount),
            _ => 0,
        };
        let result = match op {
            BinaryOp::Pow if b.sign() == Sign::Minus => return Err(self.range_error("Exponent must be non-negative")),
            _ if bits > MAX_BITS => return Err(self.range_error("Maximum BigInt size exceeded")),
            BinaryOp::Div | BinaryOp::Mod if b.is_zero() => return Err(self.range_error("Division by zero")),
            BinaryOp::Shr => return Err(self.type_error("BigInts have no unsigned right shift, use >> instead")),
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div => a / b,
            BinaryOp::Mod => a % b,
            BinaryOp::Pow => Pow::pow(a, b.magnitude()),
            BinaryOp::And => a & b,
            BinaryOp::Or => a | b,
            BinaryOp::Xor => a ^ b,
            BinaryOp::Shl | BinaryOp::Sar if shifts_left => a << amount,
            BinaryOp::Shl | BinaryOp::Sar => a >> amount,
        };
        // The operands' digits lie outside the heap, so the cells must outlive the arithmetic.
        std::hint::black_box((lhs, rhs));
        Ok(Value::from(self.new_bigint(result)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_operands_give_what_large_ones_would() {
        use BinaryOp::*;
        let top = i128::from(u64::MAX);
        let corners = [0, 1, -1, 7, -7, 63, 64, 127, 1 << 63, -1 << 63, top, -top];
        for (a, b) in corners.into_iter().flat_map(|a| corners.map(|b| (a, b))) {
            let (x, y) = (num_bigint::BigInt::from(a), num_bigint::BigInt::from(b));
            for op in [Add, Sub, Mul, Div, Mod, And, Or, Xor, Shl, Sar] {
                let Some(result) = small_binary(op, a, b) else { continue };
                let wanted = match op {
                    Add => &x + &y,
                    Sub => &x - &y,
                    Mul => &x * &y,
                    Div => &x / &y,
                    Mod => &x % &y,
                    And => &x & &y,
                    Or => &x | &y,
                    Xor => &x ^ &y,
                    Shl => &x << b,
                    _ => &x >> b,
                };
                assert_eq!(wanted, result.into(), "{a} {op:?} {b}");
            }
        }
    }
}
