//! The walk over statements and expressions.

use oxc_ast::ast::*;
use oxc_ast_visit::{VisitJs, walk_js};
use oxc_span::GetSpan;

use super::builder::Builder;
use super::declarations::Declaring;
use super::functions::Definition;
use super::{Access, ArgumentsUse, FnId, Name, ReceiverKind, ScopeKind, VarKind};
use crate::nesting::descend;
use crate::syntax::{declared_function, is_identifier, is_primitive, may_be_direct_eval};

fn declares_lexically(statement: &Statement) -> bool {
    match statement {
        Statement::VariableDeclaration(declaration) => !declaration.kind.is_var(),
        Statement::ClassDeclaration(_) => true,
        _ => declared_function(statement).is_some(),
    }
}

impl<'a> Builder<'a> {
    pub fn statements(&mut self, statements: &[Statement<'a>]) {
        statements.iter().for_each(|statement| self.visit_statement(statement));
    }

    fn identifier(&mut self, identifier: &IdentifierReference<'a>, access: Access, writes_primitive: bool) {
        let (text, position) = (identifier.name.as_str(), identifier.span.start);
        match access {
            Access::Read => self.check_name(text, position),
            _ => self.check_binding_name(text, position),
        }
        let name = self.intern(text);
        if name == Name::ARGUMENTS {
            self.use_arguments(ArgumentsUse::Escapes);
            if self.enclosing.receiver.kind == ReceiverKind::Initializer {
                self.fail(position, "'arguments' is not allowed in a field initializer or static block");
            }
        }
        identifier.node_id.set(self.reference(name, position, access, writes_primitive).into());
    }

    /// Walks a value that is only read from, so that `arguments` does not escape here.
    fn inspected(&mut self, expression: &Expression<'a>, how: ArgumentsUse) {
        if !is_identifier(expression, "arguments") {
            return self.visit_expression(expression);
        }
        let scope = self.enclosing.receiver.scope;
        let before = self.out[scope].arguments;
        self.visit_expression(expression);
        self.out[scope].arguments = before.max(how);
    }

    /// Walks a callee. The object of a method becomes its `this`, and so escapes.
    fn callee(&mut self, callee: &Expression<'a>) {
        match callee.without_parentheses().as_member_expression() {
            Some(member) => self.visit_member_expression(member),
            None => self.visit_expression(callee),
        }
    }

    fn target(&mut self, target: &SimpleAssignmentTarget<'a>, writes_primitive: bool) {
        match target {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(identifier) => {
                self.identifier(identifier, Access::Write, writes_primitive);
            }
            _ => walk_js::walk_simple_assignment_target(self, target),
        }
    }

    fn branch(&mut self, body: &Statement<'a>) {
        match body {
            // As if it were in a block of its own (Annex B).
            Statement::FunctionDeclaration(function) if !self.strict() => {
                let unused = std::cell::Cell::new(FnId::TOP.into());
                self.in_scope(ScopeKind::Block, function.span.start, &unused, |builder| builder.visit_statement(body));
            }
            _ => self.substatement(body),
        }
    }

    fn substatement(&mut self, body: &Statement<'a>) {
        self.check_substatement(body);
        self.visit_statement(body);
    }

    fn loop_body(&mut self, body: &Statement<'a>) {
        self.enclosing.loops += 1;
        self.substatement(body);
        self.enclosing.loops -= 1;
    }

    fn for_each(&mut self, head: &ForStatementLeft<'a>, subject: &Expression<'a>, body: &Statement<'a>) {
        match head {
            ForStatementLeft::VariableDeclaration(variables) => {
                self.variable_declaration(variables, Some(subject.span().end));
            }
            _ => self.visit_assignment_target(head.to_assignment_target()),
        }
        self.loop_head(|builder| builder.visit_expression(subject));
        self.loop_body(body);
    }

    fn loop_head(&mut self, walk: impl FnOnce(&mut Self)) {
        let closures = |builder: &Self| builder.out.functions.len() + builder.out.eval_sites.len();
        let before = closures(self);
        walk(self);
        self.out[self.scope].head_has_closures = closures(self) > before;
    }

    fn unsupported(&mut self, span: Span, what: &str) {
        self.fail(span.start, format!("{what} are not part of the language yet"));
    }
}

impl<'a> VisitJs<'a> for Builder<'a> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        if !self.has_failed() {
            descend(|| walk_js::walk_statement(self, statement));
        }
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        descend(|| match expression {
            _ if self.has_failed() => {}
            Expression::StaticMemberExpression(member) if member.property.name == "length" => {
                self.inspected(&member.object, ArgumentsUse::Counts)
            }
            Expression::ComputedMemberExpression(member) => {
                self.inspected(&member.object, ArgumentsUse::Reads);
                self.visit_expression(&member.expression);
            }
            Expression::FunctionExpression(function) => self.function_expression(function),
            _ => walk_js::walk_expression(self, expression),
        });
    }

    fn visit_identifier_reference(&mut self, identifier: &IdentifierReference<'a>) {
        self.identifier(identifier, Access::Read, false);
    }

    fn visit_simple_assignment_target(&mut self, target: &SimpleAssignmentTarget<'a>) {
        self.target(target, false);
    }

    fn visit_assignment_target_pattern(&mut self, pattern: &AssignmentTargetPattern<'a>) {
        descend(|| walk_js::walk_assignment_target_pattern(self, pattern));
    }

    fn visit_assignment_target_property_identifier(&mut self, property: &AssignmentTargetPropertyIdentifier<'a>) {
        self.identifier(&property.binding, Access::Write, false);
        property.init.iter().for_each(|value| self.visit_expression(value));
    }

    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        let computes = !(assignment.operator.is_assign() || assignment.operator.is_logical());
        match assignment.left.as_simple_assignment_target() {
            Some(target) => self.target(target, computes || is_primitive(&assignment.right)),
            None => self.visit_assignment_target(&assignment.left),
        }
        self.visit_expression(&assignment.right);
    }

    fn visit_update_expression(&mut self, update: &UpdateExpression<'a>) {
        self.target(&update.argument, true);
    }

    fn visit_unary_expression(&mut self, unary: &UnaryExpression<'a>) {
        if unary.operator.is_delete() {
            self.check_delete(unary);
        }
        self.visit_expression(&unary.argument);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if !call.callee.is_super() {
            self.callee(&call.callee);
        } else if self.enclosing.receiver.kind == ReceiverKind::DerivedConstructor {
            self.touch_constructor();
        } else {
            self.fail(call.span.start, "'super()' is only valid in the constructor of a derived class");
        }
        let applies = matches!(&call.callee, Expression::StaticMemberExpression(f) if f.property.name == "apply");
        for (index, argument) in call.arguments.iter().enumerate() {
            match argument.as_expression() {
                Some(list) if applies && index == 1 => self.inspected(list, ArgumentsUse::Reads),
                _ => self.visit_argument(argument),
            }
        }
        if may_be_direct_eval(call) {
            call.node_id.set(self.eval_site().into());
        }
    }

    fn visit_tagged_template_expression(&mut self, tagged: &TaggedTemplateExpression<'a>) {
        self.callee(&tagged.tag);
        self.visit_template_literal(&tagged.quasi);
    }

    fn visit_object_expression(&mut self, object: &ObjectExpression<'a>) {
        self.check_object(object);
        let properties = |builder: &mut Self| builder.visit_object_property_kinds(&object.properties);
        if object.properties.iter().any(|property| matches!(property, ObjectPropertyKind::MethodProperty(_))) {
            self.in_scope(ScopeKind::Block, object.span.start, &object.node_id, properties);
        } else {
            properties(self);
        }
    }

    fn visit_object_method_property(&mut self, method: &ObjectMethodProperty<'a>) {
        self.visit_property_key(&method.key);
        if method.kind == ObjectMethodKind::Get {
            self.check_getter(&method.value.params);
        }
        let definition = Definition::of(self.alloc(&*method.value), Some((self.scope, Name::HOME)));
        method.value.node_id.set(self.function(Definition { span: method.span, ..definition }).into());
    }

    fn visit_this_expression(&mut self, _: &ThisExpression) {
        self.touch_this();
    }

    fn visit_super(&mut self, keyword: &Super) {
        if self.enclosing.receiver.home.is_none() {
            self.fail(keyword.span.start, "'super' is only valid in methods");
        }
        self.touch_home();
    }

    fn visit_new_target(&mut self, _: &NewTarget) {
        self.touch(self.enclosing.receiver.scope, Name::NEW_TARGET);
    }

    fn visit_import_meta(&mut self, meta: &ImportMeta) {
        if !self.is_module {
            self.fail(meta.span.start, "Cannot use 'import.meta' outside a module");
        }
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        if import.phase.is_some() {
            self.unsupported(import.span, "Import phases");
        }
        walk_js::walk_import_expression(self, import);
    }

    fn visit_private_identifier(&mut self, identifier: &PrivateIdentifier<'a>) {
        self.use_private(identifier);
    }

    fn visit_await_expression(&mut self, expression: &AwaitExpression<'a>) {
        self.awaits(expression.span.start);
        self.visit_expression(&expression.argument);
    }

    fn visit_yield_expression(&mut self, expression: &YieldExpression<'a>) {
        self.check_yield(expression.span.start);
        walk_js::walk_yield_expression(self, expression);
    }

    fn visit_numeric_literal(&mut self, number: &NumericLiteral<'a>) {
        self.check_number(number);
    }

    fn visit_string_literal(&mut self, string: &StringLiteral<'a>) {
        self.check_string(string);
    }

    fn visit_function(&mut self, function: &Function<'a>, _: oxc_syntax::scope::ScopeFlags) {
        self.function_declaration(function);
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        self.arrow(arrow);
    }

    fn visit_class(&mut self, class: &Class<'a>) {
        if !class.decorators.is_empty() || class.body.body.iter().any(ClassElement::has_decorator) {
            self.unsupported(class.span, "Decorators");
        }
        self.class(class);
    }

    fn visit_declaration(&mut self, declaration: &Declaration<'a>) {
        if let Declaration::ClassDeclaration(class) = declaration
            && class.id.is_none()
        {
            self.fail(class.span.start, "A class declaration needs a name");
        }
        walk_js::walk_declaration(self, declaration);
    }

    fn visit_variable_declaration(&mut self, declaration: &VariableDeclaration<'a>) {
        self.variable_declaration(declaration, None);
    }

    fn visit_block_statement(&mut self, block: &BlockStatement<'a>) {
        if self.out[self.scope].kind == ScopeKind::Catch || block.body.iter().any(declares_lexically) {
            self.in_scope(ScopeKind::Block, block.span.start, &block.node_id, |b| b.statements(&block.body));
        } else {
            self.statements(&block.body);
        }
    }

    fn visit_if_statement(&mut self, statement: &IfStatement<'a>) {
        self.visit_expression(&statement.test);
        self.branch(&statement.consequent);
        statement.alternate.iter().for_each(|alternate| self.branch(alternate));
    }

    fn visit_while_statement(&mut self, statement: &WhileStatement<'a>) {
        self.visit_expression(&statement.test);
        self.loop_body(&statement.body);
    }

    fn visit_do_while_statement(&mut self, statement: &DoWhileStatement<'a>) {
        self.loop_body(&statement.body);
        self.visit_expression(&statement.test);
    }

    fn visit_for_statement(&mut self, statement: &ForStatement<'a>) {
        self.in_scope(ScopeKind::Block, statement.span.start, &statement.node_id, |builder| {
            statement.init.iter().for_each(|init| builder.loop_head(|builder| builder.visit_for_statement_init(init)));
            statement.test.iter().chain(&statement.update).for_each(|part| builder.visit_expression(part));
            builder.loop_body(&statement.body);
        });
    }

    fn visit_for_in_statement(&mut self, statement: &ForInStatement<'a>) {
        let ForInStatement { span, node_id, left, right, body, .. } = statement;
        self.check_loop_head(left, true);
        self.in_scope(ScopeKind::Block, span.start, node_id, |builder| builder.for_each(left, right, body));
    }

    fn visit_for_of_statement(&mut self, statement: &ForOfStatement<'a>) {
        let ForOfStatement { span, node_id, left, right, body, .. } = statement;
        self.check_loop_head(left, false);
        if statement.r#await {
            self.awaits(span.start);
        }
        self.in_scope(ScopeKind::Block, span.start, node_id, |builder| builder.for_each(left, right, body));
    }

    fn visit_switch_statement(&mut self, statement: &SwitchStatement<'a>) {
        self.visit_expression(&statement.discriminant);
        self.in_scope(ScopeKind::Block, statement.span.start, &statement.node_id, |builder| {
            let outer = builder.case;
            builder.enclosing.switches += 1;
            for case in &statement.cases {
                builder.case = Some((builder.scope, case.span.end));
                builder.visit_switch_case(case);
            }
            builder.enclosing.switches -= 1;
            builder.case = outer;
        });
    }

    fn visit_catch_clause(&mut self, clause: &CatchClause<'a>) {
        self.in_scope(ScopeKind::Catch, clause.span.start, &clause.node_id, |builder| {
            if let Some(CatchParameter { pattern, span, .. }) = &clause.param {
                let kind = if pattern.is_binding_identifier() { VarKind::Caught } else { VarKind::Let };
                builder.declare_pattern(pattern, Declaring::initialized(kind, span.end));
            }
            builder.visit_block_statement(&clause.body);
        });
    }

    fn visit_with_statement(&mut self, statement: &WithStatement<'a>) {
        if self.strict() {
            self.fail(statement.span.start, "Strict mode code may not include a with statement");
        }
        self.visit_expression(&statement.object);
        self.in_scope(ScopeKind::With, statement.span.start, &statement.node_id, |builder| {
            let scope = builder.scope;
            builder.out[scope].object = Some(builder.add_variable(scope, Name::ANONYMOUS, VarKind::Hidden));
            builder.substatement(&statement.body);
        });
    }

    fn visit_labeled_statement(&mut self, statement: &LabeledStatement<'a>) {
        let (mut labels, mut inner) = (vec![&statement.label], &statement.body);
        while let Statement::LabeledStatement(next) = inner {
            labels.push(&next.label);
            inner = &next.body;
        }
        for label in &labels {
            self.check_name(&label.name, label.span.start);
            if self.enclosing.labels.insert(label.name.as_str(), inner.is_iteration_statement()).is_some() {
                self.fail(label.span.start, format!("Label '{}' has already been declared", label.name));
            }
        }
        if self.strict() {
            self.check_substatement(inner);
        }
        self.visit_statement(inner);
        for label in labels {
            self.enclosing.labels.remove(label.name.as_str());
        }
    }

    fn visit_break_statement(&mut self, statement: &BreakStatement<'a>) {
        self.check_jump(statement.label.as_ref(), false, statement.span.start);
    }

    fn visit_continue_statement(&mut self, statement: &ContinueStatement<'a>) {
        self.check_jump(statement.label.as_ref(), true, statement.span.start);
    }

    fn visit_return_statement(&mut self, statement: &ReturnStatement<'a>) {
        if self.enclosing.function == FnId::TOP {
            self.fail(statement.span.start, "Illegal return statement");
        }
        walk_js::walk_return_statement(self, statement);
    }

    fn visit_module_declaration(&mut self, declaration: &ModuleDeclaration<'a>) {
        let span = declaration.span();
        if self.out[self.scope].kind != ScopeKind::Module || !self.is_top_level_statement(span) {
            return self.fail(span.start, "'import' and 'export' may only appear at the top level of a module");
        }
        match declaration {
            ModuleDeclaration::ImportDeclaration(import) => {
                if import.phase.is_some() {
                    self.unsupported(span, "Import phases");
                }
                let declaring = Declaring { access: None, ..Declaring::initialized(VarKind::Import, 0) };
                for specifier in import.specifiers.iter().flatten() {
                    let variable = self.declare_identifier(specifier.local(), declaring);
                    self.out[variable].captured = true;
                }
            }
            ModuleDeclaration::ExportDeclaration(export) => self.visit_declaration(&export.declaration),
            ModuleDeclaration::ExportDefaultDeclaration(export) => {
                self.visit_export_default_declaration_kind(&export.declaration);
                match &export.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(_) => {}
                    ExportDefaultDeclarationKind::ClassDeclaration(class) if class.id.is_some() => {}
                    _ => {
                        let variable = self.declare(Name::DEFAULT_EXPORT, VarKind::Const, span.start);
                        self.out[variable].initialized.start = span.end;
                    }
                }
            }
            _ => {}
        }
    }
}
