//! The contract between a register allocator and the emitter.
//!
//! A node's output may share a register with an input, unless [`Op::writes_output_early`]. It must not share one with a
//! state value that is not also an input. A call's result arrives in `rax`, and its state values must be in memory.

use gearbox_bytecode::{BinaryOp, Reg};
use gearbox_x64::{Gpr, Xmm};

use crate::{BlockId, Condition, Graph, NodeId, Op, Repr, VectorOp};

/// Where a value is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Loc {
    /// The node has no output.
    None,
    Gpr(Gpr),
    Xmm(Xmm),
    /// A word of the native frame.
    Slot(u32),
    /// A register of the VM's frame, which optimized code never writes.
    Frame(Reg),
    /// The constant node's bits.
    Constant(NodeId),
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// Starts a block.
    Block(BlockId),
    /// Moves 64 bits between any two places, using only the first scratch register.
    Move { from: Loc, to: Loc },
    /// The same for 256 bits, which take four slots.
    MoveVector { from: Loc, to: Loc },
    /// Emits a node. From this index, the allocation's locations are its output, its inputs, and the values that
    /// [`Graph::for_each_state_value`] visits.
    Node(NodeId, u32),
}

impl Step {
    pub fn moving(repr: Repr, from: Loc, to: Loc) -> Step {
        if repr == Repr::Vector { Step::MoveVector { from, to } } else { Step::Move { from, to } }
    }
}

/// A graph with its registers allocated. Phis have become moves.
#[derive(Default)]
pub struct Allocation {
    pub steps: Vec<Step>,
    pub locations: Vec<Loc>,
    pub slot_count: u32,
}

/// Where an operation needs an input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Register,
    Anywhere,
    /// It is a constant that the operation can use as it is.
    Immediate,
}

impl Op {
    /// Whether the output is written while inputs are still to be read.
    pub fn writes_output_early(self) -> bool {
        matches!(self, Op::Allocate { .. } | Op::Push | Op::Pop)
    }
}

impl Graph {
    /// Where `node` needs its input number `index`.
    #[inline]
    pub fn wanted(&self, node: NodeId, index: usize) -> Wanted {
        let (op, input) = (self[node].op, self.inputs(node)[index]);
        let takes_any = op.is_call() || matches!(op, Op::Allocate { .. } | Op::Return);
        let Some(bits) = self.constant_bits(input) else {
            return if takes_any { Wanted::Anywhere } else { Wanted::Register };
        };
        let is_float = self[input].repr == Repr::Float64;
        let is_immediate = match (op, op.condition(), index) {
            (Op::Load(_) | Op::Store(_), ..) => true,
            (Op::Int(operator, _), _, 1) => operator != BinaryOp::Pow,
            (Op::Float(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div), _, 1) => true,
            (Op::LoadElement(_) | Op::StoreElement(_), _, 0) => true,
            (Op::LoadElement(_) | Op::StoreElement(_), _, 1) => bits < 1 << 24,
            (Op::Vector(VectorOp::Load { .. } | VectorOp::Store { .. }), _, 0) => true,
            (Op::StoreElement(_), _, 2) => !is_float,
            (Op::Inherits, _, 1) => false,
            (Op::Helper(_), ..) => true,
            (_, Some(Condition::Int(_) | Condition::Unsigned(_) | Condition::Same), 1) => true,
            (_, Some(Condition::Unsigned(_)), 0) => self.constant_bits(self.inputs(node)[1]).is_none(),
            _ => takes_any,
        };
        if is_immediate { Wanted::Immediate } else { Wanted::Register }
    }
}
