//! The machine instructions that the tiers use, each choosing its form from its operands.

use std::convert::Into;

use iced_x86::Code::{self, *};
use iced_x86::{Instruction, Register};

use crate::Size::{Byte, Dword, Qword, Word};
use crate::{Arg, Assembler, Cond, FLOAT_SCRATCH, Gpr, Mem, RCX, SCRATCH, SCRATCH2, Size, Xmm};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Alu {
    Add,
    Or,
    And,
    Sub,
    Xor,
    Cmp,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Shift {
    Left,
    Arithmetic,
    Logical,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    /// The bitwise ones take registers only.
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Rounding {
    NearestEven,
    Down,
    Up,
    TowardZero,
}

/// By operation and size: to r/m from a register, to a register from r/m, a byte immediate, a full immediate.
#[rustfmt::skip]
const ALU: [[[Code; 4]; 4]; 6] = [
    [[Add_rm8_r8, Add_r8_rm8, Add_rm8_imm8, Add_rm8_imm8], [Add_rm16_r16, Add_r16_rm16, Add_rm16_imm8, Add_rm16_imm16],
     [Add_rm32_r32, Add_r32_rm32, Add_rm32_imm8, Add_rm32_imm32], [Add_rm64_r64, Add_r64_rm64, Add_rm64_imm8, Add_rm64_imm32]],
    [[Or_rm8_r8, Or_r8_rm8, Or_rm8_imm8, Or_rm8_imm8], [Or_rm16_r16, Or_r16_rm16, Or_rm16_imm8, Or_rm16_imm16],
     [Or_rm32_r32, Or_r32_rm32, Or_rm32_imm8, Or_rm32_imm32], [Or_rm64_r64, Or_r64_rm64, Or_rm64_imm8, Or_rm64_imm32]],
    [[And_rm8_r8, And_r8_rm8, And_rm8_imm8, And_rm8_imm8], [And_rm16_r16, And_r16_rm16, And_rm16_imm8, And_rm16_imm16],
     [And_rm32_r32, And_r32_rm32, And_rm32_imm8, And_rm32_imm32], [And_rm64_r64, And_r64_rm64, And_rm64_imm8, And_rm64_imm32]],
    [[Sub_rm8_r8, Sub_r8_rm8, Sub_rm8_imm8, Sub_rm8_imm8], [Sub_rm16_r16, Sub_r16_rm16, Sub_rm16_imm8, Sub_rm16_imm16],
     [Sub_rm32_r32, Sub_r32_rm32, Sub_rm32_imm8, Sub_rm32_imm32], [Sub_rm64_r64, Sub_r64_rm64, Sub_rm64_imm8, Sub_rm64_imm32]],
    [[Xor_rm8_r8, Xor_r8_rm8, Xor_rm8_imm8, Xor_rm8_imm8], [Xor_rm16_r16, Xor_r16_rm16, Xor_rm16_imm8, Xor_rm16_imm16],
     [Xor_rm32_r32, Xor_r32_rm32, Xor_rm32_imm8, Xor_rm32_imm32], [Xor_rm64_r64, Xor_r64_rm64, Xor_rm64_imm8, Xor_rm64_imm32]],
    [[Cmp_rm8_r8, Cmp_r8_rm8, Cmp_rm8_imm8, Cmp_rm8_imm8], [Cmp_rm16_r16, Cmp_r16_rm16, Cmp_rm16_imm8, Cmp_rm16_imm16],
     [Cmp_rm32_r32, Cmp_r32_rm32, Cmp_rm32_imm8, Cmp_rm32_imm32], [Cmp_rm64_r64, Cmp_r64_rm64, Cmp_rm64_imm8, Cmp_rm64_imm32]],
];

#[rustfmt::skip]
const MOV: [[Code; 4]; 4] = [
    [Mov_rm8_r8, Mov_r8_rm8, Mov_rm8_imm8, Mov_rm8_imm8], [Mov_rm16_r16, Mov_r16_rm16, Mov_rm16_imm16, Mov_rm16_imm16],
    [Mov_rm32_r32, Mov_r32_rm32, Mov_rm32_imm32, Mov_rm32_imm32], [Mov_rm64_r64, Mov_r64_rm64, Mov_rm64_imm32, Mov_rm64_imm32],
];

#[rustfmt::skip]
const TEST: [[Code; 4]; 4] = [
    [Test_rm8_r8, INVALID, Test_rm8_imm8, Test_rm8_imm8], [Test_rm16_r16, INVALID, Test_rm16_imm16, Test_rm16_imm16],
    [Test_rm32_r32, INVALID, Test_rm32_imm32, Test_rm32_imm32], [Test_rm64_r64, INVALID, Test_rm64_imm32, Test_rm64_imm32],
];

#[rustfmt::skip]
const SET: [Code; 16] = [
    Seto_rm8, Setno_rm8, Setb_rm8, Setae_rm8, Sete_rm8, Setne_rm8, Setbe_rm8, Seta_rm8,
    Sets_rm8, Setns_rm8, Setp_rm8, Setnp_rm8, Setl_rm8, Setge_rm8, Setle_rm8, Setg_rm8,
];

#[rustfmt::skip]
const MOVE_IF: [Code; 16] = [
    Cmovo_r64_rm64, Cmovno_r64_rm64, Cmovb_r64_rm64, Cmovae_r64_rm64, Cmove_r64_rm64, Cmovne_r64_rm64,
    Cmovbe_r64_rm64, Cmova_r64_rm64, Cmovs_r64_rm64, Cmovns_r64_rm64, Cmovp_r64_rm64, Cmovnp_r64_rm64,
    Cmovl_r64_rm64, Cmovge_r64_rm64, Cmovle_r64_rm64, Cmovg_r64_rm64,
];

/// By operation: with two operands, and with three.
#[rustfmt::skip]
const FLOAT: [[Code; 2]; 9] = [
    [Addsd_xmm_xmmm64, VEX_Vaddsd_xmm_xmm_xmmm64], [Subsd_xmm_xmmm64, VEX_Vsubsd_xmm_xmm_xmmm64],
    [Mulsd_xmm_xmmm64, VEX_Vmulsd_xmm_xmm_xmmm64], [Divsd_xmm_xmmm64, VEX_Vdivsd_xmm_xmm_xmmm64],
    [Minsd_xmm_xmmm64, VEX_Vminsd_xmm_xmm_xmmm64], [Maxsd_xmm_xmmm64, VEX_Vmaxsd_xmm_xmm_xmmm64],
    [Andps_xmm_xmmm128, VEX_Vandps_xmm_xmm_xmmm128], [Orps_xmm_xmmm128, VEX_Vorps_xmm_xmm_xmmm128],
    [Xorps_xmm_xmmm128, VEX_Vxorps_xmm_xmm_xmmm128],
];

impl Assembler {
    #[inline(never)]
    fn two_operands(&mut self, forms: &[Code; 4], size: Size, dst: Arg, src: Arg) {
        match src {
            Arg::Imm(value) => {
                self.emit_with_immediate(forms[2 + usize::from(i8::try_from(value).is_err())], dst, size, value)
            }
            _ => self.emit(forms[usize::from(matches!(src, Arg::Mem(_)))], [(dst, size), (src, size)]),
        }
    }

    #[inline(never)]
    fn op2(&mut self, code: Code, dst: (Arg, Size), src: (Arg, Size)) {
        self.emit(code, [dst, src]);
    }

    #[inline]
    pub fn alu(&mut self, op: Alu, size: Size, dst: impl Into<Arg>, src: impl Into<Arg>) {
        self.two_operands(&ALU[op as usize][size as usize], size, dst.into(), src.into());
    }

    #[inline]
    pub fn add(&mut self, size: Size, dst: impl Into<Arg>, src: impl Into<Arg>) {
        self.alu(Alu::Add, size, dst, src);
    }

    #[inline]
    pub fn sub(&mut self, size: Size, dst: impl Into<Arg>, src: impl Into<Arg>) {
        self.alu(Alu::Sub, size, dst, src);
    }

    #[inline]
    pub fn cmp(&mut self, size: Size, lhs: impl Into<Arg>, rhs: impl Into<Arg>) {
        match (lhs.into(), rhs.into()) {
            (lhs @ Arg::Gpr(_), Arg::Imm(0)) => self.test(size, lhs, lhs),
            (lhs, rhs) => self.alu(Alu::Cmp, size, lhs, rhs),
        }
    }

    /// `rhs` is a register or an immediate.
    #[inline]
    pub fn test(&mut self, size: Size, lhs: impl Into<Arg>, rhs: impl Into<Arg>) {
        self.two_operands(&TEST[size as usize], size, lhs.into(), rhs.into());
    }

    /// Compares, and jumps if `cond` holds.
    #[inline]
    pub fn branch_if(&mut self, size: Size, lhs: impl Into<Arg>, cond: Cond, rhs: impl Into<Arg>, label: crate::Label) {
        self.cmp(size, lhs, rhs);
        self.jump_if(cond, label);
    }

    /// Never changes the flags. A whole register is not moved to itself.
    #[inline]
    pub fn mov(&mut self, size: Size, dst: impl Into<Arg>, src: impl Into<Arg>) {
        match (dst.into(), src.into()) {
            (dst, src) if dst == src && size == Qword => {}
            (dst @ Arg::Gpr(_), Arg::Imm(value)) if size == Dword || (size == Qword && value >= 0) => {
                self.emit_with_immediate(Mov_r32_imm32, dst, Dword, value);
            }
            (dst, src) => self.two_operands(&MOV[size as usize], size, dst, src),
        }
    }

    /// Loads any 64-bit constant.
    #[inline]
    pub fn mov_constant(&mut self, dst: Gpr, value: u64) {
        match (u32::try_from(value), i32::try_from(value as i64)) {
            (Ok(value), _) => self.mov(Dword, dst, value as i32),
            (_, Ok(value)) => self.mov(Qword, dst, value),
            _ => self.encode(Instruction::with2(Mov_r64_imm64, dst.sized(Qword), value)),
        }
    }

    /// A 64-bit constant as an operand: an immediate if it fits, or else in `scratch`.
    #[inline]
    pub fn constant_operand(&mut self, value: u64, scratch: Gpr) -> Arg {
        i32::try_from(value as i64).map(Arg::Imm).unwrap_or_else(|_| {
            self.mov_constant(scratch, value);
            scratch.into()
        })
    }

    /// Loads into the low half of `dst` and clears the high half, extending a narrower `src`.
    pub fn extend(&mut self, size: Size, signed: bool, dst: Gpr, src: impl Into<Arg>) {
        let code = match (size, signed) {
            (Byte, false) => Movzx_r32_rm8,
            (Byte, true) => Movsx_r32_rm8,
            (Word, false) => Movzx_r32_rm16,
            (Word, true) => Movsx_r32_rm16,
            _ => Mov_r32_rm32,
        };
        self.op2(code, (dst.into(), Dword), (src.into(), size));
    }

    /// Sign-extends 32 bits to 64.
    pub fn widen(&mut self, dst: Gpr, src: impl Into<Arg>) {
        self.op2(Movsxd_r64_rm32, (dst.into(), Qword), (src.into(), Dword));
    }

    #[inline]
    pub fn lea(&mut self, size: Size, dst: Gpr, address: Mem) {
        self.op2(if size == Qword { Lea_r64_m } else { Lea_r32_m }, (dst.into(), size), (address.into(), size));
    }

    /// `dst *= src`
    pub fn imul(&mut self, size: Size, dst: Gpr, src: impl Into<Arg>) {
        match src.into() {
            Arg::Imm(factor) => self.imul_immediate(size, dst, dst, factor),
            src => self.op2(if size == Qword { Imul_r64_rm64 } else { Imul_r32_rm32 }, (dst.into(), size), (src, size)),
        }
    }

    pub fn imul_immediate(&mut self, size: Size, dst: Gpr, src: Gpr, factor: i32) {
        let code = if size == Qword { Imul_r64_rm64_imm32 } else { Imul_r32_rm32_imm32 };
        self.encode(Instruction::with3(code, dst.sized(size), src.sized(size), factor));
    }

    /// Divides `eax`, leaving the quotient there and the remainder in `edx`.
    pub fn idiv(&mut self, divisor: Gpr) {
        self.emit(Cdq, []);
        self.emit(Idiv_rm32, [(divisor.into(), Dword)]);
    }

    pub fn neg(&mut self, size: Size, dst: Gpr) {
        self.emit(if size == Qword { Neg_rm64 } else { Neg_rm32 }, [(dst.into(), size)]);
    }

    /// The index of the highest set bit of 32. Sets the zero flag, and leaves `dst` undefined, if there is none.
    pub fn highest_bit(&mut self, dst: Gpr, src: Gpr) {
        self.op2(Bsr_r32_rm32, (dst.into(), Dword), (src.into(), Dword));
    }

    /// Sets bit number `bit` of the 32 in `dst`.
    pub fn set_bit(&mut self, dst: Gpr, bit: Gpr) {
        self.op2(Bts_rm32_r32, (dst.into(), Dword), (bit.into(), Dword));
    }

    /// Copies bit number `bit` of the 32 in `bits` to the carry flag.
    pub fn test_bit(&mut self, bits: Gpr, bit: Gpr) {
        self.op2(Bt_rm32_r32, (bits.into(), Dword), (bit.into(), Dword));
    }

    pub fn shift_by(&mut self, shift: Shift, size: Size, dst: Gpr, count: u8) {
        let codes = [[Shl_rm32_imm8, Shl_rm64_imm8], [Sar_rm32_imm8, Sar_rm64_imm8], [Shr_rm32_imm8, Shr_rm64_imm8]];
        self.emit_with_immediate(codes[shift as usize][usize::from(size == Qword)], dst.into(), size, count.into());
    }

    /// A 32-bit shift by a register. Without BMI2 it uses both scratch registers.
    pub fn shift(&mut self, shift: Shift, dst: Gpr, src: Gpr, count: Gpr) {
        if self.has_bmi2 {
            let code = [VEX_Shlx_r32_rm32_r32, VEX_Sarx_r32_rm32_r32, VEX_Shrx_r32_rm32_r32][shift as usize];
            return self.emit(code, [dst, src, count].map(|gpr| (gpr.into(), Dword)));
        }
        self.mov(Dword, SCRATCH, src);
        self.mov(Qword, SCRATCH2, RCX);
        self.mov(Qword, RCX, count);
        self.op2([Shl_rm32_CL, Sar_rm32_CL, Shr_rm32_CL][shift as usize], (SCRATCH.into(), Dword), (RCX.into(), Byte));
        self.mov(Qword, RCX, SCRATCH2);
        self.mov(Dword, dst, SCRATCH);
    }

    /// Makes `dst` 1 if `cond` holds, and 0 if not.
    pub fn set_if(&mut self, cond: Cond, dst: Gpr) {
        self.emit(SET[cond as usize], [(dst.into(), Byte)]);
        self.extend(Byte, false, dst, dst);
    }

    pub fn move_if(&mut self, cond: Cond, dst: Gpr, src: impl Into<Arg>) {
        self.op2(MOVE_IF[cond as usize], (dst.into(), Qword), (src.into(), Qword));
    }

    pub fn push(&mut self, src: impl Into<Arg>) {
        match src.into() {
            Arg::Imm(value) => self
                .encode(Instruction::with1(if i8::try_from(value).is_ok() { Pushq_imm8 } else { Pushq_imm32 }, value)),
            src @ Arg::Gpr(_) => self.emit(Push_r64, [(src, Qword)]),
            src => self.emit(Push_rm64, [(src, Qword)]),
        }
    }

    pub fn pop(&mut self, dst: Gpr) {
        self.emit(Pop_r64, [(dst.into(), Qword)]);
    }

    /// Calls the address in a register or in memory.
    pub fn call(&mut self, target: impl Into<Arg>) {
        self.emit(Call_rm64, [(target.into(), Qword)]);
    }

    /// Jumps to the address in a register or in memory.
    pub fn jump_to(&mut self, target: impl Into<Arg>) {
        self.emit(Jmp_rm64, [(target.into(), Qword)]);
    }

    /// Jumps to entry number `index` of `targets`, which must be in range. Overwrites `index`, which is not `SCRATCH`.
    pub fn jump_through_table(&mut self, index: Gpr, targets: impl IntoIterator<Item = crate::Label>) {
        let table = self.cold(|asm| targets.into_iter().for_each(|target| asm.distance_to(target)));
        self.load_address(SCRATCH, table);
        self.jump_through_entry(index);
    }

    /// The end of [`Assembler::jump_through_table`], once the table's address is in `SCRATCH`.
    pub fn jump_through_entry(&mut self, index: Gpr) {
        self.lea(Qword, SCRATCH, SCRATCH.indexed(index, 4, 4));
        self.widen(index, SCRATCH.at(-4));
        self.add(Qword, SCRATCH, index);
        self.jump_to(SCRATCH);
    }

    pub fn ret(&mut self) {
        self.emit(Retnq, []);
    }

    /// Stops the process. For places that cannot be reached.
    pub fn trap(&mut self) {
        self.emit(Ud2, []);
    }

    /// Moves the 64 bits of a double between registers of either kind and memory.
    #[inline]
    pub fn move_float(&mut self, dst: impl Into<Arg>, src: impl Into<Arg>) {
        let (dst, src) = (dst.into(), src.into());
        let code = match (dst, src) {
            _ if dst == src => return,
            (Arg::Xmm(_), Arg::Xmm(_)) => [Movaps_xmm_xmmm128, VEX_Vmovaps_xmm_xmmm128],
            (Arg::Xmm(_), Arg::Mem(_) | Arg::Data(_)) => [Movsd_xmm_xmmm64, VEX_Vmovsd_xmm_m64],
            (Arg::Mem(_), _) => [Movsd_xmmm64_xmm, VEX_Vmovsd_m64_xmm],
            (Arg::Xmm(_), _) => [Movq_xmm_rm64, VEX_Vmovq_xmm_rm64],
            _ => [Movq_rm64_xmm, VEX_Vmovq_rm64_xmm],
        };
        self.op2(self.for_processor(code), (dst, Qword), (src, Qword));
    }

    /// Picks the SSE or the AVX form. Mixing them is slow while vectors are in use.
    fn for_processor(&self, codes: [Code; 2]) -> Code {
        codes[usize::from(self.has_avx)]
    }

    /// Uses `SCRATCH`.
    pub fn float_constant(&mut self, dst: Xmm, bits: u64) {
        if bits == 0 {
            return self.float(FloatOp::Xor, dst, dst, dst);
        }
        self.mov_constant(SCRATCH, bits);
        self.move_float(dst, SCRATCH);
    }

    /// `dst = lhs op rhs`. Without AVX it may use `FLOAT_SCRATCH`, which `lhs` must then not be.
    pub fn float(&mut self, op: FloatOp, dst: Xmm, lhs: Xmm, rhs: impl Into<Arg>) {
        let mut rhs = rhs.into();
        if self.has_avx {
            return self.emit(FLOAT[op as usize][1], [(dst.into(), Qword), (lhs.into(), Qword), (rhs, Qword)]);
        }
        if rhs == dst.into() && lhs != dst {
            self.move_float(FLOAT_SCRATCH, rhs);
            rhs = FLOAT_SCRATCH.into();
        }
        self.move_float(dst, lhs);
        self.op2(FLOAT[op as usize][0], (dst.into(), Qword), (rhs, Qword));
    }

    /// Sets the flags as an unsigned comparison would, and all of zero, parity and carry for NaN.
    pub fn compare_floats(&mut self, lhs: Xmm, rhs: impl Into<Arg>) {
        self.op2(
            self.for_processor([Ucomisd_xmm_xmmm64, VEX_Vucomisd_xmm_xmmm64]),
            (lhs.into(), Qword),
            (rhs.into(), Qword),
        );
    }

    /// These instructions keep the upper half of their destination, and so would wait for whatever last wrote it.
    fn break_dependency(&mut self, dst: Xmm, src: Arg) {
        if src != dst.into() {
            self.float(FloatOp::Xor, dst, dst, dst);
        }
    }

    fn merging(&mut self, [sse, avx]: [Code; 2], dst: Xmm, src: (Arg, Size)) {
        self.break_dependency(dst, src.0);
        let dst = (dst.into(), Qword);
        if self.has_avx { self.emit(avx, [dst, dst, src]) } else { self.op2(sse, dst, src) }
    }

    pub fn sqrt(&mut self, dst: Xmm, src: Xmm) {
        self.merging([Sqrtsd_xmm_xmmm64, VEX_Vsqrtsd_xmm_xmm_xmmm64], dst, (src.into(), Qword));
    }

    pub fn round(&mut self, rounding: Rounding, dst: Xmm, src: Xmm) {
        let (to, from) = (Register::from(dst), Register::from(src));
        if self.has_avx {
            return self.encode(Instruction::with4(
                VEX_Vroundsd_xmm_xmm_xmmm64_imm8,
                to,
                from,
                from,
                rounding.immediate(),
            ));
        }
        self.break_dependency(dst, src.into());
        self.encode(Instruction::with3(Roundsd_xmm_xmmm64_imm8, to, from, rounding.immediate()));
    }

    /// Converts a signed integer of 32 or 64 bits.
    pub fn int_to_float(&mut self, size: Size, dst: Xmm, src: impl Into<Arg>) {
        let codes = match size {
            Qword => [Cvtsi2sd_xmm_rm64, VEX_Vcvtsi2sd_xmm_xmm_rm64],
            _ => [Cvtsi2sd_xmm_rm32, VEX_Vcvtsi2sd_xmm_xmm_rm32],
        };
        self.merging(codes, dst, (src.into(), size));
    }

    /// Rounds toward zero. What does not fit gives the most negative integer.
    pub fn float_to_int(&mut self, size: Size, dst: Gpr, src: Xmm) {
        let codes = match size {
            Qword => [Cvttsd2si_r64_xmmm64, VEX_Vcvttsd2si_r64_xmmm64],
            _ => [Cvttsd2si_r32_xmmm64, VEX_Vcvttsd2si_r32_xmmm64],
        };
        self.op2(self.for_processor(codes), (dst.into(), size), (src.into(), Qword));
    }

    /// Converts a 32-bit float in a register or in memory.
    pub fn single_to_double(&mut self, dst: Xmm, src: impl Into<Arg>) {
        self.merging([Cvtss2sd_xmm_xmmm32, VEX_Vcvtss2sd_xmm_xmm_xmmm32], dst, (src.into(), Qword));
    }

    pub fn double_to_single(&mut self, dst: Xmm, src: Xmm) {
        self.merging([Cvtsd2ss_xmm_xmmm64, VEX_Vcvtsd2ss_xmm_xmm_xmmm64], dst, (src.into(), Qword));
    }

    pub fn store_single(&mut self, dst: Mem, src: Xmm) {
        self.op2(self.for_processor([Movss_xmmm32_xmm, VEX_Vmovss_m32_xmm]), (dst.into(), Qword), (src.into(), Qword));
    }
}

impl Rounding {
    pub(crate) const fn immediate(self) -> i32 {
        const NO_EXCEPTION: i32 = 8;
        self as i32 | NO_EXCEPTION
    }
}
