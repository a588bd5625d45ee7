//! The walk over functions.

use gearbox_bytecode::FunctionKind;
use oxc_ast::ast::{ArrowFunctionExpression, Function, FunctionBody};
use oxc_ast_visit::VisitJs;

use super::builder::{Builder, Enclosing};
use super::declarations::Declaring;
use super::*;
use crate::syntax::{are_simple, have_expressions};

/// A function of any form, as the walk needs it.
pub(super) struct Definition<'a> {
    pub code: Code<'a>,
    pub parameters: Option<&'a FormalParameters<'a>>,
    /// Only for its directives.
    pub body: Option<&'a FunctionBody<'a>>,
    pub kind: FunctionKind,
    pub span: Span,
    pub created_at: u32,
    /// `None` for an arrow.
    pub receiver: Option<ReceiverKind>,
    pub home: Option<(ScopeId, Name)>,
}

impl<'a> Definition<'a> {
    /// A function without parameters that a class makes for itself.
    pub fn implicit(code: Code<'a>, span: Span, created_at: u32, home: (ScopeId, Name)) -> Self {
        let (kind, receiver) = (FunctionKind::Method, Some(ReceiverKind::Initializer));
        Definition { code, parameters: None, body: None, kind, span, created_at, receiver, home: Some(home) }
    }

    /// A `function`, or a method if it has a `home`.
    pub fn of(function: &'a Function<'a>, home: Option<(ScopeId, Name)>) -> Self {
        let body = function.body.as_deref();
        Definition {
            code: Code::Statements(body.map_or(&[], |body| &body.statements)),
            parameters: Some(&function.params),
            body,
            kind: match (function.r#async, function.generator) {
                (true, true) => FunctionKind::AsyncGenerator,
                (true, false) => FunctionKind::Async,
                (false, true) => FunctionKind::Generator,
                (false, false) if home.is_some() => FunctionKind::Method,
                (false, false) => FunctionKind::Normal,
            },
            span: function.span,
            created_at: function.span.start,
            receiver: Some(ReceiverKind::Function),
            home,
        }
    }
}

