//! The deoptimizer: turns one frame of optimized code back into the interpreter's frames.
//!
//! No function deoptimizes for ever. The interpreter repeats the failed instruction, which widens its feedback. In case
//! that is not enough, each exit is also counted against its instruction, and the optimizers stop speculating on one
//! that keeps failing.

use gearbox_bytecode::Reg;
use smallvec::SmallVec;

use super::{Exit, ExitFrame, ExitTable, Format, MachineCode, Place, Reason, Rebuild, Source};
use crate::events::Event;
use crate::interpreter::{Start, generic};
use crate::{Dense, ElementKind, Frame, FrameFlags, Gc, Value, Vm};

/// The machine's registers at an exit: the general ones by number, then the floating-point ones.
pub type SavedRegisters = [u64; 32];

struct Reader<'a> {
    table: &'a ExitTable,
    registers: &'a SavedRegisters,
    stack: *const u64,
    root: Frame,
    next: usize,
    rebuilt: Vec<Value>,
}

impl Reader<'_> {
    fn value(&mut self, vm: &mut Vm) -> Value {
        self.next += 1;
        match self.table.sources[self.next - 1] {
            Source::At(place, format) => {
                let bits = match place {
                    Place::Register(index) => self.registers[usize::from(index)],
                    // SAFETY: the slot lies in the native frame of the code that is being left.
                    Place::Stack(slot) => unsafe { self.stack.add(slot as usize).read() },
                    Place::Frame(reg) => self.root.get(reg).bits(),
                    Place::Constant(index) => self.table.constants[index as usize],
                };
                match format {
                    Format::Tagged => Value::from_bits(bits),
                    Format::Int32 => Value::int(bits as i32),
                    Format::Float64 => Value::number(f64::from_bits(bits)),
                    Format::Bool => Value::boolean(bits as u32 != 0),
                }
            }
            Source::Again(index) => self.rebuilt[usize::from(index)],
            Source::Rebuilt { kind, operands } => {
                let index = self.rebuilt.len();
                self.rebuilt.push(Value::UNDEFINED);
                let operands: SmallVec<Value, 8> = (0..operands).map(|_| self.value(vm)).collect();
                self.rebuilt[index] = rebuild(vm, kind, &operands);
                self.rebuilt[index]
            }
        }
    }
}

fn rebuild(vm: &mut Vm, kind: Rebuild, operands: &[Value]) -> Value {
    fn cell<T>(value: Value) -> Gc<T> {
        Gc::at(value.bits() as usize)
    }
    match kind {
        Rebuild::Object => {
            let mut shapes =
                SmallVec::<_, 8>::from_iter(std::iter::successors(Some(cell::<crate::Shape>(operands[0])), |shape| {
                    shape.parent
                }));
            let object = vm.allocate_object(shapes.pop().expect("it has a root"));
            shapes.iter().rev().zip(&operands[1..]).for_each(|(&shape, &value)| object.append_slot(vm, shape, value));
            object.into()
        }
        Rebuild::Array(kind) => {
            let kind = operands.iter().map(|&item| ElementKind::holding(item)).fold(kind, Ord::max);
            vm.new_array_of_kind(kind, Dense::of_values(operands)).into()
        }
        Rebuild::Arguments => vm.new_arguments(cell(operands[0]), &operands[1..]).into(),
        Rebuild::Closure => vm.new_closure(cell(operands[0]), operands[1]).into(),
        Rebuild::Context => {
            let context = vm.new_context(operands[0], operands.len() as u32 - 1, 0);
            operands[1..].iter().enumerate().for_each(|(slot, &value)| context.set_slot(vm, slot, value));
            context.into()
        }
    }
}

