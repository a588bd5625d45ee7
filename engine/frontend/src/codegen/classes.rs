//! Classes: their definition, constructors, fields and private members.
//!
//! A private field is a property whose key is a private name. Private methods and accessors stay in the class's
//! context, and an object that has them carries one private name, the class's *brand*.

use gearbox_bytecode::{Instruction as I, Oddball, Predicate, Reg, RuntimeFn};
use oxc_ast::ast::{
    CallExpression, Class, ClassElement, MethodDefinition, MethodDefinitionKind, PrivateInExpression,
    PropertyDefinition, PropertyKey,
};

use super::calls::Arguments;
use super::functions::Naming;
use super::places::Key;
use super::{Emitter, Out};
use crate::scopes::{ClassId, Code, Name, Private, ScopeId, VarId, VarKind};
use crate::syntax::is_kept_key;

/// A default constructor passes on up to this many arguments with an ordinary, inlinable `Construct`.
const MAX_FORWARDED_IN_REGISTERS: i32 = 4;

fn setter_of(accessor: VarId) -> VarId {
    VarId(accessor.0 + 1)
}

impl<'a> Emitter<'a> {
    pub(super) fn class_declaration(&mut self, class: &Class<'a>) {
        let place = self.binding_place((&class.id.as_ref().expect("a declaration has a name").node_id).into());
        let value = self.class(self.anywhere(), class, Naming::None);
        self.store(place, value);
    }

    pub(super) fn class(&mut self, out: Out, class: &Class<'a>, naming: Naming<'a>) -> Reg {
        let info = &self.analysis[ClassId::from(&class.node_id)];
        let (scope, constructor) = (info.scope, self.scratch(out));
        self.in_scope(Some(scope), |e| {
            let parent = class.heritage.as_ref().map(|heritage| e.value(&heritage.expression));
            e.create_private_names(scope);
            e.at(class.span.start);
            let naming = class.id.as_ref().map_or(naming, |id| Naming::Name(id.name.as_str()));
            e.closure(e.at_register(constructor), info.constructor, naming, "");
            let prototype = e.ask(RuntimeFn::DefineClass, &[&[constructor], parent.as_slice()].concat());
            e.write_hidden(scope, Name::HOME, prototype);
            e.write_hidden(scope, Name::STATIC_HOME, constructor);
            for element in &class.body.body {
                e.scoped(|e| match element {
                    ClassElement::MethodDefinition(method) if !method.kind.is_constructor() => {
                        e.method(if method.r#static { constructor } else { prototype }, method);
                    }
                    ClassElement::PropertyDefinition(field) if is_kept_key(&field.key) => {
                        let (key, _) = e.literal_key(&field.key);
                        let key = e.key_register(key);
                        e.write((&field.node_id).into(), key);
                    }
                    _ => {}
                });
            }
            info.binding.inspect(|&binding| e.write(binding, constructor));
            if let Some(initializer) = info.instance_initializer {
                let closure = e.closure(e.anywhere(), initializer, Naming::Name("<instance members>"), "");
                e.write_hidden(scope, Name::FIELDS, closure);
            }
            e.add_brand(constructor, scope, true);
            if let Some(initializer) = info.static_initializer {
                let closure = e.closure(e.anywhere(), initializer, Naming::Name("<static members>"), "");
                e.call_with(e.anywhere(), closure, Some(constructor), &[]);
            }
        });
        constructor
    }

    fn create_private_names(&mut self, scope: ScopeId) {
        let variables = || self.analysis[scope].variables.iter().map(|&id| (id, &self.analysis[id]));
        let first_method = |wanted: bool| {
            let mut methods = variables().filter(|(_, variable)| match variable.kind {
                VarKind::Private(Private::Method { is_static } | Private::Accessor { is_static, .. }) => {
                    is_static == wanted
                }
                _ => false,
            });
            methods.next().map(|(_, method)| method.name)
        };
        // A brand is described as the first method that it guards, which makes for a useful error.
        let names = variables().filter_map(|(id, variable)| match (variable.kind, variable.name) {
            (VarKind::Private(Private::Field), name) => Some((id, name)),
            (_, Name::BRAND | Name::STATIC_BRAND) => Some((id, first_method(variable.name == Name::STATIC_BRAND)?)),
            _ => None,
        });
        for (variable, description) in names.collect::<Vec<_>>() {
            let out = self.anywhere();
            let description = self.string(self.analysis[description]);
            let name = self.runtime(out, RuntimeFn::NewPrivateName, &[description]);
            self.write(variable, name);
            self.release(out.mark);
        }
    }

    fn method(&mut self, object: Reg, method: &MethodDefinition<'a>) {
        let function = (&method.value.node_id).into();
        if let PropertyKey::PrivateIdentifier(identifier) = &method.key {
            let variable = VarId::from(&identifier.node_id);
            let (prefix, holder) = match method.kind {
                MethodDefinitionKind::Get => ("get ", variable),
                MethodDefinitionKind::Set => ("set ", setter_of(variable)),
                _ => ("", variable),
            };
            let closure = self.closure(self.anywhere(), function, Naming::Name(self.variable_name(variable)), prefix);
            return self.write(holder, closure);
        }
        let (key, naming) = self.literal_key(&method.key);
        self.at(method.span.start);
        if method.kind.is_accessor() {
            return self.define_accessor(object, (key, naming), &method.value, method.kind.is_get(), false);
        }
        let arguments = [object, self.key_register(key), self.closure(self.anywhere(), function, naming, "")];
        self.perform(RuntimeFn::DefineMethod, &arguments);
    }

    fn variable_name(&self, variable: VarId) -> &'a str {
        self.analysis[self.analysis[variable].name]
    }

