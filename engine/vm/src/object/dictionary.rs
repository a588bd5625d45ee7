//! The properties of an object that has a shape of its own: a hash table that keeps insertion order.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Attributes, Object, Property, PropertyCell, Shape};
use crate::cache::Access;
use crate::heap::{CellKind, Compact, Gc, Trace, Tracer};
use crate::{Key, Proto, Value, Vm};

#[derive(Clone, Copy)]
struct Entry {
    key: Key,
    /// The value, or once anything depends on the property, its cell.
    stored: Value,
    attributes: Attributes,
    has_cell: bool,
}

impl Entry {
    #[inline(always)]
    fn cell(&self) -> Option<Gc<PropertyCell>> {
        self.has_cell.then(|| Gc::at(self.stored.bits() as usize))
    }

    #[inline(always)]
    fn property(&self) -> Property {
        Property { stored: self.cell().map_or(self.stored, |cell| cell.value), attributes: self.attributes }
    }
}

#[derive(Default)]
pub(crate) struct Dictionary {
    /// `None` where a property was deleted.
    entries: Vec<Option<Entry>>,
    positions: HashTable<(u32, u32)>,
    /// Cells for keys that something relies on being absent.
    absent: FxHashMap<Key, Gc<PropertyCell>>,
    /// The root shapes of the objects whose prototype this is.
    pub roots: Vec<Gc<Shape>>,
    pub is_prototype: bool,
    /// The megamorphic cache holds the result of a lookup that passed through this object.
    pub is_in_megamorphic_cache: bool,
    enumerable: usize,
}

impl Trace for Dictionary {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external_bytes(size_of::<Dictionary>() + self.entries.capacity() * (size_of::<Entry>() + 12));
        for entry in self.entries.iter().flatten() {
            entry.key.trace(tracer);
            entry.stored.trace(tracer);
        }
        self.absent.trace(tracer);
        self.roots.trace(tracer);
    }
}

fn hash(id: u32) -> u64 {
    FxBuildHasher.hash_one(id)
}

impl Dictionary {
    #[inline(always)]
    fn position(&self, key: Key) -> Option<usize> {
        self.positions.find(hash(key.id()), |&(id, _)| id == key.id()).map(|&(_, position)| position as usize)
    }

    #[inline(always)]
    fn entry(&mut self, key: Key) -> Option<&mut Entry> {
        self.position(key).and_then(|position| self.entries[position].as_mut())
    }

    #[inline(always)]
    pub fn get(&mut self, key: Key) -> Option<Property> {
        self.entry(key).map(|entry| entry.property())
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.entries.iter().flatten().map(|entry| entry.key)
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn attributes(&self) -> impl Iterator<Item = (Key, Attributes)> {
        self.entries.iter().flatten().map(|entry| (entry.key, entry.attributes))
    }

    /// The same properties, if all are what an assignment to a name makes.
    pub fn plain_copy(&self) -> Option<Dictionary> {
        let is_plain =
            |entry: &Entry| entry.attributes == Attributes::ALL && !entry.has_cell && entry.key.as_string().is_some();
        self.entries.iter().flatten().all(is_plain).then(|| Dictionary {
            entries: self.entries.clone(),
            positions: self.positions.clone(),
            enumerable: self.enumerable,
            ..Dictionary::default()
        })
    }

    pub fn has_enumerable_keys(&self) -> bool {
        self.enumerable > 0
    }

    fn push(&mut self, entry: Entry) {
        self.enumerable += usize::from(entry.attributes.contains(Attributes::ENUMERABLE));
        let id = entry.key.id();
        self.positions.insert_unique(hash(id), (id, self.entries.len() as u32), |&(id, _)| hash(id));
        self.entries.push(Some(entry));
    }

    fn remove(&mut self, key: Key) -> Option<Entry> {
        let ((_, position), _) = self.positions.find_entry(hash(key.id()), |&(id, _)| id == key.id()).ok()?.remove();
        let entry = self.entries[position as usize].take()?;
        self.enumerable -= usize::from(entry.attributes.contains(Attributes::ENUMERABLE));
        if self.entries.len() > 2 * self.positions.len() + 8 {
            (self.enumerable, self.positions) = (0, HashTable::with_capacity(self.positions.len()));
            std::mem::take(&mut self.entries).into_iter().flatten().for_each(|entry| self.push(entry));
        }
        Some(entry)
    }
}

impl Gc<Shape> {
    #[inline(always)]
    pub(crate) fn dictionary(&mut self) -> &mut Dictionary {
        self.dictionary.as_mut().expect("the shape is a dictionary's")
    }

    /// A lookup through this object may now give another answer.
    fn changed(mut self, vm: &mut Vm, cell: Option<Gc<PropertyCell>>) {
        if let Some(cell) = cell {
            cell.invalidate(vm);
        }
        if std::mem::take(&mut self.dictionary().is_in_megamorphic_cache) {
            vm.megamorphic.clear();
        }
    }

    /// Adds a property, or replaces it in its place.
    pub(super) fn put(mut self, vm: &mut Vm, key: Key, Property { stored, attributes }: Property) {
        let shape = self;
        vm.barrier(shape);
        let dictionary = self.dictionary();
        let Some(entry) = dictionary.entry(key) else {
            dictionary.push(Entry { key, stored, attributes, has_cell: false });
            let absence = if dictionary.absent.is_empty() { None } else { dictionary.absent.remove(&key) };
            vm.count_external_bytes(size_of::<Entry>() * 2);
            vm.is_instanceof_standard &= key != vm.symbols.has_instance || shape == vm.proto(Proto::Function).shape();
            return shape.changed(vm, absence);
        };
        let (old, cell) = (std::mem::replace(&mut entry.attributes, attributes), entry.cell());
        match cell {
            Some(cell) => cell.write(vm, stored),
            None => entry.stored = stored,
        }
        if old != attributes || attributes.contains(Attributes::ACCESSOR) {
            dictionary.enumerable += usize::from(attributes.contains(Attributes::ENUMERABLE));
            dictionary.enumerable -= usize::from(old.contains(Attributes::ENUMERABLE));
            shape.changed(vm, cell);
        }
    }

