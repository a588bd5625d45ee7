//! Runs patterns with regress, which reads only UTF-16 and has no way to try just one position.

use std::cell::OnceCell;

use gearbox_vm::{Str, Trace, Tracer, Units, Vm};
use regress::{Regex, backends};
use rustc_hash::FxHashSet;

use super::respell::respell;
use super::{Flags, UNMATCHED};

/// regress recurses once for each group, class and alternative, so it is given a stack that suits the pattern.
const STACK_BYTES_PER_LEVEL: usize = 4 << 10;
const MAX_LEVELS: usize = 200_000;
/// The deepest that groups may be nested. regress takes few more.
const MAX_NESTING: usize = 250;
/// regress's optimizer takes quadratic time in the number of alternatives.
const MAX_OPTIMIZED_LEVELS: usize = 2000;

/// A pattern that has been checked and is ready to run.
pub struct Interpreted {
    regex: Regex,
    flags: Flags,
    /// How deep the groups are nested. A match recurses for those that look around.
    nesting: usize,
    /// The pattern with a last alternative `()`. That matches wherever the rest does not, so no search moves on.
    anchored: OnceCell<Option<Regex>>,
    /// The number of groups, counting the whole match.
    pub group_count: usize,
    /// Each named group's number and name.
    pub names: Vec<(usize, Box<str>)>,
}

fn group_nesting(pattern: &[u32]) -> usize {
    let (mut characters, mut in_class) = (pattern.iter().map(|&code| char::from_u32(code)), false);
    let (mut depth, mut deepest) = (0usize, 0);
    while let Some(character) = characters.next() {
        match character {
            Some('\\') => _ = characters.next(),
            Some(bracket @ ('[' | ']')) => in_class = bracket == '[',
            Some('(') if !in_class => depth += 1,
            Some(')') if !in_class => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

impl Interpreted {
    /// The error says what is wrong with the pattern.
    pub fn new(source: Units, flags: Flags) -> Result<Interpreted, String> {
        let checked = Interpreted::from_characters(&respell(source, flags, &[]), flags)?;
        let distinct: FxHashSet<_> = checked.names.iter().map(|(_, name)| name).collect();
        if distinct.len() == checked.names.len() {
            return Ok(checked);
        }
        Interpreted::from_characters(&respell(source, flags, &checked.names), flags)
    }

    fn from_characters(pattern: &[u32], flags: Flags) -> Result<Interpreted, String> {
        let levels = pattern.iter().filter(|&&code| matches!(char::from_u32(code), Some('(' | '[' | '|'))).count();
        if levels > MAX_LEVELS {
            return Err("Regular expression too large".to_owned());
        }
        let nesting = group_nesting(pattern);
        if nesting > MAX_NESTING {
            return Err("Groups are nested too deeply".to_owned());
        }
        let options = regress::Flags {
            icase: flags.contains(Flags::IGNORE_CASE),
            multiline: flags.contains(Flags::MULTILINE),
            dot_all: flags.contains(Flags::DOT_ALL),
            no_opt: false,
            unicode: flags.is_unicode(),
            unicode_sets: flags.contains(Flags::UNICODE_SETS),
        };
        let stack = (levels + 16) * STACK_BYTES_PER_LEVEL;
        let program = stacker::maybe_grow(stack, stack, || {
            let mut tree = backends::try_parse(pattern.iter().copied(), options).map_err(|error| error.text)?;
            if levels <= MAX_OPTIMIZED_LEVELS {
                backends::optimize(&mut tree);
            }
            backends::emit(&tree).map_err(|error| error.text)
        })?;
        let names = (1..).zip(program.group_names.iter().cloned()).filter(|(_, name)| !name.is_empty()).collect();
        let group_count = program.groups as usize + 1;
        Ok(Interpreted { regex: program.into(), flags, nesting, anchored: OnceCell::new(), group_count, names })
    }

    fn anchor(&self, source: Units) -> Option<Regex> {
        // One more group would turn this escape from a character into a backreference.
        if source.to_rust_string().contains(&format!("\\{}", self.group_count)) {
            return None;
        }
        let pattern = [respell(source, self.flags, &self.names), "|()".chars().map(u32::from).collect()].concat();
        Interpreted::from_characters(&pattern, self.flags).ok().map(|anchored| anchored.regex)
    }

    /// Works as [`Matcher::find`](super::Matcher::find) does. `source` is the pattern's own.
    pub fn find(&self, source: Units, subject: &[u16], start: usize, offsets: &mut [u32]) -> bool {
        let is_sticky = self.flags.contains(Flags::STICKY);
        let anchored = is_sticky.then(|| self.anchored.get_or_init(|| self.anchor(source)).as_ref()).flatten();
        let regex = anchored.unwrap_or(&self.regex);
        let stack = self.nesting * STACK_BYTES_PER_LEVEL + (32 << 10);
        let found = stacker::maybe_grow(stack, stack, || match self.flags.is_unicode() {
            true => regex.find_from_utf16(subject, start).next(),
            false => regex.find_from_ucs2(subject, start).next(),
        });
        let is_real = |found: &regress::Match| found.start() == start && found.group(self.group_count).is_none();
        let Some(found) = found.filter(|found| !is_sticky || is_real(found)) else { return false };
        for (pair, group) in offsets.as_chunks_mut().0.iter_mut().zip(found.groups()) {
            *pair = group.map_or([UNMATCHED; 2], |range| [range.start as u32, range.end as u32]);
        }
        true
    }
}

/// UTF-16 copies of the last few long Latin-1 subjects. Each also serves the slices of its string.
#[derive(Default)]
pub struct Widened {
    /// The most recently used comes first.
    copies: Vec<(Str, Vec<u16>)>,
    short: Vec<u16>,
}

impl Trace for Widened {
    fn trace(&self, tracer: &mut Tracer) {
        self.copies.iter().for_each(|(string, _)| string.trace(tracer));
    }
}

impl Widened {
    const MAX_COPIES: usize = 4;
    /// Up to this length, copying again is as cheap as running the pattern.
    const SHORT: usize = 256;

    /// The units of `subject`, all wide.
    pub fn get(&mut self, vm: &mut Vm, subject: Str) -> &[u16] {
        let bytes = match subject.units(vm) {
            Units::Wide(units) => return units,
            Units::Latin1(bytes) => bytes,
        };
        let widened = bytes.iter().copied().map(u16::from);
        if bytes.len() <= Widened::SHORT {
            self.short.clear();
            self.short.extend(widened);
            return &self.short;
        }
        let covering = self.copies.iter().enumerate().find_map(|(index, (string, copy))| {
            let Units::Latin1(whole) = string.flat_units()? else { return None };
            let offset = bytes.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
            (offset + bytes.len() <= copy.len()).then_some((index, offset))
        });
        let (index, offset) = covering.unwrap_or_else(|| {
            self.copies.truncate(Widened::MAX_COPIES - 1);
            self.copies.push((subject, widened.collect()));
            (self.copies.len() - 1, 0)
        });
        self.copies[..=index].rotate_right(1);
        &self.copies[0].1[offset..offset + bytes.len()]
    }
}
