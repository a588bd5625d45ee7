//! The raw results. `samples.jsonl` has a [`Header`] on its first line and a [`Run`] on each line after it.

mod merge;
mod store;

pub use merge::merge;
pub use store::{FILE_NAME, Store, numbered_folder};

use crate::config::Plan;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::Path;

/// The version of `samples.jsonl` and `summary.json`.
pub const FORMAT: u32 = 1;

/// An experiment's stored results.
pub struct Samples {
    /// What was to be run.
    pub header: Header,
    /// What has been run, in order.
    pub runs: Vec<Run>,
}

impl Samples {
    /// Reads an experiment's folder.
    pub fn read(folder: &Path) -> Result<Samples, String> {
        let mut runs = Vec::new();
        let header = store::scan(folder, |run| runs.push(run))?.header;
        Ok(Samples { header: header.ok_or(format!("{} holds no samples", folder.display()))?, runs })
    }
}

/// Describes an experiment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    /// [`FORMAT`].
    pub format: u32,
    /// The config's name.
    pub name: String,
    /// Of the harness.
    pub version: String,
    /// Where it ran; several after a merge.
    pub machines: Vec<Machine>,
    /// Which parts of a sharded experiment these are.
    pub shards: Vec<Shard>,
    /// The resolved config.
    pub plan: Plan,
}

impl Header {
    /// For an experiment on this machine.
    pub fn new(name: &str, plan: Plan) -> Header {
        let version = env!("CARGO_PKG_VERSION").to_owned();
        Header { format: FORMAT, name: name.to_owned(), version, machines: vec![Machine::this()], shards: vec![], plan }
    }
}

/// Part `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    /// Which part.
    pub index: usize,
    /// Of how many.
    pub count: usize,
}

/// A kind of machine. It has no host name, so that like nodes of a cluster count as one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// The processor's model.
    pub cpu: String,
    /// How many threads can run at once.
    pub threads: usize,
    /// The operating system and the architecture.
    pub system: String,
}

impl Machine {
    fn this() -> Machine {
        let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = info.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim()));
        Machine {
            cpu: model.unwrap_or("unknown processor").to_owned(),
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        }
    }

    /// The machines in words.
    pub fn describe(machines: &[Machine]) -> String {
        let each =
            machines.iter().map(|m| format!("{}, {}, {}", m.cpu, crate::text::count(m.threads, "thread"), m.system));
        each.collect::<Vec<_>>().join("; ")
    }
}

/// One process: a workload under a variant.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// [`FORMAT`].
    pub format: u32,
    /// The workload's name.
    pub workload: String,
    /// The variant's name.
    pub variant: String,
    /// Counted from 0.
    pub round: usize,
    /// When the process began, in microseconds since 1970.
    pub started_us: u64,
    /// From the start of the process to its end.
    pub wall_ns: u64,
    /// The most memory that the process had resident.
    pub peak_bytes: u64,
    /// Why the run has no valid times.
    pub failure: Option<Fault>,
    /// `class`, `suite` or `script`.
    pub convention: String,
    /// Loading and setting up, before the first iteration.
    pub load_ns: u64,
    /// One for each benchmark of an Octane suite; otherwise just one.
    pub parts: Vec<Part>,
    /// What the workload printed; if that is long, its start and its hash.
    pub output: String,
    /// What the engine did, if it tells.
    pub stats: Option<Stats>,
}

/// The iterations of one benchmark.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Part {
    /// The benchmark's name.
    pub name: String,
    /// On the engine's clock.
    pub start_ns: u64,
    /// On the engine's clock.
    pub end_ns: u64,
    /// Every iteration's time.
    pub iterations_ns: Vec<u64>,
    /// Each iteration, counted from 0, that returned something else than the one before, and what it returned.
    pub results: Vec<(usize, String)>,
}

impl Run {
    /// Milliseconds for each iteration of the whole workload: the sum over its parts. Where a budget let one part run
    /// more often than another, its times are first averaged in batches.
    pub fn times_ms(&self) -> Vec<f64> {
        let count = self.parts.iter().map(|part| part.iterations_ns.len()).min().unwrap_or(0);
        let batch_mean = |all: &[u64], index: usize| {
            let batch = &all[index * all.len() / count..(index + 1) * all.len() / count];
            batch.iter().sum::<u64>() as f64 / batch.len() as f64 / 1e6
        };
        (0..count).map(|index| self.parts.iter().map(|part| batch_mean(&part.iterations_ns, index)).sum()).collect()
    }
}

/// How a run failed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    /// Whether it was killed at the time limit.
    pub timed_out: bool,
    /// A headline, then what the process printed about it.
    pub message: String,
}

/// What `gearbox run --stats` writes, or as much of it as a peer's trace gives.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stats {
    /// In order.
    pub compilations: Vec<Compilation>,
    /// In order; none given if the engine does not tell.
    pub deopts: Option<Vec<Event>>,
    /// Running loops that moved into a tier's code.
    #[serde(default)]
    pub osr_entries: Vec<Event>,
    /// Code thrown away because an assumption broke.
    #[serde(default)]
    pub invalidations: Vec<Event>,
    /// The collector's totals.
    pub gc: Option<Collections>,
    /// Compilations that a tier gave up.
    #[serde(default)]
    pub failures: Vec<Event>,
    /// What the report does not use is kept all the same.
    #[serde(flatten)]
    pub other: BTreeMap<String, Value>,
}

/// One function compiled by one tier.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Compilation {
    /// Its name.
    pub function: String,
    /// The tier's name.
    pub tier: String,
    /// Whether it was compiled to be entered at a loop.
    pub osr: bool,
    /// When, on the engine's clock.
    pub at_ns: Option<u64>,
    /// How long it took.
    pub compile_ns: u64,
    /// Of the function itself.
    pub bytecode_bytes: u64,
    /// Of the functions inlined into it.
    pub inlined_bytecode_bytes: u64,
    /// Of machine code.
    pub code_bytes: u64,
    /// False if the code was thrown away before it ran.
    pub installed: Option<bool>,
    /// In order.
    pub passes: Vec<Pass>,
}

/// One pass of one compilation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pass {
    /// Its name.
    pub name: String,
    /// How long it took.
    pub ns: u64,
    /// How many rewrites it made.
    pub changes: u64,
}

/// Something that happened to a function.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Event {
    /// When, on the engine's clock.
    pub at_ns: Option<u64>,
    /// The function, the tier, and whatever else the engine says.
    #[serde(flatten)]
    pub other: BTreeMap<String, Value>,
}

/// The garbage collector's totals.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Collections {
    /// Of the young generation.
    pub minor: u64,
    /// Of the whole heap.
    pub major: u64,
    /// In all.
    pub pause_ns: u64,
}
