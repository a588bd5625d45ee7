//! Declaring variables, and the rules on which declarations may share a name.

use oxc_ast::ast::{
    BindingIdentifier, BindingPattern, Declaration, ExportDefaultDeclarationKind, ModuleExportName,
    VariableDeclaration, VariableDeclarationKind,
};
use oxc_ast_visit::VisitJs;
use oxc_span::GetSpan;

use super::builder::Builder;
use super::*;
use crate::nesting::descend;
use crate::syntax::{element_patterns, is_primitive};

/// How the names in a pattern are declared.
#[derive(Clone, Copy)]
pub(super) struct Declaring {
    pub kind: VarKind,
    /// Where the variables have their values.
    pub initialized_at: u32,
    /// `None` for a `var` that is given no value.
    pub access: Option<Access>,
    pub primitive: bool,
}

impl Declaring {
    pub fn initialized(kind: VarKind, initialized_at: u32) -> Declaring {
        Declaring { kind, initialized_at, access: Some(Access::Initialize), primitive: false }
    }
}

impl<'a> Builder<'a> {
    pub fn add(&mut self, variable: Variable) -> VarId {
        let id = VarId(self.out.variables.len() as u32);
        self.out[variable.scope].variables.push(id);
        if variable.name != Name::ANONYMOUS {
            self.out.bindings.insert((variable.scope, variable.name), id);
        }
        self.out.variables.push(variable);
        id
    }

    pub fn add_variable(&mut self, scope: ScopeId, name: Name, kind: VarKind) -> VarId {
        let outside = match self.out[scope].kind {
            ScopeKind::Script => kind != VarKind::Hidden,
            ScopeKind::Eval => kind.is_var() && !self.out[scope].strict,
            _ => false,
        };
        self.add(Variable {
            name,
            kind,
            scope,
            storage: if outside { Storage::Outside } else { Storage::Register },
            initialized: 0..u32::MAX,
            needs_hole: false,
            used: false,
            captured: false,
            mutable: false,
            may_hold_object: !matches!(kind, VarKind::Var | VarKind::Let | VarKind::Const),
            defined: false,
            writes: SmallVec::new(),
            register: Cell::new(Reg::CALLEE),
            link: Cell::new(Link::Direct),
        })
    }

    fn redeclared(&mut self, name: Name, position: u32) {
        self.fail(position, format!("Identifier '{}' has already been declared", self.out[name]));
    }

    /// Declares a name in the current scope or, for a `var`, in the function's.
    pub fn declare(&mut self, name: Name, kind: VarKind, position: u32) -> VarId {
        let scope = if kind == VarKind::Var { self.enclosing.var_scope } else { self.scope };
        if scope != self.scope {
            self.enclosing.nested_vars.push((self.scope, name, position));
        }
        // A function's or `catch`'s body may not hide a parameter.
        if let Some(parent) = self.out[scope].parent.filter(|_| !kind.is_var())
            && (self.out[scope].kind == ScopeKind::Body || self.out[parent].kind == ScopeKind::Catch)
            && self.out[parent].function == self.out[scope].function
            && self.out.find(parent, name).is_some()
        {
            self.redeclared(name, position);
        }
        let Some(existing) = self.out.find(scope, name) else { return self.add_variable(scope, name, kind) };
        let old = self.out[existing].kind;
        let repeats_function = old == kind && kind == VarKind::BlockFunction { plain: true };
        if !(old.is_var() && kind.is_var() || repeats_function) {
            self.redeclared(name, position);
        } else if old == VarKind::Var && kind == VarKind::Function {
            self.out[existing].kind = kind;
        }
        existing
    }

    /// Declares an identifier, and leaves the reference that gives it its value in its `node_id`.
    pub fn declare_identifier(&mut self, identifier: &BindingIdentifier<'a>, how: Declaring) -> VarId {
        let (text, position) = (identifier.name.as_str(), identifier.span.start);
        self.check_binding_name(text, position);
        let name = self.intern(text);
        let variable = self.declare(name, how.kind, position);
        if how.kind != VarKind::Var {
            // A later `case` can be reached without passing the declaration.
            let end = self.case.filter(|&(scope, _)| scope == self.scope).map_or(u32::MAX, |(_, end)| end);
            self.out[variable].initialized = how.initialized_at..end;
        }
        if let Some(access) = how.access {
            identifier.node_id.set(self.reference(name, position, access, how.primitive).into());
        }
        variable
    }

