//! The assembler's core: drives iced-x86's encoder, resolves labels, and keeps rarely run code out of line.

use gearbox_vm::FrameFlags;
use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand, OpKind, Register};

use crate::{Arg, Cond, Gpr, Size};

/// Hot code, cold code, and the slow paths of each.
const SECTIONS: usize = 4;

/// A place in the code, which may be jumped to before it is bound.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Label(u32);

/// An offset within one section.
#[derive(Clone, Copy)]
struct Position {
    section: u8,
    offset: u32,
}

/// A distance to fill in, which ends at `end`.
#[derive(Clone, Copy)]
struct Fixup {
    end: Position,
    bytes: u8,
    label: Label,
}

/// A stand-in for a constant that is patched in after the code has been copied. The number tells holes apart.
///
/// It is an improbable value, so it passes through every macro as a displacement or an immediate would, and small
/// amounts may be added to it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Hole(pub u8);

impl Hole {
    const MARK: u32 = 0x6B00_0000;

    pub const fn value(self) -> i32 {
        (Hole::MARK | (self.0 as u32) << 16 | 0x8000) as i32
    }

    /// For a 64-bit immediate.
    pub const fn wide_value(self) -> u64 {
        1 << 63 | self.value() as u64
    }

    fn decode(value: u32) -> Option<(Hole, i32)> {
        (value >> 24 == Hole::MARK >> 24).then_some((Hole((value >> 16) as u8), (value & 0xFFFF) as i32 - 0x8000))
    }
}

/// What belongs at a [`Site`].
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// The hole's value plus this much, in 32 bits.
    Hole(Hole, i32),
    WideHole(Hole),
    /// The distance to an offset in the hot part or, if the flag is set, the cold part.
    Part(bool, u32),
    /// The distance to a label that was never bound.
    Outside(Label),
}

/// Bytes that must be patched after copying.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub is_cold: bool,
    pub offset: u32,
    pub target: Target,
}

/// Code in two parts that can be copied to any two places.
pub struct Relocatable {
    pub hot: Vec<u8>,
    pub cold: Vec<u8>,
    pub sites: Vec<Site>,
}

pub struct Assembler {
    /// Holds the bytes of the current section.
    encoder: Encoder,
    sections: [Vec<u8>; SECTIONS],
    here: Position,
    labels: Vec<Option<Position>>,
    fixups: Vec<Fixup>,
    /// `None` unless this is a template.
    holes: Option<Vec<(Position, Target)>>,
    /// What every frame that the code pushes says about its caller.
    pub(crate) call_flags: FrameFlags,
    pub(crate) has_avx: bool,
    pub(crate) has_bmi2: bool,
}

impl Default for Assembler {
    fn default() -> Assembler {
        Assembler::with_capacity(256)
    }
}

#[rustfmt::skip]
const JUMPS: [[Code; 2]; 16] = {
    use Code::*;
    [
        [Jo_rel8_64, Jo_rel32_64], [Jno_rel8_64, Jno_rel32_64], [Jb_rel8_64, Jb_rel32_64], [Jae_rel8_64, Jae_rel32_64],
        [Je_rel8_64, Je_rel32_64], [Jne_rel8_64, Jne_rel32_64], [Jbe_rel8_64, Jbe_rel32_64], [Ja_rel8_64, Ja_rel32_64],
        [Js_rel8_64, Js_rel32_64], [Jns_rel8_64, Jns_rel32_64], [Jp_rel8_64, Jp_rel32_64], [Jnp_rel8_64, Jnp_rel32_64],
        [Jl_rel8_64, Jl_rel32_64], [Jge_rel8_64, Jge_rel32_64], [Jle_rel8_64, Jle_rel32_64], [Jg_rel8_64, Jg_rel32_64],
    ]
};

impl Assembler {
    /// An assembler for about this many bytes.
    pub fn with_capacity(bytes: usize) -> Assembler {
        #[cfg(target_arch = "x86_64")]
        let (has_avx, has_bmi2) = (is_x86_feature_detected!("avx"), is_x86_feature_detected!("bmi2"));
        #[cfg(not(target_arch = "x86_64"))]
        let (has_avx, has_bmi2) = (false, false);
        Assembler {
            encoder: Encoder::try_with_capacity(64, bytes).expect("64 is a valid bitness"),
            sections: Default::default(),
            here: Position { section: 0, offset: 0 },
            labels: Vec::with_capacity(bytes / 16),
            fixups: Vec::with_capacity(bytes / 16),
            holes: None,
            call_flags: FrameFlags::empty(),
            has_avx,
            has_bmi2,
        }
    }

