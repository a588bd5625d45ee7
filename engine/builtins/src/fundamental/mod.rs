//! Objects, functions, errors, symbols, numbers, reflection and promises.

mod bigint;
mod combinators;
mod descriptor;
mod disposable;
mod error;
mod exact_sum;
mod function;
mod global;
mod math;
mod number;
mod number_text;
mod object;
mod object_prototype;
mod primitives;
mod promise;
mod proxy;
mod reflect;
mod uri;

pub use function::throw_type_error;
use gearbox_vm::{Args, JsResult, Object, Proto, Value, Vm};
pub use object_prototype::object_to_string;
pub use primitives::describe_symbol;
pub use proxy::{Proxy, is_array};

pub(crate) fn install(vm: &mut Vm) {
    object::install(vm);
    object_prototype::install(vm);
    function::install(vm);
    global::install(vm);
    uri::install(vm);
    error::install(vm);
    primitives::install(vm);
    number::install(vm);
    bigint::install(vm);
    math::install(vm);
    reflect::install(vm);
    proxy::install(vm);
    promise::install(vm);
    disposable::install(vm);
}

/// The constructor that `object` wants its derived objects made with, or `None` for the default one.
pub fn species_constructor(vm: &mut Vm, object: Object) -> JsResult<Option<Value>> {
    let Some(constructor) = object.get(vm, vm.names.constructor)?.defined() else { return Ok(None) };
    let species = vm.require_object(constructor)?.get(vm, vm.symbols.species)?;
    if species.is_nullish() { Ok(None) } else { require_constructor(vm, species).map(|_| Some(species)) }
}

/// `value` as an object, or a TypeError if `new` does not accept it.
pub fn require_constructor(vm: &mut Vm, value: Value) -> JsResult<Object> {
    let constructor = value.as_object().filter(|object| object.is_constructor());
    constructor.ok_or_else(|| vm.type_error(format!("{} is not a constructor", vm.describe(value))))
}

/// The prototype for the object that a constructor makes, or a TypeError if it was called without `new`.
pub fn prototype_for_new(vm: &mut Vm, args: Args, fallback: Proto) -> JsResult<Object> {
    require_new(vm, args)?;
    vm.prototype_for(args.new_target(), fallback)
}

/// `new.target`, or a TypeError in a call without `new`.
pub fn require_new(vm: &mut Vm, args: Args) -> JsResult<Object> {
    let name = args.native().name;
    args.new_target().ok_or_else(|| vm.type_error(format!("Constructor {} requires 'new'", name.to_rust_string())))
}
