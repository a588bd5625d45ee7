//! The `Object` constructor and its functions.

use gearbox_runtime::iteration::iterate;
use gearbox_runtime::{for_each_enumerable, key_array, listing_shape};
use gearbox_vm::{
    Args, Array, Attributes, Class, Dense, ElementKind, Field, Integrity, JsResult, Key, List, Object, Proto, Value, Vm,
};

use super::descriptor::{describe_property, to_descriptor};

pub fn install(vm: &mut Vm) {
    vm.define_constructor("Object", 1, construct, Proto::Object)
        .method("assign", 2, assign)
        .method("getOwnPropertyDescriptor", 2, get_own_property_descriptor)
        .method("getOwnPropertyDescriptors", 1, get_own_property_descriptors)
        .method("getOwnPropertyNames", 1, |vm, args| own_keys_where(vm, args.get(0), is_name))
        .method("getOwnPropertySymbols", 1, |vm, args| own_keys_where(vm, args.get(0), |key| key.as_symbol().is_some()))
        .method("hasOwn", 2, has_own)
        .method("is", 2, |vm, args| Ok(vm.same_value(args.get(0), args.get(1)).into()))
        .method("preventExtensions", 1, prevent_extensions)
        .method("seal", 1, |vm, args| lock(vm, args.get(0), Integrity::Sealed))
        .method("create", 2, create)
        .method("defineProperties", 2, |vm, args| define_properties(vm, args.get(0), args.get(1)))
        .method("defineProperty", 3, define_property)
        .method("freeze", 1, |vm, args| lock(vm, args.get(0), Integrity::Frozen))
        .method("getPrototypeOf", 1, |vm, args| prototype_of(vm, args.get(0)))
        .method("setPrototypeOf", 2, set_prototype_of)
        .method("isExtensible", 1, is_extensible)
        .method("isFrozen", 1, |vm, args| is_locked(vm, args.get(0), Attributes::CONFIGURABLE | Attributes::WRITABLE))
        .method("isSealed", 1, |vm, args| is_locked(vm, args.get(0), Attributes::CONFIGURABLE))
        .method("keys", 1, |vm, args| vm.to_object(args.get(0)).and_then(|object| keys(vm, object)).map(Value::from))
        .method("entries", 1, entries)
        .method("fromEntries", 1, from_entries)
        .method("groupBy", 2, group_by)
        .method("values", 1, |vm, args| map_enumerable(vm, args.get(0), |_, _, value| value));
}

fn construct(vm: &mut Vm, args: Args) -> JsResult {
    if args.new_target().is_some_and(|target| args.callee() != target.into()) {
        let prototype = vm.prototype_for(args.new_target(), Proto::Object)?;
        return Ok(vm.new_object_with(Some(prototype)).into());
    }
    Ok(if args.get(0).is_nullish() { vm.new_object() } else { vm.to_object(args.get(0))? }.into())
}

fn create(vm: &mut Vm, args: Args) -> JsResult {
    let prototype = to_prototype(vm, args.get(0))?;
    let object = vm.new_object_with(prototype).into();
    args.get(1).defined().map_or(Ok(object), |properties| define_properties(vm, object, properties))
}

/// An object, or `None` for `null`. Anything else is a TypeError.
pub fn to_prototype(vm: &mut Vm, value: Value) -> JsResult<Option<Object>> {
    if value.is_object() || value.is_null() {
        return Ok(value.as_object());
    }
    Err(vm.type_error(format!("Object prototype may only be an Object or null: {}", vm.describe(value))))
}

pub fn from_prototype(prototype: Option<Object>) -> Value {
    prototype.map_or(Value::NULL, Value::from)
}

pub fn prototype_of(vm: &mut Vm, value: Value) -> JsResult {
    vm.to_object(value)?.get_prototype_of(vm).map(from_prototype)
}

fn set_prototype_of(vm: &mut Vm, args: Args) -> JsResult {
    vm.to_object(args.get(0))?;
    let prototype = to_prototype(vm, args.get(1))?;
    change_prototype(vm, args.get(0), prototype)?;
    Ok(args.get(0))
}

