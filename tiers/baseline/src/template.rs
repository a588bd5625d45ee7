//! The templates, and the holes that each one has.

use enum_map::Enum;
use gearbox_bytecode::{BinaryOp, Comparison, Predicate};
use gearbox_vm::ElementKind;
use gearbox_vm::cache::Action;
use gearbox_x64::Hole;

/// The frame offset of the output.
pub const DST: Hole = Hole(0);
/// The frame offsets of the inputs, in the table's order.
pub const A: Hole = Hole(1);
pub const B: Hole = Hole(2);
pub const C: Hole = Hole(3);
/// The instruction's position.
pub const PC: Hole = Hole(4);
/// The address of the instruction's site or type feedback, or another 64-bit constant.
pub const POINTER: Hole = Hole(5);
/// Constants whose meaning each template gives.
pub const X: Hole = Hole(6);
pub const Y: Hole = Hole(7);
pub const Z: Hole = Hole(8);
pub const HOLES: usize = 9;

/// The right operand: the register `B`, or the int32 `X`, which is also `Y` once boxed.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub enum Right {
    Register,
    Int,
}

/// The operands that a fast path expects.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub enum Expect {
    Ints,
    Numbers,
    Objects,
    /// Int32s or booleans.
    Bits,
    /// Nothing in particular: call the stub at once.
    Anything,
}

/// What a conditional template asks about `A`.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub enum Question {
    Truth,
    Predicate(Predicate),
    Compare(Comparison, Right, Expect),
}

/// How a named access is tried inline.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub enum Probe {
    /// The shape `X` has the property at offset `Y`. That can never change, so it is built into the code.
    Fixed(Action),
    /// The cache's first case, whatever that is by then, if it has this action.
    First(Action),
    None,
}

/// How a keyed store is tried inline. Each way has been recorded at the site already.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub struct Indexing {
    pub kind: ElementKind,
    pub stores_only_ints: bool,
    pub fills_holes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
pub enum Template {
    /// A frame of `X` bytes with `Y` parameters. If it counts, the code's id is `Z` and the tier `PC`.
    Prologue {
        has_parameters: bool,
        counts: bool,
    },
    /// Where the interpreter enters a loop.
    LoopEntry,
    /// Returns the zero in `rax`.
    Unwind,
    Return,
    Jump,
    /// Counts, and polls for the header `PC`. The code's id is `Z` and the tier `Y`.
    CountedLoop,
    /// Jumps through the `Y` entries that follow, the first of which is for the number `X`.
    Switch,
    SwitchEntry,
    Branch {
        question: Question,
        when: bool,
    },
    /// The same answer as a boolean.
    Answer {
        question: Question,
        when: bool,
    },

    Move,
    /// Stores `X` in `DST`.
    SmallConstant,
    /// Stores `POINTER` in `DST`.
    Constant,
    NewTarget,
    ConstructResult,
    /// Copies `A` to `DST` if the predicate's answer for it is `when`, and otherwise runs the instruction in Rust.
    MoveIf {
        predicate: Predicate,
        when: bool,
        has_output: bool,
    },
    InFrame {
        has_output: bool,
    },
    /// These four only call their stubs.
    InstanceOf,
    NewThis,
    GetAnyElement,
    /// The type feedback is at `X`, as it is for `SetElement`.
    SetAnyElement,
    Binary {
        op: BinaryOp,
        right: Right,
        expect: Expect,
    },

    /// These four leave or keep a cell in `rax` for the templates that follow.
    HoldRegister,
    HoldOuterContext,
    HoldParent,
    /// A cell of class `Z` and size `Y`, whose cursor is at `X`, with the header `POINTER`.
    Allocate,
    /// Loads the word at offset `X` of the held cell.
    LoadField,
    /// Stores `A` at offset `X` of the held cell.
    StoreField {
        barrier: bool,
    },
    /// Stores `POINTER`, or `Y` if it is small, at offset `X` of the held cell.
    StoreConstantField {
        small: bool,
    },
    /// Stores the held cell in `DST`.
    Release,

    GetGlobal,
    SetGlobal,
    GetProperty(Probe),
    SetProperty(Probe),
    DefineProperty(Probe),
    GetElement(ElementKind),
    SetElement(Indexing),

    /// Calls `A` with a frame `X` bytes on, whose call information is `Y`.
    Call {
        records: bool,
    },
    /// The same for the Rust function `POINTER`.
    CallRuntime,
}

impl Template {
    /// Whether most programs need it. Encoding those in one go is several times cheaper than one by one, because the
    /// encoder's code and tables are then in the cache.
    pub fn is_common(self) -> bool {
        use Template::*;
        match self {
            Branch { question, .. } | Answer { question, .. } => question.is_common(),
            MoveIf { predicate, when, has_output } => {
                matches!(
                    (predicate, when, has_output),
                    (Predicate::Object, true, true) | (Predicate::Hole, false, false)
                )
            }
            Binary { op, expect: Expect::Ints, .. } => op != BinaryOp::Pow,
            Binary { op, expect, .. } => expect == Expect::Numbers && op <= BinaryOp::Div,
            GetProperty(probe) => probe.is_common(Action::Cell),
            SetProperty(probe) | DefineProperty(probe) => probe.is_common(Action::AddInline),
            GetElement(kind) | SetElement(Indexing { kind, .. }) => kind.is_dense(),
            _ => true,
        }
    }
}

impl Question {
    fn is_common(self) -> bool {
        match self {
            Question::Truth => true,
            Question::Predicate(predicate) => {
                matches!(predicate, Predicate::Undefined | Predicate::Null | Predicate::Nullish | Predicate::String)
            }
            Question::Compare(_, _, Expect::Ints) | Question::Compare(_, Right::Register, Expect::Numbers) => true,
            Question::Compare(comparison, right, expect) => {
                (comparison.is_equality() && right == Right::Register && expect != Expect::Bits)
                    || expect == Expect::Numbers
            }
        }
    }
}

impl Probe {
    fn is_common(self, other: Action) -> bool {
        match self {
            Probe::Fixed(action) => matches!(action, Action::Inline | Action::Outline),
            Probe::First(action) => action == Action::Inline || action == other,
            Probe::None => true,
        }
    }
}
