//! What each tier costs and gains for each function, and the best choice of tiers in hindsight.
//!
//! A workload does the same work under every variant. So a variant without tiers tells how often each function is called
//! in an iteration, and the late iterations of the others tell how long those calls take in the tier that the function
//! has settled in. Where a function has few samples, its figures lean on those of the workload as a whole.

use super::activity::{Activity, FunctionActivity};
use super::{Summary, mean};
use crate::config::{Engine, Variant, ladder};
use crate::engine::INTERPRETER;
use crate::samples::ProfiledFunction;
use serde::Serialize;
use std::collections::BTreeMap;

/// A function with fewer samples in the interpreter is not listed.
const LEAST_SAMPLES: f64 = 5.0;

/// One tier's bargain for one function. Eight loop iterations count as a call, as they do for thresholds.
#[derive(Clone, Debug, Serialize)]
pub struct Payoff<'a> {
    /// The workload's name.
    pub workload: &'a str,
    /// The function's name.
    pub function: &'a str,
    /// Where it starts.
    pub line: Option<u32>,
    /// The tier's name.
    pub tier: &'a str,
    /// The highest tier below that was measured, or the interpreter.
    pub over: &'a str,
    /// In one run, recompilations included.
    pub compile_ns: f64,
    /// In this tier.
    pub ns_per_call: f64,
    /// What each call saves.
    pub gain_ns: f64,
    /// Not given unless the gain is more than twice its sampling error.
    pub break_even_calls: Option<f64>,
    /// For comparison.
    pub calls_per_iteration: f64,
}

/// A variant's functions as its policy ran them, and as the best choice would have: each compiled before its first call,
/// by whichever of the variant's tiers makes compiling and running it cheapest, or not at all.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Hindsight {
    /// Running the functions.
    pub run_ms: f64,
    /// Compiling them, on any thread.
    pub compile_ms: f64,
    /// Running them after the best choice.
    pub best_run_ms: f64,
    /// Compiling for the best choice.
    pub best_compile_ms: f64,
}

impl Hindsight {
    /// The policy's time over that of the best choice.
    pub fn ratio(&self) -> f64 {
        (self.run_ms + self.compile_ms) / (self.best_run_ms + self.best_compile_ms)
    }
}

/// Time that was sampled for an amount of something.
#[derive(Clone, Copy, Default)]
struct Tally {
    ns: f64,
    amount: f64,
}

impl Tally {
    fn add(&mut self, ns: f64, amount: f64) {
        (self.ns, self.amount) = (self.ns + ns, self.amount + amount);
    }

    fn rate(self) -> Option<f64> {
        (self.amount > 0.0).then(|| self.ns / self.amount)
    }

    /// The rate after one more sample that agrees with `guess`. It is the guess if there is nothing else.
    fn leaning_on(self, guess: f64, interval_ns: f64) -> f64 {
        (self.ns + interval_ns) / (self.amount + interval_ns / guess)
    }
}

/// For each tier: time against calls, and compile time against processes.
type Evidence = [(Tally, Tally); gearbox_vm::tiering::MAX_TIERS];

struct Function<'a> {
    profiled: &'a ProfiledFunction,
    /// In one iteration of each phase.
    calls: Vec<f64>,
    interpreted: Tally,
    interpreted_ns_per_call: f64,
    compiled: Evidence,
}

impl Function<'_> {
    fn calls_in(&self, iterations: &[f64]) -> f64 {
        self.calls.iter().zip(iterations).map(|(calls, iterations)| calls * iterations).sum()
    }

    fn learn(&self, evidence: &mut Evidence, seen: &FunctionActivity, run: &Activity, ladder: &[&str]) {
        if let Some((tier, ns, compile_ns)) = seen.settled(ladder) {
            evidence[tier].0.add(ns, self.calls_in(&run.late_iterations));
            evidence[tier].1.add(compile_ns, 1.0);
        }
    }
}

/// One workload's functions.
struct Model<'a> {
    ladder: Vec<&'a str>,
    interval_ns: f64,
    functions: BTreeMap<&'a str, Function<'a>>,
    /// For each tier, over all functions: time against that in the interpreter, and compile time against bytecode size.
    typical: Evidence,
}

