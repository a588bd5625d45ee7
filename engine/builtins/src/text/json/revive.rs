//! Shows a reviver each parsed value, with its source text if it is a primitive that is still in its place.

use std::ops::Range;

use gearbox_vm::{Attributes, Descriptor, Gc, IntoKey, JsResult, Key, List, Object, Shape, Str, Value, Vm};
use rustc_hash::FxHashMap;

use super::{new_root, parse};
use crate::fundamental::is_array;

/// What the parser put under each key of each object, and where it stood in the text.
#[derive(Default)]
pub struct Sources {
    members: FxHashMap<(Object, Key), (Value, Range<usize>)>,
    /// Keeps the table's pointers alive when a reviver deletes things.
    kept: List<(Key, Value)>,
}

impl Sources {
    pub fn record(&mut self, vm: &mut Vm, holder: Object, key: Key, value: Value, span: Range<usize>) {
        self.kept.push(vm, (key, value));
        self.members.insert((holder, key), (value, span));
    }
}

struct Reviver {
    function: Value,
    text: Str,
    sources: Sources,
    /// The shape of `{ source }`.
    context_shape: Gc<Shape>,
}

pub fn parse_and_revive(vm: &mut Vm, text: Str, function: Value) -> JsResult {
    let mut sources = Sources::default();
    let value = parse::parse(vm, text, Some(&mut sources))?;
    let root = new_root(vm, value);
    let span = 0..text.units(vm).trim_end().len();
    sources.record(vm, root, vm.names.empty, value, span);
    let context_shape = vm.literal_shape(&[vm.names.source]);
    Reviver { function, text, sources, context_shape }.revive(vm, root, vm.names.empty, true)
}

impl Reviver {
    /// `is_in_place` says that `holder` is where the parser put it.
    fn revive(&self, vm: &mut Vm, holder: Object, key: Key, is_in_place: bool) -> JsResult {
        vm.check_stack()?;
        let value = holder.get(vm, key)?;
        let parsed = self.sources.members.get(&(holder, key));
        let span = parsed.filter(|(parsed, _)| is_in_place && vm.same_value(*parsed, value)).map(|(_, span)| span);
        if let Some(object) = value.as_object() {
            if is_array(vm, value)? {
                for index in 0..object.length(vm)? {
                    let key = index.into_key(vm);
                    self.replace(vm, object, key, span.is_some())?;
                }
            } else {
                object
                    .enumerable_names(vm)?
                    .iter()
                    .try_for_each(|&key| self.replace(vm, object, key, span.is_some()))?;
            }
        }
        let context = match span.filter(|_| !value.is_object()) {
            Some(span) => {
                let length = self.text.units(vm).slice(span.clone()).trim_start().len();
                let source = vm.substring(self.text, span.end - length..span.end);
                vm.new_literal(self.context_shape, &[source.into()])
            }
            None => vm.new_object(),
        };
        let key = key.to_value(vm);
        vm.call(self.function, holder.into(), &[key, value, context.into()])
    }

    fn replace(&self, vm: &mut Vm, holder: Object, key: Key, is_in_place: bool) -> JsResult<()> {
        match self.revive(vm, holder, key, is_in_place)?.defined() {
            Some(value) => holder.define_own_property(vm, key, Descriptor::data(value, Attributes::ALL))?,
            None => holder.delete(vm, key)?,
        };
        Ok(())
    }
}
