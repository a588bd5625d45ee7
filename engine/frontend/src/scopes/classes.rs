//! The walk over classes and private names.

use gearbox_bytecode::FunctionKind;
use oxc_ast::ast::{ClassElement, MethodDefinition, MethodDefinitionKind, PrivateIdentifier, PropertyKey};
use oxc_ast_visit::VisitJs;

use super::builder::Builder;
use super::declarations::Declaring;
use super::functions::Definition;
use super::*;
use crate::syntax::is_kept_key;

fn home(scope: ScopeId, is_static: bool) -> (ScopeId, Name) {
    (scope, if is_static { Name::STATIC_HOME } else { Name::HOME })
}

/// Nothing in a class's body can be called before the class has its name, just short of its end.
fn completion(class: &Class) -> u32 {
    class.span.end - 1
}

impl<'a> Builder<'a> {
    pub fn class(&mut self, class: &Class<'a>) {
        let class = self.alloc(class);
        if let Some(identifier) = class.id.as_ref().filter(|_| class.is_declaration()) {
            self.declare_identifier(identifier, Declaring::initialized(VarKind::Let, class.span.end));
        }
        let id = ClassId(self.out.classes.len() as u32);
        self.out.classes.push(ClassInfo::default());
        class.node_id.set(id.into());
        self.in_scope(ScopeKind::Block, class.span.start, &class.body.node_id, |builder| {
            builder.class_scope(class, id)
        });
    }