impl<'a> Model<'a> {
    fn of_interpreted(runs: &[Activity<'a>], ladder: Vec<&'a str>) -> Option<Model<'a>> {
        let (interval_ns, phases) = (runs.first()?.interval_ns, runs[0].iterations.len());
        let mut iterations = vec![0.0; phases];
        runs.iter().for_each(|run| add_each(&mut iterations, &run.iterations));
        let (mut all, mut all_by_phase) = (Tally::default(), vec![0.0; phases]);
        let mut counted = BTreeMap::new();
        for seen in runs.iter().flat_map(|run| &run.functions) {
            let Some(calls) = seen.function.calls.filter(|&calls| calls > 0) else { continue };
            let entry =
                counted.entry(&*seen.function.id).or_insert((seen.function, Tally::default(), vec![0.0; phases]));
            for (tally, by_phase) in [(&mut entry.1, &mut entry.2), (&mut all, &mut all_by_phase)] {
                tally.add(seen.ns(), calls as f64);
                add_each(by_phase, &seen.ns_by_phase);
            }
        }
        let usual = all.rate().filter(|&rate| rate > 0.0)?;
        let functions = counted.into_iter().map(|(id, (profiled, interpreted, by_phase))| {
            // Its calls are taken to fall into the phases as its time does.
            let (by_phase, ns) =
                if interpreted.ns > 0.0 { (&by_phase, interpreted.ns) } else { (&all_by_phase, all.ns) };
            let calls = by_phase.iter().zip(&iterations).map(|(part, count)| interpreted.amount * part / ns / count);
            let function = Function {
                profiled,
                calls: calls.collect(),
                interpreted,
                interpreted_ns_per_call: interpreted.leaning_on(usual, interval_ns),
                compiled: Evidence::default(),
            };
            (id, function)
        });
        Some(Model { ladder, interval_ns, functions: functions.collect(), typical: Evidence::default() })
    }

    fn learn<'r>(&mut self, runs: impl Iterator<Item = &'r Activity<'r>>) {
        for (run, seen) in runs.flat_map(|run| run.functions.iter().map(move |seen| (run, seen))) {
            let Some(function) = self.functions.get_mut(&*seen.function.id) else { continue };
            let mut evidence = function.compiled;
            function.learn(&mut evidence, seen, run, &self.ladder);
            function.compiled = evidence;
        }
        for function in self.functions.values() {
            for (typical, (running, compiling)) in self.typical.iter_mut().zip(function.compiled) {
                typical.0.add(running.ns, running.amount * function.interpreted_ns_per_call);
                typical.1.add(compiling.ns, compiling.amount * function.profiled.bytecode_bytes as f64);
            }
        }
    }

    /// The time of one call and of compiling, unless no function at all was seen in the tier.
    fn estimate(&self, function: &Function, tier: usize) -> Option<(f64, f64)> {
        let ((running, compiling), typical) = (function.compiled[tier], self.typical[tier]);
        let guess = function.interpreted_ns_per_call * typical.0.leaning_on(1.0, self.interval_ns);
        let by_size = typical.1.rate()? * function.profiled.bytecode_bytes as f64;
        Some((running.leaning_on(guess, self.interval_ns), compiling.rate().unwrap_or(by_size)))
    }

    fn payoffs(&self, workload: &'a str) -> Vec<Payoff<'a>> {
        let mut functions: Vec<&Function> = self.functions.values().collect();
        functions.retain(|function| function.interpreted.ns >= LEAST_SAMPLES * self.interval_ns);
        functions.sort_by(|a, b| b.interpreted.ns.total_cmp(&a.interpreted.ns));
        let error = |rate: f64, tally: Tally| rate / (1.0 + tally.ns / self.interval_ns).sqrt();
        let mut payoffs = Vec::new();
        for function in functions {
            let rate = function.interpreted_ns_per_call;
            let mut below = (INTERPRETER, rate, error(rate, function.interpreted));
            for (tier, (running, _)) in function.compiled.into_iter().enumerate() {
                let estimate = self.estimate(function, tier).filter(|_| running.amount > 0.0);
                let Some((ns_per_call, compile_ns)) = estimate else { continue };
                let this = (self.ladder[tier], ns_per_call, error(ns_per_call, running));
                let gain_ns = below.1 - ns_per_call;
                payoffs.push(Payoff {
                    workload,
                    function: &function.profiled.name,
                    line: function.profiled.line,
                    tier: this.0,
                    over: below.0,
                    compile_ns,
                    ns_per_call,
                    gain_ns,
                    break_even_calls: (gain_ns > 2.0 * below.2.hypot(this.2)).then(|| compile_ns / gain_ns),
                    calls_per_iteration: function.calls[1..].iter().sum(),
                });
                below = this;
            }
        }
        payoffs
    }

    fn hindsight(&self, runs: &[Activity], tiers: &[String]) -> Option<Hindsight> {
        let mut hindsight = Hindsight::default();
        let ms_per_run = |ns: f64| ns / 1e6 / runs.len() as f64;
        let mut own: BTreeMap<&str, Evidence> = BTreeMap::new();
        for (run, seen) in runs.iter().flat_map(|run| run.functions.iter().map(move |seen| (run, seen))) {
            let Some(function) = self.functions.get(&*seen.function.id) else { continue };
            function.learn(own.entry(&seen.function.id).or_default(), seen, run, &self.ladder);
            hindsight.run_ms += ms_per_run(seen.ns());
            hindsight.compile_ms += ms_per_run(seen.function.compile_ns.values().sum::<u64>() as f64);
        }
        for (id, function) in &self.functions {
            let calls = mean(runs.iter().map(|run| function.calls_in(&run.iterations)));
            let own = own.get(id).copied().unwrap_or_default();
            // The variant's own samples come first, so that noise between variants does not count against its policy.
            let choice = |tier: usize| {
                let (ns_per_call, compile_ns) = self.estimate(function, tier)?;
                Some((calls * own[tier].0.leaning_on(ns_per_call, self.interval_ns), compile_ns))
            };
            let choices = (0..self.ladder.len())
                .filter(|&rank| tiers.iter().any(|tier| tier == self.ladder[rank]))
                .filter_map(choice);
            let choices = choices.chain([(calls * function.interpreted_ns_per_call, 0.0)]);
            let (run_ns, compile_ns) = choices.min_by(|a, b| (a.0 + a.1).total_cmp(&(b.0 + b.1)))?;
            hindsight.best_run_ms += run_ns / 1e6;
            hindsight.best_compile_ms += compile_ns / 1e6;
        }
        let samples = hindsight.run_ms * 1e6 * runs.len() as f64 / self.interval_ns;
        (samples >= 4.0 * LEAST_SAMPLES).then_some(hindsight)
    }
}

