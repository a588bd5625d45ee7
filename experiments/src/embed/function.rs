//! Functions that the host writes in Rust.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use gearbox_vm::{Args, HostData, JsResult, Vm, trace_fields};

use super::{Access, Error, Runtime, Value};

/// What a host function was called with. An index past the end gives [`Value::Undefined`], as in JavaScript.
#[derive(Debug)]
pub struct Arguments {
    /// The call's `this`.
    pub this: Value,
    /// The arguments that were passed.
    pub values: Vec<Value>,
}

impl std::ops::Index<usize> for Arguments {
    type Output = Value;

    fn index(&self, index: usize) -> &Value {
        self.values.get(index).unwrap_or(&Value::Undefined)
    }
}

type Body = Rc<dyn Fn(&mut Runtime<'_>, &Arguments) -> Result<Value, Error>>;

/// Dropped when the function dies.
struct HostFunction(Body);

trace_fields!(HostFunction {});

impl HostData for HostFunction {
    const NAME: &'static str = "Host function";
}

pub(super) fn new_function(vm: &mut Vm, name: &str, body: Body) -> gearbox_vm::Value {
    let (name, body) = (vm.atom(name), vm.new_instance(None, HostFunction(body)));
    vm.new_native(name, 0, call, &[body.into()]).into()
}

fn call(vm: &mut Vm, args: Args) -> JsResult {
    let body = vm.require::<HostFunction>(args.capture(0))?.0.clone();
    let values = args.values().iter().map(|&value| Value::export(vm, value)).collect();
    let arguments = Arguments { this: Value::export(vm, args.this()), values };
    // Rust cannot unwind through the frames of compiled code.
    let result = catch_unwind(AssertUnwindSafe(|| body(&mut Runtime(Access::Lent(vm)), &arguments)));
    let result = result
        .unwrap_or_else(|_| Err(format!("The host function {} panicked", vm.function_name(args.callee())).into()));
    result.map_err(|error| error.throw(vm))?.import(vm)
}
