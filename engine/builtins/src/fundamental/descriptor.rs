//! Converts between property descriptors and the objects that programs describe them with.

use gearbox_vm::{Attributes, Descriptor, Gc, JsResult, Key, Object, Property, Shape, Value, Vm, trace_fields};

/// Reads a descriptor from an object such as `{ value: 1, writable: true }`.
pub fn to_descriptor(vm: &mut Vm, value: Value) -> JsResult<Descriptor> {
    let Some(object) = value.as_object() else {
        return Err(vm.type_error(format!("Property description must be an object: {}", vm.describe(value))));
    };
    let descriptor = Descriptor {
        enumerable: field(vm, object, vm.names.enumerable)?.map(Value::is_truthy),
        configurable: field(vm, object, vm.names.configurable)?.map(Value::is_truthy),
        value: field(vm, object, vm.names.value)?,
        writable: field(vm, object, vm.names.writable)?.map(Value::is_truthy),
        get: function_field(vm, object, vm.names.get)?,
        set: function_field(vm, object, vm.names.set)?,
    };
    if descriptor.is_accessor() && descriptor.is_data() {
        return Err(vm.type_error("A property cannot both have accessors and be writable or have a value"));
    }
    Ok(descriptor)
}

fn field(vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Value>> {
    object.has_property(vm, key)?.then(|| object.get(vm, key)).transpose()
}

fn function_field(vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Value>> {
    let function = field(vm, object, key)?;
    function.and_then(Value::defined).map(|function| vm.require_callable(function)).transpose()?;
    Ok(function)
}

/// An object with the fields that `descriptor` has.
pub fn from_descriptor(vm: &mut Vm, descriptor: Descriptor) -> JsResult {
    let object = vm.new_object();
    for (key, value) in [
        (vm.names.value, descriptor.value),
        (vm.names.writable, descriptor.writable.map(Value::from)),
        (vm.names.get, descriptor.get),
        (vm.names.set, descriptor.set),
        (vm.names.enumerable, descriptor.enumerable.map(Value::from)),
        (vm.names.configurable, descriptor.configurable.map(Value::from)),
    ] {
        value.map(|value| object.create_data_property(vm, key, value)).transpose()?;
    }
    Ok(object.into())
}

/// The descriptor object of a property, or `undefined`.
#[inline]
pub fn describe_property(vm: &mut Vm, property: Option<Property>) -> JsResult {
    let Some(property) = property else { return Ok(Value::UNDEFINED) };
    let Some(value) = property.value() else { return from_descriptor(vm, property.into()) };
    let shape = vm.state::<DataShape>().0.unwrap_or_else(|| {
        let shape = vm.literal_shape(&[vm.names.value, vm.names.writable, vm.names.enumerable, vm.names.configurable]);
        *vm.state::<DataShape>().0.insert(shape)
    });
    let has = |attribute| Value::from(property.attributes.contains(attribute));
    let fields = [value, has(Attributes::WRITABLE), has(Attributes::ENUMERABLE), has(Attributes::CONFIGURABLE)];
    Ok(vm.new_literal(shape, &fields).into())
}

/// The shape of a data property's descriptor.
#[derive(Default)]
struct DataShape(Option<Gc<Shape>>);

trace_fields!(DataShape { 0 });
