//! `Proxy`. Each internal method calls its trap, and then checks the answer against what the target has promised.

use gearbox_vm::{
    Args, Descriptor, Exotic, HostData, IntoKey, JsResult, Key, List, Object, Property, Value, Vm, trace_fields,
};
use rustc_hash::FxHashSet;

use super::descriptor::{from_descriptor, to_descriptor};
use super::object::{from_prototype, to_prototype};
use super::require_new;

/// The target and the handler, until the proxy is revoked.
pub struct Proxy(pub Option<(Object, Object)>);

trace_fields!(Proxy { 0 });

impl HostData for Proxy {
    const NAME: &'static str = "Proxy";
    const EXOTIC: Option<&'static dyn Exotic> = Some(&Traps);
}

pub fn install(vm: &mut Vm) {
    let name = vm.atom("Proxy");
    let constructor = vm.new_native(name, 2, |vm, args| require_new(vm, args).and_then(|_| create(vm, args)), &[]);
    constructor.make_constructor();
    vm.define(constructor.object()).method("revocable", 2, revocable);
    vm.define(vm.global()).value(name, constructor);
}

fn create(vm: &mut Vm, args: Args) -> JsResult {
    let Some((target, handler)) = args.get(0).as_object().zip(args.get(1).as_object()) else {
        return Err(vm.type_error("Cannot create proxy with a non-object as target or handler"));
    };
    let proxy = vm.new_instance(None, Proxy(Some((target, handler))));
    if target.is_callable() {
        proxy.make_callable(vm, target.is_constructor());
    }
    Ok(proxy.into())
}

fn revocable(vm: &mut Vm, args: Args) -> JsResult {
    let (proxy, result) = (create(vm, args)?, vm.new_object());
    let revoker = vm.new_native(vm.empty_string(), 0, revoke, &[proxy]);
    result.create_data_property(vm, "proxy", proxy)?;
    result.create_data_property(vm, "revoke", revoker)?;
    Ok(result.into())
}

fn revoke(vm: &mut Vm, args: Args) -> JsResult {
    vm.require::<Proxy>(args.capture(0))?.write(vm).0 = None;
    Ok(Value::UNDEFINED)
}

#[inline]
fn target_and_handler(vm: &mut Vm, proxy: Object, operation: &str) -> JsResult<(Object, Object)> {
    let parts = proxy.downcast::<Proxy>().and_then(|proxy| proxy.0);
    parts.ok_or_else(|| vm.type_error(format!("Cannot perform '{operation}' on a proxy that has been revoked")))
}

/// `Array.isArray`, which sees through proxies.
#[inline]
pub fn is_array(vm: &mut Vm, value: Value) -> JsResult<bool> {
    let Some(mut object) = value.as_object() else { return Ok(false) };
    while object.downcast::<Proxy>().is_some() {
        (object, _) = target_and_handler(vm, object, "IsArray")?;
    }
    Ok(object.as_array().is_some())
}

/// One operation on a proxy.
struct Trap {
    name: &'static str,
    target: Object,
    handler: Object,
    /// `None` where the operation goes straight to the target.
    function: Option<Value>,
}

impl Trap {
    #[inline(always)]
    fn find(vm: &mut Vm, proxy: Object, name: &'static str) -> JsResult<Trap> {
        let (target, handler) = target_and_handler(vm, proxy, name)?;
        let key = match name {
            "get" => vm.names.get,
            "set" => vm.names.set,
            "has" => vm.names.has,
            "apply" => vm.names.apply,
            _ => name.into_key(vm),
        };
        Ok(Trap { name, target, handler, function: vm.get_method(handler.into(), key)? })
    }

