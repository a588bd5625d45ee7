//! The timer, and the signal handler that notes where the engine's thread is.
//!
//! The handler may interrupt anything, so it allocates nothing and follows no pointer into the heap. It unwinds Rust's
//! frames up to the innermost *executor*, which is the interpreter's loop or machine code, and copies a few words.

use std::cell::RefCell;
use std::ffi::c_int;
use std::io;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use memmap2::MmapMut;

use super::stacks::RawCall;
use super::unwind::{NativeFrame, Tables, Unwinder, read_stack};
use super::{Executor, Sighting};
use crate::{Frame, Vm};

/// Sightings between two collections: hours of them at the usual rate. Only the part in use is ever touched.
const CAPACITY: usize = 1 << 22;
/// The same for the calls in their stacks.
const CALL_CAPACITY: usize = 1 << 26;
/// Of a deeper stack, the outer calls are left out.
const MOST_CALLS: usize = 256;
/// In an epilogue, the tables still name saved registers that lie this far below the stack pointer at most.
const RED_ZONE: usize = 128;
/// An executor that is further up than this is not looked for.
const MOST_FRAMES: usize = 32;
/// No stub keeps more words than this above the stack pointer.
const STUB_WORDS: usize = 28;

/// What the handler shares with the code that it interrupts.
struct Shared {
    vm: *const Vm,
    sightings: *mut Sighting,
    count: AtomicUsize,
    /// Null unless stacks are wanted.
    calls: *mut RawCall,
    /// Only the handler uses it.
    unwinder: RefCell<Unwinder>,
    _memory: (MmapMut, Option<MmapMut>),
}

/// Samples the thread that made it, until it is dropped.
pub struct Sampler {
    timer: libc::timer_t,
    shared: std::rc::Rc<Shared>,
}

impl Sampler {
    pub fn start(vm: &Vm, interval: Duration, with_stacks: bool) -> io::Result<Sampler> {
        let mut memory = crate::heap::reserve(CAPACITY * size_of::<Sighting>())?;
        let sightings = memory.as_mut_ptr().cast();
        let mut stacks = with_stacks.then(|| crate::heap::reserve(CALL_CAPACITY * size_of::<RawCall>())).transpose()?;
        let calls = stacks.as_mut().map_or(std::ptr::null_mut(), |stacks| stacks.as_mut_ptr().cast());
        let shared = std::rc::Rc::new(Shared {
            vm,
            sightings,
            count: AtomicUsize::new(0),
            calls,
            unwinder: RefCell::default(),
            _memory: (memory, stacks),
        });
        let checked = |status: c_int| if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
        // SAFETY: all zeros is valid for these C structures. The timer is deleted before `shared` is freed.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            checked(libc::sigaction(libc::SIGPROF, &action, std::ptr::null_mut()))?;

            let mut event: libc::sigevent = std::mem::zeroed();
            (event.sigev_notify, event.sigev_notify_thread_id) = (libc::SIGEV_THREAD_ID, libc::gettid());
            event.sigev_signo = libc::SIGPROF;
            event.sigev_value.sival_ptr = std::rc::Rc::as_ptr(&shared).cast_mut().cast();
            let mut timer = std::ptr::null_mut();
            // A clock of CPU time would fire only at the kernel's ticks. This one fires once for all the time that the
            // thread waits for a processor, so it too measures running.
            checked(libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer))?;
            let sampler = Sampler { timer, shared };
            let every = libc::timespec { tv_sec: interval.as_secs() as _, tv_nsec: interval.subsec_nanos() as _ };
            let schedule = libc::itimerspec { it_interval: every, it_value: every };
            checked(libc::timer_settime(timer, 0, &schedule, std::ptr::null_mut()))?;
            Ok(sampler)
        }
    }

    /// The sightings since the last call, each with its stack.
    pub fn take(&self) -> Vec<(Sighting, Vec<RawCall>)> {
        let (Shared { sightings, count, calls, .. }, mut taken) = (&*self.shared, Vec::new());
        while let Err(written) = count.compare_exchange(taken.len(), 0, SeqCst, SeqCst) {
            // SAFETY: the handler has written these, and now writes only past them.
            taken.extend((taken.len()..written).map(|index| unsafe {
                let sighting = sightings.add(index).read();
                (sighting, (sighting.calls.0..sighting.calls.1).map(|call| calls.add(call).read()).collect())
            }));
        }
        taken
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        // SAFETY: the timer exists. A signal that is pending arrives or is dropped before this call returns.
        unsafe { libc::timer_delete(self.timer) };
    }
}

