//! `gearbox run`

use std::path::{Path, PathBuf};

use gearbox_builtins::shell::{self, Host, Program, SourceKind};

use super::Failure;
use super::shell::ShellArgs;
use crate::inspect::{Destination, Filter, Format, Inspector, View};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Prints each function's bytecode and feedback to stderr, at exit
    #[arg(long)]
    print_bytecode: bool,
    /// The same for the functions with this name
    #[arg(long, value_name = "NAME")]
    print_bytecode_filter: Option<String>,
    #[command(flatten)]
    shell: ShellArgs,
}

/// What to run.
#[derive(clap::Args)]
pub struct ProgramArgs {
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
}

impl ProgramArgs {
    pub fn read(self) -> Result<(Vec<Program>, Host), Failure> {
        let read = |path: &PathBuf| Program::read(path, kind_of(path, self.commonjs)).map_err(Failure::Usage);
        let mut programs: Vec<Program> = self.files.iter().map(read).collect::<Result<_, _>>()?;
        let script = self.files.last().map(|path| std::path::absolute(path).unwrap_or_default().display().to_string());
        let inline = |text| Program { name: "<command line>".into(), text, kind: SourceKind::Script };
        programs.extend(self.eval.into_iter().map(inline));
        Ok((programs, Host { script, arguments: self.arguments, at_exit: None }))
    }
}

/// Returns only if the program could not be started.
pub fn execute(args: Args) -> Result<(), Failure> {
    let (programs, host) = args.program.read()?;
    let inspector = (args.print_bytecode || args.print_bytecode_filter.is_some()).then(|| Inspector {
        view: View::Bytecode,
        format: Format::Text,
        filter: Filter(args.print_bytecode_filter),
        passes: Default::default(),
        destination: Destination::Stderr,
    });
    args.shell.run_inspected(host, inspector, |vm| shell::run(vm, programs))
}

pub fn kind_of(path: &Path, prefers_commonjs: bool) -> SourceKind {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("mjs") => SourceKind::Module,
        Some("cjs") => SourceKind::CommonJs,
        _ if prefers_commonjs => SourceKind::CommonJs,
        _ => SourceKind::Script,
    }
}
