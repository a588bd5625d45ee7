//! Stubs that run inline caches. They leave `edx`, `rcx`, `r8` and `r9` alone until they are sure to succeed.

use gearbox_vm::abi::offset;
use gearbox_vm::cache::{Action, Case, ElementFlags, MegamorphicCache, Seen, Targets};
use gearbox_vm::heap::CellFlags;
use gearbox_vm::{CellKind, ElementKind, Value};

use crate::Size::{Byte, Dword, Qword, Word};
use crate::*;

const CASE_BYTES: i32 = size_of::<Case>() as i32;

/// Points `rdi`, which holds a cache, at the case for the receiver in `rcx`. With `key`, a keyed cache is searched.
/// `global` is the megamorphic table to go on with.
fn find_case(asm: &mut Assembler, key: Option<Gpr>, global: Option<i32>, miss: Label) {
    let found = asm.label();
    asm.mov(Dword, RAX, RCX.at(offset::SHAPE));
    asm.mov(Dword, SCRATCH2, key.map_or(RDI.at(offset::CASE_KEY).into(), Arg::Gpr));
    let probe = |asm: &mut Assembler, next| {
        asm.branch_if(Dword, RAX, Cond::NotEqual, RDI.at(offset::CASE_SHAPE), next);
        asm.branch_if(Dword, SCRATCH2, Cond::Equal, RDI.at(offset::CASE_KEY), found);
    };
    let own_cases = asm.label();
    if let Some(table) = global {
        asm.branch_if(Byte, RDI.at(offset::CACHE_IS_MEGAMORPHIC), Cond::ZERO, 0, own_cases);
        asm.mov(Qword, RSI, RDI);
        asm.lea(Dword, RDI, SCRATCH2.indexed(SCRATCH2, 2, 0));
        asm.add(Dword, RDI, RAX);
        asm.imul(Dword, RDI, MegamorphicCache::MULTIPLIER as i32);
        asm.shift_by(Shift::Logical, Dword, RDI, 32 - MegamorphicCache::SIZE.ilog2() as u8);
        asm.shift_by(Shift::Left, Dword, RDI, CASE_BYTES.ilog2() as u8);
        asm.lea(Qword, RDI, VM.indexed(RDI, 1, table));
        let absent = asm.label();
        probe(asm, absent);
        asm.bind(absent);
        asm.mov(Qword, RDI, RSI);
    }
    asm.bind(own_cases);
    for _ in 0..4 {
        let next = asm.label();
        probe(asm, next);
        asm.bind(next);
        asm.add(Qword, RDI, CASE_BYTES);
    }
    asm.jump(miss);
    asm.bind(found);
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
    asm.jump(miss);
}

fn run_store(asm: &mut Assembler, value: Gpr, miss: Label) {
    asm.extend(Word, false, RAX, RDI.at(offset::CASE_OFFSET));
    for action in [Action::Inline, Action::AddInline, Action::Outline, Action::AddOutline] {
        on_action(asm, action, |asm| {
            let is_inline = matches!(action, Action::Inline | Action::AddInline);
            let slot = if is_inline { RCX.indexed(RAX, 1, 0) } else { outline_slot(asm) };
            asm.mov(Qword, slot, value);
            let adds = matches!(action, Action::AddInline | Action::AddOutline);
            if adds {
                asm.mov(Dword, RAX, RDI.at(offset::CASE_TARGET));
                asm.mov(Dword, RCX.at(offset::SHAPE), RAX);
            }
            asm.barrier(RCX, (!adds).then_some(value));
        });
    }
    on_action(asm, Action::Cell, |asm| {
        asm.load_compact(RAX, RDI.at(offset::CASE_TARGET));
        asm.mov(Qword, RAX.at(offset::CELL_VALUE), value);
        asm.barrier(RAX, Some(value));
    });
    asm.jump(miss);
}

pub fn load_property(asm: &mut Assembler, generic: Label) {
    asm.jump_unless_cell(RCX, generic);
    find_case(asm, None, Some(offset::VM_MEGAMORPHIC_LOADS), generic);
    run_load(asm, generic);
}

/// A store returns something other than zero, which each action leaves in `rax` anyway.
pub fn store_property(asm: &mut Assembler, is_assignment: bool, generic: Label) {
    asm.jump_unless_cell(RCX, generic);
    find_case(asm, None, is_assignment.then_some(offset::VM_MEGAMORPHIC_STORES), generic);
    run_store(asm, R8, generic);
}

/// For a keyed access whose key in `r8` is no int32: finds the case for an atom or a symbol.
fn find_keyed_case(asm: &mut Assembler, global: i32, generic: Label) {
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
    find_case(asm, Some(SCRATCH), Some(global), generic);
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
    dispatch_on_kind(asm, generic, |asm, kind| {
        let is_handled = kind.is_dense() || kind == ElementKind::String || Assembler::handles_typed(kind);
        is_handled.then(|| asm.load_boxed_element(kind, RAX, RCX, RAX, generic)).is_some()
    });
    asm.bind(named);
    find_keyed_case(asm, offset::VM_MEGAMORPHIC_LOADS, generic);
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
    find_keyed_case(asm, offset::VM_MEGAMORPHIC_STORES, generic);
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
