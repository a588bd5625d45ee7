//! Machine code for a graph whose registers have been allocated.

mod calls;
mod conditions;
mod exits;
mod layout;
mod memory;
mod moves;
mod numbers;
mod vectors;

use gearbox_vm::tiering::{Artifact, ExitTable, LOOP_COST, Reason};
use gearbox_x64::Size::{Dword, Qword};
use gearbox_x64::*;

use crate::{Allocation, BlockId, Graph, Loc, NodeId, Op, Step};

struct Emitter<'a> {
    graph: &'a Graph,
    asm: Assembler,
    frame_bytes: i32,
    /// Where to jump for each block: past any block that would only jump on.
    destinations: Vec<BlockId>,
    labels: Vec<Label>,
    /// For a loop's header that is little more than a test, its steps and the block after it. The back edge repeats the steps instead of jumping there.
    tests: Vec<Option<(&'a [Step], BlockId)>>,
    allocation: &'a Allocation,
    /// The block that the current one falls into.
    next: Option<BlockId>,
    /// The node being emitted, and its locations.
    node: NodeId,
    locations: &'a [Loc],
    exits: exits::Exits,
    /// The doubles that instructions read from memory.
    float_constants: Vec<(u64, Label)>,
    stresses_deopts: bool,
    /// Where the code for each position starts, if any function has been inlined.
    positions: Vec<(Label, u32)>,
}

pub fn emit(graph: &Graph, allocation: &Allocation, stresses_deopts: bool) -> Artifact<'static> {
    let mut asm = Assembler::with_capacity(allocation.steps.len() * 12 + 64);
    // The return address and this together keep the stack aligned.
    let frame_bytes = (allocation.slot_count | 1) as i32 * 8;
    if !graph.is_osr {
        let makes_calls =
            allocation.steps.iter().any(|step| matches!(*step, Step::Node(node, _) if graph[node].op.is_call()));
        if makes_calls || frame_bytes > 4096 {
            asm.check_stacks(i32::from(graph.frame_size) * 8, frame_bytes);
        }
        asm.enter_function(graph.parameter_count.into(), graph.counting);
    }
    asm.sub(Qword, RSP, frame_bytes);

    let blocks: Vec<&[Step]> = allocation.steps.chunk_by(|_, next| !matches!(next, Step::Block(_))).collect();
    let mut emitter = Emitter {
        graph,
        frame_bytes,
        destinations: find_destinations(graph, &blocks),
        labels: graph.blocks.iter().map(|_| asm.label()).collect(),
        tests: find_tests(graph, &blocks),
        allocation,
        next: None,
        node: NodeId::new(0),
        locations: &[],
        exits: exits::Exits::new(graph, &mut asm),
        float_constants: Vec::new(),
        stresses_deopts,
        positions: Vec::new(),
        asm,
    };
    let mut laid_out: Vec<&[Step]> = layout::lay_out(graph).into_iter().map(|rank| blocks[rank]).collect();
    laid_out.retain(|steps| emitter.destinations[id_of(steps).index()] == id_of(steps));
    for (index, steps) in laid_out.iter().enumerate() {
        emitter.next = laid_out.get(index + 1).map(|steps| id_of(steps));
        emitter.block(steps);
    }
    emitter.finish()
}

fn id_of(steps: &[Step]) -> BlockId {
    let Step::Block(block) = steps[0] else { unreachable!("every block starts with its step") };
    block
}

fn find_destinations(graph: &Graph, blocks: &[&[Step]]) -> Vec<BlockId> {
    let mut destinations: Vec<_> = (0..graph.blocks.len()).map(BlockId::new).collect();
    for steps in blocks[1..].iter().rev() {
        let is_empty = |step: &Step| matches!(*step, Step::Node(node, _) if graph[node].op == Op::Jump);
        if !graph[id_of(steps)].is_loop && steps[1..].iter().all(is_empty) {
            destinations[id_of(steps).index()] = destinations[graph[id_of(steps)].successors[0].index()];
        }
    }
    destinations
}

