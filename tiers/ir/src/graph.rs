//! The graph: SSA nodes in dense arrays, scheduled into blocks.

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut, Range};

use gearbox_bytecode::{Pc, Reg};
use gearbox_vm::tiering::LoopRemark;
use gearbox_vm::{FrameFlags, Value};
use gearbox_x64::Counting;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Op, Repr, Type};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal in $table:ident: $item:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            #[inline(always)]
            pub const fn new(index: usize) -> $name {
                $name(NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline(always)]
            pub const fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}{}", $prefix, self.index())
            }
        }

        impl Index<$name> for Graph {
            type Output = $item;

            #[inline(always)]
            fn index(&self, id: $name) -> &$item {
                &self.$table[id.index()]
            }
        }

        impl IndexMut<$name> for Graph {
            #[inline(always)]
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self.$table[id.index()]
            }
        }
    )*};
}

ids! {
    /// A node, and so the value that it computes.
    NodeId "v" in nodes: Node;
    BlockId "b" in blocks: Block;
    StateId "s" in states: FrameState;
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    pub repr: Repr,
    /// What the value may be, wherever it is used.
    pub ty: Type,
    first_input: u32,
    input_count: u32,
    /// The frames to rebuild if the node leaves the code. For a call they are those after it, and otherwise before.
    pub state: Option<StateId>,
    /// The guard or block start that makes the node safe to run. It is an order, not a use of a value.
    pub anchor: Option<NodeId>,
    /// The position of the instruction that it was made for.
    pub origin: u32,
    /// It was last seen in a register that died at its use, so it may well have no other use.
    pub is_temporary: bool,
    /// It also stands for itself rounded, which only its check makes right.
    pub is_rounded: bool,
}

/// One interpreter frame at one instruction.
#[derive(Clone, Debug)]
pub struct FrameState {
    /// The frame that this one was inlined into.
    pub caller: Option<StateId>,
    pub pc: Pc,
    pub argument_count: u16,
    pub flags: FrameFlags,
    /// A range of [`Graph::state_registers`]: the live registers that no longer hold what the real frame does.
    pub registers: Range<u32>,
    /// In the order of [`ExitFrame`](gearbox_vm::tiering::ExitFrame)'s sources.
    values: Range<u32>,
}

/// Which checks may be moved in front of a loop. Each time that one fails there, the next compilation moves fewer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Hoisting {
    /// Those in any block that is not cold.
    Eager,
    /// Those that every iteration makes.
    Careful,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub begin: NodeId,
    pub phis: SmallVec<NodeId, 4>,
    /// In order. The last is the terminator.
    pub nodes: Vec<NodeId>,
    /// With several of these, each ends in a `Jump`. A loop's header has two: its entry, then its back edge.
    pub predecessors: SmallVec<BlockId, 2>,
    pub successors: SmallVec<BlockId, 2>,
    pub is_loop: bool,
    /// For a loop's header: the frames at the start of an iteration, unless checks must not be moved in front of it.
    pub loop_state: Option<(StateId, Hoisting)>,
    pub is_cold: bool,
}

/// One function, with whatever has been inlined into it. It refers to the heap only by number.
#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    /// The reachable blocks. Only back edges lead to an earlier one, and a loop's blocks lie between its header and that edge.
    pub order: Vec<BlockId>,
    pub states: Vec<FrameState>,
    pub state_registers: Vec<Reg>,
    operands: Vec<NodeId>,
    constants: FxHashMap<(u64, Repr), NodeId>,
    /// Shape ids, sorted.
    pub shape_sets: Vec<SmallVec<u32, 4>>,
    /// Addresses outside the heap: a feedback site or a Rust function, and an instruction's type feedback.
    pub sites: Vec<[u64; 2]>,

    pub frame_size: u16,
    pub parameter_count: u16,
    /// The code takes over a running frame, and so has no function entry.
    pub is_osr: bool,
    pub counting: Option<Counting>,
    /// A double may be a NaN with any bits, having come from a typed array.
    pub has_impure_floats: bool,
    /// Other checks have gone because int32 arithmetic is known to be exact, so its own must stay even if it is unused.
    pub relies_on_ranges: bool,
    pub remarks: Vec<LoopRemark>,
    pub inlined_bytecode_bytes: usize,
}

