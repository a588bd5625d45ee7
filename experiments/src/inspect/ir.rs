//! The view `ir`: an optimizer's graph between its passes, and its remarks.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;

use gearbox_vm::inspection::{InstalledCode, ListedNode};
use serde::Serialize;

use super::drawing::{Diagram, dot_graph, dot_label};
use super::run::{Compiled, Heading, Origin, Run};
use crate::text;

/// Which graphs to show. By default, each compilation's last.
#[derive(clap::Args, Default, PartialEq)]
pub struct PassArgs {
    /// For `ir`: the graph before this pass
    #[arg(long, value_name = "PASS")]
    before: Option<String>,
    /// For `ir`: the graph after this pass, or after each if it is `all`
    #[arg(long, value_name = "PASS")]
    after: Option<String>,
}

const ALL: &str = "all";

#[derive(Serialize)]
pub struct Ir {
    #[serde(flatten)]
    heading: Heading,
    passes: Vec<gearbox_vm::PassRecord>,
    remarks: Vec<Remark>,
    /// Each version of a node once. Blocks refer to them by their index here.
    nodes: Vec<Node>,
    pub stages: Vec<Stage>,
}

#[derive(Serialize)]
struct Remark {
    pass: &'static str,
    line: u32,
    text: String,
}

#[derive(Serialize)]
struct Node {
    id: u32,
    text: String,
    inputs: Vec<u32>,
    #[serde(flatten)]
    origin: Origin,
}

#[derive(Serialize)]
pub struct Stage {
    after: &'static str,
    blocks: Vec<Block>,
}

#[derive(Serialize)]
struct Block {
    id: u32,
    /// Such as `b2 loop`.
    title: String,
    successors: Vec<u32>,
    nodes: Vec<usize>,
}

impl Run<'_> {
    /// The error is for the user.
    pub fn ir(&self, PassArgs { before, after }: &PassArgs) -> Result<Vec<Ir>, String> {
        let listed: Vec<_> = self.chosen_code().filter(|compiled| !compiled.code.listing.stages.is_empty()).collect();
        let known = BTreeSet::from_iter(listed.iter().flat_map(|it| &it.code.listing.stages).map(|stage| stage.pass));
        let mut named = before.iter().chain(after.iter().filter(|pass| *pass != ALL));
        if let Some(wrong) = named.find(|pass| !known.is_empty() && !known.contains(pass.as_str())) {
            return Err(text::unknown("pass", wrong, &Vec::from_iter(known)));
        }
        let is_shown = |pass: &str, next: Option<&str>| match (before.as_deref(), after.as_deref()) {
            (None, None) => next.is_none(),
            (before, after) => [Some(pass), Some(ALL)].contains(&after) || (next.is_some() && next == before),
        };
        Ok(listed
            .into_iter()
            .map(|compiled| self.listing(compiled, is_shown))
            .filter(|ir| !ir.stages.is_empty())
            .collect())
    }

    /// Has the stages that are shown, given the passes before and after each.
    pub fn listing(&self, compiled: &Compiled, is_shown: impl Fn(&str, Option<&str>) -> bool) -> Ir {
        let (code, listing) = (&compiled.code, &compiled.code.listing);
        let (mut nodes, mut indices, mut stages) = (Vec::new(), HashMap::<&Arc<ListedNode>, usize>::new(), Vec::new());
        let next = listing.stages.iter().skip(1).map(|stage| Some(stage.pass)).chain([None]);
        for (stage, _) in listing.stages.iter().zip(next).filter(|(stage, next)| is_shown(stage.pass, *next)) {
            let blocks = stage.blocks.iter().map(|block| {
                let own = block.nodes.iter().map(|node| {
                    *indices.entry(node).or_insert_with(|| {
                        let (text, origin) = (with_names(&node.text, code), self.origin(code.function, node.position));
                        nodes.push(Node { id: node.id, text, inputs: node.inputs.clone(), origin });
                        nodes.len() - 1
                    })
                });
                let notes = [(block.is_loop, " loop"), (block.is_cold, " cold")].into_iter().filter(|note| note.0);
                let title = notes.fold(format!("b{}", block.id), |title, note| title + note.1);
                Block { id: block.id, title, successors: block.successors.clone(), nodes: own.collect() }
            });
            stages.push(Stage { after: stage.pass, blocks: blocks.collect() });
        }
        let on_calls = listing.remarks.iter().map(|remark| {
            let Origin { line, inlined, .. } = self.origin(code.function, remark.position);
            let text = inlined.map_or(remark.text.clone(), |inlined| format!("in {inlined}, {}", remark.text));
            Remark { pass: remark.pass, line, text }
        });
        let on_loops = compiled.remarks.iter().map(|remark| {
            let text = format!("{}{}", if remark.applied { "" } else { "not done: " }, remark.text);
            Remark { pass: remark.pass, line: remark.line, text }
        });
        let remarks = on_calls.chain(on_loops);
        Ir {
            heading: self.heading(compiled),
            passes: compiled.passes.clone(),
            remarks: remarks.collect(),
            nodes,
            stages,
        }
    }
}

