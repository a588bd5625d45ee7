//! Calls and `new`.

use gearbox_bytecode::{Constant, Instruction as I, Oddball, Reg, RuntimeFn};
use oxc_ast::ast::{Argument, CallExpression, ChainElement, Expression, NewExpression, TaggedTemplateExpression};
use oxc_span::GetSpan;
use smallvec::SmallVec;

use super::literals::Element;
use super::places::{Key, member_position};
use super::{Emitter, Out};
use crate::scopes::SiteId;
use crate::syntax::{may_be_direct_eval, text_of};

/// A call with more arguments passes them in an array.
const MAX_ARGUMENTS_IN_REGISTERS: usize = 1024;

pub(super) type Registers = SmallVec<Reg, 8>;

/// A call's evaluated arguments.
pub(super) enum Arguments {
    Listed(Registers),
    /// The last is an iterable that is yet to be spread.
    Spread(Registers),
    Array(Reg),
}

/// Where a call is said to be: at the name of what it calls, or else just after the callee.
fn call_position(callee: &Expression) -> u32 {
    match callee {
        Expression::Identifier(identifier) => identifier.span.start,
        Expression::StaticMemberExpression(_) | Expression::PrivateFieldExpression(_) => {
            member_position(callee.to_member_expression())
        }
        _ => callee.span().end,
    }
}

impl<'a> Emitter<'a> {
    /// Evaluates a function and the `this` to call it with.
    fn callee(&mut self, callee: &Expression<'a>, until: u32) -> (Reg, Option<Reg>) {
        match callee.without_parentheses() {
            Expression::Identifier(identifier) if self.is_dynamic((&identifier.node_id).into()) => {
                let this = self.temp();
                let binding = self.resolve((&identifier.node_id).into(), Some(this));
                (self.load_binding(self.anywhere(), binding, false), Some(this))
            }
            Expression::ChainExpression(chain) if !matches!(chain.expression, ChainElement::CallExpression(_)) => {
                let pair = [self.temp(), self.temp()];
                let links = |e: &mut Self| {
                    let place = e.member_place(chain.expression.to_member_expression(), until);
                    let function = e.load(e.at_register(pair[0]), place);
                    e.copy(pair[0], function);
                    e.copy(pair[1], place.receiver().expect("a member has an object"));
                };
                self.optional_chain(links, |e| pair.into_iter().for_each(|reg| e.set_oddball(reg, Oddball::Undefined)));
                (pair[0], Some(pair[1]))
            }
            other if let Some(member) = other.as_member_expression() => {
                let place = self.member_place(member, until);
                (self.load(self.anywhere(), place), place.receiver())
            }
            _ => (self.operand(callee, until), None),
        }
    }

