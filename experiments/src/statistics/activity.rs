//! One process's profile, added up by function.

use crate::samples::{ProfiledFunction, Run, Sample};

/// With fewer iterations, a run has no later half to stand for its steady state.
const LEAST_ITERATIONS: usize = 4;

/// What each function did in one process. The *phases* of a run are its loading and then each of its benchmarks, and
/// its *late* iterations are the later half of each benchmark's.
pub struct Activity<'a> {
    /// The time that one sample stands for.
    pub interval_ns: f64,
    /// For each phase; loading counts as one.
    pub iterations: Vec<f64>,
    /// For each phase.
    pub late_iterations: Vec<f64>,
    pub functions: Vec<FunctionActivity<'a>>,
}

/// Times include the runtime and the builtins that worked for the function.
pub struct FunctionActivity<'a> {
    pub function: &'a ProfiledFunction,
    pub ns_by_phase: Vec<f64>,
    /// In each tier, and last in the interpreter.
    late_ns: Vec<f64>,
    was_compiled_late: bool,
}

impl<'a> Activity<'a> {
    /// Nothing if the run has no profile, or too few iterations.
    pub fn of(run: &'a Run, ladder: &[&str]) -> Option<Activity<'a>> {
        let profile = run.stats.as_ref()?.profile.as_ref()?;
        let (mut iterations, mut late_iterations, mut late) = (vec![1.0], vec![0.0], Vec::new());
        for part in &run.parts {
            let times = Some(&part.iterations_ns).filter(|times| times.len() >= LEAST_ITERATIONS)?;
            let early = &times[..times.len() / 2];
            let share = early.iter().sum::<u64>() as f64 / times.iter().sum::<u64>() as f64;
            late.push(part.start_ns + (share * part.end_ns.saturating_sub(part.start_ns) as f64) as u64..part.end_ns);
            iterations.push(times.len() as f64);
            late_iterations.push((times.len() - early.len()) as f64);
        }
        let is_late = |ns: u64| late.iter().any(|span| span.contains(&ns));
        let start = |function: &'a ProfiledFunction| FunctionActivity {
            function,
            ns_by_phase: vec![0.0; iterations.len()],
            late_ns: vec![0.0; ladder.len() + 1],
            was_compiled_late: function.compiled_at_ns.is_some_and(is_late),
        };
        let mut functions: Vec<_> = profile.functions.iter().map(start).collect();
        let interval_ns = profile.interval_ns as f64;
        for Sample(at_ns, _, tier, number) in &profile.samples {
            let Some((tier, function)) = tier.as_ref().zip(number.and_then(|n| functions.get_mut(n))) else { continue };
            let part = run.parts.iter().position(|part| (part.start_ns..part.end_ns).contains(at_ns));
            function.ns_by_phase[part.map_or(0, |part| part + 1)] += interval_ns;
            let rank = ladder.iter().position(|known| known == tier).unwrap_or(ladder.len());
            function.late_ns[rank] += if is_late(*at_ns) { interval_ns } else { 0.0 };
        }
        Some(Activity { interval_ns, iterations, late_iterations, functions })
    }
}

impl FunctionActivity<'_> {
    /// Over the whole run.
    pub fn ns(&self) -> f64 {
        self.ns_by_phase.iter().sum()
    }

    /// The tier that it stayed in for the late iterations, its time in those, and what that tier spent compiling it.
    pub fn settled(&self, ladder: &[&str]) -> Option<(usize, f64, f64)> {
        let compile_ns = |tier: usize| self.function.compile_ns.get(*ladder.get(tier)?);
        // If no sample tells, it was too fast to be seen in the best code that it had.
        let candidates = (0..self.late_ns.len()).filter(|&tier| self.late_ns[tier] > 0.0 || compile_ns(tier).is_some());
        let tier = candidates.max_by(|&a, &b| self.late_ns[a].total_cmp(&self.late_ns[b]))?;
        let compile_ns = compile_ns(tier).filter(|_| !self.was_compiled_late)?;
        Some((tier, self.late_ns.iter().sum(), *compile_ns as f64))
    }
}
