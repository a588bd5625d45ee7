//! The interpreter's loop. It calls interpreted functions without recursing.
//!
//! Bytecode is verified, so its operands are used unchecked.

use gearbox_bytecode::{BinaryOp, Comparison, Instruction, Reg, RegList};

use super::{elements, generic};
use crate::cache::Seen;
use crate::context::Context;
use crate::number::{binary, int_binary};
use crate::tiering::{CALL_COST, LOOP_COST};
use crate::{Code, Frame, FrameFlags, Gc, JsResult, Value, Vm};

/// Where in its frame the interpreter starts.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    /// The frame has just been pushed.
    Call,
    At(u32),
    /// The instruction here has thrown.
    Unwind(u32),
}

/// An entry of one of the code's tables.
macro_rules! entry {
    ($table:expr, $index:expr) => {{
        let index = $index;
        // SAFETY: the tables were sized from the bytecode that the index is from.
        unsafe { $table.get_unchecked_mut(index) }
    }};
}

#[inline(always)]
fn registers<'a>(code: Gc<Code>, list: RegList) -> &'a [Reg] {
    // SAFETY: a list is its length followed by that many registers.
    unsafe { std::slice::from_raw_parts(code.lists.add(list.index() + 1), code.lists.add(list.index()).read().index()) }
}

#[inline(always)]
fn slot(context: Value, slot: u32) -> *mut Value {
    Gc::<Context>::at(context.bits() as usize).tail::<Value>().wrapping_add(slot as usize)
}

#[inline(always)]
fn read_slot(context: Value, index: u32) -> Value {
    // SAFETY: the frontend uses only slots that the context has.
    unsafe { slot(context, index).read() }
}

#[inline(always)]
fn write_slot(vm: &mut Vm, context: Value, index: u32, value: Value) {
    // SAFETY: the frontend uses only slots that the context has.
    unsafe { slot(context, index).write(value) };
    vm.barrier_for(Gc::<Context>::at(context.bits() as usize), value);
}

#[inline(always)]
fn outer_context(frame: Frame, depth: u16) -> Value {
    let mut context = frame.closure().context;
    for _ in 0..depth {
        context = Gc::<Context>::at(context.bits() as usize).parent;
        // Keeps the compiler from unrolling a loop that rarely goes round twice.
        std::hint::black_box(());
    }
    context
}

/// A comparison that needs no conversion and no look at any string.
#[inline(always)]
fn compare(comparison: Comparison, a: Value, b: Value, seen: impl FnOnce(Seen)) -> Option<bool> {
    if let Some((a, b)) = a.as_int().zip(b.as_int()) {
        return Some(comparison.holds(a, b));
    }
    if let Some((a, b)) = a.as_number().zip(b.as_number()) {
        seen(Seen::DOUBLE);
        return Some(comparison.holds(a, b));
    }
    (comparison.is_equality() && a.is_object() && b.is_object()).then(|| {
        seen(Seen::IDENTITY);
        a == b
    })
}

