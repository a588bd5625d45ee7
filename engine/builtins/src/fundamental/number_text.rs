//! Writes finite, non-negative numbers in the formats of `Number.prototype`.

use num_bigint::BigUint;
use num_traits::FromPrimitive;

/// No number has more significant decimal digits than this.
const EXACT_DIGITS: usize = 767;

/// Significant digits, and the power of ten of the first.
struct Decimal {
    digits: String,
    exponent: i32,
}

impl Decimal {
    fn parse(scientific: &str) -> Decimal {
        let (mantissa, exponent) = scientific.split_once('e').expect("the text has an exponent");
        Decimal { digits: mantissa.replace('.', ""), exponent: exponent.parse().expect("the exponent is a number") }
    }

    /// `number` to `count` digits. Halves go up, where Rust's formatting would make them even.
    fn rounded(number: f64, count: usize) -> Decimal {
        let with_places = |places: usize| Decimal::parse(&format!("{number:.places$e}"));
        let mut decimal = with_places(count);
        if decimal.digits.ends_with('5') {
            decimal = with_places(EXACT_DIGITS);
        }
        let goes_up = decimal.digits.as_bytes()[count] >= b'5';
        decimal.digits.truncate(count);
        if goes_up {
            decimal.digits.truncate(decimal.digits.trim_end_matches('9').len());
            let last = decimal.digits.pop();
            decimal.exponent += i32::from(last.is_none());
            decimal.digits.push(last.map_or('1', |digit| (digit as u8 + 1).into()));
            decimal.digits = format!("{:0<count$}", decimal.digits);
        }
        decimal
    }

    fn with_point_after(&self, count: usize) -> String {
        let (whole, fraction) = self.digits.split_at(count);
        [whole, if fraction.is_empty() { "" } else { "." }, fraction].concat()
    }

    fn exponential(&self) -> String {
        format!("{}e{:+}", self.with_point_after(1), self.exponent)
    }
}

/// With an exponent, and `count` digits or else as many as tell the number from its neighbours.
pub fn exponential(number: f64, count: Option<usize>) -> String {
    count.map_or_else(|| Decimal::parse(&format!("{number:e}")), |count| Decimal::rounded(number, count)).exponential()
}

/// With `count` digits, and an exponent only where it is needed.
pub fn with_precision(number: f64, count: usize) -> String {
    let decimal = Decimal::rounded(number, count);
    match decimal.exponent {
        exponent @ -6..0 => format!("0.{}{}", "0".repeat((-1 - exponent) as usize), decimal.digits),
        exponent @ 0.. if (exponent as usize) < count => decimal.with_point_after(exponent as usize + 1),
        _ => decimal.exponential(),
    }
}

/// Puts commas between the thousands of a whole number, which may have a sign.
pub fn group_thousands(whole: &str) -> String {
    let mut text = String::with_capacity(whole.len() * 4 / 3);
    for (index, digit) in whole.char_indices() {
        if (whole.len() - index).is_multiple_of(3) && text.ends_with(|last: char| last.is_ascii_digit()) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// With grouped thousands and up to three decimals, as engines with locales do by default in English.
pub fn in_english(number: f64) -> String {
    let mut buffer = ryu_js::Buffer::new();
    let text = if number.fract() == 0.0 { &number.to_string() } else { buffer.format_to_fixed(number, 3) };
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    group_thousands(whole) + fraction.trim_end_matches(['0', '.'])
}

/// In a base from 2 to 36, with as many digits after the point as tell the number from its neighbours.
pub fn in_radix(number: f64, radix: u32) -> String {
    let (mut whole, mut rest, base) = (number.trunc(), number.fract(), f64::from(radix));
    let mut tolerance = ((number.next_up() - number) / 2.0).max(f64::from_bits(1));
    let mut fraction = Vec::new();
    while rest >= tolerance {
        (rest, tolerance) = (rest * base, tolerance * base);
        let digit = rest as u32;
        fraction.push(digit);
        rest -= f64::from(digit);
        let is_nearer_next = rest > 0.5 || (rest == 0.5 && digit % 2 == 1);
        if is_nearer_next && rest + tolerance > 1.0 {
            while fraction.pop_if(|digit| *digit == radix - 1).is_some() {}
            fraction.last_mut().map_or_else(|| whole += 1.0, |digit| *digit += 1);
            break;
        }
    }
    let mut text = BigUint::from_f64(whole).unwrap_or_default().to_str_radix(radix);
    text.extend((!fraction.is_empty()).then_some('.'));
    text.extend(fraction.into_iter().filter_map(|digit| char::from_digit(digit, radix)));
    text
}
