//! Stubs for the common cases of operators. They leave `edx`, `rcx`, `r8` and `r9` alone until they are sure to succeed.

use gearbox_bytecode::{BinaryOp, Comparison, FunctionKind, Predicate};
use gearbox_vm::abi::{self, offset};
use gearbox_vm::cache::{Seen, Targets};
use gearbox_vm::heap::{CellFlags, Header, size_class};
use gearbox_vm::{CellKind, ElementKind, JsString, MAX_STRING_LENGTH, MIN_SHARED_LENGTH, Shortcut, Value};

use super::entries::tail_call;
use crate::Size::{Byte, Dword, Qword};
use crate::*;

fn record(asm: &mut Assembler, seen: Seen) {
    asm.alu(Alu::Or, Byte, RDI.at(0), i32::from(seen.bits() as i8));
}

/// Sets the flags, and returns the condition under which both operands are int32s.
fn test_both_ints(asm: &mut Assembler) -> Cond {
    asm.mov(Qword, RAX, RCX);
    asm.alu(Alu::And, Qword, RAX, R8);
    asm.test_int(RAX)
}

pub fn arithmetic(asm: &mut Assembler, op: BinaryOp, generic: Label) {
    let (doubles, wide, compute) = (asm.label(), asm.label(), asm.label());
    let both_ints = test_both_ints(asm);
    asm.jump_if(both_ints.negated(), doubles);
    asm.checked_int(op, RAX, RCX, R8.into(), false, wide);
    asm.box_int(RAX, RAX);
    asm.ret();

    asm.bind(wide);
    record(asm, Seen::WIDE_RESULT);
    asm.int_to_float(Dword, Xmm(0), RCX);
    asm.int_to_float(Dword, Xmm(1), R8);
    asm.jump(compute);

    asm.bind(doubles);
    let other = if op == BinaryOp::Add { asm.label() } else { generic };
    asm.unbox_number(Xmm(0), RCX, Some(other));
    asm.unbox_number(Xmm(1), R8, Some(other));
    record(asm, Seen::DOUBLE);
    asm.bind(compute);
    asm.float(FloatOp::of(op).expect("there is a stub only for these"), Xmm(0), Xmm(0), Xmm(1));
    asm.box_double(RAX, Xmm(0));
    asm.ret();
    if op == BinaryOp::Add {
        asm.bind(other);
        add_to_string(asm, generic);
    }
}

/// Adds two strings, or a string and an int32.
fn add_to_string(asm: &mut Assembler, generic: Label) {
    let in_rust = asm.label();
    for (operand, other) in [(RCX, R8), (R8, RCX)] {
        let not_string = asm.cold(|asm| {
            asm.jump_unless_int(operand, generic);
            asm.branch_on_predicate(Predicate::String, other, false, false, generic);
            record(asm, Seen::STRING | Seen::INT32 | Seen::WIDE_RESULT);
            asm.jump(in_rust);
        });
        asm.branch_on_predicate(Predicate::String, operand, false, false, not_string);
    }
    record(asm, Seen::STRING | Seen::WIDE_RESULT);
    make_rope(asm, [RCX, R8], [RAX, RSI], in_rust);
    asm.ret();
    asm.bind(in_rust);
    tail_call(asm, abi::add_to_string as *const ());
}

