//! The event stream: what the engine did, for whoever listens. With no listener, events are never made.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;

use crate::{Collection, Vm};

/// One pass of one compilation.
#[derive(Clone, Debug, Serialize)]
pub struct PassRecord {
    pub name: &'static str,
    pub ns: u64,
    /// The rewrites that it made.
    pub changes: u32,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// A tier did its one-time preparation.
    SetUp {
        tier: &'static str,
        ns: u64,
    },
    /// A function was compiled. `compile_ns` leaves out time spent queued.
    Compilation {
        function: String,
        tier: &'static str,
        osr: bool,
        compile_ns: u64,
        bytecode_bytes: usize,
        inlined_bytecode_bytes: usize,
        code_bytes: usize,
        /// False if an assumption broke before the code was ready, or if code memory was full.
        installed: bool,
        passes: Vec<PassRecord>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        remarks: Vec<RemarkRecord>,
        /// Under the option `coverage`, the tier's operations that were emitted.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        operations: Vec<&'static str>,
        /// Under the option `coverage`, the bytecode instructions that the function has.
        #[serde(skip_serializing_if = "BTreeSet::is_empty")]
        instructions: BTreeSet<&'static str>,
    },
    /// Functions that had fallen out of use have lost this much code.
    Ageing {
        machine_code_bytes: usize,
        bytecode_bytes: usize,
    },
    /// A compiler failed. The function stays in a lower tier.
    Failure {
        function: String,
        tier: &'static str,
        message: String,
    },
    /// A running loop moved into a tier's code.
    Osr {
        function: String,
        tier: &'static str,
        line: u32,
    },
    /// A frame left optimized code. The position is that of the failed check, which may lie in an inlined function.
    Deopt {
        function: String,
        tier: &'static str,
        reason: &'static str,
        line: u32,
        column: u32,
    },
    /// Optimized code was thrown away because something that it assumed has changed.
    Invalidation {
        function: String,
        tier: &'static str,
    },
    Collection {
        kind: Collection,
        pause_ns: u64,
        bytes: usize,
    },
    /// Only after [`Vm::inspect`].
    #[serde(skip)]
    Detail(crate::inspection::Detail),
}

pub(crate) type Listener = Box<dyn FnMut(Duration, &Event)>;

impl Vm {
    /// Calls `listener` with every event from now on, and the time since the engine started.
    pub fn listen(&mut self, listener: impl FnMut(Duration, &Event) + 'static) {
        self.listeners.push(Box::new(listener));
    }

    #[inline]
    pub(crate) fn emit(&mut self, event: impl FnOnce(&Vm) -> Event) {
        if !self.listeners.is_empty() {
            let (time, event) = (self.started.elapsed(), event(self));
            self.listeners.iter_mut().for_each(|listener| listener(time, &event));
        }
    }
}

/// What a pass did to the loop at a line, or why it did not.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RemarkRecord {
    pub pass: &'static str,
    pub line: u32,
    pub applied: bool,
    pub text: String,
}
