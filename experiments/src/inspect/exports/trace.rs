//! Chrome's trace event format.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gearbox_vm::{Event, Vm};
use serde_json::{Value, json};

use crate::text::function_name;

/// Past this, as under `stress.deopt_every`, events are only counted.
const MOST_EVENTS: usize = 1_000_000;
const ENGINE_TRACK: usize = 1;

#[derive(Clone, Default)]
pub struct Trace {
    events: Rc<RefCell<Vec<(u64, Event)>>>,
    dropped: Rc<Cell<usize>>,
}

impl Trace {
    pub fn listen(&self, vm: &mut Vm) {
        let Trace { events, dropped } = self.clone();
        vm.listen(move |time, event| match event {
            Event::Detail(_) => {}
            _ if events.borrow().len() < MOST_EVENTS => {
                events.borrow_mut().push((time.as_nanos() as u64, event.clone()))
            }
            _ => dropped.update(|count| count + 1),
        });
    }

    pub fn finish(self) -> Value {
        let (events, dropped, mut all) = (self.events.take(), self.dropped.get(), Vec::new());
        // When the last slice of each track of compilations ends. Slices on one track must not overlap.
        let mut track_ends: Vec<u64> = Vec::new();
        for (end_ns, event) in events {
            let mut slice = |name: &str, track: usize, start_ns: u64, ns: u64, args: Value| {
                let (ts, dur) = (start_ns as f64 / 1e3, ns as f64 / 1e3);
                all.push(json!({ "ph": "X", "cat": "gearbox", "name": name, "pid": 1, "tid": track, "ts": ts, "dur": dur, "args": args }));
            };
            let (name, ns) = match &event {
                Event::Compilation { function, tier, compile_ns, passes, .. } => {
                    let mut start_ns = end_ns.saturating_sub(*compile_ns);
                    let index = track_ends.iter().position(|&end| end <= start_ns).unwrap_or(track_ends.len());
                    track_ends.resize(track_ends.len().max(index + 1), 0);
                    track_ends[index] = end_ns;
                    let (name, track) = (format!("{tier}: {}", function_name(function)), ENGINE_TRACK + 1 + index);
                    slice(&name, track, start_ns, *compile_ns, json!(event));
                    for pass in passes.iter().filter(|pass| pass.ns > 0) {
                        slice(pass.name, track, start_ns, pass.ns, json!({ "changes": pass.changes }));
                        start_ns += pass.ns;
                    }
                    continue;
                }
                Event::SetUp { tier, ns } => (format!("set up the {tier}"), *ns),
                Event::Collection { kind, pause_ns, .. } => (format!("{kind:?} collection").to_lowercase(), *pause_ns),
                Event::Osr { function, .. } => (format!("entered at a loop: {}", function_name(function)), 0),
                Event::Deopt { function, .. } => (format!("deopt: {}", function_name(function)), 0),
                Event::Invalidation { function, .. } => (format!("invalidated: {}", function_name(function)), 0),
                Event::Failure { function, .. } => (format!("failed to compile: {}", function_name(function)), 0),
                Event::Detail(_) | Event::Ageing { .. } => continue,
            };
            slice(&name, ENGINE_TRACK, end_ns.saturating_sub(ns), ns, json!(event));
            if let Event::Collection { bytes, .. } = event {
                all.push(json!({ "ph": "C", "name": "heap", "pid": 1, "ts": end_ns as f64 / 1e3, "args": { "bytes": bytes } }));
            }
        }
        let names = (ENGINE_TRACK..).zip(std::iter::once("engine").chain(track_ends.iter().map(|_| "compilations")));
        all.extend(names.map(|(track, name)| json!({ "ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": { "name": name } })));
        all.push(json!({ "ph": "M", "name": "process_name", "pid": 1, "args": { "name": "gearbox" } }));
        json!({ "traceEvents": all, "otherData": { "dropped_events": dropped } })
    }
}
