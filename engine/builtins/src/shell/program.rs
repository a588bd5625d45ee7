//! Runs programs to their end: their own code, then jobs and timers until none is left.

use std::io::Read;
use std::path::Path;
use std::time::Instant;

use gearbox_bytecode::Source;
use gearbox_runtime::promise::{Outcome, Promise};
use gearbox_vm::{Throw, Value, Vm};

use super::{Stream, commonjs, files, process, report, timers, write};

/// How source text is run.
#[derive(Clone, Copy)]
pub enum SourceKind {
    /// In the global scope.
    Script,
    /// As an ES module.
    Module,
    /// Inside a function, as Node does.
    CommonJs,
}

/// Source text that is ready to run.
pub struct Program {
    /// Its path, or a description such as `<stdin>`.
    pub name: String,
    pub text: String,
    pub kind: SourceKind,
}

impl Program {
    /// Reads a file or, for `-`, stdin. The error is for the user.
    pub fn read(path: &Path, kind: SourceKind) -> Result<Program, String> {
        if path != "-" {
            return Ok(Program { name: path.display().to_string(), text: files::read_text(path)?, kind });
        }
        let (name, mut bytes) = ("<stdin>", Vec::new());
        std::io::stdin().read_to_end(&mut bytes).map_err(|error| files::unreadable(name.as_ref(), error))?;
        Ok(Program { name: name.into(), text: files::decode(bytes, name.as_ref())?, kind })
    }
}

/// Runs the programs in order, and then all that they have left to do. Reports a failure, and gives the exit status.
pub fn run(vm: &mut Vm, programs: Vec<Program>) -> i32 {
    let result = programs.into_iter().try_for_each(|program| start(vm, program)).and_then(|()| {
        while run_timer(vm, None)? {}
        process::announce_exit(vm).map_err(|throw| report::uncaught(vm, throw))
    });
    result.unwrap_or_else(|report| {
        write(vm, Stream::Stderr, report.as_bytes());
        1
    })
}

fn start(vm: &mut Vm, Program { name, text, kind }: Program) -> Result<(), String> {
    let started = match kind {
        SourceKind::Script => gearbox_runtime::run_script(vm, Source::new(name, text)).map(drop),
        SourceKind::CommonJs => commonjs::run(vm, &commonjs::full_path(&name), &text).map(drop),
        SourceKind::Module => match gearbox_runtime::run_module(vm, Source::new(&name, text)) {
            Ok(evaluated) => return wait_for(vm, evaluated, &name).map(drop),
            Err(throw) => Err(throw),
        },
    };
    finish_task(vm, started)
}

/// Runs jobs and timers until the promise of the code called `name` is settled. The error is a report for the user.
pub(super) fn wait_for(vm: &mut Vm, promise: Promise, name: &str) -> Result<Value, String> {
    promise.write(vm).mark_handled();
    let mut has_run = finish_task(vm, Ok(())).map(|()| true);
    loop {
        match promise.outcome() {
            Some(Outcome::Rejected(reason)) => return Err(report::report(vm, "Uncaught", reason)),
            _ if has_run.is_err() => return has_run.map(Value::from),
            Some(Outcome::Fulfilled(value)) => return Ok(value),
            None if has_run == Ok(false) => return Err(format!("{name}: a top-level await can never finish\n")),
            None => has_run = run_timer(vm, None),
        }
    }
}

/// Runs [`timers::run_next`] as a task. The error is a report for the user.
pub(super) fn run_timer(vm: &mut Vm, due_by: Option<Instant>) -> Result<bool, String> {
    let has_run = timers::run_next(vm, due_by);
    finish_task(vm, has_run)
}

/// What follows a script or a timer that had this result: its jobs run, and then no rejection may be left unhandled.
/// The error is a report for the user.
pub(super) fn finish_task<T>(vm: &mut Vm, result: Result<T, Throw>) -> Result<T, String> {
    let result = result.and_then(|value| process::run_ticks_and_jobs(vm).map(|()| value));
    let value = result.map_err(|throw| report::uncaught(vm, throw))?;
    match gearbox_runtime::take_unhandled_rejection(vm) {
        Some(reason) => Err(report::report(vm, "Unhandled promise rejection:", reason)),
        None => Ok(value),
    }
}