extern "C" fn on_signal(_: c_int, info: &libc::siginfo_t, context: &libc::ucontext_t) {
    if info.si_code != libc::SI_TIMER {
        return;
    }
    // SAFETY: the timer's value is its `Shared`. The VM outlives its sampler, and stands still while this runs.
    let (shared, vm) = unsafe {
        let shared = &*info.si_value().sival_ptr.cast::<Shared>();
        (shared, &*shared.vm)
    };
    let index = shared.count.load(SeqCst);
    if index < CAPACITY {
        let (sighting, frame) = sighting(vm, &mut shared.unwinder.borrow_mut(), NativeFrame::interrupted(context));
        // SAFETY: the mappings have room for their capacities, and the sighting before this one has been written.
        unsafe {
            let start = index.checked_sub(1).map_or(0, |before| (*shared.sightings.add(before)).calls.1);
            let room = if shared.calls.is_null() { 0 } else { MOST_CALLS.min(CALL_CAPACITY - start) };
            let written = (start..start + room).zip(vm.raw_calls(frame, vm.pc));
            let count = written.map(|(at, call)| shared.calls.add(at).write(call)).count();
            shared.sightings.add(index).write(Sighting { calls: (start, start + count), ..sighting });
        }
        shared.count.store(index + 1, SeqCst);
    }
}

/// Also gives the innermost frame, which may be stale.
fn sighting(vm: &Vm, unwinder: &mut Unwinder, interrupted: NativeFrame) -> (Sighting, Frame) {
    // The panics that the engine survives are those of compilers, which are a chore.
    let found = vm.chore.is_none().then(|| find_executor(vm, unwinder, interrupted)).flatten();
    let (executor, is_in_rust, frame) = found.unwrap_or((Executor::Unknown, false, vm.frame));
    let mut callees = [0; 2];
    callees.iter_mut().zip(vm.raw_calls(vm.frame, 0)).for_each(|(callee, call)| *callee = call.0);
    // The code of a regular expression has no frame of its own.
    let frame = if vm.raw_calls(frame, 0).next().is_some() { frame } else { vm.frame };
    (Sighting { at: vm.started.elapsed(), chore: vm.chore, executor, is_in_rust, callees, calls: (0, 0) }, frame)
}

/// The innermost executor, whether it had called Rust, and its frame.
fn find_executor(vm: &Vm, unwinder: &mut Unwinder, mut native: NativeFrame) -> Option<(Executor, bool, Frame)> {
    // Deep recursion may have moved to a stack of its own, whose end is not known here.
    if !(vm.native_stack_limit..vm.native_stack_base).contains(&native.stack_pointer()) {
        return None;
    }
    let ((code, stubs), stack) = (vm.code_addresses(), native.stack_pointer() - RED_ZONE..vm.native_stack_base);
    for depth in 0..MOST_FRAMES {
        if stubs.contains(&native.address) {
            let mut words =
                (0..STUB_WORDS).map_while(|word| read_stack(native.stack_pointer().checked_add(word * 8)?, &stack));
            let caller = words.find(|word| code.contains(word) && !stubs.contains(word)).map(|address| address - 1);
            return Some((Executor::Stub { caller }, depth > 0, Frame::at(native.rbx())));
        }
        if code.contains(&native.address) {
            return Some((Executor::MachineCode(native.address), depth > 0, Frame::at(native.rbx())));
        }
        let tables = Tables::around(native.address)?;
        if tables.function == crate::interpreter::run as *const () as usize {
            return Some((Executor::Interpreter, depth > 0, vm.frame));
        }
        native = unwinder.caller(&native, &tables, &stack)?;
    }
    None
}
