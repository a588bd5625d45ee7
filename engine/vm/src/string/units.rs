//! A borrowed view of a string's code units.

use std::cmp::Ordering;
use std::ops::Range;

/// The code units of a flat string. A `Wide` one may still hold only small units.
#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    Wide(&'a [u16]),
}

/// Evaluates `$body` with `$slice` bound to the units, whichever their width.
#[macro_export]
macro_rules! with_units {
    ($units:expr, |$slice:ident| $body:expr) => {
        match $units {
            $crate::Units::Latin1($slice) => $body,
            $crate::Units::Wide($slice) => $body,
        }
    };
}

impl<'a> Units<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        with_units!(self, |units| units.len())
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn is_wide(self) -> bool {
        matches!(self, Units::Wide(_))
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            Units::Latin1(bytes) => bytes.get(index).copied().map(u16::from),
            Units::Wide(units) => units.get(index).copied(),
        }
    }

    /// The unit at `index`, which must be in bounds.
    #[inline(always)]
    pub fn at(self, index: usize) -> u16 {
        self.get(index).expect("the index is in bounds")
    }

    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Units<'a> {
        match self {
            Units::Latin1(bytes) => Units::Latin1(&bytes[range]),
            Units::Wide(units) => Units::Wide(&units[range]),
        }
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    /// Whether every unit is below 256.
    #[inline]
    pub fn fits_latin1(self) -> bool {
        match self {
            Units::Latin1(_) => true,
            Units::Wide(units) => units.iter().fold(0, |all, unit| all | unit) < 256,
        }
    }

    /// Without the white space and line terminators at the start.
    pub fn trim_start(self) -> Units<'a> {
        self.slice(self.iter().position(|unit| !is_white_space(unit)).unwrap_or(self.len())..self.len())
    }

    /// Without the white space and line terminators at the end.
    pub fn trim_end(self) -> Units<'a> {
        self.slice(0..self.iter().rposition(|unit| !is_white_space(unit)).map_or(0, |last| last + 1))
    }

    /// As UTF-8, with U+FFFD for a lone surrogate.
    pub fn to_rust_string(self) -> String {
        match self {
            Units::Latin1(bytes) => {
                let mut text = String::with_capacity(bytes.len());
                for chunk in bytes.chunks(256) {
                    match str::from_utf8(chunk).ok().filter(|chunk| chunk.is_ascii()) {
                        Some(ascii) => text.push_str(ascii),
                        None => text.extend(chunk.iter().copied().map(char::from)),
                    }
                }
                text
            }
            Units::Wide(units) => String::from_utf16_lossy(units),
        }
    }

    /// The array index that the text spells in its canonical form.
    pub fn as_index(self) -> Option<u32> {
        if !(1..=10).contains(&self.len()) || (self.at(0) == u16::from(b'0') && self.len() > 1) {
            return None;
        }
        let digit = |unit: u16| char::from_u32(unit.into())?.to_digit(10);
        let index = self.iter().try_fold(0u32, |sum, unit| sum.checked_mul(10)?.checked_add(digit(unit)?))?;
        (index <= crate::Key::MAX_INDEX).then_some(index)
    }
}

/// Whether the language counts this unit as white space or a line terminator.
pub fn is_white_space(unit: u16) -> bool {
    matches!(unit, 9..=13 | 32 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

/// `==` without a call of `memcmp` for the many texts that are short.
#[inline(always)]
fn bytes_equal(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn both_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            0..2 => both_ends::<1>(a, b),
            2..4 => both_ends::<2>(a, b),
            4..8 => both_ends::<4>(a, b),
            8..16 => both_ends::<8>(a, b),
            16..32 => both_ends::<16>(a, b),
            _ => a == b,
        }
}

fn widened_equal(bytes: &[u8], units: &[u16]) -> bool {
    bytes.len() == units.len() && bytes.iter().zip(units).all(|(&byte, &unit)| u16::from(byte) == unit)
}

impl PartialEq for Units<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Units::Latin1(a), Units::Latin1(b)) => bytes_equal(a, b),
            (Units::Wide(a), Units::Wide(b)) => a == b,
            (Units::Latin1(bytes), Units::Wide(units)) | (Units::Wide(units), Units::Latin1(bytes)) => {
                widened_equal(bytes, units)
            }
        }
    }
}

impl Eq for Units<'_> {}

impl Ord for Units<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Units::Latin1([a, ..]), Units::Latin1([b, ..])) if a != b => a.cmp(b),
            (Units::Latin1(a), Units::Latin1(b)) => a.cmp(b),
            (Units::Wide(a), Units::Wide(b)) => a.cmp(b),
            _ => self.iter().cmp(other.iter()),
        }
    }
}

impl PartialOrd for Units<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<'a> From<&'a gearbox_bytecode::Text> for Units<'a> {
    fn from(text: &'a gearbox_bytecode::Text) -> Units<'a> {
        match text {
            gearbox_bytecode::Text::Latin1(bytes) => Units::Latin1(bytes),
            gearbox_bytecode::Text::Utf16(units) => Units::Wide(units),
        }
    }
}
