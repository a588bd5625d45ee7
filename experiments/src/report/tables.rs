//! The report's tables.

use super::profiled;
use super::table::Table;
use crate::statistics::{Cell, Class, Comparison, Measured, Ratio, Summary, Work};
use crate::text::{function_name, number};
use std::collections::BTreeMap;

/// The tables that have rows, the most general first.
pub fn all(summary: &Summary) -> Vec<Table> {
    let tables = [
        super::claims::table,
        variants,
        workloads,
        tiers,
        profiled::time,
        profiled::hindsight,
        passes,
        functions,
        counters,
        profiled::payoffs,
    ];
    tables.into_iter().map(|table| table(summary)).filter(|table| !table.rows.is_empty()).collect()
}

pub(super) fn optional(value: Option<f64>) -> String {
    value.map(number).unwrap_or_default()
}

/// The value, its interval and the verdict.
fn ratio_cells(ratio: Option<Ratio>) -> [String; 3] {
    let interval =
        ratio.and_then(|ratio| ratio.interval).map(|(low, high)| format!("{} to {}", number(low), number(high)));
    let verdict = ratio.map_or("", |ratio| ratio.verdict.label());
    [optional(ratio.map(|ratio| ratio.value)), interval.unwrap_or_default(), verdict.to_owned()]
}

fn speedup_cells(summary: &Summary, variant: &str, speedup: Option<Ratio>) -> [String; 3] {
    let mut cells = ratio_cells(speedup);
    if variant == summary.plan().reference && speedup.is_some() {
        cells[2] = "reference".into();
    }
    cells
}

fn variants(summary: &Summary) -> Table {
    let title = format!("Speed-up over {}: geometric mean of the workloads", summary.plan().reference);
    let headings =
        ["variant", ">steady state", ">95% interval", "verdict", ">whole run", ">compile ms", ">deopts", ">workloads"];
    let mut table = Table::new("variants", title, &headings);
    for overall in &summary.overall {
        let mut row = vec![overall.variant.to_owned()];
        row.extend(speedup_cells(summary, overall.variant, overall.speedup));
        row.push(optional(overall.whole_run_speedup.map(|ratio| ratio.value)));
        row.push(optional(overall.work.as_ref().map(|work| work.compile_ms)));
        row.push(optional(overall.work.as_ref().and_then(|work| work.deopts)));
        row.push(format!("{} of {}", overall.workloads, summary.plan().workloads.len()));
        table.rows.push(row);
    }
    table
}

/// The shape of the processes, with a count for each if they disagree.
fn shapes(measured: &Measured) -> String {
    let shown = |(class, count): (&Class, &usize)| match measured.classes.len() {
        1 => class.label().to_owned(),
        _ => format!("{count} {}", class.label()),
    };
    measured.classes.iter().map(shown).collect::<Vec<_>>().join(", ")
}

fn remark(cell: &Cell) -> String {
    match (&cell.failure, &cell.measured) {
        (Some(_), _) => "FAILED".into(),
        (None, None) => "not run".into(),
        (None, Some(measured)) if cell.top_tier_unused => format!("TOP TIER UNUSED; {}", shapes(measured)),
        (None, Some(measured)) => shapes(measured),
    }
}

fn workloads(summary: &Summary) -> Table {
    let headings =
        ["workload", "variant", ">ms/iteration", ">speed-up", ">95% interval", "verdict", ">compile ms", "processes"];
    let mut table = Table::new("workloads", "Steady state, by workload", &headings);
    for cell in &summary.cells {
        let measured = cell.measured.as_ref();
        let mut row = vec![cell.workload.to_owned(), cell.variant.to_owned(), optional(measured.map(|m| m.steady_ms))];
        row.extend(speedup_cells(summary, cell.variant, cell.speedup));
        row.extend([optional(measured.and_then(|m| Some(m.work.as_ref()?.compile_ms))), remark(cell)]);
        table.rows.push(row);
    }
    table
}

