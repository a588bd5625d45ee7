//! Runs a tier's passes: switches, times, counts, checks and prints each one.

use std::time::Instant;

use gearbox_vm::PassRecord;
use gearbox_vm::inspection::Listing;

use crate::Graph;

/// A pass that can be switched off with the program still right.
#[derive(Clone, Copy)]
pub struct Pass {
    /// As in `TIER.passes.NAME`.
    pub name: &'static str,
    /// For `gearbox options`.
    pub help: &'static str,
    /// It has a cost model, which the option `TIER.force.NAME` overrules.
    pub is_forcible: bool,
}

impl Pass {
    /// A pass without a cost model.
    pub const fn new(name: &'static str, help: &'static str) -> Pass {
        Pass { name, help, is_forcible: false }
    }

    /// The same pass, with a cost model.
    pub const fn forcible(self) -> Pass {
        Pass { is_forcible: true, ..self }
    }
}

/// What can be checked between passes.
pub trait Verify {
    /// Says what is wrong, if anything.
    fn verify(&self) -> Result<(), String>;

    /// What `gearbox inspect ir` shows after each pass.
    fn graph(&self) -> Option<&Graph> {
        None
    }
}

/// The options and the records of one compilation.
#[derive(Clone)]
pub struct Runner {
    pub(crate) disabled: Vec<&'static str>,
    pub(crate) forced: Vec<&'static str>,
    pub(crate) uses_feedback: bool,
    pub(crate) verifies: bool,
    pub(crate) prints: bool,
    pub(crate) stresses_deopts: bool,
    pub(crate) lists_operations: bool,
    pub(crate) records: Vec<PassRecord>,
    /// Only if an inspector wants one.
    pub(crate) listing: Option<Listing>,
}

impl Runner {
    /// Whether the options leave the pass switched on.
    pub fn is_on(&self, pass: Pass) -> bool {
        !self.disabled.contains(&pass.name)
    }

    /// Whether the options overrule the pass's cost model.
    pub fn is_forced(&self, pass: Pass) -> bool {
        self.forced.contains(&pass.name)
    }

    /// Runs a step that the tier cannot do without, and that returns how many changes it made.
    pub fn run<G: Verify>(&mut self, name: &'static str, graph: &mut G, step: impl FnOnce(&mut G) -> u32) -> u32 {
        let start = Instant::now();
        let changes = step(graph);
        self.record(name, start, changes);
        graph.graph().into_iter().for_each(|graph| self.list(name, graph));
        if let Err(fault) = if self.verifies { graph.verify() } else { Ok(()) } {
            panic!("after {name}: {fault}");
        }
        changes
    }

    /// Runs a pass unless it is switched off.
    pub fn run_pass<G: Verify>(&mut self, pass: Pass, graph: &mut G, step: impl FnOnce(&mut G) -> u32) -> u32 {
        if self.is_on(pass) { self.run(pass.name, graph, step) } else { 0 }
    }

    /// Times a step that makes something new.
    pub fn time<R>(&mut self, name: &'static str, step: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = step();
        self.record(name, start, 0);
        result
    }

    pub(crate) fn list(&mut self, pass: &'static str, graph: &Graph) {
        self.listing.iter_mut().for_each(|listing| listing.add(pass, graph.listed()));
    }

    /// A pass that runs several times is listed once.
    pub(crate) fn record(&mut self, name: &'static str, start: Instant, changes: u32) {
        let ns = start.elapsed().as_nanos() as u64;
        match self.records.iter_mut().find(|record| record.name == name) {
            Some(record) => (record.ns, record.changes) = (record.ns + ns, record.changes + changes),
            None => self.records.push(PassRecord { name, ns, changes }),
        }
    }
}