fn add_each(totals: &mut [f64], parts: &[f64]) {
    totals.iter_mut().zip(parts).for_each(|(total, part)| *total += part);
}

/// Whether a variant has the engine's own code, and differs at most in when that is made.
fn varies_only_policy(variant: &Variant) -> bool {
    let is_policy = |key: &String| {
        key.ends_with(".threshold")
            || key.contains(".model.")
            || ["policy", "concurrent", "profile.hz"].contains(&key.as_str())
    };
    variant.engine == Engine::Gearbox && variant.flags.is_empty() && variant.set.keys().all(is_policy)
}

impl<'a> Summary<'a> {
    /// A workload's payoffs, and each variant's hindsight. There are none without a variant that only interprets.
    pub(super) fn payoffs_of(&self, workload: usize) -> Option<(Vec<Payoff<'a>>, Vec<Option<Hindsight>>)> {
        let variants = &self.plan().variants;
        let base = variants.iter().position(|variant| varies_only_policy(variant) && variant.top_tier().is_none())?;
        let ladder = ladder(variants);
        let activities = variants.iter().enumerate().map(|(index, variant)| {
            let is_comparable = varies_only_policy(variant) && variant.binary == variants[base].binary;
            let runs = self.measured(workload, index).filter(|_| is_comparable).map_or(&[][..], |m| &m.runs);
            runs.iter().filter_map(|run| Activity::of(run, &ladder)).collect()
        });
        let activities: Vec<Vec<Activity<'a>>> = activities.collect();
        let mut model = Model::of_interpreted(&activities[base], ladder)?;
        model.learn(activities.iter().flatten());
        let hindsights = variants.iter().zip(&activities).map(|(variant, runs)| {
            model.hindsight(runs, variant.tiers.as_deref().filter(|tiers| !tiers.is_empty() && !runs.is_empty())?)
        });
        Some((model.payoffs(&self.plan().workloads[workload].name), hindsights.collect()))
    }
}
