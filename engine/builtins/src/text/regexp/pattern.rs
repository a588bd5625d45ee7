//! Patterns, which all regular expressions with one source and flags share, and their matches.

use std::ops::Range;
use std::rc::Rc;

use gearbox_vm::{
    Array, Attributes, Gc, HostData, Instance, IntoKey, JsResult, Key, Property, Proto, Shape, Str, Trace, Tracer,
    Units, Value, Vm, Watch, Watches, trace_fields,
};
use rustc_hash::FxHashMap;

use super::flags::FLAG_PROPERTIES;
use super::interpreter::{Interpreted, Widened};
use super::{Flags, Matcher, PatternCompiler, RegExp, UNMATCHED};
use crate::text::substitution::Found;
use crate::text::units::code_point_at;

/// The cache keeps at least this many of the most recently used patterns, and at most twice as many.
const CACHED_PATTERNS: usize = 512;
/// This many units of subject make a pattern as hot as one run does.
const UNITS_PER_RUN: usize = 128;

type Cache = FxHashMap<(Str, u32), Instance<Pattern>>;

/// What all regular expressions of an engine share. Patterns point to it, so that a match needs no look-up.
pub struct Shared {
    pub constructor: Value,
    /// The shape of a regular expression that has nothing but its writable `lastIndex`.
    pub shape: Gc<Shape>,
    result_shape: Gc<Shape>,
    pub exec: Watch,
    /// Every other property that the methods consult.
    pub consulted: Watches,
    /// The methods that those of strings hand their work to.
    pub delegates: Watches,
    /// By interned source and flags.
    recent: Cache,
    older: Cache,
    pub compiler: Option<(Rc<dyn PatternCompiler>, u32)>,
    widened: Widened,
    /// One holds the last match, and matchers write to the other. They change roles after a success.
    offsets: [Vec<u32>; 2],
    last_is_second: bool,
    last: Option<(Instance<Pattern>, Str)>,
    /// `RegExp.input`, if it has been assigned since the last match.
    pub assigned_input: Option<Str>,
}

trace_fields!(Shared {
    constructor,
    shape,
    result_shape,
    exec,
    consulted,
    delegates,
    recent,
    older,
    widened,
    last,
    assigned_input
});

impl HostData for Shared {
    const NAME: &'static str = "RegExp state";
}

impl Shared {
    /// Call once `RegExp` has all its properties.
    pub fn install(vm: &mut Vm, constructor: gearbox_vm::Object) {
        vm.without_collection(|vm| {
            let (prototype, names) = (vm.proto(Proto::RegExp), vm.names);
            let root = vm.root_shape(Some(prototype), gearbox_vm::Class::of::<RegExp>(), 0);
            let mut consulted = Vec::from(FLAG_PROPERTIES.map(|name| prototype.watch(vm, name)));
            consulted.extend([names.flags, names.constructor, vm.symbols.match_].map(|key| prototype.watch(vm, key)));
            consulted.push(constructor.watch(vm, vm.symbols.species));
            let symbols = vm.symbols;
            let delegates = [symbols.match_, symbols.replace, symbols.split].map(|key| prototype.watch(vm, key));
            let shared = Shared {
                constructor: constructor.into(),
                shape: vm.extend_shape(root, &[names.last_index], Attributes::WRITABLE),
                result_shape: vm.extend_shape(
                    vm.array_shape(),
                    &[names.index, names.input, names.groups],
                    Attributes::ALL,
                ),
                exec: prototype.watch(vm, names.exec),
                consulted: Watches::new(consulted),
                delegates: Watches::new(delegates.into()),
                recent: Cache::default(),
                older: Cache::default(),
                compiler: None,
                widened: Widened::default(),
                offsets: Default::default(),
                last_is_second: false,
                last: None,
                assigned_input: None,
            };
            *vm.state() = Some(vm.new_instance(None, shared));
        });
    }

    pub fn of(vm: &mut Vm) -> Instance<Shared> {
        vm.state::<Option<Instance<Shared>>>().expect("RegExp has been installed")
    }

    /// The last successful match of any pattern.
    pub fn last_match(&self) -> Option<Match<'_>> {
        self.last.map(|(pattern, subject)| self.match_of(pattern, subject))
    }

    #[inline(always)]
    fn match_of(&self, pattern: Instance<Pattern>, subject: Str) -> Match<'_> {
        let offsets = &self.offsets[usize::from(self.last_is_second)];
        Match { pattern, subject, offsets: &offsets[..pattern.interpreted.group_count * 2] }
    }
}

enum Compilation {
    /// Counts the runs so far.
    Pending(u32),
    Declined,
    Done(Box<dyn Matcher>),
}

pub struct Pattern {
    pub source: Str,
    pub flags: Flags,
    pub shared: Instance<Shared>,
    interpreted: Interpreted,
    /// For Latin-1 subjects, and for wide ones.
    compiled: [Compilation; 2],
    /// Each group name with the numbers of its groups, of which at most one can match.
    names: Vec<(Key, Vec<usize>)>,
    /// The shape of a result's `groups`, if there are names.
    groups_shape: Option<Gc<Shape>>,
}

