//! All that machine code knows of the VM: where fields are, and the functions that it may call.
//!
//! Functions that take a frame and a position publish them. The others say what they need.

use std::mem::offset_of;

use gearbox_bytecode::Pc;

use crate::interpreter::{Start, generic};
use crate::profile::Chore;
use crate::tiering::SavedRegisters;
use crate::{CellKind, Code, ElementKind, Frame, Gc, JsResult, NativeFn, Object, Shape, Str, Value, Vm};

macro_rules! offsets {
    ($($name:ident = $type:ty, $($field:ident).+;)*) => {
        /// Byte offsets of fields. Those of the VM are also offsets from the start of the heap.
        pub mod offset {
            use super::*;
            use crate::cache::*;
            use crate::heap::{Header, Run};
            use crate::*;

            $(pub const $name: i32 = offset_of!($type, $($field).+) as i32;)*

            /// The first word of a buffer, after its 32-bit capacity and the rest of its header.
            pub const BUFFER_DATA: i32 = 8;
            pub const CONTEXT_SLOTS: i32 = size_of::<Context>() as i32;
            pub const NATIVE_CAPTURES: i32 = size_of::<JsNative>() as i32;

            /// The cursor and the limit of a size class's free run.
            pub const fn run(class: usize) -> (i32, i32) {
                let run = offset_of!(Vm, runs) + class * size_of::<Run>();
                ((run + offset_of!(Run, cursor)) as i32, (run + offset_of!(Run, limit)) as i32)
            }
        }
    };
}

offsets! {
    VM_FRAME = Vm, frame;
    VM_PC = Vm, pc;
    VM_PLAIN_ARRAY_SHAPE = Vm, plain_array_shape;
    VM_STACK_LIMIT = Vm, stack_limit;
    VM_NATIVE_STACK_LIMIT = Vm, native_stack_limit;
    VM_NOT_CELL_MASK = Vm, not_cell_mask;
    VM_GUARDS_UNTIL_DEOPT = Vm, guards_until_deopt;
    VM_IS_INSTANCEOF_STANDARD = Vm, is_instanceof_standard;
    VM_STUBS = Vm, stubs;
    VM_HOLES_ARE_UNDEFINED = Vm, protectors.holes_are_undefined.holds;
    VM_HOLES_ARE_WRITABLE = Vm, protectors.holes_are_writable.holds;
    VM_LATIN1_STRINGS = Vm, latin1_strings;
    VM_SLOPPY_ARGUMENTS_SHAPE = Vm, shapes.sloppy_arguments;
    VM_STRICT_ARGUMENTS_SHAPE = Vm, shapes.strict_arguments;
    VM_MEGAMORPHIC_LOADS = Vm, megamorphic.loads;
    VM_MEGAMORPHIC_STORES = Vm, megamorphic.stores;
    SHAPE = Header, shape;
    KIND = Header, kind;
    ELEMENT_KIND = Header, elements;
    FLAGS = Header, flags;
    NEEDS_BARRIER = Header, needs_barrier;
    SLOTS = JsObject, slots;
    ELEMENTS = JsObject, elements;
    LENGTH = JsArray, length;
    TYPED_DATA = JsTypedArray, data;
    STRING_DATA = JsString, data;
    STRING_FIRST = JsString, first;
    STRING_SECOND = JsString, second;
    CLOSURE_CODE = JsClosure, code;
    CLOSURE_CONTEXT = JsClosure, context;
    CLOSURE_INSTANCE_SHAPE = JsClosure, instance_shape;
    CLOSURE_PROTOTYPE_CELL = JsClosure, prototype_cell;
    NATIVE_FUNCTION = JsNative, function;
    NATIVE_SHORTCUT = JsNative, shortcut;
    ACCESSOR_GETTER = Accessor, getter;
    ACCESSOR_SETTER = Accessor, setter;
    CONTEXT_PARENT = Context, parent;
    CELL_VALUE = PropertyCell, value;
    SHAPE_PROTOTYPE = Shape, prototype;
    SHAPE_CLASS = Shape, class;
    SHAPE_INLINE_CAPACITY = Shape, inline_capacity;
    SHAPE_SLACK_COUNTDOWN = Shape, slack_countdown;
    CLASS_IS_EXOTIC = Class, is_exotic;
    CODE_KIND = Code, kind;
    CODE_ENTRY = Code, entry;
    CODE_FRAME_SIZE = Code, frame_size;
    CODE_BUDGET = Code, budget;
    CASE_SHAPE = Case, shape;
    CASE_OFFSET = Case, offset;
    CASE_ACTION = Case, action;
    CASE_KEY = Case, key;
    CASE_TARGET = Case, target;
    CACHE_IS_MEGAMORPHIC = PropertyCache, is_megamorphic;
    ELEMENT_SITE_KINDS = ElementSite, kinds;
    ELEMENT_SITE_FLAGS = ElementSite, flags;
    ELEMENT_SITE_NAMED = ElementSite, named;
    GLOBAL_SITE_CELL = GlobalSite, cell;
    CALL_SITE_FIRST = CallSite, first;
    CALL_SITE_COUNT = CallSite, count;
    CALL_SITE_TARGETS = CallSite, targets;
    CALL_SITE_OTHERS = CallSite, others;
    ARRAY_SITE_KIND = ArraySite, kind;
}

