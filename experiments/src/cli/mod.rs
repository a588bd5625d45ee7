//! The command line. Each subcommand has a file with its `Args` and an `execute` function.

use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// A multi-tier JavaScript JIT workbench.
#[derive(Parser)]
#[command(name = "gearbox", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {}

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
    match cli.command {}
}
