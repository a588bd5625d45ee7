//! `gearbox experiment`: runs a config, then writes its report.

use super::{Failure, RESULTS, show};
use crate::config::{Host, Plan, Preset};
use crate::running::{self, Experiment};
use crate::samples::{self, Header, Samples, Shard};
use crate::text;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// A TOML or JSON file; `gearbox init` writes one
    config: PathBuf,
    #[command(flatten)]
    choices: Choices,
}

/// How much of a config to run, and where to.
#[derive(clap::Args)]
pub struct Choices {
    /// Where the results go; an unfinished experiment there is resumed [default: results/NAME-N]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run only these workloads: names with commas between, in which * matches anything
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
    /// Run only these variants, named in the same way
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    variants: Vec<String>,
    /// Spend less or more effort than the config asks for
    #[arg(long)]
    preset: Option<Preset>,
    /// Run every N-th workload, starting with the I-th; `gearbox report` joins the parts
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<Shard>,
    /// Store nothing: list the runs, and estimate their time from trials of at most a second each
    #[arg(long)]
    dry_run: bool,
}

fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    let shard = text
        .split_once('/')
        .and_then(|(index, count)| Some(Shard { index: index.parse().ok()?, count: count.parse().ok()? }));
    shard.filter(|shard| (1..=shard.count).contains(&shard.index)).ok_or("expected I/N with I from 1 to N, such as 2/4")
}

pub fn execute(args: Args) -> Result<(), Failure> {
    run(&args.config, args.choices)
}

pub fn run(config: &Path, args: Choices) -> Result<(), Failure> {
    let header = header(config, &args).map_err(Failure::Usage)?;
    if args.dry_run {
        return dry_run(&header.plan).map_err(Failure::Failed);
    }
    let folder = args.out.unwrap_or_else(|| default_folder(&header));
    let experiment = Experiment::open(&header, &folder).map_err(Failure::Usage)?;
    let (place, runs) = (folder.display(), text::count(experiment.pending().len(), "run"));
    match experiment.stored() {
        0 => eprintln!("{runs} to do, into {place}"),
        _ if experiment.pending().is_empty() => eprintln!("{place} is already complete; writing its report again"),
        stored => eprintln!("resuming {place}: {stored} stored, {runs} to do"),
    }
    experiment.run().map_err(|error| Failure::Failed(format!("{error}\nThe runs so far are kept in {place}.")))?;
    running::explain(&header.plan, &folder).map_err(Failure::Failed)?;
    super::report::present(&Samples::read(&folder).map_err(Failure::Failed)?, &folder)
}

fn header(config: &Path, args: &Choices) -> Result<Header, String> {
    let (mut plan, notices) = Plan::load(config, &Host::this()?)?;
    notices.iter().for_each(|notice| eprintln!("{notice}"));
    if !args.only.is_empty() {
        plan.keep_workloads(&args.only)?;
    }
    if !args.variants.is_empty() {
        plan.keep_variants(&args.variants)?;
    }
    if let Some(preset) = args.preset {
        plan.apply(preset);
    }
    if let Some(Shard { index, count }) = args.shard {
        if count > plan.workloads.len() {
            return Err(format!("{} cannot make {count} shards", text::count(plan.workloads.len(), "workload")));
        }
        plan.workloads = plan.workloads.into_iter().skip(index - 1).step_by(count).collect();
    }
    let name = config.file_stem().unwrap_or_default().to_string_lossy();
    Ok(Header { shards: args.shard.into_iter().collect(), ..Header::new(&name, plan) })
}

/// The latest folder if this experiment is unfinished there; otherwise a new one, so that nothing is overwritten.
fn default_folder(header: &Header) -> PathBuf {
    let shard: String =
        header.shards.iter().map(|shard| format!("-shard-{}-of-{}", shard.index, shard.count)).collect();
    let is_unfinished = |folder: &Path| Experiment::open(header, folder).is_ok_and(|begun| !begun.pending().is_empty());
    samples::numbered_folder(Path::new(RESULTS), &format!("{}{shard}", header.name), is_unfinished)
}

fn dry_run(plan: &Plan) -> Result<(), String> {
    let jobs = running::schedule(plan);
    let lines =
        jobs.iter().map(|job| format!("round {}: {} under {}\n", job.round + 1, job.workload.name, job.variant.name));
    show(&lines.collect::<String>());
    let (ms, cut_short) = running::estimate_ms(plan)?;
    let bound = if cut_short { "at least" } else { "about" };
    show(&format!("{}, which would take {bound} {}\n", text::count(jobs.len(), "run"), text::duration(ms)));
    Ok(())
}
