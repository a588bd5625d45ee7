//! Every program in `tests/programs`, and every built-in workload, under every subset of the tiers.
//!
//! NAME.js or NAME.mjs must print NAME.out. At tiny thresholds it must reach the subset's highest tier, so it has to
//! loop or call something a few times. With the line `// @hot`, it must do so at the default thresholds too.
//! The variable `PROGRAMS` narrows a run to the names that contain it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gearbox::engine::{tier_names, tier_subsets};
use rayon::prelude::*;
use serde_json::Value;

use crate::support::Lab;

const TIME_LIMIT: Duration = Duration::from_secs(120);
const WORKLOAD_DRIVER: &str =
    "const benchmark = new Benchmark(); for (let i = 0; i < 3; i++) benchmark.runIteration(i);";

struct Program {
    path: PathBuf,
    /// Code to run after it.
    driver: Option<&'static str>,
    output: String,
    is_hot: bool,
    /// It has the line `// @deep`: it fills the stack, all of which each collection then scans.
    is_deep: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Default,
    Tiny,
    /// With tiny thresholds. Whether code is ready before a given program ends is then a matter of timing.
    Concurrent,
    /// With tiny thresholds and these further options.
    Stressed(&'static str),
}

fn scripts(folder: &str) -> impl Iterator<Item = PathBuf> {
    let only = std::env::var("PROGRAMS").unwrap_or_default();
    let paths =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "js" || extension == "mjs"));
    paths.filter(move |path| path.file_name().unwrap().to_string_lossy().contains(&only))
}

fn programs() -> Vec<Program> {
    let read =
        |path: &Path| std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let tests = scripts("tests/programs").map(|path| Program {
        driver: None,
        output: read(&path.with_extension("out")),
        is_hot: read(&path).lines().any(|line| line == "// @hot"),
        is_deep: read(&path).lines().any(|line| line == "// @deep"),
        path,
    });
    // A workload checks its own result.
    let workloads = scripts("workloads").chain(scripts("workloads/kernels")).map(|path| Program {
        path,
        driver: Some(WORKLOAD_DRIVER),
        output: String::new(),
        is_hot: false,
        is_deep: false,
    });
    let all: Vec<Program> = tests.chain(workloads).collect();
    assert!(!all.is_empty(), "no program matches PROGRAMS");
    all
}

/// The options for `mode`. Tiny thresholds still leave each tier some calls before the next takes over.
fn options(tiers: &str, mode: Mode) -> String {
    let tiny = tier_names().into_iter().zip([1, 2, 4]).map(|(tier, calls)| format!(" --set {tier}.threshold={calls}"));
    let thresholds: String = tiny.filter(|_| mode != Mode::Default).collect();
    let stress = if let Mode::Stressed(options) = mode { options } else { "" };
    format!("--tiers {tiers} --set concurrent={}{thresholds}{stress}", mode == Mode::Concurrent)
}

/// Runs a program, checks what it printed, and gives its stats.
fn run(program: &Program, options: &str) -> Result<Value, String> {
    let lab = Lab::new();
    let mut command = lab.command(&format!("run {options} --stats stats.json"));
    command.arg(&program.path).args(program.driver.into_iter().flat_map(|driver| ["-e", driver]));
    let file = |name| std::fs::File::create(lab.path(name)).unwrap();
    let (mut child, start) = (command.stdout(file("stdout")).stderr(file("stderr")).spawn().unwrap(), Instant::now());
    while child.try_wait().unwrap().is_none() && start.elapsed() < TIME_LIMIT {
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    let (status, stdout, stderr) = (child.wait().unwrap(), lab.read("stdout"), lab.read("stderr"));
    if !status.success() || !stderr.is_empty() {
        return Err(format!("{status} after {:.1?}\n{stderr}", start.elapsed()));
    }
    let lines = |text: &'_ str| {
        text.split('\n').map(|line| format!("{line:?}")).chain(["nothing".to_owned()]).collect::<Vec<_>>()
    };
    match lines(&stdout).into_iter().zip(lines(&program.output)).enumerate().find(|(_, (got, wanted))| got != wanted) {
        Some((index, (got, wanted))) => Err(format!("line {} is\n    {got}, not\n    {wanted}", index + 1)),
        None => Ok(crate::stats(&lab)),
    }
}

