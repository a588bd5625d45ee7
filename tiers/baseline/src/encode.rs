//! The machine code of each template.

use gearbox_bytecode::{BinaryOp, Comparison, Predicate, Reg};
use gearbox_vm::abi::offset;
use gearbox_vm::cache::Action;
use gearbox_vm::tiering::LOOP_COST;
use gearbox_vm::{ElementKind, Value};
use gearbox_x64::Size::{Byte, Dword, Qword, Word};
use gearbox_x64::*;

use crate::template::*;

const INPUTS: [(Gpr, Hole); 3] = [(RCX, A), (R8, B), (R9, C)];
const BOOLEANS: [i32; 2] = [Assembler::oddball(Value::FALSE), Assembler::oddball(Value::TRUE)];

/// An encoded template, and the two labels that lead out of it.
pub struct Encoded {
    pub code: Relocatable,
    /// Where an exception goes. Any other outside label is the jump's target.
    pub handler: Label,
}

struct Encoder {
    asm: Assembler,
    target: Label,
    handler: Label,
}

const fn slot(hole: Hole) -> Mem {
    FRAME.at(hole.value())
}

pub fn encode(template: Template) -> Encoded {
    let mut asm = Assembler::for_template();
    let (target, handler) = (asm.label(), asm.label());
    let mut encoder = Encoder { asm, target, handler };
    encoder.template(template);
    Encoded { code: encoder.asm.into_relocatable(), handler }
}

impl Encoder {
    fn load_inputs(&mut self, count: usize) {
        INPUTS[..count].iter().for_each(|&(register, hole)| self.asm.mov(Qword, register, slot(hole)));
    }

    fn load_right(&mut self, right: Right) {
        match right {
            Right::Register => self.asm.mov(Qword, R8, slot(B)),
            Right::Int => self.asm.mov_constant(R8, Y.wide_value()),
        }
    }

    fn call_stub(&mut self, stub: Stub) {
        if !matches!(stub, Stub::InFrame | Stub::Generic) {
            self.asm.mov_constant(RDI, POINTER.wide_value());
        }
        self.asm.mov(Dword, RDX, PC.value());
        self.asm.call(stub.entry());
        self.asm.branch_if(Qword, RAX, Cond::ZERO, 0, self.handler);
    }

    fn binary_stub(&mut self, stub: Stub) {
        self.load_inputs(2);
        self.call_stub(stub);
        self.store_result(true);
    }

    /// Emits a fast path, and out of line the slow path that it may jump to. Both end here.
    fn either(&mut self, fast: impl FnOnce(&mut Encoder, Label), slow: impl FnOnce(&mut Encoder)) {
        let (start, done) = (self.asm.label(), self.asm.label());
        fast(self, start);
        self.asm.bind(done);
        self.asm.enter_cold();
        self.asm.bind(start);
        slow(self);
        self.asm.jump(done);
        self.asm.leave_cold();
    }

    fn store_result(&mut self, has_output: bool) {
        if has_output {
            self.asm.mov(Qword, slot(DST), RAX);
        }
    }

