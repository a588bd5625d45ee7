//! Everything that the tables and plots show, worked out from the samples. It is also `summary.json`.

use super::agreement::{Expected, disagreement};
use super::{Class, Hindsight, Judged, Payoff, Ratio, Warmup, Work, geometric_mean, mean, median};
use crate::config::{Engine, Plan, Variant};
use crate::samples::{Header, Machine, Run, Samples, Stats};
use crate::text;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// An experiment's results.
#[derive(Serialize)]
pub struct Summary<'a> {
    /// What was run.
    #[serde(flatten)]
    pub header: &'a Header,
    /// What a reader should know about the experiment as a whole.
    pub warnings: Vec<String>,
    /// For each variant, over all workloads.
    pub overall: Vec<Overall<'a>>,
    /// For each workload, for each variant.
    pub cells: Vec<Cell<'a>>,
    /// For each workload, for each function that took much of its time, for each tier.
    pub payoffs: Vec<Payoff<'a>>,
    /// For each of the config's claims.
    pub claims: Vec<Judged<'a>>,
}

/// A variant over all workloads.
#[derive(Serialize)]
pub struct Overall<'a> {
    /// Its name.
    pub variant: &'a str,
    /// How many workloads the speed-up covers: those that neither it nor the reference failed.
    pub workloads: usize,
    /// The geometric mean of the workloads' speed-ups.
    pub speedup: Option<Ratio>,
    /// The same for whole runs, with loading and warm-up.
    pub whole_run_speedup: Option<Ratio>,
    /// The policy's time over that of the best choice in hindsight: the geometric mean over the workloads.
    pub over_hindsight: Option<f64>,
    /// The mean over the workloads.
    pub work: Option<Work>,
}

/// A workload under a variant.
#[derive(Serialize)]
pub struct Cell<'a> {
    /// The workload's name.
    pub workload: &'a str,
    /// The variant's name.
    pub variant: &'a str,
    /// Why it is left out of every mean. One failed process is enough.
    pub failure: Option<String>,
    /// Whether the variant's highest tier compiled nothing in some process, so that its name promises too much.
    pub top_tier_unused: bool,
    /// In steady state, over the reference.
    pub speedup: Option<Ratio>,
    /// Over the reference, from the start of loading to the last iteration that every process of both ran.
    pub whole_run_speedup: Option<Ratio>,
    /// The iteration, counted from 1, from which its total time stays below the reference's.
    pub ahead_from: Option<usize>,
    /// Not there without a variant that only interprets, or if the options change the code.
    pub hindsight: Option<Hindsight>,
    /// Not there if it failed or has not run.
    #[serde(flatten)]
    pub measured: Option<Measured<'a>>,
}

/// The figures of a cell. Each is a mean over processes unless it says otherwise.
#[derive(Serialize)]
pub struct Measured<'a> {
    /// One iteration in steady state.
    pub steady_ms: f64,
    /// The same for each process.
    pub steady_ms_by_process: Vec<f64>,
    /// In one process.
    pub iterations: f64,
    /// Before the first iteration.
    pub load_ms: f64,
    /// The first iteration.
    pub first_ms: f64,
    /// The geometric mean of the first iteration, the four worst others and all others, which JetStream scores.
    pub jetstream_ms: Option<f64>,
    /// How many processes have each shape.
    pub classes: BTreeMap<Class, usize>,
    /// Until the steady state begins: the median of the processes that reach one.
    pub warmup_iterations: Option<f64>,
    /// The same in time.
    pub warmup_ms: Option<f64>,
    /// The most memory resident.
    pub peak_mb: f64,
    /// The processor's and the kernel's counts for a whole process, as far as the machine gives them.
    pub counters: BTreeMap<&'a str, f64>,
    /// Not there if the engine does not tell.
    pub work: Option<Work>,
    /// Each iteration's median time, as far as every process ran.
    #[serde(skip)]
    pub curve_ms: Vec<f64>,
    /// The processes.
    #[serde(skip)]
    pub runs: Vec<&'a Run>,
}

