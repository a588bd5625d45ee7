//! How the text of strings, keys and entries is arranged on lines.

use std::fmt::Write;

use gearbox_vm::{Key, Units};
use unicode_width::UnicodeWidthStr;

const LINE_WIDTH: usize = 80;
const MAX_COLUMNS: usize = 12;
const MAX_STRING_UNITS: usize = 10_000;

/// The columns that text takes up in a terminal.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// "1 item" or "2 items".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A string literal, in the first kind of quotes that needs no escapes.
fn quote(units: Units) -> String {
    let has = |character: char| units.iter().any(|unit| u32::from(unit) == character.into());
    let is_usable = |&mark: &char| !(has(mark) || (mark == '`' && units.to_rust_string().contains("${")));
    let mark = ['\'', '"', '`'].into_iter().find(is_usable).unwrap_or('\'');
    let mut text = String::from(mark);
    for character in char::decode_utf16(units.iter()) {
        let _ = match character {
            Ok('\u{8}') => text.write_str("\\b"),
            Ok('\u{c}') => text.write_str("\\f"),
            Ok(c) if c == mark || "\n\r\t\\".contains(c) => write!(text, "{}", c.escape_default()),
            Ok(c) if c.is_control() => write!(text, "\\x{:02X}", u32::from(c)),
            Ok(c) => text.write_char(c),
            Err(lone) => write!(text, "\\u{:04x}", lone.unpaired_surrogate()),
        };
    }
    text.push(mark);
    text
}

/// A string as a value. One that is too long for the line gets a literal for each of its own lines.
pub fn string(all: Units, indentation: usize) -> String {
    let units = all.slice(0..all.len().min(MAX_STRING_UNITS));
    let mut text = if units.len() > 16 && units.len() + indentation + 4 > LINE_WIDTH {
        let wide: Vec<u16> = units.iter().collect();
        let lines = wide.split_inclusive(|&unit| unit == u16::from(b'\n')).map(|line| quote(Units::Wide(line)));
        lines.collect::<Vec<_>>().join(&format!(" +\n{}", " ".repeat(indentation + 2)))
    } else {
        quote(units)
    };
    if all.len() > units.len() {
        text += &format!("... {}", counted(all.len() - units.len(), "more character"));
    }
    text
}

/// A key as it stands before a colon.
pub fn key(key: Key) -> String {
    let text = key.to_string();
    let is_word = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match key.as_string().and_then(|name| name.flat_units()) {
        _ if text == "__proto__" => "['__proto__']".to_owned(),
        _ if key.as_symbol().is_some() || (is_word && text.starts_with(|c: char| !c.is_ascii_digit())) => text,
        Some(units) => quote(units),
        None => format!("'{text}'"),
    }
}

/// An object's entries between its braces.
pub struct Block {
    /// What stands for the object itself, such as `[Function: f]`.
    pub base: String,
    pub opening: String,
    pub closing: char,
    pub entries: Vec<String>,
}

impl Block {
    /// On one line if that is allowed and there is room, or else one entry a line.
    pub fn finish(self, indentation: usize, may_join: bool) -> String {
        let Block { base, opening, closing, entries } = self;
        let length = |text: &String| text.encode_utf16().count();
        let needed = entries.iter().chain([&base, &opening]).map(length).sum::<usize>() + 2 * entries.len() + 10;
        let fits = needed + indentation <= LINE_WIDTH && !entries.iter().chain([&base]).any(|text| text.contains('\n'));
        let space = if base.is_empty() { "" } else { " " };
        if may_join && fits {
            return format!("{base}{space}{opening} {} {closing}", entries.join(", "));
        }
        let margin = format!("\n{}", " ".repeat(indentation));
        format!("{base}{space}{opening}{margin}  {}{margin}{closing}", entries.join(&format!(",{margin}  ")))
    }

    /// Arranges many short entries of similar width as a roughly square grid, a row to an entry. The last `trailing`
    /// entries stay out of it. False if they are left as they were.
    pub fn arrange_in_grid(&mut self, indentation: usize, trailing: usize, align_right: bool) -> bool {
        let cells = &self.entries[..self.entries.len() - trailing];
        // A cell's width includes the comma and space after it.
        let widths: Vec<usize> = cells.iter().map(|cell| width(cell) + 2).collect();
        let (total, widest) = (widths.iter().sum::<usize>(), widths.iter().copied().max().unwrap_or(2));
        let is_even = total > 5 * widest || widest <= 8;
        if self.entries.len() <= 6 || !is_even || 3 * widest + indentation >= LINE_WIDTH {
            return false;
        }
        let slack = (widest as f64 - total as f64 / self.entries.len() as f64).sqrt();
        let typical = (widest as f64 - 3.0 - slack).max(1.0);
        // A character is about 2.5 times as high as it is wide.
        let square = ((2.5 * typical * cells.len() as f64).sqrt() / typical).round() as usize;
        let columns = square.min((LINE_WIDTH - indentation) / widest).min(MAX_COLUMNS);
        if columns <= 1 {
            return false;
        }
        let room: Vec<usize> = (0..columns)
            .map(|column| widths.iter().skip(column).step_by(columns).copied().max().unwrap_or(0))
            .collect();
        let row = |cells: &[String]| {
            let padded = cells.iter().zip(&room).map(|(cell, room)| {
                let padding = " ".repeat(room - 2 - width(cell));
                if align_right { format!("{padding}{cell}, ") } else { format!("{cell}, {padding}") }
            });
            let line: String = padded.collect();
            line.trim_end().strip_suffix(',').expect("every cell has a comma").to_owned()
        };
        let rows: Vec<String> = cells.chunks(columns).map(row).collect();
        self.entries.splice(..cells.len(), rows);
        true
    }
}
