//! Dense storage of indexed properties.
//!
//! The kind of storage is a byte of the header and not part of the shape, so an indexed access tests no shape, and a
//! named access does not care how the elements are stored. Any dense kind may have holes. Dense elements are always
//! writable, enumerable and configurable, and their object is extensible and no prototype.

use super::{Attributes, JsArray, Object, Property, SparseElements};
use crate::heap::{Buffer, CellFlags, CellKind, Compact, Trace, Tracer};
use crate::{Value, Vm};

/// How `value[index]` is stored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, enum_map::Enum)]
#[repr(u8)]
pub enum ElementKind {
    None,
    /// An array of boxed int32s. An array's kind only moves down this list.
    Int32,
    /// An array of raw doubles, with [`DOUBLE_HOLE`] for holes.
    Double,
    /// An array of any values.
    Any,
    /// Any values in an object that is no array. The buffer's capacity is their only bound.
    Object,
    /// A hash table.
    Sparse,
    /// A primitive string.
    String,
    Int8Array,
    Uint8Array,
    Uint8ClampedArray,
    Int16Array,
    Uint16Array,
    Int32Array,
    Uint32Array,
    Float32Array,
    Float64Array,
    Float16Array,
    BigInt64Array,
    BigUint64Array,
}

/// A NaN that no boxed number has.
pub const DOUBLE_HOLE: u64 = u64::MAX;

/// How many elements the buffer of an empty array or object holds once it is stored into.
pub const FIRST_CAPACITY: usize = 7;
/// A store further than this past the end makes the elements sparse.
const MAX_GAP: usize = 1024;
/// A long buffer with more holes than this for each element does not grow.
const MAX_HOLES_EACH: usize = 32;
/// The most dense elements.
pub(super) const MAX_DENSE: usize = 1 << 27;

impl ElementKind {
    pub const ALL: [ElementKind; 19] = {
        use ElementKind::*;
        [
            None,
            Int32,
            Double,
            Any,
            Object,
            Sparse,
            String,
            Int8Array,
            Uint8Array,
            Uint8ClampedArray,
            Int16Array,
            Uint16Array,
            Int32Array,
            Uint32Array,
            Float32Array,
            Float64Array,
            Float16Array,
            BigInt64Array,
            BigUint64Array,
        ]
    };

    /// `Int32`, `Double` and `Any`, as a set.
    pub const DENSE_ARRAYS: u32 = ElementKind::Int32.bit() | ElementKind::Double.bit() | ElementKind::Any.bit();

    /// Its member in a set of kinds.
    #[inline(always)]
    pub const fn bit(self) -> u32 {
        1 << self as u8
    }

    /// Whether an element gives back just the boxed value, int32 or double that was stored in it.
    pub const fn is_read_as_written(self) -> bool {
        self.is_dense()
            || matches!(self, ElementKind::Int32Array | ElementKind::Uint32Array | ElementKind::Float64Array)
    }

    /// Whether this is `Int32`, `Double` or `Any`.
    #[inline(always)]
    pub const fn is_dense_array(self) -> bool {
        matches!(self, ElementKind::Int32 | ElementKind::Double | ElementKind::Any)
    }

    #[inline(always)]
    pub const fn is_dense(self) -> bool {
        self.is_dense_array() || matches!(self, ElementKind::Object)
    }

    /// The narrowest kind of array that can hold `value`.
    #[inline(always)]
    pub const fn holding(value: Value) -> ElementKind {
        if value.is_int() || value.is_hole() {
            ElementKind::Int32
        } else if value.is_number() {
            ElementKind::Double
        } else {
            ElementKind::Any
        }
    }

    /// The word that stands for a missing element.
    #[inline(always)]
    pub const fn hole(self) -> u64 {
        if matches!(self, ElementKind::Double) { DOUBLE_HOLE } else { Value::HOLE.bits() }
    }

    /// `value`, which may be the hole, as this dense kind stores it.
    #[inline(always)]
    pub(crate) fn encode(self, value: Value) -> u64 {
        if self == ElementKind::Double { value.as_number().map_or(DOUBLE_HOLE, f64::to_bits) } else { value.bits() }
    }

    #[inline(always)]
    pub(crate) fn decode(self, word: u64) -> Value {
        match self {
            ElementKind::Double if word == DOUBLE_HOLE => Value::HOLE,
            ElementKind::Double => Value::pure_double(f64::from_bits(word)),
            _ => Value::from_bits(word),
        }
    }
}

/// An object's dense elements. It must not be held across anything that may change the object.
#[derive(Clone, Copy)]
pub struct Dense<'a> {
    pub kind: ElementKind,
    pub(crate) words: &'a [u64],
}

