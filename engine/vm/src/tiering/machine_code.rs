//! Installed machine code. It is a cell, so it is freed once no function refers to it and no frame returns into it.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use gearbox_bytecode::Pc;

use super::compile::Pending;
use super::{Artifact, ExitTable};
use crate::code::Weak;
use crate::events::Event;
use crate::heap::Header;
use crate::inspection::{Depth, Detail};
use crate::object::Dependent;
use crate::{CellKind, Code, Frame, Gc, JsResult, Value, Vm, trace_fields};

/// Executable memory.
pub trait CodeSpace {
    /// Copies code in, unless the space is full.
    fn add(&mut self, code: &[u8]) -> Option<Box<dyn CodeMemory>>;
}

/// One function's part of a [`CodeSpace`]. Dropping it frees that.
pub trait CodeMemory {
    fn addresses(&self) -> Range<usize>;

    /// Rewrites the code at each offset so that a call which returns there leaves by its exit.
    fn divert(&mut self, offsets: &[u32]);
}

/// What the VM needs in order to run any machine code.
pub struct Backend {
    pub space: Box<dyn CodeSpace>,
    /// Every address of the space.
    pub addresses: Range<usize>,
    /// Those of the code that all functions share.
    pub stubs: Range<usize>,
    /// Calls the machine code at an address, with a frame.
    pub enter: extern "C" fn(&mut Vm, Frame, usize) -> JsResult,
    /// Machine code that calls [`interpret`](crate::abi::interpret).
    pub interpreter_entry: usize,
}

#[repr(C)]
pub struct MachineCode {
    header: Header,
    pub(crate) owner: Gc<Code>,
    pub(super) tier: usize,
    pub(crate) serial: u32,
    osr: Option<Pc>,
    pub(crate) memory: Box<dyn CodeMemory>,
    loop_entries: Vec<(Pc, u32)>,
    pub(crate) exits: ExitTable,
    invalidation_points: Vec<u32>,
    pub(crate) positions: Vec<(u32, u32)>,
    pub(super) is_valid: bool,
    pub(crate) roots: Vec<Value>,
    weak: Weak<MachineCode>,
}

trace_fields!(MachineCode { owner, roots });

impl Drop for MachineCode {
    fn drop(&mut self) {
        self.weak.set(None);
    }
}

impl MachineCode {
    pub(super) fn entry_for(&self, at: Option<Pc>) -> Option<usize> {
        let listed = || self.loop_entries.iter().find(|&&(header, _)| Some(header) == at).map(|&(_, offset)| offset);
        (at == self.osr).then_some(0).or_else(listed).map(|offset| self.memory.addresses().start + offset as usize)
    }

    /// The function, perhaps an inlined one, that the instruction at `address` was made for.
    pub(crate) fn function_at(&self, address: usize) -> Gc<Code> {
        self.owner.locate(self.position_at(address)).0
    }

    pub(crate) fn position_at(&self, address: usize) -> u32 {
        let offset = (address - self.memory.addresses().start) as u32;
        let before = &self.positions[..self.positions.partition_point(|&(start, _)| start <= offset)];
        before.last().map_or(0, |&(_, position)| position)
    }

    /// Its own function, and each inlined one that left any code.
    pub(crate) fn functions(&self) -> Vec<Gc<Code>> {
        let mut functions = vec![self.owner];
        for (function, _) in self.positions.iter().map(|&(_, position)| self.owner.locate(position)) {
            if !functions.contains(&function) {
                functions.push(function);
            }
        }
        functions
    }
}

