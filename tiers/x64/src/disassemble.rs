//! Machine code as text.

use gearbox_vm::abi::offset;
use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, Mnemonic, OpKind, Register};

use crate::Stub;

/// One instruction, with what it refers to.
pub struct Decoded {
    pub offset: u32,
    pub length: usize,
    pub text: String,
    /// The stub that it calls or jumps to.
    pub stub: Option<Stub>,
    /// The number of the exit that it jumps to.
    pub exit: Option<usize>,
    /// Numbers in it that may be the ids of cells.
    pub ids: Vec<u32>,
}

/// Data that follows the code comes out as nonsense.
pub fn decode(code: &[u8]) -> Vec<Decoded> {
    let mut formatter = IntelFormatter::new();
    formatter.options_mut().set_branch_leading_zeros(false);
    formatter.options_mut().set_show_branch_size(false);
    let decoded = |instruction: Instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        let in_vm = (instruction.memory_base() == Register::R15).then(|| instruction.memory_displacement32() as i32);
        let immediates = (0..instruction.op_count()).filter_map(|operand| instruction.try_immediate(operand).ok());
        let fields =
            in_vm.into_iter().flat_map(|at| [offset::CODE_ENTRY, offset::CELL_VALUE, 0].map(|field| at - field));
        Decoded {
            offset: instruction.ip32(),
            length: instruction.len(),
            text,
            stub: in_vm.and_then(|at| Stub::all().find(|stub| stub.entry().offset == at)),
            exit: exit_of(&instruction, code),
            ids: immediates.map(|word| word as u32).chain(fields.map(|id| id as u32)).collect(),
        }
    };
    Decoder::new(64, code, DecoderOptions::NONE).into_iter().map(decoded).collect()
}

/// An exit starts by pushing its number, and nothing else pushes a constant.
fn exit_of(jump: &Instruction, code: &[u8]) -> Option<usize> {
    let target = code.get(jump.near_branch_target() as usize..).filter(|_| jump.op0_kind() == OpKind::NearBranch64)?;
    let push = Decoder::new(64, target, DecoderOptions::NONE).decode();
    push.try_immediate(0).ok().filter(|_| push.mnemonic() == Mnemonic::Push).map(|number| number as usize)
}

/// One line for each instruction, after its offset.
pub fn disassemble(code: &[u8]) -> String {
    decode(code).iter().map(|instruction| format!("{:6X}  {}\n", instruction.offset, instruction.text)).collect()
}
