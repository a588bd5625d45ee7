//! Conversions between types.

use crate::heap::List;
use crate::number::{self, to_int32};
use crate::{
    Attributes, BigInt, Descriptor, Exotic, HostData, IntoKey, JsResult, Key, Object, Property, Proto, Str, Unpacked,
    Value, Vm, trace_fields,
};

/// The type that ToPrimitive prefers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Default,
    Number,
    String,
}

/// The data of an object that wraps a primitive other than a string with characters.
pub struct Wrapper(pub Value);

trace_fields!(Wrapper { 0 });

impl HostData for Wrapper {
    const NAME: &'static str = "Primitive";
}

struct StringWrapper(Str);

trace_fields!(StringWrapper { 0 });

impl HostData for StringWrapper {
    const NAME: &'static str = "String";
    const EXOTIC: Option<&'static dyn Exotic> = Some(&Characters);
}

struct Characters;

impl Characters {
    fn at(vm: &mut Vm, object: Object, key: Key) -> Option<Property> {
        let unit = object.downcast::<StringWrapper>()?.0.units(vm).get(key.as_index()? as usize)?;
        Some(Property::data(vm.unit_string(unit), Attributes::ENUMERABLE))
    }
}

impl Exotic for Characters {
    fn intercepts(&self, _vm: &Vm, _name: Key) -> bool {
        false
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Property>> {
        Ok(Characters::at(vm, object, key).or_else(|| object.ordinary_get_own_property(vm, key)))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        match Characters::at(vm, object, key) {
            Some(current) => Ok(descriptor.apply(vm, Some(current), false).is_some()),
            None => object.ordinary_define_own_property(vm, key, descriptor),
        }
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        Ok(Characters::at(vm, object, key).is_none() && object.ordinary_delete(vm, key))
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List<Key>> {
        let length = object.downcast::<StringWrapper>().map_or(0, |wrapper| wrapper.0.len());
        let mut keys = List::new();
        (0..length as u32).for_each(|index| keys.push(vm, Key::index(index)));
        let others = object.ordinary_own_keys(vm);
        keys.extend_from_slice(vm, &others);
        Ok(keys)
    }
}

impl Object {
    /// The primitive inside a `String`, `Number`, `Boolean`, `Symbol` or `BigInt` object.
    pub fn wrapped_primitive(self) -> Option<Value> {
        let string = || self.downcast::<StringWrapper>().map(|wrapper| wrapper.0.into());
        self.downcast::<Wrapper>().map(|wrapper| wrapper.0).or_else(string)
    }
}

impl Vm {
    /// An object around a primitive that is not `undefined` or `null`.
    pub fn new_wrapper(&mut self, primitive: Value, prototype: Object) -> Object {
        let string = primitive.as_string();
        let object = match string.filter(|string| !string.is_empty()) {
            Some(string) => self.new_instance(Some(prototype), StringWrapper(string)).object(),
            None => self.new_instance(Some(prototype), Wrapper(primitive)).object(),
        };
        if let Some(string) = string {
            object.put(self, self.names.length, Property::data(string.len(), Attributes::empty()));
        }
        object
    }

    #[inline]
    pub fn to_object(&mut self, value: Value) -> JsResult<Object> {
        if let Some(object) = value.as_object() {
            return Ok(object);
        }
        match self.shape_of(value) {
            Some(shape) => Ok(self.new_wrapper(value, shape.prototype.unwrap_or(self.proto(Proto::Object)))),
            None => Err(self.type_error("Cannot convert undefined or null to object")),
        }
    }

    #[inline]
    pub fn to_primitive(&mut self, value: Value, hint: Hint) -> JsResult {
        value.as_object().map_or(Ok(value), |object| self.object_to_primitive(object, hint))
    }

    fn object_to_primitive(&mut self, object: Object, hint: Hint) -> JsResult {
        let Some(method) = self.get_method(object.into(), self.symbols.to_primitive)? else {
            return self.ordinary_to_primitive(object, hint);
        };
        let hint = [self.names.default, self.names.number, self.names.string][hint as usize].to_value(self);
        let result = self.call(method, object.into(), &[hint])?;
        if result.is_object() { Err(self.type_error("Cannot convert object to primitive value")) } else { Ok(result) }
    }

    /// Tries `valueOf` and `toString`, in the order that `hint` asks for.
    pub fn ordinary_to_primitive(&mut self, object: Object, hint: Hint) -> JsResult {
        let (value_of, to_string) = (self.names.value_of, self.names.to_string);
        for name in if hint == Hint::String { [to_string, value_of] } else { [value_of, to_string] } {
            let method = object.get(self, name)?;
            if method.is_callable() {
                let result = self.call(method, object.into(), &[])?;
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        Err(self.type_error("Cannot convert object to primitive value"))
    }

    #[inline(always)]
    pub fn to_number(&mut self, value: Value) -> JsResult<f64> {
        value.as_number().map_or_else(|| self.non_number_to_number(value), Ok)
    }

    /// ToNumber, boxed.
    #[inline(always)]
    pub fn to_number_value(&mut self, value: Value) -> JsResult {
        if value.is_number() { Ok(value) } else { self.non_number_to_number(value).map(Value::number) }
    }

    fn non_number_to_number(&mut self, value: Value) -> JsResult<f64> {
        Ok(match self.to_primitive(value, Hint::Number)?.unpack() {
            Unpacked::Number(number) => number,
            Unpacked::Null => 0.0,
            Unpacked::Boolean(boolean) => f64::from(u8::from(boolean)),
            Unpacked::String(string) => number::parse(string.units(self)),
            Unpacked::Symbol(_) => return Err(self.type_error("Cannot convert a Symbol value to a number")),
            Unpacked::BigInt(_) => return Err(self.type_error("Cannot convert a BigInt value to a number")),
            Unpacked::Undefined | Unpacked::Object(_) => f64::NAN,
        })
    }

    /// A number or a BigInt.
    #[inline]
    pub fn to_numeric(&mut self, value: Value) -> JsResult {
        let primitive = self.to_primitive(value, Hint::Number)?;
        if primitive.as_bigint().is_some() { Ok(primitive) } else { self.to_number_value(primitive) }
    }

    #[inline(always)]
    pub fn to_int32(&mut self, value: Value) -> JsResult<i32> {
        value.as_int().map_or_else(|| self.to_number(value).map(to_int32), Ok)
    }

    #[inline(always)]
    pub fn to_uint32(&mut self, value: Value) -> JsResult<u32> {
        self.to_int32(value).map(|int| int as u32)
    }

    /// ToIntegerOrInfinity.
    #[inline(always)]
    pub fn to_integer(&mut self, value: Value) -> JsResult<f64> {
        let whole = |number: f64| if number.is_nan() { 0.0 } else { number.trunc() + 0.0 };
        value.as_int().map_or_else(|| self.to_number(value).map(whole), |int| Ok(int.into()))
    }

    /// An integer clamped to 0 ..= 2^53 - 1.
    #[inline]
    pub fn to_length(&mut self, value: Value) -> JsResult<u64> {
        Ok((self.to_integer(value)? as u64).min((1 << 53) - 1))
    }

    /// ToIndex. `what` names the value in the RangeError.
    pub fn to_index(&mut self, value: Value, what: &str) -> JsResult<u64> {
        let index = self.to_integer(value)?;
        if (0.0..9007199254740992.0).contains(&index) {
            Ok(index as u64)
        } else {
            Err(self.range_error(format!("Invalid {what}: {index}")))
        }
    }

    /// A position in 0 ..= `length`, counted from the end if negative, or `default` for `undefined`.
    #[inline]
    pub fn to_relative_index(&mut self, value: Value, length: u64, default: u64) -> JsResult<u64> {
        let Some(value) = value.defined() else { return Ok(default) };
        let relative = self.to_integer(value)? as i64;
        Ok(if relative < 0 { length.saturating_add_signed(relative) } else { length.min(relative as u64) })
    }

    pub fn to_bigint(&mut self, value: Value) -> JsResult<BigInt> {
        let primitive = self.to_primitive(value, Hint::Number)?;
        let refusal = |vm: &Vm| format!("Cannot convert {} to a BigInt", vm.describe(primitive));
        match primitive.unpack() {
            Unpacked::BigInt(bigint) => Ok(bigint),
            Unpacked::Boolean(boolean) => Ok(self.new_bigint(u8::from(boolean))),
            Unpacked::String(string) => match number::parse_bigint(string.units(self)) {
                Some(parsed) => Ok(self.new_bigint(parsed)),
                None => Err(self.syntax_error(refusal(self))),
            },
            _ => Err(self.type_error(refusal(self))),
        }
    }

    #[inline(always)]
    pub fn to_string(&mut self, value: Value) -> JsResult<Str> {
        value.as_string().map_or_else(|| self.non_string_to_string(value), Ok)
    }

    fn non_string_to_string(&mut self, value: Value) -> JsResult<Str> {
        let name = match self.to_primitive(value, Hint::String)?.unpack() {
            Unpacked::String(string) => return Ok(string),
            Unpacked::Number(number) => return Ok(self.number_to_string(number)),
            Unpacked::BigInt(bigint) => return Ok(self.string(&bigint.value.to_string())),
            Unpacked::Symbol(_) => return Err(self.type_error("Cannot convert a Symbol value to a string")),
            Unpacked::Null => self.names.null,
            Unpacked::Boolean(true) => self.names.true_,
            Unpacked::Boolean(false) => self.names.false_,
            Unpacked::Undefined | Unpacked::Object(_) => self.names.undefined,
        };
        Ok(self.cell_at(name.id()))
    }

    /// ToPropertyKey.
    #[inline(always)]
    pub fn to_key(&mut self, value: Value) -> JsResult<Key> {
        match (value.as_int(), value.as_string()) {
            (Some(index), _) if index >= 0 => Ok(Key::index(index as u32)),
            (_, Some(string)) => Ok(string.into_key(self)),
            _ => self.other_to_key(value),
        }
    }

    fn other_to_key(&mut self, value: Value) -> JsResult<Key> {
        let primitive = self.to_primitive(value, Hint::String)?;
        match primitive.unpack() {
            Unpacked::Symbol(symbol) => Ok(symbol.into()),
            Unpacked::Number(number) if f64::from(number as u32) == number => Ok((number as u32).into_key(self)),
            _ => Ok(self.to_string(primitive)?.into_key(self)),
        }
    }
}
