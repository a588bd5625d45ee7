//! `Atomics` for one agent: no other thread sees the memory, so plain reads and writes are atomic.

use std::time::Duration;

use gearbox_runtime::anonymous;
use gearbox_runtime::promise::{self, Promise};
use gearbox_vm::{Args, ElementKind, JsResult, TypedArray, Value, Vm, trace_fields};

use super::buffer::Buffer;
use super::require_valid;
use crate::shell::{call_later, cancel_call, flush};

pub fn install(vm: &mut Vm) {
    vm.define_namespace("Atomics")
        .method("add", 3, |vm, args| update(vm, args, u64::wrapping_add))
        .method("and", 3, |vm, args| update(vm, args, |old, operand| old & operand))
        .method("compareExchange", 4, compare_exchange)
        .method("exchange", 3, |vm, args| update(vm, args, |_, operand| operand))
        .method("isLockFree", 1, |vm, args| Ok([1.0, 2.0, 4.0, 8.0].contains(&vm.to_integer(args.get(0))?).into()))
        .method("load", 2, |vm, args| Place::of(vm, args, Use::Access)?.replace(vm, |old| old))
        .method("notify", 3, notify)
        .method("or", 3, |vm, args| update(vm, args, |old, operand| old | operand))
        .method("pause", 0, pause)
        .method("store", 3, store)
        .method("sub", 3, |vm, args| update(vm, args, u64::wrapping_sub))
        .method("wait", 4, wait)
        .method("waitAsync", 4, wait_async)
        .method("xor", 3, |vm, args| update(vm, args, |old, operand| old ^ operand))
        .tag("Atomics");
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Access,
    Notify,
    Wait,
}

/// The element that the first two arguments name.
#[derive(Clone, Copy)]
struct Place {
    array: TypedArray,
    index: usize,
}

impl Place {
    fn of(vm: &mut Vm, args: Args, purpose: Use) -> JsResult<Place> {
        use ElementKind::*;
        let array = require_valid(vm, args.get(0))?;
        let wanted = match array.kind() {
            Uint8ClampedArray | Float16Array | Float32Array | Float64Array => "a typed array of wrapping integers",
            kind if purpose != Use::Access && !matches!(kind, Int32Array | BigInt64Array) => {
                "an Int32Array or a BigInt64Array"
            }
            _ if purpose == Use::Wait && !array.buffer.is_shared => "a view of a SharedArrayBuffer",
            _ => {
                let (length, index) = (array.len(), vm.to_index(args.get(1), "atomic access index")? as usize);
                return if index < length { Ok(Place { array, index }) } else { Err(out_of_range(vm, index)) };
            }
        };
        Err(vm.type_error(format!("{} is not {wanted}", vm.describe(args.get(0)))))
    }

    /// A value as the element would hold it.
    fn operand(self, vm: &mut Vm, value: Value) -> JsResult<u64> {
        let kind = self.array.kind();
        Ok(kind.value_to_raw(vm, value)? & u64::MAX >> (64 - 8 * kind.byte_size()))
    }

    /// Changes the element, and returns what it was. Converting the arguments may have shrunk the buffer.
    fn replace(self, vm: &mut Vm, change: impl FnOnce(u64) -> u64) -> JsResult {
        let old = require_valid(vm, self.array.into())?.raw(self.index).ok_or_else(|| out_of_range(vm, self.index))?;
        self.array.set_raw(self.index, change(old));
        Ok(self.array.kind().value_from_raw(vm, old))
    }

    /// The same for every view of the element.
    fn address(self) -> (Buffer, usize) {
        (self.array.buffer, self.array.byte_offset + self.index * self.array.kind().byte_size())
    }
}

fn out_of_range(vm: &mut Vm, index: usize) -> gearbox_vm::Throw {
    vm.range_error(format!("Invalid atomic access index: {index}"))
}

fn update(vm: &mut Vm, args: Args, operation: fn(u64, u64) -> u64) -> JsResult {
    let place = Place::of(vm, args, Use::Access)?;
    let operand = place.operand(vm, args.get(2))?;
    place.replace(vm, |old| operation(old, operand))
}

fn compare_exchange(vm: &mut Vm, args: Args) -> JsResult {
    let place = Place::of(vm, args, Use::Access)?;
    let (expected, replacement) = (place.operand(vm, args.get(2))?, place.operand(vm, args.get(3))?);
    place.replace(vm, |old| if old == expected { replacement } else { old })
}

