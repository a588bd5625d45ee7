//! `RegExp.$1` and its kin. A match only leaves its offsets behind, and these getters make the strings.

use std::ops::Range;

use gearbox_vm::{Args, Instance, JsResult, NativeFn, Object, Value, Vm};

use super::{Match, Shared};
use crate::text::substitution::Found;

pub fn install(vm: &mut Vm, constructor: Object) {
    let last_paren: NativeFn = |vm, args| part(vm, args, |found| found.span((found.group_count() - 1).max(1)));
    let left: NativeFn = |vm, args| part(vm, args, |found| Some(0..found.range().start));
    let right: NativeFn = |vm, args| part(vm, args, |found| Some(found.range().end..found.subject.len()));
    vm.define(constructor)
        .accessor("input", input, Some(set_input), None)
        .accessor("$_", input, Some(set_input), None)
        .getter("lastMatch", group::<0>)
        .getter("$&", group::<0>)
        .getter("lastParen", last_paren)
        .getter("$+", last_paren)
        .getter("leftContext", left)
        .getter("$`", left)
        .getter("rightContext", right)
        .getter("$'", right)
        .getter("$1", group::<1>)
        .getter("$2", group::<2>)
        .getter("$3", group::<3>)
        .getter("$4", group::<4>)
        .getter("$5", group::<5>)
        .getter("$6", group::<6>)
        .getter("$7", group::<7>)
        .getter("$8", group::<8>)
        .getter("$9", group::<9>);
}

fn shared(vm: &mut Vm, args: Args) -> JsResult<Instance<Shared>> {
    let shared = Shared::of(vm);
    if args.this() == shared.constructor {
        Ok(shared)
    } else {
        Err(vm.type_error("The last match can only be reached through RegExp itself"))
    }
}

fn part(vm: &mut Vm, args: Args, select: fn(Match) -> Option<Range<usize>>) -> JsResult {
    let part = shared(vm, args)?.last_match().and_then(|found| Some((found.subject, select(found)?)));
    Ok(part.map_or(vm.empty_string(), |(subject, range)| vm.substring(subject, range)).into())
}

fn group<const INDEX: usize>(vm: &mut Vm, args: Args) -> JsResult {
    part(vm, args, |found| found.span(INDEX))
}

fn input(vm: &mut Vm, args: Args) -> JsResult {
    let shared = shared(vm, args)?;
    Ok(shared.assigned_input.or(shared.last_match().map(|found| found.subject)).unwrap_or(vm.empty_string()).into())
}

fn set_input(vm: &mut Vm, args: Args) -> JsResult {
    let (shared, input) = (shared(vm, args)?, vm.to_string(args.get(0))?);
    shared.write(vm).assigned_input = Some(input);
    Ok(Value::UNDEFINED)
}
