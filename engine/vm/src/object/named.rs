//! Storage of the properties whose keys are not indices, in slots or in a dictionary. No checks, and no JavaScript runs.

use super::{Attributes, Dense, Field, Location, Object, Property, Shape};
use crate::heap::{CellKind, Compact, Gc};
use crate::{Key, Value, Vm};

/// With more properties than this, one under a computed key suggests that the object is a table.
const MAX_COMPUTED_FIELDS: u32 = 24;

impl Object {
    #[inline(always)]
    pub(crate) fn inline_slots<'a>(self, count: usize) -> &'a mut [Value] {
        // SAFETY: callers stay within the shape's capacity, which the object has room for.
        unsafe { std::slice::from_raw_parts_mut(self.tail(), count) }
    }

    #[inline(always)]
    fn address_of(self, location: Location) -> *mut Value {
        let address = match location {
            Location::Inline(offset) => self.address() + usize::from(offset),
            Location::Outline(offset) => self.slots.get().address() + usize::from(offset),
        };
        std::ptr::with_exposed_provenance_mut(address)
    }

    /// `location` must come from the object's shape.
    #[inline(always)]
    pub(crate) fn load(self, location: Location) -> Value {
        // SAFETY: an object has every location that its shape has.
        unsafe { self.address_of(location).read() }
    }

    /// `location` must come from the object's shape.
    #[inline(always)]
    pub(crate) fn store(self, vm: &mut Vm, location: Location, value: Value) {
        // SAFETY: an object has every location that its shape has.
        unsafe { self.address_of(location).write(value) };
        vm.barrier_for(self, value);
    }

    /// What a slot of the object's shared shape holds. Meaningful for data properties.
    #[inline(always)]
    pub fn slot(self, slot: u32) -> Value {
        assert!(slot < self.shape().count);
        self.load(self.shape().location(slot))
    }

    /// Overwrites a slot of the object's shared shape, with no regard to its attributes.
    #[inline(always)]
    pub fn set_slot(self, vm: &mut Vm, slot: u32, value: Value) {
        assert!(slot < self.shape().count);
        self.shape().note_overwriting(vm, slot);
        self.store(vm, self.shape().location(slot), value);
    }

    /// Gives an array, instance or function its first properties, up to three, at once. `shape` must extend the object's own.
    #[inline(always)]
    pub fn adopt_shape<const N: usize>(mut self, vm: &mut Vm, shape: Gc<Shape>, values: &[Value; N]) {
        let capacity = shape.grown_capacity(0).expect("the shape has no in-object slots");
        assert!(N <= capacity && shape.count as usize == N && shape.class == self.class());
        let slots = vm.new_buffer(CellKind::Values, capacity, Dense::of_values(values).words, Value::UNDEFINED.bits());
        self.slots = Compact::new(slots);
        self.set_shape(vm, shape);
    }

    #[inline(always)]
    pub(crate) fn set_shape(mut self, vm: &mut Vm, shape: Gc<Shape>) {
        self.header.shape = shape.id();
        vm.barrier(self);
    }

    /// The stored property. A function's lazy properties and an array's `length` are not stored.
    #[inline(always)]
    pub(crate) fn own_named(self, key: Key) -> Option<Property> {
        let mut shape = self.shape();
        match &mut shape.dictionary {
            Some(dictionary) => dictionary.get(key),
            None => {
                shape.find(key).map(|field| Property { stored: self.slot(field.slot), attributes: field.attributes })
            }
        }
    }

    /// Makes room for the one new slot of `child`.
    #[inline(always)]
    pub(crate) fn reserve_slot(mut self, vm: &mut Vm, child: Gc<Shape>) {
        let slot = child.count - 1;
        if let Some(capacity) = child.grown_capacity(slot) {
            let used = &self.slots.get().words()[..(slot - u32::from(child.inline_capacity)) as usize];
            self.slots = Compact::new(vm.new_buffer(CellKind::Values, capacity, used, Value::UNDEFINED.bits()));
            vm.barrier(self);
        }
    }

