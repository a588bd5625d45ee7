//! Compiles JavaScript source to bytecode.
//!
//! A source is parsed by oxc and walked once, to find its early errors and where each variable lives (`scopes`). Each
//! function is turned into bytecode only when it is first called (`codegen`), so the syntax tree stays alive for as
//! long as any of its functions does (`unit`), except that older `eval` code is parsed again (`reparse`).

#![forbid(unsafe_code)]

mod codegen;
mod library;
mod module;
mod nesting;
pub mod outline;
mod reparse;
mod scopes;
mod syntax;
mod unit;

pub use library::{LibraryFunction, library_functions};
pub use module::{Export, ExportSource, Import, ImportedName, Module, ModuleRequest};
pub use reparse::RecentTrees;
pub use unit::{compile_direct_eval, compile_dynamic_function, compile_indirect_eval, compile_script, origin};
