//! The register bytecode that every gearbox executor runs. This crate knows no heap.
//!
//! [`Instruction`] is the one table: operand visitors, liveness and the printer are generated from it.

#![forbid(unsafe_code)]

mod bytecode;
mod flow;
mod instruction;
mod operand;
mod operator;
mod print;
mod register_set;
mod runtime_fn;
mod source;
mod template;
mod verify;

pub use bytecode::{Bytecode, Constant, Handler, SiteCounts, SwitchTable, Text};
pub use flow::{Flow, Loop};
pub use instruction::{Binary, Instruction, Rhs};
pub use operand::{
    ArraySite, CallSite, ConstantId, ElementSite, FunctionId, GlobalSite, ObjectSite, Operand, Pc, PropertySite, Reg,
    RegList, TableId,
};
pub use operator::{BinaryOp, Comparison, Oddball, Predicate, UnaryOp};
pub use register_set::RegisterSet;
pub use runtime_fn::{Resume, RuntimeFn};
pub use source::{Position, Source, Span, SyntaxError};
pub use template::{CompiledFunction, FunctionKind, FunctionTemplate, LazyBody};