fn find_tests<'a>(graph: &Graph, blocks: &[&'a [Step]]) -> Vec<Option<(&'a [Step], BlockId)>> {
    const MAX_STEPS: usize = 6;
    let mut tests = vec![None; graph.blocks.len()];
    for pair in blocks.windows(2).filter(|pair| graph[id_of(pair[0])].is_loop && pair[0].len() <= MAX_STEPS) {
        let header = id_of(pair[0]);
        tests[header.index()] =
            matches!(graph[graph.terminator(header)].op, Op::Branch(_)).then_some((pair[0], id_of(pair[1])));
    }
    tests
}

impl Emitter<'_> {
    fn block(&mut self, steps: &[Step]) {
        let block = id_of(steps);
        let follows_test = matches!(self.graph[block].predecessors[..], [from] if self.body_of(from) == Some(block));
        if follows_test || (self.graph[block].is_loop && self.tests[block.index()].is_none()) {
            self.asm.align(16);
        }
        self.asm.bind(self.labels[block.index()]);
        self.steps(steps);
    }

    fn body_of(&self, header: BlockId) -> Option<BlockId> {
        self.tests[header.index()].map(|(_, body)| body)
    }

    fn steps(&mut self, steps: &[Step]) {
        let (block, allocation) = (id_of(steps), self.allocation);
        for &step in &steps[1..] {
            match step {
                Step::Move { from, to } => self.move_value(to, from),
                Step::MoveVector { from, to } => self.move_vector(to, from),
                Step::Node(node, first) => {
                    (self.node, self.locations) = (node, &allocation.locations[first as usize..]);
                    self.exits.start_node();
                    self.note_position();
                    self.operation(block);
                }
                Step::Block(_) => {}
            }
        }
    }

    fn note_position(&mut self) {
        let origin = self.graph[self.node].origin;
        if self.graph.inlined_bytecode_bytes > 0 && self.positions.last().is_none_or(|&(_, last)| last != origin) {
            self.positions.push((self.asm.here(), origin));
        }
    }

    fn operation(&mut self, block: BlockId) {
        let node = self.graph[self.node];
        // The state of a guard that was a branch is right only if the guard fails.
        let was_branch = matches!(node.op, Op::Guard(_, _, Reason::NeverExecuted));
        if self.stresses_deopts && node.placement() == crate::Placement::Checks && !was_branch {
            let exit = self.exit(Reason::Stress);
            self.asm.sub(Dword, vm_field(gearbox_vm::abi::offset::VM_GUARDS_UNTIL_DEOPT), 1);
            self.asm.jump_if(Cond::LessOrEqual, exit);
        }
        match node.op {
            Op::FrameSlot { reg, .. } => self.move_value(self.locations[0], Loc::Frame(reg)),
            Op::Constant(_) => self.move_value(self.locations[0], Loc::Constant(self.node)),
            Op::NewTarget => self.asm.load_new_target(self.output()),
            Op::ArgumentCount => self.asm.load_argument_count(self.output()),
            Op::Convert(conversion) => self.convert(conversion),
            Op::Int(operator, overflow) => self.int(operator, overflow),
            Op::IntFn(function) => self.int_fn(function),
            Op::Float(operator) => self.float(operator),
            Op::FloatFn(function) => self.float_fn(function),
            Op::Test(condition, when) => self.test(condition, when),
            Op::Guard(condition, when, reason) => {
                let exit = self.exit(reason);
                self.branch(condition, !when, exit);
            }
            Op::Inherits => self.inherits(),
            Op::Load(field) => self.load(field),
            Op::Store(field) => self.store(field),
            Op::LoadElement(kind) => self.load_element(kind),
            Op::StoreElement(kind) => self.store_element(kind),
            Op::CharCode => self.char_code(),
            Op::UnitString => self.unit_string(),
            Op::Barrier { .. } => self.barrier(0, 1),
            Op::Reserve { is_array } => self.reserve(is_array),
            Op::Widen(kind) => self.widen(kind),
            Op::Push => self.push(),
            Op::Pop => self.pop(),
            Op::Allocate { header, bytes, has_elements } => self.allocate(header, bytes, has_elements),
            Op::Helper(helper) => self.helper(helper),
            Op::Call { callee, flags, catches } => self.call(callee, flags, catches),
            Op::Generic { stub, site, catches, .. } => self.generic(stub, site, catches),
            Op::Vector(op) => self.vector(op),
            Op::Poll(header) => {
                let (counting, exit) =
                    (self.graph.counting.expect("only counting code polls"), self.exit(Reason::TierUp));
                self.asm.spend_budget(counting, LOOP_COST);
                self.asm.detour(Cond::Sign, |asm| {
                    asm.call_helper(Helper::PollLoop, &[counting.tier.into(), (header.0 as i32).into()]);
                    asm.branch_if(Qword, SCRATCH, Cond::NOT_ZERO, 0, exit);
                });
            }
            op if op.is_terminator() => self.terminator(block),
            op => unreachable!("{op:?} is never scheduled"),
        }
    }

    fn terminator(&mut self, block: BlockId) {
        let successors = &self.graph[block].successors;
        match self.graph[self.node].op {
            Op::Branch(condition) => {
                // The jump goes to whichever successor does not come next.
                let is_next = |index: usize| Some(self.destinations[successors[index].index()]) == self.next;
                let falls_to_first = is_next(0) || (!is_next(1) && self.body_of(block) == Some(successors[1]));
                self.branch(condition, !falls_to_first, self.label_of(successors[usize::from(falls_to_first)]));
                self.go_to(successors[usize::from(!falls_to_first)]);
            }
            Op::Switch { first } => {
                let mut labels: Vec<_> = successors.iter().map(|&successor| self.label_of(successor)).collect();
                let otherwise = labels.pop().expect("there is a last successor");
                self.asm.lea(Dword, SCRATCH2, self.gpr(0).at(first.wrapping_neg()));
                self.asm.branch_if(Dword, SCRATCH2, Cond::AboveOrEqual, labels.len() as i32, otherwise);
                self.asm.jump_through_table(SCRATCH2, labels);
            }
            Op::Return => {
                self.move_value(Loc::Gpr(RAX), self.input(0));
                self.asm.add(Qword, RSP, self.frame_bytes);
                self.asm.ret();
            }
            Op::Deopt(reason) => {
                let exit = self.exit(reason);
                self.asm.jump(exit);
            }
            Op::Unreachable => self.asm.trap(),
            _ => match self.tests[successors[0].index()].filter(|_| self.graph[successors[0]].predecessors[1] == block)
            {
                Some((test, _)) => self.steps(test),
                None => self.go_to(successors[0]),
            },
        }
    }

    fn label_of(&self, block: BlockId) -> Label {
        self.labels[self.destinations[block.index()].index()]
    }

    fn go_to(&mut self, block: BlockId) {
        if Some(self.destinations[block.index()]) != self.next {
            self.asm.jump(self.label_of(block));
        }
    }

    fn finish(mut self) -> Artifact<'static> {
        let (table, points) = self.exits.finish(&mut self.asm, self.frame_bytes);
        if !self.float_constants.is_empty() {
            self.asm.align(8);
        }
        for (bits, label) in self.float_constants {
            self.asm.bind(label);
            self.asm.data(&bits.to_le_bytes());
        }
        let (code, offset_of) = self.asm.finish();
        Artifact {
            code: code.into(),
            exits: ExitTable { registers: self.graph.state_registers.clone(), ..table },
            positions: self.positions.into_iter().map(|(start, position)| (offset_of(start), position)).collect(),
            invalidation_points: points.into_iter().map(offset_of).collect(),
            remarks: self.graph.remarks.clone(),
            inlined_bytecode_bytes: self.graph.inlined_bytecode_bytes,
            ..Artifact::default()
        }
    }
}