    /// Calls the trap, if there is one, with the target and then `rest`.
    #[inline]
    fn call<const N: usize>(
        &self,
        vm: &mut Vm,
        rest: impl FnOnce(&mut Vm) -> JsResult<[Value; N]>,
    ) -> JsResult<Option<Value>> {
        let Some(function) = self.function else { return Ok(None) };
        let mut arguments = [self.target.into(); 4];
        arguments[1..=N].copy_from_slice(&rest(vm)?);
        vm.call(function, self.handler.into(), &arguments[..=N]).map(Some)
    }

    fn call_with_key(&self, vm: &mut Vm, key: Key) -> JsResult<Option<Value>> {
        self.call(vm, |vm| Ok([key.to_value(vm)]))
    }

    /// A TypeError unless the invariant `holds`. `offence` says what the trap did.
    fn ensure(&self, vm: &mut Vm, holds: bool, offence: &str) -> JsResult<()> {
        if holds { Ok(()) } else { Err(vm.type_error(format!("'{}' on proxy: trap {offence}", self.name))) }
    }

    fn ensure_for(&self, vm: &mut Vm, key: Key, holds: bool, offence: &str) -> JsResult<()> {
        if holds { Ok(()) } else { self.ensure(vm, false, &format!("{offence} (property '{key}')")) }
    }

    /// The target's property, if it is not configurable.
    fn locked_property(&self, vm: &mut Vm, key: Key) -> JsResult<Option<Property>> {
        Ok(self.target.get_own_property(vm, key)?.filter(|property| !property.is_configurable()))
    }

    /// Checks a claim that the property `key` is absent.
    fn ensure_may_vanish(&self, vm: &mut Vm, key: Key) -> JsResult<()> {
        let Some(property) = self.target.get_own_property(vm, key)? else { return Ok(()) };
        let may_vanish = property.is_configurable() && self.target.is_extensible(vm)?;
        self.ensure_for(vm, key, may_vanish, "hid a property that is not configurable, or whose target is closed")
    }

    /// Checks a claim that the property `key` is as `claimed` says, where the target has `actual`.
    fn ensure_compatible(
        &self,
        vm: &mut Vm,
        key: Key,
        claimed: Descriptor,
        (actual, extensible): (Option<Property>, bool),
    ) -> JsResult<()> {
        let is_compatible = claimed.apply(vm, actual, extensible).is_some();
        self.ensure_for(vm, key, is_compatible, "claimed a descriptor that the target cannot have")?;
        let holds = match actual.filter(|actual| !actual.is_configurable()) {
            Some(locked) => claimed.writable != Some(false) || !locked.is_writable(),
            None => claimed.configurable != Some(false),
        };
        self.ensure_for(vm, key, holds, "claimed a stricter lock than the target has")
    }

    fn target_state(&self, vm: &mut Vm, key: Key) -> JsResult<(Option<Property>, bool)> {
        Ok((self.target.get_own_property(vm, key)?, self.target.is_extensible(vm)?))
    }

    /// Checks a claim that `key` reads as `value` or has been set to it.
    fn ensure_value(&self, vm: &mut Vm, key: Key, value: Value, is_store: bool) -> JsResult<()> {
        let Some(locked) = self.locked_property(vm, key)? else { return Ok(()) };
        let holds = match locked.accessors() {
            Some(pair) if is_store => !pair.setter.is_undefined(),
            Some(pair) => !pair.getter.is_undefined() || value.is_undefined(),
            None => locked.is_writable() || vm.same_value(value, locked.value().unwrap_or_default()),
        };
        self.ensure_for(vm, key, holds, "claimed a value that a non-configurable property of the target cannot have")
    }

    fn ensure_prototype(&self, vm: &mut Vm, prototype: Option<Object>) -> JsResult<()> {
        let holds = self.target.is_extensible(vm)? || self.target.get_prototype_of(vm)? == prototype;
        self.ensure(vm, holds, "claimed another prototype than the non-extensible target has")
    }

    fn ensure_extensibility(&self, vm: &mut Vm, extensible: bool) -> JsResult<()> {
        let holds = self.target.is_extensible(vm)? == extensible;
        self.ensure(vm, holds, "does not reflect whether the target is extensible")
    }

