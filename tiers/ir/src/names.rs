//! The names by which the fuzzer reports which operations its programs have reached.

use crate::{Graph, Op};

macro_rules! names {
    ($($name:ident)*) => {
        /// Every operation that is ever emitted.
        pub const OPERATION_NAMES: &[&str] = &[$(stringify!($name)),*];

        fn name_of(op: Op) -> Option<&'static str> {
            match op {
                $(Op::$name { .. } => Some(stringify!($name)),)*
                Op::Constant(_) | Op::Begin | Op::Phi | Op::Virtual { .. } | Op::Unallocated | Op::Alias => None,
            }
        }
    };
}

names! {
    FrameSlot NewTarget ArgumentCount Convert Int IntFn Float FloatFn Test Guard Inherits Load Store LoadElement StoreElement CharCode
    UnitString Barrier Reserve Widen Push Pop Allocate Helper Call Generic Vector Poll Jump Branch Switch Return Deopt Unreachable
}

impl Graph {
    /// The names of the scheduled operations, each once.
    pub(crate) fn operation_names(&self) -> Vec<&'static str> {
        let nodes = self.order.iter().flat_map(|&block| &self[block].nodes);
        let names: std::collections::BTreeSet<_> = nodes.filter_map(|&node| name_of(self[node].op)).collect();
        names.into_iter().collect()
    }
}
