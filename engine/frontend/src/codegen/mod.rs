//! Turns one function's syntax tree into bytecode.
//!
//! Registers are handed out like a stack: a scope's variables, then the temporaries of the expression in hand. A
//! variable's register is used in place as an operand, and the last instruction of an expression writes straight to
//! where the result is wanted.

mod assembler;
mod assignments;
mod calls;
mod classes;
mod conditions;
mod control;
mod coroutines;
mod expressions;
mod fold;
mod functions;
mod generators;
mod intrinsics;
mod iteration;
mod literals;
mod loops;
mod operators;
mod patterns;
mod places;
mod statements;
mod top_level;
mod variables;

use std::rc::Rc;
use std::sync::Arc;

use gearbox_bytecode::{
    Comparison, CompiledFunction, Constant, ConstantId, FunctionTemplate, Instruction as I, Oddball, Pc, Predicate,
    Reg, RuntimeFn, SyntaxError, Text,
};
use rustc_hash::FxHashSet;

use crate::scopes::{Analysis, Code, FnId, FunctionInfo, ScopeId, ScopeKind, VarId};
use crate::unit::Unit;
use assembler::{Assembler, Label};
use control::Control;
use coroutines::Coroutine;

/// Compiles a function.
pub(crate) fn compile(unit: &Rc<Unit>, function: FnId, name: Text) -> Result<CompiledFunction, SyntaxError> {
    let mut emitter = Emitter::new(unit, function, name);
    emitter.function()?;
    emitter.finish()
}

/// Compiles the part of a module that creates its function declarations.
pub(crate) fn compile_hoisting(unit: &Rc<Unit>) -> Result<CompiledFunction, SyntaxError> {
    let mut emitter = Emitter::new(unit, FnId::TOP, "".into());
    emitter.hoist_functions(emitter.scope);
    emitter.return_undefined();
    emitter.finish()
}

/// Where an expression's result should go.
#[derive(Clone, Copy)]
struct Out {
    /// If this is a variable's register, only an instruction after which nothing can go wrong may write it.
    dst: Option<Reg>,
    /// The first register that was free when the expression began.
    mark: Mark,
}

#[derive(Clone, Copy)]
struct Mark(usize);

struct Emitter<'a> {
    unit: &'a Rc<Unit>,
    analysis: &'a Analysis<'a>,
    id: FnId,
    /// The function's name, if it is a coroutine, whose body takes the same.
    name: Text,
    info: &'a FunctionInfo<'a>,
    asm: Assembler<'a>,
    children: Vec<Rc<FunctionTemplate>>,
    /// For each slot of the frame that is in use, the variable that it holds.
    owners: Vec<Option<VarId>>,
    frame_size: usize,
    scope: ScopeId,
    /// The `context_depth` of the context that the closure captured.
    outer_depth: u32,
    /// The registers of this function's open contexts, outermost first.
    contexts: Vec<Reg>,
    /// Variables that cannot be the hole here, and since where.
    checked: Vec<(VarId, Pc)>,
    controls: Vec<Control<'a>>,
    /// Where `return` goes, and where it leaves the value, if it has more to do than return.
    epilogue: Option<(Label, Reg)>,
    /// The value of the last statement of a script or `eval`.
    completion: Option<Reg>,
    /// Where the innermost optional chain goes on finding `undefined` or `null`.
    chain_exit: Label,
    coroutine: Option<Coroutine>,
    /// In a constructor, fields that it can evaluate in place of a call. It does so at most once.
    inlinable_fields: Option<Code<'a>>,
    /// What `this` means while it does.
    initialized_object: Option<Reg>,
    this_properties: FxHashSet<ConstantId>,
    /// Whether a local may be read before it is written.
    has_vars: bool,
    fault: Option<(String, u32)>,
}

impl<'a> Emitter<'a> {
    fn new(unit: &'a Rc<Unit>, id: FnId, name: Text) -> Self {
        let analysis = unit.analysis();
        let info = &analysis[id];
        let scope = &analysis[info.scope];
        let simple_class = info.class.map(|class| &analysis[class]).filter(|class| class.has_simple_fields);
        let mut asm = Assembler::default();
        asm.position = info.span.start;
        Emitter {
            unit,
            analysis,
            id,
            name,
            info,
            asm,
            children: Vec::new(),
            owners: vec![None; Reg::FIRST_PARAMETER.index()],
            frame_size: Reg::FIRST_PARAMETER.index(),
            scope: info.scope,
            outer_depth: scope.context_depth - u32::from(scope.has_context && scope.kind != ScopeKind::Module),
            contexts: Vec::new(),
            checked: Vec::new(),
            controls: Vec::new(),
            epilogue: None,
            completion: None,
            chain_exit: Label::default(),
            coroutine: None,
            inlinable_fields: simple_class.and_then(|class| Some(analysis[class.instance_initializer?].code)),
            initialized_object: None,
            this_properties: FxHashSet::default(),
            has_vars: false,
            fault: None,
        }
    }

