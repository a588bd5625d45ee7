//! `gearbox experiment`, with real processes.

use crate::support::{Lab, assert_has, cell};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::process::Stdio;
use std::time::Duration;

const VARIANTS: &str = "variant = [{ name = 'slow', tiers = [] }, { name = 'fast' }]";
const TRIVIAL: &str = "class Benchmark { runIteration(index) { return index >> 1; } }";

fn lengths(run: &Value) -> Vec<usize> {
    run["parts"].as_array().unwrap().iter().map(|part| part["iterations_ns"].as_array().unwrap().len()).collect()
}

fn lab_with_trivial(config: &str) -> Lab {
    let lab = Lab::new();
    lab.write("a.js", TRIVIAL);
    lab.write("e.toml", &format!("workloads = ['*.js']\n{VARIANTS}\n{config}"));
    lab
}

#[test]
fn the_built_in_workloads_pass_their_checks() {
    let lab = Lab::new();
    lab.write("e.toml", &format!("workloads = ['builtin:*']\nprocesses = 1\niterations = 3\n{VARIANTS}"));
    lab.gearbox("experiment e.toml --out out", 0);
    for run in lab.runs("out") {
        assert_eq!((lengths(&run), run["parts"][0]["results"].as_array().unwrap().len()), (vec![3], 1), "{run}");
        assert!(run["peak_bytes"].as_u64().unwrap() > 1_000_000 && run["stats"]["compilations"].is_array());
    }
}

#[test]
fn options_reach_the_engine_and_are_checked_first() {
    let lab = Lab::new();
    lab.write("a.js", "for (var i = 0, kept; i < 500; i++) kept = [i];");
    let config = |sweep: &str| {
        lab.write("e.toml", &format!("workloads = ['a.js']\nprocesses = 1\n[[variant]]\nname = 'v'\nsweep = {sweep}"))
    };
    config("{ 'stress.gc_every' = [0, -1] }");
    assert_has(&lab.gearbox("experiment e.toml", 2).stderr, "e.toml:5: variant[0].sweep.stress.gc_every: option ");
    config("{ 'stress.gc_every' = [0, 50] }");
    lab.gearbox("experiment e.toml --out out", 0);
    let collected = |variant| cell(&lab.summary("out"), "a", variant)["work"]["gc_ms"].as_f64().unwrap() > 0.0;
    assert_eq!(["v stress.gc_every=0", "v stress.gc_every=50"].map(collected), [false, true]);
}

#[test]
fn a_variant_can_replay_the_decisions_of_another() {
    let lab = Lab::new();
    lab.write("a.js", "function f() {} class Benchmark { runIteration() { for (let i = 0; i < 50; i++) f(); } }");
    let variant = |name: &str, keys: &str| format!("[[variant]]\nname = '{name}'\ntiers = ['baseline']\n{keys}\n");
    let never = "set.'baseline.threshold' = 1000000";
    let variants =
        [variant("model", ""), variant("never", never), variant("copy", &format!("{never}\nreplay = 'model'"))];
    lab.write("e.toml", &format!("workloads = ['a.js']\nprocesses = 1\niterations = 3\n{}", variants.concat()));
    lab.gearbox("experiment e.toml --out out", 0);
    let compiles_f = |name: &str| {
        let run = lab.runs("out").into_iter().find(|run| run["variant"] == name).unwrap();
        run["stats"]["compilations"].as_array().unwrap().iter().any(|compilation| compilation["function"] == "f")
    };
    assert_eq!(["model", "never", "copy"].map(compiles_f), [true, false, true]);
}

#[test]
fn the_three_conventions_are_followed() {
    crate::conventions::check(&Lab::new(), VARIANTS);
}

#[test]
fn any_command_can_be_a_variant() {
    let shell = format!("{:?}, 'run'", env!("CARGO_BIN_EXE_gearbox"));
    let (joined, apart) = (format!("[{shell}]"), format!("[{shell}, '{{files}}', '--', 'x']"));
    let variants =
        format!("variant = [{{ name = 'joined', command = {joined} }}, {{ name = 'apart', command = {apart} }}]");
    crate::conventions::check(&Lab::new(), &variants);
}

#[test]
fn a_budget_ends_a_run_early_but_not_before_three_iterations() {
    let lab = lab_with_trivial("processes = 1\niterations = 1000\nbudget_s = 0.001");
    lab.write(
        "a.js",
        "class Benchmark { runIteration() { for (const end = performance.now() + 2; performance.now() < end;); } }",
    );
    lab.gearbox("experiment e.toml --out out", 0);
    assert_eq!(lab.runs("out").iter().map(lengths).collect::<Vec<_>>(), [[3], [3]]);
    assert!(cell(&lab.summary("out"), "a", "slow")["steady_ms"].as_f64().unwrap() >= 2.0);
}

