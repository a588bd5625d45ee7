//! The encoded templates, packed so that a compilation touches little memory.
//!
//! Code is copied by the block, and sites are filled by the group. Most templates need one of each, so the loops over
//! them are predicted well even when the compiler has not run for long.

use enum_map::{Array, Enum};
use gearbox_x64::Target;

use crate::encode::encode;
use crate::template::Template;

pub const BLOCK: usize = 64;
/// No part of a template is longer. It is a power of two, so that an offset needs no check.
pub const MAX_PART: usize = 512;

/// Where a jump that leaves its part of a template goes.
#[derive(Clone, Copy)]
pub enum Anchor {
    HotStart,
    ColdStart,
    Target,
    Handler,
}

/// Four bytes that get a word plus `addend`.
#[derive(Clone, Copy)]
pub struct Site {
    pub offset: u16,
    pub is_cold: bool,
    /// For a hole, the number of the half. For a jump, the [`Anchor`].
    pub word: u8,
    pub addend: u32,
}

/// A short group repeats its last site.
pub type Group = [Site; 4];

/// Some groups of the catalog.
#[derive(Clone, Copy, Default)]
pub struct Groups {
    first: u16,
    pub count: u16,
}

/// Where a template's code and sites are. Its cold part follows its hot part.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    code: u32,
    pub hot_bytes: u16,
    pub cold_bytes: u16,
    pub hot_holes: Groups,
    pub cold_holes: Groups,
    pub jumps: Groups,
}

#[derive(Default)]
pub struct Catalog {
    /// By the template's number. One that has not been encoded has no bytes.
    entries: Vec<Entry>,
    /// Ends with [`MAX_PART`] spare bytes.
    code: Vec<u8>,
    groups: Vec<Group>,
}

fn narrow(count: usize) -> u16 {
    u16::try_from(count).expect("templates are few and short")
}

impl Catalog {
    /// Must come before anything else.
    pub fn encode_common(&mut self) {
        let count = <Template as Enum>::Array::<()>::LENGTH;
        self.entries.resize(count, Entry::default());
        self.code.resize(MAX_PART, 0);
        for number in (0..count).filter(|&number| Template::from_usize(number).is_common()) {
            self.encode(number);
        }
    }

    #[inline(always)]
    pub fn entry(&mut self, number: usize) -> Entry {
        if self.entries[number].hot_bytes == 0 {
            self.encode(number);
        }
        self.entries[number]
    }

    /// A template's code from `offset` on, and whatever follows it.
    #[inline(always)]
    pub fn code(&self, entry: Entry, offset: u16) -> &[u8; MAX_PART] {
        self.code[entry.code as usize + usize::from(offset)..].first_chunk().expect("spare bytes come last")
    }

    #[inline(always)]
    pub fn groups(&self, groups: Groups) -> &[Group] {
        &self.groups[groups.first.into()..][..groups.count.into()]
    }

    #[cold]
    fn encode(&mut self, number: usize) {
        let encoded = encode(Template::from_usize(number));
        let (mut holes, mut jumps) = (Vec::new(), Vec::new());
        for site in &encoded.code.sites {
            let at = |word: u8, skip: u32, addend: u32| {
                let offset = narrow((site.offset + skip) as usize);
                Site { offset, is_cold: site.is_cold, word, addend }
            };
            let jump = |anchor: Anchor, offset: u32| at(anchor as u8, 0, offset.wrapping_sub(site.offset + 4));
            match site.target {
                Target::Hole(hole, addend) => holes.push(at(hole.0 * 2, 0, addend as u32)),
                Target::WideHole(hole) => holes.extend([at(hole.0 * 2, 0, 0), at(hole.0 * 2 + 1, 4, 0)]),
                Target::Part(false, offset) => jumps.push(jump(Anchor::HotStart, offset)),
                Target::Part(true, offset) => jumps.push(jump(Anchor::ColdStart, offset)),
                Target::Outside(label) if label == encoded.handler => jumps.push(jump(Anchor::Handler, 0)),
                Target::Outside(_) => jumps.push(jump(Anchor::Target, 0)),
            }
        }
        let (hot, cold, end) = (encoded.code.hot, encoded.code.cold, self.code.len() - MAX_PART);
        assert!(hot.len().max(cold.len()) <= MAX_PART, "templates are short");
        let (cold_holes, hot_holes): (Vec<_>, Vec<_>) = holes.into_iter().partition(|site| site.is_cold);
        self.entries[number] = Entry {
            code: end as u32,
            hot_bytes: narrow(hot.len()),
            cold_bytes: narrow(cold.len()),
            hot_holes: self.group(&hot_holes),
            cold_holes: self.group(&cold_holes),
            jumps: self.group(&jumps),
        };
        self.code.splice(end..end, [hot, cold].concat());
    }

    fn group(&mut self, sites: &[Site]) -> Groups {
        let first = self.groups.len();
        let filled = |sites: &[Site]| std::array::from_fn(|index| sites[index.min(sites.len() - 1)]);
        self.groups.extend(sites.chunks(4).map(filled));
        Groups { first: narrow(first), count: narrow(self.groups.len() - first) }
    }
}
