//! The mid-tier: speculative SSA over a control-flow graph, compiled in a few linear walks.
//!
//! Nearly all that it knows is found out while [the graph is built](gearbox_ir). No node is moved afterwards. One walk
//! removes what is dead, one finds where values are used, and one gives them registers.

#![forbid(unsafe_code)]

use gearbox_ir::{Graph, Inlining, Pipeline, Runner};
use gearbox_vm::tiering::Costs;

/// The mid-tier, for [`OptimizingTier::new`](gearbox_ir::OptimizingTier::new).
pub static PIPELINE: Pipeline = Pipeline {
    tier: "midtier",
    default_threshold: 200,
    costs: Costs { compile_ns_per_byte: 220, speed_percent: 900 },
    inlining: Inlining {
        small_size: 14,
        max_size: 70,
        budget: 200,
        max_depth: 4,
        min_frequency: 0.3,
        is_thorough: false,
    },
    moves_checks: false,
    passes: &[],
    improve,
};

fn improve(graph: &mut Graph, runner: &mut Runner) {
    runner.run("dead-code", graph, gearbox_ir::remove_dead_code);
}
