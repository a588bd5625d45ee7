//! Arrays: objects whose `length` follows their elements.

use std::ops::Range;

use super::elements::MAX_DENSE;
use super::{Attributes, Class, Dense, Descriptor, ElementKind, JsObject, Object, Property, Shape};
use crate::heap::{Buffer, CellFlags, CellKind, Compact, Gc, copy_short, fill_short};
use crate::{JsResult, Throw, Value, Vm};

/// `new Array(n)` reserves room for up to this many elements.
const MAX_PREALLOCATED: u32 = 1 << 25;

/// A dense array's buffer is at least as long as the array, and holds holes past its end.
#[repr(C)]
pub struct JsArray {
    pub(crate) object: JsObject,
    /// Boxed, so that a cache reads it like any property. An int32 while the array is dense.
    pub(crate) length: Value,
}

/// A pointer to an array.
pub type Array = Gc<JsArray>;

impl Class {
    pub fn array() -> &'static Class {
        &const { Class::without_data::<JsArray>("Array", None) }
    }
}

impl Object {
    /// This as an array. A proxy for one is not.
    #[inline(always)]
    pub fn as_array(self) -> Option<Array> {
        self.cast_if(CellKind::Array)
    }

    /// This as an array with dense elements. Such an array is extensible and its length is writable.
    #[inline(always)]
    pub fn as_dense_array(self) -> Option<Array> {
        self.element_kind().is_dense_array().then(|| self.cast())
    }
}

impl Array {
    #[inline(always)]
    pub fn object(self) -> Object {
        self.cast()
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.length.as_int().map_or_else(|| self.length.as_number().unwrap_or_default() as u32, |length| length as u32)
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Appends an element without looking at prototypes. The array must be extensible and shorter than 2^32 - 1.
    #[inline]
    pub fn push(self, vm: &mut Vm, value: Value) {
        if !self.object().put_dense(vm, self.len() as usize, value) {
            self.object().put_sparse(vm, self.len(), Property::data(value, Attributes::ALL));
        }
    }

    /// Takes out the last element, if the array is dense and that is no hole.
    #[inline(always)]
    pub fn pop(mut self) -> Option<Value> {
        let (dense, last) = (self.object().dense()?, self.len().checked_sub(1)?);
        let value = dense.get(last as usize)?;
        self.object.elements.get().words()[last as usize] = dense.kind.hole();
        self.length = Value::int(last as i32);
        Some(value)
    }

    /// Replaces the elements in `range` of a dense array with `items`, holes and all, and moves the rest.
    /// Does nothing and returns false if the array would be too long to stay dense. `items` must not view this array.
    pub fn splice(mut self, vm: &mut Vm, range: Range<usize>, items: Dense) -> bool {
        let (mut object, length) = (self.object(), self.len() as usize);
        assert!(object.element_kind().is_dense_array() && range.start <= range.end && range.end <= length);
        let new_length = length - range.len() + items.len();
        if new_length > MAX_DENSE {
            return false;
        }
        if items.kind > object.element_kind() {
            object.widen_elements(items.iter().map(ElementKind::holding).max().unwrap_or(ElementKind::Int32));
        }
        object.reserve_elements(vm, new_length);
        let (kind, buffer) = (object.element_kind(), object.elements.get());
        // Dropping the front of the buffer makes a queue linear.
        let shrinkage = length.saturating_sub(new_length);
        match (range.start == 0 && shrinkage > 0 && new_length > 16).then(|| buffer.trim_front(shrinkage)).flatten() {
            Some(trimmed) => {
                object.elements = Compact::new(trimmed);
                object.header.flags |= CellFlags::TRIMMED;
            }
            None => {
                buffer.words().copy_within(range.end..length, range.start + items.len());
                buffer.words()[new_length..new_length + shrinkage].fill(kind.hole());
            }
        }
        copy_elements(&mut object.elements.get().words()[range.start..][..items.len()], kind, items);
        self.length = Value::int(new_length as i32);
        if kind == ElementKind::Any && !items.is_empty() {
            vm.barrier(self);
        }
        true
    }

    /// Makes room in a dense array for `capacity` elements, if it could have that many.
    pub fn reserve(self, vm: &mut Vm, capacity: usize) {
        if (self.object.elements.get().capacity() + 1..=MAX_DENSE).contains(&capacity) {
            self.object().grow_elements(vm, capacity);
        }
    }

    /// Stores `value` all over a range within a dense array.
    pub fn fill(self, vm: &mut Vm, range: Range<usize>, value: Value) {
        if !range.is_empty() && self.object().put_dense(vm, range.start, value) {
            let words = &mut self.dense_words()[range];
            words.fill(words[0]);
        }
    }

    /// Reverses a dense array, holes and all.
    pub fn reverse(self) {
        self.dense_words().reverse();
    }

    fn dense_words<'a>(self) -> &'a mut [u64] {
        assert!(self.object().element_kind().is_dense_array());
        &mut self.object.elements.get().words()[..self.len() as usize]
    }

    /// Sets the length, deleting elements from the end. False if one of them is not configurable.
    pub fn set_length(mut self, vm: &mut Vm, length: u32) -> bool {
        let (mut object, old) = (self.object(), self.len());
        let capacity = if object.element_kind().is_dense() { object.elements.get().capacity() as u32 } else { 0 };
        if length > old.max(capacity).max(MAX_PREALLOCATED) {
            object.make_sparse(vm);
        }
        let mut reached = length;
        if let Some(dense) = object.dense() {
            if length == 0 && dense.len() > 64 {
                object.elements = Compact::EMPTY;
            } else if length < old {
                object.elements.get().words()[length as usize..old as usize].fill(dense.kind.hole());
            } else {
                object.reserve_elements(vm, length as usize);
            }
        } else if let Some(mut sparse) = object.sparse().filter(|_| length < old) {
            reached = sparse.truncate(length..old);
        }
        self.length = Value::from(reached);
        reached == length
    }

    pub(super) fn length_property(self) -> Property {
        let is_fixed = self.object.header.flags.contains(CellFlags::FIXED_LENGTH);
        Property::data(self.length, if is_fixed { Attributes::empty() } else { Attributes::WRITABLE })
    }

    pub(super) fn define_length(mut self, vm: &mut Vm, mut descriptor: Descriptor) -> JsResult<bool> {
        if let Some(value) = descriptor.value {
            let length = vm.to_uint32(value)?;
            if f64::from(length) != vm.to_number(value)? {
                return Err(vm.invalid_array_length());
            }
            descriptor.value = Some(length.into());
        }
        let Some(wanted) = descriptor.apply(vm, Some(self.length_property()), false) else { return Ok(false) };
        let reached = self.set_length(vm, wanted.stored.as_number().unwrap_or_default() as u32);
        if !wanted.is_writable() {
            self.object().make_sparse(vm);
            self.object.header.flags |= CellFlags::FIXED_LENGTH;
        }
        Ok(reached)
    }
}

#[inline(always)]
fn copy_elements(words: &mut [u64], kind: ElementKind, items: Dense) {
    if (kind == ElementKind::Double) == (items.kind == ElementKind::Double) {
        copy_short(words, items.words);
    } else {
        words.iter_mut().zip(items.iter()).for_each(|(word, value)| *word = kind.encode(value));
    }
}

impl Vm {
    #[inline(always)]
    fn allocate_array(&mut self, shape: Gc<Shape>, kind: ElementKind, length: usize) -> Array {
        let object = JsObject::new(shape, CellKind::Array, kind, CellFlags::empty());
        self.allocate(JsArray { object, length: Value::int(length as i32) })
    }

