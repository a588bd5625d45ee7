//! Every instruction's whole meaning, given the values of its inputs. Calls and plain jumps aside, this is all that a
//! tier needs in order to support an instruction.

use gearbox_bytecode::{ArraySite, Comparison, Instruction, ObjectSite, Pc, RegList, Rhs};

use crate::cache::{Access, Action, CacheId, Seen, Store, Targets};
use crate::{Code, ElementKind, Frame, Gc, Intrinsic, JsResult, Value, Vm};

/// Runs the instruction at `pc` on the registers of `frame`, and returns its result without storing it.
#[inline(never)]
pub(crate) fn run_in_frame(vm: &mut Vm, frame: Frame, code: Gc<Code>, pc: usize) -> JsResult {
    vm.publish(frame, pc as u32);
    let instruction = code.bytecode().instructions[pc];
    match instruction {
        Instruction::NewObject { values, site, .. } => Ok(new_object(vm, frame, code, values, site)),
        Instruction::NewArray { values, site, .. } => Ok(new_array(vm, frame, code, values, site)),
        Instruction::CreateArguments { .. } => Ok(vm.new_arguments(frame.closure(), frame.arguments()).into()),
        _ => {
            let (mut inputs, mut count) = ([Value::UNDEFINED; 4], 0);
            let mut instruction = instruction;
            instruction.visit_operands(|_, operand| {
                if let gearbox_bytecode::Operand::Input(reg) = operand {
                    inputs[count & 3] = frame.get(*reg);
                    count += 1;
                }
            });
            run(vm, code, pc, inputs[0], inputs[1], inputs[2])
        }
    }
}

#[inline(never)]
pub(super) fn new_object(vm: &mut Vm, frame: Frame, code: Gc<Code>, values: RegList, site: ObjectSite) -> Value {
    let shape = code.literal_shape(vm, site);
    let object = vm.allocate_object(shape);
    let slots = object.inline_slots(shape.count as usize);
    slots.iter_mut().zip(code.bytecode().list(values)).for_each(|(slot, &reg)| *slot = frame.get(reg));
    object.into()
}

#[inline(never)]
pub(super) fn new_array(vm: &mut Vm, frame: Frame, mut code: Gc<Code>, values: RegList, site: ArraySite) -> Value {
    let items = code.bytecode().list(values).iter().map(|&reg| frame.get(reg));
    let kind = match code.arrays[site.index()].kind() {
        ElementKind::Any => ElementKind::Any,
        known => items.clone().map(ElementKind::holding).fold(known, Ord::max),
    };
    let fill =
        |words: &mut [u64]| words.iter_mut().zip(items.clone()).for_each(|(word, item)| *word = kind.encode(item));
    let array = vm.new_filled_array(kind, items.len(), fill);
    if code.arrays[site.index()].sample(array) {
        vm.barrier(code);
    }
    array.into()
}

#[inline(never)]
pub(super) fn new_this(vm: &mut Vm, mut code: Gc<Code>, site: usize, callee: Value, new_target: Value) -> JsResult {
    let site = &mut code.calls[site];
    if site.targets != Targets::Many && (site.first != Some(callee) || site.others[0] != new_target.bits() as u32) {
        site.add_construction(callee, new_target);
        vm.barrier(code);
    }
    vm.new_this(callee, new_target)
}

#[inline(never)]
pub(super) fn compare(
    vm: &mut Vm,
    mut code: Gc<Code>,
    pc: usize,
    comparison: Comparison,
    a: Value,
    b: Value,
) -> JsResult<bool> {
    code.types[pc] |= Seen::of(a) | Seen::of(b);
    vm.compare(comparison, a, b)
}