impl Vm {
    pub(crate) fn tier_name(&self, code: Gc<MachineCode>) -> &'static str {
        self.tiering.descriptions[code.tier].name
    }

    /// The addresses of all machine code, and of the stubs among it.
    pub fn code_addresses(&self) -> (Range<usize>, Range<usize>) {
        let backend = self.tiering.backend.as_ref();
        backend.map(|backend| (backend.addresses.clone(), backend.stubs.clone())).unwrap_or_default()
    }

    pub fn has_backend(&self) -> bool {
        self.tiering.backend.is_some()
    }

    /// Makes machine code possible. Until then, nothing calls through a function's entry.
    pub fn set_backend(&mut self, backend: Backend) {
        let functions = self.watched_cells().iter().filter(|cell| cell.kind == CellKind::Code);
        functions.for_each(|cell| cell.cast::<Code>().entry = backend.interpreter_entry);
        self.tiering.backend = Some(backend);
    }

    /// Puts code that is no function's, such as a stub, into executable memory.
    pub fn add_machine_code(&mut self, code: &[u8]) -> Option<Box<dyn CodeMemory>> {
        self.tiering.backend.as_mut()?.space.add(code)
    }

    #[inline(always)]
    pub(crate) fn enter_machine_code(&mut self, frame: Frame, entry: usize) -> JsResult {
        (self.tiering.backend.as_ref().expect("machine code came from a backend").enter)(self, frame, entry)
    }

    /// The function's code that covers `address`, or ends just before it as a last call's return address does.
    #[inline]
    pub(crate) fn machine_code_at(&self, address: usize) -> Option<Gc<MachineCode>> {
        self.tiering.backend.as_ref().filter(|backend| backend.addresses.contains(&address))?;
        let nearest = self.tiering.by_address.range(..address).rev().find_map(|(_, code)| code.get());
        nearest.filter(|code| address <= code.memory.addresses().end)
    }

    pub(super) fn install(&mut self, pending: Pending, artifact: Artifact) -> bool {
        let Pending { code: mut owner, tier, osr, serial, mut roots, assumptions, .. } = pending;
        if !assumptions.iter().all(|watch| watch.is_intact()) {
            owner.note_deopt();
            return false;
        }
        let Some(memory) = self.add_machine_code(&artifact.code) else {
            owner.progress.failed_tiers |= 1 << tier;
            return false;
        };
        self.count_external_bytes(artifact.code.len() * 3);
        roots.extend(assumptions.iter().map(|watch| Value::from(watch.cell)));
        let Artifact { code: bytes, loop_entries, exits, invalidation_points, positions, listing, .. } = artifact;
        let (weak, address) = (Rc::new(Cell::new(None)), memory.addresses().start);
        let header = Header::internal(CellKind::MachineCode, 0);
        let code = MachineCode {
            header,
            owner,
            tier,
            serial,
            osr,
            memory,
            loop_entries,
            exits,
            invalidation_points,
            positions,
            is_valid: true,
            roots,
            weak,
        };
        let code = self.allocate(code);
        code.weak.set(Some(code));
        // It stores its constants without a barrier, so they must become old even if it is soon thrown away.
        self.remember(code.header());
        assumptions.into_iter().for_each(|mut watch| watch.cell.add_dependent(Dependent::Code(code.weak.clone())));
        let by_address = &mut self.tiering.by_address;
        if by_address.len().is_multiple_of(1024) {
            by_address.retain(|_, code| code.get().is_some());
        }
        by_address.insert(address, code.weak.clone());
        owner.progress.installed.push(code);
        self.barrier(owner);
        self.update_entry(owner);
        if self.inspection.depth != Depth::Off {
            self.note_installed(code, &bytes, listing);
        }
        true
    }

    pub(super) fn update_entry(&mut self, mut code: Gc<Code>) {
        let best = code.progress.best(None);
        code.has_machine_code = best.is_some();
        code.entry = best.map_or(self.tiering.interpreter_entry(), |(_, entry)| entry);
    }

    /// Throws code away because an assumption has broken.
    pub(crate) fn invalidate(&mut self, code: Gc<MachineCode>) {
        if code.is_valid {
            self.discard(code);
            if self.is_inspected() {
                let site = self.running_site();
                self.detail(Detail::Invalidated { serial: code.serial, site });
            }
            let tier = self.tiering.descriptions[code.tier].name;
            self.emit(|_| Event::Invalidation { function: code.owner.template.display_name(), tier });
        }
    }

    /// Nothing enters the code again, and its frames leave it when their calls return.
    pub(super) fn discard(&mut self, mut code: Gc<MachineCode>) {
        code.is_valid = false;
        let points = std::mem::take(&mut code.invalidation_points);
        code.memory.divert(&points);
        let mut owner = code.owner;
        owner.progress.installed.retain(|&other| other != code);
        owner.note_deopt();
        self.update_entry(owner);
    }
}

impl Gc<MachineCode> {
    /// Gives up code that no frame is in, and returns its size.
    pub(super) fn retire(mut self) -> usize {
        self.is_valid = false;
        self.memory.addresses().len()
    }
}

impl Gc<Code> {
    fn note_deopt(mut self) {
        self.progress.deopts += 1;
        self.progress.hotness_at_last_deopt = self.progress.hotness;
        self.grant(0);
    }
}
