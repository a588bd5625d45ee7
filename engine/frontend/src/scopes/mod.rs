//! Scope analysis: which variable each name means, where that variable lives, and what can be assumed about it.
//!
//! One walk over the tree (`walk`, `functions`, `classes`) records scopes, declarations and references, and reports
//! early errors. `resolve` then matches references to variables and lays out the contexts. What a node needs later is
//! found through a number left in its `node_id`.
//!
//! `this`, `new.target`, home objects, private names and `with` objects are variables like any other, under names
//! that no program can write.

mod builder;
mod classes;
mod declarations;
mod early_errors;
mod functions;
mod resolve;
mod walk;

use std::cell::Cell;

use gearbox_bytecode::{FunctionKind, Reg};
use oxc_ast::ast::{Class, Expression, FormalParameters, Program, Statement};
use oxc_span::Span;
use oxc_syntax::node::NodeId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use builder::{Goal, analyze};
pub(crate) use declarations::{declared_names, default_export_name};

/// The parser numbers nodes below this, so a node without a note reads as zero.
const FIRST_NOTE: usize = 1 << 31;

macro_rules! tables {
    ($($id:ident in $table:ident: $item:ty;)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
        pub(crate) struct $id(pub u32);

        impl<'a> std::ops::Index<$id> for Analysis<'a> {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }

        impl<'a> std::ops::IndexMut<$id> for Analysis<'a> {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.0 as usize]
            }
        }

        impl From<&Cell<NodeId>> for $id {
            fn from(note: &Cell<NodeId>) -> $id {
                $id(note.get().index().saturating_sub(FIRST_NOTE) as u32)
            }
        }

        impl From<$id> for NodeId {
            fn from(id: $id) -> NodeId {
                NodeId::new(FIRST_NOTE + id.0 as usize)
            }
        }
    )*};
}

tables! {
    Name in names: &'a str;
    ScopeId in scopes: Scope;
    VarId in variables: Variable;
    RefId in references: Reference;
    FnId in functions: FunctionInfo<'a>;
    ClassId in classes: ClassInfo;
    SiteId in eval_sites: EvalSite;
}

macro_rules! known_names {
    ($($constant:ident = $index:literal $text:literal,)*) => {
        impl Name {
            $(pub const $constant: Name = Name($index);)*
            const KNOWN: &[&str] = &[$($text),*];
        }
    };
}

known_names! {
    ANONYMOUS = 0 "<anonymous>",
    THIS = 1 "this",
    NEW_TARGET = 2 "new.target",
    CONSTRUCTOR = 3 "<constructor>",
    HOME = 4 "<home>",
    STATIC_HOME = 5 "<static home>",
    FIELDS = 6 "<fields>",
    BRAND = 7 "<brand>",
    STATIC_BRAND = 8 "<static brand>",
    DEFAULT_EXPORT = 9 "*default*",
    ARGUMENTS = 10 "arguments",
}

impl Name {
    /// The variable with the private name that marks the objects that have a class's private methods.
    pub fn brand(is_static: bool) -> Name {
        if is_static { Name::STATIC_BRAND } else { Name::BRAND }
    }
}

impl FnId {
    /// The script, module or `eval` code itself.
    pub const TOP: FnId = FnId(0);
    /// Owns the scopes around direct `eval` code.
    pub const OUTSIDE: FnId = FnId(u32::MAX);
}

impl ScopeId {
    /// The scope of a node that has one only if it declares something.
    pub fn if_any(note: &Cell<NodeId>) -> Option<ScopeId> {
        Some(ScopeId::from(note)).filter(|scope| scope.0 != 0)
    }
}

/// Everything that is known about one source.
#[derive(Default)]
pub(crate) struct Analysis<'a> {
    names: Vec<&'a str>,
    scopes: Vec<Scope>,
    variables: Vec<Variable>,
    references: Vec<Reference>,
    functions: Vec<FunctionInfo<'a>>,
    classes: Vec<ClassInfo>,
    eval_sites: Vec<EvalSite>,
    bindings: FxHashMap<(ScopeId, Name), VarId>,
    /// The scope that takes the `var`s of sloppy `eval` code, unless they are global.
    pub eval_target: Option<ScopeId>,
}

