//! Runs JavaScript inside a Rust program.
//!
//! ```
//! use gearbox::embed::{Event, Runtime, Value};
//!
//! let mut js = Runtime::new()?;
//! let events = js.events();
//! js.define_function("half", |_, args| Ok((args[0].number()? / 2.0).into()))?;
//! let sum = js.evaluate("(n) => { let sum = 0; while (n > 0) sum += half(n--); return sum; }")?;
//! assert_eq!(js.call(&sum, &[1000.into()])?, Value::Number(250250.0));
//! for (time, event) in events.try_iter() {
//!     if let Event::Compilation { function, tier, .. } = event { println!("{time:?}: {tier} compiled {function}") }
//! }
//! # Ok::<(), gearbox::embed::Error>(())
//! ```
//!
//! A [`Value`] is either a copy or a [`Handle`] that keeps its object alive, so nothing here can outlive what it refers
//! to. The engine's own pointers never cross this boundary.

mod error;
mod function;
mod value;

use std::rc::Rc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use gearbox_bytecode::Source;
use gearbox_runtime::promise::{Outcome, PromiseData};
use gearbox_vm::{Engine, JsResult, List, Vm};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use error::Error;
pub use function::Arguments;
pub use gearbox_vm::Event;
pub use value::{Handle, Value};

use crate::engine::Setup;

/// An engine with the standard library, and without the shell's globals. It stays on the thread that made it.
///
/// Promise jobs run before each method returns, and a rejection that is left unhandled is that method's error.
/// A host function is lent the runtime that calls it; there, jobs wait until the outermost call ends.
pub struct Runtime<'a>(Access<'a>);

enum Access<'a> {
    Owned(Engine),
    Lent(&'a mut Vm),
}

impl Runtime<'static> {
    /// With every tier and the default options.
    pub fn new() -> Result<Self, Error> {
        Runtime::with_setup(&Setup::new(None, &[])?)
    }

    /// With a choice of tiers and options.
    pub fn with_setup(setup: &Setup) -> Result<Self, Error> {
        Ok(Runtime(Access::Owned(setup.start()?)))
    }
}