impl Trace for Pattern {
    fn trace(&self, tracer: &mut Tracer) {
        (self.source, self.shared).trace(tracer);
        self.names.trace(tracer);
        self.groups_shape.trace(tracer);
        tracer.count_external_bytes(Pattern::estimated_bytes(self.source));
    }
}

impl HostData for Pattern {
    const NAME: &'static str = "RegExp pattern";
}

impl Pattern {
    /// Beyond this many names, a `groups` object is built property by property.
    const MAX_SHAPED_NAMES: usize = 64;

    fn estimated_bytes(source: Str) -> usize {
        512 + source.len() * 64
    }

    /// The pattern with this source and these flags, or a SyntaxError.
    pub fn get(vm: &mut Vm, source: Str, flags: Flags) -> JsResult<Instance<Pattern>> {
        let (shared, source) = (Shared::of(vm), vm.intern(source));
        let key = (source, flags.bits().into());
        if let Some(&pattern) = shared.recent.get(&key) {
            return Ok(pattern);
        }
        let pattern = shared.older.get(&key).copied().map_or_else(|| Pattern::parse(vm, source, flags), Ok)?;
        let shared = shared.write(vm);
        if shared.recent.len() == CACHED_PATTERNS {
            shared.older = std::mem::take(&mut shared.recent);
        }
        shared.recent.insert(key, pattern);
        Ok(pattern)
    }

    fn parse(vm: &mut Vm, source: Str, flags: Flags) -> JsResult<Instance<Pattern>> {
        let interpreted = Interpreted::new(source.units(vm), flags).map_err(|reason| {
            let shown: String = source.to_rust_string().chars().take(200).collect();
            vm.syntax_error(format!("Invalid regular expression: /{shown}/{}: {reason}", flags.letters()))
        })?;
        vm.count_external_bytes(Pattern::estimated_bytes(source));
        Ok(vm.without_collection(|vm| {
            let (mut names, mut places) = (Vec::<(Key, Vec<usize>)>::new(), FxHashMap::default());
            for (group, name) in &interpreted.names {
                let place = *places.entry(name).or_insert_with(|| {
                    names.push((name.as_ref().into_key(vm), Vec::new()));
                    names.len() - 1
                });
                names[place].1.push(*group);
            }
            let groups_shape = (1..=Pattern::MAX_SHAPED_NAMES).contains(&names.len()).then(|| {
                let root = vm.root_shape(None, gearbox_vm::Class::plain(), names.len() as u8);
                vm.extend_shape(root, &names.iter().map(|name| name.0).collect::<Vec<_>>(), Attributes::ALL)
            });
            let (shared, compiled) = (Shared::of(vm), [Compilation::Pending(0), Compilation::Pending(0)]);
            vm.new_instance(None, Pattern { source, flags, shared, interpreted, compiled, names, groups_shape })
        }))
    }

    /// The first match from `start` on or, if the pattern is sticky, just there. It is valid until the next one.
    #[inline(always)]
    pub fn find<'a>(vm: &mut Vm, pattern: Instance<Pattern>, subject: Str, start: usize) -> Option<Match<'a>> {
        Pattern::run(vm, pattern, subject, start).then(|| pattern.shared.write(vm).match_of(pattern, subject))
    }

    #[inline(always)]
    fn run(vm: &mut Vm, pattern: Instance<Pattern>, subject: Str, mut start: usize) -> bool {
        let units = subject.units(vm);
        if start > units.len() {
            return false;
        }
        if pattern.flags.is_unicode() && start > 0 && code_point_at(units, start - 1).is_some_and(|(_, size)| size == 2)
        {
            start -= 1;
        }
        let width = usize::from(units.is_wide());
        if matches!(pattern.compiled[width], Compilation::Pending(_)) {
            Pattern::warm_up(vm, pattern, units);
        }
        let shared = pattern.shared.write(vm);
        let (offsets, count) =
            (&mut shared.offsets[usize::from(!shared.last_is_second)], pattern.interpreted.group_count * 2);
        if offsets.len() < count {
            std::hint::cold_path();
            offsets.resize(count, 0);
        }
        let (offsets, widened) = (&mut offsets[..count], &mut shared.widened);
        let answer = match &pattern.compiled[width] {
            Compilation::Done(matcher) => matcher.find(units, start, offsets).ok(),
            _ => None,
        };
        let is_found = answer.unwrap_or_else(|| pattern.interpret(vm, widened, subject, start, offsets));
        if is_found {
            shared.last_is_second ^= true;
            (shared.last, shared.assigned_input) = (Some((pattern, subject)), None);
        }
        is_found
    }

    #[cold]
    fn interpret(&self, vm: &mut Vm, widened: &mut Widened, subject: Str, start: usize, offsets: &mut [u32]) -> bool {
        self.interpreted.find(self.source.units(vm), widened.get(vm, subject), start, offsets)
    }

