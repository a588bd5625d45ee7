//! Named accesses: translates the [`Case`] for each shape that the receiver is known or expected to have.

use gearbox_bytecode::{Predicate, PropertySite, Reg};
use gearbox_vm::cache::{Access, Action, Case, Length, PropertyCache};
use gearbox_vm::tiering::Reason;
use gearbox_vm::{ElementKind, FrameFlags, Gc, Key, Shape, Value};
use gearbox_x64::{Helper, Stub};
use smallvec::SmallVec;

use super::calls::Invocation;
use super::facts::Shapes;
use super::generic::address;
use super::virtuals::{Form, Values};
use super::{Builder, Reached};
use crate::{Condition, Field, NodeId, Op, Repr, Type};

/// One access to a property whose key is known.
#[derive(Clone, Copy)]
pub(super) struct Named {
    pub receiver: NodeId,
    pub key: Key,
    pub stored: Option<NodeId>,
    pub access: Access,
}

/// Shapes on which the access does the same.
struct Group {
    case: Case,
    shapes: Shapes,
    /// Stands in for the shapes of a primitive.
    predicate: Option<Predicate>,
}

/// Where an object's own slots start.
const FIRST_SLOT: usize = size_of::<gearbox_vm::JsObject>();

impl Builder<'_> {
    pub(super) fn new_object(&mut self, shape: Gc<Shape>, values: Values) -> NodeId {
        self.roots.push(shape.into());
        self.new_virtual(Form::Object(shape), values)
    }

    pub(super) fn named(
        &mut self,
        object: Reg,
        key: Key,
        value: Option<Reg>,
        access: Access,
        site: PropertySite,
    ) -> Reached<NodeId> {
        let (code, receiver, stored) = (self.frame.code, self.get(object), value.map(|value| self.get(value)));
        let cache = &code.properties[site.index()];
        let stub = [Stub::LoadProperty, Stub::StoreProperty, Stub::DefineProperty][access as usize];
        let inputs: Values = [receiver].into_iter().chain(stored).collect();
        self.access_named(Named { receiver, key, stored, access }, Some(cache), &|builder| {
            builder.generic(stub, address(cache), &inputs)
        })
    }

    pub(super) fn access_named(
        &mut self,
        named: Named,
        cache: Option<&PropertyCache>,
        generic: &dyn Fn(&mut Self) -> Reached<NodeId>,
    ) -> Reached<NodeId> {
        if let Some(result) = self.access_virtual(named) {
            return result;
        }
        let receiver = self.real(named.receiver);
        let (named, known) = (Named { receiver, ..named }, self.receiver_shapes(receiver));
        self.require_feedback(known.is_some() || cache.is_some_and(|cache| cache.executed))?;
        let usable = cache.filter(|cache| !cache.is_megamorphic).map_or(&[][..], PropertyCache::used);
        let cached = usable.iter().filter(|case| case.key == named.key.id()).map(|case| case.shape(self.vm));
        let mut shapes: Shapes =
            cached.filter(|shape| known.as_ref().is_none_or(|known| known.contains(shape))).collect();
        let mut is_complete = known.is_some() || cache.is_some_and(|cache| !cache.is_incomplete);
        if let Some(known) = known.filter(|_| shapes.is_empty() || self.exits() > 0) {
            shapes = known;
        }
        let groups = self.group(&shapes, named, &mut is_complete);
        // An array too long to be dense is the one miss that the cache does not learn from.
        is_complete &= self.exits() < if groups.iter().any(|group| group.case.length == Length::Array) { 2 } else { 3 };
        if is_complete && groups.len() > 1 && groups.iter().all(|group| group.predicate.is_none()) {
            // Then no test of a shape has to ask that again.
            self.guard(Condition::IsCell, true, &[receiver], Reason::WrongShape)?;
        }
        let mut arrivals = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            let condition = match group.predicate {
                Some(predicate) => Condition::Is(predicate),
                None if group.case.length == Length::Array => Condition::HasElements(ElementKind::DENSE_ARRAYS),
                None => self.has_shape(&group.shapes),
            };
            let run = |builder: &mut Self| {
                let anchor = builder.guard(condition, true, &[receiver], Reason::WrongShape)?;
                builder.run_case(group.case, named, anchor)
            };
            if is_complete && groups.len() == 1 {
                return run(self);
            }
            let [matches, other] = if is_complete && index + 1 == groups.len() {
                [Some(self.path.clone()), None]
            } else {
                self.split(condition, &[receiver])
            };
            self.arm(matches, &mut arrivals, run);
            let Some(other) = other else { return self.complete(arrivals) };
            self.resume(other);
        }
        if groups.is_empty() {
            return generic(self);
        }
        self.arm(Some(self.path.clone()), &mut arrivals, generic);
        self.complete(arrivals)
    }

    /// The shapes that the receiver has, or that a constant has now.
    fn receiver_shapes(&mut self, receiver: NodeId) -> Option<Shapes> {
        let ty = self.type_of(receiver);
        let examples = [
            (Type::STRING, self.vm.empty_string().into()),
            (Type::NUMBER, Value::int(0)),
            (Type::BOOLEAN, Value::TRUE),
        ];
        let example = examples.into_iter().find(|&(all, _)| ty.is(all)).map(|(_, example)| example);
        let constant = self.known_value(receiver).filter(|_| ty.is(Type::VALUE) && self.exits() == 0);
        match example.or(constant) {
            Some(value) => self.vm.shape_of(value).map(|shape| SmallVec::from(&[shape])),
            None => self.known_shapes(receiver).map(|(shapes, _)| shapes),
        }
    }

    fn resolve(&mut self, shape: Gc<Shape>, named: Named) -> Option<Case> {
        self.vm.resolve_watched(shape, named.key, named.access, &mut self.assumptions)
    }

    fn group(&mut self, shapes: &[Gc<Shape>], named: Named, is_complete: &mut bool) -> SmallVec<Group, 2> {
        let primitives = [
            (Predicate::String, self.vm.empty_string().into()),
            (Predicate::Number, Value::int(0)),
            (Predicate::Boolean, Value::TRUE),
        ];
        let mut groups = SmallVec::<Group, 2>::new();
        for &shape in shapes {
            let Some(case) = self.resolve(shape, named).map(|case| Case { shape: 0, ..case }) else {
                *is_complete = false;
                continue;
            };
            let predicate = primitives
                .iter()
                .find(|&&(_, example)| self.vm.shape_of(example) == Some(shape))
                .map(|&(predicate, _)| predicate);
            match groups.iter_mut().find(|group| group.case == case && group.predicate.or(predicate).is_none()) {
                Some(group) => group.shapes.push(shape),
                None => groups.push(Group { case, shapes: SmallVec::from(&[shape]), predicate }),
            }
        }
        groups
    }

    /// Does the access without allocating the receiver, if that is virtual and can stay so.
    fn access_virtual(&mut self, named: Named) -> Option<Reached<NodeId>> {
        let Named { receiver, key, stored, .. } = named;
        let (form, count) = self.as_virtual(receiver).map(|object| (object.form, object.values.len()))?;
        let case = self.shape_of_form(form).and_then(|shape| self.resolve(shape, named))?;
        let slot = usize::from(case.offset).wrapping_sub(FIRST_SLOT) / 8;
        Some(Ok(match (case.action, form, stored) {
            (Action::Cell | Action::Missing | Action::Accessor, ..) => return Some(self.run_case(case, named, None)),
            (Action::Inline, Form::Object(_), None) => self.virtual_value(receiver, slot)?,
            (Action::Inline, Form::Array(_), None) => self.graph.int(count as i32),
            (Action::Inline, Form::Arguments(_), None) if key == self.vm.names.length => {
                self.graph.int(count as i32 - 1)
            }
            (Action::Inline, Form::Object(_), Some(value)) => {
                self.set_virtual(receiver, form, slot, value).then_some(value)?
            }
            (Action::AddInline, Form::Object(_), Some(value)) => {
                let shape = case.new_shape(self.vm);
                self.roots.push(shape.into());
                self.set_virtual(receiver, Form::Object(shape), slot, value).then_some(value)?
            }
            _ => return None,
        }))
    }

    /// Does what a case says, on a receiver that `anchor` shows to have its shape.
    pub(super) fn run_case(
        &mut self,
        case: Case,
        Named { receiver, key, stored, .. }: Named,
        anchor: Option<NodeId>,
    ) -> Reached<NodeId> {
        match (case.action, stored) {
            (Action::Missing, _) => return Ok(self.undefined()),
            (Action::Cell, None) => return Ok(self.load_cell(case.cell(self.vm))),
            (Action::Cell, Some(value)) => return Ok(self.store_cell(case.cell(self.vm), value)),
            (Action::Accessor, _) => {
                let pair = case.cell(self.vm).value().as_accessor().expect("the cell is an accessor's");
                let (function, flags) = if stored.is_some() {
                    (pair.setter, FrameFlags::DISCARD_RESULT)
                } else {
                    (pair.getter, FrameFlags::empty())
                };
                let call = Invocation::new(self.constant(function), receiver, stored.into_iter().collect());
                return self.call(Invocation { flags, ..call });
            }
            _ => {}
        }
        match case.length {
            Length::Array => return Ok(self.load(Field::ARRAY_LENGTH, receiver, Type::INT32, anchor)),
            Length::String => return Ok(self.string_length(receiver)),
            Length::TypedArray => return Ok(self.view_length(receiver, anchor)),
            Length::None => {}
        }
        if let Some(value) = stored.is_none().then(|| self.constant_field(receiver, key)).flatten() {
            return Ok(value);
        }
        // Allocating the value may collect, so that comes before anything is half done.
        let stored = stored.map(|value| self.real(value));
        let new_shape = matches!(case.action, Action::AddInline | Action::AddOutline | Action::AddGrowing)
            .then(|| case.new_shape(self.vm));
        if let Some(shape) = new_shape.filter(|_| case.action == Action::AddGrowing) {
            let shape = self.constant(shape);
            let grow = self.append(Op::Helper(Helper::GrowSlots), Repr::None, &[receiver, shape]);
            self.commit(grow);
        }
        let is_inline = matches!(case.action, Action::Inline | Action::AddInline);
        let cell = if is_inline { receiver } else { self.load(Field::SLOTS, receiver, Type::all(), anchor) };
        let field = Field::property(case.offset, key);
        let Some(value) = stored else { return Ok(self.load(field, cell, Type::VALUE, anchor)) };
        self.store(field, cell, receiver, value);
        if let Some(shape) = new_shape {
            let id = self.graph.int(shape.id() as i32);
            let transition = self.append(Op::Store(Field::SHAPE), Repr::None, &[receiver, id]);
            self.commit(transition);
            self.learn_shapes(receiver, &[shape], transition);
        }
        Ok(value)
    }

    /// A field of a constant object, if no object of its shape has ever had that field overwritten.
    fn constant_field(&mut self, receiver: NodeId, key: Key) -> Option<NodeId> {
        let object = self
            .known_value(receiver)?
            .as_object()
            .filter(|object| object.shape().is_stable() && self.settings.folds_constants)?;
        let (shape, slot) = (object.shape(), object.shape().find(key)?.slot);
        let watches = [shape.watch_slot(self.vm, slot)?, shape.watch_stability(self.vm)?];
        self.assumptions.extend(watches);
        Some(self.folded(object.slot(slot)))
    }

    /// The length of a typed array.
    pub(super) fn view_length(&mut self, array: NodeId, anchor: Option<NodeId>) -> NodeId {
        if !self.assume(self.vm.protectors.buffers_are_stable.watch()) {
            return self.load(Field::VIEW_LENGTH, array, Type::INT32, anchor);
        }
        match self.known_value(array).and_then(Value::as_object).and_then(|object| object.as_typed_array()) {
            Some(known) => self.graph.int(known.len() as i32),
            None => self.load(Field::FIXED_LENGTH, array, Type::INT32, anchor),
        }
    }
}
