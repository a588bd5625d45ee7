//! Scopes, contexts and the variables in them.

use gearbox_bytecode::{Instruction as I, Oddball, Predicate, Reg, RuntimeFn};
use oxc_span::Span;

use super::{Emitter, Mark, Out};
use crate::scopes::{Access, Link, Name, RefId, ScopeId, ScopeKind, Storage, VarId, VarKind};

/// How many of the latest checks for the hole are searched for one that makes the next needless.
const REMEMBERED_CHECKS: usize = 32;

/// What leaving a scope restores.
pub(super) struct OpenScope {
    scope: ScopeId,
    mark: Mark,
    contexts: usize,
    controls: usize,
}

impl OpenScope {
    /// The same scope, which leaves alone the first `controls` of the controls around it.
    pub fn above(self, controls: usize) -> OpenScope {
        OpenScope { controls, ..self }
    }
}

/// A name, and the `with` object or `eval` variables in which it was found, if there are any to search.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub reference: RefId,
    /// Holds `undefined` if none of them has the name.
    pub object: Option<Reg>,
}

impl<'a> Emitter<'a> {
    /// Gives a register to each of a scope's variables that `needs_one` and does not live in a context.
    pub(super) fn allocate(&mut self, scope: ScopeId, needs_one: impl Fn(VarId) -> bool) {
        for &id in &self.analysis[scope].variables {
            if self.analysis[id].storage == Storage::Register && needs_one(id) {
                let register = self.temp();
                self.place_in(id, register);
                self.has_vars |= self.analysis[id].kind.is_var();
            }
        }
    }

    pub(super) fn place_in(&mut self, variable: VarId, register: Reg) {
        self.analysis[variable].register.set(register);
        self.owners[register.index()] = Some(variable);
    }

    /// Creates a scope's context, if it has one, with room for `extra` slots after those of its variables.
    pub(super) fn open_context(&mut self, id: ScopeId, extra: u32) {
        let scope = &self.analysis[id];
        if scope.has_context {
            let out = self.anywhere();
            let parent = self.current_context();
            let context =
                self.produce(out, |dst| I::NewContext { dst, parent, size: scope.slots + extra, holes: scope.holes });
            self.contexts.push(context);
        }
        self.scope = id;
    }

    pub(super) fn current_context(&mut self) -> Reg {
        self.contexts.last().copied().unwrap_or_else(|| self.compute(|dst| I::OuterContext { dst }))
    }

    /// Starts the dead zone of a scope's variables that are in registers.
    pub(super) fn fill_holes(&mut self, scope: ScopeId) {
        for variable in self.analysis[scope].variables.iter().map(|&id| &self.analysis[id]) {
            if variable.needs_hole && variable.storage == Storage::Register && variable.name != Name::THIS {
                self.set_oddball(variable.register.get(), Oddball::Hole);
            }
        }
    }

    /// Reserves a scope's registers. [`Self::instantiate`] then makes its variables.
    pub(super) fn reserve_scope(&mut self, scope: Option<ScopeId>) -> OpenScope {
        let open = OpenScope {
            scope: self.scope,
            mark: self.mark(),
            contexts: self.contexts.len(),
            controls: self.controls.len(),
        };
        scope.inspect(|&scope| self.allocate(scope, |_| true));
        open
    }

    pub(super) fn instantiate(&mut self, scope: ScopeId) {
        self.open_context(scope, 0);
        self.fill_holes(scope);
        self.hoist_functions(scope);
    }

    pub(super) fn leave_scope(&mut self, open: OpenScope) {
        self.dispose_resources(open.controls);
        self.scope = open.scope;
        self.contexts.truncate(open.contexts);
        self.release(open.mark);
    }

    pub(super) fn in_scope(&mut self, scope: Option<ScopeId>, emit: impl FnOnce(&mut Self)) {
        let open = self.reserve_scope(scope);
        scope.inspect(|&scope| self.instantiate(scope));
        emit(self);
        self.leave_scope(open);
    }

    /// Gives the next iteration of a `for` loop its own copy of the current scope's context.
    pub(super) fn renew_context(&mut self) {
        let scope = &self.analysis[self.scope];
        let Some(old) = self.contexts.pop_if(|_| scope.has_context) else { return };
        self.scoped(|e| {
            e.open_context(e.scope, 0);
            let (new, value) = (e.contexts.pop().expect("it was just opened"), e.temp());
            for slot in 0..scope.slots {
                e.emit(I::GetSlot { dst: value, context: old, slot });
                e.emit(I::SetSlot { context: new, value, slot });
            }
            e.copy(old, new);
        });
        self.contexts.push(old);
    }

