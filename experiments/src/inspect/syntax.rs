//! The views `tokens` and `ast`, which run nothing.

use std::fmt;

use gearbox_builtins::shell::{Program, SourceKind};
use gearbox_bytecode::Source;
use gearbox_frontend::outline::{Dialect, Outline};
use serde::Serialize;

use super::{Filter, Format, View, list};

/// Deeper nodes are not indented further.
const MOST_INDENTS: usize = 200;

#[derive(Serialize)]
struct Line {
    #[serde(rename = "type")]
    label: String,
    /// A token's text.
    value: String,
    line: u32,
    column: u32,
    #[serde(skip)]
    depth: usize,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (place, indent) = (format!("{}:{}", self.line, self.column), 2 * self.depth.min(MOST_INDENTS));
        let line = format!("{place:<9} {:indent$}{:<17} {}", "", self.label, self.value);
        writeln!(f, "{}", line.trim_end().replace('\n', "\\n"))
    }
}

/// As JSON, each file or chosen function has a line of its own. The error is for the user.
pub fn show(view: View, programs: Vec<Program>, filter: &Filter, format: Format) -> Result<String, String> {
    let (is_wanted, has_headings) = (|name: &str| filter.matches(name), programs.len() > 1 && format == Format::Text);
    let (mut shown, mut has_found) = (String::new(), filter.0.is_none());
    for Program { name, text, kind } in programs {
        let dialect = match kind {
            SourceKind::Script => Dialect::Script,
            SourceKind::Module => Dialect::Module,
            SourceKind::CommonJs => Dialect::CommonJs,
        };
        let source = Source::new(name, text);
        let outline = Outline { source: source.clone(), dialect, only: filter.0.is_some().then_some(&is_wanted) };
        if view == View::Ast && format == Format::Json {
            let trees = outline.estree().map_err(|error| error.to_string())?;
            has_found |= !trees.is_empty();
            shown.extend(trees.iter().flat_map(|tree| [tree, "\n"]));
            continue;
        }
        let items = if view == View::Ast { outline.nodes() } else { outline.tokens() };
        let lines = items.map_err(|error| error.to_string())?.into_iter().map(|item| {
            let value = if view == View::Ast { "" } else { source.slice(item.span) }.to_owned();
            let position = source.position(item.span.start);
            Line { label: item.label, value, line: position.line, column: position.column, depth: item.depth }
        });
        let lines: Vec<Line> = lines.collect();
        has_found |= !lines.is_empty();
        shown.extend(has_headings.then(|| format!("{}\n", source.name)));
        shown += &list(&lines, format, "");
    }
    has_found
        .then_some(shown)
        .ok_or_else(|| format!("there is no function `{}`", filter.0.as_deref().unwrap_or_default()))
}