    /// An assembler whose code may have [`Hole`]s, for [`Assembler::into_relocatable`].
    pub fn for_template() -> Assembler {
        Assembler { holes: Some(Vec::new()), ..Assembler::default() }
    }

    /// Encodes any instruction that has no relative operand.
    #[inline]
    pub fn encode(&mut self, instruction: Result<Instruction, IcedError>) {
        let instruction = instruction.expect("the operands fit the instruction");
        let start = self.here;
        self.here.offset += self.encoder.encode(&instruction, 0).expect("the instruction is valid") as u32;
        if self.holes.is_some() {
            self.find_holes(&instruction, start);
        }
    }

    #[cold]
    fn find_holes(&mut self, instruction: &Instruction, start: Position) {
        let constants = self.encoder.get_constant_offsets();
        let immediate = (0..instruction.op_count()).find_map(|operand| instruction.try_immediate(operand).ok());
        let found = [
            (constants.displacement_offset(), constants.displacement_size(), instruction.memory_displacement32()),
            (constants.immediate_offset(), constants.immediate_size(), immediate.unwrap_or(0) as u32),
        ];
        for (offset, size, value) in found.into_iter().filter(|&(_, size, _)| size >= 4) {
            let target = Hole::decode(value)
                .map(|(hole, addend)| if size == 8 { Target::WideHole(hole) } else { Target::Hole(hole, addend) });
            let position = Position { offset: start.offset + offset as u32, ..start };
            self.holes.get_or_insert_default().extend(target.map(|target| (position, target)));
        }
    }

    /// Encodes `code` with operands, each general register at the size given beside it.
    #[inline(always)]
    pub fn emit<const N: usize>(&mut self, code: Code, operands: [(Arg, Size); N]) {
        let mut instruction = Instruction::new();
        instruction.set_code(code);
        for (index, (operand, size)) in (0..).zip(operands) {
            match operand {
                Arg::Gpr(gpr) => instruction.set_op_register(index, gpr.sized(size)),
                Arg::Xmm(xmm) => instruction.set_op_register(index, xmm.into()),
                Arg::Mem(mem) => {
                    let mem = MemoryOperand::from(mem);
                    instruction.set_op_kind(index, OpKind::Memory);
                    instruction.set_memory_base(mem.base);
                    instruction.set_memory_index(mem.index);
                    instruction.set_memory_index_scale(mem.scale);
                    instruction.set_memory_displ_size(mem.displ_size);
                    instruction.set_memory_displacement64(mem.displacement as u64);
                }
                Arg::Data(_) => {
                    instruction.set_op_kind(index, OpKind::Memory);
                    instruction.set_memory_base(Register::RIP);
                    instruction.set_memory_displ_size(4);
                }
                Arg::Imm(_) => unreachable!("immediates go through emit_with_immediate"),
            }
        }
        self.encode(Ok(instruction));
        if let Some(&(Arg::Data(label), _)) = operands.last() {
            self.fixups.push(Fixup { end: self.here, bytes: 4, label });
        }
    }

    /// Encodes `code` with one operand and an immediate.
    #[inline]
    pub fn emit_with_immediate(&mut self, code: Code, operand: Arg, size: Size, immediate: i32) {
        self.encode(match operand {
            Arg::Gpr(gpr) => Instruction::with2(code, gpr.sized(size), immediate),
            Arg::Mem(mem) => Instruction::with2(code, MemoryOperand::from(mem), immediate),
            _ => unreachable!("{operand:?} cannot be a destination"),
        });
    }

