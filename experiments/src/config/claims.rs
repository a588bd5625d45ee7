//! The lists `claims` and `explain`: what an experiment is to decide, and which inspectors show why.

use super::document::Node;
use super::{Engine, Variant, Workload};
use serde::{Deserialize, Serialize};

/// A statement about the ratio of two measurements.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claim {
    /// In words.
    pub says: String,
    /// What is compared.
    pub measure: Measure,
    /// The two that are compared, or the one that both sides run. Without any, the geometric mean over all.
    pub workloads: Vec<String>,
    /// The two that are compared, or the one that both sides run under. Without any, each declared one in turn.
    pub variants: Vec<String>,
    /// Bounds on the first side over the second.
    pub at_least: Option<f64>,
    /// See `at_least`.
    pub at_most: Option<f64>,
}

/// Something of which each process gives one figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// Of an iteration in steady state.
    #[default]
    Time,
    /// Loading and the first iteration.
    StartUp,
    /// The first iteration alone.
    FirstIteration,
    /// Of an average compilation in the variant's highest tier.
    CompileTime,
    /// All the machine code.
    CodeBytes,
    /// The most that was resident.
    Memory,
}

/// One view of `gearbox inspect` for the report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Explanation {
    /// The workload's name.
    pub workload: String,
    /// The variant's name.
    pub variant: String,
    /// The view and its options.
    pub inspect: Vec<String>,
}

fn list<T>(root: &Node, key: &str, read: impl Fn(&Node) -> Result<T, String>) -> Result<Vec<T>, String> {
    root.get(key).map_or(Ok(Vec::new()), |list| list.items()?.iter().map(read).collect())
}

fn name(node: &Node, kind: &str, names: &[&str]) -> Result<String, String> {
    Ok(names[node.one_of(kind, names)?].to_owned())
}

/// A claim may name an optional variant that is not installed.
pub fn claims(root: &Node, workloads: &[Workload], variants: &[Variant], margin: f64) -> Result<Vec<Claim>, String> {
    let workloads: Vec<&str> = workloads.iter().map(|workload| workload.name.as_str()).collect();
    let declared = root.value["variant"].as_array().into_iter().flatten().filter_map(|table| table["name"].as_str());
    let variants: Vec<&str> = variants.iter().map(|variant| variant.name.as_str()).chain(declared).collect();
    list(root, "claims", |table| {
        table.allow_keys(&["says", "measure", "workloads", "variants", "at_least", "at_most"])?;
        let at_most = table.bounded("at_most", 0.0..=1e9)?;
        let claim = Claim {
            says: table.require("says")?.read()?,
            measure: table.optional("measure")?.unwrap_or_default(),
            workloads: list(table, "workloads", |node| name(node, "workload", &workloads))?,
            variants: list(table, "variants", |node| name(node, "variant", &variants))?,
            at_least: table
                .bounded("at_least", 0.0..=at_most.unwrap_or(1e9))?
                .or(at_most.is_none().then_some(1.0 + margin)),
            at_most,
        };
        let has_two_sides = claim.workloads.len().max(claim.variants.len()) == 2;
        has_two_sides
            .then_some(claim)
            .ok_or_else(|| table.error("a claim compares two `workloads`, two `variants`, or both"))
    })
}

pub fn explanations(root: &Node, workloads: &[Workload], variants: &[Variant]) -> Result<Vec<Explanation>, String> {
    let workloads: Vec<&str> = workloads.iter().map(|workload| workload.name.as_str()).collect();
    let ours: Vec<&str> = variants.iter().filter(|v| v.engine == Engine::Gearbox).map(|v| v.name.as_str()).collect();
    list(root, "explain", |table| {
        table.allow_keys(&["workload", "variant", "inspect"])?;
        let inspect = table.require("inspect")?;
        inspect.nonempty_items()?[0]
            .one_of("view", &["bytecode", "shapes", "caches", "deopts", "ir", "asm", "advice"])?;
        Ok(Explanation {
            workload: name(&table.require("workload")?, "workload", &workloads)?,
            variant: name(&table.require("variant")?, "variant of gearbox", &ours)?,
            inspect: inspect.read()?,
        })
    })
}
