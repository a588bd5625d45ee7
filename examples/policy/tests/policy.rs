#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

#[path = "../../check.rs"]
mod check;

const BINARY: &str = env!("CARGO_BIN_EXE_gearbox-example-policy");

#[test]
fn it_is_in_plots_options_and_the_fuzzer() {
    let [plot, options, fuzzing] = check::plot_options_and_fuzzing(BINARY, &["--set", "policy=loops-first"]);
    assert!(plot.contains("policy=loops-first"));
    assert!(options.contains("counters, cost-benefit, loops-first") && options.contains("loops-first.head_start"));
    assert!(fuzzing.contains("optimizer, programs with code") && !fuzzing.contains("compiled 0"), "{fuzzing}");
}