    /// Appends data.
    pub fn data(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.encoder.write_u8(byte));
        self.here.offset += bytes.len() as u32;
    }

    #[inline]
    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() as u32 - 1)
    }

    #[inline]
    pub fn bind(&mut self, label: Label) {
        debug_assert!(self.labels[label.0 as usize].is_none(), "the label is bound already");
        self.labels[label.0 as usize] = Some(self.here);
    }

    /// A label for the next instruction.
    #[inline]
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    /// Sends what follows to the next colder section, until [`Assembler::leave_cold`]. Nothing falls into or out of it.
    pub fn enter_cold(&mut self) {
        self.switch_to(self.here.section + 1);
    }

    pub fn leave_cold(&mut self) {
        self.switch_to(self.here.section - 1);
    }

    fn switch_to(&mut self, section: u8) {
        self.sections[usize::from(self.here.section)] = self.encoder.take_buffer();
        let bytes = std::mem::take(&mut self.sections[usize::from(section)]);
        self.here = Position { section, offset: bytes.len() as u32 };
        self.encoder.set_buffer(bytes);
    }

    /// Emits `body` out of line, and returns its start. It must end in a jump.
    #[inline]
    pub fn cold(&mut self, body: impl FnOnce(&mut Assembler)) -> Label {
        self.enter_cold();
        let start = self.here();
        body(self);
        self.leave_cold();
        start
    }

    /// If `cond` holds, runs `body` out of line, and comes back here.
    #[inline]
    pub fn detour(&mut self, cond: Cond, body: impl FnOnce(&mut Assembler)) {
        let back = self.label();
        let start = self.cold(|asm| {
            body(asm);
            asm.jump(back);
        });
        self.jump_if(cond, start);
        self.bind(back);
    }

    /// Skips `body`, which must be under 128 bytes, if `cond` holds.
    #[inline]
    pub fn unless(&mut self, cond: Cond, body: impl FnOnce(&mut Assembler)) {
        let end = self.label();
        self.short_jump_if(cond, end);
        body(self);
        self.bind(end);
    }

    #[inline]
    fn branch(&mut self, [short, near]: [Code; 2], label: Label, is_short: bool) {
        let bound = self.labels[label.0 as usize].filter(|bound| bound.section == self.here.section);
        let is_short = is_short || bound.is_some_and(|bound| self.here.offset - bound.offset < 126);
        self.encode(Instruction::with_branch(if is_short { short } else { near }, 0));
        self.fixups.push(Fixup { end: self.here, bytes: if is_short { 1 } else { 4 }, label });
    }

    #[inline]
    pub fn jump(&mut self, label: Label) {
        self.branch([Code::Jmp_rel8_64, Code::Jmp_rel32_64], label, false);
    }

    #[inline]
    pub fn jump_if(&mut self, cond: Cond, label: Label) {
        self.branch(JUMPS[cond as usize], label, false);
    }

    /// For a label less than 128 bytes on in the same section.
    pub fn short_jump(&mut self, label: Label) {
        self.branch([Code::Jmp_rel8_64; 2], label, true);
    }

    /// For a label less than 128 bytes on in the same section.
    pub fn short_jump_if(&mut self, cond: Cond, label: Label) {
        self.branch(JUMPS[cond as usize], label, true);
    }

    /// A conditional jump that is always six bytes, so that [`CodeMemory::divert`](gearbox_vm::tiering::CodeMemory)
    /// can make it unconditional. Returns its end.
    pub fn divertible_jump_if(&mut self, cond: Cond, label: Label) -> Label {
        self.encode(Instruction::with_branch(JUMPS[cond as usize][1], 0));
        self.fixups.push(Fixup { end: self.here, bytes: 4, label });
        self.here()
    }

    /// Puts a label's address in `dst`.
    pub fn load_address(&mut self, dst: Gpr, label: Label) {
        self.emit(Code::Lea_r64_m, [(dst.into(), Size::Qword), (Arg::Data(label), Size::Qword)]);
    }

    /// Appends the distance from the end of these four bytes to `label`: an entry of a jump table.
    pub fn distance_to(&mut self, label: Label) {
        self.data(&[0; 4]);
        self.fixups.push(Fixup { end: self.here, bytes: 4, label });
    }

    /// Pads the hot section to a multiple of `alignment`, which is at most 64.
    pub fn align(&mut self, alignment: u32) {
        while self.here.section == 0 && !self.here.offset.is_multiple_of(alignment) {
            match alignment - self.here.offset % alignment {
                8.. => self.emit(Code::Nop_rm32, [(crate::RAX.indexed(crate::RAX, 1, 1 << 8).into(), Size::Dword)]),
                4.. => self.emit(Code::Nop_rm32, [(crate::RAX.at(1).into(), Size::Dword)]),
                2.. => self.emit(Code::Nopw, []),
                _ => self.emit(Code::Nopd, []),
            }
        }
    }

    /// Joins the sections. Returns the code and where each section starts.
    fn join(&mut self) -> (Vec<u8>, [u32; SECTIONS]) {
        let (mut code, mut starts) = (self.encoder.take_buffer(), [0; SECTIONS]);
        assert_eq!(self.here.section, 0, "a cold section is still open");
        for (start, section) in starts.iter_mut().zip(&self.sections).skip(1) {
            *start = code.len() as u32;
            code.extend_from_slice(section);
        }
        let offset = |position: Position| starts[usize::from(position.section)] + position.offset;
        for fixup in &self.fixups {
            let Some(target) = self.labels[fixup.label.0 as usize] else {
                assert!(self.holes.is_some(), "a label was never bound");
                continue;
            };
            let (end, distance) = (offset(fixup.end) as usize, offset(target).wrapping_sub(offset(fixup.end)) as i32);
            match fixup.bytes {
                1 => code[end - 1] = i8::try_from(distance).expect("a short jump is short") as u8,
                _ => code[end - 4..end].copy_from_slice(&distance.to_le_bytes()),
            }
        }
        (code, starts)
    }

    /// The finished code, and a way to find where its labels are.
    pub fn finish(mut self) -> (Vec<u8>, impl Fn(Label) -> u32) {
        let (code, starts) = self.join();
        (code, move |label: Label| {
            let position = self.labels[label.0 as usize].expect("the label is bound");
            starts[usize::from(position.section)] + position.offset
        })
    }

    /// The finished template.
    pub fn into_relocatable(mut self) -> Relocatable {
        let (mut hot, starts) = self.join();
        let cold = hot.split_off(starts[1] as usize);
        let locate = |position: Position| match position.section {
            0 => (false, position.offset),
            section => (true, starts[usize::from(section)] - starts[1] + position.offset),
        };
        let jumps = self.fixups.iter().filter_map(|fixup| {
            let target = match self.labels[fixup.label.0 as usize].map(locate) {
                Some((is_cold, _)) if is_cold == locate(fixup.end).0 => return None,
                Some((is_cold, offset)) => Target::Part(is_cold, offset),
                None => Target::Outside(fixup.label),
            };
            Some((Position { offset: fixup.end.offset - 4, ..fixup.end }, target))
        });
        let sites = self.holes.iter().flatten().copied().chain(jumps).map(|(position, target)| {
            let (is_cold, offset) = locate(position);
            Site { is_cold, offset, target }
        });
        Relocatable { sites: sites.collect(), hot, cold }
    }
}

