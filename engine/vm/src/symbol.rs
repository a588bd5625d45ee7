//! Symbols, which also serve as private names.

use crate::heap::{CellFlags, CellKind, Gc, Header};
use crate::object::ElementKind;
use crate::{Str, Vm};

#[repr(C)]
pub struct JsSymbol {
    header: Header,
    pub description: Option<Str>,
    /// Made by `Symbol.for`.
    pub is_registered: bool,
}

/// A pointer to a symbol.
pub type Symbol = Gc<JsSymbol>;

impl JsSymbol {
    /// Private names are never inherited, listed or shown to a proxy.
    pub fn is_private(&self) -> bool {
        self.header.flags.contains(CellFlags::PRIVATE)
    }
}

impl Vm {
    pub fn new_symbol(&mut self, description: Option<Str>) -> Symbol {
        let header = Header::new(CellKind::Symbol, self.shapes.symbol.id(), ElementKind::None, CellFlags::empty());
        self.allocate(JsSymbol { header, description, is_registered: false })
    }

    /// A new private name. The description includes the `#`.
    pub fn new_private_name(&mut self, description: Str) -> Symbol {
        let mut symbol = self.new_symbol(Some(description));
        symbol.header.flags = CellFlags::PRIVATE;
        symbol
    }
}
