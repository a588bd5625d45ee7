//! Unmapped arguments objects.

use crate::heap::{Buffer, Compact};
use crate::{Attributes, CellKind, Class, Closure, Dense, Gc, Object, Property, Proto, Shape, Value, Vm};

impl Vm {
    pub(crate) fn arguments_shape(&mut self, strict: bool) -> Gc<Shape> {
        let root = self.root_shape(Some(self.proto(Proto::Object)), Class::arguments(), 3);
        let callee = if strict { Attributes::ACCESSOR } else { Attributes::HIDDEN };
        let fields = [
            (self.names.length, Attributes::HIDDEN),
            (self.names.callee, callee),
            (self.symbols.iterator, Attributes::HIDDEN),
        ];
        fields.into_iter().fold(root, |shape, (key, attributes)| self.add_transition(shape, Some(key), attributes))
    }

    /// Supplies `Array.prototype.values` and `%ThrowTypeError%`, which arguments objects refer to.
    pub fn set_arguments_functions(&mut self, array_values: Value, throw_type_error: Value) {
        let poisoned = Property::accessor(self, throw_type_error, throw_type_error, Attributes::empty());
        self.arguments_properties = Some((array_values, poisoned.stored));
    }

    /// The shape of a new arguments object, and the values of its slots after `length`.
    /// The first of those is `None` where it is the callee.
    #[inline]
    pub fn arguments_layout(&mut self, strict: bool) -> (Gc<Shape>, Option<Value>, Value) {
        match self.arguments_properties {
            Some((iterator, poisoned)) if strict => (self.shapes.strict_arguments, Some(poisoned), iterator),
            shared => (self.shapes.sloppy_arguments, None, shared.map_or(Value::UNDEFINED, |(iterator, _)| iterator)),
        }
    }

    /// The arguments object of a call of `callee`.
    pub fn new_arguments(&mut self, callee: Closure, values: &[Value]) -> Object {
        let (shape, poisoned, iterator) = self.arguments_layout(callee.code.template.strict);
        let capacity = Buffer::rounded_capacity(values.len());
        let elements = self.new_buffer(CellKind::Values, capacity, Dense::of_values(values).words, Value::HOLE.bits());
        let mut object = self.new_literal(shape, &[values.len().into(), poisoned.unwrap_or(callee.into()), iterator]);
        object.elements = Compact::new(elements);
        object
    }

    /// The elements of an array or an arguments object, if reading its `length` and its indices would run no code.
    /// Holes among them stand for `undefined`.
    #[inline]
    pub fn plain_list<'a>(&self, object: Object) -> Option<Dense<'a>> {
        let dense = object.dense().filter(|_| self.holes_are_undefined())?;
        if object.kind() == CellKind::Array {
            return Some(dense);
        }
        let is_arguments = [self.shapes.sloppy_arguments, self.shapes.strict_arguments].contains(&object.shape());
        let length = is_arguments.then(|| object.slot(0).as_int())?? as usize;
        (length <= dense.len()).then(|| dense.slice(0..length))
    }
}
