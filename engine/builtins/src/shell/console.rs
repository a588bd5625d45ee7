//! `print` and `console`.

use std::time::Instant;

use gearbox_vm::{Args, JsResult, Unpacked, Value, Vm, trace_fields};
use rustc_hash::FxHashMap;

use super::inspect::{inspect, inspect_to_depth};
use super::output::{self, Stream};
use super::process::milliseconds;

#[derive(Default)]
struct Console {
    indentation: usize,
    counts: FxHashMap<String, u64>,
    clocks: FxHashMap<String, Instant>,
}

trace_fields!(Console {});

pub(super) fn install(vm: &mut Vm) {
    vm.define(vm.global()).method("print", 0, |vm, args| print(vm, args, Stream::Stdout)).method(
        "printErr",
        0,
        |vm, args| print(vm, args, Stream::Stderr),
    );
    vm.define_namespace("console")
        .tag("console")
        .method("log", 0, log)
        .method("info", 0, log)
        .method("debug", 0, log)
        .method("error", 0, error)
        .method("warn", 0, error)
        .method("trace", 0, trace)
        .method("assert", 0, assert)
        .method("dir", 0, dir)
        .method("table", 0, super::table::table)
        .method("group", 0, group)
        .method("groupCollapsed", 0, group)
        .method("groupEnd", 0, group_end)
        .method("count", 0, count)
        .method("countReset", 0, count_reset)
        .method("time", 0, time)
        .method("timeLog", 0, |vm, args| time_log(vm, args, false))
        .method("timeEnd", 0, |vm, args| time_log(vm, args, true));
}

fn print(vm: &mut Vm, args: Args, stream: Stream) -> JsResult {
    let mut texts = Vec::new();
    for &value in args.values() {
        texts.push(if value.as_symbol().is_some() { vm.describe(value) } else { text_of(vm, value)? });
    }
    output::write(vm, stream, (texts.join(" ") + "\n").as_bytes());
    Ok(Value::UNDEFINED)
}

fn text_of(vm: &mut Vm, value: Value) -> JsResult<String> {
    Ok(vm.to_string(value)?.to_rust_string())
}

/// Writes lines at the indentation of the current group.
pub(super) fn say(vm: &mut Vm, stream: Stream, mut text: String) -> JsResult {
    let indentation = " ".repeat(vm.state::<Console>().indentation);
    if !indentation.is_empty() {
        text = format!("{indentation}{}", text.replace('\n', &format!("\n{indentation}")));
    }
    text.push('\n');
    output::write(vm, stream, text.as_bytes());
    Ok(Value::UNDEFINED)
}

/// Values with spaces between. A first string may have `%` directives, which take the values after it.
pub(super) fn format(vm: &mut Vm, values: &[Value]) -> JsResult<String> {
    let (mut text, mut rest) = (String::new(), values.iter());
    if let Some(template) = values.first().and_then(|first| first.as_string()).filter(|_| values.len() > 1) {
        rest.next();
        let template = template.to_rust_string();
        let mut characters = template.chars().peekable();
        while let Some(character) = characters.next() {
            let is_directive = |&next: &char| next == '%' || ("sdifjoOc".contains(next) && rest.len() > 0);
            match if character == '%' { characters.next_if(is_directive) } else { None } {
                None | Some('%') => text.push(character),
                Some(letter) => text += &directive(vm, letter, *rest.next().expect("a value is left"))?,
            }
        }
    }
    while let Some(&value) = rest.next() {
        if rest.len() + 1 < values.len() {
            text.push(' ');
        }
        text += &value.as_string().map_or_else(|| inspect(vm, value), |string| Ok(string.to_rust_string()))?;
    }
    Ok(text)
}

fn directive(vm: &mut Vm, letter: char, value: Value) -> JsResult<String> {
    let global = vm.global().into();
    let number = match (letter, value.unpack()) {
        ('c', _) => return Ok(String::new()),
        ('s', Unpacked::String(string)) => return Ok(string.to_rust_string()),
        ('s', Unpacked::Object(object)) => {
            let method = object.get(vm, vm.names.to_string)?.as_closure();
            let has_own_text = method.is_some_and(|method| !method.code.template.source.is_builtin);
            return if has_own_text || object.is_callable() {
                text_of(vm, value)
            } else {
                inspect_to_depth(vm, value, 0)
            };
        }
        ('j', _) => {
            let json = vm.global().get(vm, "JSON")?;
            return vm.invoke(json, "stringify", &[value]).and_then(|json| text_of(vm, json));
        }
        ('o', _) => return inspect_to_depth(vm, value, 4),
        ('d' | 'i' | 'f', Unpacked::Symbol(_)) => f64::NAN.into(),
        ('d' | 'i', Unpacked::BigInt(_)) => value,
        ('d', _) => vm.to_number_value(value)?,
        ('i', _) => vm.invoke(global, "parseInt", &[value])?,
        ('f', _) => vm.invoke(global, "parseFloat", &[value])?,
        _ => value,
    };
    inspect(vm, number)
}

