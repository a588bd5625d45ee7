//! Properties and property descriptors.

use bitflags::bitflags;

use crate::heap::{CellKind, Gc, Header};
use crate::{Value, Vm, trace_fields};

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Attributes: u8 {
        const WRITABLE = 1;
        const ENUMERABLE = 2;
        const CONFIGURABLE = 4;
        /// The stored value is an [`Accessor`].
        const ACCESSOR = 8;
        /// What an assignment creates.
        const ALL = 7;
        /// What a builtin method has.
        const HIDDEN = 5;
    }
}

/// A getter and a setter, each a function or `undefined`. Never changed once made.
#[repr(C)]
pub struct Accessor {
    header: Header,
    pub getter: Value,
    pub setter: Value,
}

trace_fields!(Accessor { getter, setter });

/// A property as it is stored.
#[derive(Clone, Copy, PartialEq)]
pub struct Property {
    pub(crate) stored: Value,
    pub attributes: Attributes,
}

trace_fields!(Property { stored });

impl Property {
    #[inline(always)]
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Property {
        Property { stored: value.into(), attributes }
    }

    pub fn accessor(vm: &mut Vm, getter: Value, setter: Value, attributes: Attributes) -> Property {
        let pair = vm.allocate(Accessor { header: Header::internal(CellKind::Accessor, 0), getter, setter });
        Property { stored: pair.into(), attributes: (attributes - Attributes::WRITABLE) | Attributes::ACCESSOR }
    }

    /// The value of a data property.
    #[inline(always)]
    pub fn value(self) -> Option<Value> {
        (!self.attributes.contains(Attributes::ACCESSOR)).then_some(self.stored)
    }

    /// The functions of an accessor property.
    #[inline(always)]
    pub fn accessors(self) -> Option<Gc<Accessor>> {
        self.attributes.contains(Attributes::ACCESSOR).then(|| Gc::at(self.stored.bits() as usize))
    }

    pub fn is_writable(self) -> bool {
        self.attributes.contains(Attributes::WRITABLE)
    }

    pub fn is_enumerable(self) -> bool {
        self.attributes.contains(Attributes::ENUMERABLE)
    }

    pub fn is_configurable(self) -> bool {
        self.attributes.contains(Attributes::CONFIGURABLE)
    }

    /// The value as a program reads it, which may call the getter.
    #[inline(always)]
    pub fn read(self, vm: &mut Vm, receiver: Value) -> crate::JsResult {
        match self.accessors() {
            None => Ok(self.stored),
            Some(pair) => pair.getter.defined().map_or(Ok(Value::UNDEFINED), |getter| vm.call(getter, receiver, &[])),
        }
    }
}

impl Value {
    /// The pair in the cell of an accessor property.
    pub fn as_accessor(self) -> Option<Gc<Accessor>> {
        self.cell_of_kind(CellKind::Accessor)
    }
}

/// The fields to change in a property.
#[derive(Clone, Copy, Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub get: Option<Value>,
    pub set: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl From<Property> for Descriptor {
    fn from(property: Property) -> Descriptor {
        Descriptor {
            value: property.value(),
            get: property.accessors().map(|pair| pair.getter),
            set: property.accessors().map(|pair| pair.setter),
            writable: property.value().map(|_| property.is_writable()),
            enumerable: Some(property.is_enumerable()),
            configurable: Some(property.is_configurable()),
        }
    }
}

impl Descriptor {
    /// A complete data descriptor.
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Descriptor {
        Property::data(value, attributes).into()
    }

    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// What the property `current` becomes, or `None` if the language forbids the change.
    pub fn apply(&self, vm: &mut Vm, current: Option<Property>, extensible: bool) -> Option<Property> {
        let allowed = current.map_or(extensible, |current| current.is_configurable() || self.keeps_locked(vm, current));
        if !allowed {
            return None;
        }
        let old = current.map(Descriptor::from).unwrap_or_default();
        let mut attributes = Attributes::empty();
        attributes.set(Attributes::WRITABLE, self.writable.or(old.writable) == Some(true));
        attributes.set(Attributes::ENUMERABLE, self.enumerable.or(old.enumerable) == Some(true));
        attributes.set(Attributes::CONFIGURABLE, self.configurable.or(old.configurable) == Some(true));
        Some(if self.is_accessor() || (old.is_accessor() && !self.is_data()) {
            let (getter, setter) = (self.get.or(old.get), self.set.or(old.set));
            Property::accessor(vm, getter.unwrap_or_default(), setter.unwrap_or_default(), attributes)
        } else {
            Property::data(self.value.or(old.value).unwrap_or_default(), attributes)
        })
    }

    /// Whether this changes only what a non-configurable property lets it.
    fn keeps_locked(&self, vm: &mut Vm, current: Property) -> bool {
        if self.configurable == Some(true) || self.enumerable.is_some_and(|wanted| wanted != current.is_enumerable()) {
            return false;
        }
        let mut keeps = |wanted: Option<Value>, old| wanted.is_none_or(|wanted| vm.same_value(wanted, old));
        match current.accessors() {
            Some(pair) => !self.is_data() && keeps(self.get, pair.getter) && keeps(self.set, pair.setter),
            None if self.is_accessor() => false,
            None => current.is_writable() || (self.writable != Some(true) && keeps(self.value, current.stored)),
        }
    }
}