/// Joins two strings in a new rope, or jumps to `other` if they are too short or too long, or no cell is at hand.
pub fn make_rope(asm: &mut Assembler, halves: [Gpr; 2], [rope, temporary]: [Gpr; 2], other: Label) {
    let (class, size) = size_class(size_of::<JsString>()).expect("a rope is small");
    let ([left, right], (cursor, limit)) = (halves, offset::run(class));
    asm.mov(Dword, temporary, left.at(offset::LENGTH));
    asm.add(Dword, temporary, right.at(offset::LENGTH));
    asm.branch_if(Dword, temporary, Cond::Below, MIN_SHARED_LENGTH as i32, other);
    asm.branch_if(Dword, temporary, Cond::Above, MAX_STRING_LENGTH as i32, other);
    halves.into_iter().for_each(|half| asm.branch_if(Dword, half.at(offset::LENGTH), Cond::ZERO, 0, other));
    asm.mov(Qword, rope, vm_field(cursor));
    asm.branch_if(Qword, rope, Cond::Equal, vm_field(limit), other);
    asm.box_int(temporary, temporary);
    asm.mov(Qword, rope.at(offset::LENGTH), temporary);
    asm.lea(Qword, temporary, rope.at(size as i32));
    asm.mov(Qword, vm_field(cursor), temporary);

    // The two headers differ only in their flags and barriers. Of those, just the width carries over.
    let kept = Header::new(CellKind::String, u32::MAX, ElementKind::String, CellFlags::WIDE);
    asm.mov(Qword, temporary, left.at(0));
    asm.alu(Alu::Or, Qword, temporary, right.at(0));
    asm.mov(Qword, rope.at(0), temporary);
    asm.mov_constant(temporary, kept.bits());
    asm.alu(Alu::And, Qword, rope.at(0), temporary);
    asm.mov(Qword, rope.at(offset::STRING_DATA), 0);
    asm.mov(Dword, rope.at(offset::STRING_FIRST), left);
    asm.mov(Dword, rope.at(offset::STRING_SECOND), right);
}

/// Records the type of `value`. A BigInt goes to `generic`.
fn record_type(asm: &mut Assembler, value: Gpr, generic: Label) {
    let (done, not_cell) = (asm.label(), asm.label());
    let choose = |asm: &mut Assembler, is_cell, types: &[(Predicate, Seen)]| {
        for &(predicate, seen) in types {
            let other = asm.label();
            asm.branch_on_predicate(predicate, value, is_cell, false, other);
            record(asm, seen);
            asm.jump(done);
            asm.bind(other);
        }
        asm.jump(generic);
    };
    asm.jump_unless_cell(value, not_cell);
    let identity = Seen::IDENTITY;
    choose(
        asm,
        true,
        &[(Predicate::String, Seen::STRING), (Predicate::Object, identity), (Predicate::Symbol, identity)],
    );
    asm.bind(not_cell);
    let others = [
        (Predicate::Nullish, Seen::NULLISH),
        (Predicate::Boolean, Seen::BOOLEAN),
        (Predicate::Int32, Seen::INT32),
        (Predicate::Number, Seen::DOUBLE),
    ];
    choose(asm, false, &others);
    asm.bind(done);
}

pub fn compare(asm: &mut Assembler, comparison: Comparison, generic: Label) {
    let (yes, no, not_ints, not_numbers) = (asm.label(), asm.label(), asm.label(), asm.label());
    for operand in [RCX, R8] {
        let is_number = asm.test_number(operand);
        asm.jump_if(is_number.negated(), not_numbers);
    }
    let both_ints = test_both_ints(asm);
    asm.jump_if(both_ints.negated(), not_ints);
    asm.branch_if(Dword, RCX, Cond::signed(comparison), R8, yes);
    asm.jump(no);

    asm.bind(not_ints);
    asm.unbox_number(Xmm(0), RCX, None);
    asm.unbox_number(Xmm(1), R8, None);
    record(asm, Seen::DOUBLE);
    asm.branch_on_floats(comparison, Xmm(0), Xmm(1), true, yes);
    asm.jump(no);

    asm.bind(not_numbers);
    if comparison.is_equality() {
        record_type(asm, RCX, generic);
        record_type(asm, R8, generic);
        equality_of_non_numbers(asm, comparison == Comparison::StrictEqual, [yes, no, generic]);
    } else {
        [RCX, R8]
            .into_iter()
            .for_each(|operand| asm.branch_on_predicate(Predicate::String, operand, false, false, generic));
        record(asm, Seen::STRING);
        asm.call_helper(Helper::OrderStrings, &[RCX.into(), R8.into()]);
        asm.branch_if(Dword, SCRATCH, Cond::signed(comparison), 0, yes);
        asm.jump(no);
    }
    for (label, answer) in [(yes, Value::TRUE), (no, Value::FALSE)] {
        asm.bind(label);
        asm.mov(Dword, RAX, Assembler::oddball(answer));
        asm.alu(Alu::Xor, Dword, RAX, R9);
        asm.ret();
    }
}