fn tiers(summary: &Summary) -> Table {
    let headings = ["variant", "tier", ">compilations", ">compile ms", ">µs each", ">ns/bytecode byte", ">code kB"];
    let mut table = Table::new("tiers", "Compiling, by tier: mean for one run", &headings);
    for overall in &summary.overall {
        for tier in overall.work.iter().flat_map(|work| &work.tiers) {
            let per_byte = (tier.bytecode_bytes > 0.0).then(|| tier.compile_ms * 1e6 / tier.bytecode_bytes);
            let code_kb = (tier.code_bytes > 0.0).then(|| tier.code_bytes / 1e3);
            let figures =
                [Some(tier.compilations), Some(tier.compile_ms), Some(tier.ms_each() * 1e3), per_byte, code_kb];
            table.rows.push(
                [overall.variant.to_owned(), tier.tier.clone()].into_iter().chain(figures.map(optional)).collect(),
            );
        }
    }
    table
}

fn passes(summary: &Summary) -> Table {
    let mut table = Table::new("passes", "", &["tier", "pass", ">ms", ">rewrites"]);
    let Some(overall) = summary.featured().map(|variant| &summary.overall[variant]) else { return table };
    table.title = format!("Passes under {}: mean for one run", overall.variant);
    for tier in overall.work.iter().flat_map(|work| &work.tiers) {
        table.rows.extend(
            tier.passes.iter().map(|p| vec![tier.tier.clone(), p.name.clone(), number(p.ms), number(p.changes)]),
        );
    }
    table
}

fn functions(summary: &Summary) -> Table {
    const SHOWN: usize = 25;
    let mut table =
        Table::new("functions", "", &["workload", "function", "tier", ">compilations", ">compile ms", ">code kB"]);
    let Some(variant) = summary.featured() else { return table };
    table.title =
        format!("The functions dearest to compile under {}: mean for one run", summary.overall[variant].variant);
    let mut totals: BTreeMap<[&str; 3], [f64; 3]> = BTreeMap::new();
    for (cell, measured) in summary.column(variant).filter_map(|cell| Some((cell, cell.measured.as_ref()?))) {
        for c in measured.stats().flat_map(|stats| &stats.compilations) {
            let total = totals.entry([cell.workload, function_name(&c.function), &c.tier]).or_default();
            for (sum, part) in total.iter_mut().zip([1.0, c.compile_ns as f64 / 1e6, c.code_bytes as f64 / 1e3]) {
                *sum += part / measured.runs.len() as f64;
            }
        }
    }
    let mut totals: Vec<_> = totals.into_iter().collect();
    totals.sort_by(|(_, a), (_, b)| b[1].total_cmp(&a[1]));
    table
        .rows
        .extend(totals.iter().take(SHOWN).map(|(names, sums)| [names.map(String::from), sums.map(number)].concat()));
    table
}

fn counter(cell: &Cell, name: &str) -> Option<f64> {
    cell.measured.as_ref()?.counters.get(name).copied()
}

/// Only for a machine with hardware counters.
fn counters(summary: &Summary) -> Table {
    let headings = ["workload", "variant", ">instructions", ">cycles", ">branch misses", ">cache misses"];
    let mut table = Table::new("counters", "Hardware counters: a whole process, divided by its iterations", &headings);
    for cell in summary.cells.iter().filter(|cell| counter(cell, "instructions").is_some()) {
        let each =
            |name| optional(counter(cell, name).zip(cell.measured.as_ref()).map(|(count, m)| count / m.iterations));
        let counts = ["instructions", "cycles", "branch_misses", "cache_misses"].map(each);
        table.rows.push([cell.workload.to_owned(), cell.variant.to_owned()].into_iter().chain(counts).collect());
    }
    table
}

