//! The `[[variant]]` tables: which engine runs a workload, and with which tiers and options.

use super::document::Node;
use super::expansion::{self, Origin};
use crate::engine;
use crate::text::{self, Fingerprint};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// gearbox's own tiers, lowest first. Peers' tiers go by the same names.
pub const TIERS: [&str; 3] = ["baseline", "midtier", "optimizer"];

const KEYS: [&str; 12] = [
    "name",
    "engine",
    "executable",
    "command",
    "optional",
    "tiers",
    "pipeline",
    "set",
    "flags",
    "sweep",
    "ablate",
    "replay",
];

/// The first variants of a config that declares none. One for each added tier follows, and one for all tiers.
const LADDER: [(&str, &[&str]); 4] = [
    ("interpreter", &[]),
    ("baseline", &["baseline"]),
    ("baseline+midtier", &["baseline", "midtier"]),
    ("optimizer", &["optimizer"]),
];

/// The gearbox that variants run on unless they name another engine.
pub struct Host {
    /// The `gearbox` binary.
    pub executable: PathBuf,
    /// Its tiers, lowest first.
    pub tiers: Vec<&'static str>,
    /// Every key of `gearbox options`.
    pub options: Vec<String>,
    /// Says what is wrong with a key's value, if anything.
    pub check_option: fn(key: &str, value: &str) -> Result<(), String>,
}

impl Host {
    /// The program that is running.
    pub fn this() -> Result<Host, String> {
        let executable = std::env::current_exe().map_err(|error| format!("cannot find gearbox itself: {error}"))?;
        Ok(Host {
            executable,
            tiers: engine::tier_names(),
            options: engine::default_options().iter().map(|(key, ..)| key.to_owned()).collect(),
            check_option: |key, value| engine::check_options(None, &[(key.to_owned(), value.to_owned())]),
        })
    }
}

/// What runs the workloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// `gearbox run`.
    Gearbox,
    /// V8, in Node.
    Node,
    /// JavaScriptCore's shell.
    Jsc,
    /// QuickJS.
    Qjs,
    /// Any other shell.
    Command,
}

/// One way of running the workloads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variant {
    /// Unique in the plan.
    pub name: String,
    /// What runs.
    pub engine: Engine,
    /// An absolute path. Not stored, so that a binary may move.
    #[serde(skip)]
    pub executable: PathBuf,
    /// The hash of the executable.
    pub binary: String,
    /// The tiers allowed, lowest first; none given for a command.
    pub tiers: Option<Vec<String>>,
    /// For `--set`.
    pub set: BTreeMap<String, String>,
    /// Further arguments for the executable.
    pub flags: Vec<String>,
    /// The variant whose tiering decisions it makes, from one recorded process for each workload.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<Box<Variant>>,
    /// Why the plan has this variant.
    pub origin: Origin,
}

impl Variant {
    /// The highest tier allowed, if that is known and is not the interpreter.
    pub fn top_tier(&self) -> Option<&str> {
        self.tiers.as_ref()?.last().map(String::as_str)
    }
}

/// gearbox's own tiers and any others that the variants have, lowest first.
pub fn ladder(variants: &[Variant]) -> Vec<&str> {
    let mut ladder = TIERS.to_vec();
    let mut lists: Vec<&Vec<String>> = variants.iter().filter_map(|variant| variant.tiers.as_ref()).collect();
    // The longest lists say most about the order.
    lists.sort_by_key(|tiers| std::cmp::Reverse(tiers.len()));
    for tiers in lists {
        let mut next = 0;
        for tier in tiers {
            if !ladder.contains(&tier.as_str()) {
                ladder.insert(next, tier);
            }
            next = 1 + ladder.iter().position(|known| known == tier).expect("it is there now");
        }
    }
    ladder
}

/// Also returns a notice for each optional variant that is left out.
pub fn resolve(root: &Node, host: &Host) -> Result<(Vec<Variant>, Vec<String>), String> {
    let (mut variants, mut notices) = (Vec::<Variant>::new(), Vec::new());
    match root.get("variant") {
        None => {
            let possible = LADDER.into_iter().filter(|(_, tiers)| tiers.iter().all(|tier| host.tiers.contains(tier)));
            let added = host.tiers.iter().filter(|tier| !TIERS.contains(tier));
            let possible = (possible.chain(added.map(|tier| (*tier, std::slice::from_ref(tier)))))
                .chain((!host.tiers.is_empty()).then_some(("all-tiers", &host.tiers[..])));
            variants.extend(possible.map(|(name, tiers)| plain(name, Engine::Gearbox, Some(tiers), host)));
        }
        Some(tables) => {
            for table in tables.nonempty_items()? {
                let (mut variant, program) = declared(&table, host)?;
                if let Some(program) = &program {
                    match locate(program, table.folder()) {
                        Some(executable) => variant.executable = executable,
                        None if table.optional("optional")? == Some(true) => {
                            notices
                                .push(format!("variant `{}` is left out: `{program}` is not installed", variant.name));
                            continue;
                        }
                        None => {
                            return Err(
                                table.error(format!("`{program}` is not installed; give its path as `executable`"))
                            );
                        }
                    }
                }
                variant.replay = table.get("replay").map(|node| replayed(&node, &variant, &variants)).transpose()?;
                // Another build of gearbox may have other options, so only the host's are checked.
                for variant in expansion::expand(variant, &table, program.is_none().then_some(host))? {
                    super::check_name(&table, &variant.name, variants.iter().map(|other| &other.name))?;
                    variants.push(variant);
                }
            }
            if variants.is_empty() {
                return Err(tables.error("none of the variants is installed"));
            }
        }
    }
    let mut hashes = BTreeMap::new();
    for variant in &mut variants {
        if !hashes.contains_key(&variant.executable) {
            let hash = hash_file(&variant.executable).map_err(text::about(&variant.executable))?;
            hashes.insert(variant.executable.clone(), hash);
        }
        variant.binary = hashes[&variant.executable].clone();
    }
    Ok((variants, notices))
}