/// Whether the highest of `tiers` installed code. An error if a compiler failed, or if another tier ran.
fn reached_top(stats: &Value, tiers: &str) -> Result<bool, String> {
    if let Some(failure) = stats["failures"].get(0) {
        return Err(format!("a compiler failed: {failure}"));
    }
    let (compilations, top) = (stats["compilations"].as_array().unwrap(), tiers.rsplit(',').next().unwrap());
    match compilations.iter().find(|compilation| tiers.split(',').all(|tier| compilation["tier"] != tier)) {
        Some(stray) => Err(format!("a tier outside the subset ran: {stray}")),
        None => Ok(top == gearbox::engine::INTERPRETER
            || compilations.iter().any(|c| c["tier"] == top && c["installed"] == true)),
    }
}

fn check(subsets: &[String], mode: Mode) {
    let programs = programs();
    let cases: Vec<_> = subsets.iter().flat_map(|tiers| programs.iter().map(move |program| (program, tiers))).collect();
    let check_one = |&(program, tiers): &(&Program, &String)| {
        let (options, must_reach) =
            (options(tiers, mode), mode == Mode::Tiny || (mode == Mode::Default && program.is_hot));
        let options = if program.is_deep { options.replace("gc_every=100 ", "gc_every=10000 ") } else { options };
        let reached = run(program, &options).and_then(|stats| match reached_top(&stats, tiers)? {
            false if must_reach => Err("the highest tier installed no code".to_owned()),
            reached => Ok(reached),
        });
        reached.map_err(|why| format!("gearbox run {options} {}\n  {why}\n", program.path.display()))
    };
    let results: Vec<Result<bool, String>> = cases.par_iter().map(check_one).collect();
    let failures: Vec<String> = results.iter().filter_map(|result| result.clone().err()).collect();
    assert!(failures.is_empty(), "{} of {} runs failed:\n{}", failures.len(), cases.len(), failures.concat());
    let is_narrowed = std::env::var_os("PROGRAMS").is_some();
    assert!(cases.is_empty() || is_narrowed || results.contains(&Ok(true)), "no program reached the highest tier");
}

#[test]
fn at_default_thresholds() {
    check(&tier_subsets(), Mode::Default);
}

#[test]
fn at_tiny_thresholds() {
    // The first subset has no tier, and so no threshold.
    check(&tier_subsets()[1..], Mode::Tiny);
}

#[test]
fn compiled_in_the_background() {
    check(&[tier_subsets().pop().unwrap()], Mode::Concurrent);
}

#[test]
#[ignore = "takes minutes; `make stress` runs it"]
fn under_stress() {
    let (none, all) = (tier_subsets().remove(0), tier_subsets().pop().unwrap());
    check(&[none, all], Mode::Stressed(" --set stress.gc_every=100 --set heap.verify=true"));
    check(&tier_subsets()[1..], Mode::Stressed(" --set stress.deopt_every=100"));
}

/// Runs every program with `options`, and gives the stats.
fn run_all(options: &str) -> Vec<Value> {
    let run_one = |program| run(program, options).unwrap_or_else(|why| panic!("{}: {why}", program.path.display()));
    programs().par_iter().map(|program: &Program| run_one(program)).collect()
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn in_the_pipelines_that_never_interpret() {
    for (pipeline, tiers, first) in
        [("v8-2010", "baseline,midtier", "baseline"), ("ahead-of-time", "optimizer", "optimizer")]
    {
        for stats in run_all(&format!("--pipeline {pipeline}")) {
            reached_top(&stats, tiers).unwrap();
            assert_eq!(stats["compilations"][0]["tier"], first);
        }
    }
}

#[test]
fn under_the_cost_benefit_policy() {
    let all = tier_subsets().pop().unwrap();
    let stats = run_all("--set policy=cost-benefit --set concurrent=false");
    assert!(stats.iter().filter(|stats| reached_top(stats, &all).unwrap()).count() > 0);
}