    fn finish(mut self) -> Result<CompiledFunction, SyntaxError> {
        let (children, has_vars) = (std::mem::take(&mut self.children), self.has_vars);
        let mut code = self.into_code()?;
        if has_vars {
            assembler::initialize_locals(&mut code);
        }
        debug_assert_eq!(code.verify(), Ok(()), "\n{code}");
        Ok(CompiledFunction { bytecode: Arc::new(code), children })
    }

    fn into_code(mut self) -> Result<gearbox_bytecode::Bytecode, SyntaxError> {
        if self.frame_size > usize::from(u16::MAX) {
            self.fail(self.info.span.start, "The function needs more than 65,535 registers".into());
        }
        if let Some((message, offset)) = self.fault {
            return Err(SyntaxError { message, source: self.unit.source().clone(), offset });
        }
        let fields = self.info.class.map_or(0, |class| self.analysis[class].instance_fields as usize);
        self.asm.code.expected_properties = (self.this_properties.len() + fields).try_into().unwrap_or(u16::MAX);
        self.asm.code.frame_size = self.frame_size as u16;
        Ok(self.asm.finish())
    }

    fn fail(&mut self, offset: u32, message: String) {
        self.fault.get_or_insert((message, offset));
    }

    fn strict(&self) -> bool {
        self.analysis[self.scope].strict
    }

    fn temp(&mut self) -> Reg {
        self.owners.push(None);
        self.frame_size = self.frame_size.max(self.owners.len());
        Reg((self.owners.len() - 1).try_into().unwrap_or(u16::MAX))
    }

    fn mark(&self) -> Mark {
        Mark(self.owners.len())
    }

    fn release(&mut self, mark: Mark) {
        self.owners.truncate(mark.0);
    }

