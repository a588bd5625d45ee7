//! BigInts and their operators.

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

impl Vm {
    pub fn new_bigint(&mut self, value: impl Into<num_bigint::BigInt>) -> BigInt {
        let header = Header::new(CellKind::BigInt, self.shapes.bigint.id(), ElementKind::None, CellFlags::empty());
        let bigint = self.allocate(JsBigInt { header, value: value.into() });
        self.count_external_bytes(bigint.external_bytes());
        bigint
    }

    pub(crate) fn bigint_binary(&mut self, op: BinaryOp, lhs: BigInt, rhs: BigInt) -> JsResult {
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
