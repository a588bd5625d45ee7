//! Objects: their layout, storage and internal methods.

mod array;
mod bulk;
mod class;
mod dictionary;
mod elements;
mod function;
mod methods;
mod named;
mod operations;
mod property;
mod property_cell;
mod shape;
mod sparse;
mod typed_array;

pub use array::{Array, JsArray};
pub use class::{Class, Exotic, Host, HostData, Instance};
pub use elements::{DOUBLE_HOLE, Dense, ElementKind, FIRST_CAPACITY};
pub use function::{Closure, JsClosure, JsNative, Native, NativeFn};
pub use operations::Integrity;
pub use property::{Accessor, Attributes, Descriptor, Property};
pub(crate) use property_cell::Dependent;
pub use property_cell::{PropertyCell, Watch, Watches};
pub use shape::{Field, Location, Shape};
pub(crate) use sparse::SparseElements;
pub use typed_array::{ArrayBuffer, JsTypedArray, MAX_BYTE_LENGTH, TypedArray};

use crate::heap::{Buffer, CellFlags, CellKind, Compact, Gc, Header, Trace, Tracer};
use crate::{Proto, Value, Vm};

/// The start of every object. In-object slots, or the fields of a special kind of object, follow it.
#[repr(C)]
pub struct JsObject {
    pub(crate) header: Header,
    /// Named properties that did not fit in the object.
    pub(crate) slots: Compact<Buffer>,
    /// Indexed properties, stored as the header's `elements` says.
    pub(crate) elements: Compact<Buffer>,
}

/// A pointer to any object.
pub type Object = Gc<JsObject>;

impl JsObject {
    #[inline(always)]
    pub(crate) fn new(shape: Gc<Shape>, kind: CellKind, elements: ElementKind, flags: CellFlags) -> JsObject {
        JsObject {
            header: Header::new(kind, shape.id(), elements, flags),
            slots: Compact::EMPTY,
            elements: Compact::EMPTY,
        }
    }
}

impl Object {
    #[inline(always)]
    pub fn shape(self) -> Gc<Shape> {
        self.header.shape()
    }

    #[inline(always)]
    pub fn kind(self) -> CellKind {
        self.header.kind
    }

    #[inline(always)]
    pub fn class(self) -> &'static Class {
        self.shape().class
    }

    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.kind() >= CellKind::Closure
    }

    #[inline(always)]
    pub fn is_constructor(self) -> bool {
        self.header.flags.contains(CellFlags::CONSTRUCTOR)
    }

    #[inline(always)]
    pub(crate) fn cast_if<T>(self, kind: CellKind) -> Option<Gc<T>> {
        (self.kind() == kind).then(|| self.cast())
    }

    #[inline(always)]
    pub(crate) fn trace_contents(self, tracer: &mut Tracer) {
        let shape = self.shape();
        shape.trace(tracer);
        self.inline_slots(shape.count.min(shape.inline_capacity.into()) as usize).trace(tracer);
        if let Some(slots) = self.slots.non_empty() {
            tracer.trace_buffer(slots, usize::MAX);
        }
        if self.elements.non_empty().is_some() {
            self.trace_elements(tracer);
        }
        match self.kind() {
            CellKind::Array => {}
            CellKind::Closure => JsClosure::trace(&self.cast(), tracer),
            CellKind::Native => self.cast::<JsNative>().trace_fields(tracer),
            CellKind::TypedArray => self.cast::<JsTypedArray>().buffer.trace(tracer),
            _ if shape.class.has_data() => self.host_data().trace(tracer),
            _ => {}
        }
    }
}

impl Vm {
    /// An object of a shape whose class has no data. The caller sets every slot that the shape has before it allocates.
    #[inline(always)]
    pub(crate) fn allocate_object(&mut self, shape: Gc<Shape>) -> Object {
        let object = JsObject::new(shape, CellKind::Object, ElementKind::Object, CellFlags::empty());
        self.allocate_with_tail(object, usize::from(shape.inline_capacity) * 8)
    }

    /// `{}`
    #[inline]
    pub fn new_object(&mut self) -> Object {
        self.allocate_object(self.shapes.object)
    }

    /// An empty ordinary object with this prototype.
    pub fn new_object_with(&mut self, prototype: Option<Object>) -> Object {
        let shape = self.root_shape(prototype, Class::plain(), Shape::DEFAULT_CAPACITY);
        self.allocate_object(shape)
    }

    /// The shape that a literal with these keys has. They must be distinct, no indices, and at most 64.
    pub fn literal_shape(&mut self, keys: &[crate::Key]) -> Gc<Shape> {
        let capacity = if keys.is_empty() { Shape::DEFAULT_CAPACITY } else { keys.len() as u8 };
        let root = self.root_shape(Some(self.proto(Proto::Object)), Class::plain(), capacity);
        self.extend_shape(root, keys, Attributes::ALL)
    }

    /// A shared shape with more data properties. The keys must be new to it, distinct, and no indices.
    pub fn extend_shape(&mut self, shape: Gc<Shape>, keys: &[crate::Key], attributes: Attributes) -> Gc<Shape> {
        keys.iter().fold(shape, |shape, &key| self.add_transition(shape, Some(key), attributes))
    }

    /// An object of a shape from [`Vm::literal_shape`], with a value for each key.
    #[inline(always)]
    pub fn new_literal(&mut self, shape: Gc<Shape>, values: &[Value]) -> Object {
        assert!(values.len() == shape.count as usize && shape.count <= shape.inline_capacity.into());
        let object = self.allocate_object(shape);
        // Callers have just written the values one by one, and a wider load would wait for those stores.
        object.inline_slots(values.len()).iter_mut().zip(values).for_each(|(slot, &value)| *slot = value);
        object
    }
}
