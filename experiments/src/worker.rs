//! This program again, as a process that takes work line by line. A crash or a hang then costs only one piece of work.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Instant;

/// Dropping it ends the process.
pub struct Worker {
    process: Child,
    lines: Receiver<String>,
}

pub enum Heard {
    /// From stdout or stderr.
    Line(String),
    /// The deadline has passed.
    Nothing,
    Exit(ExitStatus),
}

impl Worker {
    pub fn start(arguments: impl IntoIterator<Item = OsString>) -> io::Result<Worker> {
        let ((reader, writer), (sender, lines)) = (io::pipe()?, sync_channel(1024));
        let mut command = Command::new(std::env::current_exe()?);
        let process =
            command.args(arguments).stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        std::thread::spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        Ok(Worker { process, lines })
    }

    pub fn send(&mut self, line: &str) -> io::Result<()> {
        self.process.stdin.as_ref().expect("it is piped").write_all(format!("{line}\n").as_bytes())
    }

    pub fn receive(&mut self, deadline: Instant) -> io::Result<Heard> {
        let Some(patience) = deadline.checked_duration_since(Instant::now()) else { return Ok(Heard::Nothing) };
        Ok(match self.lines.recv_timeout(patience) {
            Ok(line) => Heard::Line(line),
            Err(RecvTimeoutError::Timeout) => Heard::Nothing,
            Err(RecvTimeoutError::Disconnected) => Heard::Exit(self.process.wait()?),
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
