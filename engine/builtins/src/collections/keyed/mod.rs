//! `Map` and `Set`. A set is a map whose values are its keys.

mod set_algebra;
mod table;

use gearbox_runtime::iteration::{NativeIterator, define_iterator, iterate};
use gearbox_vm::{
    Args, Array, Definer, HostData, Instance, IntoKey, JsResult, Key, NativeFn, Object, Proto, Trace, Tracer, Value,
    Vm, trace_fields,
};
use table::{Cursor, Table, TableKey};

use super::array_iterator::Yield;
use crate::fundamental::prototype_for_new;

const MAP: bool = true;
const SET: bool = false;

/// The data of a [`Map`] or a [`Set`].
pub struct Keyed<const IS_MAP: bool>(Table);

pub type Map = Keyed<MAP>;
pub type Set = Keyed<SET>;

impl<const IS_MAP: bool> Trace for Keyed<IS_MAP> {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

impl<const IS_MAP: bool> HostData for Keyed<IS_MAP> {
    const NAME: &'static str = if IS_MAP { "Map" } else { "Set" };
}

impl<const IS_MAP: bool> Keyed<IS_MAP> {
    const PROTO: Proto = if IS_MAP { Proto::Map } else { Proto::Set };
    const ITERATOR_PROTO: Proto = if IS_MAP { Proto::MapIterator } else { Proto::SetIterator };

    /// A collection with the standard prototype.
    fn create(vm: &mut Vm, table: Table) -> Instance<Self> {
        vm.count_external_bytes(table.bytes());
        vm.new_instance(Some(vm.proto(Self::PROTO)), Keyed(table))
    }
}

/// An iterator over a map or a set.
pub struct KeyedIterator<const IS_MAP: bool> {
    /// `None` once the end has been reached.
    source: Option<Instance<Keyed<IS_MAP>>>,
    cursor: Cursor,
    yields: Yield,
}

impl<const IS_MAP: bool> Trace for KeyedIterator<IS_MAP> {
    fn trace(&self, tracer: &mut Tracer) {
        self.source.trace(tracer);
    }
}

impl<const IS_MAP: bool> HostData for KeyedIterator<IS_MAP> {
    const NAME: &'static str = if IS_MAP { "Map Iterator" } else { "Set Iterator" };
}

/// The name and the standard function of a set's `add`, and then of a map's `set`.
#[derive(Clone, Copy)]
struct Adders([(Key, Value); 2]);

trace_fields!(Adders { 0 });

pub fn install(vm: &mut Vm) {
    let iterator = vm.symbols.iterator;
    vm.define_constructor("Map", 0, construct::<MAP>, Proto::Map).method("groupBy", 2, group_by).species();
    define_common::<MAP>(vm)
        .method("get", 1, |vm, args| entry::<MAP>(vm, args).map(|(map, key)| map.0.get(key).unwrap_or_default()))
        .method("getOrInsert", 2, |vm, args| get_or_insert(vm, args, false))
        .method("getOrInsertComputed", 2, |vm, args| get_or_insert(vm, args, true))
        .method("keys", 0, |vm, args| new_iterator::<MAP>(vm, args, Yield::Keys))
        .method("set", 2, insert::<MAP>)
        .alias(iterator, "entries");

    vm.define_constructor("Set", 0, construct::<SET>, Proto::Set).species();
    define_common::<SET>(vm).method("add", 1, insert::<SET>).alias("keys", "values").alias(iterator, "values");
    set_algebra::install(vm);
    let adders = [(Proto::Set, "add"), (Proto::Map, "set")].map(|(proto, name)| {
        let key = name.into_key(vm);
        (key, vm.proto(proto).peek(key).expect("it was just defined"))
    });
    *vm.state() = Some(Adders(adders));
}

fn define_common<const IS_MAP: bool>(vm: &mut Vm) -> Definer<'_> {
    define_iterator::<KeyedIterator<IS_MAP>>(vm, Keyed::<IS_MAP>::ITERATOR_PROTO);
    let size: NativeFn = |vm, args| Ok(vm.require::<Keyed<IS_MAP>>(args.this())?.0.len().into());
    let mut definer = vm.define(vm.proto(Keyed::<IS_MAP>::PROTO));
    definer
        .method("clear", 0, clear::<IS_MAP>)
        .method("delete", 1, |vm, args| entry::<IS_MAP>(vm, args).map(|(of, key)| of.write(vm).0.remove(key).into()))
        .method("entries", 0, |vm, args| new_iterator::<IS_MAP>(vm, args, Yield::Entries))
        .method("forEach", 1, for_each::<IS_MAP>)
        .method("has", 1, |vm, args| entry::<IS_MAP>(vm, args).map(|(of, key)| of.0.has(key).into()))
        .getter("size", size)
        .method("values", 0, |vm, args| new_iterator::<IS_MAP>(vm, args, Yield::Values))
        .tag(Keyed::<IS_MAP>::NAME);
    definer
}

fn construct<const IS_MAP: bool>(vm: &mut Vm, args: Args) -> JsResult {
    let prototype = prototype_for_new(vm, args, Keyed::<IS_MAP>::PROTO)?;
    let collection = vm.new_instance(Some(prototype), Keyed::<IS_MAP>(Table::default()));
    populate::<IS_MAP>(vm, collection.object(), args.get(0))
}