/// At most one operand is a number, and neither is a BigInt.
fn equality_of_non_numbers(asm: &mut Assembler, is_strict: bool, [yes, no, generic]: [Label; 3]) {
    let not_strings = if is_strict { no } else { asm.label() };
    asm.branch_if(Qword, RCX, Cond::Equal, R8, yes);
    asm.branch_on_predicate(Predicate::String, RCX, false, false, not_strings);
    asm.branch_on_predicate(Predicate::String, R8, false, false, not_strings);
    asm.branch_on_unequal_strings(RCX, R8, no);
    asm.call_helper(Helper::StrictEquals, &[RCX.into(), R8.into()]);
    asm.branch_if(Dword, SCRATCH, Cond::ZERO, 0, no);
    asm.jump(yes);
    if !is_strict {
        asm.bind(not_strings);
        let left_is_nullish = asm.cold(|asm| {
            asm.branch_on_predicate(Predicate::Nullish, R8, false, true, yes);
            asm.jump(no);
        });
        asm.branch_on_predicate(Predicate::Nullish, RCX, false, true, left_is_nullish);
        asm.branch_on_predicate(Predicate::Nullish, R8, false, true, no);
        for alike in [Predicate::Object, Predicate::Boolean] {
            let other = asm.label();
            asm.branch_on_predicate(alike, RCX, false, false, other);
            asm.branch_on_predicate(alike, R8, false, true, no);
            asm.bind(other);
        }
        asm.jump(generic);
    }
}

impl Assembler {
    /// For two strings at different addresses, jumps if their lengths or their being atoms shows that they differ.
    pub fn branch_on_unequal_strings(&mut self, lhs: Gpr, rhs: Gpr, label: Label) {
        self.extend(Byte, false, SCRATCH, lhs.at(offset::FLAGS));
        self.alu(Alu::And, Byte, SCRATCH, rhs.at(offset::FLAGS));
        self.test(Byte, SCRATCH, i32::from(CellFlags::ATOM.bits()));
        self.jump_if(Cond::NOT_ZERO, label);
        self.mov(Dword, SCRATCH, lhs.at(offset::LENGTH));
        self.branch_if(Dword, SCRATCH, Cond::NotEqual, rhs.at(offset::LENGTH), label);
    }

    /// Jumps to `yes` or `no` by whether `prototype` is on the chain of `value`, or to `exotic` if a proxy may be.
    pub fn search_prototypes(&mut self, value: Gpr, prototype: Arg, [yes, no, exotic]: [Label; 3]) {
        self.branch_on_predicate(Predicate::Object, value, false, false, no);
        self.mov(Qword, SCRATCH, value);
        let next = self.here();
        let link = self.follow(SCRATCH.at(offset::SHAPE), SCRATCH2, offset::SHAPE_PROTOTYPE);
        self.mov(Qword, SCRATCH, link);
        self.branch_if(Qword, SCRATCH, Cond::Equal, prototype, yes);
        self.branch_if(Qword, SCRATCH, Cond::NOT_ZERO, 0, next);
        self.mov(Qword, SCRATCH, VM.indexed(SCRATCH2, 1, offset::SHAPE_CLASS));
        self.branch_if(Byte, SCRATCH.at(offset::CLASS_IS_EXOTIC), Cond::ZERO, 0, no);
        self.jump(exotic);
    }
}

pub fn instance_of(asm: &mut Assembler, generic: Label) {
    let (yes, no) = (asm.label(), asm.label());
    asm.cmp(Qword, R8, RDI.at(offset::CALL_SITE_FIRST));
    asm.detour(Cond::NotEqual, |asm| {
        asm.branch_if(Byte, RDI.at(offset::CALL_SITE_TARGETS), Cond::NotEqual, Targets::Many as i32, generic);
        asm.branch_if(Byte, vm_field(offset::VM_IS_INSTANCEOF_STANDARD), Cond::ZERO, 0, generic);
        asm.jump_unless_cell(R8, generic);
    });
    let native = asm.cold(|asm| {
        asm.branch_on_kind(R8, Cond::NotEqual, CellKind::Native, generic);
        asm.branch_if(Byte, R8.at(offset::NATIVE_SHORTCUT), Cond::Equal, Shortcut::Bound as i32, generic);
        asm.branch_on_predicate(Predicate::Object, RCX, false, false, no);
        asm.jump(generic);
    });
    asm.branch_on_kind(R8, Cond::NotEqual, CellKind::Closure, native);
    let prototype = asm.follow(R8.at(offset::CLOSURE_PROTOTYPE_CELL), RAX, offset::CELL_VALUE);
    asm.branch_if(Dword, RAX, Cond::ZERO, 0, generic);
    asm.mov(Qword, RAX, prototype);
    asm.branch_on_predicate(Predicate::Object, RAX, false, false, generic);
    asm.search_prototypes(RCX, RAX.into(), [yes, no, generic]);
    for (label, answer) in [(yes, Value::TRUE), (no, Value::FALSE)] {
        asm.bind(label);
        asm.mov(Dword, RAX, Assembler::oddball(answer));
        asm.ret();
    }
}

