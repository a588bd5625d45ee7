//! What looks at the subject around the position: anchors, word boundaries, lookaround and backreferences.

use gearbox_x64::Size::{Byte, Dword, Qword};
use gearbox_x64::{Alu, Cond, Label};

use super::{CHARACTER, Context, Emitter, LENGTH, LIMIT, POSITION, STACK, TABLES, TEMP, TEMP2, group_end, group_start};
use crate::case::canonical;
use crate::next::Next;
use crate::set::{CharSet, LATIN1_END};
use crate::tree::Look;

impl Emitter<'_> {
    /// Jumps if whether there is a unit of `set` on this side of the position equals `when`.
    fn branch_on_neighbour(&mut self, behind: bool, set: &CharSet, when: bool, target: Label) {
        let done = self.asm.label();
        self.jump_at_edge(behind, if when { done } else { target });
        self.branch_on_unit(-i32::from(behind), set, when, target);
        self.asm.bind(done);
    }

    /// `^` if `behind`, and otherwise `$`.
    pub(super) fn edge(&mut self, terminators: &CharSet, behind: bool, fail: Label) {
        self.branch_on_neighbour(behind, &terminators.complement(), true, fail);
    }

    pub(super) fn boundary(&mut self, word: &CharSet, negated: bool, fail: Label) {
        let (after_word, done) = (self.asm.label(), self.asm.label());
        self.branch_on_neighbour(true, word, true, after_word);
        self.branch_on_neighbour(false, word, negated, fail);
        self.asm.jump(done);
        self.asm.bind(after_word);
        self.branch_on_neighbour(false, word, !negated, fail);
        self.asm.bind(done);
    }

    /// Nothing backtracks into a lookaround, so what its body pushed is dropped.
    pub(super) fn look(&mut self, look: &Look, context: Context, fail: Label) -> Label {
        let (position, stack) = (self.variable(), self.variable());
        self.asm.mov(Dword, position, POSITION);
        self.asm.mov(Qword, stack, STACK);
        let body_failed = if look.negated { self.asm.label() } else { fail };
        let inner = Context { follow: Next::ANYTHING, keeps_groups: context.keeps_groups && !look.negated };
        let outer_direction = std::mem::replace(&mut self.backward, look.behind);
        self.node(&look.body, inner, body_failed);
        self.backward = outer_direction;
        self.asm.mov(Qword, STACK, stack);

        let undo = if look.groups.is_empty() || inner.keeps_groups {
            fail
        } else {
            self.cold(|emitter| {
                emitter.clear_groups(look.groups.clone());
                emitter.asm.jump(fail);
            })
        };
        if look.negated {
            self.asm.jump(undo);
            self.asm.bind(body_failed);
        }
        self.asm.mov(Dword, POSITION, position);
        if look.negated { fail } else { undo }
    }

    pub(super) fn backreference(&mut self, group: u32, ignores_case: bool, fail: Label) {
        // `LIMIT` counts the units that are left to compare.
        let (done, same) = (self.asm.label(), self.asm.label());
        self.asm.mov(Dword, LIMIT, group_end(group));
        self.asm.mov(Dword, TEMP, group_start(group));
        self.asm.alu(Alu::Or, Dword, TEMP, LIMIT);
        self.asm.jump_if(Cond::Sign, done);
        self.asm.sub(Dword, LIMIT, group_start(group));
        self.asm.jump_if(Cond::ZERO, done);
        let after = self.variable();
        self.asm.mov(Dword, TEMP, POSITION);
        self.asm.alu(if self.backward { Alu::Sub } else { Alu::Add }, Dword, TEMP, LIMIT);
        self.asm.branch_if(Dword, TEMP, Cond::Above, LENGTH, fail);
        self.asm.mov(Dword, after, TEMP);
        if self.backward {
            self.asm.mov(Dword, POSITION, TEMP);
        }

        let again = self.asm.here();
        self.asm.mov(Dword, TEMP, group_end(group));
        self.asm.sub(Dword, TEMP, LIMIT);
        self.load(TEMP2, TEMP, 0);
        self.load(CHARACTER, POSITION, 0);
        let differs = if ignores_case { self.cold(|emitter| emitter.compare_ignoring_case(same, fail)) } else { fail };
        self.asm.branch_if(Dword, CHARACTER, Cond::NotEqual, TEMP2, differs);
        self.asm.bind(same);
        self.asm.add(Dword, POSITION, 1);
        self.asm.sub(Dword, LIMIT, 1);
        self.asm.jump_if(Cond::NOT_ZERO, again);
        self.asm.mov(Dword, POSITION, after);
        self.jump_inside_pair(fail);
        self.asm.bind(done);
    }

    /// Compares `CHARACTER` with `TEMP2`. Only Latin-1 has a table, so the interpreter is left to decide about the rest.
    fn compare_ignoring_case(&mut self, same: Label, different: Label) {
        for unit in [CHARACTER, TEMP2] {
            self.asm.branch_if(Dword, unit, Cond::AboveOrEqual, LATIN1_END as i32, self.give_up);
        }
        let table =
            self.tables.add((0..=u8::MAX).map(|unit| u8::try_from(canonical(unit.into(), true)).unwrap_or(unit)));
        self.asm.extend(Byte, false, CHARACTER, TABLES.indexed(CHARACTER, 1, table));
        self.asm.branch_if(Byte, CHARACTER, Cond::Equal, TABLES.indexed(TEMP2, 1, table), same);
        self.asm.jump(different);
    }
}
