//! Array, object, template and regular expression literals.

use gearbox_bytecode::{Bytecode, Constant, ConstantId, Instruction as I, ObjectSite, Oddball, Reg, RuntimeFn};
use oxc_ast::ast::{
    ArrayExpression, ArrayExpressionElement, Expression, ObjectExpression, ObjectMethodKind, ObjectMethodProperty,
    ObjectProperty, ObjectPropertyKind, PropertyKey, RegExpLiteral, StringLiteral, TemplateLiteral,
};
use oxc_span::{GetSpan, Span};

use super::calls::Registers;
use super::fold::Known;
use super::functions::Naming;
use super::places::Key;
use super::{Emitter, Out};
use crate::scopes::{Name, ScopeId};
use crate::syntax::{is_primitive, key_name, sets_prototype, text_of};

/// From this length on, copying a constant array beats loading each element.
const MIN_COPIED_LENGTH: usize = 17;

#[derive(Clone, Copy)]
pub(super) enum Element<'t, 'a> {
    Value(&'t Expression<'a>),
    Spread(&'t Expression<'a>),
    Hole,
}

impl<'a> Emitter<'a> {
    pub(super) fn array(&mut self, out: Out, array: &ArrayExpression<'a>) -> Reg {
        let constant = |element: &ArrayExpressionElement<'a>| Some(self.known(element.as_expression()?)?.to_constant());
        if array.elements.len() >= MIN_COPIED_LENGTH
            && let Some(constants) = array.elements.iter().map(constant).collect()
        {
            let original = self.constant(Constant::Array(constants));
            return self.runtime(out, RuntimeFn::CopyArray, &[original]);
        }
        let elements = array.elements.iter().map(|element| match element {
            ArrayExpressionElement::SpreadElement(spread) => Element::Spread(&spread.argument),
            ArrayExpressionElement::Elision(_) => Element::Hole,
            _ => Element::Value(element.to_expression()),
        });
        self.array_of(out, &elements.collect::<Vec<_>>(), array.span.end)
    }

    pub(super) fn array_of(&mut self, out: Out, mut elements: &[Element<'_, 'a>], until: u32) -> Reg {
        let values = self.leading_elements(&mut elements, until);
        let array = self.new_array(if elements.is_empty() { out } else { Out { dst: None, ..out } }, &values);
        while let Some(next) = elements.first() {
            self.scoped(|e| {
                if let Element::Spread(iterable) = next {
                    elements = &elements[1..];
                    let value = e.value(iterable);
                    e.at(iterable.span().start);
                    e.perform(RuntimeFn::AppendSpread, &[array, value]);
                } else {
                    let values = e.leading_elements(&mut elements, until);
                    e.perform(RuntimeFn::AppendElements, &[&[array], &values[..]].concat());
                }
            });
        }
        array
    }

    pub(super) fn new_array(&mut self, out: Out, values: &[Reg]) -> Reg {
        let values = self.asm.list(values);
        self.produce(out, |dst| I::NewArray { dst, values, site: Default::default() })
    }

    /// Evaluates and removes as many elements as one instruction can take.
    fn leading_elements(&mut self, elements: &mut &[Element<'_, 'a>], until: u32) -> Registers {
        let leading = elements.iter().take(Bytecode::MAX_LITERAL_SIZE).map_while(|element| match element {
            Element::Value(value) => Some(self.operand(value, until)),
            Element::Hole => Some(self.oddball(Oddball::Hole)),
            Element::Spread(_) => None,
        });
        let values: Registers = leading.collect();
        *elements = &elements[values.len()..];
        values
    }

    pub(super) fn object(&mut self, out: Out, object: &ObjectExpression<'a>) -> Reg {
        let Some(scope) = ScopeId::if_any(&object.node_id).filter(|&scope| self.analysis[scope].has_context) else {
            return self.object_properties(out, object, None);
        };
        let dst = self.scratch(out);
        self.in_scope(Some(scope), |e| {
            let built = e.object_properties(e.anywhere(), object, Some(scope));
            e.copy(dst, built);
        });
        dst
    }

    fn object_properties(&mut self, out: Out, object: &ObjectExpression<'a>, home: Option<ScopeId>) -> Reg {
        let (mut keys, mut values) = (Vec::new(), Registers::new());
        for property in object.properties.iter().take(Bytecode::MAX_LITERAL_SIZE) {
            let name = match property {
                ObjectPropertyKind::ObjectProperty(plain) if !sets_prototype(plain) => key_name(&plain.key),
                ObjectPropertyKind::MethodProperty(method) if method.kind == ObjectMethodKind::Method => {
                    key_name(&method.key)
                }
                _ => None,
            };
            let Some(name) = name else { break };
            let key = self.asm.string(name);
            if keys.contains(&key) {
                break;
            }
            keys.push(key);
            let value = match property {
                ObjectPropertyKind::ObjectProperty(plain) => {
                    self.named_value(self.anywhere(), &plain.value, Naming::Name(name))
                }
                ObjectPropertyKind::MethodProperty(method) => self.method_closure(method, Naming::Name(name)),
                ObjectPropertyKind::SpreadProperty(_) => unreachable!("a spread has no name"),
            };
            values.push(self.protect(value, Span::new(property.span().end, object.span.end)));
        }
        let others = &object.properties[keys.len()..];
        self.at(object.span.start);
        let built = self.new_object(if others.is_empty() { out } else { Out { dst: None, ..out } }, keys, &values);
        home.inspect(|&scope| self.write_hidden(scope, Name::HOME, built));
        for property in others {
            self.scoped(|e| match property {
                ObjectPropertyKind::ObjectProperty(property) => e.add_property(built, property),
                ObjectPropertyKind::MethodProperty(method) => e.add_method(built, method),
                ObjectPropertyKind::SpreadProperty(spread) => {
                    let source = e.value(&spread.argument);
                    e.at(spread.span.start);
                    e.perform(RuntimeFn::CopyProperties, &[built, source]);
                }
            });
        }
        built
    }

