//! The types of instruction operands. An operand's type says what role it plays.

use std::fmt;

use crate::{Comparison, Oddball, Predicate, RuntimeFn};

/// A slot of the running function's frame. The first slots are the frame's header, then come the parameters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Reg(pub u16);

impl Reg {
    /// The running closure. Never written.
    pub const CALLEE: Reg = Reg(3);
    /// The receiver as the caller passed it. May be written like any parameter.
    pub const THIS: Reg = Reg(4);
    /// The first parameter. Missing arguments read as `undefined`.
    pub const FIRST_PARAMETER: Reg = Reg(5);

    /// The register of parameter `index`.
    pub const fn parameter(index: u16) -> Reg {
        Reg(Self::FIRST_PARAMETER.0 + index)
    }

    /// The slot's index in the frame.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Reg::CALLEE => f.write_str("callee"),
            Reg::THIS => f.write_str("this"),
            Reg(slot) => write!(f, "r{}", slot.wrapping_sub(Reg::FIRST_PARAMETER.0)),
        }
    }
}

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident => $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
        pub struct $name(pub u32);

        impl $name {
            /// The position in the table that this operand points into.
            #[inline(always)]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }
    )*};
}

indices! {
    /// The index of an instruction.
    Pc => "@";
    /// Any number of input registers; see [`Bytecode::list`](crate::Bytecode::list).
    RegList => "list";
    /// An entry of the constant pool.
    ConstantId => "k";
    /// A nested function.
    FunctionId => "f";
    /// A jump table.
    TableId => "table";
    /// The inline cache of a named access. Like every site, it belongs to exactly one instruction.
    PropertySite => "p";
    /// The feedback of a keyed access.
    ElementSite => "e";
    /// The cache of a global variable access.
    GlobalSite => "g";
    /// The targets that a call, `new` or `instanceof` has seen.
    CallSite => "c";
    /// An object literal: its keys, and at run time its shape.
    ObjectSite => "o";
    /// An array literal: the element kind that its arrays came to need.
    ArraySite => "a";
}

/// A view of one operand, by role.
pub enum Operand<'a> {
    /// The register that the instruction writes, after it has read all inputs.
    Output(&'a mut Reg),
    /// A register that it reads.
    Input(&'a mut Reg),
    /// A list of registers that it reads.
    Inputs(&'a mut RegList),
    /// Where it may jump.
    Target(&'a mut Pc),
    /// A table of places where it may jump.
    Targets(&'a mut TableId),
    /// An entry of the constant pool.
    Constant(&'a mut ConstantId),
    /// Anything that is only data.
    Immediate(&'a dyn fmt::Display),
}

pub(crate) trait AsOperand {
    fn as_operand(&mut self) -> Operand<'_>;
}

macro_rules! roles {
    ($($role:ident: $($type:ty),*;)*) => {$($(
        impl AsOperand for $type {
            #[inline(always)]
            fn as_operand(&mut self) -> Operand<'_> {
                Operand::$role(self)
            }
        }
    )*)*};
}

roles! {
    Input: Reg;
    Inputs: RegList;
    Target: Pc;
    Targets: TableId;
    Constant: ConstantId;
    Immediate: bool, u16, u32, i32, FunctionId, Comparison, Oddball, Predicate, RuntimeFn;
    Immediate: PropertySite, ElementSite, GlobalSite, CallSite, ObjectSite, ArraySite;
}
