//! Spreads tests over worker processes, so that a crash or a hang costs only the test that caused it.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use gearbox::worker::{Heard, Worker};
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
        let (mut worker, mut verdicts) = (start_worker()?, Vec::new());
        while let Some(name) = names.get(next.fetch_add(1, Ordering::Relaxed)) {
            let verdict = judge(&mut worker, name, timeout)?;
            if matches!(verdict, Verdict::Broke(_)) {
                worker = start_worker()?;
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
fn start_worker() -> io::Result<Worker> {
    Worker::start(std::iter::once("--worker".into()).chain(std::env::args_os().skip(1)))
}

fn judge(worker: &mut Worker, name: &str, timeout: Duration) -> io::Result<Verdict> {
    worker.send(name)?;
    let (deadline, mut last_words) = (Instant::now() + timeout, Vec::new());
    loop {
        match worker.receive(deadline)? {
            Heard::Line(line) => match serde_json::from_str(&line) {
                Ok(verdict) => return Ok(verdict),
                Err(_) => last_words.extend((!line.is_empty() && last_words.len() < 3).then_some(line)),
            },
            Heard::Nothing => return Ok(Verdict::Broke(format!("hung for {timeout:?}"))),
            Heard::Exit(status) => return Ok(Verdict::Broke(format!("crashed ({status}) {}", last_words.join(" ")))),
        }
    }
}
