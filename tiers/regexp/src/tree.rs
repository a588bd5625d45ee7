//! A pattern as the emitter wants it, with what can be known about each part's start and length.

use std::ops::Range;

use gearbox_builtins::regexp::Flags;

use crate::next::Next;
use crate::set::CharSet;

/// Up to this many required repetitions of a character are written out.
const MAX_UNROLLED: u32 = 16;
/// More than any string's length.
pub const TOO_LONG: u32 = 1 << 29;

pub struct Tree {
    pub root: Node,
    pub flags: Flags,
    pub wide: bool,
    /// Counts the whole match.
    pub group_count: usize,
    pub has_backreferences: bool,
}

/// One character of a set.
#[derive(Clone, PartialEq)]
pub struct Character {
    pub set: CharSet,
    /// Whether it takes reading a whole code point to decide.
    pub reads_pairs: bool,
}

#[derive(Clone)]
pub struct Repeat {
    pub body: Node,
    pub min: u32,
    pub max: Option<u32>,
    pub greedy: bool,
    /// The groups inside, which each iteration resets.
    pub groups: Range<u32>,
}

#[derive(Clone)]
pub struct Look {
    pub body: Node,
    pub behind: bool,
    pub negated: bool,
    pub groups: Range<u32>,
}

#[derive(Clone)]
pub enum Kind {
    Character(Character),
    /// From none up to `max` characters. Only a greedy loop over single units has a `max`.
    Loop {
        character: Character,
        max: Option<u32>,
        greedy: bool,
    },
    /// Never holds another sequence.
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Group(u32, Box<Node>),
    Repeat(Box<Repeat>),
    Look(Box<Look>),
    /// The start of the subject, or the place after a member of the set.
    Start(CharSet),
    /// The end of the subject, or the place before a member of the set.
    End(CharSet),
    Boundary {
        word: CharSet,
        negated: bool,
    },
    Backreference {
        group: u32,
        ignores_case: bool,
    },
}

#[derive(Clone)]
pub struct Node {
    pub kind: Kind,
    /// What a match that is not empty may start with.
    pub first: Next,
    /// What may come next where it matches the empty string.
    empty_before: Next,
    pub min_length: u32,
}

impl From<Kind> for Node {
    fn from(kind: Kind) -> Node {
        let (nothing, anything) = (Next::NOTHING, Next::ANYTHING);
        let (first, empty_before, min_length) = match &kind {
            Kind::Character(character) => (Next::from(&character.set), nothing, 1),
            Kind::Loop { character, .. } => (Next::from(&character.set), anything, 0),
            Kind::Sequence(items) => items.iter().fold((nothing, anything, 0), |(first, empty, length), item| {
                (first | (item.first & empty), empty & item.empty_before, TOO_LONG.min(length + item.min_length))
            }),
            Kind::Choice(items) => items.iter().fold((nothing, nothing, TOO_LONG), |(first, empty, length), item| {
                (first | item.first, empty | item.empty_before, length.min(item.min_length))
            }),
            Kind::Group(_, body) => (body.first, body.empty_before, body.min_length),
            Kind::Repeat(repeat) => {
                let Repeat { body, min, .. } = &**repeat;
                let empty_before = if *min == 0 { anything } else { body.empty_before };
                (body.first, empty_before, TOO_LONG.min(body.min_length.saturating_mul(*min)))
            }
            Kind::Look(look) if !look.behind && !look.negated => (nothing, look.body.start(anything), 0),
            Kind::End(before) => (nothing, Next::from(before) | Next::END, 0),
            Kind::Look(_) | Kind::Start(_) | Kind::Boundary { .. } => (nothing, anything, 0),
            Kind::Backreference { .. } => (anything, anything, 0),
        };
        Node { kind, first, empty_before, min_length }
    }
}

impl Node {
    pub fn sequence(items: impl IntoIterator<Item = Node>) -> Node {
        let mut flat = Vec::new();
        for item in items {
            match item.kind {
                Kind::Sequence(inner) => flat.extend(inner),
                _ => flat.push(item),
            }
        }
        if flat.len() == 1 { flat.remove(0) } else { Kind::Sequence(flat).into() }
    }

    /// Joins neighbouring alternatives that are single characters.
    pub fn choice(mut items: Vec<Node>) -> Node {
        items.dedup_by(|later, earlier| {
            let (Kind::Character(a), Kind::Character(b)) = (&earlier.kind, &later.kind) else { return false };
            let both = Character { set: a.set.union(&b.set), reads_pairs: a.reads_pairs || b.reads_pairs };
            *earlier = Kind::Character(both).into();
            true
        });
        if items.len() == 1 { items.remove(0) } else { Kind::Choice(items).into() }
    }

