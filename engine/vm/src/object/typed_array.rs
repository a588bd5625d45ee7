//! Array buffers and typed arrays. The bytes lie in the heap, so a pointer into them keeps them alive.

use super::{Attributes, Class, Descriptor, ElementKind, Exotic, HostData, Instance, JsObject, Object, Property};
use crate::heap::{Buffer, CellFlags, CellKind, Gc, List};
use crate::number::to_int32;
use crate::{JsResult, Key, Value, Vm, trace_fields};

/// The most bytes in one buffer.
pub const MAX_BYTE_LENGTH: usize = i32::MAX as usize;

/// The data of an `ArrayBuffer` or `SharedArrayBuffer`.
pub struct ArrayBuffer {
    /// `None` once detached. A resizable buffer reserves its maximum at once.
    storage: Option<Gc<Buffer>>,
    pub byte_length: usize,
    pub max_byte_length: Option<usize>,
    pub is_shared: bool,
    /// Most buffers have one view. Any others are among the heap's watched cells, which do not keep them alive.
    first_view: Option<TypedArray>,
    has_more_views: bool,
}

trace_fields!(ArrayBuffer { storage, first_view });

impl HostData for ArrayBuffer {
    const NAME: &'static str = "ArrayBuffer";
}

impl ArrayBuffer {
    pub fn is_detached(&self) -> bool {
        self.storage.is_none()
    }

    /// The contents. Take them anew after anything that may have run JavaScript.
    pub fn bytes<'a>(&self) -> &'a mut [u8] {
        // SAFETY: the storage has at least `byte_length` bytes, and the slice keeps it alive.
        self.storage
            .map_or(&mut [], |storage| unsafe { std::slice::from_raw_parts_mut(storage.tail(), self.byte_length) })
    }
}

impl Instance<ArrayBuffer> {
    pub fn detach(self, vm: &mut Vm) {
        let buffer = self.write(vm);
        (buffer.storage, buffer.byte_length) = (None, 0);
        self.update_views(vm);
    }

    /// `byte_length` must be within the maximum.
    pub fn resize(self, vm: &mut Vm, byte_length: usize) {
        assert!(self.max_byte_length.is_some_and(|max| byte_length <= max) && !self.is_detached());
        self.bytes().get_mut(byte_length..).unwrap_or_default().fill(0);
        self.write(vm).byte_length = byte_length;
        self.update_views(vm);
    }

    /// Views cache their length so that an access needs one bounds check.
    fn update_views(self, vm: &mut Vm) {
        vm.break_protector(|protectors| &mut protectors.buffers_are_stable);
        self.first_view.into_iter().for_each(TypedArray::update_length);
        let candidates = if self.has_more_views { vm.watched_cells() } else { &[] };
        let views = candidates.iter().filter(|cell| cell.kind == CellKind::TypedArray);
        views
            .map(|cell| cell.cast::<JsTypedArray>())
            .filter(|view| view.buffer == self)
            .for_each(TypedArray::update_length);
    }
}

#[repr(C)]
pub struct JsTypedArray {
    object: JsObject,
    /// Boxed, so that a cache reads it like any property. Zero while the array is out of bounds.
    pub(crate) length: Value,
    pub(crate) data: *mut u8,
    pub buffer: Instance<ArrayBuffer>,
    pub byte_offset: usize,
    /// `None` if the length follows a resizable buffer's.
    pub fixed_length: Option<u32>,
}

/// A pointer to a typed array.
pub type TypedArray = Gc<JsTypedArray>;

impl ElementKind {
    #[inline(always)]
    pub const fn is_typed_array(self) -> bool {
        self as u8 >= ElementKind::Int8Array as u8
    }

    pub const fn is_bigint(self) -> bool {
        matches!(self, ElementKind::BigInt64Array | ElementKind::BigUint64Array)
    }

    /// The bytes in one element.
    #[inline(always)]
    pub const fn byte_size(self) -> usize {
        use ElementKind::*;
        match self {
            Int8Array | Uint8Array | Uint8ClampedArray => 1,
            Int16Array | Uint16Array | Float16Array => 2,
            Int32Array | Uint32Array | Float32Array => 4,
            _ => 8,
        }
    }

    /// The number that the low bytes of `raw` stand for in a typed array of numbers.
    #[inline(always)]
    pub fn number_from_raw(self, raw: u64) -> Value {
        match self {
            ElementKind::Int8Array => Value::int((raw as i8).into()),
            ElementKind::Int16Array => Value::int((raw as i16).into()),
            ElementKind::Uint32Array => Value::from(raw as u32),
            ElementKind::Float16Array => Value::double(crate::number::f16_to_f64(raw as u16)),
            ElementKind::Float32Array => Value::double(f32::from_bits(raw as u32).into()),
            ElementKind::Float64Array => Value::double(f64::from_bits(raw)),
            _ => Value::int(raw as i32),
        }
    }