/// Throws if an object refuses. Primitives stay as they are.
pub fn change_prototype(vm: &mut Vm, value: Value, prototype: Option<Object>) -> JsResult<()> {
    let Some(object) = value.as_object() else { return Ok(()) };
    let reason = match object.set_prototype_of(vm, prototype)? {
        true => return Ok(()),
        false if !object.shape().extensible => "it is not extensible",
        false if object.class().exotic.is_some() || object == vm.proto(Proto::Object) => "it refuses",
        false => "the chain would be a cycle",
    };
    Err(vm.type_error(format!("Cannot set the prototype of {}: {reason}", vm.describe(value))))
}

fn has_own(vm: &mut Vm, args: Args) -> JsResult {
    let (object, key) = (vm.to_object(args.get(0))?, vm.to_key(args.get(1))?);
    object.has_own(vm, key).map(Value::from)
}

fn define_property(vm: &mut Vm, args: Args) -> JsResult {
    let (object, key) = (vm.require_object(args.get(0))?, vm.to_key(args.get(1))?);
    let descriptor = to_descriptor(vm, args.get(2))?;
    object.define(vm, key, descriptor)?;
    Ok(object.into())
}

fn define_properties(vm: &mut Vm, target: Value, properties: Value) -> JsResult {
    let (object, properties) = (vm.require_object(target)?, vm.to_object(properties)?);
    let mut descriptors = List::new();
    for_each_enumerable(
        vm,
        properties,
        |_| true,
        |vm, key, value| {
            let descriptor = to_descriptor(vm, value)?;
            descriptors.push(vm, (key, descriptor));
            Ok(())
        },
    )?;
    descriptors.iter().try_for_each(|&(key, descriptor)| object.define(vm, key, descriptor))?;
    Ok(target)
}

fn get_own_property_descriptor(vm: &mut Vm, args: Args) -> JsResult {
    let (object, key) = (vm.to_object(args.get(0))?, vm.to_key(args.get(1))?);
    let property = object.get_own_property(vm, key)?;
    describe_property(vm, property)
}

fn get_own_property_descriptors(vm: &mut Vm, args: Args) -> JsResult {
    let (object, result) = (vm.to_object(args.get(0))?, vm.new_object());
    for &key in object.own_keys(vm)?.iter() {
        let property = object.get_own_property(vm, key)?;
        if let Some(descriptor) = describe_property(vm, property)?.defined() {
            result.create_data_property(vm, key, descriptor)?;
        }
    }
    Ok(result.into())
}

/// An array of the own keys of `value` that are `wanted`.
pub fn own_keys_where(vm: &mut Vm, value: Value, wanted: fn(Key) -> bool) -> JsResult {
    let object = vm.to_object(value)?;
    if let Some(names) = slot_names(vm, object).filter(|_| wanted(vm.names.length)) {
        return Ok(vm.new_array_of_kind(names.kind, names).into());
    }
    let mut keys = object.own_keys(vm)?;
    keys.retain(wanted);
    Ok(key_array(vm, &keys).into())
}

/// The key of each slot, if all of a plain object's properties are in slots, enumerable and not symbols.
#[inline]
fn slot_names<'a>(vm: &mut Vm, object: Object) -> Option<Dense<'a>> {
    let shape = listing_shape(object).filter(|shape| shape.class == Class::plain())?;
    shape.enumerable_keys(vm).object().dense().filter(|names| names.len() == shape.count as usize)
}

fn is_name(key: Key) -> bool {
    key.as_symbol().is_none()
}

fn keys(vm: &mut Vm, object: Object) -> JsResult<Array> {
    if let Some(names) = listing_shape(object).and_then(|shape| shape.enumerable_keys(vm).object().dense()) {
        return Ok(vm.new_array_of_kind(names.kind, names));
    }
    object.enumerable_names(vm).map(|names| key_array(vm, &names))
}

fn map_enumerable(vm: &mut Vm, source: Value, item: impl Fn(&mut Vm, Key, Value) -> Value) -> JsResult {
    let object = vm.to_object(source)?;
    let mut items = List::with_capacity(vm, object.shape().count as usize);
    for_each_enumerable(vm, object, is_name, |vm, key, value| {
        let item = item(vm, key, value);
        items.push(vm, item);
        Ok(())
    })?;
    Ok(vm.new_array(&items).into())
}

