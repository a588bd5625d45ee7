//! Keyed accesses, by the element kinds that the site has met.

use gearbox_bytecode::{ElementSite, Predicate, Reg};
use gearbox_vm::cache::{self, Access, ElementFlags, Seen};
use gearbox_vm::tiering::Reason;
use gearbox_vm::{ElementKind, Value};
use gearbox_x64::{Assembler, Rounding, Stub};
use smallvec::SmallVec;

use super::generic::address;
use super::properties::Named;
use super::virtuals::{Form, Values};
use super::{Builder, Reached};
use crate::{Condition, Conversion, Field, FloatFn, IntFn, NodeId, Op, Repr, Type};

/// With more ways to index than this, a site uses the stub.
const MAX_GROUPS: usize = 4;

/// Element kinds that one piece of code serves.
#[derive(Clone, Copy)]
struct Group {
    kinds: u32,
    /// How the elements are read or written.
    kind: ElementKind,
    /// An array of one of the other kinds is moved to `kind` first.
    widens: bool,
}

/// One access by index.
#[derive(Clone, Copy)]
struct Indexed {
    object: NodeId,
    index: NodeId,
    flags: ElementFlags,
}

impl Builder<'_> {
    pub(super) fn new_array(&mut self, mut kind: ElementKind, mut values: Values) -> Reached<NodeId> {
        for value in &mut values {
            let ty = self.type_of(*value);
            let needed = match () {
                () if ty.is(Type::INT32 | Type::HOLE) => ElementKind::Int32,
                () if ty.is(Type::NUMBER) && self.graph[*value].repr != Repr::Tagged => ElementKind::Double,
                () if !ty.intersects(Type::NUMBER) || self.exits() > 1 => ElementKind::Any,
                () => [ElementKind::Int32, ElementKind::Double][usize::from(self.exits())],
            };
            kind = kind.max(needed);
        }
        for value in values.iter_mut().filter(|_| kind != ElementKind::Any) {
            if self.graph[*value].ty != Type::HOLE {
                *value = if kind == ElementKind::Int32 { self.int32(*value)? } else { self.float(*value)? };
            }
        }
        Ok(self.new_virtual(Form::Array(kind), values))
    }

    pub(super) fn keyed(
        &mut self,
        object: Reg,
        key: Reg,
        value: Option<Reg>,
        access: Access,
        site: ElementSite,
    ) -> Reached<NodeId> {
        let (code, receiver, mut key, stored) =
            (self.frame.code, self.get(object), self.get(key), value.map(|value| self.get(value)));
        let site = &code.elements[site.index()];
        let inputs: Values = [receiver, key].into_iter().chain(stored).collect();
        let stub = [Stub::LoadElement, Stub::StoreElement, Stub::Generic][access as usize];
        let generic = |builder: &mut Self| builder.generic(stub, address(site), &inputs);
        if let Some(element) = self.virtual_element(receiver, key).filter(|_| access == Access::Load) {
            return Ok(element);
        }
        self.require_feedback(site.kinds != 0 || !site.flags.is_empty())?;
        if let Some(name) = self.sole_name(site).filter(|_| self.graph.constant_bits(key).is_none()) {
            key = self.require_value(key, name, Reason::WrongValue)?;
        }
        let name = self.known_value(key).filter(|key| key.is_string() || key.as_symbol().is_some());
        if let Some(key) = name.and_then(|name| self.vm.to_key(name).ok()).filter(|key| key.as_index().is_none()) {
            let name = key.to_value(self.vm);
            self.roots.push(name);
            return self.access_named(Named { receiver, key, stored, access }, site.named.as_deref(), &generic);
        }
        let object = self.real(receiver);
        let Some(groups) = self.groups(site, object, stored, access) else { return generic(self) };
        let index = if site.flags.contains(ElementFlags::DOUBLE_INDEX) { self.whole(key)? } else { self.int32(key)? };
        let (indexed, mut arrivals) = (Indexed { object, index, flags: site.flags }, Vec::new());
        for (number, &group) in groups.iter().enumerate() {
            let run = |builder: &mut Self| {
                let anchor = builder.require_kind(object, group)?;
                match stored {
                    Some(value) => builder.store_element(indexed, group, value, anchor).map(|()| value),
                    None => builder.load_element(indexed, group, anchor),
                }
            };
            if groups.len() == 1 {
                return run(self);
            }
            let [matches, other] = if number + 1 == groups.len() {
                [Some(self.path.clone()), None]
            } else {
                self.split(Condition::HasElements(group.kinds), &[object])
            };
            self.arm(matches, &mut arrivals, run);
            let Some(other) = other else { break };
            self.resume(other);
        }
        self.join(arrivals)
    }

    fn virtual_element(&mut self, receiver: NodeId, key: NodeId) -> Option<NodeId> {
        let index = self.graph.constant_int(key)?;
        self.virtual_elements(receiver)?.get(index as usize).copied()
    }

    /// The one key that the site has met, if that is a name.
    fn sole_name(&mut self, site: &cache::ElementSite) -> Option<Value> {
        let cache = site.named.as_ref().filter(|cache| {
            site.kinds == 0 && site.flags == ElementFlags::NAMED && !cache.is_megamorphic && !cache.is_incomplete
        })?;
        let (first, others) = cache.used().split_first().filter(|_| self.exits() == 0)?;
        others.iter().all(|case| case.key == first.key).then(|| first.key(self.vm).to_value(self.vm))
    }

    fn groups(
        &mut self,
        site: &cache::ElementSite,
        object: NodeId,
        stored: Option<NodeId>,
        access: Access,
    ) -> Option<SmallVec<Group, 4>> {
        use ElementKind::{Any, Double, Int32, Object};
        let is_plain = !site.flags.intersects(ElementFlags::NAMED | ElementFlags::OTHER) && self.may_speculate();
        let kinds = match self.known_kinds(object) {
            Some((known, _)) if known & site.kinds != 0 => known & site.kinds,
            Some((known, _)) => known,
            None => site.kinds,
        };
        let is_handled = |kind: ElementKind| match access {
            Access::Load => kind.is_dense() || kind == ElementKind::String || Assembler::handles_typed(kind),
            Access::Store => kind.is_dense() || Assembler::handles_typed(kind),
            Access::Define => kind.is_dense(),
        };
        let listed = || ElementKind::ALL.into_iter().filter(|kind| kinds & kind.bit() != 0);
        if !is_plain || kinds == 0 || !listed().all(is_handled) {
            return None;
        }
        let protector = match access {
            Access::Load if site.flags.contains(ElementFlags::HOLE) => Some(self.vm.protectors.holes_are_undefined),
            Access::Store => Some(self.vm.protectors.holes_are_writable),
            _ => None,
        };
        if protector
            .is_some_and(|protector| !listed().all(ElementKind::is_typed_array) && !self.assume(protector.watch()))
        {
            return None;
        }

        let alone = |kind: ElementKind| Group { kinds: kind.bit(), kind, widens: false };
        let (arrays, mut groups) = (kinds & ElementKind::DENSE_ARRAYS, SmallVec::<Group, 4>::new());
        let widest = listed().filter(|kind| kind.is_dense_array()).max();
        match (widest, stored.map(|value| self.kind_to_hold(value, site))) {
            (None, _) => {}
            (Some(Any), Some(Int32) | None) if arrays & Double.bit() == 0 => {
                groups.push(Group { kinds: arrays, ..alone(Any) })
            }
            (Some(Any), None) => groups.extend([Group { kinds: arrays & !Double.bit(), ..alone(Any) }, alone(Double)]),
            (Some(widest), needed) => {
                let kind = widest.max(needed.unwrap_or(Int32));
                groups.push(Group { kinds: arrays | kind.bit(), kind, widens: arrays != kind.bit() });
            }
        }
        match groups.first_mut().filter(|group| stored.is_none() && group.kind == Any) {
            Some(boxed) => boxed.kinds |= kinds & Object.bit(),
            None => groups.extend((kinds & Object.bit() != 0).then(|| alone(Object))),
        }
        groups.extend(listed().filter(|kind| !kind.is_dense()).map(alone));
        (groups.len() <= MAX_GROUPS).then_some(groups)
    }

    /// The narrowest kind of array that is expected to do for a stored value.
    fn kind_to_hold(&mut self, value: NodeId, site: &cache::ElementSite) -> ElementKind {
        let (ty, seen) = (self.type_of(value), self.seen());
        let has_held = |kind: ElementKind| site.kinds & ElementKind::DENSE_ARRAYS >= kind.bit();
        if ty.is(Type::INT32) {
            ElementKind::Int32
        } else if !ty.is(Type::NUMBER) && (!ty.intersects(Type::NUMBER) || !(Seen::INT32 | Seen::DOUBLE).contains(seen))
        {
            ElementKind::Any
        } else if seen.contains(Seen::DOUBLE) && has_held(ElementKind::Double) || self.exits() > 1 {
            ElementKind::Double
        } else {
            ElementKind::Int32
        }
    }

    fn require_kind(&mut self, object: NodeId, group: Group) -> Reached<Option<NodeId>> {
        let is_so = self.known_kinds(object).is_some_and(|(known, _)| known == group.kind.bit());
        if !group.widens || is_so || !self.type_of(object).intersects(Type::OBJECT) {
            return self.guard(Condition::HasElements(group.kinds), true, &[object], Reason::WrongElements);
        }
        let array = self.boxed(object);
        let widen = self.append_checked(Op::Widen(group.kind), Repr::None, &[array]);
        self.forget(self.graph[widen].op.writes());
        self.learn_kinds(array, group.kind.bit(), widen);
        Ok(Some(widen))
    }

    fn storage(&mut self, object: NodeId, kind: ElementKind, anchor: Option<NodeId>) -> NodeId {
        let known = self.known_value(object).and_then(Value::as_object).and_then(|object| object.as_typed_array());
        match known.filter(|array| !array.is_empty()) {
            Some(array) => self.word(array.data_address() as u64),
            None => self.load(Field::storage(kind), object, Type::all(), anchor),
        }
    }

    /// The bound on indices.
    fn limit(&mut self, object: NodeId, group: Group, anchor: Option<NodeId>) -> NodeId {
        if group.kinds & ElementKind::Object.bit() != 0 {
            let storage = self.storage(object, group.kind, anchor);
            self.load(Field::CAPACITY, storage, Type::INT32, None)
        } else if group.kind.is_dense() {
            self.load(Field::ARRAY_LENGTH, object, Type::INT32, anchor)
        } else if group.kind == ElementKind::String {
            self.string_length(object)
        } else {
            self.view_length(object, anchor)
        }
    }

    /// Builds `inside`, given the anchor of the bounds check. Past the bounds it builds `outside`, or else leaves the code.
    pub(super) fn within_bounds(
        &mut self,
        bounds: [NodeId; 2],
        inside: impl FnOnce(&mut Self, Option<NodeId>) -> Reached<NodeId>,
        outside: Option<impl FnOnce(&mut Self) -> Reached<NodeId>>,
    ) -> Reached<NodeId> {
        let checked = |builder: &mut Self| {
            let anchor = builder.guard(Condition::IN_BOUNDS, true, &bounds, Reason::OutOfBounds)?;
            inside(builder, anchor)
        };
        match outside {
            Some(outside) => self.either((Condition::IN_BOUNDS, &bounds, false), checked, outside),
            None => checked(self),
        }
    }

    fn load_element(
        &mut self,
        Indexed { object, index, flags }: Indexed,
        group: Group,
        kind_anchor: Option<NodeId>,
    ) -> Reached<NodeId> {
        let (kind, has_holes, undefined) = (group.kind, flags.contains(ElementFlags::HOLE), self.undefined());
        let inside = |builder: &mut Self, anchor| {
            if kind == ElementKind::String {
                let unit = builder.char_code(object, index, anchor);
                return Ok(builder.unit_string(unit));
            }
            let (repr, ty) = match kind {
                ElementKind::Int32 => (Repr::Tagged, Type::INT32 | Type::HOLE),
                ElementKind::Any | ElementKind::Object => (Repr::Tagged, Type::VALUE | Type::HOLE),
                ElementKind::Double | ElementKind::Float32Array | ElementKind::Float64Array => {
                    (Repr::Float64, Type::NUMBER)
                }
                _ => (Repr::Int32, Type::INT32),
            };
            builder.graph.has_impure_floats |= kind >= ElementKind::Float32Array;
            let storage = builder.storage(object, kind, kind_anchor);
            let element = builder.compute_with(Op::LoadElement(kind), (repr, ty), &[storage, index], anchor);
            let is_hole =
                if kind == ElementKind::Double { Condition::IsDoubleHole } else { Condition::Is(Predicate::Hole) };
            let present =
                |builder: &mut Self| if kind == ElementKind::Int32 { builder.int32(element) } else { Ok(element) };
            match kind {
                ElementKind::Uint32Array if builder.exits() == 0 => {
                    builder.require_not_negative(element, Reason::Overflow).map(|_| element)
                }
                ElementKind::Uint32Array => {
                    Ok(builder.compute(Op::Convert(Conversion::Unsigned), Repr::Float64, &[element]))
                }
                _ if !kind.is_dense() => Ok(element),
                _ if has_holes => builder.either((is_hole, &[element], false), |_| Ok(undefined), present),
                _ => builder.guard(is_hole, false, &[element], Reason::Hole).and_then(|_| present(builder)),
            }
        };
        // A negative index is a name, which only a typed array is sure not to have.
        let outside = |builder: &mut Self| {
            if kind.is_typed_array() {
                Ok(undefined)
            } else {
                builder.require_not_negative(index, Reason::OutOfBounds).map(|_| undefined)
            }
        };
        let limit = self.limit(object, group, kind_anchor);
        self.within_bounds([index, limit], inside, has_holes.then_some(outside))
    }

    pub(super) fn char_code(&mut self, string: NodeId, index: NodeId, anchor: Option<NodeId>) -> NodeId {
        let known = self.known_value(string).and_then(Value::as_string).zip(self.graph.constant_int(index));
        match known.and_then(|(string, index)| string.flat_units()?.get(index as usize)) {
            Some(unit) => self.graph.int(unit.into()),
            None if self.graph[string].op == Op::UnitString => self.graph.input(string, 0),
            None => self.compute_with(Op::CharCode, (Repr::Int32, Type::INT32), &[string, index], anchor),
        }
    }

    pub(super) fn unit_string(&mut self, unit: NodeId) -> NodeId {
        self.compute_with(Op::UnitString, (Repr::Tagged, Type::STRING), &[unit], None)
    }

    /// The value as elements of the group hold it.
    fn encoded(&mut self, value: NodeId, group: Group) -> Reached<NodeId> {
        let kind = group.kind;
        if kind.is_dense() && kind != ElementKind::Double {
            let is_narrow = group.kinds & ElementKind::Int32.bit() != 0 && !group.widens;
            let value = match self.seen().contains(Seen::DOUBLE) {
                _ if !is_narrow => value,
                true => self.whole(value)?,
                false => self.int32(value)?,
            };
            return Ok(self.boxed(value));
        }
        let has_oddballs = kind.is_typed_array()
            && (!(Seen::INT32 | Seen::DOUBLE).contains(self.seen()) || self.graph[value].repr == Repr::Bool);
        let number = if has_oddballs { self.oddball_as_number(value) } else { value };
        let is_int = self.expects_ints(&[number]);
        match kind {
            ElementKind::Double | ElementKind::Float32Array | ElementKind::Float64Array => self.float(number),
            ElementKind::Uint8ClampedArray => {
                let int = if is_int && self.graph[number].repr != Repr::Float64 {
                    self.int32(number)?
                } else {
                    let [low, high] = [0.0, 255.0].map(|bound| self.graph.float(bound));
                    let raised = self.float_fn(FloatFn::Max, &[number, low])?;
                    let clamped = self.float_fn(FloatFn::Min, &[raised, high])?;
                    let rounded = self.float_fn(FloatFn::Round(Rounding::NearestEven), &[clamped])?;
                    self.truncated(rounded, false)?
                };
                Ok(self.compute(Op::IntFn(IntFn::ClampToByte), Repr::Int32, &[int]))
            }
            _ => self.truncated(number, is_int),
        }
    }

    fn store_element(
        &mut self,
        Indexed { object, index, flags }: Indexed,
        group: Group,
        value: NodeId,
        anchor: Option<NodeId>,
    ) -> Reached<()> {
        let (kind, word) = (group.kind, self.encoded(value, group)?);
        let store = |builder: &mut Self, bounds_check| {
            let storage = builder.storage(object, kind, anchor);
            let store = builder.append(Op::StoreElement(kind), Repr::None, &[storage, index, word]);
            builder.graph[store].anchor = bounds_check;
            builder.commit(store);
            if kind.is_read_as_written() {
                builder.remember(Op::LoadElement(kind), &[storage, index], word);
            }
            if kind.is_dense() && kind != ElementKind::Double {
                builder.barrier(object, word, false);
            }
            Ok(index)
        };
        if kind.is_dense() && flags.contains(ElementFlags::GROWS) {
            let reserve =
                self.append_checked(Op::Reserve { is_array: kind.is_dense_array() }, Repr::None, &[object, index]);
            self.commit(reserve);
            return store(self, None).map(drop);
        }
        let (limit, misses) =
            (self.limit(object, group, anchor), kind.is_typed_array() && flags.contains(ElementFlags::HOLE));
        self.within_bounds([index, limit], store, misses.then_some(|_: &mut Self| Ok(index))).map(drop)
    }
}
