//! The engine as users meet it, through the `gearbox` binary.

mod commonjs;
mod embedding;
mod errors;
mod fuzz;
mod inspect;
mod limits;
mod passes;
mod programs;
mod repl;
mod run;
mod stability;
#[allow(dead_code, reason = "part of it is only for the harness's tests")]
#[path = "../harness/support.rs"]
mod support;
mod tiering;

use std::io::Write;
use std::process::Stdio;

use serde_json::Value;
use support::{Lab, Printed};

/// Runs `code` as a.js, which must end with `status`.
#[track_caller]
fn run_code(code: &str, status: i32) -> Printed {
    let lab = Lab::new();
    lab.write("a.js", code);
    lab.gearbox("run a.js", status)
}

/// Runs `gearbox` with `input` on its stdin. It must succeed.
#[track_caller]
fn pipe_into(lab: &Lab, arguments: &str, input: &str) -> Printed {
    let mut command = lab.command(arguments);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Printed { stdout, stderr }
}

fn stats(lab: &Lab) -> Value {
    serde_json::from_str(&lab.read("stats.json")).unwrap()
}
