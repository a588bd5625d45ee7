//! Code units of either width, and the code points that they spell.

use gearbox_vm::Units;

/// A code unit, for loops that are compiled once for each width.
pub trait Unit: Copy + Into<u16> {
    fn units(slice: &[Self]) -> Units<'_>;
}

impl Unit for u8 {
    #[inline(always)]
    fn units(slice: &[u8]) -> Units<'_> {
        Units::Latin1(slice)
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn units(slice: &[u16]) -> Units<'_> {
        Units::Wide(slice)
    }
}

pub fn is_surrogate(code_point: u32) -> bool {
    (0xD800..0xE000).contains(&code_point)
}

/// The code point that starts at `index`, and how many units it takes. A lone surrogate stands for itself.
#[inline]
pub fn code_point_at(units: Units, index: usize) -> Option<(u32, usize)> {
    let first = u32::from(units.get(index)?);
    if (0xD800..0xDC00).contains(&first)
        && let Some(second @ 0xDC00..0xE000) = units.get(index + 1).map(u32::from)
    {
        return Some((0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00), 2));
    }
    Some((first, 1))
}

/// Every code point, lone surrogates included.
pub fn code_points(units: Units) -> impl Iterator<Item = u32> + Clone {
    let mut index = 0;
    std::iter::from_fn(move || {
        let (code_point, length) = code_point_at(units, index)?;
        index += length;
        Some(code_point)
    })
}

/// The unit at `index` if it fits a byte, which is all that a parser of ASCII syntax needs.
#[inline]
pub fn byte_at(units: Units, index: usize) -> Option<u8> {
    u8::try_from(units.get(index)?).ok()
}
