//! Shows how compile time and memory grow with the size of a function, in every tier.

#![forbid(unsafe_code)]

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use clap::Parser;
use gearbox::engine::{INTERPRETER, tier_names};
use gearbox::fuzz::Generator;
use serde_json::Value;
use wait4::Wait4;

/// The calls that gather feedback. Only then is the function compiled, since optimized code leaves out what has never run.
const WARM_UP: u32 = 8;

/// Compiles generated functions of several sizes in each tier, and prints what that takes
#[derive(Parser)]
struct Args {
    /// The `gearbox` binary
    gearbox: PathBuf,
    /// The functions' sizes
    #[arg(long, value_delimiter = ',', default_value = "1000,10000")]
    statements: Vec<usize>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Runs of each, of which the fastest counts
    #[arg(long, default_value = "3")]
    runs: std::num::NonZero<u32>,
}

struct Run {
    /// The stats' entry for the large function.
    compilation: Option<Value>,
    peak_bytes: u64,
    cpu_ms: f64,
}

fn run(gearbox: &Path, script: &Path, tier: &str) -> Result<Run, Box<dyn std::error::Error>> {
    let stats = script.with_extension("json");
    let mut command = Command::new(gearbox);
    command.args(["run", "--tiers", tier, "--set", "concurrent=false", "--stats"]).arg(&stats).arg(script);
    if tier != INTERPRETER {
        command.args(["--set", &format!("{tier}.threshold={}", u32::MAX)]);
    }
    let usage =
        command.stdout(Stdio::null()).spawn().map_err(|error| format!("{}: {error}", gearbox.display()))?.wait4()?;
    if !usage.status.success() {
        return Err(format!("the run under {tier} failed: {}", usage.status).into());
    }
    let stats: Value = serde_json::from_slice(&std::fs::read(stats)?)?;
    if let Some(failure) = stats["failures"].get(0) {
        return Err(format!("a compiler failed: {failure}").into());
    }
    let mut compilations = stats["compilations"].as_array().into_iter().flatten();
    Ok(Run {
        compilation: compilations.find(|compilation| compilation["function"] == "large").cloned(),
        peak_bytes: usage.rusage.maxrss,
        cpu_ms: (usage.rusage.utime + usage.rusage.stime).as_secs_f64() * 1e3,
    })
}

fn measure(args: &Args) -> Result<(), Box<dyn std::error::Error>> {
    let (generator, folder) = (Generator::default(), tempfile::tempdir()?);
    let script = folder.path().join("large.js");
    let row = |cells: [&str; 6]| {
        println!("{:12}{}", cells[0], cells[1..].iter().map(|cell| format!("{cell:>15}")).collect::<String>())
    };
    row(["tier", "statements", "ms", "µs/statement", "peak MB", "code bytes"]);
    for tier in std::iter::once(INTERPRETER).chain(tier_names()) {
        for &statements in &args.statements {
            let order = if tier == INTERPRETER { String::new() } else { format!("gearbox.compile(large, '{tier}');") };
            std::fs::write(&script, generator.large_function(args.seed, statements, WARM_UP) + &order)?;
            let runs: Vec<Run> =
                (0..args.runs.get()).map(|_| run(&args.gearbox, &script, tier)).collect::<Result<_, _>>()?;
            let ms = |run: &Run| match &run.compilation {
                Some(compilation) => compilation["compile_ns"].as_f64().map(|ns| ns / 1e6),
                None => (tier == INTERPRETER).then_some(run.cpu_ms),
            };
            let best = runs.iter().filter_map(ms).reduce(f64::min);
            let shown = |factor: f64| best.map_or("not compiled".into(), |ms| format!("{:.2}", ms * factor));
            let megabytes = runs.iter().map(|run| run.peak_bytes).min().unwrap_or(0) as f64 / 1e6;
            let code = runs[0].compilation.as_ref().map_or(String::new(), |entry| entry["code_bytes"].to_string());
            let per_statement = shown(1e3 / statements as f64);
            row([tier, &statements.to_string(), &shown(1.0), &per_statement, &format!("{megabytes:.1}"), &code]);
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    measure(&Args::parse()).map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