/// Gives a new collection what its constructor was called with, through its own `set` or `add`, and returns it.
pub fn populate<const IS_MAP: bool>(vm: &mut Vm, collection: Object, items: Value) -> JsResult {
    if !items.is_nullish() {
        let (name, standard) = vm.state::<Option<Adders>>().expect("they are installed").0[usize::from(IS_MAP)];
        let adder = collection.get(vm, name)?;
        vm.require_callable(adder)?;
        let direct = collection.downcast::<Keyed<IS_MAP>>().filter(|_| adder == standard);
        iterate(vm, items, |vm, item| {
            let entry = IS_MAP.then(|| vm.require_object(item)).transpose()?;
            let pair = entry.map_or(Ok([item; 2]), |entry| Ok([entry.get(vm, 0u32)?, entry.get(vm, 1u32)?]))?;
            let Some(direct) = direct else {
                return vm.call(adder, collection.into(), &pair[..1 + usize::from(IS_MAP)]).map(drop);
            };
            let key = TableKey::new(vm, pair[0]);
            direct.write(vm).0.insert(vm, key, if IS_MAP { pair[1] } else { key.value() });
            Ok(())
        })?;
    }
    Ok(collection.into())
}

/// The receiver, and the first argument as a key.
#[inline(always)]
fn entry<const IS_MAP: bool>(vm: &mut Vm, args: Args) -> JsResult<(Instance<Keyed<IS_MAP>>, TableKey)> {
    Ok((vm.require(args.this())?, TableKey::new(vm, args.get(0))))
}

fn insert<const IS_MAP: bool>(vm: &mut Vm, args: Args) -> JsResult {
    let (collection, key) = entry::<IS_MAP>(vm, args)?;
    collection.write(vm).0.insert(vm, key, if IS_MAP { args.get(1) } else { key.value() });
    Ok(args.this())
}

/// The value for `key`. If there is none, `store` gets the second argument, or with `is_computed`, what that returns.
pub fn upsert(
    vm: &mut Vm,
    args: Args,
    is_computed: bool,
    (key, existing): (Value, Option<Value>),
    store: impl FnOnce(&mut Vm, Value),
) -> JsResult {
    let compute = is_computed.then(|| vm.require_callable(args.get(1))).transpose()?;
    existing.map(Ok).unwrap_or_else(|| {
        let value = compute.map_or(Ok(args.get(1)), |compute| vm.call(compute, Value::UNDEFINED, &[key]))?;
        store(vm, value);
        Ok(value)
    })
}

fn get_or_insert(vm: &mut Vm, args: Args, is_computed: bool) -> JsResult {
    let (map, key) = entry::<MAP>(vm, args)?;
    upsert(vm, args, is_computed, (key.value(), map.0.get(key)), |vm, value| map.write(vm).0.insert(vm, key, value))
}

fn clear<const IS_MAP: bool>(vm: &mut Vm, args: Args) -> JsResult {
    vm.require::<Keyed<IS_MAP>>(args.this())?.write(vm).0.clear();
    Ok(Value::UNDEFINED)
}

fn for_each<const IS_MAP: bool>(vm: &mut Vm, args: Args) -> JsResult {
    let collection = vm.require::<Keyed<IS_MAP>>(args.this())?;
    let (callback, mut cursor) = (vm.require_callable(args.get(0))?, Cursor::default());
    while let Some((key, value)) = collection.0.next(&mut cursor) {
        vm.call(callback, args.get(1), &[value, key.value(), args.this()])?;
    }
    Ok(Value::UNDEFINED)
}

fn group_by(vm: &mut Vm, args: Args) -> JsResult {
    let (callback, groups, mut index) = (vm.require_callable(args.get(1))?, Map::create(vm, Table::default()), 0u64);
    iterate(vm, args.get(0), |vm, item| {
        let key = vm.call(callback, Value::UNDEFINED, &[item, index.into()])?;
        let key = TableKey::new(vm, key);
        index += 1;
        if let Some(group) = groups.0.get(key).and_then(|group| group.as_object()?.as_array()) {
            group.push(vm, item);
        } else {
            let group = vm.new_array(&[item]);
            groups.write(vm).0.insert(vm, key, group.into());
        }
        Ok(())
    })?;
    Ok(groups.into())
}

fn new_iterator<const IS_MAP: bool>(vm: &mut Vm, args: Args, yields: Yield) -> JsResult {
    let iterator =
        KeyedIterator::<IS_MAP> { source: Some(vm.require(args.this())?), cursor: Cursor::default(), yields };
    Ok(vm.new_instance(Some(vm.proto(Keyed::<IS_MAP>::ITERATOR_PROTO)), iterator).into())
}

impl<const IS_MAP: bool> NativeIterator for KeyedIterator<IS_MAP> {
    #[inline]
    fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
        let iterator = vm.require::<KeyedIterator<IS_MAP>>(this)?.write(vm);
        let Some((key, value)) = iterator.source.and_then(|source| source.0.next(&mut iterator.cursor)) else {
            iterator.source = None;
            return Ok(None);
        };
        Ok(Some(iterator.yields.item(vm, key.value(), value)))
    }

    fn drain(vm: &mut Vm, iterator: Object, array: Array) -> bool {
        let is_fresh = |iterator: &Instance<Self>| iterator.cursor.is_at_start() && array.object().dense().is_some();
        let Some(iterator) = iterator.downcast::<Self>().filter(is_fresh) else { return false };
        if let Some(source) = iterator.write(vm).source.take() {
            array.reserve(vm, array.len() as usize + source.0.len());
            for (key, value) in source.0.iter() {
                let item = iterator.yields.item(vm, key.value(), value);
                array.push(vm, item);
            }
            // The entries lie outside the heap.
            std::hint::black_box(source);
        }
        true
    }
}
