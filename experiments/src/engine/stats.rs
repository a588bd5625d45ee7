//! The file that `--stats` writes, gathered from the event stream.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use gearbox_vm::{Collection, Event, Vm};
use serde::Serialize;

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

#[derive(Default, Serialize)]
struct Stats {
    format: u32,
    setup_ns: BTreeMap<&'static str, u64>,
    gc: Collections,
    compilations: Vec<Timed>,
    deopts: Vec<Timed>,
    invalidations: Vec<Timed>,
    osr_entries: Vec<Timed>,
    failures: Vec<Timed>,
}

impl Stats {
    fn add(&mut self, time: Duration, event: &Event) {
        let list = match *event {
            Event::SetUp { tier, ns } => return *self.setup_ns.entry(tier).or_default() += ns,
            Event::Collection { kind, pause_ns, .. } => {
                *if kind == Collection::Minor { &mut self.gc.minor } else { &mut self.gc.major } += 1;
                return self.gc.pause_ns += pause_ns;
            }
            Event::Compilation { .. } => &mut self.compilations,
            Event::Deopt { .. } => &mut self.deopts,
            Event::Invalidation { .. } => &mut self.invalidations,
            Event::Osr { .. } => &mut self.osr_entries,
            Event::Failure { .. } => &mut self.failures,
        };
        list.push(Timed { at_ns: time.as_nanos() as u64, event: event.clone() });
    }
}

/// Gathers an engine's stats for a file.
pub struct Recorder {
    path: PathBuf,
    file: File,
    stats: Rc<RefCell<Stats>>,
}

impl Recorder {
    /// Opens the file at once, so that a wrong path does not cost a whole run. The error is for the user.
    pub fn create(path: &Path) -> Result<Recorder, String> {
        if path.extension().is_some_and(|extension| ["js", "mjs", "cjs"].iter().any(|script| extension == *script)) {
            return Err(unwritable(path, "that is a script's name; --stats takes the JSON file to write"));
        }
        let file = File::create(path).map_err(|error| unwritable(path, error))?;
        Ok(Recorder { path: path.into(), file, stats: Rc::new(Stats { format: FORMAT, ..Stats::default() }.into()) })
    }

    /// Records what `vm` does from now on.
    pub fn listen(&self, vm: &mut Vm) {
        let stats = self.stats.clone();
        vm.listen(move |time, event| stats.borrow_mut().add(time, event));
    }

    /// Writes the file. The error is for the user.
    pub fn finish(self) -> Result<(), String> {
        let mut file = BufWriter::new(self.file);
        let written = serde_json::to_writer(&mut file, &*self.stats.borrow()).map_err(std::io::Error::from);
        written.and_then(|()| writeln!(file)).and_then(|()| file.flush()).map_err(|error| unwritable(&self.path, error))
    }
}

fn unwritable(path: &Path, why: impl std::fmt::Display) -> String {
    format!("cannot write stats to {}: {why}", path.display())
}