    /// An array of `values`, among which may be holes.
    #[inline]
    pub fn new_array(&mut self, values: &[Value]) -> Array {
        let kind = values.iter().map(|&value| ElementKind::holding(value)).max().unwrap_or(ElementKind::Int32);
        self.new_array_of_kind(kind, Dense::of_values(values))
    }

    /// An array with a copy of `items`, which `kind` must be wide enough for.
    #[inline(always)]
    pub fn new_array_of_kind(&mut self, kind: ElementKind, items: Dense) -> Array {
        self.new_array_of_words(kind, items.kind, items.words)
    }

    /// Takes a [`Dense`] in parts, which travel in registers.
    fn new_array_of_words(&mut self, kind: ElementKind, source: ElementKind, words: &[u64]) -> Array {
        let items = Dense { kind: source, words };
        self.new_filled_array(kind.min(ElementKind::Any), items.len(), |words| copy_elements(words, kind, items))
    }

    /// An array whose elements `fill` writes, as `kind` stores them.
    #[inline(always)]
    pub(crate) fn new_filled_array(
        &mut self,
        kind: ElementKind,
        length: usize,
        fill: impl FnOnce(&mut [u64]),
    ) -> Array {
        let mut elements = Compact::EMPTY;
        if length > 0 {
            let buffer = self.new_filled_buffer(CellKind::Values, Buffer::rounded_capacity(length), |words| {
                let (used, spare) = words.split_at_mut(length);
                fill(used);
                fill_short(spare, kind.hole());
            });
            elements = Compact::new(buffer);
        }
        let mut array = self.allocate_array(self.shapes.array, kind, length);
        array.object.elements = elements;
        array
    }

    /// An array of `length` elements that `element` makes in turn, without running JavaScript.
    #[inline]
    pub fn new_array_from_fn(&mut self, length: usize, mut element: impl FnMut(&mut Vm, usize) -> Value) -> Array {
        let buffer = self.new_buffer(CellKind::Values, Buffer::rounded_capacity(length), &[], ElementKind::Any.hole());
        let mut array = self.allocate_array(self.shapes.array, ElementKind::Any, length);
        array.object.elements = Compact::new(buffer);
        for index in 0..length {
            buffer.values()[index] = element(self, index);
            self.barrier(array);
        }
        array
    }

    /// `new Array(length)`, with `Array.prototype` unless another is given.
    pub fn new_array_of_length(&mut self, length: u32, prototype: Option<Object>) -> Array {
        let shape =
            prototype.map_or(self.shapes.array, |prototype| self.root_shape(Some(prototype), Class::array(), 0));
        let array = self.allocate_array(shape, ElementKind::Int32, 0);
        if (1..=MAX_PREALLOCATED).contains(&length) {
            array.object().grow_elements(self, length as usize);
        }
        array.set_length(self, length);
        array
    }

    /// An array of holes that the caller will fill. More elements than can be dense would not fit in any heap.
    pub fn new_array_to_fill(&mut self, length: u64) -> JsResult<Array> {
        if length > MAX_DENSE as u64 {
            return Err(self.invalid_array_length());
        }
        let array = self.new_array_of_length(0, None);
        array.reserve(self, length as usize);
        array.set_length(self, length as u32);
        Ok(array)
    }

    pub fn invalid_array_length(&mut self) -> Throw {
        self.range_error("Invalid array length")
    }
}
