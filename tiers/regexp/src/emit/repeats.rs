//! Repetition. A loop over one character needs the same room however often it turns; any other keeps each iteration.

use gearbox_x64::Size::{Dword, Qword};
use gearbox_x64::{Arg, Cond, Label};

use super::{Context, Emitter, LENGTH, LIMIT, POSITION, STACK, group_start};
use crate::next::Next;
use crate::set::CharSet;
use crate::tree::{Character, Repeat};

impl Emitter<'_> {
    /// Moves over as many characters as match, up to `max`.
    pub(super) fn skip_all(&mut self, character: &Character, max: Option<u32>) {
        let done = self.asm.label();
        if max == Some(1) {
            self.step(character, done);
        } else if character.reads_pairs {
            let again = self.asm.here();
            self.step(character, done);
            self.asm.jump(again);
        } else {
            let limit = self.limit(max);
            if character.set == CharSet::range(0..self.units_end()) {
                self.asm.mov(Dword, POSITION, limit);
            } else {
                self.advance(-1);
                let again = self.asm.here();
                self.advance(1);
                self.asm.branch_if(Dword, POSITION, Cond::Equal, limit, done);
                self.branch_on_unit(-i32::from(self.backward), &character.set, true, again);
            }
        }
        self.asm.bind(done);
    }

    /// The furthest position that is in the subject and at most `max` away.
    fn limit(&mut self, max: Option<u32>) -> Arg {
        let (edge, is_inside, sign): (Arg, _, _) =
            if self.backward { (0.into(), Cond::GreaterOrEqual, -1) } else { (LENGTH.into(), Cond::LessOrEqual, 1) };
        let Some(max) = max else { return edge };
        self.asm.lea(Dword, LIMIT, POSITION.at(sign * max as i32));
        self.asm.cmp(Dword, LIMIT, edge);
        self.asm.unless(is_inside, |asm| asm.mov(Dword, LIMIT, edge));
        LIMIT.into()
    }

    /// Pushes where it began and where it is, and gives back one character at each retry. If what follows cannot start
    /// with such a character, as in `\d+px`, giving back is useless and nothing is pushed.
    pub(super) fn greedy_loop(
        &mut self,
        character: &Character,
        max: Option<u32>,
        context: Context,
        fail: Label,
    ) -> Label {
        if Next::from(&character.set).is_disjoint(context.follow) {
            self.skip_all(character, max);
            return fail;
        }
        let (began, reached) = (STACK.at(-16), STACK.at(-8));
        self.asm.add(Qword, STACK, 16);
        self.asm.mov(Dword, began, POSITION);
        self.skip_all(character, max);
        let resume = self.asm.here();
        self.asm.mov(Dword, reached, POSITION);
        let exhausted = self.cold(|emitter| {
            emitter.asm.sub(Qword, STACK, 16);
            emitter.asm.jump(fail);
        });
        self.cold(|emitter| {
            emitter.asm.mov(Dword, POSITION, reached);
            let again = emitter.asm.here();
            emitter.asm.branch_if(Dword, POSITION, Cond::Equal, began, exhausted);
            emitter.advance(-1);
            if character.reads_pairs {
                emitter.jump_inside_pair(again);
            }
            emitter.require(context.follow, again);
            emitter.asm.jump(resume);
        })
    }

    pub(super) fn lazy_loop(&mut self, character: &Character, context: Context, fail: Label) -> Label {
        let check = self.asm.label();
        self.asm.jump(check);
        let more = self.asm.here();
        self.step(character, fail);
        self.asm.bind(check);
        self.require(context.follow, more);
        self.push(&[POSITION.into()]);
        self.cold(|emitter| {
            emitter.pop(&[POSITION.into()]);
            emitter.asm.jump(more);
        })
    }

    /// A variable counts the iterations, and so tells backtracking whether there is an earlier one to go back into.
    pub(super) fn repeat(&mut self, repeat: &Repeat, context: Context, fail: Label) -> Label {
        let Repeat { body, min, max, greedy, groups } = repeat;
        let (count, began) = (self.variable(), (body.min_length == 0).then(|| self.variable()));
        let start = self.start_of(body, Next::ANYTHING);
        let branch_on_count = |emitter: &mut Self, cond, bound: Option<u32>, target| {
            bound.into_iter().for_each(|bound| emitter.asm.branch_if(Qword, count, cond, bound as i32, target));
        };
        let min = Some(*min).filter(|&min| min > 0);
        // Whether an iteration that fails leaves the option of ending the repetition before it.
        let may_end_instead = *greedy && !start.is_disjoint(context.follow);
        let saved: Vec<Arg> = (groups.clone().map(group_start).chain(began).map(Arg::from))
            .chain(may_end_instead.then_some(POSITION.into()))
            .collect();
        let [iterate, iteration_failed, end, previous] = [(); 4].map(|()| self.asm.label());

        self.push(&[count.into()]);
        self.asm.mov(Qword, count, 0);
        let head = self.asm.here();
        self.check_stack();
        if !greedy {
            branch_on_count(self, Cond::AboveOrEqual, min.or(Some(0)), end);
        }
        self.asm.bind(iterate);
        let cannot_iterate = if *greedy { end } else { previous };
        branch_on_count(self, Cond::Equal, *max, cannot_iterate);
        self.require(start, cannot_iterate);
        self.push(&saved);
        self.clear_groups(groups.clone());
        began.into_iter().for_each(|began| self.asm.mov(Qword, began, POSITION));
        let inner = Context { follow: start | context.follow, keeps_groups: !self.tree.has_backreferences };
        let retry_body = self.node(body, inner, iteration_failed);
        if let Some(began) = began {
            // Only a required iteration may be empty.
            let required = self.asm.label();
            branch_on_count(self, Cond::Below, min, required);
            self.asm.branch_if(Qword, POSITION, Cond::Equal, began, retry_body);
            self.asm.bind(required);
        }
        self.asm.add(Qword, count, 1);
        self.asm.jump(head);

        self.cold(|emitter| {
            emitter.asm.bind(iteration_failed);
            emitter.pop(&saved);
            if may_end_instead {
                emitter.asm.jump(end);
            }
            emitter.asm.bind(previous);
            emitter.asm.sub(Qword, count, 1);
            emitter.asm.jump_if(Cond::NoSign, retry_body);
            emitter.pop(&[count.into()]);
            emitter.asm.jump(fail);
        });

        self.asm.bind(end);
        if *greedy {
            branch_on_count(self, Cond::Below, min, previous);
            return previous;
        }
        self.push(&[POSITION.into()]);
        self.cold(|emitter| {
            emitter.pop(&[POSITION.into()]);
            emitter.asm.jump(iterate);
        })
    }
}