fn entries(vm: &mut Vm, args: Args) -> JsResult {
    let pair =
        |vm: &mut Vm, name, value| vm.new_array_of_kind(ElementKind::Any, Dense::of_values(&[name, value])).into();
    let object = vm.to_object(args.get(0))?;
    if let Some(names) = slot_names(vm, object) {
        let entry = |vm: &mut Vm, slot| pair(vm, names.get(slot).unwrap_or_default(), object.slot(slot as u32));
        return Ok(vm.new_array_from_fn(names.len(), entry).into());
    }
    map_enumerable(vm, object.into(), |vm, key, value| {
        let name = key.to_value(vm);
        pair(vm, name, value)
    })
}

fn from_entries(vm: &mut Vm, args: Args) -> JsResult {
    let object = vm.new_object();
    iterate(vm, args.get(0), |vm, entry| {
        let entry = vm.require_object(entry)?;
        let (key, value) = (entry.get(vm, 0u32)?, entry.get(vm, 1u32)?);
        let key = vm.to_key(key)?;
        object.create_data_property(vm, key, value)
    })?;
    Ok(object.into())
}

fn group_by(vm: &mut Vm, args: Args) -> JsResult {
    let (callback, groups, mut index) = (vm.require_callable(args.get(1))?, vm.new_object_with(None), 0u64);
    iterate(vm, args.get(0), |vm, item| {
        let key = vm.call(callback, Value::UNDEFINED, &[item, index.into()])?;
        let key = vm.to_key(key)?;
        index += 1;
        if let Some(group) = groups.get(vm, key)?.as_object().and_then(Object::as_array) {
            group.push(vm, item);
            return Ok(());
        }
        let group = vm.new_array(&[item]);
        groups.create_data_property(vm, key, group)
    })?;
    Ok(groups.into())
}

fn assign(vm: &mut Vm, args: Args) -> JsResult {
    let target = vm.to_object(args.get(0))?;
    for &source in args.rest(1).iter().filter(|source| !source.is_nullish()) {
        let source = vm.to_object(source)?;
        for_each_enumerable(vm, source, |_| true, |vm, key, value| vm.set_cached(target, key, value))?;
    }
    Ok(target.into())
}

fn is_extensible(vm: &mut Vm, args: Args) -> JsResult {
    args.get(0).as_object().map_or(Ok(false), |object| object.is_extensible(vm)).map(Value::from)
}

fn prevent_extensions(vm: &mut Vm, args: Args) -> JsResult {
    require_closed(vm, args.get(0), |vm, object| object.prevent_extensions(vm))
}

fn lock(vm: &mut Vm, value: Value, level: Integrity) -> JsResult {
    require_closed(vm, value, |vm, object| object.set_integrity(vm, level))
}

fn require_closed(vm: &mut Vm, value: Value, close: impl FnOnce(&mut Vm, Object) -> JsResult<bool>) -> JsResult {
    if value.as_object().map_or(Ok(true), |object| close(vm, object))? {
        return Ok(value);
    }
    Err(vm.type_error(format!("Cannot prevent extensions of {}", vm.describe(value))))
}

/// Whether `value` is closed, and none of its properties has any of the `forbidden` attributes.
fn is_locked(vm: &mut Vm, value: Value, forbidden: Attributes) -> JsResult {
    let Some(object) = value.as_object() else { return Ok(Value::TRUE) };
    if object.is_extensible(vm)? {
        return Ok(Value::FALSE);
    }
    if let Some(shape) = listing_shape(object).filter(|shape| shape.class == Class::plain()) {
        let is_open = |field: &Field| field.attributes.intersects(forbidden) && !field.key.is_private();
        return Ok((!shape.fields().iter().any(is_open)).into());
    }
    for &key in object.own_keys(vm)?.iter() {
        if object.get_own_property(vm, key)?.is_some_and(|property| property.attributes.intersects(forbidden)) {
            return Ok(Value::FALSE);
        }
    }
    Ok(Value::TRUE)
}
