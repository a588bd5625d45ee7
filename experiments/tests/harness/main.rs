//! The experiment harness, through its command line.

mod config;
mod report;
mod simulated;
mod support;
