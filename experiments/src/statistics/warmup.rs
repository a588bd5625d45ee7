//! Finds where one process's iteration times settle, after Barrett et al., "Virtual Machine Warmup Blows Hot and
//! Cold": set outliers aside, cut the series into segments of constant mean and variance, and walk back from the last.

use super::{mean, quantile};
use serde::Serialize;

/// Fewer iterations than this have no shape to speak of.
const LEAST_TO_CLASSIFY: usize = 10;
/// Segments whose means are this close, or within their own spread of that, are equivalent.
const BAND: f64 = 0.05;

/// The shape of a process's iteration times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// It began slower than it ended.
    Warmup,
    /// It never changed.
    Flat,
    /// It was faster at some point than at the end.
    Slowdown,
    /// It was still changing in the last quarter.
    NoSteadyState,
    /// It has too few iterations to tell.
    TooShort,
}

impl Class {
    /// As the tables show it.
    pub fn label(self) -> &'static str {
        match self {
            Class::Warmup => "warm-up",
            Class::Flat => "flat",
            Class::Slowdown => "slowdown",
            Class::NoSteadyState => "no steady state",
            Class::TooShort => "too short to tell",
        }
    }
}

/// One process's warm-up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Warmup {
    /// Its shape.
    pub class: Class,
    /// The first iteration of the steady state, counted from 0. Where there is none, the last quarter stands in for
    /// it, and in a very short series the last half.
    pub steady_from: usize,
}

struct Segment {
    /// The first iteration.
    start: usize,
    mean: f64,
    deviation: f64,
}

impl Warmup {
    /// Classifies one process's iteration times.
    pub fn of(times: &[f64]) -> Warmup {
        if times.len() < LEAST_TO_CLASSIFY {
            return Warmup { class: Class::TooShort, steady_from: times.len() / 2 };
        }
        let segments = segments(times, &inliers(times));
        let last = &segments[segments.len() - 1];
        let differs =
            |other: &Segment| (other.mean - last.mean).abs() > BAND * last.mean + other.deviation.min(last.deviation);
        let Some(latest) = segments.iter().rposition(differs) else {
            return Warmup { class: Class::Flat, steady_from: 0 };
        };
        let (steady_from, last_quarter) = (segments[latest + 1].start, times.len() - times.len() / 4);
        if steady_from > last_quarter {
            return Warmup { class: Class::NoSteadyState, steady_from: last_quarter };
        }
        let was_faster = segments.iter().any(|other| differs(other) && other.mean < last.mean);
        Warmup { class: if was_faster { Class::Slowdown } else { Class::Warmup }, steady_from }
    }
}

/// The iterations within median ± 3 (p90 - p10) of the tenth of the series around them. The first twentieth is exempt.
fn inliers(times: &[f64]) -> Vec<usize> {
    let half = times.len() / 20;
    // Neighbours share one window, which keeps this linear.
    let stride = (half / 8).max(1);
    let mut kept: Vec<usize> = (0..half).collect();
    for start in (half..times.len()).step_by(stride) {
        let centre = start + stride / 2;
        let mut window = times[centre - half..times.len().min(centre + half + 1)].to_vec();
        let [low, middle, high] = [0.1, 0.5, 0.9].map(|share| quantile(&mut window, share));
        let block = start..times.len().min(start + stride);
        kept.extend(block.filter(|&index| (times[index] - middle).abs() <= 3.0 * (high - low)));
    }
    kept
}

