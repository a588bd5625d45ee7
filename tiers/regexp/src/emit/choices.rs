//! Alternatives.
//!
//! Each is entered through a test that leaves the position alone. If no later alternative could start with what passed
//! the test, there is nothing to come back to, and nothing is pushed: `[^"\\]|\\.` is just an `if`.

use gearbox_x64::Label;
use gearbox_x64::Size::Qword;

use super::{Context, Emitter, POSITION, STACK, TEMP};
use crate::next::Next;
use crate::tree::Node;

impl Emitter<'_> {
    pub(super) fn choice(&mut self, alternatives: &[Node], context: Context, fail: Label) -> Label {
        let mut later = vec![Next::NOTHING; alternatives.len() + 1];
        for (index, alternative) in alternatives.iter().enumerate().rev() {
            later[index] = later[index + 1] | self.start_of(alternative, context.follow);
        }
        // An alternative that can be retried pushes its retry label. If one does, those that cannot must push `fail`.
        let (joined, joined_without_push) = (self.asm.label(), self.asm.label());
        let mut any_pushes = false;
        for (index, alternative) in alternatives.iter().enumerate() {
            let is_last = index + 1 == alternatives.len();
            let next = if is_last { fail } else { self.asm.label() };
            let retry = self.alternative(alternative, later[index + 1], context, next, fail);
            if retry != fail || any_pushes {
                self.push_label(retry);
                any_pushes = true;
            }
            if !is_last {
                self.asm.jump(if any_pushes { joined } else { joined_without_push });
                self.asm.bind(next);
            }
        }
        self.asm.bind(joined);
        if !any_pushes {
            self.asm.bind(joined_without_push);
            return fail;
        }
        self.cold(|emitter| {
            emitter.asm.bind(joined_without_push);
            emitter.push_label(fail);
            emitter.asm.jump(joined);
        });
        self.cold(|emitter| {
            emitter.asm.sub(Qword, STACK, 8);
            emitter.asm.jump_to(STACK.at(0));
        })
    }

    /// `later` is what the remaining alternatives, which begin at `next`, may start with.
    fn alternative(&mut self, node: &Node, later: Next, context: Context, next: Label, mut fail: Label) -> Label {
        let start = self.start_of(node, context.follow);
        let run_length = node.items().iter().take_while(|item| !self.backward && item.as_unit().is_some()).count();
        let (run, rest) = node.items().split_at(run_length);
        if !run.is_empty() {
            self.check_units(run, next);
        } else if later != Next::NOTHING {
            self.require(start, next);
        }
        if !start.is_disjoint(later) {
            self.push(&[POSITION.into()]);
            fail = self.cold(|emitter| {
                emitter.pop(&[POSITION.into()]);
                emitter.asm.jump(next);
            });
        }
        self.advance(run_length as i32);
        self.sequence(rest, Context { keeps_groups: false, ..context }, fail)
    }

    fn push_label(&mut self, label: Label) {
        self.asm.load_address(TEMP, label);
        self.push(&[TEMP.into()]);
    }
}
