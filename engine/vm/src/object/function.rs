//! Function objects: closures over bytecode, and natives over Rust.

use gearbox_bytecode::FunctionKind;

use super::{Attributes, Class, ElementKind, JsObject, Object, Property, PropertyCell, Shape};
use crate::code::Code;
use crate::heap::{CellFlags, CellKind, Compact, Gc, Trace, Tracer};
use crate::{Args, Intrinsic, JsResult, Key, Proto, Shortcut, Str, Value, Vm};

/// Spare in-object slots that a constructor's first objects get, and how many objects that is.
const SLACK_SLOTS: u32 = 8;
const SLACK_OBJECTS: u8 = 7;

#[repr(C)]
pub struct JsClosure {
    object: JsObject,
    pub code: Gc<Code>,
    pub context: Value,
    /// The shape of the objects made with this as `new.target`. Valid while its prototype is the cell's value.
    pub(crate) instance_shape: Compact<Shape>,
    pub(crate) prototype_cell: Compact<PropertyCell>,
}

/// A pointer to a function that was written in JavaScript.
pub type Closure = Gc<JsClosure>;

impl Trace for JsClosure {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        self.code.trace(tracer);
        self.context.trace(tracer);
        self.instance_shape.non_empty().trace(tracer);
        self.prototype_cell.non_empty().trace(tracer);
    }
}

/// The Rust side of a builtin. It serves `new` too, which [`Args::new_target`] reveals.
pub type NativeFn = fn(&mut Vm, Args) -> JsResult;

/// Captured values follow it.
#[repr(C)]
pub struct JsNative {
    object: JsObject,
    pub function: NativeFn,
    pub name: Str,
    length: u32,
    capture_count: u16,
    /// Tells the optimizers what the function does.
    pub intrinsic: Option<Intrinsic>,
    pub(crate) shortcut: Shortcut,
}

/// A pointer to a function that was written in Rust.
pub type Native = Gc<JsNative>;

impl Class {
    pub fn closure() -> &'static Class {
        &const { Class::without_data::<JsClosure>("Function", None) }
    }

    pub fn native() -> &'static Class {
        &const { Class::without_data::<JsNative>("Function", None) }
    }
}

impl Value {
    pub fn as_code(self) -> Option<Gc<Code>> {
        self.cell_of_kind(CellKind::Code)
    }

    #[inline(always)]
    pub fn as_closure(self) -> Option<Closure> {
        self.cell_of_kind(CellKind::Closure)
    }

    #[inline(always)]
    pub fn as_native(self) -> Option<Native> {
        self.cell_of_kind(CellKind::Native)
    }
}

impl Native {
    #[inline(always)]
    pub fn object(self) -> Object {
        self.cast()
    }

    #[inline(always)]
    pub fn captures<'a>(self) -> &'a [Value] {
        // SAFETY: that many values follow the fields.
        unsafe { std::slice::from_raw_parts(self.tail(), self.capture_count.into()) }
    }

    pub fn set_capture(self, vm: &mut Vm, index: usize, value: Value) {
        assert!(index < self.capture_count.into());
        // SAFETY: the index is in bounds.
        unsafe { self.tail::<Value>().add(index).write(value) };
        vm.barrier_for(self, value);
    }

    /// Says which standard function this is.
    pub fn recognize_as(mut self, intrinsic: Intrinsic) {
        (self.intrinsic, self.shortcut) = (Some(intrinsic), intrinsic.shortcut());
    }

    /// Lets `new` accept the function.
    pub fn make_constructor(mut self) {
        self.object.header.flags |= CellFlags::CONSTRUCTOR;
    }

    pub(super) fn trace_fields(self, tracer: &mut Tracer) {
        self.name.trace(tracer);
        self.captures().trace(tracer);
    }
}

impl Closure {
    #[inline(always)]
    pub fn object(self) -> Object {
        self.cast()
    }

    fn name(self, vm: &mut Vm) -> Str {
        let mut code = self.code;
        code.name_atom.unwrap_or_else(|| {
            let name = vm.text_atom(&code.template.name);
            code.name_atom = Some(name);
            vm.barrier(code);
            name
        })
    }

