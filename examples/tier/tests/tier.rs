#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

#[path = "../../check.rs"]
mod check;

const BINARY: &str = env!("CARGO_BIN_EXE_gearbox-example-tier");

#[test]
fn it_is_in_plots_options_and_the_fuzzer() {
    let [plot, options, fuzzing] = check::plot_options_and_fuzzing(BINARY, &[]);
    assert!(plot.contains("local"));
    assert!(options.contains("local.threshold"));
    assert!(fuzzing.contains("local, programs with code") && !fuzzing.contains("compiled 0"), "{fuzzing}");
}
