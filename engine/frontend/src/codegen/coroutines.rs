//! Functions that can be suspended, made of ordinary instructions so that no tier knows about them.
//!
//! The function itself only binds its parameters and makes a closure of its *body*, which is called as
//! `body(mode, value)` to start it and to resume it. To suspend, the body saves its live registers and the number of the
//! place in a *frame*, which is a few more slots of the function's context, and returns.
//!
//! ```text
//!         state = frame.state             A jump into the middle of a loop would make it irreducible, so the way to a
//!         Switch state [2: header]        place inside one leads through the loop's header.
//!         ...
//! header: Switch state [2: resume]
//!         ...
//!         frame.saved = i; frame.state = 2; Return
//! resume: i = frame.saved; state = 0
//!         ...
//!         Loop header
//! ```
//!
//! The body is generated twice: first as if it never returned in between, which shows what is live where.

use std::ops::Range;

use gearbox_bytecode::{
    CompiledFunction, Flow, FunctionKind, Instruction as I, Oddball, Pc, Reg, RuntimeFn, SyntaxError,
};

use super::assembler::Label;
use super::{Emitter, Out};
use crate::scopes::{ScopeKind, Storage, VarId};

/// The body's parameters, and its first local.
pub(super) const MODE: Reg = Reg::parameter(0);
pub(super) const SENT: Reg = Reg::parameter(1);
pub(super) const STATE: Reg = Reg::parameter(2);

/// The slots of the frame. The owner is the promise of an async function, or the async generator.
const STATE_SLOT: u32 = 0;
const OWNER_SLOT: u32 = 1;
const FIRST_SAVED_SLOT: u32 = 2;

/// The states, besides `undefined` before the start.
pub(super) const RUNNING: i32 = 0;
pub(super) const FINISHED: i32 = 1;
const FIRST_SUSPENSION: i32 = 2;

/// A suspension or a loop's header.
struct Point {
    /// Where it is in the first version of the code, and what is live there.
    pc: Pc,
    live: Vec<Reg>,
    /// The loop around it.
    within: Option<usize>,
    /// The suspensions that it is or contains.
    suspensions: Range<usize>,
    /// Where resuming enters it.
    entry: Label,
}

#[derive(Default)]
pub(super) struct Coroutine {
    is_planned: bool,
    suspensions: Vec<Point>,
    loops: Vec<Point>,
    live_at_start: Vec<Reg>,
    /// How far the generation has got.
    next_suspension: usize,
    next_loop: usize,
    current_loop: Option<usize>,
}

impl Coroutine {
    fn point(&self, pc: Pc) -> Point {
        let suspensions = self.next_suspension..self.next_suspension;
        Point { pc, live: Vec::new(), within: self.current_loop, suspensions, entry: Label::default() }
    }

    fn plan(mut self, flow: &Flow) -> Coroutine {
        let live = |pc| flow.live_before(pc).iter().filter(|&reg| reg > STATE).collect();
        self.suspensions.iter_mut().chain(&mut self.loops).for_each(|point| point.live = live(point.pc));
        let (suspensions, loops) = (self.suspensions, self.loops);
        Coroutine { is_planned: true, suspensions, loops, live_at_start: live(Pc(0)), ..Coroutine::default() }
    }

    /// For each of these suspensions, the next place on the way to it from the header of `level`.
    fn routes(&self, level: Option<usize>, suspensions: Range<usize>) -> Vec<Label> {
        let route = |point: &Point| {
            let (mut entry, mut within) = (point.entry, point.within);
            while let Some(outer) = within.filter(|_| within != level) {
                (entry, within) = (self.loops[outer].entry, self.loops[outer].within);
            }
            entry
        };
        self.suspensions[suspensions].iter().map(route).collect()
    }
}

impl<'a> Emitter<'a> {
    /// Emits the function that binds the parameters and sets the body going.
    pub(super) fn start_coroutine(&mut self) -> Result<(), SyntaxError> {
        let (body, received, frame_size) = self.compile_body()?;
        let rest = self.receive(frame_size);
        if self.is_module() {
            let parent = self.current_context();
            let frame = self.compute(|dst| I::NewContext { dst, parent, size: frame_size, holes: 0 });
            self.write_slot(self.info.scope, self.analysis[self.info.scope].slots, frame);
        }
        let prepare = |e: &mut Self| {
            e.bind_parameters(rest);
            for (slot, &variable) in (FIRST_SAVED_SLOT..).zip(&received) {
                e.write_frame(slot, e.analysis[variable].register.get());
            }
            let name = e.name.clone();
            e.instantiate_template(e.anywhere(), e.unit.part(e.id, name, body))
        };
        let result = match self.info.kind {
            FunctionKind::Generator => {
                let body = prepare(self);
                self.ask(RuntimeFn::NewGenerator, &[Reg::CALLEE, body])
            }
            FunctionKind::AsyncGenerator => {
                let body = prepare(self);
                let generator = self.ask(RuntimeFn::NewAsyncGenerator, &[Reg::CALLEE, body]);
                self.write_frame(OWNER_SLOT, generator);
                generator
            }
            _ => {
                let promise = self.ask(RuntimeFn::NewPromise, &[]);
                self.write_frame(OWNER_SLOT, promise);
                let start = |e: &mut Self| {
                    let body = prepare(e);
                    e.call_with(e.anywhere(), body, None, &[]);
                };
                self.try_catch(start, |e, error| e.perform(RuntimeFn::RejectPromise, &[promise, error]));
                promise
            }
        };
        self.return_value(result);
        Ok(())
    }