// Machine code reads every length at one offset.
const _: () = assert!(offset_of!(crate::JsString, length) == offset::LENGTH as usize);
const _: () = assert!(offset_of!(crate::JsTypedArray, length) == offset::LENGTH as usize);

/// Interprets the function of a frame that has just been pushed.
pub extern "C" fn interpret(vm: &mut Vm, frame: Frame) -> JsResult {
    if vm.is_native_stack_low() {
        return stack_overflow(vm, frame);
    }
    crate::interpreter::run(vm, frame, Start::Call)
}

/// Calls the callee of a frame that has just been pushed, when it is not a closure.
#[inline]
pub extern "C" fn call_other(vm: &mut Vm, frame: Frame) -> JsResult {
    match frame.callee().as_native() {
        Some(native) => vm.call_native(frame, native.function),
        None => vm.call_exotic(frame),
    }
}

/// Calls a native or runtime function with a frame that has just been pushed.
#[allow(improper_ctypes_definitions, reason = "machine code only passes the pointer on")]
pub extern "C" fn call_native(vm: &mut Vm, frame: Frame, function: NativeFn) -> JsResult {
    vm.call_native(frame, function)
}

/// Throws because there is no room to start the frame's function.
#[cold]
pub extern "C" fn stack_overflow(vm: &mut Vm, frame: Frame) -> JsResult {
    vm.publish(frame.caller(), frame.caller_pc());
    Err(vm.stack_overflow())
}

/// Runs the instruction at `pc` on the frame's registers, and returns its result without storing it.
pub extern "C" fn run_in_frame(vm: &mut Vm, frame: Frame, pc: u32) -> JsResult {
    generic::run_in_frame(vm, frame, frame.closure().code, pc as usize)
}

/// Runs the instruction at `position`, which may lie in an inlined function, on these inputs.
pub extern "C" fn run_generic(vm: &mut Vm, frame: Frame, position: u32, a: Value, b: Value, c: Value) -> JsResult {
    vm.publish(frame, position);
    let (code, pc) = frame.closure().code.locate(position);
    generic::run(vm, code, pc.index(), a, b, c)
}

/// `a + b` at `position`, where one is a string. The feedback has been recorded.
pub extern "C" fn add_to_string(vm: &mut Vm, frame: Frame, position: u32, a: Value, b: Value) -> JsResult {
    vm.publish(frame, position);
    let (left, right) = (vm.to_string(a)?, vm.to_string(b)?);
    vm.concat(left, right).map(Value::from)
}

