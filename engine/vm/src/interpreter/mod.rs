//! The interpreter: plain Rust that shares no machine code with the tiers.
//!
//! [`dispatch`] is the loop, with the fast path of each instruction. [`generic`] does any instruction in full and records
//! its feedback; every tier falls back on it.

mod dispatch;
mod elements;
pub(crate) mod generic;

pub(crate) use dispatch::{Start, run};