/// Runs the instruction at `pc`, whose inputs in the table's order are `a`, `b` and `c`. The position is published.
/// A conditional jump gives whether it is taken, and an instruction without an output gives `undefined`.
#[inline(always)]
pub(crate) fn run(vm: &mut Vm, mut code: Gc<Code>, pc: usize, a: Value, b: Value, c: Value) -> JsResult {
    use Instruction::*;
    let done = |()| Value::UNDEFINED;
    let instruction = &code.bytecode().instructions[pc];
    match *instruction {
        GetProperty { name, site, .. } => vm.load_named(code, CacheId::Property(site.0), a, code.key(name)),
        SetProperty { strict, name, site, .. } => {
            vm.store_named(code, CacheId::Property(site.0), a, code.key(name), b, Store::assignment(strict)).map(done)
        }
        DefineProperty { name, site, .. } => {
            vm.store_named(code, CacheId::Property(site.0), a, code.key(name), b, Store::Define).map(done)
        }
        GetElement { site, .. } => vm.load_element(code, site.index(), a, b),
        SetElement { strict, site, .. } => {
            vm.store_element(code, (pc, site.index()), [a, b, c], Store::assignment(strict)).map(done)
        }
        DefineElement { site, .. } => vm.store_element(code, (pc, site.index()), [a, b, c], Store::Define).map(done),
        GetGlobal { in_typeof, name, site, .. } => {
            vm.cache_global(code, site.index(), code.key(name), false);
            vm.get_global(code.key(name), in_typeof)
        }
        SetGlobal { strict, name, site, .. } => {
            vm.cache_global(code, site.index(), code.key(name), true);
            vm.set_global(code.key(name), a, strict).map(done)
        }
        Compare { comparison, when, .. } | JumpIfCompare { comparison, when, .. } => {
            Ok(Value::boolean(compare(vm, code, pc, comparison, a, b)? == when))
        }
        JumpIfCompareInt { comparison, when, rhs, .. } => {
            Ok(Value::boolean(compare(vm, code, pc, comparison, a, Value::int(rhs))? == when))
        }
        InstanceOf { site, .. } => instance_of(vm, code, site.index(), a, b).map(Value::boolean),
        NewThis { site, .. } => new_this(vm, code, site.index(), a, b),
        ToThis { .. } if a.is_object() => Ok(a),
        ToThis { .. } => {
            code.types[pc] |= Seen::WIDE_RESULT;
            Ok(if a.is_nullish() { vm.global() } else { vm.to_object(a)? }.into())
        }
        ToString { .. } => {
            code.types[pc] |= Seen::of(a);
            vm.to_string(a).map(Value::from)
        }
        TypeOf { .. } => Ok(vm.type_of(a).into()),
        CheckInitialized { name, .. } => a.present().ok_or_else(|| vm.uninitialized(code.key(name))),
        NewContext { size, holes, .. } => Ok(vm.new_context(a, size, holes).into()),
        NewClosure { function, .. } => {
            let child = code.child(vm, function.index());
            Ok(vm.new_closure(child, a).into())
        }
        CreateArguments { .. } => Ok(vm.new_arguments(vm.frame.closure(), vm.frame.arguments()).into()),
        CreateRest { start, .. } => {
            Ok(vm.new_array(vm.frame.arguments().get(start.into()..).unwrap_or_default()).into())
        }
        Throw { rethrow: true, .. } => Err(vm.rethrow(a)),
        Throw { .. } => Err(vm.throw(a)),
        Catch { .. } => {
            code.types[pc] |= Seen::WIDE_RESULT;
            Ok(vm.catch(crate::Throw))
        }
        _ => arithmetic(vm, code, pc, a, b),
    }
}

#[inline(never)]
pub(super) fn arithmetic(vm: &mut Vm, mut code: Gc<Code>, pc: usize, a: Value, b: Value) -> JsResult {
    let instruction = &code.bytecode().instructions[pc];
    let result = if let Some(binary) = instruction.as_binary() {
        let b = if let Rhs::Int(int) = binary.rhs { Value::int(int) } else { b };
        code.types[pc] |= Seen::of(a) | Seen::of(b);
        vm.binary(binary.op, a, b)?
    } else {
        let (op, ..) = instruction.as_unary().expect("executors do every other instruction themselves");
        code.types[pc] |= Seen::of(a);
        vm.unary(op, a)?
    };
    if !result.is_int() {
        code.types[pc] |= Seen::WIDE_RESULT;
    }
    Ok(result)
}

/// The site lists a constructor only while `instanceof` on it is known to just search for its `prototype`.
#[inline(never)]
pub(super) fn instance_of(
    vm: &mut Vm,
    mut code: Gc<Code>,
    site: usize,
    value: Value,
    constructor: Value,
) -> JsResult<bool> {
    let cell = constructor.as_closure().and_then(|closure| closure.prototype_cell(vm));
    if code.calls[site].first == Some(constructor) {
        if let Some(prototype) = cell.and_then(|cell| cell.value().as_object()) {
            return value.as_object().map_or(Ok(false), |object| object.inherits_from(vm, prototype));
        }
    } else if code.calls[site].targets != Targets::Many {
        let shape = constructor.as_object().map(|object| object.shape()).filter(|shape| shape.is_dictionary());
        let case = shape.and_then(|shape| {
            vm.resolve_for(code, CacheId::InstanceOf(site as u32), shape, vm.symbols.has_instance, Access::Load)
        });
        let method = case.filter(|case| case.action == Action::Cell).and_then(|case| case.cell(vm).value().as_native());
        let is_standard = method.is_some_and(|method| method.intrinsic == Some(Intrinsic::FunctionHasInstance));
        let is_own_copy = case.is_some_and(|case| {
            case.target != vm.proto(crate::Proto::Function).shape().cell_for(vm, vm.symbols.has_instance).id()
        });
        match code.calls[site].first {
            None if is_standard && !is_own_copy => code.calls[site].first = Some(constructor),
            _ => code.calls[site].targets = Targets::Many,
        }
        vm.barrier(code);
    }
    vm.instance_of(value, constructor)
}

/// Finishes the instruction at `pc` with the `result` that [`run`] or a call gave, and says where to go on.
#[inline(always)]
pub(crate) fn complete(frame: Frame, instruction: Instruction, pc: usize, result: Value) -> Pc {
    match instruction {
        Instruction::JumpIfCompare { target, .. } | Instruction::JumpIfCompareInt { target, .. }
            if result == Value::TRUE =>
        {
            return target;
        }
        _ => instruction.output().into_iter().for_each(|dst| frame.set(dst, result)),
    }
    Pc(pc as u32 + 1)
}
