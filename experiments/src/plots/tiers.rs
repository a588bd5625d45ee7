//! What the profiler tells: where time goes, and after how many calls a compilation has paid for itself.

use super::figure::{Axis, DISTINCT, Figure, GREY, Mark, Panel, Style};
use crate::config::{TIERS, ladder};
use crate::statistics::{Summary, Work, median, tier_rank};
use plotters::style::{BLACK, RGBColor, WHITE};

/// A part of a bar: a name, the profiler's places in it, and the series whose colour it has.
type Part<'a> = (&'a str, &'a [&'a str], Option<usize>);

const PARTS: [Part; 8] = [
    ("interpreter", &["interpreter"], Some(5)),
    (TIERS[0], &[TIERS[0]], Some(0)),
    (TIERS[1], &[TIERS[1]], Some(1)),
    (TIERS[2], &[TIERS[2]], Some(2)),
    ("stubs, runtime", &["stubs", "runtime"], Some(3)),
    ("builtins", &["builtins", "regexp"], Some(4)),
    ("collector", &["collector"], Some(6)),
    ("compiling, other", &["parser", "compiler", "deoptimizer", "other"], None),
];

/// One figure with a bar for each variant, and one for the featured variant with a bar for each workload.
pub fn time(summary: &Summary) -> Vec<Figure> {
    let ladder = ladder(&summary.plan().variants);
    let added = ladder.iter().filter(|tier| !TIERS.contains(tier)).zip(DISTINCT..);
    let added = added.map(|(tier, series)| (*tier, std::slice::from_ref(tier), Some(series)));
    let parts: Vec<Part> = PARTS.into_iter().chain(added).collect();
    let variants = summary.overall.iter().map(|overall| (overall.variant, overall.work.as_ref()));
    let mut figures = vec![bars("time-by-tier", "Time by tier: mean of the workloads".into(), &parts, variants)];
    if let Some(variant) = summary.featured() {
        let workloads =
            summary.column(variant).map(|c| (c.workload, c.measured.as_ref().and_then(|m| m.work.as_ref())));
        let title = format!("Time by tier, under “{}”", summary.overall[variant].variant);
        figures.push(bars("time-by-workload", title, &parts, workloads));
    }
    figures
}

fn bars<'a>(
    name: &str,
    title: String,
    parts: &[Part],
    rows: impl Iterator<Item = (&'a str, Option<&'a Work>)>,
) -> Figure {
    // The palette is used up, so added tiers are told apart by being darker.
    let style = |series: Option<usize>| {
        let (style, shade) = (series.map_or(GREY, Style::nth), 1 + series.map_or(0, |n| n / DISTINCT) as u8);
        let RGBColor(red, green, blue) = style.colour;
        Style { shape: 1, colour: RGBColor(red / shade, green / shade, blue / shade), ..style }
    };
    let (mut names, mut marks) = (Vec::new(), Vec::new());
    for (name, shares) in rows.filter_map(|(name, work)| Some((name, &work?.time_share))).filter(|r| !r.1.is_empty()) {
        let (row, mut start) = (names.len() as f64, 0.0);
        for &(_, places, series) in parts {
            let percent = 100.0 * places.iter().filter_map(|place| shares.get(*place)).sum::<f64>();
            let (from, to) = ((start, row - 0.38), (start + percent, row + 0.38));
            marks.extend((percent > 0.0).then(|| Mark::Area(from, to, style(series).colour)));
            let ink = if matches!(series, Some(1 | 3 | 5)) { BLACK } else { WHITE };
            marks.extend(
                (percent >= 5.0).then(|| Mark::Text((start + percent / 2.0, row), format!("{percent:.0}"), ink)),
            );
            start += percent;
        }
        names.push(name.to_owned());
    }
    let caption = "Sampled on the engine's own thread, from loading to exit. Compiler threads are not in it.";
    let height = (24 * names.len()).max(60) as u32;
    let panel = Panel::new("", Axis::Linear("share of the run (%)".into()), Axis::Names(String::new(), names));
    Figure {
        legend: parts.iter().map(|&(name, _, series)| (name.to_owned(), style(series))).collect(),
        panels: vec![Panel { marks, ..panel }],
        height,
        ..Figure::new(name, title, caption)
    }
}

pub fn break_even(summary: &Summary) -> Figure {
    let caption = "A mark for each function that a tier clearly makes faster than the tier below does. Eight loop \
                   iterations count as a call, as they do for thresholds.";
    let mut figure =
        Figure::new("break-even", "The calls after which compiling a function has paid for itself", caption);
    let mut panel = Panel::new("", Axis::Log("compile time (µs)".into()), Axis::Log("calls to break even".into()));
    for tier in ladder(&summary.plan().variants) {
        let rank = tier_rank(tier);
        let payoffs = summary.payoffs.iter().filter(|payoff| payoff.tier == tier);
        let points: Vec<_> = payoffs.filter_map(|p| Some((p.compile_ns / 1e3, p.break_even_calls?))).collect();
        if !points.is_empty() {
            let name = format!("{tier}: median {} calls", median(points.iter().map(|at| at.1)).ceil());
            figure.legend.push((name, Style::nth(rank)));
        }
        panel.marks.extend(points.into_iter().map(|at| Mark::Point(at, Style::nth(rank))));
    }
    Figure { panels: vec![panel], ..figure }
}
