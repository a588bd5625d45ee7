//! A table of text, and its forms. Every form escapes what it must, so that a user's names stay text.

use super::html::escape;
use crate::text;
use unicode_width::UnicodeWidthStr;

/// Rows of text under headings.
pub struct Table {
    /// The files' name, without an extension.
    pub name: &'static str,
    /// What it shows.
    pub title: String,
    /// A heading that starts with `>` is over a column of numbers, which are aligned right.
    pub(super) headings: Vec<&'static str>,
    pub(super) rows: Vec<Vec<String>>,
}

impl Table {
    pub(super) fn new(name: &'static str, title: impl Into<String>, headings: &[&'static str]) -> Table {
        Table { name, title: title.into(), headings: headings.to_vec(), rows: Vec::new() }
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.headings[column].starts_with('>')
    }

    /// The headings and then the rows, each cell passed through `convert` with its column.
    fn cells(&self, convert: impl Fn(usize, &str) -> String) -> Vec<Vec<String>> {
        let headings: Vec<String> =
            self.headings.iter().map(|heading| heading.trim_start_matches('>').to_owned()).collect();
        let line = |row: &Vec<String>| {
            row.iter().enumerate().map(|(column, cell)| convert(column, &text::shorten(cell, 2000))).collect()
        };
        [&headings].into_iter().chain(&self.rows).map(line).collect()
    }

    /// Aligned with spaces, under its title.
    pub fn terminal(&self) -> String {
        let lines = self.cells(|_, cell| text::shorten(cell, 72));
        let width = |column: usize| lines.iter().map(|line| line[column].width()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.headings.len()).map(width).collect();
        let mut shown = format!("{}\n", self.title);
        for line in &lines {
            let padded = line.iter().enumerate().map(|(column, cell)| {
                let padding = " ".repeat(widths[column] - cell.width());
                if self.is_numeric(column) { format!("  {padding}{cell}") } else { format!("  {cell}{padding}") }
            });
            shown += padded.collect::<String>().trim_end();
            shown.push('\n');
        }
        shown
    }

    pub(super) fn csv(&self) -> Result<Vec<u8>, String> {
        // A spreadsheet would run text that starts like a formula.
        let is_formula =
            |column, cell: &str| !self.is_numeric(column) && cell.trim_start().starts_with(['=', '+', '-', '@']);
        let mut writer = csv::Writer::from_writer(Vec::new());
        for line in
            self.cells(|column, cell| if is_formula(column, cell) { format!("'{cell}") } else { cell.to_owned() })
        {
            writer.write_record(line).map_err(|error| error.to_string())?;
        }
        writer.into_inner().map_err(|error| error.to_string())
    }

    pub(super) fn markdown(&self) -> String {
        let escaped = |c: char| if "\\`*_[]<>|&~$#!".contains(c) { format!("\\{c}") } else { c.to_string() };
        let mut lines = self.cells(|_, cell| cell.chars().map(escaped).collect());
        lines.insert(
            1,
            (0..self.headings.len()).map(|column| if self.is_numeric(column) { "--:" } else { "---" }.into()).collect(),
        );
        lines.iter().map(|line| format!("| {} |\n", line.join(" | "))).collect()
    }

    pub(super) fn latex(&self) -> String {
        let escaped = |c: char| match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
            // After the `\\` that ends a row, these two would be read as its options.
            '[' | '*' => format!("{{{c}}}"),
            '\\' => "\\textbackslash{}".into(),
            '~' => "\\textasciitilde{}".into(),
            '^' => "\\textasciicircum{}".into(),
            '<' => "\\textless{}".into(),
            '>' => "\\textgreater{}".into(),
            '|' => "\\textbar{}".into(),
            _ => c.to_string(),
        };
        let lines: Vec<String> = self
            .cells(|_, cell| cell.chars().map(escaped).collect())
            .iter()
            .map(|line| line.join(" & ") + " \\\\\n")
            .collect();
        let columns: String =
            (0..self.headings.len()).map(|column| if self.is_numeric(column) { 'r' } else { 'l' }).collect();
        format!(
            "\\begin{{tabular}}{{{columns}}}\n\\hline\n{}\\hline\n{}\\hline\n\\end{{tabular}}\n",
            lines[0],
            lines[1..].concat()
        )
    }

    pub(super) fn html(&self) -> String {
        let class = |column| if self.is_numeric(column) { " class=\"number\"" } else { "" };
        let lines = self.cells(|column, cell| format!("{}>{}", class(column), escape(cell)));
        let row =
            |tag: &str, line: &[String]| line.iter().map(|cell| format!("<{tag}{cell}</{tag}>")).collect::<String>();
        let body: String = lines[1..].iter().map(|line| format!("<tr>{}</tr>\n", row("td", line))).collect();
        format!("<table>\n<thead><tr>{}</tr></thead>\n<tbody>\n{body}</tbody>\n</table>\n", row("th", &lines[0]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_in_every_form() {
        let mut table = Table::new("t", "Title", &["name", ">ms"]);
        table.rows = vec![vec!["=a,\"b\"|<i>_&\\".into(), "-1.5".into()], vec!["[日本]".into(), "20".into()]];
        assert_eq!(
            String::from_utf8(table.csv().unwrap()).unwrap(),
            "name,ms\n\"'=a,\"\"b\"\"|<i>_&\\\",-1.5\n[日本],20\n"
        );
        assert!(table.markdown().contains(r#"| =a,"b"\|\<i\>\_\&\\ | -1.5 |"#));
        assert!(table.latex().contains(r#"=a,"b"\textbar{}\textless{}i\textgreater{}\_\&\textbackslash{} & -1.5 \\"#));
        assert!(table.latex().contains("\n{[}日本] & 20"));
        assert!(table.html().contains("<td>=a,&quot;b&quot;|&lt;i&gt;_&amp;\\</td>"));
        assert!(table.terminal().ends_with("\n  [日本]           20\n"));
    }
}
