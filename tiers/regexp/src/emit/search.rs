//! Tries the pattern at one start after another, and skips the starts that cannot match.
//!
//! Of the first few units of a match, the two that are likely to be rarest are checked first, sixteen bytes at a time.

use std::ops::Range;

use gearbox_builtins::regexp::Flags;
use gearbox_x64::Size::{Dword, Qword};
use gearbox_x64::{Arg, Cond, Label, Shift, Xmm};
use iced_x86::Code;

use super::{CHARACTER, Context, Emitter, LENGTH, POSITION, START, TABLES, TEMP};
use crate::next::Next;
use crate::set::CharSet;

const VECTOR_BYTES: i32 = 16;
/// Two probes with this many ranges, of two constants each, leave four of the sixteen vector registers for the work.
const MAX_VECTOR_RANGES: usize = 3;
const ZERO: Xmm = Xmm(3);
/// Where candidates are more frequent than this, the next one is too near for vectors to pay.
const MAX_VECTOR_FREQUENCY: f32 = 0.2;

/// A unit of the match that is checked before an attempt.
struct Probe {
    offset: i32,
    next: Next,
}

/// At most `MAX_VECTOR_RANGES` ranges that cover `set`, made by closing its smallest gaps.
fn covering_ranges(set: &CharSet) -> Vec<Range<u32>> {
    let mut gaps: Vec<_> =
        set.ranges().zip(set.ranges().skip(1)).map(|(before, after)| before.end..after.start).collect();
    gaps.sort_by_key(|gap| std::cmp::Reverse(gap.len()));
    set.ranges().chain(gaps.into_iter().skip(MAX_VECTOR_RANGES - 1)).collect::<CharSet>().ranges().collect()
}

