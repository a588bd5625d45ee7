//! `Iterator.zip` and `Iterator.zipKeyed`.
//!
//! The helper has a source for each input. Its `values` are their paddings, and its `argument` is an array of their keys,
//! if they have keys.

use gearbox_runtime::iteration::{Iter, close, close_after};
use gearbox_vm::{Args, Instance, JsResult, Key, List, Object, Value, Vm};

use super::helper::{Helper, Step, close_sources, new_helper};
use super::iterator_or_itself;
use crate::collections::options::Options;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

pub fn zip(vm: &mut Vm, args: Args, is_keyed: bool) -> JsResult {
    let (inputs, options) = (vm.require_object(args.get(0))?, Options::new(vm, args.get(1))?);
    let modes = [("shortest", Mode::Shortest), ("longest", Mode::Longest), ("strict", Mode::Strict)];
    let mode = options.choice(vm, "mode", &modes)?;
    let padding = if mode == Mode::Longest { options.get(vm, "padding")?.defined() } else { None };
    let padding = padding.map(|padding| vm.require_object(padding)).transpose()?;
    let step: Step = match mode {
        Mode::Shortest => |vm, helper| next_row(vm, helper, Mode::Shortest),
        Mode::Longest => |vm, helper| next_row(vm, helper, Mode::Longest),
        Mode::Strict => |vm, helper| next_row(vm, helper, Mode::Strict),
    };
    let helper = new_helper(vm, None, Value::UNDEFINED, 0, step);
    let opened =
        if is_keyed { open_keyed(vm, helper, inputs, padding) } else { open_listed(vm, helper, inputs, padding) };
    opened.or_else(|thrown| close_sources(vm, helper, Err(thrown))).map(|()| helper.into())
}

fn add_source(vm: &mut Vm, helper: Instance<Helper>, input: Value) -> JsResult<()> {
    let source = iterator_or_itself(vm, input, false)?;
    helper.write(vm).sources.push(Some(source));
    Ok(())
}

fn open_listed(vm: &mut Vm, helper: Instance<Helper>, inputs: Object, padding: Option<Object>) -> JsResult<()> {
    let inputs = Iter::of(vm, inputs.into())?;
    while let Some(input) = inputs.step_value(vm)? {
        let added = add_source(vm, helper, input).or_else(|thrown| close_sources(vm, helper, Err(thrown)));
        added.map_err(|thrown| close_after(vm, inputs.object, thrown))?;
    }
    let Some(padding) = padding else { return Ok(()) };
    let padding = Iter::of(vm, padding.into())?;
    while helper.values.len() < helper.sources.len() {
        let Some(value) = padding.step_value(vm)? else { return Ok(()) };
        helper.write(vm).values.push_back(value);
    }
    close(vm, padding.object)
}

fn open_keyed(vm: &mut Vm, helper: Instance<Helper>, inputs: Object, padding: Option<Object>) -> JsResult<()> {
    let mut keys = List::<Key>::new();
    for &key in inputs.own_keys(vm)?.iter() {
        if inputs.get_own_property(vm, key)?.is_some_and(|property| property.is_enumerable())
            && let Some(input) = inputs.get(vm, key)?.defined()
        {
            add_source(vm, helper, input)?;
            keys.push(vm, key);
        }
    }
    let names = vm.new_array(&[]);
    helper.write(vm).argument = names.into();
    for &key in keys.iter() {
        let (name, value) = (key.to_value(vm), padding.map(|padding| padding.get(vm, key)).transpose()?);
        names.push(vm, name);
        helper.write(vm).values.extend(value);
    }
    Ok(())
}

/// Takes a step in one source. If that ends or fails, it is not closed later.
fn advance<T>(
    vm: &mut Vm,
    helper: Instance<Helper>,
    index: usize,
    step: fn(Iter, &mut Vm) -> JsResult<Option<T>>,
) -> JsResult<Option<T>> {
    let Some(source) = helper.write(vm).sources[index].take() else { return Ok(None) };
    let outcome = step(source, vm)?;
    helper.write(vm).sources[index] = outcome.is_some().then_some(source);
    Ok(outcome)
}

/// One value from each source, or `None` at the end.
fn pull_row(vm: &mut Vm, helper: Instance<Helper>, mode: Mode) -> JsResult<Option<List<Value>>> {
    let (count, mut row) = (helper.sources.len(), List::new());
    for index in 0..count {
        match (advance(vm, helper, index, Iter::step_value)?, mode) {
            (Some(value), _) => row.push(vm, value),
            (None, Mode::Longest) => row.push(vm, helper.values.get(index).copied().unwrap_or_default()),
            (None, Mode::Shortest) => return Ok(None),
            (None, Mode::Strict) => {
                for other in 1..count {
                    if index > 0 || advance(vm, helper, other, Iter::step)?.is_some() {
                        return Err(vm.type_error("The iterators have different lengths"));
                    }
                }
                return Ok(None);
            }
        }
    }
    Ok(helper.sources.iter().any(Option::is_some).then_some(row))
}

fn next_row(vm: &mut Vm, helper: Instance<Helper>, mode: Mode) -> JsResult<Option<Value>> {
    let row = match pull_row(vm, helper, mode) {
        Ok(Some(row)) => row,
        ended => return close_sources(vm, helper, ended.map(drop)).map(|()| None),
    };
    let Some(names) = helper.argument.as_object() else { return Ok(Some(vm.new_array(&row).into())) };
    let record = vm.new_object_with(None);
    for (index, &value) in row.iter().enumerate() {
        let key = names.get(vm, index).and_then(|name| vm.to_key(name))?;
        record.create_data_property(vm, key, value)?;
    }
    Ok(Some(record.into()))
}
