//! How each engine is called, and how the peers' compile times are read from their traces.

use crate::config::{Engine, TIERS, Variant};
use crate::samples::{Compilation, Stats};
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// In a `command`, stands for the scripts one by one. Without it they are joined into one last argument.
pub const FILES: &str = "{files}";

/// The command that runs `scripts`, with `extra` arguments before them. Only gearbox has a `subcommand`.
pub fn command(variant: &Variant, subcommand: &str, extra: &[OsString], scripts: &[PathBuf]) -> Command {
    let mut command = Command::new(&variant.executable);
    let tiers = variant.tiers.as_deref().unwrap_or_default();
    let switches_off = |switches: [&'static str; 3]| {
        switches.into_iter().zip(TIERS).filter(|(_, tier)| !tiers.iter().any(|t| t == tier)).map(|(switch, _)| switch)
    };
    match variant.engine {
        Engine::Gearbox => {
            command.args([subcommand, "--tiers"]).arg(if tiers.is_empty() {
                crate::engine::INTERPRETER.into()
            } else {
                tiers.join(",")
            });
            command.args(variant.set.iter().flat_map(|(key, value)| ["--set".into(), format!("{key}={value}")]));
        }
        Engine::Node => {
            // Left on, V8 turns asm.js into WebAssembly and bypasses the tiers under test.
            command.arg("--no-validate-asm").args(switches_off(["--no-sparkplug", "--no-maglev", "--no-turbofan"]));
            command.args(["-e", include_str!("node-shell.js")]);
        }
        Engine::Jsc => {
            command.args(switches_off(["--useBaselineJIT=false", "--useDFGJIT=false", "--useFTLJIT=false"]));
        }
        Engine::Qjs => {
            command.args(["--std", "-e", include_str!("qjs-shell.js")]);
        }
        Engine::Command => {}
    }
    let mut flags = variant.flags.splitn(2, |flag| flag == FILES);
    command.args(flags.next().unwrap_or_default()).args(extra);
    for script in scripts {
        let path = script.to_string_lossy();
        // jsc reads its arguments as Latin-1, so other letters reach it only as escapes in a string.
        if variant.engine == Engine::Jsc && !path.is_ascii() {
            command.arg("-e").arg(format!("load('{}')", path.escape_default()));
        } else {
            command.arg(script);
        }
    }
    command.args(flags.next().unwrap_or_default());
    command
}

/// Arguments that make a peer compile on the main thread and report it, into `folder` or on stderr.
pub fn trace_arguments(engine: Engine, folder: &Path) -> Option<Vec<OsString>> {
    let into = |flag: &str, name: &str| OsString::from_iter([flag.as_ref(), folder.join(name).as_os_str()]);
    match engine {
        Engine::Node => Some(vec![
            "--no-concurrent-recompilation".into(),
            "--no-concurrent-sparkplug".into(),
            "--redirect-code-traces".into(),
            into("--redirect-code-traces-to=", V8_TRACE),
            "--log-function-events".into(),
            "--no-logfile-per-isolate".into(),
            into("--logfile=", V8_LOG),
        ]),
        Engine::Jsc => Some(vec!["--useConcurrentJIT=false".into(), "--reportCompileTimes=true".into()]),
        _ => None,
    }
}

const V8_TRACE: &str = "v8-trace.txt";
const V8_LOG: &str = "v8.log";

/// Reads what [`trace_arguments`] asked for.
pub fn read_trace(engine: Engine, folder: &Path, stderr: &Path) -> std::io::Result<Stats> {
    let compilations = if engine == Engine::Jsc {
        lines(stderr)?.filter_map(|line| jsc_compilation(&line)).collect()
    } else {
        let mut all = v8_baseline_compilations(lines(&folder.join(V8_LOG))?);
        // V8 makes this file when it first optimizes.
        if folder.join(V8_TRACE).exists() {
            all.extend(lines(&folder.join(V8_TRACE))?.filter_map(|line| v8_optimization(&line)));
        }
        all
    };
    Ok(Stats { compilations, ..Stats::default() })
}

