//! Reading configs.

use crate::simulated::load;
use crate::support::{Lab, assert_has};
use gearbox::config::{Plan, Preset};

fn variant_names(plan: &Plan) -> Vec<&str> {
    plan.variants.iter().map(|variant| variant.name.as_str()).collect()
}

fn workload_names(plan: &Plan) -> Vec<&str> {
    plan.workloads.iter().map(|workload| workload.name.as_str()).collect()
}

#[test]
fn only_workloads_are_required() {
    let plan = load(&Lab::new(), "a.toml", "workloads = ['builtin:*']").unwrap();
    assert_eq!(variant_names(&plan), ["interpreter", "baseline", "baseline+midtier", "optimizer", "all-tiers"]);
    assert_eq!((plan.reference.as_str(), plan.processes, plan.workloads[0].iterations), ("interpreter", 5, 50));
    assert_eq!(plan.workloads.len(), glob::glob("workloads/*.js").unwrap().count());
}

#[test]
fn toml_and_json_mean_the_same_with_any_line_ends() {
    let lab = Lab::new();
    let toml =
        "\u{feff}workloads = ['builtin:cloth']\r\n[[variant]]\r\nname = 'x'\r\nset.optimizer.passes.gvn = false\r\n";
    let json =
        r#"{"workloads": ["builtin:cloth"], "variant": [{"name": "x", "set": {"optimizer.passes.gvn": false}}]}"#;
    let [toml, json] = [("a.toml", toml), ("a.json", json)].map(|(name, text)| load(&lab, name, text).unwrap());
    assert_eq!(toml.variants[0].set["optimizer.passes.gvn"], "false");
    assert_eq!(serde_json::json!(toml), serde_json::json!(json));
}

#[test]
fn paths_and_patterns_are_relative_to_the_config() {
    let lab = Lab::new();
    for file in ["c/bench/b.js", "c/bench/a.js", "c/other/a.js", "c/lib.js"] {
        lab.write(file, "");
    }
    let config = "budget_s = 2\nworkloads = ['bench/*.js', 'other/a.js',
        { name = 'both', files = ['lib.js', 'bench/a.js'], iterations = 8 }]";
    let mut plan = load(&lab, "c/a.toml", config).unwrap();
    assert_eq!(workload_names(&plan), ["a", "b", "other/a", "both"]);
    plan.keep_workloads(&["b*".into()]).unwrap();
    plan.apply(Preset::Quick);
    assert_eq!(workload_names(&plan), ["b", "both"]);
    let both = &plan.workloads[1];
    assert_eq!((plan.processes, both.sources.len(), both.iterations, both.budget_s), (3, 2, 2, Some(0.5)));
    assert_eq!(plan.keep_workloads(&["bath".into()]).unwrap_err(), "unknown workload `bath`; did you mean `both`?");
}

#[test]
fn sweeps_cross_and_ablations_switch_off_in_turn() {
    let config = "workloads = ['builtin:cloth']\ncontrol = true\nreference = 'full'
        [[variant]]
        name = 'at'
        sweep = { 'midtier.threshold' = [5, 7], 'optimizer.threshold' = { from = 10, to = 999, factor = 10 } }
        [[variant]]
        name = 'full'
        tiers = ['optimizer', 'baseline']
        ablate = ['optimizer.passes.*']";
    let plan = load(&Lab::new(), "a.toml", config).unwrap();
    let expected = [
        "at midtier.threshold=5 optimizer.threshold=10",
        "at midtier.threshold=5 optimizer.threshold=100",
        "at midtier.threshold=7 optimizer.threshold=10",
        "at midtier.threshold=7 optimizer.threshold=100",
        "full",
        "full without optimizer inline",
        "full without optimizer gvn",
        "control",
    ];
    assert_eq!(variant_names(&plan), expected);
    assert_eq!(serde_json::json!(plan.variants[6].set), serde_json::json!({ "optimizer.passes.gvn": "false" }));
    assert_eq!(plan.variants[7].tiers.as_deref().unwrap(), ["baseline", "optimizer"]);
}

#[test]
fn a_pipeline_gives_tiers_and_options_that_set_can_change() {
    let config =
        "workloads = ['builtin:cloth']\nvariant = [{ name = 'a', pipeline = 'v8-2010', set.midtier.threshold = 7 }]";
    let variant = &load(&Lab::new(), "a.toml", config).unwrap().variants[0];
    assert_eq!(
        serde_json::json!([variant.tiers, variant.set]),
        serde_json::json!([["baseline", "midtier"], { "baseline.threshold": "0", "midtier.threshold": "7" }])
    );
}

