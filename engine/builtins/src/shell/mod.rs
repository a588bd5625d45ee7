//! The globals that scripts expect of a shell, and how a program is run to its end.

mod commonjs;
mod console;
mod files;
mod inspect;
mod node;
mod output;
mod packages;
mod process;
mod program;
pub mod repl;
mod report;
mod table;
mod timers;

use gearbox_vm::{Collection, Value, Vm};

pub use output::{Stream, divert_stdout, flush, write};
pub use process::{AtExit, exit};
pub use program::{Program, SourceKind, run};
pub use report::report;
pub(crate) use timers::{call_later, cancel_call};

/// What a shell is told about its process.
#[derive(Default)]
pub struct Host {
    /// The main script's path, for `process.argv`.
    pub script: Option<String>,
    /// What the user passes to the program.
    pub arguments: Vec<String>,
    /// Runs on every way out of the process.
    pub at_exit: Option<AtExit>,
}

/// Adds the shell's globals to the standard library's. All are configurable, so a script may declare the same names.
pub fn install(vm: &mut Vm, host: Host) {
    console::install(vm);
    files::install(vm);
    timers::install(vm);
    commonjs::install(vm);
    let process = process::install(vm, host);
    node::install(vm, process);
    vm.define(vm.global()).method("gc", 0, |vm, _| {
        vm.collect(Collection::Major);
        Ok(Value::UNDEFINED)
    });
}
