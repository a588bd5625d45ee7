//! The special forms of builtins that are written in JavaScript.
//!
//! | Form | Meaning |
//! |---|---|
//! | `$call(f, thisArg, ...args)` | a call with that `this` |
//! | `$define(object, key, value)` | creates a property as a literal does, or throws |
//! | `$ToNumber(x)`, `$ToNumeric(x)`, `$ToString(x)` | the instruction |
//! | `$Callable(x)`, `$Object(x)`, `$PlainArray(x)`, ... | a `Predicate` |
//! | `$ToObject(x)`, `$ThrowTypeError(message)`, ... | a `RuntimeFn` |
//! | `$Symbol.iterator`, ... | a well-known symbol |

use gearbox_bytecode::{Constant, ConstantId, Instruction as I, Predicate, Reg, RuntimeFn};
use oxc_ast::ast::{Argument, CallExpression, Expression, StaticMemberExpression};

use super::calls::Arguments;
use super::places::Key;
use super::{Emitter, Out};

const PREDICATES: [(&str, Predicate); 11] = [
    ("Undefined", Predicate::Undefined),
    ("Null", Predicate::Null),
    ("Nullish", Predicate::Nullish),
    ("Object", Predicate::Object),
    ("PlainArray", Predicate::PlainArray),
    ("Number", Predicate::Number),
    ("String", Predicate::String),
    ("Boolean", Predicate::Boolean),
    ("Symbol", Predicate::Symbol),
    ("BigInt", Predicate::BigInt),
    ("Callable", Predicate::Callable),
];

const WELL_KNOWN_SYMBOLS: [&str; 15] = [
    "asyncDispose",
    "asyncIterator",
    "dispose",
    "hasInstance",
    "isConcatSpreadable",
    "iterator",
    "match",
    "matchAll",
    "replace",
    "search",
    "species",
    "split",
    "toPrimitive",
    "toStringTag",
    "unscopables",
];

impl<'a> Emitter<'a> {
    /// The name after the `$`.
    fn special_name(&self, expression: &Expression<'a>) -> Option<&'a str> {
        match expression {
            Expression::Identifier(identifier) if self.unit.source().is_builtin => {
                identifier.name.as_str().strip_prefix('$')
            }
            _ => None,
        }
    }

    pub(super) fn well_known_symbol(&mut self, member: &StaticMemberExpression<'a>) -> Option<ConstantId> {
        self.special_name(&member.object).filter(|&name| name == "Symbol")?;
        let name = WELL_KNOWN_SYMBOLS.into_iter().find(|&name| member.property.name == name)?;
        Some(self.asm.constant(Constant::Symbol(name)))
    }

    pub(super) fn as_well_known_symbol(&mut self, expression: &Expression<'a>) -> Option<ConstantId> {
        let Expression::StaticMemberExpression(member) = expression else { return None };
        self.well_known_symbol(member)
    }

    pub(super) fn as_predicate_call<'c>(
        &self,
        call: &'c CallExpression<'a>,
    ) -> Option<(Predicate, &'c Expression<'a>)> {
        let name = self.special_name(&call.callee)?;
        let (_, predicate) = PREDICATES.into_iter().find(|&(known, _)| known == name)?;
        Some((predicate, call.arguments.first().and_then(Argument::as_expression)?))
    }

    /// Compiles a call that is a special form.
    pub(super) fn intrinsic(&mut self, out: Out, call: &CallExpression<'a>) -> Option<Reg> {
        let (name, until) = (self.special_name(&call.callee)?, call.span.end);
        if let Some((predicate, subject)) = self.as_predicate_call(call) {
            let value = self.value(subject);
            return Some(self.produce(out, |dst| I::Test { dst, value, predicate, when: true }));
        }
        if let ("call", [callee, this, rest @ ..]) = (name, &call.arguments[..]) {
            let (callee, this) =
                (self.operand(callee.as_expression()?, until), self.operand(this.as_expression()?, until));
            let arguments = self.arguments(rest, until);
            self.at(call.span.start);
            return Some(self.invoke(out, callee, Some(this), &arguments));
        }
        let arguments = match self.arguments(&call.arguments, until) {
            Arguments::Listed(registers) => Some(registers),
            _ => None,
        };
        self.at(call.span.start);
        Some(match (name, arguments.as_deref()) {
            ("ToNumber", Some(&[src])) => self.produce(out, |dst| I::ToNumber { dst, src }),
            ("ToNumeric", Some(&[src])) => self.produce(out, |dst| I::ToNumeric { dst, src }),
            ("ToString", Some(&[src])) => self.produce(out, |dst| I::ToString { dst, src }),
            ("define", Some(&[object, key, value])) => {
                self.define(object, Key::Computed(key), value);
                value
            }
            (_, Some(arguments)) if let Some(function) = RuntimeFn::from_name(name) => {
                self.runtime(out, function, arguments)
            }
            _ => {
                self.fail(call.span.start, format!("There is no special form ${name} with these arguments"));
                Reg::CALLEE
            }
        })
    }
}
