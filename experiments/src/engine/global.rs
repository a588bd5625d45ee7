//! The global `gearbox`, through which a script asks about the engine and steers it.

use gearbox_vm::{Args, Closure, JsResult, Value, Vm};

use super::INTERPRETER;

/// Adds it to the global object.
pub fn install_global(vm: &mut Vm) {
    vm.define_namespace("gearbox")
        .method("shapeOf", 1, |vm, args| {
            let shape = vm.require_object(args.get(0))?.shape();
            Ok(vm.shape_number(shape).into())
        })
        .method("tierOf", 1, tier_of)
        .method("compile", 2, |vm, args| {
            let (function, tier) = (closure(vm, args)?, vm.to_string(args.get(1))?.to_rust_string());
            vm.compile_now(function.code, &tier)?;
            tier_of(vm, args)
        })
        .method("deoptimize", 1, |vm, args| {
            let function = closure(vm, args)?;
            vm.deoptimize_now(function.code);
            tier_of(vm, args)
        });
}

fn closure(vm: &mut Vm, args: Args) -> JsResult<Closure> {
    let value = args.get(0);
    value.as_closure().ok_or_else(|| vm.type_error(format!("{} is not a function with bytecode", vm.describe(value))))
}

fn tier_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let function = closure(vm, args)?;
    Ok(vm.string(vm.tier_of(function.code).unwrap_or(INTERPRETER)).into())
}
