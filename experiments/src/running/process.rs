//! Runs one process under a time limit.

use super::counters::Counters;
use super::protocol::Transcript;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use wait4::Wait4;

/// A process that ended by itself.
pub struct Finished {
    pub status: ExitStatus,
    pub peak_bytes: u64,
    pub counters: BTreeMap<String, u64>,
    pub transcript: Transcript,
}

/// Returns nothing if the process was killed at the limit. Sleeps while it runs, so as not to disturb it.
pub fn run(command: &mut Command, stderr: &Path, limit: Duration) -> io::Result<Option<Finished>> {
    let counters = Counters::open();
    let deadline = Instant::now() + limit;
    let (stdout, stdout_writer) = io::pipe()?;
    let mut child = command.stdin(Stdio::null()).stdout(stdout_writer).stderr(File::create(stderr)?).spawn()?;
    // The command holds the pipe's writing end, and the reader sees no end of input until it lets go.
    command.stdout(Stdio::null());
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(Transcript::read(BufReader::new(stdout))).is_ok());
    if let Ok(transcript) = receiver.recv_timeout(limit) {
        while Instant::now() < deadline {
            if let Some(usage) = child.try_wait4()? {
                let (peak_bytes, counters) = (usage.rusage.maxrss, counters.read());
                return Ok(Some(Finished { status: usage.status, peak_bytes, counters, transcript }));
            }
            std::thread::sleep(Duration::from_micros(200));
        }
    }
    child.kill()?;
    child.wait()?;
    Ok(None)
}