    fn template(&mut self, template: Template) {
        let asm = &mut self.asm;
        match template {
            Template::Prologue { has_parameters, counts } => {
                let counting = counts.then_some(Counting { code: Z.value(), tier: PC.value() });
                asm.check_stacks(X.value(), 8);
                asm.enter_function(if has_parameters { Y.value() } else { 0 }, counting);
                asm.push(RAX);
            }
            Template::LoopEntry => {
                asm.push(RAX);
                asm.jump(self.target);
            }
            Template::Unwind | Template::Return => {
                if template == Template::Return {
                    asm.mov(Qword, RAX, slot(A));
                }
                asm.pop(RCX);
                asm.ret();
            }
            Template::Jump => asm.jump(self.target),
            Template::CountedLoop => {
                asm.spend_budget(Counting { code: Z.value(), tier: Y.value() }, LOOP_COST);
                asm.jump_if(Cond::NoSign, self.target);
                asm.call_helper(Helper::PollLoop, &[Y.value().into(), PC.value().into()]);
                asm.branch_if(Qword, SCRATCH, Cond::ZERO, 0, self.target);
                asm.pop(RCX);
                asm.jump_to(SCRATCH);
            }
            Template::Switch => {
                asm.mov(Qword, RCX, slot(A));
                asm.widen(RAX, RCX);
                let is_int = asm.test_int(RCX);
                asm.detour(is_int.negated(), |asm| {
                    asm.call_helper(Helper::SwitchCase, &[RCX.into()]);
                    asm.mov(Qword, RAX, SCRATCH);
                });
                asm.sub(Qword, RAX, X.value());
                asm.branch_if(Qword, RAX, Cond::AboveOrEqual, Y.value(), self.target);
                let table = asm.label();
                asm.load_address(SCRATCH, table);
                asm.jump_through_entry(RAX);
                asm.bind(table);
            }
            Template::SwitchEntry => asm.distance_to(self.target),
            Template::Branch { question, when } => self.branch(question, when, self.target),
            Template::Answer { question, when } => {
                let (taken, done) = (asm.label(), asm.label());
                self.branch(question, when, taken);
                self.asm.mov(Qword, slot(DST), BOOLEANS[0]);
                self.asm.short_jump(done);
                self.asm.bind(taken);
                self.asm.mov(Qword, slot(DST), BOOLEANS[1]);
                self.asm.bind(done);
            }

            Template::Move => {
                asm.mov(Qword, RAX, slot(A));
                self.store_result(true);
            }
            Template::SmallConstant => asm.mov(Qword, slot(DST), X.value()),
            Template::Constant => {
                asm.mov_constant(RAX, POINTER.wide_value());
                self.store_result(true);
            }
            Template::NewTarget => {
                asm.load_new_target(RAX);
                self.store_result(true);
            }
            Template::ConstructResult => {
                let done = asm.label();
                asm.mov(Qword, RAX, slot(A));
                asm.branch_on_predicate(Predicate::Object, RAX, false, true, done);
                asm.mov(Qword, RAX, slot(B));
                asm.bind(done);
                self.store_result(true);
            }
            Template::MoveIf { predicate, when, has_output } => {
                asm.mov(Qword, RAX, slot(A));
                self.either(
                    |e, slow| e.asm.branch_on_predicate(predicate, RAX, false, !when, slow),
                    |e| e.call_stub(Stub::InFrame),
                );
                self.store_result(has_output);
            }
            Template::InFrame { has_output } => {
                self.call_stub(Stub::InFrame);
                self.store_result(has_output);
            }
            Template::InstanceOf => self.binary_stub(Stub::InstanceOf),
            Template::NewThis => self.binary_stub(Stub::NewThis),
            Template::GetAnyElement => self.binary_stub(Stub::LoadElement),
            Template::SetAnyElement => self.set_element(None),
            Template::Binary { op, right, expect } => self.binary(op, right, expect),

            Template::HoldRegister => asm.mov(Qword, RAX, slot(A)),
            Template::HoldOuterContext => {
                asm.mov(Qword, RAX, frame_slot(Reg::CALLEE));
                asm.mov(Qword, RAX, RAX.at(offset::CLOSURE_CONTEXT));
            }
            Template::HoldParent => asm.mov(Qword, RAX, RAX.at(offset::CONTEXT_PARENT)),
            Template::Allocate => {
                asm.allocate_from(RAX, X.value(), Y.value(), Z.value());
                asm.mov_constant(RCX, POINTER.wide_value());
                asm.mov(Qword, RAX.at(0), RCX);
            }
            Template::LoadField => {
                asm.mov(Qword, RAX, RAX.at(X.value()));
                self.store_result(true);
            }
            Template::StoreField { barrier } => {
                asm.mov(Qword, RCX, slot(A));
                asm.mov(Qword, RAX.at(X.value()), RCX);
                if barrier {
                    asm.barrier(RAX, Some(RCX));
                }
            }
            Template::StoreConstantField { small: true } => asm.mov(Qword, RAX.at(X.value()), Y.value()),
            Template::StoreConstantField { small: false } => {
                asm.mov_constant(RCX, POINTER.wide_value());
                asm.mov(Qword, RAX.at(X.value()), RCX);
            }
            Template::Release => self.store_result(true),

            Template::GetGlobal | Template::SetGlobal => self.global(template == Template::GetGlobal),
            Template::GetProperty(probe) => self.property(probe, Stub::LoadProperty),
            Template::SetProperty(probe) => self.property(probe, Stub::StoreProperty),
            Template::DefineProperty(probe) => self.property(probe, Stub::DefineProperty),
            Template::GetElement(kind) => {
                self.load_inputs(2);
                let load = |e: &mut Encoder, slow| {
                    e.check_indexing(kind, slow);
                    e.asm.load_boxed_element(kind, RAX, RCX, RAX, slow);
                };
                self.either(load, |e| e.call_stub(Stub::LoadElement));
                self.store_result(true);
            }
            Template::SetElement(indexing) => self.set_element(Some(indexing)),

            Template::Call { records } => {
                asm.mov(Qword, RAX, slot(A));
                if records {
                    asm.mov_constant(RDI, POINTER.wide_value());
                    asm.add(Dword, RDI.at(offset::CALL_SITE_COUNT), 1);
                    asm.cmp(Qword, RAX, RDI.at(offset::CALL_SITE_FIRST));
                    asm.detour(Cond::NotEqual, |asm| asm.call(Stub::RecordTarget.entry()));
                }
                self.call(RAX.into(), |asm| asm.call_value(RAX));
            }
            Template::CallRuntime => self.call(Assembler::oddball(Value::UNDEFINED).into(), |asm| {
                asm.mov_constant(RDX, POINTER.wide_value());
                asm.call(Stub::CallNative.entry());
            }),
        }
    }

