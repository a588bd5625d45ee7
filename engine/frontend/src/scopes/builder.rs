//! The state of the walk, and its start and end.

use gearbox_bytecode::FunctionKind;
use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_ast_visit::VisitJs;
use oxc_span::GetSpan;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::*;

/// Contexts are reached by a 16-bit depth, and several steps take time in proportion to the depth.
const MAX_SCOPE_DEPTH: u32 = 10_000;

/// What a source is compiled as.
#[derive(Clone, Copy)]
pub(crate) enum Goal<'o> {
    Script,
    /// A script that is strict throughout, inside a context whose constants have these names.
    Builtin(&'o [&'o str]),
    Module,
    IndirectEval,
    DirectEval(&'o Analysis<'o>, SiteId),
}

/// An early error and its offset.
pub(crate) type Fault = (String, u32);

/// What the walk knows about the function that it is in.
pub(super) struct Enclosing<'a> {
    pub function: FnId,
    pub receiver: Receiver,
    pub var_scope: ScopeId,
    pub in_parameters: bool,
    pub loops: u32,
    pub switches: u32,
    /// The labels around this point, and whether each labels a loop.
    pub labels: FxHashMap<&'a str, bool>,
    /// The `var`s declared in blocks, which no block on the way out may declare too.
    pub nested_vars: Vec<(ScopeId, Name, u32)>,
    /// The sloppy function declarations in blocks.
    pub block_functions: Vec<FnId>,
}

impl Enclosing<'_> {
    pub fn new(function: FnId, receiver: Receiver, var_scope: ScopeId) -> Self {
        Enclosing {
            function,
            receiver,
            var_scope,
            in_parameters: false,
            loops: 0,
            switches: 0,
            labels: FxHashMap::default(),
            nested_vars: Vec::new(),
            block_functions: Vec::new(),
        }
    }
}

pub(super) struct Builder<'a> {
    pub out: Analysis<'a>,
    pub allocator: &'a Allocator,
    pub text: &'a str,
    pub is_module: bool,
    pub scope: ScopeId,
    pub enclosing: Enclosing<'a>,
    /// The end of the `switch` case that the walk is in, and the scope of its `switch`.
    pub case: Option<(ScopeId, u32)>,
    interned: FxHashMap<&'a str, Name>,
    fault: Option<Fault>,
}

/// Analyzes a parsed source.
pub(crate) fn analyze<'a>(
    program: &'a Program<'a>,
    allocator: &'a Allocator,
    goal: Goal,
) -> Result<Analysis<'a>, Fault> {
    let receiver = Receiver { kind: ReceiverKind::TopLevel, scope: ScopeId(0), home: None };
    // What hand-written code needs. Minified code needs a few times more.
    let one_per = |bytes: usize| program.source_text.len() / bytes;
    let mut builder = Builder {
        out: Analysis {
            scopes: Vec::with_capacity(one_per(256)),
            variables: Vec::with_capacity(one_per(128)),
            references: Vec::with_capacity(one_per(32)),
            bindings: FxHashMap::with_capacity_and_hasher(one_per(128), FxBuildHasher),
            ..Analysis::default()
        },
        allocator,
        text: program.source_text,
        is_module: matches!(goal, Goal::Module),
        scope: ScopeId(0),
        enclosing: Enclosing::new(FnId::TOP, receiver, ScopeId(0)),
        case: None,
        interned: FxHashMap::with_capacity_and_hasher(Name::KNOWN.len() + one_per(256), FxBuildHasher),
        fault: None,
    };
    for name in Name::KNOWN {
        builder.intern(name);
    }
    match goal {
        Goal::DirectEval(outer, site) => builder.copy_surroundings(outer, outer[site]),
        Goal::Builtin(constants) if !constants.is_empty() => builder.surround_with(constants),
        _ => {}
    }
    builder.program(program, goal);
    match builder.fault {
        Some(fault) => Err(fault),
        None => Ok(builder.out.resolved()),
    }
}