    /// The cell of a constructor's `prototype`, if it has that property. It cannot be deleted, so the cell lasts.
    #[inline]
    pub fn prototype_cell(mut self, vm: &mut Vm) -> Option<Gc<PropertyCell>> {
        if self.prototype_cell.non_empty().is_none() {
            let key = vm.names.prototype;
            let own = self.object().ordinary_get_own_property(vm, key);
            own.filter(|own| !own.is_configurable() && own.value().is_some())?;
            self.prototype_cell = Compact::new(self.object().make_dictionary(vm).cell_for(vm, key));
            vm.barrier(self);
        }
        self.prototype_cell.non_empty()
    }

    /// The shape for objects made with this as `new.target`, unless its `prototype` is no object.
    #[inline]
    pub fn instance_shape(self, vm: &mut Vm) -> JsResult<Option<Gc<Shape>>> {
        let Some(prototype) = self.prototype_cell(vm).and_then(|cell| cell.value.as_object()) else { return Ok(None) };
        match self.instance_shape.non_empty().filter(|shape| shape.prototype == Some(prototype)) {
            Some(shape) => Ok(Some(shape)),
            None => self.new_instance_shape(vm, prototype).map(Some),
        }
    }

    /// [`Closure::instance_shape`], if that has been made.
    pub fn known_instance_shape(self, vm: &mut Vm) -> Option<Gc<Shape>> {
        let prototype = self.prototype_cell(vm)?.value.as_object()?;
        self.instance_shape.non_empty().filter(|shape| shape.prototype == Some(prototype))
    }

    #[cold]
    fn new_instance_shape(mut self, vm: &mut Vm, prototype: Object) -> JsResult<Gc<Shape>> {
        let mut expected = SLACK_SLOTS;
        let superclass = |class: &Closure| Value::from(class.object().shape().prototype?).as_closure();
        for class in std::iter::successors(Some(self), superclass).take(16) {
            expected += u32::from(class.code.link(vm)?.expected_properties);
        }
        prototype.make_prototype(vm);
        let capacity = expected.min(Shape::MAX_CAPACITY.into()) as u8;
        let mut shape = vm.allocate(Shape::root(Some(prototype), Class::plain(), capacity));
        shape.slack_countdown = SLACK_OBJECTS;
        self.instance_shape = Compact::new(shape);
        vm.barrier(self);
        Ok(shape)
    }
}

impl Object {
    /// The `length` and `name` of a function that has not been given its properties yet.
    pub fn lazy_length_and_name(self, vm: &mut Vm) -> Option<(u32, Str)> {
        self.header.flags.contains(CellFlags::LAZY_PROPERTIES).then(|| match Value::from(self).as_closure() {
            Some(closure) => (closure.code.template.length, closure.name(vm)),
            None => (self.cast::<JsNative>().length, self.cast::<JsNative>().name),
        })
    }

    /// Makes sure that `key` exists if it is one of a function's lazy properties.
    #[inline(always)]
    pub(crate) fn create_lazy_property(self, vm: &mut Vm, key: Key) {
        let is_lazy = self.header.flags.contains(CellFlags::LAZY_PROPERTIES);
        if is_lazy && [vm.names.prototype, vm.names.name, vm.names.length].contains(&key) {
            self.create_function_properties(vm);
        }
    }

    /// Most functions are only ever called, so they get their properties when something first asks.
    #[inline(always)]
    pub(crate) fn create_lazy_properties(self, vm: &mut Vm) {
        if self.header.flags.contains(CellFlags::LAZY_PROPERTIES) {
            self.create_function_properties(vm);
        }
    }