impl Runtime<'_> {
    fn enter<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> T {
        match &mut self.0 {
            Access::Owned(engine) => engine.enter(work),
            Access::Lent(vm) => work(vm),
        }
    }

    fn run(&mut self, work: impl FnOnce(&mut Vm) -> JsResult) -> Result<Value, Error> {
        let is_outermost = matches!(self.0, Access::Owned(_));
        self.enter(|vm| {
            let result = work(vm).map(|value| Value::export(vm, value)).map_err(|throw| Error::caught(vm, throw));
            let jobs = if is_outermost { finish_jobs(vm) } else { Ok(()) };
            result.and_then(|value| jobs.map(|()| value))
        })
    }

    /// Runs a script in the global scope, and gives the value of its last statement.
    pub fn evaluate(&mut self, code: &str) -> Result<Value, Error> {
        self.evaluate_named("<script>", code)
    }

    /// [`Runtime::evaluate`], with a name for errors and stack traces. `import()` is relative to it.
    pub fn evaluate_named(&mut self, name: &str, code: &str) -> Result<Value, Error> {
        self.run(|vm| gearbox_runtime::run_script(vm, Source::new(name, code)))
    }

    /// `function(...arguments)`
    pub fn call(&mut self, function: &Value, arguments: &[Value]) -> Result<Value, Error> {
        self.run(|vm| {
            let (function, arguments) = (function.import(vm)?, import_all(vm, arguments)?);
            vm.call(function, gearbox_vm::Value::UNDEFINED, &arguments)
        })
    }

    /// `object[name](...arguments)`
    pub fn call_method(&mut self, object: &Value, name: &str, arguments: &[Value]) -> Result<Value, Error> {
        self.run(|vm| {
            let (object, arguments) = (object.import(vm)?, import_all(vm, arguments)?);
            vm.invoke(object, name, &arguments)
        })
    }

    /// The global object.
    pub fn global(&mut self) -> Value {
        self.enter(|vm| Value::export(vm, vm.global().into()))
    }

    /// `object[key]`
    pub fn get(&mut self, object: &Value, key: impl Into<Value>) -> Result<Value, Error> {
        let key = key.into();
        self.run(|vm| {
            let (object, key) = (object.import(vm)?, key.import(vm)?);
            vm.to_key(key).and_then(|key| vm.get(object, key))
        })
    }

    /// `object[key] = value`, as in strict code.
    pub fn set(&mut self, object: &Value, key: impl Into<Value>, value: impl Into<Value>) -> Result<(), Error> {
        let (key, value) = (key.into(), value.into());
        let assign = |vm: &mut Vm| {
            let (object, key, value) = (object.import(vm)?, key.import(vm)?, value.import(vm)?);
            vm.to_key(key).and_then(|key| vm.set(object, key, value, true)).map(|()| gearbox_vm::Value::UNDEFINED)
        };
        self.run(assign).map(drop)
    }

    /// A JavaScript function that runs `body`. An error that it returns is thrown, and so is a panic.
    pub fn function<F>(&mut self, name: &str, body: F) -> Value
    where
        F: Fn(&mut Runtime<'_>, &Arguments) -> Result<Value, Error> + 'static,
    {
        self.enter(|vm| {
            let function = function::new_function(vm, name, Rc::new(body));
            Value::export(vm, function)
        })
    }

    /// Makes a [`Runtime::function`] a global variable.
    pub fn define_function<F>(&mut self, name: &str, body: F) -> Result<(), Error>
    where
        F: Fn(&mut Runtime<'_>, &Arguments) -> Result<Value, Error> + 'static,
    {
        let (global, function) = (self.global(), self.function(name, body));
        self.set(&global, name, function)
    }

    /// The value of a fulfilled promise, the reason of a rejected one as an error, or `None` while it is pending.
    /// Any other value is its own result.
    pub fn settled(&mut self, promise: &Value) -> Result<Option<Value>, Error> {
        self.enter(|vm| {
            let value = promise.import(vm).map_err(|throw| Error::caught(vm, throw))?;
            match value.downcast::<PromiseData>().map_or(Some(Outcome::Fulfilled(value)), |promise| promise.outcome()) {
                Some(Outcome::Rejected(reason)) => Err(Error::rejected(vm, reason)),
                outcome => Ok(outcome.map(|outcome| Value::export(vm, outcome.value()))),
            }
        })
    }

    /// Copies Rust data into JavaScript, by way of JSON.
    pub fn encode(&mut self, data: &impl Serialize) -> Result<Value, Error> {
        let text = serde_json::to_string(data).map_err(|error| error.to_string())?;
        self.call_json("parse", text.into())
    }

    /// Copies JavaScript data into Rust, by way of JSON.
    pub fn decode<T: DeserializeOwned>(&mut self, value: &Value) -> Result<T, Error> {
        let text = self.call_json("stringify", value.clone())?;
        Ok(serde_json::from_str(text.text().unwrap_or("null")).map_err(|error| error.to_string())?)
    }

    fn call_json(&mut self, method: &str, argument: Value) -> Result<Value, Error> {
        let global = self.global();
        let json = self.get(&global, "JSON")?;
        self.call_method(&json, method, &[argument])
    }

    /// Every event from now on, with the time since the engine started. They queue up until they are read.
    pub fn events(&mut self) -> Receiver<(Duration, Event)> {
        let (sender, receiver) = channel();
        self.enter(|vm| vm.listen(move |time, event| drop(sender.send((time, event.clone())))));
        receiver
    }
}

fn import_all(vm: &mut Vm, values: &[Value]) -> JsResult<List<gearbox_vm::Value>> {
    let mut imported = List::with_capacity(vm, values.len());
    for value in values {
        let value = value.import(vm)?;
        imported.push(vm, value);
    }
    Ok(imported)
}

/// Runs the jobs, and gives the first rejection that nothing has handled.
fn finish_jobs(vm: &mut Vm) -> Result<(), Error> {
    gearbox_runtime::run_jobs(vm).map_err(|throw| Error::caught(vm, throw))?;
    let Some(reason) = gearbox_runtime::take_unhandled_rejection(vm) else { return Ok(()) };
    while gearbox_runtime::take_unhandled_rejection(vm).is_some() {}
    Err(Error::rejected(vm, reason))
}
