//! `gearbox study`, and the configs that come with gearbox.

use crate::support::{Lab, assert_has};
use gearbox::config::{Host, Plan};

#[test]
fn every_study_runs_and_measures_its_claims() {
    let lab = Lab::new();
    for line in lab.gearbox("study", 0).stdout.lines() {
        let name = line.split(' ').next().unwrap();
        // The little that makes each study's first claim.
        let part = match name {
            "tier-ladder" => "--only regression --variants baseline,midtier",
            "pipeline-history" => "--only regression --variants v8-201*",
            "inlining" => "--only arithmetic --variants no*ing,optimizer",
            "loop-rewrites" => "--only code* --variants optimizer",
            _ => "--variants optimizer",
        };
        lab.gearbox(&format!("study {name} --preset quick --out {name} {part}"), 0);
        assert!(lab.summary(name)["claims"][0]["outcomes"][0]["interval"].is_array(), "{name}");
        assert!(!lab.read(&format!("{name}/report.html")).contains("exit status"), "an inspector failed in {name}");
    }
    assert_has(&lab.read("polymorphism/report.html"), "\">polymorphism.js:7:");
    assert_has(&lab.read("polymorphism/report.html"), "load .first is megamorphic");
    assert_has(&lab.gearbox("study inlinning", 2).stderr, "did you mean `inlining`?");
}

#[test]
fn the_configs_that_answer_questions_are_valid() {
    for name in ["tiers", "midtier", "thresholds", "passes", "deopts"] {
        let path = format!("{}/configs/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        assert!(Plan::load(path.as_ref(), &Host::this().unwrap()).unwrap().0.variants.len() > 1);
    }
}

#[test]
fn each_rewritten_loop_does_what_the_plain_one_does() {
    let lab = Lab::new();
    lab.gearbox("study loop-rewrites --preset quick --variants optimizer --out out", 0);
    let runs = lab.runs("out");
    let output = |name: &str| &runs.iter().find(|run| run["workload"] == name).unwrap()["output"];
    let plain = runs.iter().filter_map(|run| run["workload"].as_str()?.strip_suffix(" by hand"));
    assert_eq!(plain.inspect(|name| assert_eq!(output(name), output(&format!("{name} by hand")))).count(), 12 * 3);
}
