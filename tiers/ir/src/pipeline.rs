//! An optimizing tier from end to end: its options, and the steps from building a graph to emitting its code.

use std::time::Instant;

use gearbox_vm::tiering::{Artifact, Compilation, Costs, Job, Request, Tier};
use gearbox_vm::{Options, PassRecord, Setting, Vm};

use crate::build::{Counts, Inlining, Settings, build};
use crate::{Graph, Pass, Runner};

/// The parts of building that can be switched off.
const INLINE: Pass = Pass::new("inline", "build the bodies of callees into their callers");
const ESCAPE: Pass = Pass::new("escape", "allocate an object only where it escapes, with its fields filled in");

const CONSTANTS: Pass =
    Pass::new("constants", "take unchanged variables, fields and methods as constants, and join constant strings");
const TRUNCATION: Pass =
    Pass::new("truncation", "do arithmetic in wrapping int32s where only its low 32 bits are used");

/// An optimizing tier's description of itself.
pub struct Pipeline {
    /// Its name.
    pub tier: &'static str,
    /// As [`Tier::default_threshold`].
    pub default_threshold: u32,
    /// As [`Tier::costs`].
    pub costs: Costs,
    /// How much it inlines.
    pub inlining: Inlining,
    /// Whether its passes move checks.
    pub moves_checks: bool,
    /// Those that `improve` runs.
    pub passes: &'static [Pass],
    /// Everything between building and allocating registers, on a compiler thread. It must leave no dead code.
    pub improve: fn(&mut Graph, &mut Runner),
}

/// When a pass runs that has been added to a tier.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Before the tier's own passes, which then tidy up after it.
    Early,
    /// After them, just before registers are allocated.
    Late,
}

/// A pass from outside a tier's own crate.
#[derive(Clone, Copy)]
pub struct AddedPass {
    /// Its name and meaning.
    pub pass: Pass,
    /// When it runs.
    pub stage: Stage,
    /// Returns how many changes it made. It may leave dead and replaced nodes behind.
    pub run: fn(&mut Graph) -> u32,
}

/// The tier that runs a pipeline.
pub struct OptimizingTier {
    pipeline: &'static Pipeline,
    added: Vec<AddedPass>,
    runner: Option<Runner>,
}

impl OptimizingTier {
    /// The tier, with any passes that are added to the pipeline's own.
    pub fn new(pipeline: &'static Pipeline, added: Vec<AddedPass>) -> OptimizingTier {
        OptimizingTier { pipeline, added, runner: None }
    }

    fn switches(&self) -> impl Iterator<Item = &Pass> {
        let added = self.added.iter().map(|added| &added.pass);
        [&INLINE, &ESCAPE, &CONSTANTS, &TRUNCATION].into_iter().chain(self.pipeline.passes).chain(added)
    }

    /// A runner that follows the options. It is copied for each compilation.
    fn runner(&self, options: &Options) -> Runner {
        let flag = |key: &str| options.flag(&format!("{}.{key}", self.name()));
        Runner {
            disabled: self.switches().map(|pass| pass.name).filter(|name| !flag(&format!("passes.{name}"))).collect(),
            forced: self
                .switches()
                .filter(|pass| pass.is_forcible && flag(&format!("force.{}", pass.name)))
                .map(|pass| pass.name)
                .collect(),
            uses_feedback: flag("feedback"),
            verifies: flag("verify"),
            prints: flag("print"),
            stresses_deopts: options.count("stress.deopt_every") != 0,
            lists_operations: options.flag("coverage"),
            records: Vec::new(),
            listing: None,
        }
    }
}

