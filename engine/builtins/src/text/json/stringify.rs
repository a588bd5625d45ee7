//! Writes values as JSON. Objects of a shared shape are read slot by slot.

use gearbox_vm::{
    Args, Attributes, IntoKey, JsResult, Key, List, Object, StringBuilder, Units, Unpacked, Value, Vm, with_units,
};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{RawJson, new_root};
use crate::fundamental::is_array;
use crate::text::units::{Unit, code_point_at};

const MAX_GAP: usize = 10;

struct Writer<'a> {
    vm: &'a mut Vm,
    out: StringBuilder,
    replacer: Option<Value>,
    /// The only keys to write, if the replacer is an array.
    allowed: Option<List<Key>>,
    /// One level of indentation.
    gap: Units<'a>,
    /// The objects and arrays that are being written.
    open: SmallVec<Object, 16>,
    /// A line break, and the indentation of the deepest level so far.
    line: StringBuilder,
}

pub fn stringify(vm: &mut Vm, args: Args) -> JsResult {
    let replacer = Some(args.get(1)).filter(|replacer| replacer.is_callable());
    let allowed = if is_array(vm, args.get(1))? { Some(allowed_keys(vm, args.get(1))?) } else { None };
    let gap = match unwrap(vm, args.get(2))?.unpack() {
        Unpacked::Number(count) => Units::Latin1(&[b' '; MAX_GAP][..MAX_GAP.min(count as usize)]),
        Unpacked::String(text) => text.units(vm).slice(0..MAX_GAP.min(text.len())),
        _ => Units::Latin1(&[]),
    };
    let root = if replacer.is_some() { new_root(vm, args.get(0)) } else { vm.global() };
    let out = StringBuilder::with_capacity(256);
    let mut writer = Writer { vm, out, replacer, allowed, gap, open: SmallVec::new(), line: StringBuilder::new() };
    let Some(value) = writer.prepare(root, writer.vm.names.empty, args.get(0))? else { return Ok(Value::UNDEFINED) };
    writer.value(value)?;
    Ok(writer.out.finish(writer.vm)?.into())
}

fn allowed_keys(vm: &mut Vm, list: Value) -> JsResult<List<Key>> {
    let (list, mut keys, mut seen) = (vm.to_object(list)?, List::new(), FxHashSet::default());
    for index in 0..list.length(vm)? {
        let item = list.get(vm, index)?;
        let primitive = item.as_object().and_then(Object::wrapped_primitive).unwrap_or(item);
        if primitive.is_string() || primitive.is_number() {
            let key = vm.to_string(item)?.into_key(vm);
            if seen.insert(key) {
                keys.push(vm, key);
            }
        }
    }
    Ok(keys)
}

/// The primitive that a `Number`, `String`, `Boolean` or `BigInt` object stands for, or else `value` itself.
#[inline]
fn unwrap(vm: &mut Vm, value: Value) -> JsResult {
    match value.as_object().filter(|object| object.class().has_data()).and_then(Object::wrapped_primitive) {
        Some(primitive) if primitive.is_number() => vm.to_number_value(value),
        Some(primitive) if primitive.is_string() => Ok(vm.to_string(value)?.into()),
        Some(primitive) if primitive.as_symbol().is_none() => Ok(primitive),
        _ => Ok(value),
    }
}

/// How many units come before the first quote, backslash, control character or, if asked, surrogate.
#[inline(always)]
pub fn plain_length<U: Unit>(units: &[U], stop_at_surrogates: bool) -> usize {
    let is_special = |&unit: &U| {
        let unit: u16 = unit.into();
        (unit < 0x20) | (unit == 0x22) | (unit == 0x5C) | (stop_at_surrogates & (unit & 0xF800 == 0xD800))
    };
    // A test of a whole chunk has no branches, so it becomes a few vector instructions.
    let is_plain = |chunk: &&[U; 16]| !chunk.iter().fold(false, |any, unit| any | is_special(unit));
    let skipped = 16 * units.as_chunks().0.iter().take_while(is_plain).count();
    units[skipped..].iter().position(is_special).map_or(units.len(), |position| skipped + position)
}

fn quote<U: Unit>(out: &mut StringBuilder, mut rest: &[U]) {
    out.push(Units::Latin1(b"\""));
    loop {
        let (plain, special) = rest.split_at(plain_length(rest, true));
        out.push(U::units(plain));
        let Some((code, length)) = code_point_at(U::units(special), 0) else { break };
        match code {
            8 => out.push_str("\\b"),
            9 => out.push_str("\\t"),
            10 => out.push_str("\\n"),
            12 => out.push_str("\\f"),
            13 => out.push_str("\\r"),
            0x22 => out.push_str("\\\""),
            0x5C => out.push_str("\\\\"),
            0x10000.. => out.push_code_point(code),
            _ => out.push_str(&format!("\\u{code:04x}")),
        }
        rest = &special[length..];
    }
    out.push_unit(b'"'.into());
}

