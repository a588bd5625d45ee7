//! Measures one workload under one variant.

use super::process::{self, Finished};
use super::{engines, protocol};
use crate::config::{Engine, Source, Variant, Workload};
use crate::samples::{FORMAT, Fault, Run, Stats};
use crate::text::{self, about};
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, UNIX_EPOCH};
use tempfile::TempDir;

/// A workload and a variant, with their scripts written out to a scratch folder.
pub struct Runner<'a> {
    workload: &'a Workload,
    variant: &'a Variant,
    limit: Duration,
    scratch: TempDir,
    scripts: Vec<PathBuf>,
}

impl<'a> Runner<'a> {
    pub fn new(workload: &'a Workload, variant: &'a Variant, limit_s: f64, parent: &Path) -> Result<Self, String> {
        let scratch = tempfile::tempdir_in(parent).map_err(about(parent))?;
        let write = |name: &str, bytes: &[u8]| {
            let path = scratch.path().join(format!("{name}.js"));
            std::fs::write(&path, bytes).map_err(about(&path)).map(|()| path.clone())
        };
        let prologue = protocol::prologue(workload);
        let scripts = if variant.engine == Engine::Command && !variant.flags.iter().any(|flag| flag == engines::FILES) {
            let texts: Vec<Vec<u8>> = workload.sources.iter().map(Source::read).collect::<Result<_, _>>()?;
            let all = [prologue.into_bytes(), texts.join(&b"\n;\n"[..]), protocol::EPILOGUE.into()];
            vec![write("joined", &all.join(&b"\n;\n"[..]))?]
        } else {
            let mut scripts = vec![write("driver", prologue.as_bytes())?];
            for source in &workload.sources {
                scripts.push(match source {
                    Source::File(path) => path.clone(),
                    Source::Embedded(name, text) => write(name, text.as_bytes())?,
                });
            }
            scripts.push(write("measure", protocol::EPILOGUE.as_bytes())?);
            scripts
        };
        Ok(Runner { workload, variant, limit: Duration::from_secs_f64(limit_s), scratch, scripts })
    }

    /// A run that starts now, and has no results yet.
    pub fn blank_run(&self, round: usize) -> Run {
        let (workload, variant) = (self.workload.name.clone(), self.variant.name.clone());
        let started_us = UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
        Run { format: FORMAT, workload, variant, round, started_us, ..Run::default() }
    }

    /// A failure of the workload is part of the run. An error is the harness's, and nothing should be stored.
    pub fn measure(&self, round: usize, replay: Option<&Path>) -> Result<Run, String> {
        let mut run = self.blank_run(round);
        let stats = self.scratch.path().join("stats.json");
        let is_gearbox = self.variant.engine == Engine::Gearbox;
        let mut extra = if is_gearbox { vec!["--stats".into(), stats.clone().into()] } else { Vec::new() };
        extra.extend(replay.into_iter().flat_map(|path| ["--replay-tiers".into(), path.into()]));

        let start = Instant::now();
        let finished = self.launch("run", &extra)?;
        run.wall_ns = start.elapsed().as_nanos() as u64;
        let Some(finished) = finished else {
            return Ok(Run { failure: Some(self.timeout()), ..run });
        };
        run.peak_bytes = finished.peak_bytes;
        run.failure = self.complaint(&finished)?;
        run.counters = finished.counters;
        run.output = finished.transcript.output.finish();
        run.parts = finished.transcript.parts;
        if let (None, Some((began_ns, convention)), Some(first)) =
            (&run.failure, finished.transcript.done, run.parts.first())
        {
            (run.load_ns, run.convention) = (first.start_ns.saturating_sub(began_ns), convention);
            if is_gearbox {
                run.stats = Some(
                    serde_json::from_slice(&std::fs::read(&stats).map_err(about(&stats))?).map_err(about(&stats))?,
                );
            }
        }
        Ok(run)
    }

    /// A peer's compilations, from a process of their own, because tracing disturbs the times.
    pub fn trace(&self) -> Result<Option<Stats>, String> {
        let (engine, folder) = (self.variant.engine, self.scratch.path());
        let Some(arguments) = engines::trace_arguments(engine, folder) else { return Ok(None) };
        let succeeded = self.launch("run", &arguments)?.is_some_and(|finished| finished.status.success());
        succeeded.then(|| engines::read_trace(engine, folder, &self.stderr())).transpose().map_err(about(folder))
    }

