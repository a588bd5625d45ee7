//! Declares builtins, one line each.

use crate::{Attributes, IntoKey, Intrinsic, Key, Native, NativeFn, Object, Property, Proto, Value, Vm};

/// Adds properties to one object.
///
/// ```text
/// vm.define(prototype).method("at", 1, at).intrinsic("push", 1, push, Intrinsic::ArrayPush).getter("size", size);
/// ```
pub struct Definer<'a> {
    pub vm: &'a mut Vm,
    pub object: Object,
}

impl Vm {
    /// Starts adding builtins to `object`, whose properties the optimizers can then take as constants.
    pub fn define(&mut self, object: Object) -> Definer<'_> {
        object.make_dictionary(self);
        Definer { vm: self, object }
    }

    /// Makes the global constructor `name`, links it with its prototype, and starts adding its static members.
    pub fn define_constructor(&mut self, name: &str, length: u32, function: NativeFn, proto: Proto) -> Definer<'_> {
        let constructor = self.new_constructor(name, length, function, proto);
        self.global.put(self, name, Property::data(constructor, Attributes::HIDDEN));
        self.define(constructor.object())
    }

    /// A constructor that is linked with its prototype, but not global.
    pub fn new_constructor(&mut self, name: &str, length: u32, function: NativeFn, proto: Proto) -> Native {
        let (name, prototype) = (self.atom(name), self.proto(proto));
        let constructor = self.new_native(name, length, function, &[]);
        constructor.make_constructor();
        constructor.object().put(self, self.names.prototype, Property::data(prototype, Attributes::empty()));
        prototype.make_dictionary(self);
        prototype.put(self, self.names.constructor, Property::data(constructor, Attributes::HIDDEN));
        constructor
    }

    /// Makes a global object such as `Math`, and starts adding its members.
    pub fn define_namespace(&mut self, name: &str) -> Definer<'_> {
        let object = self.new_object();
        self.global.put(self, name, Property::data(object, Attributes::HIDDEN));
        self.define(object)
    }
}

impl Definer<'_> {
    fn function(&mut self, prefix: &str, key: Key, length: u32, function: NativeFn) -> Native {
        let description = key.as_symbol().and_then(|symbol| symbol.description);
        let name = match (key.as_string(), description) {
            (Some(name), _) if prefix.is_empty() => name,
            (_, Some(description)) => self.vm.string(&format!("{prefix}[{}]", description.to_rust_string())),
            _ => self.vm.string(&format!("{prefix}{key}")),
        };
        self.vm.new_native(name, length, function, &[])
    }

    pub fn property(&mut self, key: impl IntoKey, value: impl Into<Value>, attributes: Attributes) -> &mut Self {
        self.object.put(self.vm, key, Property::data(value, attributes));
        self
    }

    /// A writable, configurable property that is not enumerable.
    pub fn value(&mut self, key: impl IntoKey, value: impl Into<Value>) -> &mut Self {
        self.property(key, value, Attributes::HIDDEN)
    }

    /// A property that can never change.
    pub fn constant(&mut self, key: impl IntoKey, value: impl Into<Value>) -> &mut Self {
        self.property(key, value, Attributes::empty())
    }

    pub fn method(&mut self, key: impl IntoKey, length: u32, function: NativeFn) -> &mut Self {
        let key = key.into_key(self.vm);
        let native = self.function("", key, length, function);
        self.value(key, native)
    }

    /// A method that the optimizers know.
    pub fn intrinsic(&mut self, key: impl IntoKey, length: u32, function: NativeFn, intrinsic: Intrinsic) -> &mut Self {
        let key = key.into_key(self.vm);
        let native = self.function("", key, length, function);
        native.recognize_as(intrinsic);
        self.value(key, native)
    }

    /// Gives the property `existing` a second key.
    pub fn alias(&mut self, key: impl IntoKey, existing: impl IntoKey) -> &mut Self {
        let existing = existing.into_key(self.vm);
        self.value(key, self.object.peek(existing).expect("the property was defined before"))
    }

    pub fn getter(&mut self, key: impl IntoKey, getter: NativeFn) -> &mut Self {
        self.accessor(key, getter, None, None)
    }

    /// A configurable accessor property. `intrinsic` describes the getter.
    pub fn accessor(
        &mut self,
        key: impl IntoKey,
        getter: NativeFn,
        setter: Option<NativeFn>,
        intrinsic: Option<Intrinsic>,
    ) -> &mut Self {
        let key = key.into_key(self.vm);
        let mut getter = self.function("get ", key, 0, getter);
        getter.intrinsic = intrinsic;
        let setter = setter.map_or(Value::UNDEFINED, |setter| self.function("set ", key, 1, setter).into());
        let property = Property::accessor(self.vm, getter.into(), setter, Attributes::CONFIGURABLE);
        self.object.put(self.vm, key, property);
        self
    }

    /// Sets `Symbol.toStringTag`.
    pub fn tag(&mut self, tag: &str) -> &mut Self {
        let tag = self.vm.atom(tag);
        self.property(self.vm.symbols.to_string_tag, tag, Attributes::CONFIGURABLE)
    }

    /// Adds the `Symbol.species` getter of a constructor.
    pub fn species(&mut self) -> &mut Self {
        self.getter(self.vm.symbols.species, |_, args| Ok(args.this()))
    }
}
