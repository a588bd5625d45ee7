//! The instruction table.
//!
//! Only what deserves its own fast path in the tiers is an instruction. Everything else is a [`RuntimeFn`], or is
//! spelled out with the instructions here: `finally`, iteration and generators are ordinary jumps and slots, so no tier
//! knows about them.

use crate::operand::AsOperand;
use crate::{
    ArraySite, BinaryOp, CallSite, Comparison, ConstantId, ElementSite, FunctionId, GlobalSite, ObjectSite, Oddball,
    Operand, Pc, Predicate, PropertySite, Reg, RegList, RuntimeFn, TableId, UnaryOp,
};

/// Each line reads `Name -> output { operands } effect;`, where the effect is `safe` or `throws`.
macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident $(-> $dst:ident)? { $($field:ident: $type:ty),* } $effect:ident;)*) => {
        /// One instruction. All have the same size, so an instruction's index also finds its type feedback.
        #[derive(Clone, Copy, PartialEq, Debug)]
        #[repr(u8)]
        pub enum Instruction {
            $($(#[$doc])* $name { $($dst: Reg,)? $($field: $type),* },)*
        }

        impl Instruction {
            /// Every instruction's name.
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// The name in the table.
            pub const fn name(&self) -> &'static str {
                match self {
                    $(Instruction::$name { .. } => stringify!($name),)*
                }
            }

            /// Whether the instruction may throw or run JavaScript.
            pub const fn can_throw(&self) -> bool {
                match self {
                    $(Instruction::$name { .. } => instructions!(@$effect),)*
                }
            }

            /// Shows `visit` each operand with its name: the output first, then the others in the table's order.
            #[inline(always)]
            pub fn visit_operands(&mut self, mut visit: impl FnMut(&'static str, Operand<'_>)) {
                match self {
                    $(Instruction::$name { $($dst,)? $($field),* } => {
                        $(visit("dst", Operand::Output($dst));)?
                        $(visit(stringify!($field), $field.as_operand());)*
                    })*
                }
            }
        }
    };
    (@safe) => { false };
    (@throws) => { true };
}