fn lines(path: &Path) -> std::io::Result<impl Iterator<Item = String> + use<>> {
    let lines = std::io::BufRead::split(std::io::BufReader::new(std::fs::File::open(path)?), b'\n');
    Ok(lines.map_while(Result::ok).map(|line| String::from_utf8_lossy(&line).into_owned()))
}

fn compilation(function: &str, tier: usize, ms: f64) -> Compilation {
    let (function, tier) = (function.trim().to_owned(), TIERS[tier].to_owned());
    Compilation { function, tier, compile_ns: (ms * 1e6).round() as u64, ..Compilation::default() }
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}

/// Leaves out Node's own scripts.
fn v8_baseline_compilations(log: impl Iterator<Item = String>) -> Vec<Compilation> {
    let (mut internal, mut found) = (HashSet::new(), Vec::new());
    for line in log {
        match line.split(',').collect::<Vec<_>>()[..] {
            ["script-details", script, name, ..] if name.starts_with("node:") => {
                internal.insert(script.to_owned());
            }
            ["function", "baseline", script, _, _, ms, _, name] if !internal.contains(script) => {
                found.extend(ms.parse().map(|ms| compilation(name, 0, ms)));
            }
            _ => {}
        }
    }
    found
}

fn v8_optimization(line: &str) -> Option<Compilation> {
    let line = line.strip_prefix("[completed compiling ")?;
    let tier = if between(line, "(target ", ")")? == "MAGLEV" { 1 } else { 2 };
    let ms =
        between(line, "- took ", " ms")?.split(", ").map(|phase| phase.parse::<f64>().ok()).sum::<Option<f64>>()?;
    Some(Compilation { osr: line.contains(") OSR"), ..compilation(between(line, "<JSFunction", "(sfi")?, tier, ms) })
}

fn jsc_compilation(line: &str) -> Option<Compilation> {
    let mode = between(line, "] using ", " ")?;
    let tier = ["Baseline", "DFG", "FTL"].iter().position(|name| mode.contains(name))?;
    let ms = between(line, " bytes in ", " ms")?.parse().ok()?;
    let code_bytes = between(line, " into ", " bytes")?.parse().ok()?;
    Some(Compilation {
        osr: mode.contains("OSR"),
        code_bytes,
        ..compilation(between(line, "Optimized ", "#")?, tier, ms)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn brief(found: &Compilation) -> (&str, &str, bool, u64) {
        (&found.function, &found.tier, found.osr, found.compile_ns)
    }

    #[test]
    fn v8_traces_give_compile_times() {
        let line = "[completed compiling 0x2f <JSFunction add (sfi = 0x32)> (target TURBOFAN_JS) OSR \
                    - took 0.001, 1.5, 0.02 ms]";
        assert_eq!(brief(&v8_optimization(line).unwrap()), ("add", "optimizer", true, 1_521_000));
        let log = [
            "script-details,32,node:path,0,0,",
            "script-details,72,/bench/a.js,0,0,",
            "function,baseline,32,13,15,0.003,53040,dirname",
            "function,baseline,72,12,29,0.012,53067,add",
        ];
        let found = v8_baseline_compilations(log.into_iter().map(String::from));
        assert_eq!(found.iter().map(brief).collect::<Vec<_>>(), [("add", "baseline", false, 12_000)]);
    }

    #[test]
    fn jsc_reports_give_compile_times() {
        let line = "Optimized loop#A3zYYl:[0x7f->0x7e, NoneFunctionCall, 57] using FTLForOSREntry with FTL \
                    into 256 bytes in 2.050000 ms (DFG: 1.320000, B3: 0.730000).";
        assert_eq!(brief(&jsc_compilation(line).unwrap()), ("loop", "optimizer", true, 2_050_000));
    }
}
