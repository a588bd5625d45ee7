//! Finds what makes a program go wrong: first the tiers and passes that it takes, then the compilation.
//!
//! Passes come first, because switching one may change which functions are compiled and in what order.

use super::{Runner, Script, Variant};

const LIMIT: &str = "bisect.compilations";
/// No run compiles more often than this.
const MOST_COMPILATIONS: u32 = 1 << 24;

/// A report of what is guilty, or `None` if the scripts do under `variant` what they do in the interpreter.
pub fn bisect(runner: &mut Runner, scripts: &[Script], variant: Variant) -> Result<Option<String>, String> {
    let mut run =
        |variant: &Variant| runner.run(scripts, variant).map_err(|error| format!("cannot run a worker: {error}"));
    let right = run(&Variant::default())?;
    if let Some(fault) = right.breakdown() {
        return Err(format!("nothing to compare with: in the interpreter, {fault}"));
    }
    if let Some(fault) = run(&Variant::default())?.fault(&right) {
        return Err(format!("the program prints something else each time, so it cannot be bisected: {fault}"));
    }
    let Some(fault) = run(&variant)?.fault(&right) else { return Ok(None) };
    let failing = |variant: &Variant| {
        let outcome = run(variant).ok().filter(|outcome| outcome.fault(&right).is_some())?;
        Some(outcome.last_compiled.unwrap_or_else(|| "unknown, as no compilation ended".to_owned()))
    };
    Ok(Some(format!("Wrong: {fault}\n{}", blame(variant, failing)?)))
}

/// `failing` runs the program, and if that goes wrong, says what was compiled last.
fn blame(variant: Variant, mut failing: impl FnMut(&Variant) -> Option<String>) -> Result<String, String> {
    let mut variant = variant.simplify(|variant| failing(variant).is_some());
    if variant.tiers.is_empty() {
        return Ok(format!("No tier is needed for that.\nReproduce with: {variant}\n"));
    }
    let needed = needed_passes(&mut variant, |variant| failing(variant).is_some());
    let (count, function) = first_failing(|count| failing(&variant.clone().with(LIMIT, count)))
        .ok_or("the failure does not repeat, so it cannot be bisected")?;
    let passes = match needed.is_empty() {
        true => "none that can be switched off".to_owned(),
        false => needed.join(", "),
    };
    Ok(format!("Compilation {count}: {function}\nPasses: {passes}\nReproduce with: {}\n", variant.with(LIMIT, count)))
}

/// Switches off each pass that the failure can do without, and lists the others.
fn needed_passes(variant: &mut Variant, mut fails: impl FnMut(&Variant) -> bool) -> Vec<String> {
    let mut needed = Vec::new();
    // Later passes first: they often need earlier ones to have anything to do.
    for (key, _) in variant.passes().into_iter().filter(|&(_, is_on)| is_on).rev() {
        let without = variant.clone().with(&key, false);
        if fails(&without) {
            *variant = without;
        } else {
            needed.insert(0, key);
        }
    }
    needed
}

/// A count for which `failing` gives something, while for one less it does not.
fn first_failing<T>(mut failing: impl FnMut(u32) -> Option<T>) -> Option<(u32, T)> {
    let mut doubling =
        std::iter::successors(Some(1), |count| Some(count * 2).filter(|&count| count <= MOST_COMPILATIONS));
    let (mut bad, mut found) = doubling.find_map(|count| Some((count, failing(count)?)))?;
    let mut good = bad / 2;
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        match failing(middle) {
            Some(outcome) => (bad, found) = (middle, outcome),
            None => good = middle,
        }
    }
    Some((bad, found))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::EngineArgs;

    #[test]
    fn blames_the_tier_pass_and_compilation_that_a_failure_needs() {
        let all = Variant::chosen(&EngineArgs::default()).unwrap().with("stress.gc_every", 9);
        let Some(top) = all.tiers.last().cloned() else { return };
        let guilty = all.passes().into_iter().rfind(|(key, is_on)| *is_on && key.starts_with(&top));
        let report = blame(all, |variant| {
            let count = variant.settings.get(LIMIT).map_or(40, |count| count.parse().unwrap());
            let has_cause = variant.tiers.contains(&top) && guilty.iter().all(|pass| variant.passes().contains(pass));
            (has_cause && count >= 13).then(|| format!("f{count}"))
        });
        let (report, pass) = (report.unwrap(), guilty.map_or("none that can be switched off".into(), |(key, _)| key));
        assert!(
            report.starts_with(&format!("Compilation 13: f13\nPasses: {pass}\nReproduce with: --tiers {top} ")),
            "{report}"
        );
        assert!(!report.contains("stress"), "{report}");
    }

    #[test]
    fn finds_the_first_count_that_fails() {
        for first in [1, 2, 3, 8, 9, 1000] {
            assert_eq!(first_failing(|count| (count >= first).then_some(count)), Some((first, first)));
        }
        assert_eq!(first_failing(|_| None::<()>), None);
    }
}