#[test]
fn errors_name_the_file_the_line_and_the_key() {
    let lab = Lab::new();
    let variant = "[[variant]]\nname = 'first'\n[[variant]]\nname = 'second'\n";
    for (rest, expected) in [
        ("iteratons = 3".into(), "a.toml:2: iteratons: unknown key `iteratons`; did you mean `iterations`?"),
        ("\nprocesses = 0".into(), "a.toml:3: processes: 0 is not between 1 and 1000"),
        ("processes = 'two'".into(), "a.toml:2: processes: invalid type: string \"two\", expected a whole number"),
        ("claims = [{ says = '', workloads = ['cloth'] }]".into(), "a.toml:2: claims[0]: a claim compares two"),
        ("claims = [{ says = '', variants = ['baselin'] }]".into(), "claims[0].variants[0]: unknown variant `baselin`"),
        ("explain = [{ inspect = ['cache'] }]".into(), "explain[0].inspect[0]: unknown view `cache`; did you mean"),
        ("margin = nan".into(), "a.toml:2: margin: "),
        ("seed = ".into(), "a.toml:2: "),
        (
            "reference = 'interpeter'".into(),
            "a.toml:2: reference: unknown variant `interpeter`; did you mean `interpreter`?",
        ),
        ("[[variant]]\ntiers = []".into(), "a.toml:2: variant[0]: the key `name` is missing"),
        (
            format!("{variant}tiers = [\n'baseline',\n'mid-tier']"),
            "a.toml:8: variant[1].tiers[1]: unknown tier `mid-tier`; did you mean `midtier`?",
        ),
        (
            format!("{variant}set = {{ 'midtier.treshold' = 1 }}"),
            "a.toml:6: variant[1].set.midtier.treshold: unknown option `midtier.treshold`; \
             did you mean `midtier.threshold`?",
        ),
        (
            format!("{variant}[variant.set]\nmidtier.threshold = true"),
            "a.toml:7: variant[1].set.midtier.threshold: takes a count",
        ),
        (
            format!("{variant}sweep.'midtier.threshold' = {{ from = 1, to = 9000000000 }}"),
            "the sweep has more than 500 points",
        ),
        (
            format!("{variant}engine = 'qjs'\ntiers = ['baseline']"),
            "a.toml:7: variant[1].tiers: qjs has only an interpreter",
        ),
        (format!("{variant}engine = 'node'\nset = {{}}"), "a.toml:7: variant[1].set: this key is for gearbox only"),
        (format!("{variant}pipeline = 'v8-2012'"), "a.toml:6: variant[1].pipeline: unknown pipeline `v8-2012`; did"),
        (format!("{variant}pipeline = 'v8-2017'\ntiers = []"), "a.toml:7: variant[1].tiers: this key does not go with"),
        (format!("{variant}replay = 'frist'"), "a.toml:6: variant[1].replay: unknown earlier variant `frist`; did"),
        (format!("{variant}replay = 'first'\ntiers = []"), "`first` has the tier `baseline`, which this variant lacks"),
        (format!("{variant}command = ['./absent']"), "a.toml:4: variant[1]: `./absent` is not installed"),
        (format!("{variant}[[variant]]\nname = 'first'"), "a.toml:6: variant[2]: the name `first` is used twice"),
    ] {
        assert_has(&load(&lab, "a.toml", &format!("workloads = ['builtin:cloth']\n{rest}")).unwrap_err(), expected);
    }
    for (json, expected) in [
        ("{}", "a.json:1: the key `workloads` is missing"),
        (
            "{\"workloads\": [\n\"builtin:cloth\",\n\"builtin:rutes\"\n]}",
            "a.json:3: workloads[1]: unknown built-in workload `rutes`; did you mean `routes`?",
        ),
        ("{\"workloads\":\n[\"absent.js\"]}", "a.json:2: workloads[0]: absent.js: "),
        ("{\"workloads\": [],\n\n}", "a.json:3: trailing comma"),
    ] {
        assert_has(&load(&lab, "a.json", json).unwrap_err(), expected);
    }
}

#[test]
fn an_optional_engine_that_is_missing_is_left_out() {
    let config = "workloads = ['builtin:cloth']\nvariant = [{ name = 'a' },
        { name = 'b', command = ['./absent'], optional = true }]";
    assert_eq!(variant_names(&load(&Lab::new(), "a.toml", config).unwrap()), ["a"]);
}

#[test]
fn a_wrong_config_runs_nothing() {
    let lab = Lab::new();
    lab.write("a.toml", "workload = []");
    assert_has(&lab.gearbox("experiment a.toml", 2).stderr, "did you mean `workloads`?");
    assert!(!lab.path("results").exists());
}

#[test]
fn init_writes_a_valid_config_and_overwrites_nothing() {
    let lab = Lab::new();
    lab.gearbox("init", 0);
    assert_eq!(
        variant_names(&load(&lab, "a.toml", &lab.read("experiment.toml")).unwrap()),
        ["interpreter", "all-tiers"]
    );
    lab.write("experiment.toml", "mine");
    lab.gearbox("init", 2);
    assert_eq!(lab.read("experiment.toml"), "mine");
}