/// A load under the atom or symbol `name` that a megamorphic site has no case for. `key` is the instruction's second
/// input, if it has one.
pub extern "C" fn load_megamorphic(
    vm: &mut Vm,
    frame: Frame,
    position: u32,
    receiver: Value,
    key: Value,
    name: u32,
) -> JsResult {
    vm.frame = frame;
    let found = vm.cacheable_key(name).and_then(|name| vm.megamorphic_load(receiver, name));
    found.map_or_else(|| run_generic(vm, frame, position, receiver, key, key), Ok)
}

/// A keyed store under a string or a symbol that a megamorphic site has no case for.
pub extern "C" fn store_megamorphic(
    vm: &mut Vm,
    frame: Frame,
    position: u32,
    target: Value,
    key: Value,
    value: Value,
) -> JsResult {
    vm.frame = frame;
    let id = key.as_string().map_or(key.bits() as u32, |string| vm.intern(string).id());
    match target.as_object().zip(vm.cacheable_key(id)) {
        Some((table, name)) if table.overwrite_in_table(vm, name, value, crate::cache::Access::Store) => {
            Ok(Value::UNDEFINED)
        }
        _ => run_generic(vm, frame, position, target, key, value),
    }
}

/// Notes a callee other than the first at a call site of the frame's function.
pub extern "C" fn record_target(vm: &mut Vm, frame: Frame, site: &mut crate::cache::CallSite, callee: Value) {
    if site.add_target(callee) {
        vm.barrier(frame.closure().code);
    }
}

/// The poll at a function's entry in tier `running`. Returns the address of better code, or zero.
pub extern "C" fn poll_call(vm: &mut Vm, frame: Frame, running: u32) -> usize {
    vm.poll(frame, None, Some(running as usize)).map_or(0, |(_, entry)| entry)
}

/// The poll at a back edge to `header`. Returns the address at which better code takes over the frame, or zero.
pub extern "C" fn poll_loop(vm: &mut Vm, frame: Frame, running: u32, header: u32) -> usize {
    vm.continue_loop(frame, Pc(header), Some(running as usize)).unwrap_or(0)
}

/// Allocates a cell when its size class's run is used up.
pub extern "C" fn refill(vm: &mut Vm, frame: Frame, class: u32) -> usize {
    vm.frame = frame;
    vm.refill_and_allocate(class as usize)
}

/// The slow path of the write barrier.
pub extern "C" fn remember(vm: &mut Vm, _: Frame, owner: Gc<crate::heap::Header>) {
    vm.remember(owner);
}

/// Rebuilds the interpreter's frames for an exit, and returns the size of the native frame.
///
/// Above `registers` lie the address that the exit was called from, the exit's number, and the native frame.
pub extern "C" fn deoptimize(vm: &mut Vm, frame: Frame, registers: &SavedRegisters) -> usize {
    let above = std::ptr::with_exposed_provenance::<u64>(std::ptr::from_ref(registers).addr() + size_of_val(registers));
    // SAFETY: the exit has pushed these two words.
    let (address, exit) = unsafe { (above.read() as usize, above.add(1).read() as usize) };
    let code = vm.machine_code_at(address).expect("exits lie in installed code");
    vm.as_chore(Chore::Deoptimizer, |vm| vm.deoptimize(code, exit, frame, registers, above.wrapping_add(2)));
    code.frame_bytes()
}

/// Finishes the frame after [`deoptimize`].
pub extern "C" fn resume(vm: &mut Vm, frame: Frame) -> JsResult {
    vm.resume(frame)
}

/// The whole number in `value` for a `Switch`, or something that no table has.
#[inline(always)]
pub(crate) fn switch_case(value: Value) -> i64 {
    let whole = || value.as_number().filter(|&number| f64::from(number as i32) == number).map(|number| number as i32);
    value.as_int().or_else(whole).map_or(i64::MAX / 2, i64::from)
}

pub extern "C" fn switch_case_of(_: &mut Vm, _: Frame, value: Value) -> i64 {
    switch_case(value)
}

/// Doubles travel to and from these three as their bits.
pub extern "C" fn apply_math(_: &mut Vm, _: Frame, bits: u64, function: extern "C" fn(f64) -> f64) -> u64 {
    function(f64::from_bits(bits)).to_bits()
}

