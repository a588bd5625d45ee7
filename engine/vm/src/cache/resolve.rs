//! Works out the case for a key on a shape, and what must stay true for it to hold.

use std::mem::offset_of;

use super::{Action, Case, Length};
use crate::{Attributes, Class, Gc, Intrinsic, JsArray, JsString, JsTypedArray, Key, Location, Property, Shape, Vm};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Access {
    Load,
    Store,
    /// A store that ignores prototypes and makes an ordinary data property.
    Define,
}

impl Vm {
    /// The case for accessing `key`, which is no index, on values of `shape`, if one can describe that.
    ///
    /// `consulted` hears of each dictionary that the answer rests on: it holds until that one's cell for `key` is
    /// invalidated. A case that stores to a cell must also check that the cell is no constant.
    pub fn resolve(
        &mut self,
        shape: Gc<Shape>,
        key: Key,
        access: Access,
        mut consulted: impl FnMut(&mut Vm, Gc<Shape>),
    ) -> Option<Case> {
        let case = |action, offset: usize, target| Case {
            shape: shape.id(),
            offset: offset as u16,
            action,
            length: Length::None,
            key: key.id(),
            target,
        };
        let length =
            |length, offset| (access == Access::Load).then(|| Case { length, ..case(Action::Inline, offset, 0) });
        if key == self.names.length && shape == self.shapes.string {
            return length(Length::String, offset_of!(JsString, length));
        }
        if key == self.names.length && shape.class == Class::array() {
            return length(Length::Array, offset_of!(JsArray, length));
        }
        if self.is_unpredictable(shape, key, access) {
            return None;
        }
        // A private name is added only by a definition, and only once.
        let adds = if key.is_private() { access == Access::Define } else { access != Access::Load };
        let required = if access == Access::Define { Attributes::ALL } else { Attributes::WRITABLE };
        let accepts = |attributes: Attributes| match access {
            Access::Load => !attributes.contains(Attributes::ACCESSOR),
            _ => attributes.contains(required) && !(key.is_private() && adds),
        };
        if let Some(field) = (!shape.is_dictionary()).then(|| shape.find(key)).flatten() {
            if access != Access::Load {
                shape.note_overwriting(self, field.slot);
            }
            return accepts(field.attributes).then(|| match shape.location(field.slot) {
                Location::Inline(offset) => case(Action::Inline, offset.into(), 0),
                Location::Outline(offset) => case(Action::Outline, offset.into(), 0),
            });
        }

        let inherits = access != Access::Define && !key.is_private();
        for mut holder in
            std::iter::successors(Some(shape), |holder| Some(holder.prototype.filter(|_| inherits)?.shape()))
        {
            let is_length = key == self.names.length && holder.class == Class::array();
            if is_length || (holder != shape && holder.class.exotic.is_some_and(|exotic| exotic.intercepts(self, key)))
            {
                return None;
            }
            if !holder.is_dictionary() {
                continue;
            }
            consulted(self, holder);
            let Some(property) = holder.dictionary().get(key) else { continue };
            if property.accessors().is_some() {
                let function = accessor_function(property, access)?;
                let is_length = function.as_native().is_some_and(|f| f.intrinsic == Some(Intrinsic::TypedArrayLength));
                if is_length && shape.class == Class::typed_array() {
                    holder.cell_for(self, key);
                    return length(Length::TypedArray, offset_of!(JsTypedArray, length));
                }
                return Some(case(Action::Accessor, 0, holder.cell_for(self, key).id()));
            }
            if !accepts(property.attributes) {
                return None;
            }
            if access == Access::Load || holder == shape {
                return Some(case(Action::Cell, 0, holder.cell_for(self, key).id()));
            }
            break;
        }
        if !adds {
            return inherits.then(|| case(Action::Missing, 0, 0));
        }
        let child = shape.find_transition(Some(key), Attributes::ALL)?;
        Some(match shape.location(shape.count) {
            Location::Inline(offset) => case(Action::AddInline, offset.into(), child.id()),
            Location::Outline(offset) if shape.grown_capacity(shape.count).is_none() => {
                case(Action::AddOutline, offset.into(), child.id())
            }
            Location::Outline(offset) => case(Action::AddGrowing, offset.into(), child.id()),
        })
    }

    /// [`Vm::resolve`] for a compiler: the case holds while what is added to `watches` is intact.
    pub fn resolve_watched(
        &mut self,
        shape: Gc<Shape>,
        key: Key,
        access: Access,
        watches: &mut Vec<crate::Watch>,
    ) -> Option<Case> {
        let before = watches.len();
        let case = self.resolve(shape, key, access, |vm, holder| watches.push(holder.cell_for(vm, key).watch()));
        let case =
            case.filter(|case| access == Access::Load || case.action != Action::Cell || !case.cell(self).is_constant());
        watches.truncate(if case.is_some() { usize::MAX } else { before });
        case
    }

    /// Whether the receiver's own shape does not say what the access does.
    fn is_unpredictable(&self, shape: Gc<Shape>, key: Key, access: Access) -> bool {
        let is_function = shape.class == Class::closure() || shape.class == Class::native();
        let is_lazy = is_function && shape.count == 0 && !shape.is_dictionary();
        let may_create =
            access != Access::Load || [self.names.prototype, self.names.name, self.names.length].contains(&key);
        (is_lazy && may_create)
            || (access != Access::Load && self.is_primitive_shape(shape))
            || (!key.is_private() && shape.class.exotic.is_some_and(|exotic| exotic.intercepts(self, key)))
    }
}

fn accessor_function(property: Property, access: Access) -> Option<crate::Value> {
    match access {
        Access::Load => property.accessors()?.getter.defined(),
        Access::Store => property.accessors()?.setter.defined(),
        Access::Define => None,
    }
}
