//! Copies templates into place and patches them.
//!
//! Every template's size is known when it is chosen, so every jump's target is known before anything is copied.

use gearbox_bytecode::Pc;
use gearbox_vm::tiering::Artifact;
use gearbox_x64::Target;
use rustc_hash::FxHashMap;

use crate::encode::{Encoded, encode};
use crate::template::{HOLES, Template};

/// The values for a template's holes, and where it leads.
#[derive(Clone, Copy, Default)]
pub struct Patch {
    pub holes: [u64; HOLES],
    pub target: Pc,
    pub handler: Pc,
}

/// The buffers are kept from one compilation to the next.
#[derive(Default)]
pub struct Linker {
    templates: Vec<Encoded>,
    numbers: FxHashMap<Template, u32>,
    uses: Vec<(u32, Patch)>,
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

    #[inline]
    pub fn add(&mut self, template: Template, patch: &Patch) {
        let number = *self.numbers.entry(template).or_insert_with(|| {
            self.templates.push(encode(template));
            self.templates.len() as u32 - 1
        });
        let code = &self.templates[number as usize].code;
        self.hot_bytes += code.hot.len() as u32;
        self.cold_bytes += code.cold.len() as u32;
        self.uses.push((number, *patch));
    }

    /// The code of everything that has been added. Leaves the linker empty.
    pub fn link(&mut self) -> Artifact {
        let mut code = vec![0; (self.hot_bytes + self.cold_bytes) as usize];
        let mut next = [0, self.hot_bytes];
        for (number, patch) in &self.uses {
            let (template, start) = (&self.templates[*number as usize], next);
            for (part, bytes) in [&template.code.hot, &template.code.cold].into_iter().enumerate() {
                code[start[part] as usize..][..bytes.len()].copy_from_slice(bytes);
                next[part] += bytes.len() as u32;
            }
            for site in &template.code.sites {
                let at = start[usize::from(site.is_cold)] + site.offset;
                let word = match site.target {
                    Target::Hole(hole, addend) => (patch.holes[usize::from(hole.0)] as u32).wrapping_add_signed(addend),
                    Target::WideHole(hole) => {
                        code[at as usize..][..8].copy_from_slice(&patch.holes[usize::from(hole.0)].to_le_bytes());
                        continue;
                    }
                    Target::Part(is_cold, offset) => (start[usize::from(is_cold)] + offset).wrapping_sub(at + 4),
                    Target::Outside(label) => {
                        let pc = if label == template.handler { patch.handler } else { patch.target };
                        self.starts[pc.index()].wrapping_sub(at + 4)
                    }
                };
                code[at as usize..][..4].copy_from_slice(&word.to_le_bytes());
            }
        }
        self.uses.clear();
        self.starts.clear();
        (self.hot_bytes, self.cold_bytes) = (0, 0);
        Artifact { code, loop_entries: std::mem::take(&mut self.loop_entries), ..Artifact::default() }
    }
}