    fn listed_keys(&self, vm: &mut Vm, list: Value) -> JsResult<List<Key>> {
        let (list, mut keys) = (vm.require_object(list)?, List::new());
        for index in 0..list.length(vm)? {
            let name = list.get(vm, index)?;
            self.ensure(vm, name.is_string() || name.as_symbol().is_some(), "listed what is no string or symbol")?;
            let key = vm.to_key(name)?;
            keys.push(vm, key);
        }
        Ok(keys)
    }
}

struct Traps;

impl Exotic for Traps {
    fn get_prototype_of(&self, vm: &mut Vm, proxy: Object) -> JsResult<Option<Object>> {
        let trap = Trap::find(vm, proxy, "getPrototypeOf")?;
        let Some(answer) = trap.call(vm, |_| Ok([]))? else { return trap.target.get_prototype_of(vm) };
        let prototype = to_prototype(vm, answer)?;
        trap.ensure_prototype(vm, prototype).map(|()| prototype)
    }

    fn set_prototype_of(&self, vm: &mut Vm, proxy: Object, prototype: Option<Object>) -> JsResult<bool> {
        let trap = Trap::find(vm, proxy, "setPrototypeOf")?;
        match trap.call(vm, |_| Ok([from_prototype(prototype)]))?.map(Value::is_truthy) {
            None => trap.target.set_prototype_of(vm, prototype),
            Some(false) => Ok(false),
            Some(true) => trap.ensure_prototype(vm, prototype).map(|()| true),
        }
    }

    fn is_extensible(&self, vm: &mut Vm, proxy: Object) -> JsResult<bool> {
        let trap = Trap::find(vm, proxy, "isExtensible")?;
        match trap.call(vm, |_| Ok([]))?.map(Value::is_truthy) {
            None => trap.target.is_extensible(vm),
            Some(answer) => trap.ensure_extensibility(vm, answer).map(|()| answer),
        }
    }

    fn prevent_extensions(&self, vm: &mut Vm, proxy: Object) -> JsResult<bool> {
        let trap = Trap::find(vm, proxy, "preventExtensions")?;
        match trap.call(vm, |_| Ok([]))?.map(Value::is_truthy) {
            None => trap.target.prevent_extensions(vm),
            Some(false) => Ok(false),
            Some(true) => trap.ensure_extensibility(vm, false).map(|()| true),
        }
    }

    fn get_own_property(&self, vm: &mut Vm, proxy: Object, key: Key) -> JsResult<Option<Property>> {
        let trap = Trap::find(vm, proxy, "getOwnPropertyDescriptor")?;
        let Some(answer) = trap.call_with_key(vm, key)? else { return trap.target.get_own_property(vm, key) };
        if answer.is_undefined() {
            return trap.ensure_may_vanish(vm, key).map(|()| None);
        }
        trap.ensure_for(vm, key, answer.is_object(), "returned neither an object nor undefined")?;
        let state = trap.target_state(vm, key)?;
        let property = to_descriptor(vm, answer)?.apply(vm, None, true);
        trap.ensure_compatible(vm, key, property.map(Descriptor::from).unwrap_or_default(), state)?;
        Ok(property)
    }

    fn define_own_property(&self, vm: &mut Vm, proxy: Object, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        let trap = Trap::find(vm, proxy, "defineProperty")?;
        match trap.call(vm, |vm| Ok([key.to_value(vm), from_descriptor(vm, descriptor)?]))?.map(Value::is_truthy) {
            None => trap.target.define_own_property(vm, key, descriptor),
            Some(false) => Ok(false),
            Some(true) => {
                let state = trap.target_state(vm, key)?;
                trap.ensure_compatible(vm, key, descriptor, state).map(|()| true)
            }
        }
    }

