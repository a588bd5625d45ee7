//! `DataView`.

use gearbox_vm::{Args, ArrayBuffer, ElementKind, HostData, JsResult, Proto, Value, Vm, trace_fields};

use super::buffer::{Buffer, require_attached, view_out_of_bounds};
use crate::fundamental::require_new;

pub struct DataView {
    buffer: Buffer,
    byte_offset: usize,
    /// `None` if the length follows the buffer's.
    fixed_length: Option<usize>,
}

trace_fields!(DataView { buffer });

impl HostData for DataView {
    const NAME: &'static str = "DataView";
}

impl DataView {
    /// `None` if the buffer is detached or too short.
    #[inline(always)]
    fn bytes<'a>(&self) -> Option<&'a mut [u8]> {
        let rest = self.buffer.bytes().get_mut(self.byte_offset..).filter(|_| !self.buffer.is_detached())?;
        let length = self.fixed_length.unwrap_or(rest.len());
        rest.get_mut(..length)
    }

    #[inline(always)]
    fn require_bytes<'a>(&self, vm: &mut Vm) -> JsResult<&'a mut [u8]> {
        self.bytes().ok_or_else(|| view_out_of_bounds(vm, self.buffer))
    }

    #[inline(always)]
    fn place<'a>(&self, vm: &mut Vm, offset: u64, size: usize) -> JsResult<&'a mut [u8]> {
        let place = self.require_bytes(vm)?.get_mut(offset as usize..offset as usize + size);
        place.ok_or_else(|| vm.range_error("Offset is outside the bounds of the DataView"))
    }

    fn check_fit(&self, vm: &mut Vm) -> JsResult<()> {
        require_attached(vm, self.buffer)?;
        self.bytes().map(drop).ok_or_else(|| vm.range_error("The DataView would lie outside its buffer"))
    }
}

pub fn install(vm: &mut Vm) {
    vm.define_constructor("DataView", 1, construct, Proto::DataView);
    let mut definer = vm.define(vm.proto(Proto::DataView));
    definer
        .getter("buffer", |vm, args| Ok(vm.require::<DataView>(args.this())?.buffer.into()))
        .getter("byteLength", |vm, args| {
            Ok(vm.require::<DataView>(args.this())?.bytes().map_or(0, |bytes| bytes.len()).into())
        })
        .getter("byteOffset", byte_offset)
        .tag("DataView");
    macro_rules! accessors {
        ($($name:literal: $kind:ident),*) => {$(
            definer.method(concat!("get", $name), 1, |vm, args| get(vm, args, ElementKind::$kind));
            definer.method(concat!("set", $name), 2, |vm, args| set(vm, args, ElementKind::$kind));
        )*};
    }
    accessors! {
        "Int8": Int8Array, "Uint8": Uint8Array, "Int16": Int16Array, "Uint16": Uint16Array, "Int32": Int32Array,
        "Uint32": Uint32Array, "Float16": Float16Array, "Float32": Float32Array, "Float64": Float64Array,
        "BigInt64": BigInt64Array, "BigUint64": BigUint64Array
    }
}

fn construct(vm: &mut Vm, args: Args) -> JsResult {
    let new_target = require_new(vm, args)?;
    let buffer = vm.require::<ArrayBuffer>(args.get(0))?;
    let byte_offset = vm.to_index(args.get(1), "offset")? as usize;
    let mut view = DataView { buffer, byte_offset, fixed_length: None };
    view.check_fit(vm)?;
    let room = buffer.byte_length - byte_offset;
    view.fixed_length = match args.get(2).defined() {
        Some(length) => Some(vm.to_index(length, "DataView length")? as usize),
        None => buffer.max_byte_length.is_none().then_some(room),
    };
    if let Some(length) = view.fixed_length.filter(|&length| length > room) {
        return Err(vm.range_error(format!("Invalid DataView length: {length}")));
    }
    let prototype = vm.prototype_for(Some(new_target), Proto::DataView)?;
    view.check_fit(vm)?;
    Ok(vm.new_instance(Some(prototype), view).into())
}

fn byte_offset(vm: &mut Vm, args: Args) -> JsResult {
    let view = vm.require::<DataView>(args.this())?;
    Ok(view.bytes().map_or(0, |_| view.byte_offset).into())
}

/// Converts between a number of `size` bytes and the one whose little-endian bytes are in the wanted order.
#[inline(always)]
fn in_order(raw: u64, size: usize, little_endian: Value) -> u64 {
    if little_endian.is_truthy() { raw } else { raw.swap_bytes() >> (64 - 8 * size) }
}

#[inline(always)]
fn get(vm: &mut Vm, args: Args, kind: ElementKind) -> JsResult {
    let (view, size) = (vm.require::<DataView>(args.this())?, kind.byte_size());
    let offset = vm.to_index(args.get(0), "offset")?;
    let mut bytes = [0; 8];
    bytes[..size].copy_from_slice(view.place(vm, offset, size)?);
    Ok(kind.value_from_raw(vm, in_order(u64::from_le_bytes(bytes), size, args.get(1))))
}

#[inline(always)]
fn set(vm: &mut Vm, args: Args, kind: ElementKind) -> JsResult {
    let (view, size) = (vm.require::<DataView>(args.this())?, kind.byte_size());
    let offset = vm.to_index(args.get(0), "offset")?;
    let raw = in_order(kind.value_to_raw(vm, args.get(1))?, size, args.get(2));
    view.place(vm, offset, size)?.copy_from_slice(&raw.to_le_bytes()[..size]);
    Ok(Value::UNDEFINED)
}
