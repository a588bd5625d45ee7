//! The optimizer: a [sea of nodes](sea), rewritten by one pass to a file.

#![forbid(unsafe_code)]

mod barriers;
mod code_motion;
mod dead_stores;
mod guards;
mod loads;
mod loops;
mod memory;
mod ranges;
mod sea;
mod value_numbering;

use gearbox_ir::{Allocation, Graph, Inlining, OptimizingTier, Pass, Pipeline, Runner};

use crate::sea::Sea;

macro_rules! passes {
    ($($constant:ident $name:literal $help:literal,)*) => {
        $(const $constant: Pass = Pass { name: $name, help: $help };)*
        const PASSES: &[Pass] = &[$($constant),*];
    };
}

passes! {
    VALUE_NUMBERING "value-numbering" "fold constants, simplify, and compute equal values once",
    LOAD_ELIMINATION "load-elimination" "reuse what has been loaded or stored, by alias class",
    GUARD_ELIMINATION "guard-elimination" "drop the guards and branches that a dominating condition settles",
    LICM "licm" "move invariant computations, loads and checks in front of loops",
    RANGES "ranges" "drop the overflow, -0 and bounds checks that the ranges of int32s rule out",
    DEAD_STORES "dead-stores" "drop stores that are overwritten before anything can see them",
    BARRIERS "barriers" "drop write barriers for objects that are remembered already",
    CODE_MOTION "code-motion" "compute each floating node as late as is no more often",
}

static PIPELINE: Pipeline = Pipeline {
    tier: "optimizer",
    default_threshold: 2000,
    inlining: Inlining {
        small_size: 24,
        max_size: 200,
        budget: 700,
        max_depth: 8,
        min_frequency: 0.05,
        is_thorough: true,
    },
    moves_checks: true,
    passes: PASSES,
    improve,
};

/// The optimizer.
pub fn tier() -> OptimizingTier {
    OptimizingTier::new(&PIPELINE)
}

fn improve(graph: &mut Graph, runner: &mut Runner) -> Allocation {
    let sea = &mut runner.time("analyse", || Sea::new(graph));
    simplify(sea, runner);
    if runner.run_pass(LICM, sea, loops::licm::run) > 0 {
        simplify(sea, runner);
        runner.run_pass(LICM, sea, loops::licm::run);
    }
    remove_dead_code(sea, runner);
    if runner.run_pass(RANGES, sea, ranges::run) > 0 {
        remove_dead_code(sea, runner);
    }
    runner.run_pass(DEAD_STORES, sea, dead_stores::run);
    runner.run_pass(BARRIERS, sea, barriers::run);
    runner.run_pass(CODE_MOTION, sea, code_motion::run);
    runner.time("allocate-registers", || gearbox_ir::allocate_registers(sea.graph))
}

/// The passes that each give the others more to do.
fn simplify(sea: &mut Sea, runner: &mut Runner) {
    const MAX_ROUNDS: usize = 3;
    for _ in 0..MAX_ROUNDS {
        let changes = runner.run_pass(LOAD_ELIMINATION, sea, loads::run)
            + runner.run_pass(VALUE_NUMBERING, sea, value_numbering::run);
        runner.run_pass(GUARD_ELIMINATION, sea, guards::run);
        if changes == 0 {
            break;
        }
    }
}

fn remove_dead_code(sea: &mut Sea, runner: &mut Runner) {
    runner.run("dead-code", sea, |sea| gearbox_ir::remove_dead_code(sea.graph));
}
