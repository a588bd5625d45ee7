//! Expands the grammar into a program, keeping track of the variables in scope and of how long the code will run.

use std::collections::HashMap;

use fastrand::Rng;

use super::grammar::{Alternative, Grammar, Line, Part};

/// Defines `see`, which folds a value into a hash, and `report`, which prints that. Every program starts with it.
pub const DIGEST: &str = include_str!("grammar/digest.js");

/// The most times that a piece of a function may run in one call.
const MAX_TRIPS: u32 = 60;
/// The most placeholders that one call site may evaluate in one call of its function.
const MAX_CALL_WORK: u32 = 600;

/// Makes programs from seeds.
pub struct Generator(Grammar);

impl Default for Generator {
    fn default() -> Generator {
        Generator(Grammar::new())
    }
}

impl Generator {
    /// A script that ends, and prints a digest of what it has computed.
    pub fn program(&self, seed: u64) -> String {
        let mut expansion = Expansion::new(&self.0, seed);
        expansion.rule("program");
        format!("{DIGEST}{}\n", expansion.text)
    }

    /// A script with one function of `statements` statements, called `large`, which it calls for `rounds` rounds.
    pub fn large_function(&self, seed: u64, statements: usize, rounds: u32) -> String {
        let mut expansion = Expansion::new(&self.0, seed);
        expansion.has_favourites = false;
        expansion.rule("large_start");
        let end = expansion.statements + statements;
        while expansion.statements < end {
            expansion.start_line(1);
            expansion.rule("large_statement");
        }
        let driver = format!("for (let i = 0; i < {rounds}; i++) large(i, i + 0.5);\nreport();");
        format!("{DIGEST}{}\n}}\n{driver}\n", expansion.text)
    }
}

struct Variable<'a> {
    name: String,
    kinds: &'a [&'static str],
    /// The indentation of the lines that can see it.
    depth: usize,
    is_inner: bool,
    /// Until its declaration ends, the work and the trips at its start.
    pending: Option<(u32, u32)>,
    /// The work in its declaration, which for a function is that of a call.
    work: u32,
}

type Labels = HashMap<&'static str, String>;

struct Expansion<'a> {
    grammar: &'a Grammar,
    seed: u64,
    /// Whether some alternatives are much likelier, and others much rarer, than their weights say.
    has_favourites: bool,
    rng: Rng,
    text: String,
    depth: usize,
    statements: usize,
    names: u32,
    scope: Vec<Variable<'a>>,
    marks: Vec<&'static str>,
    /// The groups of the rules that are being expanded.
    groups: Vec<&'static str>,
    trips: u32,
    /// The placeholders so far, each counted as often as it runs.
    work: u32,
}

/// Functions have kinds with capitals, and using one costs its work.
fn is_function(kind: &str) -> bool {
    kind.starts_with(char::is_uppercase)
}