    /// The register with a scope's context, or else how far above the captured context it is.
    fn locate(&self, scope: ScopeId) -> Result<Reg, u16> {
        let depth = self.analysis[scope].context_depth;
        match self.outer_depth.checked_sub(depth) {
            Some(distance) => Err(distance as u16),
            None => Ok(self.contexts[(depth - self.outer_depth - 1) as usize]),
        }
    }

    pub(super) fn read_slot(&mut self, out: Out, scope: ScopeId, slot: u32, immutable: bool) -> Reg {
        let location = self.locate(scope);
        self.produce(out, |dst| match location {
            Ok(context) => I::GetSlot { dst, context, slot },
            Err(depth) => I::GetOuter { dst, immutable, depth, slot },
        })
    }

    pub(super) fn write_slot(&mut self, scope: ScopeId, slot: u32, value: Reg) {
        self.emit(match self.locate(scope) {
            Ok(context) => I::SetSlot { context, value, slot },
            Err(depth) => I::SetOuter { value, depth, slot },
        });
    }

    /// Reads a variable without checking it. One in a register is left there, whatever `out` asks for.
    pub(super) fn read(&mut self, out: Out, id: VarId) -> Reg {
        let variable = &self.analysis[id];
        let Storage::Slot(slot) = variable.storage else { return variable.register.get() };
        match (variable.kind, variable.link.get()) {
            (VarKind::Import, Link::Indirect(exported)) => {
                let context = self.read_slot(self.anywhere(), variable.scope, slot, true);
                self.produce(out, |dst| I::GetSlot { dst, context, slot: exported })
            }
            (VarKind::Import, Link::Direct) => self.read_slot(out, variable.scope, slot + 1, true),
            _ => self.read_slot(out, variable.scope, slot, !variable.mutable),
        }
    }

    pub(super) fn fetch(&mut self, variable: VarId) -> Reg {
        self.read(self.anywhere(), variable)
    }

    /// Reads a hidden variable that the analysis has made for this use.
    pub(super) fn fetch_hidden(&mut self, scope: ScopeId, name: Name) -> Reg {
        self.fetch(self.analysis.find(scope, name).expect("the analysis saw this use"))
    }

    /// Writes a variable, whatever its kind and state.
    pub(super) fn write(&mut self, id: VarId, value: Reg) {
        let variable = &self.analysis[id];
        match variable.storage {
            Storage::Slot(slot) => self.write_slot(variable.scope, slot, value),
            _ => self.copy(variable.register.get(), value),
        }
    }

    /// Writes a hidden variable, if anything uses it.
    pub(super) fn write_hidden(&mut self, scope: ScopeId, name: Name, value: Reg) {
        self.analysis.find(scope, name).inspect(|&variable| self.write(variable, value));
    }

    fn was_checked(&self, variable: VarId) -> bool {
        self.checked.iter().rev().take(REMEMBERED_CHECKS).any(|&(checked, _)| checked == variable)
    }

    pub(super) fn note_initialized(&mut self, variable: VarId) {
        self.checked.push((variable, self.asm.pc()));
    }

    fn read_checked(&mut self, out: Out, variable: VarId, needs_check: bool) -> Reg {
        if !needs_check || self.was_checked(variable) {
            return self.read(out, variable);
        }
        let dst = out.dst.filter(|dst| self.owners[dst.index()].is_none());
        let value = self.read(Out { dst, ..out }, variable);
        let name = self.asm.string(self.analysis[self.analysis[variable].name]);
        self.emit(I::CheckInitialized { value, name });
        self.note_initialized(variable);
        value
    }

    pub(super) fn this_variable(&self) -> VarId {
        self.analysis.find(self.info.receiver.scope, Name::THIS).expect("the analysis saw this use")
    }

    pub(super) fn this(&mut self, out: Out) -> Reg {
        if let Some(object) = self.initialized_object {
            return self.produce(out, |dst| I::Move { dst, src: object });
        }
        let this = self.this_variable();
        self.read_checked(out, this, self.analysis[this].needs_hole)
    }

    /// Copies a variable's value out of its register if the code in `span` may assign it.
    pub(super) fn protect(&mut self, reg: Reg, span: Span) -> Reg {
        match self.owners[reg.index()] {
            Some(variable) if self.analysis[variable].is_written_in(span) => {
                self.compute(|dst| I::Move { dst, src: reg })
            }
            _ => reg,
        }
    }