    /// Records the tiering decisions of a process that is not timed. Gives its failure, if any, and then writes no file.
    pub fn record(&self, decisions: &Path) -> Result<Option<Fault>, String> {
        let recorded = self.scratch.path().join("decisions.jsonl");
        let fault = match self.launch("run", &["--record-tiers".into(), recorded.clone().into()])? {
            Some(finished) => self.complaint(&finished)?,
            None => Some(self.timeout()),
        };
        if fault.is_none() {
            let folder = decisions.parent().unwrap_or(decisions);
            std::fs::create_dir_all(folder)
                .and_then(|()| std::fs::rename(recorded, decisions))
                .map_err(about(decisions))?;
        }
        Ok(fault)
    }

    /// What `gearbox inspect` shows with these arguments, or why it shows nothing. Files appear without their folders.
    pub fn inspect(&self, arguments: &[String]) -> Result<String, String> {
        let view = self.scratch.path().join("view.txt");
        let extra: Vec<OsString> =
            arguments.iter().map(Into::into).chain(["--out".into(), view.clone().into()]).collect();
        let text = match self.launch("inspect", &extra)? {
            Some(finished) if finished.status.success() => std::fs::read_to_string(&view).map_err(about(&view))?,
            Some(finished) => {
                let stderr = std::fs::read(self.stderr()).map_err(about(&self.stderr()))?;
                format!(
                    "{}: {}",
                    finished.status,
                    String::from_utf8_lossy(&stderr).trim().lines().last().unwrap_or_default()
                )
            }
            None => self.timeout().message,
        };
        let folders = self.scripts.iter().filter_map(|script| script.parent());
        Ok(folders.fold(text, |text, folder| text.replace(&*folder.join("").to_string_lossy(), "")))
    }

    fn timeout(&self) -> Fault {
        Fault { timed_out: true, message: format!("killed at the time limit of {} s", self.limit.as_secs_f64()) }
    }

    fn stderr(&self) -> PathBuf {
        self.scratch.path().join("stderr.txt")
    }

    /// The workload runs in the folder of its last file, where `load` and `read` find its other files.
    fn launch(&self, subcommand: &str, extra: &[OsString]) -> Result<Option<Finished>, String> {
        let folder = match self.workload.sources.last() {
            Some(Source::File(path)) => path.parent(),
            _ => None,
        };
        let mut command = engines::command(self.variant, subcommand, extra, &self.scripts);
        command.current_dir(folder.unwrap_or(self.scratch.path()));
        process::run(&mut command, &self.stderr(), self.limit).map_err(about(&self.variant.executable))
    }

    /// What went wrong in a process, if anything.
    fn complaint(&self, Finished { status, transcript, .. }: &Finished) -> Result<Option<Fault>, String> {
        let mut stderr = Vec::new();
        let path = self.stderr();
        std::fs::File::open(&path)
            .and_then(|file| file.take(1 << 16).read_to_end(&mut stderr))
            .map_err(about(&path))?;
        let stderr = String::from_utf8_lossy(&stderr).replace(&format!("{}/", self.scratch.path().display()), "");
        if was_interrupted(status) || (!status.success() && stderr.contains("No space left on device")) {
            return Err(format!("{} was interrupted ({status}) {}", self.workload.name, stderr.trim()));
        }
        let headline = match &transcript.threw {
            _ if !status.success() => status.to_string(),
            Some(error) => format!("a promise was rejected with {error}"),
            None if transcript.done.is_none() => "the process ended before the measurement did".to_owned(),
            None if transcript.parts.is_empty() => "the suite has no benchmarks".to_owned(),
            None => return Ok(None),
        };
        let mut lines: Vec<String> = stderr.trim().lines().take(12).map(|line| text::shorten(line, 300)).collect();
        if lines.is_empty() {
            lines.clone_from(&transcript.tail);
        }
        lines.insert(0, headline);
        Ok(Some(Fault { timed_out: false, message: lines.join("\n") }))
    }
}

/// Ctrl-C and a job scheduler signal the child as well as the harness; that is not the workload's fault.
#[cfg(unix)]
fn was_interrupted(status: &std::process::ExitStatus) -> bool {
    const HANG_UP_INTERRUPT_TERMINATE: [i32; 3] = [1, 2, 15];
    std::os::unix::process::ExitStatusExt::signal(status)
        .is_some_and(|signal| HANG_UP_INTERRUPT_TERMINATE.contains(&signal))
}

#[cfg(not(unix))]
fn was_interrupted(_: &std::process::ExitStatus) -> bool {
    false
}
