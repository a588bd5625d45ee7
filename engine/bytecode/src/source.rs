//! Source text and places in it.

use std::fmt;
use std::sync::{Arc, OnceLock};

/// A script, a module or the text given to `eval`.
#[derive(Debug)]
pub struct Source {
    /// The file's path, or a description such as `<eval>`.
    pub name: String,
    pub text: String,
    /// Part of the engine: its functions print as native code and stay out of stack traces.
    pub is_builtin: bool,
    /// Where the first line starts, after anything that was put before the author's text.
    start: usize,
    line_starts: OnceLock<Vec<u32>>,
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// A line and a column, both counted from 1. Columns count UTF-16 code units.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Source {
    /// A program's source.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Source> {
        Source::starting_at(0, name.into(), text.into(), false)
    }

    /// A program's source with code around it, which positions do not count. `head` has no line break.
    pub fn wrapped(name: impl Into<String>, head: &str, text: &str, tail: &str) -> Arc<Source> {
        Source::starting_at(head.len(), name.into(), [head, text, tail].concat(), false)
    }

    /// The source of builtins that are written in JavaScript.
    pub fn builtin(name: impl Into<String>, text: impl Into<String>) -> Arc<Source> {
        Source::starting_at(0, name.into(), text.into(), true)
    }

    fn starting_at(start: usize, name: String, text: String, is_builtin: bool) -> Arc<Source> {
        Arc::new(Source { name, text, is_builtin, start, line_starts: OnceLock::new() })
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = self.text.match_indices(['\n', '\r', '\u{2028}', '\u{2029}']);
            let ends = breaks.filter(|&(at, _)| !self.text[at..].starts_with("\r\n"));
            let first = self.text.len() - self.text[self.start..].trim_start_matches('\u{feff}').len();
            std::iter::once(first).chain(ends.map(|(at, found)| at + found.len())).map(|at| at as u32).collect()
        })
    }

    /// Where the byte at `offset` is.
    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_starts().partition_point(|&start| start <= offset).max(1);
        let before = self.text.get(self.line_starts()[line - 1] as usize..offset as usize).unwrap_or_default();
        let units = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        Position { line: line as u32, column: units as u32 + 1 }
    }

    /// The text of a line, without its ending.
    pub fn line(&self, line: u32) -> &str {
        let rest = &self.text[self.line_starts()[line as usize - 1] as usize..];
        rest.split(['\n', '\r', '\u{2028}', '\u{2029}']).next().unwrap_or_default()
    }

    /// The text in `span`.
    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.start as usize..span.end as usize]
    }
}

/// Why a source cannot be compiled.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub message: String,
    pub source: Arc<Source>,
    pub offset: u32,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.source.position(self.offset);
        write!(f, "{}:{line}:{column}: SyntaxError: {}", self.source.name, self.message)
    }
}

impl std::error::Error for SyntaxError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_ignore_how_the_file_was_saved() {
        for text in ["a\nπ = b", "a\r\nπ = b", "\u{feff}a\rπ = b"] {
            let source = Source::new("test.js", text);
            let at = |needle| source.position(text.find(needle).unwrap() as u32);
            assert_eq!(at('a'), Position { line: 1, column: 1 });
            assert_eq!(at('b'), Position { line: 2, column: 5 });
            assert_eq!(source.line(1), "a");
        }
    }
}
