//! The optimizer: a sea of nodes, rewritten by one pass to a file.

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
mod selects;
mod value_numbering;

use gearbox_ir::{Graph, Inlining, Pass, Pipeline, Runner};
use gearbox_vm::tiering::Costs;

use crate::sea::Sea;

macro_rules! passes {
    ($($constant:ident $name:literal $($forcible:ident)? : $help:literal,)*) => {
        $(const $constant: Pass = Pass::new($name, $help)$(.$forcible())?;)*
        const PASSES: &[Pass] = &[$($constant),*];
    };
}

passes! {
    VALUE_NUMBERING "value-numbering": "fold constants, simplify, and compute equal values once",
    LOAD_ELIMINATION "load-elimination": "reuse what has been loaded or stored, by alias class",
    GUARD_ELIMINATION "guard-elimination": "drop the guards and branches that a dominating condition settles",
    LICM "licm": "move invariant computations, loads and checks in front of loops",
    RANGES "ranges": "drop the overflow, -0 and bounds checks that the ranges of int32s rule out",
    SELECTS "selects": "turn branches into guards, minimums and maximums",
    PROMOTE "promote": "keep top-level and captured variables, and fields, in registers across a loop",
    UNSWITCH "unswitch" forcible: "move an invariant branch out of a loop, around two copies of it",
    SPLITTING "splitting" forcible: "split a loop where a comparison of its counter changes",
    PEEL "peel" forcible: "move a first iteration that a branch singles out in front of its loop",
    INTERCHANGE "interchange" forcible: "swap nested loops so that the inner one walks through memory in order",
    FUSION "fusion" forcible: "join two loops that run equally often",
    FISSION "fission" forcible: "give a loop's first store a loop of its own; only if forced",
    REVERSAL "reversal" forcible: "run independent iterations backwards; only if forced",
    VECTORIZE "vectorize" forcible: "do eight iterations at a time with AVX2",
    VERSIONING "versioning" forcible: "test a loop's bounds once in front of it, and run a copy without checks",
    STRENGTH_REDUCTION "strength-reduction" forcible: "step a multiple of a counter instead of multiplying",
    INDUCTION "induction" forcible: "remove one of two variables that move in lock step",
    UNROLL "unroll" forcible: "turn a few fixed iterations into straight code, and small loops into steps of four",
    DEAD_STORES "dead-stores": "drop stores that are overwritten before anything can see them",
    BARRIERS "barriers": "drop write barriers for objects that are remembered already",
    CODE_MOTION "code-motion": "compute each floating node as late as is no more often",
}

/// The optimizer, for [`OptimizingTier::new`](gearbox_ir::OptimizingTier::new).
pub static PIPELINE: Pipeline = Pipeline {
    tier: "optimizer",
    default_threshold: 2000,
    costs: Costs { compile_ns_per_byte: 830, speed_percent: 1200 },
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

fn improve(graph: &mut Graph, runner: &mut Runner) {
    let sea = &mut runner.time("analyse", || Sea::new(graph));
    simplify(sea, runner);
    runner.run_pass(SELECTS, sea, selects::run);
    if sea.has_loops() {
        improve_loops(sea, runner);
    } else {
        remove_dead_code(sea, runner);
        runner.run_pass(RANGES, sea, |sea| ranges::run(sea, false));
    }
    runner.run("dead-code", sea, |sea| gearbox_ir::remove_dead_code(sea.graph));
    runner.run_pass(DEAD_STORES, sea, dead_stores::run);
    runner.run_pass(BARRIERS, sea, barriers::run);
    runner.run_pass(CODE_MOTION, sea, code_motion::run);
}

fn improve_loops(sea: &mut Sea, runner: &mut Runner) {
    use loops::*;
    hoist(sea, runner);
    remove_dead_code(sea, runner);
    repeat(sea, runner, &[(PROMOTE, promote::rewrite)]);
    // The passes that leave a loop's body with fewer branches, and then those that reorder its iterations.
    repeat(sea, runner, &[(UNSWITCH, unswitch::rewrite), (SPLITTING, splitting::rewrite), (PEEL, peel::rewrite)]);
    narrow_ranges(sea, runner, true);
    let reorderings: [(_, Rewrite); _] = [
        (INTERCHANGE, interchange::rewrite),
        (FUSION, fusion::rewrite),
        (FISSION, fission::rewrite),
        (REVERSAL, reversal::rewrite),
    ];
    reorderings.into_iter().for_each(|pass| _ = once(sea, runner, &[pass]));
    if repeat(sea, runner, &[(UNROLL, unroll::completely)]) {
        narrow_ranges(sea, runner, true);
    }
    loops::run(sea, runner, VECTORIZE, vectorize::rewrite);
    narrow_ranges(sea, runner, false);
    once(sea, runner, &[(VERSIONING, versioning::rewrite)]);
    let last: [(_, Rewrite); _] = [
        (PROMOTE, promote::sink_stores),
        (STRENGTH_REDUCTION, strength_reduction::rewrite),
        (INDUCTION, induction::rewrite),
        (UNROLL, unroll::by_factor),
    ];
    last.into_iter().for_each(|pass| _ = once(sea, runner, &[pass]));
}

/// Runs loop passes, and tidies up after them. Returns whether they did anything.
fn once(sea: &mut Sea, runner: &mut Runner, passes: &[(Pass, loops::Rewrite)]) -> bool {
    let changes: u32 = passes.iter().map(|&(pass, rewrite)| loops::run(sea, runner, pass, rewrite)).sum();
    if changes > 0 {
        simplify(sea, runner);
        runner.run_pass(SELECTS, sea, selects::run);
        hoist(sea, runner);
        remove_dead_code(sea, runner);
    }
    changes > 0
}

/// The same, again for as long as that may reach a further loop or branch.
fn repeat(sea: &mut Sea, runner: &mut Runner, passes: &[(Pass, loops::Rewrite)]) -> bool {
    const MAX_ROUNDS: usize = 3;
    (0..MAX_ROUNDS).take_while(|_| once(sea, runner, passes)).count() > 0
}

fn hoist(sea: &mut Sea, runner: &mut Runner) {
    if runner.run_pass(LICM, sea, loops::licm::run) > 0 && simplify(sea, runner) {
        runner.run_pass(LICM, sea, loops::licm::run);
    }
}

fn narrow_ranges(sea: &mut Sea, runner: &mut Runner, spares_bounds: bool) {
    if runner.run_pass(RANGES, sea, |sea| ranges::run(sea, spares_bounds)) > 0 {
        remove_dead_code(sea, runner);
    }
}

/// The passes that each give the others more to do. Returns whether they did anything.
fn simplify(sea: &mut Sea, runner: &mut Runner) -> bool {
    const MAX_ROUNDS: usize = 3;
    let mut changes = 0;
    for _ in 0..MAX_ROUNDS {
        let loads = runner.run_pass(LOAD_ELIMINATION, sea, loads::run);
        let values = runner.run_pass(VALUE_NUMBERING, sea, value_numbering::run);
        changes += loads + values + runner.run_pass(GUARD_ELIMINATION, sea, guards::run);
        if values == 0 {
            break;
        }
    }
    changes > 0
}

fn remove_dead_code(sea: &mut Sea, runner: &mut Runner) {
    runner.run("dead-code", sea, |sea| gearbox_ir::remove_dead_code_but_loop_states(sea.graph));
    sea.ledger.forget_loops();
}
