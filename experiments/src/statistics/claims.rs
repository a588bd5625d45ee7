//! Verdicts on a config's claims.

use super::{Measured, Ratio, Summary, mean};
use crate::config::{Claim, Measure, Origin, Variant};
use crate::samples::{Compilation, Run};
use serde::Serialize;

/// A claim with its outcomes. It has none if what it compares did not run.
#[derive(Serialize)]
pub struct Judged<'a> {
    /// As the config has it.
    #[serde(flatten)]
    pub claim: &'a Claim,
    /// One for each variant, or one for the pair of them.
    pub outcomes: Vec<Outcome>,
}

/// What the samples say of a claim.
#[derive(Serialize)]
pub struct Outcome {
    /// The variant, or the two.
    pub under: String,
    /// The first side over the second.
    pub ratio: f64,
    /// There is none for a figure from a single process.
    pub interval: Option<(f64, f64)>,
    /// "holds" if the interval lies within the claim's bounds, "fails" if outside, and otherwise "unsure".
    pub verdict: &'static str,
}

impl Outcome {
    fn of(claim: &Claim, under: String, Ratio { value, interval, .. }: Ratio) -> Outcome {
        let (least, most) = (claim.at_least.unwrap_or(0.0), claim.at_most.unwrap_or(f64::INFINITY));
        let verdict = match interval {
            Some((low, high)) if least <= low && high <= most => "holds",
            Some((low, high)) if high < least || most < low => "fails",
            _ => "unsure",
        };
        Outcome { under, ratio: value, interval, verdict }
    }
}

/// A figure for each process that tells. Nothing if one is zero, since that has no ratio.
fn figures(measure: Measure, measured: &Measured, variant: &Variant) -> Option<Vec<f64>> {
    let of_compilations =
        |figure: &dyn Fn(&[Compilation]) -> f64| measured.stats().map(|it| figure(&it.compilations)).collect();
    let of_runs = |figure: fn(&Run) -> f64| measured.runs.iter().map(|run| figure(run)).collect();
    let is_in_top_tier = |compilation: &&Compilation| variant.top_tier().is_some_and(|tier| compilation.tier == tier);
    let figures: Vec<f64> = match measure {
        Measure::Time => measured.steady_ms_by_process.clone(),
        Measure::StartUp => of_runs(|run| run.load_ns as f64 / 1e6 + run.times_ms().first().unwrap_or(&0.0)),
        Measure::FirstIteration => of_runs(|run| *run.times_ms().first().unwrap_or(&0.0)),
        Measure::CompileTime => {
            of_compilations(&|all| mean(all.iter().filter(is_in_top_tier).map(|it| it.compile_ns as f64)))
        }
        Measure::CodeBytes => of_compilations(&|all| all.iter().map(|it| it.code_bytes as f64).sum()),
        Measure::Memory => of_runs(|run| run.peak_bytes as f64),
    };
    (!figures.is_empty() && figures.iter().all(|&figure| figure > 0.0)).then_some(figures)
}

/// The pairs that `named` stands for: its own if it has any names, or else each of `all` against itself.
fn sides<'a>(named: &'a [String], all: impl Iterator<Item = &'a String>) -> Vec<[&'a String; 2]> {
    named.first().zip(named.last()).map_or_else(|| all.map(|name| [name; 2]).collect(), |pair| vec![pair.into()])
}

impl<'a> Summary<'a> {
    pub(super) fn judge(&self, claim: &'a Claim) -> Judged<'a> {
        let plan = self.plan();
        let side = |workload: &String, variant: &String| {
            let workload = plan.workloads.iter().position(|known| known.name == *workload)?;
            let variant = plan.variants.iter().position(|known| known.name == *variant)?;
            figures(claim.measure, self.measured(workload, variant)?, &plan.variants[variant])
        };
        let workloads = sides(&claim.workloads, plan.workloads.iter().map(|workload| &workload.name));
        let declared = plan.variants.iter().filter(|variant| variant.origin == Origin::Declared);
        let outcomes =
            sides(&claim.variants, declared.map(|variant| &variant.name)).into_iter().filter_map(|[a, b]| {
                let pairs: Vec<_> =
                    workloads.iter().filter_map(|[first, second]| side(first, a).zip(side(second, b))).collect();
                let under = if a == b { a.clone() } else { format!("{a} over {b}") };
                Some(Outcome::of(claim, under, Ratio::of(&pairs, plan.margin)?))
            });
        Judged { claim, outcomes: outcomes.collect() }
    }
}
