//! What the `replace` methods share: templates such as `$1-$<name>`, and putting the result together.

use std::ops::Range;

use gearbox_vm::{JsResult, List, Object, Str, StringBuilder, Units, Value, Vm, with_units};
use smallvec::SmallVec;

use super::units::byte_at;

/// Replacing one match in a subject up to this long copies it, which is cheaper than slices and ropes.
const MAX_COPIED_SUBJECT: usize = 128;

/// One match, as a replacement sees it.
pub trait Found {
    /// Where it lies in the subject. It may run past the end if a program's own `exec` made it.
    fn range(&self) -> Range<usize>;
    /// The number of groups, counting the whole match as group zero.
    fn group_count(&self) -> usize;
    /// A group's text, or `undefined`.
    fn group(&self, vm: &mut Vm, index: usize) -> Value;
    /// A group's text, with no string made for it.
    fn group_units<'a>(&self, vm: &mut Vm, index: usize) -> Option<Units<'a>> {
        Some(self.group(vm, index).as_string()?.units(vm))
    }
    fn has_named_groups(&self) -> bool;
    /// The `groups` of a result array.
    fn named_groups(&self, vm: &mut Vm) -> Value;
}

enum Piece {
    /// A part of the template.
    Text(Range<usize>),
    Before,
    After,
    Group(usize),
    /// Holds the part of the template that is the name.
    Named(Range<usize>),
}

/// The second argument of `replace`.
pub struct Replacement {
    /// A function, or else the template.
    value: Value,
    /// Whether it is a template without a `$`, once that has been looked up.
    is_literal: Option<bool>,
    pieces: Option<SmallVec<Piece, 6>>,
    /// What `$12` and `$<` mean depends on the match's groups, so this records which the pieces were made for.
    parsed_for: Option<(usize, bool)>,
}

impl Replacement {
    #[inline(always)]
    pub fn new(vm: &mut Vm, value: Value) -> JsResult<Replacement> {
        let value = if value.is_callable() { value } else { vm.to_string(value)?.into() };
        Ok(Replacement { value, is_literal: None, pieces: None, parsed_for: None })
    }

    /// `subject` with this one match replaced. A long one is shared, so that cutting a string down piece by piece is linear.
    pub fn apply_once(&mut self, vm: &mut Vm, subject: Str, found: &impl Found) -> JsResult<Str> {
        let range = found.range();
        if subject.len() <= MAX_COPIED_SUBJECT {
            let mut rewrite = Rewrite::new(subject);
            rewrite.replace(vm, self, found)?;
            return rewrite.finish_string(vm);
        }
        let mut middle = StringBuilder::new();
        self.write(vm, &mut middle, subject, found)?;
        let middle = middle.finish(vm)?;
        let (before, after) = (vm.substring(subject, 0..range.start), vm.substring(subject, range.end..subject.len()));
        let start = vm.concat(before, middle)?;
        vm.concat(start, after)
    }

