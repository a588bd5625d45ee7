//! Runs a tier's passes: switches, times, counts, checks and prints each one.

use std::time::Instant;

use gearbox_vm::inspection::Listing;
use gearbox_vm::tiering::{Artifact, Compilation, Job, Request, Tier};
use gearbox_vm::{Options, PassRecord, Setting, Vm};

use crate::build::{Counts, Inlining, Settings, build};
use crate::{Allocation, Graph};

/// A pass that can be switched off with the program still right.
#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    pub help: &'static str,
    /// It has a cost model, which the option `TIER.force.NAME` overrules.
    pub is_forcible: bool,
}

impl Pass {
    pub const fn new(name: &'static str, help: &'static str) -> Pass {
        Pass { name, help, is_forcible: false }
    }

    pub const fn forcible(self) -> Pass {
        Pass { is_forcible: true, ..self }
    }
}

/// The parts of building that can be switched off.
const INLINE: Pass = Pass::new("inline", "build the bodies of callees into their callers");
const ESCAPE: Pass = Pass::new("escape", "allocate an object only where it escapes, with its fields filled in");

const CONSTANTS: Pass =
    Pass::new("constants", "take unchanged variables, fields and methods as constants, and join constant strings");
const TRUNCATION: Pass =
    Pass::new("truncation", "do arithmetic in wrapping int32s where only its low 32 bits are used");

/// An optimizing tier's description of itself.
pub struct Pipeline {
    pub tier: &'static str,
    pub default_threshold: u32,
    pub inlining: Inlining,
    /// Whether its passes move checks.
    pub moves_checks: bool,
    pub passes: &'static [Pass],
    /// Everything between building and emitting. It runs on a compiler thread.
    pub improve: fn(&mut Graph, &mut Runner) -> Allocation,
}

impl Pipeline {
    fn switches(&self) -> impl Iterator<Item = &Pass> {
        [&INLINE, &ESCAPE, &CONSTANTS, &TRUNCATION].into_iter().chain(self.passes)
    }

    fn declare_options(&self, options: &mut Options) {
        self.switches().for_each(|pass| {
            options.declare(format!("{}.passes.{}", self.tier, pass.name), Setting::Flag(true), pass.help)
        });
        for pass in self.passes.iter().filter(|pass| pass.is_forcible) {
            let help = "run the pass wherever that is legal, even where it is not expected to pay";
            options.declare(format!("{}.force.{}", self.tier, pass.name), Setting::Flag(false), help);
        }
        let verifies = Setting::Flag(cfg!(debug_assertions));
        options.declare(format!("{}.verify", self.tier), verifies, "check the graph after every pass");
        options.declare(
            format!("{}.print", self.tier),
            Setting::Flag(false),
            "print every graph and its machine code to stderr",
        );
    }

    /// A runner that follows the options. It is copied for each compilation.
    fn runner(&self, options: &Options) -> Runner {
        let flag = |key: &str| options.flag(&format!("{}.{key}", self.tier));
        Runner {
            disabled: self.switches().map(|pass| pass.name).filter(|name| !flag(&format!("passes.{name}"))).collect(),
            forced: self
                .passes
                .iter()
                .filter(|pass| pass.is_forcible && flag(&format!("force.{}", pass.name)))
                .map(|pass| pass.name)
                .collect(),
            verifies: flag("verify"),
            prints: flag("print"),
            stresses_deopts: options.count("stress.deopt_every") != 0,
            lists_operations: options.flag("coverage"),
            records: Vec::new(),
            listing: None,
        }
    }

