//! The `Profiler.Profile` of Chrome's DevTools protocol.

use std::collections::BTreeMap;
use std::time::Duration;

use gearbox_vm::profile::{Call, Profile};
use serde_json::{Value, json};

pub fn convert(profile: &Profile, end: Duration) -> Value {
    // Ids start at 1, with the root.
    let id = |call: Option<usize>| call.map_or(1, |call| call + 2);
    let mut below = vec![(Vec::new(), 0); profile.calls.len() + 1];
    profile.calls.iter().zip(0..).for_each(|(call, index)| below[id(call.caller) - 1].0.push(id(Some(index))));
    let samples: Vec<usize> = profile.innermost_calls.iter().map(|&call| id(Some(call))).collect();
    samples.iter().for_each(|id| below[id - 1].1 += 1);

    let (root, mut scripts) = (Call { name: "(root)".into(), ..Call::default() }, BTreeMap::from([("", 0)]));
    let nodes =
        std::iter::once(&root).chain(&profile.calls).zip(below).zip(1..).map(|((call, (children, hits)), id)| {
            let (url, line, column) =
                call.source.as_ref().map_or(("", 0, 0), |(file, line, column)| (&**file, *line, *column));
            let unused = scripts.len();
            let frame = json!({
                "functionName": name(call),
                "scriptId": scripts.entry(url).or_insert(unused).to_string(),
                "url": url,
                "lineNumber": i64::from(line) - 1,
                "columnNumber": i64::from(column) - 1,
            });
            json!({ "id": id, "callFrame": frame, "hitCount": hits, "children": children })
        });
    let times = profile.samples.iter().map(|sample| sample.0 / 1000);
    let deltas: Vec<u64> = times.scan(0, |last, time| Some(time - std::mem::replace(last, time))).collect();
    json!({ "nodes": Vec::from_iter(nodes), "startTime": 0, "endTime": end.as_micros() as u64, "samples": samples, "timeDeltas": deltas })
}

fn name(call: &Call) -> String {
    let notes: Vec<&str> = call.tier.into_iter().chain(call.is_inlined.then_some("inlined")).collect();
    match call.name.as_str() {
        // The names that DevTools knows these by.
        "(collector)" => "(garbage collector)".into(),
        "(other)" => "(program)".into(),
        name if notes.is_empty() => name.into(),
        name => format!("{name} [{}]", notes.join(", ")),
    }
}
