//! Which tier a function should be in.

use super::{CALL_COST, Costs, Tier};
use crate::{Code, Gc, Options};

pub(super) struct TierDescription {
    pub name: &'static str,
    pub threshold: u32,
    pub speculates: bool,
    pub costs: Costs,
}

impl TierDescription {
    pub fn of(tier: &dyn Tier, options: &Options) -> TierDescription {
        let threshold = options.count(&format!("{}.threshold", tier.name()));
        TierDescription {
            name: tier.name(),
            threshold,
            speculates: tier.speculates(),
            costs: Costs::of(tier.name(), options),
        }
    }
}

/// A function whose budget has run out. A call takes [`CALL_COST`] from the budget, and a loop iteration one.
///
/// Tiers go by their position among those in use.
pub struct Candidate<'a> {
    pub(super) code: Gc<Code>,
    pub(super) tiers: &'a [TierDescription],
}

impl Candidate<'_> {
    /// The tiers that could compile it, lowest first.
    pub fn tiers(&self) -> impl Iterator<Item = usize> {
        (0..self.tiers.len()).filter(|tier| self.code.progress.failed_tiers & 1 << tier == 0)
    }

    /// The tier that a call would run in now, or `None` for the interpreter.
    pub fn current_tier(&self) -> Option<usize> {
        self.code.progress.best(None).map(|(code, _)| code.tier)
    }

    /// The tier's name.
    pub fn tier_name(&self, tier: usize) -> &'static str {
        self.tiers[tier].name
    }

    /// The tier's threshold, in units of budget.
    pub fn threshold(&self, tier: usize) -> u64 {
        u64::from(self.tiers[tier].threshold) * CALL_COST as u64
    }

    /// The budget spent, as the tier should see it: feedback is fresh only since the last deoptimization.
    pub fn hotness(&self, tier: usize) -> u64 {
        let progress = &self.code.progress;
        progress.hotness - if self.tiers[tier].speculates { progress.hotness_at_last_deopt } else { 0 }
    }

    /// How often the function has lost optimized code, if that concerns the tier.
    pub fn deopts(&self, tier: usize) -> u32 {
        if self.tiers[tier].speculates { self.code.progress.deopts } else { 0 }
    }

    /// The size of its bytecode.
    pub fn bytecode_bytes(&self) -> usize {
        self.code.bytecode().size_in_bytes()
    }

    /// Whether its own body has a loop.
    pub fn has_loops(&self) -> bool {
        !self.code.bytecode().flow().loops.is_empty()
    }
}

/// Decides when functions move up.
pub trait TieringPolicy {
    /// The tier that the function should be in now, if any, and how much budget may be spent before asking again.
    fn choose(&mut self, function: &Candidate) -> (Option<usize>, u64);
}

/// The highest tier whose threshold has been reached. Each deoptimization makes the next wait longer.
pub struct Counters;

impl TieringPolicy for Counters {
    fn choose(&mut self, function: &Candidate) -> (Option<usize>, u64) {
        let missing = |tier| {
            let threshold = function.threshold(tier) * (2 + u64::from(function.deopts(tier))) / 2;
            threshold.saturating_sub(function.hotness(tier))
        };
        let reached = function.tiers().filter(|&tier| missing(tier) == 0).last();
        let next = function.tiers().filter(|&tier| Some(tier) > reached).map(missing).min();
        // With nothing left to wait for, polls only look for loops to enter, at the pace that the threshold sets.
        let patience = next.map_or(reached.map_or(u64::MAX, |tier| function.threshold(tier).max(1)), |next| next - 1);
        (reached, patience)
    }
}
