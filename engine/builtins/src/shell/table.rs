//! `console.table`.

use std::collections::HashMap;

use gearbox_vm::{Args, JsResult, Vm};

use super::Stream;
use super::console::{log, say};
use super::inspect::{enumerable_keys, inspect_to_depth, width};

const VALUES: &str = "Values";

/// A row for each property of the data, and a column for each property of those.
pub(super) fn table(vm: &mut Vm, args: Args) -> JsResult {
    // A collection's items are no properties.
    let data = args.get(0).as_object().filter(|data| !["Map", "Set"].contains(&data.class().name));
    let Some(data) = data else { return log(vm, args) };
    let (mut headings, mut rows) = (vec![Some("(index)".to_owned())], Vec::new());
    let chosen = args.get(1).defined().map(|columns| vm.list_from_array_like(columns)).transpose()?;
    for &column in chosen.as_deref().unwrap_or_default() {
        headings.push(Some(vm.to_key(column)?.to_string()));
    }
    for &key in enumerable_keys(vm, data)?.iter() {
        let (item, mut row) = (data.get(vm, key)?, HashMap::from([(headings[0].clone(), key.to_string())]));
        match item.as_object() {
            None => drop(row.insert(None, inspect_to_depth(vm, item, 0)?)),
            Some(item) => {
                for &column in enumerable_keys(vm, item)?.iter() {
                    let (heading, cell) = (Some(column.to_string()), item.get(vm, column)?);
                    if chosen.is_none() && !headings.contains(&heading) {
                        headings.push(heading.clone());
                    }
                    row.insert(heading, inspect_to_depth(vm, cell, 0)?);
                }
            }
        }
        rows.push(row);
    }
    // Primitives go in a last column, which no property's name can be mistaken for.
    headings.extend(rows.iter().any(|row| row.contains_key(&None)).then_some(None));

    let mut grid: Vec<Vec<&str>> = vec![headings.iter().map(|heading| heading.as_deref().unwrap_or(VALUES)).collect()];
    grid.extend(rows.iter().map(|row| headings.iter().map(|heading| row.get(heading).map_or("", |c| c)).collect()));
    say(vm, Stream::Stdout, draw(&grid))
}

fn draw(grid: &[Vec<&str>]) -> String {
    let widest = |column: usize| grid.iter().map(|row| width(row[column])).max().unwrap_or(0);
    let widths: Vec<usize> = (0..grid[0].len()).map(widest).collect();
    let rule = |left, middle, right| {
        format!("{left}{}{right}", widths.iter().map(|width| "─".repeat(width + 2)).collect::<Vec<_>>().join(middle))
    };
    let mut lines = vec![rule('┌', "┬", '┐')];
    for row in grid {
        let cells = row.iter().zip(&widths).map(|(cell, room)| format!("│ {cell}{} ", " ".repeat(room - width(cell))));
        lines.push(cells.collect::<String>() + "│");
    }
    lines.insert(2, rule('├', "┼", '┤'));
    lines.push(rule('└', "┴", '┘'));
    lines.join("\n")
}
