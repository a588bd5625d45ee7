//! `break`, `continue`, `return` and exceptions, and the cleanups that they pass on their way out.
//!
//! A *cleanup* is a `finally` block, the closing of an iterator, or the disposal of a resource. Its code exists once.
//! Each way into it first puts a number in its `token`, and a `Switch` at its end carries on from there.

use gearbox_bytecode::{Instruction as I, Oddball, Predicate, Reg, RuntimeFn};
use oxc_ast::ast::{LabelIdentifier, TryStatement};

use super::Emitter;
use super::assembler::{Label, TryRange, TryStart};
use super::patterns::Defaulted;

const THROWN: i32 = -1;
const FELL_THROUGH: i32 = -2;

/// Something around the code in hand that a jump may go to or must pass.
pub(super) enum Control<'a> {
    Target { jump: Jump, labels: Vec<&'a str>, takes_unlabeled: bool, target: Label },
    Cleanup(Cleanup, TryStart),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Jump {
    Break,
    Continue,
}

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    /// To the target at this index of the controls.
    To(usize),
    Return,
}

pub(super) struct Cleanup {
    token: Reg,
    /// What is being returned or thrown.
    value: Reg,
    entry: Label,
    /// Where to go afterwards, by token.
    exits: Vec<Exit>,
    resource: Option<Resource>,
}

/// What a `using` declaration disposes of.
#[derive(Clone, Copy)]
pub(super) struct Resource {
    value: Reg,
    method: Reg,
    is_async: bool,
}

