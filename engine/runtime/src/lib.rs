//! What JavaScript syntax needs at run time: the Rust side of every [`RuntimeFn`] but `NewRegExp`, the objects that
//! only syntax can make, and the ways to run source text.
//!
//! The standard library builds on three parts of it: [`promise`], [`iteration`], and [`Library`] for builtins that are
//! written in JavaScript.

#![forbid(unsafe_code)]

mod arguments;
mod async_generators;
mod async_iteration;
mod bindings;
mod calls;
mod classes;
mod disposal;
mod enumeration;
mod eval;
mod for_in;
mod generators;
pub mod iteration;
mod jobs;
mod library;
mod literals;
mod modules;
mod operators;
pub mod promise;
mod recent;

use gearbox_bytecode::RuntimeFn;
use gearbox_vm::{Args, Array, NativeFn, Object, Value, Vm};

pub use async_iteration::async_from_sync;
pub use disposal::{dispose_method, new_suppressed_error};
pub use enumeration::{for_each_enumerable, key_array, listing_shape};
pub use eval::{dynamic_function, indirect_eval, run_script};
pub use for_in::for_in_keys;
pub use jobs::{enqueue_job, run_jobs, take_unhandled_rejection};
pub use library::Library;
pub use literals::copy_properties;
pub use modules::{Found, is_module_loaded, require_module, run_module, set_json_parser, set_module_finder};

/// Registers the runtime functions, fills in the prototypes of generators and async iterators, and defines the globals
/// `eval` and `Function`. Call it before the standard library, which adds the methods of `Function.prototype`.
pub fn install(vm: &mut Vm) {
    for install in [
        arguments::install,
        async_generators::install,
        async_iteration::install,
        bindings::install,
        calls::install,
        classes::install,
        disposal::install,
        eval::install,
        for_in::install,
        generators::install,
        literals::install,
        modules::install,
        operators::install,
        promise::install,
    ] {
        install(vm);
    }
}

/// A function without a name, which reads `captures` through its [`Args`].
pub fn anonymous(vm: &mut Vm, length: u32, function: NativeFn, captures: &[Value]) -> Value {
    vm.new_native(vm.empty_string(), length, function, captures).into()
}

fn register(vm: &mut Vm, functions: &[(RuntimeFn, NativeFn)]) {
    functions.iter().for_each(|&(id, function)| vm.register_runtime_fn(id, function));
}

/// The arguments of a runtime function whose types the frontend guarantees.
trait Trusted {
    fn object(self, index: usize) -> Object;
    fn array(self, index: usize) -> Array;
    fn flag(self, index: usize) -> bool;
}

impl Trusted for Args {
    fn object(self, index: usize) -> Object {
        self.get(index).as_object().expect("the frontend passes an object")
    }

    fn array(self, index: usize) -> Array {
        self.object(index).as_array().expect("the frontend passes an array")
    }

    fn flag(self, index: usize) -> bool {
        self.get(index) == Value::TRUE
    }
}

/// The elements of a constant array.
fn elements_of(constant: Array) -> impl Iterator<Item = Value> {
    constant.object().dense().expect("a constant array is dense").iter()
}
