//! What `match`, `matchAll`, `replace`, `search` and `split` do with a regular expression.
//!
//! While nothing could observe the steps, they run the pattern directly and make no result arrays. Otherwise they go
//! by way of [`protocol`].

use gearbox_runtime::iteration::NativeIterator;
use gearbox_vm::{Args, Array, HostData, Instance, JsResult, Object, Proto, Str, Value, Vm, trace_fields};

use super::pattern::advance;
use super::{Flags, Match, Pattern, Plain, protocol, receiver_and_subject};
use crate::text::substitution::{Found, Replacement, Rewrite};

/// Visits every match of a global regular expression. `visit` may run other patterns once it is done with the match.
#[inline(always)]
fn for_each_match(
    vm: &mut Vm,
    regexp: Plain,
    subject: Str,
    mut visit: impl FnMut(&mut Vm, Match) -> JsResult<()>,
) -> JsResult<()> {
    regexp.set_last_index(vm, 0);
    let mut start = 0;
    while let Some(found) = Pattern::find(vm, regexp.pattern, subject, start) {
        start = found.next_start(vm);
        visit(vm, found)?;
    }
    Ok(())
}

pub fn match_(vm: &mut Vm, args: Args) -> JsResult {
    let (this, subject) = receiver_and_subject(vm, args)?;
    match_in(vm, this, subject)
}

pub fn match_in(vm: &mut Vm, this: Object, subject: Str) -> JsResult {
    let Some(regexp) = Plain::untouched(vm, this.into()) else { return protocol::match_(vm, this, subject) };
    if !regexp.pattern.flags.contains(Flags::GLOBAL) {
        return Ok(regexp.find(vm, subject).map_or(Value::NULL, |found| found.to_array(vm).into()));
    }
    let mut matches: Option<Array> = None;
    for_each_match(vm, regexp, subject, |vm, found| {
        let text = found.group(vm, 0);
        matches.get_or_insert_with(|| vm.new_array(&[])).push(vm, text);
        Ok(())
    })?;
    Ok(matches.map_or(Value::NULL, Value::from))
}

pub fn replace(vm: &mut Vm, args: Args) -> JsResult {
    let (this, subject) = receiver_and_subject(vm, args)?;
    replace_in(vm, this, subject, args.get(1))
}

pub fn replace_in(vm: &mut Vm, this: Object, subject: Str, replacement: Value) -> JsResult {
    let mut replacement = Replacement::new(vm, replacement)?;
    let Some(regexp) = Plain::untouched(vm, this.into()) else {
        return protocol::replace(vm, this, subject, replacement);
    };
    if !regexp.pattern.flags.contains(Flags::GLOBAL) {
        let found = regexp.find(vm, subject);
        return Ok(found.map_or(Ok(subject), |found| replacement.apply_once(vm, subject, &found))?.into());
    }
    let mut rewrite = Rewrite::new(subject);
    for_each_match(vm, regexp, subject, |vm, found| rewrite.replace(vm, &mut replacement, &found))?;
    rewrite.finish(vm)
}

pub fn search(vm: &mut Vm, args: Args) -> JsResult {
    let (this, subject) = receiver_and_subject(vm, args)?;
    let Some(regexp) = Plain::with_standard_exec(this.into()) else { return protocol::search(vm, this, subject) };
    Ok(Pattern::find(vm, regexp.pattern, subject, 0).map_or(Value::int(-1), |found| found.range().start.into()))
}

/// The most pieces that `split` may return.
pub fn split_limit(vm: &mut Vm, limit: Value) -> JsResult<u32> {
    limit.defined().map_or(Ok(u32::MAX), |limit| vm.to_uint32(limit))
}

pub fn split(vm: &mut Vm, args: Args) -> JsResult {
    let (this, subject) = receiver_and_subject(vm, args)?;
    split_in(vm, this, subject, args.get(1))
}

pub fn split_in(vm: &mut Vm, this: Object, subject: Str, limit: Value) -> JsResult {
    let Some(Plain { mut pattern, .. }) = Plain::untouched(vm, this.into()).filter(|_| !limit.is_object()) else {
        return protocol::split(vm, this, subject, limit);
    };
    let (limit, pieces) = (split_limit(vm, limit)?, vm.new_array(&[]));
    // Trying a sticky pattern at each position in turn is a search.
    if pattern.flags.contains(Flags::STICKY) {
        pattern = Pattern::get(vm, pattern.source, pattern.flags - Flags::STICKY)?;
    }
    if subject.is_empty() && Pattern::find(vm, pattern, subject, 0).is_some() {
        return Ok(pieces.into());
    }
    let (mut piece_start, mut from) = (0, 0);
    while pieces.len() < limit && from < subject.len() {
        let Some(found) = Pattern::find(vm, pattern, subject, from).filter(|it| it.range().start < subject.len())
        else {
            break;
        };
        let separator = found.range();
        if separator.end == piece_start {
            from = advance(subject.units(vm), from, pattern.flags);
            continue;
        }
        let piece = vm.substring(subject, piece_start..separator.start);
        pieces.push(vm, piece.into());
        for group in 1..found.group_count() {
            let text = found.group(vm, group);
            pieces.push(vm, text);
        }
        (piece_start, from) = (separator.end, separator.end);
    }
    Ok(finish_split(vm, pieces, subject, piece_start, limit))
}

/// Adds the rest of the subject, and drops the pieces that are over the limit.
pub fn finish_split(vm: &mut Vm, pieces: Array, subject: Str, rest_start: usize, limit: u32) -> Value {
    let rest = vm.substring(subject, rest_start..subject.len());
    pieces.push(vm, rest.into());
    if pieces.len() > limit {
        pieces.set_length(vm, limit);
    }
    pieces.into()
}

pub struct MatchIterator {
    /// `None` once it has ended.
    regexp: Option<Object>,
    subject: Str,
    flags: Flags,
}

trace_fields!(MatchIterator { regexp, subject });

impl HostData for MatchIterator {
    const NAME: &'static str = "RegExp String Iterator";
}

pub fn match_all(vm: &mut Vm, args: Args) -> JsResult {
    let (this, subject) = receiver_and_subject(vm, args)?;
    let (regexp, flags) = match Plain::untouched(vm, this.into()) {
        Some(original) => {
            let copy = Plain::new(vm, original.pattern);
            copy.set_last_index(vm, original.last_index);
            (copy.object, copy.pattern.flags)
        }
        None => {
            let (copy, flags) = protocol::copy(vm, this, Flags::empty())?;
            let last_index = protocol::last_index(vm, this)?;
            protocol::set_last_index(vm, copy, last_index)?;
            (copy, flags)
        }
    };
    let iterator = MatchIterator { regexp: Some(regexp), subject, flags };
    Ok(vm.new_instance(Some(vm.proto(Proto::RegExpStringIterator)), iterator).into())
}

impl NativeIterator for MatchIterator {
    #[inline]
    fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
        let iterator: Instance<MatchIterator> = vm.require(this)?;
        let (subject, flags) = (iterator.subject, iterator.flags);
        let result = match iterator.regexp {
            Some(regexp) if flags.contains(Flags::GLOBAL) => {
                protocol::next_match(vm, regexp, subject, flags)?.map(|it| it.0)
            }
            Some(regexp) => protocol::exec(vm, regexp, subject)?,
            None => None,
        };
        if result.is_none() || !flags.contains(Flags::GLOBAL) {
            iterator.write(vm).regexp = None;
        }
        Ok(result.map(Value::from))
    }
}
