//! Destructuring. The tree has one set of nodes for declarations and another for assignments; both become a `Target`.

use gearbox_bytecode::{Constant, Instruction as I, Oddball, Predicate, Reg, RuntimeFn};
use oxc_ast::ast::{
    ArrayExpressionElement, AssignmentExpression, AssignmentTarget, AssignmentTargetMaybeDefault,
    AssignmentTargetProperty, BindingPattern, Expression, MemberExpression, PropertyKey,
};
use oxc_span::{GetSpan, Span};

use super::functions::Naming;
use super::iteration::Iteration;
use super::places::{Key, Place};
use super::{Emitter, Out};
use crate::nesting::descend;
use crate::scopes::RefId;
use crate::syntax::key_name;

/// The longest pattern that is compiled twice. That bounds how such patterns can nest, and how many elements they have.
const MAX_DUPLICATED_SOURCE: u32 = 100;

pub(super) enum Target<'t, 'a> {
    Name(RefId),
    Member(&'t MemberExpression<'a>),
    /// The elements, of which some may be skipped, and the rest.
    Array(Vec<Option<Defaulted<'t, 'a>>>, Option<Box<Defaulted<'t, 'a>>>),
    Object(Vec<(PatternKey<'t, 'a>, Defaulted<'t, 'a>)>, Option<Box<Defaulted<'t, 'a>>>),
}

pub(super) enum PatternKey<'t, 'a> {
    Name(&'a str),
    Other(&'t PropertyKey<'a>),
}

/// A target, and the value that it gets in place of `undefined`.
pub(super) struct Defaulted<'t, 'a> {
    target: Target<'t, 'a>,
    default: Option<&'t Expression<'a>>,
    names_default: bool,
    span: Span,
}

impl<'t, 'a> PatternKey<'t, 'a> {
    fn of(key: &'t PropertyKey<'a>) -> Self {
        key_name(key).map_or(PatternKey::Other(key), PatternKey::Name)
    }
}

impl<'t, 'a> Defaulted<'t, 'a> {
    pub fn new(target: Target<'t, 'a>, default: Option<&'t Expression<'a>>, span: Span) -> Self {
        Defaulted { target, default, names_default: true, span }
    }

    pub fn target(&self) -> &Target<'t, 'a> {
        &self.target
    }

    pub fn declared(pattern: &'t BindingPattern<'a>) -> Self {
        match pattern {
            BindingPattern::AssignmentPattern(both) => {
                Self::new(Target::declared(&both.left), Some(&both.right), both.span)
            }
            _ => Self::new(Target::declared(pattern), None, pattern.span()),
        }
    }

    pub fn plain(target: &'t AssignmentTarget<'a>) -> Self {
        Self::new(Target::assigned(target), None, target.span())
    }

    fn assigned(element: &'t AssignmentTargetMaybeDefault<'a>) -> Self {
        match element {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(both) => Defaulted {
                names_default: both.span.start == both.binding.span().start,
                ..Self::new(Target::assigned(&both.binding), Some(&both.init), both.span)
            },
            _ => Self::plain(element.to_assignment_target()),
        }
    }
}

impl<'t, 'a> Target<'t, 'a> {
    pub fn declared(pattern: &'t BindingPattern<'a>) -> Self {
        descend(|| match pattern {
            BindingPattern::BindingIdentifier(identifier) => Target::Name((&identifier.node_id).into()),
            BindingPattern::AssignmentPattern(both) => Target::declared(&both.left),
            BindingPattern::ArrayPattern(array) => Target::Array(
                array.elements.iter().map(|element| element.as_binding_pattern().map(Defaulted::declared)).collect(),
                array.rest.as_ref().map(|rest| Defaulted::declared(&rest.argument).into()),
            ),
            BindingPattern::ObjectPattern(object) => Target::Object(
                object
                    .properties
                    .iter()
                    .map(|each| (PatternKey::of(&each.key), Defaulted::declared(&each.value)))
                    .collect(),
                object.rest.as_ref().map(|rest| Defaulted::declared(&rest.argument).into()),
            ),
        })
    }