/// Tests whole chunks without a branch, which lets them use vector instructions.
#[inline(always)]
fn position_in(words: &[u64], is_wanted: impl Fn(u64) -> bool) -> Option<usize> {
    let has_none = |chunk: &&[u64; 16]| !chunk.iter().fold(false, |any, &word| any | is_wanted(word));
    let skipped = 16 * words.as_chunks().0.iter().take_while(has_none).count();
    words[skipped..].iter().position(|&word| is_wanted(word)).map(|position| skipped + position)
}

impl<'a> Dense<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.words.len()
    }

    pub fn is_empty(self) -> bool {
        self.words.is_empty()
    }

    /// The element, unless it is a hole or out of bounds.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Value> {
        self.kind.decode(*self.words.get(index)?).present()
    }

    /// The elements, holes included.
    #[inline(always)]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + 'a {
        self.words.iter().map(move |&word| self.kind.decode(word))
    }

    /// The first index whose element is the number `wanted`.
    pub fn position_of_number(self, wanted: f64) -> Option<usize> {
        // Where numbers are boxed, a whole one has two forms and zero has three.
        let [a, b, c] = [Value::number(wanted + 0.0), Value::double(wanted), Value::double(-wanted)];
        match self.kind {
            ElementKind::Double => position_in(self.words, |word| f64::from_bits(word) == wanted),
            _ if wanted.is_nan() => None,
            ElementKind::Int32 => self.position_of(a),
            _ if wanted == 0.0 => position_in(self.words, |word| [a, b, c].contains(&Value::from_bits(word))),
            _ => position_in(self.words, |word| (word == a.bits()) | (word == b.bits())),
        }
    }

    /// The first index whose element is boxed as exactly `wanted` is.
    pub fn position_of(self, wanted: Value) -> Option<usize> {
        (self.kind != ElementKind::Double).then(|| position_in(self.words, |word| word == wanted.bits()))?
    }

    /// Whether some element is missing.
    #[inline]
    pub fn has_holes(self) -> bool {
        let hole = self.kind.hole();
        position_in(self.words, |word| word == hole).is_some()
    }

    #[inline(always)]
    pub fn slice(self, range: std::ops::Range<usize>) -> Dense<'a> {
        Dense { kind: self.kind, words: &self.words[range] }
    }

    /// Values, perhaps with holes, seen as elements of the most general kind.
    #[inline(always)]
    pub fn of_values(values: &'a [Value]) -> Dense<'a> {
        // SAFETY: a value is a transparent word.
        let words = unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), values.len()) };
        Dense { kind: ElementKind::Any, words }
    }
}

impl Object {
    #[inline(always)]
    pub fn element_kind(self) -> ElementKind {
        self.header.elements
    }

    /// The elements, if they are dense: up to an array's length, or up to another object's capacity.
    #[inline(always)]
    pub fn dense<'a>(self) -> Option<Dense<'a>> {
        let kind = self.element_kind();
        let length = match self.as_dense_array() {
            Some(array) => array.len() as usize,
            None if kind == ElementKind::Object => self.elements.get().capacity(),
            None => return None,
        };
        // SAFETY: a dense array's length never exceeds its capacity.
        Some(Dense { kind, words: unsafe { self.elements.get().words().get_unchecked(..length) } })
    }

    #[inline(always)]
    pub(super) fn trace_elements(self, tracer: &mut Tracer) {
        let buffer = self.elements.get();
        match self.element_kind() {
            ElementKind::Int32 | ElementKind::Double => {
                tracer.mark_buffer(buffer, self.header.flags.contains(CellFlags::TRIMMED))
            }
            ElementKind::Any => tracer.trace_buffer(buffer, self.cast::<JsArray>().len() as usize),
            ElementKind::Object => tracer.trace_buffer(buffer, usize::MAX),
            _ => buffer.cast::<SparseElements>().trace(tracer),
        }
    }

    /// Moves a dense array to `kind` if that is wider than its own. The buffer stays the same.
    #[inline(always)]
    pub(crate) fn widen_elements(self, kind: ElementKind) {
        if kind > self.element_kind() {
            self.convert_elements(kind);
        }
    }

    #[cold]
    fn convert_elements(mut self, kind: ElementKind) {
        let old = std::mem::replace(&mut self.header.elements, kind);
        if old == ElementKind::Double || kind == ElementKind::Double {
            let canonical = |value: Value| value.as_number().map_or(value, Value::number);
            self.elements.get().words().iter_mut().for_each(|word| *word = kind.encode(canonical(old.decode(*word))));
        }
    }

    /// Makes the dense buffer hold at least `capacity` elements.
    #[inline(always)]
    pub(super) fn reserve_elements(self, vm: &mut Vm, capacity: usize) {
        let old = self.elements.get().capacity();
        if capacity > old {
            self.grow_elements(vm, capacity.max(old * 2).max(FIRST_CAPACITY).min(MAX_DENSE.max(capacity)));
        }
    }

