//! Shortcuts that list or copy all of an ordinary object's named properties at once.

use super::{Attributes, Class, Dense, Object, Shape};
use crate::heap::{CellKind, Compact, Gc, List};
use crate::{JsResult, Key, Value, Vm, trace_fields};

/// What spreading an object of one shape into one of another has led to, by a hash of the two.
#[derive(Default)]
struct Spreads([Option<[Gc<Shape>; 3]>; 32]);

trace_fields!(Spreads { 0 });

impl Object {
    /// The own enumerable keys that are not symbols.
    pub fn enumerable_names(self, vm: &mut Vm) -> JsResult<List<Key>> {
        let mut shape = self.shape();
        if shape.is_dictionary() && !self.may_have_elements() {
            let mut names = List::with_capacity(vm, shape.dictionary().len());
            let listed =
                shape.dictionary().attributes().filter(|(_, attributes)| attributes.contains(Attributes::ENUMERABLE));
            listed.filter(|(key, _)| key.as_symbol().is_none()).for_each(|(key, _)| names.push(vm, key));
            return Ok(names);
        }
        if shape.class == Class::plain() && !self.may_have_elements() {
            let listed = shape.enumerable_keys(vm).object().dense().expect("it was made dense");
            let mut names = List::with_capacity(vm, listed.len());
            listed.iter().for_each(|name| names.push(vm, Key::from_name(name)));
            return Ok(names);
        }
        let (mut names, mut count) = (self.own_keys(vm)?, 0);
        for index in 0..names.len() {
            let key = names[index];
            if key.as_symbol().is_none() && self.get_own_property(vm, key)?.is_some_and(|own| own.is_enumerable()) {
                names[count] = key;
                count += 1;
            }
        }
        names.truncate(count);
        Ok(names)
    }

    /// Does `{ ...source }` to a literal under construction, if that only appends data. Says whether it did.
    pub fn append_properties_of(mut self, vm: &mut Vm, source: Object) -> bool {
        let takes_elements = || self.dense().is_some_and(Dense::is_empty) && source.dense().is_some();
        if source.class() != Class::plain()
            || (source.may_have_elements() && !takes_elements())
            || !self.append_names_of(vm, source)
        {
            return false;
        }
        if let Some(elements) = source.dense().filter(|elements| !elements.is_empty()) {
            self.elements = Compact::new(vm.new_buffer(CellKind::Values, elements.len(), elements.words, 0));
            vm.barrier(self);
        }
        true
    }

    #[inline(always)]
    fn append_names_of(self, vm: &mut Vm, source: Object) -> bool {
        let (own, mut theirs) = (self.shape(), source.shape());
        if own.is_dictionary() {
            return false;
        }
        if theirs.is_dictionary() {
            let Some(copy) = (own.count == 0).then(|| theirs.dictionary().plain_copy()).flatten() else { return false };
            // The source keeps the copy's keys and values alive until then.
            let mut shape = self.make_dictionary(vm);
            vm.count_external_bytes(copy.len() * 40);
            *shape.dictionary() = copy;
            vm.barrier(shape);
            std::hint::black_box(source);
            return true;
        }
        let place = (own.id() ^ theirs.id().rotate_left(7)).wrapping_mul(0x9E37_79B1) as usize >> 27;
        let joined = match vm.state::<Spreads>().0[place] {
            Some([before, added, joined]) if before == own && added == theirs => joined,
            _ => {
                let Some(joined) = join(vm, own, theirs) else { return false };
                vm.state::<Spreads>().0[place] = Some([own, theirs, joined]);
                joined
            }
        };
        self.reserve_slots(vm, joined);
        (0..theirs.count).for_each(|slot| self.store(vm, joined.location(own.count + slot), source.slot(slot)));
        self.set_shape(vm, joined);
        true
    }

    /// Makes room for all slots of `shape`, which extends the object's own, as adding them one by one would.
    fn reserve_slots(mut self, vm: &mut Vm, shape: Gc<Shape>) {
        let own = self.shape();
        if let Some(capacity) = (own.count..shape.count).rev().find_map(|slot| shape.grown_capacity(slot)) {
            let used = &self.slots.get().words()[..own.count.saturating_sub(own.inline_capacity.into()) as usize];
            self.slots = Compact::new(vm.new_buffer(CellKind::Values, capacity, used, Value::UNDEFINED.bits()));
            vm.barrier(self);
        }
    }
}

/// The shape with the fields of both, if those of `added` are all new, enumerable and not symbols.
#[inline(never)]
fn join(vm: &mut Vm, before: Gc<Shape>, added: Gc<Shape>) -> Option<Gc<Shape>> {
    let fields = added.fields();
    let is_plain = fields.iter().all(|field| {
        field.attributes.contains(Attributes::ENUMERABLE)
            && field.key.as_string().is_some()
            && before.find(field.key).is_none()
    });
    let fits = before.count + added.count <= 64 && before.transition_count() < Shape::MAX_TRANSITIONS;
    let extend = |shape, field: &super::Field| vm.add_transition(shape, Some(field.key), Attributes::ALL);
    (is_plain && fits).then(|| fields.iter().fold(before, extend))
}
