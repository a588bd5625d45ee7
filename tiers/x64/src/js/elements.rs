//! Loads and stores of elements whose kind is known.

use gearbox_vm::abi::offset;
use gearbox_vm::heap::CellFlags;
use gearbox_vm::{DOUBLE_HOLE, ElementKind, Value};

use crate::Size::{self, Byte, Dword, Qword, Word};
use crate::{Arg, Assembler, Cond, FLOAT_SCRATCH, Gpr, Label, Mem, SCRATCH, SCRATCH2, Xmm};

impl Assembler {
    /// Whether machine code accesses typed arrays of this kind itself.
    pub const fn handles_typed(kind: ElementKind) -> bool {
        kind.is_typed_array() && (kind as u8) < ElementKind::Float16Array as u8
    }

    /// Loads from a typed array: a double for the float kinds, and otherwise 32 bits.
    pub fn load_typed(&mut self, kind: ElementKind, dst: Arg, element: Mem) {
        match (kind, dst) {
            (ElementKind::Float32Array, Arg::Xmm(dst)) => self.single_to_double(dst, element),
            (_, Arg::Gpr(dst)) => {
                let signed = matches!(kind, ElementKind::Int8Array | ElementKind::Int16Array);
                self.extend(Size::of_bytes(kind.byte_size()), signed, dst, element);
            }
            _ => self.move_float(dst, element),
        }
    }

    /// Stores a double into a float kind, or an int32 into any other. A clamped array's value must be in range.
    pub fn store_typed(&mut self, kind: ElementKind, element: Mem, value: Arg) {
        match (kind.byte_size(), value) {
            (4, Arg::Xmm(value)) => {
                self.double_to_single(FLOAT_SCRATCH, value);
                self.store_single(element, FLOAT_SCRATCH);
            }
            (_, Arg::Xmm(_)) => self.move_float(element, value),
            (1, Arg::Imm(value)) => self.mov(Byte, element, i32::from(value as i8)),
            (2, Arg::Imm(value)) => self.mov(Word, element, i32::from(value as i16)),
            (bytes, _) => self.mov(Size::of_bytes(bytes), element, value),
        }
    }

    /// Clamps an int32 to a byte's range.
    pub fn clamp_int(&mut self, dst: Gpr, src: Gpr) {
        self.mov(Dword, dst, src);
        self.cmp(Dword, dst, 255);
        self.unless(Cond::BelowOrEqual, |asm| {
            asm.set_if(Cond::Greater, dst);
            asm.imul(Dword, dst, 255);
        });
    }

    /// Sets the flags to "equal" if a dense element is a hole.
    pub fn test_hole(&mut self, kind: ElementKind, element: impl Into<Arg>) {
        const _: () = assert!(DOUBLE_HOLE as i64 == -1);
        self.cmp(Qword, element, kind.hole() as i32);
    }

    /// Reads the code unit at `index`, which is in bounds, of a string that is not a rope. Uses `SCRATCH`.
    pub fn load_unit(&mut self, dst: Gpr, string: Gpr, index: Gpr) {
        let done = self.label();
        let wide = self.cold(|asm| {
            asm.extend(Word, false, dst, SCRATCH.indexed(index, 2, 0));
            asm.jump(done);
        });
        self.mov(Qword, SCRATCH, string.at(offset::STRING_DATA));
        self.test(Byte, string.at(offset::FLAGS), i32::from(CellFlags::WIDE.bits()));
        self.jump_if(Cond::NOT_ZERO, wide);
        self.extend(Byte, false, dst, SCRATCH.indexed(index, 1, 0));
        self.bind(done);
    }

    /// Finds the element at `index` of a dense or typed `object`, or jumps to `slow` if it is past the storage.
    fn locate_element(&mut self, kind: ElementKind, object: Gpr, index: Gpr, slow: Label) -> Mem {
        if kind.is_dense() {
            self.load_compact(SCRATCH2, object.at(offset::ELEMENTS));
            self.branch_if(Dword, index, Cond::AboveOrEqual, SCRATCH2.at(0), slow);
            return SCRATCH2.indexed(index, 8, offset::BUFFER_DATA);
        }
        self.branch_if(Dword, index, Cond::AboveOrEqual, object.at(offset::LENGTH), slow);
        self.mov(Qword, SCRATCH2, object.at(offset::TYPED_DATA));
        SCRATCH2.indexed(index, kind.byte_size() as u8, 0)
    }

