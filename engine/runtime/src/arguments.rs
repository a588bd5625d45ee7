//! Arguments objects whose elements are tied to the parameters of a sloppy function.

use gearbox_bytecode::RuntimeFn;
use gearbox_vm::{
    Args, Attributes, Context, Descriptor, Exotic, Gc, HostData, Instance, JsResult, Key, Object, Property, Proto,
    Value, Vm, trace_fields,
};

use crate::{Trusted, elements_of, register};

pub(crate) fn install(vm: &mut Vm) {
    register(
        vm,
        &[(RuntimeFn::MapArguments, map), (RuntimeFn::RestrictArguments, restrict), (RuntimeFn::RestOfArguments, rest)],
    );
}

struct Mapped {
    context: Gc<Context>,
    /// For each index, the slot that it is still tied to.
    slots: Box<[Option<u32>]>,
}

trace_fields!(Mapped { context });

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
    let slots = elements_of(args.array(2)).zip(passed(plain)).map(|(slot, _)| slot.as_int().map(|slot| slot as u32));
    let object = vm.new_instance(Some(vm.proto(Proto::Object)), Mapped { context, slots: slots.collect() }).object();
    for (index, value) in passed(plain).enumerate() {
        object.put(vm, index, Property::data(value, Attributes::ALL));
    }
    for field in plain.shape().fields().iter() {
        object.put(vm, field.key, Property::data(plain.slot(field.slot), field.attributes));
    }
    Ok(object.into())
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
        let (arguments, index) = (object.downcast::<Mapped>()?, key.as_index()? as usize);
        Some(Tie { arguments, index, slot: (*arguments.slots.get(index)?)? as usize })
    }

    fn get(self) -> Value {
        self.arguments.context.slots()[self.slot]
    }

    fn set(self, vm: &mut Vm, value: Value) {
        self.arguments.context.set_slot(vm, self.slot, value);
    }

    fn cut(self, vm: &mut Vm) {
        self.arguments.write(vm).slots[self.index] = None;
    }
}

struct Mapping;

impl Exotic for Mapping {
    fn intercepts(&self, _: &Vm, _: Key) -> bool {
        false
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Property>> {
        let stored = object.ordinary_get_own_property(vm, key);
        Ok(stored.map(|stored| Tie::of(object, key).map_or(stored, |tie| Property::data(tie.get(), stored.attributes))))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, mut descriptor: Descriptor) -> JsResult<bool> {
        let Some(tie) = Tie::of(object, key) else { return object.ordinary_define_own_property(vm, key, descriptor) };
        let freezes = descriptor.writable == Some(false);
        if freezes {
            descriptor.value.get_or_insert(tie.get());
        }
        if !object.ordinary_define_own_property(vm, key, descriptor)? {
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
        let deleted = object.ordinary_delete(vm, key);
        Tie::of(object, key).filter(|_| deleted).inspect(|tie| tie.cut(vm));
        Ok(deleted)
    }
}
