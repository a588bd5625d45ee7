//! What the inspectors write, read back by programs that others wrote.

use std::path::Path;
use std::process::Command;

use crate::support::{Lab, assert_has};

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");
const GEARBOX: &str = env!("CARGO_BIN_EXE_gearbox");

/// Runs a program in the lab, and gives its stdout.
#[track_caller]
fn outside(lab: &Lab, program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).current_dir(lab.path("")).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{program} {arguments:?}\n{stdout}\n{stderr}");
    stdout
}

/// Each script asserts for itself.
#[track_caller]
fn check_with(lab: &Lab, script: &str, arguments: &[&str]) {
    outside(lab, "node", &[&[&*format!("{TESTS}/readers/{script}")], arguments].concat());
}

fn lab_with(script: &str) -> Lab {
    let lab = Lab::new();
    std::fs::copy(Path::new(TESTS).join("inspected").join(script), lab.path(script)).unwrap();
    lab
}

#[test]
fn tokens_and_estree_are_those_of_esprima() {
    check_with(&Lab::new(), "syntax.cjs", &[GEARBOX]);
}

#[test]
fn devtools_and_memlab_read_the_exports() {
    let lab = lab_with("busy.js");
    let files = "--trace trace.json --cpu-profile a.cpuprofile --heap-snapshot a.heapsnapshot";
    lab.gearbox(&format!("run busy.js --set concurrent=false --set profile.hz=2000 {files}"), 0);
    check_with(&lab, "exports.cjs", &[]);
}

#[test]
fn perf_names_machine_code() {
    let lab = lab_with("busy.js");
    let run = [GEARBOX, "run", "busy.js", "--tiers", "baseline", "--perf-map"];
    outside(
        &lab,
        "perf",
        &[&["record", "--output", "perf.data", "--event", "cpu-clock:u", "--no-buildid-cache", "--"], &run[..]]
            .concat(),
    );
    let report =
        outside(&lab, "perf", &["report", "--input", "perf.data", "--stdio", "--quiet", "--sort", "symbol,pid"]);
    let hottest = report.lines().next().unwrap();
    assert_has(hottest, "baseline: stir busy.js:4");
    let pid = hottest.split_whitespace().find_map(|word| word.strip_suffix(":gearbox")).unwrap();
    std::fs::remove_file(format!("/tmp/perf-{pid}.map")).unwrap();
}

#[test]
fn graphviz_draws_the_graphs() {
    let lab = lab_with("shop.js");
    lab.write("odd.js", r#"var o = { 'a"\\&lt;': 1 };"#);
    for (view, part) in [("shapes odd.js", r"+ a&quot;\&amp;lt;"), ("ir shop.js --function priceOf", "{price, id}")] {
        lab.gearbox(&format!("inspect {view} --dot --out a.dot"), 0);
        assert_has(&outside(&lab, "dot", &["-Tsvg", "a.dot"]), part);
    }
}

#[test]
fn the_page_can_be_clicked_through() {
    let lab = lab_with("shop.js");
    lab.gearbox("inspect html shop.js", 0);
    check_with(&lab, "page.cjs", &[]);
}