    /// Runs `emit`, then frees the registers that it took.
    fn scoped<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.mark();
        let result = emit(self);
        self.release(mark);
        result
    }

    /// Asks for a result in any register.
    fn anywhere(&self) -> Out {
        Out { dst: None, mark: self.mark() }
    }

    fn at_register(&self, dst: Reg) -> Out {
        Out { dst: Some(dst), mark: self.mark() }
    }

    /// The register for an expression's last instruction, which may be one that an operand had.
    fn result(&mut self, out: Out) -> Reg {
        self.release(out.mark);
        out.dst.unwrap_or_else(|| self.temp())
    }

    /// A register in which to build a result step by step.
    fn scratch(&mut self, out: Out) -> Reg {
        out.dst.filter(|dst| self.owners[dst.index()].is_none()).unwrap_or_else(|| self.temp())
    }

    /// Leaves the result in `reg` where `out` wants it, and frees the other temporaries.
    fn settle(&mut self, out: Out, reg: Reg) -> Reg {
        let dst = out.dst.unwrap_or(reg);
        self.copy(dst, reg);
        self.release(Mark(out.mark.0.max(dst.index() + 1)));
        dst
    }

    /// Emits an expression's last instruction.
    fn produce(&mut self, out: Out, instruction: impl FnOnce(Reg) -> I) -> Reg {
        let dst = self.result(out);
        self.emit(instruction(dst));
        dst
    }

    /// Emits an instruction that writes a new temporary.
    fn compute(&mut self, instruction: impl FnOnce(Reg) -> I) -> Reg {
        self.produce(self.anywhere(), instruction)
    }

    /// Blames the next instructions on this offset in the source.
    fn at(&mut self, position: u32) {
        self.asm.position = position;
    }

    fn emit(&mut self, instruction: I) {
        self.asm.emit(instruction);
    }

    fn copy(&mut self, dst: Reg, src: Reg) {
        if dst != src {
            self.emit(I::Move { dst, src });
        }
    }

    fn set_oddball(&mut self, dst: Reg, value: Oddball) {
        self.emit(I::LoadOddball { dst, value });
    }

    fn oddball(&mut self, value: Oddball) -> Reg {
        self.compute(|dst| I::LoadOddball { dst, value })
    }

    fn boolean(&mut self, value: bool) -> Reg {
        self.oddball(fold::boolean(value))
    }

    fn int(&mut self, value: i32) -> Reg {
        self.compute(|dst| I::LoadInt { dst, value })
    }

    fn constant(&mut self, constant: Constant) -> Reg {
        let constant = self.asm.constant(constant);
        self.compute(|dst| I::LoadConstant { dst, constant })
    }

    fn string(&mut self, text: &'a str) -> Reg {
        let constant = self.asm.string(text);
        self.compute(|dst| I::LoadConstant { dst, constant })
    }

    fn runtime(&mut self, out: Out, function: RuntimeFn, arguments: &[Reg]) -> Reg {
        let args = self.asm.list(arguments);
        self.produce(out, |dst| I::Runtime { dst, function, args })
    }

    /// Calls a runtime function for its result, in a new temporary.
    fn ask(&mut self, function: RuntimeFn, arguments: &[Reg]) -> Reg {
        self.runtime(self.anywhere(), function, arguments)
    }

    /// Calls a runtime function for its effect.
    fn perform(&mut self, function: RuntimeFn, arguments: &[Reg]) {
        self.scoped(|e| e.ask(function, arguments));
    }

    /// Throws the error that `constructor`, a runtime function, makes from a message.
    fn throw_new(&mut self, constructor: RuntimeFn, message: &str) {
        let out = self.anywhere();
        let message = self.constant(Constant::String(message.into()));
        let value = self.runtime(out, constructor, &[message]);
        self.emit(I::Throw { rethrow: false, value });
        self.release(out.mark);
    }

    fn throw_type_error(&mut self, message: &str) {
        self.throw_new(RuntimeFn::NewTypeError, message);
    }

    /// Throws a TypeError unless the predicate's answer is `expected`.
    fn require(&mut self, value: Reg, predicate: Predicate, expected: bool, message: &str) {
        self.if_test(value, predicate, !expected, |e| e.throw_type_error(message));
    }

    fn label(&mut self) -> Label {
        self.asm.label()
    }

    fn bind(&mut self, label: Label) {
        if let Some(first_jump) = self.asm.bind(label) {
            self.forget_checks_after(first_jump);
        }
    }

    fn forget_checks_after(&mut self, pc: Pc) {
        self.checked.truncate(self.checked.partition_point(|&(_, since)| since <= pc));
    }

    fn jump(&mut self, target: Label) {
        self.asm.jump(target);
    }

    fn jump_if_test(&mut self, value: Reg, predicate: Predicate, when: bool, target: Label) {
        self.emit(I::JumpIfTest { when, value, predicate, target });
    }

    fn jump_if_int(&mut self, lhs: Reg, rhs: i32, when: bool, target: Label) {
        self.emit(I::JumpIfCompareInt { when, lhs, comparison: Comparison::StrictEqual, rhs, target });
    }

    /// Emits code that the jump made by `skip` goes around.
    fn unless(&mut self, skip: impl FnOnce(Label) -> I, then: impl FnOnce(&mut Self)) {
        let after = self.label();
        self.emit(skip(after));
        self.scoped(then);
        self.bind(after);
    }

    /// Emits code that runs if the predicate's answer is `when`.
    fn if_test(&mut self, value: Reg, predicate: Predicate, when: bool, then: impl FnOnce(&mut Self)) {
        self.unless(|target| I::JumpIfTest { when: !when, value, predicate, target }, then);
    }

    /// Emits code that runs if `lhs === rhs` is `when`.
    fn if_int(&mut self, lhs: Reg, rhs: i32, when: bool, then: impl FnOnce(&mut Self)) {
        let comparison = Comparison::StrictEqual;
        self.unless(|target| I::JumpIfCompareInt { when: !when, lhs, comparison, rhs, target }, then);
    }

    /// Emits `first`, or `second` if the jump made by `to_second` is taken.
    fn either(
        &mut self,
        to_second: impl FnOnce(Label) -> I,
        first: impl FnOnce(&mut Self),
        second: impl FnOnce(&mut Self),
    ) {
        let end = self.label();
        self.unless(to_second, |e| {
            first(e);
            e.jump(end);
        });
        self.scoped(second);
        self.bind(end);
    }
}