    #[inline(never)]
    fn warm_up(vm: &mut Vm, pattern: Instance<Pattern>, subject: Units) {
        let state = &mut pattern.write(vm).compiled[usize::from(subject.is_wide())];
        let Compilation::Pending(runs) = state else { return };
        *runs = runs.saturating_add(1 + (subject.len() / UNITS_PER_RUN) as u32);
        let matcher = match pattern.shared.compiler.clone() {
            Some((_, threshold)) if *runs < threshold => return,
            Some((compiler, _)) => {
                let source = pattern.source.units(vm);
                compiler.compile(vm, source, pattern.flags, subject.is_wide())
            }
            None => None,
        };
        *state = matcher.map_or(Compilation::Declined, Compilation::Done);
    }
}

/// Where the search goes on after an empty match at `index`.
#[inline]
pub fn advance(subject: Units, index: usize, flags: Flags) -> usize {
    index + flags.is_unicode().then(|| code_point_at(subject, index)).flatten().map_or(1, |(_, size)| size)
}

/// A successful match. It makes strings only when it is asked for them.
#[derive(Clone, Copy)]
pub struct Match<'a> {
    pattern: Instance<Pattern>,
    pub subject: Str,
    offsets: &'a [u32],
}

impl Match<'_> {
    /// Where a group matched, if it exists and did.
    #[inline]
    pub fn span(&self, group: usize) -> Option<Range<usize>> {
        let &[start, end] = self.offsets.get(2 * group..)?.first_chunk()?;
        (start != UNMATCHED && end != UNMATCHED).then_some(start as usize..end as usize)
    }

    /// Where a global search goes on after this match.
    #[inline]
    pub fn next_start(&self, vm: &mut Vm) -> usize {
        let range = self.range();
        if range.is_empty() { advance(self.subject.units(vm), range.end, self.pattern.flags) } else { range.end }
    }

    /// The array that `exec` returns.
    #[inline]
    pub fn to_array(self, vm: &mut Vm) -> Array {
        let groups = self.named_groups(vm);
        let array = vm.new_array_from_fn(self.group_count(), |vm, group| self.group(vm, group));
        let properties = [self.range().start.into(), self.subject.into(), groups];
        array.object().adopt_shape(vm, self.pattern.shared.result_shape, &properties);
        if self.pattern.flags.contains(Flags::HAS_INDICES) {
            let indices = self.indices(vm);
            array.object().put(vm, "indices", Property::data(indices, Attributes::ALL));
        }
        array
    }

    #[inline(never)]
    fn indices(self, vm: &mut Vm) -> Array {
        let indices = vm.new_array_from_fn(self.group_count(), |vm, group| {
            self.span(group).map_or(Value::UNDEFINED, |span| vm.new_array(&[span.start.into(), span.end.into()]).into())
        });
        let groups = self.by_name(vm, |_, group| indices.object().peek(Key::index(group as u32)).unwrap_or_default());
        indices.object().put(vm, vm.names.groups, Property::data(groups, Attributes::ALL));
        indices
    }

    /// An object with `value` of each named group's number.
    #[inline(never)]
    fn by_name(self, vm: &mut Vm, value: impl Fn(&mut Vm, usize) -> Value) -> Value {
        let names = &self.pattern.names;
        if names.is_empty() {
            return Value::UNDEFINED;
        }
        let value_of = |vm: &mut Vm, groups: &[usize]| {
            groups.iter().find(|&&group| self.span(group).is_some()).map_or(Value::UNDEFINED, |&group| value(vm, group))
        };
        if let Some(shape) = self.pattern.groups_shape {
            let mut values = [Value::UNDEFINED; Pattern::MAX_SHAPED_NAMES];
            values.iter_mut().zip(names).for_each(|(slot, (_, groups))| *slot = value_of(vm, groups));
            return vm.new_literal(shape, &values[..names.len()]).into();
        }
        let object = vm.new_object_with(None);
        for (name, groups) in names {
            let property = Property::data(value_of(vm, groups), Attributes::ALL);
            object.put(vm, *name, property);
        }
        object.into()
    }
}

impl Found for Match<'_> {
    #[inline]
    fn range(&self) -> Range<usize> {
        self.offsets[0] as usize..self.offsets[1] as usize
    }

    fn group_count(&self) -> usize {
        self.offsets.len() / 2
    }

    #[inline]
    fn group(&self, vm: &mut Vm, index: usize) -> Value {
        self.span(index).map_or(Value::UNDEFINED, |span| vm.substring(self.subject, span).into())
    }

    fn group_units<'a>(&self, vm: &mut Vm, index: usize) -> Option<Units<'a>> {
        Some(self.subject.units(vm).slice(self.span(index)?))
    }

    fn has_named_groups(&self) -> bool {
        !self.pattern.names.is_empty()
    }

    #[inline]
    fn named_groups(&self, vm: &mut Vm) -> Value {
        if self.has_named_groups() { self.by_name(vm, |vm, group| self.group(vm, group)) } else { Value::UNDEFINED }
    }
}
