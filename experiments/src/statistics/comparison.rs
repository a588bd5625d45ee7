//! Two experiments against each other, such as one config before and after a change to the engine.

use super::{Cell, Ratio, Summary};
use crate::samples::Machine;
use crate::text;
use std::collections::HashMap;

/// A variant's speed in the new experiment against its speed in the old.
pub struct Change<'a> {
    /// Not given for the geometric mean over the workloads.
    pub workload: Option<&'a str>,
    /// The variant's name.
    pub variant: &'a str,
    /// Above 1 if the new is faster; not there if either failed.
    pub ratio: Option<Ratio>,
    /// Whether it newly fails, or is slower by more than the margin and by more than chance explains.
    pub regressed: bool,
    /// How the new run failed.
    pub failure: Option<&'a str>,
}

/// What changed between two experiments.
pub struct Comparison<'a> {
    /// For each variant that both have: its workloads, then their mean.
    pub changes: Vec<Change<'a>>,
    /// Reasons to doubt that like is compared with like.
    pub warnings: Vec<String>,
}

impl<'a> Comparison<'a> {
    /// Matches workloads and variants by name.
    pub fn of(old: &'a Summary, new: &'a Summary) -> Comparison<'a> {
        let margin = new.plan().margin;
        let has_run = |cell: &&Cell| cell.measured.is_some() || cell.failure.is_some();
        let mut unmatched: HashMap<_, _> =
            old.cells.iter().filter(has_run).map(|c| ((c.workload, c.variant), c)).collect();
        let mut changes = Vec::new();
        for (index, variant) in new.plan().variants.iter().enumerate() {
            let change =
                |workload, ratio| Change { workload, variant: &variant.name, ratio, regressed: false, failure: None };
            let mut pairs = Vec::new();
            for after in new.column(index).filter(has_run) {
                let Some(before) = unmatched.remove(&(after.workload, after.variant)) else { continue };
                let times = |cell: &'a Cell| cell.measured.as_ref().map(|m| &m.steady_ms_by_process[..]);
                let pair = times(before).zip(times(after));
                pairs.extend(pair);
                changes.push(Change {
                    regressed: after.failure.is_some() && before.failure.is_none(),
                    failure: after.failure.as_deref(),
                    ..change(Some(after.workload), Ratio::of(pair.as_slice(), margin))
                });
            }
            if pairs.len() > 1 {
                changes.push(change(None, Ratio::of(&pairs, margin)));
            }
        }

        // Among dozens of 95% intervals some exclude 1 by chance, so the 5% is shared out among them all.
        let confidence = 1.0 - 0.05 / changes.len().max(1) as f64;
        let is_slower =
            |r: Ratio| r.value < 1.0 - margin && r.interval_at(confidence).is_some_and(|(_, high)| high < 1.0);
        changes.iter_mut().for_each(|change| change.regressed |= change.ratio.is_some_and(is_slower));

        let mut warnings = Vec::new();
        if old.header.machines != new.header.machines {
            let [old, new] = [old, new].map(|summary| Machine::describe(&summary.header.machines));
            warnings.push(format!("The machines differ: {old}, and then {new}."));
        }
        let edited = new
            .plan()
            .workloads
            .iter()
            .filter(|w| old.plan().workloads.iter().any(|o| o.name == w.name && o.hash != w.hash));
        let edited: Vec<&str> = edited.map(|workload| workload.name.as_str()).collect();
        if !edited.is_empty() {
            warnings.push(format!("These workloads' sources differ: {}.", text::list(&edited)));
        }
        if !unmatched.is_empty() {
            warnings
                .push(format!("The new experiment lacks {} of the old one.", text::count(unmatched.len(), "result")));
        }
        if changes.iter().any(|change| change.ratio.is_some_and(|ratio| ratio.interval.is_none())) {
            warnings.push("A single process gives no intervals, so it cannot show a regression in speed.".into());
        }
        Comparison { changes, warnings }
    }
}
