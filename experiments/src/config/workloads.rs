//! The `workloads` list: built-in programs, files, patterns, and tables for programs of several files.

use super::document::Node;
use crate::text::{self, Fingerprint};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

macro_rules! embed {
    ($folder:literal: $($name:literal),*) => { &[$(($name, include_str!(concat!("../../", $folder, "/", $name, ".js")))),*] };
}

const PROGRAMS: &[(&str, &str)] = embed!["workloads":
    "evaluator",
    "cloth",
    "compress",
    "combinators",
    "ledger",
    "markup",
    "routes",
    "regression",
    "harbour",
    "schemas"
];

/// Small loops over arrays, for the loop optimizer.
const KERNELS: &[(&str, &str)] = embed!["workloads/kernels":
    "alpha-blend",
    "box-blur",
    "brightness",
    "column-update",
    "dot-product",
    "edit-distance",
    "gauss-seidel",
    "histogram",
    "integer-sum",
    "jacobi-1d",
    "jacobi-2d",
    "matrix-product",
    "matrix-rows",
    "maximum",
    "prefix-sum",
    "saxpy",
    "threshold"
];

const DEFAULT_ITERATIONS: usize = 50;
/// With a budget and no count, the budget decides; this only bounds the samples of very short iterations.
const DEFAULT_ITERATIONS_WITH_BUDGET: usize = 10_000;

/// A program to measure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Workload {
    /// Unique in the plan.
    pub name: String,
    /// Loaded in this order into one global scope. Not stored, so that a config may move.
    #[serde(skip)]
    pub sources: Vec<Source>,
    /// Of the sources' bytes.
    pub hash: String,
    /// The most iterations that one process runs.
    pub iterations: usize,
    /// A process stops iterating after this long.
    pub budget_s: Option<f64>,
    /// Whether every variant must print and return the same.
    pub check_output: bool,
}

/// One script of a workload.
#[derive(Clone, Debug)]
pub enum Source {
    /// An absolute path.
    File(PathBuf),
    /// A name, and a text from the binary or the config.
    Embedded(&'static str, String),
}

impl Source {
    /// The script's bytes.
    pub fn read(&self) -> Result<Vec<u8>, String> {
        match self {
            Source::File(path) => std::fs::read(path).map_err(text::about(path)),
            Source::Embedded(_, text) => Ok(text.as_bytes().to_vec()),
        }
    }

    fn name(&self) -> String {
        match self {
            Source::File(path) => path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            Source::Embedded(name, _) => (*name).to_owned(),
        }
    }
}

pub fn resolve(root: &Node) -> Result<Vec<Workload>, String> {
    let shared = effort(root)?;
    let mut workloads: Vec<Workload> = Vec::new();
    for entry in root.require("workloads")?.nonempty_items()? {
        let programs = if entry.value.is_object() {
            entry.allow_keys(&["name", "files", "before", "iterations", "budget_s", "check_output"])?;
            let parts: Result<Vec<_>, _> = entry.require("files")?.nonempty_items()?.iter().map(find).collect();
            vec![parts?.concat()]
        } else {
            find(&entry)?.into_iter().map(|source| vec![source]).collect()
        };
        let (iterations, budget_s) = effort(&entry)?;
        let budget_s = budget_s.or(shared.1);
        let default = if budget_s.is_some() { DEFAULT_ITERATIONS_WITH_BUDGET } else { DEFAULT_ITERATIONS };
        let iterations = iterations.or(shared.0).unwrap_or(default);
        let check_output = entry.optional("check_output")?.unwrap_or(true);
        for mut sources in programs {
            let last = &sources[sources.len() - 1];
            let mut name = entry.optional("name")?.unwrap_or_else(|| last.name());
            if let (Source::File(path), None) = (last, entry.get("name"))
                && workloads.iter().any(|other| other.name == name)
            {
                let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
                name = format!("{}/{name}", folder.display());
            }
            super::check_name(&entry, &name, workloads.iter().map(|other| &other.name))?;
            sources.splice(0..0, entry.optional("before")?.map(|code| Source::Embedded("before", code)));
            let hash = complete(&mut sources).map_err(|error| entry.error(error))?;
            workloads.push(Workload { name, sources, hash, iterations, budget_s, check_output });
        }
    }
    Ok(workloads)
}

fn effort(table: &Node) -> Result<(Option<usize>, Option<f64>), String> {
    Ok((table.bounded("iterations", 1..=1_000_000)?, table.bounded("budget_s", 0.001..=1e6)?))
}

/// The scripts that a `builtin:` name or a path stands for. Both may have `*` in them.
fn find(node: &Node) -> Result<Vec<Source>, String> {
    let entry: String = node.read()?;
    for (prefix, kind, suite) in [("builtin:", "built-in workload", PROGRAMS), ("kernel:", "built-in kernel", KERNELS)]
    {
        let Some(pattern) = entry.strip_prefix(prefix) else { continue };
        let names = super::select(kind, &[pattern], suite.iter().map(|&(name, _)| name));
        let names = names.map_err(|error| node.error(error))?;
        let chosen = suite.iter().filter(|(name, _)| names.iter().any(|chosen| chosen == name));
        return Ok(chosen.map(|(name, text)| Source::Embedded(name, (*text).to_owned())).collect());
    }
    let absolute = |path: &Path| std::path::absolute(path).map(Source::File).map_err(|error| node.error(error));
    let path = node.folder().join(&entry);
    if !entry.contains('*') {
        return Ok(vec![absolute(&path)?]);
    }
    let folder = glob::Pattern::escape(&node.folder().to_string_lossy());
    let pattern = Path::new(&folder).join(super::only_stars(&entry));
    let found = glob::glob(&pattern.to_string_lossy()).map_err(|error| node.error(error))?;
    let found: Vec<PathBuf> = found.collect::<Result<_, _>>().map_err(|error| node.error(error))?;
    if found.is_empty() {
        return Err(node.error(format!("no file matches {}", path.display())));
    }
    found.iter().map(|path| absolute(path)).collect()
}

/// Puts Octane's framework in front of a program that uses it without bringing it, and returns the hash of it all.
fn complete(sources: &mut Vec<Source>) -> Result<String, String> {
    let mut hash = Fingerprint::default();
    let (mut uses, mut defines) = (false, false);
    for source in sources.iter() {
        let bytes = source.read()?;
        hash.add(&bytes);
        let text = String::from_utf8_lossy(&bytes);
        uses |= text.contains("new BenchmarkSuite");
        defines |=
            ["function BenchmarkSuite", "class BenchmarkSuite", "BenchmarkSuite ="].iter().any(|s| text.contains(s));
    }
    if uses && !defines {
        let framework = match &sources[0] {
            Source::File(path) if path.with_file_name("base.js").is_file() => {
                Source::File(path.with_file_name("base.js"))
            }
            _ => Source::Embedded("benchmark-suite", include_str!("benchmark-suite.js").into()),
        };
        hash.add(&framework.read()?);
        sources.insert(0, framework);
    }
    Ok(hash.finish())
}
