//! Making closures, and what a function does before and after its statements.

use std::rc::Rc;

use gearbox_bytecode::{
    Constant, FunctionId, FunctionKind, FunctionTemplate, Instruction as I, Oddball, Predicate, Reg, RuntimeFn,
    SyntaxError, Text,
};
use oxc_ast::ast::{BindingPattern, Expression, FormalParameter, Function};
use oxc_span::Span;

use super::patterns::{Defaulted, Target};
use super::places::Key;
use super::{Emitter, Out};
use crate::scopes::{Code, FnId, Name, ReceiverKind, RefId, ScopeId, ScopeKind, Storage, VarId, VarKind};
use crate::syntax::are_simple;

/// What an anonymous function or class is called because of where it stands.
#[derive(Clone, Copy)]
pub(super) enum Naming<'a> {
    None,
    Name(&'a str),
    /// The property key in this register.
    Computed(Reg),
    /// Nothing, but stack traces show the path that it is assigned to.
    Path(Span),
}

impl<'a> Emitter<'a> {
    pub(super) fn named_value(&mut self, out: Out, value: &Expression<'a>, naming: Naming<'a>) -> Reg {
        if !value.is_anonymous_function_definition() {
            return self.value_to(out, value);
        }
        let reg = self.definition(out, value.without_parentheses(), naming);
        self.settle(out, reg)
    }

    /// Evaluates a function, arrow or class expression.
    pub(super) fn definition(&mut self, out: Out, definition: &Expression<'a>, naming: Naming<'a>) -> Reg {
        match definition {
            Expression::ClassExpression(class) => self.class(out, class, naming),
            Expression::FunctionExpression(function) => {
                let naming = function.id.as_ref().map_or(naming, |id| Naming::Name(id.name.as_str()));
                self.closure(out, (&function.node_id).into(), naming, "")
            }
            Expression::ArrowFunctionExpression(arrow) => self.closure(out, (&arrow.node_id).into(), naming, ""),
            _ => unreachable!("it is a definition"),
        }
    }

    /// Makes a closure. `prefix` goes before its name.
    pub(super) fn closure(&mut self, out: Out, function: FnId, naming: Naming<'a>, prefix: &'a str) -> Reg {
        let name = match naming {
            Naming::Name(name) if prefix.is_empty() => Text::from(name),
            Naming::Name(name) => format!("{prefix}{name}").as_str().into(),
            _ => "".into(),
        };
        let mut template = self.unit.template(function, name);
        if let Naming::Path(Span { start, end, .. }) = naming {
            template.assigned_path = Some(gearbox_bytecode::Span { start, end });
        }
        let closure = self.instantiate_template(out, template);
        if let Naming::Computed(key) = naming {
            self.scoped(|e| {
                let prefix = e.string(prefix);
                e.perform(RuntimeFn::SetFunctionName, &[closure, key, prefix]);
            });
        }
        closure
    }

    pub(super) fn instantiate_template(&mut self, out: Out, template: FunctionTemplate) -> Reg {
        let (context, function) = (self.current_context(), FunctionId(self.children.len() as u32));
        self.children.push(Rc::new(template));
        self.produce(out, |dst| I::NewClosure { dst, context, function })
    }

