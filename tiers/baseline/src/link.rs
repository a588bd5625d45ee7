//! Copies templates into place and patches them.
//!
//! Holes are filled at once. Jumps wait until the end, when the cold code has its place after the hot code.

use std::borrow::Cow;

use enum_map::Enum;
use gearbox_bytecode::Pc;
use gearbox_vm::tiering::Artifact;
use gearbox_x64::Hole;

use crate::catalog::{BLOCK, Catalog, Group, Groups, MAX_PART};
use crate::template::{HOLES, Template};

/// A power of two, so that an index needs no check.
const HALVES: usize = (2 * HOLES).next_power_of_two();
const ROOM: usize = MAX_PART + size_of::<u32>();

/// The values for a template's holes, and where it leads.
#[derive(Default)]
pub struct Patch {
    halves: [u32; HALVES],
    pub target: Pc,
    pub handler: Pc,
}

impl Patch {
    #[inline(always)]
    pub fn set(&mut self, hole: Hole, value: u64) {
        self.halves[usize::from(hole.0) * 2..][..2].copy_from_slice(&[value as u32, (value >> 32) as u32]);
    }
}

/// The hot or the cold code so far. What lies past `end` means nothing.
#[derive(Default)]
struct Section {
    bytes: Vec<u8>,
    end: usize,
}

impl Section {
    /// Adds the first `count` bytes of `code`, and fills their holes.
    #[inline(always)]
    fn add(&mut self, code: &[u8; MAX_PART], count: u16, holes: &[Group], patch: &Patch) {
        if self.bytes.len() < self.end + ROOM {
            self.grow();
        }
        let room: &mut [u8; ROOM] = self.bytes[self.end..].first_chunk_mut().expect("it has grown");
        self.end += usize::from(count);
        room[..BLOCK].copy_from_slice(&code[..BLOCK]);
        for start in (BLOCK..MAX_PART).step_by(BLOCK).take_while(|&start| start < count.into()) {
            room[start..][..BLOCK].copy_from_slice(&code[start..][..BLOCK]);
        }
        for group in holes {
            for site in group {
                let value = patch.halves[usize::from(site.word) % HALVES].wrapping_add(site.addend);
                room[usize::from(site.offset) % MAX_PART..][..4].copy_from_slice(&value.to_le_bytes());
            }
        }
    }

    /// Goes a little way at a time, because touching a new page costs more than filling it.
    #[cold]
    fn grow(&mut self) {
        self.bytes.resize(self.end + 4 * ROOM, 0);
    }
}

/// A template whose jumps are yet to be filled in.
struct Unlinked {
    jumps: Groups,
    hot: u32,
    cold: u32,
    target: Pc,
    handler: Pc,
}

/// The buffers are kept from one compilation to the next.
#[derive(Default)]
pub struct Linker {
    pub catalog: Catalog,
    hot: Section,
    cold: Section,
    unlinked: Vec<Unlinked>,
    /// The offset of each instruction so far.
    starts: Vec<u32>,
    loop_entries: Vec<(Pc, u32)>,
}

impl Linker {
    pub fn start_function(&mut self) {
        self.unlinked.clear();
        self.starts.clear();
        self.loop_entries.clear();
        (self.hot.end, self.cold.end) = (0, 0);
    }

    /// Says that the next instruction starts here.
    #[inline]
    pub fn start_instruction(&mut self) {
        self.starts.push(self.hot.end as u32);
    }

    /// Says that the interpreter may enter here with its frame at `header`.
    pub fn start_loop_entry(&mut self, header: Pc) {
        self.loop_entries.push((header, self.hot.end as u32));
    }

    #[inline(always)]
    pub fn add(&mut self, template: Template, patch: &Patch) {
        self.add_number(template.into_usize(), patch);
    }

    #[inline(never)]
    fn add_number(&mut self, number: usize, patch: &Patch) {
        let entry = self.catalog.entry(number);
        let (catalog, hot, cold) = (&self.catalog, self.hot.end as u32, self.cold.end as u32);
        self.hot.add(catalog.code(entry, 0), entry.hot_bytes, catalog.groups(entry.hot_holes), patch);
        // Only a jump leads to a cold part.
        if entry.jumps.count > 0 {
            let code = catalog.code(entry, entry.hot_bytes);
            self.cold.add(code, entry.cold_bytes, catalog.groups(entry.cold_holes), patch);
            self.unlinked.push(Unlinked {
                jumps: entry.jumps,
                hot,
                cold,
                target: patch.target,
                handler: patch.handler,
            });
        }
    }

    /// Where each instruction's code will lie: first every fast path, then every slow one.
    pub fn positions(&self) -> Vec<(u32, u32)> {
        // The last start is that of the way out for exceptions.
        let starts = &self.starts[..self.starts.len() - 1];
        let mut positions: Vec<(u32, u32)> = starts.iter().copied().zip(0..).collect();
        let ends = self.unlinked.iter().skip(1).map(|next| next.cold).chain([self.cold.end as u32]);
        for (template, _) in self.unlinked.iter().zip(ends).filter(|(template, end)| template.cold < *end) {
            let pc = starts.partition_point(|&start| start <= template.hot).saturating_sub(1);
            positions.push((self.hot.end as u32 + template.cold, pc as u32));
        }
        positions
    }

    /// The code of everything that has been added.
    pub fn link(&mut self) -> Artifact<'_> {
        let (hot_bytes, bytes) = (self.hot.end, self.hot.end + self.cold.end);
        if self.hot.bytes.len() < bytes {
            self.hot.bytes.resize(bytes, 0);
        }
        let code = &mut self.hot.bytes[..bytes];
        code[hot_bytes..].copy_from_slice(&self.cold.bytes[..self.cold.end]);
        for &Unlinked { jumps, hot, cold, target, handler } in &self.unlinked {
            // In the order of `Anchor`.
            let anchors = [hot, hot_bytes as u32 + cold, self.starts[target.index()], self.starts[handler.index()]];
            for group in self.catalog.groups(jumps) {
                for site in group {
                    let part = anchors[usize::from(site.is_cold)];
                    let distance = anchors[usize::from(site.word) % 4].wrapping_add(site.addend).wrapping_sub(part);
                    code[part as usize + usize::from(site.offset)..][..4].copy_from_slice(&distance.to_le_bytes());
                }
            }
        }
        Artifact { code: Cow::Borrowed(code), loop_entries: self.loop_entries.clone(), ..Artifact::default() }
    }
}
