//! The builtins that the engine recognizes.

/// Marks a native function as the standard one of this name, so that caches and optimizers may do its work themselves.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Intrinsic {
    MathAbs,
    MathCeil,
    MathClz32,
    MathFloor,
    MathFround,
    MathImul,
    MathMax,
    MathMin,
    MathPow,
    MathRound,
    MathSqrt,
    MathTrunc,
    /// A `Math` function that is exactly [`MathFn::function`](crate::number::MathFn::function) of its argument.
    Math(crate::number::MathFn),
    ParseInt,
    Array,
    ArrayIsArray,
    ArrayPush,
    ArrayPop,
    StringCharAt,
    StringCharCodeAt,
    StringFromCharCode,
    FunctionCall,
    FunctionApply,
    FunctionHasInstance,
    /// A result of `bind`. It captures the target, `this`, and then an array of the arguments.
    BoundFunction,
    /// The getter of `length`.
    TypedArrayLength,
}

/// The intrinsics whose common cases the stub for calls of natives does without Rust.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Shortcut {
    None,
    Call,
    Apply,
    Bound,
    Push,
    Pop,
    CharCodeAt,
}

impl Intrinsic {
    pub(crate) fn shortcut(self) -> Shortcut {
        match self {
            Intrinsic::FunctionCall => Shortcut::Call,
            Intrinsic::FunctionApply => Shortcut::Apply,
            Intrinsic::BoundFunction => Shortcut::Bound,
            Intrinsic::ArrayPush => Shortcut::Push,
            Intrinsic::ArrayPop => Shortcut::Pop,
            Intrinsic::StringCharCodeAt => Shortcut::CharCodeAt,
            _ => Shortcut::None,
        }
    }
}
