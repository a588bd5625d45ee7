//! How optimized code describes its exits: enough to rebuild the interpreter's frames from its registers and stack.

use std::ops::Range;

use gearbox_bytecode::{Pc, Reg};

use crate::{ElementKind, FrameFlags};

macro_rules! reasons {
    ($($(#[$doc:meta])* $name:ident $text:literal,)*) => {
        /// Why code is left.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Reason { $($(#[$doc])* $name,)* }

        impl Reason {
            /// As stats show it.
            pub const fn text(self) -> &'static str {
                match self { $(Reason::$name => $text,)* }
            }
        }
    };
}

reasons! {
    NeverExecuted "never executed",
    NotInt32 "not an int32",
    NotNumber "not a number",
    WrongType "wrong type",
    WrongShape "wrong shape",
    WrongElements "wrong element kind",
    WrongValue "wrong value",
    WrongTarget "wrong call target",
    Overflow "overflow",
    LostPrecision "lost precision",
    OutOfBounds "out of bounds",
    Hole "hole",
    /// A check that had been moved out of a loop, or that guessed a type at a loop's entry.
    Hoisted "hoisted check",
    /// A call threw into a handler that had never run, or returned into invalid code. The call's result is in the
    /// first machine register, and its instruction is complete.
    AfterCall "exception",
    /// A higher tier is ready to take over the loop. The code stays valid.
    TierUp "tier-up",
    /// `stress.deopt_every`. Nothing is learnt from it.
    Stress "stress",
}

/// How the bits of a value are to be read.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Format {
    Tagged,
    Int32,
    Float64,
    /// 0 or 1.
    Bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    /// An index into [`SavedRegisters`](super::SavedRegisters).
    Register(u8),
    /// A word of the native frame, counted from the stack pointer.
    Stack(u32),
    /// A register of the frame, as it was when the code was entered.
    Frame(Reg),
    /// An index into the table's constants.
    Constant(u32),
}

/// An allocation that the optimizer removed. Its operands follow it as further sources.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Rebuild {
    /// The shape, then a value for each slot.
    Object,
    /// The elements.
    Array(ElementKind),
    /// The callee, then the arguments.
    Arguments,
    /// The parent, then the slots.
    Context,
    /// The code, then the context.
    Closure,
}

/// Where one value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Source {
    At(Place, Format),
    Rebuilt {
        kind: Rebuild,
        operands: u16,
    },
    /// The same object as this exit's `Rebuilt` with that number, counted in order of appearance.
    Again(u16),
}

/// One interpreter frame. Its sources are: `new.target` if it is an inlined construction, the callee if it is inlined,
/// then one for each register.
#[derive(Clone, Debug)]
pub struct ExitFrame {
    /// The frame that this one was inlined into, stopped at the call.
    pub caller: Option<u32>,
    pub pc: Pc,
    pub argument_count: u16,
    pub flags: FrameFlags,
    /// A range of the table's registers.
    pub registers: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Exit {
    pub reason: Reason,
    /// The innermost frame.
    pub frame: u32,
    /// Where this exit's sources start. They are listed frame by frame, outermost first.
    pub sources: u32,
    /// The position of the instruction that the check was made for.
    pub origin: u32,
}

#[derive(Default, Debug)]
pub struct ExitTable {
    pub exits: Vec<Exit>,
    pub frames: Vec<ExitFrame>,
    pub registers: Vec<Reg>,
    pub sources: Vec<Source>,
    pub constants: Vec<u64>,
    /// The bytes of native stack between the stack pointer and the return address.
    pub frame_bytes: u32,
}
