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

use clap::{CommandFactory, Parser, Subcommand};
use std::io::Write;
use std::process::ExitCode;

/// Where results go unless `--out` says otherwise.
const RESULTS: &str = "results";

macro_rules! examples {
    ($($arguments:literal),+) => { concat!("Examples:", $("\n  gearbox ", $arguments),+) };
}

/// A multi-tier JavaScript JIT workbench.
#[derive(Parser)]
#[command(name = "gearbox", version, after_help = examples!("run app.js", "study tier-ladder", "help experiment"))]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run JavaScript files, which share one global scope
    #[command(after_help = examples!("run app.js -- input.txt", "run app.js --tiers baseline,midtier --stats stats.json", "run --pipeline v8-2017 -e 'print(6*7)'"))]
    Run(run::Args),
    /// Evaluate JavaScript at a prompt
    #[command(after_help = examples!("repl --tiers interpreter"))]
    Repl(repl::Args),
    /// List every key for --set, with its default and meaning
    #[command(after_help = examples!("options | grep passes"))]
    Options,
    /// Write a commented config for an experiment
    #[command(after_help = examples!("init && gearbox experiment experiment.toml"))]
    Init(init::Args),
    /// Run an experiment, then write its report
    #[command(after_help = examples!("experiment experiment.toml --dry-run", "experiment experiment.toml --preset quick --only cloth,ledger"))]
    Experiment(experiment::Args),
    /// Test a popular claim about JavaScript engines with a built-in experiment
    #[command(after_help = examples!("study", "study polymorphism"))]
    Study(study::Args),
    /// Write statistics, plots and the report again, from stored samples
    #[command(after_help = examples!("report results/experiment-1", "report big/1 big/2 --out big/all"))]
    Report(report::Args),
    /// Compare two experiments; exits with 1 on a regression
    #[command(after_help = examples!("compare results/experiment-1 results/experiment-2"))]
    Compare(compare::Args),
    /// Show tokens, syntax, bytecode, shapes, caches, deopts, IR or machine code, as text, JSON or one page
    #[command(after_help = examples!("inspect advice app.js", "inspect ir app.js --function area --after all", "inspect html app.js"))]
    Inspect(inspect::Args),
    /// Check the tiers against the interpreter on generated programs; exits with 1 on a disagreement
    ///
    /// --tiers limits the tiers that are drawn from, and --set fixes an option for every variant.
    #[command(after_help = examples!("fuzz --seconds 300", "fuzz --tiers optimizer --set optimizer.passes.licm=true"))]
    Fuzz(fuzz::Args),
    /// Find the function and the passes that make a program's result differ from the interpreter's
    #[command(after_help = examples!("bisect wrong.js --set optimizer.threshold=10"))]
    Bisect(bisect::Args),
    /// Print a script that completes gearbox's commands and options in a shell
    #[command(after_help = examples!("completions bash > ~/.local/share/bash-completion/completions/gearbox"))]
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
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
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "gearbox", &mut script);
            show(&String::from_utf8_lossy(&script));
            Ok(())
        }
        Command::Worker => crate::fuzz::serve().map_err(Failure::Failed),
    }
}

/// Prints to stdout. A reader that has gone, such as `head`, is no failure.
fn show(text: &str) {
    std::io::stdout().write_all(text.as_bytes()).ok();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_examples_that_it_accepts() {
        for command in Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.starts_with("Examples:\n"), "{}", command.get_name());
            for example in help.lines().skip(1) {
                let words = example.split(['|', '>', '&']).next().unwrap().split_whitespace();
                assert!(Cli::try_parse_from(words).is_ok(), "{example}");
            }
        }
    }
}