impl<'a> Expansion<'a> {
    fn new(grammar: &'a Grammar, seed: u64) -> Expansion<'a> {
        Expansion {
            grammar,
            seed,
            has_favourites: true,
            rng: Rng::with_seed(seed),
            text: String::new(),
            depth: 0,
            statements: 0,
            names: 0,
            scope: Vec::new(),
            marks: Vec::new(),
            groups: Vec::new(),
            trips: 1,
            work: 0,
        }
    }

    fn rule(&mut self, name: &str) {
        let (rule, outer_groups) = (self.grammar.rule(name), self.groups.len());
        if let Some(nesting) = &rule.nesting {
            let depth = self.groups.iter().filter(|&&group| group == nesting.group).count();
            if self.rng.u32(..nesting.limit as u32) < depth as u32 {
                return self.rule(nesting.fallback);
            }
            self.groups.push(nesting.group);
        }
        // Drawing again is cheaper than asking every alternative whether it fits.
        let mut weights: Vec<u32> = rule.alternatives.iter().map(|alternative| self.weight(alternative)).collect();
        let chosen = loop {
            let total: u32 = weights.iter().sum();
            assert!(total > 0, "no alternative of `{name}` fits after:\n{}", self.text);
            let mut ticket = self.rng.u32(..total);
            let drawn =
                weights.iter().position(|&weight| ticket.checked_sub(weight).map(|left| ticket = left).is_none());
            let drawn = drawn.expect("the ticket is below the total");
            if self.fits(&rule.alternatives[drawn]) {
                break &rule.alternatives[drawn];
            }
            weights[drawn] = 0;
        };
        self.alternative(chosen);
        self.groups.truncate(outer_groups);
    }

    /// A program that dwells on a few features combines them in more ways than one that has a little of everything.
    fn weight(&self, alternative: &Alternative) -> u32 {
        let mut taste =
            Rng::with_seed(self.seed.rotate_left(24) ^ alternative.number.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        alternative.weight * if self.has_favourites { [1, 8, 8, 8, 8, 24][taste.u8(..6) as usize] } else { 1 }
    }

    fn fits(&self, alternative: &Alternative) -> bool {
        let is_met = |&(sign, mark): &(char, &str)| match sign {
            '?' | '-' => self.marks.contains(&mark) == (sign == '?'),
            _ => true,
        };
        let trips = self.trips * alternative.trips;
        trips <= MAX_TRIPS
            && alternative.marks.iter().all(is_met)
            && alternative.needs.iter().all(|kind| self.usable(kind, trips).next().is_some())
    }

    fn visible(&self, kind: &'static str) -> impl Iterator<Item = &Variable<'a>> {
        self.scope.iter().filter(move |variable| variable.pending.is_none() && variable.kinds.contains(&kind))
    }

    fn usable(&self, kind: &'static str, trips: u32) -> impl Iterator<Item = &Variable<'a>> {
        self.visible(kind).filter(move |variable| !is_function(kind) || variable.work * trips <= MAX_CALL_WORK)
    }

    fn alternative(&mut self, alternative: &'a Alternative) {
        let (marks, trips, depth, names) = (self.marks.clone(), self.trips, self.depth, self.scope.len());
        for &(sign, mark) in &alternative.marks {
            match sign {
                '+' => self.marks.push(mark),
                '~' => self.marks.retain(|&other| other != mark),
                _ => {}
            }
        }
        self.trips *= alternative.trips;
        let (mut labels, mut is_first) = (Labels::new(), true);
        for line in &alternative.lines {
            for each in self.copies(line) {
                if !std::mem::take(&mut is_first) {
                    self.start_line(depth + line.indent);
                }
                line.parts.iter().for_each(|part| self.part(part, &each, &mut labels));
            }
        }
        self.scope.extract_if(names.min(self.scope.len()).., |variable| variable.is_inner).for_each(drop);
        (self.marks, self.trips) = (marks, trips);
    }

    /// For each copy of the line, the variable that `%%` stands for, if it has one.
    fn copies(&mut self, line: &Line) -> Vec<String> {
        match line.parts.iter().find_map(|part| if let Part::Each(kind) = part { Some(kind) } else { None }) {
            Some(kind) => self.visible(kind).map(|variable| variable.name.clone()).collect(),
            None => vec![String::new(); self.rng.u32(line.copies.0..=line.copies.1) as usize],
        }
    }

    fn start_line(&mut self, depth: usize) {
        self.statements += usize::from(self.text.ends_with(';'));
        self.text.truncate(self.text.trim_end().len());
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("  ", depth));
        self.depth = depth;
        self.scope.retain(|variable| variable.depth <= depth);
        self.end_declarations(depth);
    }

    fn end_declarations(&mut self, depth: usize) {
        for variable in self.scope.iter_mut().filter(|variable| variable.depth == depth) {
            if let Some((work, trips)) = variable.pending.take() {
                variable.work = (self.work - work) / trips;
            }
        }
    }

    fn fresh_name(&mut self, label: &str) -> String {
        self.names += 1;
        format!("{label}{}", self.names)
    }

    fn part(&mut self, part: &'a Part, each: &str, labels: &mut Labels) {
        self.work += if matches!(part, Part::Text(_)) { 0 } else { self.trips };
        match part {
            Part::Text(text) => self.text += text,
            Part::Rule(name) => self.rule(name),
            Part::Word(words) => self.text += words[self.rng.u32(..words.len() as u32) as usize],
            Part::Number(least, most) => self.text += &self.rng.u32(least..=most).to_string(),
            Part::Each(_) => self.text += each,
            Part::Variable(kind) => {
                let count = self.usable(kind, self.trips).count() as u32;
                // The larger of two draws favours the nearest declarations.
                let index = self.rng.u32(..count).max(self.rng.u32(..count));
                let variable = self.usable(kind, self.trips).nth(index as usize).expect("it was counted");
                let (name, work) = (variable.name.clone(), if is_function(kind) { variable.work } else { 0 });
                self.text += &name;
                self.work += work * self.trips;
            }
            Part::Label(label) => {
                let name = labels.entry(label).or_insert_with(|| self.fresh_name(label));
                self.text += name;
            }
            Part::Bind(label, part) => {
                let start = self.text.len();
                self.part(part, each, labels);
                labels.insert(label, self.text[start..].to_owned());
            }
            Part::Declare { label, kinds, is_inner } => {
                let name = self.fresh_name(label);
                self.text += &name;
                labels.insert(label, name.clone());
                let (depth, pending) =
                    (self.depth + usize::from(*is_inner), (!is_inner).then_some((self.work, self.trips)));
                self.scope.push(Variable { name, kinds, depth, is_inner: *is_inner, pending, work: 0 });
            }
        }
    }
}
