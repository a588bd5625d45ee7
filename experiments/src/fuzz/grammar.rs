//! Reads the grammar that programs are generated from. docs/fuzzing.md describes its notation.

use std::collections::HashMap;

const FILES: [&str; 4] = [
    include_str!("grammar/program.txt"),
    include_str!("grammar/statements.txt"),
    include_str!("grammar/expressions.txt"),
    include_str!("grammar/kernels.txt"),
];

type Text = &'static str;

/// The rules, by name.
pub struct Grammar(HashMap<Text, Rule>);

#[derive(Default)]
pub struct Rule {
    pub alternatives: Vec<Alternative>,
    pub nesting: Option<Nesting>,
}

/// The deeper that rules of a group are nested, the likelier it is that `fallback` is expanded instead.
pub struct Nesting {
    pub group: Text,
    pub limit: usize,
    pub fallback: Text,
}

pub struct Alternative {
    /// Its place among the alternatives of all rules.
    pub number: u64,
    pub weight: u32,
    /// About how often its parts run each time that it does.
    pub trips: u32,
    /// Each with its sign: `+` sets it, `~` clears it, `?` needs it and `-` needs its absence.
    pub marks: Vec<(char, Text)>,
    /// The kinds of variable that must be in scope.
    pub needs: Vec<Text>,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub indent: usize,
    /// The least and most copies.
    pub copies: (u32, u32),
    pub parts: Vec<Part>,
}

pub enum Part {
    Text(Text),
    /// `$rule`
    Rule(Text),
    /// `$(one of these)`
    Word(Vec<Text>),
    /// `$(1..9)`
    Number(u32, u32),
    /// `%kind`
    Variable(Text),
    /// `%%kind`
    Each(Text),
    /// `@label`
    Label(Text),
    /// `@label=` and a placeholder
    Bind(Text, Box<Part>),
    /// `@label:kind/kind`, which is in scope within its statement, or with `::`, after it.
    Declare {
        label: Text,
        kinds: Vec<Text>,
        is_inner: bool,
    },
}

impl Grammar {
    /// The built-in grammar. Panics if it is malformed.
    pub fn new() -> Grammar {
        let (mut rules, mut name) = (HashMap::<Text, Rule>::new(), "");
        let lines = FILES.iter().flat_map(|file| file.lines());
        for (number, line) in lines.filter(|line| !line.is_empty() && !line.starts_with("//")).enumerate() {
            if let Some((heading, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
                name = heading;
                let nesting = match rest.split_whitespace().collect::<Vec<_>>()[..] {
                    [group, limit, fallback] => limit.parse().ok().map(|limit| Nesting { group, limit, fallback }),
                    _ => None,
                };
                assert!(rules.insert(name, Rule { nesting, ..Rule::default() }).is_none(), "two rules `{name}`");
                continue;
            }
            let alternatives = &mut rules.get_mut(name).expect("a file starts with a rule's name").alternatives;
            let (head, text) = line.split_once('|').unwrap_or_else(|| panic!("no `|` in: {line}"));
            if !head.trim().is_empty() {
                alternatives.push(Alternative::new(number as u64, head));
            }
            let alternative = alternatives.last_mut().expect("an alternative starts with its weight");
            let line = Line::new(text.strip_prefix(' ').unwrap_or(text));
            alternative.needs.extend(line.parts.iter().filter_map(Part::needed_kind));
            alternative.lines.push(line);
            let declares = |kind| alternative.lines.iter().flat_map(|line| &line.parts).any(|part| part.declares(kind));
            alternative.needs.retain(|kind| !declares(kind));
        }
        Grammar(rules)
    }

    pub fn rule(&self, name: &str) -> &Rule {
        self.0.get(name).unwrap_or_else(|| panic!("the grammar has no rule `{name}`"))
    }
}

impl Alternative {
    fn new(number: u64, head: Text) -> Alternative {
        let mut words = head.split_whitespace();
        let count = |word: &str| word.parse().unwrap_or_else(|_| panic!("`{word}` is no number in: {head}"));
        let (weight, mut trips, mut marks) = (words.next().map_or(1, count), 1, Vec::new());
        for word in words {
            match word.as_bytes()[0] {
                b'x' => trips = count(&word[1..]),
                sign => marks.push((sign.into(), &word[1..])),
            }
        }
        Alternative { number, weight, trips, marks, needs: Vec::new(), lines: Vec::new() }
    }
}

impl Line {
    fn new(line: Text) -> Line {
        let text = line.trim_start();
        let counted = text.split_once(' ').and_then(|(first, rest)| Some((range(first)?, rest)));
        let (copies, mut rest) = counted.unwrap_or(((1, 1), text));
        let mut parts = Vec::new();
        while !rest.is_empty() {
            parts.push(Part::take(&mut rest));
        }
        Line { indent: (line.len() - text.len()) / 2, copies, parts }
    }
}

fn range(text: &str) -> Option<(u32, u32)> {
    let (least, most) = text.split_once("..")?;
    least.parse().ok().zip(most.parse().ok())
}

/// Takes `sign` and the name after it from the front of `text`, if both are there.
fn take_name(text: &mut Text, sign: &str) -> Option<Text> {
    let rest = text.strip_prefix(sign).filter(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()))?;
    let name;
    (name, *text) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic() && c != '_').unwrap_or(rest.len()));
    Some(name)
}

impl Part {
    /// Takes one part from the front of `text`.
    fn take(text: &mut Text) -> Part {
        if let Some((words, rest)) = text.strip_prefix("$(").and_then(|rest| rest.split_once(')')) {
            *text = rest;
            return range(words).map_or_else(|| Part::Word(words.split(' ').collect()), |(a, b)| Part::Number(a, b));
        }
        if let Some(label) = take_name(text, "@") {
            if text.starts_with("=$") || text.starts_with("=%") {
                *text = &text[1..];
                return Part::Bind(label, Box::new(Part::take(text)));
            }
            let is_inner = !text.starts_with("::");
            let Some(first) = take_name(text, if is_inner { ":" } else { "::" }) else { return Part::Label(label) };
            let kinds = std::iter::successors(Some(first), |_| take_name(text, "/")).collect();
            return Part::Declare { label, kinds, is_inner };
        }
        let named = take_name(text, "$").map(Part::Rule).or_else(|| take_name(text, "%%").map(Part::Each));
        named.or_else(|| take_name(text, "%").map(Part::Variable)).unwrap_or_else(|| {
            let next = text.match_indices(['$', '%', '@']).map(|(at, _)| at).find(|&at| at > 0);
            let plain;
            (plain, *text) = text.split_at(next.unwrap_or(text.len()));
            Part::Text(plain)
        })
    }

    fn needed_kind(&self) -> Option<Text> {
        match self {
            Part::Variable(kind) => Some(kind),
            Part::Bind(_, part) => part.needed_kind(),
            _ => None,
        }
    }

    fn declares(&self, kind: Text) -> bool {
        matches!(self, Part::Declare { kinds, .. } if kinds.contains(&kind))
    }
}
