//! Register allocation in one forward walk.
//!
//! A value stays in its register until it dies or the register is needed for one that is used sooner. A value that is
//! ever wanted from memory gets a *home* there, and is stored to it once, where it is defined. Constants and the frame's
//! own registers have homes from the start.

mod edges;
mod liveness;

use std::ops::Range;

use crate::{Allocation, BlockId, Graph, Loc, NodeId, Op, Repr, Step, Wanted};
use gearbox_x64::{ALLOCATABLE, ALLOCATABLE_FLOATS, RAX, Xmm};

use self::liveness::Liveness;

/// Registers are numbered with the general ones first.
const GENERAL: usize = ALLOCATABLE.len();
pub const REGISTERS: usize = GENERAL + ALLOCATABLE_FLOATS as usize;
/// How many slots are looked at for one that is free again.
const SLOT_SEARCH: usize = 48;

/// The value in each register. It may have died since.
pub type Registers = [Option<NodeId>; REGISTERS];

pub fn location(register: usize) -> Loc {
    ALLOCATABLE.get(register).map_or_else(|| Loc::Xmm(Xmm((register - GENERAL) as u8)), |&gpr| Loc::Gpr(gpr))
}

#[derive(Clone, Copy)]
pub struct Placed {
    /// The register that it was last put in. It is there only if that register's holder says so too.
    pub register: u8,
    pub home: Loc,
}

struct Allocator<'a> {
    pub graph: &'a Graph,
    pub live: Liveness,
    pub position: u32,
    pub registers: Registers,
    pub values: Vec<Placed>,
    /// For each block, the registers at its end.
    pub exits: Vec<Registers>,
    /// For each slot, the position after which it is free.
    slots: Vec<u32>,
    /// Without the stores to homes and the moves on edges, which are known only later.
    steps: Vec<Step>,
    locations: Vec<Loc>,
    /// For each block, a range of `moves` that goes before its jump.
    pub edge_moves: Vec<Range<usize>>,
    pub moves: Vec<Step>,
    /// Where each phi is on entering its block, and for each open loop, all the registers then.
    pub phi_places: Vec<Loc>,
    pub loops: Vec<(BlockId, Registers)>,
}

/// The graph must have no dead code.
pub fn allocate_registers(graph: &Graph) -> Allocation {
    let home = |(index, node): (usize, &crate::Node)| match node.op {
        Op::Constant(_) => Loc::Constant(NodeId::new(index)),
        Op::FrameSlot { reg, .. } => Loc::Frame(reg),
        _ => Loc::None,
    };
    let mut allocator = Allocator {
        graph,
        live: Liveness::new(graph),
        position: 0,
        registers: [None; REGISTERS],
        values: graph.nodes.iter().enumerate().map(|node| Placed { register: 0, home: home(node) }).collect(),
        exits: vec![[None; REGISTERS]; graph.blocks.len()],
        slots: Vec::new(),
        steps: Vec::with_capacity(graph.nodes.len() * 2),
        locations: Vec::with_capacity(graph.nodes.len() * 6),
        edge_moves: vec![0..0; graph.blocks.len()],
        moves: Vec::new(),
        phi_places: vec![Loc::None; graph.nodes.len()],
        loops: Vec::new(),
    };
    for &block in &graph.order {
        allocator.position = allocator.live.span(block).start;
        allocator.steps.push(Step::Block(block));
        allocator.enter(block);
        graph[block].nodes.iter().for_each(|&node| allocator.node(node));
        allocator.leave(block);
    }
    allocator.finish()
}

