//! Policies that record another policy's decisions, and that make recorded decisions again.
//!
//! A decision is tied to a function's hotness and not to a time, so with `concurrent=false` a replay compiles the same
//! functions at the same points as the run that was recorded that way.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{CALL_COST, Candidate, MAX_BUDGET, TieringPolicy};

/// What a policy answers for one function from some hotness on, until that function's next decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    /// The function's name, for readers only.
    #[serde(default)]
    pub function: String,
    /// A fingerprint of the function's text, and how many functions with that text were called before it.
    pub id: String,
    /// Eight for each call so far, and one for each loop iteration.
    pub hotness: u64,
    /// `None` for the interpreter.
    pub tier: Option<String>,
    /// The hotness that may pass before the policy is asked again. Without it, that is until the next decision.
    pub patience: Option<u64>,
}

/// Something kept for each function that is alive.
#[derive(Default)]
struct ByFunction<T> {
    by_cell: FxHashMap<u32, T>,
    seen: FxHashMap<u64, u32>,
}

impl<T> ByFunction<T> {
    /// `start` makes the entry from the function's id.
    fn get(&mut self, function: &Candidate, start: impl FnOnce(String) -> T) -> &mut T {
        // The first poll comes with the first call. An entry from before is that of a function which was collected.
        if function.code.progress.hotness <= CALL_COST as u64 {
            self.by_cell.remove(&function.code.id());
        }
        self.by_cell.entry(function.code.id()).or_insert_with(|| {
            let fingerprint = function.code.fingerprint();
            let earlier = self.seen.entry(fingerprint).and_modify(|count| *count += 1).or_default();
            start(format!("{fingerprint:016x}-{earlier}"))
        })
    }
}

/// What a policy has answered: a tier and a patience.
type Answer = (Option<usize>, u64);

/// Follows another policy, and notes each answer that differs from the one before for that function.
pub struct Recording {
    policy: Box<dyn TieringPolicy>,
    decisions: Rc<RefCell<Vec<Decision>>>,
    latest: ByFunction<(String, Option<Answer>)>,
}

impl Recording {
    /// Adds the decisions of `policy` to `decisions`.
    pub fn new(policy: Box<dyn TieringPolicy>, decisions: Rc<RefCell<Vec<Decision>>>) -> Recording {
        Recording { policy, decisions, latest: ByFunction::default() }
    }
}

impl TieringPolicy for Recording {
    fn choose(&mut self, function: &Candidate) -> Answer {
        let (tier, patience) = self.policy.choose(function);
        let answer = (tier, patience.min(MAX_BUDGET as u64));
        let (id, latest) = self.latest.get(function, |id| (id, None));
        if latest.replace(answer) != Some(answer) {
            self.decisions.borrow_mut().push(Decision {
                function: function.code.template.display_name(),
                id: id.clone(),
                hotness: function.code.progress.hotness,
                tier: tier.map(|tier| function.tiers[tier].name.to_owned()),
                patience: Some(answer.1),
            });
        }
        answer
    }
}

/// Makes the given decisions, whatever the thresholds are. A function without any stays in the interpreter.
pub struct Replay {
    unmatched: Rc<RefCell<FxHashMap<String, Vec<Decision>>>>,
    matched: ByFunction<Vec<Decision>>,
}

impl Replay {
    /// The decisions may be in any order.
    pub fn new(mut decisions: Vec<Decision>) -> Replay {
        decisions.sort_by_key(|decision| decision.hotness);
        let mut by_id: FxHashMap<_, Vec<_>> = FxHashMap::default();
        decisions.into_iter().for_each(|decision| by_id.entry(decision.id.clone()).or_default().push(decision));
        Replay { unmatched: Rc::new(by_id.into()), matched: ByFunction::default() }
    }

    /// Gives a way to ask later for the names of the functions that were to be compiled, but have not been called.
    pub fn missing(&self) -> impl Fn() -> Vec<String> + use<> {
        let unmatched = self.unmatched.clone();
        move || {
            let compiled =
                |decisions: &Vec<Decision>| Some(decisions.iter().find(|d| d.tier.is_some())?.function.clone());
            unmatched.borrow().values().filter_map(compiled).collect()
        }
    }
}

impl TieringPolicy for Replay {
    fn choose(&mut self, function: &Candidate) -> Answer {
        let decisions = self.matched.get(function, |id| self.unmatched.borrow_mut().remove(&id).unwrap_or_default());
        let hotness = function.code.progress.hotness;
        let (past, future) = decisions.split_at(decisions.partition_point(|decision| decision.hotness <= hotness));
        let wanted = past.last().and_then(|decision| decision.tier.as_deref());
        let until_next = || future.first().map_or(u64::MAX, |next| next.hotness - hotness - 1);
        let patience = past.last().and_then(|decision| decision.patience).unwrap_or_else(until_next);
        (function.tiers().find(|&tier| Some(function.tiers[tier].name) == wanted), patience)
    }
}
