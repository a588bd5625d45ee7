//! `gearbox repl`

use std::io::IsTerminal;
use std::path::PathBuf;

use gearbox_builtins::shell::{self, Host, Stream};
use gearbox_vm::Vm;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::Failure;
use super::shell::ShellArgs;

#[derive(clap::Args)]
pub struct Args {
    /// Where the history is kept [default: ~/.gearbox_history]
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
    #[command(flatten)]
    shell: ShellArgs,
}

/// Returns only if the engine could not be started.
pub fn execute(args: Args) -> Result<(), Failure> {
    let is_interactive = std::io::stdin().is_terminal();
    let usual = std::env::home_dir().filter(|_| is_interactive).map(|home| home.join(".gearbox_history"));
    let editor = DefaultEditor::new().map_err(|error| Failure::Failed(format!("cannot use the terminal: {error}")))?;
    let mut prompt = Prompt { editor, history: args.history.or(usual) };
    if let Some(history) = prompt.history.clone().filter(|history| history.exists()) {
        let loaded = prompt.editor.load_history(&history);
        loaded.map_err(|error| Failure::Usage(format!("cannot read {}: {error}", history.display())))?;
    }
    args.shell.run(Host::default(), |vm| match prompt.serve(vm) {
        // Piped input is a program, whose timers are waited for. A person who leaves wants to be gone.
        Ok(()) if !is_interactive => shell::run(vm, Vec::new()),
        Ok(()) => 0,
        Err(error) => {
            shell::write(vm, Stream::Stderr, format!("cannot read the input: {error}\n").as_bytes());
            1
        }
    })
}

struct Prompt {
    editor: DefaultEditor,
    history: Option<PathBuf>,
}

impl Prompt {
    fn serve(&mut self, vm: &mut Vm) -> rustyline::Result<()> {
        let mut entry = String::new();
        loop {
            shell::flush(vm);
            match self.editor.readline(if entry.is_empty() { "> " } else { "... " }) {
                Ok(line) if entry.is_empty() && line.trim() == ".exit" => return Ok(()),
                Ok(line) if entry.is_empty() && line.trim().is_empty() => shell::repl::run_due_timers(vm),
                Ok(line) => {
                    entry += &line;
                    if shell::repl::is_unfinished(&entry) {
                        entry.push('\n');
                    } else {
                        self.remember(vm, &entry)?;
                        shell::repl::evaluate(vm, &std::mem::take(&mut entry));
                    }
                }
                Err(ReadlineError::Interrupted) => entry.clear(),
                Err(ReadlineError::Eof) if entry.is_empty() => return Ok(()),
                Err(ReadlineError::Eof) => shell::repl::evaluate(vm, &std::mem::take(&mut entry)),
                Err(error) => return Err(error),
            }
        }
    }

    /// Saves at once, because the entry may end the process.
    fn remember(&mut self, vm: &mut Vm, entry: &str) -> rustyline::Result<()> {
        self.editor.add_history_entry(entry)?;
        if let Some(history) = &self.history
            && let Err(error) = self.editor.append_history(history)
        {
            let warning = format!("cannot keep the history in {}: {error}\n", history.display());
            shell::write(vm, Stream::Stderr, warning.as_bytes());
            self.history = None;
        }
        Ok(())
    }
}
