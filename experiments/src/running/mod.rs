//! Runs an experiment: one fresh process at a time, in rounds that each hold every workload under every variant.

mod counters;
mod engines;
mod estimate;
mod explain;
mod process;
mod protocol;
mod runner;

pub use estimate::estimate_ms;
pub use explain::{explain, explanations};

use crate::config::{Measure, Plan, Source, Variant, Workload};
use crate::samples::{Header, Run, Store};
use crate::text::{self, about};
use indicatif::{ProgressBar, ProgressStyle};
use runner::Runner;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// One process to run.
pub struct Job<'a> {
    /// Counted from 0.
    pub round: usize,
    /// What runs.
    pub workload: &'a Workload,
    /// How it runs.
    pub variant: &'a Variant,
}

/// Every run of the plan, in order. Each round is shuffled, so that a drift of the machine favours no variant.
pub fn schedule(plan: &Plan) -> Vec<Job<'_>> {
    let mut random = fastrand::Rng::with_seed(plan.seed);
    let mut jobs = Vec::new();
    for round in 0..plan.processes {
        let start = jobs.len();
        for workload in &plan.workloads {
            jobs.extend(plan.variants.iter().map(|variant| Job { round, workload, variant }));
        }
        random.shuffle(&mut jobs[start..]);
    }
    jobs
}

/// The runs that need no repeating.
#[derive(Default)]
struct Done {
    runs: HashSet<(String, String, usize)>,
    /// What hung once is not waited for again.
    hung: HashSet<(String, String)>,
}

impl Done {
    fn add(&mut self, run: Run) {
        if run.failure.is_some_and(|fault| fault.timed_out) {
            self.hung.insert((run.workload.clone(), run.variant.clone()));
        }
        self.runs.insert((run.workload, run.variant, run.round));
    }

    fn has(&self, job: &Job) -> bool {
        let names = (job.workload.name.clone(), job.variant.name.clone());
        self.hung.contains(&names) || self.runs.contains(&(names.0, names.1, job.round))
    }
}

/// An experiment with its folder, new or begun.
pub struct Experiment<'a> {
    plan: &'a Plan,
    store: Store,
    scratch: PathBuf,
    done: Done,
}

impl<'a> Experiment<'a> {
    /// Refuses a folder that holds other results.
    pub fn open(header: &'a Header, folder: &Path) -> Result<Self, String> {
        let mut done = Done::default();
        let store = Store::open(folder, header, |run| done.add(run))?;
        let scratch = std::path::absolute(folder.join(".gearbox-scratch")).map_err(about(folder))?;
        Ok(Experiment { plan: &header.plan, store, scratch, done })
    }

    /// How many runs are stored.
    pub fn stored(&self) -> usize {
        self.done.runs.len()
    }

    /// The runs still to do.
    pub fn pending(&self) -> Vec<Job<'a>> {
        schedule(self.plan).into_iter().filter(|job| !self.done.has(job)).collect()
    }

    /// Does them, storing each as it ends. A workload that fails is stored as failed, and the others go on.
    pub fn run(mut self) -> Result<(), String> {
        std::fs::create_dir_all(&self.scratch).map_err(about(&self.scratch))?;
        let jobs = self.pending();
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left: {wide_msg}");
        let bar = ProgressBar::new(jobs.len() as u64).with_style(style.map_err(|error| error.to_string())?);
        let outcome = self.run_jobs(&jobs, &bar);
        bar.finish_and_clear();
        // What is left of a scratch folder does no harm, and the next run removes it.
        std::fs::remove_dir_all(&self.scratch).ok();
        outcome
    }

    fn run_jobs(&mut self, jobs: &[Job], bar: &ProgressBar) -> Result<(), String> {
        let stamps: BTreeMap<&Path, _> = jobs.iter().flat_map(files).map(|path| (path, stamp(path))).collect();
        for (index, job) in jobs.iter().enumerate() {
            if bar.is_hidden() && (index == 0 || jobs[index - 1].round != job.round) {
                eprintln!(
                    "round {} of {}, {} left",
                    job.round + 1,
                    self.plan.processes,
                    text::count(jobs.len() - index, "run")
                );
            }
            bar.set_position(index as u64);
            bar.set_message(format!("{} under {}", job.workload.name, job.variant.name));
            if self.done.has(job) {
                continue;
            }
            let run = self.run_job(job)?;
            if let Some(path) = files(job).find(|path| stamps[path] != stamp(path)) {
                return Err(format!("{} changed while the experiment ran", path.display()));
            }
            self.store.append(&run)?;
            self.done.add(run);
        }
        Ok(())
    }

    fn run_job(&self, job: &Job) -> Result<Run, String> {
        let runner_for = |variant| Runner::new(job.workload, variant, self.plan.time_limit_s, &self.scratch);
        let runner = runner_for(job.variant)?;
        let mut replay = None;
        if let Some(model) = &job.variant.replay {
            let decisions =
                replay.insert(self.scratch.with_file_name("decisions").join(decisions_name(job.workload, model)));
            if !decisions.exists()
                && let Some(mut fault) = runner_for(model)?.record(decisions)?
            {
                fault.message.insert_str(0, &format!("recording the decisions of {}: ", model.name));
                return Ok(Run { failure: Some(fault), ..runner.blank_run(job.round) });
            }
        }
        let mut run = runner.measure(job.round, replay.as_deref())?;
        // A verdict on compile times needs those of more than one process.
        let traces = job.round == 0 || self.plan.claims.iter().any(|claim| claim.measure == Measure::CompileTime);
        if traces && run.failure.is_none() && run.stats.is_none() {
            run.stats = runner.trace()?;
        }
        Ok(run)
    }
}

/// Names may hold anything, so the file has their plain letters, and a hash to keep it apart.
fn decisions_name(workload: &Workload, variant: &Variant) -> String {
    let mut hash = text::Fingerprint::default();
    hash.add(serde_json::json!([workload, variant]).to_string().as_bytes());
    let plain = |name: &str| name.chars().filter(char::is_ascii_alphanumeric).take(40).collect::<String>();
    format!("{}-{}-{}.jsonl", plain(&workload.name), plain(&variant.name), hash.finish())
}

/// The files that a run depends on.
fn files<'a>(job: &Job<'a>) -> impl Iterator<Item = &'a Path> + use<'a> {
    let scripts = job.workload.sources.iter().filter_map(|source| match source {
        Source::File(path) => Some(path.as_path()),
        Source::Embedded(..) => None,
    });
    scripts.chain([job.variant.executable.as_path()])
}

fn stamp(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}