impl<'a> Builder<'a> {
    fn program(&mut self, program: &'a Program<'a>, goal: Goal) {
        let scope = self.push_scope(
            match goal {
                Goal::Script | Goal::Builtin(_) => ScopeKind::Script,
                Goal::Module => ScopeKind::Module,
                Goal::IndirectEval | Goal::DirectEval(..) => ScopeKind::Eval,
            },
            0,
        );
        self.out[scope].strict |= matches!(goal, Goal::Builtin(_) | Goal::Module) || program.has_use_strict_directive();
        self.enclosing.var_scope = scope;
        if !matches!(goal, Goal::DirectEval(..)) {
            self.enclosing.receiver.scope = scope;
        }
        let info = self.function_info(Code::Program(program), FunctionKind::Method, program.span);
        self.out.functions.push(info);
        self.visit_directives(&program.directives);
        self.statements(&program.body);
        self.finish_var_scope();
        if self.is_module {
            self.capture_exports(program);
        }
    }

    fn surround_with(&mut self, constants: &[&str]) {
        self.out.scopes.push(Scope {
            function: FnId::OUTSIDE,
            has_context: true,
            context_depth: 1,
            ..Scope::default()
        });
        for (slot, text) in (0..).zip(constants) {
            let name = self.intern(self.allocator.alloc_str(text));
            let kind = if text.starts_with('#') { VarKind::Private(Private::Field) } else { VarKind::Const };
            let variable = self.add_variable(self.scope, name, kind);
            (self.out[variable].storage, self.out[variable].may_hold_object) = (Storage::Slot(slot), true);
        }
    }

    /// Copies the scopes around a direct `eval`, so that each gets its depth as its number.
    fn copy_surroundings(&mut self, outer: &Analysis, site: EvalSite) {
        let copy_of = |scope: ScopeId| ScopeId(outer[scope].depth);
        let chain: Vec<_> = outer.chain(site.scope).collect();
        for original in chain.into_iter().rev().map(|scope| &outer[scope]) {
            self.scope = ScopeId(original.depth);
            self.out.scopes.push(Scope {
                parent: original.parent.map(copy_of),
                function: FnId::OUTSIDE,
                variables: Vec::new(),
                hoisted: Vec::new(),
                object: None,
                dynamic: None,
                ..*original
            });
            for &id in original.variables.iter().filter(|&&id| outer[id].storage != Storage::Outside) {
                let name = self.intern(self.allocator.alloc_str(outer[outer[id].name]));
                let initialized = if outer[id].needs_hole { 0..0 } else { 0..u32::MAX };
                let copy = self.add(Variable { name, scope: self.scope, initialized, ..outer[id].clone() });
                if original.object == Some(id) {
                    self.out[self.scope].object = Some(copy);
                }
            }
            if matches!(original.kind, ScopeKind::Function | ScopeKind::Parameters | ScopeKind::Body) {
                self.out.eval_target = Some(self.scope);
            }
        }
        let Receiver { kind, scope, home } = site.receiver;
        let home = home.map(|(scope, name)| (copy_of(scope), name));
        self.enclosing.receiver = Receiver { kind, scope: copy_of(scope), home };
    }

    pub fn fail(&mut self, offset: u32, message: impl Into<String>) {
        self.fault.get_or_insert_with(|| (message.into(), offset));
    }

    pub fn has_failed(&self) -> bool {
        self.fault.is_some()
    }

    pub fn is_top_level_statement(&self, span: Span) -> bool {
        let Code::Program(program) = self.out[FnId::TOP].code else { return false };
        program.body.binary_search_by_key(&span.start, |statement| statement.span().start).is_ok()
    }

    pub fn strict(&self) -> bool {
        self.out[self.scope].strict
    }

    pub fn intern(&mut self, text: &'a str) -> Name {
        *self.interned.entry(text).or_insert_with(|| {
            self.out.names.push(text);
            Name(self.out.names.len() as u32 - 1)
        })
    }

