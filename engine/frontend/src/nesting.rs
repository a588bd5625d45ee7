//! Keeps deeply nested source from overflowing the stack of oxc's parser, which recurses without a limit.
//!
//! The parser gets a stack that suffices for any source of the given length, up to a cap. What could exceed the cap
//! is refused by a rough scan that adds up what the parser would have open at each point: brackets, prefix and
//! right-associative operators, and statements that contain a statement. `a + b + c` is parsed in a loop and is free.

/// What may be open at once, counted in operators.
const MAX_DEPTH: u32 = 100_000;
const BRACKET: u32 = 25;
/// Counts for more than its stack needs, because the parser rereads whatever might be an arrow's parameters.
const PARENTHESIS: u32 = 80;
/// More than the parser uses for one byte of source, or for one operator.
const STACK_PER_STEP: usize = 2560;

/// Runs `parse` where it cannot overflow, or gives the offset at which `text` nests too deeply.
pub(crate) fn with_stack_for<T>(text: &str, parse: impl FnOnce() -> T) -> Result<T, (String, u32)> {
    // The stack suffices for a short text whatever it holds, so only the limits on brackets are left to check.
    if text.len() > MAX_DEPTH as usize || may_nest_deeply(text.as_bytes()) {
        Scan { text: text.as_bytes(), ..Scan::default() }
            .run()
            .map_err(|offset| ("The code is nested too deeply".to_owned(), offset))?;
    }
    let needed = (text.len().min(MAX_DEPTH as usize) + 32) * STACK_PER_STEP;
    Ok(stacker::maybe_grow(needed, needed, parse))
}

/// A quick test, which takes the brackets in strings and comments for real ones.
fn may_nest_deeply(text: &[u8]) -> bool {
    let mut open = 0u32;
    text.chunks(128).any(|chunk| {
        let count = |[a, b, c]: [u8; 3]| {
            chunk.iter().map(|&byte| u8::from((byte == a) | (byte == b) | (byte == c))).sum::<u8>()
        };
        let most = open + u32::from(count(*b"([{"));
        open = most.saturating_sub(count(*b")]}").into());
        most > MAX_DEPTH / PARENTHESIS
    })
}

/// Runs one step of a walk over the syntax tree, on a new stack segment if this one is nearly full.
#[inline]
pub(crate) fn descend<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, step)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Bracket {
    #[default]
    Plain,
    Parenthesis,
    /// The parentheses after `if`, `while`, `for` or `with`.
    Condition,
    /// `${` in a template.
    Substitution,
}

/// The depths to go back to within one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    bracket: Bracket,
    outside: u32,
    /// The depth just inside the bracket, where each statement starts.
    statement: u32,
    /// The depth at which an expression starts after a comma.
    expression: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Previous {
    #[default]
    Operator,
    Operand,
    ConditionKeyword,
    Dot,
    /// `;` or `}`.
    StatementEnd,
}

#[derive(Default)]
struct Scan<'t> {
    text: &'t [u8],
    at: usize,
    depth: u32,
    level: Level,
    outer: Vec<Level>,
    previous: Previous,
}

fn is_word(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'#' | b'\\');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