impl Analysis<'_> {
    /// The variable of this name in exactly this scope.
    pub fn find(&self, scope: ScopeId, name: Name) -> Option<VarId> {
        self.bindings.get(&(scope, name)).copied()
    }

    /// A scope and those around it, innermost first.
    pub fn chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> + '_ {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// The scopes whose objects may bind a reference's name at run time, innermost first.
    pub fn dynamic_scopes(&self, reference: RefId) -> impl Iterator<Item = ScopeId> + '_ {
        let Reference { scope, variable, .. } = self[reference];
        let limit = variable.map_or(0, |variable| {
            // What `eval` declares in a function hides the function's own name.
            self[self[variable].scope].depth + u32::from(self[variable].kind != VarKind::FunctionName)
        });
        std::iter::successors(self[scope].dynamic, |&scope| self[self[scope].parent?].dynamic)
            .take_while(move |&scope| self[scope].depth >= limit)
    }

    /// The variable of the function's parameters that a `var` of its separate body scope starts as a copy of.
    pub fn shadowed_parameter(&self, variable: VarId) -> Option<VarId> {
        let Variable { scope, name, kind: VarKind::Var, .. } = self[variable] else { return None };
        self.find(self[scope].parent?, name).filter(|&outer| self[outer].kind != VarKind::FunctionName)
    }
}

#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub(crate) enum ScopeKind {
    Script,
    Module,
    Eval,
    /// A function's parameters together with its body.
    Function,
    /// Parameters that contain expressions, which must not see the variables of the `Body`.
    Parameters,
    Body,
    Catch,
    With,
    #[default]
    Block,
}

/// What a function does with its `arguments`.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord, Debug, Default)]
pub(crate) enum ArgumentsUse {
    #[default]
    None,
    /// Reads only its `length`.
    Counts,
    Reads,
    Escapes,
}

#[derive(Clone, Default)]
pub(crate) struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub function: FnId,
    pub depth: u32,
    pub start: u32,
    pub strict: bool,
    pub variables: Vec<VarId>,
    /// The function declarations that are created on entry.
    pub hoisted: Vec<FnId>,
    /// The variable with a `with` statement's object, or with what `eval` has declared here.
    pub object: Option<VarId>,
    /// The nearest scope, from this one out, that has an `object`.
    pub dynamic: Option<ScopeId>,
    /// Whether a direct `eval` can see this scope.
    pub sees_eval: bool,
    /// For a `for` loop, whether what runs before its first iteration makes closures.
    pub head_has_closures: bool,
    pub arguments: ArgumentsUse,
    pub has_context: bool,
    /// How many scopes, from this one out, have a context.
    pub context_depth: u32,
    pub slots: u32,
    /// How many of the slots, the first ones, start as the hole.
    pub holes: u32,
    /// How many variables of the function are in registers here.
    registers: u32,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum VarKind {
    Var,
    Parameter,
    /// A function declaration at the top of a function or script.
    Function,
    /// A `var` that exists only because a block has a function of that name.
    HoistedFromBlock,
    /// A function declaration in a block or module. Sloppy code may repeat a `plain` one.
    BlockFunction {
        plain: bool,
    },
    Let,
    Const,
    /// A `catch` parameter that is a plain name.
    Caught,
    /// The name of a function expression, seen from inside.
    FunctionName,
    Import,
    Hidden,
    Private(Private),
}

impl VarKind {
    /// Whether another `var` of the same name means the same variable.
    pub fn is_var(self) -> bool {
        matches!(self, VarKind::Var | VarKind::Parameter | VarKind::Function | VarKind::HoistedFromBlock)
    }

    pub fn is_assignable(self) -> bool {
        self.is_var() || matches!(self, VarKind::BlockFunction { .. } | VarKind::Let | VarKind::Caught)
    }
}

/// What a `#name` stands for.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Private {
    /// The variable holds the private name.
    Field,
    /// The variable holds the method.
    Method { is_static: bool },
    /// The variable holds the getter, and the next one the setter.
    Accessor { is_static: bool, gets: bool, sets: bool },
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Storage {
    Register,
    Slot(u32),
    /// A global, or a `var` of sloppy `eval` code. References look past it.
    Outside,
}

/// How an import is read. It has two slots.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Link {
    /// The first holds the exporting module's context, and this is the slot there.
    Indirect(u32),
    /// The second holds the value, which can no longer change.
    Direct,
}

