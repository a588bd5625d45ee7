//! Variables that are found by name at run time: globals, those of `with`, and those that `eval` adds to a function.

use gearbox_bytecode::RuntimeFn;
use gearbox_vm::{Args, Attributes, Descriptor, IntoKey, JsResult, Key, Property, Throw, Value, Vm};

use crate::{Trusted, elements_of, register};

pub(crate) fn install(vm: &mut Vm) {
    register(
        vm,
        &[
            (RuntimeFn::DeclareGlobals, declare_globals),
            (RuntimeFn::DefineGlobalFunction, define_global_function),
            (RuntimeFn::HoistGlobalFunction, hoist_global_function),
            (RuntimeFn::InitializeGlobal, initialize_global),
            (RuntimeFn::DeleteGlobal, delete_global),
            (RuntimeFn::HasBinding, has_binding),
            (RuntimeFn::GetBinding, get_binding),
            (RuntimeFn::SetBinding, set_binding),
            (RuntimeFn::DeclareEvalVariables, declare_eval_variables),
        ],
    );
}

fn key_of(vm: &mut Vm, name: Value) -> Key {
    name.as_string().expect("a name is a string").into_key(vm)
}

fn global_attributes(deletable: bool) -> Attributes {
    if deletable { Attributes::ALL } else { Attributes::ALL - Attributes::CONFIGURABLE }
}

/// The five lists of `DeclareGlobals`, in order.
#[derive(Clone, Copy, PartialEq)]
enum Declared {
    Let,
    Const,
    Function,
    Var,
    BlockFunction,
}

/// Checks every name before it creates any, so that a script that is refused leaves nothing behind.
fn declare_globals(vm: &mut Vm, args: Args) -> JsResult {
    use Declared::*;
    let kinds = [Let, Const, Function, Var, BlockFunction].into_iter();
    let declarations =
        || kinds.clone().flat_map(|kind| elements_of(args.array(kind as usize)).map(move |name| (kind, name)));
    let global = vm.global();
    let is_extensible = global.is_extensible(vm)?;
    let mut refused = None;
    for (kind, name) in declarations().filter(|&(kind, _)| kind != BlockFunction) {
        let name = key_of(vm, name);
        let existing = global.get_own_property(vm, name)?;
        let fixed = existing.filter(|property| !property.is_configurable());
        if vm.has_global_lexical(name) || matches!(kind, Let | Const) && fixed.is_some() {
            return Err(vm.syntax_error(format!("Identifier '{name}' has already been declared")));
        }
        let is_replaceable = fixed.is_none_or(|property| property.is_writable() && property.is_enumerable());
        if matches!(kind, Function | Var) && existing.is_none() && !is_extensible || kind == Function && !is_replaceable
        {
            refused.get_or_insert(name);
        }
    }
    if let Some(name) = refused {
        return Err(vm.type_error(format!("Cannot declare the global '{name}'")));
    }
    for (kind, name) in declarations() {
        let name = key_of(vm, name);
        match kind {
            Let | Const => vm.declare_global_lexical(name, kind == Const),
            Var | BlockFunction if is_extensible && !vm.has_global_lexical(name) && !global.has_own(vm, name)? => {
                global.define(vm, name, Descriptor::data(Value::UNDEFINED, global_attributes(args.flag(5))))?;
            }
            _ => {}
        }
    }
    Ok(Value::UNDEFINED)
}

fn define_global_function(vm: &mut Vm, args: Args) -> JsResult {
    let (global, name) = (vm.global(), key_of(vm, args.get(0)));
    let is_fixed = global.get_own_property(vm, name)?.is_some_and(|property| !property.is_configurable());
    global.define(vm, name, Descriptor::data(args.get(1), global_attributes(args.flag(2) && !is_fixed)))?;
    Ok(Value::UNDEFINED)
}

fn hoist_global_function(vm: &mut Vm, args: Args) -> JsResult {
    let name = key_of(vm, args.get(0));
    if !vm.has_global_lexical(name) {
        vm.set_global(name, args.get(1), false)?;
    }
    Ok(Value::UNDEFINED)
}

fn initialize_global(vm: &mut Vm, args: Args) -> JsResult {
    let name = key_of(vm, args.get(0));
    vm.initialize_global_lexical(name, args.get(1));
    Ok(Value::UNDEFINED)
}

fn delete_global(vm: &mut Vm, args: Args) -> JsResult {
    let name = key_of(vm, args.get(0));
    Ok((!vm.has_global_lexical(name) && vm.global().delete(vm, name)?).into())
}

fn has_binding(vm: &mut Vm, args: Args) -> JsResult {
    let (object, name) = (args.object(0), key_of(vm, args.get(1)));
    let is_present = object.has_property(vm, name)?;
    if is_present
        && args.flag(2)
        && let Some(unscopables) = object.get(vm, vm.symbols.unscopables)?.as_object()
    {
        return Ok((!unscopables.get(vm, name)?.is_truthy()).into());
    }
    Ok(is_present.into())
}

fn vanished(vm: &mut Vm, name: Key) -> Throw {
    vm.reference_error(format!("{name} is not defined"))
}

fn get_binding(vm: &mut Vm, args: Args) -> JsResult {
    let (object, name) = (args.object(0), key_of(vm, args.get(1)));
    match object.has_property(vm, name)? {
        true => object.get(vm, name),
        false if args.flag(2) => Err(vanished(vm, name)),
        false => Ok(Value::UNDEFINED),
    }
}

fn set_binding(vm: &mut Vm, args: Args) -> JsResult {
    let (name, strict) = (key_of(vm, args.get(1)), args.flag(2));
    if !args.object(0).has_property(vm, name)? && strict {
        return Err(vanished(vm, name));
    }
    vm.set(args.get(0), name, args.get(3), strict)?;
    Ok(Value::UNDEFINED)
}

fn declare_eval_variables(vm: &mut Vm, args: Args) -> JsResult {
    let variables = args.get(0).as_object().unwrap_or_else(|| vm.new_object_with(None));
    for &name in args.rest(1) {
        let name = key_of(vm, name);
        if !variables.has_own(vm, name)? {
            variables.put(vm, name, Property::data(Value::UNDEFINED, Attributes::ALL));
        }
    }
    Ok(variables.into())
}