    pub(super) fn remove(mut self, vm: &mut Vm, key: Key) {
        if let Some(entry) = self.dictionary().remove(key) {
            self.changed(vm, entry.cell());
        }
    }

    /// Invalidates every lookup that went on past this object.
    pub(super) fn invalidate_absences(mut self, vm: &mut Vm) {
        std::mem::take(&mut self.dictionary().absent).into_values().for_each(|cell| cell.invalidate(vm));
        self.changed(vm, None);
    }

    /// The cell of a dictionary's property, or of its absence.
    pub(crate) fn cell_for(mut self, vm: &mut Vm, key: Key) -> Gc<PropertyCell> {
        let shape = self;
        let dictionary = self.dictionary();
        let entry = dictionary.entry(key).copied();
        if let Some(cell) = entry.map_or_else(|| dictionary.absent.get(&key).copied(), |entry| entry.cell()) {
            return cell;
        }
        let cell = vm.new_property_cell(entry.map_or(Value::HOLE, |entry| entry.stored));
        vm.barrier(shape);
        let dictionary = self.dictionary();
        if let Some(entry) = dictionary.entry(key) {
            (entry.stored, entry.has_cell) = (cell.into(), true);
            return cell;
        }
        // Generated code can bring new names for ever.
        if dictionary.absent.len() >= 4096 && dictionary.absent.len() == dictionary.absent.capacity() {
            let unused: Vec<_> = dictionary.absent.extract_if(|_, cell| !cell.has_dependents()).collect();
            dictionary.absent.reserve(dictionary.absent.len());
            unused.into_iter().for_each(|(_, cell)| cell.invalidate(vm));
        }
        dictionary.absent.insert(key, cell);
        cell
    }
}

impl Object {
    /// Gives the object a shape of its own, so that its properties can be watched, and returns that.
    #[inline]
    pub fn make_dictionary(self, vm: &mut Vm) -> Gc<Shape> {
        if self.shape().is_dictionary() { self.shape() } else { self.move_to_dictionary(vm) }
    }

    fn move_to_dictionary(mut self, vm: &mut Vm) -> Gc<Shape> {
        self.create_lazy_properties(vm);
        let old = self.shape();
        let mut shape = vm.allocate(Shape::root(old.prototype, old.class, 0));
        let mut dictionary = Box::<Dictionary>::default();
        for field in old.fields().iter() {
            dictionary.push(Entry {
                key: field.key,
                stored: self.slot(field.slot),
                attributes: field.attributes,
                has_cell: false,
            });
        }
        vm.count_external_bytes(size_of::<Dictionary>() + dictionary.entries.len() * size_of::<Entry>() * 2);
        (shape.extensible, shape.dictionary) = (old.extensible, Some(dictionary));
        self.slots = Compact::EMPTY;
        old.note_leaving(vm);
        self.set_shape(vm, shape);
        shape
    }

    /// Prepares the object for being a prototype, and returns its shape.
    #[inline]
    pub(crate) fn make_prototype(self, vm: &mut Vm) -> Gc<Shape> {
        let mut shape = self.make_dictionary(vm);
        if !std::mem::replace(&mut shape.dictionary().is_prototype, true) {
            if shape.class.exotic.is_some() || self.kind() == CellKind::TypedArray {
                vm.is_instanceof_standard = false;
                vm.prototype_gained_element(Attributes::ACCESSOR);
            }
            self.make_sparse(vm);
            self.sparse_attributes().into_iter().for_each(|attributes| vm.prototype_gained_element(attributes));
        }
        shape
    }

    /// Stores over a plain data property of a dictionary with one look-up. False if that is not the case.
    #[inline]
    pub(crate) fn overwrite_in_table(self, vm: &mut Vm, key: Key, value: Value, access: Access) -> bool {
        let mut shape = self.shape();
        let is_ordinary = access == Access::Store && !shape.class.is_exotic;
        let entry = shape.dictionary.as_mut().filter(|_| is_ordinary).and_then(|table| table.entry(key));
        let Some(entry) = entry.filter(|entry| entry.attributes.contains(Attributes::WRITABLE)) else { return false };
        match entry.cell() {
            Some(cell) => cell.write(vm, value),
            None => entry.stored = value,
        }
        vm.barrier_for(shape, value);
        true
    }

    pub(super) fn is_prototype(self) -> bool {
        self.shape().dictionary.as_ref().is_some_and(|dictionary| dictionary.is_prototype)
    }

    /// What to depend on for assuming that the object keeps its prototype. A change of that ends every absence.
    pub fn watch_prototype(self, vm: &mut Vm) -> Option<super::Watch> {
        let is_watchable = self.class().exotic.is_none() && self.own_named(vm.names.empty).is_none();
        is_watchable.then(|| self.watch(vm, vm.names.empty))
    }

    /// A watch on the own property `key`, which is no index, or on its absence. Builtins use one to tell cheaply that a
    /// method has not been replaced.
    pub fn watch(self, vm: &mut Vm, key: impl crate::IntoKey) -> super::Watch {
        let key = key.into_key(vm);
        let mut cell = self.make_dictionary(vm).cell_for(vm, key);
        if cell.value.is_hole() {
            // An absence that nothing depends on may be dropped.
            cell.add_dependent(super::Dependent::Watch);
        }
        cell.watch()
    }
}
