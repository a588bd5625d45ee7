//! Calls and constructions with spread arguments.

use gearbox_bytecode::RuntimeFn;
use gearbox_vm::{Args, JsResult, List, MAX_ARGUMENTS, Value, Vm};

use crate::iteration::{iterate, plain_elements};
use crate::register;

pub(crate) fn install(vm: &mut Vm) {
    register(
        vm,
        &[
            (RuntimeFn::CallWithArray, |vm, args| call(vm, args, from_array)),
            (RuntimeFn::CallWithSpread, |vm, args| call(vm, args, with_spread)),
            (RuntimeFn::ConstructWithArray, |vm, args| construct(vm, args, from_array)),
            (RuntimeFn::ConstructWithSpread, |vm, args| construct(vm, args, with_spread)),
        ],
    );
}

type Gather = fn(&mut Vm, &[Value]) -> JsResult<List<Value>>;

fn from_array(vm: &mut Vm, given: &[Value]) -> JsResult<List<Value>> {
    vm.list_from_array_like(given[0])
}

fn with_spread(vm: &mut Vm, given: &[Value]) -> JsResult<List<Value>> {
    let (&iterable, leading) = given.split_last().expect("there is something to spread");
    let expected = plain_elements(vm, iterable).map_or(0, |elements| elements.len().min(MAX_ARGUMENTS));
    let mut arguments = List::with_capacity(vm, leading.len() + expected);
    arguments.extend_from_slice(vm, leading);
    iterate(vm, iterable, |vm, value| {
        if arguments.len() == MAX_ARGUMENTS {
            return Err(vm.range_error(format!("A call can have at most {MAX_ARGUMENTS} arguments")));
        }
        arguments.push(vm, value);
        Ok(())
    })?;
    Ok(arguments)
}

fn call(vm: &mut Vm, args: Args, gather: Gather) -> JsResult {
    let arguments = gather(vm, args.rest(2))?;
    vm.call(args.get(0), args.get(1), &arguments)
}

fn construct(vm: &mut Vm, args: Args, gather: Gather) -> JsResult {
    let arguments = gather(vm, args.rest(2))?;
    Ok(vm.construct(args.get(0), &arguments, args.get(1).as_object())?.into())
}