impl Scan<'_> {
    fn run(&mut self) -> Result<(), u32> {
        while let Some(&byte) = self.text.get(self.at) {
            self.at += 1;
            if byte > b' ' {
                self.previous = self.token(byte);
                if self.depth > MAX_DEPTH {
                    return Err(self.at as u32 - 1);
                }
            }
        }
        Ok(())
    }

    fn token(&mut self, byte: u8) -> Previous {
        let after_operand = self.previous == Previous::Operand;
        match (byte, self.text.get(self.at)) {
            _ if is_word(byte) => self.word(),
            (b'/', Some(b'/')) => self.line_comment(),
            (b'<', _) if self.text[self.at..].starts_with(b"!--") => self.line_comment(),
            (b'?', Some(b'.')) if !self.text.get(self.at + 1).is_some_and(u8::is_ascii_digit) => Previous::Operator,
            (b'/', Some(b'*')) => {
                let end = self.text[self.at + 1..].windows(2).position(|pair| pair == b"*/");
                self.at = end.map_or(self.text.len(), |end| self.at + end + 3);
                self.previous
            }
            (b'/', _) if !after_operand => self.quoted(byte),
            (b'"' | b'\'' | b'`', _) => self.quoted(byte),
            (b'(', _) if self.previous == Previous::ConditionKeyword => self.open(Bracket::Condition),
            (b'(', _) => self.open(Bracket::Parenthesis),
            (b'[' | b'{', _) => self.open(Bracket::Plain),
            (b')' | b']' | b'}', _) => self.close(byte),
            (b';', _) => Previous::StatementEnd,
            (b'.', _) => Previous::Dot,
            (b',', _) => {
                self.depth = self.level.expression;
                Previous::Operator
            }
            (b'+' | b'-', Some(&next)) if next == byte && after_operand => {
                self.at += 1;
                Previous::Operand
            }
            (_, next) => {
                let binds_right = matches!((byte, next), (b'=' | b'?' | b':', _) | (b'*', Some(b'*')));
                self.depth += u32::from(binds_right || !after_operand && !matches!(byte, b'&' | b'|'));
                Previous::Operator
            }
        }
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        self.at += self.text[self.at..].iter().take_while(|&&byte| test(byte)).count();
    }

    fn line_comment(&mut self) -> Previous {
        // U+2028 and U+2029 end a line too.
        while !matches!(self.text[self.at..], [] | [b'\n' | b'\r', ..] | [0xE2, 0x80, 0xA8 | 0xA9, ..]) {
            self.at += 1;
        }
        self.previous
    }

    fn word(&mut self) -> Previous {
        let start = self.at - 1;
        self.skip_while(is_word);
        let word = &self.text[start..self.at];
        match self.previous {
            Previous::Dot => return Previous::Operand,
            _ if word == b"case" => self.depth = self.level.statement,
            Previous::Operand | Previous::StatementEnd
                if !matches!(word, b"else" | b"while" | b"catch" | b"finally" | b"in" | b"instanceof") =>
            {
                self.depth = self.level.statement;
                self.level.expression = self.depth;
            }
            _ => {}
        }
        let kind = match word {
            b"if" | b"while" | b"for" | b"with" => Previous::ConditionKeyword,
            b"else" | b"do" | b"new" | b"typeof" | b"void" | b"delete" | b"await" | b"yield" | b"async" | b"class"
            | b"extends" | b"function" => Previous::Operator,
            b"return" | b"throw" | b"case" | b"in" | b"instanceof" => return Previous::Operator,
            _ => return Previous::Operand,
        };
        self.depth += 1;
        if kind == Previous::ConditionKeyword || matches!(word, b"else" | b"do") {
            self.level.expression = self.depth;
        }
        kind
    }

    /// Skips a string, a regular expression or a piece of a template.
    fn quoted(&mut self, quote: u8) -> Previous {
        let (mut in_class, mut open) = (false, 0u32);
        while let Some(&byte) = self.text.get(self.at) {
            self.at += 1;
            // Patterns are parsed recursively too, and what looks like one may be a division.
            if quote == b'/' {
                open += u32::from(matches!(byte, b'(' | b'[' | b'{'));
                open = open.saturating_sub(matches!(byte, b')' | b']' | b'}').into());
                if self.depth + open * BRACKET > MAX_DEPTH {
                    self.depth = u32::MAX;
                    break;
                }
            }
            match byte {
                b'\\' if self.text[self.at..].starts_with(b"\r\n") => self.at += 2,
                b'\\' => self.at += 1,
                b'[' | b']' if quote == b'/' => in_class = byte == b'[',
                b'$' if quote == b'`' && self.text.get(self.at) == Some(&b'{') => {
                    self.at += 1;
                    return self.open(Bracket::Substitution);
                }
                b'\n' if quote != b'`' => break,
                _ if byte == quote && !in_class => break,
                _ => {}
            }
        }
        Previous::Operand
    }

    fn open(&mut self, bracket: Bracket) -> Previous {
        let outside = self.depth;
        self.depth += if bracket == Bracket::Parenthesis { PARENTHESIS } else { BRACKET };
        let inner = Level { bracket, outside, statement: self.depth, expression: self.depth };
        self.outer.push(std::mem::replace(&mut self.level, inner));
        Previous::Operator
    }

    fn close(&mut self, byte: u8) -> Previous {
        let inner = std::mem::replace(&mut self.level, self.outer.pop().unwrap_or_default());
        self.depth = inner.outside;
        match inner.bracket {
            Bracket::Substitution => self.quoted(b'`'),
            Bracket::Condition => Previous::Operator,
            Bracket::Plain if byte == b'}' => Previous::StatementEnd,
            Bracket::Plain | Bracket::Parenthesis => Previous::Operand,
        }
    }
}
