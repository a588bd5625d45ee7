//! Machine code as text.

use std::fmt::Write;

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};

/// One line for each instruction, after its offset. Data that follows the code comes out as nonsense.
pub fn disassemble(code: &[u8]) -> String {
    let (mut formatter, mut text) = (IntelFormatter::new(), String::new());
    formatter.options_mut().set_branch_leading_zeros(false);
    for instruction in Decoder::new(64, code, DecoderOptions::NONE) {
        write!(text, "{:6X}  ", instruction.ip()).expect("a string takes any text");
        formatter.format(&instruction, &mut text);
        text.push('\n');
    }
    text
}
