//! `gearbox inspect`

use std::path::PathBuf;

use gearbox_builtins::shell;

use super::Failure;
use super::run::ProgramArgs;
use super::shell::ShellArgs;
use crate::engine::OutputFile;
use crate::inspect::{self, Destination, Filter, Format, Inspector, PassArgs, View};

#[derive(clap::Args)]
pub struct Args {
    view: View,
    /// Only functions with this name, or whose path ends in it; * matches anything
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// JSON instead of text
    #[arg(long, group = "format")]
    json: bool,
    /// Graphviz source, for `ir` and `shapes`
    #[arg(long, group = "format")]
    dot: bool,
    /// A picture, for `shapes`
    #[arg(long, group = "format")]
    svg: bool,
    #[command(flatten)]
    passes: PassArgs,
    /// Where to write the view [default: stdout; inspect.html for `html`]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    shell: ShellArgs,
}

pub fn execute(mut args: Args) -> Result<(), Failure> {
    let Args { view, .. } = args;
    let format = match (args.json, args.dot, args.svg) {
        (true, ..) => Format::Json,
        (_, true, _) if matches!(view, View::Ir | View::Shapes) => Format::Dot,
        (_, true, _) => return Err(Failure::Usage("--dot is for the views `ir` and `shapes`".into())),
        (.., true) if view == View::Shapes => Format::Svg,
        (.., true) => return Err(Failure::Usage("--svg is for the view `shapes`".into())),
        _ => Format::Text,
    };
    if view != View::Ir && args.passes != PassArgs::default() {
        return Err(Failure::Usage("--before and --after are for the view `ir`".into()));
    }
    let ((programs, host), filter) = (args.program.read()?, Filter(args.function));
    let is_page = view == View::Html && format == Format::Text;
    let destination = match args.out.or(is_page.then(|| "inspect.html".into())) {
        Some(path) => Destination::File(OutputFile::create(&path, "the view").map_err(Failure::Usage)?, path),
        None => Destination::Stdout,
    };
    if matches!(view, View::Tokens | View::Ast) {
        return inspect::syntax::show(view, programs, &filter, format)
            .and_then(|text| destination.write(text))
            .map_err(Failure::Failed);
    }
    // The same functions are then compiled at the same points each time. A later --set overrides it.
    args.shell.engine.set.insert(0, ("concurrent".into(), "false".into()));
    let inspector = Inspector { view, format, filter, passes: args.passes, destination };
    args.shell.run_inspected(host, Some(inspector), |vm| {
        shell::divert_stdout(vm);
        shell::run(vm, programs)
    })
}