pub(super) fn log(vm: &mut Vm, args: Args) -> JsResult {
    format(vm, args.values()).and_then(|text| say(vm, Stream::Stdout, text))
}

fn error(vm: &mut Vm, args: Args) -> JsResult {
    format(vm, args.values()).and_then(|text| say(vm, Stream::Stderr, text))
}

fn headed(vm: &mut Vm, heading: &str, values: &[Value]) -> JsResult<String> {
    Ok(if values.is_empty() { heading.to_owned() } else { format!("{heading}: {}", format(vm, values)?) })
}

fn trace(vm: &mut Vm, args: Args) -> JsResult {
    let text = headed(vm, "Trace", args.values())?;
    let stack = super::report::stack_lines(&vm.stack_trace(gearbox_vm::StackEntry::DEFAULT_LIMIT));
    say(vm, Stream::Stderr, text + &stack)
}

fn assert(vm: &mut Vm, args: Args) -> JsResult {
    if args.get(0).is_truthy() {
        return Ok(Value::UNDEFINED);
    }
    headed(vm, "Assertion failed", args.rest(1)).and_then(|text| say(vm, Stream::Stderr, text))
}

/// A value as the `depth` of an options object asks. `null` is no limit.
pub(super) fn inspect_with_options(vm: &mut Vm, value: Value, options: Value) -> JsResult<String> {
    match options.as_object().map(|options| options.get(vm, "depth")).transpose()?.and_then(Value::defined) {
        Some(depth) => inspect_to_depth(vm, value, depth.as_number().map_or(usize::MAX, |depth| depth as usize)),
        None => inspect(vm, value),
    }
}

fn dir(vm: &mut Vm, args: Args) -> JsResult {
    inspect_with_options(vm, args.get(0), args.get(1)).and_then(|text| say(vm, Stream::Stdout, text))
}

fn group(vm: &mut Vm, args: Args) -> JsResult {
    if args.count() > 0 {
        log(vm, args)?;
    }
    vm.state::<Console>().indentation += 2;
    Ok(Value::UNDEFINED)
}

fn group_end(vm: &mut Vm, _: Args) -> JsResult {
    let console = vm.state::<Console>();
    console.indentation = console.indentation.saturating_sub(2);
    Ok(Value::UNDEFINED)
}

fn label(vm: &mut Vm, args: Args) -> JsResult<String> {
    args.get(0).defined().map_or(Ok("default".to_owned()), |label| text_of(vm, label))
}

fn count(vm: &mut Vm, args: Args) -> JsResult {
    let label = label(vm, args)?;
    let count = *vm.state::<Console>().counts.entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
    say(vm, Stream::Stdout, format!("{label}: {count}"))
}

fn count_reset(vm: &mut Vm, args: Args) -> JsResult {
    let label = label(vm, args)?;
    vm.state::<Console>().counts.remove(&label);
    Ok(Value::UNDEFINED)
}

fn time(vm: &mut Vm, args: Args) -> JsResult {
    let label = label(vm, args)?;
    if vm.state::<Console>().clocks.contains_key(&label) {
        return say(vm, Stream::Stderr, format!("Warning: the timer '{label}' is already running"));
    }
    vm.state::<Console>().clocks.insert(label, Instant::now());
    Ok(Value::UNDEFINED)
}

fn time_log(vm: &mut Vm, args: Args, stops: bool) -> JsResult {
    let label = label(vm, args)?;
    let clocks = &mut vm.state::<Console>().clocks;
    let Some(start) = (if stops { clocks.remove(&label) } else { clocks.get(&label).copied() }) else {
        return say(vm, Stream::Stderr, format!("Warning: there is no timer '{label}'"));
    };
    let mut text = match milliseconds(start.elapsed()) {
        ms @ ..1000.0 => format!("{label}: {}ms", (ms * 1000.0).round() / 1000.0),
        ms => format!("{label}: {:.3}s", ms / 1000.0),
    };
    for &value in if stops { &[] } else { args.rest(1) } {
        text = format!("{text} {}", format(vm, &[value])?);
    }
    say(vm, Stream::Stdout, text)
}
