//! Matches references to variables, then decides where each variable lives.

use super::*;
use crate::syntax::are_simple;

/// Variables beyond this many go into a context. That leaves the frame room for temporaries, and keeps the sets that
/// liveness works with small.
const MAX_REGISTER_VARIABLES: u32 = 4096;

/// The variable that each name means in one scope. Moving it from scope to scope in the order of the walk takes linear
/// time in all.
struct Visible {
    by_name: Vec<Option<VarId>>,
    /// For each variable, the one that it hides.
    hidden: Vec<Option<VarId>>,
    open: Vec<ScopeId>,
}

impl Visible {
    fn move_to(&mut self, analysis: &Analysis, scope: ScopeId) {
        if self.open.last() == Some(&scope) {
            return;
        }
        let is_closed = |&scope: &ScopeId| self.open.get(analysis[scope].depth as usize) != Some(&scope);
        let entering: SmallVec<ScopeId, 8> = analysis.chain(scope).take_while(is_closed).collect();
        let variables = |scope: ScopeId| {
            analysis[scope].variables.iter().copied().filter(|&id| analysis[id].storage != Storage::Outside)
        };
        let kept = analysis[scope].depth as usize + 1 - entering.len();
        for id in self.open.drain(kept..).rev().flat_map(variables) {
            self.by_name[analysis[id].name.0 as usize] = self.hidden[id.0 as usize];
        }
        self.open.extend(entering.iter().rev());
        for id in entering.into_iter().rev().flat_map(variables) {
            self.hidden[id.0 as usize] = self.by_name[analysis[id].name.0 as usize].replace(id);
        }
    }
}

impl Analysis<'_> {
    pub(super) fn resolved(mut self) -> Self {
        let scopes = (0..self.scopes.len() as u32).map(ScopeId);
        for id in scopes.clone() {
            let inherited = self[id].parent.and_then(|parent| self[parent].dynamic);
            self[id].dynamic = self[id].object.map(|_| id).or(inherited);
        }
        let (by_name, hidden) = (vec![None; self.names.len()], vec![None; self.variables.len()]);
        let mut visible = Visible { by_name, hidden, open: Vec::new() };
        for id in (0..self.references.len() as u32).map(RefId) {
            visible.move_to(&self, self[id].scope);
            self[id].variable = visible.by_name[self[id].name.0 as usize];
            self.note_use(id);
        }
        for id in (0..self.functions.len() as u32).map(FnId) {
            self.settle_parameters(id);
        }
        for id in scopes {
            if self[id].function != FnId::OUTSIDE {
                self.lay_out(id);
            }
        }
        self
    }

    fn note_use(&mut self, id: RefId) {
        let Reference { scope, position, access, writes_primitive, variable, .. } = self[id];
        let function = self[scope].function;
        if self[scope].dynamic.is_some() {
            let foreign = self.dynamic_scopes(id).filter(|&scope| self[scope].function != function);
            for object in foreign.filter_map(|scope| self[scope].object).collect::<SmallVec<_, 4>>() {
                self[object].captured = true;
            }
        }
        let Some(variable) = variable else { return };
        let owner = self[self[variable].scope].function;
        let initialized = &self[variable].initialized;
        let needs_check = access != Access::Initialize
            && *initialized != (0..u32::MAX)
            && (owner == FnId::OUTSIDE || !initialized.contains(&self.earliest_run(function, owner, position)));
        self[id].needs_check = needs_check;

        let variable = &mut self[variable];
        variable.needs_hole |= needs_check;
        variable.captured |= owner != function;
        variable.used |= access != Access::Initialize;
        if access == Access::Read || access != Access::Initialize && !variable.kind.is_assignable() {
            return;
        }
        variable.may_hold_object |= !writes_primitive;
        match access {
            Access::Write => variable.mutable = true,
            _ => variable.define(),
        }
        if access != Access::Initialize && owner == function {
            variable.writes.push(position);
        }
    }

    /// How far `owner` must have got before the code at `position` in `function` can run.
    fn earliest_run(&self, mut function: FnId, owner: FnId, mut position: u32) -> u32 {
        while function != owner {
            position = self[function].created_at;
            function = self[self[self[function].scope].parent.expect("the owner encloses the function")].function;
        }
        position
    }

    fn settle_parameters(&mut self, function: FnId) {
        let FunctionInfo { scope, body_scope, parameters, arguments, .. } = self[function];
        if body_scope != scope {
            for variable in self[body_scope].variables.clone() {
                if self.shadowed_parameter(variable).is_some() {
                    self[variable].define();
                    self[variable].may_hold_object = true;
                }
            }
        }
        if arguments.is_none()
            || self[scope].arguments == ArgumentsUse::Counts
            || self[scope].strict
            || !parameters.is_some_and(are_simple)
        {
            return;
        }
        let mut parameters = self[scope].variables.clone();
        parameters.retain(|&id| self[id].kind == VarKind::Parameter);
        let escapes = self[scope].arguments == ArgumentsUse::Escapes;
        if parameters.iter().any(|&id| escapes || self[id].mutable) {
            self[function].maps_arguments = true;
            for id in parameters {
                (self[id].captured, self[id].mutable) = (true, true);
            }
        }
    }

    fn lay_out(&mut self, id: ScopeId) {
        let Scope { parent, function, sees_eval, kind, .. } = self[id];
        let same_function = parent.filter(|&parent| self[parent].function == function);
        let mut registers = same_function.map_or(0, |parent| self[parent].registers);
        let variables = std::mem::take(&mut self[id].variables);
        for &id in &variables {
            let variable = &mut self[id];
            if sees_eval {
                variable.captured = true;
                variable.may_hold_object = true;
                variable.mutable |= variable.kind.is_assignable();
                variable.needs_hole |= variable.initialized.start > 0;
            }
            variable.captured |= registers >= MAX_REGISTER_VARIABLES && variable.kind != VarKind::Parameter;
            variable.used |= variable.captured;
            registers += u32::from(!variable.captured && variable.storage == Storage::Register);
            variable.writes.sort_unstable();
        }
        let mut slots = 0;
        for holes in [true, false] {
            self[id].holes = slots;
            for &id in &variables {
                let variable = &mut self[id];
                if variable.captured && variable.needs_hole == holes && variable.storage == Storage::Register {
                    variable.storage = Storage::Slot(slots);
                    slots += if variable.kind == VarKind::Import { 2 } else { 1 };
                }
            }
        }
        let holds_frame = self[function].scope == id && self[function].is_coroutine();
        let has_context = slots > 0 || holds_frame || kind == ScopeKind::Module;
        let context_depth = parent.map_or(0, |parent| self[parent].context_depth) + u32::from(has_context);
        let scope = &mut self[id];
        (scope.variables, scope.registers, scope.slots) = (variables, registers, slots);
        (scope.has_context, scope.context_depth) = (has_context, context_depth);
    }
}
