//! The command line. Each subcommand has a file with its `Args` and an `execute` function.

mod bisect;
mod compare;
mod experiment;
mod fuzz;
mod init;
mod inspect;
mod options;
mod repl;
mod report;
mod run;
mod shell;
mod study;

use clap::{Parser, Subcommand};
use std::io::Write;
use std::process::ExitCode;

/// Where results go unless `--out` says otherwise.
const RESULTS: &str = "results";

/// A multi-tier JavaScript JIT workbench.
#[derive(Parser)]
#[command(name = "gearbox", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run JavaScript files, which share one global scope
    Run(run::Args),
    /// Evaluate JavaScript at a prompt
    Repl(repl::Args),
    /// List every key for --set, with its default and meaning
    Options,
    /// Write a commented config for an experiment
    Init(init::Args),
    /// Run an experiment, then write its report
    Experiment(experiment::Args),
    /// Test a popular claim about JavaScript engines with a built-in experiment
    Study(study::Args),
    /// Write statistics, plots and the report again, from stored samples
    Report(report::Args),
    /// Compare two experiments; exits with 1 on a regression
    Compare(compare::Args),
    /// Show tokens, syntax, bytecode, shapes, caches, deopts, IR or machine code, as text, JSON or one page
    Inspect(inspect::Args),
    /// Check the tiers against the interpreter on generated programs; exits with 1 on a disagreement
    Fuzz(fuzz::Args),
    /// Find the function and the passes that make a program's result differ from the interpreter's
    Bisect(bisect::Args),
    /// Run the scripts that `fuzz` and `bisect` send
    #[command(hide = true, name = crate::fuzz::WORKER_COMMAND)]
    Worker,
}

/// Why a subcommand did not succeed. The message goes to stderr.
#[derive(Debug)]
pub enum Failure {
    /// An uncaught exception, a failed run or a regression: exit status 1.
    Failed(String),
    /// A wrong call or config: exit status 2.
    Usage(String),
}

/// Runs the subcommand that the process's arguments name.
pub fn main() -> ExitCode {
    let (status, message) = match Cli::try_parse().map_or_else(|error| error.exit(), execute) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Failed(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, message),
    };
    eprintln!("{message}");
    ExitCode::from(status)
}

fn execute(cli: Cli) -> Result<(), Failure> {
    match cli.command {
        Command::Run(args) => run::execute(args),
        Command::Repl(args) => repl::execute(args),
        Command::Options => options::execute(),
        Command::Init(args) => init::execute(args),
        Command::Experiment(args) => experiment::execute(args),
        Command::Study(args) => study::execute(args),
        Command::Report(args) => report::execute(args),
        Command::Compare(args) => compare::execute(args),
        Command::Inspect(args) => inspect::execute(args),
        Command::Fuzz(args) => fuzz::execute(args),
        Command::Bisect(args) => bisect::execute(args),
        Command::Worker => crate::fuzz::serve().map_err(Failure::Failed),
    }
}

/// Prints to stdout. A reader that has gone, such as `head`, is no failure.
fn show(text: &str) {
    std::io::stdout().write_all(text.as_bytes()).ok();
}
