//! The keys that `for`-`in` visits.

use gearbox_bytecode::RuntimeFn;
use gearbox_vm::{Args, Array, Class, JsResult, Key, List, Object, Value, Vm};
use rustc_hash::FxHashSet;

use crate::register;

pub(crate) fn install(vm: &mut Vm) {
    register(
        vm,
        &[
            (RuntimeFn::ForInKeys, |vm, args| Ok(for_in_keys(vm, args.get(0))?.into())),
            (RuntimeFn::ForInHasKey, has_key),
        ],
    );
}

/// Whether nothing from `first` on along the prototype chain can have an enumerable property.
fn adds_nothing(first: Option<Object>) -> bool {
    first
        .into_iter()
        .flat_map(chain)
        .all(|object| object.class().exotic.is_none() && !object.may_have_enumerable_properties())
}

/// The enumerable string keys of a value and its prototypes, in an array that must not be changed.
pub fn for_in_keys(vm: &mut Vm, value: Value) -> JsResult<Array> {
    if value.is_nullish() {
        return Ok(vm.new_array(&[]));
    }
    let mut object = vm.to_object(value)?;
    let shape = object.shape();
    if !shape.is_dictionary()
        && shape.class.exotic.is_none()
        && !object.may_have_elements()
        && adds_nothing(shape.prototype)
    {
        return Ok(shape.enumerable_keys(vm));
    }
    if shape.class.exotic.is_none() && adds_nothing(shape.prototype) {
        return object.enumerable_names(vm).map(|names| crate::key_array(vm, &names));
    }
    if chain(object).enumerate().all(|(depth, link)| depth < MAX_SEARCHED_CHAIN && link.class() == Class::plain()) {
        return keys_of_plain_chain(vm, object);
    }
    // `seen` is only an index: `passed` keeps its keys alive.
    let (keys, mut seen, mut passed) = (vm.new_array(&[]), FxHashSet::<Key>::default(), List::new());
    loop {
        let own = object.own_keys(vm)?;
        for &key in own.iter().filter(|key| key.as_symbol().is_none() && !seen.contains(key)) {
            if object.get_own_property(vm, key)?.is_some_and(|property| property.is_enumerable()) {
                let key = key.to_value(vm);
                keys.push(vm, key);
            }
        }
        match object.get_prototype_of(vm)? {
            Some(prototype) if !adds_nothing(Some(prototype)) => object = prototype,
            _ => return Ok(keys),
        }
        seen.extend(own.iter());
        passed.push(vm, own);
        if passed.len() > MAX_CHAIN {
            return Err(vm.stack_overflow());
        }
    }
}

/// Proxies can make a prototype chain endless.
const MAX_CHAIN: usize = 100_000;

/// On a chain up to this long, asking each nearer object about a key is faster than keeping a set.
const MAX_SEARCHED_CHAIN: usize = 8;

fn chain(object: Object) -> impl Iterator<Item = Object> {
    std::iter::successors(Some(object), |object| object.shape().prototype)
}

/// The keys of an object on a short chain of plain objects, as instances of a class written with assignments are.
fn keys_of_plain_chain(vm: &mut Vm, object: Object) -> JsResult<Array> {
    let keys = vm.new_array(&[]);
    for (depth, holder) in chain(object).enumerate().filter(|(_, holder)| holder.may_have_enumerable_properties()) {
        for &key in holder.enumerable_names(vm)?.iter() {
            if !chain(object).take(depth).try_fold(false, |found, nearer| Ok(found || nearer.has_own(vm, key)?))? {
                let key = key.to_value(vm);
                keys.push(vm, key);
            }
        }
    }
    Ok(keys)
}

fn has_key(vm: &mut Vm, args: Args) -> JsResult {
    match args.get(0).as_object() {
        Some(object) if !object.shape().has_listed(args.get(2)) => look_up(vm, object, args.get(1)),
        _ => Ok(Value::TRUE),
    }
}

#[inline(never)]
fn look_up(vm: &mut Vm, object: Object, key: Value) -> JsResult {
    let key = vm.to_key(key)?;
    // A proxy's `has` trap is not part of enumeration.
    Ok((object.class().exotic.is_some() && object.has_own(vm, key)? || object.has_property(vm, key)?).into())
}
