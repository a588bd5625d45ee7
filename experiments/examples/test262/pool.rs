//! Spreads tests over worker processes, so that a crash or a hang costs only the test that caused it.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};

#[derive(PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    Passed,
    LeftOut,
    Failed(String),
    /// It crashed or hung, or a compiler failed on it. That is never a known failure.
    Broke(String),
}

pub fn run(names: &[String], jobs: usize, timeout: Duration) -> Result<BTreeMap<&str, Verdict>, String> {
    let (next, progress) = (AtomicUsize::new(0), ProgressBar::new(names.len() as u64));
    let work = || -> io::Result<Vec<(&str, Verdict)>> {
        let (mut worker, mut verdicts) = (Worker::start()?, Vec::new());
        while let Some(name) = names.get(next.fetch_add(1, Ordering::Relaxed)) {
            let verdict = worker.judge(name, timeout)?;
            if matches!(verdict, Verdict::Broke(_)) {
                worker = Worker::start()?;
            }
            verdicts.push((name.as_str(), verdict));
            progress.inc(1);
        }
        Ok(verdicts)
    };
    let shares: io::Result<Vec<_>> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
        threads.into_iter().map(|thread| thread.join().expect("it only waits for a worker")).collect()
    });
    progress.finish_and_clear();
    Ok(shares.map_err(|error| format!("cannot run a worker: {error}"))?.into_iter().flatten().collect())
}

/// This program again. It reads a test's name from a line, and answers with a verdict on a line.
struct Worker {
    process: Child,
    /// From its stdout and stderr.
    lines: Receiver<String>,
}

impl Worker {
    fn start() -> io::Result<Worker> {
        let ((reader, writer), (sender, lines)) = (io::pipe()?, channel());
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("--worker").args(std::env::args_os().skip(1));
        let process = command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Worker { process, lines })
    }

    fn judge(&mut self, name: &str, timeout: Duration) -> io::Result<Verdict> {
        self.process.stdin.as_ref().expect("it is piped").write_all(format!("{name}\n").as_bytes())?;
        let mut last_words = Vec::new();
        loop {
            match self.lines.recv_timeout(timeout) {
                Ok(line) => match serde_json::from_str(&line) {
                    Ok(verdict) => return Ok(verdict),
                    Err(_) => last_words.extend((!line.is_empty() && last_words.len() < 3).then_some(line)),
                },
                Err(RecvTimeoutError::Timeout) => return Ok(Verdict::Broke(format!("hung for {timeout:?}"))),
                Err(RecvTimeoutError::Disconnected) => {
                    return Ok(Verdict::Broke(format!("crashed ({}) {}", self.process.wait()?, last_words.join(" "))));
                }
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
