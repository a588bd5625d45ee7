//! What an entry at the prompt means.

use gearbox_bytecode::{Source, SyntaxError};
use gearbox_frontend::compile_script;
use gearbox_vm::{JsResult, Value, Vm, trace_fields};

use super::inspect::inspect;
use super::program::{finish_task, run_timer, wait_for};
use super::{Stream, write};

const NAME: &str = "<repl>";

/// What may be put around an entry, in the order of preference.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// `{ a: 1 }` is an object rather than a block.
    Object,
    Script,
    /// An expression with `await`.
    Awaited,
}

impl Reading {
    fn source(self, entry: &str) -> std::sync::Arc<Source> {
        match self {
            Reading::Object => Source::wrapped(NAME, "(", entry, "\n)"),
            Reading::Script => Source::new(NAME, entry),
            Reading::Awaited => Source::wrapped(NAME, "(async () => (", entry.trim_end_matches([';', ' ']), "\n))()"),
        }
    }

    /// The first reading that parses, or else what is wrong with the entry as a script.
    fn of(entry: &str) -> Result<Reading, SyntaxError> {
        let parse = |reading: Reading| compile_script(reading.source(entry)).map(|_| reading);
        let object = entry.trim_start().starts_with('{').then(|| parse(Reading::Object).ok()).flatten();
        object.map_or_else(|| parse(Reading::Script), Ok).or_else(|error| parse(Reading::Awaited).map_err(|_| error))
    }
}

/// Whether the entry is wrong only because it has not ended yet.
pub fn is_unfinished(entry: &str) -> bool {
    let runs_out = |head: &str| {
        compile_script(Source::new(NAME, [head, entry].concat())).is_err_and(|error| {
            let rest = error.source.text.get(error.offset as usize..).unwrap_or_default();
            let is_open =
                error.message.starts_with("Unterminated") && (rest.starts_with(['`', '}']) || rest.starts_with("/*"));
            is_open || rest.trim().is_empty()
        })
    };
    Reading::of(entry).is_err() && (runs_out("") || (entry.trim_start().starts_with('{') && runs_out("(")))
}

/// Runs an entry and prints its value, which `_` then holds, or what went wrong.
pub fn evaluate(vm: &mut Vm, entry: &str) {
    let reading = Reading::of(entry).unwrap_or(Reading::Script);
    let result = match gearbox_runtime::run_script(vm, reading.source(entry)) {
        Ok(promise) if reading == Reading::Awaited => {
            wait_for(vm, promise.downcast().expect("the function is async"), NAME)
        }
        result => finish_task(vm, result),
    };
    let shown = result.and_then(|value| {
        let text = remember(vm, value).and_then(|()| inspect(vm, value));
        finish_task(vm, text)
    });
    match shown {
        Ok(text) => write(vm, Stream::Stdout, (text + "\n").as_bytes()),
        Err(report) => write(vm, Stream::Stderr, report.as_bytes()),
    }
    run_due_timers(vm);
}

#[derive(Default)]
struct LastValue(Value);

trace_fields!(LastValue { 0 });

/// Sets `_`, unless the user has given it a meaning.
fn remember(vm: &mut Vm, value: Value) -> JsResult<()> {
    let global = vm.global();
    if global.get(vm, "_")? == vm.state::<LastValue>().0 {
        global.set(vm, "_", value)?;
        vm.state::<LastValue>().0 = value;
    }
    Ok(())
}

/// Timers run between entries.
pub fn run_due_timers(vm: &mut Vm) {
    let now = std::time::Instant::now();
    loop {
        match run_timer(vm, Some(now)) {
            Ok(true) => {}
            Ok(false) => return,
            Err(report) => write(vm, Stream::Stderr, report.as_bytes()),
        }
    }
}
