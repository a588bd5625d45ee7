//! A config's claims in a report.

use super::table::Table;
use crate::statistics::{Judged, Summary};
use crate::text::{list, number};

pub fn table(summary: &Summary) -> Table {
    let headings = ["claim", "needs", "under", ">ratio", ">95% interval", "verdict"];
    let mut table = Table::new("claims", "Claims", &headings);
    for Judged { claim, outcomes } in &summary.claims {
        let bounds = [("≥", claim.at_least), ("≤", claim.at_most)];
        let needs: Vec<_> =
            bounds.iter().filter_map(|(sign, bound)| Some(format!("{sign} {}", number((*bound)?)))).collect();
        table.rows.extend(outcomes.iter().map(|outcome| {
            let interval = outcome.interval.map(|(low, high)| format!("{} to {}", number(low), number(high)));
            let (under, ratio) = (outcome.under.clone(), number(outcome.ratio));
            vec![
                claim.says.clone(),
                needs.join(", "),
                under,
                ratio,
                interval.unwrap_or_default(),
                outcome.verdict.into(),
            ]
        }));
    }
    table
}

pub fn sentences(summary: &Summary) -> Vec<String> {
    let sentence = |Judged { claim, outcomes }: &Judged| {
        let clause = |(verdict, words): (&str, &str)| {
            let such = outcomes.iter().filter(|outcome| outcome.verdict == verdict);
            let each: Vec<_> = such.map(|outcome| format!("{} ({}×)", outcome.under, number(outcome.ratio))).collect();
            (!each.is_empty()).then(|| format!("{words} for {}", list(&each)))
        };
        let clauses =
            [("holds", "holds"), ("fails", "fails"), ("unsure", "is undecided")].into_iter().filter_map(clause);
        let verdicts = clauses.reduce(|all, next| all + "; it " + &next).unwrap_or("was not measured".into());
        format!("“{}” {verdicts}.", claim.says)
    };
    summary.claims.iter().map(sentence).collect()
}
