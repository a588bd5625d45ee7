//! Chooses the templates for each instruction, and the values for their holes.

use gearbox_bytecode::{BinaryOp, CallSite, Comparison, Instruction, Operand, Pc, Predicate, Reg, Rhs, UnaryOp};
use gearbox_vm::abi::offset;
use gearbox_vm::cache::{Action, ElementFlags, ElementSite, Length, PropertyCache, Seen};
use gearbox_vm::heap::{CellFlags, Header, size_class};
use gearbox_vm::tiering::Request;
use gearbox_vm::{CellKind, Code, ElementKind, Frame, FrameFlags, Gc, JsClosure, JsObject, Value, Vm};
use gearbox_x64::{Assembler, FloatOp, Hole, frame_slot};

use crate::link::{Linker, Patch};
use crate::template::*;

/// A larger context is made by Rust.
const MAX_INLINE_SLOTS: u32 = 14;

struct Selector<'a> {
    vm: &'a mut Vm,
    linker: &'a mut Linker,
    code: Gc<Code>,
    request: Request,
    patch: Patch,
    roots: Vec<Value>,
}

/// Adds a whole function's templates to the linker. Returns the cells that they refer to.
pub fn select_templates(vm: &mut Vm, request: Request, linker: &mut Linker) -> Vec<Value> {
    let code = request.code;
    let bytecode = code.bytecode();
    linker.start_function();
    let roots = Vec::with_capacity(code.properties.len());
    let mut selector = Selector { vm, linker, code, request, patch: Patch::default(), roots };
    selector.set(X, u64::from(bytecode.frame_size) * 8).set(Y, bytecode.parameter_count);
    selector.set(Z, code.id()).set(PC, request.tier as u64);
    selector.add(Template::Prologue { has_parameters: bytecode.parameter_count > 0, counts: !request.is_last });

    // The way out for exceptions comes after the last instruction.
    let end = Pc(bytecode.instructions.len() as u32);
    let mut headers = Vec::new();
    for (pc, &instruction) in (0..).map(Pc).zip(&bytecode.instructions) {
        selector.linker.start_instruction();
        selector.patch.handler = bytecode.handler_for(pc).unwrap_or(end);
        selector.set_operands(pc, instruction);
        selector.instruction(pc, instruction);
        if let Instruction::Loop { target } = instruction {
            headers.push(target);
        }
    }
    selector.linker.start_instruction();
    selector.add(Template::Unwind);
    for header in headers {
        selector.linker.start_loop_entry(header);
        selector.patch.target = header;
        selector.add(Template::LoopEntry);
    }
    selector.roots
}

fn address<T>(place: &T) -> u64 {
    std::ptr::from_ref(place).expose_provenance() as u64
}

