//! Loops. Each is `header: test; body; Loop header`, and `continue` jumps forward.

use gearbox_bytecode::{Instruction as I, Reg, RuntimeFn};
use oxc_ast::ast::{
    DoWhileStatement, Expression, ForInStatement, ForOfStatement, ForStatement, ForStatementInit, ForStatementLeft,
    Statement, VariableDeclarationKind, WhileStatement,
};
use oxc_span::GetSpan;

use super::Emitter;
use super::assembler::Label;
use super::control::Jump;
use super::patterns::{Defaulted, Target};
use crate::scopes::ScopeId;

impl<'a> Emitter<'a> {
    /// Emits `body` as a loop, which only a jump can leave.
    pub(super) fn repeat(&mut self, body: impl FnOnce(&mut Self)) {
        let (position, (target, outer)) = (self.asm.position, self.open_loop());
        body(self);
        self.at(position);
        self.emit(I::Loop { target });
        self.close_loop(outer);
    }

    fn breakable(&mut self, body: impl FnOnce(&mut Self, Label)) {
        self.with_target(Jump::Break, &[], true, body);
    }

    fn loop_body(&mut self, body: &Statement<'a>, labels: &[&'a str]) {
        self.with_target(Jump::Continue, labels, true, |e, _| e.statement(body));
    }

    pub(super) fn while_loop(&mut self, statement: &WhileStatement<'a>, labels: &[&'a str]) {
        self.breakable(|e, end| {
            e.repeat(|e| {
                e.branch(&statement.test, false, end);
                e.loop_body(&statement.body, labels);
            });
        });
    }

    pub(super) fn do_while_loop(&mut self, statement: &DoWhileStatement<'a>, labels: &[&'a str]) {
        self.breakable(|e, end| {
            e.repeat(|e| {
                e.loop_body(&statement.body, labels);
                e.branch(&statement.test, false, end);
            });
        });
    }

    pub(super) fn for_loop(&mut self, statement: &ForStatement<'a>, labels: &[&'a str]) {
        self.in_scope(Some((&statement.node_id).into()), |e| {
            let mut renews = false;
            match &statement.init {
                Some(ForStatementInit::VariableDeclaration(declaration)) => {
                    e.variable_declaration(declaration);
                    renews = declaration.kind == VariableDeclarationKind::Let;
                }
                Some(init) => e.effect(init.to_expression()),
                None => {}
            }
            if renews && e.analysis[e.scope].head_has_closures {
                e.renew_context();
            }
            e.at(statement.span.start);
            e.breakable(|e, end| {
                e.repeat(|e| {
                    statement.test.iter().for_each(|test| e.branch(test, false, end));
                    e.loop_body(&statement.body, labels);
                    if renews {
                        e.renew_context();
                    }
                    statement.update.iter().for_each(|update| e.effect(update));
                });
            });
        });
    }

    /// Evaluates what a `for`-`in` or `for`-`of` goes through, with the loop's variables in their dead zone.
    fn loop_subject(&mut self, scope: ScopeId, subject: &Expression<'a>) -> Reg {
        let dst = self.temp();
        let is_seen = self.analysis[scope].variables.iter().any(|&variable| self.analysis[variable].needs_hole);
        self.in_scope((is_seen || self.analysis[scope].head_has_closures).then_some(scope), |e| {
            e.value_into(dst, subject)
        });
        dst
    }

    /// One turn of `for`-`in` or `for`-`of`. `fetch` puts the value in a register, or leaves the loop.
    fn iteration_turn(
        &mut self,
        (scope, head): (ScopeId, &ForStatementLeft<'a>),
        fetch: impl FnOnce(&mut Self, Reg),
        body: impl FnOnce(&mut Self),
    ) {
        let (element, using) = match head {
            ForStatementLeft::VariableDeclaration(declaration) => {
                let pattern = &declaration.declarations[0].id;
                let kind = Some(declaration.kind).filter(|kind| kind.is_using());
                (Defaulted::declared(pattern), kind)
            }
            _ => (Defaulted::plain(head.to_assignment_target()), None),
        };
        let open = self.reserve_scope(Some(scope));
        let has_holes = self.analysis[scope].variables.iter().any(|&variable| self.analysis[variable].needs_hole);
        let direct = match *element.target() {
            Target::Name(reference) if !has_holes => self.target_register(reference),
            _ => None,
        };
        let value = direct.unwrap_or_else(|| self.temp());
        fetch(self, value);
        let depth = self.controls.len();
        self.instantiate(scope);
        using.inspect(|kind| self.use_resource(value, kind.is_await_using()));
        self.bind_element(&element, |_, _| value);
        body(self);
        self.leave_scope(open.above(depth));
    }

    pub(super) fn for_in_loop(&mut self, statement: &ForInStatement<'a>, labels: &[&'a str]) {
        let ForInStatement { node_id, left, right, body, .. } = statement;
        if let ForStatementLeft::VariableDeclaration(declaration) = left
            && declaration.declarations[0].init.is_some()
        {
            self.variable_declaration(declaration);
        }
        let object = self.loop_subject(node_id.into(), right);
        self.at(right.span().start);
        let keys = self.ask(RuntimeFn::ForInKeys, &[object]);
        let (index, length) = (self.int(0), self.get_named(self.anywhere(), keys, "length"));
        self.breakable(|e, end| {
            e.repeat(|e| {
                let next = e.label();
                let fetch = |e: &mut Self, dst| {
                    e.scoped(|e| {
                        let key = e.scratch(e.at_register(dst));
                        e.next_in_array(e.at_register(key), (keys, index, length), end);
                        let value = e.ask(RuntimeFn::ForInHasKey, &[object, key, keys]);
                        e.emit(I::JumpIfTruthy { when: false, value, target: next });
                        e.copy(dst, key);
                    });
                };
                e.iteration_turn((node_id.into(), left), fetch, |e| e.loop_body(body, labels));
                e.bind(next);
            });
        });
    }

    pub(super) fn for_of_loop(&mut self, statement: &ForOfStatement<'a>, labels: &[&'a str]) {
        let ForOfStatement { node_id, left, right, body, .. } = statement;
        let iterable = self.loop_subject(node_id.into(), right);
        let iteration = self.start_iteration(iterable, right.span(), statement.r#await);
        self.breakable(|e, end| {
            let (registers, mut cleanup) = ([iterable, e.temp()], None);
            e.repeat(|e| {
                let fetch = |e: &mut Self, dst| {
                    e.step(iteration, Some(dst), end);
                    e.begin_cleanup_in(registers, None);
                };
                e.iteration_turn((node_id.into(), left), fetch, |e| e.loop_body(body, labels));
                cleanup = Some(e.end_cleanup());
            });
            e.at(right.span().start);
            let cleanup = cleanup.expect("the loop's body was emitted");
            e.unwind(cleanup, |e| e.close_iterator_quietly(iteration), |e| e.close_iterator(iteration));
        });
    }
}
