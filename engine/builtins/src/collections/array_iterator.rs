//! The iterator over arrays, typed arrays and whatever else has a length.

use gearbox_runtime::iteration::{NativeIterator, define_iterator};
use gearbox_vm::{Args, HostData, JsResult, Object, Proto, Value, Vm, trace_fields};

use super::sequence::{Sequence, get};
use crate::binary::require_valid;

/// What an iterator over a collection gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yield {
    Keys,
    Values,
    Entries,
}

impl Yield {
    /// The iterator's value for one entry.
    #[inline(always)]
    pub fn item(self, vm: &mut Vm, key: Value, value: Value) -> Value {
        match self {
            Yield::Keys => key,
            Yield::Values => value,
            Yield::Entries => vm.new_array(&[key, value]).into(),
        }
    }
}

pub struct ArrayIterator {
    /// `None` once the end has been reached.
    source: Option<Object>,
    index: u64,
    yields: Yield,
}

trace_fields!(ArrayIterator { source });

impl HostData for ArrayIterator {
    const NAME: &'static str = "Array Iterator";
}

pub fn install(vm: &mut Vm) {
    define_iterator::<ArrayIterator>(vm, Proto::ArrayIterator);
}

/// `keys`, `values` or `entries`.
pub fn iterate<S: Sequence>(vm: &mut Vm, args: Args, yields: Yield) -> JsResult {
    let source = Some(S::object(vm, args.this())?);
    Ok(vm.new_instance(Some(vm.proto(Proto::ArrayIterator)), ArrayIterator { source, index: 0, yields }).into())
}

impl NativeIterator for ArrayIterator {
    #[inline]
    fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
        let iterator = vm.require::<ArrayIterator>(this)?;
        if let ArrayIterator { source: Some(source), index, yields } = **iterator {
            let is_typed = source.as_typed_array().is_some();
            if index < if is_typed { require_valid(vm, source.into())?.len() as u64 } else { source.length(vm)? } {
                iterator.write(vm).index = index + 1;
                let value = if yields == Yield::Keys { Value::UNDEFINED } else { get(vm, source, index)? };
                return Ok(Some(yields.item(vm, index.into(), value)));
            }
            iterator.write(vm).source = None;
        }
        Ok(None)
    }
}