/// Runs `frame`, and any frames below it that have an interpreted caller, to the end.
///
/// The profiler knows this function by its address, and takes `vm.frame` to be the frame that it is running.
#[inline(never)]
pub(crate) fn run(vm: &mut Vm, mut frame: Frame, start: Start) -> JsResult {
    use Instruction::*;
    let mut code = frame.closure().code;
    let mut ip: *const Instruction;

    macro_rules! pc {
        () => {
            (ip.addr() - code.instructions.addr()) / size_of::<Instruction>()
        };
    }
    macro_rules! go_to {
        ($pc:expr) => {
            ip = code.instructions.wrapping_add($pc as usize)
        };
    }
    // Ends the running frame with `$result`, and goes on in its caller.
    macro_rules! leave {
        ($result:expr) => {{
            let (result, flags): (JsResult, _) = ($result, frame.flags());
            if !flags.contains(FrameFlags::INTERPRETED_CALLER) {
                return result;
            }
            let caller_pc = frame.caller_pc();
            frame = frame.caller();
            vm.frame = frame;
            code = frame.closure().code;
            go_to!(caller_pc);
            result.map(|value| {
                if !flags.contains(FrameFlags::DISCARD_RESULT) {
                    // SAFETY: the instruction made a call and has an output, which the table lays out first.
                    frame.set(unsafe { ip.cast::<Reg>().add(1).read() }, value);
                }
                ip = ip.wrapping_add(1);
            })
        }};
    }
    // Lends the running frame to machine code, which either finishes it or gives it back.
    macro_rules! lend {
        ($entry:expr) => {{
            frame.set_flag(FrameFlags::LENT, true);
            let result = vm.enter_machine_code(frame, $entry);
            frame.set_flag(FrameFlags::LENT, false);
            if matches!(result, Ok(Value::RESUME)) {
                let (resumed, start) = vm.take_resumption();
                frame = resumed;
                code = frame.closure().code;
                resume!(start)
            } else {
                leave!(result)
            }
        }};
    }
    macro_rules! resume {
        ($start:expr) => {{
            let start = $start;
            vm.frame = frame;
            go_to!(if let Start::At(pc) | Start::Unwind(pc) = start { pc } else { 0 });
            if let Start::Unwind(_) = start { Err(crate::Throw) } else { Ok(()) }
        }};
    }
    // Starts the function of a frame that has just been pushed.
    macro_rules! begin {
        () => {{
            vm.frame = frame;
            code.budget -= CALL_COST;
            let entry = if code.budget < 0 { vm.start_function(frame) } else { Ok(None) };
            if !matches!(entry, Ok(None)) || frame.skip(code.frame_size as usize).address() > vm.stack_limit {
                std::hint::cold_path();
                match entry {
                    Ok(Some(entry)) => lend!(entry),
                    Ok(None) => leave!(crate::abi::stack_overflow(vm, frame)),
                    Err(error) => leave!(Err(error)),
                }
            } else {
                let mut missing = frame.argument_count();
                while missing < code.parameter_count.into() {
                    frame.set_argument(missing, Value::UNDEFINED);
                    missing = std::hint::black_box(missing + 1);
                }
                ip = code.instructions;
                Ok(())
            }
        }};
    }

    let mut status: JsResult<()> = if let Start::Call = start { begin!() } else { resume!(start) };
    loop {
        while status.is_err() {
            status = match code.bytecode().handler_for(gearbox_bytecode::Pc(pc!() as u32)) {
                Some(handler) => resume!(Start::At(handler.0)),
                None => leave!(Err(crate::Throw)),
            };
        }
        // Runs until an instruction throws or machine code has had the frame.
        status = 'dispatch: loop {
            macro_rules! next {
                () => {{
                    ip = ip.wrapping_add(1);
                    continue 'dispatch;
                }};
                ($dst:expr, $value:expr) => {{
                    frame.set($dst, $value);
                    next!()
                }};
            }
            macro_rules! check {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(error) => {
                            std::hint::cold_path();
                            break 'dispatch Err(error);
                        }
                    }
                };
            }
            macro_rules! jump_if {
                ($condition:expr, $target:expr) => {{
                    if $condition {
                        go_to!($target.0);
                        // A branch that is predicted beats a conditional move that dispatch must wait for.
                        std::hint::black_box(());
                        continue 'dispatch;
                    }
                    next!()
                }};
            }
            macro_rules! seen {
                ($seen:expr) => {
                    *entry!(code.types, pc!()) |= $seen
                };
            }
            // Calls a part of the generic path directly.
            macro_rules! published {
                ($work:expr) => {{
                    vm.publish(frame, pc!() as u32);
                    $work
                }};
            }
            macro_rules! compare {
                ($comparison:expr, $lhs:expr, $rhs:expr) => {{
                    let (a, b) = (frame.get($lhs), $rhs);
                    match compare($comparison, a, b, |seen| seen!(seen)) {
                        Some(holds) => holds,
                        None => check!(published!(generic::compare(vm, code, pc!(), $comparison, a, b))),
                    }
                }};
            }
            macro_rules! arithmetic {
                ($op:ident, $dst:expr, $lhs:expr, $rhs:expr) => {{
                    let (a, b, op) = (frame.get($lhs), $rhs, BinaryOp::$op);
                    if a.is_int() && b.is_int() {
                        if let Some(result) = int_binary(op, a.bits() as i32, b.bits() as i32) {
                            next!($dst, Value::int(result));
                        } else if op != BinaryOp::Mod {
                            seen!(Seen::WIDE_RESULT);
                            next!(
                                $dst,
                                Value::pure_double(binary(op, (a.bits() as i32).into(), (b.bits() as i32).into()))
                            );
                        }
                    } else if !op.is_bitwise()
                        && op != BinaryOp::Mod
                        && let Some((a, b)) = a.as_number().zip(b.as_number())
                    {
                        seen!(Seen::DOUBLE);
                        next!($dst, Value::pure_double(binary(op, a, b)));
                    }
                }};
            }
            macro_rules! call {
                ($dst:expr, $callee:expr, $site:expr, $args:expr, $flags:expr, |$next:ident| $finish:expr) => {{
                    let (callee, args, $next) = (frame.get($callee), $args, frame.skip(code.frame_size as usize));
                    let site = entry!(code.calls, $site.index());
                    site.count = site.count.wrapping_add(1);
                    if site.first != Some(callee) && site.add_target(callee) {
                        vm.barrier(code);
                    }
                    $next.set_arguments(args.iter().map(|&reg| frame.get(reg)));
                    $finish;
                    let info = Frame::call_info(args.len(), $flags, pc!() as u32);
                    let target = callee.as_closure().map(|closure| closure.code);
                    if let Some(target) = target.filter(|target| !target.has_machine_code) {
                        $next.link(frame, info | u64::from(FrameFlags::INTERPRETED_CALLER.bits()), callee);
                        (frame, code) = ($next, target);
                        check!(begin!());
                        continue 'dispatch;
                    }
                    $next.link(frame, info, callee);
                    let result = match target {
                        Some(target) => vm.enter_machine_code($next, target.entry),
                        None => crate::abi::call_other(vm, $next),
                    };
                    vm.frame = frame;
                    next!($dst, check!(result))
                }};
            }

            // An arm that does not end in a jump has declined, and falls to the generic path below.
            // SAFETY: verified code cannot run or jump off its end.
            match *unsafe { &*ip } {
                Nop {} => next!(),
                Move { dst, src } => next!(dst, frame.get(src)),
                LoadInt { dst, value } => next!(dst, Value::int(value)),
                LoadOddball { dst, value } => next!(dst, value.into()),
                LoadConstant { dst, constant } => next!(dst, *entry!(code.constants, constant.index())),
                LoadNewTarget { dst } => next!(dst, frame.new_target()),
                ToThis { dst, src } => {
                    if frame.get(src).is_object() {
                        next!(dst, frame.get(src));
                    }
                }
                CheckInitialized { value, .. } => {
                    if !frame.get(value).is_hole() {
                        next!();
                    }
                }

                OuterContext { dst } => next!(dst, frame.closure().context),
                GetSlot { dst, context, slot } => next!(dst, read_slot(frame.get(context), slot)),
                GetOuter { dst, depth, slot, .. } => next!(dst, read_slot(outer_context(frame, depth), slot)),
                SetSlot { context, value, slot } => {
                    write_slot(vm, frame.get(context), slot, frame.get(value));
                    next!()
                }
                SetOuter { value, depth, slot } => {
                    write_slot(vm, outer_context(frame, depth), slot, frame.get(value));
                    next!()
                }
                GetGlobal { dst, site, .. } => {
                    if let Some(cell) = entry!(code.globals, site.index()).cell {
                        next!(dst, cell.value());
                    }
                }
                SetGlobal { value, site, .. } => {
                    if let Some(mut cell) = entry!(code.globals, site.index()).cell {
                        cell.value = frame.get(value);
                        vm.barrier_for(cell, frame.get(value));
                        next!();
                    }
                }

                GetProperty { dst, object, site, .. } => {
                    let receiver = frame.get(object);
                    if let Some(cell) = receiver.as_cell()
                        && let Some(case) = entry!(code.properties, site.index()).find(cell.shape_id())
                        && let Some(value) = case.load_data(vm, receiver)
                    {
                        next!(dst, value);
                    }
                }
                SetProperty { object, value, site, .. } | DefineProperty { object, value, site, .. } => {
                    if let Some(cell) = frame.get(object).as_cell()
                        && let Some(case) = entry!(code.properties, site.index()).find(cell.shape_id())
                        && case.store_data(vm, cell.cast(), frame.get(value))
                    {
                        next!();
                    }
                }
                GetElement { dst, object, key, site } => {
                    if let Some(value) =
                        elements::load(entry!(code.elements, site.index()), frame.get(object), frame.get(key))
                    {
                        next!(dst, value);
                    }
                }
                SetElement { object, key, value, site, .. } => {
                    let (mut same_code, operands) = (code, [frame.get(object), frame.get(key), frame.get(value)]);
                    let seen = entry!(same_code.types, pc!());
                    if elements::store(vm, entry!(code.elements, site.index()), seen, operands).is_some() {
                        next!();
                    }
                }

                Add { dst, lhs, rhs } => arithmetic!(Add, dst, lhs, frame.get(rhs)),
                Sub { dst, lhs, rhs } => arithmetic!(Sub, dst, lhs, frame.get(rhs)),
                Mul { dst, lhs, rhs } => arithmetic!(Mul, dst, lhs, frame.get(rhs)),
                Div { dst, lhs, rhs } => arithmetic!(Div, dst, lhs, frame.get(rhs)),
                Mod { dst, lhs, rhs } => arithmetic!(Mod, dst, lhs, frame.get(rhs)),
                And { dst, lhs, rhs } => arithmetic!(And, dst, lhs, frame.get(rhs)),
                Or { dst, lhs, rhs } => arithmetic!(Or, dst, lhs, frame.get(rhs)),
                Xor { dst, lhs, rhs } => arithmetic!(Xor, dst, lhs, frame.get(rhs)),
                Shl { dst, lhs, rhs } => arithmetic!(Shl, dst, lhs, frame.get(rhs)),
                Sar { dst, lhs, rhs } => arithmetic!(Sar, dst, lhs, frame.get(rhs)),
                Shr { dst, lhs, rhs } => arithmetic!(Shr, dst, lhs, frame.get(rhs)),
                AddInt { dst, lhs, rhs } => arithmetic!(Add, dst, lhs, Value::int(rhs)),
                SubInt { dst, lhs, rhs } => arithmetic!(Sub, dst, lhs, Value::int(rhs)),
                MulInt { dst, lhs, rhs } => arithmetic!(Mul, dst, lhs, Value::int(rhs)),
                DivInt { dst, lhs, rhs } => arithmetic!(Div, dst, lhs, Value::int(rhs)),
                ModInt { dst, lhs, rhs } => arithmetic!(Mod, dst, lhs, Value::int(rhs)),
                AndInt { dst, lhs, rhs } => arithmetic!(And, dst, lhs, Value::int(rhs)),
                OrInt { dst, lhs, rhs } => arithmetic!(Or, dst, lhs, Value::int(rhs)),
                XorInt { dst, lhs, rhs } => arithmetic!(Xor, dst, lhs, Value::int(rhs)),
                ShlInt { dst, lhs, rhs } => arithmetic!(Shl, dst, lhs, Value::int(rhs)),
                SarInt { dst, lhs, rhs } => arithmetic!(Sar, dst, lhs, Value::int(rhs)),
                ShrInt { dst, lhs, rhs } => arithmetic!(Shr, dst, lhs, Value::int(rhs)),
                Increment { dst, src } => arithmetic!(Add, dst, src, Value::int(1)),
                Decrement { dst, src } => arithmetic!(Sub, dst, src, Value::int(1)),
                Negate { dst, src } => arithmetic!(Mul, dst, src, Value::int(-1)),
                BitNot { dst, src } => arithmetic!(Xor, dst, src, Value::int(-1)),
                ToNumber { dst, src } | ToNumeric { dst, src } => arithmetic!(Mul, dst, src, Value::int(1)),
                Not { dst, src } => next!(dst, Value::boolean(!frame.get(src).is_truthy())),
                Test { dst, value, predicate, when } => {
                    next!(dst, Value::boolean(frame.get(value).satisfies(predicate, vm.plain_array_shape) == when))
                }
                Compare { dst, lhs, rhs, comparison, when } => {
                    next!(dst, Value::boolean(compare!(comparison, lhs, frame.get(rhs)) == when))
                }

                Call { dst, callee, args, site } => {
                    call!(dst, callee, site, registers(code, args), FrameFlags::empty(), |next| next
                        .set(Reg::THIS, Value::UNDEFINED))
                }
                CallMethod { dst, callee, this, args, site } => {
                    call!(dst, callee, site, registers(code, args), FrameFlags::empty(), |next| next
                        .set(Reg::THIS, frame.get(this)))
                }
                Construct { dst, callee, new_target, args, site } => {
                    call!(dst, callee, site, &registers(code, args)[1..], FrameFlags::CONSTRUCT, |next| {
                        next.set(Reg::THIS, frame.get(registers(code, args)[0]));
                        next.set(Frame::NEW_TARGET, frame.get(new_target));
                    })
                }
                ConstructResult { dst, result, this } => {
                    next!(dst, frame.get(if frame.get(result).is_object() { result } else { this }))
                }
                Runtime { dst, function, args } => {
                    let (args, next) = (registers(code, args), frame.skip(code.frame_size as usize));
                    next.set_arguments(args.iter().map(|&reg| frame.get(reg)));
                    next.link(frame, Frame::call_info(args.len(), FrameFlags::empty(), pc!() as u32), Value::UNDEFINED);
                    next!(dst, check!(vm.call_native(next, vm.runtime_fn(function))))
                }

                Jump { target } => jump_if!(true, target),
                JumpIfTruthy { when, value, target } => jump_if!(frame.get(value).is_truthy() == when, target),
                JumpIfTest { when, value, predicate, target } => {
                    jump_if!(frame.get(value).satisfies(predicate, vm.plain_array_shape) == when, target)
                }
                JumpIfCompare { when, lhs, rhs, comparison, target } => {
                    jump_if!(compare!(comparison, lhs, frame.get(rhs)) == when, target)
                }
                JumpIfCompareInt { when, lhs, comparison, rhs, target } => {
                    jump_if!(compare!(comparison, lhs, Value::int(rhs)) == when, target)
                }
                Switch { value, table } => {
                    let table = &code.bytecode().switch_tables[table.index()];
                    let case = crate::abi::switch_case(frame.get(value));
                    match table.targets.get(case.wrapping_sub(table.first.into()) as usize) {
                        Some(target) => jump_if!(true, target),
                        None => next!(),
                    }
                }
                Loop { target } => {
                    code.budget -= LOOP_COST;
                    if code.budget < 0 {
                        std::hint::cold_path();
                        if let Some(entry) = vm.continue_loop(frame, target, None) {
                            break 'dispatch lend!(entry);
                        }
                    }
                    jump_if!(true, target)
                }
                Return { value } => {
                    check!(leave!(Ok(frame.get(value))));
                    continue 'dispatch;
                }

                NewObject { dst, values, site } => {
                    next!(dst, published!(generic::new_object(vm, frame, code, values, site)))
                }
                NewArray { dst, values, site } => {
                    next!(dst, published!(generic::new_array(vm, frame, code, values, site)))
                }
                NewThis { dst, callee, new_target, site } => {
                    let (callee, new_target) = (frame.get(callee), frame.get(new_target));
                    next!(dst, check!(published!(generic::new_this(vm, code, site.index(), callee, new_target))))
                }
                InstanceOf { dst, value, constructor, site } => {
                    let (value, constructor) = (frame.get(value), frame.get(constructor));
                    next!(
                        dst,
                        check!(published!(generic::instance_of(vm, code, site.index(), value, constructor))).into()
                    )
                }
                NewContext { .. }
                | NewClosure { .. }
                | CreateArguments { .. }
                | CreateRest { .. }
                | DefineElement { .. } => {}
                Pow { .. } | ToString { .. } | TypeOf { .. } | Throw { .. } | Catch { .. } => {}
            }
            let pc = pc!();
            let result = check!(generic::run_in_frame(vm, frame, code, pc));
            // SAFETY: as above.
            go_to!(generic::complete(frame, unsafe { *ip }, pc, result).0);
        };
    }
}
