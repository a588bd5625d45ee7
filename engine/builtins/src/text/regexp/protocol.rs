//! The methods of regular expressions for any object, through its `exec`, `flags` and `lastIndex`.

use std::ops::Range;

use gearbox_vm::{JsResult, List, Object, Str, Value, Vm};

use super::methods::{finish_split, split_limit};
use super::pattern::advance;
use super::{Flags, Plain, Shared, standard_exec};
use crate::text::substitution::{Found, Replacement, Rewrite};

pub fn last_index(vm: &mut Vm, regexp: Object) -> JsResult<usize> {
    let index = regexp.get(vm, vm.names.last_index)?;
    Ok(vm.to_length(index)? as usize)
}

pub fn set_last_index(vm: &mut Vm, regexp: Object, index: impl Into<Value>) -> JsResult<()> {
    regexp.set(vm, vm.names.last_index, index)
}

fn read_string(vm: &mut Vm, object: Object, key: impl gearbox_vm::IntoKey) -> JsResult<Str> {
    let value = object.get(vm, key)?;
    vm.to_string(value)
}

/// The `flags` property, as flags and as it is.
pub fn read_flags(vm: &mut Vm, regexp: Object) -> JsResult<(Flags, Str)> {
    let letters = read_string(vm, regexp, vm.names.flags)?;
    Ok((Flags::mentioned_in(letters.units(vm)), letters))
}

/// Calls whatever `exec` the object has.
pub fn exec(vm: &mut Vm, regexp: Object, subject: Str) -> JsResult<Option<Object>> {
    let is_standard = Plain::with_standard_exec(regexp.into()).is_some();
    let method = if is_standard { Value::UNDEFINED } else { regexp.get(vm, vm.names.exec)? };
    let result = if method.is_callable() {
        vm.call(method, regexp.into(), &[subject.into()])?
    } else {
        let regexp = vm.require(regexp.into())?;
        standard_exec(vm, regexp, subject)?
    };
    if result.is_null() { Ok(None) } else { vm.require_object(result).map(Some) }
}

/// One step of a global search: the result and the matched text.
pub fn next_match(vm: &mut Vm, regexp: Object, subject: Str, flags: Flags) -> JsResult<Option<(Object, Str)>> {
    let Some(result) = exec(vm, regexp, subject)? else { return Ok(None) };
    let text = read_string(vm, result, 0u32)?;
    if text.is_empty() {
        let index = last_index(vm, regexp)?;
        let next = advance(subject.units(vm), index, flags);
        set_last_index(vm, regexp, next)?;
    }
    Ok(Some((result, text)))
}

/// A copy that the object's species makes, with `more` flags. The flags that are returned are the original's.
pub fn copy(vm: &mut Vm, regexp: Object, more: Flags) -> JsResult<(Object, Flags)> {
    let constructor = crate::fundamental::species_constructor(vm, regexp)?.unwrap_or(Shared::of(vm).constructor);
    let (flags, letters) = read_flags(vm, regexp)?;
    let added = vm.string(&(more - flags).letters());
    let letters = vm.concat(letters, added)?;
    Ok((vm.construct(constructor, &[regexp.into(), letters.into()], None)?, flags))
}

pub fn match_(vm: &mut Vm, regexp: Object, subject: Str) -> JsResult {
    let (flags, _) = read_flags(vm, regexp)?;
    if !flags.contains(Flags::GLOBAL) {
        return Ok(exec(vm, regexp, subject)?.map_or(Value::NULL, Value::from));
    }
    set_last_index(vm, regexp, 0)?;
    let matches = vm.new_array(&[]);
    while let Some((_, text)) = next_match(vm, regexp, subject, flags)? {
        matches.push(vm, text.into());
    }
    Ok(if matches.is_empty() { Value::NULL } else { matches.into() })
}

