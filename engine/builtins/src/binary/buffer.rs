//! `ArrayBuffer` and `SharedArrayBuffer`, which differ only where `SHARED` appears.

use gearbox_vm::{Args, ArrayBuffer, Definer, Instance, JsResult, Proto, Throw, Value, Vm};

use super::data_view::DataView;
use crate::collections::sequence::relative_range;
use crate::fundamental::{require_new, species_constructor};

pub type Buffer = Instance<ArrayBuffer>;

pub fn install(vm: &mut Vm) {
    vm.define_constructor("ArrayBuffer", 1, construct::<false>, Proto::ArrayBuffer)
        .method("isView", 1, |_, args| Ok(is_view(args.get(0)).into()))
        .species();
    define_common::<false>(vm, "resizable", "resize")
        .getter("detached", |vm, args| Ok(this_buffer::<false>(vm, args.this())?.is_detached().into()))
        .method("transfer", 0, |vm, args| transfer(vm, args, true))
        .method("transferToFixedLength", 0, |vm, args| transfer(vm, args, false));

    vm.define_constructor("SharedArrayBuffer", 1, construct::<true>, Proto::SharedArrayBuffer).species();
    define_common::<true>(vm, "growable", "grow");
}

fn define_common<'a, const SHARED: bool>(vm: &'a mut Vm, is_resizable: &str, resize_name: &str) -> Definer<'a> {
    let mut definer = vm.define(vm.proto(proto(SHARED)));
    definer
        .getter("byteLength", |vm, args| Ok(this_buffer::<SHARED>(vm, args.this())?.byte_length.into()))
        .getter("maxByteLength", max_byte_length::<SHARED>)
        .getter(is_resizable, |vm, args| Ok(this_buffer::<SHARED>(vm, args.this())?.max_byte_length.is_some().into()))
        .method(resize_name, 1, resize::<SHARED>)
        .method("slice", 2, slice::<SHARED>)
        .tag(name(SHARED));
    definer
}

fn proto(is_shared: bool) -> Proto {
    if is_shared { Proto::SharedArrayBuffer } else { Proto::ArrayBuffer }
}

fn name(is_shared: bool) -> &'static str {
    if is_shared { "SharedArrayBuffer" } else { "ArrayBuffer" }
}

fn is_view(value: Value) -> bool {
    value.as_object().is_some_and(|object| object.as_typed_array().is_some() || object.downcast::<DataView>().is_some())
}

fn this_buffer<const SHARED: bool>(vm: &mut Vm, value: Value) -> JsResult<Buffer> {
    let buffer = value.downcast::<ArrayBuffer>().filter(|buffer| buffer.is_shared == SHARED);
    buffer.ok_or_else(|| vm.type_error(format!("{} is not of type {}", vm.describe(value), name(SHARED))))
}

pub fn require_attached(vm: &mut Vm, buffer: Buffer) -> JsResult<Buffer> {
    if buffer.is_detached() { Err(vm.type_error("The ArrayBuffer is detached")) } else { Ok(buffer) }
}

/// The TypeError for a view that has lost its bytes.
#[cold]
pub fn view_out_of_bounds(vm: &mut Vm, buffer: Buffer) -> Throw {
    require_attached(vm, buffer).err().unwrap_or_else(|| vm.type_error("The view lies outside its resized buffer"))
}

/// An ordinary buffer of zeros.
pub fn new_buffer(vm: &mut Vm, byte_length: u64) -> JsResult<Buffer> {
    vm.new_array_buffer(vm.proto(Proto::ArrayBuffer), byte_length, None, false)
}

fn check_maximum(vm: &mut Vm, byte_length: u64, maximum: Option<u64>) -> JsResult<()> {
    match maximum.filter(|&maximum| byte_length > maximum) {
        Some(maximum) => Err(vm.range_error(format!("The length {byte_length} is more than maxByteLength, {maximum}"))),
        None => Ok(()),
    }
}

