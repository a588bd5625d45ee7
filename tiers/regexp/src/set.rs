//! Sets of characters.

use std::ops::Range;

/// One past the largest Latin-1 unit, UTF-16 unit and code point.
pub const LATIN1_END: u32 = 0x100;
pub const UNITS_END: u32 = 0x1_0000;
pub const CODE_POINTS_END: u32 = 0x11_0000;

/// The rising characters at which membership changes, starting from outside the set.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct CharSet(Vec<u32>);

impl FromIterator<Range<u32>> for CharSet {
    /// Takes ranges in any order.
    fn from_iter<I: IntoIterator<Item = Range<u32>>>(ranges: I) -> CharSet {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        ranges.sort_by_key(|range| range.start);
        let mut edges: Vec<u32> = Vec::with_capacity(2 * ranges.len());
        for range in ranges {
            match edges.last_mut().filter(|end| range.start <= **end) {
                Some(end) => *end = range.end.max(*end),
                None => edges.extend([range.start, range.end]),
            }
        }
        CharSet(edges)
    }
}

impl CharSet {
    pub fn range(range: Range<u32>) -> CharSet {
        std::iter::once(range).collect()
    }

    pub fn of(characters: impl IntoIterator<Item = u32>) -> CharSet {
        characters.into_iter().map(|character| character..character + 1).collect()
    }

    pub fn line_terminators() -> CharSet {
        CharSet::of([0x0A, 0x0D, 0x2028, 0x2029])
    }

    pub fn edges(&self) -> &[u32] {
        &self.0
    }

    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<u32>> + Clone {
        self.0.as_chunks::<2>().0.iter().map(|pair| pair[0]..pair[1])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One past the largest member.
    pub fn end(&self) -> u32 {
        self.0.last().copied().unwrap_or(0)
    }

    pub fn contains(&self, character: u32) -> bool {
        self.0.partition_point(|&edge| edge <= character) % 2 == 1
    }

    pub fn union(&self, other: &CharSet) -> CharSet {
        self.ranges().chain(other.ranges()).collect()
    }

    pub fn complement(&self) -> CharSet {
        let edges = [&[0], self.edges(), &[CODE_POINTS_END]].concat();
        CharSet(edges).ranges().collect()
    }

    pub fn without(&self, other: &CharSet) -> CharSet {
        self.complement().union(other).complement()
    }

    /// The members that lie in `bounds`.
    pub fn within(&self, bounds: Range<u32>) -> CharSet {
        self.ranges().map(|range| range.start.max(bounds.start)..range.end.min(bounds.end)).collect()
    }

    /// `(bit, value)` if the members are exactly those for which `member | bit == value`, as with both cases of a letter.
    pub fn as_masked_value(&self) -> Option<(u32, u32)> {
        let mut members = self.ranges().flatten();
        let first = members.next()?;
        let second = members.next().unwrap_or(first);
        ((first ^ second).count_ones() <= 1 && members.next().is_none()).then_some((first ^ second, second))
    }
}
