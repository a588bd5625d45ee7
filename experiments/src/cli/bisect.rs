//! `gearbox bisect`

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use gearbox_builtins::shell::Program;

use super::run::kind_of;
use super::{Failure, show};
use crate::engine::EngineArgs;
use crate::fuzz::{Runner, Script, Variant, bisect};

#[derive(clap::Args)]
pub struct Args {
    /// Scripts to run in order, as for `gearbox run`. They must print the same each time
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Runs `.js` files as CommonJS modules, as Node does
    #[arg(long)]
    commonjs: bool,
    /// Seconds after which a run counts as hanging
    #[arg(long, value_name = "SECONDS", default_value = "120")]
    timeout: NonZero<u32>,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn execute(args: Args) -> Result<(), Failure> {
    let variant = Variant::chosen(&args.engine).map_err(Failure::Usage)?;
    let read = |path: &PathBuf| {
        Program::read(path, kind_of(path, args.commonjs)).map(|Program { name, text, kind }| Script {
            name,
            text,
            kind,
        })
    };
    let scripts: Vec<Script> = args.files.iter().map(read).collect::<Result<_, _>>().map_err(Failure::Usage)?;
    let mut runner = Runner::new(Duration::from_secs(args.timeout.get().into()));
    let report = bisect(&mut runner, &scripts, variant).map_err(Failure::Usage)?;
    show(report.as_deref().unwrap_or("The output is the same as the interpreter's.\n"));
    report.map_or(Ok(()), |_| Err(Failure::Failed("the program goes wrong".into())))
}