pub fn search(vm: &mut Vm, regexp: Object, subject: Str) -> JsResult {
    let exchange_last_index = |vm: &mut Vm, new: Value| {
        let old = regexp.get(vm, vm.names.last_index)?;
        if vm.same_value(old, new) { Ok(old) } else { set_last_index(vm, regexp, new).map(|()| old) }
    };
    let before = exchange_last_index(vm, Value::int(0))?;
    let result = exec(vm, regexp, subject)?;
    exchange_last_index(vm, before)?;
    result.map_or(Ok(Value::int(-1)), |result| result.get(vm, vm.names.index))
}

/// A match as some `exec` reported it.
struct Reported {
    range: Range<usize>,
    groups: List<Value>,
    named: Value,
}

impl Reported {
    fn read(vm: &mut Vm, result: Object, subject: Str) -> JsResult<Reported> {
        let (length, text) = (result.length(vm)?, read_string(vm, result, 0u32)?);
        let index = result.get(vm, vm.names.index)?;
        let start = subject.len().min(vm.to_integer(index)? as usize);
        let mut groups = List::from_slice(vm, &[text.into()]);
        for index in 1..length {
            let group = result.get(vm, index)?;
            let group = if group.is_undefined() { group } else { vm.to_string(group)?.into() };
            groups.push(vm, group);
        }
        Ok(Reported { range: start..start + text.len(), groups, named: result.get(vm, vm.names.groups)? })
    }
}

impl Found for Reported {
    fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    fn group_count(&self) -> usize {
        self.groups.len()
    }

    fn group(&self, _vm: &mut Vm, index: usize) -> Value {
        self.groups[index]
    }

    fn has_named_groups(&self) -> bool {
        !self.named.is_undefined()
    }

    fn named_groups(&self, _vm: &mut Vm) -> Value {
        self.named
    }
}

pub fn replace(vm: &mut Vm, regexp: Object, subject: Str, mut replacement: Replacement) -> JsResult {
    let ((flags, _), mut results) = (read_flags(vm, regexp)?, List::new());
    if flags.contains(Flags::GLOBAL) {
        set_last_index(vm, regexp, 0)?;
        while let Some((result, _)) = next_match(vm, regexp, subject, flags)? {
            results.push(vm, result);
        }
    } else if let Some(result) = exec(vm, regexp, subject)? {
        results.push(vm, result);
    }
    let mut rewrite = Rewrite::new(subject);
    for &result in results.iter() {
        let found = Reported::read(vm, result, subject)?;
        if replacement.is_template() && found.has_named_groups() {
            vm.to_object(found.named)?;
        }
        rewrite.replace(vm, &mut replacement, &found)?;
    }
    rewrite.finish(vm)
}

pub fn split(vm: &mut Vm, regexp: Object, subject: Str, limit: Value) -> JsResult {
    let (splitter, flags) = copy(vm, regexp, Flags::STICKY)?;
    let (limit, pieces) = (split_limit(vm, limit)?, vm.new_array(&[]));
    if limit == 0 || (subject.is_empty() && exec(vm, splitter, subject)?.is_some()) {
        return Ok(pieces.into());
    }
    let (mut piece_start, mut at) = (0, 0);
    while at < subject.len() && pieces.len() < limit {
        set_last_index(vm, splitter, at)?;
        let result = exec(vm, splitter, subject)?;
        let end = if result.is_some() { last_index(vm, splitter)?.min(subject.len()) } else { piece_start };
        let Some(result) = result.filter(|_| end != piece_start) else {
            at = advance(subject.units(vm), at, flags);
            continue;
        };
        let piece = vm.substring(subject, piece_start..at);
        pieces.push(vm, piece.into());
        let room = u64::from(limit - pieces.len());
        for index in 1..if room == 0 { 0 } else { result.length(vm)?.min(room + 1) } {
            let group = result.get(vm, index)?;
            pieces.push(vm, group);
        }
        (piece_start, at) = (end, end);
    }
    Ok(finish_split(vm, pieces, subject, piece_start, limit))
}
