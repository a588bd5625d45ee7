//! Classes: how code outside the VM gives objects Rust data and exotic behaviour.

use std::any::TypeId;
use std::ops::Deref;

use super::{Descriptor, ElementKind, JsObject, Object, Property, Shape};
use crate::heap::{CellFlags, CellKind, Gc, List, Trace, Tracer};
use crate::{Args, JsResult, Key, Value, Vm};

/// Rust data that lives inside an object, such as a `Map`'s table. Its `Drop` runs when the object dies, and must not
/// read the heap.
pub trait HostData: Trace + 'static {
    /// The class's name in error messages.
    const NAME: &'static str;
    /// Internal methods that differ from an ordinary object's.
    const EXOTIC: Option<&'static dyn Exotic> = None;

    /// After [`Tracer::defer_weak_references`]: gives [`Tracer::trace_ephemeron`] each key with its value.
    fn trace_ephemerons(&mut self, _tracer: &mut Tracer) {}

    /// After [`Tracer::defer_weak_references`]: forgets whatever is not alive.
    fn clear_dead(&mut self, _tracer: &Tracer) {}
}

pub(crate) trait AnyData: Trace {
    fn trace_ephemerons(&mut self, tracer: &mut Tracer);
    fn clear_dead(&mut self, tracer: &Tracer);
}

impl<T: HostData> AnyData for T {
    fn trace_ephemerons(&mut self, tracer: &mut Tracer) {
        HostData::trace_ephemerons(self, tracer);
    }

    fn clear_dead(&mut self, tracer: &Tracer) {
        HostData::clear_dead(self, tracer);
    }
}

/// The internal methods of an exotic object. Each defaults to the ordinary one. None is asked about a private name.
pub trait Exotic: Sync {
    /// Whether a key that is not an array index may get special treatment. Inline caches handle the other keys.
    fn intercepts(&self, _vm: &Vm, _name: Key) -> bool {
        true
    }

    fn get_prototype_of(&self, _vm: &mut Vm, object: Object) -> JsResult<Option<Object>> {
        Ok(object.shape().prototype)
    }

    fn set_prototype_of(&self, vm: &mut Vm, object: Object, prototype: Option<Object>) -> JsResult<bool> {
        Ok(object.ordinary_set_prototype_of(vm, prototype))
    }

    fn is_extensible(&self, _vm: &mut Vm, object: Object) -> JsResult<bool> {
        Ok(object.shape().extensible)
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        object.ordinary_prevent_extensions(vm);
        Ok(true)
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Property>> {
        Ok(object.ordinary_get_own_property(vm, key))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        object.ordinary_define_own_property(vm, key, descriptor)
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        object.ordinary_has_property(vm, key)
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, receiver: Value) -> JsResult {
        object.ordinary_get(vm, key, receiver)
    }

    fn set(&self, vm: &mut Vm, object: Object, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        object.ordinary_set(vm, key, value, receiver)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        Ok(object.ordinary_delete(vm, key))
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List<Key>> {
        Ok(object.ordinary_own_keys(vm))
    }

    /// The object that a proxy stands for, or a TypeError if it has been revoked.
    fn proxy_target(&self, _vm: &mut Vm, _object: Object) -> JsResult<Option<Object>> {
        Ok(None)
    }

    /// A call or, if `args` has a `new.target`, a construction. Reached only after [`Instance::make_callable`].
    fn call(&self, vm: &mut Vm, _args: Args) -> JsResult {
        Err(vm.type_error("The object is not a function"))
    }
}

/// What all objects of one layout and behaviour share. A shape points to it.
pub struct Class {
    pub name: &'static str,
    id: TypeId,
    pub exotic: Option<&'static dyn Exotic>,
    /// Repeats `exotic.is_some()` for machine code.
    pub(crate) is_exotic: bool,
    data: Option<fn(Object) -> *mut dyn AnyData>,
}

impl Class {
    pub(crate) const fn without_data<Marker: 'static>(
        name: &'static str,
        exotic: Option<&'static dyn Exotic>,
    ) -> Class {
        Class { name, id: TypeId::of::<Marker>(), exotic, is_exotic: exotic.is_some(), data: None }
    }

    /// The class of ordinary objects.
    pub fn plain() -> &'static Class {
        &const { Class::without_data::<JsObject>("Object", None) }
    }

