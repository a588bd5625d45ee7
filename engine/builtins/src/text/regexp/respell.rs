//! Respells the parts of a pattern that regress would misread.
//!
//! | Written                        | regress would                   | So it gets         |
//! |--------------------------------|---------------------------------|--------------------|
//! | `\uD83D\uDC38` without `u`     | look for one unit with the sum  | the two units      |
//! | `\u{41}` without `u`           | read a code point               | `\x75{41}`         |
//! | a lone `\uD83D` with `u`       | swallow the `\u` that follows   | `\u{d83d}`         |
//! | an astral name without `u`     | refuse its surrogates           | its code points    |
//! | `\k<a>` for groups of one name | accept any of them being unset  | `(?:\1\2)`         |

use gearbox_vm::Units;

use super::Flags;
use crate::text::units::code_points;

const LEADS: std::ops::Range<u32> = 0xD800..0xDC00;
const TRAILS: std::ops::Range<u32> = 0xDC00..0xE000;

fn strip<'a>(text: &'a [u32], prefix: &str) -> Option<&'a [u32]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.iter().copied().eq(prefix.bytes().map(u32::from)).then_some(rest)
}

/// The value of a leading `\uXXXX`, and what follows it.
fn unit_escape(text: &[u32]) -> Option<(u32, &[u32])> {
    let (digits, rest) = strip(text, "\\u")?.split_at_checked(4)?;
    Some((digits.iter().try_fold(0, |sum, &digit| Some(sum * 16 + char::from_u32(digit)?.to_digit(16)?))?, rest))
}

/// The name that follows `opening` and ends with `>`, and what comes after that.
fn name_after<'a>(text: &'a [u32], opening: &str) -> Option<(String, &'a [u32])> {
    let text = strip(text, opening)?;
    let is_in_name = |code: &&u32| char::from_u32(**code).is_none_or(|it| !"<>=!()[]|".contains(it));
    let (name, rest) = text.split_at(text.iter().take_while(is_in_name).count());
    let mut units = Vec::new();
    for &code in name {
        match char::from_u32(code) {
            Some(character) => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
            None => units.push(code as u16),
        }
    }
    Some((String::from_utf16(&units).ok()?, strip(rest, ">")?))
}

/// The characters to give regress. `names` has each named group's number and name, once they are known.
pub fn respell(source: Units, flags: Flags, names: &[(usize, Box<str>)]) -> Vec<u32> {
    let is_unicode = flags.is_unicode();
    let source: Vec<u32> =
        if is_unicode { code_points(source).collect() } else { source.iter().map(u32::from).collect() };
    // Without a named group, `\k<a>` is plain text.
    let has_names = (0..source.len()).any(|at| name_after(&source[at..], "(?<").is_some());
    let (mut rest, mut out, mut in_class) = (&source[..], Vec::with_capacity(source.len()), false);
    let write = |out: &mut Vec<u32>, text: String| out.extend(text.chars().map(u32::from));
    while let Some(&first) = rest.first() {
        let named = |opening| (has_names && !in_class).then(|| name_after(rest, opening)).flatten();
        if let Some((name, after)) = named("(?<") {
            write(&mut out, format!("(?<{name}>"));
            rest = after;
        } else if let Some((name, after)) = named("\\k<") {
            let groups: Vec<_> =
                names.iter().filter(|(_, known)| **known == name).map(|(group, _)| format!("\\{group}")).collect();
            write(&mut out, if groups.len() > 1 { format!("(?:{})", groups.concat()) } else { format!("\\k<{name}>") });
            rest = after;
        } else if let Some((lead, after)) = unit_escape(rest).filter(|(unit, _)| LEADS.contains(unit))
            && !(is_unicode && unit_escape(after).is_some_and(|(next, _)| TRAILS.contains(&next)))
        {
            if is_unicode {
                write(&mut out, format!("\\u{{{lead:x}}}"))
            } else {
                out.push(lead)
            }
            rest = after;
        } else if !is_unicode && strip(rest, "\\u{").is_some() {
            // Not a bare `u`, which would complete a `\c` before it.
            write(&mut out, "\\x75".into());
            rest = &rest[2..];
        } else {
            let (token, after) = rest.split_at(if first == '\\'.into() { rest.len().min(2) } else { 1 });
            in_class = first == '['.into() || (in_class && first != ']'.into());
            out.extend_from_slice(token);
            rest = after;
        }
    }
    out
}