impl<'a> Measured<'a> {
    fn of(runs: &[&'a Run]) -> Measured<'a> {
        let times: Vec<Vec<f64>> = runs.iter().map(|run| run.times_ms()).collect();
        let warmups: Vec<Warmup> = times.par_iter().map(|times| Warmup::of(times)).collect();
        let processes = || times.iter().zip(&warmups);
        let steady: Vec<f64> = processes().map(|(times, w)| mean(times[w.steady_from..].iter().copied())).collect();
        let mut classes = BTreeMap::new();
        warmups.iter().for_each(|warmup| *classes.entry(warmup.class).or_default() += 1);
        let warmed: Vec<&[f64]> = processes()
            .filter(|(_, w)| w.class < Class::NoSteadyState)
            .map(|(times, w)| &times[..w.steady_from])
            .collect();
        let shortest = times.iter().map(Vec::len).min().unwrap_or(0);
        Measured {
            steady_ms: mean(steady.iter().copied()),
            steady_ms_by_process: steady,
            iterations: mean(times.iter().map(|times| times.len() as f64)),
            load_ms: mean(runs.iter().map(|run| run.load_ns as f64 / 1e6)),
            first_ms: mean(times.iter().filter_map(|times| times.first().copied())),
            jetstream_ms: (shortest > 4).then(|| mean(times.iter().map(|times| jetstream_ms(times)))),
            classes,
            warmup_iterations: (!warmed.is_empty()).then(|| median(warmed.iter().map(|times| times.len() as f64))),
            warmup_ms: (!warmed.is_empty())
                .then(|| median(warmed.iter().map(|times| times.iter().fold(0.0, |a, b| a + b)))),
            peak_mb: mean(runs.iter().map(|run| run.peak_bytes as f64 / 1e6)),
            counters: (runs.iter().flat_map(|run| run.counters.keys()))
                .map(|name| (name.as_str(), mean(runs.iter().filter_map(|run| Some(*run.counters.get(name)? as f64)))))
                .collect(),
            work: Work::of(&[runs.iter().filter_map(|run| run.stats.as_ref()).collect()]),
            curve_ms: (0..shortest).map(|index| median(times.iter().map(|times| times[index]))).collect(),
            runs: runs.to_vec(),
        }
    }

    /// The stats of the processes that have them.
    pub fn stats(&self) -> impl Iterator<Item = &'a Stats> {
        self.runs.iter().filter_map(|run| run.stats.as_ref())
    }

    /// The time from the start of loading to the end of each iteration.
    pub fn cumulative_ms(&self) -> impl Iterator<Item = f64> {
        self.curve_ms.iter().scan(self.load_ms, |total, ms| {
            *total += ms;
            Some(*total)
        })
    }

    fn ahead_from(&self, reference: &Measured) -> Option<usize> {
        let ahead: Vec<bool> =
            self.cumulative_ms().zip(reference.cumulative_ms()).map(|(ours, theirs)| ours < theirs).collect();
        let from = ahead.iter().rposition(|ahead| !ahead).map_or(0, |behind| behind + 1);
        (from < ahead.len()).then_some(from + 1)
    }
}

fn jetstream_ms(times: &[f64]) -> f64 {
    let mut others = times[1..].to_vec();
    others.select_nth_unstable_by(3, |a, b| b.total_cmp(a));
    (times[0] * mean(others[..4].iter().copied()) * mean(others.iter().copied())).cbrt()
}

impl<'a> Cell<'a> {
    fn of(workload: &'a str, variant: &'a Variant, runs: &[&'a Run], expected: Option<&Expected>) -> Cell<'a> {
        let mut failure = runs.iter().find_map(|run| match (&run.failure, expected) {
            (Some(fault), _) => Some(fault.message.clone()),
            (None, Some(Expected::Like(expected))) => disagreement(run, expected),
            (None, _) => None,
        });
        let mut measured = (failure.is_none() && !runs.is_empty()).then(|| Measured::of(runs));
        if measured.take_if(|measured| measured.steady_ms_by_process.contains(&0.0)).is_some() {
            failure = Some("its iterations are too short for the engine's clock".into());
        }
        let lacks =
            |stats: &Stats, tier| stats.compilations.iter().all(|c| c.tier != tier || c.installed == Some(false));
        let top_tier_unused =
            measured.as_ref().zip(variant.top_tier()).is_some_and(|(m, top)| m.stats().any(|s| lacks(s, top)));
        Cell {
            workload,
            variant: &variant.name,
            failure,
            top_tier_unused,
            speedup: None,
            whole_run_speedup: None,
            ahead_from: None,
            hindsight: None,
            measured,
        }
    }
}

impl<'a> Summary<'a> {
    /// Works everything out.
    pub fn of(samples: &'a Samples) -> Summary<'a> {
        let (header, plan) = (&samples.header, &samples.header.plan);
        let mut grouped: HashMap<(&str, &str), Vec<&Run>> = HashMap::new();
        samples.runs.iter().for_each(|run| grouped.entry((&run.workload, &run.variant)).or_default().push(run));
        let reference = plan.reference_index();

        let mut summary = Summary {
            header,
            warnings: Vec::new(),
            overall: Vec::new(),
            cells: Vec::new(),
            payoffs: Vec::new(),
            claims: Vec::new(),
        };
        for workload in &plan.workloads {
            let runs_of = |variant: &'a Variant| grouped.remove(&(&workload.name, &variant.name)).unwrap_or_default();
            let runs: Vec<Vec<&Run>> = plan.variants.iter().map(runs_of).collect();
            let expected =
                workload.check_output.then(|| Expected::from(runs.get(reference).into_iter().chain(&runs))).flatten();
            if let Some(Expected::Varies(variant)) = expected {
                let name = &workload.name;
                summary.warnings.push(format!(
                    "The results of {name} vary under {variant}, so they were not compared across variants."
                ));
            }
            let cells = plan.variants.par_iter().zip(&runs);
            summary
                .cells
                .par_extend(cells.map(|(variant, runs)| Cell::of(&workload.name, variant, runs, expected.as_ref())));
        }

        let payoffs: Vec<_> = (0..plan.workloads.len()).into_par_iter().map(|row| summary.payoffs_of(row)).collect();
        for (row, found) in summary.cells.chunks_mut(plan.variants.len().max(1)).zip(payoffs) {
            let (payoffs, hindsights) = found.unwrap_or_default();
            summary.payoffs.extend(payoffs);
            row.iter_mut().zip(hindsights).for_each(|(cell, hindsight)| cell.hindsight = hindsight);
        }

        for (index, variant) in plan.variants.iter().enumerate() {
            for workload in 0..plan.workloads.len() {
                let speedup = summary.ratio(reference, index, workload..workload + 1);
                let whole_run_speedup = summary.whole_run_ratio(index, workload..workload + 1);
                let both = summary.measured(workload, index).zip(summary.measured(workload, reference));
                let ahead_from = both.and_then(|(ours, theirs)| ours.ahead_from(theirs));
                let cell = &mut summary.cells[workload * plan.variants.len() + index];
                (cell.speedup, cell.whole_run_speedup, cell.ahead_from) = (speedup, whole_run_speedup, ahead_from);
            }
            let stats: Vec<Vec<&Stats>> =
                summary.column(index).flat_map(|cell| &cell.measured).map(|m| m.stats().collect()).collect();
            summary.overall.push(Overall {
                variant: &variant.name,
                workloads: summary.column(index).filter(|cell| cell.speedup.is_some()).count(),
                speedup: summary.ratio(reference, index, 0..plan.workloads.len()),
                whole_run_speedup: summary.whole_run_ratio(index, 0..plan.workloads.len()),
                over_hindsight: geometric_mean(summary.column(index).filter_map(|cell| Some(cell.hindsight?.ratio()))),
                work: Work::of(&stats),
            });
        }
        summary.claims = plan.claims.iter().map(|claim| summary.judge(claim)).collect();
        summary.add_warnings();
        summary
    }

    fn add_warnings(&mut self) {
        let Header { machines, shards, plan, .. } = self.header;
        let is_short = |cell: &&Cell| {
            cell.failure.is_none() && cell.measured.as_ref().is_none_or(|m| m.runs.len() < plan.processes)
        };
        if let short @ 1.. = self.cells.iter().filter(is_short).count() {
            let all = self.cells.len();
            self.warnings.push(format!(
                "The experiment is unfinished: {short} of {all} pairs of workload and variant lack runs."
            ));
        }
        if let Some(shard) = shards.first().filter(|shard| shards.len() < shard.count) {
            self.warnings.push(format!("These results hold only {} of {} shards.", shards.len(), shard.count));
        }
        if machines.len() > 1 {
            self.warnings.push(format!("The samples come from different machines: {}.", Machine::describe(machines)));
        }
        if plan.processes == 1 {
            self.warnings.push("A single process gives no intervals, and so no verdicts.".into());
        }
        let gave_up =
            |cell: &&Cell| cell.measured.iter().flat_map(Measured::stats).any(|stats| !stats.failures.is_empty());
        let cells: Vec<String> =
            self.cells.iter().filter(gave_up).map(|c| format!("{} under {}", c.workload, c.variant)).collect();
        if !cells.is_empty() {
            self.warnings.push(format!(
                "A tier gave up on some function in {}; see `failures` in the samples.",
                text::list(&cells)
            ));
        }
    }

    /// The resolved config.
    pub fn plan(&self) -> &'a Plan {
        &self.header.plan
    }

    /// A workload's cells, one for each variant.
    pub fn row(&self, workload: usize) -> &[Cell<'a>] {
        let width = self.plan().variants.len();
        &self.cells[workload * width..][..width]
    }

    /// A variant's cells, one for each workload.
    pub fn column(&self, variant: usize) -> impl Iterator<Item = &Cell<'a>> {
        self.cells.iter().skip(variant).step_by(self.plan().variants.len())
    }

    /// A cell's figures, if it has any.
    pub fn measured(&self, workload: usize, variant: usize) -> Option<&Measured<'a>> {
        self.row(workload)[variant].measured.as_ref()
    }

