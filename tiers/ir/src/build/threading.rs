//! Jump threading: paths are kept apart for as long as merging them would lose a constant that is about to decide something.
//!
//! ```text
//! m = shape is A ? A.run : B.run; call m    =>    if shape is A: call A.run, else: call B.run
//! r = a ? true : b < c; if (r) ...          =>    if (a || b < c) ...
//! ```

use gearbox_bytecode::{Instruction, Pc, Reg};
use smallvec::SmallVec;

use super::paths::Edge;
use super::{Builder, Dead, Reached};
use crate::{NodeId, Op};

/// How many instructions may be built again for each path, between loading a callee and calling it.
const MAX_DISTANCE: usize = 4;
const MAX_GROUPS: usize = 6;

impl Builder<'_> {
    /// The register that the code from `pc` on is about to branch on or call.
    fn deciding_register(&self, pc: Pc) -> Option<Reg> {
        use Instruction::*;
        let ahead = (pc.0..).map(Pc).take(MAX_DISTANCE + 1).take_while(|&pc| self.frame.flow.loop_at(pc).is_none());
        let mut written = SmallVec::<Reg, { MAX_DISTANCE + 1 }>::new();
        for instruction in ahead.map(|pc| self.frame.bytecode.instructions[pc.index()]) {
            match instruction {
                Call { callee, .. } | CallMethod { callee, .. } => {
                    return (!written.contains(&callee)).then_some(callee);
                }
                JumpIfTruthy { value, .. }
                | JumpIfTest { value, .. }
                | JumpIfCompareInt { lhs: value, .. }
                | Not { src: value, .. } => {
                    return written.is_empty().then_some(value);
                }
                Return { value } => return (written.is_empty() && !self.callers.is_empty()).then_some(value),
                Move { dst, .. } | LoadInt { dst, .. } | LoadOddball { dst, .. } | LoadConstant { dst, .. } => {
                    written.push(dst)
                }
                GetProperty { dst, .. } | GetOuter { dst, .. } | GetSlot { dst, .. } | GetGlobal { dst, .. } => {
                    written.push(dst)
                }
                _ => return None,
            }
        }
        None
    }

    fn decides(&self, value: NodeId) -> bool {
        matches!(self.graph[value].op, Op::Constant(_) | Op::Test(..))
    }

    /// Merges the alternatives that complete the current instruction, unless they are better sent on one by one.
    pub(super) fn complete(&mut self, arrivals: Vec<Edge>) -> Reached<NodeId> {
        let (next, output) =
            (Pc(self.frame.pc.0 + 1), self.frame.bytecode.instructions[self.frame.pc.index()].output());
        let is_useful = arrivals.len() > 1 && arrivals.iter().any(|edge| self.decides(edge.values[0]));
        let Some(dst) = output.filter(|&dst| is_useful && self.deciding_register(next) == Some(dst)) else {
            return self.join(arrivals);
        };
        let before = self.frame.registers[dst.index()];
        for Edge { path, values } in arrivals {
            let current = std::mem::replace(&mut self.path, path);
            self.set(dst, values[0]);
            self.jump(next);
            self.path = current;
        }
        // Other alternatives of the same instruction may still be built.
        self.frame.registers[dst.index()] = before;
        Err(Dead)
    }

    /// Sorts the edges that wait at `pc` into those that may be merged there.
    pub(super) fn thread(&self, pc: Pc, edges: Vec<Edge>) -> SmallVec<Vec<Edge>, 1> {
        let deciding = self.deciding_register(pc).filter(|_| edges.len() > 1);
        let Some(index) = deciding.and_then(|reg| self.frame.flow.live_before(pc).iter().position(|live| live == reg))
        else {
            return [edges].into();
        };
        let key = |edge: &Edge| Some(edge.values[index]).filter(|&value| self.decides(value));
        let mut groups = SmallVec::<Vec<Edge>, 1>::new();
        for edge in edges {
            let own = groups.iter().position(|group| key(&group[0]) == key(&edge));
            match own.or((groups.len() == MAX_GROUPS).then_some(MAX_GROUPS - 1)) {
                Some(group) => groups[group].push(edge),
                None => groups.push(vec![edge]),
            }
        }
        groups
    }
}
