//! Operators and errors that have no instruction.

use gearbox_bytecode::RuntimeFn;
use gearbox_vm::{Args, ErrorKind, JsResult, Vm};

use crate::{Trusted, register};

pub(crate) fn install(vm: &mut Vm) {
    register(
        vm,
        &[
            (RuntimeFn::ThrowTypeError, |vm, args| {
                new_error(vm, args, ErrorKind::Type).and_then(|error| Err(vm.throw(error)))
            }),
            (RuntimeFn::NewTypeError, |vm, args| new_error(vm, args, ErrorKind::Type)),
            (RuntimeFn::NewReferenceError, |vm, args| new_error(vm, args, ErrorKind::Reference)),
            (RuntimeFn::ToObject, |vm, args| Ok(vm.to_object(args.get(0))?.into())),
            (RuntimeFn::ToPropertyKey, to_property_key),
            (RuntimeFn::HasProperty, has_property),
            (RuntimeFn::DeleteProperty, delete_property),
        ],
    );
}

fn new_error(vm: &mut Vm, args: Args, kind: ErrorKind) -> JsResult {
    let message = vm.to_string(args.get(0))?.to_rust_string();
    Ok(vm.new_error(kind, &message).into())
}

fn to_property_key(vm: &mut Vm, args: Args) -> JsResult {
    if args.count() > 1 && args.get(1).is_nullish() {
        return Err(vm.type_error(format!("Cannot read properties of {}", vm.describe(args.get(1)))));
    }
    Ok(vm.to_key(args.get(0))?.to_value(vm))
}

fn has_property(vm: &mut Vm, args: Args) -> JsResult {
    let Some(object) = args.get(1).as_object() else {
        let (key, subject) = (vm.describe(args.get(0)), vm.describe(args.get(1)));
        return Err(vm.type_error(format!("Cannot use 'in' operator to search for {key} in {subject}")));
    };
    let key = vm.to_key(args.get(0))?;
    Ok(object.has_property(vm, key)?.into())
}

fn delete_property(vm: &mut Vm, args: Args) -> JsResult {
    let (object, key) = (vm.to_object(args.get(0))?, vm.to_key(args.get(1))?);
    Ok(if args.flag(2) { object.delete_or_throw(vm, key).map(|()| true) } else { object.delete(vm, key) }?.into())
}
