//! Guesses how long an experiment will take, from one short trial for each workload and set of tiers.

use super::protocol::LEAST_ITERATIONS;
use super::runner::Runner;
use crate::config::{Plan, Variant, Workload};
use std::collections::btree_map::{BTreeMap, Entry};

const TRIAL_BUDGET_S: f64 = 0.03;
const TRIAL_LIMIT_S: f64 = 1.0;

/// Milliseconds for the whole plan, and whether that is only a lower bound because a trial was cut short.
pub fn estimate_ms(plan: &Plan) -> Result<(f64, bool), String> {
    let (mut total_ms, mut cut_short) = (0.0, false);
    for workload in &plan.workloads {
        let mut trials = BTreeMap::new();
        for variant in &plan.variants {
            let kind = (&variant.executable, &variant.tiers);
            if let Entry::Vacant(entry) = trials.entry(kind) {
                entry.insert(one_run_ms(workload, variant)?);
            }
            cut_short |= trials[&kind].is_none();
            let least_ms = workload.budget_s.unwrap_or(0.0).max(TRIAL_LIMIT_S) * 1e3;
            total_ms += trials[&kind].unwrap_or(least_ms).min(plan.time_limit_s * 1e3);
        }
    }
    Ok((total_ms * plan.processes as f64, cut_short))
}

fn one_run_ms(workload: &Workload, variant: &Variant) -> Result<Option<f64>, String> {
    let trial = Workload { budget_s: Some(TRIAL_BUDGET_S), ..workload.clone() };
    let run = Runner::new(&trial, variant, TRIAL_LIMIT_S, &std::env::temp_dir())?.measure(0, None)?;
    match &run.failure {
        Some(fault) if fault.timed_out => return Ok(None),
        Some(fault) => eprintln!("warning: {} fails under {}: {}", workload.name, variant.name, fault.message),
        None => {}
    }
    let times = run.times_ms();
    let mut remaining_ms = 0.0;
    if times.len() >= LEAST_ITERATIONS {
        let each_ms = crate::statistics::mean(times[times.len() / 2..].iter().copied());
        let budget_left_ms = (workload.budget_s.unwrap_or(f64::INFINITY) - TRIAL_BUDGET_S).max(0.0) * 1e3;
        remaining_ms = (each_ms * (workload.iterations - times.len()) as f64).min(budget_left_ms);
    }
    Ok(Some(run.wall_ns as f64 / 1e6 + remaining_ms))
}
