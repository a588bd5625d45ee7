//! A tiering policy: a function with a loop climbs sooner than one without.

use gearbox::extend::{Candidate, Extensions, Options, Setting, TieringPolicy};

const HEAD_START: &str = "loops-first.head_start";

struct LoopsFirst {
    head_start: u64,
}

impl TieringPolicy for LoopsFirst {
    fn choose(&mut self, function: &Candidate) -> (Option<usize>, u64) {
        let divisor = if function.has_loops() { self.head_start } else { 1 };
        let missing = |tier| {
            let threshold = function.threshold(tier) / divisor * u64::from(1 + function.deopts(tier));
            threshold.saturating_sub(function.hotness(tier))
        };
        let reached = function.tiers().filter(|&tier| missing(tier) == 0).last();
        let until_next = function.tiers().filter(|&tier| Some(tier) > reached).map(missing).min();
        (reached, until_next.unwrap_or(u64::MAX))
    }
}

fn make(options: &Options) -> Box<dyn TieringPolicy> {
    Box::new(LoopsFirst { head_start: options.count(HEAD_START).max(1).into() })
}

fn main() -> std::process::ExitCode {
    Extensions::default()
        .option(HEAD_START, Setting::Count(8), "what the thresholds are divided by for a function with a loop")
        .policy("loops-first", make)
        .main()
}
