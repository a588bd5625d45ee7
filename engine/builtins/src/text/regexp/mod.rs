//! `RegExp`: its objects, their construction, and `exec`.

mod compiler;
mod flags;
mod interpreter;
mod legacy;
mod methods;
mod pattern;
mod protocol;
mod respell;
mod source;

pub use compiler::{GaveUp, Matcher, PatternCompiler, UNMATCHED, set_pattern_compiler};
use flags::FLAG_PROPERTIES;
pub use flags::Flags;
use gearbox_bytecode::RuntimeFn;
use gearbox_vm::{
    Args, Attributes, HostData, Instance, JsResult, Key, NativeFn, Object, Property, Proto, Str, Value, Vm,
    trace_fields,
};
pub use interpreter::Interpreted;
pub(super) use methods::{match_in, replace_in, split_in, split_limit};
use pattern::{Match, Pattern, Shared};

use super::substitution::Found;

/// The data of a regular expression. Its `lastIndex` is an ordinary property.
struct RegExp {
    pattern: Instance<Pattern>,
}

trace_fields!(RegExp { pattern });

impl HostData for RegExp {
    const NAME: &'static str = "RegExp";
}

pub(super) fn install(vm: &mut Vm) {
    let constructor = vm
        .define_constructor("RegExp", 2, construct, Proto::RegExp)
        .method("escape", 1, source::escape)
        .species()
        .object;
    legacy::install(vm, constructor);
    let symbols = vm.symbols;
    let mut prototype = vm.define(vm.proto(Proto::RegExp));
    prototype
        .method("exec", 1, exec)
        .method("test", 1, test)
        .method("compile", 2, compile)
        .method("toString", 0, source::to_string)
        .getter("source", source::source)
        .getter("flags", flags_getter)
        .method(symbols.match_, 1, methods::match_)
        .method(symbols.match_all, 1, methods::match_all)
        .method(symbols.replace, 2, methods::replace)
        .method(symbols.search, 1, methods::search)
        .method(symbols.split, 2, methods::split);
    let getters: [NativeFn; _] =
        [flag::<0>, flag::<1>, flag::<2>, flag::<3>, flag::<4>, flag::<5>, flag::<6>, flag::<7>];
    for (name, getter) in FLAG_PROPERTIES.into_iter().zip(getters) {
        prototype.getter(name, getter);
    }
    gearbox_runtime::iteration::define_iterator::<methods::MatchIterator>(vm, Proto::RegExpStringIterator);
    vm.register_runtime_fn(RuntimeFn::NewRegExp, literal);
    Shared::install(vm, constructor);
}

/// A regular expression with no properties of its own but a writable `lastIndex`, which is an int32.
#[derive(Clone, Copy)]
struct Plain {
    object: Object,
    pattern: Instance<Pattern>,
    last_index: usize,
}

impl Plain {
    #[inline(always)]
    fn new(vm: &mut Vm, pattern: Instance<Pattern>) -> Plain {
        let object = vm.new_instance_of_shape(pattern.shared.shape, RegExp { pattern }, &[Value::int(0)]).object();
        Plain { object, pattern, last_index: 0 }
    }

    #[inline(always)]
    fn of(value: Value) -> Option<Plain> {
        let regexp = value.downcast::<RegExp>()?;
        let (object, pattern) = (regexp.object(), regexp.pattern);
        let last_index = (object.shape() == pattern.shared.shape).then(|| object.slot(0).as_int())??;
        Some(Plain { object, pattern, last_index: last_index.max(0) as usize })
    }

    /// `value`, if it is plain and inherits the standard `exec`.
    #[inline(always)]
    fn with_standard_exec(value: Value) -> Option<Plain> {
        Plain::of(value).filter(|plain| plain.pattern.shared.exec.is_intact())
    }

    /// `value`, if no program could tell whether a method reads its properties.
    #[inline(always)]
    fn untouched(vm: &Vm, value: Value) -> Option<Plain> {
        Plain::with_standard_exec(value).filter(|plain| plain.pattern.shared.consulted.are_intact(vm))
    }

