//! Runs the inspectors that a config asks for, and keeps what they show beside the samples.

use super::runner::Runner;
use crate::config::Plan;
use crate::text::about;
use std::path::Path;

/// It holds a list of titles, each with its text.
const FILE_NAME: &str = "explanations.json";

/// Does nothing if there is nothing to explain.
pub fn explain(plan: &Plan, folder: &Path) -> Result<(), String> {
    let mut shown = Vec::new();
    for wanted in &plan.explanations {
        let workload = plan.workloads.iter().find(|workload| workload.name == wanted.workload);
        let variant = plan.variants.iter().find(|variant| variant.name == wanted.variant);
        let Some((workload, variant)) = workload.zip(variant) else { continue };
        let title = format!("{} under {}: inspect {}", workload.name, variant.name, wanted.inspect.join(" "));
        shown.push((
            title,
            Runner::new(workload, variant, plan.time_limit_s, &std::env::temp_dir())?.inspect(&wanted.inspect)?,
        ));
    }
    let path = folder.join(FILE_NAME);
    if shown.is_empty() {
        Ok(())
    } else {
        std::fs::write(&path, serde_json::json!(shown).to_string()).map_err(about(&path))
    }
}

/// What [`explain`] has left in a folder, if anything.
pub fn explanations(folder: &Path) -> Result<Vec<(String, String)>, String> {
    let path = folder.join(FILE_NAME);
    std::fs::read(&path).map_or(Ok(Vec::new()), |bytes| serde_json::from_slice(&bytes).map_err(about(&path)))
}
