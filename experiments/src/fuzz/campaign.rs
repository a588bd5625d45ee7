//! A fuzzing run: generates programs, compares variants with the interpreter, and saves what fails.

use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use fastrand::Rng;
use indicatif::ProgressBar;

use super::coverage::{Coverage, Tally};
use super::runner::{Ending, Fault};
use super::{Generator, Runner, Script, Variant, shrink::shrink};
use crate::text::{about, count, duration};

/// What to fuzz, and for how long.
pub struct Campaign {
    /// One for each program.
    pub seeds: Range<u64>,
    /// Stands in for every generated program, so that the seeds choose only variants.
    pub program: Option<String>,
    pub time_limit: Option<Duration>,
    pub max_failures: usize,
    pub jobs: usize,
    /// The tiers to choose from, and the settings that every variant has.
    pub fixed: Variant,
    pub variants: u32,
    pub timeout: Duration,
    pub shrink_time: Duration,
    pub folder: PathBuf,
}

#[derive(Default)]
struct Progress {
    seeds: Range<u64>,
    programs: usize,
    /// Seeds whose programs the interpreter did not finish, or ended with an uncaught exception.
    unfit: Vec<String>,
    failures: usize,
    tally: Tally,
}

enum Verdict {
    Agreed,
    Unfit,
    Failed(Variant, Fault),
}

impl Campaign {
    /// Prints each failure as it is found. Gives a summary, and how many programs failed.
    pub fn run(&self) -> Result<(String, usize), String> {
        let (start, generator) = (Instant::now(), Generator::default());
        let shared = Mutex::new(Progress { seeds: self.seeds.clone(), ..Progress::default() });
        let progress = || shared.lock().expect("no job panics");
        let bar = if self.time_limit.is_some() {
            ProgressBar::new_spinner()
        } else {
            ProgressBar::new(self.seeds.end - self.seeds.start)
        };
        let next_seed = || {
            let mut progress = progress();
            bar.set_message(count(progress.programs, "program"));
            let has_time = self.time_limit.is_none_or(|limit| start.elapsed() < limit);
            progress.seeds.next().filter(|_| has_time && progress.failures < self.max_failures)
        };
        let job = || -> Result<(), String> {
            let mut runner = Runner::new(self.timeout);
            while let Some(seed) = next_seed() {
                let program = self.program.clone().unwrap_or_else(|| generator.program(seed));
                let mut coverage = Coverage::default();
                let verdict = self.judge(&mut runner, seed, &program, &mut coverage);
                progress().programs += 1;
                progress().tally.add(coverage);
                match verdict.map_err(|error| format!("cannot run a worker: {error}"))? {
                    Verdict::Agreed => {}
                    Verdict::Unfit => progress().unfit.push(seed.to_string()),
                    Verdict::Failed(variant, fault) => {
                        progress().failures += 1;
                        let report = self.save(seed, &program, variant, fault)?;
                        bar.suspend(|| eprintln!("{report}"));
                    }
                }
                bar.inc(1);
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let jobs: Vec<_> = (0..self.jobs).map(|_| scope.spawn(job)).collect();
            jobs.into_iter().try_for_each(|job| job.join().expect("no job panics"))
        })?;
        bar.finish_and_clear();
        let progress = progress();
        Ok((self.summary(&progress, start.elapsed()), progress.failures))
    }

    fn judge(&self, runner: &mut Runner, seed: u64, program: &str, coverage: &mut Coverage) -> io::Result<Verdict> {
        let (scripts, mut rng) = (Script::generated(program.to_owned()), Rng::with_seed(!seed));
        let right = runner.run(&scripts, &Variant::default())?;
        match right.breakdown() {
            Some(crash @ Fault::Crash(_)) => return Ok(Verdict::Failed(Variant::default(), crash)),
            _ if right.ending != Ending::Status(0) => return Ok(Verdict::Unfit),
            _ => {}
        }
        for index in 0..self.variants {
            let variant = self.fixed.draw(&mut rng, index == 0).with("coverage", true);
            let outcome = runner.run(&scripts, &variant)?;
            if let Some(fault) = outcome.fault(&right) {
                return Ok(Verdict::Failed(variant, fault));
            }
            coverage.add(outcome.coverage);
        }
        Ok(Verdict::Agreed)
    }

    /// Shrinks a failure, writes it to a file, and says so.
    fn save(&self, seed: u64, program: &str, variant: Variant, mut fault: Fault) -> Result<String, String> {
        // Cuts make many programs endless.
        let (deadline, mut runner) = (Instant::now() + self.shrink_time, Runner::new(self.timeout / 10));
        let mut fails = |program: &str, variant: &Variant| {
            let scripts = Script::generated(program.to_owned());
            let mut run = |variant| (Instant::now() < deadline).then(|| runner.run(&scripts, variant).ok()).flatten();
            let interpreter = Variant::default();
            let right = run(&interpreter).filter(|right| right.breakdown().is_none() || *variant == interpreter);
            // A program that no longer ends well would mislead whoever reads it.
            let right = right.filter(|right| !matches!(right.ending, Ending::Status(1..) | Ending::Hung));
            let found = right.and_then(|right| run(variant)?.fault(&right)).filter(|found| found.is_like(&fault));
            found.map(|found| fault = found).is_some()
        };
        let variant = variant.simplify(|variant| fails(program, variant));
        let small = shrink(program, |program| fails(program, &variant));
        let name = format!("seed-{seed}.js");
        let path = self.folder.join(&name);
        let text = format!("// gearbox bisect {variant} {name}\n// {fault}\n{small}");
        std::fs::create_dir_all(&self.folder).and_then(|()| std::fs::write(&path, text)).map_err(about(&path))?;
        let size = count(small.lines().count(), "line");
        Ok(format!("Seed {seed}: {fault}\n  under {variant}\n  saved as {} ({size})", path.display()))
    }

    fn summary(&self, progress: &Progress, time: Duration) -> String {
        let (programs, time) = (count(progress.programs, "program"), duration(time.as_secs_f64() * 1000.0));
        let mut lines =
            vec![format!("{programs} from seed {} in {time}: {} failed", self.seeds.start, progress.failures)];
        if !progress.unfit.is_empty() {
            let seeds = crate::text::list(&progress.unfit);
            lines.push(format!("Left out, as the interpreter did not run them to a normal end: seeds {seeds}"));
        }
        if let Some(top) = self.fixed.tiers.last() {
            lines.push(format!("Reached the top tier, {top}: {}", progress.tally.reached(top)));
            lines.extend(progress.tally.lines(&self.fixed));
        }
        lines.join("\n") + "\n"
    }
}
