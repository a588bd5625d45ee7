//! Scripts, modules and `eval` code: the bindings that they create outside themselves, and their completion value.

use gearbox_bytecode::{Constant, Oddball, Reg, RuntimeFn};
use oxc_ast::ast::{ExportDefaultDeclaration, ExportDefaultDeclarationKind, Program, Statement};

use super::Emitter;
use super::functions::Naming;
use crate::scopes::{Name, ScopeId, ScopeKind, Storage, VarId, VarKind};

/// How many names one `DeclareEvalVariables` takes.
const NAMES_PER_CALL: usize = 64;

impl<'a> Emitter<'a> {
    pub(super) fn program(&mut self, program: &Program<'a>) {
        if self.analysis[self.scope].kind == ScopeKind::Module {
            self.statements(&program.body);
            self.dispose_resources(0);
            return self.return_undefined();
        }
        let variables = self.analysis[self.scope].variables.iter().copied();
        let outside: Vec<_> = variables.filter(|&id| self.analysis[id].storage == Storage::Outside).collect();
        self.scoped(|e| match e.analysis.eval_target {
            _ if outside.is_empty() => {}
            Some(target) => e.declare_in_caller(target, &outside),
            None => e.declare_globals(&outside),
        });
        self.hoist_functions(self.scope);
        // Nothing before the last expression statement can give the completion value.
        let last = program.body.iter().rposition(|statement| matches!(statement, Statement::ExpressionStatement(_)));
        let (ignored, counted) = program.body.split_at(last.unwrap_or(0));
        self.statements(ignored);
        let completion = self.temp();
        match program.directives.last().map(|directive| &directive.expression) {
            _ if last.is_some() => {}
            Some(string) => _ = self.string_literal(self.at_register(completion), string),
            None => self.set_oddball(completion, Oddball::Undefined),
        }
        self.completion = Some(completion);
        self.statements(counted);
        self.return_value(completion);
    }

    fn is_eval(&self) -> bool {
        self.analysis[self.info.scope].kind == ScopeKind::Eval
    }

    fn declare_globals(&mut self, variables: &[VarId]) {
        let functions: Vec<_> =
            self.surviving_functions(self.scope).into_iter().map(|(_, variable)| variable).collect();
        let kinds = [VarKind::Let, VarKind::Const, VarKind::Function, VarKind::Var, VarKind::HoistedFromBlock];
        let lists = kinds.map(|kind| {
            let candidates = if kind == VarKind::Function { &functions } else { variables };
            let chosen = candidates.iter().map(|&id| &self.analysis[id]).filter(|variable| variable.kind == kind);
            let names = chosen.map(|variable| Constant::String(self.analysis[variable.name].into())).collect();
            self.constant(Constant::Array(names))
        });
        let deletable = self.boolean(self.is_eval());
        self.perform(RuntimeFn::DeclareGlobals, &[&lists[..], &[deletable]].concat());
    }

    /// The variable of the calling function that a `var` of `eval` code turns out to be.
    fn existing_in(&self, target: ScopeId, variable: VarId) -> Option<VarId> {
        self.analysis.find(target, self.analysis[variable].name).filter(|&found| self.analysis[found].kind.is_var())
    }

    fn eval_variables(&self, target: ScopeId) -> VarId {
        self.analysis[target].object.expect("a function with a sloppy `eval` has room for more variables")
    }

    fn declare_in_caller(&mut self, target: ScopeId, variables: &[VarId]) {
        let added: Vec<_> = variables.iter().copied().filter(|&id| self.existing_in(target, id).is_none()).collect();
        for batch in added.chunks(NAMES_PER_CALL) {
            let out = self.anywhere();
            let mut arguments = vec![self.fetch(self.eval_variables(target))];
            arguments.extend(batch.iter().map(|&id| self.string(self.analysis[self.analysis[id].name])));
            let object = self.runtime(out, RuntimeFn::DeclareEvalVariables, &arguments);
            self.write(self.eval_variables(target), object);
            self.release(out.mark);
        }
    }

    /// Stores a function in a `var` that belongs to the caller of `eval`, or, with `for_global`, to the global object.
    pub(super) fn write_outside(&mut self, variable: VarId, value: Reg, for_global: RuntimeFn) {
        let target = self.analysis.eval_target;
        if let Some(existing) = target.and_then(|target| self.existing_in(target, variable)) {
            return self.write(existing, value);
        }
        let name = self.string(self.analysis[self.analysis[variable].name]);
        match target {
            Some(target) => {
                let arguments = [self.fetch(self.eval_variables(target)), name, self.boolean(false), value];
                self.perform(RuntimeFn::SetBinding, &arguments);
            }
            None => {
                let deletable = self.boolean(self.is_eval());
                self.perform(for_global, &[name, value, deletable]);
            }
        }
    }

    pub(super) fn export_default(&mut self, export: &ExportDefaultDeclaration<'a>) {
        let (out, naming) = (self.anywhere(), Naming::Name("default"));
        let value = match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(_) => return,
            ExportDefaultDeclarationKind::ClassDeclaration(class) if class.id.is_some() => {
                return self.class_declaration(class);
            }
            ExportDefaultDeclarationKind::ClassDeclaration(class) => self.class(out, class, naming),
            value => self.named_value(out, value.to_expression(), naming),
        };
        self.write_hidden(self.scope, Name::DEFAULT_EXPORT, value);
    }
}