#[derive(Clone)]
pub(crate) struct Variable {
    pub name: Name,
    pub kind: VarKind,
    pub scope: ScopeId,
    pub storage: Storage,
    /// Code in this range of the source runs only after the variable is initialized.
    pub initialized: std::ops::Range<u32>,
    /// Whether some use must check for the hole.
    pub needs_hole: bool,
    pub used: bool,
    pub captured: bool,
    /// Whether the variable may get a second value.
    pub mutable: bool,
    pub may_hold_object: bool,
    defined: bool,
    /// Where its own function assigns it, in rising order.
    writes: SmallVec<u32, 4>,
    /// Set by the code generator when it enters the scope.
    pub register: Cell<Reg>,
    /// Set by the module linker.
    pub link: Cell<Link>,
}

impl Variable {
    /// Whether the function that owns the variable assigns it anywhere in `span`.
    pub fn is_written_in(&self, span: Span) -> bool {
        self.writes.get(self.writes.partition_point(|&at| at < span.start)).is_some_and(|&at| at < span.end)
    }

    /// Notes that a declaration gives the variable a value.
    fn define(&mut self) {
        self.mutable |= std::mem::replace(&mut self.defined, true);
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Access {
    Read,
    Write,
    /// The initializer of a `var`, outside any loop.
    Define,
    /// The declaration of anything but a `var`.
    Initialize,
}

#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub name: Name,
    pub scope: ScopeId,
    pub position: u32,
    pub access: Access,
    /// Whether what is written is known not to be an object.
    writes_primitive: bool,
    /// `None` for a global.
    pub variable: Option<VarId>,
    /// Whether the variable may still be the hole here.
    pub needs_check: bool,
}

/// What `this`, `super`, `new.target` and `arguments` mean in a piece of code.
#[derive(Clone, Copy)]
pub(crate) struct Receiver {
    pub kind: ReceiverKind,
    /// The scope of the nearest function that is not an arrow.
    pub scope: ScopeId,
    /// The variable with the home object.
    pub home: Option<(ScopeId, Name)>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum ReceiverKind {
    TopLevel,
    Function,
    DerivedConstructor,
    /// A field's initializer or a static block.
    Initializer,
}

/// The code of a function.
#[derive(Clone, Copy)]
pub(crate) enum Code<'a> {
    Program(&'a Program<'a>),
    Statements(&'a [Statement<'a>]),
    Expression(&'a Expression<'a>),
    DefaultConstructor,
    /// What a class does to each instance, or with `is_static` to itself.
    Initializer {
        class: &'a Class<'a>,
        is_static: bool,
    },
}

pub(crate) struct FunctionInfo<'a> {
    pub code: Code<'a>,
    pub parameters: Option<&'a FormalParameters<'a>>,
    pub kind: FunctionKind,
    pub span: Span,
    pub scope: ScopeId,
    /// The scope of the body: `scope`, or the one inside it.
    pub body_scope: ScopeId,
    pub receiver: Receiver,
    /// No closure of this function exists before execution has reached this place in the source.
    created_at: u32,
    pub awaits: bool,
    /// For a declaration, the variable that it initializes.
    pub binding: Option<VarId>,
    /// For a declaration in a sloppy block, the `var` that also gets the function.
    pub outer_binding: Option<VarId>,
    pub arguments: Option<VarId>,
    pub maps_arguments: bool,
    /// For a constructor, its class.
    pub class: Option<ClassId>,
}

impl FunctionInfo<'_> {
    /// Whether the body can be suspended.
    pub fn is_coroutine(&self) -> bool {
        self.awaits || matches!(self.kind, FunctionKind::Generator | FunctionKind::AsyncGenerator)
    }
}

#[derive(Default)]
pub(crate) struct ClassInfo {
    pub scope: ScopeId,
    /// The class's name, seen from inside.
    pub binding: Option<VarId>,
    pub constructor: FnId,
    pub instance_initializer: Option<FnId>,
    pub static_initializer: Option<FnId>,
    pub instance_fields: u32,
    /// Whether the fields' values need no scope of their own, so that the constructor can evaluate them itself.
    pub has_simple_fields: bool,
}

/// A place where `eval` may be called directly.
#[derive(Clone, Copy)]
pub(crate) struct EvalSite {
    pub scope: ScopeId,
    pub receiver: Receiver,
}
