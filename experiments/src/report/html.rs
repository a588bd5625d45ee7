//! `report.html`: one file with everything in it, and no scripts.

use super::findings::{cautions, findings};
use super::table::Table;
use crate::plots::Figure;
use crate::samples::Machine;
use crate::statistics::Summary;
use crate::text::count;

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn bullets(heading: &str, sentences: &[String]) -> String {
    let items: String = sentences.iter().map(|sentence| format!("<li>{}</li>\n", escape(sentence))).collect();
    if items.is_empty() {
        items
    } else {
        format!("<h2>{heading}</h2>\n<ul id=\"{}\">\n{items}</ul>\n", heading.to_lowercase())
    }
}

fn section(table: &Table) -> String {
    format!("<h3 id=\"{}\">{}</h3>\n<div class=\"wide\">{}</div>\n", table.name, escape(&table.title), table.html())
}

/// `figures` come with their SVG. The first table goes above them, and the others below.
pub fn page(
    summary: &Summary,
    figures: &[(Figure, String)],
    tables: &[Table],
    explanations: &[(String, String)],
) -> Result<String, String> {
    let (header, plan) = (summary.header, summary.plan());
    let name = escape(&header.name);
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{name}: gearbox experiment</title>\n\
         <style>\n{}</style>\n</head>\n<body>\n<h1>{name}</h1>\n<p class=\"aside\">{} under {}, {} each. \
         {}. gearbox {}.</p>\n",
        include_str!("report.css"),
        count(plan.workloads.len(), "workload"),
        count(plan.variants.len(), "variant"),
        count(plan.processes, "process"),
        escape(&Machine::describe(&header.machines)),
        escape(&header.version),
    );
    page += &bullets("Findings", &findings(summary));
    page += &bullets("Cautions", &cautions(summary));
    for (index, (cell, failure)) in
        summary.cells.iter().filter_map(|cell| Some((cell, cell.failure.as_ref()?))).enumerate()
    {
        page += if index == 0 { "<h2>Failures</h2>\n" } else { "" };
        let [workload, variant, failure] = [cell.workload, cell.variant, failure].map(escape);
        page += &format!("<h3>{workload} under {variant}</h3>\n<pre class=\"failure\">{failure}</pre>\n");
    }
    page += "<h2>Overview</h2>\n";
    page.extend(tables.iter().take(1).map(section));
    for (index, (title, text)) in explanations.iter().enumerate() {
        page += if index == 0 { "<h2>What the inspectors show</h2>\n" } else { "" };
        page += &format!("<h3>{}</h3>\n<pre class=\"view\">{}</pre>\n", escape(title), escape(text));
    }
    page += "<h2>Plots</h2>\n";
    for (figure, svg) in figures {
        page += &format!(
            "<figure id=\"plot-{}\">\n{svg}<figcaption>{}</figcaption>\n</figure>\n",
            figure.name,
            escape(&figure.caption)
        );
    }
    page += "<h2>Tables</h2>\n";
    page.extend(tables.iter().skip(1).map(section));
    let config = serde_json::to_string_pretty(plan).map_err(|error| error.to_string())?;
    page += &format!(
        "<h2>Method</h2>\n<p>Every run is a fresh process, and they run one at a time in shuffled rounds. A process's \
         steady state is the last stretch of its iterations without a change of level. Intervals are Welch's, on the \
         logarithms of means over processes. Speeds are equivalent if the interval lies within {}% of 1. The whole run \
         includes loading and warm-up.</p>\n\
         <details><summary>The resolved config</summary><pre>{}</pre></details>\n</body>\n</html>\n",
        (plan.margin * 100.0) as f32,
        escape(&config),
    );
    Ok(page)
}
