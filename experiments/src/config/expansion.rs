//! A variant's options: `set` fixes some, `sweep` crosses lists of values, `ablate` turns switches off in turn.

use super::document::Node;
use super::{Host, Variant};
use crate::text;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The most variants that one table may stand for.
const MOST_VARIANTS: usize = 500;

/// Why a plan has a variant. The report groups variants by it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// The config has it as written.
    Declared,
    /// It duplicates the reference, to show how much is noise.
    Control,
    /// It is another variant with one switch off.
    Ablation {
        /// The variant with the switch on.
        base: String,
        /// The switch.
        option: String,
    },
    /// It is one point of a sweep.
    Sweep {
        /// The name of the table that has the sweep.
        family: String,
        /// The options that vary.
        options: Vec<String>,
    },
}

/// The variants that `table` stands for. Keys and values are checked if there is a `host` to ask.
pub fn expand(mut base: Variant, table: &Node, host: Option<&Host>) -> Result<Vec<Variant>, String> {
    for (key, node) in options(table.get("set"), host)? {
        base.set.insert(key.clone(), checked(&key, scalar(&node)?, &node, host)?);
    }
    match (table.get("sweep"), table.get("ablate")) {
        (Some(_), Some(ablate)) => Err(ablate.error("a variant has either `sweep` or `ablate`")),
        (Some(node), None) => sweep(base, &node, host),
        (None, Some(node)) => ablate(base, &node, host),
        (None, None) => Ok(vec![base]),
    }
}

/// A table's entries under their dotted keys, so that `a.b = 1` and `"a.b" = 1` mean the same.
fn options<'a>(table: Option<Node<'a>>, host: Option<&Host>) -> Result<Vec<(String, Node<'a>)>, String> {
    let Some(table) = table else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for (key, node) in table.entries()? {
        if node.value.is_object() && node.get("from").is_none() {
            found.extend(options(Some(node), None)?.into_iter().map(|(rest, node)| (format!("{key}.{rest}"), node)));
        } else {
            found.push((key.to_owned(), node));
        }
    }
    match host.and_then(|host| Some((host, found.iter().find(|(key, _)| !host.options.contains(key))?))) {
        Some((host, (key, node))) => Err(node.error(text::unknown("option", key, &host.options))),
        None => Ok(found),
    }
}

fn scalar(node: &Node) -> Result<String, String> {
    match node.value {
        Value::String(text) => Ok(text.clone()),
        Value::Bool(_) | Value::Number(_) => Ok(node.value.to_string()),
        _ => Err(node.error("expected a number, a string, true or false")),
    }
}

fn checked(key: &str, value: String, node: &Node, host: Option<&Host>) -> Result<String, String> {
    host.map_or(Ok(()), |host| (host.check_option)(key, &value)).map_err(|error| node.error(error))?;
    Ok(value)
}

fn sweep(base: Variant, table: &Node, host: Option<&Host>) -> Result<Vec<Variant>, String> {
    let axes = options(Some(table.clone()), host)?;
    if axes.is_empty() {
        return Err(table.error("the sweep has no options"));
    }
    let origin =
        Origin::Sweep { family: base.name.clone(), options: axes.iter().map(|(key, _)| key.clone()).collect() };
    let mut variants = vec![Variant { origin, ..base }];
    for (key, node) in &axes {
        let values = match node.value {
            Value::Object(_) => range(node)?,
            _ => node.nonempty_items()?.iter().map(scalar).collect::<Result<_, _>>()?,
        };
        if variants.len() * values.len() > MOST_VARIANTS {
            return Err(node.error(format!("the sweep has more than {MOST_VARIANTS} points")));
        }
        let mut crossed = Vec::new();
        for variant in &variants {
            for value in &values {
                let mut point = Variant { name: format!("{} {key}={value}", variant.name), ..variant.clone() };
                point.set.insert(key.clone(), checked(key, value.clone(), node, host)?);
                crossed.push(point);
            }
        }
        variants = crossed;
    }
    Ok(variants)
}

/// `{ from, to, step }` or `{ from, to, factor }`, in whole numbers.
fn range(table: &Node) -> Result<Vec<String>, String> {
    table.allow_keys(&["from", "to", "step", "factor"])?;
    let (from, to): (u64, u64) = (table.require("from")?.read()?, table.require("to")?.read()?);
    let (step, factor) = match (table.bounded("step", 1..=u64::MAX)?, table.bounded("factor", 2..=u64::MAX)?) {
        _ if from > to => return Err(table.error("`from` is greater than `to`")),
        (Some(_), Some(_)) => return Err(table.error("a range has either `step` or `factor`")),
        (None, Some(_)) if from == 0 => return Err(table.error("a range with a `factor` cannot start from 0")),
        (None, Some(factor)) => (0, factor),
        (step, None) => (step.unwrap_or(1), 1),
    };
    let values = std::iter::successors(Some(from), |value| value.checked_mul(factor)?.checked_add(step));
    Ok(values.take_while(|value| *value <= to).take(MOST_VARIANTS + 1).map(|value| value.to_string()).collect())
}

fn ablate(base: Variant, list: &Node, host: Option<&Host>) -> Result<Vec<Variant>, String> {
    let mut variants = vec![base.clone()];
    for node in list.nonempty_items()? {
        let pattern: String = node.read()?;
        let keys = match host {
            Some(host) => super::select("option", &[pattern], &host.options).map_err(|error| node.error(error))?,
            None => vec![pattern],
        };
        for key in keys {
            let mut variant = base.clone();
            variant.name = format!("{} without {}", base.name, key.replace(".passes.", " "));
            variant.set.insert(key.clone(), checked(&key, "false".into(), &node, host)?);
            variant.origin = Origin::Ablation { base: base.name.clone(), option: key };
            variants.push(variant);
        }
    }
    Ok(variants)
}