    pub(super) fn new_object(&mut self, out: Out, keys: Vec<ConstantId>, values: &[Reg]) -> Reg {
        let (values, site) = (self.asm.list(values), ObjectSite(self.asm.code.object_keys.len() as u32));
        if self.asm.is_reachable() {
            self.asm.code.object_keys.push(keys);
        }
        self.produce(out, |dst| I::NewObject { dst, values, site })
    }

    fn add_property(&mut self, object: Reg, property: &ObjectProperty<'a>) {
        if sets_prototype(property) {
            let prototype = self.value(&property.value);
            return self.perform(RuntimeFn::SetLiteralPrototype, &[object, prototype]);
        }
        let (key, naming) = self.literal_key(&property.key);
        let value = self.named_value(self.anywhere(), &property.value, naming);
        self.define(object, key, value);
    }

    fn add_method(&mut self, object: Reg, method: &ObjectMethodProperty<'a>) {
        let (key, naming) = self.literal_key(&method.key);
        if method.kind != ObjectMethodKind::Method {
            return self.define_accessor(
                object,
                (key, naming),
                &method.value,
                method.kind == ObjectMethodKind::Get,
                true,
            );
        }
        let closure = self.method_closure(method, naming);
        self.define(object, key, closure);
    }

    fn method_closure(&mut self, method: &ObjectMethodProperty<'a>, naming: Naming<'a>) -> Reg {
        self.closure(self.anywhere(), (&method.value.node_id).into(), naming, "")
    }

    /// Evaluates the key of a literal, class or pattern, and says how it names a function.
    pub(super) fn literal_key(&mut self, key: &PropertyKey<'a>) -> (Key, Naming<'a>) {
        if let Some(name) = key_name(key) {
            return (Key::Named(self.asm.string(name)), Naming::Name(name));
        }
        let value = match key {
            PropertyKey::StaticStringLiteral(string) => self.string_literal(self.anywhere(), string),
            PropertyKey::StaticNumericLiteral(number) => self.load_known(self.anywhere(), Known::Number(number.value)),
            PropertyKey::StaticBigIntLiteral(bigint) => self.string(bigint.value.as_str()),
            _ => self.computed_key(key.to_expression()),
        };
        (Key::Computed(value), Naming::Computed(value))
    }

    fn computed_key(&mut self, expression: &Expression<'a>) -> Reg {
        let mut value = self.value(expression);
        if !is_primitive(expression) || self.owners[value.index()].is_some() {
            self.at(expression.span().start);
            value = self.property_key(value, None);
        }
        value
    }

    pub(super) fn string_literal(&mut self, out: Out, string: &StringLiteral<'a>) -> Reg {
        let constant = self.asm.constant(Constant::String(text_of(string.value)));
        self.produce(out, |dst| I::LoadConstant { dst, constant })
    }

    pub(super) fn template(&mut self, out: Out, template: &TemplateLiteral<'a>) -> Reg {
        let dst = self.scratch(out);
        let mut is_first = true;
        let mut append = |e: &mut Self, piece: &dyn Fn(&mut Self, Out) -> Reg| {
            let out = if is_first { e.at_register(dst) } else { e.anywhere() };
            let rhs = piece(e, out);
            if !std::mem::take(&mut is_first) {
                e.emit(I::Add { dst, lhs: dst, rhs });
            }
            e.release(out.mark);
        };
        for (index, piece) in template.quasis.iter().enumerate() {
            let text = piece.value.cooked.unwrap_or("".into());
            if !text.is_empty() || template.expressions.is_empty() {
                let constant = self.asm.constant(Constant::String(text_of(text)));
                append(self, &|e, out| e.produce(out, |dst| I::LoadConstant { dst, constant }));
            }
            if let Some(expression) = template.expressions.get(index) {
                append(self, &|e, out| {
                    let src = e.value(expression);
                    e.at(expression.span().start);
                    e.produce(out, |dst| I::ToString { dst, src })
                });
            }
        }
        dst
    }

    pub(super) fn regexp(&mut self, out: Out, literal: &RegExpLiteral<'a>) -> Reg {
        let text = literal.span.source_text(&self.unit.source().text);
        let (pattern, flags) = text[1..].rsplit_once('/').expect("a regular expression has two slashes");
        let cache = Constant::Array([Constant::Oddball(Oddball::Undefined)].into());
        let arguments = [self.string(pattern), self.string(flags), self.constant(cache)];
        self.at(literal.span.start);
        self.runtime(out, RuntimeFn::NewRegExp, &arguments)
    }
}
