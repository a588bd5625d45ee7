//! From raw iteration times to answers. The process is the unit of repetition: [`Warmup`] finds each process's steady
//! state, and [`Ratio`] compares the means of those across processes.

mod activity;
mod agreement;
mod claims;
mod comparison;
mod options;
mod payoff;
mod ratio;
mod summary;
mod warmup;
mod work;

pub use claims::{Judged, Outcome};
pub use comparison::{Change, Comparison};
pub use options::{Ablation, Sweep, Switch};
pub use payoff::{Hindsight, Payoff};
pub use ratio::{Ratio, Verdict};
pub use summary::{Cell, Measured, Overall, Summary};
pub use warmup::{Class, Warmup};
pub use work::{PassWork, TierWork, Work, tier_rank};

/// Zero if there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0usize), |(sum, count), value| (sum + value, count + 1));
    sum / count.max(1) as f64
}

/// Zero if there are no values.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(&mut values.into_iter().collect::<Vec<_>>(), 0.5)
}

/// Nothing if there are no values.
pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let logarithms: Vec<f64> = values.into_iter().map(f64::ln).collect();
    (!logarithms.is_empty()).then(|| mean(logarithms).exp())
}

/// Interpolates between neighbours, in linear time. Reorders `values`.
fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    let place = share * last as f64;
    let (_, below, greater) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    let above = greater.iter().copied().reduce(f64::min).unwrap_or(*below);
    *below + (above - *below) * place.fract()
}

/// Seeded noise for the tests.
#[cfg(test)]
fn normal(random: &mut fastrand::Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}
