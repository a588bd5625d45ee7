//! From source text to a [`Tree`], by way of oxc's syntax tree. `None` declines the pattern.

use gearbox_builtins::regexp::Flags;
use gearbox_vm::Units;
use oxc_allocator::Allocator;
use oxc_regular_expression::ast::{
    BoundaryAssertionKind as Assertion, CapturingGroup, CharacterClass, CharacterClassContents as Contents,
    CharacterClassContentsKind as Operation, CharacterClassEscapeKind as Escape, Disjunction,
    LookAroundAssertionKind as LookKind, Modifier, Term, UnicodePropertyEscape,
};
use oxc_regular_expression::visit::{Visit, walk};
use oxc_regular_expression::{LiteralParser, Options};
use regress::backends;

use crate::case::Cases;
use crate::set::{CODE_POINTS_END, CharSet, LATIN1_END, UNITS_END};
use crate::tree::{Character, Kind, Look, Node, Repeat, TOO_LONG, Tree};

const MAX_SOURCE_LENGTH: usize = 1 << 16;
/// Parsing and emitting recurse for each bracket.
const STACK_BYTES_PER_BRACKET: usize = 16 << 10;

/// Runs `work` on the pattern's tree, with enough stack to walk it.
pub fn with_tree<R>(
    source: Units,
    flags: Flags,
    wide: bool,
    cases: &Cases,
    work: impl FnOnce(&Tree) -> R,
) -> Option<R> {
    let text = (source.len() <= MAX_SOURCE_LENGTH).then(|| to_utf8(source, flags))?;
    let stack = (text.matches(['(', '[']).count() + 8) * STACK_BYTES_PER_BRACKET;
    stacker::maybe_grow(stack, stack, || {
        let (allocator, letters) = (Allocator::default(), flags.letters());
        let pattern = LiteralParser::new(&allocator, &text, Some(&letters), Options::default()).parse().ok()?;
        let mut names = Names(vec![None]);
        names.visit_pattern(&pattern);
        let mut builder = Builder { flags, wide, cases, names: names.0, next_group: 1, has_backreferences: false };
        let root = builder.disjunction(&pattern.body)?;
        let (group_count, has_backreferences) = (builder.names.len(), builder.has_backreferences);
        Some(work(&Tree { root, flags, wide, group_count, has_backreferences }))
    })
}

/// UTF-8 has no lone surrogates, so they become escapes.
fn to_utf8(source: Units, flags: Flags) -> String {
    let (mut text, mut is_escaped) = (String::with_capacity(source.len()), false);
    for decoded in char::decode_utf16(source.iter()) {
        match &decoded {
            Ok(character) => text.push(*character),
            Err(lone) => {
                let (backslash, unit) = (if is_escaped { "" } else { "\\" }, lone.unpaired_surrogate());
                let (open, close) = if flags.is_unicode() { ("{", "}") } else { ("", "") };
                text.push_str(&format!("{backslash}u{open}{unit:x}{close}"));
            }
        }
        is_escaped = !is_escaped && decoded == Ok('\\');
    }
    text
}

/// Each group's name, by number.
struct Names<'a>(Vec<Option<&'a str>>);

impl<'a> Visit<'a> for Names<'a> {
    fn visit_capturing_group(&mut self, group: &CapturingGroup<'a>) {
        self.0.push(group.name.map(|name| name.as_str()));
        walk::walk_capturing_group(self, group);
    }
}

struct Builder<'a> {
    /// With the modifiers that are in force.
    flags: Flags,
    wide: bool,
    cases: &'a Cases,
    names: Vec<Option<&'a str>>,
    next_group: u32,
    has_backreferences: bool,
}

