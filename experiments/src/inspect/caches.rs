//! The view `caches`: what each property access has met.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use gearbox_bytecode::Instruction::{DefineProperty, GetProperty, SetProperty};
use gearbox_vm::inspection::{CacheState, Detail, Site};
use serde::Serialize;

use super::run::{Place, Run, ms};
use crate::text::{count, duration};

#[derive(Serialize)]
pub struct Cache {
    #[serde(flatten)]
    pub place: Place,
    /// Such as `load .x`.
    pub access: String,
    /// The worst that it has been in.
    pub state: CacheState,
    history: Vec<Change>,
    pub shapes: Vec<Met>,
    /// Of the whole function.
    function_ms: f64,
}

#[derive(Serialize)]
struct Change {
    at_ms: f64,
    state: CacheState,
}

#[derive(Serialize)]
pub struct Met {
    pub id: usize,
    pub name: String,
    at_ms: f64,
    pub made_at: Option<Place>,
}

impl Run<'_> {
    /// The worst states come first, and among equals those in the functions that took the most time.
    pub fn caches(&self) -> Vec<Cache> {
        let (makers, mut sites) = (self.makers(), BTreeMap::<Site, (Vec<Change>, Vec<Met>)>::new());
        for (at_ns, detail) in self.details() {
            let at_ms = ms(at_ns);
            match *detail {
                Detail::Cache { site, state } => sites.entry(site).or_default().0.push(Change { at_ms, state }),
                Detail::Met { site, shape: id } => {
                    let made_at = makers.get(&id).map(|&site| self.place(site));
                    sites.entry(site).or_default().1.push(Met { id, name: self.shape_name(id), at_ms, made_at });
                }
                _ => {}
            }
        }
        let chosen = sites.into_iter().filter(|(site, _)| self.is_chosen(site.function));
        let caches = chosen.filter_map(|(site, (history, shapes))| {
            let state = history.iter().map(|change| change.state).max()?;
            let function_ms = ms(self.samples(site.function).len() as u64 * self.interval_ns);
            Some(Cache { place: self.place(site), access: self.access(site), state, history, shapes, function_ms })
        });
        let mut caches: Vec<Cache> = caches.collect();
        caches.sort_by_key(|cache| Reverse((cache.state, self.heat(cache.place.function_id), cache.shapes.len())));
        caches
    }

    fn access(&self, site: Site) -> String {
        let code = self.code(site.function);
        match code.bytecode().instructions[site.pc.index()] {
            GetProperty { name, .. } => format!("load .{}", code.key(name)),
            SetProperty { name, .. } | DefineProperty { name, .. } => format!("store .{}", code.key(name)),
            keyed if keyed.output().is_some() => "load [key]".into(),
            _ => "store [key]".into(),
        }
    }
}

impl Cache {
    /// Machine code finds further shapes in the global cache without a word.
    pub fn how_many_shapes(&self) -> String {
        let at_least = if self.state == CacheState::Megamorphic { "at least " } else { "" };
        format!("{at_least}{}", count(self.shapes.len(), "shape"))
    }
}

impl fmt::Display for Met {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{} {}", self.id, self.name)?;
        self.made_at.iter().try_for_each(|place| write!(f, ", made at {place}"))
    }
}

impl fmt::Display for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Cache { place, access, .. }, name) = (self, |state: CacheState| format!("{state:?}").to_lowercase());
        writeln!(
            f,
            "{place} in {}: {access} is {}, with {}",
            place.function,
            name(self.state),
            self.how_many_shapes()
        )?;
        if self.state > CacheState::Monomorphic {
            let changes = self.history.iter().map(|it| format!("{} at {}", name(it.state), duration(it.at_ms)));
            writeln!(f, "{}\n    {}", place.quoted(), changes.collect::<Vec<_>>().join(" → "))?;
        }
        self.shapes.iter().try_for_each(|shape| writeln!(f, "    {shape}"))
    }
}
