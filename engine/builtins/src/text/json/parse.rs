//! Parses JSON straight into objects.
//!
//! Members wait on a stack until their object or array ends, so each is made at its final size. An object's first key
//! predicts its shape; while the prediction holds, the other keys are compared instead of interned.

use std::ops::Range;
use std::rc::Rc;

use gearbox_vm::{Field, Gc, IntoKey, JsResult, Key, List, Object, Shape, Str, StringBuilder, Throw, Units, Value, Vm};

use super::revive::Sources;
use crate::text::units::Unit;

/// The most keys that [`Vm::literal_shape`] takes.
const MAX_SHAPED_KEYS: usize = 64;
const PREDICTIONS: usize = 64;

/// The value that `text` spells. `sources` learns where each member stands.
pub fn parse(vm: &mut Vm, text: Str, sources: Option<&mut Sources>) -> JsResult {
    gearbox_vm::with_units!(text.units(vm), |text| {
        let (keys, values, spans, shapes) = (List::new(), List::new(), Vec::new(), [None; PREDICTIONS]);
        Parser { vm, text, at: 0, keys, values, spans, sources, shapes }.document()
    })
}

struct Parser<'a, U> {
    vm: &'a mut Vm,
    text: &'a [U],
    at: usize,
    /// The members of the objects and arrays that are still open.
    keys: List<Key>,
    values: List<Value>,
    /// Where each of `values` stands, if there are `sources`.
    spans: Vec<Range<usize>>,
    sources: Option<&'a mut Sources>,
    /// The latest shape for each hash of a first key.
    shapes: [Option<Gc<Shape>>; PREDICTIONS],
}

fn prediction_slot(first: Key) -> usize {
    (first.id().wrapping_mul(0x9E37_79B1) >> 16) as usize % PREDICTIONS
}

impl<'a, U: Unit> Parser<'a, U> {
    fn document(&mut self) -> JsResult {
        let value = self.value()?;
        self.next_token();
        if self.at < self.text.len() { Err(self.unexpected()) } else { Ok(value) }
    }