    fn add_brand(&mut self, object: Reg, class: ScopeId, is_static: bool) {
        if let Some(brand) = self.analysis.find(class, Name::brand(is_static)) {
            let (key, value) = (self.fetch(brand), self.boolean(true));
            self.define(object, Key::Computed(key), value);
        }
    }

    /// Gives an instance, or the class, its fields.
    pub(super) fn class_initializers(&mut self, object: Reg, class: &Class<'a>, is_static: bool) {
        if !is_static {
            self.scoped(|e| e.add_brand(object, e.analysis[ClassId::from(&class.node_id)].scope, false));
        }
        for element in &class.body.body {
            self.scoped(|e| match element {
                ClassElement::PropertyDefinition(field) if field.r#static == is_static => e.field(object, field),
                ClassElement::StaticBlock(block) if is_static => {
                    let closure = e.closure(e.anywhere(), (&block.node_id).into(), Naming::Name("<static block>"), "");
                    e.call_with(e.anywhere(), closure, Some(object), &[]);
                }
                _ => {}
            });
        }
    }

    fn field(&mut self, object: Reg, field: &PropertyDefinition<'a>) {
        let (key, naming) = match &field.key {
            PropertyKey::PrivateIdentifier(identifier) => {
                let variable = (&identifier.node_id).into();
                (Key::Computed(self.fetch(variable)), Naming::Name(self.variable_name(variable)))
            }
            key if !is_kept_key(key) => self.literal_key(key),
            _ => {
                let key = self.fetch((&field.node_id).into());
                (Key::Computed(key), Naming::Computed(key))
            }
        };
        let value = match &field.value {
            Some(value) => self.named_value(self.anywhere(), value, naming),
            None => self.oddball(Oddball::Undefined),
        };
        self.at(field.span.start);
        self.define(object, key, value);
    }

    /// Gives a new object the fields of the class whose constructor this is in.
    pub(super) fn initialize_instance(&mut self, object: Reg) {
        if let Some(Code::Initializer { class, .. }) = self.inlinable_fields.take() {
            self.initialized_object = Some(object);
            self.class_initializers(object, class, false);
            self.initialized_object = None;
            return;
        }
        let (class, _) = self.info.receiver.home.expect("a constructor has a home object");
        if let Some(initializer) = self.analysis.find(class, Name::FIELDS) {
            self.scoped(|e| {
                let initializer = e.fetch(initializer);
                e.call_with(e.anywhere(), initializer, Some(object), &[]);
            });
        }
    }

    pub(super) fn derived_constructor(&mut self, rest: Option<Reg>) {
        if let (Code::DefaultConstructor, Some(arguments)) = (self.info.code, rest) {
            return self.forward_to_parent(arguments);
        }
        let result = self.with_epilogue(|e| {
            e.bind_parameters(rest);
            e.body();
        });
        self.if_test(result, Predicate::Object, true, |e| e.return_value(result));
        self.require(result, Predicate::Undefined, true, "Derived constructors may only return object or undefined");
        self.return_this();
    }

    pub(super) fn return_this(&mut self) {
        let value = self.this(self.anywhere());
        self.emit(I::Return { value });
    }