    #[inline(always)]
    fn write(&mut self, vm: &mut Vm, out: &mut StringBuilder, subject: Str, found: &impl Found) -> JsResult<()> {
        let has_no_dollar =
            |text: Units| with_units!(text, |units| units.iter().all(|&unit| u32::from(unit) != u32::from('$')));
        match self.value.as_string().map(|template| template.units(vm)) {
            Some(text) if *self.is_literal.get_or_insert_with(|| has_no_dollar(text)) => out.push(text),
            _ => self.write_computed(vm, out, subject, found)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn write_computed(
        &mut self,
        vm: &mut Vm,
        out: &mut StringBuilder,
        subject: Str,
        found: &impl Found,
    ) -> JsResult<()> {
        let Some(template) = self.value.as_string() else {
            let text = call_replacer(vm, self.value, subject, found)?;
            out.push_string(vm, text);
            return Ok(());
        };
        let template = template.units(vm);
        let groups = (found.group_count(), found.has_named_groups());
        if self.parsed_for.replace(groups) != Some(groups) {
            parse(template, groups.0, groups.1, self.pieces.insert(SmallVec::new()));
        }
        let mut named: Option<Object> = None;
        for piece in self.pieces.iter().flatten() {
            let text = match piece {
                Piece::Text(range) => Some(template.slice(range.clone())),
                Piece::Before => Some(subject.units(vm).slice(0..found.range().start)),
                Piece::After => Some(subject.units(vm).slice(found.range().end.min(subject.len())..subject.len())),
                &Piece::Group(index) => found.group_units(vm, index),
                Piece::Named(name) => {
                    let groups = named.map_or_else(|| found.named_groups(vm), Value::from);
                    let name = vm.atom_from_units(template.slice(name.clone()));
                    let value = named.insert(vm.to_object(groups)?).get(vm, name)?;
                    value.defined().map(|value| vm.to_string(value)).transpose()?.map(|text| text.units(vm))
                }
            };
            text.into_iter().for_each(|text| out.push(text));
        }
        Ok(())
    }

    pub fn is_template(&self) -> bool {
        self.value.is_string()
    }
}

fn call_replacer(vm: &mut Vm, replacer: Value, subject: Str, found: &impl Found) -> JsResult<Str> {
    let count = found.group_count();
    let (mut few, mut many) = ([Value::UNDEFINED; 12], List::new());
    let arguments: &mut [Value] = if count + 3 <= few.len() {
        &mut few
    } else {
        (0..count + 3).for_each(|_| many.push(vm, Value::UNDEFINED));
        &mut many
    };
    for (index, argument) in arguments[..count].iter_mut().enumerate() {
        *argument = found.group(vm, index);
    }
    let named = found.named_groups(vm);
    arguments[count..count + 3].copy_from_slice(&[found.range().start.into(), subject.into(), named]);
    let text = vm.call(replacer, Value::UNDEFINED, &arguments[..count + 2 + usize::from(found.has_named_groups())])?;
    vm.to_string(text)
}

fn parse(template: Units, group_count: usize, mut has_names: bool, pieces: &mut SmallVec<Piece, 6>) {
    let digit = |at| char::from(byte_at(template, at)?).to_digit(10).map(|digit| digit as usize);
    let is_group = |index: &usize| (1..group_count).contains(index);
    let mut special = |at: usize| match byte_at(template, at + 1)? {
        b'$' => Some((Piece::Text(at..at + 1), 2)),
        b'&' => Some((Piece::Group(0), 2)),
        b'`' => Some((Piece::Before, 2)),
        b'\'' => Some((Piece::After, 2)),
        b'<' if has_names => {
            let end = (at..template.len()).find(|&end| byte_at(template, end) == Some(b'>'));
            has_names = end.is_some();
            end.map(|end| (Piece::Named(at + 2..end), end + 1 - at))
        }
        _ => {
            let first = digit(at + 1)?;
            let long = digit(at + 2).map(|second| first * 10 + second).filter(is_group).map(|index| (index, 3));
            long.or(is_group(&first).then_some((first, 2))).map(|(index, length)| (Piece::Group(index), length))
        }
    };
    let add_text = |pieces: &mut SmallVec<_, _>, range: Range<usize>| {
        if !range.is_empty() {
            pieces.push(Piece::Text(range));
        }
    };
    let (mut start, mut at) = (0, 0);
    while at < template.len() {
        match (byte_at(template, at) == Some(b'$')).then(|| special(at)).flatten() {
            Some((piece, length)) => {
                add_text(pieces, start..at);
                pieces.push(piece);
                at += length;
                start = at;
            }
            None => at += 1,
        }
    }
    add_text(pieces, start..at);
}

/// A subject in which matches are being replaced from left to right.
pub struct Rewrite {
    subject: Str,
    out: StringBuilder,
    /// How much of the subject has been dealt with, once there has been a match.
    done: Option<usize>,
}

impl Rewrite {
    #[inline(always)]
    pub fn new(subject: Str) -> Rewrite {
        Rewrite { subject, out: StringBuilder::new(), done: None }
    }

    #[inline(always)]
    pub fn replace(&mut self, vm: &mut Vm, replacement: &mut Replacement, found: &impl Found) -> JsResult<()> {
        let range = found.range();
        let done = self.done.unwrap_or_else(|| {
            self.out.reserve(vm, self.subject.len() + self.subject.len() / 4);
            0
        });
        if range.start < done {
            // Only a program's own `exec` goes backwards. The replacer is still called.
            return replacement.write(vm, &mut StringBuilder::new(), self.subject, found);
        }
        self.out.push(self.subject.units(vm).slice(done..range.start));
        self.done = Some(range.end);
        replacement.write(vm, &mut self.out, self.subject, found)?;
        if self.out.is_too_long() { Err(vm.string_too_long()) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn finish(self, vm: &mut Vm) -> JsResult {
        self.finish_string(vm).map(Value::from)
    }

    #[inline(always)]
    fn finish_string(mut self, vm: &mut Vm) -> JsResult<Str> {
        let Some(done) = self.done else { return Ok(self.subject) };
        self.out.push(self.subject.units(vm).slice(done.min(self.subject.len())..self.subject.len()));
        self.out.finish(vm)
    }
}
