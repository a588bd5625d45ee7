//! The scripts that go around a workload, and the reading of what they print.

use crate::config::Workload;
use crate::samples::Part;
use crate::text::Fingerprint;
use std::io::{BufRead, Read};

/// However small the budget, this many iterations run, so that the first is not the only one.
pub const LEAST_ITERATIONS: usize = 3;

/// Runs after the workload's files.
pub const EPILOGUE: &str = r#"gearboxMeasure(
  typeof Benchmark === "function" ? Benchmark : null,
  typeof BenchmarkSuite === "function" ? BenchmarkSuite : null
);
"#;

/// Runs before the workload's files.
pub fn prologue(workload: &Workload) -> String {
    let budget_ms = workload.budget_s.map_or("Infinity".to_owned(), |seconds| (seconds * 1e3).to_string());
    let call = format!("gearboxDriver({}, {LEAST_ITERATIONS}, {budget_ms})", workload.iterations);
    format!("{}var gearboxMeasure = {call};\n", include_str!("driver.js"))
}

/// What a process printed.
#[derive(Default)]
pub struct Transcript {
    pub parts: Vec<Part>,
    /// When the driver began, and the convention that it found; only there if it finished.
    pub done: Option<(u64, String)>,
    /// Why a promise was rejected.
    pub threw: Option<String>,
    /// The workload's own output.
    pub output: Excerpt,
    /// Its last lines, where some shells report an exception.
    pub tail: Vec<String>,
}

impl Transcript {
    /// Takes bounded memory, however much the workload prints.
    pub fn read(mut stdout: impl BufRead) -> Transcript {
        const LONGEST_LINE: u64 = 1 << 16;
        const TAIL_LINES: usize = 12;
        let (mut transcript, mut line) = (Transcript::default(), Vec::new());
        let mut owes_break = false;
        while stdout.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|bytes| bytes > 0) {
            let text = String::from_utf8_lossy(&line);
            if text.strip_prefix("@gearbox ").and_then(|message| transcript.accept(message.trim_end())).is_some() {
                // The line break before a message is the driver's.
                owes_break = false;
            } else {
                if owes_break {
                    transcript.output.add(b"\n");
                }
                owes_break = line.ends_with(b"\n");
                transcript.output.add(&line[..line.len() - usize::from(owes_break)]);
                if !text.trim().is_empty() {
                    transcript.tail.push(crate::text::shorten(text.trim_end(), 200));
                    transcript.tail.drain(..transcript.tail.len().saturating_sub(TAIL_LINES));
                }
            }
            line.clear();
        }
        transcript
    }

    fn accept(&mut self, message: &str) -> Option<()> {
        fn word(text: &str) -> (&str, &str) {
            text.split_once(' ').unwrap_or((text, ""))
        }
        let (kind, all) = word(message);
        let (first, rest) = word(all);
        match kind {
            "part" => {
                let (end, name) = word(rest);
                let (start_ns, end_ns) = (first.parse().ok()?, end.parse().ok()?);
                self.parts.push(Part { name: name.to_owned(), start_ns, end_ns, ..Part::default() });
            }
            "times" => {
                let times: Vec<u64> = all.split(' ').map(|time| time.parse().ok()).collect::<Option<_>>()?;
                self.parts.last_mut()?.iterations_ns.extend(times);
            }
            "result" => {
                let mut value = Excerpt::default();
                value.add(rest.as_bytes());
                self.parts.last_mut()?.results.push((first.parse().ok()?, value.finish()));
            }
            "threw" => self.threw = Some(all.to_owned()),
            "done" => self.done = Some((first.parse().ok()?, rest.to_owned())),
            _ => return None,
        }
        Some(())
    }
}

/// Stands for a text of any length: equal texts, and only they, have equal excerpts.
#[derive(Default)]
pub struct Excerpt {
    start: Vec<u8>,
    length: usize,
    hash: Fingerprint,
}

impl Excerpt {
    const KEPT: usize = 200;

    fn add(&mut self, bytes: &[u8]) {
        self.start.extend(bytes.iter().take(Self::KEPT - self.start.len()));
        self.length += bytes.len();
        self.hash.add(bytes);
    }

    pub fn finish(&self) -> String {
        let start = String::from_utf8_lossy(&self.start);
        if self.length <= Self::KEPT {
            return start.into_owned();
        }
        format!("{start}… ({} bytes, hash {})", self.length, self.hash.finish())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_workloads_output_is_told_from_the_drivers() {
        let printed = "one\n\n@gearbox part 5 9 A b\n\n@gearbox times 1 2\n\n@gearbox times 3\nopen\n\
                       @gearbox result 0 x y\n\n@gearbox done 4 suite\n";
        let transcript = Transcript::read(printed.as_bytes());
        assert_eq!(transcript.output.finish(), "one\nopen");
        assert_eq!(transcript.done, Some((4, "suite".into())));
        let part = &transcript.parts[0];
        assert_eq!((part.name.as_str(), &part.iterations_ns[..]), ("A b", &[1, 2, 3][..]));
        assert_eq!(part.results, [(0, "x y".to_owned())]);
    }

    #[test]
    fn long_outputs_that_differ_only_at_the_end_differ() {
        let output = |end: &str| Transcript::read(("x".repeat(200_000) + end).as_bytes()).output.finish();
        assert_eq!(output("a"), output("a"));
        assert_ne!(output("a"), output("b"));
        assert!(output("a").len() < 300);
    }
}