    #[inline(never)]
    fn create_function_properties(mut self, vm: &mut Vm) {
        let Some((length, name)) = self.lazy_length_and_name(vm) else { return };
        self.header.flags -= CellFlags::LAZY_PROPERTIES;
        let kind = Value::from(self).as_closure().map_or(FunctionKind::Method, |closure| closure.code.kind);
        let named = vm.extend_shape(self.shape(), &[vm.names.length, vm.names.name], Attributes::CONFIGURABLE);
        let prototype = match kind {
            FunctionKind::Normal => vm.new_object(),
            FunctionKind::Generator => vm.new_object_with(Some(vm.proto(Proto::Generator))),
            FunctionKind::AsyncGenerator => vm.new_object_with(Some(vm.proto(Proto::AsyncGenerator))),
            _ => return self.adopt_shape(vm, named, &[length.into(), name.into()]),
        };
        if kind == FunctionKind::Normal {
            prototype.add_named(vm, vm.names.constructor, Property::data(self, Attributes::HIDDEN));
        }
        let shape = vm.add_transition(named, Some(vm.names.prototype), Attributes::WRITABLE);
        self.adopt_shape(vm, shape, &[length.into(), name.into(), prototype.into()]);
    }
}

impl Vm {
    /// The shape that a new closure of this kind starts with.
    #[inline(always)]
    pub fn closure_shape(&self, kind: FunctionKind) -> Gc<Shape> {
        match kind {
            FunctionKind::Generator => self.shapes.generator_function,
            FunctionKind::Async => self.shapes.async_function,
            FunctionKind::AsyncGenerator => self.shapes.async_generator_function,
            _ => self.shapes.closure,
        }
    }

    /// The header that a new closure of this kind starts with.
    #[inline(always)]
    pub fn closure_header(&self, kind: FunctionKind) -> crate::heap::Header {
        let mut flags = CellFlags::LAZY_PROPERTIES;
        flags.set(CellFlags::CONSTRUCTOR, kind.is_constructor());
        JsObject::new(self.closure_shape(kind), CellKind::Closure, ElementKind::Object, flags).header
    }

    /// A closure of `code` over `context`, which is a context or `undefined`.
    #[inline]
    pub fn new_closure(&mut self, code: Gc<Code>, context: Value) -> Closure {
        let object =
            JsObject { header: self.closure_header(code.kind), slots: Compact::EMPTY, elements: Compact::EMPTY };
        let closure = self.allocate(JsClosure {
            object,
            code,
            context,
            instance_shape: Compact::EMPTY,
            prototype_cell: Compact::EMPTY,
        });
        code.count_closure(self);
        closure
    }

    /// A function that runs `function`, which can read `captures` through its [`Args`].
    pub fn new_native(&mut self, name: Str, length: u32, function: NativeFn, captures: &[Value]) -> Native {
        let object =
            JsObject::new(self.shapes.native, CellKind::Native, ElementKind::Object, CellFlags::LAZY_PROPERTIES);
        let capture_count = u16::try_from(captures.len()).expect("long lists are captured as an array");
        let native =
            JsNative { object, function, name, length, capture_count, intrinsic: None, shortcut: Shortcut::None };
        let native = self.allocate_with_tail(native, size_of_val(captures));
        // SAFETY: the tail has room for the captures.
        unsafe { native.tail::<Value>().copy_from_nonoverlapping(captures.as_ptr(), captures.len()) };
        native
    }

    /// The prototype for an object that a builtin constructor makes: `new.target.prototype`, or else `fallback`.
    pub fn prototype_for(&mut self, new_target: Option<Object>, fallback: Proto) -> JsResult<Object> {
        let wanted = new_target.map(|target| target.get(self, self.names.prototype)).transpose()?;
        if let Some(prototype) = wanted.and_then(Value::as_object) {
            return Ok(prototype);
        }
        // The fallback belongs to the function behind all proxies and bindings, which a revoked proxy no longer has.
        let mut next = new_target;
        while let Some(function) = next {
            let bound = Value::from(function).as_native().filter(|f| f.intrinsic == Some(Intrinsic::BoundFunction));
            next = match function.class().exotic {
                Some(exotic) => exotic.proxy_target(self, function)?,
                None => bound.and_then(|bound| bound.captures()[0].as_object()),
            };
        }
        Ok(self.proto(fallback))
    }
}
