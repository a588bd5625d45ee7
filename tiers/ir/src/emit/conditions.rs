//! Conditions, for branches, guards and tests alike.

use gearbox_bytecode::{Comparison, Predicate};
use gearbox_vm::abi::offset;
use gearbox_vm::tiering::Reason;
use gearbox_vm::{CellKind, Value};
use gearbox_x64::Size::{Byte, Dword, Qword};
use gearbox_x64::*;

use super::Emitter;
use crate::{Condition, Repr, Type};

const fn unsigned(comparison: Comparison) -> Cond {
    match comparison {
        Comparison::Less => Cond::Below,
        Comparison::LessOrEqual => Cond::BelowOrEqual,
        Comparison::Greater => Cond::Above,
        Comparison::GreaterOrEqual => Cond::AboveOrEqual,
        _ => Cond::Equal,
    }
}

impl Emitter<'_> {
    /// For a condition that is one comparison: sets the flags, and returns when it holds.
    fn set_flags(&mut self, condition: Condition) -> Option<Cond> {
        let mut compare = |size, lhs: usize, cond| {
            let rhs = if size == Dword { self.int_operand(1 - lhs) } else { self.operand(self.input(1), SCRATCH) };
            self.asm.cmp(size, self.gpr(lhs), rhs);
            Some(cond)
        };
        match condition {
            Condition::Int(comparison) => compare(Dword, 0, Cond::signed(comparison)),
            Condition::Same => compare(Qword, 0, Cond::Equal),
            Condition::Unsigned(comparison) => {
                let is_mirrored = self.constant(0).is_some();
                let rhs = self.int_operand(usize::from(!is_mirrored));
                self.asm.cmp(Dword, self.gpr(usize::from(is_mirrored)), rhs);
                Some(unsigned(if is_mirrored { comparison.mirrored() } else { comparison }))
            }
            Condition::Float(comparison) if !comparison.is_equality() => {
                Some(self.asm.order_floats(comparison, self.xmm(0), self.xmm(1)))
            }
            Condition::SameOrNullish => {
                // No two cells are only eight bytes apart.
                self.asm.mov(Qword, SCRATCH, self.gpr(0));
                self.asm.alu(Alu::Xor, Qword, SCRATCH, self.gpr(1));
                self.asm.alu(Alu::And, Qword, SCRATCH, !Value::UNDEFINED_BIT as i32);
                Some(Cond::ZERO)
            }
            Condition::IsException => {
                self.asm.cmp(Qword, self.gpr(0), 0);
                Some(Cond::ZERO)
            }
            Condition::IsCell => Some(self.asm.test_cell(self.gpr(0))),
            Condition::AnyLane => {
                self.asm.test_lanes(self.xmm(0));
                Some(Cond::NOT_ZERO)
            }
            Condition::Truthy => self.set_flags_for_truth(),
            _ => None,
        }
    }

    fn set_flags_for_truth(&mut self) -> Option<Cond> {
        let input = *self.input_node(0);
        if input.repr == Repr::Float64 {
            self.asm.float_constant(FLOAT_SCRATCH, 0);
            self.asm.compare_floats(self.xmm(0), FLOAT_SCRATCH);
        } else if input.repr != Repr::Tagged || input.ty.is(Type::INT32) {
            self.asm.cmp(Dword, self.gpr(0), 0);
        } else if input.ty.is(Type::STRING) {
            self.asm.cmp(Dword, self.gpr(0).at(offset::LENGTH), 0);
        } else if input.ty.is(Type::BOOLEAN | Type::NULLISH) {
            self.asm.test(Dword, self.gpr(0), 1);
        } else if input.ty.is(Type::OBJECT | Type::NULLISH) {
            self.asm.cmp(Qword, self.gpr(0), Assembler::oddball(Value::HOLE));
            return Some(Cond::Above);
        } else {
            return None;
        }
        Some(Cond::NOT_ZERO)
    }

    /// Jumps if the condition's answer for the node's inputs equals `when`.
    pub(super) fn branch(&mut self, condition: Condition, when: bool, label: Label) {
        if let Some(holds) = self.set_flags(condition) {
            return self.asm.jump_if(holds.when(when), label);
        }
        if let Condition::Float(comparison) = condition {
            return self.asm.branch_on_floats(comparison, self.xmm(0), self.xmm(1), when, label);
        }
        let fall = self.asm.label();
        let (yes, no) = if when { (label, fall) } else { (fall, label) };
        if let Some(holds) = self.search(condition, [yes, no], (when, label)) {
            self.asm.jump_if(holds.when(when), label);
        }
        self.asm.bind(fall);
    }

    /// Emits a condition that takes several steps. It may leave the last jump to the caller.
    fn search(&mut self, condition: Condition, [yes, no]: [Label; 2], (when, label): (bool, Label)) -> Option<Cond> {
        if condition == Condition::IsDoubleHole {
            self.asm.move_float(SCRATCH, self.xmm(0));
            self.asm.test_hole(gearbox_vm::ElementKind::Double, SCRATCH);
            return Some(Cond::Equal);
        }
        let (value, is_cell) =
            (self.gpr(0), self.input_node(0).ty.is(Type::CELL) || self.graph[self.node].anchor.is_some());
        if !is_cell
            && matches!(
                condition,
                Condition::HasShape(_) | Condition::HasElements(_) | Condition::IsArray | Condition::IsClosure
            )
        {
            self.asm.jump_unless_cell(value, no);
        }
        let (kind, asm) = (value.at(offset::KIND), &mut self.asm);
        match condition {
            Condition::Truthy => asm.branch_on_truth(value, when, label),
            Condition::Is(predicate) => asm.branch_on_predicate(predicate, value, is_cell, when, label),
            Condition::IsObjectOrNullish => {
                asm.branch_on_predicate(Predicate::Object, value, is_cell, true, yes);
                asm.branch_on_predicate(Predicate::Nullish, value, false, when, label);
            }
            Condition::IsArray | Condition::IsClosure => {
                asm.cmp(
                    Byte,
                    kind,
                    if condition == Condition::IsArray { CellKind::Array } else { CellKind::Closure } as i32,
                );
                return Some(Cond::Equal);
            }
            Condition::IsUnique => {
                let not_cell = asm.cold(|asm| {
                    asm.branch_on_predicate(Predicate::Number, value, false, true, no);
                    asm.jump(yes);
                });
                asm.jump_unless_cell(value, not_cell);
                asm.branch_on_kind(value, Cond::Equal, CellKind::String, no);
                asm.cmp(Byte, kind, CellKind::BigInt as i32);
                return Some(Cond::NotEqual);
            }
            Condition::HasShape(set) => {
                let (last, others) = self.graph.shape_sets[set.index as usize].split_last().expect("a set has a shape");
                others
                    .iter()
                    .for_each(|&shape| asm.branch_if(Dword, value.at(offset::SHAPE), Cond::Equal, shape as i32, yes));
                asm.cmp(Dword, value.at(offset::SHAPE), *last as i32);
                return Some(Cond::Equal);
            }
            Condition::HasElements(kinds) if kinds.is_power_of_two() => {
                asm.cmp(Byte, value.at(offset::ELEMENT_KIND), kinds.ilog2() as i32);
                return Some(Cond::Equal);
            }
            Condition::HasElements(kinds) => {
                asm.extend(Byte, false, SCRATCH, value.at(offset::ELEMENT_KIND));
                asm.mov(Dword, SCRATCH2, kinds as i32);
                asm.test_bit(SCRATCH2, SCRATCH);
                return Some(Cond::Below);
            }
            _ => return Some(self.strict_equal([yes, no])),
        }
        None
    }

    fn strict_equal(&mut self, [yes, no]: [Label; 2]) -> Cond {
        let (lhs, rhs, types) = (self.gpr(0), self.gpr(1), [self.input_node(0).ty, self.input_node(1).ty]);
        let asm = &mut self.asm;
        let by_helper = asm.cold(|asm| {
            asm.call_helper(Helper::StrictEquals, &[lhs.into(), rhs.into()]);
            asm.branch_if(Dword, SCRATCH, Cond::NOT_ZERO, 0, yes);
            asm.jump(no);
        });
        let not_cells = if types.iter().any(|ty| !ty.intersects(Type::NUMBER)) {
            None
        } else {
            Some(asm.cold(|asm| {
                // Only a double can equal other bits, or differ from its own.
                for value in [lhs, rhs] {
                    let is_int = asm.test_int(value);
                    asm.unless(is_int, |asm| asm.branch_on_predicate(Predicate::Number, value, false, true, by_helper));
                }
                asm.branch_if(Qword, lhs, Cond::Equal, rhs, yes);
                asm.jump(no);
            }))
        };
        if not_cells.is_none() {
            asm.branch_if(Qword, lhs, Cond::Equal, rhs, yes);
        }
        for (value, ty) in [lhs, rhs].into_iter().zip(types) {
            if !ty.is(Type::CELL) {
                asm.jump_unless_cell(value, not_cells.unwrap_or(no));
            }
        }
        if not_cells.is_some() {
            asm.branch_if(Qword, lhs, Cond::Equal, rhs, yes);
        }
        for (value, ty) in [rhs, lhs].into_iter().zip(types.into_iter().rev()).filter(|(_, ty)| !ty.is(Type::STRING)) {
            if types.iter().all(|ty| ty.intersects(Type::BIGINT)) && ty.intersects(Type::BIGINT) {
                asm.branch_on_kind(value, Cond::Equal, CellKind::BigInt, by_helper);
            }
            asm.branch_on_kind(value, Cond::NotEqual, CellKind::String, no);
        }
        asm.branch_on_unequal_strings(lhs, rhs, no);
        asm.call_helper(Helper::StrictEquals, &[lhs.into(), rhs.into()]);
        asm.cmp(Dword, SCRATCH, 0);
        Cond::NOT_ZERO
    }

    pub(super) fn test(&mut self, condition: Condition, when: bool) {
        if let Some(holds) = self.set_flags(condition) {
            return self.asm.set_if(holds.when(when), self.output());
        }
        let taken = self.asm.label();
        self.branch(condition, when, taken);
        self.asm.finish_selection(self.output(), [0, 1], taken);
    }

    pub(super) fn inherits(&mut self) {
        let (yes, no, exit) = (self.asm.label(), self.asm.label(), self.exit(Reason::WrongType));
        self.asm.search_prototypes(self.gpr(0), self.gpr(1).into(), [yes, no, exit]);
        self.asm.bind(no);
        self.asm.finish_selection(self.output(), [0, 1], yes);
    }
}
