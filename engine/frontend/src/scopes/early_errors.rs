//! The early errors that oxc's parser leaves to a later pass, other than those about redeclaration.

use oxc_ast::ast::{
    ForStatementLeft, FunctionBody, LabelIdentifier, NumericLiteral, ObjectExpression, StringLiteral, UnaryExpression,
    VariableDeclaration,
};
use oxc_ast_visit::VisitJs;
use oxc_span::GetSpan;

use super::builder::Builder;
use super::*;
use crate::syntax::{are_simple, declared_function, sets_prototype};

fn is_reserved_if_strict(name: &str) -> bool {
    matches!(
        name,
        "implements" | "interface" | "let" | "package" | "private" | "protected" | "public" | "static" | "yield"
    )
}

impl<'a> Builder<'a> {
    fn in_static_block(&self) -> bool {
        self.enclosing.receiver.kind == ReceiverKind::Initializer
            && self.enclosing.receiver.scope == self.enclosing.var_scope
            && matches!(self.out[self.enclosing.function].code, Code::Statements(_))
    }

    /// Checks a name that is used as a variable or a label.
    pub fn check_name(&mut self, name: &str, position: u32) {
        if name == "await" && (self.is_module || self.in_static_block()) {
            self.fail(position, "Unexpected reserved word 'await'");
        } else if self.strict() && is_reserved_if_strict(name) {
            self.fail(position, format!("Unexpected strict mode reserved word '{name}'"));
        }
    }

    /// Checks a name that is declared or assigned.
    pub fn check_binding_name(&mut self, name: &str, position: u32) {
        self.check_name(name, position);
        if self.strict() {
            self.check_strict_binding_name(name, position);
        }
    }

    pub fn check_strict_binding_name(&mut self, name: &str, position: u32) {
        if matches!(name, "eval" | "arguments") || is_reserved_if_strict(name) {
            self.fail(position, format!("Unexpected '{name}' in strict mode"));
        }
    }

    pub fn check_declaration(&mut self, declaration: &VariableDeclaration<'a>) {
        let position = declaration.span.start;
        if declaration.kind.is_using() && matches!(self.out[self.scope].kind, ScopeKind::Script | ScopeKind::Eval) {
            self.fail(position, "A 'using' declaration must be in a block, function or module");
        }
        if declaration.kind.is_await_using() {
            self.awaits(position);
        }
        if !declaration.kind.is_var() && !self.strict() {
            let mut patterns = declaration.declarations.iter().map(|declarator| &declarator.id);
            if !patterns.all(|pattern| pattern.all_binding_identifiers(&mut |identifier| identifier.name != "let")) {
                self.fail(position, "'let' cannot be the name of a lexical binding");
            }
        }
    }

    /// Notes an `await`.
    pub fn awaits(&mut self, position: u32) {
        self.check_suspension("await", position);
        let function = &mut self.out[self.enclosing.function];
        function.awaits = true;
        let is_async = matches!(function.kind, FunctionKind::Async | FunctionKind::AsyncGenerator);
        if !(is_async || self.is_module && self.enclosing.function == FnId::TOP) {
            self.fail(position, "'await' is only valid in async functions and at the top level of modules");
        }
    }

    pub fn check_yield(&mut self, position: u32) {
        self.check_suspension("yield", position);
        if !matches!(self.out[self.enclosing.function].kind, FunctionKind::Generator | FunctionKind::AsyncGenerator) {
            self.fail(position, "'yield' is only valid in generators");
        }
    }

    fn check_suspension(&mut self, keyword: &str, position: u32) {
        if self.enclosing.in_parameters {
            self.fail(position, format!("'{keyword}' is not allowed in parameters"));
        }
    }

    pub fn check_directives(&mut self, body: Option<&FunctionBody<'a>>, parameters: &FormalParameters) {
        let Some(body) = body else { return };
        self.visit_directives(&body.directives);
        if body.has_use_strict_directive() && !are_simple(parameters) {
            self.fail(body.span.start, "Illegal 'use strict' directive in function with non-simple parameter list");
        }
    }

    pub fn check_number(&mut self, number: &NumericLiteral) {
        if self.strict() && matches!(number.span.source_text(self.text).as_bytes(), [b'0', b'0'..=b'9', ..]) {
            self.fail(number.span.start, "Numbers with a leading zero are not allowed in strict mode");
        }
    }

    pub fn check_string(&mut self, string: &StringLiteral) {
        if !self.strict() || string.span.size() as usize == string.value.len() + 2 && !string.value.has_lone_surrogate()
        {
            return;
        }
        let mut rest = string.span.source_text(self.text).as_bytes();
        while let [first, after @ ..] = rest {
            rest = match (first, after) {
                (b'\\', [b'1'..=b'9', ..] | [b'0', b'0'..=b'9', ..]) => {
                    return self.fail(string.span.start, "Octal escape sequences are not allowed in strict mode");
                }
                (b'\\', [_, after @ ..]) => after,
                _ => after,
            };
        }
    }

    pub fn check_object(&mut self, object: &ObjectExpression) {
        let properties = object.properties.iter().filter_map(|property| property.as_property());
        if let Some(second) = properties.filter(|property| sets_prototype(property)).nth(1) {
            self.fail(second.span.start, "Duplicate __proto__ fields are not allowed in object literals");
        }
    }

    pub fn check_getter(&mut self, parameters: &FormalParameters) {
        if parameters.rest.is_some() {
            self.fail(parameters.span.start, "A getter must not have any parameters");
        }
    }

    pub fn check_delete(&mut self, delete: &UnaryExpression) {
        let member = match delete.argument.without_parentheses() {
            Expression::Identifier(_) if self.strict() => {
                return self.fail(delete.span.start, "Delete of an unqualified identifier in strict mode");
            }
            Expression::ChainExpression(chain) => chain.expression.as_member_expression(),
            other => other.as_member_expression(),
        };
        if let Some(oxc_ast::ast::MemberExpression::PrivateFieldExpression(_)) = member {
            self.fail(delete.span.start, "Private fields cannot be deleted");
        }
    }

    /// Checks the body of a loop, `with` or `if`.
    pub fn check_substatement(&mut self, body: &Statement) {
        if declared_function(body).is_some() {
            self.fail(body.span().start, "A function declaration cannot be the body of this statement");
        }
    }

    pub fn check_loop_head(&mut self, head: &ForStatementLeft, is_for_in: bool) {
        let ForStatementLeft::VariableDeclaration(declaration) = head else { return };
        for declarator in declaration.declarations.iter().filter(|declarator| declarator.init.is_some()) {
            if !(is_for_in && declaration.kind.is_var() && declarator.id.is_binding_identifier()) || self.strict() {
                self.fail(declarator.span.start, "The variable of this loop may not have an initializer");
            }
        }
    }

    /// Checks that a `break` or `continue` has somewhere to go.
    pub fn check_jump(&mut self, label: Option<&LabelIdentifier>, continues: bool, position: u32) {
        let keyword = if continues { "continue" } else { "break" };
        match label.map(|label| (label.name, self.enclosing.labels.get(label.name.as_str()))) {
            Some((name, None)) => self.fail(position, format!("Undefined label '{name}'")),
            Some((name, Some(false))) if continues => self.fail(position, format!("'{name}' does not label a loop")),
            None if self.enclosing.loops == 0 && (continues || self.enclosing.switches == 0) => {
                self.fail(position, format!("Illegal {keyword} statement"));
            }
            _ => {}
        }
    }
}
