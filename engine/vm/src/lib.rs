//! Values, heap, objects, caches, interpreter and tiering of the gearbox engine. This crate knows no machine code.
//!
//! # Writing builtins
//!
//! An [`Engine`] owns a [`Vm`], and everything takes `&mut Vm`. Values and pointers are plain `Copy` words that need no
//! handles, because the collector scans the Rust stack. Three rules keep that sound:
//!
//! - Pointers that Rust holds anywhere but in local variables go in a [`List`], in traced [`HostData`], in
//!   [`Vm::state`], or behind a [`Root`].
//! - Data inside an object is changed through [`Instance::write`], which takes the write barrier.
//! - No reference into an object is held across anything that may run JavaScript. A string's [`Units`] may be.
//!
//! An exception is `Err(Throw)`; the thrown value waits in the VM.

pub mod abi;
mod arguments;
mod bigint;
pub mod cache;
mod call;
mod code;
mod context;
mod convert;
mod define;
mod error;
mod events;
mod frame;
mod globals;
pub mod heap;
pub mod inspection;
mod interpreter;
mod intrinsic;
mod key;
pub mod number;
mod object;
mod operators;
mod options;
pub mod profile;
mod realm;
mod stack_trace;
mod states;
mod string;
mod symbol;
pub mod tiering;
mod value;
mod vm;

pub use bigint::{BigInt, JsBigInt};
pub use code::Code;
pub use context::Context;
pub use convert::{Hint, Wrapper};
pub use define::Definer;
pub use error::{ErrorData, ErrorKind, JsResult, Throw};
pub use events::{Event, PassRecord, RemarkRecord};
pub use frame::{Args, Frame, FrameFlags, MAX_ARGUMENTS};
pub use heap::{CellKind, Collection, Gc, List, Root, Trace, Tracer};
pub use intrinsic::{Intrinsic, Shortcut};
pub use key::{IntoKey, Key};
pub use object::*;
pub use options::{Options, Setting};
pub use realm::{Names, Protector, Protectors, Proto, Symbols};
pub use stack_trace::StackEntry;
pub use string::{JsString, MAX_STRING_LENGTH, MIN_SHARED_LENGTH, Str, StringBuilder, Units, is_white_space};
pub use symbol::{JsSymbol, Symbol};
pub use value::{Unpacked, Value};
pub use vm::{Engine, Vm};
