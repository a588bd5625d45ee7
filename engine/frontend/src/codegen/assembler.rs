//! Collects instructions, and looks after labels, handlers, constants and feedback sites.
//!
//! What cannot be reached is dropped as it is emitted, and jumps to jumps are shortened, so no later pass has to.

use std::cmp::Reverse;

use gearbox_bytecode::{
    Bytecode, Constant, ConstantId, Flow, Handler, Instruction, Oddball, Operand, Pc, Reg, RegList, SwitchTable,
    TableId,
};
use rustc_hash::FxHashMap;

/// A place to jump forward to. Until the code is finished, jumps hold a label's number where their target goes.
pub(super) type Label = Pc;

#[derive(Clone, Copy)]
enum Destination {
    Unbound,
    At(Pc),
    SameAs(Label),
}

#[derive(Clone, Copy)]
struct LabelState {
    destination: Destination,
    first_jump: Option<Pc>,
}

/// The start of a range of instructions whose exceptions are caught.
#[derive(Clone, Copy)]
pub(super) struct TryStart {
    start: Pc,
    could_throw: bool,
}

/// A finished range that waits for its handler.
#[derive(Clone, Copy)]
pub(super) struct TryRange {
    pub start: Pc,
    end: Pc,
    can_throw: bool,
}

#[derive(Default)]
pub(super) struct Assembler<'a> {
    pub code: Bytecode,
    /// The source offset for the next instructions.
    pub position: u32,
    unreachable: bool,
    labels: Vec<LabelState>,
    /// The labels that are bound to the next instruction, and whether the last instruction leads to it.
    fresh_labels: Vec<Label>,
    falls_in: bool,
    /// Instructions before this one must stay.
    barrier: Pc,
    last_header: Option<Pc>,
    /// Whether anything in the innermost open range can throw.
    can_throw: bool,
    strings: FxHashMap<&'a str, ConstantId>,
    numbers: FxHashMap<u64, ConstantId>,
}

impl<'a> Assembler<'a> {
    pub fn pc(&self) -> Pc {
        Pc(self.code.instructions.len() as u32)
    }

    pub fn is_reachable(&self) -> bool {
        !self.unreachable
    }

    pub fn emit(&mut self, mut instruction: Instruction) {
        if self.unreachable {
            return;
        }
        let (pc, labels) = (self.pc(), &mut self.labels);
        if !matches!(instruction, Instruction::Loop { .. }) {
            self.code.for_each_target(instruction, |label| _ = labels[label.index()].first_jump.get_or_insert(pc));
        }
        self.assign_site(&mut instruction);
        self.code.instructions.push(instruction);
        self.code.positions.push(self.position);
        self.can_throw |= instruction.can_throw();
        self.unreachable = !instruction.falls_through();
        self.fresh_labels.clear();
    }

    fn assign_site(&mut self, instruction: &mut Instruction) {
        use Instruction::*;
        let sites = &mut self.code.sites;
        let (site, count) = match instruction {
            GetProperty { site, .. } | SetProperty { site, .. } | DefineProperty { site, .. } => {
                (&mut site.0, &mut sites.properties)
            }
            GetElement { site, .. } | SetElement { site, .. } | DefineElement { site, .. } => {
                (&mut site.0, &mut sites.elements)
            }
            GetGlobal { site, .. } | SetGlobal { site, .. } => (&mut site.0, &mut sites.globals),
            Call { site, .. }
            | CallMethod { site, .. }
            | NewThis { site, .. }
            | Construct { site, .. }
            | InstanceOf { site, .. } => (&mut site.0, &mut sites.calls),
            NewArray { site, .. } => (&mut site.0, &mut sites.arrays),
            _ => return,
        };
        *site = std::mem::replace(count, *count + 1);
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(LabelState { destination: Destination::Unbound, first_jump: None });
        Pc(self.labels.len() as u32 - 1)
    }

    pub fn jump(&mut self, target: Label) {
        let is_needed = self.fresh_labels.is_empty() || self.falls_in;
        for label in std::mem::take(&mut self.fresh_labels) {
            self.labels[label.index()].destination = Destination::SameAs(target);
            let jumps = [label, target].map(|label| self.labels[label.index()].first_jump);
            self.labels[target.index()].first_jump = jumps.into_iter().flatten().min();
        }
        if is_needed {
            self.emit(Instruction::Jump { target });
        }
        self.unreachable = true;
    }

    /// Binds a label to the next instruction, and gives the place of the first jump to it.
    pub fn bind(&mut self, label: Label) -> Option<Pc> {
        let first_jump = self.labels[label.index()].first_jump?;
        if self.code.instructions.last() == Some(&Instruction::Jump { target: label }) && self.barrier < self.pc() {
            self.code.instructions.pop();
            self.code.positions.pop();
            self.unreachable = false;
        }
        if self.fresh_labels.is_empty() {
            self.falls_in = !self.unreachable;
        }
        self.labels[label.index()].destination = Destination::At(self.pc());
        self.fresh_labels.push(label);
        self.barrier = self.pc();
        self.unreachable = false;
        Some(first_jump)
    }

    /// The place for a `Loop` to jump back to.
    pub fn loop_header(&mut self) -> Pc {
        if self.last_header == Some(self.pc()) {
            self.emit(Instruction::Nop {});
        }
        self.fresh_labels.clear();
        self.barrier = self.pc();
        *self.last_header.insert(self.pc())
    }

    pub fn switch(&mut self, value: Reg, first: i32, targets: Vec<Label>) {
        if self.is_reachable() && !targets.is_empty() {
            self.code.switch_tables.push(SwitchTable { first, targets });
            self.emit(Instruction::Switch { value, table: TableId(self.code.switch_tables.len() as u32 - 1) });
        }
    }

