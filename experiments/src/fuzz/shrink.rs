//! Makes a failing program small, by trying one cut after another. It relies on the generator's layout: a statement on each
//! line, and blocks indented. A cut that breaks the syntax is harmless, because the failure goes away with it.

use std::ops::Range;

use super::generate::DIGEST;

/// Prints each value, so that the first wrong line of output is the wrong value.
const PLAIN_DIGEST: &str =
    "const see = value => console.log(value instanceof Error ? String(value) : value);\nconst report = () => {};\n";

/// The smallest version of `program` that was found for which `still_fails`.
pub fn shrink(program: &str, still_fails: impl FnMut(&str) -> bool) -> String {
    let mut shrinker = Shrinker { text: program.to_owned(), still_fails };
    loop {
        shrinker.attempt(shrinker.text.replacen(DIGEST, PLAIN_DIGEST, 1));
        let before = shrinker.text.len();
        shrinker.cut_statements();
        // Expressions are many, so they wait until no statement can go.
        if shrinker.text.len() == before {
            shrinker.cut_expressions();
        }
        if shrinker.text.len() == before {
            return shrinker.text;
        }
    }
}

struct Shrinker<F> {
    text: String,
    still_fails: F,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

impl<F: FnMut(&str) -> bool> Shrinker<F> {
    fn attempt(&mut self, candidate: String) -> bool {
        let is_better = candidate.len() < self.text.len() && (self.still_fails)(&candidate);
        if is_better {
            self.text = candidate;
        }
        is_better
    }

    /// Goes from the end, so that uses are cut before declarations, and whole blocks before their lines.
    fn cut_statements(&mut self) {
        let mut end = self.text.lines().count();
        while end > 0 {
            let text = self.text.clone();
            let lines: Vec<&str> = text.split_inclusive('\n').collect();
            let (last, closes) = (lines[end - 1], |line: &str| line.trim_start().starts_with('}'));
            let opener = lines[..end].iter().rposition(|line| indent(line) <= indent(last) && !closes(line));
            let start = opener.unwrap_or(end - 1);
            let with = |inner: &str| [&lines[..start].concat(), inner, &lines[end..].concat()].concat();
            if self.attempt(with("")) {
                end = start;
                continue;
            }
            // The block's first part in its place.
            let body = lines[start + 1..end].iter().take_while(|line| indent(line) > indent(last));
            let body: Vec<&str> = body.map(|line| line.strip_prefix("  ").unwrap_or(line)).collect();
            end = if !body.is_empty() && self.attempt(with(&body.concat())) { start + body.len() } else { end - 1 };
        }
    }

    /// Replaces what is in brackets by a constant, or by one of the brackets within.
    fn cut_expressions(&mut self) {
        let mut from = 0;
        while let Some(group) = next_group(&self.text, from) {
            let text = self.text.clone();
            let line = text[..group.start].rsplit('\n').next().unwrap_or_default().trim_start();
            let is_loop_test = line.ends_with("for ") || line.ends_with("while ");
            let inside = &text[..group.end - 1];
            let inner = std::iter::successors(next_group(inside, group.start + 1), |last| next_group(inside, last.end));
            let mut replacements = ["1", "(1)", "(round)"].into_iter().chain(inner.map(|inner| &text[inner]));
            let mut replace = |new| self.attempt([&text[..group.start], new, &text[group.end..]].concat());
            if is_loop_test || !replacements.any(&mut replace) {
                from = group.start + 1;
            }
        }
    }
}

/// The first pair of round brackets that opens at or after `from`, and closes on its line.
fn next_group(text: &str, from: usize) -> Option<Range<usize>> {
    text[from..].match_indices('(').find_map(|(offset, _)| {
        let (start, mut depth) = (from + offset, 0);
        let length = text[start..].bytes().take_while(|&byte| byte != b'\n').position(|byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        })?;
        Some(start..start + length + 1)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_only_what_the_failure_needs() {
        let program = "let a = 1;\nfunction f() {\n  if (a) {\n    g(((a + 2) * (bad - größe)) | 0);\n    h();\n  } else {\n    h();\n  }\n}\nf();\n";
        let is_balanced = |text: &str| text.matches('{').count() == text.matches('}').count();
        let fails = |text: &str| is_balanced(text) && text.contains("function") && text.contains("bad");
        assert_eq!(shrink(program, fails), "function f1 {\n  g(bad - größe);\n}\n");
    }
}
