//! Where each of the optimizer's passes fires, and where it must not. `tests/passes` has a script for each.
//!
//! In `loops`, a loop's line ends in `// yes`, `// no`, or `// no: REMARK`. In `scalar`, a function's name starts with
//! `yes` or `no`, and its optimized graph is a snapshot. Every script must print what the interpreter does, with the pass
//! on and off.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::Lab;

struct Case {
    pass: String,
    source: String,
    compilations: Vec<Value>,
    listing: String,
}

fn scripts(folder: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes").join(folder);
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn run(script: &Path) -> Case {
    let (lab, pass) = (Lab::new(), script.file_stem().unwrap().to_str().unwrap().to_owned());
    let source = std::fs::read_to_string(script).unwrap();
    lab.write("prelude.js", include_str!("../passes/prelude.js"));
    lab.write("case.js", &source);
    let run = |options: &str| lab.gearbox(&format!("run {options} prelude.js case.js"), 0);
    let force =
        if source.starts_with("// force") { format!(" --set optimizer.force.{pass}=true") } else { String::new() };
    let options = format!(
        "--tiers optimizer --set concurrent=false --set optimizer.threshold=100 --set optimizer.verify=true{force}"
    );
    let (expected, printed) =
        (run("--tiers interpreter").stdout, run(&format!("{options} --set optimizer.print=true --stats stats.json")));
    assert_eq!(printed.stdout, expected, "{pass}");
    assert_eq!(run(&format!("{options} --set optimizer.passes.{pass}=false")).stdout, expected, "without {pass}");
    let stats: Value = serde_json::from_str(&lab.read("stats.json")).unwrap();
    assert_eq!(stats["failures"], Value::Array(Vec::new()), "{pass}");
    Case { pass, source, compilations: stats["compilations"].as_array().unwrap().clone(), listing: printed.stderr }
}

#[test]
fn loop_passes_fire_where_they_may() {
    let mut faults = Vec::new();
    for script in scripts("loops") {
        let Case { pass, source, compilations, .. } = run(&script);
        if pass == "vectorize" && !gearbox_x64::has_vectors() {
            continue;
        }
        let is_of_case = |compilation: &&Value| {
            compilation["function"] == ""
                || source.contains(&format!("function {}(", compilation["function"].as_str().unwrap()))
        };
        let remarks: Vec<&Value> = compilations
            .iter()
            .filter(is_of_case)
            .flat_map(|compilation| compilation["remarks"].as_array())
            .flatten()
            .collect();
        for (line, text) in (1..).zip(source.lines()) {
            let mut here = remarks.iter().filter(|remark| remark["line"] == line && remark["pass"] == pass);
            let holds = match text.rsplit_once(" // ").map(|(_, note)| note) {
                Some("yes") => here.clone().any(|remark| remark["applied"] == true),
                Some("no") => here.clone().all(|remark| remark["applied"] == false),
                Some(note) if note.starts_with("no: ") => {
                    here.clone().all(|remark| remark["applied"] == false)
                        && here.clone().any(|remark| remark["text"] == note[4..])
                }
                _ => true,
            };
            faults.extend((!holds).then(|| {
                format!("{pass}:{line}: {} but {:?}", text.trim(), here.next().map(|remark| &remark["text"]))
            }));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn scalar_passes_fire_where_they_may() {
    for script in scripts("scalar") {
        let (Case { pass, source, compilations, listing }, mut graphs) = (run(&script), String::new());
        let names = source.lines().filter_map(|line| Some(line.strip_prefix("function ")?.split_once('(')?.0));
        for name in names {
            let compilation =
                compilations.iter().find(|compilation| compilation["function"] == name && compilation["osr"] == false);
            let records =
                compilation.unwrap_or_else(|| panic!("{name} was not compiled"))["passes"].as_array().unwrap();
            let fired = records.iter().any(|record| record["name"] == pass && record["changes"] != 0);
            assert_eq!(fired, name.starts_with("yes"), "{pass} on {name}");
            let lines = listing.lines().skip_while(|line| *line != format!("optimizer {name}"));
            graphs.extend(
                lines.take_while(|line| !line.starts_with("     0 ")).map(|line| without_addresses(line) + "\n"),
            );
        }
        insta::assert_snapshot!(pass, graphs);
    }
}

/// Cells are named by where they lie, which changes with every builtin.
fn without_addresses(line: &str) -> String {
    let mut parts = line.split('#');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + "#" + part.trim_start_matches(|c: char| c.is_ascii_digit()))
}