fn construct<const SHARED: bool>(vm: &mut Vm, args: Args) -> JsResult {
    let new_target = require_new(vm, args)?;
    let byte_length = vm.to_index(args.get(0), "array buffer length")?;
    let maximum = args.get(1).as_object().map(|options| options.get(vm, "maxByteLength")).transpose()?;
    let maximum = maximum.and_then(Value::defined).map(|maximum| vm.to_index(maximum, "maxByteLength")).transpose()?;
    check_maximum(vm, byte_length, maximum)?;
    let prototype = vm.prototype_for(Some(new_target), proto(SHARED))?;
    Ok(vm.new_array_buffer(prototype, byte_length, maximum, SHARED)?.into())
}

fn max_byte_length<const SHARED: bool>(vm: &mut Vm, args: Args) -> JsResult {
    let buffer = this_buffer::<SHARED>(vm, args.this())?;
    Ok(buffer.max_byte_length.filter(|_| !buffer.is_detached()).unwrap_or(buffer.byte_length).into())
}

fn resize<const SHARED: bool>(vm: &mut Vm, args: Args) -> JsResult {
    let buffer = this_buffer::<SHARED>(vm, args.this())?;
    let maximum = buffer.max_byte_length.ok_or_else(|| vm.type_error("The buffer has a fixed length"))?;
    let byte_length = vm.to_index(args.get(0), "array buffer length")?;
    require_attached(vm, buffer)?;
    check_maximum(vm, byte_length, Some(maximum as u64))?;
    if SHARED && (byte_length as usize) < buffer.byte_length {
        return Err(vm.range_error("A SharedArrayBuffer cannot shrink"));
    }
    buffer.resize(vm, byte_length as usize);
    Ok(Value::UNDEFINED)
}

/// Copies as many bytes as both have.
pub fn copy_prefix(source: &[u8], target: &mut [u8]) {
    let count = source.len().min(target.len());
    target[..count].copy_from_slice(&source[..count]);
}

fn slice<const SHARED: bool>(vm: &mut Vm, args: Args) -> JsResult {
    let buffer = this_buffer::<SHARED>(vm, args.this())?;
    let length = require_attached(vm, buffer)?.byte_length as u64;
    let range = relative_range(vm, [args.get(0), args.get(1)], length)?;
    let count = range.end - range.start;
    let copy = match species_constructor(vm, buffer.object())? {
        Some(constructor) => {
            let made = vm.construct(constructor, &[count.into()], None)?;
            this_buffer::<SHARED>(vm, made.into())?
        }
        None => vm.new_array_buffer(vm.proto(proto(SHARED)), count, None, SHARED)?,
    };
    if require_attached(vm, copy)? == buffer || (copy.byte_length as u64) < count {
        return Err(vm.type_error(format!("The species constructor did not return a new buffer of {count} bytes")));
    }
    let source = require_attached(vm, buffer)?.bytes().get(range.start as usize..).unwrap_or_default();
    copy_prefix(source, &mut copy.bytes()[..count as usize]);
    Ok(copy.into())
}

fn transfer(vm: &mut Vm, args: Args, keeps_maximum: bool) -> JsResult {
    let buffer = this_buffer::<false>(vm, args.this())?;
    let wanted = args.get(0).defined().map(|length| vm.to_index(length, "array buffer length")).transpose()?;
    let byte_length = wanted.unwrap_or(require_attached(vm, buffer)?.byte_length as u64);
    let maximum = buffer.max_byte_length.filter(|_| keeps_maximum).map(|maximum| maximum as u64);
    check_maximum(vm, byte_length, maximum)?;
    let successor = vm.new_array_buffer(vm.proto(Proto::ArrayBuffer), byte_length, maximum, false)?;
    copy_prefix(buffer.bytes(), successor.bytes());
    buffer.detach(vm);
    Ok(successor.into())
}
