//! The operations that `Instruction::Runtime` can ask for.
//!
//! Every executor runs one by calling the Rust function that was registered for it with the VM, so a new one needs no
//! change to any tier.

macro_rules! runtime_fns {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// An operation of the language that is too rare or too large to be an instruction.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(u8)]
        pub enum RuntimeFn {
            $($(#[$doc])* $name,)*
        }

        impl RuntimeFn {
            /// Every operation, in the order of their numbers.
            pub const ALL: &[RuntimeFn] = &[$(RuntimeFn::$name),*];
        }
    };
}

runtime_fns! {
    /// `(message)`: throws a TypeError.
    ThrowTypeError,
}
