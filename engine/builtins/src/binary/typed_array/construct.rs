//! The constructors of typed arrays, and the other ways in which one is made.

use gearbox_runtime::iteration::{Iter, plain_elements};
use gearbox_vm::{
    Args, ArrayBuffer, ElementKind, JsResult, NativeFn, Object, Proto, TypedArray, Value, Vm, trace_fields,
};

use super::bulk::{copy_from_array_like, copy_from_typed, require_same_content, store_all};
use super::require_valid;
use crate::binary::buffer::{Buffer, new_buffer, require_attached};
use crate::collections::array::Mapper;
use crate::collections::iterator::to_array;
use crate::fundamental::{require_constructor, require_new, species_constructor};

pub struct TypedClass {
    pub name: &'static str,
    kind: ElementKind,
    proto: Proto,
    construct: NativeFn,
}

macro_rules! classes {
    ($($name:ident),*) => {
        [$(TypedClass {
            name: stringify!($name),
            kind: ElementKind::$name,
            proto: Proto::$name,
            construct: |vm, args| construct(vm, args, ElementKind::$name),
        }),*]
    };
}

/// In the order of [`ElementKind`].
static CLASSES: [TypedClass; 12] = classes! {
    Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array,
    Float64Array, Float16Array, BigInt64Array, BigUint64Array
};

fn class_index(kind: ElementKind) -> usize {
    kind as usize - ElementKind::Int8Array as usize
}

pub fn class(kind: ElementKind) -> &'static TypedClass {
    &CLASSES[class_index(kind)]
}

/// The standard constructor of each class.
#[derive(Default)]
struct Constructors(Vec<Value>);

trace_fields!(Constructors { 0 });

pub fn define_classes(vm: &mut Vm, parent: Object) {
    for class in &CLASSES {
        let size = class.kind.byte_size();
        let constructor = vm
            .define_constructor(class.name, 3, class.construct, class.proto)
            .constant("BYTES_PER_ELEMENT", size)
            .object;
        constructor.ordinary_set_prototype_of(vm, Some(parent));
        vm.define(vm.proto(class.proto)).constant("BYTES_PER_ELEMENT", size);
        vm.state::<Constructors>().0.push(constructor.into());
    }
}

fn allocate_with(vm: &mut Vm, prototype: Object, kind: ElementKind, length: u64) -> JsResult<TypedArray> {
    let buffer = new_buffer(vm, length * kind.byte_size() as u64)?;
    Ok(vm.new_typed_array(prototype, kind, buffer, 0, Some(length as u32)))
}

/// A typed array of zeros, of the standard class for `kind`.
pub fn allocate(vm: &mut Vm, kind: ElementKind, length: usize) -> JsResult<TypedArray> {
    allocate_with(vm, vm.proto(class(kind).proto), kind, length as u64)
}

fn construct(vm: &mut Vm, args: Args, kind: ElementKind) -> JsResult {
    let (new_target, source) = (require_new(vm, args)?, args.get(0));
    let length = if source.is_object() { 0 } else { vm.to_index(source, "typed array length")? };
    let prototype = vm.prototype_for(Some(new_target), class(kind).proto)?;
    let Some(object) = source.as_object() else { return Ok(allocate_with(vm, prototype, kind, length)?.into()) };
    if let Some(buffer) = object.downcast::<ArrayBuffer>() {
        return Ok(view(vm, prototype, kind, buffer, [args.get(1), args.get(2)])?.into());
    }
    if object.as_typed_array().is_some() {
        let source = require_valid(vm, source)?;
        let array = allocate_with(vm, prototype, kind, source.len() as u64)?;
        return copy_from_typed(vm, source, array, 0).map(|()| array.into());
    }
    // Storing numbers runs no code, so nothing can tell that such an array was not copied first.
    let is_numbers = plain_elements(vm, source).is_some_and(|dense| dense.kind <= ElementKind::Double);
    let items = if is_numbers { object } else { snapshot(vm, source)? };
    let length = items.length(vm)?;
    let array = allocate_with(vm, prototype, kind, length)?;
    copy_from_array_like(vm, items, length, array, 0).map(|()| array.into())
}

