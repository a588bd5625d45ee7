//! Statements, other than loops and `try`.

use gearbox_bytecode::{Comparison, FunctionKind, Instruction as I, Oddball, Reg, RuntimeFn};
use oxc_ast::ast::{
    BindingPattern, BlockStatement, Declaration, Expression, IfStatement, ReturnStatement, Statement, SwitchStatement,
    VariableDeclaration, VariableDeclarator, WithStatement,
};
use oxc_span::GetSpan;

use super::assembler::Label;
use super::control::Jump;
use super::functions::Naming;
use super::patterns::Target;
use super::places::Place;
use super::{Emitter, Out};
use crate::nesting::descend;
use crate::scopes::{Access, FnId, RefId, ScopeId};

/// With fewer cases, comparing is as quick as a jump table.
const MIN_TABLE_CASES: usize = 4;
/// Cases that are further apart do not share a jump table.
const MAX_TABLE_GAP: u32 = 32;

impl<'a> Emitter<'a> {
    pub(super) fn statements(&mut self, statements: &[Statement<'a>]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn block(&mut self, block: &BlockStatement<'a>) {
        self.in_scope(ScopeId::if_any(&block.node_id), |e| e.statements(&block.body));
    }

    pub(super) fn statement(&mut self, statement: &Statement<'a>) {
        self.at(statement.span().start);
        match statement {
            // What a `using` declaration takes lasts until the end of its scope.
            Statement::VariableDeclaration(declaration) => self.variable_declaration(declaration),
            _ => descend(|| self.scoped(|e| e.labeled_statement(statement, &[]))),
        }
    }

    pub(super) fn reset_completion(&mut self) {
        self.completion.inspect(|&completion| self.set_oddball(completion, Oddball::Undefined));
    }

    fn labeled_statement(&mut self, statement: &Statement<'a>, labels: &[&'a str]) {
        use Statement as S;
        if statement.is_iteration_statement()
            || matches!(statement, S::IfStatement(_) | S::SwitchStatement(_) | S::TryStatement(_) | S::WithStatement(_))
        {
            self.reset_completion();
        }
        match statement {
            S::ExpressionStatement(statement) => match self.completion {
                Some(completion) => self.value_into(completion, &statement.expression),
                None => self.effect(&statement.expression),
            },
            S::BlockStatement(block) => self.block(block),
            S::IfStatement(statement) => self.if_statement(statement),
            S::SwitchStatement(statement) => self.switch_statement(statement),
            S::WhileStatement(statement) => self.while_loop(statement, labels),
            S::DoWhileStatement(statement) => self.do_while_loop(statement, labels),
            S::ForStatement(statement) => self.for_loop(statement, labels),
            S::ForInStatement(statement) => self.for_in_loop(statement, labels),
            S::ForOfStatement(statement) => self.for_of_loop(statement, labels),
            S::BreakStatement(statement) => self.jump_statement(Jump::Break, statement.label.as_ref()),
            S::ContinueStatement(statement) => self.jump_statement(Jump::Continue, statement.label.as_ref()),
            S::ReturnStatement(statement) => self.return_statement(statement),
            S::ThrowStatement(statement) => {
                let value = self.value(&statement.argument);
                self.at(statement.span.start);
                self.emit(I::Throw { rethrow: false, value });
            }
            S::TryStatement(statement) => self.try_statement(statement),
            S::WithStatement(statement) => self.with_statement(statement),
            S::LabeledStatement(_) => {
                let (mut labels, mut inner) = (Vec::new(), statement);
                while let S::LabeledStatement(labeled) = inner {
                    labels.push(labeled.label.name.as_str());
                    inner = &labeled.body;
                }
                self.with_target(Jump::Break, &labels, false, |e, _| e.labeled_statement(inner, &labels));
            }
            S::ExportDeclaration(export) => self.declaration(&export.declaration),
            S::ExportDefaultDeclaration(export) => self.export_default(export),
            _ => statement.as_declaration().into_iter().for_each(|declaration| self.declaration(declaration)),
        }
    }

    fn declaration(&mut self, declaration: &Declaration<'a>) {
        match declaration {
            Declaration::VariableDeclaration(variables) => self.variable_declaration(variables),
            Declaration::ClassDeclaration(class) => self.class_declaration(class),
            Declaration::FunctionDeclaration(function) => self.hoist_out_of_block((&function.node_id).into()),
            _ => {}
        }
    }

    pub(super) fn variable_declaration(&mut self, declaration: &VariableDeclaration<'a>) {
        for declarator in &declaration.declarations {
            if declaration.kind.is_using() {
                let value = declarator.init.as_ref().expect("`using` has an initializer");
                let name = declarator.id.get_identifier_name().expect("`using` has no pattern");
                let value = self.named_value(self.anywhere(), value, Naming::Name(name.as_str()));
                self.use_resource(value, declaration.kind.is_await_using());
                self.bind_target(&Target::declared(&declarator.id), value, declarator.span);
            } else if declarator.init.is_some() || !declaration.kind.is_var() {
                self.scoped(|e| e.declarator(declarator));
            }
        }
    }

    pub(super) fn declarator(&mut self, declarator: &VariableDeclarator<'a>) {
        let BindingPattern::BindingIdentifier(identifier) = &declarator.id else {
            let source = declarator.init.as_ref().expect("a pattern has an initializer");
            let value = self.value(source);
            let value = self.protect(value, declarator.id.span());
            return self.bind_target(&Target::declared(&declarator.id), value, source.span());
        };
        let reference = RefId::from(&identifier.node_id);
        let place = self.binding_place(reference);
        match &declarator.init {
            Some(value) => self.initialize(place, reference, value),
            None => {
                let value =
                    self.produce(self.bound_for(place), |dst| I::LoadOddball { dst, value: Oddball::Undefined });
                self.store(place, value);
            }
        }
    }

