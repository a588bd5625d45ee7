//! One way to run a program: tiers and settings.

use std::collections::BTreeMap;
use std::fmt;

use fastrand::Rng;
use gearbox_vm::Setting;
use serde::{Deserialize, Serialize};

use crate::engine::{EngineArgs, INTERPRETER, Setup, default_options, tier_names};
use crate::extend::Extensions;

/// It shows as the options of `gearbox run`. The default is the interpreter alone.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    /// Lowest first.
    pub tiers: Vec<String>,
    pub settings: BTreeMap<String, String>,
}

impl Variant {
    /// What the user has asked for, compiled on the main thread unless they say otherwise, so that runs repeat.
    pub fn chosen(args: &EngineArgs) -> Result<Variant, String> {
        let args = args.expanded()?;
        args.setup()?;
        let is_chosen = |name: &String| args.tiers.as_ref().is_none_or(|tiers| tiers.contains(name));
        let tiers = tier_names().into_iter().map(String::from).filter(is_chosen).collect();
        let mut variant = Variant { tiers, ..Variant::default() }.with("concurrent", false);
        variant.settings.extend(args.set.iter().cloned());
        Ok(variant)
    }

    pub fn with(mut self, key: &str, value: impl ToString) -> Variant {
        self.settings.insert(key.to_owned(), value.to_string());
        self
    }

    pub(super) fn setup(&self) -> Result<Setup, String> {
        Setup::new(Some(&self.tiers), &self.settings.clone().into_iter().collect::<Vec<_>>())
    }

    /// The keys of its tiers' options that go on with `part` after the tier's name, with their defaults.
    fn options(&self, part: &str) -> Vec<(String, Setting)> {
        let is_wanted = |key: &str| {
            key.split_once('.')
                .is_some_and(|(tier, rest)| self.tiers.iter().any(|t| t == tier) && rest.starts_with(part))
        };
        default_options().iter().filter(|(key, ..)| is_wanted(key)).map(|(key, value, _)| (key.into(), value)).collect()
    }

    /// The keys of its tiers' passes, each with whether it is on.
    pub(super) fn passes(&self) -> Vec<(String, bool)> {
        let is_on = |key: &String, default: Setting| self.settings.get(key).unwrap_or(&default.to_string()) == "true";
        self.options("passes.").into_iter().map(|(key, default)| (key.clone(), is_on(&key, default))).collect()
    }

    /// A subset of these tiers, with random values for what these settings leave open. With `has_top`, the subset has the
    /// highest tier.
    pub(super) fn draw(&self, rng: &mut Rng, has_top: bool) -> Variant {
        let mut tiers: Vec<String> = self.tiers.iter().filter(|_| rng.bool()).cloned().collect();
        let needed = if has_top { self.tiers.last() } else { rng.choice(&self.tiers).filter(|_| tiers.is_empty()) };
        tiers.extend(needed.filter(|&tier| tiers.last() != Some(tier)).cloned());
        let mut variant = Variant { tiers, ..Variant::default() };

        // Programs are disturbed from their 30th round on, and code should be ready by then.
        let mut threshold = 0;
        for (key, _) in variant.options("threshold") {
            threshold += [0, 1, 2, 3, 5, 8, 12][rng.u8(..7) as usize];
            variant = variant.with(&key, threshold);
        }
        for (key, _) in variant.options("verify") {
            variant = variant.with(&key, true);
        }
        let percent_switched = [0, 0, 0, 10, 10, 50][rng.u8(..6) as usize];
        for (key, is_on) in variant.passes() {
            if rng.u8(..100) < percent_switched {
                variant = variant.with(&key, !is_on);
            }
        }
        // These make a pass fire wherever it may, and not only where it pays.
        for (key, _) in variant.options("force") {
            variant = variant.with(&key, rng.bool());
        }
        for (key, _) in variant.options("feedback") {
            if rng.u8(..20) == 0 {
                variant = variant.with(&key, false);
            }
        }
        // Other policies ignore the thresholds, and may leave a short program in its lower tiers.
        if !has_top && rng.u8(..4) == 0 {
            variant =
                variant.with("policy", rng.choice(Extensions::installed().policy_names()).expect("there are some"));
        }
        match rng.u8(..10) {
            0 | 1 => variant = variant.with("stress.deopt_every", spread(rng, 4, 9)),
            2 => variant = variant.with("stress.gc_every", spread(rng, 80, 4)).with("heap.verify", true),
            _ => {}
        }
        variant.settings.extend(self.settings.clone());
        variant
    }

    /// Drops tiers and settings, one at a time, as long as `still_fails`.
    pub(super) fn simplify(mut self, mut still_fails: impl FnMut(&Variant) -> bool) -> Variant {
        let mut attempt = |variant: &mut Variant, change: &dyn Fn(&mut Variant)| {
            let mut simpler = variant.clone();
            change(&mut simpler);
            if still_fails(&simpler) {
                *variant = simpler;
            }
        };
        for tier in self.tiers.clone() {
            attempt(&mut self, &|variant| {
                variant.tiers.retain(|other| *other != tier);
                variant.settings.retain(|key, _| key.split('.').next() != Some(&tier));
            });
        }
        // Low thresholds let a short program reach a tier.
        for key in self.settings.clone().keys().filter(|key| *key != "concurrent" && !key.ends_with(".threshold")) {
            attempt(&mut self, &|variant| drop(variant.settings.remove(key)));
        }
        self
    }
}

/// A number from `least` up, in any of so many octaves.
fn spread(rng: &mut Rng, least: u32, octaves: u32) -> u32 {
    let low = least << rng.u32(..octaves);
    rng.u32(low..2 * low)
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--tiers {}", if self.tiers.is_empty() { INTERPRETER.to_owned() } else { self.tiers.join(",") })?;
        self.settings.iter().try_for_each(|(key, value)| write!(f, " --set {key}={value}"))
    }
}
