//! Speed-ups with confidence intervals.
//!
//! The logarithm of a geometric mean of ratios of means is a sum of independent terms, one for each mean. Each term's
//! variance comes from the spread between processes, and Welch's t interval covers the sum. Unlike a percentile
//! bootstrap, which is too narrow with a handful of processes, this keeps its coverage.

use super::mean;
use serde::Serialize;
use std::f64::consts::FRAC_PI_2;

/// What a ratio's interval allows one to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The interval lies above 1.
    Faster,
    /// The interval lies below 1.
    Slower,
    /// The interval lies within the margin of 1.
    Equivalent,
    /// None of these, or there is no interval.
    Unsure,
}

impl Verdict {
    /// As the tables show it.
    pub fn label(self) -> &'static str {
        match self {
            Verdict::Faster => "faster",
            Verdict::Slower => "slower",
            Verdict::Equivalent => "equivalent",
            Verdict::Unsure => "unsure",
        }
    }
}

/// How many times as fast something is as what it is compared with.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Ratio {
    /// The estimate.
    pub value: f64,
    /// Its 95% interval; there is none with a single process.
    pub interval: Option<(f64, f64)>,
    /// What the interval allows one to say.
    pub verdict: Verdict,
    /// The standard error of the logarithm, and its degrees of freedom.
    #[serde(skip)]
    error: Option<(f64, f64)>,
}

impl Ratio {
    /// Of anything to itself.
    pub const IDENTITY: Ratio = Ratio { value: 1.0, interval: None, verdict: Verdict::Equivalent, error: None };

    /// The geometric mean over `pairs` of the first side's mean time over the second's.
    /// A side has a time for each process.
    pub fn of<Times: AsRef<[f64]>>(pairs: &[(Times, Times)], margin: f64) -> Option<Ratio> {
        if pairs.is_empty() {
            return None;
        }
        let log_mean = |times: &Times| mean(times.as_ref().iter().copied()).ln();
        let value = mean(pairs.iter().map(|(before, after)| log_mean(before) - log_mean(after))).exp();
        let terms: Option<Vec<_>> =
            pairs.iter().flat_map(|(before, after)| [before.as_ref(), after.as_ref()]).map(log_variance).collect();
        let error = terms.map(|terms| {
            let variance: f64 = terms.iter().map(|(variance, _)| variance).sum();
            let freedom =
                variance.powi(2) / terms.iter().map(|(variance, freedom)| variance.powi(2) / freedom).sum::<f64>();
            (variance.sqrt() / pairs.len() as f64, freedom.max(1.0))
        });
        let mut ratio = Ratio { value, error, ..Ratio::IDENTITY };
        ratio.interval = ratio.interval_at(0.95);
        ratio.verdict = match ratio.interval {
            Some((low, high)) if low >= 1.0 - margin && high <= 1.0 + margin => Verdict::Equivalent,
            Some((low, _)) if low > 1.0 => Verdict::Faster,
            Some((_, high)) if high < 1.0 => Verdict::Slower,
            _ => Verdict::Unsure,
        };
        Some(ratio)
    }

    /// The interval at any confidence.
    pub fn interval_at(&self, confidence: f64) -> Option<(f64, f64)> {
        let (error, freedom) = self.error?;
        let factor = (student_t(confidence, freedom) * error).exp();
        Some((self.value / factor, self.value * factor))
    }
}

/// The variance of the logarithm of the mean, and its degrees of freedom.
fn log_variance(times: &[f64]) -> Option<(f64, f64)> {
    let (centre, freedom) = (mean(times.iter().copied()), times.len() as f64 - 1.0);
    (freedom > 0.0).then(|| (mean(times.iter().map(|time| (time / centre - 1.0).powi(2))) / freedom, freedom))
}

