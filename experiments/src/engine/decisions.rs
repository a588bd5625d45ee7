//! Files of tiering decisions: a line of JSON for each, after one with the format's version.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gearbox_vm::tiering::{Decision, Recording, Replay, TieringPolicy};
use serde_json::{Value, json};

use super::output::OutputFile;
use crate::text::{self, about};

const FORMAT: u32 = 1;

/// The command-line options that record and replay decisions.
#[derive(clap::Args)]
pub struct DecisionArgs {
    /// Writes when each function was sent to which tier, at exit
    #[arg(long, value_name = "FILE")]
    record_tiers: Option<PathBuf>,
    /// Makes the decisions in this file, instead of following the thresholds
    #[arg(long, value_name = "FILE")]
    replay_tiers: Option<PathBuf>,
}

/// What is left to do about decisions when the engine ends.
#[derive(Default)]
pub struct Decisions {
    recorded: Option<(OutputFile, Rc<RefCell<Vec<Decision>>>)>,
    missing: Option<Box<dyn Fn() -> Vec<String>>>,
}

impl DecisionArgs {
    /// Replaces or wraps the policy of an engine that has `tiers`. The error is for the user.
    pub fn apply(
        &self,
        mut policy: Box<dyn TieringPolicy>,
        tiers: &[&str],
    ) -> Result<(Box<dyn TieringPolicy>, Decisions), String> {
        let mut decisions = Decisions::default();
        if let Some(path) = &self.replay_tiers {
            let replay = Replay::new(read(path, tiers)?);
            decisions.missing = Some(Box::new(replay.missing()));
            policy = Box::new(replay);
        }
        if let Some(path) = &self.record_tiers {
            let recorded = Rc::<RefCell<_>>::default();
            policy = Box::new(Recording::new(policy, recorded.clone()));
            decisions.recorded = Some((OutputFile::create(path, "decisions")?, recorded));
        }
        Ok((policy, decisions))
    }
}

impl Decisions {
    /// Writes what was recorded, and warns of a replay that does not fit the program. The error is for the user.
    pub fn finish(self) -> Result<(), String> {
        let mut missing = self.missing.map(|missing| missing()).unwrap_or_default();
        if !missing.is_empty() {
            missing.sort();
            let missing: Vec<&str> = missing.iter().map(|name| text::function_name(name)).collect();
            let functions = text::count(missing.len(), "function");
            eprintln!("warning: the replay has {functions} that this run never called: {}", text::list(&missing));
        }
        let Some((file, recorded)) = self.recorded else { return Ok(()) };
        let lines = recorded.take().into_iter().map(|decision| json!(decision));
        file.write_lines(std::iter::once(json!({ "format": FORMAT })).chain(lines))
    }
}

fn read(path: &Path, tiers: &[&str]) -> Result<Vec<Decision>, String> {
    let contents = std::fs::read_to_string(path).map_err(about(path))?;
    let mut lines =
        (1..).zip(contents.trim_start_matches('\u{feff}').lines()).filter(|(_, line)| !line.trim().is_empty());
    let header = lines.next().and_then(|(_, line)| serde_json::from_str::<Value>(line).ok());
    if header != Some(json!({ "format": FORMAT })) {
        return Err(format!("{}:1: a file from --record-tiers starts with {{\"format\":{FORMAT}}}", path.display()));
    }
    let decision = |line: &str| {
        let decision: Decision =
            serde_json::from_str(line).map_err(|error| error.to_string().replace("line 1 ", ""))?;
        match decision.tier.as_deref().filter(|tier| *tier != super::INTERPRETER && !tiers.contains(tier)) {
            Some(tier) => Err(format!("the tier `{tier}` is not among this run's --tiers")),
            None => Ok(decision),
        }
    };
    lines
        .map(|(number, line)| decision(line).map_err(|error| format!("{}:{number}: {error}", path.display())))
        .collect()
}
