//! Module namespace objects.

use gearbox_vm::{
    Attributes, Descriptor, Exotic, HostData, IntoKey, JsResult, Key, List, Object, Property, Value, Vm, trace_fields,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ModuleId;
use super::linking::{Binding, Resolution, resolve};

#[derive(Default)]
struct Namespace {
    /// In the order of their code units.
    keys: Vec<Key>,
    bindings: FxHashMap<Key, Binding>,
}

trace_fields!(Namespace { keys });

impl HostData for Namespace {
    const NAME: &'static str = "Module";
    const EXOTIC: Option<&'static dyn Exotic> = Some(&Exports);
}

/// The names that a module exports, with those that it only seems to because they are ambiguous or `default`.
fn candidate_names(vm: &mut Vm, module: ModuleId) -> Vec<String> {
    let (mut names, mut pending, mut seen) = (Vec::new(), vec![module], FxHashSet::default());
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            let record = id.record(vm);
            names.extend(record.exports.keys().cloned());
            pending.extend(record.module.star_exports.iter().map(|&request| record.requested()[request]));
        }
    }
    names.sort_unstable_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
    names.dedup();
    names
}

/// The one namespace object of a module.
pub(super) fn of(vm: &mut Vm, module: ModuleId) -> JsResult {
    let record = module.record(vm);
    if let Some(known) = record.namespace.get() {
        return Ok(known.get());
    }
    let namespace = vm.new_instance(None, Namespace::default());
    for name in candidate_names(vm, module) {
        if let Resolution::Found(binding) = resolve(vm, module, &name, &mut FxHashSet::default())? {
            let key = name.as_str().into_key(vm);
            let data = namespace.write(vm);
            data.keys.push(key);
            data.bindings.insert(key, binding);
        }
    }
    let tag = vm.atom("Module");
    namespace.object().put(vm, vm.symbols.to_string_tag, Property::data(tag, Attributes::empty()));
    namespace.object().ordinary_prevent_extensions(vm);
    Ok(record.namespace.get_or_init(|| vm.root(namespace)).get())
}

fn binding(object: Object, key: Key) -> Option<Binding> {
    object.downcast::<Namespace>()?.bindings.get(&key).copied()
}

struct Exports;

impl Exotic for Exports {
    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Property>> {
        let value = match binding(object, key) {
            None => return Ok(object.ordinary_get_own_property(vm, key)),
            Some(Binding::Namespace(module)) => of(vm, module)?,
            Some(Binding::Slot { module, slot, .. }) => {
                module.record(vm).context().slots()[slot as usize].present().ok_or_else(|| vm.uninitialized(key))?
            }
        };
        Ok(Some(Property::data(value, Attributes::WRITABLE | Attributes::ENUMERABLE)))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        let Some(current) = self.get_own_property(vm, object, key)? else { return Ok(false) };
        let Some(changed) = descriptor.apply(vm, Some(current), false) else { return Ok(false) };
        let values = changed.value().zip(current.value());
        Ok(changed.attributes == current.attributes && values.is_some_and(|(new, old)| vm.same_value(new, old)))
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        Ok(binding(object, key).is_some() || object.ordinary_get_own_property(vm, key).is_some())
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, _: Value) -> JsResult {
        Ok(self.get_own_property(vm, object, key)?.and_then(Property::value).unwrap_or_default())
    }

    fn set(&self, _: &mut Vm, _: Object, _: Key, _: Value, _: Value) -> JsResult<bool> {
        Ok(false)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        Ok(!self.has_property(vm, object, key)?)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List<Key>> {
        let mut keys = List::from_slice(vm, &object.downcast::<Namespace>().expect("it has this class").keys);
        keys.push(vm, vm.symbols.to_string_tag);
        Ok(keys)
    }
}