    fn call(&mut self, callee: Arg, transfer: impl FnOnce(&mut Assembler)) {
        self.asm.mov(Qword, frame_slot(Reg::CALLEE).plus(X.value()), callee);
        self.asm.push_frame(X.value(), Y.wide_value());
        transfer(&mut self.asm);
        self.asm.sub(Qword, FRAME, X.value());
        self.asm.branch_if(Qword, RAX, Cond::ZERO, 0, self.handler);
        self.store_result(true);
    }

    /// Jumps to `label` unless both operands are int32s. Returns the right one.
    fn check_ints(&mut self, right: Right, label: Label) -> Arg {
        self.asm.jump_unless_int(RCX, label);
        if right == Right::Int {
            return X.value().into();
        }
        self.asm.jump_unless_int(R8, label);
        R8.into()
    }

    /// Replaces each operand that is a boolean by 0 or 1.
    fn booleans_to_ints(&mut self, right: Right) {
        for &(operand, _) in &INPUTS[..if right == Right::Int { 1 } else { 2 }] {
            self.asm.lea(Qword, RAX, operand.at(-BOOLEANS[0]));
            self.asm.box_int(RDX, RAX);
            self.asm.cmp(Qword, RAX, 1);
            self.asm.move_if(Cond::BelowOrEqual, operand, RDX);
        }
    }

    fn unbox_operands(&mut self, right: Right, slow: Label) {
        self.asm.unbox_number(Xmm(0), RCX, Some(slow));
        if right == Right::Register {
            return self.asm.unbox_number(Xmm(1), R8, Some(slow));
        }
        self.asm.mov(Dword, RAX, X.value());
        self.asm.int_to_float(Dword, Xmm(1), RAX);
    }

