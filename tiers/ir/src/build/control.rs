//! The walk through one function's bytecode: jumps, loops and handlers.
//!
//! Jumps go forward, so taking the lowest waiting target next means that every edge to it is known. Code that starts in
//! the middle of a loop meets a back edge whose header it has not passed. That is an ordinary jump, so the rest of the
//! iteration is built once more in front of the loop, and the graph stays reducible.

use std::collections::BTreeMap;

use gearbox_bytecode::{Bytecode, Comparison, Flow, Pc, Predicate, Reg, SwitchTable};
use gearbox_vm::cache::Seen;
use gearbox_vm::{Code, FrameFlags, Gc};
use smallvec::SmallVec;

use super::paths::{Edge, Path};
use super::states::Suspended;
use super::{Builder, Dead, Reached};
use crate::{Aliases, BlockId, Condition, Hoisting, NodeId, Op, Repr, Type};

/// One call of a function, as far as it has been built.
pub(super) struct Activation<'a> {
    pub code: Gc<Code>,
    pub bytecode: &'a Bytecode,
    pub flow: &'a Flow,
    /// The position of its first instruction.
    pub base: u32,
    pub pc: Pc,
    /// Those that are not live hold leftovers.
    pub registers: Vec<NodeId>,
    pending: BTreeMap<Pc, Vec<Edge>>,
    loops: Vec<OpenLoop>,

    /// The rest is for an inlined call.
    pub arguments: SmallVec<NodeId, 6>,
    pub new_target: Option<NodeId>,
    /// What shows the callee to be a closure of this code.
    pub callee_anchor: Option<NodeId>,
    pub flags: FrameFlags,
    pub returns: Vec<Edge>,
    pub suspended: Option<Suspended>,
    /// What a count of one at one of its call sites is worth, where the outermost function's hottest site is worth 1.
    pub count_weight: f32,
}

struct OpenLoop {
    header: Pc,
    back_edge: Pc,
    block: BlockId,
    phis: SmallVec<(Reg, NodeId), 8>,
}

impl Activation<'_> {
    pub fn new(code: Gc<Code>, base: u32, undefined: NodeId) -> Self {
        let (bytecode, hottest) = (code.bytecode(), code.calls.iter().map(|site| site.count).max());
        Activation {
            code,
            bytecode,
            flow: bytecode.flow(),
            base,
            pc: Pc(0),
            registers: vec![undefined; bytecode.frame_size.into()],
            pending: BTreeMap::new(),
            loops: Vec::new(),
            arguments: SmallVec::new(),
            new_target: None,
            callee_anchor: None,
            flags: FrameFlags::empty(),
            returns: Vec::new(),
            suspended: None,
            count_weight: 1.0 / hottest.unwrap_or(0).max(1) as f32,
        }
    }
}

