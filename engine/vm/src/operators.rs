//! The language's operators on any values.

use std::cmp::Ordering;

use gearbox_bytecode::{BinaryOp, Comparison, UnaryOp};

use crate::{Hint, Intrinsic, JsResult, Object, Str, Unpacked, Value, Vm, number};

impl Vm {
    pub fn binary(&mut self, op: BinaryOp, mut lhs: Value, mut rhs: Value) -> JsResult {
        if let (Some(a), Some(b)) = (lhs.as_bigint(), rhs.as_bigint()) {
            return self.bigint_binary(op, a, b);
        }
        let plain = |value: Value| value.as_number().or(value.as_boolean().map(f64::from));
        if let Some((a, b)) = plain(lhs).zip(plain(rhs)) {
            return Ok(Value::number(number::binary(op, a, b)));
        }
        if op == BinaryOp::Add {
            (lhs, rhs) = (self.to_primitive(lhs, Hint::Default)?, self.to_primitive(rhs, Hint::Default)?);
            if lhs.is_string() || rhs.is_string() {
                let (left, right) = (self.to_string(lhs)?, self.to_string(rhs)?);
                return self.concat(left, right).map(Value::from);
            }
        }
        let (lhs, rhs) = (self.to_numeric(lhs)?, self.to_numeric(rhs)?);
        match (lhs.unpack(), rhs.unpack()) {
            (Unpacked::Number(a), Unpacked::Number(b)) => Ok(Value::number(number::binary(op, a, b))),
            (Unpacked::BigInt(a), Unpacked::BigInt(b)) => self.bigint_binary(op, a, b),
            _ => Err(self.type_error("Cannot mix BigInt and other types, use explicit conversions")),
        }
    }

    pub fn unary(&mut self, op: UnaryOp, operand: Value) -> JsResult {
        let operand = if op == UnaryOp::ToNumber { self.to_number_value(operand)? } else { self.to_numeric(operand)? };
        Ok(match (op, operand.unpack()) {
            (UnaryOp::Increment, Unpacked::Number(number)) => Value::number(number + 1.0),
            (UnaryOp::Decrement, Unpacked::Number(number)) => Value::number(number - 1.0),
            (UnaryOp::Negate, Unpacked::Number(number)) => Value::number(-number),
            (UnaryOp::BitNot, Unpacked::Number(number)) => Value::int(!number::to_int32(number)),
            (UnaryOp::Increment, Unpacked::BigInt(bigint)) => self.new_bigint(&bigint.value + 1).into(),
            (UnaryOp::Decrement, Unpacked::BigInt(bigint)) => self.new_bigint(&bigint.value - 1).into(),
            (UnaryOp::Negate, Unpacked::BigInt(bigint)) => self.new_bigint(-&bigint.value).into(),
            (UnaryOp::BitNot, Unpacked::BigInt(bigint)) => self.new_bigint(!&bigint.value).into(),
            _ => operand,
        })
    }

    /// `===`
    #[inline]
    pub fn strict_equals(&mut self, a: Value, b: Value) -> bool {
        if let Some((a, b)) = a.as_number().zip(b.as_number()) {
            return a == b;
        }
        a == b
            || match (a.unpack(), b.unpack()) {
                (Unpacked::String(a), Unpacked::String(b)) => self.strings_equal(a, b),
                (Unpacked::BigInt(a), Unpacked::BigInt(b)) => a.value == b.value,
                _ => false,
            }
    }

    /// `===`, except that NaN equals itself.
    #[inline]
    pub fn same_value_zero(&mut self, a: Value, b: Value) -> bool {
        self.strict_equals(a, b) || [a, b].iter().all(|value| value.as_number().is_some_and(f64::is_nan))
    }

    /// `Object.is`
    pub fn same_value(&mut self, a: Value, b: Value) -> bool {
        let is_negative_zero = |value: Value| value == Value::double(-0.0);
        self.same_value_zero(a, b) && is_negative_zero(a) == is_negative_zero(b)
    }

    /// `==`
    #[inline]
    pub fn loose_equals(&mut self, a: Value, b: Value) -> JsResult<bool> {
        if a.is_nullish() || b.is_nullish() {
            return Ok(a.is_nullish() && b.is_nullish());
        }
        if a.is_object() && b.is_object() {
            return Ok(a == b);
        }
        let (a, b) = (self.to_primitive(a, Hint::Default)?, self.to_primitive(b, Hint::Default)?);
        let is_not_numeric = |value: Value| value.as_symbol().is_some() || value.is_nullish();
        if is_not_numeric(a) || is_not_numeric(b) || (a.is_string() && b.is_string()) {
            return Ok(self.strict_equals(a, b));
        }
        Ok(self.order_primitives(a, b)? == Some(Ordering::Equal))
    }

