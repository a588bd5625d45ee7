//! Tiering: when functions are compiled, how their code is installed, and how it is left again.
//!
//! Calls and loop iterations count down a function's budget. When it runs out, the executor *polls*: finished background
//! work is installed, the policy is asked which tier the function should be in, and the frame may move to better code.

mod ageing;
mod commands;
mod compile;
mod cost_benefit;
mod deopt;
mod exits;
mod machine_code;
mod policy;
mod replay;
mod tier;

use std::collections::BTreeMap;

pub use cost_benefit::{CostBenefit, Costs};
pub use deopt::SavedRegisters;
pub use exits::{Exit, ExitFrame, ExitTable, Format, Place, Reason, Rebuild, Source};
use gearbox_bytecode::Pc;
pub use machine_code::{Backend, CodeMemory, CodeSpace, MachineCode};
pub use policy::{Candidate, Counters, TieringPolicy};
pub use replay::{Decision, Recording, Replay};
use rustc_hash::FxHashMap;
pub use tier::{Artifact, Compilation, Job, LoopRemark, Request, Tier};

use crate::events::Event;
use crate::interpreter::Start;
use crate::profile::Chore;
use crate::{Code, Frame, FrameFlags, Gc, JsResult, Options, Trace, Tracer, Vm};

/// What a call takes from the budget.
pub const CALL_COST: i32 = 8;
/// What a loop iteration takes from the budget.
pub const LOOP_COST: i32 = 1;
/// How many tiers an engine can have.
pub const MAX_TIERS: usize = u8::BITS as usize;
/// The most budget between two polls. Code that is waiting to be installed or entered waits no longer.
const MAX_BUDGET: i32 = 2048;

/// How far a function has come.
#[derive(Default)]
pub struct Progress {
    /// All budget ever spent.
    hotness: u64,
    hotness_at_last_deopt: u64,
    granted: i32,
    /// How often its optimized code has been thrown away.
    pub deopts: u32,
    /// How many major collections there have been since it last ran.
    pub age: u32,
    /// For each of its instructions, how often a check made for it has failed, in any function's code, and the
    /// serial number of the first compilation to know that. Checks moved out of a loop count for its back edge.
    exits: Option<Box<FxHashMap<Pc, (u8, u32)>>>,
    installed: Vec<Gc<MachineCode>>,
    is_compiling: bool,
    /// A bit for each tier that could not compile it.
    failed_tiers: u8,
}

impl Trace for Progress {
    fn trace(&self, tracer: &mut Tracer) {
        self.installed.trace(tracer);
    }
}

impl Progress {
    /// How often checks for the instruction at `pc` have failed.
    pub fn exits_at(&self, pc: Pc) -> u8 {
        self.exits.as_ref().and_then(|exits| exits.get(&pc)).map_or(0, |&(count, _)| count)
    }

    /// Calls so far, with loop iterations counted as parts of calls.
    pub fn calls(&self) -> u64 {
        self.hotness / CALL_COST as u64
    }

    /// The highest tier's code that can be entered at a loop's header or, for `None`, by a call.
    fn best(&self, at: Option<Pc>) -> Option<(Gc<MachineCode>, usize)> {
        self.installed.iter().filter_map(|&code| Some((code, code.entry_for(at)?))).max_by_key(|(code, _)| code.tier)
    }
}

pub(crate) struct Tiering {
    /// `None` while the tier is being called.
    tiers: Vec<Option<Box<dyn Tier>>>,
    descriptions: Vec<policy::TierDescription>,
    is_set_up: Vec<bool>,
    policy: Box<dyn TieringPolicy>,
    backend: Option<Backend>,
    queue: compile::Queue,
    compiles_ahead: bool,
    compilations_left: u64,
    /// All machine code by address, held weakly.
    by_address: BTreeMap<usize, crate::code::Weak<MachineCode>>,
    resumption: Option<(Frame, Start)>,
    /// Compilations are numbered in the order in which they start.
    next_serial: u32,
}

impl Trace for Tiering {
    fn trace(&self, tracer: &mut Tracer) {
        self.queue.trace(tracer);
    }
}

