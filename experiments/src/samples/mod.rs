//! The raw results. `samples.jsonl` has a [`Header`] on its first line and a [`Run`] on each line after it.

mod merge;
mod stats;
mod store;

pub use merge::merge;
pub use stats::{Collections, Compilation, Event, Pass, Profile, ProfiledFunction, Sample, Stats};
pub use store::{FILE_NAME, Store, numbered_folder};

use crate::config::Plan;
use serde::{Deserialize, Serialize};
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
    /// The processor's and the kernel's counts for the whole process, as far as the machine gives them.
    #[serde(default)]
    pub counters: BTreeMap<String, u64>,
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
