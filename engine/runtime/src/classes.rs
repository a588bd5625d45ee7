//! Classes, methods, private names and `super`.

use gearbox_bytecode::RuntimeFn;
use gearbox_vm::{Args, Attributes, Descriptor, JsResult, Object, Proto, StringBuilder, Value, Vm};

use crate::{Trusted, register};

pub(crate) fn install(vm: &mut Vm) {
    register(
        vm,
        &[
            (RuntimeFn::SetFunctionName, set_function_name),
            (RuntimeFn::DefineClass, define_class),
            (RuntimeFn::DefineMethod, |vm, args| define(vm, args, Descriptor::data(args.get(2), Attributes::HIDDEN))),
            (RuntimeFn::DefineGetter, |vm, args| {
                define(vm, args, Descriptor { get: Some(args.get(2)), ..accessor(args) })
            }),
            (RuntimeFn::DefineSetter, |vm, args| {
                define(vm, args, Descriptor { set: Some(args.get(2)), ..accessor(args) })
            }),
            (RuntimeFn::NewPrivateName, new_private_name),
            (RuntimeFn::HasPrivate, has_private),
            (RuntimeFn::GetSuperBase, |_, args| Ok(args.object(0).shape().prototype.map_or(Value::NULL, Value::from))),
            (RuntimeFn::GetSuper, get_super),
            (RuntimeFn::SetSuper, set_super),
        ],
    );
}

fn set_function_name(vm: &mut Vm, args: Args) -> JsResult {
    let mut name = StringBuilder::new();
    args.get(2).as_string().inspect(|&prefix| name.push_string(vm, prefix));
    match args.get(1).as_symbol().map(|symbol| symbol.description) {
        Some(None) => {}
        Some(Some(description)) => {
            name.push_str("[");
            name.push_string(vm, description);
            name.push_str("]");
        }
        None => {
            let key = vm.to_string(args.get(1))?;
            name.push_string(vm, key);
        }
    }
    let name = name.finish(vm)?;
    args.object(0).define(vm, vm.names.name, Descriptor::data(name, Attributes::CONFIGURABLE))?;
    Ok(Value::UNDEFINED)
}

/// The prototype of the prototype of a class that extends `parent`.
fn inherited_prototype(vm: &mut Vm, parent: Value) -> JsResult<Option<Object>> {
    if parent.is_null() {
        return Ok(None);
    }
    if !parent.is_constructor() {
        return Err(vm.type_error(format!("Class extends value {} is not a constructor or null", vm.describe(parent))));
    }
    let prototype = vm.get(parent, vm.names.prototype)?;
    if !(prototype.is_object() || prototype.is_null()) {
        return Err(vm.type_error(format!("Class extends value has the invalid prototype {}", vm.describe(prototype))));
    }
    Ok(prototype.as_object())
}

fn define_class(vm: &mut Vm, args: Args) -> JsResult {
    let (constructor, parent) = (args.object(0), args.get(1));
    let inherited = if args.count() > 1 { inherited_prototype(vm, parent)? } else { Some(vm.proto(Proto::Object)) };
    if parent.is_object() {
        constructor.ordinary_set_prototype_of(vm, parent.as_object());
    }
    let (prototype, key) = (vm.new_object_with(inherited), vm.names.constructor);
    vm.define(prototype).value(key, constructor);
    constructor.define(vm, vm.names.prototype, Descriptor::data(prototype, Attributes::empty()))?;
    Ok(prototype.into())
}

fn accessor(args: Args) -> Descriptor {
    Descriptor { enumerable: Some(args.flag(3)), configurable: Some(true), ..Descriptor::default() }
}

fn define(vm: &mut Vm, args: Args, descriptor: Descriptor) -> JsResult {
    let key = vm.to_key(args.get(1))?;
    args.object(0).define(vm, key, descriptor)?;
    Ok(Value::UNDEFINED)
}

fn new_private_name(vm: &mut Vm, args: Args) -> JsResult {
    let description = vm.to_string(args.get(0))?;
    Ok(vm.new_private_name(description).into())
}

fn has_private(vm: &mut Vm, args: Args) -> JsResult {
    let name = vm.to_key(args.get(0))?;
    match args.get(1).as_object() {
        Some(object) => Ok(object.ordinary_get_own_property(vm, name).is_some().into()),
        None => {
            Err(vm.type_error(format!("Cannot use 'in' operator to search for {name} in {}", vm.describe(args.get(1)))))
        }
    }
}

fn super_base(vm: &mut Vm, args: Args) -> JsResult<Object> {
    args.get(0).as_object().ok_or_else(|| vm.type_error("Cannot use a property of 'super', which is null"))
}

fn get_super(vm: &mut Vm, args: Args) -> JsResult {
    let (base, key) = (super_base(vm, args)?, vm.to_key(args.get(1))?);
    base.get_with_receiver(vm, key, args.get(2))
}

fn set_super(vm: &mut Vm, args: Args) -> JsResult {
    let (base, key) = (super_base(vm, args)?, vm.to_key(args.get(1))?);
    if !base.set_with_receiver(vm, key, args.get(3), args.get(2))? && args.flag(4) {
        return Err(vm.type_error(format!("Cannot assign to property '{key}' through 'super'")));
    }
    Ok(Value::UNDEFINED)
}