#[test]
fn a_run_that_throws_or_disagrees_fails_and_the_others_go_on() {
    let lab = lab_with_trivial("processes = 2\niterations = 4");
    lab.write(
        "throws.js",
        "class Benchmark { runIteration(index) { if (index === 2) throw new RangeError('boom'); } }",
    );
    lab.write("drifts.js", "print(performance.now())");
    let stderr = lab.gearbox("experiment e.toml --only a,throws --out out", 1).stderr;
    assert_has(&stderr, "throws failed under fast: exit status: 1\n");
    assert_has(&stderr, "RangeError: boom");
    assert_eq!((lab.runs("out").len(), &lab.summary("out")["overall"][1]["workloads"]), (8, &json!(1)));

    lab.write("e.toml", &format!("workloads = ['drifts.js']\nprocesses = 1\n{VARIANTS}"));
    assert_has(&lab.gearbox("experiment e.toml", 1).stderr, "drifts failed under fast: printed");
    lab.write(
        "e.toml",
        &format!("workloads = [{{ files = ['drifts.js'], check_output = false }}]\nprocesses = 1\n{VARIANTS}"),
    );
    lab.gearbox("experiment e.toml", 0);
}

#[test]
fn a_hang_is_killed_and_not_waited_for_again() {
    let lab = lab_with_trivial("time_limit_s = 0.2");
    lab.write("a.js", "for (;;);");
    assert_has(
        &lab.gearbox("experiment e.toml --out out", 1).stderr,
        "a failed under slow: killed at the time limit of 0.2 s",
    );
    assert_eq!(lab.runs("out").len(), 2);
}

#[test]
fn a_killed_experiment_resumes_to_a_complete_set() {
    let lab = lab_with_trivial("processes = 4");
    // Runs hang for as long as the gate is shut, so the kill comes half-way on any machine.
    lab.write("b.js", "while (read('gate') === 'shut');");
    lab.write("gate", "shut");
    let seed_puts_a_first = |seed: &u64| {
        let plan =
            crate::simulated::load(&lab, "order.toml", &format!("seed = {seed}\n{}", lab.read("e.toml"))).unwrap();
        gearbox::running::schedule(&plan)[0].workload.name == "a"
    };
    lab.write("e.toml", &format!("seed = {}\n{}", (0..).find(seed_puts_a_first).unwrap(), lab.read("e.toml")));

    let mut first = lab.command("experiment e.toml").stderr(Stdio::null()).spawn().unwrap();
    let samples = "results/e-1/samples.jsonl";
    while !lab.path(samples).exists() || lab.read(samples).matches('\n').count() < 2 {
        assert_eq!(first.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(5));
    }
    let second = lab.command("experiment e.toml --out results/e-1").output().unwrap();
    first.kill().unwrap();
    first.wait().unwrap();
    lab.write("gate", "open");
    assert_has(&String::from_utf8_lossy(&second.stderr), "is in use by another experiment");

    let before = lab.read(samples);
    lab.write(samples, &format!("{before}{{\"format\":1,\"workload\":\"to"));
    assert_has(&lab.gearbox("experiment e.toml", 0).stderr, "resuming results/e-1");
    assert!(lab.read(samples).starts_with(&before));
    let runs = lab.runs("results/e-1");
    let distinct: BTreeSet<String> =
        runs.iter().map(|run| json!([run["workload"], run["variant"], run["round"]]).to_string()).collect();
    assert_eq!((runs.len(), distinct.len()), (16, 16));
}

#[test]
fn stored_results_are_never_overwritten_or_mixed() {
    let lab = lab_with_trivial("processes = 1");
    lab.gearbox("experiment e.toml", 0);
    let first = lab.read("results/e-1/samples.jsonl");
    assert_has(&lab.gearbox("experiment e.toml", 0).stdout, "Report: results/e-2/report.html");
    assert_has(&lab.gearbox("experiment e.toml --out results/e-1", 0).stderr, "already complete");
    lab.write("a.js", "1");
    assert_has(&lab.gearbox("experiment e.toml --out results/e-1", 2).stderr, "workloads \"a\" hash was");
    assert_eq!(lab.read("results/e-1/samples.jsonl"), first);

    lab.write("mine/report.html", "precious");
    assert_has(&lab.gearbox("experiment e.toml --out mine", 2).stderr, "would be overwritten");
}

#[test]
fn shards_merge_into_the_whole() {
    let lab = lab_with_trivial("processes = 2");
    lab.write("b.js", TRIVIAL);
    lab.write("c.js", TRIVIAL);
    assert_has(&lab.gearbox("experiment e.toml --shard 1/2 --out one", 0).stdout, "only 1 of 2 shards");
    lab.gearbox("experiment e.toml --shard 2/2 --out two", 0);
    assert!(lab.runs("two").iter().all(|run| run["workload"] == "b"));
    lab.gearbox("report one two", 0);
    assert_eq!(
        (lab.runs("results/e-merged-1").len(), &lab.summary("results/e-merged-1")["warnings"]),
        (12, &json!([]))
    );
    lab.gearbox("experiment e.toml --shard 0/2", 2);
    lab.gearbox("experiment e.toml --shard 4/4", 2);
}

#[test]
fn a_dry_run_lists_shuffled_rounds_and_stores_nothing() {
    let lab = lab_with_trivial("processes = 20");
    let listing = lab.gearbox("experiment e.toml --dry-run", 0).stdout;
    let firsts: BTreeSet<&str> =
        listing.lines().take(40).step_by(2).filter_map(|line| line.split(": ").nth(1)).collect();
    assert_eq!(firsts, ["a under fast", "a under slow"].into());
    assert_has(&listing, "\n40 runs, which would take ");
    assert!(!lab.path("results").exists());
}
