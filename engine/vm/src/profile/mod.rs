//! A sampling profiler: where the engine's thread spends its time, and on behalf of which function and tier.
//!
//! A timer's signal leaves a raw `Sighting`. Before each collection, while all that they point to still exists,
//! sightings become [`Sample`]s. A function's samples and compile time include those of its inlined copies.

#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), path = "unsupported.rs")]
mod sampler;
mod stacks;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod unwind;

use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::Serialize;

pub use stacks::Call;

use crate::tiering::MachineCode;
use crate::{CellKind, Code, Gc, Value, Vm};

const INTERPRETER: &str = "interpreter";

/// Work that the engine does for itself and not for one function.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Chore {
    /// From source to bytecode.
    Parser,
    /// A tier's work on the engine's own thread.
    Compiler,
    Deoptimizer,
    Collector,
}

#[derive(Clone, Copy)]
#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), expect(dead_code))]
enum Executor {
    Unknown,
    Interpreter,
    MachineCode(usize),
    Stub { caller: Option<usize> },
}

#[derive(Clone, Copy)]
struct Sighting {
    at: Duration,
    chore: Option<Chore>,
    executor: Executor,
    /// The executor had called a function of Rust.
    is_in_rust: bool,
    /// Those of the published frame and of its caller, unless the frame was stale.
    callees: [u64; 2],
    /// Where the sampler has put its stack.
    calls: (usize, usize),
}

/// When it was taken in nanoseconds, where the thread was, and the tier and the number of the function that it was
/// working for.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sample(pub u64, pub &'static str, pub Option<&'static str>, pub Option<usize>);

/// A function in a [`Profile`].
#[derive(Clone, Debug, Serialize)]
pub struct ProfiledFunction {
    /// The same in every run of the same source.
    pub id: String,
    pub name: String,
    /// Not given if the function was collected before the end.
    pub line: Option<u32>,
    pub bytecode_bytes: usize,
    /// Eight loop iterations count as a call. Given only without tiers, since machine code does not always count.
    pub calls: Option<u64>,
    /// By tier. A compilation is shared out among its function and those inlined, by the size of their bytecode.
    pub compile_ns: BTreeMap<&'static str, u64>,
    /// When code for it was last installed.
    pub compiled_at_ns: Option<u64>,
}

/// What the profiler saw.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Profile {
    /// The time that one sample stands for.
    pub interval_ns: u64,
    /// The samples, added up by where the thread was.
    pub time_ns: BTreeMap<&'static str, u64>,
    pub functions: Vec<ProfiledFunction>,
    pub samples: Vec<Sample>,
    /// If stacks were asked for, the tree of them.
    #[serde(skip)]
    pub calls: Vec<Call>,
    /// For each sample, the innermost of those.
    #[serde(skip)]
    pub innermost_calls: Vec<usize>,
}

pub(crate) struct Profiler {
    sampler: sampler::Sampler,
    profile: Profile,
    numbers: FxHashMap<(u64, u32), usize>,
    tree: Option<stacks::CallTree>,
}

fn identity(code: Gc<Code>) -> (u64, u32) {
    (code.fingerprint(), code.template.span.start)
}

impl Profiler {
    fn number(&mut self, code: Gc<Code>) -> usize {
        *self.numbers.entry(identity(code)).or_insert_with(|| {
            self.profile.functions.push(ProfiledFunction {
                id: code.profile_id(),
                name: code.template.display_name(),
                line: None,
                bytecode_bytes: code.bytecode_bytes as usize,
                calls: None,
                compile_ns: BTreeMap::new(),
                compiled_at_ns: None,
            });
            self.profile.functions.len() - 1
        })
    }
}

impl Vm {
    /// Samples this thread from now on, with the signal SIGPROF.
    pub fn start_profile(&mut self, interval: Duration, with_stacks: bool) -> std::io::Result<()> {
        let profile = Profile { interval_ns: interval.as_nanos() as u64, ..Profile::default() };
        let sampler = sampler::Sampler::start(self, interval, with_stacks)?;
        let tree = with_stacks.then(Default::default);
        self.profiler = Some(Box::new(Profiler { sampler, profile, numbers: FxHashMap::default(), tree }));
        Ok(())
    }

