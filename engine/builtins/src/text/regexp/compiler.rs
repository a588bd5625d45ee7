//! How a compiler of patterns plugs into the engine.

use gearbox_vm::{Units, Vm};

use super::{Flags, Shared};

/// In a list of offsets, one or both ends of a group that took no part in the match.
pub const UNMATCHED: u32 = u32::MAX;

/// Turns hot patterns into something faster than the interpreter.
pub trait PatternCompiler {
    /// A matcher for subjects of one width, or `None` to leave the pattern to the interpreter. The pattern is valid.
    fn compile(&self, vm: &mut Vm, source: Units, flags: Flags, wide: bool) -> Option<Box<dyn Matcher>>;
}

/// The matcher ran out of room for backtracking.
#[derive(Debug, PartialEq)]
pub struct GaveUp;

/// A compiled pattern.
pub trait Matcher {
    /// Looks for a match from `start` on or, if the pattern is sticky, just there. If there is one, fills `offsets` with
    /// the start and end of the match and then of each group.
    fn find(&self, subject: Units, start: usize, offsets: &mut [u32]) -> Result<bool, GaveUp>;
}

/// Has `compiler` take each pattern once it has run `threshold` times. A long subject counts as several runs.
pub fn set_pattern_compiler(vm: &mut Vm, compiler: impl PatternCompiler + 'static, threshold: u32) {
    Shared::of(vm).write(vm).compiler = Some((std::rc::Rc::new(compiler), threshold));
}
