//! Reads characters and tests them against sets.

use std::ops::Range;

use gearbox_x64::Size::{Byte, Dword, Qword};
use gearbox_x64::{Alu, Assembler, Cond, Gpr, Label, Mem, Shift, Size};
use rustc_hash::FxHashMap;

use super::{CHARACTER, Emitter, LENGTH, POSITION, SUBJECT, TABLES, TEMP, TEMP2};
use crate::next::Next;
use crate::set::{CODE_POINTS_END, CharSet, LATIN1_END, UNITS_END};
use crate::tree::{Character, Node};

/// A set with more ranges than this, and more gaps too, is looked up in a table.
const MAX_COMPARED_RANGES: usize = 2;
const LEADS: Range<u32> = 0xD800..0xDC00;
const TRAILS: Range<u32> = 0xDC00..0xE000;

/// The constant data of a matcher, which `TABLES` points to.
#[derive(Default)]
pub struct Tables {
    bytes: Vec<u8>,
    /// Eight sets share a table that has a byte for each Latin-1 unit. This gives each one's table and bit.
    bitmaps: FxHashMap<CharSet, (i32, u8)>,
    latest_bitmap: i32,
    edge_lists: FxHashMap<CharSet, i32>,
}

impl Tables {
    /// Returns the offset.
    pub fn add(&mut self, bytes: impl IntoIterator<Item = u8>) -> i32 {
        let offset = self.bytes.len();
        self.bytes.extend(bytes);
        offset as i32
    }

    fn bitmap(&mut self, set: CharSet) -> (i32, u8) {
        if let Some(&known) = self.bitmaps.get(&set) {
            return known;
        }
        let bit = 1 << (self.bitmaps.len() % 8);
        if bit == 1 {
            self.latest_bitmap = self.add([0; LATIN1_END as usize]);
        }
        set.ranges().flatten().for_each(|unit| self.bytes[self.latest_bitmap as usize + unit as usize] |= bit);
        *self.bitmaps.entry(set).or_insert((self.latest_bitmap, bit))
    }

    /// The set's edges, padded to `length`.
    fn edge_list(&mut self, set: CharSet, length: usize) -> i32 {
        let edges = set.edges().iter().copied().chain(std::iter::repeat(u32::MAX)).take(length);
        let offset = self.edge_lists.get(&set).copied().unwrap_or_else(|| self.add(edges.flat_map(u32::to_le_bytes)));
        *self.edge_lists.entry(set).or_insert(offset)
    }

    pub fn emit(&self, asm: &mut Assembler, start: Label) {
        asm.cold(|asm| {
            asm.bind(start);
            asm.data(&self.bytes);
        });
    }
}