    fn class_scope(&mut self, class: &'a Class<'a>, id: ClassId) {
        let scope = self.scope;
        self.out[scope].strict = true;
        self.out[id].scope = scope;
        if let Some(identifier) = &class.id {
            self.check_binding_name(&identifier.name, identifier.span.start);
            let name = self.intern(identifier.name.as_str());
            let binding = self.add_variable(scope, name, VarKind::Const);
            self.out[binding].initialized.start = completion(class);
            self.out[binding].may_hold_object = true;
            self.out[id].binding = Some(binding);
        }
        class.heritage.iter().for_each(|heritage| self.visit_expression(&heritage.expression));
        class.body.body.iter().for_each(|element| self.declare_private(element));

        let mut constructor = None;
        let mut needs_initializer = [self.out.find(scope, Name::BRAND).is_some(), false];
        for element in &class.body.body {
            match element {
                ClassElement::MethodDefinition(method) if method.kind.is_constructor() => {
                    if constructor.replace(&**method).is_some() {
                        self.fail(method.span.start, "A class may only have one constructor");
                    }
                }
                ClassElement::MethodDefinition(method) => self.method(class, method),
                ClassElement::PropertyDefinition(field) => {
                    needs_initializer[usize::from(field.r#static)] = true;
                    self.out[id].instance_fields += u32::from(!field.r#static);
                    self.visit_public_key(&field.key);
                    if is_kept_key(&field.key) {
                        field.node_id.set(self.add_captured(Name::ANONYMOUS, VarKind::Hidden).into());
                    }
                }
                ClassElement::StaticBlock(_) => needs_initializer[1] = true,
                ClassElement::AccessorProperty(field) => {
                    self.fail(field.span.start, "Unexpected identifier 'accessor'")
                }
                ClassElement::TSIndexSignature(signature) => self.fail(signature.span.start, "Unexpected token '['"),
            }
        }
        [self.out[id].instance_initializer, self.out[id].static_initializer] = [false, true].map(|is_static| {
            let code = Code::Initializer { class, is_static };
            let definition = Definition::implicit(code, class.span, completion(class), home(scope, is_static));
            needs_initializer[usize::from(is_static)].then(|| self.function(definition))
        });
        if let Some(initializer) = self.out[id].instance_initializer {
            self.add_captured(Name::FIELDS, VarKind::Hidden);
            let own = self.out[initializer].scope;
            let has_inner = self.out.scopes.get(own.0 as usize + 1).is_some_and(|next| next.parent == Some(own));
            // A direct `eval` counts as a use of `new.target`.
            self.out[id].has_simple_fields = !has_inner && self.out.find(own, Name::NEW_TARGET).is_none();
        }
        self.constructor(class, id, constructor);
    }

    fn constructor(&mut self, class: &'a Class<'a>, id: ClassId, written: Option<&'a MethodDefinition<'a>>) {
        let home = home(self.scope, false);
        let (kind, receiver) = match class.heritage {
            Some(_) => (FunctionKind::DerivedConstructor, Some(ReceiverKind::DerivedConstructor)),
            None => (FunctionKind::BaseConstructor, Some(ReceiverKind::Function)),
        };
        let definition = match written {
            Some(method) => Definition::of(&method.value, Some(home)),
            None => Definition::implicit(Code::DefaultConstructor, class.span, 0, home),
        };
        let created_at = completion(class);
        let constructor = self.function(Definition { kind, receiver, span: class.span, created_at, ..definition });
        self.out[constructor].class = Some(id);
        self.out[id].constructor = constructor;
    }

    fn visit_public_key(&mut self, key: &PropertyKey<'a>) {
        if !key.is_private_identifier() {
            self.visit_property_key(key);
        }
    }

    fn method(&mut self, class: &Class, method: &'a MethodDefinition<'a>) {
        self.visit_public_key(&method.key);
        if method.kind.is_get() {
            self.check_getter(&method.value.params);
        }
        let mut span = method.span;
        if method.r#static {
            span.start = self.skip_space(span.start + "static".len() as u32);
        }
        let definition = Definition::of(&method.value, Some(home(self.scope, method.r#static)));
        let id = self.function(Definition { span, created_at: completion(class), ..definition });
        method.value.node_id.set(id.into());
    }

    /// The offset of the first token at or after `offset`.
    fn skip_space(&self, offset: u32) -> u32 {
        let mut rest = self.text[offset as usize..].trim_start();
        while let Some((_, after)) = match rest.get(..2) {
            Some("/*") => rest[2..].split_once("*/"),
            Some("//") => rest.split_once(['\n', '\r', '\u{2028}', '\u{2029}']),
            _ => None,
        } {
            rest = after.trim_start();
        }
        (self.text.len() - rest.len()) as u32
    }

    /// Walks the field values and static blocks, from inside the function that runs them.
    pub fn initializers(&mut self, class: &'a Class<'a>, is_static: bool) {
        self.touch_this();
        for element in &class.body.body {
            match element {
                ClassElement::PropertyDefinition(field) if field.r#static == is_static => {
                    field.value.iter().for_each(|value| self.visit_expression(value));
                }
                ClassElement::StaticBlock(block) if is_static => {
                    let home = self.enclosing.receiver.home.expect("an initializer is a method");
                    let definition =
                        Definition::implicit(Code::Statements(&block.body), block.span, block.span.start, home);
                    block.node_id.set(self.function(definition).into());
                }
                _ => {}
            }
        }
    }

    fn add_captured(&mut self, name: Name, kind: VarKind) -> VarId {
        let variable = self.add_variable(self.scope, name, kind);
        self.out[variable].captured = true;
        variable
    }

    fn private_name(&mut self, identifier: &PrivateIdentifier) -> Name {
        self.intern(self.allocator.alloc_concat_strs_array(["#", &identifier.name]))
    }

    fn declare_private(&mut self, element: &ClassElement<'a>) {
        let Some(PropertyKey::PrivateIdentifier(identifier)) = element.property_key() else { return };
        let is_static = element.r#static();
        let private = match element.method_definition_kind() {
            None => Private::Field,
            Some(MethodDefinitionKind::Get) => Private::Accessor { is_static, gets: true, sets: false },
            Some(MethodDefinitionKind::Set) => Private::Accessor { is_static, gets: false, sets: true },
            Some(_) => Private::Method { is_static },
        };
        if private != Private::Field && self.out.find(self.scope, Name::brand(is_static)).is_none() {
            self.add_captured(Name::brand(is_static), VarKind::Hidden);
        }
        let name = self.private_name(identifier);
        let variable = match (self.out.find(self.scope, name), private) {
            (None, _) => {
                let variable = self.add_captured(name, VarKind::Private(private));
                if let Private::Accessor { .. } = private {
                    self.add_captured(Name::ANONYMOUS, VarKind::Hidden);
                }
                variable
            }
            (Some(other), Private::Accessor { gets, sets, .. })
                if self.out[other].kind
                    == VarKind::Private(Private::Accessor { is_static, gets: sets, sets: gets }) =>
            {
                self.out[other].kind = VarKind::Private(Private::Accessor { is_static, gets: true, sets: true });
                other
            }
            _ => return self.fail(identifier.span.start, format!("'{}' has already been declared", self.out[name])),
        };
        identifier.node_id.set(variable.into());
    }

    pub fn use_private(&mut self, identifier: &PrivateIdentifier) {
        let name = self.private_name(identifier);
        let found = self.out.chain(self.scope).find_map(|scope| self.out.find(scope, name));
        match found {
            Some(variable) => identifier.node_id.set(variable.into()),
            None => {
                let message = format!("Private field '{}' must be declared in an enclosing class", self.out[name]);
                self.fail(identifier.span.start, message);
            }
        }
    }
}
