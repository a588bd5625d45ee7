//! Shapes. Objects that gained the same properties in the same order share one, in a tree of transitions. An object
//! that is used as a table, or whose properties should be watched, has a shape of its own that holds a dictionary.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::dictionary::Dictionary;
use super::{Attributes, Class, JsObject, Object};
use crate::heap::{CellKind, Gc, Header, Trace, Tracer};
use crate::{Array, Key, PropertyCell, Value, Vm, Watch};

/// Up to this many properties, walking up the tree is as fast as a table.
const MAX_LINEAR_SEARCH: u32 = 8;

/// One property of a shared shape.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Field {
    pub key: Key,
    /// Properties are numbered in the order in which they were added.
    pub slot: u32,
    pub attributes: Attributes,
}

/// Where a slot is, as a byte offset.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Location {
    /// From the start of the object.
    Inline(u16),
    /// From the start of the object's slot buffer.
    Outline(u16),
}

/// An edge of the tree. Without a key, it leads to the shape that is not extensible.
type Edge = (Option<Key>, Attributes);

/// The tree holds its children weakly.
#[derive(Default)]
enum Transitions {
    #[default]
    None,
    One(Gc<Shape>),
    Many(Box<FxHashMap<Edge, Gc<Shape>>>),
}

#[repr(C)]
pub struct Shape {
    header: Header,
    pub prototype: Option<Object>,
    pub class: &'static Class,
    /// The number of slots in use.
    pub count: u32,
    pub inline_capacity: u8,
    pub extensible: bool,
    /// For a constructor's root: how many more objects to make before the capacity is cut to what they needed.
    pub(crate) slack_countdown: u8,
    /// Some object has gone from this shape to another.
    has_been_left: bool,
    attributes: Attributes,
    key: Option<Key>,
    pub parent: Option<Gc<Shape>>,
    pub(crate) dictionary: Option<Box<Dictionary>>,
    table: Option<Box<FxHashMap<Key, (u32, Attributes)>>>,
    transitions: Transitions,
    fields: Option<Rc<[Field]>>,
    enumerable_keys: Option<Array>,
    /// Invalidated when an object first leaves.
    stability: Option<Gc<PropertyCell>>,
    /// A bit for each slot that has been overwritten in some object of this shape. The last serves all further slots.
    overwritten: u32,
    /// The same for the slots that code has taken as constants, and the cell that this code depends on.
    assumed: u32,
    constancy: Option<Gc<PropertyCell>>,
}

impl Trace for Shape {
    fn trace(&self, tracer: &mut Tracer) {
        self.prototype.trace(tracer);
        self.key.trace(tracer);
        self.parent.trace(tracer);
        self.dictionary.trace(tracer);
        self.enumerable_keys.trace(tracer);
        self.stability.trace(tracer);
        self.constancy.trace(tracer);
    }
}

impl Shape {
    /// The in-object slots of `{}`.
    pub const DEFAULT_CAPACITY: u8 = 4;
    /// The most in-object slots.
    pub const MAX_CAPACITY: u8 = 128;
    /// An object with more properties becomes a dictionary.
    pub(crate) const MAX_FIELDS: u32 = 512;
    /// A shape with more children sends objects with yet another key to a dictionary.
    pub(crate) const MAX_TRANSITIONS: usize = 512;

    pub(crate) fn root(prototype: Option<Object>, class: &'static Class, inline_capacity: u8) -> Shape {
        Shape {
            header: Header::internal(CellKind::Shape, 0),
            prototype,
            class,
            count: 0,
            inline_capacity,
            extensible: true,
            slack_countdown: 0,
            has_been_left: false,
            attributes: Attributes::empty(),
            key: None,
            parent: None,
            dictionary: None,
            table: None,
            transitions: Transitions::None,
            fields: None,
            enumerable_keys: None,
            stability: None,
            overwritten: 0,
            assumed: 0,
            constancy: None,
        }
    }

    #[inline(always)]
    pub fn is_dictionary(&self) -> bool {
        self.dictionary.is_some()
    }

    /// The bytes that an ordinary object of this shape takes.
    pub fn object_bytes(&self) -> usize {
        size_of::<JsObject>() + usize::from(self.inline_capacity) * 8
    }

    #[inline(always)]
    pub fn location(&self, slot: u32) -> Location {
        match slot.checked_sub(self.inline_capacity.into()) {
            None => Location::Inline((size_of::<JsObject>() as u32 + slot * 8) as u16),
            Some(outline) => Location::Outline((8 + outline * 8) as u16),
        }
    }

