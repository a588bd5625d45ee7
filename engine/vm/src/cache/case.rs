//! The cases of a property cache, and what running one does.

use super::NO_SHAPE;
use crate::{Gc, JsResult, Key, Location, Object, PropertyCell, Shape, Trace, Tracer, Value, Vm};

/// What to do once the shape has matched.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, enum_map::Enum)]
#[repr(u8)]
pub enum Action {
    /// Load or store at `offset` in the object.
    #[default]
    Inline,
    /// Load or store at `offset` in the object's slot buffer.
    Outline,
    /// Load or store the value of the cell `target`.
    Cell,
    /// Load `undefined`.
    Missing,
    /// Call the getter or setter in the cell `target`.
    Accessor,
    /// Store at `offset` in the object, and move it to the shape `target`.
    AddInline,
    AddOutline,
    /// The same, after giving the object a larger slot buffer.
    AddGrowing,
}

/// Whether an [`Action::Inline`] load reads a length, which optimizers know more about than about other fields.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[repr(u8)]
pub enum Length {
    #[default]
    None,
    Array,
    String,
    TypedArray,
}

/// How to access one key on one shape. Cells are given by their ids.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
#[repr(C)]
pub struct Case {
    pub shape: u32,
    pub offset: u16,
    pub action: Action,
    pub length: Length,
    pub key: u32,
    pub target: u32,
}

impl Trace for Case {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        [self.shape, self.key, self.target].into_iter().for_each(|id| tracer.mark_id(id));
    }
}

impl Case {
    pub fn shape(&self, vm: &Vm) -> Gc<Shape> {
        vm.cell_at(self.shape)
    }

    pub fn key(&self, vm: &Vm) -> Key {
        Key::from_name(vm.cell_at::<()>(self.key).into())
    }

    /// For `Cell` and `Accessor`.
    #[inline(always)]
    pub fn cell(&self, vm: &Vm) -> Gc<PropertyCell> {
        vm.cell_at(self.target)
    }

    /// For the actions that add a property.
    #[inline(always)]
    pub fn new_shape(&self, vm: &Vm) -> Gc<Shape> {
        vm.cell_at(self.target)
    }

    /// The loaded value, unless a getter must be called.
    #[inline(always)]
    pub(crate) fn load_data(&self, vm: &Vm, receiver: Value) -> Option<Value> {
        let object = || Object::at(receiver.bits() as usize);
        if self.action == Action::Inline {
            Some(object().load(Location::Inline(self.offset)))
        } else if self.action == Action::Cell {
            Some(self.cell(vm).value())
        } else if self.action == Action::Outline {
            Some(object().load(Location::Outline(self.offset)))
        } else {
            (self.action == Action::Missing).then_some(Value::UNDEFINED)
        }
    }

    #[inline(always)]
    pub(super) fn load(self, vm: &mut Vm, receiver: Value) -> JsResult {
        self.load_data(vm, receiver).map_or_else(|| self.call_accessor(vm, receiver, None), Ok)
    }

    /// Stores, unless that needs an allocation or a call.
    #[inline(always)]
    pub(crate) fn store_data(&self, vm: &mut Vm, object: Object, value: Value) -> bool {
        if self.action == Action::Inline {
            object.store(vm, Location::Inline(self.offset), value);
            return true;
        }
        match self.action {
            Action::AddInline => object.store(vm, Location::Inline(self.offset), value),
            Action::Outline | Action::AddOutline => object.store(vm, Location::Outline(self.offset), value),
            Action::Cell => self.cell(vm).write(vm, value),
            _ => return false,
        }
        if matches!(self.action, Action::AddInline | Action::AddOutline) {
            object.set_shape(vm, self.new_shape(vm));
        }
        true
    }

    #[inline(always)]
    pub(super) fn store(self, vm: &mut Vm, object: Object, value: Value) -> JsResult<()> {
        match self.action {
            Action::AddGrowing => object.append_slot(vm, self.new_shape(vm), value),
            Action::Accessor => drop(self.call_accessor(vm, object.into(), Some(value))?),
            _ => drop(self.store_data(vm, object, value)),
        }
        Ok(())
    }

    fn call_accessor(self, vm: &mut Vm, receiver: Value, stored: Option<Value>) -> JsResult {
        let pair = self.cell(vm).value().as_accessor().expect("the cell is an accessor's");
        vm.call(if stored.is_some() { pair.setter } else { pair.getter }, receiver, stored.as_slice())
    }
}

/// A cache that has been cleared this often gives up.
const MAX_CLEARS: u8 = 8;
/// How many cases that could not be kept count as much as being cleared.
const CLEAR_WEIGHT: u8 = 4;

/// The inline cache of one access.
#[derive(Default)]
#[repr(C)]
pub struct PropertyCache {
    /// Unused cases come last, and have no shape.
    pub cases: [Case; 4],
    /// It has met more shapes or keys than it has cases, and uses the global cache for the others.
    pub is_megamorphic: bool,
    /// It has met an access that no case can describe.
    pub is_incomplete: bool,
    pub executed: bool,
    setbacks: u8,
}

impl Trace for PropertyCache {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        self.used().trace(tracer);
    }
}

impl PropertyCache {
    pub fn used(&self) -> &[Case] {
        &self.cases[..self.cases.iter().take_while(|case| case.shape != NO_SHAPE).count()]
    }

    /// For a named access, whose cases all have one key.
    #[inline(always)]
    pub(crate) fn find(&self, shape: u32) -> Option<&Case> {
        self.cases.iter().find(|case| case.shape == shape)
    }

    pub(super) fn add(&mut self, case: Case) {
        match self.cases.iter_mut().find(|case| case.shape == NO_SHAPE) {
            Some(unused) => *unused = case,
            None => self.is_megamorphic = true,
        }
    }

    pub(crate) fn clear(&mut self) {
        if self.cases[0].shape != NO_SHAPE {
            // A megamorphic named access still finds its key in the first case.
            self.cases = [Case { key: self.cases[0].key, ..Case::default() }; _];
            self.set_back(CLEAR_WEIGHT);
        }
    }

    /// Notes a case that was resolved in vain. A site that keeps doing so is better off without cases.
    pub(super) fn set_back(&mut self, weight: u8) {
        self.setbacks = self.setbacks.saturating_add(weight);
        self.is_megamorphic |= self.setbacks >= MAX_CLEARS * CLEAR_WEIGHT;
    }
}
