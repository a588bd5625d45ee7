//! Steady-state speed: against compile time, and by workload.

use super::figure::{At, Axis, DISTINCT, Figure, GREY, Mark, Panel, Style, Weight};
use super::speedup_axis;
use crate::statistics::{Cell, Ratio, Summary, Work, geometric_mean};

/// With more variants than this, points bear numbers instead of names.
const MOST_NAMED: usize = 12;

/// Each variant's total compile time against its speed, with the Pareto front.
pub fn front(summary: &Summary) -> Figure {
    let caption = "Up and to the left is better. Large marks are geometric means over the workloads, with 95% \
                   intervals; small ones are single workloads. No variant is both cheaper and faster than one on the \
                   grey line.";
    let figure = Figure::new("compile-vs-speed", "Compile time against steady-state speed", caption);
    scatter(summary, figure, "compile time of one run, all tiers (ms)", true, |_, work| Some(work.compile_ms))
}

/// What one compilation costs in each variant's highest tier, against the speed that the variant reaches.
pub fn tier_cost(summary: &Summary) -> Figure {
    let caption = "Each variant is placed by the mean time that its highest tier takes to compile one function. Large \
                   marks are geometric means over the workloads; small ones are single workloads.";
    let figure = Figure::new("tier-cost", "Each tier's cost for one function against the speed of its code", caption);
    scatter(summary, figure, "compile time of one function in the highest tier (µs)", false, |variant, work| {
        match summary.plan().variants[variant].top_tier() {
            Some(top) => work.tier(top).map(|tier| tier.ms_each() * 1e3),
            None => Some(work.tiers.last().map_or(0.0, |tier| tier.ms_each() * 1e3)),
        }
    })
}

fn scatter(
    summary: &Summary,
    mut figure: Figure,
    x: &str,
    front: bool,
    cost: impl Fn(usize, &Work) -> Option<f64>,
) -> Figure {
    let plan = summary.plan();
    let is_crowded = plan.variants.len() > MOST_NAMED;
    let mut panel = Panel::new("", Axis::Log(x.into()), speedup_axis(summary));
    let mut means: Vec<(usize, f64, Ratio)> = Vec::new();
    for (index, overall) in summary.overall.iter().enumerate() {
        // An interpreter compiles nothing, whether or not it says so.
        let interprets = plan.variants[index].tiers.as_ref().is_some_and(Vec::is_empty);
        let point = |cell: &Cell| {
            let cost = if interprets { 0.0 } else { cost(index, cell.measured.as_ref()?.work.as_ref()?)? };
            Some((cost, cell.speedup?.value))
        };
        let points: Vec<At> = summary.column(index).filter_map(point).collect();
        let typical = geometric_mean(points.iter().map(|at| at.0).filter(|&cost| cost > 0.0)).unwrap_or(0.0);
        means.extend(overall.speedup.filter(|_| !points.is_empty()).map(|speedup| (index, typical, speedup)));
        if plan.variants.len() <= DISTINCT + 1 {
            panel.marks.extend(points.into_iter().map(|at| Mark::Point(at, Style::nth(index).with(Weight::Faint))));
        }
    }
    if front {
        let complete = means.iter().filter(|(index, ..)| summary.overall[*index].workloads == plan.workloads.len());
        let points = pareto_front(complete.map(|(_, cost, speedup)| (*cost, speedup.value)).collect());
        panel.marks.push(Mark::Line(points, GREY));
    }
    for (index, cost, speedup) in means {
        let (style, overall) = (Style::nth(index), &summary.overall[index]);
        let mut name = overall.variant.to_owned();
        if overall.workloads < plan.workloads.len() {
            name += &format!(" ({} of {} workloads)", overall.workloads, plan.workloads.len());
        }
        panel.ratio(&speedup, style.with(Weight::Bold), |value| (cost, value));
        panel
            .marks
            .push(Mark::Label((cost, speedup.value), if is_crowded { (index + 1).to_string() } else { name.clone() }));
        figure.legend.push((if is_crowded { format!("{}: {name}", index + 1) } else { name }, style));
    }
    Figure { panels: vec![panel], ..figure }
}

