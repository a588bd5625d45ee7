//! Property accesses that missed their executor's fast path: do the work, and teach the site.

use smallvec::SmallVec;

use super::{Access, Action, CacheId, Case, ElementFlags, PropertyCache, Seen};
use crate::object::Dependent;
use crate::{Attributes, Code, ElementKind, Gc, JsResult, Key, Object, Property, Shape, Value, Vm};

impl Gc<Code> {
    #[inline(always)]
    fn property_cache<'a>(mut self, cache: CacheId) -> &'a mut PropertyCache {
        let cache = match cache {
            CacheId::Element(site) => &mut **self.elements[site as usize].named.get_or_insert_default(),
            CacheId::Property(site) | CacheId::Global(site) | CacheId::InstanceOf(site) => {
                &mut self.properties[site as usize]
            }
        };
        // SAFETY: a cache stays where it is for as long as its code lives, and the running frame holds that.
        unsafe { &mut *std::ptr::from_mut(cache) }
    }
}

impl Vm {
    #[inline(always)]
    fn cached_case(&mut self, cache: &PropertyCache, shape: Gc<Shape>, key: Key, access: Access) -> Option<Case> {
        let own = cache.cases.iter().find(|case| case.shape == shape.id() && case.key == key.id()).copied();
        own.or_else(|| cache.is_megamorphic.then(|| self.megamorphic_case(shape, key, access)).flatten())
    }

    /// Resolves an access, and has `cache` cleared when the result stops being true.
    pub(crate) fn resolve_for(
        &mut self,
        code: Gc<Code>,
        cache: CacheId,
        shape: Gc<Shape>,
        key: Key,
        access: Access,
    ) -> Option<Case> {
        let mut holders = SmallVec::<Gc<Shape>, 4>::new();
        let case = self.resolve(shape, key, access, |_, holder| holders.push(holder))?;
        for holder in holders {
            holder.cell_for(self, key).add_dependent(Dependent::Cache(code.weak(), cache));
        }
        Some(case)
    }

    #[inline(never)]
    fn learn(&mut self, code: Gc<Code>, id: CacheId, shape: Option<Gc<Shape>>, key: Key, access: Access) {
        let cache = code.property_cache(id);
        let is_first = !std::mem::replace(&mut cache.executed, true);
        // Most stores to dictionaries set up a prototype, and run once.
        if is_first && access != Access::Load && shape.is_some_and(|shape| shape.is_dictionary()) {
            return;
        }
        match shape.and_then(|shape| self.resolve_for(code, id, shape, key, access)) {
            Some(case) if access != Access::Load && case.action == Action::Cell && case.cell(self).is_constant() => {
                cache.set_back(1)
            }
            Some(case) => {
                cache.add(case);
                self.barrier(code);
            }
            None => cache.is_incomplete = true,
        }
        self.note_cache(code, id);
    }

    #[inline(always)]
    pub(crate) fn load_named(&mut self, code: Gc<Code>, id: CacheId, receiver: Value, key: Key) -> JsResult {
        if self.is_inspected() {
            self.note_access(code, id, receiver);
        }
        let cache = code.property_cache(id);
        if let Some(case) = self.shape_of(receiver).and_then(|shape| self.cached_case(cache, shape, key, Access::Load))
        {
            return case.load(self, receiver);
        }
        if !cache.is_megamorphic {
            if let Some(object) = receiver.as_object() {
                let before = object.shape();
                object.create_lazy_property(self, key);
                // Further fresh functions will come with the shape that no case can have.
                cache.is_incomplete |= before != object.shape() && cache.executed;
            }
            self.learn(code, id, self.shape_of(receiver), key, Access::Load);
        }
        if key.is_private() {
            return self.private_member(receiver, key, "read")?.1.read(self, receiver);
        }
        self.get_uncached(receiver, key)
    }

    #[inline(always)]
    pub(crate) fn store_named(
        &mut self,
        code: Gc<Code>,
        id: CacheId,
        target: Value,
        key: Key,
        value: Value,
        mode: Store,
    ) -> JsResult<()> {
        if self.is_inspected() {
            self.note_access(code, id, target);
        }
        let (cache, access) =
            (code.property_cache(id), if mode == Store::Define { Access::Define } else { Access::Store });
        let object = target.as_object();
        if let Some((object, case)) =
            object.and_then(|object| Some((object, self.cached_case(cache, object.shape(), key, access)?)))
        {
            return case.store(self, object, value);
        }
        if key == self.names.length
            && access == Access::Store
            && let Some((array, length @ 0..)) = object.and_then(Object::as_dense_array).zip(value.as_int())
        {
            (cache.executed, cache.is_incomplete) = (true, true);
            array.set_length(self, length as u32);
            return Ok(());
        }
        if cache.is_megamorphic && object.is_some_and(|object| object.overwrite_in_table(self, key, value, access)) {
            return Ok(());
        }
        if let (CacheId::Element(_), Some(object)) = (id, object) {
            object.expect_computed_key(self, key);
        }
        // A new property's shape exists only afterwards.
        let before = object.map(Object::shape);
        let result = self.store_uncached(target, key, value, mode);
        if !cache.is_megamorphic {
            self.learn(code, id, before, key, access);
        }
        result
    }

