//! Timers and `queueMicrotask`.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use gearbox_vm::{Args, JsResult, List, Value, Vm, trace_fields};
use rustc_hash::FxHashMap;

struct Timer {
    /// The function, then its arguments.
    call: Vec<Value>,
    delay: Duration,
    repeats: bool,
    /// Its key in the queue.
    turn: (Instant, u64),
    not_before: Instant,
}

trace_fields!(Timer { call });

#[derive(Default)]
struct Timers {
    by_id: FxHashMap<u64, Timer>,
    queue: BTreeMap<(Instant, u64), u64>,
    scheduled: u64,
    /// When the running task first set a timer. All that it sets are ordered from this moment, so that their order
    /// does not depend on how fast the machine is.
    task_time: Option<Instant>,
}

trace_fields!(Timers { by_id });

impl Timers {
    fn schedule(&mut self, id: Option<u64>, call: Vec<Value>, delay: Duration, repeats: bool) -> u64 {
        self.scheduled += 1;
        let (id, now) = (id.unwrap_or(self.scheduled), Instant::now());
        let turn = (*self.task_time.get_or_insert(now) + delay, self.scheduled);
        self.queue.insert(turn, id);
        self.by_id.insert(id, Timer { call, delay, repeats, turn, not_before: now + delay });
        id
    }
}

pub(super) fn install(vm: &mut Vm) {
    vm.define(vm.global())
        .method("setTimeout", 2, |vm, args| set_timer(vm, args, false))
        .method("setInterval", 2, |vm, args| set_timer(vm, args, true))
        .method("setImmediate", 1, |vm, args| schedule(vm, args.get(0), args.rest(1), Duration::ZERO, false))
        .method("clearTimeout", 1, clear_timer)
        .method("clearInterval", 1, clear_timer)
        .method("clearImmediate", 1, clear_timer)
        .method("queueMicrotask", 1, |vm, args| {
            let callback = vm.require_callable(args.get(0))?;
            gearbox_runtime::enqueue_job(vm, callback);
            Ok(Value::UNDEFINED)
        });
}

fn set_timer(vm: &mut Vm, args: Args, repeats: bool) -> JsResult {
    let delay = Some(vm.to_number(args.get(1))?).filter(|ms| (0.0..=f64::from(i32::MAX)).contains(ms));
    schedule(vm, args.get(0), args.rest(2), Duration::from_millis(delay.unwrap_or(0.0).max(1.0) as u64), repeats)
}

fn schedule(vm: &mut Vm, callback: Value, arguments: &[Value], delay: Duration, repeats: bool) -> JsResult {
    let call = [&[vm.require_callable(callback)?], arguments].concat();
    let id = vm.state::<Timers>().schedule(None, call, delay, repeats);
    vm.charge_external_bytes(2 * size_of::<Timer>() + size_of_val(arguments));
    Ok(id.into())
}

/// Sets a timer for a builtin, and returns its id.
pub(crate) fn call_later(vm: &mut Vm, callback: Value, delay: Duration) -> u64 {
    vm.state::<Timers>().schedule(None, vec![callback], delay, false)
}

pub(crate) fn cancel_call(vm: &mut Vm, id: u64) {
    let timers = vm.state::<Timers>();
    if let Some(timer) = timers.by_id.remove(&id) {
        timers.queue.remove(&timer.turn);
    }
}

fn clear_timer(vm: &mut Vm, args: Args) -> JsResult {
    args.get(0).as_number().into_iter().for_each(|id| cancel_call(vm, id as u64));
    Ok(Value::UNDEFINED)
}

/// Runs the finalizers that are due, or else the first timer, after waiting for it.
/// False if there is nothing to run by `due_by`.
pub(super) fn run_next(vm: &mut Vm, due_by: Option<Instant>) -> JsResult<bool> {
    if crate::collections::weak::run_finalizers(vm)? {
        return Ok(true);
    }
    let timers = vm.state::<Timers>();
    let Some((_, &id)) = timers.queue.first_key_value() else { return Ok(false) };
    let due = timers.by_id[&id].not_before;
    if due_by.is_some_and(|limit| due > limit) {
        return Ok(false);
    }
    if due > Instant::now() {
        super::flush(vm);
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
    }
    let call = vm.state::<Timers>().by_id[&id].call.clone();
    let arguments = List::from_slice(vm, &call);

    let timers = vm.state::<Timers>();
    let timer = timers.by_id.remove(&id).expect("it is in the queue");
    timers.queue.pop_first();
    timers.task_time = None;
    if timer.repeats {
        timers.schedule(Some(id), call, timer.delay, true);
    }
    vm.call(arguments[0], Value::UNDEFINED, &arguments[1..])?;
    Ok(true)
}
