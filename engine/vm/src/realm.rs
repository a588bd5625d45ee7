//! The objects, names and shapes that exist before any program or builtin.

use gearbox_bytecode::Text;

use crate::heap::CellKind;
use crate::object::Dependent;
use crate::{
    Class, ElementKind, Gc, JsArray, JsObject, Key, Object, PropertyCell, Shape, Trace, Tracer, Units, Value, Vm, Watch,
};

/// Declares a struct of roots that all have one type, with a way to fill it.
macro_rules! root_table {
    ($(#[$doc:meta])* $visibility:vis $table:ident: $type:ty { $($field:ident $(= $text:literal)?),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        $visibility struct $table { $(pub $field: $type,)* }

        impl Trace for $table {
            fn trace(&self, tracer: &mut Tracer) {
                self.all().for_each(|(_, root)| root.trace(tracer));
            }
        }

        impl $table {
            fn from_fn(mut make: impl FnMut(&'static str) -> $type) -> $table {
                $table { $($field: make([$($text,)? stringify!($field)][0]),)* }
            }

            /// Each entry with its name.
            pub fn all(&self) -> impl Iterator<Item = (&'static str, $type)> + use<> {
                [$(([$($text,)? stringify!($field)][0], self.$field),)*].into_iter()
            }
        }
    };
}

root_table! {
    /// Interned names that the engine uses often.
    pub Names: Key {
        empty = "", length, name, prototype, constructor, message, cause, stack, callee, value, done, next, then, index,
        input, groups, get, set, has, apply, bound = "bound ", writable, enumerable, configurable, flags, source, exec, raw, default,
        return_ = "return", throw, to_string = "toString", value_of = "valueOf", to_json = "toJSON",
        last_index = "lastIndex", undefined, null, true_ = "true", false_ = "false", object, function, number, string,
        boolean, symbol, bigint, stack_trace_limit = "stackTraceLimit", object_tag = "[object Object]",
        array_tag = "[object Array]",
    }
}

root_table! {
    /// The well-known symbols.
    pub Symbols: Key {
        async_dispose = "asyncDispose", async_iterator = "asyncIterator", dispose, has_instance = "hasInstance",
        is_concat_spreadable = "isConcatSpreadable", iterator, match_ = "match", match_all = "matchAll", replace, search,
        species, split, to_primitive = "toPrimitive", to_string_tag = "toStringTag", unscopables,
    }
}

root_table! {
    /// The shapes of primitives and of newly made objects. `null_prototype` only keeps the roots that have no prototype.
    pub(crate) Shapes: Gc<Shape> {
        string, symbol, bigint, number, boolean, object, array, closure, native, generator_function, async_function,
        async_generator_function, sloppy_arguments, strict_arguments, null_prototype,
    }
}

impl Names {
    pub(crate) fn filled(unset: Value) -> Names {
        Names::from_fn(|_| Key::from_name(unset))
    }
}

impl Symbols {
    pub(crate) fn filled(unset: Value) -> Symbols {
        Symbols::from_fn(|_| Key::from_name(unset))
    }
}

impl Shapes {
    pub(crate) fn filled(unset: Gc<Shape>) -> Shapes {
        Shapes::from_fn(|_| unset)
    }
}

macro_rules! protos {
    ($($name:ident: $parent:ident),* $(,)?) => {
        /// A prototype object of the standard library. Each exists from the start, and builtins fill it in.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Proto { $($name,)* }

        impl Proto {
            /// Each with its own prototype, parents first.
            pub const ALL: &[(Proto, Proto)] = &[$((Proto::$name, Proto::$parent),)*];
        }
    };
}

protos! {
    Object: Object, Function: Object, Array: Object, String: Object, Number: Object, Boolean: Object, Symbol: Object,
    BigInt: Object, Date: Object, RegExp: Object, Promise: Object, Map: Object, Set: Object, WeakMap: Object,
    WeakSet: Object, WeakRef: Object, FinalizationRegistry: Object, DisposableStack: Object,
    AsyncDisposableStack: Object,
    Error: Object, EvalError: Error, RangeError: Error, ReferenceError: Error, SyntaxError: Error, TypeError: Error,
    UriError: Error, AggregateError: Error, SuppressedError: Error,
    Iterator: Object, ArrayIterator: Iterator, StringIterator: Iterator, MapIterator: Iterator, SetIterator: Iterator,
    RegExpStringIterator: Iterator, IteratorHelper: Iterator, WrapForValidIterator: Iterator, Generator: Iterator,
    AsyncIterator: Object, AsyncGenerator: AsyncIterator, AsyncFromSyncIterator: AsyncIterator,
    GeneratorFunction: Function, AsyncFunction: Function, AsyncGeneratorFunction: Function,
    ArrayBuffer: Object, SharedArrayBuffer: Object, DataView: Object, TypedArray: Object,
    Int8Array: TypedArray, Uint8Array: TypedArray, Uint8ClampedArray: TypedArray, Int16Array: TypedArray,
    Uint16Array: TypedArray, Int32Array: TypedArray, Uint32Array: TypedArray, Float16Array: TypedArray,
    Float32Array: TypedArray, Float64Array: TypedArray, BigInt64Array: TypedArray, BigUint64Array: TypedArray,
}

/// A fact about the whole engine that holds until some program breaks it, once and for all.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Protector {
    pub holds: bool,
    cell: Gc<PropertyCell>,
}

impl Protector {
    /// What optimized code depends on to assume the fact, if it still holds.
    pub fn watch(self) -> Option<Watch> {
        self.holds.then(|| self.cell.watch())
    }
}

#[repr(C)]
pub struct Protectors {
    /// No prototype has an element.
    pub holes_are_undefined: Protector,
    /// No prototype has an element that is read-only or an accessor, and none is exotic.
    pub holes_are_writable: Protector,
    /// No buffer has been detached or resized.
    pub buffers_are_stable: Protector,
    /// Nobody has customized how arrays are iterated.
    pub iteration_is_plain: Protector,
}

impl Protectors {
    pub(crate) fn filled(unset: Gc<PropertyCell>) -> Protectors {
        Protectors::from_fn(|| unset)
    }

    fn from_fn(mut cell: impl FnMut() -> Gc<PropertyCell>) -> Protectors {
        let mut new = || Protector { holds: true, cell: cell() };
        Protectors {
            holes_are_undefined: new(),
            holes_are_writable: new(),
            buffers_are_stable: new(),
            iteration_is_plain: new(),
        }
    }
}

impl Trace for Protectors {
    fn trace(&self, tracer: &mut Tracer) {
        let all = [self.holes_are_undefined, self.holes_are_writable, self.buffers_are_stable, self.iteration_is_plain];
        all.map(|protector| protector.cell).trace(tracer);
    }
}

impl Vm {
    pub(crate) fn create_realm(&mut self) {
        let mut no_prototype = self.allocate(Shape::root(None, Class::plain(), 0));
        no_prototype.dictionary = Some(Box::default());
        self.shapes.null_prototype = no_prototype;
        self.shapes.string = self.allocate(Shape::root(None, Class::plain(), 0));
        self.shapes.symbol = self.allocate(Shape::root(None, Class::plain(), 0));
        self.protectors = Protectors::from_fn(|| self.new_property_cell(Value::TRUE));
        self.names = Names::from_fn(|name| Key::from_atom(self.atom(name)));
        self.latin1_strings = std::array::from_fn(|unit| self.atom_from_units(Units::Latin1(&[unit as u8])).into());
        self.symbols = Symbols::from_fn(|name| {
            let description = self.string(&format!("Symbol.{name}"));
            self.new_symbol(Some(description)).into()
        });
        for &(proto, parent) in Proto::ALL {
            self.protos[proto as usize] = self.new_prototype(proto, (proto != parent).then(|| self.proto(parent)));
        }

        let root = |vm: &mut Vm, proto, class, capacity| vm.root_shape(Some(vm.proto(proto)), class, capacity);
        let primitive = |vm: &mut Vm, proto| vm.allocate(Shape::root(Some(vm.proto(proto)), Class::plain(), 0));
        self.shapes.string.prototype = Some(self.proto(Proto::String));
        self.shapes.symbol.prototype = Some(self.proto(Proto::Symbol));
        self.shapes = Shapes {
            bigint: primitive(self, Proto::BigInt),
            number: primitive(self, Proto::Number),
            boolean: primitive(self, Proto::Boolean),
            object: root(self, Proto::Object, Class::plain(), Shape::DEFAULT_CAPACITY),
            array: root(self, Proto::Array, Class::array(), 0),
            closure: root(self, Proto::Function, Class::closure(), 0),
            native: root(self, Proto::Function, Class::native(), 0),
            generator_function: root(self, Proto::GeneratorFunction, Class::closure(), 0),
            async_function: root(self, Proto::AsyncFunction, Class::closure(), 0),
            async_generator_function: root(self, Proto::AsyncGeneratorFunction, Class::closure(), 0),
            sloppy_arguments: self.arguments_shape(false),
            strict_arguments: self.arguments_shape(true),
            ..self.shapes
        };
        self.proto(Proto::String).put(self, self.names.length, crate::Property::data(0, crate::Attributes::empty()));
        self.global = self.new_object();
        self.global.make_dictionary(self);
        self.global_lexicals = self.new_object_with(None);
        self.global_lexicals.make_dictionary(self);
    }

    fn new_prototype(&mut self, proto: Proto, parent: Option<Object>) -> Object {
        match proto {
            Proto::Array => {
                let shape = self.root_shape(parent, Class::array(), 0);
                let object = JsObject::new(shape, CellKind::Array, ElementKind::Int32, crate::heap::CellFlags::empty());
                self.allocate(JsArray { object, length: Value::int(0) }).object()
            }
            Proto::Function => {
                self.shapes.native = self.root_shape(parent, Class::native(), 0);
                self.new_native(self.empty_string(), 0, |_, _| Ok(Value::UNDEFINED), &[]).object()
            }
            // These three wrap a primitive, but are not exotic: the empty string has nothing to intercept.
            Proto::String => self.new_instance(parent, crate::convert::Wrapper(self.empty_string().into())).object(),
            Proto::Number => self.new_instance(parent, crate::convert::Wrapper(Value::int(0))).object(),
            Proto::Boolean => self.new_instance(parent, crate::convert::Wrapper(Value::FALSE)).object(),
            _ => self.new_object_with(parent),
        }
    }

    #[inline(always)]
    pub fn proto(&self, proto: Proto) -> Object {
        self.protos[proto as usize]
    }

    /// The global object.
    #[inline(always)]
    pub fn global(&self) -> Object {
        self.global
    }

    /// The shape that property accesses on `value` go by. `undefined` and `null` have none.
    #[inline(always)]
    pub fn shape_of(&self, value: Value) -> Option<Gc<Shape>> {
        match value.as_cell() {
            Some(cell) => Some(cell.shape()),
            None if value.is_number() => Some(self.shapes.number),
            None => value.as_boolean().map(|_| self.shapes.boolean),
        }
    }

    /// Whether `shape` is that of a string, symbol, BigInt, number or boolean.
    pub fn is_primitive_shape(&self, shape: Gc<Shape>) -> bool {
        let shapes = &self.shapes;
        [shapes.string, shapes.symbol, shapes.bigint, shapes.number, shapes.boolean].contains(&shape)
    }

    /// The shape of `[]`.
    #[inline(always)]
    pub fn array_shape(&self) -> Gc<Shape> {
        self.shapes.array
    }

    /// The interned string for a piece of bytecode's text.
    pub fn text_atom(&mut self, text: &Text) -> crate::Str {
        self.atom_from_units(text.into())
    }

    pub(crate) fn break_protector(&mut self, select: fn(&mut Protectors) -> &mut Protector) {
        let protector = select(&mut self.protectors);
        if std::mem::take(&mut protector.holds) {
            protector.cell.invalidate(self);
        }
    }

    /// Call once array iterators are defined. Until a program changes them, iteration may then count through an array.
    pub fn trust_array_iteration(&mut self) {
        let iterator = self.proto(Proto::ArrayIterator);
        let chain = std::iter::successors(Some(iterator), |object| object.shape().prototype);
        let closing = chain.map(|object| (object, self.names.return_));
        let relied_on: Vec<_> = [(self.proto(Proto::Array), self.symbols.iterator), (iterator, self.names.next)]
            .into_iter()
            .chain(closing)
            .collect();
        for (object, key) in relied_on {
            object.make_dictionary(self).cell_for(self, key).add_dependent(Dependent::ArrayIteration);
        }
        self.plain_array_shape = self.shapes.array.id();
    }

    pub(crate) fn distrust_array_iteration(&mut self) {
        self.plain_array_shape = crate::cache::NO_SHAPE;
        self.break_protector(|protectors| &mut protectors.iteration_is_plain);
    }

    /// What to depend on for taking every array of the shape of `[]` as plain, if that is so.
    pub fn watch_array_iteration(&self) -> Option<Watch> {
        self.protectors.iteration_is_plain.watch().filter(|_| self.plain_array_shape != crate::cache::NO_SHAPE)
    }

    /// Whether `value` is an array for which iterating is the same as reading its indices in turn, which runs no code.
    #[inline(always)]
    pub fn is_plain_array(&self, value: Value) -> bool {
        value.satisfies(gearbox_bytecode::Predicate::PlainArray, self.plain_array_shape)
    }
}
