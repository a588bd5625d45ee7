//! Registers, addresses and conditions.

use gearbox_bytecode::Comparison;
use iced_x86::{MemoryOperand, Register};

/// A general register, by its number in the encoding.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Gpr(pub u8);

/// A floating-point register.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Xmm(pub u8);

pub const RAX: Gpr = Gpr(0);
pub const RCX: Gpr = Gpr(1);
pub const RDX: Gpr = Gpr(2);
pub const RBX: Gpr = Gpr(3);
pub const RSP: Gpr = Gpr(4);
pub const RBP: Gpr = Gpr(5);
pub const RSI: Gpr = Gpr(6);
pub const RDI: Gpr = Gpr(7);
pub const R8: Gpr = Gpr(8);
pub const R9: Gpr = Gpr(9);
pub const R10: Gpr = Gpr(10);
pub const R11: Gpr = Gpr(11);
pub const R12: Gpr = Gpr(12);
pub const R13: Gpr = Gpr(13);
pub const R14: Gpr = Gpr(14);
pub const R15: Gpr = Gpr(15);

pub const VM: Gpr = R15;
pub const NUMBER_TAG: Gpr = R14;
pub const FRAME: Gpr = RBX;
pub const SCRATCH: Gpr = R10;
pub const SCRATCH2: Gpr = R11;
pub const FLOAT_SCRATCH: Xmm = Xmm(15);
pub const FLOAT_SCRATCH2: Xmm = Xmm(14);

/// The general registers that a register allocator may hand out.
pub const ALLOCATABLE: [Gpr; 10] = [RAX, RCX, RDX, RSI, RDI, R8, R9, RBP, R12, R13];
/// So many floating-point registers, from `xmm0` on, may be handed out.
pub const ALLOCATABLE_FLOATS: u8 = 14;

/// The width of an integer operation.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Size {
    Byte,
    Word,
    Dword,
    Qword,
}

impl Size {
    pub const fn of_bytes(bytes: usize) -> Size {
        [Size::Byte, Size::Word, Size::Dword, Size::Qword][bytes.ilog2() as usize]
    }
}

impl Gpr {
    /// iced-x86's name for this much of the register.
    #[inline(always)]
    pub fn sized(self, size: Size) -> Register {
        match size {
            // iced-x86 lists AH to BH between BL and SPL.
            Size::Byte => Register::AL + u32::from(if self.0 < 4 { self.0 } else { self.0 + 4 }),
            Size::Word => Register::AX + u32::from(self.0),
            Size::Dword => Register::EAX + u32::from(self.0),
            Size::Qword => Register::RAX + u32::from(self.0),
        }
    }

    /// The address `offset` bytes from where this register points.
    #[inline(always)]
    pub const fn at(self, offset: i32) -> Mem {
        Mem { base: self, index: None, scale: 1, offset }
    }

    /// The address `self + index * scale + offset`.
    #[inline(always)]
    pub const fn indexed(self, index: Gpr, scale: u8, offset: i32) -> Mem {
        Mem { base: self, index: Some(index), scale, offset }
    }
}

impl From<Xmm> for Register {
    #[inline(always)]
    fn from(xmm: Xmm) -> Register {
        Register::XMM0 + u32::from(xmm.0)
    }
}

/// An address.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Mem {
    pub base: Gpr,
    pub index: Option<Gpr>,
    pub scale: u8,
    pub offset: i32,
}

impl Mem {
    pub const fn plus(self, bytes: i32) -> Mem {
        Mem { offset: self.offset + bytes, ..self }
    }
}

impl From<Mem> for MemoryOperand {
    #[inline(always)]
    fn from(mem: Mem) -> MemoryOperand {
        let index = mem.index.map_or(Register::None, |index| index.sized(Size::Qword));
        // A size of 1 asks for the shortest form that fits.
        let (base, size) = (mem.base.sized(Size::Qword), u32::from(mem.offset != 0));
        MemoryOperand::new(base, index, mem.scale.into(), mem.offset.into(), size, false, Register::None)
    }
}

/// Any operand of an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Arg {
    Gpr(Gpr),
    Xmm(Xmm),
    Mem(Mem),
    Imm(i32),
    /// Memory in the code itself. Only for an instruction that has no immediate.
    Data(crate::Label),
}

macro_rules! into_arg {
    ($($variant:ident($type:ty)),*) => {$(
        impl From<$type> for Arg {
            #[inline(always)]
            fn from(operand: $type) -> Arg {
                Arg::$variant(operand)
            }
        }
    )*};
}

into_arg!(Gpr(Gpr), Xmm(Xmm), Mem(Mem), Imm(i32));

/// A condition on the flags, in the order of the encoding.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Cond {
    Overflow,
    NoOverflow,
    Below,
    AboveOrEqual,
    Equal,
    NotEqual,
    BelowOrEqual,
    Above,
    Sign,
    NoSign,
    Parity,
    NoParity,
    Less,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
}

impl Cond {
    pub const ZERO: Cond = Cond::Equal;
    pub const NOT_ZERO: Cond = Cond::NotEqual;

    pub const fn negated(self) -> Cond {
        use Cond::*;
        [
            NoOverflow,
            Overflow,
            AboveOrEqual,
            Below,
            NotEqual,
            Equal,
            Above,
            BelowOrEqual,
            NoSign,
            Sign,
            NoParity,
            Parity,
            GreaterOrEqual,
            Less,
            Greater,
            LessOrEqual,
        ][self as usize]
    }

    /// This condition if `when`, and its opposite if not.
    pub const fn when(self, when: bool) -> Cond {
        if when { self } else { self.negated() }
    }

    /// The condition for a comparison of signed integers.
    pub const fn signed(comparison: Comparison) -> Cond {
        match comparison {
            Comparison::Less => Cond::Less,
            Comparison::LessOrEqual => Cond::LessOrEqual,
            Comparison::Greater => Cond::Greater,
            Comparison::GreaterOrEqual => Cond::GreaterOrEqual,
            Comparison::StrictEqual | Comparison::LooseEqual => Cond::Equal,
        }
    }
}
