//! What a tier is to the VM.

use std::borrow::Cow;

use gearbox_bytecode::Pc;

use super::{Costs, ExitTable};
use crate::{Code, Frame, Gc, Options, PassRecord, Value, Vm, Watch};

/// A compiler from bytecode to machine code.
pub trait Tier {
    /// Its name in `--tiers`, in options and in stats.
    fn name(&self) -> &'static str;

    /// The default of the option `NAME.threshold`.
    fn default_threshold(&self) -> u32;

    /// What the policy `cost-benefit` expects of it, unless options say otherwise.
    fn costs(&self) -> Costs;

    /// Whether its code relies on feedback and may deoptimize. If not, the code uses the interpreter's frame as it is,
    /// and one compilation serves calls and every loop.
    fn speculates(&self) -> bool;

    /// Adds the tier's own options.
    fn declare_options(&self, _options: &mut Options) {}

    /// The name of every operation that it may list in [`Artifact::operations`].
    fn operations(&self) -> &'static [&'static str] {
        &[]
    }

    /// Called once, before the first compilation. It must leave the VM with a [`Backend`](super::Backend).
    fn set_up(&mut self, vm: &mut Vm) -> Result<(), String>;

    /// Does the part of a compilation that reads the heap. No collection happens meanwhile, and no JavaScript may run.
    fn compile(&mut self, vm: &mut Vm, request: Request) -> Compilation<'_>;
}

impl Options {
    /// Declares a tier's threshold and its own options.
    pub fn declare_tier(&mut self, tier: &dyn Tier) {
        let help = "hotness, in calls, at which a function enters the tier; eight loop iterations count as a call";
        self.declare(format!("{}.threshold", tier.name()), crate::Setting::Count(tier.default_threshold()), help);
        tier.costs().declare(tier.name(), self);
        tier.declare_options(self);
    }
}

/// What to compile.
#[derive(Clone, Copy)]
pub struct Request {
    /// The function, which is linked.
    pub code: Gc<Code>,
    /// The call that made it hot, if one did. There is one if `osr` is given.
    pub frame: Option<Frame>,
    /// Whether that call runs optimized code, so that the registers in its frame must not be read.
    pub is_optimized: bool,
    /// The header of the loop at which the code is to take over a running frame, or `None` for calls.
    pub osr: Option<Pc>,
    /// The tier's position among those in use. Polls pass it on.
    pub tier: usize,
    /// No tier is above this one, so the code need not count or gather feedback.
    pub is_last: bool,
}

/// A compilation once it needs the heap no more.
pub struct Compilation<'a> {
    /// The cells that the code refers to. They live as long as it does.
    pub roots: Vec<Value>,
    /// The code is valid while these are intact.
    pub assumptions: Vec<Watch>,
    /// What is left to do.
    pub job: Job<'a>,
}

/// The rest of the work.
pub enum Job<'a> {
    /// There is none.
    Done(Box<Artifact<'a>>),
    /// Runs on another thread if the option `concurrent` is on. A panic leaves the function in its lower tier.
    Pending(Box<dyn FnOnce() -> Artifact<'static> + Send>),
}

/// Machine code that is ready to be copied into executable memory. It must not depend on where that is.
#[derive(Default)]
pub struct Artifact<'a> {
    /// Entered at its first byte: by a call or, if it was requested for a loop, with the frame at that loop's header.
    /// It may stay in a buffer that the tier uses again.
    pub code: Cow<'a, [u8]>,
    /// Further loop headers where it can take over a frame, with their offsets.
    pub loop_entries: Vec<(Pc, u32)>,
    /// How to rebuild the interpreter's frames wherever the code may deoptimize.
    pub exits: ExitTable,
    /// The offsets to give [`CodeMemory::divert`](super::CodeMemory::divert) when the code is invalidated.
    pub invalidation_points: Vec<u32>,
    /// Offsets in rising order, each with the position that the code from there on was made for. The profiler needs
    /// them only to tell inlined functions apart, and inspectors for all code.
    pub positions: Vec<(u32, u32)>,
    /// For the stats.
    pub inlined_bytecode_bytes: usize,
    /// For the stats.
    pub passes: Vec<PassRecord>,
    /// For the stats.
    pub remarks: Vec<LoopRemark>,
    /// The names of the operations that were emitted, each once. Filled only under the option `coverage`.
    pub operations: Vec<&'static str>,
    /// From [`Vm::start_listing`].
    pub listing: crate::inspection::Listing,
}

/// What a pass did to a loop, or why it did not.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct LoopRemark {
    /// The pass's name.
    pub pass: &'static str,
    /// The position of the loop's back edge.
    pub position: u32,
    /// Whether the loop was changed.
    pub is_applied: bool,
    /// Each `{}` stands for the line of the next of `culprits`, which are positions too.
    pub text: &'static str,
    /// The instructions that `text` speaks of.
    pub culprits: [u32; 2],
}