impl Graph {
    pub(crate) fn with_capacity(nodes: usize) -> Graph {
        Graph {
            nodes: Vec::with_capacity(nodes),
            operands: Vec::with_capacity(nodes * 3),
            blocks: Vec::with_capacity(nodes / 6),
            states: Vec::with_capacity(nodes / 6),
            state_registers: Vec::with_capacity(nodes),
            constants: FxHashMap::with_capacity_and_hasher(nodes / 4, Default::default()),
            ..Graph::default()
        }
    }

    /// Adds a node that lies in no block yet.
    #[inline]
    pub fn add(&mut self, op: Op, repr: Repr, inputs: &[NodeId], origin: u32) -> NodeId {
        let (first_input, input_count, ty) = (self.operands.len() as u32, inputs.len() as u32, repr.widest_type());
        self.operands.extend_from_slice(inputs);
        self.nodes.push(Node {
            op,
            repr,
            ty,
            first_input,
            input_count,
            state: None,
            anchor: None,
            origin,
            is_temporary: false,
            is_rounded: false,
        });
        NodeId::new(self.nodes.len() - 1)
    }

    pub fn add_block(&mut self) -> BlockId {
        let begin = self.add(Op::Begin, Repr::None, &[], 0);
        self.blocks.push(Block {
            begin,
            phis: SmallVec::new(),
            nodes: Vec::new(),
            predecessors: SmallVec::new(),
            successors: SmallVec::new(),
            is_loop: false,
            loop_state: None,
            is_cold: false,
        });
        BlockId::new(self.blocks.len() - 1)
    }

    pub fn add_edge(&mut self, from: BlockId, to: BlockId) {
        self[from].successors.push(to);
        self[to].predecessors.push(from);
    }

    /// `registers` go with the last of `values`.
    pub(crate) fn add_state(
        &mut self,
        caller: Option<StateId>,
        (pc, argument_count, flags): (Pc, u16, FrameFlags),
        registers: &[Reg],
        values: &[NodeId],
    ) -> StateId {
        let (first_register, first_value) = (self.state_registers.len() as u32, self.operands.len() as u32);
        self.state_registers.extend_from_slice(registers);
        self.operands.extend_from_slice(values);
        let (registers, values) =
            (first_register..self.state_registers.len() as u32, first_value..self.operands.len() as u32);
        self.states.push(FrameState { caller, pc, argument_count, flags, registers, values });
        StateId::new(self.states.len() - 1)
    }

    /// A copy of one frame, with another caller and what `map` makes of each value.
    pub fn copy_frame(
        &mut self,
        state: StateId,
        caller: Option<StateId>,
        mut map: impl FnMut(&mut Graph, NodeId) -> NodeId,
    ) -> StateId {
        let old: SmallVec<NodeId, 32> = self.state_values(state).iter().map(|&value| self.resolve(value)).collect();
        let new: SmallVec<NodeId, 32> = old.into_iter().map(|value| map(self, value)).collect();
        let first = self.operands.len() as u32;
        self.operands.extend(new);
        self.states.push(FrameState { caller, values: first..self.operands.len() as u32, ..self[state].clone() });
        StateId::new(self.states.len() - 1)
    }

    /// The frames on entering a loop, for a check in front of it to leave by.
    pub fn entry_state(&mut self, header: BlockId) -> Option<StateId> {
        let (state, _) = self[header].loop_state?;
        let at_entry =
            |graph: &mut Graph, value| if graph[header].phis.contains(&value) { graph.input(value, 0) } else { value };
        Some(self.copy_frame(state, self[state].caller, at_entry))
    }

    #[inline(always)]
    pub fn inputs(&self, node: NodeId) -> &[NodeId] {
        &self.operands[self[node].first_input as usize..][..self[node].input_count as usize]
    }

    #[inline(always)]
    pub fn inputs_mut(&mut self, node: NodeId) -> &mut [NodeId] {
        let Node { first_input, input_count, .. } = self[node];
        &mut self.operands[first_input as usize..][..input_count as usize]
    }

    #[inline(always)]
    pub fn input(&self, node: NodeId, index: usize) -> NodeId {
        self.resolve(self.inputs(node)[index])
    }

    pub fn set_inputs(&mut self, node: NodeId, inputs: &[NodeId]) {
        if inputs.len() > self[node].input_count as usize {
            self[node].first_input = self.operands.len() as u32;
            self.operands.extend_from_slice(inputs);
        }
        self[node].input_count = inputs.len() as u32;
        self.inputs_mut(node).copy_from_slice(inputs);
    }

    #[inline(always)]
    pub fn state_values(&self, state: StateId) -> &[NodeId] {
        &self.operands[self[state].values.start as usize..self[state].values.end as usize]
    }