    pub fn begin_try(&mut self) -> TryStart {
        self.barrier = self.pc();
        TryStart { start: self.pc(), could_throw: std::mem::take(&mut self.can_throw) }
    }

    pub fn end_try(&mut self, open: TryStart) -> TryRange {
        self.barrier = self.pc();
        TryRange {
            start: open.start,
            end: self.pc(),
            can_throw: std::mem::replace(&mut self.can_throw, open.could_throw),
        }
    }

    /// Starts the handler of a range, after an instruction that does not fall through.
    pub fn catch(&mut self, range: TryRange, dst: Reg) {
        if range.can_throw {
            self.code.handlers.push(Handler { start: range.start, end: range.end, target: self.pc() });
            self.unreachable = false;
            self.emit(Instruction::Catch { dst });
        }
    }

    pub fn list(&mut self, registers: &[Reg]) -> RegList {
        if self.unreachable { RegList(0) } else { self.code.add_list(registers) }
    }

    pub fn constant(&mut self, constant: Constant) -> ConstantId {
        add(&mut self.code.constants, constant)
    }

    pub fn string(&mut self, text: &'a str) -> ConstantId {
        *self.strings.entry(text).or_insert_with(|| add(&mut self.code.constants, Constant::String(text.into())))
    }

    pub fn number(&mut self, value: f64) -> ConstantId {
        *self.numbers.entry(value.to_bits()).or_insert_with(|| add(&mut self.code.constants, Constant::Number(value)))
    }

    /// The code, with every label replaced by its place.
    pub fn finish(mut self) -> Bytecode {
        let labels = &mut self.labels;
        let mut place = |label: Label| {
            let aliases = std::iter::successors(Some(label), |label| match labels[label.index()].destination {
                Destination::SameAs(other) => Some(other),
                _ => None,
            });
            let last = aliases.last().unwrap_or(label);
            labels[label.index()].destination = labels[last.index()].destination;
            let Destination::At(pc) = labels[last.index()].destination else { unreachable!("a label is never bound") };
            pc
        };
        retarget(&mut self.code, |target, is_backward| if is_backward { target } else { place(target) });
        self.code.handlers = flatten(std::mem::take(&mut self.code.handlers));
        self.code
    }
}

/// Cuts nested ranges into pieces that do not overlap, each with its innermost handler. An inner one has the earlier target.
fn flatten(mut nested: Vec<Handler>) -> Vec<Handler> {
    nested.sort_unstable_by_key(|handler| (handler.start, Reverse((handler.end, handler.target))));
    let (mut flat, mut open, mut at) = (Vec::new(), Vec::<Handler>::new(), Pc(0));
    for next in nested.into_iter().map(Some).chain([None]) {
        let until = next.map_or(Pc(u32::MAX), |next| next.start);
        while let Some(&Handler { end, target, .. }) = open.last().filter(|_| at < until) {
            flat.extend((at < end).then_some(Handler { start: at, end: end.min(until), target }));
            at = at.max(end.min(until));
            open.pop_if(|_| end <= until);
        }
        open.extend(next);
        at = until;
    }
    flat
}

fn add(constants: &mut Vec<Constant>, constant: Constant) -> ConstantId {
    constants.push(constant);
    ConstantId(constants.len() as u32 - 1)
}

fn retarget(code: &mut Bytecode, mut map: impl FnMut(Pc, bool) -> Pc) {
    for instruction in &mut code.instructions {
        let is_backward = matches!(instruction, Instruction::Loop { .. });
        instruction.visit_operands(|_, operand| {
            if let Operand::Target(target) = operand {
                *target = map(*target, is_backward);
            }
        });
    }
    for target in code.switch_tables.iter_mut().flat_map(|table| &mut table.targets) {
        *target = map(*target, false);
    }
}

/// Sets to `undefined` those locals, and only those, that may be read before they are written.
pub(super) fn initialize_locals(code: &mut Bytecode) {
    let flow = Flow::new(code);
    let locals = flow.live_before(Pc(0)).iter().filter(|&reg| reg >= Reg::parameter(code.parameter_count));
    let added: Vec<_> = locals.map(|dst| Instruction::LoadOddball { dst, value: Oddball::Undefined }).collect();
    if added.is_empty() {
        return;
    }
    let shift = |pc: Pc| Pc(pc.0 + added.len() as u32);
    retarget(code, |target, _| shift(target));
    for Handler { start, end, target } in &mut code.handlers {
        (*start, *end, *target) = (shift(*start), shift(*end), shift(*target));
    }
    let at = usize::from(matches!(
        code.instructions[0],
        Instruction::CreateArguments { .. } | Instruction::CreateRest { .. }
    ));
    code.positions.splice(at..at, vec![code.positions[0]; added.len()]);
    code.instructions.splice(at..at, added);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_ranges_are_cut_round_the_inner_ones() {
        let handlers = |list: &[(u32, u32, u32)]| {
            Vec::from_iter(list.iter().map(|&(a, b, c)| Handler { start: Pc(a), end: Pc(b), target: Pc(c) }))
        };
        let nested = handlers(&[(3, 4, 5), (1, 6, 7), (9, 12, 13), (9, 12, 15), (1, 20, 21), (30, 31, 32)]);
        let flat = [(1, 3, 7), (3, 4, 5), (4, 6, 7), (6, 9, 21), (9, 12, 13), (12, 20, 21), (30, 31, 32)];
        assert_eq!(flatten(nested), handlers(&flat));
    }
}
