//! The iterators that are made from others. Each acts as a generator would, whose body is a Rust function.

use std::collections::VecDeque;

use gearbox_runtime::iteration::{Iter, NativeIterator, close, close_after, define_iterator, new_result};
use gearbox_vm::{Args, HostData, Instance, JsResult, Proto, Value, Vm, trace_fields};

/// Gives a helper's next value, or `None` at the end.
pub type Step = fn(&mut Vm, Instance<Helper>) -> JsResult<Option<Value>>;

#[derive(Clone, Copy, PartialEq)]
enum State {
    New,
    Suspended,
    Running,
    Done,
}

/// What the last three fields mean is up to `step`.
pub struct Helper {
    state: State,
    step: Step,
    /// The iterators that `return` closes, last first. One that has ended or failed is `None`.
    pub sources: Vec<Option<Iter>>,
    pub argument: Value,
    pub count: u64,
    pub values: VecDeque<Value>,
}

trace_fields!(Helper { sources, argument, values });

impl HostData for Helper {
    const NAME: &'static str = "Iterator Helper";
}

pub fn install(vm: &mut Vm) {
    define_iterator::<Helper>(vm, Proto::IteratorHelper).method("return", 0, finish);
}

pub fn new_helper(vm: &mut Vm, source: Option<Iter>, argument: Value, count: u64, step: Step) -> Instance<Helper> {
    let sources = source.map(Some).into_iter().collect();
    let helper = Helper { state: State::New, step, sources, argument, count, values: VecDeque::new() };
    vm.new_instance(Some(vm.proto(Proto::IteratorHelper)), helper)
}

/// Closes all sources that are open. The result is the first failure, starting with `outcome`.
pub fn close_sources(vm: &mut Vm, helper: Instance<Helper>, mut outcome: JsResult<()>) -> JsResult<()> {
    while let Some(source) = helper.write(vm).sources.pop() {
        outcome = match (source, outcome) {
            (Some(source), Ok(())) => close(vm, source.object),
            (Some(source), Err(thrown)) => Err(close_after(vm, source.object, thrown)),
            (None, outcome) => outcome,
        };
    }
    outcome
}

fn resume(
    vm: &mut Vm,
    this: Value,
    step: impl FnOnce(&mut Vm, Instance<Helper>, State) -> JsResult<Option<Value>>,
) -> JsResult<Option<Value>> {
    let helper = vm.require::<Helper>(this)?;
    match helper.state {
        State::Running => Err(vm.type_error("The iterator helper is already running")),
        State::Done => Ok(None),
        before => {
            helper.write(vm).state = State::Running;
            let outcome = step(vm, helper, before);
            helper.write(vm).state = if matches!(outcome, Ok(Some(_))) { State::Suspended } else { State::Done };
            outcome
        }
    }
}

impl NativeIterator for Helper {
    #[inline]
    fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
        resume(vm, this, |vm, helper, _| (helper.step)(vm, helper))
    }
}

fn finish(vm: &mut Vm, args: Args) -> JsResult {
    resume(vm, args.this(), |vm, helper, before| {
        // A generator that never started does not run in order to end.
        if before == State::New {
            helper.write(vm).state = State::Done;
        }
        close_sources(vm, helper, Ok(())).map(|()| None)
    })?;
    Ok(new_result(vm, Value::UNDEFINED, true))
}
