//! Writes finite, non-negative numbers in the formats of `Number.prototype`.

use compact_str::CompactString;
use num_bigint::BigUint;
use num_traits::{FromPrimitive, ToPrimitive};
use smallvec::SmallVec;

/// No number has more significant decimal digits than this.
const EXACT_DIGITS: usize = 767;

/// Significant digits, and the power of ten of the first.
struct Decimal {
    digits: CompactString,
    exponent: i32,
}

/// What comes before and after `byte`, or all of the text and nothing.
fn split_at_byte(text: &str, byte: u8) -> (&str, &str) {
    text.bytes().position(|other| other == byte).map_or((text, ""), |at| (&text[..at], &text[at + 1..]))
}

impl Decimal {
    /// Reads a number as JavaScript or Rust writes it.
    fn parse(text: &str) -> Decimal {
        let (mantissa, exponent) = split_at_byte(text, b'e');
        let (whole, fraction) = split_at_byte(mantissa, b'.');
        let exponent = exponent.parse().unwrap_or(0) + whole.len() as i32 - 1;
        let all = CompactString::new(whole) + fraction;
        let is_significant = |digit| digit != b'0';
        match all.bytes().position(is_significant).zip(all.bytes().rposition(is_significant)) {
            Some((first, last)) => Decimal { digits: all[first..=last].into(), exponent: exponent - first as i32 },
            None => Decimal { digits: "0".into(), exponent: 0 },
        }
    }

    /// With as many digits as tell `number` from its neighbours.
    fn shortest(number: f64) -> Decimal {
        Decimal::parse(ryu_js::Buffer::new().format(number))
    }

    /// `number` to `count` digits. Halves go up, where Rust's formatting would make them even.
    fn rounded(number: f64, count: usize) -> Decimal {
        // No tie lies between a number and its shortest digits, unless they are that tie. Past 15 they may run out.
        let shortest = Decimal::shortest(number);
        let is_tie = shortest.digits.len() == count + 1 && shortest.digits.ends_with('5');
        if count <= 15 && !is_tie && number.is_normal() {
            return shortest.round(count);
        }
        let with_places = |places: usize| Decimal::parse(&format!("{number:.places$e}"));
        let longer = with_places(count);
        let is_close = longer.digits.as_bytes().get(count) == Some(&b'5');
        if is_close { with_places(EXACT_DIGITS) } else { longer }.round(count)
    }

    fn round(mut self, count: usize) -> Decimal {
        let goes_up = self.digits.as_bytes().get(count) >= Some(&b'5');
        self.digits.truncate(count);
        if goes_up {
            self.digits.truncate(self.digits.trim_end_matches('9').len());
            let last = self.digits.pop();
            self.exponent += i32::from(last.is_none());
            self.digits.push(last.map_or('1', |digit| (digit as u8 + 1).into()));
        }
        self.digits.extend(std::iter::repeat_n('0', count.saturating_sub(self.digits.len())));
        self
    }

    fn positional(&self) -> String {
        match usize::try_from(self.exponent) {
            Ok(exponent) => self.with_point_after(exponent + 1),
            Err(_) => format!("0.{}{}", "0".repeat((-1 - self.exponent) as usize), self.digits),
        }
    }

    fn with_point_after(&self, count: usize) -> String {
        let (whole, fraction) = self.digits.split_at(count);
        // With room for a sign and an exponent.
        String::with_capacity(self.digits.len() + 8) + whole + if fraction.is_empty() { "" } else { "." } + fraction
    }

    fn exponential(&self) -> String {
        self.with_point_after(1)
            + if self.exponent < 0 { "e" } else { "e+" }
            + itoa::Buffer::new().format(self.exponent)
    }
}

/// With an exponent, and `count` digits or else as many as tell the number from its neighbours.
pub fn exponential(number: f64, count: Option<usize>) -> String {
    count.map_or_else(|| Decimal::shortest(number), |count| Decimal::rounded(number, count)).exponential()
}

/// With `count` digits, and an exponent only where it is needed.
pub fn with_precision(number: f64, count: usize) -> String {
    let decimal = Decimal::rounded(number, count);
    if (-6..count as i32).contains(&decimal.exponent) { decimal.positional() } else { decimal.exponential() }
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
    let decimal = Decimal::shortest(number);
    let text = usize::try_from(decimal.exponent + 4).map_or("0".to_owned(), |count| decimal.round(count).positional());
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
    let mut text = whole_in_radix(whole, radix);
    text.extend((!fraction.is_empty()).then_some('.'));
    text.extend(fraction.into_iter().filter_map(|digit| char::from_digit(digit, radix)));
    text
}

fn whole_in_radix(whole: f64, radix: u32) -> String {
    let Some(small) = whole.to_u64() else { return BigUint::from_f64(whole).unwrap_or_default().to_str_radix(radix) };
    let base = u64::from(radix);
    let rests = std::iter::successors(Some(small), |&rest| (rest >= base).then(|| rest / base));
    let digits: SmallVec<u8, 64> = rests.map(|rest| (rest % base) as u8).collect();
    digits.iter().rev().filter_map(|&digit| char::from_digit(digit.into(), radix)).collect()
}
