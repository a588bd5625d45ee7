//! The one place where the engine and its tiers are put together.

mod decisions;
mod global;
mod output;
mod pipelines;
mod stats;

use gearbox_vm::tiering::{Tier, TieringPolicy};
use gearbox_vm::{Engine, Options};

use crate::extend::Extensions;

pub use decisions::DecisionArgs;
pub use global::install_global;
pub use output::OutputFile;
pub use pipelines::Pipeline;
pub use stats::Recorder;

/// In `--tiers`, stands for no tier at all.
pub const INTERPRETER: &str = "interpreter";

/// Whether the tiers' machine code can run here.
pub(crate) const HAS_TIERS: bool = cfg!(all(target_arch = "x86_64", target_os = "linux"));
pub(crate) const WHY_NO_TIERS: &str = "the compilers need x86-64 Linux, so only `interpreter` can run";

fn all_tiers() -> Vec<Box<dyn Tier>> {
    Extensions::installed().make_tiers()
}

/// The names of the tiers, from lowest to highest.
pub fn tier_names() -> Vec<&'static str> {
    all_tiers().iter().map(|tier| tier.name()).collect()
}

/// The operations that a tier's code is made of, if it has an IR.
pub fn tier_operations(name: &str) -> &'static [&'static str] {
    all_tiers().iter().find(|tier| tier.name() == name).map_or(&[], |tier| tier.operations())
}

/// Every subset of the tiers as `--tiers` takes it, from the interpreter alone to all of them.
pub fn tier_subsets() -> Vec<String> {
    let names = tier_names();
    let subset =
        |bits: usize| (0..names.len()).filter(|tier| bits >> tier & 1 == 1).map(|tier| names[tier]).collect::<Vec<_>>();
    std::iter::once(INTERPRETER.to_owned()).chain((1..1 << names.len()).map(|bits| subset(bits).join(","))).collect()
}

/// Every option with its default, including those of tiers that a run leaves out.
pub fn default_options() -> Options {
    Extensions::installed().default_options()
}

/// Whether an engine can be made with these tiers (`None` for all) and settings. The error is for the user.
pub fn check_options(tiers: Option<&[String]>, settings: &[(String, String)]) -> Result<(), String> {
    Setup::new(tiers, settings).map(drop)
}

/// A checked choice of tiers and options.
#[derive(Clone)]
pub struct Setup {
    tiers: Vec<&'static str>,
    options: Options,
}

impl Setup {
    /// `tiers` is `None` for all of them, and may be in any order. The error is for the user.
    pub fn new(tiers: Option<&[String]>, settings: &[(String, String)]) -> Result<Setup, String> {
        let (mut names, mut options) = (tier_names(), default_options());
        if let Some(chosen) = tiers {
            if let Some(unknown) = chosen.iter().find(|name| *name != INTERPRETER && !names.contains(&name.as_str())) {
                return Err(if HAS_TIERS {
                    format!(
                        "unknown tier `{unknown}`; choose from: {}",
                        [&[INTERPRETER], &names[..]].concat().join(", ")
                    )
                } else {
                    format!("no tier `{unknown}` here: {WHY_NO_TIERS}")
                });
            }
            names.retain(|name| chosen.iter().any(|chosen| chosen == name));
        }
        settings.iter().try_for_each(|(key, value)| options.set(key, value))?;
        Ok(Setup { tiers: names, options })
    }

    /// A new engine with the standard library, but without the shell's globals.
    pub fn start(&self) -> Result<Engine, String> {
        self.start_with(self.policy())
    }

    /// A new instance of the policy that the option `policy` names.
    pub fn policy(&self) -> Box<dyn TieringPolicy> {
        Extensions::installed().make_policy(&self.options)
    }

    /// The names of its tiers, from lowest to highest.
    pub fn tiers(&self) -> &[&'static str] {
        &self.tiers
    }

    /// The same as [`Setup::start`], with any policy.
    pub fn start_with(&self, policy: Box<dyn TieringPolicy>) -> Result<Engine, String> {
        let tiers = all_tiers().into_iter().filter(|tier| self.tiers.contains(&tier.name())).collect();
        let mut engine = Engine::new(self.options.clone(), tiers, policy)
            .map_err(|error| format!("cannot reserve address space for the engine: {error}"))?;
        engine.enter(|vm| {
            gearbox_runtime::install(vm);
            gearbox_builtins::install(vm);
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            gearbox_regexp::install(vm);
        });
        Ok(engine)
    }
}

/// The command-line options that choose a [`Setup`].
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Engine options")]
pub struct EngineArgs {
    /// Any subset of baseline,midtier,optimizer, or `interpreter` for none [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub tiers: Option<Vec<String>>,
    /// A named set of tiers and options, such as v8-2017
    #[arg(long, value_name = "NAME", conflicts_with = "tiers")]
    pub pipeline: Option<String>,
    /// Sets any key of `gearbox options`
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub set: Vec<(String, String)>,
}

impl EngineArgs {
    /// The error is for the user.
    pub fn setup(&self) -> Result<Setup, String> {
        let EngineArgs { tiers, set, .. } = self.expanded()?;
        Setup::new(tiers.as_deref(), &set)
    }

    /// The same choice, with the pipeline spelled out as tiers and settings. The error is for the user.
    pub fn expanded(&self) -> Result<EngineArgs, String> {
        let Some(name) = &self.pipeline else { return Ok(self.clone()) };
        let pipeline = Pipeline::named(name)?;
        let tiers = Some(pipeline.tiers.iter().map(|tier| (*tier).to_owned()).collect());
        Ok(EngineArgs { tiers, pipeline: None, set: pipeline.settings().chain(self.set.clone()).collect() })
    }
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("expected KEY=VALUE")
}
