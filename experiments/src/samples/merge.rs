//! Joins shards, or repetitions, of one experiment.

use super::store::first_difference;
use super::{Run, Samples, Store};
use crate::config::Plan;
use serde_json::json;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Reads folders whose plans differ in nothing but the choice of workloads. A run found twice counts once.
pub fn merge(first: &Path, others: &[PathBuf]) -> Result<Samples, String> {
    let mut merged = Samples::read(first)?;
    for folder in others {
        let Samples { header, runs } = Samples::read(folder)?;
        let differs = |old, new| match first_difference("", &old, &new) {
            Some(how) => Err(format!("{} is not the same experiment as {} ({how})", folder.display(), first.display())),
            None => Ok(()),
        };
        let settings = |plan: &Plan| json!(Plan { workloads: Vec::new(), ..plan.clone() });
        differs(settings(&merged.header.plan), settings(&header.plan))?;
        for workload in header.plan.workloads {
            match merged.header.plan.workloads.iter().find(|known| known.name == workload.name) {
                Some(known) => differs(json!(known), json!(workload))?,
                None => merged.header.plan.workloads.push(workload),
            }
        }
        for machine in header.machines {
            if !merged.header.machines.contains(&machine) {
                merged.header.machines.push(machine);
            }
        }
        merged.header.shards.extend(header.shards);
        merged.runs.extend(runs);
    }
    merged.header.shards.sort();
    merged.header.shards.dedup();
    let mut seen = HashSet::new();
    merged.runs.retain(|run| seen.insert(identity(run)));
    Ok(merged)
}

fn identity(run: &Run) -> (String, String, usize, u64) {
    (run.workload.clone(), run.variant.clone(), run.round, run.started_us)
}

impl Samples {
    /// Adds to a folder the runs that it lacks.
    pub fn save(&self, folder: &Path) -> Result<(), String> {
        let mut stored = HashSet::new();
        let mut store = Store::open(folder, &self.header, |run| stored.extend([identity(&run)]))?;
        self.runs.iter().filter(|run| !stored.contains(&identity(run))).try_for_each(|run| store.append(run))
    }
}
