//! The harness and the inspectors with outside programs: node (26 or later), jsc, qjs, chromium, GNU parallel, dot and
//! perf, all on the PATH, and the packages of `readers/package.json` on the NODE_PATH.

#[path = "harness/conventions.rs"]
mod conventions;
mod readers;
#[path = "harness/simulated.rs"]
mod simulated;
#[path = "harness/support.rs"]
mod support;

use std::process::Command;
use support::{Lab, assert_has, cell};

const PEERS: &str = "variant = [{ name = 'node', engine = 'node' }, { name = 'jsc', engine = 'jsc' },
    { name = 'qjs', engine = 'qjs' }]";

#[test]
fn peers_follow_the_three_conventions() {
    conventions::check(&Lab::new(), PEERS);
}

#[test]
fn peers_agree_on_the_built_in_workloads() {
    let lab = Lab::new();
    lab.write("e.toml", &format!("workloads = ['builtin:*']\nprocesses = 1\niterations = 2\n{PEERS}"));
    lab.gearbox("experiment e.toml --out out", 0);
    assert_eq!(lab.summary("out")["overall"][2]["workloads"], 10);
}

#[test]
fn asynchronous_workloads_are_awaited() {
    let lab = Lab::new();
    lab.write("awaits.js", "class Benchmark { async runIteration(index) { await null; return index; } }");
    lab.write("rejects.js", "class Benchmark { async runIteration() { await null; throw new Error('late'); } }");
    lab.write("e.toml", &format!("workloads = ['*.js']\nprocesses = 1\niterations = 2\n{PEERS}"));
    let stderr = lab.gearbox("experiment e.toml --out out", 1).stderr;
    assert_eq!(stderr.matches("a promise was rejected with Error: late").count(), 3, "{stderr}");
    for run in lab.runs("out").iter().filter(|run| run["workload"] == "awaits") {
        assert_eq!(run["parts"][0]["results"], serde_json::json!([[0, "0"], [1, "1"]]));
    }
}

#[test]
fn peers_obey_tier_ceilings_and_report_compile_times() {
    for engine in ["node", "jsc"] {
        let lab = Lab::new();
        let tiers = gearbox::config::TIERS;
        let variant =
            |count: usize| format!("{{ name = '{count}', engine = '{engine}', tiers = {:?} }}", &tiers[..count]);
        let variants = [0, 1, 2, 3].map(variant).join(", ");
        lab.write(
            "e.toml",
            &format!("workloads = ['builtin:regression']\nprocesses = 1\niterations = 100\nvariant = [{variants}]"),
        );
        lab.gearbox("experiment e.toml --out out", 0);
        let summary = lab.summary("out");
        for count in 0..=3 {
            let compiled = cell(&summary, "regression", &count.to_string())["work"]["tiers"].as_array().unwrap();
            assert_eq!(compiled.iter().map(|tier| &tier["tier"]).collect::<Vec<_>>(), tiers[..count], "{engine}");
            assert!(compiled.iter().all(|tier| tier["compile_ms"].as_f64().unwrap() > 0.0));
        }
    }
}

#[test]
fn gnu_parallel_runs_the_shards() {
    let lab = Lab::new();
    lab.write(
        "e.toml",
        "workloads = ['builtin:c*']\nprocesses = 2\niterations = 2\nvariant = [{ name = 'qjs', engine = 'qjs' }]",
    );
    let job = [env!("CARGO_BIN_EXE_gearbox"), "experiment", "e.toml", "--shard", "{}/3", "--out", "shard-{}"];
    let mut parallel = Command::new("parallel");
    let output =
        parallel.arg("--quote").args(job).args([":::", "1", "2", "3"]).current_dir(lab.path("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    lab.gearbox("report shard-1 shard-2 shard-3 --out all", 0);
    assert_eq!((lab.runs("all").len(), &lab.summary("all")["warnings"]), (6, &serde_json::json!([])));
}

/// Appended to the page: lists the texts of a plot that overlap each other or stick out of it.
const INSPECTOR: &str = r#"<script>
const faults = [];
for (const svg of document.querySelectorAll("svg")) {
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")].map((t) => [t.textContent.trim(), t.getBoundingClientRect()]);
  texts.forEach(([name, a], index) => {
    const sticksOut = a.left < frame.left || a.right > frame.right || a.bottom > frame.bottom;
    if (name && sticksOut) faults.push(`${name} sticks out`);
    for (const [other, b] of texts.slice(0, index)) {
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (across > 0 && down > 2) faults.push(`${svg.parentNode.id}: ${name} overlaps ${other}`);
    }
  });
}
const count = (selector) => document.querySelectorAll(selector).length;
const injected = count("script, i, b") - 1;
document.body.textContent = `${count("figure > svg")} plots, ${injected} injected, faults: [${faults}]`;
</script>"#;

#[test]
fn chromium_shows_every_plot_with_no_text_overlapping() {
    let lab = Lab::new();
    simulated::simulate(&lab, "out", simulated::EVERYTHING, |_| {});
    assert_has(&lab.gearbox("report out", 0).stdout, "out/report.html");
    lab.write("page.html", &(lab.read("out/report.html") + INSPECTOR));
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-first-run",
    ]);
    // Chromium's sandbox refuses to start as root.
    if std::os::unix::fs::MetadataExt::uid(&lab.path("page.html").metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", lab.path("profile").display()));
    let output = chromium.args(["--window-size=1200,800", "--dump-dom"]).arg(lab.path("page.html")).output().unwrap();
    let plots = lab.path("out/plots").read_dir().unwrap().count() / 2;
    assert_has(&String::from_utf8_lossy(&output.stdout), &format!("{plots} plots, 0 injected, faults: []"));
}
