//! The encoded templates, packed so that a compilation touches little memory.

use enum_map::{Array, Enum};
use gearbox_x64::Target;

use crate::encode::encode;
use crate::template::{HOLES, Template};

/// The numbers of the 32-bit words that a site can be filled from. Both halves of each hole come first, and then
/// offsets in the function's code, to which a site holds the distance.
pub const HOT_START: usize = 2 * HOLES;
pub const COLD_START: usize = HOT_START + 1;
pub const TARGET: usize = HOT_START + 2;
pub const HANDLER: usize = HOT_START + 3;

/// Four bytes that get one of those words plus `addend`.
#[derive(Clone, Copy)]
pub struct Site {
    pub offset: u16,
    pub is_cold: bool,
    pub word: u8,
    pub addend: u32,
}

/// Where a template's code and sites are. Its cold part follows its hot part.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    code: u32,
    sites: u16,
    site_count: u16,
    pub hot_bytes: u16,
    pub cold_bytes: u16,
}

#[derive(Default)]
pub struct Catalog {
    /// By the template's number. One that has not been encoded has no bytes.
    entries: Vec<Entry>,
    code: Vec<u8>,
    sites: Vec<Site>,
}

impl Catalog {
    /// Must come before anything else.
    pub fn encode_common(&mut self) {
        let count = <Template as Enum>::Array::<()>::LENGTH;
        self.entries.resize(count, Entry::default());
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

    /// The hot part, the cold part and the sites.
    #[inline(always)]
    pub fn contents(&self, entry: Entry) -> (&[u8], &[u8], &[Site]) {
        let (hot, rest) = self.code[entry.code as usize..].split_at(entry.hot_bytes.into());
        (hot, &rest[..entry.cold_bytes.into()], &self.sites[entry.sites.into()..][..entry.site_count.into()])
    }

    #[cold]
    fn encode(&mut self, number: usize) {
        let narrow = |count: usize| u16::try_from(count).expect("templates are few and short");
        let (encoded, first_site) = (encode(Template::from_usize(number)), self.sites.len());
        for site in &encoded.code.sites {
            let mut add = |word: usize, skip: u32, addend: u32| {
                let offset = narrow((site.offset + skip) as usize);
                self.sites.push(Site { offset, is_cold: site.is_cold, word: word as u8, addend });
            };
            let distance_to = |offset: u32| offset.wrapping_sub(site.offset + 4);
            match site.target {
                Target::Hole(hole, addend) => add(usize::from(hole.0) * 2, 0, addend as u32),
                Target::WideHole(hole) => {
                    (0..2).for_each(|half| add(usize::from(hole.0 * 2 + half), 4 * u32::from(half), 0))
                }
                Target::Part(is_cold, offset) => {
                    add(if is_cold { COLD_START } else { HOT_START }, 0, distance_to(offset))
                }
                Target::Outside(label) => {
                    add(if label == encoded.handler { HANDLER } else { TARGET }, 0, distance_to(0))
                }
            }
        }
        self.entries[number] = Entry {
            code: self.code.len() as u32,
            sites: narrow(first_site),
            site_count: narrow(self.sites.len() - first_site),
            hot_bytes: narrow(encoded.code.hot.len()),
            cold_bytes: narrow(encoded.code.cold.len()),
        };
        self.code.extend(encoded.code.hot);
        self.code.extend(encoded.code.cold);
    }
}