    fn order_primitives(&mut self, a: Value, b: Value) -> JsResult<Option<Ordering>> {
        let parsed = |vm: &mut Vm, text: Str| number::parse_bigint(text.units(vm));
        Ok(match (a.unpack(), b.unpack()) {
            (Unpacked::String(a), Unpacked::String(b)) => Some(a.units(self).cmp(&b.units(self))),
            (Unpacked::BigInt(a), Unpacked::BigInt(b)) => Some(a.value.cmp(&b.value)),
            (Unpacked::BigInt(a), Unpacked::String(b)) => parsed(self, b).map(|b| a.value.cmp(&b)),
            (Unpacked::BigInt(a), _) => self.to_number(b).map(|b| a.compare_with(b))?,
            (_, Unpacked::BigInt(_)) => self.order_primitives(b, a)?.map(Ordering::reverse),
            _ => self.to_number(a)?.partial_cmp(&self.to_number(b)?),
        })
    }

    #[inline]
    pub fn compare(&mut self, comparison: Comparison, lhs: Value, rhs: Value) -> JsResult<bool> {
        match comparison {
            Comparison::StrictEqual => Ok(self.strict_equals(lhs, rhs)),
            Comparison::LooseEqual => self.loose_equals(lhs, rhs),
            _ => {
                let (lhs, rhs) = (self.to_primitive(lhs, Hint::Number)?, self.to_primitive(rhs, Hint::Number)?);
                Ok(self.order_primitives(lhs, rhs)?.is_some_and(|order| comparison.holds(order, Ordering::Equal)))
            }
        }
    }

    /// `typeof`
    pub fn type_of(&self, value: Value) -> Str {
        let name = match value.unpack() {
            Unpacked::Undefined => self.names.undefined,
            Unpacked::Boolean(_) => self.names.boolean,
            Unpacked::Number(_) => self.names.number,
            Unpacked::String(_) => self.names.string,
            Unpacked::Symbol(_) => self.names.symbol,
            Unpacked::BigInt(_) => self.names.bigint,
            Unpacked::Object(object) if object.is_callable() => self.names.function,
            Unpacked::Object(_) | Unpacked::Null => self.names.object,
        };
        self.cell_at(name.id())
    }

    /// `value instanceof constructor`
    pub fn instance_of(&mut self, value: Value, constructor: Value) -> JsResult<bool> {
        if !constructor.is_object() {
            return Err(self.type_error("Right-hand side of 'instanceof' is not an object"));
        }
        if self.is_instanceof_standard && (constructor.as_closure().is_some() || constructor.as_native().is_some()) {
            return self.ordinary_has_instance(constructor, value);
        }
        let is_standard =
            |method: &Value| method.as_native().is_some_and(|f| f.intrinsic == Some(Intrinsic::FunctionHasInstance));
        match self.get_method(constructor, self.symbols.has_instance)? {
            Some(method) if !is_standard(&method) => Ok(self.call(method, constructor, &[value])?.is_truthy()),
            None if !constructor.is_callable() => {
                Err(self.type_error("Right-hand side of 'instanceof' is not callable"))
            }
            _ => self.ordinary_has_instance(constructor, value),
        }
    }

    /// What `Function.prototype[Symbol.hasInstance]` does.
    pub fn ordinary_has_instance(&mut self, constructor: Value, value: Value) -> JsResult<bool> {
        if let Some(bound) = constructor.as_native().filter(|native| native.intrinsic == Some(Intrinsic::BoundFunction))
        {
            self.check_stack()?;
            return self.instance_of(value, bound.captures()[0]);
        }
        let Some(object) = value.as_object().filter(|_| constructor.is_callable()) else { return Ok(false) };
        let prototype = self.get(constructor, self.names.prototype)?;
        match prototype.as_object() {
            Some(prototype) => object.inherits_from(self, prototype),
            None => Err(self.type_error(format!(
                "Function has non-object prototype '{}' in instanceof check",
                self.describe(prototype)
            ))),
        }
    }
}

impl Object {
    /// Whether `prototype` is on this object's prototype chain.
    #[inline]
    pub fn inherits_from(mut self, vm: &mut Vm, prototype: Object) -> JsResult<bool> {
        // Proxies can make a chain that never ends.
        for _ in 0..1 << 24 {
            match self.get_prototype_of(vm)? {
                Some(next) if next != prototype => self = next,
                found => return Ok(found.is_some()),
            }
        }
        Err(vm.stack_overflow())
    }
}