    /// Loads and boxes an element of an `object` of this kind, or jumps to `slow`. `dst` may be `index`.
    pub fn load_boxed_element(&mut self, kind: ElementKind, dst: Gpr, object: Gpr, index: Gpr, slow: Label) {
        if kind == ElementKind::String {
            self.branch_if(Dword, index, Cond::AboveOrEqual, object.at(offset::LENGTH), slow);
            self.branch_if(Qword, object.at(offset::STRING_DATA), Cond::ZERO, 0, slow);
            self.load_unit(dst, object, index);
            self.branch_if(Dword, dst, Cond::Above, 255, slow);
            return self.mov(Qword, dst, crate::VM.indexed(dst, 8, offset::VM_LATIN1_STRINGS));
        }
        let element = self.locate_element(kind, object, index, slow);
        if kind.is_dense() {
            self.mov(Qword, dst, element);
            self.test_hole(kind, dst);
            self.jump_if(Cond::Equal, slow);
            if kind == ElementKind::Double {
                self.sub(Qword, dst, crate::NUMBER_TAG);
            }
        } else if kind >= ElementKind::Float32Array {
            self.load_typed(kind, FLOAT_SCRATCH.into(), element);
            self.purify(FLOAT_SCRATCH);
            self.box_double(dst, FLOAT_SCRATCH);
        } else {
            self.load_typed(kind, dst.into(), element);
            if kind == ElementKind::Uint32Array {
                self.branch_if(Dword, dst, Cond::Sign, 0, slow);
            }
            self.box_int(dst, dst);
        }
    }

    /// Stores a boxed `value` into an `object` of this kind, or jumps to `slow`. Overwrites `temporary`.
    /// `fills_hole` emits what must happen before a hole is overwritten; it may jump to `slow` too.
    pub fn store_boxed_element(
        &mut self,
        kind: ElementKind,
        [object, index, value, temporary]: [Gpr; 4],
        slow: Label,
        fills_hole: impl FnOnce(&mut Assembler),
    ) {
        const FLOAT: Xmm = crate::FLOAT_SCRATCH2;
        let stored: Arg = match kind {
            ElementKind::Any | ElementKind::Object => value.into(),
            ElementKind::Int32 => {
                self.jump_unless_int(value, slow);
                value.into()
            }
            ElementKind::Double | ElementKind::Float32Array | ElementKind::Float64Array => {
                self.unbox_number(FLOAT, value, Some(slow));
                FLOAT.into()
            }
            ElementKind::Uint8ClampedArray => {
                self.jump_unless_int(value, slow);
                self.clamp_int(temporary, value);
                temporary.into()
            }
            _ => {
                self.truncate_number(temporary, value, Some(slow));
                temporary.into()
            }
        };
        let element = self.locate_element(kind, object, index, slow);
        if !kind.is_dense() {
            return self.store_typed(kind, element, stored);
        }
        self.test_hole(kind, element);
        self.detour(Cond::Equal, |asm| {
            asm.branch_if(Byte, crate::vm_field(offset::VM_HOLES_ARE_WRITABLE), Cond::ZERO, 0, slow);
            fills_hole(asm);
            if kind.is_dense_array() {
                asm.extend_length(object, index);
            }
        });
        match kind {
            ElementKind::Double => self.move_float(element, stored),
            _ => self.mov(Qword, element, stored),
        }
        if kind >= ElementKind::Any {
            self.barrier(object, Some(value));
        }
    }

    /// Makes a dense array's length cover `index`. Uses `SCRATCH`.
    pub fn extend_length(&mut self, array: Gpr, index: Gpr) {
        self.cmp(Dword, index, array.at(offset::LENGTH));
        self.unless(Cond::Below, |asm| {
            // The whole word is written, so that a later load of it is forwarded from this store.
            asm.lea(Qword, SCRATCH, crate::NUMBER_TAG.indexed(index, 1, 1));
            asm.mov(Qword, array.at(offset::LENGTH), SCRATCH);
        });
    }

    /// An oddball as an immediate.
    pub const fn oddball(value: Value) -> i32 {
        value.bits() as i32
    }
}