instructions! {
    /// Does nothing. Keeps two loops from sharing a header.
    Nop {} safe;
    Move -> dst { src: Reg } safe;
    LoadInt -> dst { value: i32 } safe;
    LoadOddball -> dst { value: Oddball } safe;
    LoadConstant -> dst { constant: ConstantId } safe;
    /// `new.target`, or `undefined` in an ordinary call.
    LoadNewTarget -> dst {} safe;
    /// A sloppy function's `this`: the global object for `undefined` and `null`, a wrapper for other primitives.
    ToThis -> dst { src: Reg } safe;
    /// Throws a ReferenceError about the binding `name` if `value` is the hole.
    CheckInitialized { value: Reg, name: ConstantId } throws;

    /// The context that the running closure captured.
    OuterContext -> dst {} safe;
    /// A context of `size` slots. The first `holes` hold the hole and the others `undefined`.
    NewContext -> dst { parent: Reg, size: u32, holes: u32 } safe;
    GetSlot -> dst { context: Reg, slot: u32 } safe;
    SetSlot { context: Reg, value: Reg, slot: u32 } safe;
    /// Reads a slot `depth` parents above the captured context. `immutable` promises that once the slot holds anything
    /// but `undefined` or the hole, it never changes.
    GetOuter -> dst { immutable: bool, depth: u16, slot: u32 } safe;
    SetOuter { value: Reg, depth: u16, slot: u32 } safe;
    NewClosure -> dst { context: Reg, function: FunctionId } safe;

    /// Reads a global `let`, `const` or `class`, or else a property of the global object.
    /// A missing one is a ReferenceError, or `undefined` under `typeof`.
    GetGlobal -> dst { in_typeof: bool, name: ConstantId, site: GlobalSite } throws;
    SetGlobal { strict: bool, value: Reg, name: ConstantId, site: GlobalSite } throws;

    /// `object.name`. In all three named accesses, `name` is a string or well-known symbol and never an array index.
    GetProperty -> dst { object: Reg, name: ConstantId, site: PropertySite } throws;
    SetProperty { strict: bool, object: Reg, value: Reg, name: ConstantId, site: PropertySite } throws;
    /// Creates an own enumerable, writable, configurable property, as a literal or a class field does.
    DefineProperty { object: Reg, value: Reg, name: ConstantId, site: PropertySite } throws;
    /// `object[key]`. If `key` is a private name, this is `object.#key`: a TypeError unless `object` itself has it.
    GetElement -> dst { object: Reg, key: Reg, site: ElementSite } throws;
    /// `object[key] = value`, or `object.#key = value` for a private name.
    SetElement { strict: bool, object: Reg, key: Reg, value: Reg, site: ElementSite } throws;
    /// `DefineProperty` with a computed key. For a private name, a TypeError if `object` already has it.
    DefineElement { object: Reg, key: Reg, value: Reg, site: ElementSite } throws;
    /// A plain object whose keys are the site's entry in `Bytecode::object_keys`.
    NewObject -> dst { values: RegList, site: ObjectSite } safe;
    /// An array of `values`, among which may be holes.
    NewArray -> dst { values: RegList, site: ArraySite } safe;
    /// An unmapped arguments object. Surplus arguments lie where the locals go, so this or `CreateRest` must be the
    /// function's first instruction.
    CreateArguments -> dst {} safe;
    /// An array of the arguments from index `start` on. Must be the function's first instruction.
    CreateRest -> dst { start: u16 } safe;

    Add -> dst { lhs: Reg, rhs: Reg } throws;
    Sub -> dst { lhs: Reg, rhs: Reg } throws;
    Mul -> dst { lhs: Reg, rhs: Reg } throws;
    Div -> dst { lhs: Reg, rhs: Reg } throws;
    Mod -> dst { lhs: Reg, rhs: Reg } throws;
    Pow -> dst { lhs: Reg, rhs: Reg } throws;
    And -> dst { lhs: Reg, rhs: Reg } throws;
    Or -> dst { lhs: Reg, rhs: Reg } throws;
    Xor -> dst { lhs: Reg, rhs: Reg } throws;
    Shl -> dst { lhs: Reg, rhs: Reg } throws;
    Sar -> dst { lhs: Reg, rhs: Reg } throws;
    Shr -> dst { lhs: Reg, rhs: Reg } throws;
    AddInt -> dst { lhs: Reg, rhs: i32 } throws;
    SubInt -> dst { lhs: Reg, rhs: i32 } throws;
    MulInt -> dst { lhs: Reg, rhs: i32 } throws;
    DivInt -> dst { lhs: Reg, rhs: i32 } throws;
    ModInt -> dst { lhs: Reg, rhs: i32 } throws;
    AndInt -> dst { lhs: Reg, rhs: i32 } throws;
    OrInt -> dst { lhs: Reg, rhs: i32 } throws;
    XorInt -> dst { lhs: Reg, rhs: i32 } throws;
    ShlInt -> dst { lhs: Reg, rhs: i32 } throws;
    SarInt -> dst { lhs: Reg, rhs: i32 } throws;
    ShrInt -> dst { lhs: Reg, rhs: i32 } throws;
    /// `ToNumeric(src) + 1`
    Increment -> dst { src: Reg } throws;
    Decrement -> dst { src: Reg } throws;
    Negate -> dst { src: Reg } throws;
    BitNot -> dst { src: Reg } throws;
    ToNumber -> dst { src: Reg } throws;
    ToNumeric -> dst { src: Reg } throws;
    ToString -> dst { src: Reg } throws;
    Not -> dst { src: Reg } safe;
    TypeOf -> dst { src: Reg } safe;
    /// Whether the predicate's answer equals `when`. Every `when` below works this way.
    Test -> dst { value: Reg, predicate: Predicate, when: bool } safe;
    Compare -> dst { lhs: Reg, rhs: Reg, comparison: Comparison, when: bool } throws;
    InstanceOf -> dst { value: Reg, constructor: Reg, site: CallSite } throws;

    /// Calls with `this` undefined.
    Call -> dst { callee: Reg, args: RegList, site: CallSite } throws;
    CallMethod -> dst { callee: Reg, this: Reg, args: RegList, site: CallSite } throws;
    /// The first of the three steps of `new` and `super()`, after the arguments: a TypeError unless `callee` is a
    /// constructor, then the new object for a base constructor, and the hole for one that makes its own.
    NewThis -> dst { callee: Reg, new_target: Reg, site: CallSite } throws;
    /// The second step. `args` starts with the result of `NewThis`. A derived constructor must itself return an object.
    Construct -> dst { callee: Reg, new_target: Reg, args: RegList, site: CallSite } throws;
    /// The third step: `result` if it is an object, otherwise `this`.
    ConstructResult -> dst { result: Reg, this: Reg } safe;
    Runtime -> dst { function: RuntimeFn, args: RegList } throws;

    /// Jumps forward, as do all jumps but `Loop`.
    Jump { target: Pc } safe;
    JumpIfTruthy { when: bool, value: Reg, target: Pc } safe;
    JumpIfTest { when: bool, value: Reg, predicate: Predicate, target: Pc } safe;
    JumpIfCompare { when: bool, lhs: Reg, rhs: Reg, comparison: Comparison, target: Pc } throws;
    JumpIfCompareInt { when: bool, lhs: Reg, comparison: Comparison, rhs: i32, target: Pc } throws;
    /// Jumps to the table's entry for the number in `value`. Falls through for any other value.
    Switch { value: Reg, table: TableId } safe;
    /// A loop's only backward jump. Loops nest, have distinct headers, and are entered only at the header.
    Loop { target: Pc } safe;
    Return { value: Reg } safe;
    /// A `rethrow`, as at the end of `finally`, keeps the place where the exception was first thrown.
    Throw { rethrow: bool, value: Reg } throws;
    /// The first instruction of every handler: takes the exception. Only an exception leads here.
    Catch -> dst {} safe;
}

