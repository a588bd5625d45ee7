//! The interpreter's fast paths for `object[index]`.

use crate::cache::{ElementFlags, ElementSite, Seen};
use crate::{ElementKind, JsArray, JsTypedArray, Object, Value, Vm};

#[inline(always)]
pub(super) fn load(site: &mut ElementSite, receiver: Value, key: Value) -> Option<Value> {
    let (cell, index) = (receiver.as_cell()?, key.as_int()? as u32 as usize);
    let kind = cell.elements;
    site.kinds |= 1 << kind as u8;
    if kind.is_dense() {
        // An array's buffer holds holes past its length.
        let word = *cell.cast::<crate::JsObject>().elements.get().words().get(index)?;
        kind.decode(word).present()
    } else if kind.is_typed_array() && !kind.is_bigint() {
        Some(kind.number_from_raw(cell.cast::<JsTypedArray>().raw(index)?))
    } else {
        None
    }
}

/// Returns `None` if the store needs more than is here.
#[inline(always)]
pub(super) fn store(
    vm: &mut Vm,
    site: &mut ElementSite,
    seen: &mut Seen,
    [target, key, value]: [Value; 3],
) -> Option<()> {
    let (cell, index) = (target.as_cell()?, key.as_int()? as u32 as usize);
    let kind = cell.elements;
    site.kinds |= 1 << kind as u8;
    if !value.is_int() {
        *seen |= if value.is_number() { Seen::DOUBLE } else { Seen::IDENTITY };
    }
    if kind.is_dense() {
        let object: Object = cell.cast();
        let word = object.elements.get().words().get_mut(index).filter(|_| ElementKind::holding(value) <= kind)?;
        if *word == kind.hole() {
            vm.holes_are_writable().then_some(())?;
            let mut array = cell.cast::<JsArray>();
            if kind.is_dense_array() && index >= array.len() as usize {
                array.length = Value::int(index as i32 + 1);
                site.flags |= ElementFlags::GROWS;
            }
            site.flags |= ElementFlags::HOLE;
        }
        *word = kind.encode(value);
        vm.barrier_for(object, value);
        Some(())
    } else {
        let array = cell.cast::<JsTypedArray>();
        let is_fast = kind.is_typed_array() && !kind.is_bigint() && value.is_number() && index < array.len();
        is_fast.then(|| array.set_raw(index, kind.number_to_raw(value)))
    }
}
