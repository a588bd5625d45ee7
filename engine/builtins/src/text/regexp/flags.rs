//! The flags of a regular expression.

use gearbox_vm::Units;

bitflags::bitflags! {
    /// The bits are in the order of the letters.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Flags: u8 {
        const HAS_INDICES = 1;
        const GLOBAL = 2;
        const IGNORE_CASE = 4;
        const MULTILINE = 8;
        const DOT_ALL = 16;
        const UNICODE = 32;
        const UNICODE_SETS = 64;
        const STICKY = 128;
    }
}

const LETTERS: &str = "dgimsuvy";

/// The property that reports each flag, in the order of the bits.
pub(super) const FLAG_PROPERTIES: [&str; 8] =
    ["hasIndices", "global", "ignoreCase", "multiline", "dotAll", "unicode", "unicodeSets", "sticky"];

impl Flags {
    fn of_letter(letter: u16) -> Option<Flags> {
        LETTERS.bytes().position(|known| u16::from(known) == letter).map(|bit| Flags::from_bits_retain(1 << bit))
    }

    /// `None` for an unknown letter, a repeated one, or both `u` and `v`.
    pub fn parse(letters: Units) -> Option<Flags> {
        let flags = Flags::mentioned_in(letters);
        let is_valid = flags.iter().count() == letters.len() && !flags.contains(Flags::UNICODE | Flags::UNICODE_SETS);
        is_valid.then_some(flags)
    }

    /// The flags whose letters occur in any text.
    pub(super) fn mentioned_in(text: Units) -> Flags {
        text.iter().filter_map(Flags::of_letter).collect()
    }

    /// As the `flags` property spells them.
    pub fn letters(self) -> String {
        LETTERS.chars().enumerate().filter(|(bit, _)| self.bits() >> bit & 1 != 0).map(|(_, letter)| letter).collect()
    }

    /// Whether a surrogate pair is one character.
    pub fn is_unicode(self) -> bool {
        self.intersects(Flags::UNICODE | Flags::UNICODE_SETS)
    }

    /// Whether a match starts at `lastIndex`, and updates it.
    pub(super) fn uses_last_index(self) -> bool {
        self.intersects(Flags::GLOBAL | Flags::STICKY)
    }
}
