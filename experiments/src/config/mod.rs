//! Turns a config file into a [`Plan`]: every default filled in, every sweep expanded, every name checked.

mod claims;
mod document;
mod expansion;
mod variants;
mod workloads;

pub use claims::{Claim, Explanation, Measure};
pub use document::is_json;
pub use expansion::Origin;
pub use variants::{Engine, Host, TIERS, Variant, ladder};
pub use workloads::{Source, Workload};

use crate::text;
use document::{Document, Node};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// How many processes run each workload under each variant, unless the config says otherwise.
pub const DEFAULT_PROCESSES: usize = 5;

/// The commented config that `gearbox init` writes.
pub const TEMPLATE: &str = include_str!("../../configs/template.toml");

const KEYS: [&str; 12] = [
    "workloads",
    "variant",
    "reference",
    "control",
    "processes",
    "iterations",
    "budget_s",
    "time_limit_s",
    "margin",
    "seed",
    "claims",
    "explain",
];

/// A resolved experiment. What is serialized identifies it: samples of plans that differ are never mixed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    /// Fresh processes for each workload and variant.
    pub processes: usize,
    /// A run that takes longer is killed, and counts as failed.
    pub time_limit_s: f64,
    /// Decides the order of the runs.
    pub seed: u64,
    /// Speeds within 1 ± this of each other are equivalent.
    pub margin: f64,
    /// The variant that speed-ups are relative to.
    pub reference: String,
    /// The ways of running.
    pub variants: Vec<Variant>,
    /// The programs to run.
    pub workloads: Vec<Workload>,
    /// What the report is to decide.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Claim>,
    /// The inspectors' views for the report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explanations: Vec<Explanation>,
}

/// Less or more effort than the config asks for.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Preset {
    /// At most 3 processes, and a quarter of the iterations and the budget
    Quick,
    /// Three times the processes, and four times the iterations, the budget and the time limit
    Thorough,
}

impl Plan {
    /// Reads a TOML or JSON config. Also returns a notice for each optional variant that is not installed.
    pub fn load(path: &Path, host: &Host) -> Result<(Plan, Vec<String>), String> {
        let document = Document::read(path)?;
        let root = document.root();
        root.allow_keys(&KEYS)?;
        let processes = root.bounded("processes", 1..=1000)?.unwrap_or(DEFAULT_PROCESSES);
        let time_limit_s = root.bounded("time_limit_s", 0.01..=1e6)?.unwrap_or(120.0);
        let seed = root.optional("seed")?.unwrap_or(1);
        let margin = root.bounded("margin", 0.0..=0.5)?.unwrap_or(0.03);
        let workloads = workloads::resolve(&root)?;
        let (mut variants, notices) = variants::resolve(&root, host)?;

        let names: Vec<&str> = variants.iter().map(|variant| variant.name.as_str()).collect();
        let reference = root.get("reference").map_or(Ok(0), |node| node.one_of("variant", &names))?;
        let reference = variants[reference].clone();
        if root.optional("control")? == Some(true) {
            if names.contains(&"control") {
                return Err(root.require("control")?.error("a variant already has the name `control`"));
            }
            variants.push(Variant { name: "control".into(), origin: Origin::Control, ..reference.clone() });
        }
        let claims = claims::claims(&root, &workloads, &variants, margin)?;
        let (explanations, reference) = (claims::explanations(&root, &workloads, &variants)?, reference.name);
        Ok((
            Plan { processes, time_limit_s, seed, margin, reference, variants, workloads, claims, explanations },
            notices,
        ))
    }

    /// Scales the effort.
    pub fn apply(&mut self, preset: Preset) {
        let (processes, factor) = match preset {
            Preset::Quick => (self.processes.min(3), 0.25),
            Preset::Thorough => (self.processes * 3, 4.0),
        };
        self.processes = processes;
        self.time_limit_s *= f64::max(factor, 1.0);
        for workload in &mut self.workloads {
            workload.iterations = (workload.iterations as f64 * factor).ceil() as usize;
            workload.budget_s = workload.budget_s.map(|budget| budget * factor);
        }
    }

    /// Keeps the workloads that one of the patterns names.
    pub fn keep_workloads(&mut self, patterns: &[String]) -> Result<(), String> {
        let kept = select("workload", patterns, self.workloads.iter().map(|workload| &workload.name))?;
        self.workloads.retain(|workload| kept.contains(&workload.name));
        Ok(())
    }

    /// Keeps the variants that one of the patterns names. If the reference goes, the first one left takes its place.
    pub fn keep_variants(&mut self, patterns: &[String]) -> Result<(), String> {
        let kept = select("variant", patterns, self.variants.iter().map(|variant| &variant.name))?;
        self.variants.retain(|variant| kept.contains(&variant.name));
        if !kept.contains(&self.reference) {
            self.reference = self.variants[0].name.clone();
            self.variants.iter_mut().filter(|v| v.origin == Origin::Control).for_each(|v| v.origin = Origin::Declared);
        }
        Ok(())
    }

    /// The place of the reference among the variants.
    pub fn reference_index(&self) -> usize {
        self.variants.iter().position(|variant| variant.name == self.reference).unwrap_or(0)
    }
}

/// The names that the patterns match, with `*` as a wildcard. Every pattern must match one.
fn select<P: AsRef<str>, N: AsRef<str>>(
    kind: &str,
    patterns: &[P],
    names: impl IntoIterator<Item = N>,
) -> Result<Vec<String>, String> {
    let names: Vec<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let mut selected = Vec::new();
    for pattern in patterns.iter().map(P::as_ref) {
        let glob = glob::Pattern::new(&only_stars(pattern)).map_err(|error| format!("`{pattern}`: {error}"))?;
        let before = selected.len();
        selected.extend(names.iter().filter(|name| glob.matches(name)).cloned());
        if selected.len() == before {
            return Err(text::unknown(kind, pattern, &names));
        }
    }
    Ok(selected)
}

/// A glob in which only `*` is special.
fn only_stars(pattern: &str) -> String {
    pattern.split('*').map(glob::Pattern::escape).collect::<Vec<_>>().join("*")
}

/// Names label the samples, so they must be printable and unlike every name in `taken`.
fn check_name<'a>(node: &Node, name: &str, mut taken: impl Iterator<Item = &'a String>) -> Result<(), String> {
    if name.trim().is_empty() || name.chars().any(char::is_control) {
        Err(node.error(format!("the name {name:?} is blank or has control characters")))
    } else if taken.any(|other| other == name) {
        Err(node.error(format!("the name `{name}` is used twice; give one of them another `name`")))
    } else {
        Ok(())
    }
}