impl Emitter<'_> {
    pub(super) fn unit_bytes(&self) -> i32 {
        1 + i32::from(self.tree.wide)
    }

    pub(super) fn units_end(&self) -> u32 {
        if self.tree.wide { UNITS_END } else { LATIN1_END }
    }

    /// The address of the unit at `position + offset`.
    pub(super) fn unit(&self, position: Gpr, offset: i32) -> Mem {
        SUBJECT.indexed(position, self.unit_bytes() as u8, offset * self.unit_bytes())
    }

    pub(super) fn load(&mut self, destination: Gpr, position: Gpr, offset: i32) {
        self.asm.extend(Size::of_bytes(self.unit_bytes() as usize), false, destination, self.unit(position, offset));
    }

    /// Jumps if there is no unit after the position or, if `behind`, before it.
    pub(super) fn jump_at_edge(&mut self, behind: bool, target: Label) {
        if behind {
            self.asm.branch_if(Dword, POSITION, Cond::Equal, 0, target);
        } else {
            self.asm.branch_if(Dword, POSITION, Cond::AboveOrEqual, LENGTH, target);
        }
    }

    /// Jumps if whether the unit at `POSITION + offset` is in `set` equals `when`.
    pub(super) fn branch_on_unit(&mut self, offset: i32, set: &CharSet, when: bool, target: Label) {
        self.load(CHARACTER, POSITION, offset);
        self.branch_on_set(set, 0..self.units_end(), when, target);
    }

    fn branch_on_range(&mut self, value: Gpr, range: Range<u32>, when: bool, target: Label) {
        if range.len() == 1 {
            return self.asm.branch_if(Dword, value, Cond::Equal.when(when), range.start as i32, target);
        }
        self.asm.lea(Dword, TEMP, value.at(-(range.start as i32)));
        self.asm.branch_if(Dword, TEMP, Cond::Below.when(when), range.len() as i32, target);
    }

    /// Jumps if whether `CHARACTER`, which lies in `bounds`, is in `set` equals `when`.
    pub(super) fn branch_on_set(&mut self, set: &CharSet, bounds: Range<u32>, when: bool, target: Label) {
        let (set, rest) = (set.within(bounds.clone()), set.complement().within(bounds.clone()));
        let (set, when) = if rest.ranges().len() < set.ranges().len() { (rest, !when) } else { (set, when) };
        let done = self.asm.label();
        let inside = if when { target } else { done };
        if set.ranges().len() <= MAX_COMPARED_RANGES {
            let mut ranges: Vec<_> = set.ranges().collect();
            let last = ranges.pop();
            ranges.into_iter().for_each(|range| self.branch_on_range(CHARACTER, range, true, inside));
            match last {
                Some(range) => self.branch_on_range(CHARACTER, range, when, target),
                None if when => {}
                None => self.asm.jump(target),
            }
        } else if bounds.start < LATIN1_END {
            if bounds.end > LATIN1_END {
                let wide = self.cold(|emitter| {
                    emitter.branch_on_set(&set, LATIN1_END..bounds.end, when, target);
                    emitter.asm.jump(done);
                });
                self.asm.branch_if(Dword, CHARACTER, Cond::AboveOrEqual, LATIN1_END as i32, wide);
            }
            let (table, bit) = self.tables.bitmap(set.within(0..LATIN1_END));
            self.asm.test(Byte, TABLES.indexed(CHARACTER, 1, table), i32::from(bit as i8));
            self.asm.jump_if(Cond::NOT_ZERO.when(when), target);
        } else {
            self.count_edges_below(set);
            self.asm.test(Dword, TEMP, 1);
            self.asm.jump_if(Cond::NOT_ZERO.when(when), target);
        }
        self.asm.bind(done);
    }

    /// Puts the number of the set's edges up to `CHARACTER` in `TEMP`, by a binary search without branches.
    fn count_edges_below(&mut self, set: CharSet) {
        let length = (set.edges().len() + 1).next_power_of_two();
        let table = self.tables.edge_list(set, length);
        self.asm.mov(Dword, TEMP, 0);
        for step in (0..length.ilog2()).rev().map(|bit| 1 << bit) {
            self.asm.lea(Dword, TEMP2, TEMP.at(step));
            self.asm.cmp(Dword, CHARACTER, TABLES.indexed(TEMP2, 4, table - 4));
            self.asm.move_if(Cond::AboveOrEqual, TEMP, TEMP2);
        }
    }

    /// Jumps unless what comes next is in `next`. The position stays.
    pub(super) fn require(&mut self, next: Next, otherwise: Label) {
        if next != Next::ANYTHING {
            let passed = self.asm.label();
            self.jump_at_edge(false, if next.has_end() { passed } else { otherwise });
            self.branch_on_unit(0, &next.units(), false, otherwise);
            self.asm.bind(passed);
        }
    }

    /// Jumps unless a run of single units matches. The position stays. Literal units are compared several at a time.
    pub(super) fn check_units(&mut self, run: &[Node], otherwise: Label) {
        let (sets, length): (Vec<_>, _) = (run.iter().filter_map(Node::as_unit).collect(), run.len() as i32);
        if length == 1 {
            self.jump_at_edge(self.backward, otherwise);
        } else if self.backward {
            self.asm.branch_if(Dword, POSITION, Cond::Below, length, otherwise);
        } else {
            self.asm.lea(Dword, TEMP, POSITION.at(length));
            self.asm.branch_if(Dword, TEMP, Cond::Above, LENGTH, otherwise);
        }
        let (mut index, unit_bytes) = (0, self.unit_bytes() as usize);
        while index < sets.len() {
            let offset = index as i32 - if self.backward { length } else { 0 };
            let mut literals: Vec<_> =
                sets[index..].iter().take(4 / unit_bytes).map_while(|set| set.as_masked_value()).collect();
            literals.truncate(if literals.len() == 3 { 2 } else { 4 });
            index += literals.len().max(1);
            if literals.is_empty() {
                self.branch_on_unit(offset, sets[index - 1], false, otherwise);
                continue;
            }
            let append = |(mask, value), &(bit, unit): &(u32, u32)| {
                (mask << (8 * unit_bytes) | bit, value << (8 * unit_bytes) | unit)
            };
            let (mask, value): (u32, u32) = literals.iter().rev().fold((0, 0), append);
            self.asm.extend(Size::of_bytes(literals.len() * unit_bytes), false, CHARACTER, self.unit(POSITION, offset));
            if mask != 0 {
                self.asm.alu(Alu::Or, Dword, CHARACTER, mask as i32);
            }
            self.asm.branch_if(Dword, CHARACTER, Cond::NotEqual, value as i32, otherwise);
        }
    }

    /// Moves over one character, or jumps with the position as it was.
    pub(super) fn step(&mut self, character: &Character, otherwise: Label) {
        let offset = -i32::from(self.backward);
        self.jump_at_edge(self.backward, otherwise);
        self.load(CHARACTER, POSITION, offset);
        let (single, last_unit) = (self.asm.label(), self.asm.label());
        if character.reads_pairs {
            let pair = self.cold(|emitter| {
                emitter.join_pair(single);
                emitter.branch_on_set(&character.set, UNITS_END..CODE_POINTS_END, false, otherwise);
                emitter.advance(1);
                emitter.asm.jump(last_unit);
            });
            self.branch_on_range(CHARACTER, if self.backward { TRAILS } else { LEADS }, true, pair);
        }
        self.asm.bind(single);
        self.branch_on_set(&character.set, 0..self.units_end(), false, otherwise);
        self.asm.bind(last_unit);
        self.advance(1);
    }

    /// Makes the surrogate in `CHARACTER` a code point, or jumps if its other half is missing.
    fn join_pair(&mut self, lone: Label) {
        let (offset, other_half) = if self.backward { (-2, LEADS) } else { (1, TRAILS) };
        self.asm.lea(Qword, TEMP, POSITION.at(offset));
        self.asm.branch_if(Qword, TEMP, Cond::AboveOrEqual, LENGTH, lone);
        self.load(TEMP2, TEMP, 0);
        self.branch_on_range(TEMP2, other_half, false, lone);
        self.asm.shift_by(Shift::Left, Dword, if self.backward { TEMP2 } else { CHARACTER }, 10);
        let bias = UNITS_END as i32 - ((LEADS.start << 10) + TRAILS.start) as i32;
        self.asm.lea(Dword, CHARACTER, CHARACTER.indexed(TEMP2, 1, bias));
    }

    /// Jumps if the pattern reads code points and the position is in the middle of one.
    pub(super) fn jump_inside_pair(&mut self, target: Label) {
        if self.tree.wide && self.tree.flags.is_unicode() {
            let outside = self.asm.label();
            self.jump_at_edge(false, outside);
            self.branch_on_unit(0, &CharSet::range(TRAILS), false, outside);
            self.jump_at_edge(true, outside);
            self.branch_on_unit(-1, &CharSet::range(LEADS), true, target);
            self.asm.bind(outside);
        }
    }
}
