//! Everyday operations on objects, built on the internal methods.

use super::{Attributes, Descriptor, Object, Property};
use crate::heap::{CellFlags, List};
use crate::{IntoKey, JsResult, Key, Throw, Value, Vm};

/// How far an object is locked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Integrity {
    Sealed,
    Frozen,
}

impl Object {
    /// `object[key]`
    #[inline]
    pub fn get(self, vm: &mut Vm, key: impl IntoKey) -> JsResult {
        let key = key.into_key(vm);
        vm.get(self.into(), key)
    }

    /// `object[key] = value` in strict code.
    #[inline]
    pub fn set(self, vm: &mut Vm, key: impl IntoKey, value: impl Into<Value>) -> JsResult<()> {
        let key = key.into_key(vm);
        vm.set(self.into(), key, value.into(), true)
    }

    /// `key in object`
    pub fn has(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<bool> {
        let key = key.into_key(vm);
        self.has_property(vm, key)
    }

    #[inline]
    pub fn has_own(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<bool> {
        let key = key.into_key(vm);
        match vm.cached_presence(self, key) {
            Some((is_own, _)) => Ok(is_own),
            None => Ok(self.get_own_property(vm, key)?.is_some()),
        }
    }

    /// Defines a property, or throws a TypeError.
    pub fn define(self, vm: &mut Vm, key: impl IntoKey, descriptor: Descriptor) -> JsResult<()> {
        let key = key.into_key(vm);
        if self.define_own_property(vm, key, descriptor)? {
            return Ok(());
        }
        Err(if self.class().exotic.is_none() && self.ordinary_get_own_property(vm, key).is_none() {
            vm.type_error(format!("Cannot define property {key}, object is not extensible"))
        } else {
            vm.type_error(format!("Cannot redefine property: {key}"))
        })
    }

    /// Defines an enumerable, writable, configurable property, or throws a TypeError.
    #[inline]
    pub fn create_data_property(self, vm: &mut Vm, key: impl IntoKey, value: impl Into<Value>) -> JsResult<()> {
        let (value, key) = (value.into(), key.into_key(vm));
        match key.as_index() {
            Some(index) if self.put_dense(vm, index as usize, value) => return Ok(()),
            Some(_) => {}
            None => match self.shape().find_transition(Some(key), Attributes::ALL) {
                Some(child) if self.class().exotic.is_none() && !self.is_callable() && !key.is_private() => {
                    self.append_slot(vm, child, value);
                    return Ok(());
                }
                _ => self.expect_computed_key(vm, key),
            },
        }
        self.define(vm, key, Descriptor::data(value, Attributes::ALL))
    }

    /// `delete object[key]` in strict code.
    pub fn delete_or_throw(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<()> {
        let key = key.into_key(vm);
        if self.delete(vm, key)? {
            return Ok(());
        }
        Err(vm.type_error(format!("Cannot delete property '{key}' of {}", vm.describe(self.into()))))
    }

    /// The `length` property as an integer up to 2^53 - 1.
    #[inline]
    pub fn length(self, vm: &mut Vm) -> JsResult<u64> {
        if let Some(array) = self.as_array() {
            return Ok(array.len().into());
        }
        let length = self.get(vm, vm.names.length)?;
        vm.to_length(length)
    }

    /// The stored data property `key`, here or on a prototype, found without running any JavaScript.
    pub fn peek(self, key: Key) -> Option<Value> {
        let own =
            |object: Object| key.as_index().map_or_else(|| object.own_named(key), |index| object.own_element(index));
        std::iter::successors(Some(self), |object| object.shape().prototype).find_map(own)?.value()
    }

    /// False only if the object certainly has no own enumerable property.
    pub fn may_have_enumerable_properties(self) -> bool {
        let shape = self.shape();
        self.may_have_elements()
            || shape.dictionary.as_ref().map_or(shape.count > 0, |table| table.has_enumerable_keys())
    }

    /// `Object.seal` or `Object.freeze`. False if the object refuses.
    pub fn set_integrity(self, vm: &mut Vm, level: Integrity) -> JsResult<bool> {
        if !self.prevent_extensions(vm)? {
            return Ok(false);
        }
        let frozen = level == Integrity::Frozen;
        let shape = self.shape();
        if !shape.is_dictionary() && shape.class.exotic.is_none() {
            // One move to the final shape, instead of one for each property.
            let lost = if frozen { Attributes::HIDDEN } else { Attributes::CONFIGURABLE };
            self.reshape(vm, shape.prototype, |field| {
                if field.key.is_private() { field.attributes } else { field.attributes - lost }
            });
            self.sparse().into_iter().for_each(|mut elements| elements.restrict(lost));
            if let Some(mut array) = self.as_array().filter(|_| frozen) {
                array.object.header.flags |= CellFlags::FIXED_LENGTH;
            }
            return Ok(true);
        }
        for &key in self.own_keys(vm)?.iter() {
            let mut descriptor = Descriptor { configurable: Some(false), ..Descriptor::default() };
            if frozen {
                let Some(current) = self.get_own_property(vm, key)? else { continue };
                descriptor.writable = current.value().map(|_| false);
            }
            self.define(vm, key, descriptor)?;
        }
        Ok(true)
    }
}

impl Vm {
    /// `base[key]` for any base, primitives included. `key` is not a private name.
    #[inline]
    pub fn get(&mut self, base: Value, key: Key) -> JsResult {
        let found = match key.as_index() {
            Some(index) => base.as_object().and_then(Object::dense).and_then(|dense| dense.get(index as usize)),
            None => self.megamorphic_load(base, key),
        };
        found.map_or_else(|| self.get_uncached(base, key), Ok)
    }

    pub(crate) fn get_uncached(&mut self, base: Value, key: Key) -> JsResult {
        if let Some(string) = base.as_string() {
            match key.as_index().filter(|&index| (index as usize) < string.len()) {
                Some(index) => {
                    let unit = string.units(self).at(index as usize);
                    return Ok(self.unit_string(unit).into());
                }
                None if key == self.names.length => return Ok(string.len().into()),
                None => {}
            }
        }
        match base.as_object().or_else(|| self.shape_of(base)?.prototype) {
            Some(object) => object.get_with_receiver(self, key, base),
            None => Err(self.type_error(format!("Cannot read properties of {base:?} (reading '{key}')"))),
        }
    }

    /// `base[key] = value` for any base. `key` is not a private name.
    pub fn set(&mut self, base: Value, key: Key, value: Value, strict: bool) -> JsResult<()> {
        let Some(start) = base.as_object().or_else(|| self.shape_of(base)?.prototype) else {
            return Err(self.type_error(format!("Cannot set properties of {base:?} (setting '{key}')")));
        };
        let index = key.as_index().map(|index| index as usize);
        if base.is_object()
            && self.holes_are_writable()
            && index.is_some_and(|index| start.put_dense(self, index, value))
        {
            return Ok(());
        }
        let is_own = |string: crate::Str| key == self.names.length || index.is_some_and(|index| index < string.len());
        let succeeded = !base.as_string().is_some_and(is_own) && start.set_with_receiver(self, key, value, base)?;
        if succeeded || !strict { Ok(()) } else { Err(self.refused_assignment(base, start, key)) }
    }

    #[cold]
    fn refused_assignment(&mut self, base: Value, start: Object, key: Key) -> Throw {
        let mut chain = std::iter::successors(Some(start), |object| object.shape().prototype);
        let found: Option<Property> = chain.find_map(|object| object.ordinary_get_own_property(self, key));
        let target = self.describe(base);
        self.type_error(match found {
            Some(found) if found.accessors().is_some() => {
                format!("Cannot set property {key} of {target} which has only a getter")
            }
            Some(found) if !found.is_writable() => format!("Cannot assign to read only property '{key}' of {target}"),
            _ if base.is_object() && !start.shape().extensible => {
                format!("Cannot add property {key}, object is not extensible")
            }
            _ => format!("Cannot set property '{key}' of {target}"),
        })
    }

    /// The function `base[key]`, or `None` if that is `undefined` or `null`.
    pub fn get_method(&mut self, base: Value, key: impl IntoKey) -> JsResult<Option<Value>> {
        let key = key.into_key(self);
        let method = self.get(base, key)?;
        if method.is_nullish() { Ok(None) } else { self.require_callable(method).map(Some) }
    }

    /// `base[key](...args)`
    pub fn invoke(&mut self, base: Value, key: impl IntoKey, args: &[Value]) -> JsResult {
        let key = key.into_key(self);
        let method = self.get(base, key)?;
        self.call(method, base, args)
    }

    /// The elements of an array-like object, as `apply` takes them.
    pub fn list_from_array_like(&mut self, value: Value) -> JsResult<List<Value>> {
        let Some(object) = value.as_object() else {
            return Err(self.type_error(format!("{} is not an array-like object", self.describe(value))));
        };
        let length = object.length(self)?;
        if length > crate::frame::MAX_ARGUMENTS as u64 {
            return Err(self.stack_overflow());
        }
        let mut list = List::with_capacity(self, length as usize);
        for index in 0..length as u32 {
            let item = self.get(value, Key::index(index))?;
            list.push(self, item);
        }
        Ok(list)
    }
}