    /// What a typed array of numbers stores for the number `value`, in the low bytes.
    #[inline(always)]
    pub fn number_to_raw(self, value: Value) -> u64 {
        let number = value.as_number().unwrap_or(f64::NAN);
        match self {
            ElementKind::Uint8ClampedArray => (number.round_ties_even() as u8).into(),
            ElementKind::Float16Array => crate::number::f64_to_f16(number).into(),
            ElementKind::Float32Array => (number as f32).to_bits().into(),
            ElementKind::Float64Array => number.to_bits(),
            _ => value.as_int().unwrap_or_else(|| to_int32(number)) as u64,
        }
    }

    /// The value of an element of any typed array, from its zero-extended bytes.
    pub fn value_from_raw(self, vm: &mut Vm, raw: u64) -> Value {
        match self {
            ElementKind::BigInt64Array => vm.new_small_bigint((raw as i64) < 0, (raw as i64).unsigned_abs()).into(),
            ElementKind::BigUint64Array => vm.new_small_bigint(false, raw).into(),
            _ => self.number_from_raw(raw),
        }
    }

    /// Converts any value for a store into a typed array, which may run JavaScript.
    pub fn value_to_raw(self, vm: &mut Vm, value: Value) -> JsResult<u64> {
        Ok(if self.is_bigint() {
            vm.to_bigint(value)?.low_bits()
        } else {
            self.number_to_raw(vm.to_number_value(value)?)
        })
    }
}

impl Object {
    #[inline(always)]
    pub fn as_typed_array(self) -> Option<TypedArray> {
        self.cast_if(CellKind::TypedArray)
    }
}

impl TypedArray {
    #[inline(always)]
    pub fn object(self) -> Object {
        self.cast()
    }

