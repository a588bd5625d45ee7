//! Checks the promises that executors rely on without testing them.

use crate::{Bytecode, Flow, Instruction, Pc, Reg};

impl Bytecode {
    /// Says what is wrong with the code, if anything.
    pub fn verify(&self) -> Result<(), String> {
        let length = self.instructions.len();
        if self.instructions.last().is_none_or(Instruction::falls_through) {
            return Err("execution can run off the end".into());
        }
        if self.positions.len() != length {
            return Err("not every instruction has a position".into());
        }
        let is_catch = |pc: Pc| matches!(self.instructions.get(pc.index()), Some(Instruction::Catch { .. }));
        let mut edges = Vec::new();
        for (pc, &instruction) in (0..).map(Pc).zip(&self.instructions) {
            let mut fault = None;
            let in_frame = |reg: Reg| reg >= Reg::CALLEE && reg.0 < self.frame_size;
            self.for_each_input(instruction, |reg| {
                fault = fault.or((!in_frame(reg)).then_some("reads outside the frame"))
            });
            if instruction.output().is_some_and(|reg| !in_frame(reg) || reg == Reg::CALLEE) {
                fault = Some("writes outside the registers");
            }
            self.for_each_target(instruction, |target| {
                if target.index() >= length || (target <= pc) != matches!(instruction, Instruction::Loop { .. }) {
                    fault = Some("jumps the wrong way");
                } else if is_catch(target) {
                    fault = Some("jumps into a handler");
                }
                edges.push((pc, target));
            });
            if instruction.falls_through() && is_catch(Pc(pc.0 + 1)) {
                fault = Some("falls into a handler");
            }
            if pc.0 > 0 && matches!(instruction, Instruction::CreateArguments { .. } | Instruction::CreateRest { .. }) {
                fault = Some("must come first");
            }
            if let Some(fault) = fault {
                return Err(format!("{} at {pc} {fault}", instruction.name()));
            }
            edges.extend(self.handler_for(pc).filter(|_| instruction.can_throw()).map(|handler| (pc, handler)));
        }
        if let Some(handler) = self.handlers.iter().find(|h| !is_catch(h.target) || h.target < h.end) {
            return Err(format!("the handler at {} is not a Catch after its range", handler.target));
        }
        if !self.handlers.iter().flat_map(|handler| [handler.start, handler.end]).is_sorted() {
            return Err("the handlers overlap or are out of order".into());
        }
        self.verify_flow(&Flow::new(self), &edges)
    }

    fn verify_flow(&self, flow: &Flow, edges: &[(Pc, Pc)]) -> Result<(), String> {
        if let Some(pair) = flow.loops.windows(2).find(|pair| pair[0].header == pair[1].header) {
            return Err(format!("two loops share the header {}", pair[0].header));
        }
        let mut innermost = vec![None; self.instructions.len()];
        for found in &flow.loops {
            innermost[found.header.index()..=found.back_edge.index()].fill(Some(found));
        }
        for &(from, to) in edges {
            let mut around = innermost[to.index()];
            if let Some(entered) = around.filter(|found| found.header == to) {
                around = entered.parent.map(|parent| &flow.loops[parent]);
            }
            if around.is_some_and(|found| !found.contains(from)) {
                return Err(format!("{from} enters a loop at {to}, past its header"));
            }
        }
        match flow.live_before(Pc(0)).iter().find(|&reg| reg >= Reg::parameter(self.parameter_count)) {
            Some(reg) => Err(format!("{reg} may be read before it is written")),
            None => Ok(()),
        }
    }
}
