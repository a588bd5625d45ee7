//! `gearbox report` and `gearbox compare`, on simulated samples.

use crate::simulated::{EVERYTHING, simulate};
use crate::support::{Lab, assert_has, cell};
use gearbox::samples::{Fault, Run};
use serde_json::{Value, json};

const TWO: &str = "workloads = ['builtin:cloth', 'builtin:routes']";

fn is(run: &Run, workload: &str, variant: &str) -> bool {
    run.workload == workload && run.variant == variant
}

#[track_caller]
fn assert_near(value: &Value, truth: f64) {
    assert!((value.as_f64().unwrap() / truth - 1.0).abs() < 0.01, "{value} is not near {truth}");
}

#[test]
fn the_summary_recovers_the_truth() {
    let lab = Lab::new();
    simulate(&lab, "out", TWO, |_| {});
    let printed = lab.gearbox("report out", 0).stdout;
    assert_has(&printed, "In steady state, “all-tiers” runs 8.0");
    assert!(printed.ends_with("Report: out/report.html\n") && !printed.contains("Cautions"), "{printed}");

    let summary = lab.summary("out");
    let full = cell(&summary, "routes", "all-tiers");
    assert_near(&full["steady_ms"], 1.25);
    assert_near(&full["speedup"]["value"], 8.0);
    assert_near(&full["whole_run_speedup"]["value"], 500.0 / (6.0 + 20.0 + 48.0 * 1.25));
    assert_near(&full["warmup_ms"], 20.0);
    assert_near(&full["work"]["compile_ms"], 6.0);
    assert_near(&full["jetstream_ms"], (10.0 * (13.75 / 4.0) * (70.0 / 49.0f64)).cbrt());
    assert_eq!([&full["classes"], &full["ahead_from"]], [&json!({ "warmup": 5 }), &json!(3)]);
    assert_near(&summary["overall"][2]["speedup"]["value"], 4.0);
    assert_eq!(summary["overall"][2]["speedup"]["verdict"], "faster");
    assert_eq!(lab.read("out/summary.csv").lines().count(), 1 + 2 * 5);
}

#[test]
fn time_by_tier_break_even_and_hindsight_recover_the_truth() {
    let lab = Lab::new();
    let ladder = "variant = [{ name = '0', tiers = [] }, { name = '1', tiers = ['baseline'] },
        { name = '2', tiers = ['baseline', 'midtier'] }, { name = '3' }]";
    simulate(&lab, "out", &format!("workloads = ['builtin:cloth']\n{ladder}"), |_| {});
    assert_has(&lab.gearbox("report out", 0).stdout, "The midtier clearly gains on the tier below for 1 of 1 hot");
    let summary = lab.summary("out");
    let full = cell(&summary, "cloth", "3");
    assert_near(&full["work"]["time_share"]["interpreter"], 0.25);
    assert_near(&full["work"]["time_ms"]["optimizer"], 60.0);
    // Each tier halves a call of 10 µs, for 2 ms.
    for (rank, calls) in [400.0, 800.0, 1600.0].into_iter().enumerate() {
        assert_near(&summary["payoffs"][rank]["break_even_calls"], calls);
    }
    // At best, only the optimizer compiles, and all 50 iterations run in its code.
    assert_near(&summary["overall"][3]["over_hindsight"], (80.0 + 6.0) / (50.0 * 1.25 + 2.0));
    assert_eq!(summary["overall"][0]["over_hindsight"], json!(null));
}