    #[inline(always)]
    fn set_last_index(self, vm: &mut Vm, index: usize) {
        self.object.set_slot(vm, 0, Value::int(index as i32));
    }

    /// What `exec` does, short of making an array.
    #[inline(always)]
    fn find<'a>(self, vm: &mut Vm, subject: Str) -> Option<Match<'a>> {
        let uses_last_index = self.pattern.flags.uses_last_index();
        let found = Pattern::find(vm, self.pattern, subject, if uses_last_index { self.last_index } else { 0 });
        if uses_last_index {
            self.set_last_index(vm, found.map_or(0, |found| found.range().end));
        }
        found
    }
}

/// The standard `exec`, on any regular expression.
#[inline(always)]
fn standard_exec(vm: &mut Vm, regexp: Instance<RegExp>, subject: Str) -> JsResult {
    let found = match Plain::of(regexp.into()) {
        Some(plain) => plain.find(vm, subject),
        None => {
            let last_index = protocol::last_index(vm, regexp.object())?;
            let uses_last_index = regexp.pattern.flags.uses_last_index();
            let found = Pattern::find(vm, regexp.pattern, subject, if uses_last_index { last_index } else { 0 });
            if uses_last_index {
                // This is a data property, so no JavaScript runs and the match stays valid.
                protocol::set_last_index(vm, regexp.object(), found.map_or(0, |found| found.range().end))?;
            }
            found
        }
    };
    Ok(found.map_or(Value::NULL, |found| found.to_array(vm).into()))
}

fn exec(vm: &mut Vm, args: Args) -> JsResult {
    let (regexp, subject) = (vm.require(args.this())?, vm.to_string(args.get(0))?);
    standard_exec(vm, regexp, subject)
}

/// `this` as an object, and the first argument as a string.
#[inline(always)]
fn receiver_and_subject(vm: &mut Vm, args: Args) -> JsResult<(Object, Str)> {
    Ok((vm.require_object(args.this())?, vm.to_string(args.get(0))?))
}

fn test(vm: &mut Vm, args: Args) -> JsResult {
    let (this, subject) = receiver_and_subject(vm, args)?;
    match Plain::with_standard_exec(this.into()) {
        Some(plain) => Ok(plain.find(vm, subject).is_some().into()),
        None => Ok(protocol::exec(vm, this, subject)?.is_some().into()),
    }
}

/// The first argument of a string's `match`, `replace` or `split`, and the string, if the standard method of regular
/// expressions would be given the work.
#[inline(always)]
pub(super) fn standard_delegation(vm: &Vm, args: Args) -> Option<(Object, Str)> {
    let plain = Plain::of(args.get(0)).filter(|plain| plain.pattern.shared.delegates.are_intact(vm))?;
    Some((plain.object, args.this().as_string()?))
}

/// Whether `value` asks to be treated as a regular expression.
#[inline]
pub(super) fn is_regexp(vm: &mut Vm, value: Value) -> JsResult<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let matcher = object.get(vm, vm.symbols.match_)?;
    Ok(matcher.defined().map_or(object.downcast::<RegExp>().is_some(), Value::is_truthy))
}

/// Whether the `flags` of an object mention `g`.
pub(super) fn has_global_flag(vm: &mut Vm, value: Value) -> JsResult<bool> {
    let flags = match Plain::untouched(vm, value) {
        Some(plain) => plain.pattern.flags,
        None => {
            let object = vm.require_object(value)?;
            protocol::read_flags(vm, object)?.0
        }
    };
    Ok(flags.contains(Flags::GLOBAL))
}

fn string_or_empty(vm: &mut Vm, value: Value) -> JsResult<Str> {
    value.defined().map_or(Ok(vm.empty_string()), |value| vm.to_string(value))
}

fn pattern_from(vm: &mut Vm, source: Value, flags: Value) -> JsResult<Instance<Pattern>> {
    let (source, letters) = (string_or_empty(vm, source)?, string_or_empty(vm, flags)?);
    match Flags::parse(letters.units(vm)) {
        Some(flags) => Pattern::get(vm, source, flags),
        None => Err(vm.syntax_error(format!("Invalid regular expression flags {}", vm.describe(letters.into())))),
    }
}

