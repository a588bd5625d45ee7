//! Walks an object's own enumerable properties, as spreading and `Object.assign` do.

use gearbox_vm::{Array, Attributes, Gc, JsResult, Key, Object, Shape, Value, Vm};

/// The object's shape, if that alone lists all of its enumerable properties. They are then data properties.
pub fn listing_shape(object: Object) -> Option<Gc<Shape>> {
    Some(object.shape()).filter(|shape| !shape.is_dictionary() && !object.may_have_elements())
}

/// Visits the own enumerable properties whose keys are `wanted`, with their values. `visit` may change the object.
#[inline]
pub fn for_each_enumerable(
    vm: &mut Vm,
    object: Object,
    wanted: impl Fn(Key) -> bool,
    mut visit: impl FnMut(&mut Vm, Key, Value) -> JsResult<()>,
) -> JsResult<()> {
    let read = |vm: &mut Vm, key| match object.get_own_property(vm, key)?.filter(|own| own.is_enumerable()) {
        Some(own) if object.class().exotic.is_none() => own.read(vm, object.into()).map(Some),
        Some(_) => object.get(vm, key).map(Some),
        None => Ok(None),
    };
    // Symbols come last, which is not the order of a shape's fields. A function may not have its fields yet.
    let listed = listing_shape(object).filter(|_| !object.is_callable()).map(|shape| (shape, shape.fields()));
    match listed.filter(|(_, fields)| fields.iter().all(|field| field.key.as_symbol().is_none())) {
        Some((shape, fields)) => fields.iter().filter(|field| wanted(field.key)).try_for_each(|field| {
            let value = match object.shape() == shape {
                true => field.attributes.contains(Attributes::ENUMERABLE).then(|| object.slot(field.slot)),
                false => read(vm, field.key)?,
            };
            value.map_or(Ok(()), |value| visit(vm, field.key, value))
        }),
        None => (object.own_keys(vm)?.iter().filter(|&&key| wanted(key)))
            .try_for_each(|&key| read(vm, key)?.map_or(Ok(()), |value| visit(vm, key, value))),
    }
}

/// The keys as programs see them.
pub fn key_array(vm: &mut Vm, keys: &[Key]) -> Array {
    vm.new_array_from_fn(keys.len(), |vm, index| keys[index].to_value(vm))
}
