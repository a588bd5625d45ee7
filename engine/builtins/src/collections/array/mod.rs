//! `Array`. The methods that take a callback are in `array.js`.

mod change;
mod construct;
mod copy;
mod order;

pub use construct::Mapper;
use gearbox_runtime::{Library, anonymous};
use gearbox_vm::{Args, Array, Attributes, Intrinsic, JsResult, NativeFn, Object, Property, Proto, Value, Vm};

use super::array_iterator::{Yield, iterate};
use super::sequence::{self, Sequence, inherits_no_elements};
use crate::fundamental::{is_array, object_to_string, throw_type_error};

/// The greatest length of an object that is like an array.
const MAX_LENGTH: u64 = (1 << 53) - 1;

#[rustfmt::skip]
const UNSCOPABLES: [&str; 16] = [
    "at", "copyWithin", "entries", "fill", "find", "findIndex", "findLast", "findLastIndex", "flat", "flatMap",
    "includes", "keys", "toReversed", "toSorted", "toSpliced", "values",
];

/// Any object, whose `length` property says how many elements it has.
pub struct ArrayLike;

impl Sequence for ArrayLike {
    #[inline(always)]
    fn object(vm: &mut Vm, this: Value) -> JsResult<Object> {
        vm.to_object(this)
    }

    #[inline(always)]
    fn length(vm: &mut Vm, object: Object) -> JsResult<u64> {
        object.length(vm)
    }
}

pub fn install(vm: &mut Vm) {
    let mut constructor = vm.new_constructor("Array", 1, construct::construct, Proto::Array);
    constructor.intrinsic = Some(Intrinsic::Array);
    vm.define(vm.global()).value("Array", constructor);
    vm.define(constructor.object())
        .intrinsic("isArray", 1, |vm, args| Ok(is_array(vm, args.get(0))?.into()), Intrinsic::ArrayIsArray)
        .method("from", 1, construct::from)
        .method("of", 0, construct::of)
        .species();

    let unscopables = vm.new_object_with(None);
    unscopables.make_dictionary(vm);
    UNSCOPABLES.into_iter().for_each(|name| unscopables.put(vm, name, Property::data(true, Attributes::ALL)));
    let (prototype, symbols) = (vm.proto(Proto::Array), vm.symbols);
    vm.define(prototype)
        .method("at", 1, sequence::at::<ArrayLike>)
        .method("concat", 1, copy::concat)
        .method("copyWithin", 2, change::copy_within)
        .method("entries", 0, |vm, args| iterate::<ArrayLike>(vm, args, Yield::Entries))
        .method("fill", 1, change::fill)
        .method("flat", 0, copy::flat)
        .method("flatMap", 1, copy::flat_map)
        .method("includes", 1, sequence::includes::<ArrayLike>)
        .method("indexOf", 1, sequence::index_of::<ArrayLike>)
        .method("join", 1, sequence::join::<ArrayLike>)
        .method("keys", 0, |vm, args| iterate::<ArrayLike>(vm, args, Yield::Keys))
        .method("lastIndexOf", 1, sequence::last_index_of::<ArrayLike>)
        .intrinsic("pop", 0, change::pop, Intrinsic::ArrayPop)
        .intrinsic("push", 1, change::push, Intrinsic::ArrayPush)
        .method("reverse", 0, order::reverse)
        .method("shift", 0, change::shift)
        .method("slice", 2, copy::slice)
        .method("sort", 1, order::sort)
        .method("splice", 2, change::splice)
        .method("toLocaleString", 0, sequence::to_locale_string::<ArrayLike>)
        .method("toReversed", 0, order::to_reversed)
        .method("toSorted", 1, order::to_sorted)
        .method("toSpliced", 2, copy::to_spliced)
        .method("toString", 0, to_string)
        .method("unshift", 1, change::unshift)
        .method("values", 0, |vm, args| iterate::<ArrayLike>(vm, args, Yield::Values))
        .method("with", 2, copy::with)
        .alias(symbols.iterator, "values")
        .property(symbols.unscopables, unscopables, Attributes::CONFIGURABLE);
    construct::watch_species(vm, constructor.object());

    let throw_type_error = throw_type_error(vm);
    let values = prototype.peek(symbols.iterator).expect("it was just defined");
    vm.set_arguments_functions(values, throw_type_error);

    let helpers: [(&str, NativeFn); 5] = [
        ("lengthOf", |vm, args| Ok(ArrayLike::open(vm, args.get(0))?.1.into())),
        ("requireCallable", |vm, args| vm.require_callable(args.get(0))),
        ("newArrayLike", |vm, args| {
            let (original, length) = (vm.to_object(args.get(0))?, vm.to_length(args.get(1))?);
            Ok(construct::new_array_like(vm, original, length)?.into())
        }),
        ("newArrayWith", |vm, args| {
            let length = args.get(1).as_number().map(|length| length as u64);
            Ok(construct::new_array_with(vm, args.get(0), length)?.into())
        }),
        ("asyncIteratorOf", construct::async_iterator_of),
    ];
    let helpers = helpers.map(|(name, function)| (name, anonymous(vm, 0, function, &[])));
    let library = Library::new(vm, "array.js", include_str!("array.js"), &helpers);
    library.define(vm, "Array", constructor.object());
    library.define(vm, "array", prototype);
    // A builtin is an ordinary function, even if it is written as an async one.
    let from_async = library.get("Array$fromAsync").as_object().expect("it is a function");
    from_async.ordinary_set_prototype_of(vm, Some(vm.proto(Proto::Function)));
}

/// `this`, if it is an array whose storage may be worked on directly.
#[inline(always)]
fn dense_array(vm: &Vm, this: impl Into<Value>) -> Option<Array> {
    this.into().as_object()?.as_dense_array().filter(|array| inherits_no_elements(vm, array.object()))
}

/// As [`dense_array`], if the length is still the one read before a program's code may have run.
#[inline(always)]
fn dense_array_of_length(vm: &Vm, object: Object, length: u64) -> Option<Array> {
    dense_array(vm, object).filter(|array| u64::from(array.len()) == length)
}

#[inline]
fn set_length(vm: &mut Vm, object: Object, length: u64) -> JsResult<()> {
    if object.as_dense_array().is_some_and(|array| u64::from(array.len()) == length) {
        return Ok(());
    }
    object.set(vm, vm.names.length, length)
}

fn check_length(vm: &mut Vm, length: u64) -> JsResult<u64> {
    if length <= MAX_LENGTH { Ok(length) } else { Err(vm.type_error("The length would be more than 2^53 - 1")) }
}

/// Stores an element, or makes a hole.
fn set_or_delete(vm: &mut Vm, object: Object, index: u64, value: Option<Value>) -> JsResult<()> {
    match value {
        Some(value) => object.set(vm, index, value),
        None => object.delete_or_throw(vm, index),
    }
}

fn to_string(vm: &mut Vm, args: Args) -> JsResult {
    let object = vm.to_object(args.this())?;
    let join = object.get(vm, "join")?;
    if join.is_callable() { vm.call(join, object.into(), &[]) } else { object_to_string(vm, object.into()) }
}