    pub fn declare_pattern(&mut self, pattern: &BindingPattern<'a>, how: Declaring) {
        let inner = Declaring { primitive: false, ..how };
        descend(|| match pattern {
            BindingPattern::BindingIdentifier(identifier) => _ = self.declare_identifier(identifier, how),
            BindingPattern::AssignmentPattern(defaulted) => {
                self.declare_pattern(&defaulted.left, inner);
                self.visit_expression(&defaulted.right);
            }
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    self.visit_property_key(&property.key);
                    self.declare_pattern(&property.value, inner);
                }
                object.rest.iter().for_each(|rest| self.declare_pattern(&rest.argument, inner));
            }
            BindingPattern::ArrayPattern(array) => {
                element_patterns(array).for_each(|element| self.declare_pattern(element, inner));
            }
        });
    }

    /// Declares variables. In the head of `for`-`in` or `for`-`of`, they get their values at `loop_start`.
    pub fn variable_declaration(&mut self, declaration: &VariableDeclaration<'a>, loop_start: Option<u32>) {
        let kind = match declaration.kind {
            VariableDeclarationKind::Var => VarKind::Var,
            VariableDeclarationKind::Let => VarKind::Let,
            _ => VarKind::Const,
        };
        self.check_declaration(declaration);
        for declarator in &declaration.declarations {
            let initializer = declarator.init.as_ref();
            let access = match kind {
                VarKind::Var if loop_start.is_none() && initializer.is_none() => None,
                VarKind::Var if loop_start.is_some() || self.enclosing.loops > 0 => Some(Access::Write),
                VarKind::Var => Some(Access::Define),
                _ => Some(Access::Initialize),
            };
            // In `const f = () => f()`, nothing runs between making the closure and storing it.
            let closure = initializer.filter(|value| value.is_function() && declarator.id.is_binding_identifier());
            let initialized_at = loop_start.or(closure.map(|value| value.span().start)).unwrap_or(declarator.span.end);
            let primitive = loop_start.is_none() && initializer.is_none_or(is_primitive);
            self.declare_pattern(&declarator.id, Declaring { kind, initialized_at, access, primitive });
            initializer.inspect(|value| self.visit_expression(value));
        }
    }

    /// Whether a `var` of this name, declared in `from`, would pass a binding that forbids it on its way out.
    fn blocks_var(&self, from: ScopeId, name: Name) -> bool {
        let top = self.enclosing.var_scope;
        let leaves_eval = self.out[top].kind == ScopeKind::Eval && !self.out[top].strict;
        let last = if leaves_eval { self.out.eval_target.unwrap_or(ScopeId(0)) } else { top };
        let mut scopes = self.out.chain(from).take_while(|&scope| self.out[scope].depth >= self.out[last].depth);
        scopes.any(|scope| {
            self.out.find(scope, name).is_some_and(|found| match self.out[found].kind {
                VarKind::Caught | VarKind::FunctionName => false,
                kind => !kind.is_var() || self.out[scope].kind == ScopeKind::Parameters,
            })
        })
    }

    /// Applies the rules that need all the declarations of a function.
    pub fn finish_var_scope(&mut self) {
        let top = self.enclosing.var_scope;
        let mut vars = std::mem::take(&mut self.enclosing.nested_vars);
        if self.out[top].kind == ScopeKind::Eval {
            let outside = self.out[top].variables.iter().filter(|&&id| self.out[id].storage == Storage::Outside);
            vars.extend(outside.map(|&id| (top, self.out[id].name, 0)));
        }
        if let Some(&(_, name, position)) = vars.iter().find(|&&(scope, name, _)| self.blocks_var(scope, name)) {
            self.redeclared(name, position);
        }
        for function in std::mem::take(&mut self.enclosing.block_functions) {
            self.hoist_out_of_block(function);
        }
    }

    /// Gives a function in a sloppy block a `var` as well, where one could have been declared (Annex B).
    fn hoist_out_of_block(&mut self, function: FnId) {
        let Variable { name, scope: block, .. } = self.out[self.out[function].binding.expect("it is a declaration")];
        let top = self.enclosing.var_scope;
        let parameters = self.out[self.enclosing.function].scope;
        let is_parameter = self.out.find(parameters, name).is_some_and(|id| self.out[id].kind == VarKind::Parameter);
        let is_arguments = name == Name::ARGUMENTS
            && self.enclosing.function != FnId::TOP
            && self.enclosing.receiver.scope == parameters;
        if is_parameter || self.blocks_var(self.out[block].parent.unwrap_or(top), name) {
            return;
        }
        if is_arguments {
            self.use_arguments(ArgumentsUse::Escapes);
        }
        let kind = if is_arguments { VarKind::Var } else { VarKind::HoistedFromBlock };
        let outer = self.out.find(top, name).unwrap_or_else(|| self.add_variable(top, name, kind));
        (self.out[outer].mutable, self.out[outer].may_hold_object) = (true, true);
        self.out[function].outer_binding = Some(outer);
    }

    /// Puts what a module exports into its context.
    pub fn capture_exports(&mut self, program: &Program<'a>) {
        let mut exported = Vec::new();
        for statement in &program.body {
            match statement {
                Statement::ExportDeclaration(export) => {
                    exported.extend(declared_names(&export.declaration).iter().map(|id| (id.name.as_str(), id.span)));
                }
                Statement::ExportNamedDeclaration(export) => {
                    let locals = export.specifiers.iter().map(|specifier| &specifier.local);
                    exported.extend(locals.map(|local: &ModuleExportName| (local.name().as_str(), local.span())));
                }
                Statement::ExportDefaultDeclaration(export) => {
                    exported.push((default_export_name(&export.declaration), export.span));
                }
                _ => {}
            }
        }
        for (text, span) in exported {
            let name = self.intern(text);
            let Some(id) = self.out.find(self.scope, name) else {
                return self.fail(span.start, format!("Export '{text}' is not defined in module"));
            };
            let variable = &mut self.out[id];
            variable.captured = true;
            variable.needs_hole |= variable.initialized.start > 0;
        }
    }
}

/// The identifiers that a declaration binds.
pub(crate) fn declared_names<'d, 'a>(declaration: &'d Declaration<'a>) -> Vec<&'d BindingIdentifier<'a>> {
    match declaration {
        Declaration::VariableDeclaration(variables) => {
            variables.declarations.iter().flat_map(|declarator| declarator.id.get_binding_identifiers()).collect()
        }
        _ => declaration.id().into_iter().collect(),
    }
}

/// The name of the variable that holds a module's default export.
pub(crate) fn default_export_name<'a>(declaration: &ExportDefaultDeclarationKind<'a>) -> &'a str {
    let identifier = match declaration {
        ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.as_ref(),
        ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
        _ => None,
    };
    identifier.map_or(Name::KNOWN[Name::DEFAULT_EXPORT.0 as usize], |identifier| identifier.name.as_str())
}