    fn initialize(&mut self, place: Place, reference: RefId, value: &Expression<'a>) {
        let naming = Naming::Name(self.name_of(reference));
        let is_new = self.analysis[reference].access == Access::Initialize;
        match (self.bound_for(place), self.analysis[reference].variable) {
            // Nothing can see the variable yet, so its register is as free as a temporary.
            (out @ Out { dst: Some(dst), .. }, Some(variable)) if is_new && !self.analysis[variable].needs_hole => {
                self.owners[dst.index()] = None;
                self.named_value(out, value, naming);
                self.owners[dst.index()] = Some(variable);
            }
            _ => _ = self.assign(place, value, naming),
        }
    }

    /// The label that a statement does nothing but jump to.
    fn as_jump(&self, statement: &Statement<'a>) -> Option<Label> {
        match statement {
            Statement::BreakStatement(jump) => self.direct_target(Jump::Break, jump.label.as_ref()),
            Statement::ContinueStatement(jump) => self.direct_target(Jump::Continue, jump.label.as_ref()),
            Statement::BlockStatement(block) if let [only] = &block.body[..] => {
                Some(only).filter(|only| only.is_jump_statement()).and_then(|only| self.as_jump(only))
            }
            _ => None,
        }
    }

    fn if_statement(&mut self, statement: &IfStatement<'a>) {
        let otherwise = |e: &mut Self| statement.alternate.iter().for_each(|body| e.if_branch(body));
        if let Some(target) = self.as_jump(&statement.consequent) {
            self.branch(&statement.test, true, target);
            return otherwise(self);
        }
        if statement.alternate.is_some() {
            return self.if_else(&statement.test, |e| e.if_branch(&statement.consequent), otherwise);
        }
        let end = self.label();
        self.branch(&statement.test, false, end);
        self.if_branch(&statement.consequent);
        self.bind(end);
    }

    fn if_branch(&mut self, body: &Statement<'a>) {
        let own_scope = match body {
            Statement::FunctionDeclaration(function) => {
                self.analysis[self.analysis[FnId::from(&function.node_id)].scope].parent
            }
            _ => None,
        };
        self.in_scope(own_scope, |e| e.statement(body));
    }

    fn return_statement(&mut self, statement: &ReturnStatement<'a>) {
        let Some(argument) = &statement.argument else { return self.return_undefined() };
        let mut value = self.value(argument);
        self.at(statement.span.start);
        if self.info.kind == FunctionKind::AsyncGenerator {
            value = self.await_value(self.anywhere(), value);
        }
        self.return_value(value);
    }

    fn with_statement(&mut self, statement: &WithStatement<'a>) {
        let out = self.anywhere();
        let value = self.value(&statement.object);
        self.at(statement.span.start);
        let (object, scope) = (self.runtime(out, RuntimeFn::ToObject, &[value]), ScopeId::from(&statement.node_id));
        self.in_scope(Some(scope), |e| {
            e.write(e.analysis[scope].object.expect("`with` has an object"), object);
            e.statement(&statement.body);
        });
    }

    fn switch_statement(&mut self, statement: &SwitchStatement<'a>) {
        let mut value = self.value(&statement.discriminant);
        for test in statement.cases.iter().filter_map(|case| case.test.as_ref()) {
            value = self.protect(value, test.span());
        }
        self.with_target(Jump::Break, &[], true, |e, end| {
            e.in_scope(Some((&statement.node_id).into()), |e| {
                let labels: Vec<_> = statement.cases.iter().map(|_| e.label()).collect();
                let cases = || statement.cases.iter().zip(labels.iter().copied());
                let default = cases().find(|(case, _)| case.test.is_none()).map_or(end, |(_, label)| label);
                let tests: Vec<_> = cases().filter_map(|(case, label)| Some((case.test.as_ref()?, label))).collect();
                e.dispatch_cases(value, &tests, default);
                e.jump(default);
                for (case, label) in cases() {
                    e.bind(label);
                    e.statements(&case.consequent);
                }
            });
        });
    }

    /// Jumps to the first case that matches. Integers that lie close together share a jump table.
    fn dispatch_cases(&mut self, value: Reg, tests: &[(&Expression<'a>, Label)], default: Label) {
        let integers = tests.iter().map(|&(test, label)| Some((self.known_int(test)?, label)));
        let Some(mut cases) = integers.collect::<Option<Vec<_>>>() else {
            for &(test, label) in tests {
                self.compare_and_jump((value, Comparison::StrictEqual, test), true, label);
            }
            return;
        };
        cases.sort_by_key(|&(case, _)| case);
        cases.dedup_by_key(|&mut (case, _)| case);
        let mut clusters: Vec<_> = cases.chunk_by(|low, high| high.0.abs_diff(low.0) <= MAX_TABLE_GAP).collect();
        clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.len()));
        for cluster in clusters {
            if cluster.len() < MIN_TABLE_CASES {
                cluster.iter().for_each(|&(case, label)| self.jump_if_int(value, case, true, label));
                continue;
            }
            let (first, mut targets) = (cluster[0].0, Vec::new());
            for &(case, label) in cluster {
                targets.resize(case.abs_diff(first) as usize, default);
                targets.push(label);
            }
            self.asm.switch(value, first, targets);
        }
    }
}
