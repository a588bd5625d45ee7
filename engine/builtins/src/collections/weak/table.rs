//! `WeakMap` and `WeakSet`. Cells never move, so a key's address is its hash.

use gearbox_vm::{Args, Definer, HostData, Instance, JsResult, Proto, Trace, Tracer, Value, Vm};
use rustc_hash::FxHashMap;

use super::require_weak_target;
use crate::collections::keyed::{populate, upsert};
use crate::fundamental::prototype_for_new;

#[derive(Default)]
pub struct WeakTable<const IS_MAP: bool>(FxHashMap<Value, Value>);

pub type WeakMap = WeakTable<true>;

impl<const IS_MAP: bool> WeakTable<IS_MAP> {
    const PROTO: Proto = if IS_MAP { Proto::WeakMap } else { Proto::WeakSet };
    const ENTRY_BYTES: usize = size_of::<(Value, Value)>();

    fn store(&mut self, vm: &mut Vm, key: Value, value: Value) {
        if self.0.insert(key, value).is_none() {
            vm.count_external_bytes(2 * Self::ENTRY_BYTES);
        }
    }
}

impl<const IS_MAP: bool> Trace for WeakTable<IS_MAP> {
    fn trace(&self, tracer: &mut Tracer) {
        if tracer.defer_weak_references() {
            tracer.count_external_bytes(self.0.capacity() * Self::ENTRY_BYTES);
        } else {
            self.0.trace(tracer);
        }
    }
}

impl<const IS_MAP: bool> HostData for WeakTable<IS_MAP> {
    const NAME: &'static str = if IS_MAP { "WeakMap" } else { "WeakSet" };

    fn trace_ephemerons(&mut self, tracer: &mut Tracer) {
        self.0.iter().for_each(|(&key, &value)| tracer.trace_ephemeron(key, value));
    }

    fn clear_dead(&mut self, tracer: &Tracer) {
        self.0.retain(|&key, _| tracer.is_alive(key));
        self.0.shrink_to(2 * self.0.len());
    }
}

pub fn install(vm: &mut Vm) {
    define_common::<true>(vm)
        .method("get", 1, |vm, args| {
            Ok(vm.require::<WeakMap>(args.this())?.0.get(&args.get(0)).copied().unwrap_or_default())
        })
        .method("getOrInsert", 2, |vm, args| get_or_insert(vm, args, false))
        .method("getOrInsertComputed", 2, |vm, args| get_or_insert(vm, args, true))
        .method("set", 2, insert::<true>);
    define_common::<false>(vm).method("add", 1, insert::<false>);
}

fn define_common<const IS_MAP: bool>(vm: &mut Vm) -> Definer<'_> {
    let (name, proto) = (WeakTable::<IS_MAP>::NAME, WeakTable::<IS_MAP>::PROTO);
    vm.define_constructor(name, 0, construct::<IS_MAP>, proto);
    let mut definer = vm.define(vm.proto(proto));
    definer
        .method("delete", 1, |vm, args| Ok(this::<IS_MAP>(vm, args)?.write(vm).0.remove(&args.get(0)).is_some().into()))
        .method("has", 1, |vm, args| Ok(this::<IS_MAP>(vm, args)?.0.contains_key(&args.get(0)).into()))
        .tag(name);
    definer
}

fn this<const IS_MAP: bool>(vm: &mut Vm, args: Args) -> JsResult<Instance<WeakTable<IS_MAP>>> {
    vm.require(args.this())
}

fn construct<const IS_MAP: bool>(vm: &mut Vm, args: Args) -> JsResult {
    let prototype = prototype_for_new(vm, args, WeakTable::<IS_MAP>::PROTO)?;
    let table = vm.new_instance(Some(prototype), WeakTable::<IS_MAP>::default());
    populate::<IS_MAP>(vm, table.object(), args.get(0))
}

fn insert<const IS_MAP: bool>(vm: &mut Vm, args: Args) -> JsResult {
    let (table, key) = (this::<IS_MAP>(vm, args)?, require_weak_target(vm, args.get(0))?);
    table.write(vm).store(vm, key, if IS_MAP { args.get(1) } else { Value::UNDEFINED });
    Ok(args.this())
}

fn get_or_insert(vm: &mut Vm, args: Args, is_computed: bool) -> JsResult {
    let (map, key) = (vm.require::<WeakMap>(args.this())?, require_weak_target(vm, args.get(0))?);
    upsert(vm, args, is_computed, (key, map.0.get(&key).copied()), |vm, value| map.write(vm).store(vm, key, value))
}
