//! An axis fitted to its data, with round ticks, as a coordinate for plotters.

use super::figure::Axis;
use crate::text;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use std::ops::Range;

#[derive(Clone)]
pub struct Scale {
    is_log: bool,
    /// The values at the two ends.
    ends: (f64, f64),
    /// Where a logarithmic scale shows zero.
    zero: f64,
    ticks: Vec<(f64, String)>,
}

impl Scale {
    /// Names run downwards on an upright axis.
    pub fn fit(axis: &Axis, values: &[f64], most_ticks: usize, upright: bool) -> Scale {
        let high = values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let labelled = |ticks: Vec<f64>| ticks.into_iter().map(|tick| (tick, label(tick))).collect::<Vec<_>>();
        match axis {
            Axis::Names(_, names) => {
                let ticks =
                    names.iter().enumerate().map(|(place, name)| (place as f64, text::shorten(name, 64))).collect();
                let last = names.len() as f64 - 0.5;
                Scale { is_log: false, ends: if upright { (last, -0.5) } else { (-0.5, last) }, zero: 0.0, ticks }
            }
            Axis::Linear(_) => {
                let low = values.iter().copied().fold(0.0, f64::min);
                let pad = if high - low > 1e-12 { 0.05 * (high - low) } else { 1.0 };
                let ends = (if low < 0.0 { low - pad } else { 0.0 }, high + pad);
                Scale { is_log: false, ends, zero: 0.0, ticks: labelled(even_ticks(ends, most_ticks)) }
            }
            Axis::Log(_) => {
                let low = values.iter().copied().filter(|value| *value > 0.0).reduce(f64::min);
                let (low, high) = low.map_or((1.0, 1.0), |low| (low, high));
                let pad = (high / low).powf(0.06).max(1.03);
                let mut scale = Scale { is_log: true, ends: (low / pad, high * pad), zero: 0.0, ticks: Vec::new() };
                scale.ticks = labelled(log_ticks(scale.ends, most_ticks));
                if values.iter().any(|value| *value <= 0.0) {
                    scale.zero = low / pad.powi(3);
                    scale.ends.0 = scale.zero / pad.sqrt();
                    scale.ticks.insert(0, (0.0, "0".into()));
                }
                scale
            }
        }
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.ticks.iter().map(|(_, label)| label.as_str())
    }

    pub fn label_at(&self, value: f64) -> String {
        self.ticks.iter().find(|(tick, _)| *tick == value).map(|(_, label)| label.clone()).unwrap_or_default()
    }
}

impl Ranged for Scale {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let place = |value: f64| if self.is_log { if value > 0.0 { value } else { self.zero }.ln() } else { value };
        let share = (place(*value) - place(self.ends.0)) / (place(self.ends.1) - place(self.ends.0));
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.iter().map(|(tick, _)| *tick).collect()
    }

    fn range(&self) -> Range<f64> {
        self.ends.0..self.ends.1
    }
}

fn label(tick: f64) -> String {
    let (size, suffix) = [(1e9, 1e9, "G"), (1e6, 1e6, "M"), (1e4, 1e3, "k")]
        .into_iter()
        .find(|(from, ..)| tick >= *from)
        .map_or((1.0, ""), |(_, size, suffix)| (size, suffix));
    format!("{:.7}", tick / size).trim_end_matches('0').trim_end_matches('.').to_owned() + suffix
}

/// Multiples of 1, 2 or 5 times a power of ten.
fn even_ticks((low, high): (f64, f64), most: usize) -> Vec<f64> {
    let least_step = (high - low) / most as f64;
    let power = 10f64.powf(least_step.log10().floor());
    let step =
        [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|step| *step >= least_step).unwrap_or(10.0 * power);
    ((low / step).ceil() as i64..=(high / step).floor() as i64).map(|multiple| multiple as f64 * step).collect()
}

/// The densest ladder of round numbers that fits; over a narrow range, evenly spaced ones.
fn log_ticks((low, high): (f64, f64), most: usize) -> Vec<f64> {
    if high / low < 3.0 {
        return even_ticks((low, high), most);
    }
    let ladder = |digits: &[f64]| -> Vec<f64> {
        let powers = (low.log10().floor() as i32..=high.log10().ceil() as i32).map(|power| 10f64.powi(power));
        powers
            .flat_map(|power| digits.iter().map(move |digit| digit * power))
            .filter(|tick| (low..=high).contains(tick))
            .collect()
    };
    let ladders = [&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0][..], &[1.0, 2.0, 5.0], &[1.0, 3.0]].map(ladder);
    ladders.into_iter().find(|ticks| ticks.len() <= most).unwrap_or_else(|| {
        let decades = ladder(&[1.0]);
        decades.iter().copied().step_by(decades.len().div_ceil(most).max(1)).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, values: &[f64]) -> Vec<String> {
        Scale::fit(&axis, values, 6, false).labels().map(String::from).collect()
    }

    #[test]
    fn ticks_are_round_and_few() {
        assert_eq!(labels(Axis::Log("".into()), &[1.0, 21.0]), ["1", "2", "5", "10", "20"]);
        assert_eq!(labels(Axis::Log("".into()), &[0.0, 0.02, 900.0]), ["0", "0.1", "1", "10", "100", "1000"]);
        assert_eq!(labels(Axis::Log("".into()), &[1e3, 1e7]), ["1000", "10k", "100k", "1M", "10M"]);
        assert_eq!(labels(Axis::Log("".into()), &[0.93, 1.1]), ["0.95", "1", "1.05", "1.1"]);
        assert_eq!(labels(Axis::Linear("".into()), &[-12.0, 35.0]), ["-10", "0", "10", "20", "30"]);
    }
}
