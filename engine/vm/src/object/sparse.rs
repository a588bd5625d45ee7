//! Indexed properties in a hash table: far apart, with unusual attributes, or on an object that needs watching.

use rustc_hash::FxHashMap;

use super::elements::MAX_DENSE;
use super::{Attributes, ElementKind, Object, Property};
use crate::heap::{CellFlags, CellKind, Compact, Gc, Header};
use crate::{Value, Vm, trace_fields};

#[repr(C)]
pub(crate) struct SparseElements {
    header: Header,
    entries: FxHashMap<u32, Property>,
    /// Past the highest index that was ever stored.
    end: usize,
    has_special_attributes: bool,
}

trace_fields!(SparseElements { entries });

impl SparseElements {
    pub fn get(&self, index: u32) -> Option<Property> {
        self.entries.get(&index).copied()
    }

    pub fn remove(&mut self, index: u32) {
        self.entries.remove(&index);
    }

    pub fn sorted_indices(&self) -> Vec<u32> {
        let mut indices: Vec<_> = self.entries.keys().copied().collect();
        indices.sort_unstable();
        indices
    }

    /// Takes attributes from every element.
    pub fn restrict(&mut self, lost: Attributes) {
        self.entries.values_mut().for_each(|property| property.attributes -= lost);
        self.has_special_attributes = true;
    }

    fn insert(&mut self, index: u32, property: Property) {
        self.entries.insert(index, property);
        self.end = self.end.max(index as usize + 1);
        self.has_special_attributes |= property.attributes != Attributes::ALL;
    }

    /// Removes the elements in `range` from the top down. Returns the length at which one refused, or the start.
    pub fn truncate(&mut self, range: std::ops::Range<u32>) -> u32 {
        let doomed: Vec<u32> = if range.len() < self.entries.len() {
            range.clone().filter(|index| self.entries.contains_key(index)).collect()
        } else {
            self.entries.keys().copied().filter(|index| range.contains(index)).collect()
        };
        let locked = doomed.iter().filter(|index| !self.entries[index].is_configurable()).max();
        let length = locked.map_or(range.start, |index| index + 1);
        doomed.into_iter().filter(|&index| index >= length).for_each(|index| self.remove(index));
        length
    }
}

impl Object {
    /// The table, if the elements are sparse and there have been any.
    pub(super) fn sparse(self) -> Option<Gc<SparseElements>> {
        self.elements.non_empty().filter(|_| self.element_kind() == ElementKind::Sparse).map(Gc::cast)
    }

    pub(super) fn sparse_attributes(self) -> Vec<Attributes> {
        self.sparse()
            .map(|sparse| sparse.entries.values().map(|property| property.attributes).collect())
            .unwrap_or_default()
    }

    fn new_sparse_table(vm: &mut Vm) -> Gc<SparseElements> {
        let header = Header::internal(CellKind::SparseElements, 0);
        vm.allocate(SparseElements { header, entries: FxHashMap::default(), end: 0, has_special_attributes: false })
    }

    pub(super) fn make_sparse(mut self, vm: &mut Vm) {
        let Some(dense) = self.dense() else { return };
        let mut elements = Compact::EMPTY;
        if dense.iter().any(|value| !value.is_hole()) {
            let mut table = Object::new_sparse_table(vm);
            table.entries.reserve(dense.iter().filter(|value| !value.is_hole()).count());
            let present = (0..).zip(dense.iter()).filter(|(_, value)| !value.is_hole());
            present.for_each(|(index, value)| table.insert(index, Property::data(value, Attributes::ALL)));
            vm.count_external_bytes(table.entries.len() * 32);
            elements = Compact::new(table.cast());
        }
        (self.header.elements, self.elements) = (ElementKind::Sparse, elements);
        vm.barrier(self);
    }

    pub(super) fn put_sparse(mut self, vm: &mut Vm, index: u32, property: Property) {
        self.make_sparse(vm);
        let mut table = self.sparse().unwrap_or_else(|| Object::new_sparse_table(vm));
        self.elements = Compact::new(table.cast());
        vm.barrier(self);
        vm.barrier(table);
        table.insert(index, property);
        vm.charge_external_bytes(32);
        if property.accessors().is_some() && self.shape() == vm.array_shape() {
            // Reading an element of a plain array must run no code.
            self.make_dictionary(vm);
        }
        if let Some(mut array) = self.as_array().filter(|array| index >= array.len()) {
            array.length = Value::from(index + 1);
        }
        if self.is_prototype() {
            vm.prototype_gained_element(property.attributes);
        } else {
            self.make_dense_if_full(vm, table);
        }
    }

    /// An array that is filled from its end starts out sparse.
    fn make_dense_if_full(mut self, vm: &mut Vm, table: Gc<SparseElements>) {
        let length = self.as_array().map_or(table.end, |array| array.len() as usize);
        let is_ordinary = self.shape().extensible && self.class().exotic.is_none() && !table.has_special_attributes;
        let is_full = length <= table.entries.len() * 8 && length <= MAX_DENSE;
        if !is_full || !is_ordinary || self.header.flags.contains(CellFlags::FIXED_LENGTH) {
            return;
        }
        let widest = table.entries.values().map(|property| ElementKind::holding(property.stored)).max();
        let kind = self.as_array().and(widest).unwrap_or(ElementKind::Object);
        let buffer = vm.new_buffer(CellKind::Values, length, &[], kind.hole());
        table
            .entries
            .iter()
            .for_each(|(&index, property)| buffer.words()[index as usize] = kind.encode(property.stored));
        (self.header.elements, self.elements) = (kind, Compact::new(buffer));
        vm.barrier(self);
    }
}
