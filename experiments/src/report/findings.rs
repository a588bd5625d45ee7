//! The results in sentences. A sentence claims no more than the interval behind it allows.

use crate::config::{Origin, ladder};
use crate::statistics::{Cell, Class, Ratio, Summary, Verdict, median};
use crate::text::{count, duration, list, number};

/// With more variants than this, only the fastest and the slowest get a sentence.
const MOST_DESCRIBED: usize = 8;

/// What the experiment found.
pub fn findings(summary: &Summary) -> Vec<String> {
    // A config with claims asks about those, and not about which variant is fastest.
    if !summary.claims.is_empty() {
        return super::claims::sentences(summary);
    }
    [
        speeds(summary),
        compile_costs(summary),
        break_evens(summary),
        hindsight(summary),
        ablations(summary),
        sweeps(summary),
        control(summary),
    ]
    .concat()
}

/// Why the figures may not mean what they seem to.
pub fn cautions(summary: &Summary) -> Vec<String> {
    let mut cautions = summary.warnings.clone();
    let all = summary.cells.len();
    if let failed @ 1.. = summary.cells.iter().filter(|cell| cell.failure.is_some()).count() {
        cautions
            .push(format!("{failed} of {all} pairs of workload and variant failed, and are left out of the means."));
    }
    for (index, variant) in summary.plan().variants.iter().enumerate() {
        let unused: Vec<&str> =
            summary.column(index).filter(|cell| cell.top_tier_unused).map(|cell| cell.workload).collect();
        if let (Some(top), false) = (variant.top_tier(), unused.is_empty()) {
            cautions.push(format!(
                "Under “{}”, the {top} never ran in some or all processes of {}.",
                variant.name,
                list(&unused)
            ));
        }
    }
    let never_settles =
        |cell: &&Cell| cell.measured.as_ref().is_some_and(|m| m.classes.contains_key(&Class::NoSteadyState));
    if let unsettled @ 1.. = summary.cells.iter().filter(never_settles).count() {
        cautions.push(format!(
            "In {unsettled} of {all} pairs of workload and variant some process reached no steady state, and its last \
             quarter stands in. More iterations or a quieter machine would help."
        ));
    }
    cautions
}

/// Goes on from "it ...".
fn compared(ratio: &Ratio, other: &str) -> String {
    let other = format!("“{other}”");
    let interval = ratio
        .interval
        .map_or(String::new(), |(low, high)| format!(" (95% interval {} to {})", number(low), number(high)));
    let times = number(ratio.value);
    match ratio.verdict {
        Verdict::Faster => format!("runs {times} times as fast as {other}{interval}"),
        Verdict::Slower => format!("is slower than {other}, at {times} times its speed{interval}"),
        Verdict::Equivalent => format!("is as fast as {other}{interval}"),
        Verdict::Unsure => format!("measured {times} times the speed of {other}{interval}, which may be noise"),
    }
}

fn speeds(summary: &Summary) -> Vec<String> {
    let plan = summary.plan();
    let declared = (0..plan.variants.len())
        .filter(|&i| plan.variants[i].origin == Origin::Declared && i != plan.reference_index());
    let mut ranked: Vec<(usize, Ratio)> =
        declared.filter_map(|index| Some((index, summary.overall[index].speedup?))).collect();
    ranked.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
    if ranked.len() > MOST_DESCRIBED {
        ranked.drain(1..ranked.len() - 1);
    }
    let sentence = |(index, speedup): (usize, Ratio)| {
        let overall = &summary.overall[index];
        let mut sentence = format!("In steady state, “{}” {}", overall.variant, compared(&speedup, &plan.reference));
        if overall.workloads < plan.workloads.len() {
            sentence += &format!(", on {} of {} workloads", overall.workloads, plan.workloads.len());
        }
        if let Some(work) = overall.work.as_ref().filter(|work| work.compile_ms > 0.0) {
            sentence += &format!(". It compiles for {} in an average run", duration(work.compile_ms));
        }
        let iterates = |cell: &&Cell| cell.measured.as_ref().is_some_and(|measured| measured.curve_ms.len() > 1);
        let ahead: Vec<f64> =
            summary.column(index).filter(iterates).filter_map(|cell| Some(cell.ahead_from? as f64)).collect();
        if speedup.verdict == Verdict::Faster && !ahead.is_empty() {
            let (workloads, from) = (count(ahead.len(), "workload"), median(ahead).ceil());
            sentence += &format!(
                ". Counting loading and warm-up, it ends ahead on {workloads}, typically from iteration {from}"
            );
        }
        sentence + "."
    };
    ranked.into_iter().map(sentence).collect()
}

