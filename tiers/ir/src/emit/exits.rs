//! The exits of the code, and the table that tells the deoptimizer where each value is.

use gearbox_vm::tiering::{Exit, ExitFrame, ExitTable, Place, Reason, Source};
use gearbox_x64::{Assembler, Label, Stub};
use smallvec::SmallVec;

use super::Emitter;
use crate::{Graph, Loc, NodeId, Op, StateId};

pub(super) struct Exits {
    table: ExitTable,
    /// Each state's entry in the table, once it has one.
    frames: Vec<Option<u32>>,
    labels: Vec<Label>,
    /// Where the current node's sources start, once they have been listed.
    current: Option<u32>,
    /// The sources that were listed last. A run of guards often finds every value where the one before did.
    previous: u32,
    invalidation_points: Vec<Label>,
    deoptimize: Label,
}

impl Exits {
    pub fn new(graph: &Graph, asm: &mut Assembler) -> Exits {
        let (table, frames, deoptimize) = (ExitTable::default(), vec![None; graph.states.len()], asm.label());
        Exits {
            table,
            frames,
            labels: Vec::new(),
            current: None,
            previous: 0,
            invalidation_points: Vec::new(),
            deoptimize,
        }
    }

    pub fn start_node(&mut self) {
        self.current = None;
    }

    pub fn add_invalidation_point(&mut self, end: Label) {
        self.invalidation_points.push(end);
    }

    fn frame(&mut self, graph: &Graph, state: StateId) -> u32 {
        if let Some(known) = self.frames[state.index()] {
            return known;
        }
        let crate::FrameState { pc, argument_count, flags, .. } = graph[state];
        let caller = graph[state].caller.map(|caller| self.frame(graph, caller));
        self.table.frames.push(ExitFrame {
            caller,
            pc,
            argument_count,
            flags,
            registers: graph[state].registers.clone(),
        });
        *self.frames[state.index()].insert(self.table.frames.len() as u32 - 1)
    }

    /// Emits each exit's stub, and gives the finished table and the invalidation points.
    pub fn finish(self, asm: &mut Assembler, frame_bytes: i32) -> (ExitTable, Vec<Label>) {
        asm.cold(|asm| {
            // Near jumps reach back only so far, so the shared call is repeated.
            for (group, labels) in self.labels.chunks(16).enumerate() {
                let call = if group == 0 { self.deoptimize } else { asm.label() };
                asm.bind(call);
                asm.call(Stub::Deoptimize.entry());
                for (index, &label) in labels.iter().enumerate() {
                    asm.bind(label);
                    asm.push((group * 16 + index) as i32);
                    asm.jump(call);
                }
            }
        });
        (ExitTable { frame_bytes: frame_bytes as u32, ..self.table }, self.invalidation_points)
    }
}

/// Lists the sources of one exit.
struct Lister<'a> {
    graph: &'a Graph,
    table: &'a mut ExitTable,
    locations: std::slice::Iter<'a, Loc>,
    /// The numbers of the virtual objects that have been listed.
    rebuilt: SmallVec<u32, 8>,
}

impl Lister<'_> {
    fn state(&mut self, state: StateId) {
        if let Some(caller) = self.graph[state].caller {
            self.state(caller);
        }
        self.graph.state_values(state).iter().for_each(|&value| self.value(value));
    }

    fn value(&mut self, value: NodeId) {
        let place = match self.graph[value].op {
            Op::Virtual { kind, number } => {
                let operands = self.graph.inputs(value);
                let earlier = self.rebuilt.iter().position(|&other| other == number);
                self.rebuilt.extend(earlier.is_none().then_some(number));
                self.table.sources.push(
                    earlier.map_or(Source::Rebuilt { kind, operands: operands.len() as u16 }, |index| {
                        Source::Again(index as u16)
                    }),
                );
                return operands.iter().for_each(|&operand| self.value(operand));
            }
            Op::Constant(bits) => {
                let recent = self.table.constants.iter().rev().take(8).position(|&other| other == bits);
                self.table.constants.extend(recent.is_none().then_some(bits));
                Place::Constant((self.table.constants.len() - 1 - recent.unwrap_or(0)) as u32)
            }
            _ => match *self.locations.next().expect("every state value has a location") {
                Loc::Gpr(gpr) => Place::Register(gpr.0),
                Loc::Xmm(xmm) => Place::Register(16 + xmm.0),
                Loc::Slot(slot) => Place::Stack(slot),
                Loc::Frame(reg) => Place::Frame(reg),
                location => unreachable!("a computed value cannot be at {location:?}"),
            },
        };
        self.table.sources.push(Source::At(place, self.graph[value].repr.format()));
    }
}

impl Emitter<'_> {
    /// Where the current node jumps in order to leave by its state.
    pub(super) fn exit(&mut self, reason: Reason) -> Label {
        let (graph, exits) = (self.graph, &mut self.exits);
        let state = graph[self.node].state.expect("a node that leaves has a state");
        let sources = *exits.current.get_or_insert_with(|| {
            let start = exits.table.sources.len();
            let locations = self.locations[1 + graph.inputs(self.node).len()..].iter();
            Lister { graph, table: &mut exits.table, locations, rebuilt: SmallVec::new() }.state(state);
            let (earlier, new) = exits.table.sources.split_at(start);
            if earlier[exits.previous as usize..] == *new {
                exits.table.sources.truncate(start);
            } else {
                exits.previous = start as u32;
            }
            exits.previous
        });
        let frame = exits.frame(graph, state);
        exits.table.exits.push(Exit { reason, frame, sources, origin: graph[self.node].origin });
        exits.labels.push(self.asm.label());
        exits.labels[exits.labels.len() - 1]
    }

    /// The same, for a node that has a state only if it needs to check.
    pub(super) fn optional_exit(&mut self, reason: Reason) -> Option<Label> {
        self.graph[self.node].state.map(|_| self.exit(reason))
    }
}