    /// The current unit. The end reads as 0 and a wide unit as 255, neither of which has a meaning.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.get(self.at).map_or(0, |&unit| unit.into().min(255) as u8)
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let is_there = self.peek() == byte;
        if is_there {
            self.at += 1;
        }
        is_there
    }

    /// Skips white space, and peeks.
    #[inline(always)]
    fn next_token(&mut self) -> u8 {
        while matches!(self.peek(), b' ' | b'\n' | b'\r' | b'\t') {
            self.at += 1;
        }
        self.peek()
    }

    #[inline(always)]
    fn eat_token(&mut self, byte: u8) -> bool {
        self.next_token();
        self.eat(byte)
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> JsResult<()> {
        if self.eat_token(byte) { Ok(()) } else { Err(self.unexpected()) }
    }

    #[cold]
    fn unexpected(&mut self) -> Throw {
        let Some(rest) = self.text.get(self.at..).filter(|rest| !rest.is_empty()) else {
            return self.vm.syntax_error("Unexpected end of JSON input");
        };
        let token = U::units(&rest[..rest.len().min(2)]).to_rust_string().chars().next().unwrap_or_default();
        let lines = self.text[..self.at].split(|&unit| unit.into() == u16::from(b'\n'));
        let (line, column) = lines.fold((0, 0), |(line, _), text| (line + 1, text.len() + 1));
        let at = self.at;
        self.vm
            .syntax_error(format!("Unexpected token {token:?} in JSON at position {at} (line {line} column {column})"))
    }

    #[inline(always)]
    fn value(&mut self) -> JsResult {
        match self.next_token() {
            b'"' => Ok(self.string(Vm::string_from_units)?.into()),
            b'{' => self.object(),
            b'[' => self.array(),
            b't' => self.word(b"true", Value::TRUE),
            b'f' => self.word(b"false", Value::FALSE),
            b'n' => self.word(b"null", Value::NULL),
            _ => self.number(),
        }
    }

    #[inline(always)]
    fn word(&mut self, word: &[u8], value: Value) -> JsResult {
        if word.iter().all(|&byte| self.eat(byte)) { Ok(value) } else { Err(self.unexpected()) }
    }

    /// Appends at least one digit to `sum`, which may wrap around, and counts them.
    #[inline(always)]
    fn digits(&mut self, sum: &mut u64) -> JsResult<usize> {
        let start = self.at;
        while self.peek().is_ascii_digit() {
            *sum = sum.wrapping_mul(10).wrapping_add((self.peek() - b'0').into());
            self.at += 1;
        }
        if self.at > start { Ok(self.at - start) } else { Err(self.unexpected()) }
    }

    fn number(&mut self) -> JsResult {
        let (start, is_negative, mut digits) = (self.at, self.eat(b'-'), 0);
        let whole = if self.eat(b'0') { 0 } else { self.digits(&mut digits)? };
        let fraction = if self.eat(b'.') { self.digits(&mut digits)? } else { 0 };
        if self.eat(b'e') || self.eat(b'E') {
            self.at += usize::from(matches!(self.peek(), b'+' | b'-'));
            self.digits(&mut 0)?;
        } else if whole + fraction <= 15 {
            // Both operands are exact, so the one rounding is the right one.
            let size = if fraction == 0 { digits as f64 } else { digits as f64 / 10u64.pow(fraction as u32) as f64 };
            return Ok(Value::number(if is_negative { -size } else { size }));
        }
        Ok(gearbox_vm::number::parse(U::units(&self.text[start..self.at])).into())
    }

    /// Moves on to the next quote, backslash or control character, and returns what it passed.
    #[inline(always)]
    fn plain_run(&mut self) -> Units<'a> {
        let rest = &self.text[self.at..];
        let run = &rest[..super::stringify::plain_length(rest, false)];
        self.at += run.len();
        U::units(run)
    }

    /// Parses a string from its opening quote on, and has `make` put it in the heap.
    #[inline(always)]
    fn string(&mut self, make: impl FnOnce(&mut Vm, Units) -> Str) -> JsResult<Str> {
        self.expect(b'"')?;
        let run = self.plain_run();
        if self.eat(b'"') { Ok(make(self.vm, run)) } else { self.escaped_string(run) }
    }

    fn escaped_string(&mut self, start: Units) -> JsResult<Str> {
        let mut text = StringBuilder::with_capacity(start.len() + 64);
        text.push(start);
        while self.eat(b'\\') {
            text.push_unit(self.escape().ok_or_else(|| self.unexpected())?);
            self.at += 1;
            text.push(self.plain_run());
        }
        self.word(b"\"", Value::UNDEFINED)?;
        text.finish(self.vm)
    }

    /// Stops on the escape's last unit, or on the one that is wrong.
    fn escape(&mut self) -> Option<u16> {
        Some(match self.peek() {
            byte @ (b'"' | b'\\' | b'/') => byte.into(),
            b'b' => 8,
            b't' => 9,
            b'n' => 10,
            b'f' => 12,
            b'r' => 13,
            b'u' => (0..4).try_fold(0, |unit, _| {
                self.at += 1;
                Some(unit << 4 | char::from(self.peek()).to_digit(16)? as u16)
            })?,
            _ => return None,
        })
    }

    /// Parses a value onto the stack.
    #[inline(always)]
    fn member(&mut self) -> JsResult<()> {
        let start = self.at;
        let value = self.value()?;
        self.values.push(self.vm, value);
        if self.sources.is_some() {
            self.spans.push(start..self.at);
        }
        Ok(())
    }

    /// Takes the values from `base` on off the stack. They now belong to `holder`, under the keys that `key` gives.
    #[inline(always)]
    fn close(&mut self, holder: Object, base: usize, key: impl Fn(&[Key], usize) -> Key) -> Value {
        if let Some(sources) = &mut self.sources {
            for (index, span) in self.spans.drain(base..).enumerate() {
                sources.record(self.vm, holder, key(&self.keys, index), self.values[base + index], span);
            }
        }
        self.values.truncate(base);
        holder.into()
    }

    fn array(&mut self) -> JsResult {
        self.vm.check_stack()?;
        self.at += 1;
        let base = self.values.len();
        if !self.eat_token(b']') {
            self.member()?;
            while self.eat_token(b',') {
                self.member()?;
            }
            self.expect(b']')?;
        }
        let array = self.vm.new_array(&self.values[base..]);
        Ok(self.close(array.object(), base, |_, index| Key::index(index as u32)))
    }

    #[inline(always)]
    fn keyed_member(&mut self, expected: Option<Key>) -> JsResult<Key> {
        let atom = self.string(|vm, units| {
            let expected = expected.and_then(Key::as_string).filter(|name| name.flat_units() == Some(units));
            expected.unwrap_or_else(|| vm.atom_from_units(units))
        })?;
        let key = atom.into_key(self.vm);
        self.keys.push(self.vm, key);
        self.expect(b':')?;
        self.member()?;
        Ok(key)
    }

    fn object(&mut self) -> JsResult {
        self.vm.check_stack()?;
        self.at += 1;
        if self.eat_token(b'}') {
            return Ok(self.vm.new_object().into());
        }
        let (key_base, base) = (self.keys.len(), self.values.len());
        let slot = prediction_slot(self.keyed_member(None)?);
        let predicted = self.shapes[slot];
        let fields: Option<Rc<[Field]>> = predicted.map(|shape| shape.fields());
        let expected = fields.as_deref().unwrap_or_default();
        while self.eat_token(b',') {
            self.keyed_member(expected.get(self.keys.len() - key_base).map(|field| field.key))?;
        }
        self.expect(b'}')?;

        let (keys, values) = (&self.keys[key_base..], &self.values[base..]);
        let is_predicted = keys.iter().eq(expected.iter().map(|field| &field.key));
        let shape =
            predicted.filter(|_| is_predicted).or_else(|| fits_shape(keys).then(|| self.vm.literal_shape(keys)));
        self.shapes[slot] = shape;
        let object = match shape {
            Some(shape) => self.vm.new_literal(shape, values),
            None => {
                let object = self.vm.new_object();
                keys.iter()
                    .zip(values)
                    .try_for_each(|(&key, &value)| object.create_data_property(self.vm, key, value))?;
                object
            }
        };
        let object = self.close(object, base, |keys, index| keys[key_base + index]);
        self.keys.truncate(key_base);
        // The shape keeps the expected keys alive.
        std::hint::black_box(predicted);
        Ok(object)
    }
}

fn fits_shape(keys: &[Key]) -> bool {
    keys.len() <= MAX_SHAPED_KEYS
        && keys.iter().enumerate().all(|(index, key)| key.as_index().is_none() && !keys[..index].contains(key))
}
