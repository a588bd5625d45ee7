//! Writes a summary out: as JSON, tables, plots, a web page, and text for the terminal.

mod claims;
mod findings;
pub(crate) mod html;
mod profiled;
mod table;
mod tables;

pub use table::Table;
pub use tables::comparison;

use crate::statistics::Summary;
use crate::text::about;
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// What an experiment's folder gets besides its samples.
pub const OUTPUTS: [&str; 6] = ["report.html", "explanations.json", "summary.json", "summary.csv", "plots", "tables"];

/// Writes all that is made from the samples, and returns the path of the page.
pub fn write(summary: &Summary, folder: &Path) -> Result<PathBuf, String> {
    let save = |name: &str, bytes: &[u8]| {
        let path = folder.join(name);
        let parent = path.parent().unwrap_or(folder);
        std::fs::create_dir_all(parent).and_then(|()| std::fs::write(&path, bytes)).map_err(about(&path))
    };
    save("summary.json", &serde_json::to_vec_pretty(summary).map_err(|error| error.to_string())?)?;
    save("summary.csv", &tables::flat(summary).csv()?)?;
    let tables = tables::all(summary);
    for table in &tables {
        save(&format!("tables/{}.csv", table.name), &table.csv()?)?;
        save(&format!("tables/{}.md", table.name), table.markdown().as_bytes())?;
        save(&format!("tables/{}.tex", table.name), table.latex().as_bytes())?;
    }
    let figures = crate::plots::figures(summary).into_par_iter().map(|figure| {
        let complaint = |error| format!("cannot draw {}: {error}", figure.name);
        let svg = figure.svg().map_err(complaint)?;
        save(&format!("plots/{}.svg", figure.name), svg.as_bytes())?;
        if let Some(png) = figure.png().map_err(complaint)? {
            save(&format!("plots/{}.png", figure.name), &png)?;
        }
        Ok((figure, svg))
    });
    let figures: Vec<_> = figures.collect::<Result<_, String>>()?;
    save("report.html", html::page(summary, &figures, &tables, &crate::running::explanations(folder)?)?.as_bytes())?;
    Ok(folder.join("report.html"))
}

/// The main tables and the findings, with the most general last, where the eye lands.
pub fn terminal(summary: &Summary) -> String {
    const MOST_CELLS: usize = 120;
    let tables = if summary.cells.len() <= MOST_CELLS { 2 } else { 1 };
    let mut blocks: Vec<String> = tables::all(summary).iter().take(tables).rev().map(Table::terminal).collect();
    for (heading, sentences) in [("Findings", findings::findings(summary)), ("Cautions", findings::cautions(summary))] {
        let items: String = sentences.iter().map(|sentence| format!("  - {sentence}\n")).collect();
        blocks.extend((!items.is_empty()).then(|| format!("{heading}\n{items}")));
    }
    blocks.join("\n")
}

/// Each failure with its message, if there are any.
pub fn failures(summary: &Summary) -> Option<String> {
    let failed = summary.cells.iter().filter_map(|cell| {
        Some(format!(
            "{} failed under {}: {}",
            cell.workload,
            cell.variant,
            cell.failure.as_ref()?.replace('\n', "\n    ")
        ))
    });
    failed.reduce(|all, next| all + "\n" + &next)
}
