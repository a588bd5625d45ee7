//! What an engine did besides running the program: compiling, deoptimizing and collecting.

use crate::config::TIERS;
use crate::samples::Stats;
use serde::Serialize;
use std::collections::BTreeMap;

/// Means for one process.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Work {
    /// Over all tiers.
    pub compile_ms: f64,
    /// The tiers that compiled something, lowest first.
    pub tiers: Vec<TierWork>,
    /// Not given if the engine does not tell.
    pub deopts: Option<f64>,
    /// Not given if the engine does not tell.
    pub gc_ms: Option<f64>,
    /// The time that the engine's thread spent in each tier and each part of the engine, if it tells.
    pub time_ms: BTreeMap<String, f64>,
    /// The same as shares of a run, so that a long run weighs no more than a short one.
    pub time_share: BTreeMap<String, f64>,
}

/// One tier's part of [`Work`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct TierWork {
    /// The tier's name.
    pub tier: String,
    /// How many.
    pub compilations: f64,
    /// For all of them.
    pub compile_ms: f64,
    /// Compiled, with what was inlined.
    pub bytecode_bytes: f64,
    /// Emitted.
    pub code_bytes: f64,
    /// In the order in which they first ran.
    pub passes: Vec<PassWork>,
}

/// One pass's part of [`TierWork`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct PassWork {
    /// The pass's name.
    pub name: String,
    /// Spent in it.
    pub ms: f64,
    /// Rewrites made.
    pub changes: f64,
}

impl Work {
    /// The mean over groups of processes, in which every group weighs the same. Nothing if there are no processes.
    pub fn of(groups: &[Vec<&Stats>]) -> Option<Work> {
        let groups: Vec<_> = groups.iter().filter(|group| !group.is_empty()).collect();
        let mut work = Work::default();
        for group in &groups {
            group.iter().for_each(|stats| work.add(stats, 1.0 / (groups.len() * group.len()) as f64));
        }
        // A very short process has no samples.
        let sampled: f64 = work.time_share.values().sum();
        work.time_share.values_mut().for_each(|share| *share /= sampled);
        work.tiers.sort_by_key(|tier| tier_rank(&tier.tier));
        (!groups.is_empty()).then_some(work)
    }

    fn add(&mut self, stats: &Stats, weight: f64) {
        let ms = |ns: u64| weight * ns as f64 / 1e6;
        if let Some(deopts) = &stats.deopts {
            *self.deopts.get_or_insert(0.0) +=
                weight * stats.counts.get("deopts").map_or(deopts.len() as f64, |&n| n as f64);
        }
        let times = stats.profile.iter().flat_map(|profile| &profile.time_ns);
        let total_ns: u64 = times.clone().map(|(_, ns)| ns).sum();
        for (place, &ns) in times.filter(|_| total_ns > 0) {
            *self.time_ms.entry(place.clone()).or_default() += ms(ns);
            *self.time_share.entry(place.clone()).or_default() += weight * ns as f64 / total_ns as f64;
        }
        if let Some(collections) = &stats.gc {
            *self.gc_ms.get_or_insert(0.0) += ms(collections.pause_ns);
        }
        for compilation in &stats.compilations {
            self.compile_ms += ms(compilation.compile_ns);
            let tier = named(&mut self.tiers, &compilation.tier, |tier| &mut tier.tier);
            tier.compilations += weight;
            tier.compile_ms += ms(compilation.compile_ns);
            tier.bytecode_bytes += weight * (compilation.bytecode_bytes + compilation.inlined_bytecode_bytes) as f64;
            tier.code_bytes += weight * compilation.code_bytes as f64;
            for pass in &compilation.passes {
                let total = named(&mut tier.passes, &pass.name, |pass| &mut pass.name);
                total.ms += ms(pass.ns);
                total.changes += weight * pass.changes as f64;
            }
        }
    }

    /// The part of the tier with this name, if it compiled anything.
    pub fn tier(&self, name: &str) -> Option<&TierWork> {
        self.tiers.iter().find(|tier| tier.tier == name)
    }
}

impl TierWork {
    /// The mean time of one compilation.
    pub fn ms_each(&self) -> f64 {
        self.compile_ms / self.compilations
    }
}

/// Orders tiers from the lowest; one that the harness does not know comes last.
pub fn tier_rank(name: &str) -> usize {
    TIERS.iter().position(|tier| *tier == name).unwrap_or(TIERS.len())
}

/// The entry with this name, which is added if need be.
fn named<'a, T: Default>(entries: &'a mut Vec<T>, name: &str, name_of: fn(&mut T) -> &mut String) -> &'a mut T {
    let place = entries.iter_mut().position(|entry| name_of(entry) == name).unwrap_or(entries.len());
    if place == entries.len() {
        entries.push(T::default());
        *name_of(&mut entries[place]) = name.to_owned();
    }
    &mut entries[place]
}