impl Allocator<'_> {
    /// The registers that can hold a value.
    pub fn class(&self, value: NodeId) -> Range<usize> {
        if matches!(self.graph[value].repr, Repr::Float64 | Repr::Vector) { GENERAL..REGISTERS } else { 0..GENERAL }
    }

    #[inline]
    pub fn register_of(&self, value: NodeId) -> Option<usize> {
        Some(self.values[value.index()].register.into())
            .filter(|&register: &usize| self.registers[register] == Some(value))
    }

    #[inline]
    pub fn put(&mut self, value: NodeId, register: usize) {
        self.registers[register] = Some(value);
        self.values[value.index()].register = register as u8;
    }

    /// Whether the register holds nothing that is needed at `position` or later.
    #[inline]
    pub fn is_free(&self, register: usize, position: u32) -> bool {
        self.registers[register].is_none_or(|value| self.live.end(value) < position)
    }

    #[inline]
    pub fn home(&mut self, value: NodeId) -> Loc {
        if self.values[value.index()].home == Loc::None {
            self.values[value.index()].home = self.new_slot(value, self.live.start(value), self.live.end(value));
        }
        self.values[value.index()].home
    }

    pub fn new_slot(&mut self, value: NodeId, start: u32, end: u32) -> Loc {
        if self.graph[value].repr == Repr::Vector {
            self.slots.extend([end; 4]);
            return Loc::Slot(self.slots.len() as u32 - 4);
        }
        let nearest = self.slots.len().saturating_sub(SLOT_SEARCH);
        let slot = (nearest..self.slots.len()).find(|&slot| self.slots[slot] < start).unwrap_or_else(|| {
            self.slots.push(0);
            self.slots.len() - 1
        });
        self.slots[slot] = end;
        Loc::Slot(slot as u32)
    }

    #[inline]
    fn anywhere(&mut self, value: NodeId) -> Loc {
        self.register_of(value).map(location).unwrap_or_else(|| self.home(value))
    }

    /// A register for `value` that is not in `taken`. If none is free, the one whose value is needed last is emptied.
    pub fn find_register(&mut self, value: NodeId, taken: u32) -> usize {
        let (position, mut allowed) = (self.position, self.class(value).filter(|register| taken >> register & 1 == 0));
        allowed.clone().find(|&register| self.is_free(register, position)).unwrap_or_else(|| {
            let distance = |&register: &usize| {
                self.registers[register].and_then(|held| self.live.next_use(held, position)).unwrap_or(u32::MAX)
            };
            let register = allowed.by_ref().max_by_key(distance).expect("no operation takes every register");
            self.registers[register] = None;
            register
        })
    }

    fn node(&mut self, node: NodeId) {
        self.position += 1;
        let (graph, first) = (self.graph, self.locations.len());
        let op = graph[node].op;
        if matches!(op, Op::FrameSlot { .. }) {
            return;
        }
        self.locations.push(Loc::None);
        let inputs = graph.inputs(node);
        let mut taken =
            inputs.iter().flat_map(|&input| self.register_of(input)).fold(0, |taken, register| taken | 1 << register);
        for (index, &input) in inputs.iter().enumerate() {
            let place = match graph.wanted(node, index) {
                Wanted::Immediate => Loc::Constant(input),
                Wanted::Anywhere => self.anywhere(input),
                Wanted::Register => location(self.register_of(input).unwrap_or_else(|| self.load(input, &mut taken))),
            };
            self.locations.push(place);
        }
        let output = if op.is_call() {
            const _: () = assert!(ALLOCATABLE[0].0 == RAX.0);
            self.registers = [None; REGISTERS];
            Some(0)
        } else {
            (graph[node].repr != Repr::None).then(|| self.output_register(node, first, taken))
        };
        if let Some(state) = graph[node].state {
            graph.for_each_state_value(state, &mut |value| {
                let place = self.anywhere(value);
                self.locations.push(place);
            });
        }
        if let Some(register) = output {
            self.put(node, register);
            self.locations[first] = location(register);
        }
        self.steps.push(Step::Node(node, first as u32));
    }

    fn load(&mut self, value: NodeId, taken: &mut u32) -> usize {
        let (register, from) = (self.find_register(value, *taken), self.home(value));
        self.steps.push(Step::moving(self.graph[value].repr, from, location(register)));
        self.put(value, register);
        *taken |= 1 << register;
        register
    }

    fn output_register(&mut self, node: NodeId, first: usize, taken: u32) -> usize {
        let (class, is_early) = (self.class(node), self.graph[node].op.writes_output_early());
        let is_usable = |&register: &usize| {
            let is_spent_input =
                || !is_early && taken >> register & 1 == 1 && self.is_free(register, self.position + 1);
            class.contains(&register) && (self.is_free(register, self.position) || is_spent_input())
        };
        // A value that goes round a loop is best made where the loop's header wants it.
        let carried = self.live.loop_phis[node.index()].map(|phi| self.phi_places[phi.index()]);
        let wanted = carried.and_then(|place| class.clone().find(|&register| location(register) == place));
        let inputs = self.graph.inputs(node).iter().take(2).flat_map(|&input| self.register_of(input));
        if let Some(register) = wanted.into_iter().chain(inputs).find(is_usable) {
            return register;
        }
        if class.clone().any(|register| taken >> register & 1 == 0) {
            return self.find_register(node, taken);
        }
        // Only an allocation has this many inputs, and it can take them from memory.
        let register = self.find_register(node, 0);
        for (index, &input) in self.graph.inputs(node).iter().enumerate() {
            if self.locations[first + 1 + index] == location(register) {
                self.locations[first + 1 + index] = self.home(input);
            }
        }
        register
    }

    /// Adds the stores to homes, and the moves on edges.
    fn finish(self) -> Allocation {
        let (mut steps, mut block) = (Vec::with_capacity(self.steps.len() * 5 / 4 + self.moves.len()), BlockId::new(0));
        let store = |value: NodeId, from: Loc| match self.values[value.index()].home {
            to @ Loc::Slot(_) if to != from => Some(Step::moving(self.graph[value].repr, from, to)),
            _ => None,
        };
        for &step in &self.steps {
            if matches!(step, Step::Node(node, _) if self.graph[node].op == Op::Jump) {
                steps.extend_from_slice(&self.moves[self.edge_moves[block.index()].clone()]);
            }
            steps.push(step);
            match step {
                Step::Block(entered) => {
                    block = entered;
                    steps.extend(
                        self.graph[block].phis.iter().filter_map(|&phi| store(phi, self.phi_places[phi.index()])),
                    );
                }
                Step::Node(node, first) => steps.extend(store(node, self.locations[first as usize])),
                Step::Move { .. } | Step::MoveVector { .. } => {}
            }
        }
        Allocation { steps, locations: self.locations, slot_count: self.slots.len() as u32 }
    }
}