/// The t within which Student's distribution has `confidence` of its mass. With t = √ν tan θ the density is
/// proportional to cos^(ν-1) θ on a finite range, so it is summed there.
fn student_t(confidence: f64, freedom: f64) -> f64 {
    const STEPS: usize = 1000;
    let freedom = freedom.min(1000.0);
    let step = FRAC_PI_2 / STEPS as f64;
    let density: Vec<f64> = (0..STEPS).map(|index| ((index as f64 + 0.5) * step).cos().powf(freedom - 1.0)).collect();
    let (mut wanted, mut index) = (confidence * density.iter().sum::<f64>(), 0);
    while index + 1 < STEPS && density[index] < wanted {
        wanted -= density[index];
        index += 1;
    }
    freedom.sqrt() * ((index as f64 + wanted / density[index]) * step).tan()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::DEFAULT_PROCESSES;
    use crate::statistics::{Warmup, normal};

    #[test]
    fn quantiles_match_the_tables() {
        for (confidence, freedom, t) in
            [(0.95, 1.0, 12.706), (0.95, 4.0, 2.776), (0.95, 120.0, 1.980), (0.999, 8.0, 5.041)]
        {
            assert!((student_t(confidence, freedom) - t).abs() < 0.002, "{confidence} with {freedom}");
        }
    }

    #[test]
    fn verdicts_follow_the_interval() {
        let verdict = |before: &[f64], after: &[f64]| Ratio::of(&[(before, after)], 0.03).unwrap().verdict;
        assert_eq!(verdict(&[2.0, 2.1, 1.9], &[1.0, 1.05, 0.95]), Verdict::Faster);
        assert_eq!(verdict(&[1.0, 1.05, 0.95], &[2.0, 2.1, 1.9]), Verdict::Slower);
        assert_eq!(verdict(&[1.01, 1.011, 1.009], &[1.0, 1.001, 0.999]), Verdict::Equivalent);
        assert_eq!(verdict(&[1.0, 1.0], &[1.0, 1.0]), Verdict::Equivalent);
        assert_eq!(verdict(&[1.0, 1.3, 0.8], &[1.0, 1.2, 0.7]), Verdict::Unsure);
        assert_eq!(verdict(&[9.0], &[1.0]), Verdict::Unsure);
    }

    /// The share of simulated experiments whose interval holds the true speed-up of 3. Processes warm up, differ from
    /// each other by a skewed factor with the given spread on each side, and have noisy iterations.
    fn coverage(workloads: usize, processes: usize, spreads: [f64; 2]) -> f64 {
        const TRIALS: usize = 1000;
        let mut random = fastrand::Rng::with_seed(7);
        let mut steady_ms = |level: f64, spread: f64| {
            let level = level * (spread * normal(&mut random) - spread * spread / 2.0).exp();
            let slowness = |index| if index < 4 { 6.0 } else { 1.0 };
            let times: Vec<f64> =
                (0..20).map(|index| slowness(index) * level * (1.0 + 0.04 * normal(&mut random))).collect();
            mean(times[Warmup::of(&times).steady_from..].iter().copied())
        };
        let mut side = |level, spread| (0..processes).map(|_| steady_ms(level, spread)).collect::<Vec<_>>();
        let covered = (0..TRIALS).filter(|_| {
            let sides: Vec<_> = (0..workloads).map(|_| (side(3.0, spreads[0]), side(1.0, spreads[1]))).collect();
            let (low, high) = Ratio::of(&sides, 0.03).unwrap().interval.unwrap();
            (low..=high).contains(&3.0)
        });
        covered.count() as f64 / TRIALS as f64
    }

    #[test]
    fn intervals_cover_the_truth_about_95_times_in_100() {
        for (workloads, processes, spreads) in [
            (1, DEFAULT_PROCESSES, [0.05, 0.05]),
            (1, DEFAULT_PROCESSES, [0.0, 0.0]),
            (1, DEFAULT_PROCESSES, [0.01, 0.2]),
            (4, DEFAULT_PROCESSES, [0.03, 0.1]),
            (1, 3, [0.02, 0.05]),
        ] {
            let share = coverage(workloads, processes, spreads);
            assert!((0.925..=0.975).contains(&share), "{share} with {workloads} x {processes} and {spreads:?}");
        }
    }
}
