//! Stubs that run inline caches. They leave `edx`, `rcx`, `r8` and `r9` alone until they are sure to succeed.

use gearbox_bytecode::Reg;
use gearbox_vm::abi::{self, offset};
use gearbox_vm::cache::{Action, Case, ElementFlags, MegamorphicCache, Seen, Targets};
use gearbox_vm::heap::CellFlags;
use gearbox_vm::{CellKind, ElementKind, Frame, Value};

use super::entries::tail_call;
use super::natives::load_argument_count;
use crate::Size::{Byte, Dword, Qword, Word};
use crate::*;

const CASE_BYTES: i32 = size_of::<Case>() as i32;

/// Points `rdi`, which holds a cache, at the case for the receiver in `rcx`. With `key`, a keyed cache is searched.
/// `global` is the table for a megamorphic cache, and where to go if that fails too.
fn find_case(asm: &mut Assembler, key: Option<Gpr>, global: Option<(i32, Label)>, miss: Label) {
    let found = asm.label();
    let probe = |asm: &mut Assembler, checks_key: bool| {
        asm.cmp(Dword, RAX, RDI.at(offset::CASE_SHAPE));
        if checks_key {
            asm.unless(Cond::NotEqual, |asm| asm.cmp(Dword, SCRATCH2, RDI.at(offset::CASE_KEY)));
        }
        asm.jump_if(Cond::Equal, found);
    };
    let probe_own_cases = |asm: &mut Assembler, miss| {
        for _ in 0..4 {
            probe(asm, key.is_some());
            asm.add(Qword, RDI, CASE_BYTES);
        }
        asm.jump(miss);
    };
    asm.mov(Dword, RAX, RCX.at(offset::SHAPE));
    asm.mov(Dword, SCRATCH2, key.map_or(RDI.at(offset::CASE_KEY).into(), Arg::Gpr));
    if let Some((table, megamorphic_miss)) = global {
        let is_small = asm.label();
        asm.branch_if(Byte, RDI.at(offset::CACHE_IS_MEGAMORPHIC), Cond::ZERO, 0, is_small);
        asm.mov(Qword, RSI, RDI);
        asm.lea(Dword, RDI, SCRATCH2.indexed(SCRATCH2, 2, 0));
        asm.add(Dword, RDI, RAX);
        asm.imul(Dword, RDI, MegamorphicCache::MULTIPLIER as i32);
        asm.shift_by(Shift::Logical, Dword, RDI, 32 - MegamorphicCache::SIZE.ilog2() as u8);
        asm.shift_by(Shift::Left, Dword, RDI, CASE_BYTES.ilog2() as u8);
        asm.lea(Qword, RDI, VM.indexed(RDI, 1, table));
        probe(asm, true);
        asm.mov(Qword, RDI, RSI);
        probe_own_cases(asm, megamorphic_miss);
        asm.bind(is_small);
    }
    probe_own_cases(asm, miss);
    asm.bind(found);
}

/// The global table of loads, and where a megamorphic load goes that is not in it, with the key's id in `SCRATCH2`.
fn global_loads(asm: &mut Assembler) -> Option<(i32, Label)> {
    let miss = asm.cold(|asm| {
        asm.mov(Dword, R9, SCRATCH2);
        tail_call(asm, abi::load_megamorphic as *const ());
    });
    Some((offset::VM_MEGAMORPHIC_LOADS, miss))
}

/// Calls the getter, or with a `value` the setter, of the case at `rdi`, from a frame where Rust would put it.
fn call_accessor(asm: &mut Assembler, value: Option<Gpr>) {
    let pair = asm.follow(RDI.at(offset::CASE_TARGET), RAX, offset::CELL_VALUE);
    asm.mov(Qword, RAX, pair);
    asm.mov(Qword, RAX, RAX.at(if value.is_some() { offset::ACCESSOR_SETTER } else { offset::ACCESSOR_GETTER }));

    asm.mov(Qword, RSI, frame_slot(Reg::CALLEE));
    asm.mov(Qword, RSI, RSI.at(offset::CLOSURE_CODE));
    asm.mov(Dword, RSI, RSI.at(offset::CODE_FRAME_SIZE));
    load_argument_count(asm, RDI);
    asm.add(Dword, RDI, Frame::HEADER_SLOTS as i32);
    asm.cmp(Dword, RDI, RSI);
    asm.move_if(Cond::Above, RSI, RDI);
    // This also aligns the native stack.
    asm.push(FRAME);
    asm.mov(Qword, FRAME.indexed(RSI, 8, frame_slot(Frame::CALLER).offset), FRAME);
    asm.lea(Qword, FRAME, FRAME.indexed(RSI, 8, 0));
    asm.shift_by(Shift::Left, Qword, RDX, 32);
    if let Some(value) = value {
        asm.add(Qword, RDX, 1);
        asm.mov(Qword, frame_slot(Reg::FIRST_PARAMETER), value);
    }
    asm.mov(Qword, frame_slot(Frame::CALL_INFO), RDX);
    asm.mov(Qword, frame_slot(Reg::CALLEE), RAX);
    asm.mov(Qword, frame_slot(Reg::THIS), RCX);
    asm.call_value(RAX);
    asm.pop(FRAME);
}

