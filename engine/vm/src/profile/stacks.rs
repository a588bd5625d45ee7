//! The calls that samples were taken in, merged into a tree.

use rustc_hash::FxHashMap;

use super::{Executor, Sighting};
use crate::{Code, Gc, Vm};

/// A callee's bits as they were read from a frame, and the position that the frame had reached.
pub(crate) type RawCall = (u64, u32);

/// A node of the tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Call {
    /// An earlier node.
    pub caller: Option<usize>,
    /// A function's name, or a part of the engine's in parentheses.
    pub name: String,
    /// The file, and the line and column where the function starts.
    pub source: Option<(String, u32, u32)>,
    /// Known only for the innermost frame of JavaScript.
    pub tier: Option<&'static str>,
    pub is_inlined: bool,
}

#[derive(Default)]
pub(super) struct CallTree {
    pub calls: Vec<Call>,
    numbers: FxHashMap<Call, usize>,
}

impl CallTree {
    /// Adds a stack that is given innermost first, and returns the node of its innermost call.
    pub fn add(&mut self, stack: Vec<Call>) -> usize {
        let innermost = stack.into_iter().rev().fold(None, |caller, call| {
            Some(*self.numbers.entry(Call { caller, ..call }).or_insert_with_key(|call| {
                self.calls.push(call.clone());
                self.calls.len() - 1
            }))
        });
        innermost.expect("a stack has at least its place")
    }
}

fn call_of(code: Gc<Code>, tier: Option<&'static str>, is_inlined: bool) -> Call {
    let source = &code.template.source;
    let start = source.position(code.template.span.start);
    let source = (!source.is_builtin).then(|| (source.name.clone(), start.line, start.column));
    Call { caller: None, name: code.name(), source, tier, is_inlined }
}

impl Vm {
    /// The stack of a sample that was put down to `place` and `tier`, innermost first.
    pub(super) fn stack_of(
        &self,
        (sighting, raw): &(Sighting, Vec<RawCall>),
        place: &'static str,
        mut tier: Option<&'static str>,
    ) -> Vec<Call> {
        let named = |name: String| Call { name, ..Call::default() };
        let mut running = match sighting.executor {
            Executor::MachineCode(address) | Executor::Stub { caller: Some(address) } => {
                self.machine_code_at(address + 1).map(|code| (code.owner, code.position_at(address)))
            }
            _ => None,
        };
        let (mut stack, is_in_tier) = (Vec::new(), tier == Some(place));
        for &(word, mut position) in raw {
            let callee = self.cell_or_undefined(word);
            let Some(code) = callee.as_closure().map(|closure| closure.code) else {
                stack.extend(callee.as_native().map(|native| named(native.name.to_rust_string())));
                continue;
            };
            // Machine code pushes a callee's frame some instructions before it calls, and pops it some after.
            match running {
                Some((owner, _)) if owner != code => continue,
                Some((_, reached)) => (position, running) = (reached, None),
                None => {}
            }
            let (entries, tier) = (Vec::from_iter(code.unfold_position(position, false)), tier.take());
            stack.extend((1..).zip(&entries).map(|(depth, entry)| call_of(entry.code, tier, depth < entries.len())));
        }
        if stack.is_empty() || !(is_in_tier || place == "builtins") {
            stack.insert(0, named(format!("({place})")));
        }
        stack
    }
}
