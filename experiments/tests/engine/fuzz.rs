//! `gearbox fuzz` and `gearbox bisect`.

use gearbox::engine::tier_names;
use gearbox::fuzz::Generator;
use gearbox_vm::number::MathFn;

use crate::support::{Lab, assert_has};

#[test]
fn a_slice_of_programs_agrees_on_every_tier() {
    const PROGRAMS: u32 = 400;
    let summary = Lab::new().gearbox(&format!("fuzz --seed 1 --count {PROGRAMS} --shrink-seconds 5"), 0).stdout;
    assert_has(&summary, &format!("{PROGRAMS} programs from seed 1"));
    assert!(!summary.contains("Left out"), "{summary}");
    if !tier_names().is_empty() {
        let line = |start: &str| summary.lines().find(|line| line.starts_with(start)).unwrap();
        let reached: u32 = line("Reached the top tier").rsplit(' ').next().unwrap().parse().unwrap();
        assert!(reached > PROGRAMS * 9 / 10, "{summary}");
        assert!(!line("Instructions").contains("missing"), "{summary}");
    }
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn saved_failures_stay_fixed() {
    let lab = Lab::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/regressions")).unwrap() {
        let entry = entry.unwrap();
        let script = std::fs::read_to_string(entry.path()).unwrap();
        lab.write(entry.file_name().to_str().unwrap(), &script);
        let command = script.lines().next().unwrap().strip_prefix("// gearbox ").unwrap();
        assert_has(&lab.gearbox(command, 0).stdout, "same as the interpreter's");
    }
}

#[test]
fn a_seed_fixes_the_program() {
    let (printed, generator) = (Lab::new().gearbox("fuzz --seed 7 --print", 0).stdout, Generator::default());
    assert_eq!(printed, generator.program(7));
    assert_ne!(printed, generator.program(8));
}

#[test]
fn programs_call_every_function_of_math_that_has_an_intrinsic() {
    let generator = Generator::default();
    let text: String = (0..2000).map(|seed| generator.program(seed)).collect();
    let own = ["abs", "ceil", "clz32", "floor", "fround", "imul", "max", "min", "pow", "round", "sqrt", "trunc"];
    for name in MathFn::ALL.iter().map(|&(_, name)| name).chain(own) {
        assert!(text.contains(&format!("Math.{name}(")), "{name}");
    }
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn a_failure_is_shrunk_and_saved_with_the_command_that_blames_its_function() {
    // Code memory is mapped at the first compilation, which a script can see.
    let needed =
        "function hot() {}\nhot(); hot(); hot(); hot();\nprint(read`/proc/self/maps`.includes`gearbox-code`);\n";
    let lab = Lab::new();
    lab.write("a.js", &format!("print(1);\nif (true) {{\n  print(2);\n}}\n{needed}print(3);\n"));
    let printed =
        lab.gearbox("fuzz --script a.js --seed 5 --count 1 --out found --tiers baseline --set baseline.threshold=3", 1);
    assert_has(&printed.stderr, "saved as found/seed-5.js (3 lines)");
    let saved = lab.read("found/seed-5.js");
    assert!(saved.ends_with(needed), "{saved}");

    let command = saved.lines().next().unwrap().strip_prefix("// gearbox ").unwrap();
    let report = lab.gearbox(&command.replace("seed-5.js", "found/seed-5.js"), 1).stdout;
    assert_has(&report, "line 1 of the output is `true`; the interpreter has `false`");
    assert_has(&report, "Compilation 1: `hot` in baseline");
}

#[test]
fn bisect_says_when_there_is_nothing_to_find() {
    let lab = Lab::new();
    lab.write(
        "right.js",
        "\u{feff}let s = 0;\r\nfor (let i = 0; i < 1e4; i++) s += i;\r\nprint(s);\r\nprocess.exit(3);",
    );
    assert_has(&lab.gearbox("bisect right.js", 0).stdout, "same as the interpreter's");
    lab.write("clock.js", "print(Date.now(), performance.now(), process.hrtime.bigint());");
    assert_has(&lab.gearbox("bisect clock.js", 2).stderr, "prints something else each time");
    lab.write("endless.js", "for (;;);");
    assert_has(&lab.gearbox("bisect --timeout 1 endless.js", 2).stderr, "did not end in time");
    assert_has(&lab.gearbox("bisect missing.js", 2).stderr, "missing.js");
}

#[test]
fn no_more_is_compiled_than_the_limit() {
    let (lab, thresholds) = (Lab::new(), tier_names().into_iter().map(|tier| format!(" --set {tier}.threshold=0")));
    lab.write("a.js", "[() => 1, () => 2, () => 3].forEach(f => f());");
    let options = format!("--set concurrent=false --set bisect.compilations=2{}", thresholds.collect::<String>());
    lab.gearbox(&format!("run {options} --stats stats.json a.js"), 0);
    let compilations = crate::stats(&lab)["compilations"].as_array().unwrap().len();
    assert_eq!(compilations, if tier_names().is_empty() { 0 } else { 2 });
}
