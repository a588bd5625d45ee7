//! Writes the matcher for a [`Tree`].
//!
//! The code for a node falls through when it matches, and jumps to a `fail` label when it does not. Emitting it returns
//! its *retry* label, where later code goes to have it match in its next way. So backtracking is mostly direct jumps:
//!
//! ```text
//!          ┌───────┐ ───▶ ┌───────┐ ───▶ found
//!   ───▶   │  a*   │      │   b   │
//!   fail ◀─└───────┘ ◀─── └───────┘
//!                    retry
//! ```
//!
//! A node with only one way to match returns `fail` itself and pushes nothing. Any other pushes what it needs for its
//! next way, and finds that on top of the backtrack stack at its retry label. At `fail` the stack and the groups are as
//! they were before the node, but the position is not: whoever retries restores its own.

mod assertions;
mod characters;
mod choices;
mod repeats;
mod search;

use gearbox_x64::Size::{Dword, Qword};
use gearbox_x64::{Arg, Assembler, Cond, Gpr, Label, Mem, R8, R9, R10, R11, R12, RAX, RBP, RBX, RCX, RDI, RDX, RSI};

use crate::next::Next;
use crate::tree::{Kind, Node, Tree};
use crate::{MAX_CODE_BYTES, STACK_BYTES};

/// Takes the subject, its length, where to start, the offsets to fill in, and a workspace.
pub type Entry = unsafe extern "C" fn(*const u8, usize, usize, *mut u32, *mut u8) -> Outcome;

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum Outcome {
    NotFound,
    Found,
    GaveUp,
}

// The arguments stay where they arrive. Positions count units.
const SUBJECT: Gpr = RDI;
const LENGTH: Gpr = RSI;
const POSITION: Gpr = RDX;
const OFFSETS: Gpr = RCX;
const VARIABLES: Gpr = R8;
/// The first free word of the backtrack stack, which grows upwards.
const STACK: Gpr = R9;
/// Where the current attempt began.
const START: Gpr = RBX;
const TABLES: Gpr = RBP;
/// Holds a bound during a loop. Tests of characters leave it alone.
const LIMIT: Gpr = R12;
const CHARACTER: Gpr = RAX;
const TEMP: Gpr = R10;
const TEMP2: Gpr = R11;
const PRESERVED: [Gpr; 3] = [START, TABLES, LIMIT];

/// What a node's code depends on, apart from the node.
#[derive(Clone, Copy)]
struct Context {
    /// What must come next after the node. In a lookbehind it is anything.
    follow: Next,
    /// Whether a group here may keep its offsets on backtracking, because they are sure to be overwritten or discarded.
    keeps_groups: bool,
}

struct Emitter<'a> {
    asm: Assembler,
    tree: &'a Tree,
    /// In a lookbehind, matching goes from right to left.
    backward: bool,
    variables: i32,
    tables: characters::Tables,
    give_up: Label,
}

/// The code of an [`Entry`].
pub fn matcher(tree: &Tree) -> Vec<u8> {
    let mut asm = Assembler::with_capacity(1024);
    let (tables_start, leave) = (asm.label(), asm.label());
    let [not_found, give_up] = [Outcome::NotFound, Outcome::GaveUp].map(|outcome| {
        asm.cold(|asm| {
            asm.mov(Dword, RAX, outcome as i32);
            asm.jump(leave);
        })
    });
    PRESERVED.into_iter().for_each(|register| asm.push(register));
    asm.lea(Qword, STACK, VARIABLES.at(MAX_CODE_BYTES as i32));
    asm.load_address(TABLES, tables_start);

    let mut emitter = Emitter { asm, tree, backward: false, variables: 0, tables: Default::default(), give_up };
    emitter.clear_groups(1..tree.group_count as u32);
    emitter.search(not_found);
    let Emitter { mut asm, tables, .. } = emitter;
    asm.mov(Dword, group_start(0), START);
    asm.mov(Dword, group_end(0), POSITION);
    asm.mov(Dword, RAX, Outcome::Found as i32);
    asm.bind(leave);
    PRESERVED.into_iter().rev().for_each(|register| asm.pop(register));
    asm.ret();
    tables.emit(&mut asm, tables_start);
    asm.finish().0
}

fn group_start(group: u32) -> Mem {
    OFFSETS.at(8 * group as i32)
}

fn group_end(group: u32) -> Mem {
    group_start(group).plus(4)
}

