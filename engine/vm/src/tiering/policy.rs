//! Which tier a function should be in.

use super::{CALL_COST, Tier};
use crate::{Code, Gc, Options};

pub(super) struct TierDescription {
    pub name: &'static str,
    pub threshold: u32,
    pub speculates: bool,
}

impl TierDescription {
    pub fn of(tier: &dyn Tier, options: &Options) -> TierDescription {
        let threshold = options.count(&format!("{}.threshold", tier.name()));
        TierDescription { name: tier.name(), threshold, speculates: tier.speculates() }
    }
}

/// A function whose budget has run out.
pub struct Candidate<'a> {
    pub(super) code: Gc<Code>,
    pub(super) tiers: &'a [TierDescription],
}

impl Candidate<'_> {
    /// The tiers that could compile it, lowest first.
    pub fn tiers(&self) -> impl Iterator<Item = usize> {
        (0..self.tiers.len()).filter(|tier| self.code.progress.failed_tiers & 1 << tier == 0)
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

    pub fn bytecode_bytes(&self) -> usize {
        self.code.bytecode().size_in_bytes()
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