    /// The body of a derived class's default constructor.
    fn forward_to_parent(&mut self, arguments: Reg) {
        let parent = self.ask(RuntimeFn::GetSuperBase, &[Reg::CALLEE]);
        let new_target = self.compute(|dst| I::LoadNewTarget { dst });
        let (object, end) = (self.get_named(self.anywhere(), arguments, "length"), self.label());
        let labels: Vec<_> = (0..=MAX_FORWARDED_IN_REGISTERS).map(|_| self.label()).collect();
        self.asm.switch(object, 0, labels.clone());
        self.construct(self.at_register(object), parent, new_target, &Arguments::Array(arguments));
        for (count, label) in (0..).zip(labels) {
            self.jump(end);
            self.bind(label);
            let out = self.at_register(object);
            let values = (0..count).map(|index| {
                let out = self.anywhere();
                let key = Key::Computed(self.int(index));
                self.get(out, arguments, key)
            });
            let values = Arguments::Listed(values.collect());
            self.construct(out, parent, new_target, &values);
        }
        self.bind(end);
        self.initialize_instance(object);
        self.return_value(object);
    }

    pub(super) fn super_call(&mut self, call: &CallExpression<'a>) -> Reg {
        let (out, scope) = (self.anywhere(), self.info.receiver.scope);
        let constructor = self.fetch_hidden(scope, Name::CONSTRUCTOR);
        let parent = self.runtime(out, RuntimeFn::GetSuperBase, &[constructor]);
        let arguments = self.arguments(&call.arguments, call.span.end);
        let new_target = self.fetch_hidden(scope, Name::NEW_TARGET);
        self.at(call.span.start);
        let (object, this) = (self.construct(out, parent, new_target, &arguments), self.this_variable());
        let previous = self.scoped(|e| e.fetch(this));
        self.if_test(previous, Predicate::Hole, false, |e| {
            e.throw_new(RuntimeFn::NewReferenceError, "Super constructor may only be called once");
        });
        self.write(this, object);
        self.note_initialized(this);
        self.initialize_instance(object);
        object
    }

    fn private_kind(&self, name: VarId) -> Private {
        let VarKind::Private(private) = self.analysis[name].kind else { unreachable!("the name starts with `#`") };
        private
    }

    /// The private name that an object has if it has the member `name`.
    fn private_key(&mut self, name: VarId) -> Reg {
        match self.private_kind(name) {
            Private::Field => self.fetch(name),
            Private::Method { is_static } | Private::Accessor { is_static, .. } => {
                self.fetch_hidden(self.analysis[name].scope, Name::brand(is_static))
            }
        }
    }

    fn read_private_key(&mut self, out: Out, object: Reg, name: VarId) -> Reg {
        let key = Key::Computed(self.private_key(name));
        self.get(out, object, key)
    }

    pub(super) fn load_private(&mut self, out: Out, object: Reg, name: VarId) -> Reg {
        let private = self.private_kind(name);
        if private == Private::Field {
            return self.read_private_key(out, object, name);
        }
        self.scoped(|e| e.read_private_key(e.anywhere(), object, name));
        let Private::Accessor { gets, .. } = private else { return self.read(out, name) };
        if !gets {
            self.throw_type_error(&format!("'{}' was defined without a getter", self.variable_name(name)));
        }
        let getter = self.fetch(name);
        self.call_with(out, getter, Some(object), &[])
    }

    pub(super) fn store_private(&mut self, object: Reg, name: VarId, value: Reg) {
        let private = self.private_kind(name);
        if private == Private::Field {
            let key = Key::Computed(self.fetch(name));
            return self.set(object, key, value);
        }
        self.scoped(|e| e.read_private_key(e.anywhere(), object, name));
        match private {
            Private::Accessor { sets: true, .. } => {
                let setter = self.fetch(setter_of(name));
                self.call_with(self.anywhere(), setter, Some(object), &[value]);
            }
            Private::Accessor { .. } => {
                self.throw_type_error(&format!("'{}' was defined without a setter", self.variable_name(name)));
            }
            _ => self.throw_type_error(&format!("Private method '{}' is not writable", self.variable_name(name))),
        }
    }

    pub(super) fn private_in(&mut self, out: Out, test: &PrivateInExpression<'a>) -> Reg {
        let object = self.value(&test.right);
        let key = self.private_key((&test.left.node_id).into());
        self.at(test.span.start);
        self.runtime(out, RuntimeFn::HasPrivate, &[key, object])
    }
}
