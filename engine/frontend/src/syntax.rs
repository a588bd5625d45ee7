//! Questions about pieces of the syntax tree that several passes ask.

use gearbox_bytecode::Text;
use oxc_ast::ast::{
    ArrayPattern, BindingPattern, CallExpression, Expression, FormalParameters, Function, ObjectProperty, PropertyKey,
    Statement, StringLiteral,
};
use oxc_str::JSStr;

pub(crate) fn text_of(string: JSStr) -> Text {
    string.as_str().map_or_else(|| Text::from_units(&string.encode_utf16().collect::<Vec<_>>()), Text::from)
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
        Expression::StringLiteral(string) => string_name(string),
        _ => None,
    }
}

fn string_name<'a>(string: &StringLiteral<'a>) -> Option<&'a str> {
    string.value.as_str().filter(|name| !is_array_index(name))
}

/// A key that is known now and can be the name in a named access.
pub(crate) fn key_name<'a>(key: &PropertyKey<'a>) -> Option<&'a str> {
    match key {
        PropertyKey::StaticIdentifier(identifier) => Some(identifier.name.as_str()),
        PropertyKey::StaticStringLiteral(string) => string_name(string),
        _ => literal_name(key.as_expression()?),
    }
}

/// Whether a field's key is evaluated with its class, and kept for the initializer.
pub(crate) fn is_kept_key(key: &PropertyKey) -> bool {
    !key.is_private_identifier() && key_name(key).is_none()
}

/// Whether this is `__proto__: value`.
pub(crate) fn sets_prototype(property: &ObjectProperty) -> bool {
    !(property.key.is_computed() || property.shorthand) && key_name(&property.key) == Some("__proto__")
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
            object.properties.iter().any(|property| property.key.is_computed() || has_expressions(&property.value))
        }
        BindingPattern::ArrayPattern(array) => element_patterns(array).any(has_expressions),
    })
}

/// What an array pattern binds, its rest included.
pub(crate) fn element_patterns<'s, 'a>(array: &'s ArrayPattern<'a>) -> impl Iterator<Item = &'s BindingPattern<'a>> {
    let elements = array.elements.iter().filter_map(|element| element.as_binding_pattern());
    elements.chain(array.rest.iter().map(|rest| &rest.argument))
}
