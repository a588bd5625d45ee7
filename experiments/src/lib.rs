//! A multi-tier JavaScript JIT workbench: the engine with its tiers, and the harness that measures them.

#![forbid(unsafe_code)]

pub mod cli;
pub mod config;
pub mod embed;
pub mod engine;
pub mod extend;
pub mod fuzz;
mod inspect;
pub mod plots;
pub mod report;
pub mod running;
pub mod samples;
pub mod statistics;
mod text;
pub mod worker;
