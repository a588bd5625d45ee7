//! How a run unfolds: warm-up curves, total time, and the engine's events.

use super::figure::{At, Axis, DISTINCT, Figure, GREY, Mark, Panel, Style, Weight};
use super::numbered;
use crate::config::ladder;
use crate::samples::Run;
use crate::statistics::{Measured, Summary, median};
use std::collections::BTreeSet;

const PANEL_HEIGHT: u32 = 160;

/// Warm-up curves and total times. Many variants are spread over several figures, with the reference in each.
pub fn curves(summary: &Summary) -> Vec<Figure> {
    let reference = summary.plan().reference_index();
    let others: Vec<usize> = (0..summary.overall.len()).filter(|&index| index != reference).collect();
    let mut groups: Vec<Vec<usize>> = others.chunks(DISTINCT - 1).map(|group| [&[reference], group].concat()).collect();
    if groups.len() <= 1 {
        groups = vec![(0..summary.overall.len()).collect()];
    }
    let warmups = groups.iter().enumerate().map(|(index, group)| {
        let caption = "Each iteration's median time over processes; late in a long run, over its neighbours too.";
        let figure = Figure::new(numbered("warmup", index), "Warm-up curves", caption);
        lines(summary, figure, group, "iteration time (ms)", |measured| measured.curve_ms.clone(), false)
    });
    let totals = groups.iter().enumerate().map(|(index, group)| {
        let caption = "Time since loading began. From its large mark on, a variant stays ahead of the reference.";
        let figure =
            Figure::new(numbered("cumulative", index), "Total time, and where each variant pulls ahead", caption);
        lines(summary, figure, group, "total time (ms)", |measured| measured.cumulative_ms().collect(), true)
    });
    warmups.chain(totals).collect()
}

fn lines(
    summary: &Summary,
    mut figure: Figure,
    group: &[usize],
    y: &str,
    series: impl Fn(&Measured) -> Vec<f64>,
    marks_crossover: bool,
) -> Figure {
    for (row, workload) in summary.plan().workloads.iter().enumerate() {
        let mut panel = Panel::new(&workload.name, Axis::Log("iteration".into()), Axis::Log(y.into()));
        for (place, &variant) in group.iter().enumerate() {
            let (cell, style) = (&summary.row(row)[variant], Style::nth(place));
            let Some(values) = cell.measured.as_ref().map(&series).filter(|values| values.len() > 1) else { continue };
            let points = thinned(&values);
            let end = points[points.len() - 1];
            panel.marks.extend([Mark::Line(points, style.with(Weight::Bold)), Mark::Point(end, style)]);
            if let Some(from) = cell.ahead_from.filter(|_| marks_crossover) {
                panel.marks.push(Mark::Point((from as f64, values[from - 1]), style.with(Weight::Bold)));
            }
        }
        figure.panels.push(panel);
    }
    let legend =
        group.iter().enumerate().map(|(place, &index)| (summary.overall[index].variant.to_owned(), Style::nth(place)));
    Figure { legend: legend.collect(), columns: 3, height: PANEL_HEIGHT, ..figure }
}

/// One point for iterations that a logarithmic axis could not tell apart.
fn thinned(values: &[f64]) -> Vec<At> {
    let (mut points, mut start) = (Vec::new(), 0);
    while start < values.len() {
        let end = values.len().min(start + 1 + start / 25);
        points.push(((start + end + 1) as f64 / 2.0, median(values[start..end].iter().copied())));
        start = end;
    }
    points
}

/// One process of the featured variant for each workload, with a row of marks for each kind of event below its curve.
pub fn events(summary: &Summary) -> Option<Figure> {
    let variant = summary.featured()?;
    let title = format!("What the engine did while “{}” warmed up", summary.overall[variant].variant);
    let caption = "One process for each workload. The rows of marks below its curve show in which iterations each \
                   kind of event happened; what happened while loading is shown at the first.";
    let mut figure = Figure::new("events", title, caption);
    let ladder = ladder(&summary.plan().variants);
    let kinds = ladder
        .iter()
        .map(|tier| format!("compiled by {tier}"))
        .chain(["entered at a loop", "deoptimized", "invalidated", "collected garbage"].map(String::from));
    figure.legend = kinds.enumerate().map(|(kind, name)| (name, Style::nth(kind))).collect();

    for cell in summary.column(variant) {
        let Some((run, stats)) =
            cell.measured.iter().flat_map(|m| &m.runs).find_map(|run| Some((run, run.stats.as_ref()?)))
        else {
            continue;
        };
        let times = run.times_ms();
        if times.len() < 2 {
            continue;
        }
        let rank = |tier: &str| ladder.iter().position(|known| *known == tier);
        let compilations = stats.compilations.iter().filter_map(|c| Some((rank(&c.tier)?, c.at_ns)));
        let lists = (ladder.len()..).zip([
            &stats.osr_entries[..],
            stats.deopts.as_deref().unwrap_or_default(),
            &stats.invalidations,
            &stats.collections,
        ]);
        let others = lists.flat_map(|(kind, events)| events.iter().map(move |event| (kind, event.at_ns)));
        let iteration_at = iteration_finder(run, times.len());
        let events: BTreeSet<_> =
            compilations.chain(others).filter_map(|(kind, ns)| Some((kind, iteration_at(ns?)))).collect();
        let mut events = Vec::from_iter(events);
        // Marks that would lie on top of each other only make the file large.
        events.dedup_by(|next, kept| next.0 == kept.0 && next.1 < kept.1 + kept.1 / 20);

        let points = thinned(&times);
        let (low, high) = points.iter().fold((f64::MAX, 0.0f64), |(low, high), at| (low.min(at.1), high.max(at.1)));
        let row_spacing = (high / low).powf(0.1).max(1.01);
        let mut panel =
            Panel::new(cell.workload, Axis::Log("iteration".into()), Axis::Log("iteration time (ms)".into()));
        panel.marks.push(Mark::Line(points, GREY.with(Weight::Bold)));
        let at = |kind: usize, iteration: usize| (iteration as f64, low / row_spacing.powi(kind as i32 + 1));
        panel
            .marks
            .extend(events.into_iter().map(|(kind, iteration)| Mark::Point(at(kind, iteration), Style::nth(kind))));
        figure.panels.push(panel);
    }
    Some(Figure { columns: 3, height: PANEL_HEIGHT, ..figure })
}

/// Maps a moment on the engine's clock to one of the run's `count` iterations, counted from 1.
fn iteration_finder(run: &Run, count: usize) -> impl Fn(u64) -> usize {
    let running_total = |total: &mut u64, ns: &u64| {
        *total += ns;
        Some(*total)
    };
    let ends: Vec<Vec<u64>> =
        run.parts.iter().map(|part| part.iterations_ns.iter().scan(0, running_total).collect()).collect();
    move |ns| {
        let index = run.parts.iter().rposition(|part| part.start_ns <= ns).unwrap_or(0);
        let (part, ends) = (&run.parts[index], &ends[index]);
        // The driver's own time between iterations is taken to be spread evenly.
        let share = ns.saturating_sub(part.start_ns) as f64 / part.end_ns.saturating_sub(part.start_ns).max(1) as f64;
        let before = ends.partition_point(|&end| (end as f64) < share * ends[ends.len() - 1] as f64);
        (before * count / ends.len() + 1).min(count)
    }
}
