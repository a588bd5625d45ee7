//! Copies templates into place and patches them.
//!
//! Every template's size is known when it is chosen, so every jump's target is known before anything is copied.

use enum_map::Enum;
use gearbox_bytecode::Pc;
use gearbox_vm::tiering::Artifact;
use gearbox_x64::Hole;

use crate::catalog::{COLD_START, Catalog, Entry, HANDLER, HOT_START, TARGET};
use crate::template::{HOLES, Template};

/// The values for a template's holes, and where it leads.
#[derive(Clone, Copy, Default)]
pub struct Patch {
    halves: [u32; 2 * HOLES],
    pub target: Pc,
    pub handler: Pc,
}

impl Patch {
    #[inline(always)]
    pub fn set(&mut self, hole: Hole, value: u64) {
        self.halves[usize::from(hole.0) * 2..][..2].copy_from_slice(&[value as u32, (value >> 32) as u32]);
    }
}

/// The buffers are kept from one compilation to the next.
#[derive(Default)]
pub struct Linker {
    pub catalog: Catalog,
    uses: Vec<(Entry, Patch)>,
    /// The offset of each instruction so far.
    starts: Vec<u32>,
    loop_entries: Vec<(Pc, u32)>,
    hot_bytes: u32,
    cold_bytes: u32,
}

impl Linker {
    /// Says that the next instruction starts here.
    #[inline]
    pub fn start_instruction(&mut self) {
        self.starts.push(self.hot_bytes);
    }

    /// Says that the interpreter may enter here with its frame at `header`.
    pub fn start_loop_entry(&mut self, header: Pc) {
        self.loop_entries.push((header, self.hot_bytes));
    }

    #[inline(always)]
    pub fn add(&mut self, template: Template, patch: &Patch) {
        self.add_number(template.into_usize(), patch);
    }

    #[inline(never)]
    fn add_number(&mut self, number: usize, patch: &Patch) {
        let entry = self.catalog.entry(number);
        self.hot_bytes += u32::from(entry.hot_bytes);
        self.cold_bytes += u32::from(entry.cold_bytes);
        self.uses.push((entry, *patch));
    }

    /// Where each instruction's code will lie: first every fast path, then every slow one.
    pub fn positions(&self) -> Vec<(u32, u32)> {
        // The last start is that of the way out for exceptions.
        let starts = &self.starts[..self.starts.len() - 1];
        let mut positions: Vec<(u32, u32)> = starts.iter().copied().zip(0..).collect();
        let (mut hot, mut cold) = (0, self.hot_bytes);
        for (entry, _) in &self.uses {
            let pc = starts.partition_point(|&start| start <= hot).saturating_sub(1);
            positions.extend((entry.cold_bytes > 0).then_some((cold, pc as u32)));
            (hot, cold) = (hot + u32::from(entry.hot_bytes), cold + u32::from(entry.cold_bytes));
        }
        positions
    }

    /// The code of everything that has been added. Leaves the linker empty.
    pub fn link(&mut self) -> Artifact {
        let mut code = vec![0; (self.hot_bytes + self.cold_bytes) as usize];
        let (mut start, mut words) = ([0, self.hot_bytes], [0; 32]);
        for (entry, patch) in &self.uses {
            let (hot, cold, sites) = self.catalog.contents(*entry);
            code[start[0] as usize..][..hot.len()].copy_from_slice(hot);
            code[start[1] as usize..][..cold.len()].copy_from_slice(cold);
            words[..HOT_START].copy_from_slice(&patch.halves);
            (words[HOT_START], words[COLD_START]) = start.into();
            (words[TARGET], words[HANDLER]) = (self.starts[patch.target.index()], self.starts[patch.handler.index()]);
            for site in sites {
                let (part, word) = (start[usize::from(site.is_cold)], usize::from(site.word));
                let origin = std::hint::select_unpredictable(word >= HOT_START, part, 0);
                let value = words[word % 32].wrapping_add(site.addend).wrapping_sub(origin);
                code[part as usize + usize::from(site.offset)..][..4].copy_from_slice(&value.to_le_bytes());
            }
            start = [start[0] + hot.len() as u32, start[1] + cold.len() as u32];
        }
        self.uses.clear();
        self.starts.clear();
        (self.hot_bytes, self.cold_bytes) = (0, 0);
        Artifact { code, loop_entries: std::mem::take(&mut self.loop_entries), ..Artifact::default() }
    }
}
