//! Where compile time goes, in the featured variant.

use super::figure::{Axis, Figure, Mark, Panel, Style, Weight};
use crate::statistics::{Summary, tier_rank};

/// More points than this for one tier make a file large and show nothing more.
const MOST_POINTS: usize = 600;

pub fn by_pass(summary: &Summary) -> Option<Figure> {
    let overall = &summary.overall[summary.featured()?];
    let caption = "Each pass's share of its tier's compile time, in the order in which they run.";
    let mut figure =
        Figure::new("compile-by-pass", format!("Compile time by pass, under “{}”", overall.variant), caption);
    let (mut names, mut marks) = (Vec::new(), Vec::new());
    for tier in overall.work.iter().flat_map(|work| &work.tiers).filter(|tier| !tier.passes.is_empty()) {
        let style = Style::nth(tier_rank(&tier.tier));
        figure.legend.push((tier.tier.clone(), Style { shape: 1, ..style }));
        // Some passes are part of another, and have no time of their own.
        for pass in tier.passes.iter().filter(|pass| pass.ms > 0.0) {
            let (row, percent) = (names.len() as f64, 100.0 * pass.ms / tier.compile_ms);
            marks.push(Mark::Area((0.0, row - 0.35), (percent, row + 0.35), style.colour));
            names.push(format!("{}: {}", tier.tier, pass.name));
        }
    }
    let height = (18 * names.len()).max(60) as u32;
    let panel =
        Panel::new("", Axis::Linear("share of the tier's compile time (%)".into()), Axis::Names(String::new(), names));
    Some(Figure { panels: vec![Panel { marks, ..panel }], height, ..figure })
}

pub fn by_size(summary: &Summary) -> Option<Figure> {
    let variant = summary.featured()?;
    let title = format!("Compile time against bytecode size, under “{}”", summary.overall[variant].variant);
    let caption = "A mark for each compilation in one process of each workload, or for an even sample of them.";
    let mut figure = Figure::new("compile-by-size", title, caption);
    let x = Axis::Log("bytecode compiled, with what was inlined (bytes)".into());
    let mut panel = Panel::new("", x, Axis::Log("compile time (µs)".into()));
    for tier in summary.overall[variant].work.iter().flat_map(|work| &work.tiers) {
        let style = Style::nth(tier_rank(&tier.tier));
        let stats = summary.column(variant).filter_map(|cell| cell.measured.as_ref()?.stats().next());
        let points: Vec<_> = (stats.flat_map(|stats| &stats.compilations).filter(|c| c.tier == tier.tier))
            .map(|c| ((c.bytecode_bytes + c.inlined_bytecode_bytes) as f64, c.compile_ns as f64 / 1e3))
            .collect();
        let sample = points.iter().step_by(points.len().div_ceil(MOST_POINTS).max(1));
        panel.marks.extend(sample.map(|at| Mark::Point(*at, style.with(Weight::Faint))));
        figure.legend.push((tier.tier.clone(), style));
    }
    Some(Figure { panels: vec![panel], ..figure })
}