    /// The capacity of the slot buffer that an object needs before it can take `slot`, if its own is then full.
    #[inline(always)]
    pub fn grown_capacity(&self, slot: u32) -> Option<usize> {
        let outline = slot.checked_sub(self.inline_capacity.into())? as usize;
        (outline != 1 && (outline + 1).is_power_of_two()).then_some((outline * 2 + 1).max(3))
    }

    pub(crate) fn transition_count(&self) -> usize {
        match &self.transitions {
            Transitions::None => 0,
            Transitions::One(_) => 1,
            Transitions::Many(children) => children.len(),
        }
    }

    fn edge(&self) -> Edge {
        (self.key, self.attributes)
    }

    #[inline]
    pub(crate) fn find_transition(&self, key: Option<Key>, attributes: Attributes) -> Option<Gc<Shape>> {
        match &self.transitions {
            Transitions::None => None,
            Transitions::One(child) => (child.edge() == (key, attributes)).then_some(*child),
            Transitions::Many(children) => children.get(&(key, attributes)).copied(),
        }
    }

    /// The shapes that this one has been seen to lead to.
    pub fn children(&self) -> Vec<Gc<Shape>> {
        match &self.transitions {
            Transitions::None => Vec::new(),
            Transitions::One(child) => vec![*child],
            Transitions::Many(children) => children.values().copied().collect(),
        }
    }

    /// The property that this shape added to its parent.
    #[inline(always)]
    pub fn last_field(&self) -> Option<Field> {
        self.key.map(|key| Field { key, slot: self.count - 1, attributes: self.attributes })
    }
}

fn slot_bit(slot: u32) -> u32 {
    1 << slot.min(u32::BITS - 1)
}

impl Gc<Shape> {
    fn fields_backwards(self) -> impl Iterator<Item = Field> {
        std::iter::successors(Some(self), |shape| shape.parent).filter_map(|shape| shape.last_field())
    }

    /// The properties of a shared shape, oldest first. Their keys live as long as the shape.
    pub fn fields(mut self) -> Rc<[Field]> {
        let shape = self;
        let collect = || shape.fields_backwards().collect::<Vec<_>>().into_iter().rev().collect();
        self.fields.get_or_insert_with(collect).clone()
    }

    /// Looks a property up in a shared shape.
    #[inline(always)]
    pub fn find(mut self, key: Key) -> Option<Field> {
        if self.count <= MAX_LINEAR_SEARCH {
            while self.key != Some(key) {
                self = self.parent?;
            }
            return self.last_field();
        }
        self.find_in_table(key)
    }

    #[inline]
    fn find_in_table(mut self, key: Key) -> Option<Field> {
        let shape = self;
        let build = || Box::new(shape.fields_backwards().map(|f| (f.key, (f.slot, f.attributes))).collect());
        self.table.get_or_insert_with(build).get(&key).map(|&(slot, attributes)| Field { key, slot, attributes })
    }

    /// The enumerable string keys of a shared shape, in an array that must not be changed.
    pub fn enumerable_keys(mut self, vm: &mut Vm) -> Array {
        self.enumerable_keys.unwrap_or_else(|| {
            let fields = self.fields();
            let enumerable = fields.iter().filter(|field| field.attributes.contains(Attributes::ENUMERABLE));
            let keys: Vec<_> = enumerable.filter_map(|field| field.key.as_string()).map(Into::into).collect();
            let keys = vm.new_array(&keys);
            self.enumerable_keys = Some(keys);
            vm.barrier(self);
            keys
        })
    }

    /// Whether `keys` came from this shape's [`enumerable_keys`](Gc::enumerable_keys).
    #[inline(always)]
    pub fn has_listed(self, keys: Value) -> bool {
        self.enumerable_keys.map(Value::from) == Some(keys)
    }

    /// Whether every object that has had this shape still has it.
    pub fn is_stable(self) -> bool {
        !self.has_been_left
    }

    /// What to depend on for assuming that a stable shape stays so. Nothing ever leaves a dictionary's shape.
    pub fn watch_stability(mut self, vm: &mut Vm) -> Option<Watch> {
        if self.stability.is_none() && !self.is_dictionary() {
            self.stability = Some(vm.new_property_cell(Value::TRUE));
            vm.barrier(self);
        }
        self.stability.map(|cell| cell.watch())
    }

