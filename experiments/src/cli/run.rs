//! `gearbox run`

use std::path::{Path, PathBuf};

use gearbox_builtins::shell::{self, AtExit, Host, Program, SourceKind};
use gearbox_vm::Vm;
use gearbox_vm::tiering::Counters;

use super::Failure;
use crate::engine::{DecisionArgs, EngineArgs, Recorder};

#[derive(clap::Args)]
pub struct Args {
    /// Scripts to run in order. `.mjs` is an ES module, `.cjs` a CommonJS module, and `-` is stdin
    #[arg(value_name = "FILE", required_unless_present = "eval")]
    files: Vec<PathBuf>,
    /// Code to run after the files
    #[arg(short, long, value_name = "CODE", allow_hyphen_values = true)]
    eval: Vec<String>,
    /// Runs `.js` files as CommonJS modules, as Node does
    #[arg(long)]
    commonjs: bool,
    /// The program's `scriptArgs`
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
    #[command(flatten)]
    shell: ShellArgs,
}

/// The options of every command that runs a shell.
#[derive(clap::Args)]
pub struct ShellArgs {
    #[command(flatten)]
    engine: EngineArgs,
    /// Writes what the engine did, as JSON, at exit
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    decisions: DecisionArgs,
}

impl ShellArgs {
    /// Starts an engine with the shell's globals, and ends the process with the status that `work` gives.
    pub fn run(self, host: Host, work: impl FnOnce(&mut Vm) -> i32) -> Result<(), Failure> {
        let setup = self.engine.setup().map_err(Failure::Usage)?;
        let recorder = self.stats.as_deref().map(Recorder::create).transpose().map_err(Failure::Usage)?;
        let (policy, decisions) = self.decisions.apply(Box::new(Counters), setup.tiers()).map_err(Failure::Usage)?;
        setup.start_with(policy).map_err(Failure::Failed)?.enter(|vm| {
            recorder.iter().for_each(|recorder| recorder.listen(vm));
            let at_exit: AtExit =
                Box::new(|vm| recorder.map_or(Ok(()), |recorder| recorder.finish(vm)).and(decisions.finish()));
            shell::install(vm, Host { at_exit: Some(at_exit), ..host });
            let status = work(vm);
            shell::exit(vm, status)
        })
    }
}

/// Returns only if the program could not be started.
pub fn execute(args: Args) -> Result<(), Failure> {
    let read = |path: &PathBuf| Program::read(path, kind_of(path, args.commonjs)).map_err(Failure::Usage);
    let mut programs: Vec<Program> = args.files.iter().map(read).collect::<Result<_, _>>()?;
    let script = args.files.last().map(|path| std::path::absolute(path).unwrap_or_default().display().to_string());
    programs.extend(args.eval.into_iter().map(|text| Program {
        name: "<command line>".into(),
        text,
        kind: SourceKind::Script,
    }));
    args.shell.run(Host { script, arguments: args.arguments, at_exit: None }, |vm| shell::run(vm, programs))
}

pub fn kind_of(path: &Path, prefers_commonjs: bool) -> SourceKind {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("mjs") => SourceKind::Module,
        Some("cjs") => SourceKind::CommonJs,
        _ if prefers_commonjs => SourceKind::CommonJs,
        _ => SourceKind::Script,
    }
}
