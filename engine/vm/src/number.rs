//! Arithmetic and conversions on plain numbers, shared by the interpreter, the builtins and constant folding.

use gearbox_bytecode::BinaryOp;
use num_bigint::{BigUint, Sign};
use num_traits::ToPrimitive;

use crate::{Str, Units, Value, Vm};

/// ToInt32: the whole part, modulo 2^32.
#[inline(always)]
pub fn to_int32(number: f64) -> i32 {
    if number.abs() < 9.2e18 { number as i64 as i32 } else { (number % 4294967296.0) as i64 as i32 }
}

/// `**`, which differs from C's `pow` when the base is 1 or -1.
pub fn pow(base: f64, exponent: f64) -> f64 {
    // The optimizers multiply here, and `powf` may round the other way.
    if exponent == 2.0 {
        return base * base;
    }
    let (whole_base, whole_exponent) = (base as i32, exponent as u8);
    let is_whole = whole_base != 0 && f64::from(whole_base) == base && f64::from(whole_exponent) == exponent;
    // A power that a double holds exactly is what `powf` would give.
    if is_whole
        && let Some(power) = i64::from(whole_base).checked_pow(whole_exponent.into())
        && power.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS
    {
        return power as f64;
    }
    if exponent.is_nan() || (base.abs() == 1.0 && exponent.is_infinite()) { f64::NAN } else { base.powf(exponent) }
}

/// `%`.
pub fn remainder(dividend: f64, divisor: f64) -> f64 {
    let (a, b) = (dividend as i64, divisor as i64);
    // `fmod` takes a step for each bit of the quotient.
    if a > 0 && b > 0 && a as f64 == dividend && b as f64 == divisor && a.max(b) < i64::MAX {
        (a % b) as f64
    } else {
        dividend % divisor
    }
}

/// libm's result for 1 is one step above `Math.E`.
fn exp(number: f64) -> f64 {
    if number == 1.0 { std::f64::consts::E } else { libm::exp(number) }
}

/// `Math.round`: halves go up.
pub fn round(number: f64) -> f64 {
    let above = number.ceil();
    if above - 0.5 > number { above - 1.0 } else { above }
}

/// Applies an operator to two numbers.
#[inline(always)]
pub fn binary(op: BinaryOp, a: f64, b: f64) -> f64 {
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a / b,
        BinaryOp::Mod => remainder(a, b),
        BinaryOp::Pow => pow(a, b),
        BinaryOp::Shr => f64::from((to_int32(a) as u32).wrapping_shr(to_int32(b) as u32)),
        _ => int_binary(op, to_int32(a), to_int32(b)).map_or(f64::NAN, f64::from),
    }
}

/// Applies an operator to two int32s, if the result is an int32 too, and so not -0.
#[inline(always)]
pub fn int_binary(op: BinaryOp, a: i32, b: i32) -> Option<i32> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b).filter(|&product| product != 0 || (a | b) >= 0),
        BinaryOp::Div => a.checked_div(b).filter(|&quotient| quotient * b == a && (a != 0 || b > 0)),
        BinaryOp::Mod => a.checked_rem(b).filter(|&rest| rest != 0 || a >= 0),
        BinaryOp::Pow => a.checked_pow(b.try_into().ok()?),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        BinaryOp::Shl => Some(a.wrapping_shl(b as u32)),
        BinaryOp::Sar => Some(a.wrapping_shr(b as u32)),
        BinaryOp::Shr => (a as u32).wrapping_shr(b as u32).try_into().ok(),
    }
}

macro_rules! math_fns {
    ($($variant:ident $name:literal $function:path),* $(,)?) => {
        /// A function of `Math` that takes one number and has no machine instruction.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum MathFn { $($variant,)* }

        impl MathFn {
            /// Each with its name in `Math`.
            pub const ALL: &[(MathFn, &str)] = &[$((MathFn::$variant, $name),)*];

            /// The implementation that every executor uses.
            pub fn function(self) -> extern "C" fn(f64) -> f64 {
                match self {
                    $(MathFn::$variant => {
                        extern "C" fn apply(x: f64) -> f64 {
                            $function(x)
                        }
                        apply
                    })*
                }
            }
        }
    };
}

