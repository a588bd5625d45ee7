//! A scratch folder to run `gearbox` in.

use serde_json::Value;
use std::path::PathBuf;
use std::process::Command;

/// Its path has spaces, brackets and letters outside ASCII, so every test covers those.
pub struct Lab(tempfile::TempDir);

pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Lab {
    pub fn new() -> Lab {
        Lab(tempfile::Builder::new().prefix("größe [1] 日本 ").tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gearbox"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    /// Runs `gearbox`, which must exit with `status`.
    #[track_caller]
    pub fn gearbox(&self, arguments: &str, status: i32) -> Printed {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "gearbox {arguments}\n{stdout}\n{stderr}");
        Printed { stdout, stderr }
    }

    pub fn summary(&self, folder: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{folder}/summary.json"))).unwrap()
    }

    /// The lines of `samples.jsonl` after its header.
    pub fn runs(&self, folder: &str) -> Vec<Value> {
        let samples = self.read(&format!("{folder}/samples.jsonl"));
        samples.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[track_caller]
pub fn cell<'a>(summary: &'a Value, workload: &str, variant: &str) -> &'a Value {
    let mut cells = summary["cells"].as_array().unwrap().iter();
    cells.find(|cell| cell["workload"] == workload && cell["variant"] == variant).unwrap()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
