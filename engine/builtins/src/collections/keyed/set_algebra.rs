//! The methods that combine or compare a set with anything that has `size`, `has` and `keys`.

use gearbox_runtime::iteration::{Iter, close};
use gearbox_vm::{Args, Instance, JsResult, Proto, Value, Vm, trace_fields};

use super::Set;
use super::table::{Cursor, Table, TableKey};

pub fn install(vm: &mut Vm) {
    vm.define(vm.proto(Proto::Set))
        .method("difference", 1, difference)
        .method("intersection", 1, intersection)
        .method("isDisjointFrom", 1, is_disjoint_from)
        .method("isSubsetOf", 1, is_subset_of)
        .method("isSupersetOf", 1, is_superset_of)
        .method("symmetricDifference", 1, |vm, args| merge(vm, args, false))
        .method("union", 1, |vm, args| merge(vm, args, true));
    vm.state::<StandardHas>().0 = vm.proto(Proto::Set).peek(vm.names.has).expect("it has been defined");
}

/// `Set.prototype.has`
#[derive(Default)]
struct StandardHas(Value);

trace_fields!(StandardHas { 0 });

#[derive(Clone, Copy)]
struct SetLike {
    object: Value,
    size: f64,
    has: Value,
    keys: Value,
}

fn operands(vm: &mut Vm, args: Args) -> JsResult<(Instance<Set>, SetLike)> {
    let (set, object) = (vm.require::<Set>(args.this())?, vm.require_object(args.get(0))?);
    let size = object.get(vm, "size")?;
    let size = vm.to_number(size)?.trunc();
    if size.is_nan() {
        return Err(vm.type_error("The size of the other set is not a number"));
    }
    if size < 0.0 {
        return Err(vm.range_error("The size of the other set is negative"));
    }
    let mut method = |name| object.get(vm, name).and_then(|method| vm.require_callable(method));
    Ok((set, SetLike { object: object.into(), size, has: method("has")?, keys: method("keys")? }))
}

impl SetLike {
    /// Whether it is no more work to go through `set` than through this.
    fn is_at_least(self, set: Instance<Set>) -> bool {
        set.0.len() as f64 <= self.size
    }

    fn keys(self, vm: &mut Vm) -> JsResult<Iter> {
        Iter::from_method(vm, self.object, self.keys)
    }

    /// Tells `accept` of each member of `set` whether this has it too, for as long as it accepts them.
    fn ask_about_all(
        self,
        vm: &mut Vm,
        set: Instance<Set>,
        mut accept: impl FnMut(&mut Vm, TableKey, bool) -> bool,
    ) -> JsResult<bool> {
        let mut cursor = Cursor::default();
        let direct = self.object.downcast::<Set>().filter(|_| self.has == vm.state::<StandardHas>().0);
        while let Some((key, _)) = set.0.next(&mut cursor) {
            let is_shared = match direct {
                Some(other) => other.0.has(key),
                None => vm.call(self.has, self.object, &[key.value()])?.is_truthy(),
            };
            if !accept(vm, key, is_shared) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Tells `accept` of each of `keys` whether `set` has it too, for as long as it accepts them.
fn look_up_all(
    vm: &mut Vm,
    keys: Iter,
    set: Instance<Set>,
    mut accept: impl FnMut(&mut Vm, TableKey, bool) -> bool,
) -> JsResult<bool> {
    while let Some(value) = keys.step_value(vm)? {
        let key = TableKey::new(vm, value);
        if !accept(vm, key, set.0.has(key)) {
            return close(vm, keys.object).map(|()| false);
        }
    }
    Ok(true)
}

/// Goes through the smaller of the two, telling `accept` of each member whether the other has it.
fn compare_smaller(
    vm: &mut Vm,
    (set, other): (Instance<Set>, SetLike),
    accept: impl FnMut(&mut Vm, TableKey, bool) -> bool,
) -> JsResult<bool> {
    if other.is_at_least(set) {
        return other.ask_about_all(vm, set, accept);
    }
    other.keys(vm).and_then(|keys| look_up_all(vm, keys, set, accept))
}

/// Adds `key` or removes it. Returns true, which is to accept it.
fn set_member(vm: &mut Vm, set: Instance<Set>, key: TableKey, is_member: bool) -> bool {
    let table = &mut set.write(vm).0;
    if is_member {
        table.insert(vm, key, key.value())
    } else {
        _ = table.remove(key)
    }
    true
}

/// The union, or without the shared members, the symmetric difference.
fn merge(vm: &mut Vm, args: Args, keeps_shared: bool) -> JsResult {
    let (set, other) = operands(vm, args)?;
    let (keys, result) = (other.keys(vm)?, Set::create(vm, set.0.clone()));
    look_up_all(vm, keys, set, |vm, key, is_shared| set_member(vm, result, key, keeps_shared || !is_shared))?;
    Ok(result.into())
}

fn intersection(vm: &mut Vm, args: Args) -> JsResult {
    let (both, result) = (operands(vm, args)?, Set::create(vm, Table::default()));
    compare_smaller(vm, both, |vm, key, is_shared| !is_shared || set_member(vm, result, key, true))?;
    Ok(result.into())
}

fn difference(vm: &mut Vm, args: Args) -> JsResult {
    let (set, other) = operands(vm, args)?;
    let result = Set::create(vm, set.0.clone());
    compare_smaller(vm, (result, other), |vm, key, is_shared| !is_shared || set_member(vm, result, key, false))?;
    Ok(result.into())
}

fn is_disjoint_from(vm: &mut Vm, args: Args) -> JsResult {
    let both = operands(vm, args)?;
    compare_smaller(vm, both, |_, _, is_shared| !is_shared).map(Value::from)
}

fn is_subset_of(vm: &mut Vm, args: Args) -> JsResult {
    let (set, other) = operands(vm, args)?;
    Ok((other.is_at_least(set) && other.ask_about_all(vm, set, |_, _, is_shared| is_shared)?).into())
}

fn is_superset_of(vm: &mut Vm, args: Args) -> JsResult {
    let (set, other) = operands(vm, args)?;
    if (set.0.len() as f64) < other.size {
        return Ok(Value::FALSE);
    }
    let keys = other.keys(vm)?;
    look_up_all(vm, keys, set, |_, _, is_shared| is_shared).map(Value::from)
}
