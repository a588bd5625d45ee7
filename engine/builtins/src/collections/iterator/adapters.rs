//! The methods that make a lazy iterator. Each reads its arguments, then says how to take one step.

use gearbox_runtime::iteration::{Iter, close_after};
use gearbox_vm::{Args, Instance, JsResult, Value, Vm};

use super::helper::{Helper, Step, close_sources, new_helper};
use super::{call_back, iterator_or_itself, open, open_with_callback, require_whole, to_count};
use crate::collections::options::choose;

/// The iterator that the helper was made from.
fn source(helper: Instance<Helper>) -> Iter {
    helper.sources[0].expect("a helper ends with its only source")
}

/// The next value of the last source, which is dropped when it has none.
fn pull(vm: &mut Vm, helper: Instance<Helper>) -> JsResult<Option<Value>> {
    let Some(&Some(last)) = helper.sources.last() else { return Ok(None) };
    let value = last.step_value(vm)?;
    if value.is_none() {
        helper.write(vm).sources.pop();
    }
    Ok(value)
}

/// The next value, and what the callback makes of it.
fn pull_and_call(vm: &mut Vm, helper: Instance<Helper>) -> JsResult<Option<(Value, Value)>> {
    let Some(value) = pull(vm, helper)? else { return Ok(None) };
    let index = helper.count;
    helper.write(vm).count += 1;
    Ok(Some((value, call_back(vm, source(helper), helper.argument, &[value, index.into()])?)))
}

fn with_callback(vm: &mut Vm, args: Args, step: Step) -> JsResult {
    let (iterator, callback) = open_with_callback(vm, args)?;
    Ok(new_helper(vm, Some(iterator), callback, 0, step).into())
}

pub fn map(vm: &mut Vm, args: Args) -> JsResult {
    with_callback(vm, args, |vm, helper| Ok(pull_and_call(vm, helper)?.map(|(_, mapped)| mapped)))
}

pub fn filter(vm: &mut Vm, args: Args) -> JsResult {
    with_callback(vm, args, |vm, helper| {
        while let Some((value, answer)) = pull_and_call(vm, helper)? {
            if answer.is_truthy() {
                return Ok(Some(value));
            }
        }
        Ok(None)
    })
}

pub fn flat_map(vm: &mut Vm, args: Args) -> JsResult {
    with_callback(vm, args, |vm, helper| {
        let outer = source(helper).object;
        loop {
            if helper.sources.len() > 1
                && let Some(value) = pull(vm, helper).map_err(|thrown| close_after(vm, outer, thrown))?
            {
                return Ok(Some(value));
            }
            let Some((_, mapped)) = pull_and_call(vm, helper)? else { return Ok(None) };
            let inner = iterator_or_itself(vm, mapped, false).map_err(|thrown| close_after(vm, outer, thrown))?;
            helper.write(vm).sources.push(Some(inner));
        }
    })
}

/// The helper's `count` starts at the argument.
fn with_count(vm: &mut Vm, args: Args, step: Step) -> JsResult {
    let (iterator, count) = open(vm, args, |vm| vm.to_number(args.get(0)).and_then(|number| to_count(vm, number)))?;
    Ok(new_helper(vm, Some(iterator), Value::UNDEFINED, count, step).into())
}

pub fn take(vm: &mut Vm, args: Args) -> JsResult {
    with_count(vm, args, |vm, helper| {
        if helper.count == 0 {
            return close_sources(vm, helper, Ok(())).map(|()| None);
        }
        helper.write(vm).count -= 1;
        pull(vm, helper)
    })
}

pub fn drop(vm: &mut Vm, args: Args) -> JsResult {
    with_count(vm, args, |vm, helper| {
        for _ in 0..std::mem::take(&mut helper.write(vm).count) {
            if source(helper).step(vm)?.is_none() {
                return Ok(None);
            }
        }
        pull(vm, helper)
    })
}

fn group_size(vm: &mut Vm, value: Value) -> JsResult<u64> {
    match require_whole(vm, value)? {
        size if size.is_infinite() => Err(vm.type_error("The size must be finite")),
        size if (1.0..=f64::from(u32::MAX)).contains(&size) => Ok(size as u64),
        size => Err(vm.range_error(format!("The size must be from 1 to 2^32 - 1, not {size}"))),
    }
}

/// Pulls values until the helper holds `count` of them. Then an array of them, if there are at least `fewest`.
fn fill_group(vm: &mut Vm, helper: Instance<Helper>, fewest: u64) -> JsResult<Option<Value>> {
    while (helper.values.len() as u64) < helper.count
        && let Some(value) = pull(vm, helper)?
    {
        helper.write(vm).values.push_back(value);
    }
    let values = helper.write(vm).values.make_contiguous();
    Ok((values.len() as u64 >= fewest).then(|| vm.new_array(values).into()))
}

pub fn chunks(vm: &mut Vm, args: Args) -> JsResult {
    let (iterator, size) = open(vm, args, |vm| group_size(vm, args.get(0)))?;
    let step: Step = |vm, helper| {
        helper.write(vm).values.clear();
        fill_group(vm, helper, 1)
    };
    Ok(new_helper(vm, Some(iterator), Value::UNDEFINED, size, step).into())
}

pub fn windows(vm: &mut Vm, args: Args) -> JsResult {
    let choices = [("only-full", false), ("allow-partial", true)];
    let (iterator, (size, allows_partial)) =
        open(vm, args, |vm| Ok((group_size(vm, args.get(0))?, choose(vm, "undersized", args.get(1), &choices)?)))?;
    let step: Step = |vm, helper| {
        let is_first = helper.write(vm).values.pop_front().is_none();
        fill_group(vm, helper, if is_first && helper.argument.is_truthy() { 1 } else { helper.count })
    };
    Ok(new_helper(vm, Some(iterator), allows_partial.into(), size, step).into())
}

/// The helper's `values` are the iterables that are still to come, each followed by its `Symbol.iterator` method.
pub fn concat(vm: &mut Vm, args: Args) -> JsResult {
    let helper = new_helper(vm, None, Value::UNDEFINED, 0, |vm, helper| {
        loop {
            if let Some(value) = pull(vm, helper)? {
                return Ok(Some(value));
            }
            let waiting = &mut helper.write(vm).values;
            let Some((iterable, method)) = waiting.pop_front().zip(waiting.pop_front()) else { return Ok(None) };
            let iterator = Iter::from_method(vm, iterable, method)?;
            helper.write(vm).sources.push(Some(iterator));
        }
    });
    for &iterable in args.values() {
        vm.require_object(iterable)?;
        let method = vm.get_method(iterable, vm.symbols.iterator)?;
        let method = method.ok_or_else(|| vm.type_error(format!("{} is not iterable", vm.describe(iterable))))?;
        helper.write(vm).values.extend([iterable, method]);
    }
    Ok(helper.into())
}