impl Emitter<'_> {
    /// Emits `node` and returns its retry label.
    fn node(&mut self, node: &Node, context: Context, fail: Label) -> Label {
        match &node.kind {
            Kind::Sequence(_) | Kind::Character(_) => return self.sequence(node.items(), context, fail),
            Kind::Choice(alternatives) => return self.choice(alternatives, context, fail),
            Kind::Group(group, body) => return self.group(*group, body, context, fail),
            Kind::Loop { character, max, greedy: true } => return self.greedy_loop(character, *max, context, fail),
            Kind::Loop { character, .. } => return self.lazy_loop(character, context, fail),
            Kind::Repeat(repeat) => return self.repeat(repeat, context, fail),
            Kind::Look(look) => return self.look(look, context, fail),
            Kind::Start(after) => self.edge(after, true, fail),
            Kind::End(before) => self.edge(before, false, fail),
            Kind::Boundary { word, negated } => self.boundary(word, *negated, fail),
            Kind::Backreference { group, ignores_case } => self.backreference(*group, *ignores_case, fail),
        }
        fail
    }

    /// What must come next for `node` to match and then `follow`.
    fn start_of(&self, node: &Node, follow: Next) -> Next {
        if self.backward { Next::ANYTHING } else { node.start(follow) }
    }

    fn sequence(&mut self, items: &[Node], context: Context, mut fail: Label) -> Label {
        let (mut pieces, mut follow) = (Vec::new(), context.follow);
        for piece in items.chunk_by(|a, b| a.as_unit().is_some() && b.as_unit().is_some()).rev() {
            pieces.push((piece, follow));
            follow = self.start_of(&piece[0], follow);
        }
        if !self.backward {
            pieces.reverse();
        }
        for (piece, follow) in pieces {
            match &piece[0].kind {
                Kind::Character(character) if character.reads_pairs => self.step(character, fail),
                Kind::Character(_) => {
                    self.check_units(piece, fail);
                    self.advance(piece.len() as i32);
                }
                _ => fail = self.node(&piece[0], Context { follow, ..context }, fail),
            }
        }
        fail
    }

    /// A group counts as matched once both of its offsets are set. It is unmatched on entry, because a repetition
    /// resets it, so backtracking need only clear the offset that was set last.
    fn group(&mut self, group: u32, body: &Node, context: Context, fail: Label) -> Label {
        let (start, end) = (group_start(group), group_end(group));
        let (opening, closing) = if self.backward { (end, start) } else { (start, end) };
        self.asm.mov(Dword, opening, POSITION);
        let retry = self.node(body, context, fail);
        self.asm.mov(Dword, closing, POSITION);
        if context.keeps_groups {
            return retry;
        }
        self.cold(|emitter| {
            emitter.asm.mov(Dword, closing, -1);
            emitter.asm.jump(retry);
        })
    }

    fn clear_groups(&mut self, groups: std::ops::Range<u32>) {
        groups.for_each(|group| self.asm.mov(Qword, group_start(group), -1));
    }

    /// Emits `body` out of line, and returns its start. It must end in a jump.
    fn cold(&mut self, body: impl FnOnce(&mut Self)) -> Label {
        self.asm.enter_cold();
        let start = self.asm.here();
        body(self);
        self.asm.leave_cold();
        start
    }

    /// Moves on by `units` in the direction of matching.
    fn advance(&mut self, units: i32) {
        if units != 0 {
            self.asm.add(Dword, POSITION, if self.backward { -units } else { units });
        }
    }

    /// A word that belongs to one node.
    fn variable(&mut self) -> Mem {
        self.variables += 1;
        VARIABLES.at(8 * (self.variables - 1))
    }

    fn push(&mut self, words: &[Arg]) {
        for (index, &word) in (0..).zip(words) {
            self.copy(STACK.at(8 * index).into(), word);
        }
        if !words.is_empty() {
            self.asm.add(Qword, STACK, 8 * words.len() as i32);
        }
    }

    /// Undoes a push of the same `words`.
    fn pop(&mut self, words: &[Arg]) {
        if !words.is_empty() {
            self.asm.sub(Qword, STACK, 8 * words.len() as i32);
        }
        for (index, &word) in (0..).zip(words) {
            self.copy(word, STACK.at(8 * index).into());
        }
    }

    fn copy(&mut self, to: Arg, from: Arg) {
        if matches!((to, from), (Arg::Mem(_), Arg::Mem(_))) {
            self.asm.mov(Qword, TEMP, from);
            self.asm.mov(Qword, to, TEMP);
        } else {
            self.asm.mov(Qword, to, from);
        }
    }

    /// Every cycle that pushes passes through one of these.
    fn check_stack(&mut self) {
        self.asm.lea(Qword, TEMP, VARIABLES.at(STACK_BYTES as i32));
        self.asm.branch_if(Qword, STACK, Cond::Above, TEMP, self.give_up);
    }
}
