//! A fourth tier, between the baseline and the mid-tier: speculative code for one function at a time, with no inlining.

use gearbox::extend::ir::{Inlining, Runner, remove_dead_code};
use gearbox::extend::{Costs, Extensions, Graph, Pipeline};

static LOCAL: Pipeline = Pipeline {
    tier: "local",
    default_threshold: 50,
    costs: Costs { compile_ns_per_byte: 80, speed_percent: 600 },
    inlining: Inlining { small_size: 0, max_size: 0, budget: 0, max_depth: 0, min_frequency: 1.0, is_thorough: false },
    moves_checks: false,
    passes: &[],
    improve,
};

fn improve(graph: &mut Graph, runner: &mut Runner) {
    runner.run("dead-code", graph, remove_dead_code);
}

fn main() -> std::process::ExitCode {
    Extensions::default().optimizing_tier("baseline", &LOCAL).main()
}