    pub(super) fn name_of(&self, reference: RefId) -> &'a str {
        self.analysis[self.analysis[reference].name]
    }

    pub(super) fn is_dynamic(&self, reference: RefId) -> bool {
        self.analysis.dynamic_scopes(reference).next().is_some()
    }

    /// Searches the objects that may bind a name. `this` gets the object if it is a `with` statement's.
    pub(super) fn resolve(&mut self, reference: RefId, this: Option<Reg>) -> Binding {
        if !self.is_dynamic(reference) {
            return Binding { reference, object: None };
        }
        let (object, found) = (self.temp(), self.label());
        for scope in self.analysis.dynamic_scopes(reference).map(|scope| &self.analysis[scope]) {
            let is_with = scope.kind == ScopeKind::With;
            let candidate = self.read(self.at_register(object), scope.object.expect("the scope is dynamic"));
            self.copy(object, candidate);
            self.if_test(object, Predicate::Undefined, false, |e| {
                match this {
                    Some(this) if is_with => e.copy(this, object),
                    Some(this) => e.set_oddball(this, Oddball::Undefined),
                    None => {}
                }
                let arguments = [object, e.string(e.name_of(reference)), e.boolean(is_with)];
                let value = e.ask(RuntimeFn::HasBinding, &arguments);
                e.emit(I::JumpIfTruthy { when: true, value, target: found });
            });
        }
        [Some(object), this].into_iter().flatten().for_each(|reg| self.set_oddball(reg, Oddball::Undefined));
        self.bind(found);
        Binding { reference, object: Some(object) }
    }

    /// Emits `found` for when a search found the name in `object`, and `otherwise` for the variable itself.
    pub(super) fn on_binding(&mut self, object: Reg, found: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let is_missing = |target| I::JumpIfTest { when: true, value: object, predicate: Predicate::Undefined, target };
        self.either(is_missing, found, otherwise);
    }

    pub(super) fn load_binding(&mut self, out: Out, binding: Binding, in_typeof: bool) -> Reg {
        let Binding { reference, object } = binding;
        self.at(self.analysis[reference].position);
        let Some(object) = object else { return self.load_variable(out, reference, in_typeof) };
        let dst = self.scratch(out);
        self.on_binding(
            object,
            |e| {
                let arguments = [object, e.string(e.name_of(reference)), e.boolean(e.strict())];
                e.runtime(e.at_register(dst), RuntimeFn::GetBinding, &arguments);
            },
            |e| {
                let value = e.load_variable(e.at_register(dst), reference, in_typeof);
                e.copy(dst, value);
            },
        );
        dst
    }

    fn load_variable(&mut self, out: Out, reference: RefId, in_typeof: bool) -> Reg {
        let Some(variable) = self.analysis[reference].variable else {
            let name = self.asm.string(self.name_of(reference));
            return self.produce(out, |dst| I::GetGlobal { dst, in_typeof, name, site: Default::default() });
        };
        let is_indirect = matches!(self.analysis[variable].link.get(), Link::Indirect(_));
        self.read_checked(out, variable, self.analysis[reference].needs_check || is_indirect)
    }

    /// The register that a store to `reference` amounts to writing, if it is that simple.
    pub(super) fn target_register(&self, reference: RefId) -> Option<Reg> {
        let id = self.analysis[reference].variable?;
        let variable = &self.analysis[id];
        let is_plain = self.analysis[reference].access == Access::Initialize
            || variable.kind.is_assignable()
                && (!self.analysis[reference].needs_check || self.was_checked(id))
                && !self.is_dynamic(reference);
        (is_plain && variable.storage == Storage::Register).then(|| variable.register.get())
    }

    pub(super) fn store_binding(&mut self, binding: Binding, value: Reg) {
        let Binding { reference, object } = binding;
        self.at(self.analysis[reference].position);
        let Some(object) = object else { return self.scoped(|e| e.store_variable(reference, value)) };
        self.on_binding(
            object,
            |e| {
                let arguments = [object, e.string(e.name_of(reference)), e.boolean(e.strict()), value];
                e.perform(RuntimeFn::SetBinding, &arguments);
            },
            |e| e.store_variable(reference, value),
        );
    }

    fn store_variable(&mut self, reference: RefId, value: Reg) {
        let initializes = self.analysis[reference].access == Access::Initialize;
        let Some(variable) = self.analysis[reference].variable else {
            if initializes {
                let name = self.string(self.name_of(reference));
                return self.perform(RuntimeFn::InitializeGlobal, &[name, value]);
            }
            let name = self.asm.string(self.name_of(reference));
            return self.emit(I::SetGlobal { strict: self.strict(), value, name, site: Default::default() });
        };
        if self.analysis[reference].needs_check && !self.was_checked(variable) {
            self.read_checked(self.anywhere(), variable, true);
        }
        match self.analysis[variable].kind {
            kind if initializes || kind.is_assignable() => self.write(variable, value),
            VarKind::FunctionName if !self.strict() => {}
            _ => self.throw_type_error("Assignment to constant variable."),
        }
    }
}
