//! Builtins that are written in JavaScript, so that every tier can inline them and the callbacks that they call.

use gearbox_frontend::library_functions;
use gearbox_vm::{Context, Gc, Object, Value, Vm};

/// The functions of one file. The file is parsed when one of them is first called.
///
/// ```text
/// function array$forEach(callback, thisArg = undefined) {
///   const object = $ToObject(this), length = lengthOf(object);
///   for (let i = 0; i < length; i++) if (i in object) $call(callback, thisArg, object[i], i, object);
/// }
/// ```
///
/// - The file is strict and has nothing but function declarations, each with its whole heading at the start of a line.
///   None is a constructor. A function's `name` is what follows the last `$`, and its `length` is as usual.
/// - The functions can call each other, and use the constants given to [`Library::new`]. Any other free name is a
///   global that programs can replace, so use none.
/// - Special forms: `$call(f, thisArg, ...args)`, `$define(object, key, value)`, `$ToNumber(x)`, `$ToNumeric(x)`,
///   `$ToString(x)`, `$Symbol.iterator` and the like, a `Predicate` such as `$Callable(x)` or `$Object(x)`, and a
///   `RuntimeFn` such as `$ToObject(x)` or `$ThrowTypeError(message)`.
pub struct Library {
    context: Gc<Context>,
    /// The name of each slot.
    names: Vec<&'static str>,
}

impl Library {
    /// A constant may be a native function, or a private name that the file then writes as `object.#name`.
    pub fn new(vm: &mut Vm, file_name: &str, text: &'static str, constants: &[(&'static str, Value)]) -> Library {
        let mut names: Vec<_> = constants.iter().map(|&(name, _)| name).collect();
        let functions = library_functions(file_name, text, &names);
        let context = vm.new_context(Value::UNDEFINED, (names.len() + functions.len()) as u32, 0);
        constants.iter().enumerate().for_each(|(slot, &(_, value))| context.set_slot(vm, slot, value));
        for function in functions {
            let closure = vm.instantiate(function.template, context.into());
            context.set_slot(vm, names.len(), closure.into());
            names.push(function.declared_name);
        }
        Library { context, names }
    }

    /// The function that is declared under this name.
    pub fn get(&self, declared_name: &str) -> Value {
        let slot = self.names.iter().position(|&name| name == declared_name).expect("the file declares the function");
        self.context.slots()[slot]
    }

    /// Makes each function that is declared as `prefix$name` the method `name` of `object`.
    pub fn define(&self, vm: &mut Vm, prefix: &str, object: Object) {
        for (name, &function) in self.names.iter().zip(self.context.slots()) {
            if let Some(key) = name.strip_prefix(prefix).and_then(|rest| rest.strip_prefix('$')) {
                vm.define(object).value(key, function);
            }
        }
    }
}
