//! The methods that take a string to look for, or hand the work to a regular expression.

use std::ops::Range;

use gearbox_vm::{Args, JsResult, Key, NativeFn, Str, Value, Vm};

use super::{coercible_this, this_string};
use crate::text::regexp::{self, is_regexp};
use crate::text::search::Search;
use crate::text::substitution::{Found, Replacement, Rewrite};

/// Calls the first argument's method `symbol`, if it has one, with `this` and `more`.
#[inline]
fn delegate(vm: &mut Vm, args: Args, symbol: Key, more: Option<Value>) -> JsResult<Option<Value>> {
    let (this, pattern) = (coercible_this(vm, args)?, args.get(0));
    let method = if pattern.is_object() { vm.get_method(pattern, symbol)? } else { None };
    let arguments = [this, more.unwrap_or_default()];
    method.map(|method| vm.call(method, pattern, &arguments[..1 + usize::from(more.is_some())])).transpose()
}

/// Delegates to the first argument, or else to a regular expression that is made from it.
fn through_regexp(vm: &mut Vm, args: Args, symbol: Key, flags: &str) -> JsResult {
    if let Some(result) = delegate(vm, args, symbol, None)? {
        return Ok(result);
    }
    let (this, flags) = (this_string(vm, args)?, vm.string(flags));
    let regexp = regexp::create(vm, args.get(0), flags.into())?;
    vm.invoke(regexp, symbol, &[this.into()])
}

/// Runs `method`, unless the first argument is a regular expression without the `g` flag.
fn with_global_pattern(vm: &mut Vm, args: Args, method: NativeFn) -> JsResult {
    coercible_this(vm, args)?;
    if is_regexp(vm, args.get(0))? && !regexp::has_global_flag(vm, args.get(0))? {
        let name = args.native().name.to_rust_string();
        return Err(vm.type_error(format!("String.prototype.{name} called with a non-global RegExp argument")));
    }
    method(vm, args)
}

pub fn match_(vm: &mut Vm, args: Args) -> JsResult {
    if let Some((regexp, subject)) = regexp::standard_delegation(vm, args) {
        return regexp::match_in(vm, regexp, subject);
    }
    through_regexp(vm, args, vm.symbols.match_, "")
}

pub fn match_all(vm: &mut Vm, args: Args) -> JsResult {
    with_global_pattern(vm, args, |vm, args| through_regexp(vm, args, vm.symbols.match_all, "g"))
}

pub fn search(vm: &mut Vm, args: Args) -> JsResult {
    through_regexp(vm, args, vm.symbols.search, "")
}

struct Occurrence {
    needle: Str,
    start: usize,
}

impl Found for Occurrence {
    fn range(&self) -> Range<usize> {
        self.start..self.start + self.needle.len()
    }

    fn group_count(&self) -> usize {
        1
    }

    fn group(&self, _vm: &mut Vm, _index: usize) -> Value {
        self.needle.into()
    }

    fn has_named_groups(&self) -> bool {
        false
    }

    fn named_groups(&self, _vm: &mut Vm) -> Value {
        Value::UNDEFINED
    }
}

pub fn replace(vm: &mut Vm, args: Args) -> JsResult {
    if let Some((regexp, subject)) = regexp::standard_delegation(vm, args) {
        return regexp::replace_in(vm, regexp, subject, args.get(1));
    }
    replace_occurrences(vm, args, false)
}

pub fn replace_all(vm: &mut Vm, args: Args) -> JsResult {
    with_global_pattern(vm, args, |vm, args| replace_occurrences(vm, args, true))
}

fn replace_occurrences(vm: &mut Vm, args: Args, all: bool) -> JsResult {
    if let Some(result) = delegate(vm, args, vm.symbols.replace, Some(args.get(1)))? {
        return Ok(result);
    }
    let (this, needle) = (this_string(vm, args)?, vm.to_string(args.get(0))?);
    let mut replacement = Replacement::new(vm, args.get(1))?;
    let search = Search::new(this.units(vm), needle.units(vm));
    let (mut rewrite, mut from) = (Rewrite::new(this), 0);
    while let Some(start) = search.first_from(from) {
        if !all {
            return Ok(replacement.apply_once(vm, this, &Occurrence { needle, start })?.into());
        }
        rewrite.replace(vm, &mut replacement, &Occurrence { needle, start })?;
        from = start + needle.len().max(1);
    }
    rewrite.finish(vm)
}

pub fn split(vm: &mut Vm, args: Args) -> JsResult {
    if let Some((regexp, subject)) = regexp::standard_delegation(vm, args) {
        return regexp::split_in(vm, regexp, subject, args.get(1));
    }
    if let Some(result) = delegate(vm, args, vm.symbols.split, Some(args.get(1)))? {
        return Ok(result);
    }
    let (this, limit) = (this_string(vm, args)?, regexp::split_limit(vm, args.get(1))?);
    let separator = vm.to_string(args.get(0))?;
    if args.get(0).is_undefined() {
        return Ok(vm.new_array(&[this.into()][..limit.min(1) as usize]).into());
    }
    let units = this.units(vm);
    if separator.is_empty() {
        let pieces = vm.new_array_to_fill(limit.min(units.len() as u32).into())?;
        for index in 0..pieces.len() {
            let piece = vm.unit_string(units.at(index as usize));
            pieces.object().put_dense(vm, index as usize, piece.into());
        }
        return Ok(pieces.into());
    }
    let (search, pieces, mut start) = (Search::new(units, separator.units(vm)), vm.new_array(&[]), 0);
    while pieces.len() < limit && start <= units.len() {
        let end = search.first_from(start).unwrap_or(units.len());
        let piece = vm.substring(this, start..end);
        pieces.push(vm, piece.into());
        start = end + separator.len();
    }
    Ok(pieces.into())
}