    /// Must be called before an object, or any cached transition, can take an object away from this shape.
    #[inline]
    pub(crate) fn note_leaving(mut self, vm: &mut Vm) {
        self.has_been_left = true;
        self.stability.take().into_iter().for_each(|cell| cell.invalidate(vm));
    }

    /// What to depend on for assuming that no object of this shape has a slot overwritten, if none has so far.
    pub fn watch_slot(mut self, vm: &mut Vm, slot: u32) -> Option<Watch> {
        (self.overwritten & slot_bit(slot) == 0 && self.class == Class::plain()).then_some(())?;
        if self.constancy.is_none() {
            self.constancy = Some(vm.new_property_cell(Value::TRUE));
            vm.barrier(self);
        }
        self.assumed |= slot_bit(slot);
        self.constancy.map(|cell| cell.watch())
    }

    /// Must be called before a slot is overwritten, or a store to it is cached.
    #[inline]
    pub(crate) fn note_overwriting(mut self, vm: &mut Vm, slot: u32) {
        self.overwritten |= slot_bit(slot);
        if self.assumed & slot_bit(slot) != 0 {
            self.assumed = 0;
            self.constancy.take().into_iter().for_each(|cell| cell.invalidate(vm));
        }
    }

    /// Cuts the in-object capacity of a constructor's shapes down to the most that any of them uses.
    /// No slot moves: older objects are just larger than they need be.
    pub fn finish_slack_tracking(mut self) {
        if std::mem::take(&mut self.slack_countdown) == 0 {
            return;
        }
        let mut tree = vec![self];
        let mut next = 0;
        while let Some(shape) = tree.get(next) {
            tree.extend(shape.children());
            next += 1;
        }
        let needed = tree.iter().map(|shape| shape.count).max().unwrap_or(0).min(self.inline_capacity.into());
        tree.into_iter().for_each(|mut shape| shape.inline_capacity = needed as u8);
    }

    pub(crate) fn leave_transition_tree(self, tracer: &Tracer) {
        let Some(mut parent) = self.parent.filter(|&parent| tracer.is_alive(parent)) else { return };
        match &mut parent.transitions {
            Transitions::Many(children) => drop(children.remove(&self.edge())),
            only => *only = Transitions::None,
        }
    }
}

impl Vm {
    /// The shape without properties for objects of this prototype, class and capacity.
    pub fn root_shape(&mut self, prototype: Option<Object>, class: &'static Class, inline_capacity: u8) -> Gc<Shape> {
        let mut keeper = prototype.map_or(self.shapes.null_prototype, |prototype| prototype.make_prototype(self));
        let is_wanted = |root: &&Gc<Shape>| root.inline_capacity == inline_capacity && root.class == class;
        if let Some(&root) = keeper.dictionary().roots.iter().find(is_wanted) {
            return root;
        }
        let root = self.allocate(Shape::root(prototype, class, inline_capacity));
        keeper.dictionary().roots.push(root);
        self.barrier(keeper);
        root
    }

    /// The child of a shared shape with one more property or, without a key, the one that is not extensible.
    pub(crate) fn add_transition(
        &mut self,
        mut parent: Gc<Shape>,
        key: Option<Key>,
        attributes: Attributes,
    ) -> Gc<Shape> {
        if let Some(child) = parent.find_transition(key, attributes) {
            return child;
        }
        parent.note_leaving(self);
        self.is_instanceof_standard &= key != Some(self.symbols.has_instance);
        let mut child = self.allocate(Shape {
            count: parent.count + u32::from(key.is_some()),
            extensible: parent.extensible && key.is_some(),
            attributes,
            key,
            parent: Some(parent),
            ..Shape::root(parent.prototype, parent.class, parent.inline_capacity)
        });
        // The parent is usually just a step on the way, so handing its table down keeps building an object linear.
        child.table = parent.table.take();
        if let Some((table, key)) = child.table.as_mut().zip(key) {
            table.insert(key, (parent.count, attributes));
        }
        match &mut parent.transitions {
            Transitions::None => parent.transitions = Transitions::One(child),
            &mut Transitions::One(first) => {
                let both = [first, child].map(|shape| (shape.edge(), shape));
                parent.transitions = Transitions::Many(Box::new(both.into_iter().collect()));
            }
            Transitions::Many(children) => drop(children.insert(child.edge(), child)),
        }
        if self.is_inspected() {
            self.note_shape(child);
        }
        child
    }
}