impl Tiering {
    pub fn new(tiers: Vec<Box<dyn Tier>>, policy: Box<dyn TieringPolicy>, options: &Options) -> Tiering {
        Tiering {
            descriptions: tiers.iter().map(|tier| policy::TierDescription::of(&**tier, options)).collect(),
            is_set_up: vec![false; tiers.len()],
            tiers: tiers.into_iter().map(Some).collect(),
            policy,
            backend: None,
            queue: compile::Queue::new(options.flag("concurrent")),
            compiles_ahead: options.flag("compile_ahead"),
            compilations_left: match options.count("bisect.compilations") {
                0 => u64::MAX,
                limit => limit.into(),
            },
            by_address: BTreeMap::new(),
            resumption: None,
            next_serial: 0,
        }
    }

    pub fn interpreter_entry(&self) -> usize {
        self.backend.as_ref().map_or(0, |backend| backend.interpreter_entry)
    }
}

impl Vm {
    /// The poll of a call that is about to be interpreted, which is also what first compiles a function to bytecode.
    #[cold]
    pub(crate) fn start_function(&mut self, frame: Frame) -> JsResult<Option<usize>> {
        self.publish(frame, 0);
        let code = frame.closure().code;
        let is_new = code.bytecode.is_none();
        code.link(self)?;
        if is_new && self.tiering.compiles_ahead {
            self.compile_ahead(code);
        }
        Ok(self.poll(frame, None, None).map(|(_, entry)| entry))
    }

    /// The poll of a back edge in `running`, or in the interpreter. Gives the address to go on at, if there is a better one.
    #[cold]
    pub(crate) fn continue_loop(&mut self, frame: Frame, header: Pc, running: Option<usize>) -> Option<usize> {
        let (better, entry) = self.poll(frame, Some(header), running)?;
        // Optimized code has to leave first, and the interpreter then polls again.
        if running.is_some_and(|tier| self.tiering.descriptions[tier].speculates) {
            better.owner.grant(0);
        } else {
            self.emit(|vm| Event::Osr {
                function: better.owner.template.display_name(),
                tier: vm.tiering.descriptions[better.tier].name,
                line: crate::StackEntry { code: better.owner, pc: header, is_construct: false }.position().line,
            });
        }
        Some(entry)
    }

    pub(crate) fn poll(
        &mut self,
        frame: Frame,
        at: Option<Pc>,
        running: Option<usize>,
    ) -> Option<(Gc<MachineCode>, usize)> {
        let mut code = frame.closure().code;
        code.progress.hotness += code.unreported_hotness();
        self.wake(code);
        if self.tiering.tiers.is_empty() {
            code.grant(i32::MAX);
            return None;
        }
        self.publish(frame, at.map_or(0, |pc| pc.0));
        self.install_finished();
        let (wanted, patience) = self.tiering.policy.choose(&Candidate { code, tiers: &self.tiering.descriptions });
        code.grant(patience.min(MAX_BUDGET as u64) as i32);

        // Only a call that outlasts a whole budget in its loops is worth code of its own.
        let is_stuck = at.is_some() && frame.flags().contains(FrameFlags::SEEN_IN_LOOP);
        frame.set_flag(FrameFlags::SEEN_IN_LOOP, at.is_some());
        if let Some(tier) = wanted.filter(|_| !code.progress.is_compiling) {
            let osr = at.filter(|_| is_stuck && self.tiering.descriptions[tier].speculates);
            if code.progress.best(osr).is_none_or(|(best, _)| best.tier < tier) {
                let is_optimized = running.is_some_and(|running| self.tiering.descriptions[running].speculates);
                self.as_chore(Chore::Compiler, |vm| vm.compile(code, Some(frame), tier, osr, is_optimized));
            }
        }
        code.progress.best(at).filter(|(best, _)| Some(best.tier) > running)
    }

    /// All of a function's calls, which are known only if there is no machine code to leave some uncounted.
    pub(crate) fn counted_calls(&self, code: Gc<Code>) -> Option<u64> {
        self.tiering.tiers.is_empty().then(|| (code.progress.hotness + code.unreported_hotness()) / CALL_COST as u64)
    }

    pub(crate) fn take_resumption(&mut self) -> (Frame, Start) {
        self.tiering.resumption.take().expect("the deoptimizer has said where to resume")
    }
}

impl Gc<Code> {
    fn unreported_hotness(self) -> u64 {
        (i64::from(self.progress.granted) - i64::from(self.budget)).max(0) as u64
    }

    fn grant(mut self, budget: i32) {
        (self.budget, self.progress.granted) = (budget, budget);
    }
}
