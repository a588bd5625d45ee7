//! One function's code and the tables that its operands point into.

use std::sync::OnceLock;

use crate::{ConstantId, Flow, Instruction, Operand, Pc, Reg, RegList};

/// A JavaScript string, in the narrowest of the two widths that can hold it.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Text {
    Latin1(Box<[u8]>),
    Utf16(Box<[u16]>),
}

impl Text {
    /// The string with these UTF-16 code units.
    pub fn from_units(units: &[u16]) -> Text {
        let narrow: Result<_, _> = units.iter().map(|&unit| u8::try_from(unit)).collect();
        narrow.map_or_else(|_| Text::Utf16(units.into()), Text::Latin1)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        if text.is_ascii() {
            return Text::Latin1(text.as_bytes().into());
        }
        Text::from_units(&text.encode_utf16().collect::<Vec<_>>())
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Text::Latin1(bytes) => f.write_str(&bytes.iter().copied().map(char::from).collect::<String>()),
            Text::Utf16(units) => f.write_str(&String::from_utf16_lossy(units)),
        }
    }
}

/// An entry of the constant pool. The VM makes a value of each, once, when the function first runs.
#[derive(Clone, PartialEq, Debug)]
pub enum Constant {
    Number(f64),
    String(Text),
    /// Decimal digits, perhaps after a minus sign.
    BigInt(Box<str>),
    /// A well-known symbol, by the name after `Symbol.`.
    Symbol(&'static str),
    Oddball(crate::Oddball),
    /// An array for a [`RuntimeFn`](crate::RuntimeFn) to read, copy or keep state in. It is the same array each time.
    Array(Box<[Constant]>),
}

/// Exceptions from the instructions in `start..end` go to `target`, which lies at or after `end`.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Handler {
    pub start: Pc,
    pub end: Pc,
    pub target: Pc,
}

/// The targets of a `Switch` for `first`, `first + 1` and so on.
#[derive(Clone, PartialEq, Debug)]
pub struct SwitchTable {
    pub first: i32,
    pub targets: Vec<Pc>,
}

/// How many feedback sites of each kind a function has.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct SiteCounts {
    pub properties: u32,
    pub elements: u32,
    pub globals: u32,
    pub calls: u32,
    pub arrays: u32,
}

/// A compiled function body. It never changes, so compiler threads share it.
#[derive(Default, Debug)]
pub struct Bytecode {
    pub instructions: Vec<Instruction>,
    /// For each instruction, the byte offset in the source that it came from.
    pub positions: Vec<u32>,
    /// Every [`RegList`]: its length, stored as a `Reg`, then its registers.
    pub lists: Vec<Reg>,
    pub constants: Vec<Constant>,
    /// In rising order, and no two overlap. One `try` has several where others are nested in it.
    pub handlers: Vec<Handler>,
    pub switch_tables: Vec<SwitchTable>,
    /// The keys of each `NewObject`: distinct strings, none an array index, at most [`Bytecode::MAX_LITERAL_SIZE`].
    pub object_keys: Vec<Vec<ConstantId>>,
    pub sites: SiteCounts,
    /// Parameters that have a register, without `this`.
    pub parameter_count: u16,
    /// Slots in a frame: header, parameters and locals. Locals start out as garbage.
    pub frame_size: u16,
    /// How many distinct properties the body adds to `this`. A hint for sizing a constructor's objects.
    pub expected_properties: u16,
    /// Empty until [`Bytecode::flow`] is asked for.
    pub flow: OnceLock<Box<Flow>>,
}

impl Bytecode {
    /// The most values that one `NewObject` or `NewArray` takes.
    pub const MAX_LITERAL_SIZE: usize = 64;

    /// The loops and liveness of finished code, worked out once for every compilation that it is part of.
    pub fn flow(&self) -> &Flow {
        self.flow.get_or_init(|| Box::new(Flow::new(self)))
    }

    /// The registers of a list.
    #[inline]
    pub fn list(&self, list: RegList) -> &[Reg] {
        &self.lists[list.index() + 1..][..self.lists[list.index()].index()]
    }

    /// Adds a list.
    pub fn add_list(&mut self, registers: &[Reg]) -> RegList {
        let list = RegList(self.lists.len() as u32);
        self.lists.push(Reg(u16::try_from(registers.len()).expect("a list is no longer than a frame")));
        self.lists.extend_from_slice(registers);
        list
    }

    /// Where an exception thrown at `pc` is caught.
    #[inline]
    pub fn handler_for(&self, pc: Pc) -> Option<Pc> {
        let next = self.handlers.get(self.handlers.partition_point(|handler| handler.end <= pc))?;
        (next.start <= pc).then_some(next.target)
    }

    /// Visits the registers that `instruction` names as inputs, in the table's order.
    #[inline]
    pub fn for_each_input(&self, mut instruction: Instruction, mut visit: impl FnMut(Reg)) {
        instruction.visit_operands(|_, operand| match operand {
            Operand::Input(reg) => visit(*reg),
            Operand::Inputs(list) => self.list(*list).iter().copied().for_each(&mut visit),
            _ => {}
        });
    }

    /// Visits the places that `instruction` may jump to.
    #[inline]
    pub fn for_each_target(&self, mut instruction: Instruction, mut visit: impl FnMut(Pc)) {
        instruction.visit_operands(|_, operand| match operand {
            Operand::Target(target) => visit(*target),
            Operand::Targets(table) => self.switch_tables[table.index()].targets.iter().copied().for_each(&mut visit),
            _ => {}
        });
    }

    /// The size of the instructions and their register lists.
    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&*self.instructions) + size_of_val(&*self.lists)
    }
}