    #[inline(never)]
    pub(super) fn grow_elements(mut self, vm: &mut Vm, capacity: usize) {
        let dense = self.dense().expect("the elements are dense");
        let buffer =
            vm.new_buffer(CellKind::Values, Buffer::rounded_capacity(capacity), dense.words, dense.kind.hole());
        self.elements = Compact::new(buffer);
        vm.barrier(self);
    }

    /// Makes room for an element, if the elements are dense and can stay so.
    #[inline(always)]
    pub(crate) fn reserve_dense(self, vm: &mut Vm, index: usize) -> bool {
        if !self.element_kind().is_dense() || (index >= self.elements.get().capacity() && self.would_be_thin(index)) {
            return false;
        }
        self.reserve_elements(vm, index + 1);
        true
    }

    /// Whether growing the dense buffer to reach `index` would mostly add holes.
    #[inline(always)]
    fn would_be_thin(self, index: usize) -> bool {
        let dense = self.dense().expect("the elements are dense");
        let is_append = self.kind() == CellKind::Array && index == dense.len();
        // Each step may be short while the buffer doubles, as it does for keys that are bit flags.
        let is_mostly_holes = || dense.iter().filter(|value| !value.is_hole()).count() * MAX_HOLES_EACH < index;
        index >= (self.elements.get().capacity() + MAX_GAP).min(MAX_DENSE)
            || (index >= MAX_GAP && !is_append && is_mostly_holes())
    }

    /// Creates or overwrites an own element, if the elements are dense and can stay so. Looks at no prototype.
    #[inline(always)]
    pub fn put_dense(self, vm: &mut Vm, index: usize, value: Value) -> bool {
        if !self.reserve_dense(vm, index) {
            return false;
        }
        // Arithmetic may leave a whole number as a double, which is no reason to widen the array.
        let is_narrow = self.element_kind() == ElementKind::Int32 && !value.is_int();
        let value = if is_narrow { value.as_number().map_or(value, Value::number) } else { value };
        self.widen_elements(ElementKind::holding(value));
        self.elements.get().words()[index] = self.element_kind().encode(value);
        vm.barrier_for(self, value);
        if let Some(mut array) = self.as_dense_array().filter(|array| index >= array.len() as usize) {
            array.length = Value::int(index as i32 + 1);
        }
        true
    }

    #[inline]
    pub(crate) fn own_element(self, index: u32) -> Option<Property> {
        match self.dense() {
            Some(dense) => dense.get(index as usize).map(|value| Property::data(value, Attributes::ALL)),
            None => self.sparse()?.get(index),
        }
    }

    /// Creates or replaces an own element with no checks, and extends an array's length over it.
    pub(crate) fn put_element(self, vm: &mut Vm, index: u32, property: Property) {
        if property.attributes != Attributes::ALL || !self.put_dense(vm, index as usize, property.stored) {
            self.put_sparse(vm, index, property);
        }
    }

    pub(crate) fn remove_element(self, index: u32) {
        match (self.dense(), self.sparse()) {
            (Some(dense), _) if (index as usize) < dense.len() => {
                self.elements.get().words()[index as usize] = dense.kind.hole()
            }
            (_, Some(mut sparse)) => sparse.remove(index),
            _ => {}
        }
    }

    /// The indices of the stored elements, rising.
    pub(crate) fn element_indices(self) -> Vec<u32> {
        match self.dense() {
            Some(dense) => {
                (0..).zip(dense.iter()).filter(|(_, value)| !value.is_hole()).map(|(index, _)| index).collect()
            }
            None => self.sparse().map(|sparse| sparse.sorted_indices()).unwrap_or_default(),
        }
    }

    /// False only if the object certainly has no own indexed property.
    #[inline]
    pub fn may_have_elements(self) -> bool {
        self.elements.non_empty().is_some() || self.class().exotic.is_some()
    }
}

impl Vm {
    /// Whether no prototype has an element, so that a hole reads as `undefined`.
    #[inline(always)]
    pub fn holes_are_undefined(&self) -> bool {
        self.protectors.holes_are_undefined.holds
    }

    /// Whether no prototype could refuse or intercept a store to a hole.
    #[inline(always)]
    pub fn holes_are_writable(&self) -> bool {
        self.protectors.holes_are_writable.holds
    }

    pub(super) fn prototype_gained_element(&mut self, attributes: Attributes) {
        self.break_protector(|protectors| &mut protectors.holes_are_undefined);
        if !attributes.contains(Attributes::WRITABLE) {
            self.break_protector(|protectors| &mut protectors.holes_are_writable);
        }
        if attributes.contains(Attributes::ACCESSOR) {
            // Reading a hole of a plain array must run no code.
            self.distrust_array_iteration();
        }
    }
}