/// Emits `body`, which must return, for the case at `rdi` if it has this action. `eax` holds the case's offset.
fn on_action(asm: &mut Assembler, action: Action, body: impl FnOnce(&mut Assembler)) {
    let other = asm.label();
    asm.branch_if(Byte, RDI.at(offset::CASE_ACTION), Cond::NotEqual, action as i32, other);
    body(asm);
    asm.ret();
    asm.bind(other);
}

fn outline_slot(asm: &mut Assembler) -> Mem {
    asm.load_compact(SCRATCH2, RCX.at(offset::SLOTS));
    SCRATCH2.indexed(RAX, 1, 0)
}

fn run_load(asm: &mut Assembler, miss: Label) {
    asm.extend(Word, false, RAX, RDI.at(offset::CASE_OFFSET));
    on_action(asm, Action::Inline, |asm| asm.mov(Qword, RAX, RCX.indexed(RAX, 1, 0)));
    on_action(asm, Action::Cell, |asm| {
        let value = asm.follow(RDI.at(offset::CASE_TARGET), RAX, offset::CELL_VALUE);
        asm.mov(Qword, RAX, value);
    });
    on_action(asm, Action::Outline, |asm| {
        let slot = outline_slot(asm);
        asm.mov(Qword, RAX, slot);
    });
    on_action(asm, Action::Missing, |asm| asm.mov(Dword, RAX, Assembler::oddball(Value::UNDEFINED)));
    on_action(asm, Action::Accessor, |asm| call_accessor(asm, None));
    asm.jump(miss);
}

fn run_store(asm: &mut Assembler, value: Gpr, miss: Label) {
    asm.extend(Word, false, RAX, RDI.at(offset::CASE_OFFSET));
    for action in [Action::Inline, Action::AddInline, Action::Outline, Action::AddOutline, Action::AddGrowing] {
        on_action(asm, action, |asm| {
            let (is_inline, adds) = (
                matches!(action, Action::Inline | Action::AddInline),
                !matches!(action, Action::Inline | Action::Outline),
            );
            if adds {
                asm.load_compact(RSI, RDI.at(offset::CASE_TARGET));
            }
            if action == Action::AddGrowing {
                asm.call_helper(Helper::GrowSlots, &[RCX.into(), RSI.into()]);
            }
            let slot = if is_inline { RCX.indexed(RAX, 1, 0) } else { outline_slot(asm) };
            asm.mov(Qword, slot, value);
            if adds {
                asm.mov(Dword, RCX.at(offset::SHAPE), RSI);
            }
            asm.barrier(RCX, (!adds).then_some(value));
        });
    }
    on_action(asm, Action::Cell, |asm| {
        asm.load_compact(RAX, RDI.at(offset::CASE_TARGET));
        asm.mov(Qword, RAX.at(offset::CELL_VALUE), value);
        asm.barrier(RAX, Some(value));
    });
    on_action(asm, Action::Accessor, |asm| call_accessor(asm, Some(value)));
    asm.jump(miss);
}

pub fn load_property(asm: &mut Assembler, generic: Label) {
    asm.jump_unless_cell(RCX, generic);
    let global = global_loads(asm);
    find_case(asm, None, global, generic);
    run_load(asm, generic);
}

/// A store returns something other than zero, which each action leaves in `rax` anyway.
pub fn store_property(asm: &mut Assembler, is_assignment: bool, generic: Label) {
    asm.jump_unless_cell(RCX, generic);
    find_case(asm, None, is_assignment.then_some((offset::VM_MEGAMORPHIC_STORES, generic)), generic);
    run_store(asm, R8, generic);
}

/// For a keyed access whose key in `r8` is no int32: finds the case for an atom or a symbol.
fn find_keyed_case(asm: &mut Assembler, global: Option<(i32, Label)>, generic: Label) {
    let is_name = asm.label();
    asm.jump_unless_cell(R8, generic);
    asm.mov(Qword, RDI, RDI.at(offset::ELEMENT_SITE_NAMED));
    asm.branch_if(Qword, RDI, Cond::ZERO, 0, generic);
    asm.mov(Qword, SCRATCH, R8);
    asm.branch_on_kind(R8, Cond::NotEqual, CellKind::String, is_name);
    asm.test(Byte, R8.at(offset::FLAGS), i32::from(CellFlags::ATOM.bits()));
    asm.jump_if(Cond::NOT_ZERO, is_name);
    asm.branch_if(Qword, R8.at(offset::STRING_DATA), Cond::ZERO, 0, generic);
    // The string's atom, or zero, which no case with a shape has as its key.
    asm.mov(Dword, SCRATCH, R8.at(offset::STRING_SECOND));
    asm.bind(is_name);
    find_case(asm, Some(SCRATCH), global, generic);
}

