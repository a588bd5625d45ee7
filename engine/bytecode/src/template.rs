//! A function as the frontend hands it over: described, but not compiled until it is first called.

use std::rc::Rc;
use std::sync::Arc;

use crate::{Bytecode, Source, Span, SyntaxError, Text};

/// What sort of function object a template makes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FunctionKind {
    /// `function`: a constructor, with a writable `prototype`.
    Normal,
    /// An arrow, method, accessor, script or anything else that is only ever called.
    Method,
    /// A class without `extends`. The class definition gives it its `prototype`, and its own bytecode refuses a call.
    BaseConstructor,
    /// A class with `extends`. It starts with the hole for `this`.
    DerivedConstructor,
    Generator,
    Async,
    AsyncGenerator,
}

impl FunctionKind {
    pub const fn is_constructor(self) -> bool {
        matches!(self, FunctionKind::Normal | FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor)
    }
}

/// What is known about a function without compiling it.
pub struct FunctionTemplate {
    /// The value of its `name` property.
    pub name: Text,
    /// For an anonymous function assigned to a path such as `A.prototype.b`, that path. Stats and stack traces show it.
    pub assigned_path: Option<Span>,
    /// The value of its `length` property.
    pub length: u32,
    pub kind: FunctionKind,
    pub strict: bool,
    pub source: Arc<Source>,
    /// What `toString` returns.
    pub span: Span,
    pub body: Box<dyn LazyBody>,
}

impl FunctionTemplate {
    /// The name for people: its own, the path that it was assigned to, or nothing.
    pub fn display_name(&self) -> String {
        self.assigned_path.map_or_else(|| self.name.to_string(), |path| self.source.slice(path).to_owned())
    }
}

/// Whatever the frontend keeps so that it can compile a function later.
pub trait LazyBody: std::any::Any {
    /// Early errors have been reported already, so this fails only past a limit such as the size of a frame.
    fn compile(&self) -> Result<CompiledFunction, SyntaxError>;
}

/// A function's bytecode and the functions that its `NewClosure` instructions refer to.
#[derive(Clone)]
pub struct CompiledFunction {
    pub bytecode: Arc<Bytecode>,
    pub children: Vec<Rc<FunctionTemplate>>,
}
