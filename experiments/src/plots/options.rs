//! What options do: bars for an ablation, lines for a sweep of one option, heat maps for a sweep of more.

use super::figure::{Axis, Figure, Mark, Panel, Style, Weight};
use super::numbered;
use crate::statistics::{Overall, Summary, Sweep};
use crate::text;
use plotters::style::{BLACK, RGBColor, WHITE};

pub fn ablations(summary: &Summary) -> Vec<Figure> {
    let percent = |ratio: f64| 100.0 * (ratio - 1.0);
    let figures = summary.ablations().into_iter().enumerate().map(|(index, ablation)| {
        let names =
            Axis::Names(String::new(), ablation.switches.iter().map(|switch| switch.option.to_owned()).collect());
        let [mut speed, mut compiling] = ["change in steady-state speed (%)", "change in compile time (%)"].map(|x| {
            Panel { marks: vec![Mark::Upright(0.0)], ..Panel::new("", Axis::Linear(x.into()), names.clone()) }
        });
        for (row, switch) in ablation.switches.iter().enumerate() {
            let row = row as f64;
            let bar =
                |ratio, series| Mark::Area((0.0, row - 0.35), (percent(ratio), row + 0.35), Style::nth(series).colour);
            speed.marks.push(bar(switch.speed.value, 5));
            speed.ratio(&switch.speed, Style { shape: 0, ..Style::nth(6) }, |ratio| (percent(ratio), row));
            compiling.marks.extend(switch.compile_time.map(|ratio| bar(ratio, 1)));
        }
        let caption = "Means over the workloads, with 95% intervals. A pass earns its place if speed falls without it.";
        let figure = Figure::new(
            numbered("ablation", index),
            format!("What turning each switch off does to “{}”", ablation.base),
            caption,
        );
        Figure {
            panels: vec![speed, compiling],
            columns: 2,
            height: (22 * ablation.switches.len()).max(60) as u32,
            ..figure
        }
    });
    figures.collect()
}

/// A figure that a sweep shows for each variant.
struct Measure {
    title: &'static str,
    of: fn(&Overall) -> Option<f64>,
}

const MEASURES: [Measure; 3] = [
    Measure { title: "steady-state speed-up", of: |overall| overall.speedup.map(|ratio| ratio.value) },
    Measure { title: "whole-run speed-up", of: |overall| overall.whole_run_speedup.map(|ratio| ratio.value) },
    Measure { title: "compile time (ms)", of: |overall| overall.work.as_ref().map(|work| work.compile_ms) },
];

pub fn sweeps(summary: &Summary) -> Vec<Figure> {
    let figures = summary.sweeps().into_iter().enumerate().map(|(index, sweep)| {
        let title = format!("A sweep over {}", sweep.options.join(" and "));
        let caption = format!(
            "Means over the workloads for “{}”. Speed-ups are over “{}”.",
            sweep.family,
            summary.plan().reference
        );
        let figure = Figure::new(numbered("sweep", index), title, caption);
        if sweep.options.len() == 1 { lines(summary, &sweep, figure) } else { heat_maps(summary, &sweep, figure) }
    });
    figures.collect()
}

/// The distinct settings of some options, in the config's order, and the place of each variant's among them.
fn settings(summary: &Summary, sweep: &Sweep, options: &[String]) -> (Vec<String>, Vec<f64>) {
    let (mut distinct, mut places) = (Vec::new(), Vec::new());
    for &variant in &sweep.variants {
        let values = options.iter().filter_map(|option| summary.plan().variants[variant].set.get(option).cloned());
        let setting = values.collect::<Vec<_>>().join(", ");
        let place = distinct.iter().position(|known| *known == setting).unwrap_or(distinct.len());
        distinct.extend((place == distinct.len()).then_some(setting));
        places.push(place as f64);
    }
    (distinct, places)
}

fn lines(summary: &Summary, sweep: &Sweep, mut figure: Figure) -> Figure {
    let (names, mut xs) = settings(summary, sweep, sweep.options);
    let mut x = Axis::Names(sweep.options[0].clone(), names.clone());
    if let Ok(numbers) = names.iter().map(|name| name.parse()).collect::<Result<Vec<f64>, _>>() {
        (x, xs) = (Axis::Log(sweep.options[0].clone()), numbers);
    }
    for (index, measure) in MEASURES.iter().enumerate() {
        let (mut panel, mut points) = (Panel::new("", x.clone(), Axis::Log(measure.title.into())), Vec::new());
        for (&variant, &x) in sweep.variants.iter().zip(&xs) {
            let overall = &summary.overall[variant];
            let Some(y) = (measure.of)(overall) else { continue };
            points.push((x, y));
            match [overall.speedup, overall.whole_run_speedup].get(index) {
                Some(Some(ratio)) => panel.ratio(ratio, Style::nth(0), |y| (x, y)),
                _ => panel.marks.push(Mark::Point((x, y), Style::nth(0))),
            }
        }
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        panel.marks.push(Mark::Line(points, Style::nth(0).with(Weight::Bold)));
        figure.panels.push(panel);
    }
    Figure { columns: 3, height: 260, ..figure }
}

/// The option with the fewest values runs across, where there is least room; the others, in combination, run down.
fn heat_maps(summary: &Summary, sweep: &Sweep, mut figure: Figure) -> Figure {
    let mut options = sweep.options.to_vec();
    options.sort_by_cached_key(|option| settings(summary, sweep, std::slice::from_ref(option)).0.len());
    let (across, down) = options.split_at(1);
    let ((columns, xs), (rows, ys)) = (settings(summary, sweep, across), settings(summary, sweep, down));
    for measure in &MEASURES {
        let axes = (Axis::Names(across[0].clone(), columns.clone()), Axis::Names(down.join(", "), rows.clone()));
        let mut panel = Panel::new(measure.title, axes.0, axes.1);
        let values: Vec<Option<f64>> =
            sweep.variants.iter().map(|&variant| (measure.of)(&summary.overall[variant])).collect();
        let (low, high) =
            values.iter().flatten().fold((f64::MAX, f64::MIN), |(low, high), &v| (low.min(v), high.max(v)));
        for ((value, &x), &y) in values.into_iter().zip(&xs).zip(&ys) {
            let Some(value) = value else { continue };
            let share = if high > low { (value - low) / (high - low) } else { 0.5 };
            let channel = |pale: f64, deep: f64| (pale + share * (deep - pale)) as u8;
            let shade = RGBColor(channel(235.0, 8.0), channel(243.0, 69.0), channel(251.0, 148.0));
            panel.marks.push(Mark::Area((x - 0.5, y - 0.5), (x + 0.5, y + 0.5), shade));
            panel.marks.push(Mark::Text((x, y), text::number(value), if share > 0.55 { WHITE } else { BLACK }));
        }
        figure.panels.push(panel);
    }
    figure.caption += " Darker is more.";
    Figure { columns: (18 / columns.len()).clamp(1, 3), height: (32 * rows.len()).max(140) as u32, ..figure }
}
