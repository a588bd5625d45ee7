//! Places: the variables and properties that an expression can name, evaluated but not yet read or written.

use gearbox_bytecode::{ConstantId, Instruction as I, Oddball, Predicate, Reg, RuntimeFn};
use oxc_ast::ast::{Expression, MemberExpression, SimpleAssignmentTarget};
use oxc_span::GetSpan;

use super::variables::Binding;
use super::{Emitter, Out};
use crate::scopes::{Access, RefId, VarId};
use crate::syntax::{is_primitive, literal_name};

#[derive(Clone, Copy)]
pub(super) enum Key {
    Named(ConstantId),
    Computed(Reg),
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Binding(Binding),
    Property { object: Reg, key: Key, position: u32 },
    Private { object: Reg, name: VarId, position: u32 },
    Super { base: Reg, key: Reg, this: Reg, position: u32 },
}

impl Place {
    /// The `this` of a call to what is in the place.
    pub fn receiver(self) -> Option<Reg> {
        match self {
            Place::Binding(_) => None,
            Place::Property { object, .. } | Place::Private { object, .. } | Place::Super { this: object, .. } => {
                Some(object)
            }
        }
    }
}

/// The offset that an error in reading or calling a member is blamed on.
pub(super) fn member_position(member: &MemberExpression) -> u32 {
    match member {
        MemberExpression::StaticMemberExpression(member) => member.property.span.start,
        MemberExpression::PrivateFieldExpression(member) => member.field.span.start,
        MemberExpression::ComputedMemberExpression(member) => member.object.span().end,
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn binding_place(&mut self, reference: RefId) -> Place {
        Place::Binding(match self.analysis[reference].access {
            Access::Initialize => Binding { reference, object: None },
            _ => self.resolve(reference, None),
        })
    }

    /// Evaluates a target. The place stays the same while the source up to `until` runs.
    pub(super) fn place(&mut self, target: &SimpleAssignmentTarget<'a>, until: u32) -> Place {
        match target {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(name) => self.binding_place((&name.node_id).into()),
            member => self.member_place(member.to_member_expression(), until),
        }
    }

    pub(super) fn member_place(&mut self, member: &MemberExpression<'a>, until: u32) -> Place {
        let position = member_position(member);
        if member.object().is_super() {
            return self.super_place(member, until, position);
        }
        let object = self.operand(member.object(), until);
        self.leave_chain_if_nullish(object, member.optional());
        let key = match member {
            MemberExpression::StaticMemberExpression(member) => {
                Key::Named(self.asm.string(member.property.name.as_str()))
            }
            MemberExpression::ComputedMemberExpression(member) => self.key(&member.expression, until),
            MemberExpression::PrivateFieldExpression(member) => {
                return Place::Private { object, name: (&member.field.node_id).into(), position };
            }
        };
        Place::Property { object, key, position }
    }

    pub(super) fn key(&mut self, key: &Expression<'a>, until: u32) -> Key {
        match literal_name(key) {
            Some(name) => Key::Named(self.asm.string(name)),
            None if let Some(symbol) = self.as_well_known_symbol(key) => Key::Named(symbol),
            None => Key::Computed(self.operand(key, until)),
        }
    }

    fn super_place(&mut self, member: &MemberExpression<'a>, until: u32, position: u32) -> Place {
        self.at(member.span().start);
        let this = self.this(self.anywhere());
        let key = match member {
            MemberExpression::ComputedMemberExpression(member) => self.operand(&member.expression, until),
            _ => self.string(
                member.static_property_name().and_then(|name| name.as_str()).expect("`super` has no private members"),
            ),
        };
        let (out, (scope, name)) = (self.anywhere(), self.info.receiver.home.expect("`super` is in a method"));
        let home = self.fetch_hidden(scope, name);
        Place::Super { base: self.runtime(out, RuntimeFn::GetSuperBase, &[home]), key, this, position }
    }

    /// Evaluates a target that is both read and written. An object used as its key is converted only once.
    pub(super) fn reusable_place(&mut self, target: &SimpleAssignmentTarget<'a>, until: u32) -> Place {
        let mut place = self.place(target, until);
        if let SimpleAssignmentTarget::ComputedMemberExpression(member) = target
            && !is_primitive(&member.expression)
            && let Place::Property { object, key: Key::Computed(key), position }
            | Place::Super { base: object, key, position, .. } = &mut place
            && self.owners[key.index()].is_none_or(|variable| self.analysis[variable].may_hold_object)
        {
            self.at(*position);
            *key = self.property_key(*key, Some(*object));
        }
        place
    }

    /// A temporary with `key`, converted if that could run JavaScript. `object` is first checked not to be nullish.
    pub(super) fn property_key(&mut self, key: Reg, object: Option<Reg>) -> Reg {
        let is_shared = key <= Reg::THIS || self.owners[key.index()].is_some();
        let key = if is_shared { self.compute(|dst| I::Move { dst, src: key }) } else { key };
        let arguments: Vec<_> = [key].into_iter().chain(object).collect();
        self.if_test(key, Predicate::Object, true, |e| {
            _ = e.runtime(e.at_register(key), RuntimeFn::ToPropertyKey, &arguments)
        });
        key
    }

    pub(super) fn member(&mut self, out: Out, member: &MemberExpression<'a>) -> Reg {
        if let MemberExpression::StaticMemberExpression(member) = member
            && let Some(constant) = self.well_known_symbol(member)
        {
            return self.produce(out, |dst| I::LoadConstant { dst, constant });
        }
        let place = self.member_place(member, member.span().end);
        self.load(out, place)
    }

    pub(super) fn get(&mut self, out: Out, object: Reg, key: Key) -> Reg {
        self.produce(out, |dst| match key {
            Key::Named(name) => I::GetProperty { dst, object, name, site: Default::default() },
            Key::Computed(key) => I::GetElement { dst, object, key, site: Default::default() },
        })
    }

    pub(super) fn get_named(&mut self, out: Out, object: Reg, name: &'a str) -> Reg {
        let key = Key::Named(self.asm.string(name));
        self.get(out, object, key)
    }

    pub(super) fn set(&mut self, object: Reg, key: Key, value: Reg) {
        let strict = self.strict();
        self.emit(match key {
            Key::Named(name) => I::SetProperty { strict, object, value, name, site: Default::default() },
            Key::Computed(key) => I::SetElement { strict, object, key, value, site: Default::default() },
        });
    }

    pub(super) fn define(&mut self, object: Reg, key: Key, value: Reg) {
        self.emit(match key {
            Key::Named(name) => I::DefineProperty { object, value, name, site: Default::default() },
            Key::Computed(key) => I::DefineElement { object, key, value, site: Default::default() },
        });
    }

    pub(super) fn key_register(&mut self, key: Key) -> Reg {
        match key {
            Key::Named(constant) => self.compute(|dst| I::LoadConstant { dst, constant }),
            Key::Computed(key) => key,
        }
    }

    pub(super) fn load(&mut self, out: Out, place: Place) -> Reg {
        match place {
            Place::Binding(binding) => self.load_binding(out, binding, false),
            Place::Property { object, key, position } => {
                self.at(position);
                self.get(out, object, key)
            }
            Place::Private { object, name, position } => {
                self.at(position);
                self.load_private(out, object, name)
            }
            Place::Super { base, key, this, position } => {
                self.at(position);
                self.runtime(out, RuntimeFn::GetSuper, &[base, key, this])
            }
        }
    }

    pub(super) fn store(&mut self, place: Place, value: Reg) {
        self.scoped(|e| match place {
            Place::Binding(binding) => e.store_binding(binding, value),
            Place::Property { object, key, position } => {
                if let (Reg::THIS, Key::Named(name)) = (object, key) {
                    e.this_properties.insert(name);
                }
                e.at(position);
                e.set(object, key, value);
            }
            Place::Private { object, name, position } => {
                e.at(position);
                e.store_private(object, name, value);
            }
            Place::Super { base, key, this, position } => {
                e.at(position);
                let strict = e.boolean(e.strict());
                e.perform(RuntimeFn::SetSuper, &[base, key, this, value, strict]);
            }
        });
    }

    /// Asks for a value in the register that is `place`, if it is one.
    pub(super) fn bound_for(&self, place: Place) -> Out {
        let dst = if let Place::Binding(binding) = place { self.target_register(binding.reference) } else { None };
        Out { dst, mark: self.mark() }
    }

    pub(super) fn delete(&mut self, out: Out, operand: &Expression<'a>) -> Reg {
        let dst = self.result(out);
        match operand.without_parentheses() {
            Expression::Identifier(identifier) => self.delete_binding(dst, (&identifier.node_id).into()),
            Expression::ChainExpression(chain) if let Some(member) = chain.expression.as_member_expression() => {
                self.optional_chain(|e| e.delete_member(dst, member), |e| e.set_oddball(dst, Oddball::True));
            }
            other if let Some(member) = other.as_member_expression() => self.delete_member(dst, member),
            other => {
                self.effect(other);
                self.set_oddball(dst, Oddball::True);
            }
        }
        dst
    }

    fn delete_member(&mut self, dst: Reg, member: &MemberExpression<'a>) {
        let Place::Property { object, key, position } = self.member_place(member, member.span().end) else {
            return self.throw_new(RuntimeFn::NewReferenceError, "A property of 'super' cannot be deleted");
        };
        self.at(position);
        self.delete_property(dst, object, key);
    }

    fn delete_property(&mut self, dst: Reg, object: Reg, key: Key) {
        let arguments = [object, self.key_register(key), self.boolean(self.strict())];
        self.runtime(self.at_register(dst), RuntimeFn::DeleteProperty, &arguments);
    }

    fn delete_binding(&mut self, dst: Reg, reference: RefId) {
        let name = Key::Named(self.asm.string(self.name_of(reference)));
        let delete_variable = |e: &mut Self| match e.analysis[reference].variable {
            Some(_) => e.set_oddball(dst, Oddball::False),
            None => {
                let name = e.key_register(name);
                e.runtime(e.at_register(dst), RuntimeFn::DeleteGlobal, &[name]);
            }
        };
        match self.resolve(reference, None).object {
            Some(object) => self.on_binding(object, |e| e.delete_property(dst, object, name), delete_variable),
            None => delete_variable(self),
        }
    }
}