    pub(super) fn arguments(&mut self, arguments: &[Argument<'a>], until: u32) -> Arguments {
        let spreads_early = arguments.iter().rev().skip(1).any(Argument::is_spread);
        if spreads_early || arguments.len() > MAX_ARGUMENTS_IN_REGISTERS {
            return Arguments::Array(self.argument_array(arguments, until));
        }
        let registers = arguments.iter().map(|argument| match argument {
            Argument::SpreadElement(spread) => self.value(&spread.argument),
            _ => self.operand(argument.to_expression(), until),
        });
        match arguments.last() {
            Some(Argument::SpreadElement(_)) => Arguments::Spread(registers.collect()),
            _ => Arguments::Listed(registers.collect()),
        }
    }

    fn argument_array(&mut self, arguments: &[Argument<'a>], until: u32) -> Reg {
        let elements = arguments.iter().map(|argument| match argument {
            Argument::SpreadElement(spread) => Element::Spread(&spread.argument),
            _ => Element::Value(argument.to_expression()),
        });
        self.array_of(self.anywhere(), &elements.collect::<Vec<_>>(), until)
    }

    pub(super) fn call(&mut self, out: Out, call: &CallExpression<'a>) -> Reg {
        if call.callee.is_super() {
            return self.super_call(call);
        }
        if let Some(result) = self.intrinsic(out, call) {
            return result;
        }
        let (callee, this) = self.callee(&call.callee, call.span.end);
        self.leave_chain_if_nullish(callee, call.optional);
        if may_be_direct_eval(call) {
            return self.call_eval(out, call, callee, this);
        }
        let arguments = self.arguments(&call.arguments, call.span.end);
        self.at(call_position(&call.callee));
        self.invoke(out, callee, this, &arguments)
    }

    pub(super) fn invoke(&mut self, out: Out, callee: Reg, this: Option<Reg>, arguments: &Arguments) -> Reg {
        let (function, rest) = match arguments {
            Arguments::Listed(registers) => return self.call_with(out, callee, this, registers),
            Arguments::Spread(registers) => (RuntimeFn::CallWithSpread, &registers[..]),
            Arguments::Array(array) => (RuntimeFn::CallWithArray, std::slice::from_ref(array)),
        };
        let this = this.unwrap_or_else(|| self.oddball(Oddball::Undefined));
        self.runtime(out, function, &[&[callee, this], rest].concat())
    }

    pub(super) fn call_with(&mut self, out: Out, callee: Reg, this: Option<Reg>, arguments: &[Reg]) -> Reg {
        let (args, site) = (self.asm.list(arguments), Default::default());
        self.produce(out, |dst| match this {
            Some(this) => I::CallMethod { dst, callee, this, args, site },
            None => I::Call { dst, callee, args, site },
        })
    }

    fn call_eval(&mut self, out: Out, call: &CallExpression<'a>, callee: Reg, this: Option<Reg>) -> Reg {
        let arguments = match call.arguments.last() {
            Some(Argument::SpreadElement(_)) => Arguments::Array(self.argument_array(&call.arguments, call.span.end)),
            _ => self.arguments(&call.arguments, call.span.end),
        };
        self.at(call_position(&call.callee));
        let (dst, is_eval) = (self.scratch(out), self.ask(RuntimeFn::IsEval, &[callee]));
        self.either(
            |target| I::JumpIfTruthy { when: false, value: is_eval, target },
            |e| {
                let source = match &arguments {
                    Arguments::Array(array) => {
                        let first = Key::Computed(e.int(0));
                        Some(e.get(e.anywhere(), *array, first))
                    }
                    Arguments::Listed(registers) | Arguments::Spread(registers) => registers.first().copied(),
                };
                let site = [Reg::CALLEE, e.current_context(), e.int(SiteId::from(&call.node_id).0 as i32)];
                e.runtime(e.at_register(dst), RuntimeFn::DirectEval, &[&site[..], source.as_slice()].concat());
            },
            |e| _ = e.invoke(e.at_register(dst), callee, this, &arguments),
        );
        dst
    }

    pub(super) fn new_expression(&mut self, out: Out, new: &NewExpression<'a>) -> Reg {
        let callee = self.operand(&new.callee, new.span.end);
        let arguments = self.arguments(&new.arguments, new.span.end);
        self.at(new.span.start);
        self.construct(out, callee, callee, &arguments)
    }

    pub(super) fn construct(&mut self, out: Out, callee: Reg, new_target: Reg, arguments: &Arguments) -> Reg {
        let (function, rest) = match arguments {
            Arguments::Listed(registers) => {
                let site = Default::default();
                let this = self.compute(|dst| I::NewThis { dst, callee, new_target, site });
                let args = self.asm.list(&[&[this], &registers[..]].concat());
                let result = self.compute(|dst| I::Construct { dst, callee, new_target, args, site });
                return self.produce(out, |dst| I::ConstructResult { dst, result, this });
            }
            Arguments::Spread(registers) => (RuntimeFn::ConstructWithSpread, &registers[..]),
            Arguments::Array(array) => (RuntimeFn::ConstructWithArray, std::slice::from_ref(array)),
        };
        self.runtime(out, function, &[&[callee, new_target], rest].concat())
    }

    pub(super) fn tagged_template(&mut self, out: Out, tagged: &TaggedTemplateExpression<'a>) -> Reg {
        let (callee, this) = self.callee(&tagged.tag, tagged.span.end);
        let missing = Constant::Oddball(Oddball::Undefined);
        let pieces = || tagged.quasi.quasis.iter();
        let cooked = pieces().map(|piece| match &piece.value.cooked {
            Some(text) => Constant::String(text_of(*text)),
            None => missing.clone(),
        });
        let raw = pieces().map(|piece| Constant::String(piece.value.raw.as_str().into()));
        let strings = self.anywhere();
        let site = [missing.clone(), Constant::Array(cooked.collect()), Constant::Array(raw.collect())];
        let site = self.constant(Constant::Array(site.into()));
        let mut arguments = vec![self.runtime(strings, RuntimeFn::GetTemplateObject, &[site])];
        arguments.extend(tagged.quasi.expressions.iter().map(|value| self.operand(value, tagged.span.end)));
        if arguments.len() > usize::from(u16::MAX) {
            self.fail(tagged.span.start, "A tagged template can have at most 65,534 substitutions".into());
            arguments.clear();
        }
        self.at(call_position(&tagged.tag));
        self.call_with(out, callee, this, &arguments)
    }
}
