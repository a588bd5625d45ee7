//! An optional argument that holds named options.

use gearbox_vm::{JsResult, Object, Units, Value, Vm};

#[derive(Clone, Copy)]
pub struct Options(Option<Object>);

impl Options {
    /// A TypeError unless `argument` is an object or `undefined`.
    pub fn new(vm: &mut Vm, argument: Value) -> JsResult<Options> {
        argument.defined().map(|options| vm.require_object(options)).transpose().map(Options)
    }

    pub fn get(self, vm: &mut Vm, name: &str) -> JsResult {
        self.0.map_or(Ok(Value::UNDEFINED), |options| options.get(vm, name))
    }

    /// The meaning of the option `name`, as [`choose`] finds it.
    pub fn choice<T: Copy>(self, vm: &mut Vm, name: &str, choices: &[(&str, T)]) -> JsResult<T> {
        let value = self.get(vm, name)?;
        choose(vm, name, value, choices)
    }
}

/// The meaning of a value that must be one of a few strings. The first is the default.
pub fn choose<T: Copy>(vm: &mut Vm, name: &str, value: Value, choices: &[(&str, T)]) -> JsResult<T> {
    let text = value.as_string().map(|string| string.units(vm));
    let chosen =
        choices.iter().find(|(choice, _)| value.is_undefined() || text == Some(Units::Latin1(choice.as_bytes())));
    chosen.map(|&(_, meaning)| meaning).ok_or_else(|| {
        let known: Vec<_> = choices.iter().map(|(choice, _)| format!("{choice:?}")).collect();
        vm.type_error(format!("{name} must be one of {}, not {}", known.join(", "), vm.describe(value)))
    })
}
