//! JavaScript values as Rust holds them.

use std::rc::Rc;

use gearbox_vm::{JsResult, Root, Unpacked, Vm, trace_fields};

use super::Error;

/// A JavaScript value that may be kept for any length of time. `==` is `===`, except that BigInts and strings in
/// handles are compared by identity.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// `undefined`
    #[default]
    Undefined,
    /// `null`
    Null,
    /// `true` or `false`
    Boolean(bool),
    /// A number.
    Number(f64),
    /// A copy of a string.
    String(String),
    /// An object, a function, a symbol, a BigInt, or a string with a lone surrogate.
    Handle(Handle),
}

/// Keeps a value alive until it is dropped. Any runtime but its own refuses it with a `TypeError`.
#[derive(Clone)]
pub struct Handle {
    root: Root,
    engine: Identity,
}

/// Tells engines apart. An engine's own address would not do, because a later one may get the same.
#[derive(Clone, Default)]
struct Identity(Rc<()>);

trace_fields!(Identity {});

impl PartialEq for Identity {
    fn eq(&self, other: &Identity) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl PartialEq for Handle {
    fn eq(&self, other: &Handle) -> bool {
        self.engine == other.engine && self.root.get() == other.root.get()
    }
}

/// Reads nothing from the heap, which may be gone.
impl std::fmt::Debug for Handle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}

impl Value {
    /// The number, or an error for any other type.
    pub fn number(&self) -> Result<f64, Error> {
        if let Value::Number(number) = *self { Ok(number) } else { Err(self.is_not("a number")) }
    }

    /// The boolean, or an error for any other type.
    pub fn boolean(&self) -> Result<bool, Error> {
        if let Value::Boolean(boolean) = *self { Ok(boolean) } else { Err(self.is_not("a boolean")) }
    }

    /// The string, or an error for any other type.
    pub fn text(&self) -> Result<&str, Error> {
        if let Value::String(text) = self { Ok(text) } else { Err(self.is_not("a well-formed string")) }
    }

    fn is_not(&self, wanted: &str) -> Error {
        format!("Expected {wanted}, not {self:?}").into()
    }

    pub(super) fn export(vm: &mut Vm, value: gearbox_vm::Value) -> Value {
        let copy = match value.unpack() {
            Unpacked::Undefined => Some(Value::Undefined),
            Unpacked::Null => Some(Value::Null),
            Unpacked::Boolean(boolean) => Some(boolean.into()),
            Unpacked::Number(number) => Some(number.into()),
            Unpacked::String(text) => {
                char::decode_utf16(text.units(vm).iter()).collect::<Result<_, _>>().ok().map(Value::String)
            }
            Unpacked::Symbol(_) | Unpacked::BigInt(_) | Unpacked::Object(_) => None,
        };
        copy.unwrap_or_else(|| Value::Handle(Handle { root: vm.root(value), engine: vm.state::<Identity>().clone() }))
    }

    pub(super) fn import(&self, vm: &mut Vm) -> JsResult {
        Ok(match self {
            Value::Undefined => gearbox_vm::Value::UNDEFINED,
            Value::Null => gearbox_vm::Value::NULL,
            Value::Boolean(boolean) => (*boolean).into(),
            // The bits of some NaNs would read as pointers.
            Value::Number(number) if number.is_nan() => gearbox_vm::Value::NAN,
            Value::Number(number) => (*number).into(),
            Value::String(text) if text.len() > gearbox_vm::MAX_STRING_LENGTH => return Err(vm.string_too_long()),
            Value::String(text) => vm.string(text).into(),
            Value::Handle(handle) if handle.engine == *vm.state() => handle.root.get(),
            Value::Handle(_) => return Err(vm.type_error("The value belongs to another runtime")),
        })
    }
}

macro_rules! values_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Value {
                Value::$variant(value.into())
            }
        }
    )*};
}

values_from!(bool => Boolean, i32 => Number, u32 => Number, f64 => Number, &str => String, String => String);
