//! `gearbox init`: a commented config to start from.

use super::{Failure, show};
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The file to write; one that exists is left alone
    #[arg(default_value = "experiment.toml")]
    file: PathBuf,
}

pub fn execute(Args { file }: Args) -> Result<(), Failure> {
    if crate::config::is_json(&file) {
        return Err(Failure::Usage("JSON has no comments; give a name that ends in .toml".into()));
    }
    let written =
        std::fs::File::create_new(&file).and_then(|mut new| new.write_all(crate::config::TEMPLATE.as_bytes()));
    written.map_err(crate::text::about(&file)).map_err(Failure::Usage)?;
    show(&format!("Wrote {0}. Run it with: gearbox experiment {0}\n", file.display()));
    Ok(())
}
