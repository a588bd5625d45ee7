//! `gearbox fuzz`

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gearbox_builtins::shell::{Program, SourceKind};

use super::{Failure, RESULTS, show};
use crate::engine::EngineArgs;
use crate::fuzz::{Campaign, Generator, Variant};
use crate::text::count;

const DEFAULT_COUNT: u64 = 1000;

#[derive(clap::Args)]
pub struct Args {
    /// The first program's seed; the others follow it [default: a random one]
    #[arg(long)]
    seed: Option<u32>,
    /// How many programs to try [default: 1000, or no limit with --seconds]
    #[arg(long)]
    count: Option<NonZero<u32>>,
    /// Starts no program after this many seconds
    #[arg(long)]
    seconds: Option<NonZero<u32>>,
    /// Worker processes [default: one for each core]
    #[arg(short, long)]
    jobs: Option<NonZero<usize>>,
    /// Choices of tiers and options to run each program under, besides the interpreter
    #[arg(long, value_name = "COUNT", default_value = "3")]
    variants: NonZero<u32>,
    /// Stops after this many failures
    #[arg(long, value_name = "COUNT", default_value = "5")]
    max_failures: NonZero<usize>,
    /// Seconds after which a run counts as hanging
    #[arg(long, value_name = "SECONDS", default_value = "20")]
    timeout: NonZero<u32>,
    /// The most seconds to spend on shrinking one failure
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    shrink_seconds: u32,
    /// Where failing programs go
    #[arg(long, value_name = "DIR", default_value_os_t = Path::new(RESULTS).join("fuzz"))]
    out: PathBuf,
    /// Tries and shrinks this script instead of generated ones; the seeds then choose only tiers and options
    #[arg(long, value_name = "FILE", conflicts_with = "print")]
    script: Option<PathBuf>,
    /// Prints the seed's program, and runs nothing
    #[arg(long, requires = "seed")]
    print: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn execute(args: Args) -> Result<(), Failure> {
    let first = u64::from(args.seed.unwrap_or_else(|| fastrand::u32(..)));
    if args.print {
        show(&Generator::default().program(first));
        return Ok(());
    }
    let seconds = |count: u32| Duration::from_secs(count.into());
    let programs =
        args.count.or(args.seconds.and(Some(NonZero::<u32>::MAX))).map_or(DEFAULT_COUNT, |count| count.get().into());
    let script =
        args.script.map(|path| Program::read(&path, SourceKind::Script)).transpose().map_err(Failure::Usage)?;
    let campaign = Campaign {
        program: script.map(|script| script.text),
        seeds: first..first + programs,
        time_limit: args.seconds.map(|limit| seconds(limit.get())),
        max_failures: args.max_failures.get(),
        jobs: args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from),
        fixed: Variant::chosen(&args.engine).map_err(Failure::Usage)?,
        variants: args.variants.get(),
        timeout: seconds(args.timeout.get()),
        shrink_time: seconds(args.shrink_seconds),
        folder: args.out,
    };
    let (summary, failures) = campaign.run().map_err(Failure::Failed)?;
    show(&summary);
    match failures {
        0 => Ok(()),
        _ => Err(Failure::Failed(format!("{} failed; see {}", count(failures, "program"), campaign.folder.display()))),
    }
}
