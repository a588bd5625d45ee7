//! The typed arrays, and the methods that they all inherit.

mod bulk;
mod callbacks;
mod construct;

pub use construct::allocate;
use gearbox_vm::{Args, Intrinsic, JsResult, NativeFn, Object, Proto, TypedArray, Value, Vm};

use super::buffer::view_out_of_bounds;
use crate::collections::array_iterator::{Yield, iterate};
use crate::collections::sequence::{self, Sequence};
use callbacks::{BACKWARDS, FORWARDS, find, reduce};

/// A typed array that is within its buffer.
struct Typed;

impl Sequence for Typed {
    fn object(vm: &mut Vm, this: Value) -> JsResult<Object> {
        require_valid(vm, this).map(TypedArray::object)
    }

    fn length(_: &mut Vm, object: Object) -> JsResult<u64> {
        Ok(object.as_typed_array().map_or(0, TypedArray::len) as u64)
    }
}

pub fn install(vm: &mut Vm) {
    let abstract_class: NativeFn = |vm, _| Err(vm.type_error("The abstract class TypedArray cannot be constructed"));
    let parent = vm.new_constructor("TypedArray", 0, abstract_class, Proto::TypedArray).object();
    vm.define(parent).method("from", 1, construct::from).method("of", 0, construct::of).species();
    construct::define_classes(vm, parent);

    let to_string = vm.proto(Proto::Array).peek(vm.names.to_string).expect("arrays are installed first");
    let length: NativeFn = |vm, args| Ok(require(vm, args.this())?.len().into());
    let symbols = vm.symbols;
    vm.define(vm.proto(Proto::TypedArray))
        .getter("buffer", |vm, args| Ok(require(vm, args.this())?.buffer.into()))
        .getter("byteLength", |vm, args| Ok(require(vm, args.this())?.bytes().len().into()))
        .getter("byteOffset", byte_offset)
        .accessor("length", length, None, Some(Intrinsic::TypedArrayLength))
        .getter(symbols.to_string_tag, to_string_tag)
        .method("at", 1, sequence::at::<Typed>)
        .method("copyWithin", 2, bulk::copy_within)
        .method("entries", 0, |vm, args| iterate::<Typed>(vm, args, Yield::Entries))
        .method("every", 1, |vm, args| Ok(find(vm, args, FORWARDS, false)?.is_none().into()))
        .method("fill", 1, bulk::fill)
        .method("filter", 1, callbacks::filter)
        .method("find", 1, |vm, args| find(vm, args, FORWARDS, true).map(callbacks::found_value))
        .method("findIndex", 1, |vm, args| find(vm, args, FORWARDS, true).map(callbacks::found_index))
        .method("findLast", 1, |vm, args| find(vm, args, BACKWARDS, true).map(callbacks::found_value))
        .method("findLastIndex", 1, |vm, args| find(vm, args, BACKWARDS, true).map(callbacks::found_index))
        .method("forEach", 1, callbacks::for_each)
        .method("includes", 1, sequence::includes::<Typed>)
        .method("indexOf", 1, sequence::index_of::<Typed>)
        .method("join", 1, sequence::join::<Typed>)
        .method("keys", 0, |vm, args| iterate::<Typed>(vm, args, Yield::Keys))
        .method("lastIndexOf", 1, sequence::last_index_of::<Typed>)
        .method("map", 1, callbacks::map)
        .method("reduce", 1, |vm, args| reduce(vm, args, FORWARDS))
        .method("reduceRight", 1, |vm, args| reduce(vm, args, BACKWARDS))
        .method("reverse", 0, |vm, args| require_valid(vm, args.this()).map(bulk::reverse))
        .method("set", 1, bulk::set)
        .method("slice", 2, bulk::slice)
        .method("some", 1, |vm, args| Ok(find(vm, args, FORWARDS, true)?.is_some().into()))
        .method("sort", 1, |vm, args| bulk::sort(vm, args, require_valid))
        .method("subarray", 2, bulk::subarray)
        .method("toLocaleString", 0, sequence::to_locale_string::<Typed>)
        .method("toReversed", 0, |vm, args| bulk::duplicate(vm, args.this()).map(bulk::reverse))
        .method("toSorted", 1, |vm, args| bulk::sort(vm, args, bulk::duplicate))
        .value("toString", to_string)
        .method("values", 0, |vm, args| iterate::<Typed>(vm, args, Yield::Values))
        .method("with", 2, bulk::with)
        .alias(symbols.iterator, "values");
}

/// `value` as a typed array, or a TypeError.
#[inline]
fn require(vm: &mut Vm, value: Value) -> JsResult<TypedArray> {
    let array = value.as_object().and_then(Object::as_typed_array);
    array.ok_or_else(|| vm.type_error(format!("{} is not a typed array", vm.describe(value))))
}

/// `value` as a typed array that is within its buffer, or a TypeError.
#[inline]
pub fn require_valid(vm: &mut Vm, value: Value) -> JsResult<TypedArray> {
    let array = require(vm, value)?;
    if array.is_empty() && array.is_out_of_bounds() { Err(view_out_of_bounds(vm, array.buffer)) } else { Ok(array) }
}

fn byte_offset(vm: &mut Vm, args: Args) -> JsResult {
    let array = require(vm, args.this())?;
    Ok(if array.is_out_of_bounds() { 0 } else { array.byte_offset }.into())
}

fn to_string_tag(vm: &mut Vm, args: Args) -> JsResult {
    let array = args.this().as_object().and_then(Object::as_typed_array);
    Ok(array.map_or(Value::UNDEFINED, |array| vm.atom(construct::class(array.kind()).name).into()))
}