    pub fn push_scope(&mut self, kind: ScopeKind, start: u32) -> ScopeId {
        let parent = (!self.out.scopes.is_empty()).then_some(self.scope);
        let (depth, strict) = parent.map_or((0, false), |parent| (self.out[parent].depth + 1, self.out[parent].strict));
        if depth > MAX_SCOPE_DEPTH {
            self.fail(start, "Functions and blocks are nested too deeply");
        }
        let function = self.enclosing.function;
        self.scope = ScopeId(self.out.scopes.len() as u32);
        self.out.scopes.push(Scope { kind, parent, function, depth, start, strict, ..Scope::default() });
        self.scope
    }

    /// Walks something in a new scope, whose number is left in `note`.
    pub fn in_scope(&mut self, kind: ScopeKind, start: u32, note: &Cell<NodeId>, walk: impl FnOnce(&mut Self)) {
        let outer = self.scope;
        note.set(self.push_scope(kind, start).into());
        walk(self);
        self.scope = outer;
    }

    /// Records a use of a name in the current scope.
    pub fn reference(&mut self, name: Name, position: u32, access: Access, writes_primitive: bool) -> RefId {
        let scope = self.scope;
        let reference =
            Reference { name, scope, position, access, writes_primitive, variable: None, needs_check: false };
        self.out.references.push(reference);
        RefId(self.out.references.len() as u32 - 1)
    }

    /// Notes a use of a hidden variable, which its first use declares.
    pub fn touch(&mut self, scope: ScopeId, name: Name) -> VarId {
        let variable = self.out.find(scope, name).unwrap_or_else(|| self.add_variable(scope, name, VarKind::Hidden));
        self.out[variable].captured |= self.out[scope].function != self.enclosing.function;
        variable
    }

    pub fn touch_this(&mut self) {
        let Receiver { kind, scope, .. } = self.enclosing.receiver;
        let this = self.touch(scope, Name::THIS);
        self.out[this].needs_hole = kind == ReceiverKind::DerivedConstructor;
    }

    /// Notes what `super.name` uses.
    pub fn touch_home(&mut self) {
        if let Some((scope, name)) = self.enclosing.receiver.home {
            self.touch(scope, name);
        }
        self.touch_this();
    }

    /// Notes what `super()` uses.
    pub fn touch_constructor(&mut self) {
        self.touch(self.enclosing.receiver.scope, Name::NEW_TARGET);
        self.touch(self.enclosing.receiver.scope, Name::CONSTRUCTOR);
        self.touch_this();
    }

    pub fn use_arguments(&mut self, how: ArgumentsUse) {
        let known = &mut self.out[self.enclosing.receiver.scope].arguments;
        *known = how.max(*known);
    }

    /// Keeps everything in reach for code that `eval` may run here.
    pub fn eval_site(&mut self) -> SiteId {
        let receiver = self.enclosing.receiver;
        self.touch_home();
        self.use_arguments(ArgumentsUse::Escapes);
        match receiver.kind {
            ReceiverKind::TopLevel => {}
            ReceiverKind::DerivedConstructor => self.touch_constructor(),
            _ => _ = self.touch(receiver.scope, Name::NEW_TARGET),
        }
        let target = self.enclosing.var_scope;
        if !self.strict() && self.enclosing.function != FnId::TOP && self.out[target].object.is_none() {
            self.out[target].object = Some(self.add_variable(target, Name::ANONYMOUS, VarKind::Hidden));
        }
        let mut next = Some(self.scope);
        while let Some(scope) = next.filter(|&scope| !self.out[scope].sees_eval) {
            self.out[scope].sees_eval = true;
            next = self.out[scope].parent;
        }
        self.out.eval_sites.push(EvalSite { scope: self.scope, receiver });
        SiteId(self.out.eval_sites.len() as u32 - 1)
    }
}
