//! A `gearbox` binary with a tier, a pass or a tiering policy of one's own.
//!
//! ```no_run
//! use gearbox::extend::{Candidate, Extensions, TieringPolicy};
//!
//! struct Highest;
//!
//! impl TieringPolicy for Highest {
//!     fn choose(&mut self, function: &Candidate) -> (Option<usize>, u64) {
//!         (function.tiers().last(), u64::MAX)
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     Extensions::default().policy("highest", |_| Box::new(Highest)).main()
//! }
//! ```

use std::process::ExitCode;
use std::sync::OnceLock;

pub use gearbox_bytecode as bytecode;
pub use gearbox_ir as ir;
pub use gearbox_ir::{AddedPass, Graph, OptimizingTier, Pass, Pipeline, Stage};
pub use gearbox_vm as vm;
pub use gearbox_vm::tiering::{CALL_COST, Candidate, Costs, Tier, TieringPolicy};
use gearbox_vm::tiering::{CostBenefit, Counters};
pub use gearbox_vm::{Options, Setting};
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
pub use gearbox_x64 as x64;

use crate::engine::{HAS_TIERS, INTERPRETER};

/// Makes a tier for one engine.
pub type MakeTier = fn() -> Box<dyn Tier>;
/// Makes a policy for one engine, which has these options.
pub type MakePolicy = fn(&Options) -> Box<dyn TieringPolicy>;

#[derive(Clone)]
enum Recipe {
    Any(MakeTier),
    Optimizing(&'static Pipeline, Vec<AddedPass>),
}

impl Recipe {
    fn make(&self) -> Box<dyn Tier> {
        match self {
            Recipe::Any(make) => make(),
            Recipe::Optimizing(pipeline, added) => Box::new(OptimizingTier::new(pipeline, added.clone())),
        }
    }
}

/// The tiers, passes, policies and options of this process. The default has gearbox's own.
///
/// A method that is given a name that is wrong or taken panics, with a message that says so.
#[derive(Clone)]
#[must_use = "nothing is added before `main` or `install` is called"]
pub struct Extensions {
    tiers: Vec<Recipe>,
    policies: Vec<(&'static str, MakePolicy)>,
    options: Vec<(&'static str, Setting, &'static str)>,
}

static INSTALLED: OnceLock<Extensions> = OnceLock::new();

impl Default for Extensions {
    fn default() -> Extensions {
        let tiers = vec![
            Recipe::Any(|| Box::new(gearbox_baseline::Baseline::default())),
            Recipe::Optimizing(&gearbox_midtier::PIPELINE, Vec::new()),
            Recipe::Optimizing(&gearbox_optimizer::PIPELINE, Vec::new()),
        ];
        let policies: Vec<(_, MakePolicy)> =
            vec![("counters", |_| Box::new(Counters)), ("cost-benefit", |_| Box::new(CostBenefit))];
        Extensions { tiers, policies, options: Vec::new() }
    }
}

impl Extensions {
    /// Adds a tier of any design, directly above the tier `above`, which may be `"interpreter"`.
    pub fn tier(self, above: &str, make: MakeTier) -> Extensions {
        self.insert(above, Recipe::Any(make))
    }

    /// Adds a tier that has the optimizers' builder, register allocator and emitter, with its own passes in between.
    pub fn optimizing_tier(self, above: &str, pipeline: &'static Pipeline) -> Extensions {
        self.insert(above, Recipe::Optimizing(pipeline, Vec::new()))
    }

    /// Adds a pass to an optimizing tier. The option `TIER.passes.NAME` switches it.
    pub fn pass(mut self, tier: &str, pass: AddedPass) -> Extensions {
        match self.place_of(tier).map(|place| &mut self.tiers[place]) {
            Some(Recipe::Optimizing(_, added)) => added.push(pass),
            _ => panic!("there is no optimizing tier `{tier}` to add the pass `{}` to", pass.pass.name),
        }
        self
    }