#[cfg(test)]
mod tests {
    use iced_x86::{Decoder, Formatter, IntelFormatter};

    use super::*;
    use crate::{Alu, R8, RAX, RBX, RSI};

    fn disassemble(code: &[u8]) -> Vec<String> {
        let format = |instruction| {
            let mut text = String::new();
            IntelFormatter::new().format(&instruction, &mut text);
            text.replace("0000000000000", "")
        };
        Decoder::new(64, code, 0).into_iter().map(format).collect()
    }

    #[test]
    fn a_detour_goes_out_of_line_and_comes_back() {
        let mut asm = Assembler::default();
        asm.cmp(Size::Byte, RSI, 1);
        asm.detour(Cond::Equal, |asm| asm.alu(Alu::Add, Size::Qword, RAX, RBX.indexed(R8, 8, 16)));
        asm.ret();
        let expected = ["cmp sil,1", "je near 00Bh", "ret", "add rax,[rbx+r8*8+10h]", "jmp 00Ah"];
        assert_eq!(
            disassemble(&asm.finish().0).join("; ").replace(" near", ""),
            expected.join("; ").replace(" near", "")
        );
    }

    #[test]
    fn holes_are_found_with_what_was_added_to_them() {
        let mut asm = Assembler::for_template();
        asm.mov(Size::Dword, RBX.at(Hole(1).value()).plus(4), Hole(2).value());
        let template = asm.into_relocatable();
        assert!(matches!(template.sites[0], Site { offset: 2, target: Target::Hole(Hole(1), 4), .. }));
        assert!(matches!(template.sites[1], Site { offset: 6, target: Target::Hole(Hole(2), 0), .. }));
    }
}