    fn binary(&mut self, op: BinaryOp, right: Right, expect: Expect) {
        self.load_inputs(if right == Right::Int { 1 } else { 2 });
        let slow_path = |e: &mut Encoder| match FloatOp::of(op) {
            Some(_) => {
                e.load_right(right);
                e.call_stub(Stub::Arithmetic(op));
            }
            None => e.call_stub(Stub::InFrame),
        };
        let fast_path = |e: &mut Encoder, slow| {
            let (not_ints, done) = (if expect == Expect::Numbers { e.asm.label() } else { slow }, e.asm.label());
            if expect == Expect::Bits {
                e.booleans_to_ints(right);
            }
            let mut rhs = e.check_ints(right, not_ints);
            // These would fold the stand-in for the constant into their code.
            if right == Right::Int && (op >= BinaryOp::Shl || (BinaryOp::Mul..=BinaryOp::Mod).contains(&op)) {
                e.asm.mov(Dword, R8, rhs);
                rhs = R8.into();
            }
            e.asm.checked_int(op, RAX, RCX, rhs, false, not_ints);
            e.asm.box_int(RAX, RAX);
            if expect == Expect::Numbers {
                e.asm.jump(done);
                e.asm.bind(not_ints);
                e.number_operation(op, right, slow);
            }
            e.asm.bind(done);
        };
        self.either(fast_path, slow_path);
        self.store_result(true);
    }

    fn number_operation(&mut self, op: BinaryOp, right: Right, slow: Label) {
        if let Some(op) = FloatOp::of(op) {
            self.unbox_operands(right, slow);
            self.asm.float(op, Xmm(0), Xmm(0), Xmm(1));
            return self.asm.box_double(RAX, Xmm(0));
        }
        self.load_right(right);
        self.asm.truncate_number(RCX, RCX, Some(slow));
        self.asm.truncate_number(R8, R8, Some(slow));
        self.asm.wrapping_int(op, RCX, RCX, R8.into());
        self.asm.box_int(RAX, RCX);
        if op == BinaryOp::Shr {
            self.asm.cmp(Dword, RCX, 0);
            self.asm.unless(Cond::NoSign, |asm| {
                asm.int_to_float(Qword, Xmm(0), RCX);
                asm.box_double(RAX, Xmm(0));
            });
        }
    }

    fn branch(&mut self, question: Question, when: bool, label: Label) {
        self.load_inputs(if let Question::Compare(_, Right::Register, _) = question { 2 } else { 1 });
        match question {
            Question::Truth => self.asm.branch_on_truth(RCX, when, label),
            Question::Predicate(predicate) => self.asm.branch_on_predicate(predicate, RCX, false, when, label),
            Question::Compare(comparison, right, expect) => self.compare(comparison, right, expect, when, label),
        }
    }

    fn compare(&mut self, comparison: Comparison, right: Right, expect: Expect, when: bool, label: Label) {
        let by_stub = |e: &mut Encoder| {
            e.load_right(right);
            e.asm.mov(Dword, R9, i32::from(!when));
            e.call_stub(Stub::Compare(comparison));
            e.asm.branch_if(Dword, RAX, Cond::Equal, BOOLEANS[1], label);
        };
        let inline = |e: &mut Encoder, slow| match expect {
            Expect::Numbers => {
                e.unbox_operands(right, slow);
                e.asm.branch_on_floats(comparison, Xmm(0), Xmm(1), when, label);
            }
            Expect::Objects => {
                [RCX, R8]
                    .into_iter()
                    .for_each(|value| e.asm.branch_on_predicate(Predicate::Object, value, false, false, slow));
                e.asm.branch_if(Qword, RCX, Cond::Equal.when(when), R8, label);
            }
            _ => {
                let rhs = e.check_ints(right, slow);
                e.asm.branch_if(Dword, RCX, Cond::signed(comparison).when(when), rhs, label);
            }
        };
        if expect == Expect::Anything { by_stub(self) } else { self.either(inline, by_stub) }
    }

    fn global(&mut self, is_load: bool) {
        let access = |e: &mut Encoder, slow| {
            e.asm.mov_constant(RAX, POINTER.wide_value());
            e.asm.mov(Qword, RAX, RAX.at(offset::GLOBAL_SITE_CELL));
            e.asm.branch_if(Qword, RAX, Cond::ZERO, 0, slow);
            if is_load {
                return e.asm.mov(Qword, RAX, RAX.at(offset::CELL_VALUE));
            }
            e.load_inputs(1);
            e.asm.mov(Qword, RAX.at(offset::CELL_VALUE), RCX);
            e.asm.barrier(RAX, Some(RCX));
        };
        self.either(access, |e| e.call_stub(Stub::InFrame));
        self.store_result(is_load);
    }