    pub(super) fn define_accessor(
        &mut self,
        object: Reg,
        (key, naming): (Key, Naming<'a>),
        function: &Function<'a>,
        is_getter: bool,
        enumerable: bool,
    ) {
        let (prefix, define) =
            if is_getter { ("get ", RuntimeFn::DefineGetter) } else { ("set ", RuntimeFn::DefineSetter) };
        let function = self.closure(self.anywhere(), (&function.node_id).into(), naming, prefix);
        let arguments = [object, self.key_register(key), function, self.boolean(enumerable)];
        self.perform(define, &arguments);
    }

    /// The function declarations of a scope, less those that a later one of the same name replaces.
    pub(super) fn surviving_functions(&self, scope: ScopeId) -> Vec<(FnId, VarId)> {
        let mut seen = rustc_hash::FxHashSet::default();
        let declarations = self.analysis[scope].hoisted.iter().rev();
        let mut functions: Vec<_> = declarations
            .filter_map(|&id| Some((id, self.analysis[id].binding.filter(|&variable| seen.insert(variable))?)))
            .collect();
        functions.reverse();
        functions
    }

    pub(super) fn hoist_functions(&mut self, scope: ScopeId) {
        for (function, id) in self.surviving_functions(scope) {
            let variable = &self.analysis[id];
            let name = if variable.name == Name::DEFAULT_EXPORT { "default" } else { self.analysis[variable.name] };
            let out = Out {
                dst: (variable.storage == Storage::Register).then(|| variable.register.get()),
                mark: self.mark(),
            };
            self.at(self.analysis[function].span.start);
            let closure = self.closure(out, function, Naming::Name(name), "");
            match variable.storage {
                Storage::Outside => self.write_outside(id, closure, RuntimeFn::DefineGlobalFunction),
                _ => self.write(id, closure),
            }
            self.release(out.mark);
        }
    }

    /// Where a sloppy block's function is declared, copies it to the `var` of the same name.
    pub(super) fn hoist_out_of_block(&mut self, function: FnId) {
        if let (Some(inner), Some(outer)) = (self.analysis[function].binding, self.analysis[function].outer_binding) {
            let value = self.fetch(inner);
            match self.analysis[outer].storage {
                Storage::Outside => self.write_outside(outer, value, RuntimeFn::HoistGlobalFunction),
                _ => self.write(outer, value),
            }
        }
    }

    /// Emits the whole function.
    pub(super) fn function(&mut self) -> Result<(), SyntaxError> {
        if self.info.is_coroutine() {
            return self.start_coroutine();
        }
        let rest = self.receive(0);
        let run = |e: &mut Self| {
            e.bind_parameters(rest);
            e.body();
        };
        match self.info.kind {
            FunctionKind::Async => {
                let promise = self.ask(RuntimeFn::NewPromise, &[]);
                self.settling([RuntimeFn::ResolvePromise, RuntimeFn::RejectPromise], |_| promise, run);
            }
            FunctionKind::DerivedConstructor => self.derived_constructor(rest),
            _ => run(self),
        }
        Ok(())
    }

    /// Emits `body` so that its `return`s lead to the place after it, with the value in the register that this gives.
    pub(super) fn with_epilogue(&mut self, body: impl FnOnce(&mut Self)) -> Reg {
        let (epilogue, result) = (self.label(), self.temp());
        self.epilogue = Some((epilogue, result));
        body(self);
        self.epilogue = None;
        self.bind(epilogue);
        result
    }

    fn parameter_items(&self) -> &'a [FormalParameter<'a>] {
        self.info.parameters.map_or(&[], |parameters| &parameters.items)
    }

    /// The variable that a parameter's pattern is, if it is a plain name.
    fn parameter_variable(&self, pattern: &BindingPattern) -> Option<VarId> {
        self.analysis[RefId::from(&pattern.get_binding_identifier()?.node_id)].variable
    }

    /// Whether a variable of the function's scope gets its value before the body runs.
    pub(super) fn is_received(&self, id: VarId) -> bool {
        let kind = self.analysis[id].kind;
        matches!(kind, VarKind::Parameter | VarKind::Hidden | VarKind::FunctionName) || self.info.arguments == Some(id)
    }

    /// Lays out the frame, and takes what the caller passed. Nothing here can throw. Returns the rest parameter's array.
    pub(super) fn receive(&mut self, extra_slots: u32) -> Option<Reg> {
        let (info, scope) = (self.info, self.info.scope);
        let count = self.parameter_items().len();
        self.asm.code.parameter_count = count as u16;
        (0..count).for_each(|_| _ = self.temp());
        let hidden = |name| self.analysis.find(scope, name);
        let own_name = info.binding.filter(|&variable| self.analysis[variable].kind == VarKind::FunctionName);
        let (this, new_target) = (hidden(Name::THIS), hidden(Name::NEW_TARGET));
        let callees = [own_name, hidden(Name::CONSTRUCTOR)];

        let mut placed = rustc_hash::FxHashSet::default();
        let parameters = self.parameter_items().iter().enumerate().rev().filter_map(|(index, item)| {
            let variable = self.parameter_variable(&item.pattern).filter(|&id| !self.analysis[id].needs_hole)?;
            Some((variable, Reg((Reg::FIRST_PARAMETER.index() + index) as u16)))
        });
        let given = callees.into_iter().flatten().map(|id| (id, Reg::CALLEE)).chain(this.map(|id| (id, Reg::THIS)));
        for (variable, register) in parameters.chain(given).collect::<Vec<_>>() {
            if self.analysis[variable].storage == Storage::Register && placed.insert(variable) {
                self.place_in(variable, register);
            }
        }
        self.allocate(scope, |id| !placed.contains(&id));
        if info.body_scope != scope && !info.is_coroutine() {
            self.allocate(info.body_scope, |_| true);
        }

        let (arguments, rest) = self.collect_arguments(count as u16);
        if self.analysis[scope].kind != ScopeKind::Module {
            self.open_context(scope, extra_slots);
        }
        if let Some(this) = this {
            if !self.strict() && info.receiver.kind == ReceiverKind::Function {
                self.emit(I::ToThis { dst: Reg::THIS, src: Reg::THIS });
            }
            if !self.analysis[this].needs_hole {
                self.write(this, Reg::THIS);
            }
        }
        callees.into_iter().flatten().for_each(|variable| self.write(variable, Reg::CALLEE));
        if new_target.is_some() || info.class.is_some() {
            self.receive_new_target(new_target);
        }
        if let (Some(variable), Some(object)) = (info.arguments, arguments) {
            self.finish_arguments(object);
            self.write(variable, object);
        }
        rest
    }

