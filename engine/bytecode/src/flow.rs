//! Control flow and liveness of one function's bytecode.
//!
//! A register is *live* before an instruction if some path from there, an exception's included, reads it before it is
//! written. Optimizers keep only live registers in frame states, and generators save only those.

use crate::{Bytecode, Instruction, Pc, RegisterSet};

/// The instructions from `header` up to and including the `Loop` at `back_edge`.
#[derive(Clone, Debug)]
pub struct Loop {
    pub header: Pc,
    pub back_edge: Pc,
    /// The registers that the loop writes.
    pub assigned: RegisterSet,
    /// The index of the loop around this one.
    pub parent: Option<usize>,
}

impl Loop {
    pub fn contains(&self, pc: Pc) -> bool {
        (self.header..=self.back_edge).contains(&pc)
    }
}

/// The loops and liveness of a function.
#[derive(Debug)]
pub struct Flow {
    /// Ordered by header.
    pub loops: Vec<Loop>,
    live: Vec<RegisterSet>,
}

impl Flow {
    pub fn new(bytecode: &Bytecode) -> Flow {
        let loops = find_loops(bytecode);
        let live = find_live_registers(bytecode, &loops);
        Flow { loops, live }
    }

    /// The registers that are live before the instruction at `pc`.
    #[inline]
    pub fn live_before(&self, pc: Pc) -> &RegisterSet {
        &self.live[pc.index()]
    }

    /// The index of the loop whose header is `pc`.
    pub fn loop_at(&self, pc: Pc) -> Option<usize> {
        self.loops.binary_search_by_key(&pc, |found| found.header).ok()
    }
}

fn find_loops(bytecode: &Bytecode) -> Vec<Loop> {
    let mut loops = Vec::new();
    for (pc, instruction) in (0..).zip(&bytecode.instructions) {
        if let Instruction::Loop { target } = *instruction {
            let mut assigned = RegisterSet::new(bytecode.frame_size);
            let body = &bytecode.instructions[target.index()..pc as usize];
            body.iter().filter_map(|instruction| instruction.output()).for_each(|reg| assigned.insert(reg));
            loops.push(Loop { header: target, back_edge: Pc(pc), assigned, parent: None });
        }
    }
    loops.sort_unstable_by_key(|found| found.header);
    for index in 1..loops.len() {
        let mut candidates = std::iter::successors(Some(index - 1), |&outer| loops[outer].parent);
        loops[index].parent = candidates.find(|&outer| loops[outer].contains(loops[index].header));
    }
    loops
}

/// One backward pass settles everything but back edges. Loops nest, so one more pass over each, outermost first,
/// carries what is live at its header round the loop.
fn find_live_registers(bytecode: &Bytecode, loops: &[Loop]) -> Vec<RegisterSet> {
    let empty = RegisterSet::new(bytecode.frame_size);
    let mut live = vec![empty.clone(); bytecode.instructions.len() + 1];
    let mut walk_back = |range: std::ops::Range<u32>| {
        for pc in range.rev().map(Pc) {
            let instruction = bytecode.instructions[pc.index()];
            let mut set = if instruction.falls_through() { &live[pc.index() + 1] } else { &empty }.clone();
            bytecode.for_each_target(instruction, |target| set.union(&live[target.index()]));
            if let Some(output) = instruction.output() {
                set.remove(output);
            }
            bytecode.for_each_input(instruction, |reg| set.insert(reg));
            if let Some(handler) = instruction.can_throw().then(|| bytecode.handler_for(pc)).flatten() {
                set.union(&live[handler.index()]);
            }
            live[pc.index()] = set;
        }
    };
    walk_back(0..bytecode.instructions.len() as u32);
    for found in loops {
        walk_back(found.header.0..found.back_edge.0 + 1);
    }
    live
}
