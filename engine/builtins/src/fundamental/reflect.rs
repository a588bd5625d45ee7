//! `Reflect`.

use gearbox_vm::{Args, JsResult, Key, Object, Value, Vm};

use super::descriptor::{describe_property, to_descriptor};
use super::object::{from_prototype, own_keys_where, to_prototype};
use super::require_constructor;

pub fn install(vm: &mut Vm) {
    vm.define_namespace("Reflect")
        .method("defineProperty", 3, define_property)
        .method("deleteProperty", 2, |vm, args| ask_about_key(vm, args, Object::delete))
        .method("apply", 3, apply)
        .method("construct", 2, construct)
        .method("get", 2, get)
        .method("getOwnPropertyDescriptor", 2, get_own_property_descriptor)
        .method("getPrototypeOf", 1, |vm, args| target(vm, args)?.get_prototype_of(vm).map(from_prototype))
        .method("has", 2, |vm, args| ask_about_key(vm, args, Object::has_property))
        .method("isExtensible", 1, |vm, args| target(vm, args)?.is_extensible(vm).map(Value::from))
        .method("ownKeys", 1, |vm, args| target(vm, args).and_then(|_| own_keys_where(vm, args.get(0), |_| true)))
        .method("preventExtensions", 1, |vm, args| target(vm, args)?.prevent_extensions(vm).map(Value::from))
        .method("set", 3, set)
        .method("setPrototypeOf", 2, set_prototype_of)
        .tag("Reflect");
}

fn target(vm: &mut Vm, args: Args) -> JsResult<Object> {
    vm.require_object(args.get(0))
}

fn target_and_key(vm: &mut Vm, args: Args) -> JsResult<(Object, Key)> {
    Ok((target(vm, args)?, vm.to_key(args.get(1))?))
}

/// The argument at `index`, or the target if there is none.
fn or_target(args: Args, index: usize) -> Value {
    args.values().get(index).copied().unwrap_or(args.get(0))
}

fn ask_about_key(vm: &mut Vm, args: Args, method: impl FnOnce(Object, &mut Vm, Key) -> JsResult<bool>) -> JsResult {
    let (object, key) = target_and_key(vm, args)?;
    method(object, vm, key).map(Value::from)
}

fn apply(vm: &mut Vm, args: Args) -> JsResult {
    let (function, arguments) = (vm.require_callable(args.get(0))?, vm.list_from_array_like(args.get(2))?);
    vm.call(function, args.get(1), &arguments)
}

fn construct(vm: &mut Vm, args: Args) -> JsResult {
    let (constructor, new_target) =
        (require_constructor(vm, args.get(0))?, require_constructor(vm, or_target(args, 2))?);
    let arguments = vm.list_from_array_like(args.get(1))?;
    vm.construct(constructor.into(), &arguments, Some(new_target)).map(Value::from)
}

fn define_property(vm: &mut Vm, args: Args) -> JsResult {
    ask_about_key(vm, args, |object, vm, key| {
        let descriptor = to_descriptor(vm, args.get(2))?;
        object.define_own_property(vm, key, descriptor)
    })
}

fn get(vm: &mut Vm, args: Args) -> JsResult {
    let (object, key) = target_and_key(vm, args)?;
    object.get_with_receiver(vm, key, or_target(args, 2))
}

fn set(vm: &mut Vm, args: Args) -> JsResult {
    ask_about_key(vm, args, |object, vm, key| object.set_with_receiver(vm, key, args.get(2), or_target(args, 3)))
}

fn get_own_property_descriptor(vm: &mut Vm, args: Args) -> JsResult {
    let (object, key) = target_and_key(vm, args)?;
    let property = object.get_own_property(vm, key)?;
    describe_property(vm, property)
}

fn set_prototype_of(vm: &mut Vm, args: Args) -> JsResult {
    let (object, prototype) = (target(vm, args)?, to_prototype(vm, args.get(1))?);
    object.set_prototype_of(vm, prototype).map(Value::from)
}
