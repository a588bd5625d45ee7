//! Checks that every variant computed the same: a fast wrong answer is no result.

use crate::samples::{Part, Run};

/// The runs that the others of a workload are held to.
pub enum Expected<'a> {
    /// Any of one variant's runs, which agree with each other.
    Like(&'a Run),
    /// That variant's runs differ, so the workload is not deterministic.
    Varies(&'a str),
}

impl<'a> Expected<'a> {
    /// From the runs of the first variant that has runs and no failures.
    pub fn from(variants: impl IntoIterator<Item = &'a Vec<&'a Run>>) -> Option<Expected<'a>> {
        let runs =
            variants.into_iter().find(|runs| !runs.is_empty() && runs.iter().all(|run| run.failure.is_none()))?;
        let varies = runs.iter().any(|run| disagreement(run, runs[0]).is_some());
        Some(if varies { Expected::Varies(&runs[0].variant) } else { Expected::Like(runs[0]) })
    }
}

/// How `run` differs from `expected`, in the iterations that both ran.
pub fn disagreement(run: &Run, expected: &Run) -> Option<String> {
    let other = &expected.variant;
    if run.convention != expected.convention || run.parts.len() != expected.parts.len() {
        return Some(format!("defined other benchmarks than under {other}"));
    }
    let mut same_counts = true;
    for (ours, theirs) in run.parts.iter().zip(&expected.parts) {
        same_counts &= ours.iterations_ns.len() == theirs.iterations_ns.len();
        let both_ran = ours.iterations_ns.len().min(theirs.iterations_ns.len());
        let changes = ours.results.iter().chain(&theirs.results).map(|(iteration, _)| *iteration);
        if let Some(at) = changes.filter(|&at| at < both_ran && result(ours, at) != result(theirs, at)).min() {
            return Some(format!(
                "iteration {} returned {}, but {} under {other}",
                at + 1,
                result(ours, at),
                result(theirs, at)
            ));
        }
    }
    (same_counts && run.output != expected.output).then(|| {
        format!(
            "printed {:?}, but {:?} under {other}\n\
             If that may differ, as times do, give the workload `check_output = false`.",
            run.output, expected.output
        )
    })
}

fn result(part: &Part, iteration: usize) -> &str {
    let changes = part.results.partition_point(|(from, _)| *from <= iteration);
    part.results[..changes].last().map_or("undefined", |(_, value)| value)
}
