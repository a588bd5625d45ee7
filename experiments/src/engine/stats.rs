//! The file that `--stats` writes, gathered from the event stream.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use gearbox_vm::profile::Profile;
use gearbox_vm::{Collection, Event, Vm};
use serde::Serialize;

use super::output::OutputFile;

const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Timed {
    at_ns: u64,
    #[serde(flatten)]
    event: Event,
}

#[derive(Default, Serialize)]
struct Collections {
    minor: u64,
    major: u64,
    pause_ns: u64,
}

/// Every event of one kind or, once they are many, an even sample of them.
#[derive(Default)]
struct Thinned {
    kept: Vec<Timed>,
    count: u64,
    /// One in two to this power is kept.
    halvings: u32,
}

impl Thinned {
    const MOST: usize = 4096;

    fn add(&mut self, timed: impl FnOnce() -> Timed) {
        if self.kept.len() == Thinned::MOST {
            self.kept = self.kept.drain(..).step_by(2).collect();
            self.halvings += 1;
        }
        self.kept.extend((self.count.trailing_zeros() >= self.halvings).then(timed));
        self.count += 1;
    }
}

impl Serialize for Thinned {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.kept.serialize(serializer)
    }
}

#[derive(Default, Serialize)]
struct Stats {
    format: u32,
    policy: String,
    setup_ns: BTreeMap<&'static str, u64>,
    gc: Collections,
    counts: BTreeMap<&'static str, u64>,
    compilations: Vec<Timed>,
    deopts: Thinned,
    invalidations: Thinned,
    ageings: Thinned,
    osr_entries: Thinned,
    collections: Thinned,
    failures: Vec<Timed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<Profile>,
}

impl Stats {
    fn add(&mut self, time: Duration, event: &Event) {
        let timed = || Timed { at_ns: time.as_nanos() as u64, event: event.clone() };
        match *event {
            Event::SetUp { tier, ns } => *self.setup_ns.entry(tier).or_default() += ns,
            Event::Collection { kind, pause_ns, .. } => {
                *if kind == Collection::Minor { &mut self.gc.minor } else { &mut self.gc.major } += 1;
                self.gc.pause_ns += pause_ns;
                self.collections.add(timed);
            }
            Event::Compilation { .. } => self.compilations.push(timed()),
            Event::Deopt { .. } => self.deopts.add(timed),
            Event::Invalidation { .. } => self.invalidations.add(timed),
            Event::Osr { .. } => self.osr_entries.add(timed),
            Event::Ageing { .. } => self.ageings.add(timed),
            Event::Failure { .. } => self.failures.push(timed()),
            Event::Detail(_) => {}
        }
    }
}

/// Gathers an engine's stats for a file.
pub struct Recorder {
    file: OutputFile,
    stats: Rc<RefCell<Stats>>,
}

impl Recorder {
    /// The error is for the user.
    pub fn create(path: &Path) -> Result<Recorder, String> {
        let stats = Rc::new(Stats { format: FORMAT, ..Stats::default() }.into());
        Ok(Recorder { file: OutputFile::create(path, "stats")?, stats })
    }

    /// Records what `vm` does from now on.
    pub fn listen(&self, vm: &mut Vm) {
        let stats = self.stats.clone();
        stats.borrow_mut().policy = vm.options.get("policy").to_string();
        vm.listen(move |time, event| stats.borrow_mut().add(time, event));
    }

    /// Writes the file. The error is for the user.
    pub fn finish(self, profile: Option<Profile>) -> Result<(), String> {
        let mut stats = self.stats.take();
        stats.profile = profile;
        let counts =
            [("deopts", &stats.deopts), ("invalidations", &stats.invalidations), ("osr_entries", &stats.osr_entries)];
        stats.counts = counts.map(|(name, list)| (name, list.count)).into();
        self.file.write_lines([stats])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_events_is_counted_and_thinned_evenly() {
        let mut list = Thinned::default();
        (0..10_000).for_each(|at_ns| list.add(|| Timed { at_ns, event: Event::SetUp { tier: "", ns: 0 } }));
        assert_eq!(list.count, 10_000);
        assert!(list.kept.iter().map(|timed| timed.at_ns).eq((0..10_000).step_by(4)));
    }
}
