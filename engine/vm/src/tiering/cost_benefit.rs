//! A policy in the manner of Jikes RVM: a function is taken to run for as long again as it has so far, and goes to the
//! tier in which compiling it and running it for that long costs least.
//!
//! Jikes RVM samples where time goes. Here a function's time is estimated from its counter and its size, so that runs repeat.

use super::{CALL_COST, Candidate, TieringPolicy};
use crate::{Options, Setting};

/// What the interpreter takes in a call for each byte of the function. Most calls run only a part of it.
const INTERPRETER_NS_PER_BYTE: f64 = 0.25;
/// A compilation's fixed cost, as the bytes of bytecode that would take as long.
const OVERHEAD_BYTES: f64 = 100.0;

/// What a tier costs and gains, on average.
#[derive(Clone, Copy)]
pub struct Costs {
    /// The time that it takes for each byte of a function's own bytecode.
    pub compile_ns_per_byte: u32,
    /// The speed of its code, where the interpreter has 100.
    pub speed_percent: u32,
}

impl Costs {
    pub(super) fn declare(self, tier: &str, options: &mut Options) {
        let help = "what the policy cost-benefit expects a compilation to take";
        options.declare(format!("{tier}.model.compile_ns_per_byte"), Setting::Count(self.compile_ns_per_byte), help);
        let help = "the speed that it expects of the code, where the interpreter has 100";
        options.declare(format!("{tier}.model.speed_percent"), Setting::Count(self.speed_percent), help);
    }

    pub(super) fn of(tier: &str, options: &Options) -> Costs {
        let count = |key| options.count(&format!("{tier}.model.{key}"));
        Costs { compile_ns_per_byte: count("compile_ns_per_byte"), speed_percent: count("speed_percent") }
    }
}

/// Weighs each tier's [`Costs`]. It ignores the thresholds.
pub struct CostBenefit;

impl TieringPolicy for CostBenefit {
    fn choose(&mut self, function: &Candidate) -> (Option<usize>, u64) {
        let (bytes, current) = (function.bytecode_bytes() as f64, function.current_tier());
        let ns_per_unit = |tier: Option<usize>| {
            let speed_percent = tier.map_or(100, |tier| function.tiers[tier].costs.speed_percent);
            bytes * INTERPRETER_NS_PER_BYTE / CALL_COST as f64 * 100.0 / f64::from(speed_percent)
        };
        let gain_per_unit = |tier| ns_per_unit(current) - ns_per_unit(Some(tier));
        // Code that has been thrown away before is likely to need compiling again.
        let compile_ns = |tier: usize| {
            let ns_per_byte = f64::from(function.tiers[tier].costs.compile_ns_per_byte);
            (bytes + OVERHEAD_BYTES) * ns_per_byte * f64::from(1 + function.deopts(tier))
        };
        let profit = |tier| function.hotness(tier) as f64 * gain_per_unit(tier) - compile_ns(tier);
        let faster = || function.tiers().filter(|&tier| Some(tier) > current && gain_per_unit(tier) > 0.0);
        let best = faster().filter(|&tier| profit(tier) > 0.0).max_by(|&a, &b| profit(a).total_cmp(&profit(b)));
        let until_profit = faster().map(|tier| (-profit(tier) / gain_per_unit(tier)) as u64).min();
        // While a compilation is under way, there is nothing to decide.
        let patience = until_profit.filter(|_| best.is_none()).unwrap_or(function.code.progress.hotness / 4);
        (best.or(current), patience)
    }
}
