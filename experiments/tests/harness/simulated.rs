//! Samples with a known truth, for testing what is made of them.

use crate::support::Lab;
use gearbox::config::{Host, Plan};
use gearbox::samples::{
    Compilation, Event, FORMAT, Header, Part, Pass, Profile, ProfiledFunction, Run, Sample, Samples, Stats,
};

/// An engine with four options, so that tests do not change with the real one's.
pub fn load(lab: &Lab, name: &str, text: &str) -> Result<Plan, String> {
    lab.write(name, text);
    lab.write("engine", "");
    let host = Host {
        executable: lab.path("engine"),
        tiers: gearbox::config::TIERS.into(),
        options: ["midtier.threshold", "optimizer.threshold", "optimizer.passes.inline", "optimizer.passes.gvn"]
            .map(String::from)
            .into(),
        check_option: |key, value| match key.ends_with("threshold") && value.parse::<u32>().is_err() {
            true => Err("takes a count".into()),
            false => Ok(()),
        },
    };
    let loaded = Plan::load(&lab.path(name), &host);
    loaded.map(|(plan, _)| plan).map_err(|error| error.replace(lab.path("").to_str().unwrap(), ""))
}

/// Every variant loads for 2 ms for each of its tiers and takes 10 ms for each of the first two iterations. After that,
/// one with n tiers is 2^n times as fast as that, within 1%. `edit` may change each run.
pub fn simulate(lab: &Lab, folder: &str, config: &str, edit: impl Fn(&mut Run)) {
    let plan = load(lab, "simulated.toml", config).unwrap();
    let mut random = fastrand::Rng::with_seed(folder.bytes().map(u64::from).sum());
    let mut runs = Vec::new();
    for job in gearbox::running::schedule(&plan) {
        let tiers = job.variant.tiers.clone().unwrap();
        let level = |index| if index < 2 { 1e7 } else { 1e7 / f64::from(1 << tiers.len()) };
        let noisy = |index| (level(index) * (0.99 + 0.02 * random.f64())) as u64;
        let iterations_ns: Vec<u64> = (0..job.workload.iterations).map(noisy).collect();
        let end_ns = iterations_ns.iter().sum();
        let compile = |tier: &String| Compilation {
            function: "</svg><b>f</b>\u{1}".into(),
            tier: tier.clone(),
            at_ns: Some(15_000_000),
            compile_ns: 2_000_000,
            bytecode_bytes: 100,
            code_bytes: 900,
            passes: vec![Pass { name: "build".into(), ns: 500_000, changes: 2 }],
            ..Compilation::default()
        };
        let deopts = Some(tiers.iter().map(|_| Event { at_ns: Some(end_ns), ..Event::default() }).collect());
        let (compilations, profile) = (tiers.iter().map(compile).collect(), Some(profile(&tiers, &iterations_ns)));
        let mut run = Run {
            format: FORMAT,
            workload: job.workload.name.clone(),
            variant: job.variant.name.clone(),
            round: job.round,
            started_us: random.u64(..1 << 50),
            peak_bytes: 20_000_000,
            convention: "class".into(),
            load_ns: 2_000_000 * tiers.len() as u64,
            parts: vec![Part { end_ns, iterations_ns, results: vec![(0, "42".into())], ..Part::default() }],
            stats: Some(Stats { compilations, deopts, profile, ..Stats::default() }),
            ..Run::default()
        };
        edit(&mut run);
        runs.push(run);
    }
    Samples { header: Header::new("simulated", plan), runs }.save(&lab.path(folder)).unwrap();
}

/// All the time goes to one function, which each iteration calls 1,000 times: in the interpreter for the first two, and
/// then in the highest tier.
fn profile(tiers: &[String], iterations_ns: &[u64]) -> Profile {
    let mut profile = Profile { interval_ns: 500_000, ..Profile::default() };
    let warm_ns: u64 = iterations_ns.iter().take(2).sum();
    for at_ns in (profile.interval_ns / 2..iterations_ns.iter().sum()).step_by(profile.interval_ns as usize) {
        let tier = tiers.last().filter(|_| at_ns > warm_ns).map_or("interpreter", |tier| tier).to_owned();
        *profile.time_ns.entry(tier.clone()).or_default() += profile.interval_ns;
        profile.samples.push(Sample(at_ns, tier.clone(), Some(tier), Some(0)));
    }
    profile.functions.push(ProfiledFunction {
        name: "<b>hot".into(),
        bytecode_bytes: 100,
        calls: tiers.is_empty().then_some(1000 * iterations_ns.len() as u64),
        compile_ns: tiers.iter().map(|tier| (tier.clone(), 2_000_000)).collect(),
        ..ProfiledFunction::default()
    });
    profile
}

/// A config that leads to every plot, with names that need escaping.
pub const EVERYTHING: &str = r#"
    workloads = ["builtin:cloth", { name = "=1+1 <script>&_%", files = ["builtin:routes"] }]
    control = true
    variant = [
      { name = "interpreter", tiers = [] },
      { name = "<i>\"full\"</i>", ablate = ["optimizer.passes.*"] },
      { name = "line", sweep = { "midtier.threshold" = [0, 10, 1000000] } },
      { name = "grid", sweep = { "midtier.threshold" = [1, 2, 3], "optimizer.threshold" = [10, 20, 30] } },
    ]"#;
