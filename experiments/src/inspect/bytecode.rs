//! The view `bytecode`.

use std::fmt;

use gearbox_bytecode::{Instruction, Pc, Position, Reg};
use gearbox_vm::{Frame, Vm};
use serde::Serialize;

use super::run::{Place, Run};
use crate::engine::INTERPRETER;

#[derive(Serialize)]
pub struct Bytecode {
    #[serde(flatten)]
    place: Place,
    length: usize,
    /// With `this`.
    parameter_count: usize,
    register_count: usize,
    frame_bytes: usize,
    /// As far as they were counted: the highest tier does not.
    /// Major collections since it last ran.
    age: u32,
    calls: u64,
    tier: &'static str,
    instructions: Vec<Line>,
    constants: Vec<String>,
    handlers: Vec<Handler>,
}

#[derive(Serialize)]
struct Line {
    pc: u32,
    offset: usize,
    line: u32,
    column: u32,
    bytes: String,
    text: String,
    feedback: Vec<String>,
    /// The source line, where that changes.
    #[serde(skip)]
    quote: Option<String>,
}

#[derive(Serialize)]
struct Handler {
    start: u32,
    end: u32,
    target: u32,
}

impl Run<'_> {
    pub fn bytecode(&mut self, function: usize) -> Bytecode {
        let code = self.code(function);
        let (bytecode, mut last_line) = (code.bytecode(), 0);
        let lines = (0..).zip(&bytecode.instructions).map(|(pc, &instruction)| {
            let Position { line, column } = code.template.source.position(bytecode.positions[pc as usize]);
            let bytes = Vm::instruction_bytes(instruction).map(|byte| byte.map_or("..".into(), |b| format!("{b:02x}")));
            Line {
                pc,
                offset: pc as usize * size_of::<Instruction>(),
                line,
                column,
                bytes: bytes.concat(),
                text: bytecode.describe(Pc(pc)),
                feedback: self.vm.feedback(code, Pc(pc)).iter().map(|fact| self.fact(fact)).collect(),
                quote: (std::mem::replace(&mut last_line, line) != line).then(|| self.quote(function, pc)),
            }
        });
        let handlers =
            bytecode.handlers.iter().map(|it| Handler { start: it.start.0, end: it.end.0, target: it.target.0 });
        Bytecode {
            instructions: lines.collect(),
            place: self.start(function),
            length: bytecode.size_in_bytes(),
            parameter_count: usize::from(bytecode.parameter_count) + 1,
            register_count: usize::from(bytecode.frame_size) - Frame::HEADER_SLOTS,
            frame_bytes: Reg(bytecode.frame_size).index() * size_of::<u64>(),
            age: code.progress.age,
            calls: code.progress.calls(),
            tier: self.vm.tier_of(code).unwrap_or(INTERPRETER),
            constants: bytecode.constants.iter().map(ToString::to_string).collect(),
            handlers: handlers.collect(),
        }
    }
}

impl fmt::Display for Bytecode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Bytecode { place, length, parameter_count, register_count, frame_bytes, age, calls, tier, .. } = self;
        writeln!(f, "{} ({place})", place.function)?;
        writeln!(
            f,
            "  length {length} bytes, parameter count {parameter_count}, register count {register_count}, frame size {frame_bytes} bytes"
        )?;
        writeln!(f, "  age {age}, hotness {calls} calls, now in the {tier}")?;
        for Line { pc, offset, line, column, bytes, text, feedback, quote } in &self.instructions {
            quote.iter().try_for_each(|quote| writeln!(f, "  ; {quote}"))?;
            let (pc, position) = (Pc(*pc).to_string(), format!("{line}:{column}"));
            let feedback =
                if feedback.is_empty() { String::new() } else { format!("  ; met {}", feedback.join(" | ")) };
            writeln!(f, "  {position:>8} {offset:>5} {bytes} {pc:>5}  {text}{feedback}")?;
        }
        writeln!(f, "  constant pool: {}", self.constants.len())?;
        self.constants.iter().zip(0..).try_for_each(|(constant, index)| writeln!(f, "  {index:>6}: {constant}"))?;
        writeln!(f, "  handler table: {}", self.handlers.len())?;
        self.handlers
            .iter()
            .try_for_each(|it| writeln!(f, "      @{} to @{}: caught at @{}", it.start, it.end, it.target))?;
        writeln!(f)
    }
}
