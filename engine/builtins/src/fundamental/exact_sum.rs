//! `Math.sumPrecise`, which adds in fixed point and rounds once.

use gearbox_runtime::iteration::iterate;
use gearbox_vm::{Args, JsResult, Vm};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// The power of two of the smallest number.
const LOWEST_POWER: i32 = -1074;
/// How far the limbs lie apart. They overlap, so a carry would take 2^58 additions.
const LIMB_BITS: usize = 16;

struct ExactSum {
    /// The finite terms, in units of the smallest number.
    limbs: [i128; 2048 / LIMB_BITS],
    /// The sum of the infinities and NaNs, and the sign for a result of zero.
    rest: f64,
}

impl ExactSum {
    fn add(&mut self, number: f64) {
        if !number.is_finite() || number == 0.0 {
            return self.rest += number;
        }
        self.rest += 0.0;
        let bits = number.abs().to_bits();
        let shift = (bits >> FRACTION_BITS).saturating_sub(1);
        let term = i128::from(bits - (shift << FRACTION_BITS)) << (shift as usize % LIMB_BITS);
        self.limbs[shift as usize / LIMB_BITS] += if number < 0.0 { -term } else { term };
    }

    fn rounded(&self) -> f64 {
        let used = self.limbs.iter().enumerate().filter(|&(_, &limb)| limb != 0);
        let total: BigInt = used.map(|(place, &limb)| BigInt::from(limb) << (place * LIMB_BITS)).sum();
        let Some(zeros) = total.trailing_zeros().filter(|_| self.rest.is_finite()) else { return self.rest };
        // One sticky bit stands for all that is dropped, so that the conversion rounds as the whole would.
        let dropped = total.bits().saturating_sub(64);
        let leading = (total.magnitude() >> dropped).to_u64().unwrap_or_default() | u64::from(zeros < dropped);
        let magnitude = libm::ldexp(leading as f64, dropped as i32 + LOWEST_POWER);
        if total < BigInt::ZERO { -magnitude } else { magnitude }
    }
}

pub fn sum_precise(vm: &mut Vm, args: Args) -> JsResult {
    let mut sum = ExactSum { limbs: [0; _], rest: -0.0 };
    iterate(vm, args.get(0), |vm, term| {
        let number = term.as_number().ok_or_else(|| vm.type_error(format!("{} is not a number", vm.describe(term))))?;
        sum.add(number);
        Ok(())
    })?;
    Ok(sum.rounded().into())
}
