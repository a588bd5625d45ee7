//! AVX2 instructions. An [`Xmm`] here names the whole 256-bit register, unless a method says otherwise.

use iced_x86::Code::{self, *};
use iced_x86::{Instruction, MemoryOperand, Register};

use crate::{Arg, Assembler, FLOAT_SCRATCH, Gpr, Mem, Rounding, SCRATCH, Size, Xmm};

/// Whether this processor can run them.
pub fn has_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

macro_rules! lanewise {
    ($($(#[$doc:meta])* $name:ident $code:ident $($predicate:literal)?,)*) => {
        /// An operation on each pair of lanes: eight int32s, or four doubles or int64s. A comparison gives all ones or zero.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Lanewise { $($(#[$doc])* $name,)* }

        impl Lanewise {
            fn encoding(self) -> (Code, Option<i32>) {
                match self { $(Lanewise::$name => ($code, None$(.or(Some($predicate)))?),)* }
            }
        }
    };
}

lanewise! {
    And VEX_Vpand_ymm_ymm_ymmm256,
    /// `!lhs & rhs`
    AndNot VEX_Vpandn_ymm_ymm_ymmm256,
    Or VEX_Vpor_ymm_ymm_ymmm256,
    Xor VEX_Vpxor_ymm_ymm_ymmm256,
    IntAdd VEX_Vpaddd_ymm_ymm_ymmm256,
    IntSub VEX_Vpsubd_ymm_ymm_ymmm256,
    IntMul VEX_Vpmulld_ymm_ymm_ymmm256,
    /// The count of a shift must be below 32.
    Shl VEX_Vpsllvd_ymm_ymm_ymmm256,
    Sar VEX_Vpsravd_ymm_ymm_ymmm256,
    Shr VEX_Vpsrlvd_ymm_ymm_ymmm256,
    IntMin VEX_Vpminsd_ymm_ymm_ymmm256,
    IntMax VEX_Vpmaxsd_ymm_ymm_ymmm256,
    /// `lhs` with the sign of `rhs`, so the magnitude if they are the same.
    IntSign VEX_Vpsignd_ymm_ymm_ymmm256,
    IntEqual VEX_Vpcmpeqd_ymm_ymm_ymmm256,
    IntGreater VEX_Vpcmpgtd_ymm_ymm_ymmm256,
    LongAdd VEX_Vpaddq_ymm_ymm_ymmm256,
    LongSub VEX_Vpsubq_ymm_ymm_ymmm256,
    LongEqual VEX_Vpcmpeqq_ymm_ymm_ymmm256,
    FloatAdd VEX_Vaddpd_ymm_ymm_ymmm256,
    FloatSub VEX_Vsubpd_ymm_ymm_ymmm256,
    FloatMul VEX_Vmulpd_ymm_ymm_ymmm256,
    FloatDiv VEX_Vdivpd_ymm_ymm_ymmm256,
    /// These two give `rhs` if either is NaN or both are zeros.
    FloatMin VEX_Vminpd_ymm_ymm_ymmm256,
    FloatMax VEX_Vmaxpd_ymm_ymm_ymmm256,
    FloatEqual VEX_Vcmppd_ymm_ymm_ymmm256_imm8 0,
    FloatLess VEX_Vcmppd_ymm_ymm_ymmm256_imm8 1,
    FloatLessOrEqual VEX_Vcmppd_ymm_ymm_ymmm256_imm8 2,
    FloatUnordered VEX_Vcmppd_ymm_ymm_ymmm256_imm8 3,
}

/// How the lanes of a vector lie in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Packing {
    /// As in the register.
    Whole,
    /// Four doubles as 32-bit floats.
    Singles,
    /// Eight int32s as bytes or 16-bit words, signed if the flag is set. To be stored, each must fit as unsigned.
    Narrow(Size, bool),
}

fn ymm(register: Xmm) -> Register {
    Register::YMM0 + u32::from(register.0)
}

fn xmm(register: Xmm) -> Register {
    register.into()
}

impl Assembler {
    pub fn lanewise(&mut self, op: Lanewise, dst: Xmm, lhs: Xmm, rhs: Xmm) {
        self.encode(match op.encoding() {
            (code, Some(predicate)) => Instruction::with4(code, ymm(dst), ymm(lhs), ymm(rhs), predicate),
            (code, None) => Instruction::with3(code, ymm(dst), ymm(lhs), ymm(rhs)),
        });
    }

    /// Uses `FLOAT_SCRATCH` between two places in memory.
    pub fn move_vector(&mut self, dst: Arg, src: Arg) {
        match (dst, src) {
            (Arg::Xmm(dst), Arg::Xmm(src)) => {
                self.encode(Instruction::with2(VEX_Vmovaps_ymm_ymmm256, ymm(dst), ymm(src)))
            }
            (Arg::Xmm(dst), Arg::Mem(src)) => self.load_vector(Packing::Whole, dst, src),
            (Arg::Mem(dst), Arg::Xmm(src)) => self.store_vector(Packing::Whole, dst, src),
            _ => [(FLOAT_SCRATCH.into(), src), (dst, FLOAT_SCRATCH.into())]
                .into_iter()
                .for_each(|(dst, src)| self.move_vector(dst, src)),
        }
    }

    pub fn load_vector(&mut self, packing: Packing, dst: Xmm, src: Mem) {
        let code = match packing {
            Packing::Whole => VEX_Vmovups_ymm_ymmm256,
            Packing::Singles => VEX_Vcvtps2pd_ymm_xmmm128,
            Packing::Narrow(Size::Byte, signed) => {
                [VEX_Vpmovzxbd_ymm_xmmm64, VEX_Vpmovsxbd_ymm_xmmm64][usize::from(signed)]
            }
            Packing::Narrow(_, signed) => [VEX_Vpmovzxwd_ymm_xmmm128, VEX_Vpmovsxwd_ymm_xmmm128][usize::from(signed)],
        };
        self.encode(Instruction::with2(code, ymm(dst), MemoryOperand::from(src)));
    }

    /// Uses `FLOAT_SCRATCH`, unless the vector is stored whole.
    pub fn store_vector(&mut self, packing: Packing, dst: Mem, src: Xmm) {
        let (dst, packed) = (MemoryOperand::from(dst), xmm(FLOAT_SCRATCH));
        match packing {
            Packing::Whole => return self.encode(Instruction::with2(VEX_Vmovups_ymmm256_ymm, dst, ymm(src))),
            Packing::Singles => self.encode(Instruction::with2(VEX_Vcvtpd2ps_xmm_ymmm256, packed, ymm(src))),
            Packing::Narrow(..) => {
                self.half(FLOAT_SCRATCH, src, true);
                self.encode(Instruction::with3(VEX_Vpackusdw_xmm_xmm_xmmm128, packed, xmm(src), packed));
            }
        }
        if let Packing::Narrow(Size::Byte, _) = packing {
            self.encode(Instruction::with3(VEX_Vpackuswb_xmm_xmm_xmmm128, packed, packed, packed));
            return self.encode(Instruction::with2(VEX_Vmovq_xmmm64_xmm, dst, packed));
        }
        self.encode(Instruction::with2(VEX_Vmovups_xmmm128_xmm, dst, packed));
    }

    /// A register whose lower half is one of `src`'s: `spare` for the upper one.
    fn half(&mut self, spare: Xmm, src: Xmm, is_upper: bool) -> Register {
        if is_upper {
            self.encode(Instruction::with3(VEX_Vextracti128_xmmm128_ymm_imm8, xmm(spare), ymm(src), 1));
        }
        xmm(if is_upper { spare } else { src })
    }

    /// Copies an int32 from a general register, or a double from a floating-point one, to every lane.
    pub fn splat(&mut self, dst: Xmm, src: Arg) {
        let (code, src) = match src {
            Arg::Xmm(src) => (VEX_Vbroadcastsd_ymm_xmm, src),
            _ => {
                self.move_float(dst, src);
                (VEX_Vpbroadcastd_ymm_xmmm32, dst)
            }
        };
        self.encode(Instruction::with2(code, ymm(dst), xmm(src)));
    }

    /// The int32s 0 to 7. Uses `SCRATCH`.
    pub fn lane_numbers(&mut self, dst: Xmm) {
        self.float_constant(dst, u64::from_le_bytes([0, 1, 2, 3, 4, 5, 6, 7]));
        self.encode(Instruction::with2(VEX_Vpmovzxbd_ymm_xmmm64, ymm(dst), xmm(dst)));
    }

    /// Four of eight int32s as doubles or, without `to_floats`, as int64s.
    pub fn widen_lanes(&mut self, dst: Xmm, src: Xmm, is_upper: bool, to_floats: bool) {
        let half = self.half(dst, src, is_upper);
        self.encode(Instruction::with2(
            if to_floats { VEX_Vcvtdq2pd_ymm_xmmm128 } else { VEX_Vpmovsxdq_ymm_xmmm128 },
            ymm(dst),
            half,
        ));
    }

    /// Eight doubles rounded toward zero. What is no int32 then gives the most negative one. Uses `FLOAT_SCRATCH`.
    pub fn truncate_lanes(&mut self, dst: Xmm, [lower, upper]: [Xmm; 2]) {
        self.encode(Instruction::with2(VEX_Vcvttpd2dq_xmm_ymmm256, xmm(FLOAT_SCRATCH), ymm(upper)));
        self.encode(Instruction::with2(VEX_Vcvttpd2dq_xmm_ymmm256, xmm(dst), ymm(lower)));
        self.encode(Instruction::with4(
            VEX_Vinserti128_ymm_ymm_xmmm128_imm8,
            ymm(dst),
            ymm(dst),
            xmm(FLOAT_SCRATCH),
            1,
        ));
    }

    /// The low halves of eight 64-bit lanes.
    pub fn narrow_lanes(&mut self, dst: Xmm, [lower, upper]: [Xmm; 2]) {
        self.encode(Instruction::with4(
            VEX_Vshufps_ymm_ymm_ymmm256_imm8,
            ymm(dst),
            ymm(lower),
            ymm(upper),
            0b10_00_10_00,
        ));
        self.encode(Instruction::with3(VEX_Vpermq_ymm_ymmm256_imm8, ymm(dst), ymm(dst), 0b11_01_10_00));
    }

    /// `yes` in the lanes where the mask has ones, and `no` in the others.
    pub fn select_lanes(&mut self, dst: Xmm, [mask, yes, no]: [Xmm; 3]) {
        self.encode(Instruction::with4(VEX_Vblendvps_ymm_ymm_ymmm256_ymm, ymm(dst), ymm(no), ymm(yes), ymm(mask)));
    }

    pub fn sqrt_lanes(&mut self, dst: Xmm, src: Xmm) {
        self.encode(Instruction::with2(VEX_Vsqrtpd_ymm_ymmm256, ymm(dst), ymm(src)));
    }

    pub fn round_lanes(&mut self, rounding: Rounding, dst: Xmm, src: Xmm) {
        self.encode(Instruction::with3(VEX_Vroundpd_ymm_ymmm256_imm8, ymm(dst), ymm(src), rounding.immediate()));
    }

    /// Rounds each double to a 32-bit float's precision.
    pub fn lanes_to_singles(&mut self, dst: Xmm, src: Xmm) {
        self.encode(Instruction::with2(VEX_Vcvtpd2ps_xmm_ymmm256, xmm(dst), ymm(src)));
        self.encode(Instruction::with2(VEX_Vcvtps2pd_ymm_xmmm128, ymm(dst), xmm(dst)));
    }

    /// One lane of this size, 32 or 64 bits, in a general register. Uses `FLOAT_SCRATCH`.
    pub fn extract_lane(&mut self, size: Size, dst: Gpr, src: Xmm, lane: u8) {
        let (code, per_half) =
            if size == Size::Qword { (VEX_Vpextrq_rm64_xmm_imm8, 2) } else { (VEX_Vpextrd_rm32_xmm_imm8, 4) };
        let half = self.half(FLOAT_SCRATCH, src, lane >= per_half);
        self.encode(Instruction::with3(code, dst.sized(size), half, i32::from(lane % per_half)));
    }

    /// The sum of four int64s, as a double. Uses every scratch register.
    pub fn sum_lanes(&mut self, dst: Xmm, src: Xmm) {
        self.extract_lane(Size::Qword, SCRATCH, src, 0);
        for lane in 1..4 {
            self.extract_lane(Size::Qword, crate::SCRATCH2, src, lane);
            self.add(Size::Qword, SCRATCH, crate::SCRATCH2);
        }
        self.int_to_float(Size::Qword, dst, SCRATCH);
    }

    /// Sets the zero flag if every bit is clear.
    pub fn test_lanes(&mut self, src: Xmm) {
        self.encode(Instruction::with2(VEX_Vptest_ymm_ymmm256, ymm(src), ymm(src)));
    }

    /// Clears every upper half. Code that knows no AVX is slow until that is done.
    pub fn end_vectors(&mut self) {
        self.emit(VEX_Vzeroupper, []);
    }
}
