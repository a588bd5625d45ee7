//! Machine code as inspectors see it, and the listings of a compiler's graph on the way there.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Depth, Detail, Fact, Site};
use crate::tiering::{CodeMemory, MachineCode, Reason};
use crate::{Code, Gc, Vm};

/// One node of a graph. A `position` is what [`Gc::<Code>::unfold_position`] takes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ListedNode {
    pub id: u32,
    /// The whole node on one line. `#` and a number stand for the cell with that id.
    pub text: String,
    pub inputs: Vec<u32>,
    pub position: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ListedBlock {
    pub id: u32,
    /// A loop's blocks lie between its header and the last block that leads back to that.
    pub is_loop: bool,
    pub is_cold: bool,
    pub successors: Vec<u32>,
    /// Stages share the nodes that have not changed.
    pub nodes: Vec<Arc<ListedNode>>,
}

/// The graph after one pass.
#[derive(Clone, Debug)]
pub struct Stage {
    pub pass: &'static str,
    pub blocks: Vec<ListedBlock>,
}

/// What a pass did or declined to do at a position, and why.
#[derive(Clone, Debug)]
pub struct Remark {
    pub pass: &'static str,
    pub position: u32,
    pub text: String,
}

/// What a tier tells of one compilation after [`Vm::start_listing`].
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub stages: Vec<Stage>,
    pub remarks: Vec<Remark>,
}

impl Listing {
    /// Adds the graph after a pass.
    pub fn add(&mut self, pass: &'static str, mut blocks: Vec<ListedBlock>) {
        let before = self.stages.last().into_iter().flat_map(|stage| &stage.blocks);
        let before: FxHashSet<_> = before.flat_map(|block| &block.nodes).collect();
        for node in blocks.iter_mut().flat_map(|block| &mut block.nodes) {
            before.get(node).into_iter().for_each(|&same| *node = same.clone());
        }
        self.stages.push(Stage { pass, blocks });
    }
}

#[derive(Clone, Debug)]
pub struct ListedExit {
    pub reason: Reason,
    pub position: u32,
    /// The instruction that the check was made for.
    pub site: Site,
    /// That instruction's feedback when the code was installed.
    pub feedback: Vec<Fact>,
}

#[derive(Clone, Debug)]
pub struct InstalledCode {
    pub serial: u32,
    pub function: usize,
    pub tier: &'static str,
    pub bytes: Vec<u8>,
    /// As in the artifact.
    pub positions: Vec<(u32, u32)>,
    pub exits: Vec<ListedExit>,
    /// The names of the cells that the code refers to, by id.
    pub names: BTreeMap<u32, String>,
    pub listing: Listing,
}

impl Vm {
    /// Notes a decision of a compiler that is still reading the heap.
    #[inline]
    pub fn remark(&mut self, pass: &'static str, position: u32, text: impl FnOnce() -> String) {
        if self.inspection.listed.is_some() {
            self.inspection.remarks.push(Remark { pass, position, text: text() });
        }
    }

    /// A listing with the remarks since the last call, if an inspector wants one of this function.
    pub fn start_listing(&mut self, code: Gc<Code>) -> Option<Listing> {
        let remarks = std::mem::take(&mut self.inspection.remarks);
        self.inspection.listed.as_ref()?(&code.name()).then(|| Listing { stages: Vec::new(), remarks })
    }

    /// Tells inspectors, if there are any, what some machine code is.
    pub fn name_code(&mut self, memory: &dyn CodeMemory, name: impl FnOnce() -> String) {
        if self.inspection.depth != Depth::Off {
            self.detail(Detail::Placed { addresses: memory.addresses(), name: name() });
        }
    }

    #[cold]
    pub(crate) fn note_installed(&mut self, code: Gc<MachineCode>, bytes: &[u8], listing: Listing) {
        self.inspection.code.push(code);
        let (owner, tier) = (code.owner, self.tier_name(code));
        let (function, template) = (self.function_number(owner), &owner.template);
        let line = template.source.position(template.span.start).line;
        self.name_code(&*code.memory, || format!("{tier}: {} {}:{line}", owner.name(), template.source.name));
        if !self.is_inspected() {
            return;
        }
        let exits = code.exits.exits.iter().map(|exit| {
            let (origin, pc) = owner.locate(exit.origin);
            let (site, feedback) = (Site { function: self.function_number(origin), pc }, self.feedback(origin, pc));
            ListedExit { reason: exit.reason, position: exit.origin, site, feedback }
        });
        let exits = exits.collect();
        // Code calls a known closure through the entry of its `Code`.
        let callees = code.roots.iter().filter_map(|root| Some(Gc::<Code>::into(root.as_closure()?.code)));
        let cells = code.roots.iter().copied().chain(callees).filter(|root| root.is_cell());
        let names = cells.map(|cell| (cell.bits() as u32, self.name_of(cell))).collect();
        let (serial, bytes, positions) = (code.serial, bytes.to_vec(), code.positions.clone());
        let installed = InstalledCode { serial, function, tier, bytes, positions, exits, names, listing };
        self.detail(Detail::Installed(installed.into()));
    }
}
