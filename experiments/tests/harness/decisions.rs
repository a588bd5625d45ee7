//! Recording and replaying tier decisions.

use crate::support::{Lab, assert_has};
use serde_json::{Value, json};

/// Has loops, a change of type, and two functions with one text of which only the second is hot.
const PROGRAM: &str = "function add(a, b) { return a + b; }
    const [cold, hot] = [0, 1].map(() => Function('x', 'return x * 2'));
    cold(1);
    for (var i = 0, sum = 0; i < 3000; i++) sum = add(i < 2000 ? i : 0.5, hot(i));";

/// What was compiled, entered at a loop or deoptimized, in order.
fn history(lab: &Lab, options: &str) -> Vec<Value> {
    lab.gearbox(&format!("run a.js --set concurrent=false --stats s.json {options}"), 0);
    let stats: Value = serde_json::from_str(&lab.read("s.json")).unwrap();
    let lists = ["compilations", "osr_entries", "deopts"].map(|list| stats[list].as_array().unwrap());
    let mut events: Vec<&Value> = lists.into_iter().flatten().collect();
    events.sort_by_key(|event| event["at_ns"].as_u64());
    events.iter().map(|event| json!([event["event"], event["function"], event["tier"], event["osr"]])).collect()
}

fn thresholds(each: impl Fn(usize) -> usize) -> String {
    let tiers = gearbox::engine::tier_names().into_iter().enumerate();
    tiers.map(|(place, tier)| format!("--set {tier}.threshold={} ", each(place))).collect()
}

#[test]
fn a_replay_repeats_the_recording_whatever_the_thresholds() {
    let lab = Lab::new();
    lab.write("a.js", PROGRAM);
    let recorded = history(&lab, &(thresholds(|place| 5 + 40 * place) + "--record-tiers d.jsonl"));
    let never = thresholds(|_| 1_000_000);
    assert_eq!(history(&lab, &format!("{never}--replay-tiers d.jsonl --record-tiers again.jsonl")), recorded);
    assert_eq!(lab.read("again.jsonl"), lab.read("d.jsonl"));
    assert!(recorded.len() >= 3 && history(&lab, never.trim()).is_empty());

    lab.write("d.jsonl", &format!("\u{feff}{}", lab.read("d.jsonl").replace('\n', "\r\n")));
    assert_eq!(history(&lab, "--replay-tiers d.jsonl"), recorded);
    lab.write("a.js", &PROGRAM.replace("a + b", "b + a"));
    assert_has(
        &lab.gearbox("run a.js --replay-tiers d.jsonl", 0).stderr,
        "that this run never called: (anonymous), add",
    );
}

#[test]
fn decisions_can_be_written_by_hand() {
    let lab = Lab::new();
    lab.write("a.js", PROGRAM);
    history(&lab, "--record-tiers d.jsonl");
    let add: Value =
        serde_json::from_str(lab.read("d.jsonl").lines().find(|l| l.contains("\"add\"")).unwrap()).unwrap();
    let write = |decision: Value| lab.write("d.jsonl", &format!("{{\"format\":1}}\n{decision}"));
    write(json!({ "id": add["id"], "hotness": 8 * 3000, "tier": "baseline" }));
    assert_eq!(history(&lab, "--replay-tiers d.jsonl"), [json!(["compilation", "add", "baseline", false])]);
    write(json!({ "id": add["id"], "hotness": 8 * 3001, "tier": "baseline" }));
    assert!(history(&lab, "--replay-tiers d.jsonl").is_empty());

    let complaint = |options: &str| lab.gearbox(&format!("run a.js --replay-tiers {options}"), 2).stderr;
    assert_has(&complaint("d.jsonl --tiers interpreter"), "d.jsonl:2: the tier `baseline` is not among");
    write(json!({ "id": add["id"], "hotnes": 8 }));
    assert_has(&complaint("d.jsonl"), "d.jsonl:2: unknown field `hotnes`");
    assert_has(&complaint("s.json"), "s.json:1: a file from --record-tiers starts with");
}