    /// Picks the cheapest form for a repetition.
    pub fn repeat(repeat: Repeat) -> Node {
        let Repeat { min, max, greedy, .. } = repeat;
        let general = |repeat| Node::from(Kind::Repeat(Box::new(repeat)));
        match &repeat.body.kind {
            _ if max == Some(0) => Node::sequence([]),
            _ if (min, max) == (1, Some(1)) => repeat.body,
            Kind::Character(character) if max.is_none_or(|max| max == min) || (greedy && !character.reads_pairs) => {
                let (character, max) = (character.clone(), max.map(|max| max - min));
                let optional = (max != Some(0)).then(|| Kind::Loop { character, max, greedy }.into());
                let required = match min {
                    ..=MAX_UNROLLED => vec![repeat.body; min as usize],
                    _ => vec![general(Repeat { max: Some(min), ..repeat })],
                };
                Node::sequence(required.into_iter().chain(optional))
            }
            _ if (min, max) == (0, Some(1)) && repeat.body.min_length > 0 => {
                let (taken, skipped) = (repeat.body, Node::sequence([]));
                Node::choice(if greedy { vec![taken, skipped] } else { vec![skipped, taken] })
            }
            _ => general(repeat),
        }
    }

    /// What must come next for this to match, and then something that needs `follow`.
    pub fn start(&self, follow: Next) -> Next {
        self.first | (self.empty_before & follow)
    }

    /// The items of a sequence, or else just this.
    pub fn items(&self) -> &[Node] {
        if let Kind::Sequence(items) = &self.kind { items } else { std::slice::from_ref(self) }
    }

    /// The set, if this matches exactly one unit.
    pub fn as_unit(&self) -> Option<&CharSet> {
        if let Kind::Character(Character { set, reads_pairs: false }) = &self.kind { Some(set) } else { None }
    }

    /// Whether it can match only at the start of the subject.
    pub fn is_anchored(&self) -> bool {
        match &self.kind {
            Kind::Start(after) => after.is_empty(),
            Kind::Sequence(items) => items.first().is_some_and(Node::is_anchored),
            Kind::Choice(items) => items.iter().all(Node::is_anchored),
            Kind::Group(_, body) => body.is_anchored(),
            _ => false,
        }
    }

    /// The character `x`, if this starts with `x*`, `x+` or the like.
    pub fn leading_loop(&self) -> Option<&Character> {
        let items = self.items();
        let first = match &items.first()?.kind {
            Kind::Group(_, body) => return body.leading_loop(),
            Kind::Character(character) | Kind::Loop { character, .. } => character,
            _ => return None,
        };
        let after = items.iter().find(|item| !matches!(&item.kind, Kind::Character(other) if other == first))?;
        matches!(&after.kind, Kind::Loop { character, max: None, .. } if character == first).then_some(first)
    }

    /// What each of the first few units of a match may be, for as many as every match has.
    pub fn prefix(&self) -> Vec<Next> {
        let mut prefix = vec![Next::NOTHING; self.min_length.min(6) as usize];
        self.add_to_prefix(&mut prefix, 1);
        prefix
    }

    /// Takes the offsets at which this may start, as bits, and gives those at which it may end. Cuts `prefix` short
    /// where it loses track.
    fn add_to_prefix(&self, prefix: &mut Vec<Next>, starts: u32) -> u32 {
        let and_later = |offsets: u32| offsets | offsets.wrapping_neg();
        let mut add = |offsets: u32, next: Next| {
            (0..)
                .zip(prefix.iter_mut())
                .filter(|(at, _)| offsets >> at & 1 != 0)
                .for_each(|(_, old)| *old = *old | next);
        };
        let ends = match &self.kind {
            Kind::Character(character) => {
                let second_units = if character.reads_pairs { starts << 1 } else { 0 };
                add(starts, self.first);
                add(second_units, Next::WIDE);
                return (starts | second_units) << 1;
            }
            Kind::Loop { max, .. } => {
                let is_optional_unit = *max == Some(1);
                add(if is_optional_unit { starts } else { and_later(starts) }, self.first);
                return if is_optional_unit { starts | starts << 1 } else { and_later(starts) };
            }
            Kind::Sequence(items) => return items.iter().fold(starts, |at, item| item.add_to_prefix(prefix, at)),
            Kind::Choice(items) => return items.iter().fold(0, |ends, item| ends | item.add_to_prefix(prefix, starts)),
            Kind::Group(_, body) => return body.add_to_prefix(prefix, starts),
            Kind::Look(_) | Kind::Start(_) | Kind::End(_) | Kind::Boundary { .. } => return starts,
            Kind::Repeat(repeat) => repeat.body.add_to_prefix(prefix, starts),
            Kind::Backreference { .. } => starts,
        };
        prefix.truncate(ends.trailing_zeros() as usize);
        if self.min_length == 0 { starts } else { ends }
    }
}
