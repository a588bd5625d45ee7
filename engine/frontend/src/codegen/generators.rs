//! `await`, `yield` and `yield*`.
//!
//! A generator's body keeps track of its own state and builds its own results, so `next` only has to call it.

use gearbox_bytecode::{FunctionKind, Instruction as I, Oddball, Predicate, Reg, Resume, RuntimeFn};
use oxc_ast::ast::{Expression, YieldExpression};
use oxc_span::GetSpan;

use super::coroutines::{FINISHED, MODE, RUNNING, SENT};
use super::iteration::Iteration;
use super::{Emitter, Out};

const NEXT: i32 = Resume::Next as i32;
const THROW: i32 = Resume::Throw as i32;
const RETURN: i32 = Resume::Return as i32;

impl<'a> Emitter<'a> {
    /// Emits what surrounds the statements of a generator.
    pub(super) fn generator_body(&mut self, statements: impl FnOnce(&mut Self)) {
        let (running, finished) = (self.label(), self.label());
        self.set_state(RUNNING);
        self.dispatch(&[running, finished]);
        self.jump_if_int(MODE, NEXT, false, finished);
        let start = self.asm.begin_try();
        let outcome = self.with_epilogue(statements);
        let range = self.asm.end_try(start);
        self.set_state(FINISHED);
        self.return_last(outcome);

        self.catch(range, outcome);
        self.set_state(FINISHED);
        self.emit(I::Throw { rethrow: true, value: outcome });

        self.bind(finished);
        self.set_state(FINISHED);
        self.throw_if_asked();
        self.if_int(MODE, NEXT, true, |e| e.set_oddball(SENT, Oddball::Undefined));
        self.return_last(SENT);

        self.bind(running);
        self.throw_type_error("Generator is already running");
    }

    fn iterator_result(&mut self, value: Reg, done: bool) -> Reg {
        let (out, keys) = (self.anywhere(), ["value", "done"].map(|key| self.asm.string(key)));
        let done = self.boolean(done);
        self.new_object(out, keys.into(), &[value, done])
    }

    fn return_last(&mut self, value: Reg) {
        let value = self.scoped(|e| e.iterator_result(value, true));
        self.emit(I::Return { value });
    }

    fn throw_if_asked(&mut self) {
        self.if_int(MODE, THROW, true, |e| e.emit(I::Throw { rethrow: false, value: SENT }));
    }

    /// Waits for `value`, and leaves the outcome in `MODE` and `SENT`.
    fn wait_for(&mut self, value: Reg) {
        self.scoped(|e| {
            let nothing = e.ask(RuntimeFn::Await, &[Reg::CALLEE, value]);
            e.suspend(nothing);
        });
    }

    pub(super) fn await_value(&mut self, out: Out, value: Reg) -> Reg {
        self.wait_for(value);
        self.throw_if_asked();
        self.produce(out, |dst| I::Move { dst, src: SENT })
    }

    /// Hands `value` to the caller of an async generator, and leaves the next request in `MODE` and `SENT`.
    fn yield_async(&mut self, value: Reg) {
        self.scoped(|e| {
            let arguments = [e.owner(), value];
            let is_awaited = e.ask(RuntimeFn::AsyncGeneratorYield, &arguments);
            e.either(
                |target| I::JumpIfTruthy { when: true, value: is_awaited, target },
                |e| e.suspend(is_awaited),
                |e| {
                    for (dst, wants_value) in [(MODE, false), (SENT, true)] {
                        let request = [arguments[0], e.boolean(wants_value)];
                        e.runtime(e.at_register(dst), RuntimeFn::AsyncGeneratorRequest, &request);
                    }
                },
            );
        });
        // The value to return is awaited first, and a failure in that turns the request into a throw.
        self.if_int(MODE, RETURN, true, |e| {
            let awaited = |e: &mut Self| {
                e.wait_for(SENT);
                e.if_int(MODE, NEXT, true, |e| e.emit(I::LoadInt { dst: MODE, value: RETURN }));
            };
            e.try_catch(awaited, |e, error| {
                e.copy(SENT, error);
                e.emit(I::LoadInt { dst: MODE, value: THROW });
            });
        });
    }

    pub(super) fn yield_expression(&mut self, out: Out, expression: &YieldExpression<'a>) -> Reg {
        let value = match &expression.argument {
            Some(iterable) if expression.delegate => return self.delegate(iterable),
            Some(argument) => self.value(argument),
            None => self.oddball(Oddball::Undefined),
        };
        self.at(expression.span.start);
        if self.info.kind == FunctionKind::AsyncGenerator {
            let value = self.await_value(self.anywhere(), value);
            self.yield_async(value);
        } else {
            let result = self.iterator_result(value, false);
            self.suspend(result);
        }
        self.if_int(MODE, NEXT, false, |e| {
            e.throw_if_asked();
            e.return_value(SENT);
        });
        self.produce(out, |dst| I::Move { dst, src: SENT })
    }

    /// `yield*`: passes each request on to another iterator.
    fn delegate(&mut self, iterable: &Expression<'a>) -> Reg {
        let (result, value) = (self.temp(), self.value(iterable));
        let is_async = self.info.kind == FunctionKind::AsyncGenerator;
        let iteration = Iteration { iterator: self.temp(), cursor: self.temp(), is_async, may_be_array: false };
        self.get_iterator(iteration, value, iterable.span());
        let (mode, sent, done) = (self.int(NEXT), self.oddball(Oddball::Undefined), self.label());
        self.repeat(|e| {
            e.scoped(|e| {
                let method = e.delegated_method(iteration, mode, sent);
                let answer = e.call_iterator(iteration, method, &[sent]);
                e.copy(result, answer);
            });
            e.jump_if_done(result, done);
            if is_async {
                let value = e.get_named(e.at_register(result), result, "value");
                e.yield_async(value);
            } else {
                e.suspend(result);
            }
            e.copy(mode, MODE);
            e.copy(sent, SENT);
        });
        self.bind(done);
        self.get_named(self.at_register(result), result, "value");
        self.if_int(mode, RETURN, true, |e| e.return_value(result));
        result
    }

    /// The method of the inner iterator that answers a request.
    fn delegated_method(&mut self, iteration: Iteration, mode: Reg, sent: Reg) -> Reg {
        let method = self.compute(|dst| I::Move { dst, src: iteration.cursor });
        self.if_int(mode, THROW, true, |e| {
            e.get_named(e.at_register(method), iteration.iterator, "throw");
            e.if_test(method, Predicate::Nullish, true, |e| {
                e.close_iterator(iteration);
                e.throw_type_error("The iterator does not provide a 'throw' method");
            });
        });
        self.if_int(mode, RETURN, true, |e| {
            e.get_named(e.at_register(method), iteration.iterator, "return");
            e.if_test(method, Predicate::Nullish, true, |e| {
                let value = if iteration.is_async { e.await_value(e.anywhere(), sent) } else { sent };
                e.return_value(value);
            });
        });
        method
    }
}
