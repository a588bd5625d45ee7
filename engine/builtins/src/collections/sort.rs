//! A stable merge sort that stays in bounds, and loses no item, whatever the comparison answers.
//!
//! A comparison is usually a call into JavaScript, so the sort is built to make few: it finds the runs that are in order
//! already, lengthens short ones by binary insertion, and leaves neighbours alone that need no merging.

use gearbox_vm::{JsResult, List, Value, Vm};

/// Shorter runs are extended by insertion.
const MIN_RUN: usize = 16;

/// The optional comparison function of `sort` and `toSorted`.
pub fn comparator_argument(vm: &mut Vm, argument: Value) -> JsResult<Option<Value>> {
    argument.defined().map(|comparator| vm.require_callable(comparator)).transpose()
}

/// Sorts by a program's comparison function.
pub fn sort_by_comparator(vm: &mut Vm, values: &mut [Value], comparator: Value) -> JsResult<()> {
    merge_sort(vm, values, |vm, a, b| {
        let order = vm.call(comparator, Value::UNDEFINED, &[a, b])?;
        Ok(vm.to_number(order)? < 0.0)
    })
}

/// Sorts `items`, which must lie in a [`List`]. `precedes(a, b)` says whether `a` belongs strictly before `b`.
pub fn merge_sort<T: Copy>(
    vm: &mut Vm,
    items: &mut [T],
    mut precedes: impl FnMut(&mut Vm, T, T) -> JsResult<bool>,
) -> JsResult<()> {
    let mut spare = List::with_capacity(vm, if items.len() > MIN_RUN { items.len() } else { 0 });
    // The starts of the runs that wait for merging. Each is more than twice as long as the next.
    let mut starts = Vec::new();
    let mut start = 0;
    while start < items.len() {
        let end = start + make_run(&mut items[start..], |a, b| precedes(vm, a, b))?;
        while let Some(before) = starts.pop_if(|before| end == items.len() || start - *before <= 2 * (end - start)) {
            merge(vm, &mut items[before..end], start - before, &mut spare, &mut precedes)?;
            start = before;
        }
        starts.extend((end < items.len()).then_some(start));
        start = end;
    }
    Ok(())
}

/// Puts the first items in order, and says how many.
fn make_run<T: Copy>(items: &mut [T], mut precedes: impl FnMut(T, T) -> JsResult<bool>) -> JsResult<usize> {
    let [first, second, ..] = *items else { return Ok(items.len()) };
    let (is_falling, mut length) = (precedes(second, first)?, 2);
    while length < items.len() && precedes(items[length], items[length - 1])? == is_falling {
        length += 1;
    }
    if is_falling {
        items[..length].reverse();
    }
    while length < items.len().min(MIN_RUN) {
        let (item, mut low, mut high) = (items[length], 0, length);
        while low < high {
            let middle = low.midpoint(high);
            if precedes(item, items[middle])? { high = middle } else { low = middle + 1 }
        }
        items.copy_within(low..length, low + 1);
        items[low] = item;
        length += 1;
    }
    Ok(length)
}

/// Merges the runs before and after `middle`.
fn merge<T: Copy>(
    vm: &mut Vm,
    items: &mut [T],
    middle: usize,
    spare: &mut List<T>,
    precedes: &mut impl FnMut(&mut Vm, T, T) -> JsResult<bool>,
) -> JsResult<()> {
    if !precedes(vm, items[middle], items[middle - 1])? {
        return Ok(());
    }
    spare.truncate(0);
    spare.extend_from_slice(vm, &items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle && right < items.len() {
        let (earlier, later) = (spare[left], items[right]);
        let overtakes = precedes(vm, later, earlier)?;
        items[left + right - middle] = std::hint::select_unpredictable(overtakes, later, earlier);
        (left, right) = (left + usize::from(!overtakes), right + usize::from(overtakes));
    }
    items[left + right - middle..right].copy_from_slice(&spare[left..]);
    Ok(())
}