    /// The body, the variables that it wants in its frame at the start, and the size of the frame.
    fn compile_body(&self) -> Result<(CompiledFunction, Vec<VarId>, u32), SyntaxError> {
        let generate = |coroutine| {
            let mut body = Emitter::new(self.unit, self.id, self.name.clone());
            body.coroutine = Some(coroutine);
            let received = body.coroutine_body();
            (body, received)
        };
        let (mut draft, _) = generate(Coroutine::default());
        let points = draft.coroutine.take().expect("it was set above");
        let plan = points.plan(&Flow::new(&draft.into_code()?));
        let saved = plan.suspensions.iter().map(|point| point.live.len()).max().unwrap_or(0);
        let (body, received) = generate(plan);
        let frame_size = FIRST_SAVED_SLOT + saved.max(received.len()) as u32;
        Ok((body.finish()?, received, frame_size))
    }

    fn coroutine_body(&mut self) -> Vec<VarId> {
        let scope = self.info.scope;
        self.outer_depth = self.analysis[scope].context_depth;
        self.asm.code.parameter_count = 2;
        [MODE, SENT, STATE].iter().for_each(|_| _ = self.temp());
        self.allocate(scope, |_| true);
        if self.info.body_scope != scope {
            self.allocate(self.info.body_scope, |_| true);
        }
        self.has_vars = true;
        let Coroutine { suspensions, loops, .. } = self.coroutine.as_mut().expect("this is a body");
        suspensions.iter_mut().chain(loops).for_each(|point| point.entry = self.asm.label());

        self.read_frame(self.at_register(STATE), STATE_SLOT, false);
        let mut received = Vec::new();
        let run = |e: &mut Self| {
            received = e.load_received();
            e.body();
        };
        match self.info.kind {
            FunctionKind::Generator => self.generator_body(run),
            kind => {
                self.dispatch(&[]);
                let ends = match kind {
                    FunctionKind::AsyncGenerator => [RuntimeFn::AsyncGeneratorReturn, RuntimeFn::AsyncGeneratorThrow],
                    _ => [RuntimeFn::ResolvePromise, RuntimeFn::RejectPromise],
                };
                self.settling(ends, Self::owner, run);
            }
        }
        received
    }

    /// Jumps towards the suspension that `STATE` names. `before` are the targets for the states below theirs.
    pub(super) fn dispatch(&mut self, before: &[Label]) {
        let coroutine = self.plan();
        let count = if coroutine.is_planned { coroutine.suspensions.len() } else { 0 };
        let targets = [before, &coroutine.routes(None, 0..count)].concat();
        self.asm.switch(STATE, FIRST_SUSPENSION - before.len() as i32, targets);
    }

    fn plan(&mut self) -> &mut Coroutine {
        self.coroutine.as_mut().expect("only a body is suspended")
    }

    /// Gives their first values to the registers that are live at the start, and lists the variables taken from the frame.
    fn load_received(&mut self) -> Vec<VarId> {
        let mut received = Vec::new();
        for register in std::mem::take(&mut self.plan().live_at_start) {
            let variable = self.owners.get(register.index()).copied().flatten();
            match variable.filter(|&id| self.analysis[id].scope == self.info.scope && self.is_received(id)) {
                Some(variable) => {
                    debug_assert_eq!(self.analysis[variable].storage, Storage::Register);
                    self.read_frame(self.at_register(register), FIRST_SAVED_SLOT + received.len() as u32, false);
                    received.push(variable);
                }
                None => self.set_oddball(register, Oddball::Undefined),
            }
        }
        received
    }

    /// Emits `body`, whose result goes to the first of two runtime functions and whose exception goes to the second.
    pub(super) fn settling(
        &mut self,
        [on_return, on_throw]: [RuntimeFn; 2],
        owner: impl Fn(&mut Self) -> Reg,
        body: impl FnOnce(&mut Self),
    ) {
        let start = self.asm.begin_try();
        let outcome = self.with_epilogue(body);
        let range = self.asm.end_try(start);
        for function in [on_return, on_throw] {
            if function == on_throw {
                self.catch(range, outcome);
            }
            let arguments = [owner(self), outcome];
            let value = self.ask(function, &arguments);
            self.emit(I::Return { value });
        }
    }

