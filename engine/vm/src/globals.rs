//! Global variables: top-level `let`, `const` and `class`, and behind them the global object's properties.

use crate::cache::CacheId;
use crate::object::Dependent;
use crate::{Attributes, Code, Gc, JsResult, Key, Property, PropertyCell, Throw, Value, Vm};

impl Vm {
    pub fn has_global_lexical(&self, name: Key) -> bool {
        self.global_lexicals.own_named(name).is_some()
    }

    /// Declares a top-level `let`, `const` or `class`, not yet initialized.
    pub fn declare_global_lexical(&mut self, name: Key, is_const: bool) {
        let attributes = if is_const { Attributes::empty() } else { Attributes::WRITABLE };
        self.global_lexicals.put(self, name, Property::data(Value::HOLE, attributes));
        if self.global.own_named(name).is_some() {
            self.global.shape().cell_for(self, name).invalidate(self);
        }
    }

    /// Gives a declared top-level binding its first value.
    pub fn initialize_global_lexical(&mut self, name: Key, value: Value) {
        let attributes = self.global_lexicals.own_named(name).expect("the binding was declared").attributes;
        self.global_lexicals.put(self, name, Property::data(value, attributes));
    }

    /// The ReferenceError for a binding in its temporal dead zone.
    #[cold]
    pub fn uninitialized(&mut self, name: Key) -> Throw {
        if name.to_string() == "this" {
            return self
                .reference_error("Must call super constructor in derived class before accessing 'this' or returning");
        }
        self.reference_error(format!("Cannot access '{name}' before initialization"))
    }

    /// Reads a global variable.
    pub fn get_global(&mut self, name: Key, in_typeof: bool) -> JsResult {
        if let Some(binding) = self.global_lexicals.own_named(name) {
            return binding.stored.present().ok_or_else(|| self.uninitialized(name));
        }
        if !self.global.has_property(self, name)? {
            let value = (self.undeclared_global)(self, name, in_typeof)?.or(in_typeof.then_some(Value::UNDEFINED));
            return value.ok_or_else(|| self.reference_error(format!("{name} is not defined")));
        }
        self.global.get_with_receiver(self, name, self.global.into())
    }

    /// Assigns to a global variable.
    pub fn set_global(&mut self, name: Key, value: Value, strict: bool) -> JsResult<()> {
        match self.global_lexicals.own_named(name) {
            Some(binding) if binding.stored.is_hole() => Err(self.uninitialized(name)),
            Some(binding) if !binding.is_writable() => Err(self.type_error("Assignment to constant variable.")),
            Some(_) => self.set(self.global_lexicals.into(), name, value, strict),
            None if strict && !self.global.has_property(self, name)? => {
                Err(self.reference_error(format!("{name} is not defined")))
            }
            None => self.set(self.global.into(), name, value, strict),
        }
    }

    /// The cell of an initialized global that is plain data and has the `required` attributes.
    pub fn global_cell(&mut self, name: Key, required: Attributes) -> Option<Gc<PropertyCell>> {
        let holder = if self.has_global_lexical(name) { self.global_lexicals } else { self.global };
        holder.own_named(name).filter(|property| property.attributes.contains(required))?.value()?.present()?;
        Some(holder.shape().cell_for(self, name))
    }

    /// Lets a site use the global's cell directly. A store must not bypass the invalidation of a constant.
    pub(crate) fn cache_global(&mut self, mut code: Gc<Code>, site: usize, name: Key, is_store: bool) {
        let is_first = !std::mem::replace(&mut code.globals[site].executed, true);
        if is_store && is_first {
            return;
        }
        let required = if is_store { Attributes::WRITABLE } else { Attributes::empty() };
        if let Some(mut cell) = self.global_cell(name, required).filter(|cell| !(is_store && cell.is_constant())) {
            cell.add_dependent(Dependent::Cache(code.weak(), CacheId::Global(site as u32)));
            code.globals[site].cell = Some(cell);
            self.barrier(code);
        }
    }
}
