//! `gearbox report`: statistics, plots and the page again, from stored samples.

use super::{Failure, RESULTS, show};
use crate::report;
use crate::samples::{self, Samples};
use crate::statistics::Summary;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// An experiment's folder, or several shards or repetitions of one, which are merged
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where the samples and their report go [default: DIR itself, or results/NAME-merged-N for several]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn execute(Args { folders, out }: Args) -> Result<(), Failure> {
    let samples = samples::merge(&folders[0], &folders[1..]).map_err(Failure::Usage)?;
    if out.is_none() && folders.len() == 1 {
        return present(&samples, &folders[0]);
    }
    let name = format!("{}-merged", samples.header.name.replace(std::path::is_separator, "-"));
    let folder = out.unwrap_or_else(|| samples::numbered_folder(Path::new(RESULTS), &name, |_| false));
    samples.save(&folder).map_err(Failure::Usage)?;
    present(&Samples::read(&folder).map_err(Failure::Failed)?, &folder)
}

/// Writes the report and prints its gist. Fails if any run did.
pub fn present(samples: &Samples, folder: &Path) -> Result<(), Failure> {
    let summary = Summary::of(samples);
    let page = report::write(&summary, folder).map_err(Failure::Failed)?;
    show(&format!("{}\nReport: {}\n", report::terminal(&summary), page.display()));
    report::failures(&summary).map_or(Ok(()), |failures| Err(Failure::Failed(failures)))
}
