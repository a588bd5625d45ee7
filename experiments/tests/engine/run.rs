//! `gearbox run` and `gearbox options`: inputs, output and stats.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Lab, assert_has};
use crate::{pipe_into, run_code, stats};

#[test]
fn files_stdin_and_code_share_one_global_scope() {
    let lab = Lab::new();
    lab.write("a.js", "let a = 1;");
    lab.write("b.mjs", "import { c } from './lib/c.mjs'; globalThis.b = a + await c;");
    lab.write("lib/c.mjs", "export const c = Promise.resolve(2);");
    let printed = pipe_into(&lab, "run a.js b.mjs - -e print(a,b,d)", "\u{feff}var d = b * 2;\r\n");
    assert_eq!(printed.stdout, "1 3 6\n");
}

#[test]
fn arguments_reach_the_script() {
    let lab = Lab::new();
    lab.write("a.js", "console.log(scriptArgs, process.argv.slice(2), process.argv[1].endsWith('/a.js'))");
    assert_eq!(lab.gearbox("run a.js -- --set ü", 0).stdout, "[ '--set', 'ü' ] [ '--set', 'ü' ] true\n");
}

#[test]
fn load_and_read_take_files() {
    let lab = Lab::new();
    lab.write("lib.js", "\u{feff}#!/usr/bin/env gearbox\r\nvar text = `ü\r\n`;\r\n");
    lab.write("data.txt", "\u{feff}日本\r\n");
    lab.write("a.js", "load('lib.js'); console.log([text, read('data.txt')], read('data.txt', 'binary').byteLength)");
    assert_eq!(lab.gearbox("run a.js", 0).stdout, "[ 'ü\\n', '日本\\r\\n' ] 11\n");
}

#[test]
fn a_script_may_declare_the_names_of_the_shell() {
    let names = "print read load gc process performance setTimeout scriptArgs require module exports global __dirname";
    for declaration in ["var NAME = 1;", "let NAME = 1;", "function NAME() {} NAME = 1;", "NAME = 1;"] {
        let code: String = names.split(' ').map(|name| declaration.replace("NAME", name)).collect();
        assert_eq!(run_code(&format!("{code} console.log({})", names.replace(' ', "+")), 0).stdout, "13\n");
    }
}

#[test]
fn only_the_programs_output_goes_to_stdout() {
    let printed = run_code(
        "console.error('e%d', 1); console.assert(false, 'a'); console.assert(true); process.stdout.write('out')",
        0,
    );
    assert_eq!((&*printed.stdout, &*printed.stderr), ("out", "e1\nAssertion failed: a\n"));
}

#[test]
fn both_streams_keep_their_order_in_one_file() {
    let lab = Lab::new();
    let file = std::fs::File::create(lab.path("both")).unwrap();
    let mut command = lab.command("run -e print(1);printErr(2);print(3)");
    assert!(command.stdout(file.try_clone().unwrap()).stderr(file).status().unwrap().success());
    assert_eq!(lab.read("both"), "1\n2\n3\n");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let lab = Lab::new();
    let mut command = lab.command("run --stats stats.json -e for(;;)print('y')");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "y");
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
    assert_eq!(stats(&lab)["format"], 1);
}

#[test]
fn output_and_stats_are_written_on_every_way_out() {
    let endings = [
        ("", 0, ""),
        ("throw 1", 1, "Uncaught 1"),
        ("try { process.exit(3) } finally { print('never') }", 3, ""),
        ("process.exitCode = 4", 4, ""),
        ("for (var list; ; ) list = { list }", 1, "out of memory: the heap needs more than heap.max_mb = 16"),
    ];
    for (ending, status, message) in endings {
        let lab = Lab::new();
        lab.write("a.js", &format!("print('kept'); gc(); {ending}"));
        let printed = lab.gearbox("run a.js --stats stats.json --set heap.max_mb=16", status);
        assert_eq!(printed.stdout, "kept\n");
        assert_has(&printed.stderr, message);
        let stats = stats(&lab);
        assert!(stats["gc"]["major"].as_u64() >= Some(1) && stats["gc"]["pause_ns"].as_u64() > Some(0), "{stats}");
        assert!(
            ["compilations", "deopts", "invalidations", "osr_entries", "failures"]
                .iter()
                .all(|list| stats[list].is_array())
        );
    }
}

#[test]
fn each_tier_reports_its_compilations_on_the_clock_of_the_script() {
    let lab = Lab::new();
    lab.write("a.js", "var A = function () {}; A.prototype.hot = function (x) { return x + 1; };\n\
        var start = performance.now(); for (var i = 0; i < 100; i++) new A().hot(i); print([start, performance.now()]);");
    for tier in gearbox::engine::tier_names() {
        let options = format!("--tiers {tier} --set {tier}.threshold=5 --set concurrent=false --stats stats.json");
        let times = lab.gearbox(&format!("run a.js {options}"), 0).stdout;
        let ([start, end], stats): ([f64; 2], _) = (serde_json::from_str(&format!("[{times}]")).unwrap(), stats(&lab));
        let hot = stats["compilations"]
            .as_array()
            .unwrap()
            .iter()
            .find(|entry| entry["function"] == "A.prototype.hot")
            .unwrap();
        assert!(hot["tier"] == tier && hot["osr"] == false && stats["setup_ns"][tier].is_u64(), "{stats}");
        assert!(["compile_ns", "bytecode_bytes", "code_bytes"].iter().all(|key| hot[key].as_u64() > Some(0)), "{hot}");
        assert!((start..end).contains(&(hot["at_ns"].as_f64().unwrap() / 1e6)), "{hot} {times}");
    }
}

#[test]
fn every_listed_option_can_be_set_whichever_tiers_run() {
    let lab = Lab::new();
    let table = lab.gearbox("options", 0).stdout;
    assert_has(&table, "\nheap.max_mb ");
    gearbox::engine::tier_names().iter().for_each(|tier| assert_has(&table, &format!("\n{tier}.threshold ")));
    let setting = |row: &str| format!(" --set {}", row.split_whitespace().take(2).collect::<Vec<_>>().join("="));
    let settings: String = table.lines().skip(1).map(setting).collect();
    assert_eq!(lab.gearbox(&format!("run --tiers interpreter -e print(1){settings}"), 0).stdout, "1\n");
}
