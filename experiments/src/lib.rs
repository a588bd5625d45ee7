//! A multi-tier JavaScript JIT workbench: the engine with its tiers, and the harness that measures them.

pub mod cli;