    /// Stops sampling, if it was started.
    pub fn finish_profile(&mut self) -> Option<Profile> {
        self.resolve_sightings();
        let mut profiler = self.profiler.take()?;
        let functions = self.watched_cells().iter().filter(|cell| cell.kind == CellKind::Code);
        for code in functions.map(|cell| cell.cast::<Code>()).filter(|code| code.bytecode_bytes > 0) {
            let calls = self.counted_calls(code);
            if calls.is_some() || profiler.numbers.contains_key(&identity(code)) {
                let number = profiler.number(code);
                let function = &mut profiler.profile.functions[number];
                function.line = Some(code.template.source.position(code.template.span.start).line);
                function.calls = calls.map(|calls| calls + function.calls.unwrap_or(0));
            }
        }
        Some(Profile { calls: profiler.tree.unwrap_or_default().calls, ..profiler.profile })
    }

    /// Does `work`, whose time a profile puts down to `chore`. It must not run JavaScript.
    #[inline]
    pub fn as_chore<R>(&mut self, chore: Chore, work: impl FnOnce(&mut Vm) -> R) -> R {
        let outer = self.chore;
        self.set_chore(Some(chore));
        let result = work(self);
        self.set_chore(outer);
        result
    }

    fn set_chore(&mut self, chore: Option<Chore>) {
        // SAFETY: it is a field. Only the signal handler reads it, so a plain store would be optimized away.
        unsafe { (&raw mut self.chore).write_volatile(chore) }
    }

    pub(crate) fn profile_compilation(&mut self, code: Gc<MachineCode>, tier: &'static str, ns: u64) {
        let Some(profiler) = &mut self.profiler else { return };
        let functions = code.functions();
        let bytes: usize = functions.iter().map(|function| function.bytecode().size_in_bytes()).sum();
        for function in functions {
            let number = profiler.number(function);
            let function = &mut profiler.profile.functions[number];
            *function.compile_ns.entry(tier).or_default() += ns * function.bytecode_bytes as u64 / bytes as u64;
            function.compiled_at_ns = Some(self.started.elapsed().as_nanos() as u64);
        }
    }

    pub(crate) fn resolve_sightings(&mut self) {
        let Some(mut profiler) = self.profiler.take() else { return };
        for taken in profiler.sampler.take() {
            let sighting = &taken.0;
            let (place, client) = self.attribute(sighting);
            let (tier, function) = client.map(|(tier, code)| (tier, profiler.number(code))).unzip();
            let profile = &mut profiler.profile;
            profile
                .innermost_calls
                .extend(profiler.tree.as_mut().map(|tree| tree.add(self.stack_of(&taken, place, tier))));
            *profile.time_ns.entry(place).or_default() += profile.interval_ns;
            profile.samples.push(Sample(sighting.at.as_nanos() as u64, place, tier, function));
        }
        self.profiler = Some(profiler);
    }

    pub(crate) fn cell_or_undefined(&self, word: u64) -> Value {
        self.cell_covering(word as u32).map(Value::from).filter(|cell| cell.bits() == word).unwrap_or_default()
    }

    /// Where the thread was, and for which tier and function it was working.
    fn attribute(&self, sighting: &Sighting) -> (&'static str, Option<(&'static str, Gc<Code>)>) {
        match sighting.chore {
            Some(Chore::Parser) => return ("parser", None),
            Some(Chore::Compiler) => return ("compiler", None),
            Some(Chore::Deoptimizer) => return ("deoptimizer", None),
            Some(Chore::Collector) => return ("collector", None),
            None => {}
        }
        let callees = sighting.callees.map(|word| self.cell_or_undefined(word));
        let client = match sighting.executor {
            Executor::Interpreter => {
                let code = callees.iter().find_map(|callee| callee.as_closure()).map(|closure| closure.code);
                code.filter(|code| code.bytecode.is_some()).map(|code| (INTERPRETER, code))
            }
            Executor::MachineCode(address) | Executor::Stub { caller: Some(address) } => {
                self.machine_code_at(address + 1).map(|code| (self.tier_name(code), code.function_at(address)))
            }
            Executor::Stub { caller: None } | Executor::Unknown => None,
        };
        let place = match (sighting.executor, sighting.is_in_rust) {
            (Executor::Unknown, _) => "other",
            (Executor::Interpreter, false) => INTERPRETER,
            (Executor::Stub { .. }, false) => "stubs",
            (Executor::MachineCode(_), false) => client.map_or("regexp", |(tier, _)| tier),
            // The helpers that stubs call do not all publish a frame, and none of them is a builtin.
            (Executor::Interpreter | Executor::MachineCode(_), true) if callees[0].as_native().is_some() => "builtins",
            (_, true) => "runtime",
        };
        (place, client)
    }
}
