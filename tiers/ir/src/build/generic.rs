//! The forms that are right for any value: calls, and the stubs that run an instruction as the lower tiers would.

use gearbox_x64::Stub;

use super::virtuals::Values;
use super::{Builder, Dead, Reached};
use crate::{Condition, NodeId, Op, Repr, Type};

/// The address of some feedback, which stays where it is for as long as its function lives.
pub(super) fn address<T>(feedback: &T) -> u64 {
    std::ptr::from_ref(feedback).expose_provenance() as u64
}

impl Builder<'_> {
    pub(super) fn add_site(&mut self, address: u64) -> u32 {
        self.graph.sites.push([address, self::address(&self.frame.code.types[self.frame.pc.index()])]);
        self.graph.sites.len() as u32 - 1
    }

    /// Runs the current instruction on these inputs through `stub`, which is given the feedback at `site`.
    pub(super) fn generic(&mut self, stub: Stub, site: u64, inputs: &[NodeId]) -> Reached<NodeId> {
        let site = self.add_site(site);
        self.add_call(|catches| Op::Generic { stub, site, runs_code: true, catches }, inputs)
    }

    /// The same for a stub that takes the instruction's type feedback.
    pub(super) fn generic_operator(&mut self, stub: Stub, inputs: &[NodeId], ty: Type) -> Reached<NodeId> {
        let result = self.generic(stub, address(&self.frame.code.types[self.frame.pc.index()]), inputs)?;
        self.graph[result].ty = ty;
        Ok(result)
    }

    /// The same for an instruction that changes nothing which has been loaded or checked.
    pub(super) fn generic_without_code(&mut self, inputs: &[NodeId]) -> Reached<NodeId> {
        let site = self.add_site(0);
        let result =
            self.add_call(|catches| Op::Generic { stub: Stub::Generic, site, runs_code: false, catches }, inputs)?;
        self.graph[result].ty = Type::all();
        Ok(result)
    }

    /// Runs an instruction that is sure to throw.
    pub(super) fn throw(&mut self, input: NodeId) -> Dead {
        self.end_cold();
        if self.generic_without_code(&[input]).is_ok() {
            self.append(Op::Unreachable, Repr::None, &[]);
        }
        Dead
    }

    /// Adds the call that completes the current instruction, and sends its exception to the handler.
    pub(super) fn add_call(&mut self, op: impl FnOnce(bool) -> Op, inputs: &[NodeId]) -> Reached<NodeId> {
        let boxed: Values = inputs
            .iter()
            .map(|&input| if self.graph[input].repr == Repr::Word { input } else { self.boxed(input) })
            .collect();
        let handler = self.frame.bytecode.instructions[self.frame.pc.index()]
            .can_throw()
            .then(|| self.active_handler())
            .flatten();
        let (state, call) = (self.state_after(), self.append(op(handler.is_some()), Repr::Tagged, &boxed));
        (self.graph[call].state, self.graph[call].ty) = (Some(state), Type::VALUE);
        self.commit(call);
        if let Some(handler) = handler {
            let [threw, returned] = self.split(Condition::IsException, &[call]);
            self.chill(&threw);
            threw.into_iter().for_each(|path| self.throw_to(path, handler));
            self.resume(returned.ok_or(Dead)?);
        }
        Ok(call)
    }
}