impl<'a> Emitter<'a> {
    /// Emits `body`, in which a `break` or `continue` can go to the place after it.
    pub(super) fn with_target(
        &mut self,
        jump: Jump,
        labels: &[&'a str],
        takes_unlabeled: bool,
        body: impl FnOnce(&mut Self, Label),
    ) {
        let target = self.label();
        self.controls.push(Control::Target { jump, labels: labels.to_vec(), takes_unlabeled, target });
        body(self, target);
        self.controls.pop();
        self.bind(target);
    }

    fn find_target(&self, wanted: Jump, label: Option<&LabelIdentifier>) -> usize {
        let found = self.controls.iter().rposition(|control| match control {
            Control::Target { jump, labels, takes_unlabeled, .. } if *jump == wanted => {
                label.map_or(*takes_unlabeled, |label| labels.contains(&label.name.as_str()))
            }
            _ => false,
        });
        found.expect("the analysis checked the jump")
    }

    /// Where a `break` or `continue` goes, if it passes no cleanup.
    pub(super) fn direct_target(&self, jump: Jump, label: Option<&LabelIdentifier>) -> Option<Label> {
        match &self.controls[self.find_target(jump, label)..] {
            [Control::Target { target, .. }, inner @ ..]
                if inner.iter().all(|c| matches!(c, Control::Target { .. })) =>
            {
                Some(*target)
            }
            _ => None,
        }
    }

    pub(super) fn jump_statement(&mut self, jump: Jump, label: Option<&LabelIdentifier>) {
        self.leave(Exit::To(self.find_target(jump, label)), None);
    }

    pub(super) fn return_value(&mut self, value: Reg) {
        self.leave(Exit::Return, Some(value));
    }

    pub(super) fn return_undefined(&mut self) {
        let value = self.scoped(|e| e.oddball(Oddball::Undefined));
        self.return_value(value);
    }

    fn leave(&mut self, exit: Exit, returned: Option<Reg>) {
        if !self.asm.is_reachable() {
            return;
        }
        let passed = if let Exit::To(index) = exit { &mut self.controls[index..] } else { &mut self.controls[..] };
        let innermost = passed.iter_mut().rev().find(|control| matches!(control, Control::Cleanup(..)));
        if let Some(Control::Cleanup(Cleanup { token, value, entry, exits, .. }, _)) = innermost {
            let number = exits.iter().position(|&known| known == exit).unwrap_or_else(|| {
                exits.push(exit);
                exits.len() - 1
            });
            let (token, value, entry) = (*token, *value, *entry);
            match returned {
                Some(returned) => self.copy(value, returned),
                None => self.set_oddball(value, Oddball::Undefined),
            }
            self.emit(I::LoadInt { dst: token, value: number as i32 });
            return self.jump(entry);
        }
        match (exit, returned, self.epilogue) {
            (Exit::To(index), ..) if let Control::Target { target, .. } = self.controls[index] => self.jump(target),
            (_, Some(value), Some((epilogue, result))) => {
                self.copy(result, value);
                self.jump(epilogue);
            }
            (_, value, _) => self.emit(I::Return { value: value.expect("a return has a value") }),
        }
    }

    pub(super) fn catch(&mut self, range: TryRange, dst: Reg) {
        self.forget_checks_after(range.start);
        self.asm.catch(range, dst);
    }

    pub(super) fn try_catch(&mut self, body: impl FnOnce(&mut Self), handler: impl FnOnce(&mut Self, Reg)) {
        let (start, end) = (self.asm.begin_try(), self.label());
        self.scoped(body);
        let range = self.asm.end_try(start);
        self.jump(end);
        self.scoped(|e| {
            let exception = e.temp();
            e.catch(range, exception);
            handler(e, exception);
        });
        self.bind(end);
    }

    /// Starts the code that a cleanup protects. The registers that this takes must be kept until its end.
    pub(super) fn begin_cleanup(&mut self, resource: Option<Resource>) {
        let registers = [self.temp(), self.temp()];
        self.begin_cleanup_in(registers, resource);
    }

    pub(super) fn begin_cleanup_in(&mut self, [token, value]: [Reg; 2], resource: Option<Resource>) {
        let cleanup = Cleanup { token, value, entry: self.label(), exits: Vec::new(), resource };
        self.controls.push(Control::Cleanup(cleanup, self.asm.begin_try()));
    }

    pub(super) fn end_cleanup(&mut self) -> (Cleanup, TryRange) {
        let Some(Control::Cleanup(cleanup, start)) = self.controls.pop() else { unreachable!("controls nest") };
        (cleanup, self.asm.end_try(start))
    }

    /// Carries on with the jump that the token stands for. Any other token falls through.
    fn resume_exits(&mut self, cleanup: &Cleanup, otherwise: impl FnOnce(&mut Self)) {
        let targets: Vec<_> = cleanup.exits.iter().map(|_| self.label()).collect();
        self.asm.switch(cleanup.token, 0, targets.clone());
        otherwise(self);
        for (target, &exit) in targets.into_iter().zip(&cleanup.exits) {
            self.bind(target);
            self.leave(exit, (exit == Exit::Return).then_some(cleanup.value));
        }
    }

    /// Ends a cleanup that the normal path does not run, with separate code for exceptions and for jumps.
    pub(super) fn unwind(
        &mut self,
        (mut cleanup, range): (Cleanup, TryRange),
        on_exception: impl FnOnce(&mut Self),
        on_jump: impl FnOnce(&mut Self),
    ) {
        self.catch(range, cleanup.value);
        on_exception(self);
        self.emit(I::Throw { rethrow: true, value: cleanup.value });
        if let Some(last) = cleanup.exits.pop() {
            self.bind(cleanup.entry);
            on_jump(self);
            self.resume_exits(&cleanup, |e| e.leave(last, (last == Exit::Return).then_some(cleanup.value)));
        }
    }

    /// Ends a cleanup whose `body` runs however the protected code is left.
    fn finally(&mut self, body: impl FnOnce(&mut Self, &Cleanup)) {
        let (cleanup, range) = self.end_cleanup();
        let Cleanup { token, value, entry, .. } = cleanup;
        self.set_oddball(value, Oddball::Undefined);
        self.emit(I::LoadInt { dst: token, value: FELL_THROUGH });
        let (can_fall_through, end) = (self.asm.is_reachable(), self.label());
        self.jump(entry);
        self.catch(range, value);
        self.emit(I::LoadInt { dst: token, value: THROWN });
        self.bind(entry);
        self.scoped(|e| body(e, &cleanup));
        if can_fall_through {
            self.jump_if_int(token, FELL_THROUGH, true, end);
        }
        self.resume_exits(&cleanup, |e| e.emit(I::Throw { rethrow: true, value }));
        self.bind(end);
    }

    pub(super) fn try_statement(&mut self, statement: &TryStatement<'a>) {
        if statement.finalizer.is_some() {
            self.begin_cleanup(None);
        }
        match &statement.handler {
            None => self.block(&statement.block),
            Some(clause) => self.try_catch(
                |e| e.block(&statement.block),
                |e, exception| {
                    e.reset_completion();
                    e.in_scope(Some((&clause.node_id).into()), |e| {
                        if let Some(parameter) = &clause.param {
                            e.bind_element(&Defaulted::declared(&parameter.pattern), |_, _| exception);
                        }
                        e.block(&clause.body);
                    });
                },
            ),
        }
        if let Some(finalizer) = &statement.finalizer {
            self.finally(|e, _| {
                let saved = e.completion.map(|src| (src, e.compute(|dst| I::Move { dst, src })));
                e.reset_completion();
                e.block(finalizer);
                saved.inspect(|&(completion, saved)| e.copy(completion, saved));
            });
        }
    }

    /// Has the scope dispose of `value` when it ends. The registers that this takes are kept until then.
    pub(super) fn use_resource(&mut self, value: Reg, is_async: bool) {
        let value = self.compute(|dst| I::Move { dst, src: value });
        let out = self.anywhere();
        let flag = self.boolean(is_async);
        let method = self.runtime(out, RuntimeFn::GetDisposeMethod, &[value, flag]);
        self.begin_cleanup(Some(Resource { value, method, is_async }));
    }

    /// Ends the `using` declarations that were made since there were `depth` controls.
    pub(super) fn dispose_resources(&mut self, depth: usize) {
        while self.controls.len() > depth {
            self.finally(|e, cleanup| {
                let Resource { value, method, is_async } = cleanup.resource.expect("other cleanups end themselves");
                let dispose = |e: &mut Self| {
                    e.if_test(method, Predicate::Undefined, false, |e| {
                        e.call_with(e.at_register(method), method, Some(value), &[]);
                    });
                    if is_async {
                        e.await_value(e.anywhere(), method);
                    }
                };
                e.try_catch(dispose, |e, error| {
                    e.if_int(cleanup.token, THROWN, true, |e| {
                        e.runtime(e.at_register(error), RuntimeFn::NewSuppressedError, &[error, cleanup.value]);
                    });
                    e.emit(I::Throw { rethrow: true, value: error });
                });
            });
        }
    }
}