/// The points that no other beats on both counts: less of x, and more of y.
fn pareto_front(mut points: Vec<At>) -> Vec<At> {
    points.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
    points.dedup_by(|point, best| point.1 <= best.1);
    points
}

pub fn by_workload(summary: &Summary) -> Figure {
    let plan = summary.plan();
    let title = format!("Steady-state speed-up over {}, by workload", plan.reference);
    let figure = Figure::new(
        "speedup",
        title,
        "Further right is faster. Lines are 95% intervals. A run that failed has no mark.",
    );
    let mut variants: Vec<usize> = (0..plan.variants.len()).collect();
    variants.retain(|&index| index != plan.reference_index());
    rows(summary, figure, "speed-up (times)", Some("geometric mean"), &variants, |panel, variant, row, style, y| {
        let speedup = if row < plan.workloads.len() {
            summary.row(row)[variant].speedup
        } else {
            summary.overall[variant].speedup
        };
        speedup.inspect(|speedup| panel.ratio(speedup, style, |value| (value, y)));
    })
    .with_upright(1.0)
}

pub fn memory(summary: &Summary) -> Figure {
    let figure = Figure::new("memory", "Peak memory, by workload", "The most memory that a process had resident.");
    let variants: Vec<usize> = (0..summary.overall.len()).collect();
    rows(summary, figure, "peak memory (MB)", None, &variants, |panel, variant, row, style, y| {
        panel.marks.extend(summary.measured(row, variant).map(|measured| Mark::Point((measured.peak_mb, y), style)));
    })
}

pub fn hindsight(summary: &Summary) -> Figure {
    let caption = "The time spent compiling and running functions, over what it would be if each had been given the \
                   best of the variant's tiers before its first call. An estimate from samples; 1 is perfect.";
    let figure = Figure::new("hindsight", "The tiering policy against the best choice in hindsight", caption);
    let mut variants: Vec<usize> = (0..summary.overall.len()).collect();
    variants.retain(|&variant| summary.overall[variant].over_hindsight.is_some());
    rows(
        summary,
        figure,
        "time over the best (times)",
        Some("geometric mean"),
        &variants,
        |panel, variant, row, style, y| {
            let overall = summary.overall[variant].over_hindsight;
            let ratio = summary.column(variant).nth(row).map_or(overall, |cell| Some(cell.hindsight?.ratio()));
            panel.marks.extend(ratio.map(|ratio| Mark::Point((ratio, y), style)));
        },
    )
    .with_upright(1.0)
}

/// A row for each workload. A few variants share one panel; many get one each.
fn rows(
    summary: &Summary,
    mut figure: Figure,
    x: &str,
    last_row: Option<&str>,
    variants: &[usize],
    mark: impl Fn(&mut Panel, usize, usize, Style, f64),
) -> Figure {
    let plan = summary.plan();
    let names: Vec<String> = plan.workloads.iter().map(|w| w.name.clone()).chain(last_row.map(String::from)).collect();
    let together = if plan.variants.len() <= DISTINCT { variants.len().max(1) } else { 1 };
    for group in variants.chunks(together) {
        let mut panel = Panel::new("", Axis::Log(x.into()), Axis::Names(String::new(), names.clone()));
        panel.marks.extend((1..names.len()).map(|row| Mark::Divider(row as f64 - 0.5)));
        for (place, &variant) in group.iter().enumerate() {
            let (name, style) = (&plan.variants[variant].name, Style::nth(variant));
            let offset = (place as f64 + 1.0) / (together as f64 + 1.0) - 0.5;
            (0..names.len()).for_each(|row| mark(&mut panel, variant, row, style, row as f64 + offset));
            if group.len() == variants.len() {
                figure.legend.push((name.clone(), style));
            } else {
                panel.title.clone_from(name);
            }
        }
        figure.panels.push(panel);
    }
    Figure { columns: 4, height: (names.len() * (9 + 7 * together)).max(60) as u32, shares_x: true, ..figure }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_front_drops_what_is_dearer_and_no_faster() {
        let points = vec![(9.0, 8.0), (0.0, 1.0), (5.0, 2.0), (2.0, 3.0), (2.0, 2.5), (12.0, 8.0)];
        assert_eq!(super::pareto_front(points), [(0.0, 1.0), (2.0, 3.0), (9.0, 8.0)]);
    }
}