    pub fn assigned(target: &'t AssignmentTarget<'a>) -> Self {
        let property = |property: &'t AssignmentTargetProperty<'a>| match property {
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(short) => (
                PatternKey::Name(short.binding.name.as_str()),
                Defaulted::new(Target::Name((&short.binding.node_id).into()), short.init.as_ref(), short.span),
            ),
            AssignmentTargetProperty::AssignmentTargetPropertyProperty(full) => {
                (PatternKey::of(&full.name), Defaulted::assigned(&full.binding))
            }
        };
        descend(|| match target {
            AssignmentTarget::AssignmentTargetIdentifier(identifier) => Target::Name((&identifier.node_id).into()),
            AssignmentTarget::ArrayAssignmentTarget(array) => Target::Array(
                array
                    .elements
                    .iter()
                    .map(|element| element.as_assignment_target_maybe_default().map(Defaulted::assigned))
                    .collect(),
                array.rest.as_ref().map(|rest| Defaulted::plain(&rest.target).into()),
            ),
            AssignmentTarget::ObjectAssignmentTarget(object) => Target::Object(
                object.properties.iter().map(property).collect(),
                object.rest.as_ref().map(|rest| Defaulted::plain(&rest.target).into()),
            ),
            member => Target::Member(member.to_member_expression()),
        })
    }
}

impl<'a> Emitter<'a> {
    /// Gives a target the value that `fetch` produces, after evaluating the target as far as the language asks.
    pub(super) fn bind_element(&mut self, element: &Defaulted<'_, 'a>, fetch: impl FnOnce(&mut Self, Out) -> Reg) {
        let mark = self.mark();
        let place = self.target_place(&element.target, element.span.end);
        let direct = place.map_or(self.anywhere(), |place| self.bound_for(place));
        let value = match element.default {
            None => fetch(self, direct),
            Some(default) => {
                let naming = match element.target {
                    Target::Name(name) if element.names_default => Naming::Name(self.name_of(name)),
                    _ => Naming::None,
                };
                let dst = self.scratch(self.anywhere());
                let fetched = fetch(self, self.at_register(dst));
                // A parameter's default goes straight to its register.
                let dst = direct.dst.filter(|&register| register == fetched).unwrap_or(dst);
                self.copy(dst, fetched);
                self.if_test(dst, Predicate::Undefined, true, |e| {
                    _ = e.named_value(e.at_register(dst), default, naming)
                });
                dst
            }
        };
        match place {
            Some(place) => self.store(place, value),
            None => self.bind_target(&element.target, value, Span::empty(element.span.start)),
        }
        self.release(mark);
    }

    fn target_place(&mut self, target: &Target<'_, 'a>, until: u32) -> Option<Place> {
        match target {
            Target::Name(reference) => Some(self.binding_place(*reference)),
            Target::Member(member) => Some(self.member_place(member, until)),
            _ => None,
        }
    }

    /// Gives a target a value, which came from the source in `origin` and stays in its register throughout.
    pub(super) fn bind_target(&mut self, target: &Target<'_, 'a>, value: Reg, origin: Span) {
        self.at(origin.start);
        descend(|| {
            self.scoped(|e| match target {
                Target::Array(elements, rest) => e.bind_array(elements, rest.as_deref(), value, origin),
                Target::Object(properties, rest) => e.bind_object(properties, rest.as_deref(), value),
                _ => e.target_place(target, origin.end).into_iter().for_each(|place| e.store(place, value)),
            });
        });
    }

    /// Compiles `[a, b] = [b, a]`, for its effect, so that the array is made only if iterating over it could be seen.
    /// Does nothing and returns false for an assignment of any other form.
    pub(super) fn assign_in_parallel(&mut self, assignment: &AssignmentExpression<'a>) -> bool {
        let (AssignmentTarget::ArrayAssignmentTarget(pattern), Expression::ArrayExpression(array)) =
            (&assignment.left, &assignment.right)
        else {
            return false;
        };
        let targets: Option<Vec<_>> =
            pattern.elements.iter().map(|element| element.as_simple_assignment_target()).collect();
        let sources: Option<Vec<_>> = array.elements.iter().map(ArrayExpressionElement::as_expression).collect();
        let (Some(targets), Some(sources), None) = (targets, sources, &pattern.rest) else { return false };
        if targets.len() != sources.len() || pattern.span.size() > MAX_DUPLICATED_SOURCE {
            return false;
        }
        let kept = |source: &&Expression<'a>| {
            let value = self.value(source);
            self.protect(value, assignment.span)
        };
        let values: Vec<_> = sources.iter().map(kept).collect();
        let any_array = self.constant(Constant::Array([].into()));
        self.either(
            |target| I::JumpIfTest { when: true, value: any_array, predicate: Predicate::PlainArray, target },
            |e| {
                let made = e.new_array(e.anywhere(), &values);
                e.bind_target(&Target::assigned(&assignment.left), made, array.span);
            },
            |e| {
                for (target, &value) in targets.into_iter().zip(&values) {
                    let place = e.place(target, target.span().end);
                    e.store(place, value);
                }
            },
        );
        true
    }

