//! Loads, stores and allocation.

use gearbox_bytecode::Predicate;
use gearbox_vm::abi::offset;
use gearbox_vm::heap::Header;
use gearbox_vm::tiering::Reason;
use gearbox_vm::{CellKind, ElementKind, Value};
use gearbox_x64::Size::{Byte, Dword, Qword};
use gearbox_x64::*;

use super::Emitter;
use crate::{Field, Loc, Type, Width};

/// The elements that an array's first `push` makes room for.
const FIRST_CAPACITY: u32 = 5;

impl Emitter<'_> {
    /// The address `offset` bytes into the first input. Every constant pointer is one into the heap. Uses `SCRATCH2`.
    fn address(&mut self, offset: i32) -> Mem {
        match self.constant(0) {
            Some(bits) => self.asm.cell_field(bits as u32, offset, SCRATCH2),
            None => self.gpr(0).at(offset),
        }
    }

    pub(super) fn load(&mut self, field: Field) {
        let (place, dst) = (self.address(field.offset), self.output());
        match field.width {
            Width::Tagged | Width::Word => self.asm.mov(Qword, dst, place),
            Width::Int32 | Width::BoxedInt32 => self.asm.mov(Dword, dst, place),
            Width::Compact => self.asm.load_compact(dst, place),
        }
    }

    pub(super) fn store(&mut self, field: Field) {
        let place = self.address(field.offset);
        if field.width == Width::Tagged {
            return self.store_word(place, self.input(1));
        }
        let value = self.int_operand(1);
        self.asm.mov(Dword, place, value);
    }

    pub(super) fn element(&mut self, kind: ElementKind) -> Mem {
        let (size, start) = (kind.byte_size() as u8, if kind.is_dense() { offset::BUFFER_DATA } else { 0 });
        if let Some(index) = self.constant(1) {
            return self.address(start + index as i32 * i32::from(size));
        }
        let mut base = self.address(start);
        if base.index.is_some() {
            self.asm.lea(Qword, SCRATCH2, base);
            base = SCRATCH2.at(0);
        }
        base.base.indexed(self.gpr(1), size, base.offset)
    }

    pub(super) fn load_element(&mut self, kind: ElementKind) {
        let (element, dst) = (self.element(kind), self.operand(self.locations[0], SCRATCH));
        match dst {
            Arg::Gpr(dst) if kind.is_dense() => self.asm.mov(Qword, dst, element),
            _ => self.asm.load_typed(kind, dst, element),
        }
    }

    pub(super) fn store_element(&mut self, kind: ElementKind) {
        let element = self.element(kind);
        if kind == ElementKind::Double {
            self.pure_float(2);
        }
        match self.input(2) {
            value if kind.is_dense() => self.store_word(element, value),
            Loc::Xmm(value) => self.asm.store_typed(kind, element, value.into()),
            _ => {
                let value = self.int_operand(2);
                self.asm.store_typed(kind, element, value);
            }
        }
    }

    pub(super) fn char_code(&mut self) {
        let string = self.gpr(0);
        self.asm.cmp(Qword, string.at(offset::STRING_DATA), 0);
        self.asm.detour(Cond::ZERO, |asm| asm.call_helper(Helper::Flatten, &[string.into()]));
        self.asm.load_unit(self.output(), string, self.gpr(1));
    }

    pub(super) fn unit_string(&mut self) {
        let (dst, unit, done) = (self.output(), self.gpr(0), self.asm.label());
        let wide = self.asm.cold(|asm| {
            asm.call_helper(Helper::UnitString, &[unit.into()]);
            asm.mov(Qword, dst, SCRATCH);
            asm.jump(done);
        });
        self.asm.branch_if(Dword, unit, Cond::Above, 255, wide);
        self.asm.mov(Qword, dst, VM.indexed(unit, 8, offset::VM_LATIN1_STRINGS));
        self.asm.bind(done);
    }

    /// The write barrier, given the numbers of the inputs.
    pub(super) fn barrier(&mut self, owner: usize, value: usize) {
        let ty = self.input_node(value).ty;
        if ty.intersects(Type::CELL) {
            self.asm.barrier(self.gpr(owner), (!ty.is(Type::CELL)).then(|| self.gpr(value)));
        }
    }

    pub(super) fn reserve(&mut self, is_array: bool) {
        let (object, index, exit) = (self.gpr(0), self.gpr(1), self.exit(Reason::OutOfBounds));
        let capacity = self.asm.follow(object.at(offset::ELEMENTS), SCRATCH, 0);
        self.asm.cmp(Dword, index, capacity);
        self.asm.detour(Cond::AboveOrEqual, |asm| {
            asm.call_helper(Helper::ReserveElement, &[object.into(), index.into()]);
            asm.branch_if(Dword, SCRATCH, Cond::ZERO, 0, exit);
        });
        if is_array {
            self.asm.extend_length(object, index);
        }
    }

    pub(super) fn widen(&mut self, kind: ElementKind) {
        let (array, exit) = (self.gpr(0), self.exit(Reason::WrongElements));
        if !self.input_node(0).ty.is(Type::CELL) {
            self.asm.jump_unless_cell(array, exit);
        }
        let current = array.at(offset::ELEMENT_KIND);
        self.asm.cmp(Byte, current, kind as i32);
        self.asm.detour(Cond::NotEqual, |asm| {
            asm.jump_if(Cond::Above, exit);
            asm.branch_if(Byte, current, Cond::Below, ElementKind::Int32 as i32, exit);
            let convert =
                |asm: &mut Assembler| asm.call_helper(Helper::WidenElements, &[array.into(), (kind as i32).into()]);
            if kind == ElementKind::Any {
                // Boxed int32s are values as they are.
                asm.unless(Cond::Equal, convert);
                asm.mov(Byte, current, kind as i32);
            } else {
                convert(asm);
            }
        });
    }

    pub(super) fn push(&mut self) {
        let (length, array, value, ty) = (self.output(), self.gpr(0), self.gpr(1), self.input_node(1).ty);
        let exit = self.exit(Reason::OutOfBounds);
        let (store, done, kind) = (self.asm.label(), self.asm.label(), array.at(offset::ELEMENT_KIND));
        let (asm, element) = (&mut self.asm, SCRATCH2.indexed(length, 8, offset::BUFFER_DATA));
        let by_helper = asm.cold(|asm| {
            asm.call_helper(Helper::Push, &[array.into(), value.into()]);
            asm.branch_if(Dword, SCRATCH, Cond::ZERO, 0, exit);
            asm.add(Dword, length, 1);
            asm.jump(done);
        });
        let (stored, retry) = (asm.label(), asm.label());
        let full = asm.cold(|asm| {
            // An empty array has no buffer yet.
            asm.branch_if(Dword, length, Cond::NOT_ZERO, 0, by_helper);
            asm.branch_if(Byte, kind, Cond::Equal, ElementKind::Double as i32, by_helper);
            asm.allocate(length, 8 + FIRST_CAPACITY as usize * 8);
            let header = asm.constant_operand(Header::internal(CellKind::Values, FIRST_CAPACITY).bits(), SCRATCH);
            asm.mov(Qword, length.at(0), header);
            (0..FIRST_CAPACITY as i32).for_each(|index| {
                asm.mov(Qword, length.at(offset::BUFFER_DATA + index * 8), Assembler::oddball(Value::HOLE))
            });
            asm.sub(Qword, length, VM);
            asm.mov(Dword, array.at(offset::ELEMENTS), length);
            asm.barrier(array, None);
            asm.jump(retry);
        });
        let narrow = asm.cold(|asm| {
            asm.cmp(Byte, kind, ElementKind::Int32 as i32);
            asm.unless(Cond::NotEqual, |asm| {
                let is_int = asm.test_int(value);
                asm.jump_if(is_int, store);
                asm.branch_on_predicate(Predicate::Number, value, false, true, by_helper);
                asm.mov(Byte, kind, ElementKind::Any as i32);
                asm.jump(store);
            });
            asm.unbox_number(FLOAT_SCRATCH, value, Some(by_helper));
            asm.move_float(element, FLOAT_SCRATCH);
            asm.jump(stored);
        });
        asm.bind(retry);
        asm.mov(Dword, length, array.at(offset::LENGTH));
        asm.load_compact(SCRATCH2, array.at(offset::ELEMENTS));
        asm.branch_if(Dword, length, Cond::AboveOrEqual, SCRATCH2.at(0), full);
        let (cond, boundary) =
            if ty.is(Type::INT32) { (Cond::Equal, ElementKind::Double) } else { (Cond::NotEqual, ElementKind::Any) };
        asm.branch_if(Byte, kind, cond, boundary as i32, narrow);
        asm.bind(store);
        asm.mov(Qword, element, value);
        asm.bind(stored);
        asm.add(Dword, length, 1);
        asm.box_int(SCRATCH, length);
        asm.mov(Qword, array.at(offset::LENGTH), SCRATCH);
        self.barrier(0, 1);
        self.asm.bind(done);
    }

    pub(super) fn pop(&mut self) {
        let (dst, array, done, undefined) = (self.output(), self.gpr(0), self.asm.label(), self.asm.label());
        let (asm, element) = (&mut self.asm, SCRATCH2.indexed(SCRATCH, 8, offset::BUFFER_DATA));
        let take = |asm: &mut Assembler, kind: ElementKind| {
            asm.mov(Qword, element, kind.hole() as i32);
            asm.test_hole(kind, dst);
            asm.jump_if(Cond::Equal, undefined);
        };
        let double = asm.cold(|asm| {
            take(asm, ElementKind::Double);
            asm.sub(Qword, dst, NUMBER_TAG);
            asm.jump(done);
            asm.bind(undefined);
            asm.mov(Dword, dst, Assembler::oddball(Value::UNDEFINED));
            asm.jump(done);
        });
        asm.mov(Dword, SCRATCH, array.at(offset::LENGTH));
        asm.sub(Dword, SCRATCH, 1);
        asm.jump_if(Cond::Below, undefined);
        asm.box_int(dst, SCRATCH);
        asm.mov(Qword, array.at(offset::LENGTH), dst);
        asm.load_compact(SCRATCH2, array.at(offset::ELEMENTS));
        asm.mov(Qword, dst, element);
        asm.branch_if(Byte, array.at(offset::ELEMENT_KIND), Cond::Equal, ElementKind::Double as i32, double);
        take(asm, ElementKind::Any);
        asm.bind(done);
    }

    pub(super) fn allocate(&mut self, header: u64, bytes: u16, has_elements: bool) {
        let dst = self.output();
        self.asm.allocate(dst, bytes.into());
        let header = self.asm.constant_operand(header, SCRATCH);
        self.asm.mov(Qword, dst.at(0), header);
        for index in 0..self.graph.inputs(self.node).len() {
            let (place, value) = (dst.at(8 + index as i32 * 8), self.input(index));
            if index == 0 && has_elements {
                const _: () = assert!(offset::ELEMENTS == offset::SLOTS + 4);
                self.move_value(Loc::Gpr(SCRATCH), value);
                self.asm.shift_by(Shift::Left, Qword, SCRATCH, 32);
                self.asm.mov(Qword, place, SCRATCH);
            } else if self.graph.has_impure_floats && self.input_node(index).repr == crate::Repr::Float64 {
                self.move_value(Loc::Xmm(FLOAT_SCRATCH), value);
                self.asm.purify(FLOAT_SCRATCH);
                self.asm.move_float(place, FLOAT_SCRATCH);
            } else {
                self.store_word(place, value);
            }
        }
    }
}