#[test]
fn claims_are_judged_by_their_intervals() {
    let lab = Lab::new();
    let claims = "claims = [
        { says = 'a', workloads = ['cloth', 'routes'] },
        { says = 'b', variants = ['baseline', 'all-tiers'], at_least = 3, at_most = 5 },
        { says = 'c', variants = ['baseline', 'all-tiers'], workloads = ['cloth'], at_most = 4 },
        { says = 'd', variants = ['all-tiers', 'baseline'], measure = 'code_bytes', at_least = 4 },
        { says = 'e', variants = ['baseline', 'interpreter'], measure = 'compile_time' },
    ]";
    simulate(&lab, "out", &format!("{TWO}\n{claims}"), |run| {
        let factor = if is(run, "cloth", "optimizer") { 2 } else { 1 };
        run.parts[0].iterations_ns.iter_mut().for_each(|ns| *ns *= factor);
    });
    let printed = lab.gearbox("report out", 0).stdout;
    for sentence in [
        "“a” holds for optimizer (2.00×); it fails for interpreter (",
        "“b” holds for baseline over all-tiers (4.0",
        "“c” is undecided for baseline over all-tiers (",
        "“d” fails for all-tiers over baseline (3.00×).",
        "“e” was not measured.",
    ] {
        assert_has(&printed, sentence);
    }
}

#[test]
fn every_plot_is_drawn_and_names_stay_text() {
    let lab = Lab::new();
    simulate(&lab, "out", EVERYTHING, |_| {});
    let printed = lab.gearbox("report out", 0).stdout;
    assert_has(&printed, "is as fast without each of: optimizer.passes.");
    assert_has(&printed, "The control, a duplicate of the reference, is as fast as “interpreter”");
    let page = lab.read("out/report.html");
    let plots = "compile-vs-speed tier-cost speedup ablation sweep sweep-2 warmup warmup-3 cumulative events \
                 time-by-tier time-by-workload break-even hindsight compile-by-pass compile-by-size memory";
    for plot in plots.split(' ') {
        assert_has(&page, &lab.read(&format!("out/plots/{plot}.svg")));
        assert!(std::fs::read(lab.path(&format!("out/plots/{plot}.png"))).unwrap().starts_with(b"\x89PNG"));
    }
    for raw in ["<script", "<i>", "<b>", "\u{1}", "NaN", "src=", "href="] {
        assert!(!page.contains(raw), "{raw}");
    }
    assert_has(&lab.read("out/summary.csv"), "\n'=1+1 <script>&_%,\"<i>\"\"full\"\"</i>\",5,50,");
    assert_has(&lab.read("out/tables/workloads.tex"), r"=1+1 \textless{}script\textgreater{}\&\_\% & ");
    assert_has(&lab.read("out/tables/workloads.md"), r"| =1+1 \<script\>\&\_% | ");
}

#[test]
fn failures_and_wrong_results_are_left_out_visibly() {
    let lab = Lab::new();
    simulate(&lab, "out", TWO, |run| {
        if is(run, "cloth", "baseline") && run.round == 3 {
            run.failure = Some(Fault { timed_out: false, message: "exit status: 1\nError: <boom>".into() });
        } else if is(run, "cloth", "optimizer") && run.round == 1 {
            run.parts[0].results.push((17, "43".into()));
        } else if is(run, "routes", "optimizer") {
            run.output = "surprise".into();
        } else if is(run, "routes", "all-tiers") {
            run.stats.as_mut().unwrap().compilations[2].installed = Some(false);
        }
    });
    let printed = lab.gearbox("report out", 1);
    assert_has(&printed.stderr, "cloth failed under baseline: exit status: 1\n    Error: <boom>");
    assert_has(&printed.stderr, "cloth failed under optimizer: iteration 18 returned 43, but 42 under interpreter");
    assert_has(&printed.stderr, "routes failed under optimizer: printed \"surprise\", but \"\" under interpreter");
    assert_has(&printed.stdout, "Under “all-tiers”, the optimizer never ran in some or all processes of routes.");
    assert_has(&lab.read("out/report.html"), "Error: &lt;boom&gt;");
    let overall = &lab.summary("out")["overall"];
    assert_eq!(
        [&overall[1]["workloads"], &overall[3]["workloads"], &overall[3]["speedup"]],
        [&json!(1), &json!(0), &json!(null)]
    );
}