math_fns! {
    Acos "acos" libm::acos, Acosh "acosh" libm::acosh, Asin "asin" libm::asin, Asinh "asinh" libm::asinh,
    Atan "atan" libm::atan, Atanh "atanh" libm::atanh, Cbrt "cbrt" libm::cbrt, Cos "cos" libm::cos,
    Cosh "cosh" libm::cosh, Exp "exp" exp, Expm1 "expm1" libm::expm1, Log "log" libm::log,
    Log10 "log10" libm::log10, Log1p "log1p" libm::log1p, Log2 "log2" libm::log2, Sin "sin" libm::sin,
    Sinh "sinh" libm::sinh, Tan "tan" libm::tan, Tanh "tanh" libm::tanh,
}

pub fn f16_to_f64(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let magnitude = match exponent {
        0 => libm::ldexp(fraction, -24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => libm::ldexp(1024.0 + fraction, exponent - 25),
    };
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}

/// Rounds once, to nearest and ties to even.
pub fn f64_to_f16(number: f64) -> u16 {
    if number.is_nan() {
        return 0x7E00;
    }
    let exponent = libm::ilogb(number).clamp(-14, 16);
    let steps = libm::ldexp(number.abs(), 10 - exponent).round_ties_even() + f64::from((exponent + 14) << 10);
    u16::from(number.is_sign_negative()) << 15 | steps.min(31744.0) as u16
}

fn split_radix(text: &str) -> Option<(u32, &str)> {
    let prefixes = [("0x", 16), ("0o", 8), ("0b", 2)];
    let (_, radix) = prefixes
        .into_iter()
        .find(|(prefix, _)| text.get(..2).is_some_and(|start| start.eq_ignore_ascii_case(prefix)))?;
    Some((radix, &text[2..]))
}

/// StringToBigInt.
pub fn parse_bigint(units: Units) -> Option<num_bigint::BigInt> {
    let text = units.trim_start().trim_end().to_rust_string();
    let (radix, digits) = split_radix(&text).unwrap_or((10, if text.is_empty() { "0" } else { &text }));
    let unsigned = digits.strip_prefix(['+', '-']).filter(|_| radix == 10).unwrap_or(digits);
    let is_valid = !unsigned.is_empty() && unsigned.chars().all(|digit| digit.is_digit(radix));
    let magnitude = is_valid.then(|| parse_digits(unsigned, radix))?;
    Some(num_bigint::BigInt::from_biguint(if digits.starts_with('-') { Sign::Minus } else { Sign::Plus }, magnitude))
}

/// Splits long text in halves, because num-bigint takes quadratic time over it.
fn parse_digits(digits: &str, radix: u32) -> BigUint {
    if let Ok(small) = u64::from_str_radix(digits, radix) {
        return small.into();
    }
    if digits.len() <= 4096 || radix.is_power_of_two() {
        return BigUint::parse_bytes(digits.as_bytes(), radix).expect("the digits are valid");
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    parse_digits(high, radix) * BigUint::from(radix).pow(low.len() as u32) + parse_digits(low, radix)
}

/// StringToNumber.
pub fn parse(units: Units) -> f64 {
    if let Units::Latin1(bytes) = units
        && (1..=9).contains(&bytes.len())
        && bytes.iter().all(u8::is_ascii_digit)
    {
        return bytes.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0')).into();
    }
    // Of the texts that end in a digit, fast-float's grammar takes the same as the language's decimal one.
    if let Units::Latin1(bytes @ [.., b'0'..=b'9']) = units
        && let Ok(number) = fast_float2::parse(bytes)
    {
        return number;
    }
    let text = match units.trim_start().trim_end() {
        Units::Latin1(bytes) => String::from_utf8_lossy(bytes),
        wide => wide.to_rust_string().into(),
    };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let number = match unsigned.bytes().next() {
        None if text.is_empty() => Some(0.0),
        _ if split_radix(&text).is_some() => parse_bigint(units).and_then(|whole| whole.to_f64()),
        Some(b'0'..=b'9' | b'.') => text.parse().ok(),
        _ => text.parse().ok().filter(|_| unsigned == "Infinity"),
    };
    number.unwrap_or(f64::NAN)
}

/// Recent results of turning numbers into strings. Emptied at each collection.
#[derive(Default)]
pub(crate) struct NumberStrings(Vec<Option<(u64, Str)>>);

impl NumberStrings {
    const SIZE: usize = 512;

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl Vm {
    /// Number::toString in base ten.
    pub fn number_to_string(&mut self, number: f64) -> Str {
        let int = Value::number(number).as_int();
        let slot =
            int.map_or((number.to_bits() ^ number.to_bits() >> 37) as usize, |int| int as usize) % NumberStrings::SIZE;
        if let Some(&Some((_, string))) =
            self.number_strings.0.get(slot).filter(|entry| entry.is_some_and(|(bits, _)| bits == number.to_bits()))
        {
            return string;
        }
        let string = match int {
            Some(int) => self.string_from_units(Units::Latin1(itoa::Buffer::new().format(int).as_bytes())),
            None => self.string(ryu_js::Buffer::new().format(number)),
        };
        self.number_strings.0.resize(NumberStrings::SIZE, None);
        self.number_strings.0[slot] = Some((number.to_bits(), string));
        string
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_become_numbers_by_the_language_s_grammar() {
        let parse = |text: &str| parse(Units::Latin1(text.as_bytes()));
        for (text, number) in [
            ("", 0.0),
            (" 12\n", 12.0),
            ("0x1F", 31.0),
            ("-.5e1", -5.0),
            ("+010", 10.0),
            ("1.e2", 100.0),
            ("-Infinity", f64::NEG_INFINITY),
        ] {
            assert_eq!(parse(text), number, "{text:?}");
        }
        for text in
            ["inf", "infinity", "NaN", "-0x1", "0x", "0x+1", "1_0", "1e", "+", ".", "e1", ".e1", "--1", "nan1", "1 1"]
        {
            assert!(parse(text).is_nan(), "{text:?}");
        }
    }

    #[test]
    fn long_bigints_are_parsed_in_parts() {
        let text = format!("-00{}", "9081726354000".repeat(1500));
        assert_eq!(parse_bigint(Units::Latin1(text.as_bytes())), text.parse().ok());
        assert!(
            ["-", "0x", "1_0", "--1", "0x-1"].iter().all(|text| parse_bigint(Units::Latin1(text.as_bytes())).is_none())
        );
    }

    #[test]
    fn whole_powers_are_those_of_the_c_library() {
        for base in [0.0, -0.0, 1.0, -1.0, 2.0, -3.0, 10.0, 2.5, 94906267.0, -2147483648.0, 4e9] {
            for exponent in (-2..70).map(f64::from).chain([-0.0, 0.5, 255.0, 256.0]) {
                assert_eq!(pow(base, exponent).to_bits(), f64::powf(base, exponent).to_bits(), "{base} ** {exponent}");
            }
        }
    }

    #[test]
    fn every_half_float_survives_a_round_trip() {
        for bits in (0..=u16::MAX).filter(|&bits| !f16_to_f64(bits).is_nan()) {
            assert_eq!(f64_to_f16(f16_to_f64(bits)), bits);
        }
        assert_eq!(f16_to_f64(f64_to_f16(65520.0)), f64::INFINITY);
        assert_eq!(f16_to_f64(f64_to_f16(2049.0)), 2048.0);
    }

    #[test]
    fn integer_arithmetic_agrees_with_doubles_or_declines() {
        use BinaryOp::*;
        let corners = [0, 1, -1, 2, -2, 7, 31, 32, 46341, i32::MAX, i32::MIN];
        for op in [Add, Sub, Mul, Div, Mod, Shr] {
            for (a, b) in corners.into_iter().flat_map(|a| corners.map(|b| (a, b))) {
                assert_eq!(
                    int_binary(op, a, b),
                    Value::number(binary(op, a.into(), b.into())).as_int(),
                    "{a} {op:?} {b}"
                );
            }
        }
    }
}
