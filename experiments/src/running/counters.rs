//! The processor's and the kernel's counts for a child process, as far as the machine gives them.

use std::collections::BTreeMap;

/// Counts, in user mode, every program that this thread starts from now on, with all its threads.
pub struct Counters(#[cfg(target_os = "linux")] Vec<(&'static str, perf_event::Counter)>);

#[cfg(target_os = "linux")]
impl Counters {
    /// Leaves out those that cannot be opened, as in most virtual machines.
    pub fn open() -> Counters {
        use perf_event::Builder;
        use perf_event::events::{Hardware, Software};
        let events = [
            ("instructions", Builder::new(Hardware::INSTRUCTIONS)),
            ("cycles", Builder::new(Hardware::CPU_CYCLES)),
            ("branch_misses", Builder::new(Hardware::BRANCH_MISSES)),
            ("cache_misses", Builder::new(Hardware::CACHE_MISSES)),
            ("page_faults", Builder::new(Software::PAGE_FAULTS)),
            ("cpu_ns", Builder::new(Software::TASK_CLOCK)),
        ];
        // The harness never calls `exec`, so its own counters stay off. A child's are added to them when it ends.
        let opened = events.into_iter().filter_map(|(name, mut event)| {
            event.read_format(perf_event::ReadFormat::TOTAL_TIME_ENABLED | perf_event::ReadFormat::TOTAL_TIME_RUNNING);
            Some((name, event.inherit(true).enable_on_exec(true).build().ok()?))
        });
        Counters(opened.collect())
    }

    /// A counter that had to take turns with others is scaled up to the whole time.
    pub fn read(self) -> BTreeMap<String, u64> {
        let counts = self.0.into_iter().filter_map(|(name, mut counter)| {
            let data = counter.read_full().ok()?;
            let scaled = u128::from(data.count()) * data.time_enabled()?.as_nanos();
            Some((name.to_owned(), scaled.checked_div(data.time_running()?.as_nanos())? as u64))
        });
        counts.collect()
    }
}

#[cfg(not(target_os = "linux"))]
impl Counters {
    pub fn open() -> Counters {
        Counters()
    }

    pub fn read(self) -> BTreeMap<String, u64> {
        BTreeMap::new()
    }
}
