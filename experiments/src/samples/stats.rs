//! What an engine did in one process.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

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
    /// Each run of the collector.
    #[serde(default)]
    pub collections: Vec<Event>,
    /// How many events of each kind there were. A long list holds only a sample of them.
    #[serde(default)]
    pub counts: BTreeMap<String, u64>,
    /// Not given if the engine does not tell.
    pub profile: Option<Profile>,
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

/// Where the engine's thread spent its time.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    /// The time that one sample stands for.
    pub interval_ns: u64,
    /// By place: a tier, or a part of the engine.
    pub time_ns: BTreeMap<String, u64>,
    /// Those that were sampled, compiled or counted.
    pub functions: Vec<ProfiledFunction>,
    /// In order.
    pub samples: Vec<Sample>,
}

/// A time on the engine's clock, a place, and the tier and the number of the function whose work it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sample(pub u64, pub String, pub Option<String>, pub Option<usize>);

/// A function in a [`Profile`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProfiledFunction {
    /// The same in every process.
    pub id: String,
    /// For people.
    pub name: String,
    /// Where it starts.
    pub line: Option<u32>,
    /// Of the function itself.
    pub bytecode_bytes: u64,
    /// Given only by an engine without tiers.
    pub calls: Option<u64>,
    /// By tier, with its share of the compilations that inlined it.
    pub compile_ns: BTreeMap<String, u64>,
    /// When code for it was last installed.
    pub compiled_at_ns: Option<u64>,
}
