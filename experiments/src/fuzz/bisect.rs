//! Finds what makes a program go wrong: first the tiers and passes that it takes, then the compilation.
//!
//! Passes come first, because switching one may change which functions are compiled and in what order.

use super::runner::Outcome;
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
    let failing = |variant: &Variant| run(variant).ok().filter(|outcome| outcome.fault(&right).is_some());
    Ok(Some(format!("Wrong: {fault}\n{}", blame(variant, failing)?)))
}

/// `failing` runs the program, and gives the outcome if it is wrong.
fn blame(variant: Variant, mut failing: impl FnMut(&Variant) -> Option<Outcome>) -> Result<String, String> {
    let mut variant = variant.simplify(|variant| failing(variant).is_some());
    if variant.tiers.is_empty() {
        return Ok(format!("No tier is needed for that.\nReproduce with: {variant}\n"));
    }
    let needed = needed_passes(&mut variant, |variant| failing(variant).is_some());
    let (count, outcome) = first_failing(|count| failing(&variant.clone().with(LIMIT, count)))
        .ok_or("the failure does not repeat, so it cannot be bisected")?;
    let passes = match needed.is_empty() {
        true => "none that can be switched off".to_owned(),
        false => needed.join(", "),
    };
    let function = outcome.last_compiled.unwrap_or_else(|| "unknown, as no compilation ended".to_owned());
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

    #[test]
    fn finds_the_first_count_that_fails() {
        for first in [1, 2, 3, 8, 9, 1000] {
            assert_eq!(first_failing(|count| (count >= first).then_some(count)), Some((first, first)));
        }
        assert_eq!(first_failing(|_| None::<()>), None);
    }
}
