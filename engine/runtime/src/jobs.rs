//! The queue of promise jobs and other microtasks, and the rejections that nothing has handled.

use std::collections::VecDeque;

use gearbox_vm::{JsResult, Trace, Tracer, Value, Vm, trace_fields};

use crate::promise::{Outcome, Promise, Reaction, adopt_thenable};

#[derive(Clone, Copy)]
pub(crate) enum Job {
    React(Reaction, Outcome),
    Adopt { promise: Promise, thenable: Value, then: Value },
    Call(Value),
}

impl Trace for Job {
    fn trace(&self, tracer: &mut Tracer) {
        match *self {
            Job::React(reaction, outcome) => (reaction, outcome).trace(tracer),
            Job::Adopt { promise, thenable, then } => [promise.into(), thenable, then].trace(tracer),
            Job::Call(callback) => callback.trace(tracer),
        }
    }
}

#[derive(Default)]
struct Jobs {
    queue: VecDeque<Job>,
    /// Promises that had no handler when they were rejected. Some have got one since.
    rejected: VecDeque<Promise>,
}

trace_fields!(Jobs { queue, rejected });

pub(crate) fn enqueue(vm: &mut Vm, job: Job) {
    vm.state::<Jobs>().queue.push_back(job);
}

/// Queues a call of `callback` without arguments.
pub fn enqueue_job(vm: &mut Vm, callback: Value) {
    enqueue(vm, Job::Call(callback));
    vm.charge_external_bytes(size_of::<Job>());
}

/// Runs jobs until there are none, or until one throws.
pub fn run_jobs(vm: &mut Vm) -> JsResult<()> {
    while let Some(job) = vm.state::<Jobs>().queue.pop_front() {
        match job {
            Job::React(reaction, outcome) => reaction.run(vm, outcome),
            Job::Adopt { promise, thenable, then } => adopt_thenable(vm, promise, thenable, then),
            Job::Call(callback) => vm.call(callback, Value::UNDEFINED, &[]),
        }?;
    }
    Ok(())
}

pub(crate) fn track_rejection(vm: &mut Vm, promise: Promise) {
    let rejected = &mut vm.state::<Jobs>().rejected;
    if rejected.len() == rejected.capacity() {
        rejected.retain(|promise| !promise.is_handled());
        rejected.reserve(rejected.len());
    }
    rejected.push_back(promise);
}

/// The reason of the oldest rejection that still has no handler. Ask when the jobs have run out.
pub fn take_unhandled_rejection(vm: &mut Vm) -> Option<Value> {
    let rejected = &mut vm.state::<Jobs>().rejected;
    std::iter::from_fn(|| rejected.pop_front()).find(|promise| !promise.is_handled())?.outcome().map(Outcome::value)
}