impl Writer<'_> {
    /// What to write for `value`, after `toJSON` and the replacer have had their say. `None` if JSON cannot express it.
    #[inline(always)]
    fn prepare(&mut self, holder: Object, key: Key, mut value: Value) -> JsResult<Option<Value>> {
        let vm = &mut *self.vm;
        if value.is_object() || value.as_bigint().is_some() {
            let to_json = vm.get(value, vm.names.to_json)?;
            if to_json.is_callable() {
                let key = key.to_value(vm);
                value = vm.call(to_json, value, &[key])?;
            }
        }
        if let Some(replacer) = self.replacer {
            let key = key.to_value(vm);
            value = vm.call(replacer, holder.into(), &[key, value])?;
        }
        let is_omitted = value.is_undefined() || value.is_callable() || value.as_symbol().is_some();
        if is_omitted { Ok(None) } else { unwrap(vm, value).map(Some) }
    }

    fn value(&mut self, value: Value) -> JsResult<()> {
        match value.unpack() {
            Unpacked::String(text) => with_units!(text.units(self.vm), |text| quote(&mut self.out, text)),
            Unpacked::Number(number) if number.is_finite() => match value.as_int() {
                Some(int) => self.ascii(itoa::Buffer::new().format(int)),
                None => self.ascii(ryu_js::Buffer::new().format_finite(number)),
            },
            Unpacked::Boolean(boolean) => self.ascii(if boolean { "true" } else { "false" }),
            Unpacked::BigInt(_) => return Err(self.vm.type_error("Do not know how to serialize a BigInt")),
            Unpacked::Object(object) => match object.downcast::<RawJson>() {
                Some(raw) => self.out.push_string(self.vm, raw.0),
                None => self.container(object)?,
            },
            _ => self.ascii("null"),
        }
        if self.out.is_too_long() { Err(self.vm.string_too_long()) } else { Ok(()) }
    }

    #[inline(always)]
    fn ascii(&mut self, text: &str) {
        self.out.push(Units::Latin1(text.as_bytes()));
    }

    #[inline(always)]
    fn new_line(&mut self) {
        if !self.gap.is_empty() {
            let length = 1 + self.open.len() * self.gap.len();
            while self.line.units().len() < length {
                self.line.push(if self.line.units().is_empty() { Units::Latin1(b"\n") } else { self.gap });
            }
            self.out.push(self.line.units().slice(0..length));
        }
    }

    fn container(&mut self, object: Object) -> JsResult<()> {
        self.vm.check_stack()?;
        let is_array = is_array(self.vm, object.into())?;
        if self.open.contains(&object) {
            return Err(self.vm.type_error("Converting circular structure to JSON"));
        }
        self.open.push(object);
        self.out.push_unit(if is_array { b'[' } else { b'{' }.into());
        let has_members = if is_array { self.elements(object)? } else { self.properties(object)? };
        self.open.pop();
        if has_members {
            self.new_line();
        }
        self.out.push_unit(if is_array { b']' } else { b'}' }.into());
        Ok(())
    }

    fn elements(&mut self, array: Object) -> JsResult<bool> {
        let length = array.length(self.vm)?;
        for index in 0..length {
            if index > 0 {
                self.ascii(",");
            }
            self.new_line();
            let key = index.into_key(self.vm);
            let element = array.get(self.vm, key)?;
            let element = self.prepare(array, key, element)?;
            self.value(element.unwrap_or(Value::NULL))?;
        }
        Ok(length > 0)
    }

    fn properties(&mut self, object: Object) -> JsResult<bool> {
        let mut has_members = false;
        if let Some(shape) = gearbox_runtime::listing_shape(object).filter(|_| self.allowed.is_none()) {
            for field in shape.fields().iter() {
                if field.attributes.contains(Attributes::ENUMERABLE) && field.key.as_string().is_some() {
                    // A `toJSON` further in may have changed the object.
                    let is_unchanged = object.shape() == shape;
                    let value = if is_unchanged { object.slot(field.slot) } else { object.get(self.vm, field.key)? };
                    has_members |= self.property(object, field.key, value, has_members)?;
                }
            }
            return Ok(has_members);
        }
        let keys = match &self.allowed {
            Some(allowed) => List::from_slice(self.vm, allowed),
            None => object.enumerable_names(self.vm)?,
        };
        for &key in keys.iter() {
            let value = object.get(self.vm, key)?;
            has_members |= self.property(object, key, value, has_members)?;
        }
        Ok(has_members)
    }

    /// Says whether it wrote anything.
    #[inline]
    fn property(&mut self, holder: Object, key: Key, value: Value, follows_another: bool) -> JsResult<bool> {
        let Some(value) = self.prepare(holder, key, value)? else { return Ok(false) };
        if follows_another {
            self.ascii(",");
        }
        self.new_line();
        let name = key.to_value(self.vm);
        with_units!(self.vm.to_string(name)?.units(self.vm), |name| quote(&mut self.out, name));
        self.ascii(":");
        if !self.gap.is_empty() {
            self.ascii(" ");
        }
        self.value(value).map(|()| true)
    }
}
