//! When functions are compiled: ahead of time, and by the cost-benefit policy.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use crate::support::{Lab, assert_has};

/// The tiers that compiled `name`, in order, and the number of deoptimizations.
fn compiled(options: &str, code: &str, name: &str) -> (Vec<String>, usize) {
    let lab = Lab::new();
    lab.write("a.js", code);
    lab.gearbox(&format!("run --set concurrent=false {options} --stats stats.json a.js"), 0);
    let stats = crate::stats(&lab);
    let own = stats["compilations"].as_array().unwrap().iter().filter(|entry| entry["function"] == name);
    (own.map(|entry| entry["tier"].as_str().unwrap().to_owned()).collect(), stats["deopts"].as_array().unwrap().len())
}

#[test]
fn ahead_of_time_compiles_what_is_never_called_and_does_not_speculate() {
    let code = "function outer() { return function inner() {}; }
        function add(a, b) { return a.x + b; }
        for (let i = 0; i < 5000; i++) add({ x: i }, 1);
        add({ y: 0, x: 'a' }, 0.5);";
    for name in ["inner", "add"] {
        assert_eq!(compiled("--pipeline ahead-of-time", code, name), (vec!["optimizer".to_owned()], 0));
    }
    assert!(compiled("--pipeline v8-2017", code, "inner").0.is_empty());
}

#[test]
fn the_cost_benefit_policy_climbs_as_far_as_its_model_says() {
    let tiers = |calls: u32, settings: &str| {
        let code = format!(
            "function step(x) {{ return (x * 31 + 7) % 1000; }}
            const call = Reflect.apply.bind(null, step, null);
            for (let i = 0; i < {calls}; i++) call([i]);"
        );
        compiled(&format!("--set policy=cost-benefit{settings}"), &code, "step").0
    };
    assert!(tiers(2, "").is_empty());
    assert_eq!(tiers(1000, ""), ["baseline"]);
    assert_eq!(tiers(1_000_000, ""), ["baseline", "midtier", "optimizer"]);
    assert_eq!(tiers(1_000_000, " --set optimizer.model.speed_percent=200"), ["baseline", "midtier"]);
    assert_eq!(tiers(1000, " --set optimizer.model.compile_ns_per_byte=0"), ["optimizer"]);
}

#[test]
fn an_unknown_policy_is_refused_with_the_known_ones() {
    assert_has(&Lab::new().gearbox("run --set policy=best -e 1", 2).stderr, "one of counters, cost-benefit");
}