/// A new regular expression from any two values.
pub(super) fn create(vm: &mut Vm, source: Value, flags: Value) -> JsResult {
    let pattern = pattern_from(vm, source, flags)?;
    Ok(Plain::new(vm, pattern).object.into())
}

fn literal(vm: &mut Vm, args: Args) -> JsResult {
    let cache = vm.require_object(args.get(2))?;
    let pattern = match cache.dense().and_then(|cache| cache.get(0)?.downcast()) {
        Some(pattern) => pattern,
        None => {
            let pattern = pattern_from(vm, args.get(0), args.get(1))?;
            cache.put(vm, Key::index(0), Property::data(pattern, Attributes::ALL));
            pattern
        }
    };
    Ok(Plain::new(vm, pattern).object.into())
}

fn construct(vm: &mut Vm, args: Args) -> JsResult {
    let (given, mut flags) = (args.get(0), args.get(1));
    let is_like_regexp = is_regexp(vm, given)?;
    let may_be_reused = args.new_target().is_none() && is_like_regexp && flags.is_undefined();
    if may_be_reused && vm.get(given, vm.names.constructor)? == args.callee() {
        return Ok(given);
    }
    let original = given.downcast::<RegExp>().map(|regexp| regexp.pattern);
    let mut source = original.map_or(given, |pattern| pattern.source.into());
    if original.is_none() && is_like_regexp {
        source = vm.get(given, vm.names.source)?;
        flags = flags.defined().map_or_else(|| vm.get(given, vm.names.flags), Ok)?;
    }
    let prototype = vm.prototype_for(args.new_target(), Proto::RegExp)?;
    let pattern = original.filter(|_| flags.is_undefined()).map_or_else(|| pattern_from(vm, source, flags), Ok)?;
    if prototype == vm.proto(Proto::RegExp) {
        return Ok(Plain::new(vm, pattern).object.into());
    }
    let object = vm.new_instance(Some(prototype), RegExp { pattern }).object();
    object.put(vm, vm.names.last_index, Property::data(0, Attributes::WRITABLE));
    Ok(object.into())
}

fn compile(vm: &mut Vm, args: Args) -> JsResult {
    let this = vm.require::<RegExp>(args.this())?;
    let pattern = match args.get(0).downcast::<RegExp>() {
        Some(original) if args.get(1).is_undefined() => original.pattern,
        Some(_) => return Err(vm.type_error("Cannot supply flags when compiling one RegExp from another")),
        None => pattern_from(vm, args.get(0), args.get(1))?,
    };
    this.write(vm).pattern = pattern;
    protocol::set_last_index(vm, this.object(), 0)?;
    Ok(this.into())
}

/// The pattern of `this`, for a getter. The prototype has none, but is accepted.
fn this_pattern(vm: &mut Vm, args: Args) -> JsResult<Option<Instance<Pattern>>> {
    let is_prototype = args.this() == vm.proto(Proto::RegExp).into();
    Ok(if is_prototype { None } else { Some(vm.require::<RegExp>(args.this())?.pattern) })
}

fn flag<const BIT: u8>(vm: &mut Vm, args: Args) -> JsResult {
    Ok(this_pattern(vm, args)?.map_or(Value::UNDEFINED, |pattern| (pattern.flags.bits() >> BIT & 1 != 0).into()))
}

fn flags_getter(vm: &mut Vm, args: Args) -> JsResult {
    let this = vm.require_object(args.this())?;
    let flags = match Plain::untouched(vm, this.into()) {
        Some(plain) => plain.pattern.flags,
        None => {
            let mut bits = 0;
            for (bit, name) in FLAG_PROPERTIES.into_iter().enumerate() {
                bits |= u8::from(this.get(vm, name)?.is_truthy()) << bit;
            }
            Flags::from_bits_retain(bits)
        }
    };
    Ok(vm.string(&flags.letters()).into())
}