/// Records the receiver's element kind, and jumps to the code that `access` emits for it, with the index in `eax`.
fn dispatch_on_kind(asm: &mut Assembler, generic: Label, mut access: impl FnMut(&mut Assembler, ElementKind) -> bool) {
    asm.extend(Byte, false, SCRATCH2, RCX.at(offset::ELEMENT_KIND));
    asm.mov(Dword, RAX, RDI.at(offset::ELEMENT_SITE_KINDS));
    asm.set_bit(RAX, SCRATCH2);
    asm.mov(Dword, RDI.at(offset::ELEMENT_SITE_KINDS), RAX);
    asm.mov(Dword, RAX, R8);
    let labels = ElementKind::ALL.map(|_| asm.label());
    asm.jump_through_table(SCRATCH2, labels);
    for (kind, label) in ElementKind::ALL.into_iter().zip(labels) {
        asm.bind(label);
        if access(asm, kind) { asm.ret() } else { asm.jump(generic) }
    }
}

pub fn load_element(asm: &mut Assembler, generic: Label) {
    let named = asm.label();
    asm.jump_unless_cell(RCX, generic);
    asm.jump_unless_int(R8, named);
    let absent = asm.cold(|asm| {
        // A negative index is a name.
        asm.branch_if(Dword, R8, Cond::Sign, 0, generic);
        asm.branch_if(Byte, vm_field(offset::VM_HOLES_ARE_UNDEFINED), Cond::ZERO, 0, generic);
        asm.alu(Alu::Or, Byte, RDI.at(offset::ELEMENT_SITE_FLAGS), i32::from(ElementFlags::HOLE.bits()));
        asm.mov(Dword, RAX, Assembler::oddball(Value::UNDEFINED));
        asm.ret();
    });
    dispatch_on_kind(asm, generic, |asm, kind| {
        let is_handled = kind.is_dense() || kind == ElementKind::String || Assembler::handles_typed(kind);
        let miss = if kind.is_dense() { absent } else { generic };
        is_handled.then(|| asm.load_boxed_element(kind, RAX, RCX, RAX, miss)).is_some()
    });
    asm.bind(named);
    let global = global_loads(asm);
    find_keyed_case(asm, global, generic);
    run_load(asm, generic);
}

pub fn store_element(asm: &mut Assembler, generic: Label) {
    let named = asm.label();
    asm.jump_unless_cell(RCX, generic);
    asm.jump_unless_int(R8, named);
    let is_int = asm.test_int(R9);
    asm.unless(is_int, |asm| {
        let is_number = asm.test_number(R9);
        let seen = [Seen::IDENTITY, Seen::DOUBLE].map(|seen| seen.bits().into());
        asm.select_by_branch(RAX, seen, |asm, number| asm.short_jump_if(is_number, number));
        asm.alu(Alu::Or, Byte, RSI.at(0), RAX);
    });
    dispatch_on_kind(asm, generic, |asm, kind| {
        let record_hole = |asm: &mut Assembler| {
            let flags = RDI.at(offset::ELEMENT_SITE_FLAGS);
            asm.alu(Alu::Or, Byte, flags, i32::from(ElementFlags::HOLE.bits()));
            if kind.is_dense_array() {
                asm.cmp(Dword, RAX, RCX.at(offset::LENGTH));
                asm.unless(Cond::Below, |asm| asm.alu(Alu::Or, Byte, flags, i32::from(ElementFlags::GROWS.bits())));
            }
        };
        let is_handled = kind.is_dense() || Assembler::handles_typed(kind);
        if is_handled {
            asm.store_boxed_element(kind, [RCX, RAX, R9, RSI], generic, record_hole);
            asm.mov(Dword, RAX, Assembler::oddball(Value::UNDEFINED));
        }
        is_handled
    });
    asm.bind(named);
    let miss = asm.cold(|asm| tail_call(asm, abi::store_megamorphic as *const ()));
    find_keyed_case(asm, Some((offset::VM_MEGAMORPHIC_STORES, miss)), generic);
    run_store(asm, R9, generic);
}

pub fn record_target(asm: &mut Assembler) {
    let (done, unknown) = (asm.label(), asm.label());
    asm.branch_if(Byte, RDI.at(offset::CALL_SITE_TARGETS), Cond::Equal, Targets::Many as i32, done);
    asm.jump_unless_cell(RAX, unknown);
    for index in 0..4 {
        asm.branch_if(Dword, RAX, Cond::Equal, RDI.at(offset::CALL_SITE_OTHERS + index * 4), done);
    }
    asm.branch_if(Byte, RDI.at(offset::CALL_SITE_TARGETS), Cond::NotEqual, Targets::SameCode as i32, unknown);
    asm.branch_on_kind(RAX, Cond::NotEqual, CellKind::Closure, unknown);
    asm.mov(Qword, SCRATCH, RDI.at(offset::CALL_SITE_FIRST));
    asm.mov(Qword, SCRATCH, SCRATCH.at(offset::CLOSURE_CODE));
    asm.branch_if(Qword, SCRATCH, Cond::Equal, RAX.at(offset::CLOSURE_CODE), done);
    asm.bind(unknown);
    asm.call_helper(Helper::RecordTarget, &[RDI.into(), RAX.into()]);
    asm.bind(done);
    asm.ret();
}
