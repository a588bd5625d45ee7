//! Inline caches and the other feedback that the interpreter and baseline code gather.
//!
//! Caches are data. A [`Case`] is one guard, on the shape, and one action. [`Vm::resolve`](crate::Vm::resolve) is the
//! only place that works out a case: the interpreter and baseline code run its result, and the optimizers translate it.

mod access;
mod case;
mod megamorphic;
mod resolve;
mod sites;

pub(crate) use access::Store;
pub use case::{Action, Case, Length, PropertyCache};
pub use megamorphic::MegamorphicCache;
pub use resolve::Access;
pub use sites::{ArraySite, CallSite, ElementFlags, ElementSite, GlobalSite, Seen, Targets};

/// The id of no shape.
pub const NO_SHAPE: u32 = 0;

/// One of a function's caches.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum CacheId {
    Property(u32),
    Element(u32),
    Global(u32),
    InstanceOf(u32),
}
