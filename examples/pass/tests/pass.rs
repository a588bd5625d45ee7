#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

#[path = "../../check.rs"]
mod check;

const BINARY: &str = env!("CARGO_BIN_EXE_gearbox-example-pass");

#[test]
fn it_is_in_plots_options_and_the_fuzzer() {
    let [plot, options, fuzzing] = check::plot_options_and_fuzzing(BINARY, &[]);
    assert!(plot.contains("without optimizer doubling"));
    assert!(options.contains("midtier.passes.doubling") && options.contains("optimizer.passes.doubling"));
    assert!(fuzzing.contains(" doubling "), "{fuzzing}");
}

#[test]
fn it_rewrites_only_products_with_two() {
    let changes = |tier: &str, factor: &str| {
        let code = format!("let x = 0.1; for (let i = 0; i < 1e5; i++) x = (x * {factor}) % 0.7; print(x);");
        let run = |tiers| {
            let arguments = ["run", "--tiers", tiers, "--stats", "/dev/stderr", "-e", &code];
            // Each copy of the loop's body would count.
            let options = ["concurrent=false", "optimizer.passes.unroll=false", "optimizer.passes.peel=false"];
            std::process::Command::new(BINARY)
                .args(arguments)
                .args(options.map(|option| format!("--set={option}")))
                .output()
                .unwrap()
        };
        let optimized = run(tier);
        assert_eq!(optimized.stdout, run("interpreter").stdout);
        let stats: serde_json::Value = serde_json::from_slice(&optimized.stderr).unwrap();
        let mut passes = stats["compilations"][0]["passes"].as_array().unwrap().iter();
        passes.find(|pass| pass["name"] == "doubling").unwrap()["changes"].clone()
    };
    for tier in ["midtier", "optimizer"] {
        assert_eq!([changes(tier, "2"), changes(tier, "3")], [1, 0], "{tier}");
    }
}