    fn has_property(&self, vm: &mut Vm, proxy: Object, key: Key) -> JsResult<bool> {
        let trap = Trap::find(vm, proxy, "has")?;
        match trap.call_with_key(vm, key)?.map(Value::is_truthy) {
            None => trap.target.has_property(vm, key),
            Some(false) => trap.ensure_may_vanish(vm, key).map(|()| false),
            Some(true) => Ok(true),
        }
    }

    fn get(&self, vm: &mut Vm, proxy: Object, key: Key, receiver: Value) -> JsResult {
        let trap = Trap::find(vm, proxy, "get")?;
        match trap.call(vm, |vm| Ok([key.to_value(vm), receiver]))? {
            None => trap.target.get_with_receiver(vm, key, receiver),
            Some(value) => trap.ensure_value(vm, key, value, false).map(|()| value),
        }
    }

    fn set(&self, vm: &mut Vm, proxy: Object, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        let trap = Trap::find(vm, proxy, "set")?;
        match trap.call(vm, |vm| Ok([key.to_value(vm), value, receiver]))?.map(Value::is_truthy) {
            None => trap.target.set_with_receiver(vm, key, value, receiver),
            Some(false) => Ok(false),
            Some(true) => trap.ensure_value(vm, key, value, true).map(|()| true),
        }
    }

    fn delete(&self, vm: &mut Vm, proxy: Object, key: Key) -> JsResult<bool> {
        let trap = Trap::find(vm, proxy, "deleteProperty")?;
        match trap.call_with_key(vm, key)?.map(Value::is_truthy) {
            None => trap.target.delete(vm, key),
            Some(false) => Ok(false),
            Some(true) => trap.ensure_may_vanish(vm, key).map(|()| true),
        }
    }

    fn own_keys(&self, vm: &mut Vm, proxy: Object) -> JsResult<List<Key>> {
        let trap = Trap::find(vm, proxy, "ownKeys")?;
        let Some(answer) = trap.call(vm, |_| Ok([]))? else { return trap.target.own_keys(vm) };
        let keys = trap.listed_keys(vm, answer)?;
        let mut unmatched: FxHashSet<Key> = keys.iter().copied().collect();
        trap.ensure(vm, unmatched.len() == keys.len(), "listed a key twice")?;
        let (extensible, mut missing) = (trap.target.is_extensible(vm)?, None);
        for &key in trap.target.own_keys(vm)?.iter() {
            let is_required = trap.locked_property(vm, key)?.is_some() || !extensible;
            if !unmatched.remove(&key) && is_required {
                missing = Some(key);
            }
        }
        missing.map(|key| trap.ensure_for(vm, key, false, "left out a key that the target cannot lose")).transpose()?;
        trap.ensure(vm, extensible || unmatched.is_empty(), "listed keys that the non-extensible target lacks")?;
        Ok(keys)
    }

    fn proxy_target(&self, vm: &mut Vm, proxy: Object) -> JsResult<Option<Object>> {
        target_and_handler(vm, proxy, "construct").map(|(target, _)| Some(target))
    }

    fn call(&self, vm: &mut Vm, args: Args) -> JsResult {
        let proxy = vm.require_object(args.callee())?;
        let arguments = |vm: &mut Vm| Value::from(vm.new_array(args.values()));
        let Some(new_target) = args.new_target() else {
            let trap = Trap::find(vm, proxy, "apply")?;
            let answer = trap.call(vm, |vm| Ok([args.this(), arguments(vm)]))?;
            return answer.map_or_else(|| vm.call(trap.target.into(), args.this(), args.values()), Ok);
        };
        let trap = Trap::find(vm, proxy, "construct")?;
        match trap.call(vm, |vm| Ok([arguments(vm), new_target.into()]))? {
            None => vm.construct(trap.target.into(), args.values(), Some(new_target)).map(Value::from),
            Some(object) => trap.ensure(vm, object.is_object(), "returned no object").map(|()| object),
        }
    }
}