pub fn new_this(asm: &mut Assembler, generic: Label) {
    /// Up to here, an object with `n` slots has size class `n`.
    const MAX_SLOTS: i32 = 14;
    let (recorded, makes_its_own) = (asm.label(), asm.label());
    asm.branch_if(Byte, RDI.at(offset::CALL_SITE_TARGETS), Cond::Equal, Targets::Many as i32, recorded);
    asm.branch_if(Qword, RCX, Cond::NotEqual, RDI.at(offset::CALL_SITE_FIRST), generic);
    asm.branch_if(Dword, R8, Cond::NotEqual, RDI.at(offset::CALL_SITE_OTHERS), generic);
    asm.bind(recorded);
    asm.jump_unless_cell(RCX, generic);
    asm.test(Byte, RCX.at(offset::FLAGS), i32::from(CellFlags::CONSTRUCTOR.bits()));
    asm.jump_if(Cond::ZERO, generic);
    asm.branch_on_kind(RCX, Cond::NotEqual, CellKind::Closure, makes_its_own);
    asm.mov(Qword, RAX, RCX.at(offset::CLOSURE_CODE));
    asm.branch_if(Byte, RAX.at(offset::CODE_KIND), Cond::Equal, FunctionKind::DerivedConstructor as i32, makes_its_own);

    asm.branch_on_kind(R8, Cond::NotEqual, CellKind::Closure, generic);
    let shape = asm.follow(R8.at(offset::CLOSURE_INSTANCE_SHAPE), RSI, 0);
    asm.branch_if(Dword, RSI, Cond::ZERO, 0, generic);
    let prototype = asm.follow(R8.at(offset::CLOSURE_PROTOTYPE_CELL), RAX, offset::CELL_VALUE);
    asm.mov(Qword, RAX, prototype);
    asm.branch_if(Qword, RAX, Cond::NotEqual, shape.plus(offset::SHAPE_PROTOTYPE), generic);
    asm.branch_if(Byte, shape.plus(offset::SHAPE_SLACK_COUNTDOWN), Cond::NOT_ZERO, 0, generic);
    asm.extend(Byte, false, SCRATCH, shape.plus(offset::SHAPE_INLINE_CAPACITY));
    asm.branch_if(Dword, SCRATCH, Cond::Above, MAX_SLOTS, generic);

    let (cursor, limit) = offset::run(0);
    asm.imul_immediate(Dword, RDI, SCRATCH, offset::run(1).0 - cursor);
    asm.mov(Qword, RAX, VM.indexed(RDI, 1, cursor));
    asm.branch_if(Qword, RAX, Cond::Equal, VM.indexed(RDI, 1, limit), generic);
    asm.lea(Qword, SCRATCH, RAX.indexed(SCRATCH, 8, 16));
    asm.mov(Qword, VM.indexed(RDI, 1, cursor), SCRATCH);
    asm.mov_constant(SCRATCH, Header::new(CellKind::Object, 0, ElementKind::Object, CellFlags::empty()).bits());
    asm.add(Qword, SCRATCH, RSI);
    asm.mov(Qword, RAX.at(0), SCRATCH);
    asm.mov(Qword, RAX.at(offset::SLOTS), 0);
    asm.ret();

    asm.bind(makes_its_own);
    asm.mov(Dword, RAX, Assembler::oddball(Value::HOLE));
    asm.ret();
}