pub extern "C" fn pow(_: &mut Vm, _: Frame, base: u64, exponent: u64) -> u64 {
    crate::number::pow(f64::from_bits(base), f64::from_bits(exponent)).to_bits()
}

pub extern "C" fn remainder(_: &mut Vm, _: Frame, dividend: u64, divisor: u64) -> u64 {
    crate::number::remainder(f64::from_bits(dividend), f64::from_bits(divisor)).to_bits()
}

/// ToInt32 of a double that is too large for the machine's conversion.
pub extern "C" fn to_int32(_: &mut Vm, _: Frame, bits: u64) -> i32 {
    crate::number::to_int32(f64::from_bits(bits))
}

pub extern "C" fn is_truthy(_: &mut Vm, _: Frame, value: Value) -> u32 {
    value.is_truthy().into()
}

pub extern "C" fn type_of(vm: &mut Vm, _: Frame, value: Value) -> Str {
    vm.type_of(value)
}

pub extern "C" fn strict_equals(vm: &mut Vm, frame: Frame, a: Value, b: Value) -> u32 {
    vm.frame = frame;
    vm.strict_equals(a, b).into()
}

/// -1, 0 or 1.
pub extern "C" fn order_strings(vm: &mut Vm, frame: Frame, a: Str, b: Str) -> i32 {
    vm.frame = frame;
    a.units(vm).cmp(&b.units(vm)) as i32
}

/// Joins two strings whose lengths are known to be within the limit together.
pub extern "C" fn concat(vm: &mut Vm, frame: Frame, left: Str, right: Str) -> Str {
    vm.frame = frame;
    vm.concat(left, right).expect("the length was checked")
}

pub extern "C" fn flatten(vm: &mut Vm, frame: Frame, string: Str) {
    vm.frame = frame;
    string.units(vm);
}

pub extern "C" fn unit_string(vm: &mut Vm, frame: Frame, unit: u32) -> Str {
    vm.frame = frame;
    vm.unit_string(unit as u16)
}

pub extern "C" fn number_to_string(vm: &mut Vm, frame: Frame, number: Value) -> Str {
    vm.frame = frame;
    vm.number_to_string(number.as_number().unwrap_or(f64::NAN))
}

/// Makes room for a dense element at `index`. Returns zero if the elements would have to become sparse.
pub extern "C" fn reserve_element(vm: &mut Vm, frame: Frame, object: Object, index: u32) -> u32 {
    vm.frame = frame;
    object.reserve_dense(vm, index as usize).into()
}

/// Moves a dense array to a wider kind.
pub extern "C" fn widen_elements(_: &mut Vm, _: Frame, array: Object, kind: ElementKind) {
    array.widen_elements(kind);
}

/// Gives an object the larger slot buffer that it needs for moving to `shape`.
pub extern "C" fn grow_slots(vm: &mut Vm, frame: Frame, object: Object, shape: Gc<Shape>) {
    vm.frame = frame;
    object.reserve_slot(vm, shape);
}

/// `new Array(length)` with elements of this kind, for a length that is not negative.
pub extern "C" fn new_array_of_length(vm: &mut Vm, frame: Frame, length: u32, kind: ElementKind) -> Object {
    vm.frame = frame;
    let array = vm.new_array_of_length(length, None).object();
    if array.kind() == CellKind::Array && array.element_kind().is_dense_array() {
        array.widen_elements(kind);
    }
    array
}

/// Appends to a dense array. Returns zero, and changes nothing, if the array could not stay dense.
pub extern "C" fn push(vm: &mut Vm, frame: Frame, array: crate::Array, value: Value) -> u32 {
    vm.frame = frame;
    array.object().put_dense(vm, array.len() as usize, value).into()
}

/// The value with the encoding that [`Value::bits`] gave.
pub fn value_from_bits(bits: u64) -> Option<Value> {
    (bits != 0).then(|| Value::from_bits(bits))
}
