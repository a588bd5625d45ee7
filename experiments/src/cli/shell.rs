//! Starts an engine for a command that runs JavaScript, with all that is to be written when it ends.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use gearbox_builtins::shell::{self, AtExit, Host};
use gearbox_vm::Vm;

use super::Failure;
use crate::engine::{DecisionArgs, EngineArgs, Recorder, install_global};
use crate::inspect::{ExportArgs, Inspector};

/// The options of every command that runs a shell.
#[derive(clap::Args)]
pub struct ShellArgs {
    #[command(flatten)]
    pub engine: EngineArgs,
    /// Writes what the engine did, as JSON, at exit
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    decisions: DecisionArgs,
    #[command(flatten)]
    exports: ExportArgs,
}

impl ShellArgs {
    /// Starts an engine with the shell's globals, and ends the process with the status that `work` gives.
    pub fn run(self, host: Host, work: impl FnOnce(&mut Vm) -> i32) -> Result<(), Failure> {
        self.run_inspected(host, None, work)
    }

    pub fn run_inspected(
        mut self,
        host: Host,
        inspector: Option<Inspector>,
        work: impl FnOnce(&mut Vm) -> i32,
    ) -> Result<(), Failure> {
        // The default rate is low enough for timed runs. These are not timed, and a later --set overrides it.
        if inspector.is_some() || self.exports.needs_stacks() {
            self.engine.set.insert(0, ("profile.hz".into(), "997".into()));
        }
        let setup = self.engine.setup().map_err(Failure::Usage)?;
        let recorder = self.stats.as_deref().map(Recorder::create).transpose().map_err(Failure::Usage)?;
        let exports = self.exports.create(inspector.is_some()).map_err(Failure::Usage)?;
        let (policy, decisions) = self.decisions.apply(setup.policy(), setup.tiers()).map_err(Failure::Usage)?;
        setup.start_with(policy).map_err(Failure::Failed)?.enter(|vm| {
            recorder.iter().for_each(|recorder| recorder.listen(vm));
            exports.listen(vm);
            let inspection = inspector.map(|inspector| inspector.start(vm));
            if recorder.is_some() || inspection.is_some() || self.exports.needs_stacks() {
                start_profile(vm, self.exports.needs_stacks());
            }
            let at_exit: AtExit = Box::new(|vm| {
                let profile = vm.finish_profile();
                let inspected = inspection.map_or(Ok(()), |finish| finish(vm, profile.as_ref()));
                let exported = exports.finish(vm, profile.as_ref());
                let recorded = recorder.map_or(Ok(()), |recorder| recorder.finish(profile));
                inspected.and(exported).and(recorded).and(decisions.finish())
            });
            shell::install(vm, Host { at_exit: Some(at_exit), ..host });
            install_global(vm);
            let status = work(vm);
            shell::exit(vm, status)
        })
    }
}

fn start_profile(vm: &mut Vm, with_stacks: bool) {
    let interval = Duration::from_secs(1).checked_div(vm.options.count("profile.hz"));
    match interval.map(|interval| vm.start_profile(interval, with_stacks)) {
        Some(Err(error)) if error.kind() != ErrorKind::Unsupported => eprintln!("warning: cannot profile: {error}"),
        _ => {}
    }
}
