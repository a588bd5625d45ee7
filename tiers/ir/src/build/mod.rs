//! Bytecode and feedback to a graph, in one forward pass.
//!
//! The builder runs the bytecode abstractly: each register holds the node that computes its value. It speculates as the
//! feedback suggests, and remembers what its guards and branches have shown, so that it adds no check or load twice.
//! Callees are built in place, and a new object stays [virtual](virtuals) for as long as nothing else can see it.
//!
//! An instruction whose checks keep failing is built in its [generic] form, which is right for any value.

mod arguments;
mod arithmetic;
mod calls;
mod comparisons;
mod control;
mod elements;
mod facts;
mod generic;
mod inlining;
mod instructions;
mod intrinsics;
mod nodes;
mod paths;
mod properties;
mod states;
mod threading;
mod values;
mod variables;
mod virtuals;

use gearbox_bytecode::{Pc, Reg};
use gearbox_vm::cache::Seen;
use gearbox_vm::tiering::Request;
use gearbox_vm::{Code, Gc, Value, Vm, Watch};
use gearbox_x64::Counting;

use self::control::Activation;
pub use self::inlining::Inlining;
use self::paths::{Dominance, Path};
use crate::{Graph, Op, Repr, Type};

/// An instruction whose checks have failed this often is built in its generic form.
const MAX_EXITS: u8 = 4;
/// A function that has lost its code this often no longer leaves it at instructions that have never run.
const MAX_DEOPTS: u32 = 6;

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub inlining: Option<Inlining>,
    pub defers_allocation: bool,
    pub folds_constants: bool,
    pub truncates: bool,
    /// If not, every instruction is built as if its checks had kept failing.
    pub uses_feedback: bool,
    /// Later passes move checks, so it pays to say which of them no call can affect.
    pub moves_checks: bool,
}

pub(crate) struct Built {
    pub graph: Graph,
    pub roots: Vec<Value>,
    pub assumptions: Vec<Watch>,
    pub counts: Counts,
}

/// How often each part of building that can be switched off did something.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub inlined: u32,
    pub unallocated: u32,
    pub folded: u32,
    pub truncated: u32,
}

/// Control does not get past this point: the current block has been ended.
struct Dead;

type Reached<T> = Result<T, Dead>;

struct Builder<'a> {
    vm: &'a mut Vm,
    settings: Settings,
    /// The function being compiled.
    root: Gc<Code>,
    /// How many arguments the call that made it hot was given.
    argument_count: usize,
    graph: Graph,
    roots: Vec<Value>,
    assumptions: Vec<Watch>,

    /// The function whose bytecode is being read, and those that it is inlined into, outermost first.
    frame: Activation<'a>,
    callers: Vec<Activation<'a>>,
    path: Path,
    dominance: Dominance,
    computed: nodes::Computed,
    facts: facts::FactTable,
    /// The source of every number that only has to differ from all before it.
    last_stamp: u32,

    counts: Counts,
    inlined_instructions: usize,
}

pub(crate) fn build(vm: &mut Vm, request: Request, settings: Settings) -> Built {
    let root = request.code;
    let bytecode = root.bytecode();
    let mut graph = Graph::with_capacity(bytecode.instructions.len() * 3 + 32);
    (graph.frame_size, graph.parameter_count) = (bytecode.frame_size, bytecode.parameter_count);
    graph.is_osr = request.osr.is_some();
    graph.counting = (!request.is_last).then_some(Counting { code: root.id() as i32, tier: request.tier as i32 });
    let (entry, undefined) = (graph.add_block(), graph.immediate(Value::UNDEFINED));
    graph.order.push(entry);
    let mut builder = Builder {
        vm,
        settings,
        root,
        argument_count: request.frame.map_or(bytecode.parameter_count.into(), |frame| frame.argument_count()),
        roots: Vec::new(),
        assumptions: Vec::new(),
        frame: Activation::new(root, 0, undefined),
        callers: Vec::new(),
        path: Path::new(entry),
        dominance: Dominance::new(entry),
        computed: nodes::Computed::with_capacity_and_hasher(bytecode.instructions.len() * 2, Default::default()),
        facts: facts::FactTable::default(),
        last_stamp: 0,
        counts: Counts::default(),
        inlined_instructions: 0,
        graph,
    };
    builder.read_frame(request);
    builder.run(request.osr.unwrap_or_default());
    let Builder { graph, roots, mut assumptions, counts, .. } = builder;
    assumptions.sort_unstable_by_key(|watch| watch.id());
    assumptions.dedup();
    Built { graph, roots, assumptions, counts }
}

impl Builder<'_> {
    /// Gives each register that is live on entry its value.
    fn read_frame(&mut self, request: Request) {
        let live = self.frame.flow.live_before(request.osr.unwrap_or_default());
        for reg in live.iter().filter(|&reg| reg != Reg::CALLEE).chain([Reg::CALLEE]) {
            let may_be_number = request
                .osr
                .and(request.frame)
                .filter(|_| !request.is_optimized)
                .is_none_or(|frame| frame.get(reg).is_number());
            let node = self.append(Op::FrameSlot { reg, may_be_number }, Repr::Tagged, &[]);
            self.graph[node].ty = match reg {
                Reg::CALLEE => Type::CLOSURE,
                _ if request.osr.is_none() && reg != Reg::THIS => Type::VALUE,
                _ => Type::all(),
            };
            self.frame.registers[reg.index()] = node;
        }
        if let Some(frame) = request.frame
            && let Some(watch) = self.root.watch_sole_closure(self.vm)
        {
            self.assumptions.push(watch);
            self.frame.registers[Reg::CALLEE.index()] = self.constant(frame.callee());
        }
    }

    fn stamp(&mut self) -> u32 {
        self.last_stamp += 1;
        self.last_stamp
    }

    /// Makes the code depend on something, if that holds.
    fn assume(&mut self, watch: Option<Watch>) -> bool {
        self.assumptions.extend(watch);
        watch.is_some()
    }

    /// The current instruction's place among those of all inlined functions.
    fn position(&self) -> u32 {
        self.frame.base + self.frame.pc.0
    }

    /// The types that the current instruction has met.
    fn seen(&self) -> Seen {
        self.frame.code.types[self.frame.pc.index()]
    }

    /// How often checks for the current instruction have failed.
    fn exits(&self) -> u8 {
        self.exits_at(self.frame.pc)
    }

    fn exits_at(&self, pc: Pc) -> u8 {
        if self.settings.uses_feedback { self.frame.code.progress.exits_at(pc) } else { MAX_EXITS }
    }

    fn may_speculate(&self) -> bool {
        self.exits() < MAX_EXITS
    }

    /// Ends the path at an instruction that has no feedback, unless the function has done that too often.
    fn require_feedback(&mut self, has_run: bool) -> Reached<()> {
        if has_run || !self.settings.uses_feedback || self.root.progress.deopts >= MAX_DEOPTS {
            return Ok(());
        }
        Err(self.leave(gearbox_vm::tiering::Reason::NeverExecuted))
    }
}