    fn store_uncached(&mut self, target: Value, key: Key, value: Value, mode: Store) -> JsResult<()> {
        match (mode, key.is_private()) {
            (Store::Define, false) => self.require_object(target)?.create_data_property(self, key, value),
            (_, false) => self.set(target, key, value, mode == Store::Strict),
            (Store::Define, true) => {
                let object = self.require_object(target)?;
                if object.own_named(key).is_some() {
                    return Err(self.type_error(format!("Cannot initialize {key} twice on the same object")));
                }
                object.put(self, key, Property::data(value, Attributes::ALL));
                Ok(())
            }
            (_, true) => {
                let (object, member) = self.private_member(target, key, "write")?;
                match member.accessors().and_then(|pair| pair.setter.defined()) {
                    Some(setter) => drop(self.call(setter, target, &[value])?),
                    None if member.is_writable() => {
                        object.replace_named(self, key, Property::data(value, member.attributes))
                    }
                    None => return Err(self.type_error(format!("Private member {key} is not writable"))),
                }
                Ok(())
            }
        }
    }

    fn private_member(&mut self, holder: Value, key: Key, verb: &str) -> JsResult<(Object, Property)> {
        holder.as_object().and_then(|object| Some((object, object.own_named(key)?))).ok_or_else(|| {
            self.type_error(format!("Cannot {verb} private member {key} of an object whose class did not declare it"))
        })
    }

    /// Converts the key of a keyed access, and notes what sort of key and receiver the site has met.
    #[inline(always)]
    fn element_key(&mut self, mut code: Gc<Code>, site: usize, receiver: Value, key: Value) -> JsResult<Key> {
        if receiver.is_nullish() && key.is_object() {
            code.elements[site].flags |= ElementFlags::OTHER;
            return Err(self.type_error(format!("Cannot access properties of {receiver:?}")));
        }
        let converted = self.to_key(key)?;
        let feedback = &mut code.elements[site];
        let kind = receiver.as_cell().map_or(ElementKind::None, |cell| cell.elements);
        match converted.as_index() {
            None if key.is_cell() && !key.is_object() => feedback.flags |= ElementFlags::NAMED,
            // A negative index is a name, but it finds nothing in a typed array or a string.
            None if key.is_int() && kind >= ElementKind::String => feedback.flags |= ElementFlags::HOLE,
            Some(index) if key.is_number() && index <= i32::MAX as u32 => {
                feedback.flags.set(
                    ElementFlags::DOUBLE_INDEX,
                    feedback.flags.contains(ElementFlags::DOUBLE_INDEX) || !key.is_int(),
                );
            }
            _ => feedback.flags |= ElementFlags::OTHER,
        }
        if key.is_number() {
            feedback.kinds |= 1 << kind as u8;
        }
        Ok(converted)
    }

    pub(crate) fn load_element(&mut self, mut code: Gc<Code>, site: usize, receiver: Value, key: Value) -> JsResult {
        let key = self.element_key(code, site, receiver, key)?;
        let Some(index) = key.as_index() else {
            return self.load_named(code, CacheId::Element(site as u32), receiver, key);
        };
        let (object, index) = (receiver.as_object(), index as usize);
        let found =
            match (object.and_then(Object::dense), object.and_then(Object::as_typed_array), receiver.as_string()) {
                (Some(dense), ..) => dense.get(index),
                (_, Some(array), _) => array.get(self, index),
                (.., Some(string)) => string.units(self).get(index).map(|unit| self.unit_string(unit).into()),
                _ => {
                    let own =
                        object.filter(|object| !object.class().is_exotic).and_then(|it| it.own_element(index as u32));
                    return own.and_then(Property::value).map_or_else(|| self.get_uncached(receiver, key), Ok);
                }
            };
        if found.is_none() {
            code.elements[site].flags |= ElementFlags::HOLE;
        }
        found
            .or(self.holes_are_undefined().then_some(Value::UNDEFINED))
            .map_or_else(|| self.get_uncached(receiver, key), Ok)
    }

    pub(crate) fn store_element(
        &mut self,
        mut code: Gc<Code>,
        (pc, site): (usize, usize),
        [target, key, value]: [Value; 3],
        mode: Store,
    ) -> JsResult<()> {
        let key = self.element_key(code, site, target, key)?;
        let Some(index) = key.as_index().map(|index| index as usize) else {
            return self.store_named(code, CacheId::Element(site as u32), target, key, value, mode);
        };
        code.types[pc] |= Seen::of(value);
        let object = target.as_object();
        if let Some(array) = object.and_then(Object::as_typed_array).filter(|_| mode != Store::Define) {
            if index >= array.len() {
                code.elements[site].flags |= ElementFlags::HOLE;
            }
            return array.set(self, index, value);
        }
        match object.and_then(Object::dense) {
            Some(dense) if index >= dense.len() => {
                code.elements[site].flags |= ElementFlags::GROWS | ElementFlags::HOLE
            }
            Some(dense) if dense.get(index).is_none() => code.elements[site].flags |= ElementFlags::HOLE,
            _ => {}
        }
        let result = self.store_uncached(target, key, value, mode);
        code.elements[site].kinds |= object.map_or(0, |object| 1 << object.element_kind() as u8);
        result
    }
}

/// The three kinds of store instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Store {
    Sloppy,
    Strict,
    Define,
}

impl Store {
    pub fn assignment(strict: bool) -> Store {
        if strict { Store::Strict } else { Store::Sloppy }
    }
}
