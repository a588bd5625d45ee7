//! What both optimizing tiers of gearbox share.
//!
//! The builder turns bytecode and feedback into a [`Graph`] of [`Op`]s. That is the only step that reads the heap and the
//! only one that knows what JavaScript means, so the graph is the immutable snapshot that a compiler thread works on.
//! A tier's [`Pipeline`] then improves the graph in its own way, registers are allocated, and each operation gets its
//! machine code. A [`Runner`] times, switches and checks every pass.

#![forbid(unsafe_code)]

mod allocate;
mod allocation;
mod branches;
mod build;
mod dead_code;
mod dominators;
mod effects;
mod emit;
pub mod fold;
mod graph;
mod names;
mod op;
mod phis;
mod pipeline;
mod print;
mod runner;
mod types;
mod verify;

use allocate::allocate_registers;
use allocation::{Allocation, Loc, Step, Wanted};
pub use branches::{fold_branches, join_blocks, remove_unreachable_blocks};
pub use build::Inlining;
pub use dead_code::{remove_dead_code, remove_dead_code_but_loop_states};
pub use dominators::Dominators;
pub use effects::{Aliases, Placement};
pub use graph::{Block, BlockId, FrameState, Graph, Hoisting, Node, NodeId, StateId};
pub use names::OPERATION_NAMES;
pub use op::{Callee, Condition, Conversion, Field, FloatFn, IntFn, Op, Overflow, ShapeSet, VectorOp, Width};
pub use phis::unbox_phis;
pub use pipeline::{AddedPass, OptimizingTier, Pipeline, Stage};
pub use runner::{Pass, Runner, Verify};
pub use types::{Repr, Type};
