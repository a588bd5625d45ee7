//! Frame states: what the interpreter needs in order to go on.
//!
//! A check need not resume at its own instruction. Any earlier state will do as long as nothing that a program can see
//! has happened since, so many checks share one *checkpoint*.

use gearbox_bytecode::{Pc, Reg, RegisterSet};
use smallvec::SmallVec;

use super::Builder;
use super::control::Activation;
use crate::{NodeId, Op, StateId};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Checkpoint {
    state: StateId,
    /// How many callers its frame has.
    pub depth: usize,
    pub pc: Pc,
}

/// The virtual objects that a state has described so far.
#[derive(Clone, Default)]
pub(super) struct Described {
    pub objects: SmallVec<NodeId, 4>,
    /// It mentions an object whose contents, or whether it has been allocated, may differ from path to path.
    pub is_changeable: bool,
}

/// The state of a frame that waits for an inlined call to return, and the version of the virtual objects in it.
pub(super) type Suspended = (StateId, Described, u32);

impl<'a> Builder<'a> {
    /// A state from which the interpreter would reach the current instruction again.
    pub(super) fn checkpoint(&mut self) -> StateId {
        self.path.checkpoint.map(|checkpoint| checkpoint.state).unwrap_or_else(|| {
            let (state, depth, pc) = (self.state_before(), self.callers.len(), self.frame.pc);
            self.path.checkpoint.insert(Checkpoint { state, depth, pc }).state
        })
    }

    pub(super) fn state_before(&mut self) -> StateId {
        let live = self.frame.flow.live_before(self.frame.pc);
        self.frame_state(self.callers.len(), live, &mut Described::default())
    }

    /// The state in which the current instruction has only its result or its exception left to deliver.
    pub(super) fn state_after(&mut self) -> StateId {
        self.frame_state(self.callers.len(), &self.frame.live_after(), &mut Described::default())
    }

    pub(super) fn activation(&mut self, depth: usize) -> &mut Activation<'a> {
        self.callers.get_mut(depth).unwrap_or(&mut self.frame)
    }

    fn suspended_state(&mut self, depth: usize, described: &mut Described) -> StateId {
        let version = self.path.virtuals.version;
        let known = self.callers[depth]
            .suspended
            .as_ref()
            .filter(|(_, objects, since)| !objects.is_changeable || *since == version);
        if let Some((state, objects, _)) = known {
            described.clone_from(objects);
            return *state;
        }
        let state = self.frame_state(depth, &self.callers[depth].live_after(), described);
        self.callers[depth].suspended = Some((state, described.clone(), version));
        state
    }

    fn frame_state(&mut self, depth: usize, live: &RegisterSet, described: &mut Described) -> StateId {
        let caller = depth.checked_sub(1).map(|depth| self.suspended_state(depth, described));
        let (mut registers, mut values) = (SmallVec::<Reg, 32>::new(), SmallVec::<NodeId, 32>::new());
        let frame = self.callers.get(depth).unwrap_or(&self.frame);
        if depth > 0 {
            values.extend(frame.new_target.into_iter().chain([frame.registers[Reg::CALLEE.index()]]));
        }
        for reg in live.iter().filter(|&reg| reg != Reg::CALLEE) {
            let value = frame.registers[reg.index()];
            if depth > 0 || !matches!(self.graph[value].op, Op::FrameSlot { reg: home, .. } if home == reg) {
                registers.push(reg);
                values.push(value);
            }
        }
        let place = (frame.pc, frame.arguments.len() as u16, frame.flags);
        values.iter_mut().for_each(|value| *value = self.describe(*value, described));
        self.graph.add_state(caller, place, &registers, &values)
    }
}

impl Activation<'_> {
    /// The registers that are needed once the current instruction has completed or thrown, but for its result.
    fn live_after(&self) -> RegisterSet {
        let instruction = self.bytecode.instructions[self.pc.index()];
        let mut live = match instruction.falls_through() {
            true => self.flow.live_before(Pc(self.pc.0 + 1)).clone(),
            false => RegisterSet::new(self.bytecode.frame_size),
        };
        self.bytecode.for_each_target(instruction, |target| live.union(self.flow.live_before(target)));
        instruction.output().into_iter().for_each(|output| live.remove(output));
        let handler = instruction.can_throw().then(|| self.bytecode.handler_for(self.pc)).flatten();
        handler.into_iter().for_each(|handler| live.union(self.flow.live_before(handler)));
        live
    }
}
