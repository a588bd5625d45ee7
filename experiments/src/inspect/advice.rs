//! The view `advice`: what the author of a script could change. It speaks only of code that ran often.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::fmt;

use gearbox_bytecode::Pc;
use gearbox_vm::inspection::{CacheState, Fact, Site};
use gearbox_vm::tiering::Reason;
use serde::Serialize;

use super::caches::{Cache, Met};
use super::deopts::Deopts;
use super::run::{Place, Run};
use crate::text::count;

const MOST_ITEMS: usize = 20;
const MOST_SHAPES: usize = 6;
/// A function without machine code is hot from this many calls on.
const HOT_CALLS: u64 = 100;

#[derive(Serialize)]
pub struct Advice {
    #[serde(flatten)]
    pub place: Place,
    kind: &'static str,
    problem: String,
    evidence: Vec<String>,
    fix: &'static str,
}

impl Run<'_> {
    /// One item of a kind for a function, those in the functions that took the most time first.
    pub fn advice(&mut self) -> Vec<Advice> {
        let compiled: HashSet<usize> = self.compiled.iter().map(|compiled| compiled.code.function).collect();
        let mut hot = BTreeSet::from_iter(self.chosen());
        hot.retain(|&function| compiled.contains(&function) || self.code(function).progress.calls() >= HOT_CALLS);

        let caches = self.caches().into_iter().filter(|cache| hot.contains(&cache.place.function_id));
        let mut all: Vec<Advice> = caches.filter_map(|cache| self.about_cache(cache)).collect();
        // A site that meets many shapes is the cause of its own deopts.
        let explained: Vec<Place> = all.iter().map(|advice| advice.place.clone()).collect();
        all.extend(self.deopts().into_iter().filter(|it| !explained.contains(&it.place)).filter_map(about_deopts));
        for function in hot {
            all.extend(self.about_holes(function));
        }
        let mut given = HashSet::new();
        all.retain(|advice| given.insert((advice.kind, advice.place.function_id)));
        all.sort_by_key(|advice| Reverse(self.heat(advice.place.function_id)));
        all.truncate(MOST_ITEMS);
        all
    }

    fn about_cache(&self, cache: Cache) -> Option<Advice> {
        let shape = |met: &Met| self.vm.inspected_shapes()[met.id];
        let keys = |met: &Met| shape(met).fields().iter().map(|field| field.key.id()).collect::<Vec<_>>();
        let is_reordered = |a: &Met, b: &Met| {
            shape(a).prototype == shape(b).prototype
                && keys(a) != keys(b)
                && BTreeSet::from_iter(keys(a)) == BTreeSet::from_iter(keys(b))
        };
        let (access, mut shown) = (&cache.access, Vec::from_iter(cache.shapes.iter().take(MOST_SHAPES)));
        let mut pairs = cache.shapes.iter().flat_map(|a| cache.shapes.iter().map(move |b| (a, b)));
        let (kind, problem, fix) = if let Some((a, b)) = pairs.find(|(a, b)| is_reordered(a, b)) {
            shown = vec![a, b];
            let problem = format!("{access} meets the same properties in different orders, which are different shapes");
            ("property order", problem, "Add the properties in one order everywhere, or in one constructor.")
        } else if cache.state != CacheState::Megamorphic || access.ends_with("[key]") {
            return None;
        } else if cache.shapes.iter().all(|met| shape(met).is_dictionary()) {
            let problem = format!("{access} meets objects that have each become a hash table");
            (
                "dictionaries",
                problem,
                "Set a property to undefined instead of deleting it, and put accessors on a prototype.",
            )
        } else if cache.shapes.len() > 1 {
            let problem = format!("{access} meets {}, and a cache holds four", cache.how_many_shapes());
            let fix = "Give these objects one shape, by creating every property in one literal or constructor, \
                       or give each kind of object a function of its own.";
            ("megamorphic site", problem, fix)
        } else {
            return None;
        };
        let evidence = shown.iter().map(ToString::to_string).collect();
        Some(Advice { place: cache.place, kind, problem, evidence, fix })
    }

    fn about_holes(&mut self, function: usize) -> Vec<Advice> {
        let code = self.code(function);
        let mut pcs: Vec<Pc> = (0..code.types.len() as u32).map(Pc).collect();
        pcs.retain(|&pc| self.vm.feedback(code, pc).contains(&Fact::Hole));
        let advice = pcs.into_iter().map(|pc| Advice {
            place: self.place(Site { function, pc }),
            kind: "holey array",
            problem: "a load found a hole or went out of bounds, so its result is no longer of one type".into(),
            evidence: Vec::new(),
            fix: "Fill the array before reading it, and keep the index below its length.",
        });
        advice.collect()
    }
}

fn about_deopts(deopts: Deopts) -> Option<Advice> {
    let (kind, fix) = match deopts.check {
        Some(Reason::NotInt32 | Reason::NotNumber | Reason::WrongType) => (
            "change of type",
            "Keep this value to one type: convert it where it comes in, or give the other type a function of its own.",
        ),
        Some(Reason::WrongShape) => {
            ("change of shape", "Give the late objects the same properties as the early ones, in the same order.")
        }
        Some(Reason::WrongElements) => {
            ("change of element kind", "Keep each array to integers, to numbers or to objects, or use a typed array.")
        }
        Some(Reason::Overflow | Reason::LostPrecision) => {
            ("overflow", "If the result is meant to wrap, say so with |0 or Math.imul.")
        }
        Some(Reason::Stress | Reason::NeverExecuted) => return None,
        _ if deopts.count > deopts.lost_code.len() => (
            "repeated deopt",
            "Make this change before the code gets hot, or keep what varies in a variable or an argument.",
        ),
        _ => return None,
    };
    let lost = format!(
        "{}, which lost {}",
        count(deopts.count, "deopt"),
        crate::text::list(&Vec::from_iter(&deopts.lost_code))
    );
    Some(Advice { problem: deopts.explanation(), place: deopts.place, kind, evidence: vec![lost], fix })
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Advice { place, kind, problem, evidence, fix } = self;
        writeln!(f, "{place} in {}: {kind}\n{}\n    {problem}", place.function, place.quoted())?;
        evidence.iter().try_for_each(|line| writeln!(f, "      {line}"))?;
        writeln!(f, "    {fix}\n")
    }
}