fn store(vm: &mut Vm, args: Args) -> JsResult {
    let (place, value) = (Place::of(vm, args, Use::Access)?, args.get(2));
    let value = if place.array.kind().is_bigint() { vm.to_bigint(value)?.into() } else { vm.to_integer(value)?.into() };
    let raw = place.operand(vm, value)?;
    place.replace(vm, |_| raw).map(|_| value)
}

fn pause(vm: &mut Vm, args: Args) -> JsResult {
    if args.get(0).defined().is_some_and(|count| count.as_number().is_none_or(|count| count.fract() != 0.0)) {
        return Err(vm.type_error(format!("{} is not an integer", vm.describe(args.get(0)))));
    }
    std::hint::spin_loop();
    Ok(Value::UNDEFINED)
}

/// How a wait starts.
enum Wait {
    /// It is over at once, for this reason.
    Over(&'static str),
    /// It lasts until a notification, or for at most this long.
    Lasts(Place, Option<Duration>),
}

fn start_wait(vm: &mut Vm, args: Args) -> JsResult<Wait> {
    let place = Place::of(vm, args, Use::Wait)?;
    let (expected, milliseconds) = (place.operand(vm, args.get(2))?, vm.to_number(args.get(3))?);
    Ok(if place.array.raw(place.index) != Some(expected) {
        Wait::Over("not-equal")
    } else if milliseconds <= 0.0 {
        Wait::Over("timed-out")
    } else {
        // A timeout of centuries is none, and would not fit a clock.
        Wait::Lasts(place, (milliseconds < 1e13).then(|| Duration::from_secs_f64(milliseconds / 1000.0)))
    })
}

fn wait(vm: &mut Vm, args: Args) -> JsResult {
    let outcome = match start_wait(vm, args)? {
        Wait::Over(outcome) => outcome,
        Wait::Lasts(_, None) => return Err(vm.type_error("Atomics.wait would never end: there is no other thread")),
        Wait::Lasts(_, Some(timeout)) => {
            flush(vm);
            std::thread::sleep(timeout);
            "timed-out"
        }
    };
    Ok(vm.atom(outcome).into())
}

#[derive(Clone, Copy)]
struct Waiter {
    address: (Buffer, usize),
    promise: Promise,
    timer: Option<u64>,
}

trace_fields!(Waiter { address, promise });

/// Oldest first.
#[derive(Default)]
struct Waiters(Vec<Waiter>);

trace_fields!(Waiters { 0 });

/// Ends the oldest wait that `is_wanted`, and says whether there was one.
fn wake(vm: &mut Vm, outcome: &str, is_wanted: impl Fn(&Waiter) -> bool) -> bool {
    let waiters = &mut vm.state::<Waiters>().0;
    let Some(waiter) = waiters.iter().position(is_wanted).map(|index| waiters.remove(index)) else { return false };
    waiter.timer.into_iter().for_each(|timer| cancel_call(vm, timer));
    let outcome = vm.atom(outcome);
    promise::resolve(vm, waiter.promise, outcome.into());
    true
}

fn time_out(vm: &mut Vm, args: Args) -> JsResult {
    Ok(wake(vm, "timed-out", |waiter| args.capture(0) == waiter.promise.into()).into())
}

fn wait_async(vm: &mut Vm, args: Args) -> JsResult {
    let value: Value = match start_wait(vm, args)? {
        Wait::Over(outcome) => vm.atom(outcome).into(),
        Wait::Lasts(place, timeout) => {
            let promise = promise::new_promise(vm);
            let time_out = anonymous(vm, 0, time_out, &[promise.into()]);
            let timer = timeout.map(|timeout| call_later(vm, time_out, timeout));
            vm.state::<Waiters>().0.push(Waiter { address: place.address(), promise, timer });
            promise.into()
        }
    };
    let result = vm.new_object();
    result.create_data_property(vm, "async", value.is_object())?;
    result.create_data_property(vm, vm.names.value, value).map(|()| result.into())
}

fn notify(vm: &mut Vm, args: Args) -> JsResult {
    let address = Place::of(vm, args, Use::Notify)?.address();
    let most = args.get(2).defined().map_or(Ok(f64::INFINITY), |count| vm.to_integer(count))? as u64;
    Ok((0..most).take_while(|_| wake(vm, "ok", |waiter| waiter.address == address)).count().into())
}