    /// The steady-state speed-up of one variant over another, on those of the workloads that both ran.
    pub fn ratio(&self, base: usize, variant: usize, workloads: Range<usize>) -> Option<Ratio> {
        self.ratio_by(base, variant, workloads, |ours, _| ours.steady_ms_by_process.clone())
    }

    fn whole_run_ratio(&self, variant: usize, workloads: Range<usize>) -> Option<Ratio> {
        self.ratio_by(self.plan().reference_index(), variant, workloads, |ours, theirs| {
            let iterations = ours.curve_ms.len().min(theirs.curve_ms.len());
            let total_ms = |run: &&Run| run.load_ns as f64 / 1e6 + run.times_ms()[..iterations].iter().sum::<f64>();
            ours.runs.iter().map(total_ms).collect()
        })
    }

    /// `times` gives a time for each process of the first cell, to be compared with the second.
    fn ratio_by(
        &self,
        base: usize,
        variant: usize,
        workloads: Range<usize>,
        times: fn(&Measured, &Measured) -> Vec<f64>,
    ) -> Option<Ratio> {
        let cells =
            workloads.filter_map(|workload| self.measured(workload, base).zip(self.measured(workload, variant)));
        let pairs: Vec<_> = cells.map(|(before, after)| (times(before, after), times(after, before))).collect();
        Ratio::of(&pairs, self.plan().margin).map(|ratio| if base == variant { Ratio::IDENTITY } else { ratio })
    }

    /// The gearbox variant that shows most of the engine: the first of those in which most tiers compiled.
    pub fn featured(&self) -> Option<usize> {
        let tiers = |index: usize| self.overall[index].work.as_ref().map_or(0, |work| work.tiers.len());
        let ours = (0..self.overall.len()).filter(|&index| self.plan().variants[index].engine == Engine::Gearbox);
        ours.filter(|&index| tiers(index) > 0).min_by_key(|&index| std::cmp::Reverse(tiers(index)))
    }
}