    /// The class of unmapped arguments objects.
    pub fn arguments() -> &'static Class {
        &const { Class::without_data::<Args>("Arguments", None) }
    }

    /// The class of objects that hold a `T`.
    pub fn of<T: HostData>() -> &'static Class {
        fn data<T: HostData>(object: Object) -> *mut dyn AnyData {
            &raw mut object.cast::<Host<T>>().data
        }
        const {
            &Class {
                name: T::NAME,
                id: TypeId::of::<T>(),
                exotic: T::EXOTIC,
                is_exotic: T::EXOTIC.is_some(),
                data: Some(data::<T>),
            }
        }
    }

    #[inline(always)]
    pub fn has_data(&self) -> bool {
        self.data.is_some()
    }
}

impl PartialEq for Class {
    #[inline(always)]
    fn eq(&self, other: &Class) -> bool {
        self.id == other.id
    }
}

/// An object with a `T` inside.
#[repr(C)]
pub struct Host<T> {
    object: JsObject,
    data: T,
}

/// A pointer to an object with a `T` inside. It dereferences to the `T`; [`Instance::write`] gives mutable access.
pub type Instance<T> = Gc<Host<T>>;

impl<T> Deref for Host<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.data
    }
}

impl<T: HostData> Host<T> {
    #[inline(always)]
    fn start(shape: Gc<Shape>) -> JsObject {
        let elements = if T::EXOTIC.is_some() { ElementKind::Sparse } else { ElementKind::Object };
        JsObject::new(shape, CellKind::Object, elements, CellFlags::empty())
    }
}

impl<T: HostData> Instance<T> {
    #[inline(always)]
    pub fn object(self) -> Object {
        self.cast()
    }

    /// The data, after the write barrier. Do not hold it across a call into JavaScript.
    #[inline(always)]
    pub fn write<'a>(mut self, vm: &mut Vm) -> &'a mut T {
        vm.barrier(self);
        // SAFETY: the reference points into the cell, which keeps it alive.
        unsafe { &mut *std::ptr::from_mut(&mut self.data) }
    }

    /// Makes a new object callable through its [`Exotic::call`]. It must be given a shape of its own kind, so this
    /// takes it out of the transition tree.
    pub fn make_callable(mut self, vm: &mut Vm, is_constructor: bool) {
        self.object().make_dictionary(vm);
        self.object.header.kind = CellKind::CallableExotic;
        self.object.header.flags.set(CellFlags::CONSTRUCTOR, is_constructor);
    }
}

impl Object {
    /// This object as one with a `T` inside, if it is.
    #[inline(always)]
    pub fn downcast<T: HostData>(self) -> Option<Instance<T>> {
        (self.class().id == TypeId::of::<T>()).then(|| self.cast())
    }

    pub(crate) fn host_data<'a>(self) -> &'a mut dyn AnyData {
        // SAFETY: the class's accessor matches the object's layout.
        unsafe { &mut *self.class().data.expect("the class has data")(self) }
    }

    pub(crate) fn drop_host_data(self) {
        // SAFETY: the object is dead and is finalized once. Its shape's memory has not been reused yet.
        unsafe { std::ptr::from_mut(self.host_data()).drop_in_place() }
    }
}

impl Value {
    /// This value as an object with a `T` inside, if it is one.
    #[inline(always)]
    pub fn downcast<T: HostData>(self) -> Option<Instance<T>> {
        self.as_object()?.downcast()
    }
}

impl Vm {
    /// A new object with `data` inside. `data` may already hold pointers in Rust's own containers.
    #[inline]
    pub fn new_instance<T: HostData>(&mut self, prototype: Option<Object>, data: T) -> Instance<T> {
        let make = |vm: &mut Vm| {
            let shape: Gc<Shape> = vm.root_shape(prototype, Class::of::<T>(), 0);
            vm.allocate(Host { object: Host::<T>::start(shape), data })
        };
        // Data that owns no memory has all its pointers on the stack.
        if !std::mem::needs_drop::<T>() {
            return make(self);
        }
        let instance = self.without_collection(make);
        self.collect_if_due(0);
        instance
    }

    /// An instance whose shape is known, with a value for each of its properties, as [`Object::adopt_shape`] takes them.
    /// `data` holds no pointers in Rust's own containers.
    #[inline(always)]
    pub fn new_instance_of_shape<T: HostData, const N: usize>(
        &mut self,
        shape: Gc<Shape>,
        data: T,
        values: &[Value; N],
    ) -> Instance<T> {
        assert!(shape.class == Class::of::<T>());
        let object = Host::<T>::start(shape);
        // A collection that comes before the slots exist finds the empty buffer, and so nothing to trace.
        let instance = self.allocate(Host { object, data });
        instance.object().adopt_shape(self, shape, values);
        instance
    }
}
