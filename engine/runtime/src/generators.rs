//! Generator objects: ordinary objects with their body in a private field, so that resuming runs no Rust.

use gearbox_bytecode::RuntimeFn;
use gearbox_vm::{Args, Attributes, JsResult, Property, Proto, Symbol, Vm, trace_fields};

use crate::{Library, Trusted, register};

#[derive(Default)]
struct BodyName(Option<Symbol>);

trace_fields!(BodyName { 0 });

pub(crate) fn install(vm: &mut Vm) {
    register(vm, &[(RuntimeFn::NewGenerator, new_generator)]);
    let description = vm.atom("#generator");
    let name = vm.new_private_name(description);
    vm.state::<BodyName>().0 = Some(name);
    link_prototypes(vm, Proto::GeneratorFunction, Proto::Generator);
    let prototype = vm.proto(Proto::Generator);
    Library::new(vm, "generators.js", include_str!("generators.js"), &[("#generator", name.into())]).define(
        vm,
        "generator",
        prototype,
    );
    vm.define(prototype).tag("Generator");
}

/// Links the prototype of a kind of generator function with the prototype of its generators.
pub(crate) fn link_prototypes(vm: &mut Vm, functions: Proto, generators: Proto) {
    let (functions, generators) = (vm.proto(functions), vm.proto(generators));
    vm.define(functions).property("prototype", generators, Attributes::CONFIGURABLE);
    vm.define(generators).property("constructor", functions, Attributes::CONFIGURABLE);
}

fn new_generator(vm: &mut Vm, args: Args) -> JsResult {
    let prototype = vm.prototype_for(Some(args.object(0)), Proto::Generator)?;
    let (generator, name) = (vm.new_object_with(Some(prototype)), vm.state::<BodyName>().0.expect("it was installed"));
    generator.put(vm, name, Property::data(args.get(1), Attributes::WRITABLE));
    Ok(generator.into())
}
