//! The iterator protocol, spelled out so that each step gets its own inline caches.
//!
//! A plain array needs no iterator: the same two registers then hold the array and an index.

use gearbox_bytecode::{Comparison, Constant, Instruction as I, Oddball, Predicate, Reg, RuntimeFn};
use oxc_span::Span;

use super::assembler::Label;
use super::places::Key;
use super::{Emitter, Out};

/// The longest piece of source that an error message quotes.
const MAX_QUOTED: u32 = 60;

#[derive(Clone, Copy)]
pub(super) struct Iteration {
    /// The iterator, or the array.
    pub iterator: Reg,
    /// The iterator's `next`, or the array's next index.
    pub cursor: Reg,
    pub is_async: bool,
    pub may_be_array: bool,
}

impl<'a> Emitter<'a> {
    /// Starts to iterate over a value that came from the source in `origin`.
    pub(super) fn start_iteration(&mut self, iterable: Reg, origin: Span, is_async: bool) -> Iteration {
        let iteration = Iteration { iterator: self.temp(), cursor: self.temp(), is_async, may_be_array: !is_async };
        if is_async {
            self.get_iterator(iteration, iterable, origin);
            return iteration;
        }
        self.either(
            |target| I::JumpIfTest { when: true, value: iterable, predicate: Predicate::PlainArray, target },
            |e| {
                e.get_iterator(iteration, iterable, origin);
                // A `next` that is a number must fail when it is called, not pass for an index.
                e.if_test(iteration.cursor, Predicate::Number, true, |e| {
                    e.set_oddball(iteration.cursor, Oddball::Null)
                });
            },
            |e| {
                e.copy(iteration.iterator, iterable);
                e.emit(I::LoadInt { dst: iteration.cursor, value: 0 });
            },
        );
        iteration
    }

    pub(super) fn get_iterator(&mut self, iteration: Iteration, iterable: Reg, origin: Span) {
        let Iteration { iterator, cursor, .. } = iteration;
        self.at(origin.start);
        if iteration.is_async {
            self.runtime(self.at_register(iterator), RuntimeFn::GetAsyncIterator, &[iterable]);
        } else {
            let symbol = Key::Named(self.asm.constant(Constant::Symbol("iterator")));
            let (refused, accepted) = (self.label(), self.label());
            self.jump_if_test(iterable, Predicate::Nullish, true, refused);
            let method = self.get(self.at_register(cursor), iterable, symbol);
            self.jump_if_test(method, Predicate::Callable, true, accepted);
            self.bind(refused);
            let is_quotable = (1..=MAX_QUOTED).contains(&origin.size());
            let quoted = if is_quotable { origin.source_text(&self.unit.source().text) } else { "The value" };
            self.throw_type_error(&format!("{quoted} is not iterable"));
            self.bind(accepted);
            self.call_with(self.at_register(iterator), method, Some(iterable), &[]);
            self.require(iterator, Predicate::Object, true, "Result of the Symbol.iterator method is not an object");
        }
        self.get_named(self.at_register(cursor), iterator, "next");
    }

    /// Calls one of an iterator's methods, and checks that it gives an object.
    pub(super) fn call_iterator(&mut self, iteration: Iteration, method: Reg, arguments: &[Reg]) -> Reg {
        let result = self.call_with(self.anywhere(), method, Some(iteration.iterator), arguments);
        if iteration.is_async {
            self.await_value(self.at_register(result), result);
        }
        self.require(result, Predicate::Object, true, "Iterator result is not an object");
        result
    }

    pub(super) fn jump_if_done(&mut self, result: Reg, target: Label) {
        let value = self.scoped(|e| e.get_named(e.anywhere(), result, "done"));
        self.emit(I::JumpIfTruthy { when: true, value, target });
    }

    /// Puts the next value in `dst`, or jumps to `exhausted`.
    pub(super) fn step(&mut self, iteration: Iteration, dst: Option<Reg>, exhausted: Label) {
        let Iteration { iterator, cursor, .. } = iteration;
        let by_protocol = |e: &mut Self| {
            let result = e.call_iterator(iteration, cursor, &[]);
            e.jump_if_done(result, exhausted);
            dst.inspect(|&dst| _ = e.get_named(e.at_register(dst), result, "value"));
        };
        if !iteration.may_be_array {
            return self.scoped(by_protocol);
        }
        let is_index = |target| I::JumpIfTest { when: true, value: cursor, predicate: Predicate::Number, target };
        self.either(is_index, by_protocol, |e| {
            let length = e.get_named(e.anywhere(), iterator, "length");
            e.next_in_array(Out { dst, mark: e.mark() }, (iterator, cursor, length), exhausted);
        });
    }

    /// Reads the element at `index` and moves on, or jumps to `exhausted`.
    pub(super) fn next_in_array(&mut self, out: Out, (array, index, length): (Reg, Reg, Reg), exhausted: Label) -> Reg {
        let comparison = Comparison::Less;
        self.emit(I::JumpIfCompare { when: false, lhs: index, rhs: length, comparison, target: exhausted });
        let element = self.get(out, array, Key::Computed(index));
        self.emit(I::Increment { dst: index, src: index });
        element
    }

    fn if_not_array(&mut self, iteration: Iteration, then: impl FnOnce(&mut Self)) {
        if iteration.may_be_array {
            self.if_test(iteration.cursor, Predicate::Number, false, then)
        } else {
            self.scoped(then)
        }
    }

    /// Tells an iterator that no more values are wanted.
    pub(super) fn close_iterator(&mut self, iteration: Iteration) {
        self.if_not_array(iteration, |e| {
            let method = e.get_named(e.anywhere(), iteration.iterator, "return");
            e.if_test(method, Predicate::Nullish, false, |e| _ = e.call_iterator(iteration, method, &[]));
        });
    }

    /// Closes an iterator because of an exception, which no error in closing replaces.
    pub(super) fn close_iterator_quietly(&mut self, iteration: Iteration) {
        if iteration.is_async {
            self.try_catch(|e| e.close_iterator(iteration), |_, _| {});
        } else {
            self.if_not_array(iteration, |e| e.perform(RuntimeFn::CloseIteratorQuietly, &[iteration.iterator]));
        }
    }
}