fn compile_costs(summary: &Summary) -> Vec<String> {
    let sentence = |variant: usize| {
        let overall = &summary.overall[variant];
        let tiers = overall.work.iter().flat_map(|work| &work.tiers);
        let costs: Vec<String> =
            tiers.map(|tier| format!("{} in the {}", duration(tier.ms_each()), tier.tier)).collect();
        format!("Under “{}”, one compilation takes on average {}.", overall.variant, costs.join(", "))
    };
    summary.featured().map(sentence).into_iter().collect()
}

fn break_evens(summary: &Summary) -> Vec<String> {
    let sentence = |tier: &str| {
        let payoffs = summary.payoffs.iter().filter(|payoff| payoff.tier == tier);
        let calls: Vec<f64> = payoffs.clone().filter_map(|payoff| payoff.break_even_calls).collect();
        let (gaining, all) = (calls.len(), count(payoffs.count(), "hot function"));
        (gaining > 0).then(|| {
            format!(
                "The {tier} clearly gains on the tier below for {gaining} of {all}; the median one has repaid its \
                 compile time after {} calls.",
                median(calls).ceil()
            )
        })
    };
    ladder(&summary.plan().variants).into_iter().filter_map(sentence).collect()
}

fn hindsight(summary: &Summary) -> Vec<String> {
    let sentence = |variant: usize| {
        let ratios = summary.column(variant).filter_map(|cell| Some((cell.workload, cell.hindsight?.ratio())));
        let (workload, worst) = ratios.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(format!(
            "Under “{}”, compiling and running functions takes an estimated {} times as long as with the best choice \
             of tiers in hindsight. The furthest from it is {workload}, at {} times.",
            summary.overall[variant].variant,
            number(summary.overall[variant].over_hindsight?),
            number(worst),
        ))
    };
    summary.featured().and_then(sentence).into_iter().collect()
}

fn ablations(summary: &Summary) -> Vec<String> {
    let mut sentences = Vec::new();
    for ablation in summary.ablations() {
        for (verdict, outcome) in [
            (Verdict::Slower, "is slower without"),
            (Verdict::Faster, "is faster without"),
            (Verdict::Equivalent, "is as fast without"),
            (Verdict::Unsure, "shows no clear change without"),
        ] {
            let switches = ablation.switches.iter().filter(|switch| switch.speed.verdict == verdict);
            let named: Vec<String> =
                switches.map(|s| format!("{} ({:+.1}%)", s.option, 100.0 * (s.speed.value - 1.0))).collect();
            if !named.is_empty() {
                sentences.push(format!("The variant “{}” {outcome} each of: {}.", ablation.base, list(&named)));
            }
        }
    }
    sentences
}

fn sweeps(summary: &Summary) -> Vec<String> {
    let sentences = summary.sweeps().into_iter().filter_map(|sweep| {
        // A point that failed somewhere has a mean over other workloads, which cannot be ranked with the rest.
        let most_workloads = sweep.variants.iter().map(|&index| summary.overall[index].workloads).max()?;
        let points =
            sweep.variants.iter().map(|&index| &summary.overall[index]).filter(|o| o.workloads == most_workloads);
        let points: Vec<(&str, Ratio)> =
            points.filter_map(|overall| Some((overall.variant, overall.whole_run_speedup?))).collect();
        let (name, best) = points.iter().max_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
        let (worst_name, worst) = points.iter().min_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
        let overlaps =
            |ratio: &Ratio| ratio.interval.zip(best.interval).is_none_or(|((_, high), (low, _))| high >= low);
        let close = points.iter().filter(|(_, ratio)| overlaps(ratio)).count() - 1;
        Some(format!(
            "Over whole runs, the best point of the sweep is “{name}”, which {}. Of {}, {close} may be as good. \
             The worst, “{worst_name}”, has a speed-up of {}.",
            compared(best, &summary.plan().reference),
            count(points.len() - 1, "other point"),
            number(worst.value),
        ))
    });
    sentences.collect()
}

fn control(summary: &Summary) -> Vec<String> {
    let controls =
        summary.plan().variants.iter().zip(&summary.overall).filter(|(variant, _)| variant.origin == Origin::Control);
    let sentence = |ratio: Ratio| {
        let moral = match ratio.verdict {
            Verdict::Faster | Verdict::Slower => {
                "Chance does that once in twenty experiments; otherwise the machine is too noisy to trust"
            }
            Verdict::Equivalent | Verdict::Unsure => "Take a difference of that size for noise",
        };
        format!("The control, a duplicate of the reference, {}. {moral}.", compared(&ratio, &summary.plan().reference))
    };
    controls.filter_map(|(_, overall)| overall.speedup.map(sentence)).collect()
}
