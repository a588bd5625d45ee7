//! Arguments objects whose elements are tied to the parameters of a sloppy function.

use gearbox_bytecode::RuntimeFn;
use gearbox_vm::{
    Args, Array, Attributes, Class, Context, Descriptor, Exotic, Gc, HostData, Instance, JsResult, Key, List, Object,
    Property, Proto, Shape, Value, Vm, trace_fields,
};

use crate::{Trusted, register};

pub(crate) fn install(vm: &mut Vm) {
    register(
        vm,
        &[(RuntimeFn::MapArguments, map), (RuntimeFn::RestrictArguments, restrict), (RuntimeFn::RestOfArguments, rest)],
    );
}

/// The named properties are the object's own, so that they can be cached. The elements stay in the plain object.
struct Mapped {
    context: Gc<Context>,
    plain: Object,
    /// For each index, the slot that it is still tied to. Shared with other calls, and so copied to change it.
    slots: Array,
    /// The arguments that were passed. No others are tied.
    count: u32,
}

trace_fields!(Mapped { context, plain, slots });

/// The shape of a new mapped object.
#[derive(Default)]
struct MappedShape(Option<Gc<Shape>>);

trace_fields!(MappedShape { 0 });

impl HostData for Mapped {
    const NAME: &'static str = "Arguments";
    const EXOTIC: Option<&'static dyn Exotic> = Some(&Mapping);
}

/// The arguments in a new, unmapped arguments object.
fn passed(object: Object) -> impl Iterator<Item = Value> {
    object.dense().into_iter().flat_map(|elements| elements.iter()).map_while(Value::present)
}

fn map(vm: &mut Vm, args: Args) -> JsResult {
    let (plain, context) = (args.object(0), args.get(1).as_context().expect("the parameters are in a context"));
    let shape = vm.state::<MappedShape>().0.unwrap_or_else(|| {
        let root = vm.root_shape(Some(vm.proto(Proto::Object)), Class::of::<Mapped>(), 0);
        let keys: Vec<_> = plain.shape().fields().iter().map(|field| field.key).collect();
        let shape = vm.extend_shape(root, &keys, Attributes::HIDDEN);
        *vm.state::<MappedShape>().0.insert(shape)
    });
    let mapped = Mapped { context, plain, slots: args.array(2), count: passed(plain).count() as u32 };
    Ok(vm.new_instance_of_shape(shape, mapped, &[0, 1, 2].map(|slot| plain.slot(slot))).into())
}

/// The object that stores the property `key` of a mapped one.
fn holder(object: Object, key: Key) -> Object {
    object.downcast::<Mapped>().filter(|_| key.as_index().is_some()).map_or(object, |mapped| mapped.plain)
}

fn restrict(vm: &mut Vm, args: Args) -> JsResult {
    if let Some(thrower) = vm.arguments_layout(true).1.and_then(Value::as_accessor) {
        let property = Property::accessor(vm, thrower.getter, thrower.setter, Attributes::empty());
        args.object(0).put(vm, vm.names.callee, property);
    }
    Ok(Value::UNDEFINED)
}

fn rest(vm: &mut Vm, args: Args) -> JsResult {
    let array = vm.new_array(&[]);
    let start = args.get(1).as_int().expect("it counts parameters") as usize;
    passed(args.object(0)).skip(start).for_each(|value| array.push(vm, value));
    Ok(array.into())
}

/// An element that is tied to a parameter.
#[derive(Clone, Copy)]
struct Tie {
    arguments: Instance<Mapped>,
    index: usize,
    slot: usize,
}

impl Tie {
    fn of(object: Object, key: Key) -> Option<Tie> {
        let arguments = object.downcast::<Mapped>()?;
        let index = key.as_index().filter(|&index| index < arguments.count)? as usize;
        Some(Tie { arguments, index, slot: arguments.slots.object().dense()?.get(index)?.as_int()? as usize })
    }

    fn get(self) -> Value {
        self.arguments.context.slots()[self.slot]
    }

    fn set(self, vm: &mut Vm, value: Value) {
        self.arguments.context.set_slot(vm, self.slot, value);
    }

    fn cut(self, vm: &mut Vm) {
        let shared = self.arguments.slots.object().dense().expect("a constant array is dense");
        let own = vm.new_array_of_kind(shared.kind, shared);
        own.object().put_dense(vm, self.index, Value::UNDEFINED);
        self.arguments.write(vm).slots = own;
    }
}

struct Mapping;

impl Exotic for Mapping {
    fn intercepts(&self, _: &Vm, _: Key) -> bool {
        false
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Property>> {
        let stored = holder(object, key).ordinary_get_own_property(vm, key);
        Ok(stored.map(|stored| Tie::of(object, key).map_or(stored, |tie| Property::data(tie.get(), stored.attributes))))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, mut descriptor: Descriptor) -> JsResult<bool> {
        let Some(tie) = Tie::of(object, key) else {
            return holder(object, key).ordinary_define_own_property(vm, key, descriptor);
        };
        let freezes = descriptor.writable == Some(false);
        if freezes {
            descriptor.value.get_or_insert(tie.get());
        }
        if !holder(object, key).ordinary_define_own_property(vm, key, descriptor)? {
            return Ok(false);
        }
        descriptor.value.inspect(|&value| tie.set(vm, value));
        if freezes || descriptor.is_accessor() {
            tie.cut(vm);
        }
        Ok(true)
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, receiver: Value) -> JsResult {
        Tie::of(object, key).map_or_else(|| object.ordinary_get(vm, key, receiver), |tie| Ok(tie.get()))
    }

    fn set(&self, vm: &mut Vm, object: Object, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        Tie::of(object, key).filter(|_| receiver == object.into()).inspect(|tie| tie.set(vm, value));
        object.ordinary_set(vm, key, value, receiver)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        let deleted = holder(object, key).ordinary_delete(vm, key);
        Tie::of(object, key).filter(|_| deleted).inspect(|tie| tie.cut(vm));
        Ok(deleted)
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        [object, holder(object, Key::index(0))].into_iter().for_each(|part| part.ordinary_prevent_extensions(vm));
        Ok(true)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List<Key>> {
        let (mut keys, names) = (holder(object, Key::index(0)).ordinary_own_keys(vm), object.ordinary_own_keys(vm));
        keys.retain(|key| key.as_index().is_some());
        keys.extend_from_slice(vm, &names);
        Ok(keys)
    }
}
