//! Frames. Every call, to any kind of function in any tier, makes one on a stack that the VM owns.
//!
//! ```text
//! slot 0   the caller's frame
//! slot 1   argument count (24 bits), flags (8 bits), the caller's position (32 bits)
//! slot 2   new.target, in a construction only
//! slot 3   the callee
//! slot 4   this
//! slot 5…  the arguments, and after the parameters the locals, which surplus arguments share
//! ```
//!
//! The caller writes all of that just past its own frame. The interpreter and baseline code keep their registers here.
//! Optimized code keeps its values elsewhere, and leaves the locals to the deoptimizer. The stack is scanned
//! conservatively, so a frame may hold garbage.

use bitflags::bitflags;
use gearbox_bytecode::Reg;

use crate::{Closure, Gc, Native, Object, Value, Vm};

pub(crate) const STACK_BYTES: usize = 4 << 20;
/// Room past the limit for a call's arguments, which are written before the callee checks, and for a deoptimization.
pub(crate) const SLACK_BYTES: usize = 8 << 20;
/// The most arguments in one call.
pub const MAX_ARGUMENTS: usize = 500_000;

bitflags! {
    /// Stored above the argument count.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct FrameFlags: u32 {
        /// The call is a `new`.
        const CONSTRUCT = 1 << 24;
        /// The caller is being run by the same loop of the interpreter.
        const INTERPRETED_CALLER = 1 << 25;
        /// The frame is that of a setter which had been inlined.
        const DISCARD_RESULT = 1 << 26;
        /// The interpreter handed the running frame to machine code, and waits to take it back.
        const LENT = 1 << 27;
        /// The budget has run out in a loop of this very call before.
        const SEEN_IN_LOOP = 1 << 28;
        /// The caller is optimized code that has run from its first instruction, and so keeps no locals in its frame.
        const CALLER_HAS_NO_LOCALS = 1 << 29;
    }
}

/// A pointer to a frame's first slot.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Frame(*mut u64);

impl Frame {
    pub(crate) const NONE: Frame = Frame(std::ptr::null_mut());
    /// The slots before the arguments.
    pub const HEADER_SLOTS: usize = Reg::FIRST_PARAMETER.index();
    pub const CALLER: Reg = Reg(0);
    pub const CALL_INFO: Reg = Reg(1);
    pub const NEW_TARGET: Reg = Reg(2);
    /// The part of the call information that counts the arguments.
    pub const COUNT_MASK: u32 = (1 << 24) - 1;

    /// The word in slot 1.
    #[inline(always)]
    pub const fn call_info(count: usize, flags: FrameFlags, caller_pc: u32) -> u64 {
        (caller_pc as u64) << 32 | flags.bits() as u64 | count as u64
    }

    #[inline(always)]
    pub(crate) fn existing(self) -> Option<Frame> {
        (!self.0.is_null()).then_some(self)
    }

    #[inline(always)]
    pub(crate) fn address(self) -> usize {
        self.0.addr()
    }

    pub(crate) fn at(address: usize) -> Frame {
        Frame(std::ptr::with_exposed_provenance_mut(address))
    }

    /// The frame that starts `slots` further on.
    #[inline(always)]
    pub(crate) fn skip(self, slots: usize) -> Frame {
        Frame(self.0.wrapping_add(slots))
    }

    #[inline(always)]
    fn word(self, slot: usize) -> u64 {
        // SAFETY: frames lie in the VM's stack, and slots within their frame or the slack.
        unsafe { self.0.add(slot).read() }
    }

    #[inline(always)]
    fn set_word(self, slot: usize, word: u64) {
        // SAFETY: as in `word`.
        unsafe { self.0.add(slot).write(word) }
    }

    /// A register that has been written.
    #[inline(always)]
    pub fn get(self, reg: Reg) -> Value {
        Value::from_bits(self.word(reg.index()))
    }

    #[inline(always)]
    pub(crate) fn set(self, reg: Reg, value: Value) {
        self.set_word(reg.index(), value.bits());
    }

    #[inline(always)]
    pub(crate) fn set_argument(self, index: usize, value: Value) {
        self.set_word(Frame::HEADER_SLOTS + index, value.bits());
    }

    #[inline(always)]
    pub(crate) fn set_arguments(self, values: impl Iterator<Item = Value>) {
        for (index, value) in values.enumerate() {
            self.set_argument(index, value);
            // Keeps the compiler from vectorizing a loop that goes round once or twice.
            std::hint::black_box(());
        }
    }

    /// Fills in the header, except for `this` and `new.target`.
    #[inline(always)]
    pub(crate) fn link(self, caller: Frame, call_info: u64, callee: Value) {
        self.set_word(Frame::CALLER.index(), caller.0.expose_provenance() as u64);
        self.set_word(Frame::CALL_INFO.index(), call_info);
        self.set(Reg::CALLEE, callee);
    }

    #[inline(always)]
    pub(crate) fn caller(self) -> Frame {
        Frame(std::ptr::with_exposed_provenance_mut(self.word(Frame::CALLER.index()) as usize))
    }

    #[inline(always)]
    pub(crate) fn caller_pc(self) -> u32 {
        (self.word(Frame::CALL_INFO.index()) >> 32) as u32
    }

    #[inline(always)]
    pub fn argument_count(self) -> usize {
        (self.word(Frame::CALL_INFO.index()) as u32 & Frame::COUNT_MASK) as usize
    }