/// An array of what `source` gives if it is iterable, and otherwise `source` as an object.
fn snapshot(vm: &mut Vm, source: Value) -> JsResult<Object> {
    if let Some(dense) = plain_elements(vm, source) {
        return Ok(vm.new_array_of_kind(dense.kind, dense).object());
    }
    let Some(method) = vm.get_method(source, vm.symbols.iterator)? else { return vm.to_object(source) };
    let iterator = Iter::from_method(vm, source, method)?;
    Ok(to_array(vm, iterator)?.object())
}

fn view(
    vm: &mut Vm,
    prototype: Object,
    kind: ElementKind,
    buffer: Buffer,
    [offset, length]: [Value; 2],
) -> JsResult<TypedArray> {
    let (size, name) = (kind.byte_size() as u64, class(kind).name);
    let offset = vm.to_index(offset, "offset")?;
    if !offset.is_multiple_of(size) {
        return Err(vm.range_error(format!("The start offset of {name} must be a multiple of {size}")));
    }
    let length = length.defined().map(|length| vm.to_index(length, "typed array length")).transpose()?;
    let byte_length = require_attached(vm, buffer)?.byte_length as u64;
    let Some(room) = byte_length.checked_sub(offset) else {
        return Err(vm.range_error(format!("The start offset {offset} is outside the bounds of the buffer")));
    };
    let fixed_length = match length {
        Some(length) if length * size > room => {
            return Err(vm.range_error(format!("Invalid typed array length: {length}")));
        }
        Some(length) => Some(length),
        None if buffer.max_byte_length.is_some() => None,
        None if room.is_multiple_of(size) => Some(room / size),
        None => return Err(vm.range_error(format!("The byte length of {name} must be a multiple of {size}"))),
    };
    Ok(vm.new_typed_array(prototype, kind, buffer, offset as usize, fixed_length.map(|length| length as u32)))
}

/// A typed array of at least `length` elements from a program's constructor.
fn create(vm: &mut Vm, constructor: Value, arguments: &[Value], length: u64) -> JsResult<TypedArray> {
    let made = vm.construct(constructor, arguments, None)?;
    let array = require_valid(vm, made.into())?;
    if (array.len() as u64) < length {
        return Err(vm.type_error(format!("The constructor returned fewer than {length} elements")));
    }
    Ok(array)
}

/// The constructor for arrays derived from `original`, unless it is the standard one.
fn species(vm: &mut Vm, original: TypedArray) -> JsResult<Option<Value>> {
    let standard = vm.state::<Constructors>().0[class_index(original.kind())];
    Ok(species_constructor(vm, original.object())?.filter(|&constructor| constructor != standard))
}

/// A new typed array of the species of `original`.
pub fn new_like(vm: &mut Vm, original: TypedArray, length: usize) -> JsResult<TypedArray> {
    let Some(constructor) = species(vm, original)? else { return allocate(vm, original.kind(), length) };
    let array = create(vm, constructor, &[length.into()], length as u64)?;
    require_same_content(vm, original, array).map(|()| array)
}

/// Another view of the buffer of `original`, of its species.
pub fn view_like(vm: &mut Vm, original: TypedArray, offset: u64, length: Option<u64>) -> JsResult<TypedArray> {
    let (kind, extent) = (original.kind(), [offset.into(), length.map_or(Value::UNDEFINED, Value::from)]);
    let Some(constructor) = species(vm, original)? else {
        return view(vm, vm.proto(class(kind).proto), kind, original.buffer, extent);
    };
    let arguments = [original.buffer.into(), extent[0], extent[1]];
    let array = create(vm, constructor, &arguments[..2 + usize::from(length.is_some())], 0)?;
    require_same_content(vm, original, array).map(|()| array)
}

pub fn from(vm: &mut Vm, args: Args) -> JsResult {
    let (constructor, mapper) = (require_constructor(vm, args.this())?.into(), Mapper::new(vm, args)?);
    let items = snapshot(vm, args.get(0))?;
    let length = items.length(vm)?;
    let array = create(vm, constructor, &[length.into()], length)?;
    for index in 0..length {
        let item = items.get(vm, index)?;
        let value = mapper.apply(vm, item, index)?;
        array.set(vm, index as usize, value)?;
    }
    Ok(array.into())
}

pub fn of(vm: &mut Vm, args: Args) -> JsResult {
    let array = create(vm, args.this(), &[args.count().into()], args.count() as u64)?;
    store_all(vm, array, args.values())
}