impl Vm {
    /// Rebuilds the frames for an exit of `code`, whose native frame starts at `stack`, and notes where to resume.
    pub(crate) fn deoptimize(
        &mut self,
        code: Gc<MachineCode>,
        number: usize,
        root: Frame,
        registers: &SavedRegisters,
        stack: *const u64,
    ) {
        let (table, exit) = (&code.exits, code.exits.exits[number]);
        let innermost = &table.frames[exit.frame as usize];
        let chain =
            std::iter::successors(Some(innermost), |frame| frame.caller.map(|caller| &table.frames[caller as usize]));
        let mut chain: SmallVec<&ExitFrame, 8> = chain.collect();
        chain.reverse();
        let threw = exit.reason == Reason::AfterCall && registers[0] == 0;
        let is_handled = || {
            code.owner
                .unfold_position(exit.origin, false)
                .any(|call| call.code.bytecode().handler_for(call.pc).is_some())
        };
        if threw && !is_handled() {
            self.tiering.resumption = None;
            return;
        }

        let mut reader = Reader { table, registers, stack, root, next: exit.sources as usize, rebuilt: Vec::new() };
        let mut frame = root;
        self.without_collection(|vm| {
            let mut writes = Vec::new();
            for (depth, description) in chain.iter().enumerate() {
                if depth > 0 {
                    let next = frame.skip(frame.closure().code.frame_size as usize);
                    if description.flags.contains(FrameFlags::CONSTRUCT) {
                        next.set(Frame::NEW_TARGET, reader.value(vm));
                    }
                    let flags = description.flags | FrameFlags::INTERPRETED_CALLER;
                    let info = Frame::call_info(description.argument_count.into(), flags, chain[depth - 1].pc.0);
                    next.link(frame, info, reader.value(vm));
                    frame = next;
                }
                let live: &[Reg] =
                    &table.registers[description.registers.start as usize..description.registers.end as usize];
                writes.extend(live.iter().map(|&reg| (frame, reg, reader.value(vm))));
            }
            // Sources may lie in the outermost frame, so that is written only once all have been read.
            writes.into_iter().for_each(|(frame, reg, value)| frame.set(reg, value));
        });
        let pc = innermost.pc;
        let start = match exit.reason {
            Reason::AfterCall if threw => Start::Unwind(pc.0),
            Reason::AfterCall => {
                let instruction = frame.closure().code.bytecode().instructions[pc.index()];
                Start::At(generic::complete(frame, instruction, pc.index(), Value::from_bits(registers[0])).0)
            }
            _ => Start::At(pc.0),
        };
        self.tiering.resumption = Some((frame, start));
        if code.is_valid && exit.reason != Reason::TierUp {
            if self.is_inspected() {
                self.detail(crate::inspection::Detail::Exit { serial: code.serial, exit: number });
            }
            self.learn_from_exit(code, exit);
        }
    }

    fn learn_from_exit(&mut self, code: Gc<MachineCode>, exit: Exit) {
        let mut origin = code.owner.unfold_position(exit.origin, false).next().expect("a position has a function");
        match exit.reason {
            Reason::Stress => self.guards_until_deopt = self.options.count("stress.deopt_every"),
            Reason::NeverExecuted | Reason::AfterCall => {}
            _ => {
                let (count, since) = origin.code.progress.exits.get_or_insert_default().entry(origin.pc).or_default();
                // One change fails every copy of an inlined check. Only code that knew of it counts again.
                if code.serial >= *since {
                    (*count, *since) = (count.saturating_add(1), self.tiering.next_serial);
                }
            }
        }
        // Under stress the code is kept, so that its other guards get their turn.
        if exit.reason != Reason::Stress {
            self.discard(code);
        }
        self.emit(|vm| {
            let (position, tier) = (origin.position(), vm.tiering.descriptions[code.tier].name);
            let function = code.owner.template.display_name();
            Event::Deopt { function, tier, reason: exit.reason.text(), line: position.line, column: position.column }
        });
    }

    /// Goes on with the frame `root` after [`Vm::deoptimize`], once the native frame is gone.
    pub(crate) fn resume(&mut self, root: Frame) -> crate::JsResult {
        match self.tiering.resumption {
            None => Err(crate::Throw),
            Some(_) if root.flags().contains(FrameFlags::LENT) => Ok(Value::RESUME),
            Some((frame, start)) => crate::interpreter::run(self, frame, start),
        }
    }
}

impl MachineCode {
    pub(crate) fn frame_bytes(&self) -> usize {
        self.exits.frame_bytes as usize
    }
}
