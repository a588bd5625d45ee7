//! `gearbox compare`: two experiments against each other.

use super::{Failure, show};
use crate::samples::Samples;
use crate::statistics::{Comparison, Summary};
use crate::{report, text};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of the earlier experiment
    old_dir: PathBuf,
    /// The folder of the later one
    new_dir: PathBuf,
}

pub fn execute(args: Args) -> Result<(), Failure> {
    let old = Samples::read(&args.old_dir).map_err(Failure::Usage)?;
    let new = Samples::read(&args.new_dir).map_err(Failure::Usage)?;
    let (old, new) = (Summary::of(&old), Summary::of(&new));
    let comparison = Comparison::of(&old, &new);
    if comparison.changes.is_empty() {
        return Err(Failure::Usage("the two experiments have no pair of workload and variant in common".into()));
    }
    show(&report::comparison(&comparison).terminal());
    comparison.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    match comparison.changes.iter().filter(|change| change.regressed).count() {
        0 => Ok(()),
        regressions => Err(Failure::Failed(text::count(regressions, "regression"))),
    }
}
