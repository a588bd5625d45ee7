//! Registers at the start of a block, and the moves that make each predecessor agree with them.

use crate::{BlockId, Loc, NodeId, Repr, Step};
use gearbox_x64::{FLOAT_SCRATCH2, SCRATCH2};
use smallvec::SmallVec;

use super::{Allocator, REGISTERS, Registers, location};

/// So many registers of a class are left free on entering a loop, for what it computes.
const SPARE_REGISTERS: usize = 3;

fn find(registers: &Registers, value: NodeId) -> Option<usize> {
    registers.iter().position(|&held| held == Some(value))
}

impl Allocator<'_> {
    pub fn enter(&mut self, block: BlockId) {
        let graph = self.graph;
        let forward = &graph[block].predecessors[..graph[block].predecessors.len() - usize::from(graph[block].is_loop)];
        let Some(likely) = (0..forward.len()).min_by_key(|&index| graph[forward[index]].is_cold) else { return };
        let arriving = self.exits[forward[likely].index()];
        self.registers = [None; REGISTERS];
        for (register, value) in
            arriving.into_iter().enumerate().filter_map(|(register, value)| Some((register, value?)))
        {
            if self.live.end(value) >= self.position && self.is_worth_keeping(value, block, forward) {
                self.put(value, register);
            }
        }
        if graph[block].predecessors.len() == 1 && graph[block].phis.is_empty() {
            return;
        }
        self.place_phis(block, likely, &arriving);
        if graph[block].is_loop {
            self.load_loop_inputs(block);
            self.loops.push((block, self.registers));
        }
        let registers = self.registers;
        (0..forward.len()).for_each(|index| self.connect(block, index, &registers));
    }

    pub fn leave(&mut self, block: BlockId) {
        self.exits[block.index()] = self.registers;
        let closed = self.loops.iter().rposition(|&(header, _)| self.graph[header].predecessors[1] == block);
        if let Some((header, registers)) = closed.map(|index| self.loops.remove(index)) {
            self.connect(header, 1, &registers);
        }
    }

    /// A value stays in its register unless some hot edge would have to load it just for that.
    fn is_worth_keeping(&self, value: NodeId, block: BlockId, forward: &[BlockId]) -> bool {
        let (graph, span) = (self.graph, self.live.span(block));
        if graph[block].is_loop {
            return !span.loop_has_call && span.loop_inputs.contains(&value);
        }
        let agrees = |&other: &BlockId| {
            (graph[other].is_cold && !graph[block].is_cold) || find(&self.exits[other.index()], value).is_some()
        };
        forward.len() == 1 || forward.iter().all(agrees)
    }

    fn free_registers(&self, value: NodeId) -> impl Iterator<Item = usize> {
        self.class(value).filter(|&register| self.registers[register].is_none())
    }

    fn place_phis(&mut self, block: BlockId, likely: usize, arriving: &Registers) {
        let (graph, mut unplaced) = (self.graph, SmallVec::<NodeId, 8>::new());
        for &phi in &graph[block].phis {
            match find(arriving, graph.inputs(phi)[likely]).filter(|&register| self.registers[register].is_none()) {
                Some(register) => self.place_phi(phi, register),
                None => unplaced.push(phi),
            }
        }
        for phi in unplaced {
            let free = self.free_registers(phi).next();
            if let Some(register) = free {
                self.place_phi(phi, register);
                continue;
            }
            // Every predecessor writes the slot, so it is taken from the first of them to the last.
            let ends = graph[block].predecessors.iter().map(|&predecessor| self.live.span(predecessor).end);
            let (start, end) =
                ends.fold((self.position, self.live.end(phi)), |(start, end), at| (start.min(at), end.max(at)));
            self.phi_places[phi.index()] = self.new_slot(phi, start, end);
            self.values[phi.index()].home = self.phi_places[phi.index()];
        }
    }

    fn place_phi(&mut self, phi: NodeId, register: usize) {
        self.put(phi, register);
        self.phi_places[phi.index()] = location(register);
    }

    fn load_loop_inputs(&mut self, header: BlockId) {
        let span = self.live.span(header);
        for index in (0..if span.loop_has_call { 0 } else { span.loop_inputs.len() }).rev() {
            let value = self.live.span(header).loop_inputs[index];
            let free = self.free_registers(value).nth(SPARE_REGISTERS);
            if let Some(register) = free.filter(|_| self.register_of(value).is_none()) {
                self.put(value, register);
            }
        }
    }

    /// Adds the moves at the end of predecessor number `index`.
    fn connect(&mut self, block: BlockId, index: usize, wanted: &Registers) {
        let (graph, mut moves) = (self.graph, Moves::new());
        let predecessor = graph[block].predecessors[index];
        let (arriving, start) = (self.exits[predecessor.index()], self.live.span(block).start);
        let kept = (0..REGISTERS).filter_map(|register| {
            Some((wanted[register].filter(|&value| arriving[register] != Some(value))?, location(register)))
        });
        let kept: SmallVec<(NodeId, Loc), 16> = kept.filter(|&(value, _)| self.live.start(value) != start).collect();
        let phis = graph[block].phis.iter().map(|&phi| (graph.inputs(phi)[index], self.phi_places[phi.index()]));
        for (value, to) in phis.chain(kept).collect::<SmallVec<_, 16>>() {
            let from = find(&arriving, value).map(location).unwrap_or_else(|| self.home(value));
            moves.extend((from != to).then_some((from, to, graph[value].repr)));
        }
        let first = self.moves.len();
        order_moves(&mut moves, &mut self.moves);
        self.edge_moves[predecessor.index()] = first..self.moves.len();
    }
}

/// From, to, and what is moved.
type Moves = SmallVec<(Loc, Loc, Repr), 16>;

/// Turns moves that are meant to happen at once into steps.
fn order_moves(moves: &mut Moves, steps: &mut Vec<Step>) {
    while !moves.is_empty() {
        if let Some(index) = moves.iter().position(|&(_, to, _)| moves.iter().all(|&(from, ..)| from != to)) {
            let (from, to, repr) = moves.swap_remove(index);
            steps.push(Step::moving(repr, from, to));
        } else {
            // Only cycles are left.
            let (saved, _, repr) = moves[0];
            let spare = if repr == Repr::Vector { Loc::Xmm(FLOAT_SCRATCH2) } else { Loc::Gpr(SCRATCH2) };
            steps.push(Step::moving(repr, saved, spare));
            moves.iter_mut().filter(|(from, ..)| *from == saved).for_each(|(from, ..)| *from = spare);
        }
    }
}