    fn is_module(&self) -> bool {
        self.analysis[self.info.scope].kind == ScopeKind::Module
    }

    /// A module's context is made before its body is compiled, so it only has a slot that points to the frame.
    fn module_frame(&mut self) -> Option<Reg> {
        let scope = self.info.scope;
        self.is_module().then(|| self.read_slot(self.anywhere(), scope, self.analysis[scope].slots, true))
    }

    fn read_frame(&mut self, out: Out, slot: u32, immutable: bool) -> Reg {
        match self.module_frame() {
            Some(context) => self.produce(out, |dst| I::GetSlot { dst, context, slot }),
            None => self.read_slot(out, self.info.scope, self.analysis[self.info.scope].slots + slot, immutable),
        }
    }

    fn write_frame(&mut self, slot: u32, value: Reg) {
        self.scoped(|e| match e.module_frame() {
            Some(context) => e.emit(I::SetSlot { context, value, slot }),
            None => e.write_slot(e.info.scope, e.analysis[e.info.scope].slots + slot, value),
        });
    }

    pub(super) fn owner(&mut self) -> Reg {
        self.read_frame(self.anywhere(), OWNER_SLOT, true)
    }

    pub(super) fn set_state(&mut self, state: i32) {
        self.scoped(|e| {
            let state = e.int(state);
            e.write_frame(STATE_SLOT, state);
        });
    }

    /// Returns `result` from the body, and carries on from here when it is next called.
    pub(super) fn suspend(&mut self, result: Reg) {
        if !self.asm.is_reachable() {
            return;
        }
        let after = Pc(self.asm.pc().0 + 1);
        let coroutine = self.plan();
        let index = coroutine.next_suspension;
        if !coroutine.is_planned {
            coroutine.suspensions.push(coroutine.point(after));
            coroutine.next_suspension += 1;
            return self.emit(I::Move { dst: SENT, src: result });
        }
        coroutine.next_suspension += 1;
        let Point { live, within, entry, .. } = &mut coroutine.suspensions[index];
        let (live, in_loop, entry) = (std::mem::take(live), within.is_some(), *entry);
        (FIRST_SAVED_SLOT..).zip(&live).for_each(|(slot, &register)| self.write_frame(slot, register));
        self.set_state(FIRST_SUSPENSION + index as i32);
        self.emit(I::Return { value: result });
        // Not `bind`: what was known before the suspension still holds.
        self.asm.bind(entry);
        for (slot, register) in (FIRST_SAVED_SLOT..).zip(live) {
            self.read_frame(self.at_register(register), slot, false);
        }
        if in_loop {
            self.emit(I::LoadInt { dst: STATE, value: RUNNING });
        }
    }

    /// Starts a loop. Returns its header, and what `close_loop` needs.
    pub(super) fn open_loop(&mut self) -> (Pc, Option<usize>) {
        let Some(coroutine) = self.coroutine.as_mut().filter(|_| self.asm.is_reachable()) else {
            return (self.asm.loop_header(), None);
        };
        let index = coroutine.next_loop;
        coroutine.next_loop += 1;
        if !coroutine.is_planned {
            let header = self.asm.loop_header();
            coroutine.loops.push(coroutine.point(header));
            coroutine.current_loop = Some(index);
            return (header, Some(index));
        }
        let Point { live, within, suspensions, entry, .. } = &coroutine.loops[index];
        let (first, entry) = (FIRST_SUSPENSION + suspensions.start as i32, *entry);
        let targets = coroutine.routes(Some(index), suspensions.clone());
        if !targets.is_empty() {
            // Resuming never reads what the header expects, but must not pass it garbage. An integer upsets no
            // speculation, as `undefined` would.
            let given = within.map_or(&[][..], |outer| &coroutine.loops[outer].live);
            let missing: Vec<_> = live.iter().copied().filter(|reg| given.binary_search(reg).is_err()).collect();
            let header = self.asm.label();
            if !missing.is_empty() {
                self.asm.jump(header);
            }
            self.asm.bind(entry);
            missing.into_iter().for_each(|dst| self.asm.emit(I::LoadInt { dst, value: 0 }));
            self.asm.bind(header);
        }
        let header = self.asm.loop_header();
        self.asm.switch(STATE, first, targets);
        (header, None)
    }

    pub(super) fn close_loop(&mut self, drafted: Option<usize>) {
        if let Some(index) = drafted {
            let coroutine = self.plan();
            coroutine.loops[index].suspensions.end = coroutine.next_suspension;
            coroutine.current_loop = coroutine.loops[index].within;
        }
    }
}