impl Builder<'_> {
    fn disjunction(&mut self, disjunction: &Disjunction) -> Option<Node> {
        let alternatives = disjunction.body.iter().map(|alternative| {
            alternative.body.iter().map(|term| self.term(term)).collect::<Option<Vec<_>>>().map(Node::sequence)
        });
        alternatives.collect::<Option<_>>().map(Node::choice)
    }

    fn term(&mut self, term: &Term) -> Option<Node> {
        let first_group = self.next_group;
        let kind = match term {
            Term::Character(character) => self.character(&self.with_cases(CharSet::of([character.value]))),
            Term::Dot(_) => {
                self.character(&self.line_terminators_if(!self.flags.contains(Flags::DOT_ALL)).complement())
            }
            Term::CharacterClassEscape(escape) => self.character(&self.escape(escape.kind)),
            Term::UnicodePropertyEscape(property) => self.character(&self.property(property)?),
            Term::CharacterClass(class) => self.character(&self.class(class)?),
            Term::BoundaryAssertion(assertion) => match assertion.kind {
                Assertion::Start => Kind::Start(self.line_terminators_if(self.flags.contains(Flags::MULTILINE))),
                Assertion::End => Kind::End(self.line_terminators_if(self.flags.contains(Flags::MULTILINE))),
                kind => Kind::Boundary { word: self.escape(Escape::W), negated: kind == Assertion::NegativeBoundary },
            },
            Term::LookAroundAssertion(look) => Kind::Look(Box::new(Look {
                body: self.disjunction(&look.body)?,
                behind: matches!(look.kind, LookKind::Lookbehind | LookKind::NegativeLookbehind),
                negated: matches!(look.kind, LookKind::NegativeLookahead | LookKind::NegativeLookbehind),
                groups: first_group..self.next_group,
            })),
            Term::Quantifier(quantifier) => {
                let count = |count: u64| (count < TOO_LONG.into()).then_some(count as u32);
                let (body, min, max) =
                    (self.term(&quantifier.body)?, count(quantifier.min)?, quantifier.max.and_then(count));
                return Some(Node::repeat(Repeat {
                    body,
                    min,
                    max,
                    greedy: quantifier.greedy,
                    groups: first_group..self.next_group,
                }));
            }
            Term::CapturingGroup(group) => {
                self.next_group += 1;
                Kind::Group(first_group, Box::new(self.disjunction(&group.body)?))
            }
            Term::IgnoreGroup(group) => {
                let outer = self.flags;
                if let Some(modifiers) = &group.modifiers {
                    self.flags = (outer | to_flags(modifiers.enabling)) - to_flags(modifiers.disabling);
                }
                let body = self.disjunction(&group.body);
                self.flags = outer;
                return body;
            }
            Term::IndexedReference(reference) => return self.backreference(reference.index),
            Term::NamedReference(reference) => {
                // Escapes give one name several spellings.
                if self.names.iter().flatten().chain([&reference.name.as_str()]).any(|name| name.contains('\\')) {
                    return None;
                }
                // Of the groups with one name, all but one are unmatched and so stand for nothing.
                let named = (0..).zip(self.names.clone()).filter(|(_, name)| *name == Some(reference.name.as_str()));
                return named
                    .map(|(group, _)| self.backreference(group))
                    .collect::<Option<Vec<_>>>()
                    .map(Node::sequence);
            }
        };
        Some(kind.into())
    }

    fn backreference(&mut self, group: u32) -> Option<Node> {
        self.has_backreferences = true;
        let kind = Kind::Backreference { group, ignores_case: self.flags.contains(Flags::IGNORE_CASE) };
        (1..self.names.len()).contains(&(group as usize)).then(|| kind.into())
    }

    fn character(&self, set: &CharSet) -> Kind {
        let has_pairs = self.wide && self.flags.is_unicode();
        let set = set.within(
            0..if has_pairs {
                CODE_POINTS_END
            } else if self.wide {
                UNITS_END
            } else {
                LATIN1_END
            },
        );
        let reads_pairs = has_pairs && (set.end() > UNITS_END || !set.within(0xD800..0xE000).is_empty());
        Kind::Character(Character { set, reads_pairs })
    }

    fn line_terminators_if(&self, condition: bool) -> CharSet {
        if condition { CharSet::line_terminators() } else { CharSet::default() }
    }

    fn with_cases(&self, set: CharSet) -> CharSet {
        let ignores_case = self.flags.contains(Flags::IGNORE_CASE);
        if ignores_case { self.cases.close(&set, self.flags.is_unicode(), self.wide) } else { set }
    }

    fn escape(&self, escape: Escape) -> CharSet {
        let set = match escape {
            Escape::D | Escape::NegativeD => CharSet::range(0x30..0x3A),
            Escape::W | Escape::NegativeW => {
                self.with_cases([0x30..0x3A, 0x41..0x5B, 0x5F..0x60, 0x61..0x7B].into_iter().collect())
            }
            Escape::S | Escape::NegativeS => {
                let candidates = (0..0x100).chain(0x2000..0x2060).chain([0x1680, 0x3000, 0xFEFF]);
                CharSet::of(candidates.filter(|&unit| gearbox_vm::is_white_space(unit)).map(u32::from))
            }
        };
        if matches!(escape, Escape::D | Escape::W | Escape::S) { set } else { set.complement() }
    }

    /// regress has Unicode's tables, and shows one in the program for a negated class.
    fn property(&self, property: &UnicodePropertyEscape) -> Option<CharSet> {
        let value = property.value.map(|value| format!("={value}")).unwrap_or_default();
        let class = (!property.strings).then(|| format!("[^\\p{{{}{value}}}]", property.name))?;
        let program = backends::emit(&backends::try_parse(class.chars().map(u32::from), "u".into()).ok()?).ok()?;
        let set: CharSet = program.brackets.first()?.cps.intervals().iter().map(|range| range.codepoints()).collect();
        Some(match property.negative {
            false => self.with_cases(set),
            true if self.flags.contains(Flags::UNICODE_SETS) => self.with_cases(set).complement(),
            true => self.with_cases(set.complement()),
        })
    }

    fn class(&self, class: &CharacterClass) -> Option<CharSet> {
        let set = match class.kind {
            Operation::Union => {
                let (mut literal, mut others) = (Vec::new(), Vec::new());
                for contents in &class.body {
                    match contents {
                        Contents::Character(character) => literal.push(character.value..character.value + 1),
                        Contents::CharacterClassRange(range) => literal.push(range.min.value..range.max.value + 1),
                        _ => others.extend(self.operand(contents)?.ranges()),
                    }
                }
                self.with_cases(literal.into_iter().collect()).ranges().chain(others).collect()
            }
            operation => class.body[1..].iter().try_fold(self.operand(&class.body[0])?, |set, contents| {
                let operand = self.operand(contents)?;
                Some(set.without(&if operation == Operation::Subtraction { operand } else { operand.complement() }))
            })?,
        };
        Some(if class.negative { set.complement() } else { set })
    }

    fn operand(&self, contents: &Contents) -> Option<CharSet> {
        match contents {
            Contents::Character(character) => Some(self.with_cases(CharSet::of([character.value]))),
            Contents::CharacterClassEscape(escape) => Some(self.escape(escape.kind)),
            Contents::UnicodePropertyEscape(property) => self.property(property),
            Contents::NestedCharacterClass(class) => self.class(class),
            Contents::CharacterClassRange(_) | Contents::ClassStringDisjunction(_) => None,
        }
    }
}

fn to_flags(modifier: Modifier) -> Flags {
    let pairs = [(Modifier::I, Flags::IGNORE_CASE), (Modifier::M, Flags::MULTILINE), (Modifier::S, Flags::DOT_ALL)];
    pairs.into_iter().filter(|pair| modifier.contains(pair.0)).map(|pair| pair.1).collect()
}