impl<'a> Builder<'a> {
    pub fn function_info(&self, code: Code<'a>, kind: FunctionKind, span: Span) -> FunctionInfo<'a> {
        FunctionInfo {
            code,
            parameters: None,
            kind,
            span,
            scope: self.scope,
            body_scope: self.scope,
            receiver: self.enclosing.receiver,
            created_at: 0,
            awaits: false,
            binding: None,
            outer_binding: None,
            arguments: None,
            maps_arguments: false,
            class: None,
        }
    }

    pub fn function(&mut self, definition: Definition<'a>) -> FnId {
        let Definition { code, parameters, body, kind, span, created_at, receiver, home } = definition;
        let id = FnId(self.out.functions.len() as u32);
        let scope = ScopeId(self.out.scopes.len() as u32);
        let own_receiver = receiver.map_or(self.enclosing.receiver, |kind| Receiver { kind, scope, home });
        let outer = (self.scope, std::mem::replace(&mut self.enclosing, Enclosing::new(id, own_receiver, scope)));
        let separate = parameters.is_some_and(have_expressions);
        self.push_scope(if separate { ScopeKind::Parameters } else { ScopeKind::Function }, span.start);
        self.out[scope].strict |= body.is_some_and(FunctionBody::has_use_strict_directive);
        let info = FunctionInfo { parameters, created_at, ..self.function_info(code, kind, span) };
        self.out.functions.push(info);
        if kind == FunctionKind::DerivedConstructor {
            self.touch_this();
        }
        if let Some(parameters) = parameters {
            self.parameters(parameters, separate, receiver.is_none() || home.is_some());
            self.check_directives(body, parameters);
            if separate {
                self.enclosing.var_scope = self.push_scope(ScopeKind::Body, parameters.span.end);
                self.out[id].body_scope = self.scope;
            }
        }
        match code {
            Code::Statements(statements) => self.statements(statements),
            Code::Expression(expression) => self.visit_expression(expression),
            Code::Initializer { class, is_static } => self.initializers(class, is_static),
            Code::Program(_) | Code::DefaultConstructor => {}
        }
        self.finish_var_scope();
        if receiver == Some(ReceiverKind::Function) || kind == FunctionKind::DerivedConstructor {
            self.declare_arguments(id);
        }
        (self.scope, self.enclosing) = outer;
        id
    }

    fn parameters(&mut self, parameters: &FormalParameters<'a>, have_dead_zone: bool, must_differ: bool) {
        self.enclosing.in_parameters = true;
        let first_reference = self.out.references.len();
        let declaring = |end| Declaring::initialized(VarKind::Parameter, if have_dead_zone { end } else { 0 });
        for parameter in &parameters.items {
            self.declare_pattern(&parameter.pattern, declaring(parameter.span.end));
            parameter.initializer.iter().for_each(|value| self.visit_expression(value));
        }
        parameters.rest.iter().for_each(|rest| self.declare_pattern(&rest.rest.argument, declaring(rest.span.end)));
        self.enclosing.in_parameters = false;

        let declared = self.out.references[first_reference..].iter();
        let declared = declared.filter(|found| found.scope == self.scope && found.access == Access::Initialize);
        let distinct = self.out[self.scope].variables.iter().filter(|&&id| self.out[id].kind == VarKind::Parameter);
        if (must_differ || self.strict() || !are_simple(parameters)) && declared.count() > distinct.count() {
            self.fail(parameters.span.start, "Duplicate parameter name not allowed in this context");
        }
    }

    fn declare_arguments(&mut self, function: FnId) {
        let scope = self.out[function].scope;
        if self.out[scope].arguments == ArgumentsUse::None {
            return;
        }
        let variable = match self.out.find(scope, Name::ARGUMENTS) {
            Some(found) if self.out[found].kind != VarKind::Var => return,
            Some(found) => found,
            None => self.add_variable(scope, Name::ARGUMENTS, VarKind::Var),
        };
        self.out[variable].define();
        self.out[variable].may_hold_object = true;
        self.out[function].arguments = Some(variable);
    }

    /// Walks a `function`, whose name is checked as strictly as its body.
    fn named_function(&mut self, function: &Function<'a>, created_at: u32) -> FnId {
        let id = self.function(Definition { created_at, ..Definition::of(self.alloc(function), None) });
        function.node_id.set(id.into());
        if let Some(name) = function.id.as_ref().filter(|_| self.out[self.out[id].scope].strict) {
            self.check_strict_binding_name(&name.name, name.span.start);
        }
        id
    }

    pub fn function_expression(&mut self, function: &Function<'a>) {
        let id = self.named_function(function, function.span.start);
        if let Some(identifier) = &function.id {
            let (scope, name) = (self.out[id].scope, self.intern(identifier.name.as_str()));
            if self.is_module {
                self.check_name(&identifier.name, identifier.span.start);
            }
            if self.out.find(scope, name).is_none() {
                self.out[id].binding = Some(self.add_variable(scope, name, VarKind::FunctionName));
            }
        }
    }

    pub fn function_declaration(&mut self, function: &Function<'a>) {
        let plain = !(function.r#async || function.generator || self.strict());
        let at_top = self.scope == self.enclosing.var_scope && self.out[self.scope].kind != ScopeKind::Module;
        let kind = if at_top { VarKind::Function } else { VarKind::BlockFunction { plain } };
        let name = function.id.as_ref().map_or(Name::DEFAULT_EXPORT, |identifier| {
            self.check_binding_name(&identifier.name, identifier.span.start);
            self.intern(identifier.name.as_str())
        });
        let variable = self.declare(name, kind, function.id.as_ref().map_or(function.span, |id| id.span).start);
        self.out[variable].define();
        self.out[variable].may_hold_object = true;
        // A module's functions are made before its body runs, and have nowhere else to wait.
        self.out[variable].captured |= self.out[self.scope].kind == ScopeKind::Module;
        let id = self.named_function(function, self.out[self.scope].start);
        self.out[id].binding = Some(variable);
        self.out[self.scope].hoisted.push(id);
        if plain && !at_top {
            self.enclosing.block_functions.push(id);
        }
    }

    pub fn arrow(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        let arrow = self.alloc(arrow);
        let body = arrow.body.as_function_body();
        let id = self.function(Definition {
            code: match arrow.body.as_expression() {
                Some(expression) => Code::Expression(expression),
                None => Code::Statements(body.map_or(&[], |body| &body.statements)),
            },
            parameters: Some(&arrow.params),
            body,
            kind: if arrow.r#async { FunctionKind::Async } else { FunctionKind::Method },
            span: arrow.span,
            created_at: arrow.span.start,
            receiver: None,
            home: None,
        });
        arrow.node_id.set(id.into());
    }
}