    fn register_of(&self, variable: Option<VarId>) -> Out {
        let variable = variable
            .map(|id| &self.analysis[id])
            .filter(|found| found.storage == Storage::Register && !found.needs_hole);
        Out { dst: variable.map(|variable| variable.register.get()), mark: self.mark() }
    }

    fn receive_new_target(&mut self, variable: Option<VarId>) {
        let out = self.register_of(variable);
        let value = self.produce(out, |dst| I::LoadNewTarget { dst });
        variable.inspect(|&variable| self.write(variable, value));
        if let Some(class) = self.info.class {
            let name = self.analysis[class].binding.map(|variable| self.analysis[self.analysis[variable].name]);
            let subject = name.map_or("Class constructors".to_owned(), |name| format!("Class constructor {name}"));
            self.require(value, Predicate::Undefined, false, &format!("{subject} cannot be invoked without 'new'"));
        }
        self.release(out.mark);
    }

    /// Makes `arguments` and the rest parameter's array, if the function has them.
    fn collect_arguments(&mut self, start: u16) -> (Option<Reg>, Option<Reg>) {
        let rest = self.info.parameters.and_then(|parameters| parameters.rest.as_ref());
        let forwards =
            matches!(self.info.code, Code::DefaultConstructor) && self.info.kind == FunctionKind::DerivedConstructor;
        let arguments =
            self.info.arguments.map(|id| self.produce(self.register_of(Some(id)), |dst| I::CreateArguments { dst }));
        if rest.is_none() && !forwards {
            return (arguments, None);
        }
        let out = self.register_of(rest.and_then(|rest| self.parameter_variable(&rest.rest.argument)));
        let array = match arguments {
            Some(object) => {
                let start = self.int(start.into());
                self.runtime(out, RuntimeFn::RestOfArguments, &[object, start])
            }
            None => self.produce(out, |dst| I::CreateRest { dst, start }),
        };
        (arguments, Some(array))
    }

    fn finish_arguments(&mut self, object: Reg) {
        if self.info.maps_arguments {
            let mut seen = rustc_hash::FxHashSet::default();
            let slot = |item: &FormalParameter| match self
                .parameter_variable(&item.pattern)
                .map(|id| self.analysis[id].storage)
            {
                Some(Storage::Slot(slot)) if seen.insert(slot) => Constant::Number(slot.into()),
                _ => Constant::Oddball(Oddball::Undefined),
            };
            let mut slots: Box<[_]> = self.parameter_items().iter().rev().map(slot).collect();
            slots.reverse();
            let out = self.at_register(object);
            let arguments = [object, self.current_context(), self.constant(Constant::Array(slots))];
            self.runtime(out, RuntimeFn::MapArguments, &arguments);
        } else if !self.strict() && !self.info.parameters.is_some_and(are_simple) {
            self.perform(RuntimeFn::RestrictArguments, &[object]);
        }
    }

    pub(super) fn bind_parameters(&mut self, rest: Option<Reg>) {
        if self.info.kind == FunctionKind::BaseConstructor {
            self.initialize_instance(Reg::THIS);
        }
        let Some(parameters) = self.info.parameters else { return };
        if self.info.body_scope != self.info.scope {
            self.fill_holes(self.info.scope);
        }
        for (index, item) in parameters.items.iter().enumerate() {
            let passed = Reg((Reg::FIRST_PARAMETER.index() + index) as u16);
            // Of two parameters with one name, the later has the register.
            let owner = self.register_of(self.parameter_variable(&item.pattern)).dst;
            if owner.is_none_or(|register| register == passed) {
                let element = Defaulted::new(Target::declared(&item.pattern), item.initializer.as_deref(), item.span);
                self.bind_element(&element, |_, _| passed);
            }
        }
        if let (Some(parameter), Some(array)) = (&parameters.rest, rest) {
            self.bind_element(&Defaulted::declared(&parameter.rest.argument), |_, _| array);
        }
    }

    /// Emits everything after the parameters, up to the last `return`.
    pub(super) fn body(&mut self) {
        let scope = self.info.body_scope;
        if scope != self.info.scope {
            self.open_context(scope, 0);
            for &variable in &self.analysis[scope].variables {
                if let Some(parameter) = self.analysis.shadowed_parameter(variable) {
                    let value = self.scoped(|e| e.fetch(parameter));
                    self.write(variable, value);
                }
            }
        }
        self.fill_holes(scope);
        if let Code::Program(program) = self.info.code {
            return self.program(program);
        }
        self.hoist_functions(scope);
        match self.info.code {
            Code::Expression(expression) => {
                let value = self.value(expression);
                self.return_value(value);
            }
            Code::Statements(statements) => self.statements(statements),
            Code::Initializer { class, is_static } => self.class_initializers(Reg::THIS, class, is_static),
            Code::Program(_) | Code::DefaultConstructor => {}
        }
        self.dispose_resources(0);
        self.at(self.info.span.end - 1);
        if self.info.kind == FunctionKind::DerivedConstructor {
            self.return_this();
        }
        self.return_undefined();
    }
}