impl Emitter<'_> {
    /// Falls through with a match from `START` to `POSITION`.
    pub(super) fn search(&mut self, not_found: Label) {
        let root = &self.tree.root;
        let context = Context { follow: Next::ANYTHING, keeps_groups: !self.tree.has_backreferences };
        if self.tree.flags.contains(Flags::STICKY) || root.is_anchored() {
            self.asm.mov(Dword, START, POSITION);
            self.node(root, context, not_found);
            return;
        }
        let (failed, next_start, scan) = (self.asm.label(), self.asm.label(), self.asm.label());
        let mut probes: Vec<_> = (0..).zip(root.prefix()).map(|(offset, next)| Probe { offset, next }).collect();
        probes.sort_by_cached_key(|probe| probe.next.frequency().to_bits());
        probes.truncate(2);
        let uses_vectors = probes.iter().map(|probe| probe.next.frequency()).product::<f32>() < MAX_VECTOR_FREQUENCY;
        let constants = uses_vectors.then(|| self.load_constants(&probes));
        self.asm.jump(scan);

        self.asm.bind(failed);
        self.asm.mov(Dword, POSITION, START);
        // If `x*y` fails here, it fails at every later `x` of this run too. That keeps `\s+$` linear.
        if let Some(character) = root.leading_loop().filter(|_| !self.tree.has_backreferences) {
            self.skip_all(character, None);
        }
        self.asm.add(Dword, POSITION, 1);
        self.asm.bind(scan);
        let check = self.asm.label();
        if let Some(constants) = constants {
            self.scan_vectors(&probes, &constants, check);
        }
        self.asm.jump(check);
        self.asm.bind(next_start);
        self.asm.add(Dword, POSITION, 1);
        self.asm.bind(check);
        self.jump_unless_left(root.min_length as i32, not_found);
        for probe in &probes {
            self.branch_on_unit(probe.offset, &probe.next.units(), false, next_start);
        }
        self.jump_inside_pair(next_start);
        self.asm.mov(Dword, START, POSITION);
        self.node(root, context, failed);
    }

    fn jump_unless_left(&mut self, units: i32, target: Label) {
        self.asm.lea(Dword, TEMP, POSITION.at(units));
        self.asm.branch_if(Dword, TEMP, Cond::Above, LENGTH, target);
    }

    fn vector(&mut self, [narrow, wide]: [Code; 2], destination: impl Into<Arg>, source: impl Into<Arg>) {
        self.asm
            .emit(if self.tree.wide { wide } else { narrow }, [(destination.into(), Dword), (source.into(), Qword)]);
    }

    /// For each range of each probe, a register with its first unit in every lane and, unless that is all, another with
    /// the distance to its last.
    fn load_constants(&mut self, probes: &[Probe]) -> Vec<Vec<(Xmm, Option<Xmm>)>> {
        self.vector([Code::Pxor_xmm_xmmm128; 2], ZERO, ZERO);
        let (mut register, unit_bytes, units_end) = (ZERO, self.unit_bytes() as usize, self.units_end());
        let mut broadcast = |value: u32| {
            let lanes = value.to_le_bytes().into_iter().take(unit_bytes).cycle().take(VECTOR_BYTES as usize);
            let table = self.tables.add(lanes);
            register.0 += 1;
            self.vector([Code::Movdqu_xmm_xmmm128; 2], register, TABLES.at(table));
            register
        };
        let mut of_probe = |probe: &Probe| {
            let ranges = covering_ranges(&probe.next.units().within(0..units_end)).into_iter();
            ranges
                .map(|range| (broadcast(range.start), (range.len() > 1).then(|| broadcast(range.len() as u32 - 1))))
                .collect()
        };
        probes.iter().map(&mut of_probe).collect()
    }

    /// Moves on to the first position that may pass the probes, or jumps once too little is left for a whole vector.
    fn scan_vectors(&mut self, probes: &[Probe], constants: &[Vec<(Xmm, Option<Xmm>)>], too_near_the_end: Label) {
        let (lanes, work) = (VECTOR_BYTES / self.unit_bytes(), Xmm(2));
        let equal = [Code::Pcmpeqb_xmm_xmmm128, Code::Pcmpeqw_xmm_xmmm128];
        self.asm.sub(Dword, POSITION, lanes);
        let again = self.asm.here();
        self.asm.add(Dword, POSITION, lanes);
        self.jump_unless_left(lanes + probes.iter().map(|probe| probe.offset).max().unwrap_or(0), too_near_the_end);
        for ((passed, probe), ranges) in [Xmm(0), Xmm(1)].into_iter().zip(probes).zip(constants) {
            self.vector([Code::Pxor_xmm_xmmm128; 2], passed, passed);
            for &(first, distance) in ranges {
                self.vector([Code::Movdqu_xmm_xmmm128; 2], work, self.unit(POSITION, probe.offset));
                if let Some(distance) = distance {
                    // The second subtraction stops at zero, which it reaches for just the units in the range.
                    self.vector([Code::Psubb_xmm_xmmm128, Code::Psubw_xmm_xmmm128], work, first);
                    self.vector([Code::Psubusb_xmm_xmmm128, Code::Psubusw_xmm_xmmm128], work, distance);
                }
                self.vector(equal, work, if distance.is_some() { ZERO } else { first });
                self.vector([Code::Por_xmm_xmmm128; 2], passed, work);
            }
        }
        if probes.len() == 2 {
            self.vector([Code::Pand_xmm_xmmm128; 2], Xmm(0), Xmm(1));
        }
        self.vector([Code::Pmovmskb_r32_xmm; 2], CHARACTER, Xmm(0));
        self.asm.branch_if(Dword, CHARACTER, Cond::Equal, 0, again);
        self.asm.emit(Code::Bsf_r32_rm32, [(CHARACTER.into(), Dword); 2]);
        if self.tree.wide {
            self.asm.shift_by(Shift::Logical, Dword, CHARACTER, 1);
        }
        self.asm.add(Dword, POSITION, CHARACTER);
    }
}
