//! Runs programs in a worker, each in a fresh engine with the shell's globals, and compares what comes of them.

use std::cell::RefCell;
use std::fmt;
use std::io;
use std::rc::Rc;
use std::time::{Duration, Instant};

use gearbox_builtins::shell::{self, Host, Program, SourceKind};
use gearbox_vm::Event;
use serde::{Deserialize, Serialize};

use super::Variant;
use super::coverage::Coverage;
use crate::text::shorten;
use crate::worker::{Heard, Worker};

/// The subcommand that calls [`serve`].
pub const WORKER_COMMAND: &str = "fuzz-worker";
/// Tells a worker's notes from the program's output.
const NOTE: &str = "\u{1}gearbox\u{1}";
/// Each engine that prints leaves a panic hook behind.
const RUNS_PER_WORKER: u32 = 500;

/// Source text, in a form that can be sent to a worker.
#[derive(Clone, Serialize, Deserialize)]
pub struct Script {
    pub name: String,
    pub text: String,
    #[serde(with = "Kind")]
    pub kind: SourceKind,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "SourceKind")]
enum Kind {
    Script,
    Module,
    CommonJs,
}

impl Script {
    pub(super) fn generated(text: String) -> [Script; 1] {
        [Script { name: "generated.js".into(), text, kind: SourceKind::Script }]
    }
}

#[derive(Serialize, Deserialize)]
enum Note {
    /// Sent as it happens, so that it outlives a crash. Only when compilations are limited.
    Compiled(String),
    CompilerFailed(String),
    Finished(i32, Coverage),
}

#[derive(PartialEq)]
pub(super) enum Ending {
    Status(i32),
    Crashed(String),
    Hung,
}

pub(super) struct Outcome {
    /// Both stdout and stderr.
    pub printed: String,
    pub ending: Ending,
    pub last_compiled: Option<String>,
    compiler_failure: Option<String>,
    pub coverage: Coverage,
}

/// How a run went wrong.
#[derive(Clone)]
pub(super) enum Fault {
    Compiler(String),
    Crash(String),
    Hang,
    Difference(String),
}

impl Fault {
    pub fn is_like(&self, other: &Fault) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Compiler(message) | Fault::Difference(message) => f.write_str(&shorten(message, 400)),
            Fault::Crash(how) => write!(f, "the engine crashed: {}", shorten(how, 400)),
            Fault::Hang => f.write_str("the run did not end in time"),
        }
    }
}

impl Outcome {
    /// What is wrong with this run, whatever it should have printed.
    pub fn breakdown(&self) -> Option<Fault> {
        self.compiler_failure.clone().map(Fault::Compiler).or_else(|| match &self.ending {
            Ending::Status(_) => None,
            Ending::Crashed(status) => {
                let panic = self.printed.lines().skip_while(|line| !line.contains("panicked at")).take(2);
                Some(Fault::Crash(panic.fold(status.clone(), |all, line| format!("{all} {line}"))))
            }
            Ending::Hung => Some(Fault::Hang),
        })
    }

    pub fn fault(&self, right: &Outcome) -> Option<Fault> {
        fn lines(outcome: &Outcome) -> impl Iterator<Item = String> {
            let status = if let Ending::Status(status) = outcome.ending { status } else { -1 };
            let lines = outcome.printed.split_inclusive('\n').map(|line| format!("`{}`", line.trim_end_matches('\n')));
            lines.chain([format!("the end, with status {status}")])
        }
        self.breakdown().or_else(|| {
            let (index, (got, wanted)) = lines(self).zip(lines(right)).enumerate().find(|(_, (a, b))| a != b)?;
            Some(Fault::Difference(format!("line {} of the output is {got}; the interpreter has {wanted}", index + 1)))
        })
    }
}

/// Keeps a worker, and replaces it after a crash or a hang.
pub struct Runner {
    worker: Option<(Worker, u32)>,
    pub(super) timeout: Duration,
}

impl Runner {
    /// A run that takes longer than `timeout` counts as hanging.
    pub fn new(timeout: Duration) -> Runner {
        Runner { worker: None, timeout }
    }

    pub(super) fn run(&mut self, scripts: &[Script], variant: &Variant) -> io::Result<Outcome> {
        let (mut worker, runs) = match self.worker.take().filter(|&(_, runs)| runs < RUNS_PER_WORKER) {
            Some(running) => running,
            None => (Worker::start([WORKER_COMMAND.into()])?, 0),
        };
        worker.send(&serde_json::to_string(&(scripts, variant))?)?;
        let deadline = Instant::now() + self.timeout;
        let (mut printed, mut last_compiled, mut compiler_failure) = (String::new(), None, None);
        let (ending, coverage) = loop {
            let line = match worker.receive(deadline)? {
                Heard::Line(line) => line,
                Heard::Nothing => break (Ending::Hung, Coverage::default()),
                Heard::Exit(status) => {
                    // A script may exit with any status, but not with the one of a panic and its message.
                    let code = status.code().filter(|&code| code != 101 || !printed.contains("panicked at"));
                    break (code.map_or(Ending::Crashed(status.to_string()), Ending::Status), Coverage::default());
                }
            };
            let Some((before, note)) = line.split_once(NOTE) else {
                printed.extend([&line, "\n"]);
                continue;
            };
            printed += before;
            match serde_json::from_str(note)? {
                Note::Compiled(what) => last_compiled = Some(what),
                Note::CompilerFailed(why) => compiler_failure = compiler_failure.or(Some(why)),
                Note::Finished(status, coverage) => {
                    self.worker = Some((worker, runs + 1));
                    break (Ending::Status(status), coverage);
                }
            }
        };
        Ok(Outcome { printed, ending, last_compiled, compiler_failure, coverage })
    }
}

/// The worker's side: runs what stdin asks for, until that is closed.
pub fn serve() -> Result<(), String> {
    for line in io::stdin().lines().map_while(Result::ok) {
        let (scripts, variant): (Vec<Script>, Variant) =
            serde_json::from_str(&line).map_err(|error| error.to_string())?;
        let coverage = Rc::new(RefCell::new(Coverage::default()));
        let status = variant.setup()?.start()?.enter(|vm| {
            let (coverage, is_bisecting) = (coverage.clone(), vm.options.count("bisect.compilations") != 0);
            vm.listen(move |_, event| {
                coverage.borrow_mut().record(event);
                narrate(event, is_bisecting);
            });
            shell::install(vm, Host::default());
            let programs = scripts.into_iter().map(|Script { name, text, kind }| Program { name, text, kind });
            let status = shell::run(vm, programs.collect());
            shell::flush(vm);
            status
        });
        send(&Note::Finished(status, coverage.take()));
    }
    Ok(())
}

fn narrate(event: &Event, is_bisecting: bool) {
    let describe = |function: &str, tier: &str| match function {
        "" => format!("an anonymous function or a script in {tier}"),
        _ => format!("`{function}` in {tier}"),
    };
    match event {
        Event::Compilation { function, tier, osr, .. } if is_bisecting => {
            send(&Note::Compiled(describe(function, tier) + if *osr { ", entered at a loop" } else { "" }));
        }
        Event::Failure { function, tier, message } => {
            send(&Note::Compiled(describe(function, tier)));
            send(&Note::CompilerFailed(format!("compiling {} failed: {message}", describe(function, tier))));
        }
        _ => {}
    }
}

fn send(note: &Note) {
    println!("{NOTE}{}", serde_json::to_string(note).expect("it is plain data"));
}
