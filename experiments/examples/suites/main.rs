//! Checks the engine on suites of programs, which the Makefile puts into `.suites`.

#![forbid(unsafe_code)]

mod features;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

use clap::{Parser, ValueEnum};
use gearbox::config::{Host, Plan, Source};
use gearbox::engine::tier_subsets;

/// The column that Node runs.
const NODE: &str = "node";
const LIBRARIES: [&str; 5] = ["esprima", "lodash", "terser", "prettier", "typescript"];

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// Each program must pass its own checks, and print what it prints in the interpreter
    Octane,
    /// Each library must print what it prints in Node, which is $NODE or on the PATH
    Libraries,
    /// Each small benchmark must give Node's result, in at most three times the time of V8's baseline tier
    Features,
}

/// Runs a suite under subsets of the tiers and prints each run's seconds. Exits with 1 if any run is wrong
#[derive(Parser)]
struct Args {
    suite: Suite,
    /// The `gearbox` binary
    gearbox: PathBuf,
    /// Programs to run [default: all]
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// A subset of the tiers; repeat it for more [default: every subset for Octane; none and all for the
    /// libraries; baseline for the features]
    #[arg(long, value_name = "LIST")]
    tiers: Vec<String>,
    /// Passed on to `gearbox run`
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Args {
    /// The command that runs files in Node, or under a subset of the tiers.
    fn command(&self, column: &str) -> Command {
        if column == NODE {
            return Command::new(std::env::var_os("NODE").unwrap_or(NODE.into()));
        }
        let mut command = Command::new(&self.gearbox);
        command.args(["run", "--tiers", column]).args(self.set.iter().flat_map(|setting| ["--set", setting]));
        command
    }
}

/// A name, and the arguments that run it.
type Program = (String, Vec<PathBuf>);

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn octane() -> Result<Vec<Program>, String> {
    let (plan, _) = Plan::load(&in_crate("configs/octane.toml"), &Host::this()?)?;
    let files = |sources: Vec<Source>| {
        let files =
            sources.into_iter().filter_map(|source| if let Source::File(path) = source { Some(path) } else { None });
        files.chain([in_crate("examples/suites/octane.js")]).collect()
    };
    Ok(plan.workloads.into_iter().map(|workload| (workload.name, files(workload.sources))).collect())
}

fn libraries() -> Vec<Program> {
    LIBRARIES.map(|name| (name.to_owned(), vec![in_crate(&format!("../.suites/libraries/{name}.cjs"))])).into()
}

/// What the command printed, and how many seconds it took.
fn time(command: &mut Command) -> Result<(String, f64), String> {
    let start = Instant::now();
    let output =
        command.output().map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
    if !output.status.success() || output.stdout.is_empty() {
        return Err(format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr)));
    }
    Ok((String::from_utf8_lossy(&output.stdout).into_owned(), start.elapsed().as_secs_f64()))
}

fn compare(output: &str, wanted: &str) -> Result<(), String> {
    let same = output.chars().zip(wanted.chars()).take_while(|(ours, theirs)| ours == theirs).count();
    let around = |text: &str| text.chars().skip(same.saturating_sub(40)).take(80).collect::<String>();
    if output == wanted { Ok(()) } else { Err(format!("printed {:?}, not {:?}", around(output), around(wanted))) }
}

/// Prints the table, and lists what went wrong. The first column that runs gives the right output.
fn run(args: &Args) -> Result<Vec<String>, String> {
    let (mut programs, mut columns) = match args.suite {
        Suite::Octane => (octane()?, tier_subsets()),
        Suite::Libraries => (libraries(), vec![tier_subsets().remove(0), tier_subsets().pop().expect("there is one")]),
        Suite::Features => (features::programs()?, Vec::new()),
    };
    columns.dedup();
    if !args.tiers.is_empty() {
        columns.clone_from(&args.tiers);
    }
    columns.splice(..0, matches!(args.suite, Suite::Libraries).then(|| NODE.to_owned()));
    if let Some(unknown) = args.only.iter().find(|&only| programs.iter().all(|(name, _)| name != only)) {
        return Err(format!("the suite has no program `{unknown}`"));
    }
    programs.retain(|(name, _)| args.only.is_empty() || args.only.contains(name));

    if matches!(args.suite, Suite::Features) {
        return features::run(args, &programs);
    }
    let mut faults = Vec::new();
    let cell = |text: &str, column: &str| format!("  {text:>width$}", width = column.len().max(6));
    println!("{:14}{}", "seconds", columns.iter().map(|column| cell(column, column)).collect::<String>());
    for (name, files) in &programs {
        let (mut row, mut wanted) = (format!("{name:14}"), None);
        for column in &columns {
            let checked = time(args.command(column).args(files)).and_then(|(output, seconds)| {
                compare(&output, wanted.get_or_insert_with(|| output.clone())).map(|()| seconds)
            });
            row += &cell(&checked.as_ref().map_or("WRONG".to_owned(), |seconds| format!("{seconds:.2}")), column);
            faults.extend(checked.err().map(|why| format!("{name} under {column}: {why}")));
        }
        println!("{row}");
    }
    Ok(faults)
}

fn main() -> ExitCode {
    let (faults, status) = run(&Args::parse()).map_or_else(|message| (vec![message], 2), |faults| (faults, 1));
    faults.iter().for_each(|fault| eprintln!("{fault}"));
    ExitCode::from(if faults.is_empty() { 0 } else { status })
}