/// The earlier variant that `node` names, if `variant` can follow its decisions.
fn replayed(node: &Node, variant: &Variant, earlier: &[Variant]) -> Result<Box<Variant>, String> {
    let models: Vec<&Variant> = earlier.iter().filter(|v| v.engine == Engine::Gearbox && v.replay.is_none()).collect();
    let names: Vec<&str> = models.iter().map(|model| model.name.as_str()).collect();
    if names.is_empty() {
        return Err(node.error("the variant to replay must come before this one, and run on gearbox"));
    }
    let model = models[node.one_of("earlier variant", &names)?];
    match model.tiers.iter().flatten().find(|tier| !variant.tiers.iter().flatten().any(|own| own == *tier)) {
        Some(tier) => Err(node.error(format!("`{}` has the tier `{tier}`, which this variant lacks", model.name))),
        None => Ok(Box::new(model.clone())),
    }
}

fn plain(name: &str, engine: Engine, tiers: Option<&[&str]>, host: &Host) -> Variant {
    Variant {
        name: name.to_owned(),
        engine,
        executable: host.executable.clone(),
        binary: String::new(),
        tiers: tiers.map(|tiers| tiers.iter().map(|tier| (*tier).to_owned()).collect()),
        set: BTreeMap::new(),
        flags: Vec::new(),
        replay: None,
        origin: Origin::Declared,
    }
}

/// The variant without its options, and the program to look for if it is not the host.
fn declared(table: &Node, host: &Host) -> Result<(Variant, Option<String>), String> {
    table.allow_keys(&KEYS)?;
    let names = ["gearbox", "node", "jsc", "qjs"];
    let chosen = table.get("engine").map_or(Ok(0), |node| node.one_of("engine", &names))?;
    let mut engine = [Engine::Gearbox, Engine::Node, Engine::Jsc, Engine::Qjs][chosen];
    let mut program = table.optional::<String>("executable")?;
    let mut flags = table.optional("flags")?.unwrap_or_default();
    if let Some(command) = table.get("command") {
        refuse(table, &["engine", "executable", "flags", "tiers"], "does not go with `command`")?;
        command.nonempty_items()?;
        flags = command.read::<Vec<String>>()?;
        (engine, program) = (Engine::Command, Some(flags.remove(0)));
    }
    if engine != Engine::Gearbox {
        refuse(
            table,
            &["set", "sweep", "ablate", "pipeline", "replay"],
            "is for gearbox only; give other engines `flags`",
        )?;
        let variable = || std::env::var(names[chosen].to_uppercase()).unwrap_or_else(|_| names[chosen].to_owned());
        program = program.or_else(|| Some(variable()));
    }

    let available = if program.is_none() { &host.tiers[..] } else { &TIERS };
    let mut set = BTreeMap::new();
    let tiers = match table.get("tiers") {
        _ if let Some(node) = table.get("pipeline") => {
            refuse(table, &["tiers"], "does not go with `pipeline`")?;
            let pipeline = engine::Pipeline::named(&node.read::<String>()?).map_err(|error| node.error(error))?;
            if let Some(tier) = pipeline.tiers.iter().find(|tier| !available.contains(tier)) {
                return Err(node.error(format!("it needs the tier `{tier}`, which cannot run here")));
            }
            set.extend(pipeline.settings());
            Some(pipeline.tiers.to_vec())
        }
        Some(node) => Some(tiers(&node, engine, available)?),
        None if engine == Engine::Command => None,
        None if engine == Engine::Qjs => Some(Vec::new()),
        None => Some(available.to_vec()),
    };
    let name: String = table.require("name")?.read()?;
    Ok((Variant { flags, set, ..plain(&name, engine, tiers.as_deref(), host) }, program))
}

fn refuse(table: &Node, keys: &[&str], reason: &str) -> Result<(), String> {
    keys.iter().find_map(|key| table.get(key)).map_or(Ok(()), |node| Err(node.error(format!("this key {reason}"))))
}

fn tiers(node: &Node, engine: Engine, available: &[&'static str]) -> Result<Vec<&'static str>, String> {
    let names = [available, &[engine::INTERPRETER]].concat();
    let given: Result<Vec<usize>, _> = node.items()?.iter().map(|item| item.one_of("tier", &names)).collect();
    let explain = |error| if available.is_empty() { format!("{error} ({})", engine::WHY_NO_TIERS) } else { error };
    let given = given.map_err(explain)?;
    let tiers: Vec<&str> =
        (0..available.len()).filter(|place| given.contains(place)).map(|place| available[place]).collect();
    match engine {
        Engine::Qjs if !tiers.is_empty() => Err(node.error("qjs has only an interpreter")),
        Engine::Jsc if !TIERS.starts_with(&tiers) => Err(node.error("jsc needs every tier below its highest")),
        _ => Ok(tiers),
    }
}

/// A bare name is looked up on the PATH, and a path is relative to the config.
fn locate(program: &str, folder: &Path) -> Option<PathBuf> {
    let found = if program.contains(std::path::is_separator) {
        Some(folder.join(program)).filter(|path| path.is_file())
    } else {
        std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
    };
    std::path::absolute(found?).ok()
}

fn hash_file(path: &Path) -> std::io::Result<String> {
    let mut hash = Fingerprint::default();
    std::io::copy(&mut std::fs::File::open(path)?, &mut hash)?;
    Ok(hash.finish())
}
