//! Bytecode as text.

use std::fmt::{self, Display};

use crate::{Bytecode, Constant, Operand, Pc};

fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Constant::Number(number) => write!(f, "{number}"),
            Constant::String(text) => write!(f, "{:?}", text.to_string()),
            Constant::BigInt(digits) => write!(f, "{digits}n"),
            Constant::Symbol(name) => write!(f, "Symbol.{name}"),
            Constant::Oddball(oddball) => write!(f, "{oddball}"),
            Constant::Array(items) => write!(f, "[{}]", joined(items)),
        }
    }
}

impl Bytecode {
    /// The instruction at `pc` on one line, such as `r2 = Add r0, r1`.
    pub fn describe(&self, pc: Pc) -> String {
        let mut instruction = self.instructions[pc.index()];
        let mut output = String::new();
        let mut operands = Vec::new();
        instruction.visit_operands(|name, operand| match operand {
            Operand::Output(reg) => output = format!("{reg} = "),
            Operand::Input(reg) => operands.push(reg.to_string()),
            Operand::Inputs(list) => operands.push(format!("({})", joined(self.list(*list)))),
            Operand::Target(target) => operands.push(target.to_string()),
            Operand::Targets(table) => {
                let table = &self.switch_tables[table.index()];
                operands.push(format!("from {} [{}]", table.first, joined(&table.targets)));
            }
            Operand::Constant(constant) => operands.push(self.constants[constant.index()].to_string()),
            Operand::Immediate(value) => operands.push(format!("{name}={value}")),
        });
        format!("{output}{} {}", instruction.name(), operands.join(", ")).trim_end().to_owned()
    }
}

impl Display for Bytecode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for pc in 0..self.instructions.len() as u32 {
            writeln!(f, "{pc:>4}  {}", self.describe(Pc(pc)))?;
        }
        self.handlers.iter().try_for_each(|h| writeln!(f, "      catch {}..{} at {}", h.start, h.end, h.target))
    }
}