    /// Builds the graph now, and leaves the rest as a job.
    fn compile(&self, vm: &mut Vm, request: Request, runner: &Runner) -> Compilation {
        let (mut runner, improve, start) = (runner.clone(), self.improve, Instant::now());
        let settings = Settings {
            inlining: runner.is_on(INLINE).then_some(self.inlining),
            defers_allocation: runner.is_on(ESCAPE),
            folds_constants: runner.is_on(CONSTANTS),
            truncates: runner.is_on(TRUNCATION),
            moves_checks: self.moves_checks,
        };
        let built = build(vm, request, settings);
        runner.record("build", start, 0);
        let Counts { inlined, unallocated, folded, truncated } = built.counts;
        for (pass, changes) in [(INLINE, inlined), (ESCAPE, unallocated), (CONSTANTS, folded), (TRUNCATION, truncated)]
        {
            runner.records.extend(runner.is_on(pass).then_some(PassRecord { name: pass.name, ns: 0, changes }));
        }
        let title =
            runner.prints.then(|| format!("{} {}", self.tier, request.frame.closure().code.template.display_name()));
        let (mut graph, is_inspected) = (built.graph, vm.is_inspected());
        runner.listing = vm.start_listing(request.frame.closure().code);
        runner.list("build", &graph);
        let job = move || {
            runner.run("unbox-phis", &mut graph, |graph| crate::unbox_phis(graph) + crate::fold_branches(graph));
            let allocation = improve(&mut graph, &mut runner);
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

/// The tier that runs a pipeline.
pub struct OptimizingTier {
    pipeline: &'static Pipeline,
    runner: Option<Runner>,
}

impl OptimizingTier {
    pub fn new(pipeline: &'static Pipeline) -> OptimizingTier {
        OptimizingTier { pipeline, runner: None }
    }
}

impl Tier for OptimizingTier {
    fn name(&self) -> &'static str {
        self.pipeline.tier
    }

    fn default_threshold(&self) -> u32 {
        self.pipeline.default_threshold
    }

    fn speculates(&self) -> bool {
        true
    }

    fn declare_options(&self, options: &mut Options) {
        self.pipeline.declare_options(options);
    }

    fn operations(&self) -> &'static [&'static str] {
        crate::OPERATION_NAMES
    }

    fn set_up(&mut self, vm: &mut Vm) -> Result<(), String> {
        self.runner = Some(self.pipeline.runner(&vm.options));
        gearbox_x64::set_up(vm)
    }

    fn compile(&mut self, vm: &mut Vm, request: Request) -> Compilation {
        self.pipeline.compile(vm, request, self.runner.as_ref().expect("the tier has been set up"))
    }
}

/// What can be checked between passes.
pub trait Verify {
    /// Says what is wrong, if anything.
    fn verify(&self) -> Result<(), String>;

    /// What `gearbox inspect ir` shows after each pass.
    fn graph(&self) -> Option<&Graph> {
        None
    }
}

#[derive(Clone)]
pub struct Runner {
    disabled: Vec<&'static str>,
    forced: Vec<&'static str>,
    verifies: bool,
    prints: bool,
    stresses_deopts: bool,
    lists_operations: bool,
    records: Vec<PassRecord>,
    /// Only if an inspector wants one.
    listing: Option<Listing>,
}

impl Runner {
    pub fn is_on(&self, pass: Pass) -> bool {
        !self.disabled.contains(&pass.name)
    }

    pub fn is_forced(&self, pass: Pass) -> bool {
        self.forced.contains(&pass.name)
    }

    /// Runs a step that the tier cannot do without, and that returns how many changes it made.
    pub fn run<G: Verify>(&mut self, name: &'static str, graph: &mut G, step: impl FnOnce(&mut G) -> u32) -> u32 {
        let start = Instant::now();
        let changes = step(graph);
        self.record(name, start, changes);
        graph.graph().into_iter().for_each(|graph| self.list(name, graph));
        if let Err(fault) = if self.verifies { graph.verify() } else { Ok(()) } {
            panic!("after {name}: {fault}");
        }
        changes
    }

    /// Runs a pass unless it is switched off.
    pub fn run_pass<G: Verify>(&mut self, pass: Pass, graph: &mut G, step: impl FnOnce(&mut G) -> u32) -> u32 {
        if self.is_on(pass) { self.run(pass.name, graph, step) } else { 0 }
    }

    /// Times a step that makes something new.
    pub fn time<R>(&mut self, name: &'static str, step: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = step();
        self.record(name, start, 0);
        result
    }

    fn list(&mut self, pass: &'static str, graph: &Graph) {
        self.listing.iter_mut().for_each(|listing| listing.add(pass, graph.listed()));
    }

    /// A pass that runs several times is listed once.
    fn record(&mut self, name: &'static str, start: Instant, changes: u32) {
        let ns = start.elapsed().as_nanos() as u64;
        match self.records.iter_mut().find(|record| record.name == name) {
            Some(record) => (record.ns, record.changes) = (record.ns + ns, record.changes + changes),
            None => self.records.push(PassRecord { name, ns, changes }),
        }
    }
}