#[test]
fn results_that_vary_by_themselves_are_not_compared() {
    let lab = Lab::new();
    simulate(&lab, "out", TWO, |run| run.output = run.started_us.to_string());
    assert_has(&lab.gearbox("report out", 0).stdout, "The results of cloth vary under interpreter");
}

#[test]
fn a_report_survives_having_nothing_to_show() {
    let lab = Lab::new();
    simulate(&lab, "failed", EVERYTHING, |run| run.failure = Some(Fault { timed_out: true, message: "killed".into() }));
    assert_has(&lab.gearbox("report failed", 1).stdout, "34 of 34 pairs of workload and variant failed");
    simulate(&lab, "least", &format!("processes = 1\niterations = 1\n{EVERYTHING}"), |_| {});
    assert_has(&lab.gearbox("report least", 0).stdout, "A single process gives no intervals");
    lab.write(
        "begun/samples.jsonl",
        &lab.read("least/samples.jsonl").split_inclusive('\n').take(1).collect::<String>(),
    );
    assert_has(&lab.gearbox("report begun", 0).stdout, "The experiment is unfinished");
}

#[test]
fn merging_counts_each_run_once_and_refuses_other_experiments() {
    let lab = Lab::new();
    simulate(&lab, "a", "workloads = ['builtin:cloth']", |_| {});
    simulate(&lab, "b", TWO, |_| {});
    simulate(&lab, "c", &format!("{TWO}\niterations = 20"), |_| {});
    for _ in 0..2 {
        lab.gearbox("report a b a --out merged", 0);
        assert_eq!(lab.runs("merged").len(), 25 + 50);
    }
    assert_eq!(cell(&lab.summary("merged"), "cloth", "baseline")["steady_ms_by_process"].as_array().unwrap().len(), 10);
    assert_has(&lab.gearbox("report a c", 2).stderr, "\"cloth\" iterations was 50 and is now 20");
    assert_has(&lab.gearbox("report a b --out c", 2).stderr, "holds the results of a different experiment");
}

#[test]
fn damaged_or_newer_samples_are_refused() {
    let lab = Lab::new();
    simulate(&lab, "out", TWO, |_| {});
    let samples = lab.read("out/samples.jsonl");
    lab.write("out/samples.jsonl", &samples.replacen("\"format\":1", "\"format\":2", 1));
    assert_has(&lab.gearbox("report out", 2).stderr, "these samples have format 2");
    lab.write("out/samples.jsonl", &samples.replacen("\"round\":", "\"round\"", 1));
    assert_has(&lab.gearbox("report out", 2).stderr, "samples.jsonl:2: ");
}

#[test]
fn compare_fails_on_a_regression_and_only_then() {
    let lab = Lab::new();
    let scale = |percent: u64| {
        move |run: &mut Run| {
            if is(run, "cloth", "baseline") {
                run.parts[0].iterations_ns.iter_mut().for_each(|ns| *ns = *ns * percent / 100);
            }
        }
    };
    for (folder, percent) in [("old", 100), ("same", 100), ("within-margin", 102), ("slower", 125)] {
        simulate(&lab, folder, TWO, scale(percent));
    }
    assert_eq!(lab.gearbox("compare old same", 0).stderr, "");
    lab.gearbox("compare old within-margin", 0);
    lab.gearbox("compare slower old", 0);
    let table = lab.gearbox("compare old slower", 1).stdout;
    let regressed = table.lines().filter(|line| line.ends_with("REGRESSION"));
    assert_eq!(
        regressed.map(|line| line.split_whitespace().nth(1).unwrap()).collect::<Vec<_>>(),
        ["cloth", "(geometric"]
    );

    simulate(&lab, "broken", TWO, |run| run.output = is(run, "cloth", "optimizer").to_string());
    assert_has(&lab.gearbox("compare old broken", 1).stdout, "fails");
    lab.write("same/samples.jsonl", &lab.read("same/samples.jsonl").replace("\"cpu\":\"", "\"cpu\":\"another "));
    assert_has(&lab.gearbox("compare old same", 0).stderr, "warning: The machines differ");
}
