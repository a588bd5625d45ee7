//! The parts of array, object and template literals that have no instruction.

use gearbox_bytecode::RuntimeFn;
use gearbox_vm::{Args, Array, Attributes, Descriptor, Integrity, JsResult, Key, List, Object, Value, Vm};

use crate::iteration::{Iter, plain_elements};
use crate::{Trusted, elements_of, for_each_enumerable, register};

pub(crate) fn install(vm: &mut Vm) {
    register(
        vm,
        &[
            (RuntimeFn::CopyArray, |vm, args| Ok(copy(vm, args.array(0)).into())),
            (RuntimeFn::AppendElements, append_elements),
            (RuntimeFn::AppendSpread, append_spread),
            (RuntimeFn::CopyProperties, spread_properties),
            (RuntimeFn::SetLiteralPrototype, set_prototype),
            (RuntimeFn::GetTemplateObject, template_object),
        ],
    );
}

fn copy(vm: &mut Vm, constant: Array) -> Array {
    let elements = constant.object().dense().expect("a constant array is dense");
    vm.new_array_of_kind(elements.kind, elements)
}

fn append_elements(vm: &mut Vm, args: Args) -> JsResult {
    let array = args.array(0);
    for &value in args.rest(1) {
        match value.present() {
            Some(value) => array.push(vm, value),
            None => _ = array.set_length(vm, array.len() + 1),
        }
    }
    Ok(Value::UNDEFINED)
}

fn append_spread(vm: &mut Vm, args: Args) -> JsResult {
    let (array, iterable) = (args.array(0), args.get(1));
    let end = array.len() as usize;
    let whole = plain_elements(vm, iterable).filter(|elements| !elements.has_holes());
    if !whole.is_some_and(|elements| array.object().as_dense_array().is_some() && array.splice(vm, end..end, elements))
    {
        Iter::of(vm, iterable)?.append_to(vm, array)?;
    }
    Ok(Value::UNDEFINED)
}

fn spread_properties(vm: &mut Vm, args: Args) -> JsResult {
    if args.count() == 2
        && args.get(1).as_object().is_some_and(|source| args.object(0).append_properties_of(vm, source))
    {
        return Ok(Value::UNDEFINED);
    }
    let mut excluded = List::new();
    for &key in args.rest(2) {
        let key = vm.to_key(key)?;
        excluded.push(vm, key);
    }
    copy_properties(vm, args.object(0), args.get(1), &excluded)?;
    Ok(Value::UNDEFINED)
}

/// Defines on `target` the enumerable own properties of `source` that are not `excluded`, as `...source` does.
pub fn copy_properties(vm: &mut Vm, target: Object, source: Value, excluded: &[Key]) -> JsResult<()> {
    if source.is_nullish() {
        return Ok(());
    }
    let source = vm.to_object(source)?;
    let wanted = |key| !excluded.contains(&key);
    for_each_enumerable(vm, source, wanted, |vm, key, value| target.create_data_property(vm, key, value))
}

fn set_prototype(vm: &mut Vm, args: Args) -> JsResult {
    if args.get(1).is_object() || args.get(1).is_null() {
        args.object(0).ordinary_set_prototype_of(vm, args.get(1).as_object());
    }
    Ok(Value::UNDEFINED)
}

fn template_object(vm: &mut Vm, args: Args) -> JsResult {
    let mut site = elements_of(args.array(0)).map(|part| part.as_object().and_then(Object::as_array));
    match [site.next().flatten(), site.next().flatten(), site.next().flatten()] {
        [None, Some(cooked), Some(raw)] => {
            let (cooked, raw) = (copy(vm, cooked).object(), copy(vm, raw).object());
            raw.set_integrity(vm, Integrity::Frozen)?;
            cooked.define(vm, vm.names.raw, Descriptor::data(raw, Attributes::empty()))?;
            cooked.set_integrity(vm, Integrity::Frozen)?;
            args.object(0).put_dense(vm, 0, cooked.into());
            Ok(cooked.into())
        }
        [cached, ..] => Ok(cached.expect("a site has its strings").into()),
    }
}