    fn property(&mut self, probe: Probe, stub: Stub) {
        let is_load = stub == Stub::LoadProperty;
        self.load_inputs(if is_load { 1 } else { 2 });
        let access = |e: &mut Encoder, slow| {
            let (action, place) = e.probe(probe, slow);
            if is_load {
                return e.asm.mov(Qword, RAX, place);
            }
            e.asm.mov(Qword, place, R8);
            if action == Action::AddInline {
                e.asm.mov(Dword, RAX, RDI.at(offset::CASE_TARGET));
                e.asm.mov(Dword, RCX.at(offset::SHAPE), RAX);
            }
            e.asm.barrier(RCX, (action != Action::AddInline).then_some(R8));
        };
        if probe == Probe::None {
            self.call_stub(stub)
        } else {
            self.either(access, |e| e.call_stub(stub))
        }
        self.store_result(is_load);
    }

    /// Checks the receiver in `rcx`, and returns the address of its property.
    fn probe(&mut self, probe: Probe, slow: Label) -> (Action, Mem) {
        let asm = &mut self.asm;
        asm.jump_unless_cell(RCX, slow);
        match probe {
            Probe::Fixed(action) => {
                asm.branch_if(Dword, RCX.at(offset::SHAPE), Cond::NotEqual, X.value(), slow);
                (
                    action,
                    if action == Action::Inline {
                        RCX.at(Y.value())
                    } else {
                        asm.follow(RCX.at(offset::SLOTS), RAX, Y.value())
                    },
                )
            }
            Probe::First(action) => {
                asm.mov_constant(RDI, POINTER.wide_value());
                asm.mov(Dword, RAX, RCX.at(offset::SHAPE));
                asm.branch_if(Dword, RAX, Cond::NotEqual, RDI.at(offset::CASE_SHAPE), slow);
                asm.branch_if(Byte, RDI.at(offset::CASE_ACTION), Cond::NotEqual, action as i32, slow);
                if action == Action::Cell {
                    return (action, asm.follow(RDI.at(offset::CASE_TARGET), RAX, offset::CELL_VALUE));
                }
                asm.extend(Word, false, RAX, RDI.at(offset::CASE_OFFSET));
                (action, RCX.indexed(RAX, 1, 0))
            }
            Probe::None => unreachable!("there is no inline path"),
        }
    }

    /// Checks the receiver in `rcx` and the key in `r8`, and leaves the index in `eax`.
    fn check_indexing(&mut self, kind: ElementKind, slow: Label) {
        self.asm.jump_unless_cell(RCX, slow);
        self.asm.branch_if(Byte, RCX.at(offset::ELEMENT_KIND), Cond::NotEqual, kind as i32, slow);
        self.asm.jump_unless_int(R8, slow);
        self.asm.mov(Dword, RAX, R8);
    }

    fn set_element(&mut self, indexing: Option<Indexing>) {
        self.load_inputs(3);
        let by_stub = |e: &mut Encoder| {
            e.asm.mov_constant(RSI, X.wide_value());
            e.call_stub(Stub::StoreElement);
        };
        let Some(Indexing { kind, stores_only_ints, fills_holes }) = indexing else { return by_stub(self) };
        let inline = |e: &mut Encoder, slow| {
            e.check_indexing(kind, slow);
            if stores_only_ints && kind != ElementKind::Int32 {
                e.asm.jump_unless_int(R9, slow);
            }
            e.asm.store_boxed_element(kind, [RCX, RAX, R9, RSI], slow, |asm| {
                if !fills_holes {
                    asm.jump(slow);
                }
            });
        };
        self.either(inline, by_stub);
    }
}
