//! The timer, and the signal handler that notes where the engine's thread is.
//!
//! The handler may interrupt anything, so it allocates nothing and follows no pointer into the heap. It unwinds Rust's
//! frames up to the innermost *executor*, which is the interpreter's loop or machine code, and copies a few words.

use std::ffi::{c_int, c_void};
use std::io;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use memmap2::MmapMut;

use super::stacks::RawCall;
use super::{Executor, Sighting};
use crate::{Frame, Vm};

/// Sightings between two collections: hours of them at the usual rate. Only the part in use is ever touched.
const CAPACITY: usize = 1 << 22;
/// The same for the calls in their stacks.
const CALL_CAPACITY: usize = 1 << 26;
/// Of a deeper stack, the outer calls are left out.
const MOST_CALLS: usize = 256;
/// The DWARF number of `rbx`, where machine code has its frame.
const FRAME_REGISTER: c_int = 3;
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
        let shared =
            std::rc::Rc::new(Shared { vm, sightings, count: AtomicUsize::new(0), calls, _memory: (memory, stacks) });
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

extern "C" fn on_signal(_: c_int, info: &libc::siginfo_t, _: *mut c_void) {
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
        let (sighting, frame) = sighting(vm);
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
fn sighting(vm: &Vm) -> (Sighting, Frame) {
    let ((code, stubs), stack_end, chore) = (vm.code_addresses(), vm.native_stack_base, vm.chore);
    let mut walk = Walk { code, stubs, stack_end, frames: 0, executor: Executor::Unknown, frame: vm.frame };
    if chore.is_none() {
        // SAFETY: the unwinder only reads. The one thing that it must not interrupt is a panic's unwinding, and the
        // panics that the engine survives are those of compilers, which are a chore.
        unsafe { _Unwind_Backtrace(visit_frame, &mut walk) };
    }
    let (Walk { executor, frames, frame, .. }, mut callees) = (walk, [0; 2]);
    callees.iter_mut().zip(vm.raw_calls(vm.frame, 0)).for_each(|(callee, call)| *callee = call.0);
    // The code of a regular expression has no frame of its own.
    let frame = if vm.raw_calls(frame, 0).next().is_some() { frame } else { vm.frame };
    (Sighting { at: vm.started.elapsed(), chore, executor, is_in_rust: frames > 1, callees, calls: (0, 0) }, frame)
}

struct Walk {
    code: Range<usize>,
    stubs: Range<usize>,
    stack_end: usize,
    /// From the interrupted one on.
    frames: usize,
    executor: Executor,
    frame: Frame,
}

#[expect(improper_ctypes, reason = "the unwinder only passes the walk on")]
unsafe extern "C" {
    fn _Unwind_Backtrace(visit: extern "C" fn(*mut c_void, &mut Walk) -> c_int, walk: *mut Walk) -> c_int;
    fn _Unwind_GetIPInfo(frame: *mut c_void, was_interrupted: &mut c_int) -> usize;
    fn _Unwind_GetRegionStart(frame: *mut c_void) -> usize;
    fn _Unwind_GetGR(frame: *mut c_void, register: c_int) -> usize;
    fn _Unwind_GetCFA(frame: *mut c_void) -> usize;
}

/// Machine code has no unwinding tables, so its innermost frame is the last that comes here.
extern "C" fn visit_frame(frame: *mut c_void, walk: &mut Walk) -> c_int {
    const GO_ON: c_int = 0;
    const STOP: c_int = 4;
    let mut was_interrupted = 0;
    // SAFETY: the unwinder has passed this frame.
    let (address, function, stack) = unsafe {
        (_Unwind_GetIPInfo(frame, &mut was_interrupted), _Unwind_GetRegionStart(frame), _Unwind_GetCFA(frame))
    };
    if walk.frames == 0 && was_interrupted == 0 {
        return GO_ON;
    }
    walk.frames += 1;
    // A return address belongs to the instruction that ends there.
    let address = address.wrapping_sub(usize::from(was_interrupted == 0));
    walk.executor = if walk.stubs.contains(&address) {
        let words = (stack..walk.stack_end).step_by(8).take(STUB_WORDS);
        // SAFETY: the words lie in this thread's stack, below the frame that entered the VM.
        let mut words = words.map(|at| unsafe { std::ptr::with_exposed_provenance::<usize>(at).read_volatile() });
        let caller = words.find(|word| walk.code.contains(word) && !walk.stubs.contains(word));
        Executor::Stub { caller: caller.map(|address| address - 1) }
    } else if walk.code.contains(&address) {
        Executor::MachineCode(address)
    } else if function == crate::interpreter::run as *const () as usize {
        Executor::Interpreter
    } else {
        return if walk.frames < MOST_FRAMES { GO_ON } else { STOP };
    };
    if !matches!(walk.executor, Executor::Interpreter) {
        // SAFETY: the signal's context has every register, and the functions since have said where they saved this one.
        walk.frame = Frame::at(unsafe { _Unwind_GetGR(frame, FRAME_REGISTER) });
    }
    STOP
}
