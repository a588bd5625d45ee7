//! `gearbox study`: an experiment whose config and workloads are part of the binary.

use super::experiment::{self, Choices};
use super::{Failure, show};
use crate::text::{self, about};

macro_rules! studies {
    ($($name:literal $(+ $extension:literal)?,)*) => {
        [$(Study {
            name: $name,
            config: concat!(include_str!(concat!("../../studies/", $name, ".toml")), "\n" $(, include_str!(concat!("../../studies/", $extension)))?),
        },)*]
    };
}

macro_rules! scripts {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../studies/", $name)))),*] };
}

struct Study {
    name: &'static str,
    /// Its first line is a comment that sums it up.
    config: &'static str,
}

const STUDIES: &[Study] = &studies! {
    "tier-ladder",
    "pipeline-history",
    "polymorphism" + "ladder.toml",
    "property-order" + "ladder.toml",
    "dynamic-properties" + "ladder.toml",
    "inlining" + "ladder.toml",
    "deoptimization" + "ladder.toml",
    "loop-rewrites",
};

const SCRIPTS: &[(&str, &str)] = &scripts![
    "polymorphism.js",
    "property-order.js",
    "dynamic-properties.js",
    "inlining.js",
    "deoptimization.js",
    "ageing.js",
    "loop-rewrites.js"
];

#[derive(clap::Args)]
pub struct Args {
    /// Without one, lists them
    name: Option<String>,
    #[command(flatten)]
    choices: Choices,
}

pub fn execute(Args { name, choices }: Args) -> Result<(), Failure> {
    let Some(name) = name else {
        let summary = |study: &Study| study.config.lines().next().unwrap_or_default().trim_start_matches("# ");
        show(&STUDIES.iter().map(|study| format!("{:<20} {}\n", study.name, summary(study))).collect::<String>());
        return Ok(());
    };
    let names: Vec<&str> = STUDIES.iter().map(|study| study.name).collect();
    let study = STUDIES.iter().find(|study| study.name == name);
    let study = study.ok_or_else(|| Failure::Usage(text::unknown("study", &name, &names)))?;
    let folder = tempfile::tempdir().map_err(|error| Failure::Failed(format!("cannot unpack the study: {error}")))?;
    let config = format!("{name}.toml");
    for (file, text) in SCRIPTS.iter().copied().chain([(&*config, study.config)]) {
        let path = folder.path().join(file);
        std::fs::write(&path, text).map_err(about(&path)).map_err(Failure::Failed)?;
    }
    experiment::run(&folder.path().join(config), choices)
}
