//! The tables that come from the profiler.

use super::table::Table;
use super::tables::optional;
use crate::statistics::Summary;
use crate::text::{function_name, number};

pub fn time(summary: &Summary) -> Table {
    let headings = [
        "variant",
        ">interpreter",
        ">baseline",
        ">midtier",
        ">optimizer",
        ">stubs",
        ">runtime",
        ">builtins",
        ">regexp",
        ">collector",
        ">parser",
        ">compiler",
        ">deoptimizer",
        ">other",
    ];
    let mut table = Table::new("time", "Time on the engine's thread, in percent: mean of the workloads", &headings);
    for overall in &summary.overall {
        let Some(work) = overall.work.as_ref().filter(|work| !work.time_share.is_empty()) else { continue };
        let percent = |heading: &&str| format!("{:.1}", 100.0 * work.time_share.get(&heading[1..]).unwrap_or(&0.0));
        table.rows.push([overall.variant.to_owned()].into_iter().chain(headings[1..].iter().map(percent)).collect());
    }
    table
}

pub fn hindsight(summary: &Summary) -> Table {
    let headings =
        ["workload", "variant", ">running ms", ">at best", ">compiling ms", ">for the best", ">total over the best"];
    let mut table = Table::new("hindsight", "The policy against the best choice in hindsight: one run", &headings);
    for (cell, h) in summary.cells.iter().filter_map(|cell| Some((cell, cell.hindsight?))) {
        let figures = [h.run_ms, h.best_run_ms, h.compile_ms, h.best_compile_ms, h.ratio()].map(number);
        table.rows.push([cell.workload.to_owned(), cell.variant.to_owned()].into_iter().chain(figures).collect());
    }
    table
}

pub fn payoffs(summary: &Summary) -> Table {
    let headings = [
        "workload",
        "function",
        ">line",
        ">calls/iteration",
        "tier",
        ">compile µs",
        ">ns/call",
        "over",
        ">gain ns/call",
        ">calls to break even",
    ];
    let title = "Cost and gain by function and tier; no break-even where the gain may be noise";
    let rows = summary.payoffs.iter().map(|payoff| {
        vec![
            payoff.workload.to_owned(),
            function_name(payoff.function).to_owned(),
            payoff.line.map(|line| line.to_string()).unwrap_or_default(),
            number(payoff.calls_per_iteration),
            payoff.tier.to_owned(),
            number(payoff.compile_ns / 1e3),
            number(payoff.ns_per_call),
            payoff.over.to_owned(),
            number(payoff.gain_ns),
            optional(payoff.break_even_calls),
        ]
    });
    Table { rows: rows.collect(), ..Table::new("break-even", title, &headings) }
}