    /// Moves the object to `child`, whose one new slot takes `value`.
    #[inline(always)]
    pub(crate) fn append_slot(self, vm: &mut Vm, child: Gc<Shape>, value: Value) {
        self.reserve_slot(vm, child);
        self.store(vm, child.location(child.count - 1), value);
        self.set_shape(vm, child);
    }

    /// Adds a property that the object does not have.
    pub(crate) fn add_named(self, vm: &mut Vm, key: Key, property: Property) {
        let shape = self.shape();
        // In a dictionary, the functions of an accessor are constants that can be cached and inlined.
        let stays_shared = !shape.is_dictionary() && property.accessors().is_none();
        let known = shape.find_transition(Some(key), property.attributes);
        let has_room = shape.count < Shape::MAX_FIELDS && shape.transition_count() < Shape::MAX_TRANSITIONS;
        if stays_shared && (known.is_some() || has_room) {
            let child = known.unwrap_or_else(|| vm.add_transition(shape, Some(key), property.attributes));
            self.append_slot(vm, child, property.stored);
        } else {
            self.make_dictionary(vm).put(vm, key, property);
        }
    }

    /// Called before a store under a computed key, which may add a property.
    pub(crate) fn expect_computed_key(self, vm: &mut Vm, key: Key) {
        let shape = self.shape();
        let is_large = shape.count >= MAX_COMPUTED_FIELDS.max(shape.inline_capacity.into());
        if is_large && !key.is_private() && shape.find(key).is_none() {
            self.make_dictionary(vm);
        }
    }

    /// Replaces a property that the object has.
    pub(crate) fn replace_named(self, vm: &mut Vm, key: Key, property: Property) {
        let shape = self.shape();
        let Some(field) = (!shape.is_dictionary() && property.accessors().is_none()).then(|| shape.find(key)).flatten()
        else {
            return self.make_dictionary(vm).put(vm, key, property);
        };
        if field.attributes != property.attributes {
            self.reshape(
                vm,
                shape.prototype,
                |other| if other.key == key { property.attributes } else { other.attributes },
            );
        }
        self.set_slot(vm, field.slot, property.stored);
    }

    pub(crate) fn remove_named(self, vm: &mut Vm, key: Key) {
        let shape = self.shape();
        // A function without properties would look like one whose properties are still to come.
        match shape.last_field().filter(|last| last.key == key && !self.is_callable()).zip(shape.parent) {
            Some((last, parent)) => {
                self.store(vm, shape.location(last.slot), Value::UNDEFINED);
                shape.note_leaving(vm);
                self.set_shape(vm, parent);
            }
            None => self.make_dictionary(vm).remove(vm, key),
        }
    }

    /// Moves an object of a shared shape to the one with the same slots but this prototype and these attributes.
    pub(crate) fn reshape(self, vm: &mut Vm, prototype: Option<Object>, attributes: impl Fn(&Field) -> Attributes) {
        let own_root =
            || std::iter::successors(Some(self.shape()), |shape| shape.parent).last().expect("it has itself");
        let old = self.shape();
        let root = if prototype == old.prototype {
            own_root()
        } else {
            vm.root_shape(prototype, old.class, old.inline_capacity)
        };
        let mut shape =
            old.fields().iter().fold(root, |shape, field| vm.add_transition(shape, Some(field.key), attributes(field)));
        if !old.extensible {
            shape = vm.add_transition(shape, None, Attributes::empty());
        }
        // This also keeps the old shape, and so the keys, alive until here.
        old.note_leaving(vm);
        self.set_shape(vm, shape);
    }

    /// Creates or replaces an own property with no checks at all. For setting up objects that no program has seen.
    pub fn put(self, vm: &mut Vm, key: impl crate::IntoKey, property: Property) {
        let key = key.into_key(vm);
        if let Some(index) = key.as_index() {
            return self.put_element(vm, index, property);
        }
        self.create_lazy_properties(vm);
        match self.own_named(key) {
            Some(_) => self.replace_named(vm, key, property),
            None => self.add_named(vm, key, property),
        }
    }
}
