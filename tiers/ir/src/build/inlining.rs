//! Inlining: which calls, and how.
//!
//! Calls are decided on as they are met. A small callee costs about as much as calling it, and is always taken. A larger
//! one must be called often, and shares a budget with all the others.

use gearbox_bytecode::Reg;
use gearbox_vm::{Code, Gc};

use super::calls::Invocation;
use super::control::Activation;
use super::{Builder, Reached};
use crate::NodeId;

/// How much a tier inlines. Sizes are in instructions.
#[derive(Clone, Copy)]
pub struct Inlining {
    /// A callee up to this size is always taken.
    pub small_size: usize,
    /// A larger one is never taken.
    pub max_size: usize,
    /// For all callees together. Small ones may take it to several times this.
    pub budget: usize,
    /// Of calls inlined into one another.
    pub max_depth: usize,
    /// The least frequency of a call to more than a small callee, where the function's hottest call has 1.
    pub min_frequency: f32,
    /// Whether to inline callees that have loops, calls that have several targets, and one round of a recursion.
    pub is_thorough: bool,
}

/// A virtual arguments object is allocated in one piece, so it cannot be long.
const MAX_ARGUMENTS: usize = 64;

impl Builder<'_> {
    pub(super) fn inlines(&self, code: Gc<Code>, call: &Invocation) -> bool {
        let (Some(limits), Some(bytecode)) = (self.settings.inlining, &code.bytecode) else { return false };
        let size = bytecode.instructions.len();
        // An object that the callee is given may never have to be allocated.
        let passes_virtual =
            call.arguments.iter().chain([&call.this, &call.callee]).any(|&value| self.is_virtual(value));
        let is_hot = call.frequency >= limits.min_frequency && !self.graph[self.path.block].is_cold;
        let is_affordable = match size <= limits.small_size * if passes_virtual { 2 } else { 1 } {
            true => self.inlined_instructions + size <= limits.budget * 3,
            false => is_hot && size <= limits.max_size && self.inlined_instructions + size <= limits.budget,
        };
        let recursions = self.callers.iter().chain([&self.frame]).filter(|frame| frame.code == code).count();
        is_affordable
            && self.callers.len() < limits.max_depth
            && call.arguments.len() <= MAX_ARGUMENTS
            && (recursions == 0 || (limits.is_thorough && (recursions == 1 || passes_virtual)))
            && (limits.is_thorough || bytecode.flow().loops.is_empty())
    }

    pub(super) fn inlines_one_of_several(&self, code: Gc<Code>, call: &Invocation) -> bool {
        self.settings.inlining.is_some_and(|limits| limits.is_thorough) && self.inlines(code, call)
    }

    /// Builds a call of a closure that `anchor` shows to have this code.
    pub(super) fn inline(&mut self, code: Gc<Code>, anchor: Option<NodeId>, call: Invocation) -> Reached<NodeId> {
        let base = self.root.add_inlined_call(self.vm, code, self.position(), call.new_target.is_some());
        let mut callee = Activation::new(code, base, self.undefined());
        let passed = [call.callee, call.this]
            .into_iter()
            .chain(call.arguments.iter().copied().take(callee.bytecode.parameter_count.into()));
        callee.registers[Reg::CALLEE.index()..].iter_mut().zip(passed).for_each(|(register, value)| *register = value);
        callee.count_weight *= call.frequency;
        (callee.flags, callee.new_target, callee.callee_anchor) = (call.frame_flags(), call.new_target, anchor);
        callee.arguments = call.arguments;
        self.counts.inlined += 1;
        self.inlined_instructions += callee.bytecode.instructions.len();
        self.graph.inlined_bytecode_bytes += callee.bytecode.size_in_bytes();

        self.frame.suspended = None;
        self.callers.push(std::mem::replace(&mut self.frame, callee));
        self.run(Default::default());
        let returns = std::mem::replace(&mut self.frame, self.callers.pop().expect("it was pushed")).returns;
        self.complete(returns)
    }
}