impl Selector<'_> {
    #[inline(always)]
    fn set(&mut self, hole: Hole, value: impl Into<u64>) -> &mut Self {
        self.patch.set(hole, value.into());
        self
    }

    #[inline(always)]
    fn set_register(&mut self, hole: Hole, reg: Reg) -> &mut Self {
        self.set(hole, frame_slot(reg).offset as u64)
    }

    #[inline(always)]
    fn add(&mut self, template: Template) -> &mut Self {
        self.linker.add(template, &self.patch);
        self
    }

    #[inline(always)]
    fn set_operands(&mut self, pc: Pc, mut instruction: Instruction) {
        self.set(POINTER, address(&self.code.types[pc.index()])).set(PC, pc.0);
        let mut input = A;
        instruction.visit_operands(|_, operand| match operand {
            Operand::Output(reg) => drop(self.set_register(DST, *reg)),
            Operand::Input(reg) => {
                self.set_register(input, *reg);
                input.0 += 1;
            }
            Operand::Target(target) => self.patch.target = *target,
            _ => {}
        });
    }

    #[inline(always)]
    fn instruction(&mut self, pc: Pc, instruction: Instruction) {
        use Instruction::*;
        let (code, seen) = (self.code, self.code.types[pc.index()]);
        let template = match instruction {
            Nop {} => return,
            Move { .. } => Template::Move,
            LoadInt { value, .. } => self.constant(Value::int(value)),
            LoadOddball { value, .. } => self.constant(value.into()),
            LoadConstant { constant, .. } => self.constant(code.constants[constant.index()]),
            LoadNewTarget { .. } => Template::NewTarget,
            ToThis { .. } => Template::MoveIf { predicate: Predicate::Object, when: true, has_output: true },
            ToString { .. } if seen.contains(Seen::STRING) => {
                Template::MoveIf { predicate: Predicate::String, when: true, has_output: true }
            }
            CheckInitialized { .. } => Template::MoveIf { predicate: Predicate::Hole, when: false, has_output: false },

            OuterContext { .. } => self.hold_outer_context(0).then(Template::Release),
            GetSlot { slot, .. } => self.add(Template::HoldRegister).at_slot(slot).then(Template::LoadField),
            GetOuter { depth, slot, .. } => self.hold_outer_context(depth).at_slot(slot).then(Template::LoadField),
            SetSlot { value, slot, .. } => self
                .add(Template::HoldRegister)
                .at_slot(slot)
                .set_register(A, value)
                .then(Template::StoreField { barrier: true }),
            SetOuter { depth, slot, .. } => {
                self.hold_outer_context(depth).at_slot(slot).then(Template::StoreField { barrier: true })
            }
            NewContext { parent, size, holes, .. } if size <= MAX_INLINE_SLOTS => {
                self.allocate(
                    offset::CONTEXT_SLOTS as usize + size as usize * 8,
                    Header::internal(CellKind::Context, size),
                );
                self.initialize(offset::CONTEXT_PARENT, parent);
                for slot in 0..size {
                    let initial = if slot < holes { Value::HOLE } else { Value::UNDEFINED };
                    self.initialize_constant(offset::CONTEXT_SLOTS + slot as i32 * 8, initial.bits());
                }
                Template::Release
            }
            NewClosure { context, function, .. } if code.child(self.vm, function.index()).has_many_closures() => {
                let child = code.child(self.vm, function.index());
                self.allocate(size_of::<JsClosure>(), self.vm.closure_header(child.kind));
                self.initialize_constant(offset::SLOTS, 0).initialize_constant(offset::CLOSURE_INSTANCE_SHAPE, 0);
                self.initialize_constant(offset::CLOSURE_CODE, child.address() as u64)
                    .initialize(offset::CLOSURE_CONTEXT, context);
                Template::Release
            }
            NewObject { values, site, .. } => {
                let shape = code.literal_shape(self.vm, site);
                self.allocate(
                    shape.object_bytes(),
                    Header::new(CellKind::Object, shape.id(), ElementKind::Object, CellFlags::empty()),
                );
                self.initialize_constant(offset::SLOTS, 0);
                for (field, &value) in (size_of::<JsObject>() as i32..).step_by(8).zip(code.bytecode().list(values)) {
                    self.initialize(field, value);
                }
                Template::Release
            }

            GetGlobal { site, .. } => self.set(POINTER, address(&code.globals[site.index()])).then(Template::GetGlobal),
            SetGlobal { site, .. } => self.set(POINTER, address(&code.globals[site.index()])).then(Template::SetGlobal),
            GetProperty { site, .. } => Template::GetProperty(self.probe(&code.properties[site.index()], Action::Cell)),
            SetProperty { site, .. } => {
                Template::SetProperty(self.probe(&code.properties[site.index()], Action::AddInline))
            }
            DefineProperty { site, .. } => {
                Template::DefineProperty(self.probe(&code.properties[site.index()], Action::AddInline))
            }
            GetElement { site, .. } => {
                self.inline_kind(&code.elements[site.index()]).map_or(Template::GetAnyElement, Template::GetElement)
            }
            SetElement { site, .. } => {
                let site = &code.elements[site.index()];
                let kind = self
                    .set(X, address(&code.types[pc.index()]))
                    .inline_kind(site)
                    .filter(|&kind| kind != ElementKind::String);
                let stores_only_ints = (seen - Seen::INT32).is_empty();
                kind.map_or(Template::SetAnyElement, |kind| {
                    Template::SetElement(Indexing {
                        kind,
                        stores_only_ints,
                        fills_holes: site.flags.contains(ElementFlags::GROWS | ElementFlags::HOLE),
                    })
                })
            }

            Not { .. } => Template::Answer { question: Question::Truth, when: false },
            Test { predicate, when, .. } => Template::Answer { question: Question::Predicate(predicate), when },
            Compare { comparison, when, .. } => {
                Template::Answer { question: compare(comparison, Right::Register, seen), when }
            }
            JumpIfTruthy { when, .. } => Template::Branch { question: Question::Truth, when },
            JumpIfTest { predicate, when, .. } => Template::Branch { question: Question::Predicate(predicate), when },
            JumpIfCompare { comparison, when, .. } => {
                Template::Branch { question: compare(comparison, Right::Register, seen), when }
            }
            JumpIfCompareInt { comparison, when, rhs, .. } => {
                Template::Branch { question: compare(comparison, self.right(Rhs::Int(rhs)), seen), when }
            }
            Jump { .. } => Template::Jump,
            Loop { .. } if self.request.is_last => Template::Jump,
            Loop { target } => {
                self.set(Y, self.request.tier as u64).set(PC, target.0).set(Z, code.id()).then(Template::CountedLoop)
            }
            Switch { table, .. } => {
                let table = &code.bytecode().switch_tables[table.index()];
                self.patch.target = Pc(pc.0 + 1);
                self.set(X, table.first as u32).set(Y, table.targets.len() as u64).add(Template::Switch);
                for &target in &table.targets {
                    self.patch.target = target;
                    self.add(Template::SwitchEntry);
                }
                return;
            }
            Return { .. } => Template::Return,

            InstanceOf { site, .. } => self.at_call_site(site).then(Template::InstanceOf),
            NewThis { site, .. } => self.at_call_site(site).then(Template::NewThis),
            ConstructResult { .. } => Template::ConstructResult,
            Call { dst, callee, args, site } => {
                self.set(X, Value::UNDEFINED.bits()).outgoing(Reg::THIS).add(Template::SmallConstant);
                self.arguments(pc, dst, code.bytecode().list(args), FrameFlags::empty()).call(callee, site)
            }
            CallMethod { dst, callee, this, args, site } => self
                .pass(Reg::THIS, this)
                .arguments(pc, dst, code.bytecode().list(args), FrameFlags::empty())
                .call(callee, site),
            Construct { dst, callee, new_target, args, site } => {
                let list = code.bytecode().list(args);
                self.pass(Frame::NEW_TARGET, new_target).pass(Reg::THIS, list[0]);
                self.arguments(pc, dst, &list[1..], FrameFlags::CONSTRUCT).call(callee, site)
            }
            Runtime { dst, function, args } => {
                let function = self.vm.runtime_fn(function) as *const () as u64;
                self.arguments(pc, dst, code.bytecode().list(args), FrameFlags::empty())
                    .set(POINTER, function)
                    .then(Template::CallRuntime)
            }
            _ => self
                .arithmetic(instruction, seen)
                .unwrap_or(Template::InFrame { has_output: instruction.output().is_some() }),
        };
        self.add(template);
    }

    /// Ends a chain of settings with the template that they are for.
    fn then(&self, template: Template) -> Template {
        template
    }

    fn constant(&mut self, value: Value) -> Template {
        self.set(X, value.bits()).set(POINTER, value.bits());
        if i32::try_from(value.bits()).is_ok() { Template::SmallConstant } else { Template::Constant }
    }

    fn right(&mut self, rhs: Rhs) -> Right {
        let Rhs::Int(int) = rhs else { return Right::Register };
        self.set(X, int as u32).set(Y, Value::int(int).bits());
        Right::Int
    }

    fn arithmetic(&mut self, instruction: Instruction, seen: Seen) -> Option<Template> {
        let unary = || match instruction.as_unary()?.0 {
            // The stub for addition would join a string to the 1.
            UnaryOp::Increment => Some((BinaryOp::Sub, Rhs::Int(-1))),
            UnaryOp::Decrement => Some((BinaryOp::Sub, Rhs::Int(1))),
            UnaryOp::Negate => Some((BinaryOp::Mul, Rhs::Int(-1))),
            UnaryOp::BitNot => Some((BinaryOp::Xor, Rhs::Int(-1))),
            UnaryOp::ToNumber | UnaryOp::ToNumeric => Some((BinaryOp::Mul, Rhs::Int(1))),
        };
        let (op, rhs) = instruction.as_binary().map(|binary| (binary.op, binary.rhs)).or_else(unary)?;
        // The inline path for doubles records nothing, so it is there only once the feedback has all that it would say.
        let has_doubles = match op {
            BinaryOp::Shr => seen.contains(Seen::DOUBLE | Seen::WIDE_RESULT),
            _ if op.is_bitwise() => seen.contains(Seen::DOUBLE),
            _ => {
                FloatOp::of(op).is_some()
                    && seen.intersects(Seen::DOUBLE | Seen::WIDE_RESULT)
                    && !seen.contains(Seen::STRING)
            }
        };
        let has_booleans = op.is_bitwise() && op != BinaryOp::Shr && seen.contains(Seen::BOOLEAN | Seen::INT32);
        let expect = match (has_doubles, has_booleans) {
            (true, _) => Expect::Numbers,
            (_, true) => Expect::Bits,
            _ => Expect::Ints,
        };
        (op != BinaryOp::Pow).then(|| Template::Binary { op, right: self.right(rhs), expect })
    }

    fn hold_outer_context(&mut self, depth: u16) -> &mut Self {
        (0..depth).fold(self.add(Template::HoldOuterContext), |selector, _| selector.add(Template::HoldParent))
    }

    fn at_slot(&mut self, slot: u32) -> &mut Self {
        self.set(X, offset::CONTEXT_SLOTS as u32 + slot * 8)
    }

    fn allocate(&mut self, bytes: usize, header: Header) {
        let (class, size) = size_class(bytes).expect("literals and closures are small");
        self.set(X, offset::run(class).0 as u64).set(Y, size as u64).set(Z, class as u64);
        self.set(POINTER, header.bits()).add(Template::Allocate);
    }

    fn initialize(&mut self, field: i32, value: Reg) {
        self.set(X, field as u64).set_register(A, value).add(Template::StoreField { barrier: false });
    }

    fn initialize_constant(&mut self, field: i32, bits: u64) -> &mut Self {
        let small = i32::try_from(bits).is_ok();
        self.set(X, field as u64).set(Y, bits).set(POINTER, bits).add(Template::StoreConstantField { small })
    }

    /// `other` is the one action besides the plain slots that is worth trying inline.
    fn probe(&mut self, cache: &PropertyCache, other: Action) -> Probe {
        self.set(POINTER, address(cache));
        match *cache.used() {
            _ if cache.is_megamorphic => Probe::None,
            [case] if matches!(case.action, Action::Inline | Action::Outline) && case.length != Length::TypedArray => {
                self.roots.push(case.shape(self.vm).into());
                self.set(X, case.shape).set(Y, case.offset);
                Probe::Fixed(case.action)
            }
            [case] if case.action == other => Probe::First(other),
            [] => Probe::First(Action::Inline),
            [case] if case.action == Action::Inline => Probe::First(Action::Inline),
            _ => Probe::None,
        }
    }

    /// The widest kind that the site has seen, if machine code can access it. Arrays only ever move towards that.
    fn inline_kind(&mut self, site: &ElementSite) -> Option<ElementKind> {
        self.set(POINTER, address(site));
        let widest = ElementKind::ALL[site.kinds.checked_ilog2()? as usize];
        (widest.is_dense() || widest == ElementKind::String || Assembler::handles_typed(widest)).then_some(widest)
    }

    fn at_call_site(&mut self, site: CallSite) -> &mut Self {
        self.set(POINTER, address(&self.code.calls[site.index()]))
    }

    /// Makes `DST` a slot of the frame that is being pushed.
    fn outgoing(&mut self, slot: Reg) -> &mut Self {
        self.set(DST, (u64::from(self.code.bytecode().frame_size) + u64::from(slot.0)) * 8)
    }

    fn pass(&mut self, slot: Reg, value: Reg) -> &mut Self {
        self.outgoing(slot).set_register(A, value).add(Template::Move)
    }

    fn arguments(&mut self, pc: Pc, dst: Reg, args: &[Reg], flags: FrameFlags) -> &mut Self {
        let frame_bytes = u64::from(self.code.bytecode().frame_size) * 8;
        for (slot, &value) in (Frame::HEADER_SLOTS as u64..).zip(args) {
            self.set(DST, frame_bytes + slot * 8).set_register(A, value).add(Template::Move);
        }
        self.set_register(DST, dst).set(X, frame_bytes).set(Y, Frame::call_info(args.len(), flags, pc.0))
    }

    fn call(&mut self, callee: Reg, site: CallSite) -> Template {
        let records = !self.request.is_last;
        self.set_register(A, callee).at_call_site(site).then(Template::Call { records })
    }
}

fn compare(comparison: Comparison, right: Right, seen: Seen) -> Question {
    let expect = match seen - Seen::INT32 {
        others if others.is_empty() => Expect::Ints,
        Seen::DOUBLE => Expect::Numbers,
        Seen::IDENTITY if comparison.is_equality() && seen == Seen::IDENTITY && right == Right::Register => {
            Expect::Objects
        }
        _ if seen.contains(Seen::INT32) => Expect::Ints,
        _ => Expect::Anything,
    };
    Question::Compare(comparison, right, expect)
}