    pub fn state_values_mut(&mut self, state: StateId) -> &mut [NodeId] {
        let values = self[state].values.clone();
        &mut self.operands[values.start as usize..values.end as usize]
    }

    /// Visits the computed values that an exit by `state` needs, outermost frame first, those in virtual objects too.
    #[inline]
    pub fn for_each_state_value(&self, state: StateId, visit: &mut impl FnMut(NodeId)) {
        if let Some(caller) = self[state].caller {
            self.for_each_state_value(caller, visit);
        }
        self.for_each_computed(self.state_values(state), visit);
    }

    fn for_each_computed(&self, values: &[NodeId], visit: &mut impl FnMut(NodeId)) {
        for value in values.iter().map(|&value| self.resolve(value)) {
            match self[value].op {
                Op::Constant(_) => {}
                Op::Virtual { .. } => self.for_each_computed(self.inputs(value), visit),
                _ => visit(value),
            }
        }
    }

    /// Makes every use of `node` a use of `replacement`. Removing dead code tidies that up.
    pub fn replace(&mut self, node: NodeId, replacement: NodeId) {
        debug_assert_ne!(node, self.resolve(replacement));
        self.set_inputs(node, &[replacement]);
        let node = &mut self[node];
        (node.op, node.state, node.anchor) = (Op::Alias, None, None);
    }

    /// The node that stands for `node` now.
    #[inline(always)]
    pub fn resolve(&self, mut node: NodeId) -> NodeId {
        while matches!(self[node].op, Op::Alias) {
            node = self.operands[self[node].first_input as usize];
        }
        node
    }

    /// Points a node's inputs and anchor past any replaced nodes.
    #[inline]
    pub fn resolve_inputs(&mut self, node: NodeId) {
        let Node { first_input, input_count, anchor, .. } = self[node];
        for index in first_input as usize..(first_input + input_count) as usize {
            self.operands[index] = self.resolve(self.operands[index]);
        }
        self[node].anchor = anchor.map(|anchor| self.resolve(anchor));
    }

    pub fn terminator(&self, block: BlockId) -> NodeId {
        *self[block].nodes.last().expect("every block has a terminator")
    }

    /// Adds a node just before a block's terminator.
    pub fn insert_at_end(&mut self, block: BlockId, node: NodeId) {
        let nodes = &mut self[block].nodes;
        nodes.insert(nodes.len() - 1, node);
    }

    pub fn constant(&mut self, bits: u64, repr: Repr, ty: Type) -> NodeId {
        if let Some(&known) = self.constants.get(&(bits, repr)) {
            return known;
        }
        let node = self.add(Op::Constant(bits), repr, &[], 0);
        self[node].ty = ty;
        self.constants.insert((bits, repr), node);
        node
    }

    pub fn int(&mut self, value: i32) -> NodeId {
        self.constant(u64::from(value as u32), Repr::Int32, Type::INT32)
    }

    pub fn float(&mut self, value: f64) -> NodeId {
        self.constant(if value.is_nan() { f64::NAN } else { value }.to_bits(), Repr::Float64, Type::NUMBER)
    }

    pub fn boolean(&mut self, value: bool) -> NodeId {
        self.constant(value.into(), Repr::Bool, Type::BOOLEAN)
    }

    /// A boxed constant that is no cell.
    pub fn immediate(&mut self, value: Value) -> NodeId {
        self.constant(value.bits(), Repr::Tagged, Type::of_immediate(value))
    }

    #[inline]
    pub fn constant_bits(&self, node: NodeId) -> Option<u64> {
        if let Op::Constant(bits) = self[node].op { Some(bits) } else { None }
    }

    /// The value of a constant in any representation but `Word`. A compiler thread must not follow it into the heap.
    #[inline]
    pub fn constant_value(&self, node: NodeId) -> Option<Value> {
        let bits = self.constant_bits(node)?;
        match self[node].repr {
            Repr::Int32 => Some(Value::int(bits as i32)),
            Repr::Float64 => Some(Value::double(f64::from_bits(bits))),
            Repr::Bool => Some(Value::boolean(bits != 0)),
            Repr::Tagged => gearbox_vm::abi::value_from_bits(bits),
            Repr::Word | Repr::Vector | Repr::None => None,
        }
    }

    /// The value of an `Int32` constant.
    #[inline]
    pub fn constant_int(&self, node: NodeId) -> Option<i32> {
        self.constant_bits(node).filter(|_| self[node].repr == Repr::Int32).map(|bits| bits as i32)
    }
}
