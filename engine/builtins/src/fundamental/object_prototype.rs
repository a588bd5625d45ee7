//! `Object.prototype`.

use gearbox_vm::{
    Accessor, Args, Descriptor, IntoKey, JsResult, Key, Object, Property, Proto, StringBuilder, Unpacked, Value, Vm,
};

use super::is_array;
use super::object::{change_prototype, prototype_of};

pub fn install(vm: &mut Vm) {
    vm.define(vm.proto(Proto::Object))
        .method("__defineGetter__", 2, |vm, args| define_accessor(vm, args, |descriptor| &mut descriptor.get))
        .method("__defineSetter__", 2, |vm, args| define_accessor(vm, args, |descriptor| &mut descriptor.set))
        .method("hasOwnProperty", 1, has_own_property)
        .method("__lookupGetter__", 1, |vm, args| look_up_accessor(vm, args, |pair| pair.getter))
        .method("__lookupSetter__", 1, |vm, args| look_up_accessor(vm, args, |pair| pair.setter))
        .method("isPrototypeOf", 1, is_prototype_of)
        .method("propertyIsEnumerable", 1, property_is_enumerable)
        .method("toString", 0, |vm, args| object_to_string(vm, args.this()))
        .method("valueOf", 0, |vm, args| vm.to_object(args.this()).map(Value::from))
        .accessor("__proto__", |vm, args| prototype_of(vm, args.this()), Some(set_proto), None)
        .method("toLocaleString", 0, |vm, args| vm.invoke(args.this(), vm.names.to_string, &[]));
}

fn has_own_property(vm: &mut Vm, args: Args) -> JsResult {
    let key = vm.to_key(args.get(0))?;
    vm.to_object(args.this())?.has_own(vm, key).map(Value::from)
}

fn property_is_enumerable(vm: &mut Vm, args: Args) -> JsResult {
    let key = vm.to_key(args.get(0))?;
    Ok(vm.to_object(args.this())?.get_own_property(vm, key)?.is_some_and(Property::is_enumerable).into())
}

fn is_prototype_of(vm: &mut Vm, args: Args) -> JsResult {
    let Some(object) = args.get(0).as_object() else { return Ok(Value::FALSE) };
    let prototype = vm.to_object(args.this())?;
    object.inherits_from(vm, prototype).map(Value::from)
}

/// What `Object.prototype.toString` makes of `value`.
pub fn object_to_string(vm: &mut Vm, value: Value) -> JsResult {
    if value.is_nullish() {
        return Ok(vm.atom(if value.is_null() { "[object Null]" } else { "[object Undefined]" }).into());
    }
    let object = vm.to_object(value)?;
    let default = if is_array(vm, object.into())? { vm.names.array_tag } else { default_tag(vm, object) };
    let Some(tag) = object.get(vm, vm.symbols.to_string_tag)?.as_string() else { return Ok(default.to_value(vm)) };
    let mut text = StringBuilder::with_capacity(tag.len() + "[object ]".len());
    text.push_str("[object ");
    text.push_string(vm, tag);
    text.push_str("]");
    text.finish(vm).map(Value::from)
}

fn default_tag(vm: &mut Vm, object: Object) -> Key {
    let tag = match (object.wrapped_primitive().map(Value::unpack), object.class().name) {
        _ if object.is_callable() => "[object Function]",
        (Some(Unpacked::Boolean(_)), _) => "[object Boolean]",
        (Some(Unpacked::Number(_)), _) => "[object Number]",
        (Some(Unpacked::String(_)), _) => "[object String]",
        (_, "Arguments") => "[object Arguments]",
        (_, "Error") => "[object Error]",
        (_, "Date") => "[object Date]",
        (_, "RegExp") => "[object RegExp]",
        _ => return vm.names.object_tag,
    };
    tag.into_key(vm)
}

fn set_proto(vm: &mut Vm, args: Args) -> JsResult {
    vm.to_object(args.this())?;
    if args.get(0).is_object() || args.get(0).is_null() {
        change_prototype(vm, args.this(), args.get(0).as_object())?;
    }
    Ok(Value::UNDEFINED)
}

fn define_accessor(vm: &mut Vm, args: Args, half: fn(&mut Descriptor) -> &mut Option<Value>) -> JsResult {
    let object = vm.to_object(args.this())?;
    let mut descriptor = Descriptor { enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    *half(&mut descriptor) = Some(vm.require_callable(args.get(1))?);
    let key = vm.to_key(args.get(0))?;
    object.define(vm, key, descriptor)?;
    Ok(Value::UNDEFINED)
}

fn look_up_accessor(vm: &mut Vm, args: Args, half: fn(&Accessor) -> Value) -> JsResult {
    let (mut next, key) = (Some(vm.to_object(args.this())?), vm.to_key(args.get(0))?);
    while let Some(object) = next {
        if let Some(property) = object.get_own_property(vm, key)? {
            return Ok(property.accessors().map(|pair| half(&pair)).unwrap_or_default());
        }
        next = object.get_prototype_of(vm)?;
    }
    Ok(Value::UNDEFINED)
}
