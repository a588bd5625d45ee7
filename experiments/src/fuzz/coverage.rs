//! What programs have made the tiers do, and what they have not.

use std::collections::{BTreeMap, BTreeSet};

use gearbox_bytecode::Instruction;
use gearbox_vm::Event;
use serde::{Deserialize, Serialize};

use super::Variant;
use crate::engine::tier_operations;

const INSTRUCTIONS: &str = "instructions";

/// Names of what has happened, by topic.
#[derive(Default, Serialize, Deserialize)]
pub struct Coverage(BTreeMap<String, BTreeSet<String>>);

impl Coverage {
    fn note<'a>(&mut self, topic: String, names: impl IntoIterator<Item = &'a str>) {
        let known = self.0.entry(topic).or_default();
        for name in names {
            if !known.contains(name) {
                known.insert(name.to_owned());
            }
        }
    }

    pub fn record(&mut self, event: &Event) {
        match event {
            Event::Compilation { tier, installed: true, passes, operations, instructions, .. } => {
                let changed = passes.iter().filter(|pass| pass.changes > 0).map(|pass| pass.name);
                self.note(format!("{tier} events"), ["compiled"]);
                self.note(format!("{tier} passes"), changed);
                self.note(format!("{tier} operations"), operations.iter().copied());
                self.note(INSTRUCTIONS.into(), instructions.iter().copied());
            }
            Event::Osr { tier, .. } => self.note(format!("{tier} events"), ["entered at a loop"]),
            Event::Invalidation { tier, .. } => self.note(format!("{tier} events"), ["invalidated"]),
            Event::Deopt { tier, reason, .. } => self.note(format!("{tier} deopts"), [*reason]),
            _ => {}
        }
    }

    pub fn add(&mut self, other: Coverage) {
        other.0.into_iter().for_each(|(topic, names)| self.0.entry(topic).or_default().extend(names));
    }
}

/// For each topic and name, in how many programs it came up.
#[derive(Default)]
pub struct Tally(BTreeMap<String, BTreeMap<String, u64>>);

impl Tally {
    pub fn add(&mut self, program: Coverage) {
        for (topic, names) in program.0 {
            let counts = self.0.entry(topic).or_default();
            names.into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
        }
    }

    fn count(&self, topic: &str, name: &str) -> u64 {
        self.0.get(topic).and_then(|counts| counts.get(name)).copied().unwrap_or(0)
    }

    /// In how many programs the tier installed code.
    pub fn reached(&self, tier: &str) -> u64 {
        self.count(&format!("{tier} events"), "compiled")
    }

    fn share(&self, topic: &str, all: &[&str]) -> String {
        let missing: Vec<&str> = all.iter().copied().filter(|name| self.count(topic, name) == 0).collect();
        let rest = if missing.is_empty() { String::new() } else { format!("; missing: {}", missing.join(", ")) };
        format!("{} of {}{rest}", all.len() - missing.len(), all.len())
    }

    /// The lines of a summary about the variant's tiers.
    pub fn lines(&self, variant: &Variant) -> Vec<String> {
        let mut lines =
            vec![format!("Instructions in compiled functions: {}", self.share(INSTRUCTIONS, Instruction::NAMES))];
        let passes = variant.passes();
        for tier in &variant.tiers {
            let mut list = |title: &str, topic: &str, also: Vec<&str>| {
                let topic = format!("{tier} {topic}");
                let seen = self.0.get(&topic).into_iter().flat_map(|counts| counts.keys().map(String::as_str));
                let names: BTreeSet<&str> = seen.chain(also).collect();
                let counts: Vec<_> = names.iter().map(|name| format!("{name} {}", self.count(&topic, name))).collect();
                lines.extend((!counts.is_empty()).then(|| format!("{tier}, programs {title}: {}", counts.join(", "))));
            };
            let prefix = format!("{tier}.passes.");
            list("with code", "events", vec!["compiled"]);
            list(
                "changed by each pass",
                "passes",
                passes.iter().filter_map(|(key, _)| key.strip_prefix(&prefix)).collect(),
            );
            list("with each kind of deopt", "deopts", Vec::new());
            if let all @ [_, ..] = tier_operations(tier) {
                lines.push(format!("{tier}, operations emitted: {}", self.share(&format!("{tier} operations"), all)));
            }
        }
        lines
    }
}
