//! The starts of some helpers, which do their commonest case without saving every register for Rust.
//!
//! Each returns, or else falls through with all registers as they were.

use gearbox_vm::abi::offset;
use gearbox_vm::heap::{CellFlags, Header, size_class};
use gearbox_vm::{CellKind, ElementKind, FIRST_CAPACITY, Value};

use super::operators::make_rope;
use crate::Size::{Byte, Dword, Qword};
use crate::*;

/// Longer strings are compared by `memcmp`.
const MAX_COMPARED: i32 = 16;

pub fn emit(asm: &mut Assembler, helper: Helper) {
    match helper {
        Helper::Concat => shortcut(asm, |asm, other| {
            make_rope(asm, [SCRATCH, SCRATCH2], [RAX, RCX], other);
            asm.mov(Qword, SCRATCH, RAX);
        }),
        Helper::ReserveElement => shortcut(asm, |asm, other| {
            asm.branch_if(Dword, SCRATCH2, Cond::AboveOrEqual, FIRST_CAPACITY as i32, other);
            first_buffer(asm, other);
        }),
        Helper::OrderStrings => shortcut(asm, order_strings),
        Helper::StrictEquals => shortcut(asm, |asm, other| {
            for operand in [SCRATCH, SCRATCH2] {
                asm.jump_unless_cell(operand, other);
                asm.branch_on_kind(operand, Cond::NotEqual, CellKind::String, other);
            }
            order_strings(asm, other);
            asm.cmp(Dword, SCRATCH, 0);
            asm.set_if(Cond::Equal, SCRATCH);
        }),
        Helper::Push => shortcut(asm, push_first),
        _ => {}
    }
}

/// `body` may use `rax` and `rcx`.
fn shortcut(asm: &mut Assembler, body: impl FnOnce(&mut Assembler, Label)) {
    let other = asm.label();
    let restore = |asm: &mut Assembler| [RCX, RAX].into_iter().for_each(|register| asm.pop(register));
    [RAX, RCX].into_iter().for_each(|register| asm.push(register));
    body(asm, other);
    restore(asm);
    asm.ret();
    asm.bind(other);
    restore(asm);
}

/// Gives the young object in `SCRATCH` its first buffer of boxed elements, and leaves that in `rax`.
/// The object's address also serves as the helper's "yes", since its low half is not zero.
fn first_buffer(asm: &mut Assembler, other: Label) {
    let (class, size) = size_class(offset::BUFFER_DATA as usize + FIRST_CAPACITY * 8).expect("it is small");
    let (cursor, limit) = offset::run(class);
    asm.branch_if(Dword, SCRATCH.at(offset::ELEMENTS), Cond::NOT_ZERO, 0, other);
    asm.branch_if(Byte, SCRATCH.at(offset::NEEDS_BARRIER), Cond::NOT_ZERO, 0, other);
    asm.branch_if(Byte, SCRATCH.at(offset::ELEMENT_KIND), Cond::Equal, ElementKind::Double as i32, other);
    asm.branch_if(Byte, SCRATCH.at(offset::ELEMENT_KIND), Cond::Above, ElementKind::Object as i32, other);
    asm.branch_if(Byte, SCRATCH.at(offset::ELEMENT_KIND), Cond::Equal, ElementKind::None as i32, other);
    asm.mov(Qword, RAX, vm_field(cursor));
    asm.branch_if(Qword, RAX, Cond::Equal, vm_field(limit), other);
    asm.lea(Qword, RCX, RAX.at(size as i32));
    asm.mov(Qword, vm_field(cursor), RCX);
    asm.mov_constant(RCX, Header::internal(CellKind::Values, FIRST_CAPACITY as u32).bits());
    asm.mov(Qword, RAX.at(0), RCX);
    for index in 0..FIRST_CAPACITY as i32 {
        asm.mov(Qword, RAX.at(offset::BUFFER_DATA + index * 8), Assembler::oddball(Value::HOLE));
    }
    asm.mov(Dword, SCRATCH.at(offset::ELEMENTS), RAX);
}

/// Pushes `SCRATCH2` onto an array that has no buffer, and so no elements. A double is left to Rust.
fn push_first(asm: &mut Assembler, other: Label) {
    let is_int = asm.test_int(SCRATCH2);
    asm.unless(is_int, |asm| {
        let is_number = asm.test_number(SCRATCH2);
        asm.jump_if(is_number, other);
    });
    first_buffer(asm, other);
    let is_int = asm.test_int(SCRATCH2);
    asm.unless(is_int, |asm| asm.mov(Byte, SCRATCH.at(offset::ELEMENT_KIND), ElementKind::Any as i32));
    asm.mov(Qword, RAX.at(offset::BUFFER_DATA), SCRATCH2);
    asm.mov_constant(RCX, Value::int(1).bits());
    asm.mov(Qword, SCRATCH.at(offset::LENGTH), RCX);
}

/// Orders two flat Latin-1 strings of which one is short, and leaves -1, 0 or 1 in `SCRATCH`.
fn order_strings(asm: &mut Assembler, other: Label) {
    let (decided, same_start) = (asm.label(), asm.label());
    for string in [SCRATCH, SCRATCH2] {
        asm.test(Byte, string.at(offset::FLAGS), i32::from(CellFlags::WIDE.bits()));
        asm.jump_if(Cond::NOT_ZERO, other);
        asm.branch_if(Qword, string.at(offset::STRING_DATA), Cond::ZERO, 0, other);
    }
    asm.mov(Dword, RCX, SCRATCH.at(offset::LENGTH));
    asm.cmp(Dword, RCX, SCRATCH2.at(offset::LENGTH));
    asm.move_if(Cond::Above, RCX, SCRATCH2.at(offset::LENGTH));
    asm.mov(Dword, RCX, RCX);
    asm.branch_if(Dword, RCX, Cond::Above, MAX_COMPARED, other);
    asm.mov(Dword, RAX, SCRATCH.at(offset::LENGTH));
    asm.sub(Dword, RAX, SCRATCH2.at(offset::LENGTH));
    asm.push(RAX);
    for string in [SCRATCH, SCRATCH2] {
        asm.mov(Qword, string, string.at(offset::STRING_DATA));
    }
    let next = asm.here();
    asm.sub(Dword, RCX, 1);
    asm.jump_if(Cond::Below, same_start);
    asm.extend(Byte, false, RAX, SCRATCH.at(0));
    asm.cmp(Byte, RAX, SCRATCH2.at(0));
    [SCRATCH, SCRATCH2].into_iter().for_each(|cursor| asm.lea(Qword, cursor, cursor.at(1)));
    asm.jump_if(Cond::Equal, next);
    asm.extend(Byte, false, RCX, SCRATCH2.at(-1));
    asm.sub(Dword, RAX, RCX);
    asm.pop(RCX);
    asm.jump(decided);
    asm.bind(same_start);
    asm.pop(RAX);
    asm.bind(decided);
    asm.cmp(Dword, RAX, 0);
    asm.set_if(Cond::Greater, SCRATCH);
    asm.shift_by(Shift::Logical, Dword, RAX, 31);
    asm.sub(Dword, SCRATCH, RAX);
}
