//! Runs a checkout of test262, and compares the outcome with the list of known failures.

#![forbid(unsafe_code)]

mod pool;
mod suite;
mod worker;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use gearbox::engine::EngineArgs;

use pool::Verdict;
use suite::Suite;

/// Runs test262. Exits with 1 if a test crashes, hangs, or fails without being a known failure
#[derive(Parser)]
struct Args {
    /// A checkout of tc39/test262
    checkout: PathBuf,
    /// Folders or files under its test folder, such as built-ins/Array [default: all]
    only: Vec<String>,
    /// Prints why each failing test fails, known or not
    #[arg(short, long)]
    messages: bool,
    /// Makes the list of known failures agree with the tests that were run
    #[arg(long)]
    update: bool,
    /// The list of known failures
    #[arg(long, value_name = "FILE", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/test262/known-failures.txt"))]
    known: PathBuf,
    /// Worker processes [default: one for each core]
    #[arg(short, long)]
    jobs: Option<std::num::NonZero<usize>>,
    /// Seconds after which a test counts as hanging
    #[arg(long, default_value_t = 60)]
    timeout: u64,
    /// Runs the tests that stdin names
    #[arg(long, hide = true)]
    worker: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

fn main() -> ExitCode {
    match run(&Args::parse()) {
        Ok(is_as_known) => ExitCode::from(u8::from(!is_as_known)),
        Err(message) => {
            eprintln!("{message}");
            ExitCode::from(2)
        }
    }
}

fn run(args: &Args) -> Result<bool, String> {
    let (setup, suite) = (args.engine.setup()?, Suite::open(&args.checkout)?);
    if args.worker {
        return worker::serve(&suite, &setup).map(|()| true);
    }
    let about_list = |error| format!("{}: {error}", args.known.display());
    let list = std::fs::read_to_string(&args.known).map_err(about_list)?;
    let mut known: BTreeSet<&str> = list.lines().collect();
    let names = suite.names(&args.only)?;
    let jobs = args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let mut verdicts = pool::run(&names, jobs, std::time::Duration::from_secs(args.timeout))?;
    verdicts.retain(|_, verdict| *verdict != Verdict::LeftOut);

    let (mut new, mut fixed, mut broken) = (0, 0, 0);
    for (&name, verdict) in &verdicts {
        match verdict {
            Verdict::Passed | Verdict::LeftOut => fixed += usize::from(known.remove(name)),
            Verdict::Failed(why) => {
                let is_new = known.insert(name);
                new += usize::from(is_new);
                if args.messages {
                    println!("FAIL {name}: {why}");
                } else if is_new {
                    println!("FAIL {name}");
                }
            }
            Verdict::Broke(why) => {
                broken += 1;
                println!("BROKE {name}: {why}");
            }
        }
    }
    print_rates(&verdicts, args.only.iter().map(|folder| folder.split_terminator('/').count()).min().unwrap_or(1) + 1);
    println!(
        "{} left out; {new} new failures, {fixed} known failures now pass, {broken} crashed or hung",
        names.len() - verdicts.len()
    );
    if args.update {
        std::fs::write(&args.known, known.iter().flat_map(|name| [name, "\n"]).collect::<String>())
            .map_err(about_list)?;
    }
    Ok(broken == 0 && (new == 0 || args.update))
}

/// A line for each folder down to `depth`.
fn print_rates(verdicts: &BTreeMap<&str, Verdict>, depth: usize) {
    let mut folders: BTreeMap<&str, (u32, u32)> = BTreeMap::new();
    for (name, verdict) in verdicts {
        for end in name.match_indices('/').map(|(at, _)| at).take(depth).chain([0]) {
            let (passed, all) = folders.entry(&name[..end]).or_default();
            (*passed, *all) = (*passed + u32::from(*verdict == Verdict::Passed), *all + 1);
        }
    }
    let total = folders.remove("").map(|counts| ("total", counts));
    for (folder, (passed, all)) in folders.into_iter().chain(total) {
        println!("{folder:<56}{passed:>6} /{all:>6}{:>8.2}%", 100.0 * f64::from(passed) / f64::from(all));
    }
}
