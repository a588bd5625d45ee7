//! What may come next in the subject. Knowing it lets a matcher skip choices that could only fail.

use std::ops::{BitAnd, BitOr};

use crate::set::{CharSet, LATIN1_END, UNITS_END};

/// A set of Latin-1 units, with one more member for all wider units and one for the end of the subject. It may have
/// more members than it need have, but never fewer.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Next([u64; 5]);

const WIDE: u32 = LATIN1_END;
const END: u32 = LATIN1_END + 1;

impl Next {
    pub const NOTHING: Next = Next([0; 5]);
    pub const ANYTHING: Next = Next([u64::MAX, u64::MAX, u64::MAX, u64::MAX, 3]);
    pub const WIDE: Next = Next([0, 0, 0, 0, 1]);
    pub const END: Next = Next([0, 0, 0, 0, 2]);

    fn has(self, member: u32) -> bool {
        self.0[member as usize / 64] >> (member % 64) & 1 != 0
    }

    pub fn has_end(self) -> bool {
        self.has(END)
    }

    pub fn is_disjoint(self, other: Next) -> bool {
        self & other == Next::NOTHING
    }

    /// The units among the members.
    pub fn units(self) -> CharSet {
        (0..=WIDE)
            .filter(|&unit| self.has(unit))
            .map(|unit| unit..if unit == WIDE { UNITS_END } else { unit + 1 })
            .collect()
    }

    /// A rough guess at the share of ordinary text that is made of members.
    pub fn frequency(self) -> f32 {
        let weight = |unit| match unit {
            0x20 => 16.0,
            0x61..=0x7A => 4.0,
            0x21..=0x7E => 1.0,
            WIDE => 8.0,
            _ => 0.025,
        };
        (0..=WIDE).filter(|&unit| self.has(unit)).map(weight).sum::<f32>() / 200.0
    }
}

impl From<&CharSet> for Next {
    fn from(set: &CharSet) -> Next {
        let mut next = if set.end() > LATIN1_END { Next::WIDE } else { Next::NOTHING };
        for unit in set.ranges().flatten().take_while(|&unit| unit < LATIN1_END) {
            next.0[unit as usize / 64] |= 1 << (unit % 64);
        }
        next
    }
}

impl BitOr for Next {
    type Output = Next;

    fn bitor(self, other: Next) -> Next {
        Next(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for Next {
    type Output = Next;

    fn bitand(self, other: Next) -> Next {
        Next(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}
