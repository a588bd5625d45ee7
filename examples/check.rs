//! What the examples' tests share.

use std::process::Command;

/// Runs an example's experiment, `options` and fuzzer. Returns the plot, and what the other two printed.
pub fn plot_options_and_fuzzing(binary: &str, fuzz_options: &[&str]) -> [String; 3] {
    let out = format!("{}/{}", env!("CARGO_TARGET_TMPDIR"), env!("CARGO_PKG_NAME"));
    std::fs::remove_dir_all(&out).ok();
    let run = |arguments: &[&str]| {
        let output = Command::new(binary).args(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    run(&["experiment", "experiment.toml", "--preset", "quick", "--out", &out]);
    let plot = std::fs::read_to_string(format!("{out}/plots/compile-vs-speed.svg")).unwrap();
    [plot, run(&["options"]), run(&[&["fuzz", "--seed", "1", "--count", "20", "--out", &out], fuzz_options].concat())]
}
