//! Property keys.

use crate::heap::{CellFlags, Trace, Tracer};
use crate::{Str, Symbol, Value, Vm};

/// An array index, an interned string that does not spell one, or a symbol. Equal keys have equal bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Key(Value);

impl Key {
    /// The largest array index.
    pub const MAX_INDEX: u32 = u32::MAX - 1;

    /// The key of an index up to [`Key::MAX_INDEX`].
    #[inline(always)]
    pub const fn index(index: u32) -> Key {
        Key(Value::int(index as i32))
    }

    /// For a symbol, or an atom that is no array index.
    #[inline(always)]
    pub(crate) const fn from_name(name: Value) -> Key {
        Key(name)
    }

    #[inline(always)]
    pub(crate) fn from_atom(atom: Str) -> Key {
        if atom.header().flags.contains(CellFlags::INDEX) { Key::index(atom.spelled_index()) } else { Key(atom.into()) }
    }

    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_int().map(|index| index as u32)
    }

    /// The string, unless this is an index or a symbol.
    #[inline]
    pub fn as_string(self) -> Option<Str> {
        self.0.as_string()
    }

    #[inline]
    pub fn as_symbol(self) -> Option<Symbol> {
        self.0.as_symbol()
    }

    #[inline]
    pub fn is_private(self) -> bool {
        self.0.as_cell().is_some_and(|cell| cell.flags.contains(CellFlags::PRIVATE))
    }

    /// The id of a string's or symbol's cell.
    #[inline(always)]
    pub fn id(self) -> u32 {
        self.0.bits() as u32
    }

    /// The key as programs see it: a string or a symbol.
    #[inline]
    pub fn to_value(self, vm: &mut Vm) -> Value {
        self.as_index().map_or(self.0, |index| vm.number_to_string(f64::from(index)).into())
    }
}

impl From<Symbol> for Key {
    fn from(symbol: Symbol) -> Key {
        Key(symbol.into())
    }
}

impl Trace for Key {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
    }
}

/// As in error messages.
impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let description = self.as_symbol().and_then(|symbol| symbol.description).map(|text| text.to_rust_string());
        match (self.as_index(), self.as_string()) {
            (Some(index), _) => write!(f, "{index}"),
            (_, Some(name)) => f.write_str(&name.to_rust_string()),
            _ if self.is_private() => f.write_str(&description.unwrap_or_default()),
            _ => write!(f, "Symbol({})", description.unwrap_or_default()),
        }
    }
}

/// Anything that names a property without running JavaScript. On hot paths prefer `vm.names` to a `&str`.
pub trait IntoKey {
    fn into_key(self, vm: &mut Vm) -> Key;
}

macro_rules! into_key {
    ($($type:ty => |$item:ident, $vm:pat_param| $key:expr;)*) => {$(
        impl IntoKey for $type {
            #[inline(always)]
            fn into_key(self, $vm: &mut Vm) -> Key {
                let $item = self;
                $key
            }
        }
    )*};
}

into_key! {
    Key => |key, _| key;
    Symbol => |symbol, _| symbol.into();
    Str => |string, vm| Key::from_atom(vm.intern(string));
    &str => |text, vm| Key::from_atom(vm.atom(text));
    u32 => |index, vm| u64::from(index).into_key(vm);
    usize => |index, vm| (index as u64).into_key(vm);
    u64 => |index, vm| if index <= u64::from(Key::MAX_INDEX) {
        Key::index(index as u32)
    } else {
        vm.number_to_string(index as f64).into_key(vm)
    };
}
