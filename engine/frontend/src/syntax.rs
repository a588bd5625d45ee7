//! Questions about pieces of the syntax tree that several passes ask.

use gearbox_bytecode::Text;
use oxc_ast::ast::{
    BindingPattern, CallExpression, Expression, FormalParameters, Function, ObjectProperty, PropertyKey, PropertyKind,
    Statement,
};

/// The string that oxc stored as `value`. With `lone_surrogates`, U+FFFD and four hex digits stand for a code unit.
pub(crate) fn text_of(value: &str, lone_surrogates: bool) -> Text {
    if !lone_surrogates {
        return value.into();
    }
    let mut pieces = value.split('\u{fffd}');
    let mut units: Vec<u16> = pieces.next().unwrap_or_default().encode_utf16().collect();
    for piece in pieces {
        let (digits, rest) = piece.split_at(4);
        units.push(u16::from_str_radix(digits, 16).expect("oxc escapes with four hex digits"));
        units.extend(rest.encode_utf16());
    }
    Text::from_units(&units)
}

/// Whether a string, as a property key, names an element.
pub(crate) fn is_array_index(key: &str) -> bool {
    key.starts_with(|first: char| first.is_ascii_digit())
        && (key == "0" || !key.starts_with('0'))
        && key.parse::<u32>().is_ok_and(|index| index != u32::MAX)
}

/// The string that an expression is, if it can be the name in a named access.
pub(crate) fn literal_name<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression {
        Expression::StringLiteral(string) if !string.lone_surrogates && !is_array_index(&string.value) => {
            Some(string.value.as_str())
        }
        _ => None,
    }
}

/// A key that is known now and can be the name in a named access.
pub(crate) fn key_name<'a>(key: &PropertyKey<'a>) -> Option<&'a str> {
    match key {
        PropertyKey::StaticIdentifier(identifier) => Some(identifier.name.as_str()),
        _ => literal_name(key.as_expression()?),
    }
}

/// Whether this is `__proto__: value`.
pub(crate) fn sets_prototype(property: &ObjectProperty) -> bool {
    !(property.computed || property.shorthand || is_method(property)) && key_name(&property.key) == Some("__proto__")
}

/// Whether the property is a method or an accessor.
pub(crate) fn is_method(property: &ObjectProperty) -> bool {
    property.method || property.kind != PropertyKind::Init
}

/// Whether the call is a direct `eval`, provided that `eval` turns out to be the real one.
pub(crate) fn may_be_direct_eval(call: &CallExpression) -> bool {
    !call.optional && is_identifier(&call.callee, "eval")
}

pub(crate) fn is_identifier(expression: &Expression, name: &str) -> bool {
    matches!(expression.without_parentheses(), Expression::Identifier(identifier) if identifier.name == name)
}

/// Whether the expression's form alone shows that it does not give an object.
pub(crate) fn is_primitive(expression: &Expression) -> bool {
    use Expression::*;
    matches!(
        expression.without_parentheses(),
        NumericLiteral(_)
            | StringLiteral(_)
            | BooleanLiteral(_)
            | NullLiteral(_)
            | BigIntLiteral(_)
            | TemplateLiteral(_)
            | UnaryExpression(_)
            | UpdateExpression(_)
            | BinaryExpression(_)
    )
}

/// The function that a statement declares, under any labels.
pub(crate) fn declared_function<'s, 'a>(mut statement: &'s Statement<'a>) -> Option<&'s Function<'a>> {
    loop {
        match statement {
            Statement::LabeledStatement(labeled) => statement = &labeled.body,
            Statement::FunctionDeclaration(function) => return Some(function),
            _ => return None,
        }
    }
}

/// Whether all parameters are plain names.
pub(crate) fn are_simple(parameters: &FormalParameters) -> bool {
    parameters.rest.is_none()
        && parameters.items.iter().all(|item| item.initializer.is_none() && item.pattern.is_binding_identifier())
}

/// Whether binding the parameters evaluates any expression.
pub(crate) fn have_expressions(parameters: &FormalParameters) -> bool {
    parameters.items.iter().any(|item| item.initializer.is_some() || has_expressions(&item.pattern))
        || parameters.rest.as_ref().is_some_and(|rest| has_expressions(&rest.rest.argument))
}

fn has_expressions(pattern: &BindingPattern) -> bool {
    crate::nesting::descend(|| match pattern {
        BindingPattern::BindingIdentifier(_) => false,
        BindingPattern::AssignmentPattern(_) => true,
        BindingPattern::ObjectPattern(object) => {
            object.properties.iter().any(|property| property.computed || has_expressions(&property.value))
        }
        BindingPattern::ArrayPattern(array) => {
            array.elements.iter().flatten().chain(array.rest.iter().map(|rest| &rest.argument)).any(has_expressions)
        }
    })
}
