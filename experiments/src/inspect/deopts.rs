//! The view `deopts`: which assumptions failed, and what that cost.
//!
//! A check is made from its instruction's feedback, and the interpreter adds to that whatever failed it. So what was
//! *expected* is the feedback when the code was installed, and what was *found* is what it gained next.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use gearbox_vm::inspection::{Detail, Fact, Site};
use gearbox_vm::tiering::Reason;
use serde::Serialize;

use super::run::{Compiled, Place, Run, ms};
use crate::text::{count, duration, list};

/// All the deopts for one reason at one place.
#[derive(Serialize)]
pub struct Deopts {
    #[serde(flatten)]
    pub place: Place,
    pub reason: &'static str,
    #[serde(skip)]
    pub check: Option<Reason>,
    pub expected: Vec<String>,
    pub found: Vec<String>,
    pub count: usize,
    /// Such as `area in the optimizer`.
    pub lost_code: BTreeSet<String>,
    pub first_at_ms: f64,
    /// Spent on the code that was lost.
    compile_ms: f64,
    /// Spent by its function in lower tiers, until that tier or a higher one had code for it again.
    lower_tiers_ms: f64,
}

/// The reason for code that was thrown away although none of its checks failed.
const INVALIDATED: &str = "changed something that optimized code relied on";

impl Run<'_> {
    /// The costliest come first.
    pub fn deopts(&mut self) -> Vec<Deopts> {
        let numbers: HashMap<u32, usize> = self.compiled.iter().map(|compiled| compiled.code.serial).zip(0..).collect();
        let losses = self.details().filter_map(|(at_ns, detail)| match *detail {
            Detail::Exit { serial, exit } => {
                let listed = &self.compiled[*numbers.get(&serial)?].code.exits[exit];
                Some(((listed.site, listed.reason.text()), (at_ns, numbers[&serial], Some(exit))))
            }
            Detail::Invalidated { serial, site } => {
                let start =
                    Site { function: self.compiled[*numbers.get(&serial)?].code.function, pc: Default::default() };
                Some(((site.unwrap_or(start), INVALIDATED), (at_ns, numbers[&serial], None)))
            }
            _ => None,
        });
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        losses.for_each(|(key, loss)| groups.entry(key).or_default().push(loss));

        let mut all = Vec::new();
        for ((site, reason), losses) in groups {
            let last = self.vm.feedback(self.code(site.function), site.pc);
            let (first_at_ns, first, exit) = losses[0];
            let exit = exit.map(|exit| &self.compiled[first].code.exits[exit]);
            let check = exit.map(|exit| exit.reason);
            let expected = exit.filter(|exit| exit.reason != Reason::Stress).map(|exit| &exit.feedback[..]);
            let mut deopts = Deopts {
                place: self.place(site),
                reason,
                check,
                expected: expected.iter().copied().flatten().map(|fact| self.fact(fact)).collect(),
                found: expected.map(|expected| self.found(site, expected, first_at_ns, &last)).unwrap_or_default(),
                count: losses.len(),
                lost_code: BTreeSet::new(),
                first_at_ms: ms(first_at_ns),
                compile_ms: 0.0,
                lower_tiers_ms: 0.0,
            };
            // Forced deopts leave the code in place.
            for &(at_ns, number, _) in losses.iter().filter(|_| check != Some(Reason::Stress)) {
                let lost = &self.compiled[number];
                deopts.lost_code.insert(format!("{} in the {}", self.code(lost.code.function).name(), lost.code.tier));
                deopts.compile_ms += ms(lost.compile_ns);
                deopts.lower_tiers_ms += ms(self.recovery_ns(lost, at_ns));
            }
            let is_concerned = |loss: &(u64, usize, _)| self.is_chosen(self.compiled[loss.1].code.function);
            all.extend((self.is_chosen(site.function) || losses.iter().any(is_concerned)).then_some(deopts));
        }
        all.sort_by(|a, b| b.lost_ms().total_cmp(&a.lost_ms()));
        all
    }

    fn found(&self, site: Site, expected: &[Fact], after_ns: u64, last: &[Fact]) -> Vec<String> {
        let is_new = |fact: &Fact| !expected.contains(fact);
        // A cache that has overflowed no longer lists the shape.
        let met = self.details().find_map(|(_, detail)| match *detail {
            Detail::Met { site: at, shape } if at == site => Some(Fact::Shape(shape)).filter(is_new),
            _ => None,
        });
        let later = self.compiled.iter().filter(|compiled| compiled.at_ns > after_ns).flat_map(|it| &it.code.exits);
        let mut feedback = later.filter(|exit| exit.site == site).map(|exit| &exit.feedback[..]).chain([last]);
        let next = feedback.find(|facts| facts.iter().any(is_new)).unwrap_or_default();
        let facts = met.map_or_else(|| next.iter().filter(|fact| is_new(fact)).cloned().collect(), |shape| vec![shape]);
        facts.iter().map(|fact| self.fact(fact)).collect()
    }

    fn recovery_ns(&self, lost: &Compiled, lost_at_ns: u64) -> u64 {
        let (function, tiers) = (lost.code.function, crate::engine::tier_names());
        let rank = |tier| tiers.iter().position(|&known| known == tier);
        let is_as_good = |tier| rank(tier) >= rank(lost.code.tier);
        let mut later = self.compiled.iter().filter(|it| it.at_ns > lost_at_ns && it.code.function == function);
        let until_ns = later.find(|compiled| is_as_good(compiled.code.tier)).map_or(self.end_ns, |next| next.at_ns);
        let samples = self.samples(function).iter().filter(|(at_ns, _)| (lost_at_ns..until_ns).contains(at_ns));
        samples.filter(|(_, tier)| !is_as_good(tier)).count() as u64 * self.interval_ns
    }
}

impl Deopts {
    fn lost_ms(&self) -> f64 {
        self.compile_ms + self.lower_tiers_ms
    }

    /// Such as "wrong shape: expected {id, price}, found {price, id}".
    pub fn explanation(&self) -> String {
        let sides =
            [("expected", &self.expected), ("found", &self.found)].into_iter().filter(|side| !side.1.is_empty());
        let sides: Vec<String> = sides.map(|(word, facts)| format!("{word} {}", facts.join(" or "))).collect();
        // Arithmetic that never ran has the feedback of int32s.
        let is_telling = !sides.is_empty() && self.check != Some(Reason::NeverExecuted);
        if is_telling { format!("{}: {}", self.reason, sides.join(", ")) } else { self.reason.to_owned() }
    }
}

impl fmt::Display for Deopts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (place, lost_code) = (&self.place, Vec::from_iter(&self.lost_code));
        writeln!(f, "{place} in {}: {}\n{}", place.function, self.explanation(), place.quoted())?;
        writeln!(f, "    {}, first at {}", count(self.count, "time"), duration(self.first_at_ms))?;
        if !lost_code.is_empty() {
            let [compiling, lower] = [self.compile_ms, self.lower_tiers_ms].map(duration);
            writeln!(f, "    lost {}: {compiling} of compiling, then {lower} in lower tiers", list(&lost_code))?;
        }
        Ok(())
    }
}