/// Replaces each `#id` by the cell's name.
fn with_names(text: &str, code: &InstalledCode) -> String {
    let mut parts = text.split('#');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
        let name = part[..part.len() - rest.len()].parse().ok().and_then(|id| code.names.get(&id));
        name.map_or_else(|| format!("{text}#{part}"), |name| format!("{text}<{name}>{rest}"))
    })
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}", self.line)?;
        self.inlined.iter().try_for_each(|inlined| write!(f, ", in {inlined}"))
    }
}

impl Ir {
    /// The blocks with their nodes, and the jumps between them.
    pub fn diagram(&self, stage: &Stage) -> Diagram {
        let lines = |block: &Block| {
            std::iter::once(&block.title)
                .chain(block.nodes.iter().map(|&node| &self.nodes[node].text))
                .cloned()
                .collect()
        };
        Diagram {
            boxes: stage.blocks.iter().map(|block| (block.id, lines(block))).collect(),
            arrows: stage.blocks.iter().flat_map(|block| block.successors.iter().map(|&to| (block.id, to))).collect(),
        }
    }

    /// A graph for each stage. Blocks are clusters, jumps are bold, and the other arrows carry values.
    pub fn dot(&self) -> String {
        let graph = |stage: &Stage| {
            let (mut clusters, mut arrows) = (String::new(), String::new());
            let scheduled =
                BTreeSet::from_iter(stage.blocks.iter().flat_map(|it| &it.nodes).map(|&at| self.nodes[at].id));
            for Block { id: block, title, successors, nodes } in &stage.blocks {
                clusters += &format!(
                    "  subgraph cluster_{block} {{\n    label=\"\";\n    b{block} [label={}, style=bold];\n",
                    dot_label(&[title])
                );
                let mut last = format!("b{block}");
                for Node { id, text, inputs, .. } in nodes.iter().map(|&node| &self.nodes[node]) {
                    clusters +=
                        &format!("    v{id} [label={}];\n    {last} -> v{id} [style=invis];\n", dot_label(&[text]));
                    let inputs = inputs.iter().filter(|input| scheduled.contains(input));
                    arrows
                        .extend(inputs.map(|input| format!("  v{input} -> v{id} [color=gray50, constraint=false];\n")));
                    last = format!("v{id}");
                }
                clusters += "  }\n";
                arrows.extend(successors.iter().map(|next| format!("  {last} -> b{next} [style=bold];\n")));
            }
            dot_graph(&format!("{}, after {}", self.heading, stage.after), &(clusters + &arrows))
        };
        self.stages.iter().map(graph).collect()
    }
}

impl fmt::Display for Ir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.heading)?;
        self.remarks
            .iter()
            .try_for_each(|remark| writeln!(f, "  {}, line {}: {}", remark.pass, remark.line, remark.text))?;
        for stage in &self.stages {
            writeln!(f, "  after {}:", stage.after)?;
            for block in &stage.blocks {
                let successors: String = block.successors.iter().map(|next| format!(" → b{next}")).collect();
                writeln!(f, "    {}{successors}", block.title)?;
                let mut nodes = block.nodes.iter().map(|&node| &self.nodes[node]);
                nodes.try_for_each(|node| writeln!(f, "      {:<70} ; {}", node.text, node.origin))?;
            }
        }
        writeln!(f)
    }
}
