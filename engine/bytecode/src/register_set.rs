//! A set of registers.

use smallvec::SmallVec;

use crate::Reg;

/// A set of one frame's registers. Frames of up to 128 slots need no allocation.
#[derive(PartialEq, Eq, Debug)]
pub struct RegisterSet(SmallVec<u64, 2>);

impl Clone for RegisterSet {
    fn clone(&self) -> Self {
        RegisterSet(SmallVec::from(&self.0[..]))
    }
}

impl RegisterSet {
    /// An empty set for a frame of `frame_size` slots.
    pub fn new(frame_size: u16) -> RegisterSet {
        RegisterSet(smallvec::from_elem(0, usize::from(frame_size).div_ceil(64)))
    }

    #[inline]
    pub fn insert(&mut self, reg: Reg) {
        self.0[reg.index() / 64] |= 1 << (reg.0 % 64);
    }

    #[inline]
    pub fn remove(&mut self, reg: Reg) {
        self.0[reg.index() / 64] &= !(1 << (reg.0 % 64));
    }

    #[inline]
    pub fn contains(&self, reg: Reg) -> bool {
        self.0[reg.index() / 64] & 1 << (reg.0 % 64) != 0
    }

    /// Adds the registers of `other`.
    #[inline]
    pub fn union(&mut self, other: &RegisterSet) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    /// The registers, in rising order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Reg> + '_ {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| Reg(index as u16 * 64 + rest.trailing_zeros() as u16))
        })
    }
}
