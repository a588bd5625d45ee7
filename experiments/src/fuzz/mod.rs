//! Differential testing: every choice of tiers and options must print what the interpreter prints.

mod bisect;
mod campaign;
mod coverage;
mod generate;
mod grammar;
mod runner;
mod shrink;
mod variant;

pub use bisect::bisect;
pub use campaign::Campaign;
pub use generate::Generator;
pub use runner::{Runner, Script, WORKER_COMMAND, serve};
pub use variant::Variant;
