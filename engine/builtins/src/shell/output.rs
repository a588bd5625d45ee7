//! The program's output. Unless a person is watching, stdout is written in large pieces.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::sync::{Arc, Mutex, PoisonError};

use gearbox_vm::{Vm, trace_fields};

/// Where text goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

struct Output {
    /// Shared with the panic hook.
    stdout: Arc<Mutex<BufWriter<Stdout>>>,
    is_terminal: bool,
    is_diverted: bool,
}

trace_fields!(Output {});

impl Default for Output {
    fn default() -> Output {
        let stdout = Arc::new(Mutex::new(BufWriter::new(io::stdout())));
        // What a program printed before the engine failed is the best clue to why.
        let (unwritten, report) = (Arc::downgrade(&stdout), std::panic::take_hook());
        std::panic::set_hook(Box::new(move |panic| {
            let _ = unwritten.upgrade().map(|stdout| stdout.try_lock().map(|mut stdout| stdout.flush()).is_ok());
            report(panic);
        }));
        Output { stdout, is_terminal: io::stdout().is_terminal(), is_diverted: false }
    }
}

/// Sends all that the program prints to stderr from now on, and so leaves stdout to the host.
pub fn divert_stdout(vm: &mut Vm) {
    vm.state::<Output>().is_diverted = true;
}

/// Writes to a stream, in order with the other one. If that cannot be done, the process ends.
pub fn write(vm: &mut Vm, stream: Stream, bytes: &[u8]) {
    if stream == Stream::Stderr || vm.state::<Output>().is_diverted {
        flush(vm);
        // There is nowhere left to complain.
        let _ = io::stderr().write_all(bytes);
    } else if let Err(error) = write_stdout(vm, bytes, false) {
        give_up(vm, &error);
    }
}

/// Writes out what is buffered. If that cannot be done, the process ends.
pub fn flush(vm: &mut Vm) {
    if let Err(error) = write_stdout(vm, &[], true) {
        give_up(vm, &error);
    }
}

fn write_stdout(vm: &mut Vm, bytes: &[u8], at_once: bool) -> io::Result<()> {
    let output = vm.state::<Output>();
    let mut stdout = output.stdout.lock().unwrap_or_else(PoisonError::into_inner);
    stdout.write_all(bytes)?;
    if at_once || output.is_terminal { stdout.flush() } else { Ok(()) }
}

/// A reader that has seen enough, such as `head`, is no failure.
fn give_up(vm: &mut Vm, error: &io::Error) -> ! {
    let has_failed = error.kind() != ErrorKind::BrokenPipe;
    if has_failed {
        let _ = writeln!(io::stderr(), "cannot write to stdout: {error}");
    }
    super::process::end(vm, has_failed.into())
}
