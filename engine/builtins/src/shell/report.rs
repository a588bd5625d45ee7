//! What the user is told about an exception that nothing caught.

use gearbox_bytecode::{Position, Source};
use gearbox_vm::{ErrorData, StackEntry, Throw, Value, Vm};

use super::inspect::{inspect, width};

/// How many characters of a long line are shown on each side of the place.
const EXCERPT_REACH: usize = 60;

/// Takes the pending exception, and describes it with the place that threw it and the stack.
pub(super) fn uncaught(vm: &mut Vm, throw: Throw) -> String {
    let exception = vm.catch(throw);
    report(vm, "Uncaught", exception)
}

/// Describes a value that was thrown, or that a promise was rejected with.
pub fn report(vm: &mut Vm, heading: &str, reason: Value) -> String {
    let (thrown, stack) = vm.last_throw();
    let thrown_at = if thrown == reason { stack.to_vec() } else { Vec::new() };
    describe(vm, heading, reason, &thrown_at)
}

/// `thrown_at` is empty if it is not known. Then an error is placed where it was made.
fn describe(vm: &mut Vm, heading: &str, exception: Value, thrown_at: &[StackEntry]) -> String {
    let error = exception.downcast::<ErrorData>();
    let syntax = error.and_then(|error| error.syntax.as_ref().map(|syntax| excerpt(&syntax.source, syntax.offset)));
    let entry = thrown_at.first().copied().or_else(|| error?.stack.first().copied());
    let place = syntax.or_else(|| entry.map(|entry| excerpt(&entry.code.template.source, entry.offset())));
    let stack = if error.is_some() { String::new() } else { stack_lines(thrown_at) };
    let text = inspect(vm, exception).unwrap_or_else(|throw| {
        vm.catch(throw);
        vm.describe(exception)
    });
    // Without a stack an error is printed in brackets, which only help among other values.
    let text =
        text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).filter(|_| error.is_some()).unwrap_or(&text);
    format!("{}{heading} {text}{stack}\n", place.unwrap_or_default())
}

pub(super) fn stack_lines(stack: &[StackEntry]) -> String {
    stack.iter().map(|entry| format!("\n    at {entry}")).collect()
}

/// The place's name, its line and a caret.
fn excerpt(source: &Source, offset: u32) -> String {
    let Position { line, column } = source.position(offset);
    let text = source.line(line);
    let mut units = 1;
    let split = text.char_indices().find(|(_, character)| {
        units += character.len_utf16() as u32;
        units > column
    });
    let (before, after) = text.split_at(split.map_or(text.len(), |(at, _)| at));
    let (mut before, mut after) = (before.to_owned(), after.to_owned());
    if text.chars().count() > 2 * EXCERPT_REACH {
        if let Some((cut, _)) = before.char_indices().nth_back(EXCERPT_REACH) {
            before.replace_range(..cut, "...");
        }
        if let Some((cut, _)) = after.char_indices().nth(EXCERPT_REACH) {
            after.replace_range(cut.., "...");
        }
    }
    let printable = |text: &str| text.replace('\t', "    ").replace(char::is_control, " ");
    let (before, after) = (printable(&before), printable(&after));
    format!("{}:{line}:{column}\n{before}{after}\n{}^\n", source.name, " ".repeat(width(&before)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caret_is_under_the_place_whatever_precedes_it() {
        let source = Source::new("a.js", "one\r\n\t'日本😀' + x\r\n");
        let offset = source.text.find('x').unwrap() as u32;
        assert_eq!(excerpt(&source, offset), "a.js:2:11\n    '日本😀' + x\n               ^\n");
    }

    #[test]
    fn a_minified_line_is_clipped_around_the_place() {
        let source = Source::new("a.js", format!("{}X{}", "a".repeat(5000), "b".repeat(5000)));
        let line = format!("...{}X{}...", "a".repeat(61), "b".repeat(59));
        assert_eq!(excerpt(&source, 5000), format!("a.js:1:5001\n{line}\n{}^\n", " ".repeat(64)));
    }
}
