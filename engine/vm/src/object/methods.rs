//! The language's internal methods: each dispatches to the class's [`Exotic`], or does the ordinary thing.

use super::{Attributes, Descriptor, Exotic, Object, Property};
use crate::heap::List;
use crate::{JsResult, Key, Proto, Value, Vm};

impl Object {
    /// The class's internal methods, after checking that there is stack for them: they may recurse.
    #[inline(always)]
    fn exotic(self, vm: &mut Vm) -> JsResult<Option<&'static dyn Exotic>> {
        self.class().exotic.map(|exotic| vm.check_stack().map(|()| exotic)).transpose()
    }

    #[inline(always)]
    fn exotic_for(self, vm: &mut Vm, key: Key) -> JsResult<Option<&'static dyn Exotic>> {
        Ok(self.exotic(vm)?.filter(|_| !key.is_private()))
    }

    #[inline]
    pub fn get_prototype_of(self, vm: &mut Vm) -> JsResult<Option<Object>> {
        self.exotic(vm)?.map_or(Ok(self.shape().prototype), |exotic| exotic.get_prototype_of(vm, self))
    }

    pub fn set_prototype_of(self, vm: &mut Vm, prototype: Option<Object>) -> JsResult<bool> {
        match self.exotic(vm)? {
            Some(exotic) => exotic.set_prototype_of(vm, self, prototype),
            None => Ok(self.ordinary_set_prototype_of(vm, prototype)),
        }
    }

    pub fn is_extensible(self, vm: &mut Vm) -> JsResult<bool> {
        self.exotic(vm)?.map_or(Ok(self.shape().extensible), |exotic| exotic.is_extensible(vm, self))
    }

    pub fn prevent_extensions(self, vm: &mut Vm) -> JsResult<bool> {
        if let Some(exotic) = self.exotic(vm)? {
            return exotic.prevent_extensions(vm, self);
        }
        self.ordinary_prevent_extensions(vm);
        Ok(true)
    }

    #[inline(always)]
    pub fn get_own_property(self, vm: &mut Vm, key: Key) -> JsResult<Option<Property>> {
        match self.exotic_for(vm, key)? {
            Some(exotic) => exotic.get_own_property(vm, self, key),
            None => Ok(self.ordinary_get_own_property(vm, key)),
        }
    }

    pub fn define_own_property(self, vm: &mut Vm, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        match self.exotic_for(vm, key)? {
            Some(exotic) => exotic.define_own_property(vm, self, key, descriptor),
            None => self.ordinary_define_own_property(vm, key, descriptor),
        }
    }

    pub fn has_property(self, vm: &mut Vm, key: Key) -> JsResult<bool> {
        if key.is_private() {
            return Ok(self.own_named(key).is_some());
        }
        if let Some((_, exists)) = vm.cached_presence(self, key) {
            return Ok(exists);
        }
        match self.search(vm, key)? {
            Search::Found(_, property) => Ok(property.is_some()),
            Search::Exotic(object, exotic) => exotic.has_property(vm, object, key),
        }
    }

    #[inline]
    pub fn get_with_receiver(self, vm: &mut Vm, key: Key, receiver: Value) -> JsResult {
        match self.search(vm, key)? {
            Search::Found(_, property) => property.map_or(Ok(Value::UNDEFINED), |property| property.read(vm, receiver)),
            Search::Exotic(object, exotic) => exotic.get(vm, object, key, receiver),
        }
    }

    pub fn set_with_receiver(self, vm: &mut Vm, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        match self.search(vm, key)? {
            Search::Exotic(object, exotic) => exotic.set(vm, object, key, value, receiver),
            Search::Found(holder, found) if receiver == self.into() && found.is_none_or(Property::is_writable) => {
                self.assign_own(vm, key, value, found.filter(|_| holder == self))
            }
            Search::Found(_, found) => assign(vm, found, key, value, receiver),
        }
    }

    pub fn delete(self, vm: &mut Vm, key: Key) -> JsResult<bool> {
        match self.exotic_for(vm, key)? {
            Some(exotic) => exotic.delete(vm, self, key),
            None => Ok(self.ordinary_delete(vm, key)),
        }
    }

    /// Indices in rising order, then strings and then symbols in the order of their creation.
    pub fn own_keys(self, vm: &mut Vm) -> JsResult<List<Key>> {
        match self.exotic(vm)? {
            Some(exotic) => exotic.own_keys(vm, self),
            None => Ok(self.ordinary_own_keys(vm)),
        }
    }

    /// Walks the prototype chain in a loop, until the property or an exotic object turns up.
    #[inline(always)]
    fn search(self, vm: &mut Vm, key: Key) -> JsResult<Search> {
        let mut object = self;
        loop {
            if let Some(exotic) = object.exotic(vm)? {
                return Ok(Search::Exotic(object, exotic));
            }
            match (object.ordinary_get_own_property(vm, key), object.shape().prototype) {
                (None, Some(prototype)) => object = prototype,
                (property, _) => return Ok(Search::Found(object, property)),
            }
        }
    }

    /// Assigns to an ordinary object whose own writable property, if any, is `own`.
    fn assign_own(self, vm: &mut Vm, key: Key, value: Value, own: Option<Property>) -> JsResult<bool> {
        let property = Property::data(value, own.map_or(Attributes::ALL, |own| own.attributes));
        match self.as_array().filter(|_| key == vm.names.length) {
            Some(array) => array.define_length(vm, Descriptor { value: Some(value), ..Descriptor::default() }),
            None => Ok((own.is_some() || self.shape().extensible) && self.write_own(vm, key, property, own.is_some())),
        }
    }

    /// Stores a property that has been found acceptable. False only past the end of an array of fixed length.
    fn write_own(self, vm: &mut Vm, key: Key, property: Property, exists: bool) -> bool {
        match key.as_index() {
            Some(index) if self.as_array().is_some_and(|a| index >= a.len() && !a.length_property().is_writable()) => {
                return false;
            }
            Some(index) => self.put_element(vm, index, property),
            None if exists => self.replace_named(vm, key, property),
            None => {
                self.create_lazy_properties(vm);
                self.add_named(vm, key, property);
            }
        }
        true
    }

    pub fn ordinary_set_prototype_of(self, vm: &mut Vm, prototype: Option<Object>) -> bool {
        if prototype == self.shape().prototype {
            return true;
        }
        // A proxy keeps its real prototype elsewhere and has none in its shape, so the walk ends there.
        let is_cycle = std::iter::successors(prototype, |object| object.shape().prototype).any(|object| object == self);
        if !self.shape().extensible || is_cycle || self == vm.proto(Proto::Object) {
            return false;
        }
        if self.shape().is_dictionary() {
            if let Some(prototype) = prototype {
                prototype.make_prototype(vm);
            }
            let mut shape = self.shape();
            shape.prototype = prototype;
            vm.barrier(shape);
            shape.invalidate_absences(vm);
        } else {
            self.reshape(vm, prototype, |field| field.attributes);
        }
        true
    }

    pub fn ordinary_prevent_extensions(self, vm: &mut Vm) {
        self.create_lazy_properties(vm);
        self.make_sparse(vm);
        let mut shape = self.shape();
        if shape.is_dictionary() {
            shape.extensible = false;
        } else if shape.extensible {
            let closed = vm.add_transition(shape, None, Attributes::empty());
            self.set_shape(vm, closed);
        }
    }

    #[inline(always)]
    pub fn ordinary_get_own_property(self, vm: &mut Vm, key: Key) -> Option<Property> {
        if let Some(index) = key.as_index() {
            return self.own_element(index);
        }
        if let Some(array) = self.as_array().filter(|_| key == vm.names.length) {
            return Some(array.length_property());
        }
        self.create_lazy_property(vm, key);
        self.own_named(key)
    }

    pub fn ordinary_define_own_property(self, vm: &mut Vm, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        if let Some(array) = self.as_array().filter(|_| key == vm.names.length) {
            return array.define_length(vm, descriptor);
        }
        let current = self.ordinary_get_own_property(vm, key);
        let property = descriptor.apply(vm, current, self.shape().extensible || key.is_private());
        Ok(property.is_some_and(|new| Some(new) == current || self.write_own(vm, key, new, current.is_some())))
    }

    pub fn ordinary_has_property(self, vm: &mut Vm, key: Key) -> JsResult<bool> {
        if self.get_own_property(vm, key)?.is_some() {
            return Ok(true);
        }
        self.get_prototype_of(vm)?.map_or(Ok(false), |prototype| prototype.has_property(vm, key))
    }

    pub fn ordinary_get(self, vm: &mut Vm, key: Key, receiver: Value) -> JsResult {
        if let Some(property) = self.get_own_property(vm, key)? {
            return property.read(vm, receiver);
        }
        self.get_prototype_of(vm)?
            .map_or(Ok(Value::UNDEFINED), |prototype| prototype.get_with_receiver(vm, key, receiver))
    }

    pub fn ordinary_set(self, vm: &mut Vm, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        let own = self.get_own_property(vm, key)?;
        if own.is_none()
            && let Some(prototype) = self.get_prototype_of(vm)?
        {
            return prototype.set_with_receiver(vm, key, value, receiver);
        }
        assign(vm, own, key, value, receiver)
    }

    pub fn ordinary_delete(self, vm: &mut Vm, key: Key) -> bool {
        let Some(property) = self.ordinary_get_own_property(vm, key) else { return true };
        match key.as_index() {
            _ if !property.is_configurable() => return false,
            Some(index) => self.remove_element(index),
            None => self.remove_named(vm, key),
        }
        true
    }

    pub fn ordinary_own_keys(self, vm: &mut Vm) -> List<Key> {
        self.create_lazy_properties(vm);
        let mut shape = self.shape();
        let named: Vec<Key> = match shape.is_dictionary() {
            true => shape.dictionary().keys().collect(),
            false => shape.fields().iter().map(|field| field.key).collect(),
        };
        let indices = self.element_indices();
        let mut keys = List::with_capacity(vm, indices.len() + named.len() + 1);
        let length = self.as_array().map(|_| vm.names.length);
        let strings = named.iter().copied().filter(|key| key.as_string().is_some());
        let symbols = named.iter().copied().filter(|key| key.as_symbol().is_some() && !key.is_private());
        indices
            .into_iter()
            .map(Key::index)
            .chain(length)
            .chain(strings)
            .chain(symbols)
            .for_each(|key| keys.push(vm, key));
        // The shape keeps the keys alive until they are in the list.
        std::hint::black_box(shape);
        keys
    }
}

enum Search {
    /// The last object looked at, and its property.
    Found(Object, Option<Property>),
    Exotic(Object, &'static dyn Exotic),
}

/// The end of an assignment, once the prototype chain has yielded `found`.
fn assign(vm: &mut Vm, found: Option<Property>, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
    if let Some(pair) = found.and_then(Property::accessors) {
        return pair.setter.defined().map_or(Ok(false), |setter| vm.call(setter, receiver, &[value]).map(|_| true));
    }
    let Some(receiver) = receiver.as_object().filter(|_| found.is_none_or(Property::is_writable)) else {
        return Ok(false);
    };
    match receiver.get_own_property(vm, key)? {
        Some(own) if !own.is_writable() => Ok(false),
        Some(_) => receiver.define_own_property(vm, key, Descriptor { value: Some(value), ..Descriptor::default() }),
        None => receiver.define_own_property(vm, key, Descriptor::data(value, Attributes::ALL)),
    }
}