/// `summary.csv`: a row for each cell, with numbers for programs to read.
pub fn flat(summary: &Summary) -> Table {
    fn work<'a>(cell: &'a Cell) -> Option<&'a Work> {
        cell.measured.as_ref()?.work.as_ref()
    }
    fn tier_ms(cell: &Cell, tier: &str) -> Option<f64> {
        Some(work(cell)?.tier(tier).map_or(0.0, |tier| tier.compile_ms))
    }
    fn time_ms(cell: &Cell, place: &str) -> Option<f64> {
        let times = Some(&work(cell)?.time_ms).filter(|times| !times.is_empty())?;
        Some(times.get(place).copied().unwrap_or(0.0))
    }
    type Column = (&'static str, fn(&Cell) -> Option<f64>);
    let columns: [Column; _] = [
        (">processes", |cell| Some(cell.measured.as_ref()?.runs.len() as f64)),
        (">iterations", |cell| Some(cell.measured.as_ref()?.iterations)),
        (">steady_ms", |cell| Some(cell.measured.as_ref()?.steady_ms)),
        (">speedup", |cell| Some(cell.speedup?.value)),
        (">speedup_low", |cell| Some(cell.speedup?.interval?.0)),
        (">speedup_high", |cell| Some(cell.speedup?.interval?.1)),
        (">whole_run_speedup", |cell| Some(cell.whole_run_speedup?.value)),
        (">ahead_from", |cell| Some(cell.ahead_from? as f64)),
        (">load_ms", |cell| Some(cell.measured.as_ref()?.load_ms)),
        (">first_ms", |cell| Some(cell.measured.as_ref()?.first_ms)),
        (">warmup_iterations", |cell| cell.measured.as_ref()?.warmup_iterations),
        (">warmup_ms", |cell| cell.measured.as_ref()?.warmup_ms),
        (">jetstream_ms", |cell| cell.measured.as_ref()?.jetstream_ms),
        (">compile_ms", |cell| Some(work(cell)?.compile_ms)),
        (">baseline_compile_ms", |cell| tier_ms(cell, "baseline")),
        (">midtier_compile_ms", |cell| tier_ms(cell, "midtier")),
        (">optimizer_compile_ms", |cell| tier_ms(cell, "optimizer")),
        (">code_bytes", |cell| {
            Some(work(cell)?.tiers.iter().map(|tier| tier.code_bytes).sum()).filter(|bytes| *bytes > 0.0)
        }),
        (">deopts", |cell| work(cell)?.deopts),
        (">gc_ms", |cell| work(cell)?.gc_ms),
        (">peak_mb", |cell| Some(cell.measured.as_ref()?.peak_mb)),
        (">interpreter_ms", |cell| time_ms(cell, "interpreter")),
        (">baseline_ms", |cell| time_ms(cell, "baseline")),
        (">midtier_ms", |cell| time_ms(cell, "midtier")),
        (">optimizer_ms", |cell| time_ms(cell, "optimizer")),
        (">over_hindsight", |cell| Some(cell.hindsight?.ratio())),
        (">cpu_ms", |cell| Some(counter(cell, "cpu_ns")? / 1e6)),
        (">instructions", |cell| counter(cell, "instructions")),
        (">cycles", |cell| counter(cell, "cycles")),
    ];
    let headings =
        [&["workload", "variant"], &columns.map(|(heading, _)| heading)[..], &["verdict", "remark", "failure"]]
            .concat();
    let mut table = Table::new("summary", "", &headings);
    for cell in &summary.cells {
        let mut row = vec![cell.workload.to_owned(), cell.variant.to_owned()];
        row.extend(columns.map(|(_, of)| of(cell).map(|value| (value as f32).to_string()).unwrap_or_default()));
        let [_, _, verdict] = speedup_cells(summary, cell.variant, cell.speedup);
        row.extend([verdict, remark(cell), cell.failure.clone().unwrap_or_default()]);
        table.rows.push(row);
    }
    table
}

/// A row for each change.
pub fn comparison(comparison: &Comparison) -> Table {
    let headings = ["variant", "workload", ">speed-up", ">95% interval", "verdict", ""];
    let mut table = Table::new("comparison", "Steady-state speed of the new experiment over the old", &headings);
    for change in &comparison.changes {
        let mut row = vec![change.variant.to_owned(), change.workload.unwrap_or("(geometric mean)").to_owned()];
        row.extend(ratio_cells(change.ratio));
        if change.ratio.is_none() {
            row[4] = if change.failure.is_some() { "fails" } else { "failed before" }.into();
        }
        row.push(if change.regressed { "REGRESSION" } else { "" }.into());
        table.rows.push(row);
    }
    table
}