    #[inline(always)]
    pub fn flags(self) -> FrameFlags {
        FrameFlags::from_bits_retain(self.word(Frame::CALL_INFO.index()) as u32)
    }

    #[inline(always)]
    pub(crate) fn set_flag(self, flag: FrameFlags, on: bool) {
        let (slot, bit) = (Frame::CALL_INFO.index(), u64::from(flag.bits()));
        self.set_word(slot, if on { self.word(slot) | bit } else { self.word(slot) & !bit });
    }

    #[inline(always)]
    pub fn callee(self) -> Value {
        self.get(Reg::CALLEE)
    }

    /// The callee of a frame that runs bytecode.
    #[inline(always)]
    pub fn closure(self) -> Closure {
        Gc::at(self.callee().bits() as usize)
    }

    /// `undefined` in an ordinary call.
    #[inline(always)]
    pub fn new_target(self) -> Value {
        if self.flags().contains(FrameFlags::CONSTRUCT) { self.get(Frame::NEW_TARGET) } else { Value::UNDEFINED }
    }

    #[inline(always)]
    pub(crate) fn arguments<'a>(self) -> &'a [Value] {
        // SAFETY: the caller wrote that many values, and they stay until the call returns.
        unsafe { std::slice::from_raw_parts(self.0.add(Frame::HEADER_SLOTS).cast(), self.argument_count()) }
    }
}

/// What a native function was called with.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Args(pub(crate) Frame);

impl Args {
    /// Meaningless in a construction.
    #[inline(always)]
    pub fn this(self) -> Value {
        self.0.get(Reg::THIS)
    }

    /// An argument, or `undefined`.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        self.values().get(index).copied().unwrap_or_default()
    }

    #[inline(always)]
    pub fn values<'a>(self) -> &'a [Value] {
        self.0.arguments()
    }

    /// The arguments from `start` on.
    #[inline(always)]
    pub fn rest<'a>(self, start: usize) -> &'a [Value] {
        self.values().get(start..).unwrap_or_default()
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.0.argument_count()
    }

    /// The function that was called, or `undefined` for a runtime function.
    #[inline(always)]
    pub fn callee(self) -> Value {
        self.0.callee()
    }

    /// `None` in an ordinary call.
    #[inline(always)]
    pub fn new_target(self) -> Option<Object> {
        self.0.new_target().as_object()
    }

    #[inline(always)]
    pub fn native(self) -> Native {
        self.callee().as_native().expect("the callee is a native function")
    }

    /// Tells the optimizers what an [`Intrinsic`](crate::Intrinsic) has met at the call site.
    #[inline]
    pub fn note(self, seen: crate::cache::Seen) {
        if let Some(caller) = self.0.caller().existing().and_then(|caller| caller.callee().as_closure()) {
            let (mut code, pc) = caller.code.locate(self.0.caller_pc());
            code.types[pc.index()] |= seen;
        }
    }

    /// One of the values given to [`Vm::new_native`].
    #[inline(always)]
    pub fn capture(self, index: usize) -> Value {
        self.native().captures()[index]
    }
}

impl Vm {
    /// Where the next frame goes.
    #[inline(always)]
    pub(crate) fn stack_top(&self) -> Frame {
        let Some(frame) = self.frame.existing() else { return Frame(self.stack.as_ptr().cast_mut().cast()) };
        let registers = frame.callee().as_closure().map_or(0, |closure| closure.code.frame_size as usize);
        frame.skip(registers.max(Frame::HEADER_SLOTS + frame.argument_count()))
    }

    /// The callee and position of `frame` and of each caller. The frame may be one that has returned, with anything in it.
    pub(crate) fn raw_calls(&self, frame: Frame, position: u32) -> impl Iterator<Item = (u64, u32)> + use<> {
        let start = self.stack.as_ptr().addr();
        let is_below = move |frame: Frame, end| (start..end).contains(&frame.address()) && frame.0.is_aligned();
        let innermost = is_below(frame, start + self.stack.len() - 64).then_some((frame, position));
        let frames = std::iter::successors(innermost, move |&(frame, _)| {
            is_below(frame.caller(), frame.address()).then(|| (frame.caller(), frame.caller_pc()))
        });
        frames.map(|(frame, position)| (frame.callee().bits(), position))
    }

    /// The slots of each frame, less those that are known to hold only what earlier calls left there.
    pub(crate) fn used_stack(&self) -> impl Iterator<Item = &[u64]> {
        let innermost = self.frame.existing().map(|frame| (frame, self.stack_top()));
        let with_ends = std::iter::successors(innermost, |&(callee, _)| {
            let frame = callee.caller().existing()?;
            if !callee.flags().contains(FrameFlags::CALLER_HAS_NO_LOCALS) {
                return Some((frame, callee));
            }
            let parameters = frame.argument_count().max(frame.closure().code.parameter_count.into());
            Some((frame, frame.skip(Frame::HEADER_SLOTS + parameters)))
        });
        // SAFETY: each range lies in the stack's mapping.
        with_ends
            .map(|(frame, end)| unsafe { std::slice::from_raw_parts(frame.0, (end.address() - frame.address()) / 8) })
    }

    /// Records where execution is, before anything that may allocate, throw or call.
    #[inline(always)]
    pub(crate) fn publish(&mut self, frame: Frame, pc: u32) {
        (self.frame, self.pc) = (frame, pc);
    }
}