impl Tier for OptimizingTier {
    fn name(&self) -> &'static str {
        self.pipeline.tier
    }

    fn default_threshold(&self) -> u32 {
        self.pipeline.default_threshold
    }

    fn costs(&self) -> Costs {
        self.pipeline.costs
    }

    fn speculates(&self) -> bool {
        true
    }

    fn declare_options(&self, options: &mut Options) {
        self.switches().for_each(|pass| {
            options.declare(format!("{}.passes.{}", self.name(), pass.name), Setting::Flag(true), pass.help)
        });
        for pass in self.switches().filter(|pass| pass.is_forcible) {
            let help = "run the pass wherever that is legal, even where it is not expected to pay";
            options.declare(format!("{}.force.{}", self.name(), pass.name), Setting::Flag(false), help);
        }
        let help = "speculate on what the lower tiers have seen; without it, code is right for any value";
        options.declare(format!("{}.feedback", self.name()), Setting::Flag(true), help);
        let verifies = Setting::Flag(cfg!(debug_assertions));
        options.declare(format!("{}.verify", self.name()), verifies, "check the graph after every pass");
        options.declare(
            format!("{}.print", self.name()),
            Setting::Flag(false),
            "print every graph and its machine code to stderr",
        );
    }

    fn operations(&self) -> &'static [&'static str] {
        crate::OPERATION_NAMES
    }

    fn set_up(&mut self, vm: &mut Vm) -> Result<(), String> {
        self.runner = Some(self.runner(&vm.options));
        gearbox_x64::set_up(vm)
    }

    /// Builds the graph now, and leaves the rest as a job.
    fn compile(&mut self, vm: &mut Vm, request: Request) -> Compilation<'_> {
        let mut runner = self.runner.clone().expect("the tier has been set up");
        let (improve, added, start) = (self.pipeline.improve, self.added.clone(), Instant::now());
        let settings = Settings {
            inlining: runner.is_on(INLINE).then_some(self.pipeline.inlining),
            defers_allocation: runner.is_on(ESCAPE),
            folds_constants: runner.is_on(CONSTANTS),
            truncates: runner.is_on(TRUNCATION),
            uses_feedback: runner.uses_feedback,
            moves_checks: self.pipeline.moves_checks,
        };
        let built = build(vm, request, settings);
        runner.record("build", start, 0);
        let Counts { inlined, unallocated, folded, truncated } = built.counts;
        for (pass, changes) in [(INLINE, inlined), (ESCAPE, unallocated), (CONSTANTS, folded), (TRUNCATION, truncated)]
        {
            runner.records.extend(runner.is_on(pass).then_some(PassRecord { name: pass.name, ns: 0, changes }));
        }
        let title = runner.prints.then(|| format!("{} {}", self.name(), request.code.template.display_name()));
        let (mut graph, is_inspected) = (built.graph, vm.is_inspected());
        runner.listing = vm.start_listing(request.code);
        runner.list("build", &graph);
        let job = move || {
            runner.run("unbox-phis", &mut graph, |graph| crate::unbox_phis(graph) + crate::fold_branches(graph));
            run_added(&added, Stage::Early, &mut graph, &mut runner);
            improve(&mut graph, &mut runner);
            if run_added(&added, Stage::Late, &mut graph, &mut runner) > 0 {
                runner.run("dead-code", &mut graph, crate::remove_dead_code);
            }
            let allocation = runner.time("allocate-registers", || crate::allocate_registers(&graph));
            runner.list("allocate-registers", &graph);
            // The emitter notes positions only where it takes something to be inlined, and an inspector needs them all.
            let inlined_bytecode_bytes = graph.inlined_bytecode_bytes;
            graph.inlined_bytecode_bytes += usize::from(is_inspected);
            let start = Instant::now();
            let artifact = crate::emit::emit(&graph, &allocation, runner.stresses_deopts);
            runner.record("emit", start, 0);
            if let Some(title) = title {
                eprintln!("{title}\n{graph}{}", gearbox_x64::disassemble(&artifact.code));
            }
            let operations = if runner.lists_operations { graph.operation_names() } else { Vec::new() };
            let listing = runner.listing.unwrap_or_default();
            Artifact { passes: runner.records, operations, listing, inlined_bytecode_bytes, ..artifact }
        };
        Compilation { roots: built.roots, assumptions: built.assumptions, job: Job::Pending(Box::new(job)) }
    }
}

fn run_added(added: &[AddedPass], stage: Stage, graph: &mut Graph, runner: &mut Runner) -> u32 {
    added.iter().filter(|added| added.stage == stage).map(|added| runner.run_pass(added.pass, graph, added.run)).sum()
}
