//! Finds one string in another, whatever their widths.

use std::borrow::Cow;

use gearbox_vm::Units;
use memchr::memmem;

/// Below this length, preparing a vectorized search costs more than it saves.
const SHORT_HAYSTACK: usize = 64;

/// A needle that is ready for repeated searches of one haystack.
pub struct Search<'a> {
    haystack: &'a [u8],
    /// In the haystack's encoding. `None` if it has a unit that the haystack cannot hold.
    needle: Option<Cow<'a, [u8]>>,
    /// The logarithm of a unit's size.
    shift: u8,
}

impl<'a> Search<'a> {
    #[inline]
    pub fn new(haystack: Units<'a>, needle: Units<'a>) -> Search<'a> {
        let bytes = |units| gearbox_vm::with_units!(units, |units| bytemuck::cast_slice::<_, u8>(units));
        let needle = match (haystack.is_wide(), needle.is_wide()) {
            (true, false) => Some(needle.iter().flat_map(u16::to_ne_bytes).collect()),
            (false, true) => needle.iter().map(|unit| u8::try_from(unit).ok()).collect(),
            _ => Some(Cow::Borrowed(bytes(needle))),
        };
        Search { haystack: bytes(haystack), needle, shift: haystack.is_wide().into() }
    }

    /// The first occurrence that starts at or after `start`.
    #[inline]
    pub fn first_from(&self, start: usize) -> Option<usize> {
        let needle = self.needle.as_deref()?;
        let mut at = start << self.shift;
        loop {
            at += find_bytes(self.haystack.get(at..)?, needle)?;
            // Among wide units, the bytes may also turn up across two of them.
            if at & usize::from(self.shift) == 0 {
                return Some(at >> self.shift);
            }
            at += 1;
        }
    }

    /// The last occurrence that starts at or before `start`.
    pub fn last_from(&self, start: usize) -> Option<usize> {
        let needle = self.needle.as_deref()?;
        let mut end = self.haystack.len().min((start << self.shift) + needle.len());
        loop {
            let at = match *needle {
                [byte] => memchr::memrchr(byte, &self.haystack[..end]),
                _ => memmem::rfind(&self.haystack[..end], needle),
            }?;
            if at & usize::from(self.shift) == 0 {
                return Some(at >> self.shift);
            }
            end = at + needle.len() - 1;
        }
    }
}

#[inline]
fn find_bytes(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match *needle {
        [] => Some(0),
        [byte] => memchr::memchr(byte, haystack),
        [first, ..] => {
            // Repeated searches mostly end soon, so the start is searched with no preparation.
            let near = haystack.len().min(SHORT_HAYSTACK);
            let is_here = |&at: &usize| haystack[at..].starts_with(needle);
            memchr::memchr_iter(first, &haystack[..near])
                .find(is_here)
                .or_else(|| Some(near + memmem::find(&haystack[near..], needle)?))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_that_straddle_two_units_are_no_occurrence() {
        let search = Search::new(Units::Wide(&[0x4100, 0x4100, 0x0041, 0x4100, 0x4100]), Units::Latin1(b"A"));
        assert_eq!((search.first_from(0), search.first_from(3), search.last_from(5)), (Some(2), None, Some(2)));
    }

    #[test]
    fn an_occurrence_is_found_at_every_distance() {
        for distance in 0..2 * SHORT_HAYSTACK {
            let haystack = [b"a".repeat(distance), b"abc".to_vec()].concat();
            assert_eq!(Search::new(Units::Latin1(&haystack), Units::Wide(&[97, 98])).first_from(0), Some(distance));
        }
    }
}
