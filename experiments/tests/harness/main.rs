//! The experiment harness, through its command line.

mod config;
mod conventions;
mod decisions;
mod profile;
mod report;
mod running;
mod simulated;
mod studies;
mod support;