    #[inline(always)]
    pub fn kind(self) -> ElementKind {
        self.object.header.elements
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.length.bits() as u32 as usize
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Where the first element is. It never moves.
    pub fn data_address(self) -> usize {
        self.data.expose_provenance()
    }

    /// Whether the buffer is detached, or has shrunk past the array's end.
    pub fn is_out_of_bounds(self) -> bool {
        let end = self.byte_offset + self.fixed_length.unwrap_or(0) as usize * self.kind().byte_size();
        self.buffer.is_detached() || end > self.buffer.byte_length
    }

    fn update_length(mut self) {
        let tracked = || ((self.buffer.byte_length - self.byte_offset) / self.kind().byte_size()) as u32;
        let length = if self.is_out_of_bounds() { 0 } else { self.fixed_length.unwrap_or_else(tracked) };
        self.length = Value::int(length as i32);
    }

    /// The elements' bytes. Take them anew after anything that may have run JavaScript.
    pub fn bytes<'a>(self) -> &'a mut [u8] {
        // SAFETY: `length` is kept within the buffer, and the slice keeps the storage alive.
        unsafe { std::slice::from_raw_parts_mut(self.data, self.len() * self.kind().byte_size()) }
    }

    /// The element's bytes, zero-extended, if it is in bounds.
    #[inline(always)]
    pub fn raw(self, index: usize) -> Option<u64> {
        // SAFETY: the index is in bounds, and the offset is a multiple of the element's size.
        (index < self.len()).then(|| unsafe {
            match self.kind().byte_size() {
                1 => self.data.add(index).read().into(),
                2 => self.data.cast::<u16>().add(index).read().into(),
                4 => self.data.cast::<u32>().add(index).read().into(),
                _ => self.data.cast::<u64>().add(index).read(),
            }
        })
    }

    /// Stores the low bytes of `raw`, if the index is in bounds.
    #[inline(always)]
    pub fn set_raw(self, index: usize, raw: u64) {
        // SAFETY: as in `raw`.
        unsafe {
            match self.kind().byte_size() {
                _ if index >= self.len() => {}
                1 => self.data.add(index).write(raw as u8),
                2 => self.data.cast::<u16>().add(index).write(raw as u16),
                4 => self.data.cast::<u32>().add(index).write(raw as u32),
                _ => self.data.cast::<u64>().add(index).write(raw),
            }
        }
    }

    pub fn get(self, vm: &mut Vm, index: usize) -> Option<Value> {
        self.raw(index).map(|raw| self.kind().value_from_raw(vm, raw))
    }

    /// Converts `value`, then stores it if the index is still in bounds.
    pub fn set(self, vm: &mut Vm, index: usize, value: Value) -> JsResult<()> {
        let raw = self.kind().value_to_raw(vm, value)?;
        self.set_raw(index, raw);
        Ok(())
    }
}

/// A key that spells a number is an index here, even if it is no valid one.
fn numeric_index(key: Key) -> Option<usize> {
    let Some(name) = key.as_string() else { return key.as_index().map(|index| index as usize) };
    let units = name.flat_units()?;
    u8::try_from(units.get(0)?).ok().filter(|first| first.is_ascii_digit() || b"-IN".contains(first))?;
    let text = units.to_rust_string();
    (text == "-0" || ryu_js::Buffer::new().format(crate::number::parse(units)) == text).then_some(usize::MAX)
}

struct IntegerIndexed;

impl Exotic for IntegerIndexed {
    fn intercepts(&self, _vm: &Vm, name: Key) -> bool {
        numeric_index(name).is_some()
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        let array: TypedArray = object.cast();
        let is_fixed =
            array.fixed_length.is_some() && (array.buffer.max_byte_length.is_none() || array.buffer.is_shared);
        if is_fixed {
            object.ordinary_prevent_extensions(vm);
        }
        Ok(is_fixed)
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Property>> {
        Ok(match numeric_index(key) {
            Some(index) => {
                object.cast::<JsTypedArray>().get(vm, index).map(|value| Property::data(value, Attributes::ALL))
            }
            None => object.ordinary_get_own_property(vm, key),
        })
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        let Some(index) = numeric_index(key) else { return object.ordinary_define_own_property(vm, key, descriptor) };
        let array: TypedArray = object.cast();
        let restricts = [descriptor.configurable, descriptor.enumerable, descriptor.writable].contains(&Some(false));
        if index >= array.len() || restricts || descriptor.is_accessor() {
            return Ok(false);
        }
        descriptor.value.map_or(Ok(()), |value| array.set(vm, index, value)).map(|()| true)
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        let array: TypedArray = object.cast();
        numeric_index(key).map_or_else(|| object.ordinary_has_property(vm, key), |index| Ok(index < array.len()))
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, receiver: Value) -> JsResult {
        match numeric_index(key) {
            Some(index) => Ok(object.cast::<JsTypedArray>().get(vm, index).unwrap_or_default()),
            None => object.ordinary_get(vm, key, receiver),
        }
    }

    fn set(&self, vm: &mut Vm, object: Object, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        let array: TypedArray = object.cast();
        match numeric_index(key) {
            Some(index) if receiver == object.into() => array.set(vm, index, value).map(|()| true),
            Some(index) if index >= array.len() => Ok(true),
            _ => object.ordinary_set(vm, key, value, receiver),
        }
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        let array: TypedArray = object.cast();
        Ok(numeric_index(key).map_or_else(|| object.ordinary_delete(vm, key), |index| index >= array.len()))
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List<Key>> {
        let mut keys = List::new();
        (0..object.cast::<JsTypedArray>().len() as u32).for_each(|index| keys.push(vm, Key::index(index)));
        let named = object.ordinary_own_keys(vm);
        keys.extend_from_slice(vm, &named);
        Ok(keys)
    }
}

impl Class {
    pub fn typed_array() -> &'static Class {
        &const { Class::without_data::<JsTypedArray>("TypedArray", Some(&IntegerIndexed)) }
    }
}

impl Vm {
    /// A buffer of zeros. A RangeError past [`MAX_BYTE_LENGTH`] or the heap's limit.
    pub fn new_array_buffer(
        &mut self,
        prototype: Object,
        byte_length: u64,
        max_byte_length: Option<u64>,
        is_shared: bool,
    ) -> JsResult<Instance<ArrayBuffer>> {
        let reserved = max_byte_length.unwrap_or(0).max(byte_length);
        if reserved > MAX_BYTE_LENGTH.min(self.options.heap_max_bytes()) as u64 {
            return Err(self.range_error("Array buffer allocation failed"));
        }
        let storage = Some(self.new_zeroed_buffer(reserved as usize));
        let (byte_length, max_byte_length) = (byte_length as usize, max_byte_length.map(|max| max as usize));
        let buffer =
            ArrayBuffer { storage, byte_length, max_byte_length, is_shared, first_view: None, has_more_views: false };
        Ok(self.new_instance(Some(prototype), buffer))
    }

    /// A view of `buffer`. `byte_offset` must be a multiple of the element's size, and both it and the length in bounds.
    pub fn new_typed_array(
        &mut self,
        prototype: Object,
        kind: ElementKind,
        buffer: Instance<ArrayBuffer>,
        byte_offset: usize,
        fixed_length: Option<u32>,
    ) -> TypedArray {
        assert!(kind.is_typed_array() && byte_offset.is_multiple_of(kind.byte_size()));
        let shape = self.root_shape(Some(prototype), Class::typed_array(), 0);
        let object = JsObject::new(shape, CellKind::TypedArray, kind, CellFlags::empty());
        let data = buffer.bytes().as_mut_ptr().wrapping_add(byte_offset);
        let array =
            self.allocate(JsTypedArray { object, length: Value::int(0), data, buffer, byte_offset, fixed_length });
        array.update_length();
        let buffer = buffer.write(self);
        if *buffer.first_view.get_or_insert(array) != array {
            buffer.has_more_views = true;
            self.watch_death(array.header());
        }
        array
    }
}