/// PELT over the kept iterations: a segment of m points and variance v costs m ln v, and a cut costs 15 ln n.
fn segments(times: &[f64], kept: &[usize]) -> Vec<Segment> {
    let centre = mean(kept.iter().map(|&index| times[index]));
    let mut sums = vec![(0.0, 0.0)];
    for (place, &index) in kept.iter().enumerate() {
        let value = times[index] - centre;
        sums.push((sums[place].0 + value, sums[place].1 + value * value));
    }
    let moments = |from: usize, to: usize| {
        let offset = (sums[to].0 - sums[from].0) / (to - from) as f64;
        let variance = (sums[to].1 - sums[from].1) / (to - from) as f64 - offset * offset;
        // Without a floor, two equal times would make a segment worth any number of cuts.
        (centre + offset, variance.max((1e-3 * (centre + offset)).powi(2)).max(1e-18))
    };

    // PELT is quadratic on a series without cuts, so far into a long one they are tried at intervals only.
    let step = |place: usize| (place / 32).min(kept.len() / 200).max(1);
    let mut places: Vec<usize> = std::iter::successors(Some(2), |&place| Some(place + step(place)))
        .take_while(|place| place + 2 <= kept.len())
        .collect();
    places.push(kept.len());

    let penalty = 15.0 * (kept.len() as f64).ln();
    let mut best_start = vec![0; kept.len() + 1];
    // Where the last segment may start, the least cost of all before it, and its latest total.
    let mut candidates = vec![(0, 0.0, 0.0)];
    for end in places {
        let mut best = f64::INFINITY;
        for (start, before, total) in &mut candidates {
            *total = f64::NEG_INFINITY;
            if end - *start >= 2 {
                *total = *before + (end - *start) as f64 * moments(*start, end).1.ln();
                if *total < best {
                    (best, best_start[end]) = (*total, *start);
                }
            }
        }
        candidates.retain(|&(_, _, total)| total <= best + penalty);
        candidates.push((end, best + penalty, 0.0));
    }

    let (mut found, mut end) = (Vec::new(), kept.len());
    while end > 0 {
        let (mean, variance) = moments(best_start[end], end);
        end = best_start[end];
        found.push(Segment { start: kept[end], mean, deviation: variance.sqrt() });
    }
    found.reverse();
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stretches of so many iterations at such a level, with 2% noise, under twenty seeds.
    fn expect(stretches: &[(usize, f64)], class: Class, steady_from: usize, slack: usize) {
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let levels = stretches.iter().flat_map(|&(length, level)| std::iter::repeat_n(level, length));
            let times: Vec<f64> =
                levels.map(|level| level * (1.0 + 0.02 * super::super::normal(&mut random))).collect();
            let found = Warmup::of(&times);
            assert_eq!(found.class, class, "{stretches:?}, seed {seed}");
            assert!(found.steady_from.abs_diff(steady_from) <= slack, "{stretches:?}, seed {seed}: {found:?}");
        }
    }

    #[test]
    fn known_shapes_get_their_class() {
        expect(&[(50, 5.0)], Class::Flat, 0, 0);
        expect(&[(1, 9.0), (49, 1.0)], Class::Warmup, 2, 0);
        expect(&[(3, 40.0), (10, 8.0), (87, 2.0)], Class::Warmup, 13, 0);
        expect(&[(40, 2.0), (60, 3.0)], Class::Slowdown, 40, 0);
        expect(&[(5, 9.0), (35, 2.0), (60, 3.0)], Class::Slowdown, 40, 0);
        expect(&[(5, 9.0), (80, 3.0), (15, 2.0)], Class::NoSteadyState, 75, 0);
        expect(&[(5, 1.0)], Class::TooShort, 2, 0);
    }

    #[test]
    fn the_unit_of_time_does_not_matter() {
        expect(&[(10, 8e-5), (40, 2e-5)], Class::Warmup, 10, 0);
        expect(&[(10, 8e4), (40, 2e4)], Class::Warmup, 10, 0);
    }

    #[test]
    fn a_lone_pause_or_a_small_shift_is_no_change() {
        expect(&[(360, 2.0), (1, 30.0), (39, 2.0)], Class::Flat, 0, 0);
        expect(&[(200, 2.0), (200, 2.06)], Class::Flat, 0, 0);
    }

    #[test]
    fn a_long_series_is_cut_near_the_change() {
        expect(&[(3000, 4.0), (17_000, 1.0)], Class::Warmup, 3000, 100);
    }

    #[test]
    fn identical_times_are_flat() {
        assert_eq!(Warmup::of(&[0.0; 30]).class, Class::Flat);
        assert_eq!(Warmup::of(&[7.0; 30]).class, Class::Flat);
    }
}