impl Builder<'_> {
    /// Builds all that can be reached from `start` in the current function.
    pub(super) fn run(&mut self, start: Pc) {
        self.run_straight(start);
        while let Some((pc, edges)) = self.frame.pending.pop_first() {
            let groups = self.thread(pc, edges);
            let (count, weight) = (groups.len(), self.frame.count_weight);
            self.frame.count_weight /= count as f32;
            for edges in groups {
                self.frame.pc = pc;
                let Ok(values) = self.merge(edges) else { continue };
                let live = self.frame.flow.live_before(pc).iter();
                live.zip(values).for_each(|(reg, value)| self.assign(reg, value));
                if count == 1 {
                    self.run_straight(pc);
                } else if self.instruction(self.frame.bytecode.instructions[pc.index()]).is_ok() {
                    self.jump(Pc(pc.0 + 1));
                }
            }
            self.frame.count_weight = weight;
        }
    }

    fn run_straight(&mut self, mut pc: Pc) -> Dead {
        loop {
            self.frame.pc = pc;
            if let Some(index) = self.frame.flow.loop_at(pc) {
                self.open_loop(index);
            }
            if self.instruction(self.frame.bytecode.instructions[pc.index()]).is_err() {
                return Dead;
            }
            pc.0 += 1;
            if self.frame.pending.first_key_value().is_some_and(|(&target, _)| target == pc) {
                return self.jump(pc);
            }
            self.limit_virtuals();
        }
    }

    pub(super) fn get(&mut self, reg: Reg) -> NodeId {
        let node = self.current(self.frame.registers[reg.index()]);
        self.refined(node)
    }

    /// Gives a register its value on the current path. The callee is kept as it is, since not every edge carries it.
    pub(super) fn assign(&mut self, reg: Reg, value: NodeId) {
        if reg != Reg::CALLEE {
            self.frame.registers[reg.index()] = value;
        }
    }

    pub(super) fn set(&mut self, reg: Reg, value: NodeId) {
        // An older checkpoint would keep the old value alive.
        let (depth, flow) = (self.callers.len(), self.frame.flow);
        self.path
            .checkpoint
            .take_if(|checkpoint| checkpoint.depth == depth && flow.live_before(checkpoint.pc).contains(reg));
        self.frame.registers[reg.index()] = value;
    }

    pub(super) fn is_in_loop(&self) -> bool {
        let is_open = |frame: &Activation| frame.loops.iter().any(|open| open.back_edge >= frame.pc);
        is_open(&self.frame) || self.callers.iter().any(is_open)
    }

    /// Has `path` wait at `target` in the function with `depth` callers.
    fn send(&mut self, mut path: Path, depth: usize, target: Pc) {
        let frame = self.callers.get(depth).unwrap_or(&self.frame);
        let values =
            frame.flow.live_before(target).iter().map(|reg| path.virtuals.current(frame.registers[reg.index()]));
        let values: SmallVec<NodeId, 8> = values.collect();
        let callee = [frame.registers[Reg::CALLEE.index()]];
        let held = values
            .iter()
            .chain(&callee)
            .chain(&frame.new_target)
            .chain(self.callers[..depth].iter().flat_map(Activation::held));
        path.virtuals.keep_reachable(&self.graph, held);
        self.activation(depth).pending.entry(target).or_default().push(Edge { path, values });
    }

    pub(super) fn jump(&mut self, target: Pc) -> Dead {
        self.send(self.path.clone(), self.callers.len(), target);
        Dead
    }

    /// Jumps if the condition's answer equals `when`.
    pub(super) fn jump_if(&mut self, condition: Condition, when: bool, inputs: &[NodeId], target: Pc) -> Reached<()> {
        let [yes, no] = self.split(condition, inputs);
        let (taken, other) = if when { (yes, no) } else { (no, yes) };
        taken.into_iter().for_each(|path| self.send(path, self.callers.len(), target));
        other.map(|path| self.resume(path)).ok_or(Dead)
    }

    pub(super) fn switch(&mut self, value: NodeId, table: &SwitchTable) -> Reached<()> {
        let no_case = self.graph.int(table.first.wrapping_sub(1));
        let from_double = |builder: &mut Self| {
            let (int, float) = (builder.truncated(value, false)?, builder.float(value)?);
            let back = builder.float(int)?;
            builder.either(
                (Condition::Float(Comparison::StrictEqual), &[float, back], false),
                |_| Ok(int),
                |_| Ok(no_case),
            )
        };
        let case = match self.graph[value].repr {
            Repr::Float64 => from_double(self)?,
            _ => self.either(
                (Condition::Is(Predicate::Int32), &[value], true),
                |builder| builder.int32(value),
                |builder| {
                    builder.either((Condition::Is(Predicate::Number), &[value], false), from_double, |_| Ok(no_case))
                },
            )?,
        };
        let case = self.int32(case)?;
        if let Some(case) = self.graph.constant_int(case) {
            return table
                .targets
                .get(case.wrapping_sub(table.first) as u32 as usize)
                .map_or(Ok(()), |&target| Err(self.jump(target)));
        }
        self.append(Op::Switch { first: table.first }, Repr::None, &[case]);
        for &target in &table.targets {
            let path = self.add_successor();
            self.send(path, self.callers.len(), target);
        }
        let otherwise = self.add_successor();
        self.resume(otherwise);
        Ok(())
    }

    fn open_loop(&mut self, index: usize) {
        let found = &self.frame.flow.loops[index];
        let live = self.frame.flow.live_before(found.header);
        self.allocate_reachable(live);
        let changed = live.iter().filter(|&reg| found.assigned.contains(reg));
        let entries: SmallVec<(Reg, NodeId), 8> =
            changed.map(|reg| (reg, self.best_form(self.frame.registers[reg.index()], false))).collect();
        let hoisting = [Hoisting::Eager, Hoisting::Careful].get(usize::from(self.exits_at(found.back_edge))).copied();
        self.start_block();

        let block = self.path.block;
        let phis = entries.into_iter().map(|(reg, entry)| (reg, self.add_phi(block, &[entry], Type::all()))).collect();
        let open = OpenLoop { header: found.header, back_edge: found.back_edge, block, phis };
        open.phis.iter().for_each(|&(reg, phi)| self.frame.registers[reg.index()] = phi);
        let begin = self.graph[block].begin;
        let loop_state = hoisting.map(|hoisting| (self.state_before(), hoisting));
        (self.graph[block].loop_state, self.graph[begin].origin) = (loop_state, self.frame.base + found.back_edge.0);
        self.frame.loops.push(open);
        self.forget(Aliases::ALL);
        self.path.checkpoint = None;
    }

    pub(super) fn close_loop(&mut self, header: Pc) -> Dead {
        let Some(index) = self.frame.loops.iter().rposition(|open| open.header == header) else {
            return self.jump(header);
        };
        let open = self.frame.loops.drain(index..).next().expect("it was found");
        if self.graph.counting.is_some() && self.callers.is_empty() {
            self.path.checkpoint = None;
            self.append_checked(Op::Poll(header), Repr::None, &[]);
        }
        for (reg, phi) in open.phis {
            let value = self.frame.registers[reg.index()];
            let inputs = [self.graph.inputs(phi)[0], if value == phi { phi } else { self.best_form(value, false) }];
            self.graph.set_inputs(phi, &inputs);
        }
        self.append(Op::Jump, Repr::None, &[]);
        self.graph.add_edge(self.path.block, open.block);
        self.graph[open.block].is_loop = true;
        Dead
    }

    /// The handler for an exception here, with its function's depth, if it has ever run. The deoptimizer finds any other.
    pub(super) fn active_handler(&self) -> Option<(usize, Pc)> {
        let frames = self.callers.iter().chain([&self.frame]).rev().zip((0..=self.callers.len()).rev());
        let (frame, depth, target) = frames
            .into_iter()
            .find_map(|(frame, depth)| Some((frame, depth, frame.bytecode.handler_for(frame.pc)?)))?;
        frame.code.types[target.index()].contains(Seen::WIDE_RESULT).then_some((depth, target))
    }

    pub(super) fn throw_to(&mut self, mut path: Path, (depth, target): (usize, Pc)) {
        path.checkpoint = None;
        self.send(path, depth, target);
    }

    pub(super) fn return_value(&mut self, value: NodeId) -> Dead {
        if self.callers.is_empty() {
            let value = self.boxed(value);
            self.append(Op::Return, Repr::None, &[value]);
        } else {
            let (mut path, values) = (self.path.clone(), SmallVec::from(&[value]));
            path.checkpoint.take_if(|checkpoint| checkpoint.depth == self.callers.len());
            path.virtuals
                .keep_reachable(&self.graph, values.iter().chain(self.callers.iter().flat_map(Activation::held)));
            self.frame.returns.push(Edge { path, values });
        }
        Dead
    }
}

impl Activation<'_> {
    /// Every value that the function may still use once its current instruction has started.
    pub fn held(&self) -> impl Iterator<Item = &NodeId> {
        let live = self.flow.live_before(self.pc).iter().chain([Reg::CALLEE]);
        live.map(|reg| &self.registers[reg.index()]).chain(&self.new_target)
    }
}