    /// Adds a value of the option `policy`.
    pub fn policy(mut self, name: &'static str, make: MakePolicy) -> Extensions {
        assert!(self.policies.iter().all(|&(known, _)| known != name), "there is a policy `{name}` already");
        self.policies.push((name, make));
        self
    }

    /// Adds a key for `--set`, such as a policy's parameter.
    pub fn option(mut self, key: &'static str, default: Setting, help: &'static str) -> Extensions {
        self.options.push((key, default, help));
        self
    }

    /// Runs gearbox's whole command line with these.
    pub fn main(self) -> ExitCode {
        self.install();
        crate::cli::main()
    }

    /// Gives these to every engine of this process, [embedded](crate::embed) ones too. It must come before the first.
    pub fn install(self) {
        let (options, mut seen) = (self.default_options(), std::collections::HashSet::new());
        if let Some((key, ..)) = options.iter().find(|&(key, ..)| !seen.insert(key)) {
            panic!("the option `{key}` is declared twice");
        }
        assert!(INSTALLED.set(self).is_ok(), "extensions are installed once, before any engine is set up");
    }

    fn place_of(&self, tier: &str) -> Option<usize> {
        self.tiers.iter().position(|recipe| recipe.make().name() == tier)
    }

    fn insert(mut self, above: &str, recipe: Recipe) -> Extensions {
        let name = recipe.make().name();
        let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
        assert!(is_plain, "a tier's name has only letters, digits, - and _, unlike `{name}`");
        assert!(name != INTERPRETER && self.place_of(name).is_none(), "there is a tier `{name}` already");
        assert!(self.tiers.len() < gearbox_vm::tiering::MAX_TIERS, "there is no room for the tier `{name}`");
        let place = if above == INTERPRETER { Some(0) } else { self.place_of(above).map(|place| place + 1) };
        self.tiers.insert(place.unwrap_or_else(|| panic!("there is no tier `{above}` to put `{name}` above")), recipe);
        self
    }

    pub(crate) fn installed() -> &'static Extensions {
        INSTALLED.get_or_init(Extensions::default)
    }

    /// Those that can run here, from lowest to highest.
    pub(crate) fn make_tiers(&self) -> Vec<Box<dyn Tier>> {
        self.tiers.iter().filter(|_| HAS_TIERS).map(Recipe::make).collect()
    }

    pub(crate) fn policy_names(&self) -> Vec<&'static str> {
        self.policies.iter().map(|&(name, _)| name).collect()
    }

    pub(crate) fn make_policy(&self, options: &Options) -> Box<dyn TieringPolicy> {
        let chosen = self.policies.iter().find(|&&(name, _)| options.get("policy") == Setting::Choice(name));
        chosen.expect("the option takes only these names").1(options)
    }

    pub(crate) fn default_options(&self) -> Options {
        let mut options = Options::default();
        options.declare_choice("policy", self.policy_names(), "what decides when a function moves up");
        self.make_tiers().iter().for_each(|tier| options.declare_tier(&**tier));
        #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
        gearbox_regexp::declare_options(&mut options);
        self.options.iter().for_each(|&(key, default, help)| options.declare(key, default, help));
        options
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PASS: AddedPass = AddedPass { pass: Pass::new("licm", ""), stage: Stage::Late, run: |_| 0 };

    fn refusal(extend: fn(Extensions) -> Extensions) -> String {
        *std::panic::catch_unwind(|| extend(Extensions::default()).install()).unwrap_err().downcast().unwrap()
    }

    #[test]
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    fn names_that_are_wrong_or_taken_are_refused() {
        assert!(refusal(|all| all.pass("baseline", PASS)).contains("no optimizing tier `baseline`"));
        assert!(refusal(|all| all.pass("optimizer", PASS)).contains("`optimizer.passes.licm` is declared twice"));
        assert!(refusal(|all| all.policy("counters", |_| Box::new(Counters))).contains("policy `counters` already"));
        assert!(
            refusal(|all| all.optimizing_tier("baseline", &gearbox_midtier::PIPELINE)).contains("`midtier` already")
        );
    }
}
