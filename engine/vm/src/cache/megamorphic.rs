//! The global cache for sites that meet many shapes, and for accesses from Rust.
//!
//! It holds its cells weakly, and is emptied when a prototype that it has looked through changes its set of properties.

use super::{Access, Action, Case, Length, NO_SHAPE};
use crate::heap::{CellFlags, Header};
use crate::{CellKind, Class, Collection, Gc, JsResult, Key, Object, Shape, Tracer, Value, Vm};

#[repr(C)]
pub struct MegamorphicCache {
    pub(crate) loads: [Case; MegamorphicCache::SIZE],
    pub(crate) stores: [Case; MegamorphicCache::SIZE],
    /// Something was added since the last collection, so some entry may hold a young cell.
    is_dirty: bool,
}

impl MegamorphicCache {
    pub const SIZE: usize = 4096;
    /// A case's index is the top bits of `(shape + 3 * key) * MULTIPLIER` in 32 bits.
    pub const MULTIPLIER: u32 = 0x9E37_79B1;

    pub(crate) const EMPTY: MegamorphicCache = {
        let unused =
            Case { shape: NO_SHAPE, offset: 0, action: Action::Inline, length: Length::None, key: 0, target: 0 };
        MegamorphicCache { loads: [unused; _], stores: [unused; _], is_dirty: false }
    };

    #[inline(always)]
    fn entry(&mut self, access: Access, shape: u32, key: Key) -> &mut Case {
        let index =
            shape.wrapping_add(key.id().wrapping_mul(3)).wrapping_mul(Self::MULTIPLIER) >> (32 - Self::SIZE.ilog2());
        &mut (if access == Access::Load { &mut self.loads } else { &mut self.stores })[index as usize]
    }

    pub(crate) fn clear(&mut self) {
        self.loads.fill(Case::default());
        self.stores.fill(Case::default());
    }

    pub(crate) fn sweep(&mut self, tracer: &Tracer, kind: Collection) {
        if std::mem::take(&mut self.is_dirty) || kind == Collection::Major {
            let is_dead =
                |case: &&mut Case| [case.shape, case.key, case.target].iter().any(|&id| !tracer.is_id_alive(id));
            self.loads.iter_mut().chain(&mut self.stores).filter(is_dead).for_each(|case| *case = Case::default());
        }
    }
}

impl Vm {
    /// The case for a load or a store, resolved now if it is not there. `key` is no index.
    #[inline(always)]
    pub(super) fn megamorphic_case(&mut self, shape: Gc<Shape>, key: Key, access: Access) -> Option<Case> {
        let case = self.megamorphic.entry(access, shape.id(), key);
        if case.shape != shape.id() || case.key != key.id() {
            // A table's own lookup is as fast as this cache, and would only flood it.
            (!shape.is_dictionary() && access != Access::Define)
                .then(|| self.fill_megamorphic(shape, key, access))??;
        }
        Some(*self.megamorphic.entry(access, shape.id(), key))
    }

    #[inline(never)]
    fn fill_megamorphic(&mut self, shape: Gc<Shape>, key: Key, access: Access) -> Option<()> {
        let case =
            self.resolve(shape, key, access, |_, mut holder| holder.dictionary().is_in_megamorphic_cache = true)?;
        *self.megamorphic.entry(access, shape.id(), key) = case;
        self.megamorphic.is_dirty = true;
        Some(())
    }

    /// `object[key] = value` in strict code, for a builtin that makes the same assignments to many objects.
    #[inline]
    pub fn set_cached(&mut self, object: Object, key: Key, value: Value) -> JsResult<()> {
        if key.as_index().is_none() {
            if let Some(case) = self.megamorphic_case(object.shape(), key, Access::Store) {
                return case.store(self, object, value);
            }
            object.expect_computed_key(self, key);
        }
        object.set(self, key, value)
    }

    /// `receiver[key]`, if that is plain data which can be found quickly. `key` is no index.
    #[inline(always)]
    pub(crate) fn megamorphic_load(&mut self, receiver: Value, key: Key) -> Option<Value> {
        let mut shape = self.shape_of(receiver)?;
        if shape.is_dictionary() && shape.class.exotic.is_none() {
            if let Some(own) = shape.dictionary().get(key) {
                return own.value();
            }
            // What a table lacks is nearly always missing from its prototypes too.
            let is_plain = |holder: &Gc<Shape>| holder.class == Class::plain();
            let mut holder = Some(shape).filter(is_plain)?;
            while let Some(prototype) = holder.prototype {
                holder = Some(prototype.shape()).filter(is_plain)?;
                if let Some(inherited) = holder.dictionary().get(key) {
                    return inherited.value();
                }
            }
            return Some(Value::UNDEFINED);
        }
        self.megamorphic_case(shape, key, Access::Load)?.load_data(self, receiver)
    }

    /// The cell with this id as a key that needs nothing but a look-up. Zero stands for a string that is not interned.
    #[inline(always)]
    pub(crate) fn cacheable_key(&self, id: u32) -> Option<Key> {
        let cell = self.cell_at::<Header>(id);
        let is_name = cell.kind == CellKind::String || cell.kind == CellKind::Symbol;
        (is_name && !cell.flags.intersects(CellFlags::INDEX | CellFlags::PRIVATE)).then(|| Key::from_name(cell.into()))
    }

    /// Whether an object has the property `key` itself, and whether at all, if the cache can tell.
    #[inline(always)]
    pub(crate) fn cached_presence(&mut self, object: Object, key: Key) -> Option<(bool, bool)> {
        let mut shape = object.shape();
        if key.as_index().is_some() || shape.class.is_exotic {
            return None;
        }
        if shape.is_dictionary() {
            return shape.dictionary().get(key).map(|_| (true, true));
        }
        let case = self.megamorphic_case(shape, key, Access::Load).filter(|case| case.length == Length::None)?;
        Some((matches!(case.action, Action::Inline | Action::Outline), case.action != Action::Missing))
    }
}