    fn bind_object(
        &mut self,
        properties: &[(PatternKey<'_, 'a>, Defaulted<'_, 'a>)],
        rest: Option<&Defaulted<'_, 'a>>,
        object: Reg,
    ) {
        // If the first thing to happen is a read of the object, that will throw.
        if !matches!(properties, [(PatternKey::Name(_), first), ..] if self.cannot_fail(&first.target)) {
            self.require(object, Predicate::Nullish, false, "Cannot destructure undefined or null");
        }
        let mut taken = Vec::new();
        for (key, element) in properties {
            let mark = self.mark();
            let key = match key {
                PatternKey::Name(name) => Key::Named(self.asm.string(name)),
                PatternKey::Other(key) => self.literal_key(key).0,
            };
            self.bind_element(element, |e, out| {
                e.at(element.span.start);
                e.get(out, object, key)
            });
            match rest {
                Some(_) => taken.push(self.key_register(key)),
                None => self.release(mark),
            }
        }
        if let Some(rest) = rest {
            self.bind_element(rest, |e, _| {
                let copy = e.new_object(e.anywhere(), Vec::new(), &[]);
                taken.truncate(usize::from(u16::MAX) - 2);
                e.perform(RuntimeFn::CopyProperties, &[&[copy, object], &taken[..]].concat());
                copy
            });
        }
    }

    /// Whether the target is a variable that can be evaluated and written without any effect.
    fn cannot_fail(&self, target: &Target) -> bool {
        matches!(*target, Target::Name(reference) if !self.is_dynamic(reference))
    }

    fn bind_array(
        &mut self,
        elements: &[Option<Defaulted<'_, 'a>>],
        rest: Option<&Defaulted<'_, 'a>>,
        iterable: Reg,
        origin: Span,
    ) {
        let iteration = self.start_iteration(iterable, origin, false);
        let done = self.boolean(false);
        // Declaring plain names cannot throw or yield, and a failed step does not close the iterator.
        let is_plain = |element: &Defaulted| {
            let is_local = |reference: RefId| self.target_register(reference).is_some();
            element.default.is_none() && matches!(element.target, Target::Name(reference) if is_local(reference))
        };
        let needs_cleanup = !elements.iter().flatten().chain(rest).all(is_plain);
        if needs_cleanup {
            self.begin_cleanup(None);
        }
        for (index, element) in elements.iter().enumerate() {
            match element {
                Some(element) => self.bind_element(element, |e, out| {
                    let dst = e.result(out);
                    e.next_element(iteration, done, index == 0, Some(dst));
                    dst
                }),
                None => self.next_element(iteration, done, index == 0, None),
            }
        }
        if let Some(rest) = rest {
            self.bind_element(rest, |e, _| e.remaining_elements(iteration, done));
        }
        let if_open = |e: &mut Self, close: fn(&mut Self, Iteration)| {
            e.unless(|target| I::JumpIfTruthy { when: true, value: done, target }, |e| close(e, iteration));
        };
        let cleanup = needs_cleanup.then(|| self.end_cleanup());
        if rest.is_none() {
            if_open(self, Self::close_iterator);
        }
        if let Some(cleanup) = cleanup {
            let end = self.label();
            self.jump(end);
            self.unwind(cleanup, |e| if_open(e, Self::close_iterator_quietly), |e| if_open(e, Self::close_iterator));
            self.bind(end);
        }
    }

    /// Takes one element, or `undefined` once there are none. `done` is set while stepping, in case that throws.
    fn next_element(&mut self, iteration: Iteration, done: Reg, is_first: bool, dst: Option<Reg>) {
        let (exhausted, end) = (self.label(), self.label());
        if !is_first {
            self.emit(I::JumpIfTruthy { when: true, value: done, target: exhausted });
        }
        self.set_oddball(done, Oddball::True);
        self.step(iteration, dst, exhausted);
        self.set_oddball(done, Oddball::False);
        self.jump(end);
        self.bind(exhausted);
        dst.inspect(|&dst| self.set_oddball(dst, Oddball::Undefined));
        self.bind(end);
    }

    fn remaining_elements(&mut self, iteration: Iteration, done: Reg) -> Reg {
        let (array, end) = (self.new_array(self.anywhere(), &[]), self.label());
        self.emit(I::JumpIfTruthy { when: true, value: done, target: end });
        self.set_oddball(done, Oddball::True);
        self.scoped(|e| {
            let (index, value) = (e.int(0), e.temp());
            e.repeat(|e| {
                e.step(iteration, Some(value), end);
                e.define(array, Key::Computed(index), value);
                e.emit(I::Increment { dst: index, src: index });
            });
        });
        self.bind(end);
        array
    }
}
