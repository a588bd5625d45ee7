//! Async generator objects, and their queues of requests.

use std::collections::VecDeque;

use gearbox_bytecode::{Resume, RuntimeFn};
use gearbox_vm::{Args, HostData, Instance, JsResult, Proto, Value, Vm, trace_fields};

use crate::generators::link_prototypes;
use crate::iteration::new_result;
use crate::promise::{self, Outcome, Promise};
use crate::{Trusted, anonymous, register};

pub(crate) fn install(vm: &mut Vm) {
    register(
        vm,
        &[
            (RuntimeFn::NewAsyncGenerator, new_generator),
            (RuntimeFn::AsyncGeneratorYield, yield_value),
            (RuntimeFn::AsyncGeneratorRequest, oldest_request),
            (RuntimeFn::AsyncGeneratorReturn, |vm, args| finish(vm, args.get(0), Outcome::Fulfilled(args.get(1)))),
            (RuntimeFn::AsyncGeneratorThrow, |vm, args| finish(vm, args.get(0), Outcome::Rejected(args.get(1)))),
        ],
    );
    link_prototypes(vm, Proto::AsyncGeneratorFunction, Proto::AsyncGenerator);
    vm.define(vm.proto(Proto::AsyncGenerator))
        .method("next", 1, |vm, args| request(vm, args, Resume::Next))
        .method("return", 1, |vm, args| request(vm, args, Resume::Return))
        .method("throw", 1, |vm, args| request(vm, args, Resume::Throw))
        .tag("AsyncGenerator");
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    NotStarted,
    Suspended,
    /// Running, awaiting, or answering requests after the end. A new request only has to be queued.
    Busy,
    Finished,
}

#[derive(Clone, Copy)]
struct Request {
    mode: Resume,
    value: Value,
    promise: Promise,
}

trace_fields!(Request { value, promise });

struct AsyncGenerator {
    body: Value,
    state: State,
    requests: VecDeque<Request>,
}

trace_fields!(AsyncGenerator { body, requests });

impl HostData for AsyncGenerator {
    const NAME: &'static str = "AsyncGenerator";
}

type Generator = Instance<AsyncGenerator>;

fn own(generator: Value) -> Generator {
    generator.downcast().expect("a body knows its generator")
}

fn new_generator(vm: &mut Vm, args: Args) -> JsResult {
    let prototype = vm.prototype_for(Some(args.object(0)), Proto::AsyncGenerator)?;
    let data = AsyncGenerator { body: args.get(1), state: State::NotStarted, requests: VecDeque::new() };
    Ok(vm.new_instance(Some(prototype), data).into())
}

fn request(vm: &mut Vm, args: Args, mode: Resume) -> JsResult {
    let (promise, value) = (promise::new_promise(vm), args.get(0));
    let generator = match vm.require::<AsyncGenerator>(args.this()) {
        Ok(generator) => generator,
        Err(thrown) => {
            promise::settle_with(vm, promise, Err(thrown));
            return Ok(promise.into());
        }
    };
    let data = generator.write(vm);
    data.requests.push_back(Request { mode, value, promise });
    match (std::mem::replace(&mut data.state, State::Busy), mode) {
        (State::Busy, _) => {}
        (State::Suspended, _) | (State::NotStarted, Resume::Next) => {
            // The body catches everything, unless there is no stack left to run it.
            if let Err(thrown) = vm.call(generator.body, Value::UNDEFINED, &[Value::int(mode as i32), value]) {
                let error = vm.catch(thrown);
                finish(vm, args.this(), Outcome::Rejected(error))?;
            }
        }
        _ => drain(vm, generator),
    }
    Ok(promise.into())
}

/// Settles the promise of the oldest request.
fn answer(vm: &mut Vm, generator: Generator, outcome: Outcome, done: bool) {
    let Some(Request { promise, .. }) = generator.write(vm).requests.pop_front() else { return };
    match outcome {
        Outcome::Fulfilled(value) => {
            let result = new_result(vm, value, done);
            promise::resolve(vm, promise, result);
        }
        Outcome::Rejected(reason) => promise::reject(vm, promise, reason),
    }
}

fn yield_value(vm: &mut Vm, args: Args) -> JsResult {
    let generator = own(args.get(0));
    answer(vm, generator, Outcome::Fulfilled(args.get(1)), false);
    if generator.requests.is_empty() {
        generator.write(vm).state = State::Suspended;
    }
    Ok((!generator.requests.is_empty()).into())
}

fn oldest_request(_: &mut Vm, args: Args) -> JsResult {
    let Request { mode, value, .. } = own(args.get(0)).requests[0];
    Ok(if args.flag(1) { value } else { Value::int(mode as i32) })
}

fn finish(vm: &mut Vm, generator: Value, outcome: Outcome) -> JsResult {
    answer(vm, own(generator), outcome, true);
    drain(vm, own(generator));
    Ok(Value::UNDEFINED)
}

/// Answers the requests to a generator whose body has ended or will never start.
fn drain(vm: &mut Vm, generator: Generator) {
    while let Some(&Request { mode, value, .. }) = generator.requests.front() {
        let outcome = match mode {
            Resume::Next => Outcome::Fulfilled(Value::UNDEFINED),
            Resume::Throw => Outcome::Rejected(value),
            Resume::Return => match promise::promised(vm, value) {
                Ok(awaited) => return finish_after(vm, generator, awaited),
                Err(thrown) => Outcome::Rejected(vm.catch(thrown)),
            },
        };
        answer(vm, generator, outcome, true);
    }
    generator.write(vm).state = State::Finished;
}

fn finish_after(vm: &mut Vm, generator: Generator, awaited: Promise) {
    let captures = [generator.into()];
    let handlers = [
        anonymous(vm, 1, |vm, args| finish(vm, args.capture(0), Outcome::Fulfilled(args.get(0))), &captures),
        anonymous(vm, 1, |vm, args| finish(vm, args.capture(0), Outcome::Rejected(args.get(0))), &captures),
    ];
    promise::then(vm, awaited, handlers, None);
}