const _: () = assert!(size_of::<Instruction>() == 16);

/// The right operand of a [`Binary`].
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Rhs {
    Reg(Reg),
    Int(i32),
}

/// Any of the arithmetic and bitwise instructions, which are separate only for the interpreter's sake.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Binary {
    pub op: BinaryOp,
    pub dst: Reg,
    pub lhs: Reg,
    pub rhs: Rhs,
}

macro_rules! families {
    (binary: $($op:ident $(/ $with_int:ident)?),*; unary: $($unary:ident),*) => {
        impl Binary {
            /// The instruction, if the operator has a form for this right operand.
            pub fn instruction(self) -> Option<Instruction> {
                let Binary { op, dst, lhs, rhs } = self;
                match (op, rhs) {
                    $(
                        (BinaryOp::$op, Rhs::Reg(rhs)) => Some(Instruction::$op { dst, lhs, rhs }),
                        $((BinaryOp::$op, Rhs::Int(rhs)) => Some(Instruction::$with_int { dst, lhs, rhs }),)?
                    )*
                    _ => None,
                }
            }
        }

        impl Instruction {
            /// This instruction as a binary operation, if it is one.
            #[inline]
            pub fn as_binary(&self) -> Option<Binary> {
                let (op, dst, lhs, rhs) = match *self {
                    $(
                        Instruction::$op { dst, lhs, rhs } => (BinaryOp::$op, dst, lhs, Rhs::Reg(rhs)),
                        $(Instruction::$with_int { dst, lhs, rhs } => (BinaryOp::$op, dst, lhs, Rhs::Int(rhs)),)?
                    )*
                    _ => return None,
                };
                Some(Binary { op, dst, lhs, rhs })
            }

            /// The operator, output and input of a unary numeric instruction.
            #[inline]
            pub fn as_unary(&self) -> Option<(UnaryOp, Reg, Reg)> {
                match *self {
                    $(Instruction::$unary { dst, src } => Some((UnaryOp::$unary, dst, src)),)*
                    _ => None,
                }
            }
        }
    };
}

families! {
    binary: Add / AddInt, Sub / SubInt, Mul / MulInt, Div / DivInt, Mod / ModInt, Pow,
        And / AndInt, Or / OrInt, Xor / XorInt, Shl / ShlInt, Sar / SarInt, Shr / ShrInt;
    unary: Increment, Decrement, Negate, BitNot, ToNumber, ToNumeric
}

impl Instruction {
    /// The register that the instruction writes.
    #[inline]
    pub fn output(mut self) -> Option<Reg> {
        let mut output = None;
        self.visit_operands(|_, operand| {
            if let Operand::Output(reg) = operand {
                output = Some(*reg);
            }
        });
        output
    }

    /// Whether execution can go on with the next instruction.
    pub const fn falls_through(&self) -> bool {
        use Instruction::{Jump, Loop, Return, Throw};
        !matches!(self, Jump { .. } | Loop { .. } | Return { .. } | Throw { .. })
    }
}
