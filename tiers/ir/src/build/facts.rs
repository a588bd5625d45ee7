//! What guards and branches have shown about single values.
//!
//! A fact holds in the blocks that its own dominates. One about a shape or an element kind also needs the epoch of that
//! alias class to be the same, unless the code can depend on no object ever leaving the shape.

use gearbox_bytecode::Predicate;
use gearbox_vm::{Class, ElementKind, Gc, Shape, Value};
use smallvec::SmallVec;

use super::Builder;
use crate::{Aliases, BlockId, Condition, NodeId, Op, Repr, ShapeSet, Type};

pub(super) type Shapes = SmallVec<Gc<Shape>, 4>;

/// A set of shapes or kinds that a value had at `anchor`, during `epoch`.
#[derive(Clone, Copy)]
struct Observed {
    set: u32,
    anchor: Option<NodeId>,
    epoch: u32,
}

#[derive(Clone, Copy)]
struct Facts {
    block: BlockId,
    /// The same value's facts before these.
    previous: Option<u32>,
    ty: Type,
    type_anchor: Option<NodeId>,
    constant: Option<NodeId>,
    shapes: Option<Observed>,
    kinds: Option<Observed>,
}

#[derive(Default)]
pub(super) struct FactTable {
    /// By node.
    latest: Vec<Option<u32>>,
    /// For each phi that is known to be a cell, the block that it starts.
    pub cell_phis: rustc_hash::FxHashMap<NodeId, BlockId>,
    entries: Vec<Facts>,
    /// The members of each of the graph's shape sets.
    shapes: Vec<Shapes>,
    sets: rustc_hash::FxHashMap<SmallVec<u32, 4>, u32>,
}

impl Builder<'_> {
    /// Drops those of other branches as it goes, so that a search stays short.
    fn facts(&mut self, node: NodeId) -> Option<&Facts> {
        let latest = self.facts.latest.get_mut(node.index())?;
        loop {
            let facts = &self.facts.entries[(*latest)? as usize];
            if self.dominance.covers(facts.block) {
                return Some(facts);
            }
            *latest = facts.previous;
        }
    }

    fn facts_mut(&mut self, node: NodeId) -> &mut Facts {
        let (block, ty) = (self.path.block, self.graph[node].ty);
        let known = self.facts(node).copied();
        let table = &mut self.facts;
        if table.latest.len() <= node.index() {
            table.latest.resize(self.graph.nodes.len() + 64, None);
        }
        let latest = &mut table.latest[node.index()];
        if known.is_none_or(|known| known.block != block) {
            let unknown =
                Facts { block, previous: None, ty, type_anchor: None, constant: None, shapes: None, kinds: None };
            table.entries.push(Facts { block, previous: *latest, ..known.unwrap_or(unknown) });
            *latest = Some(table.entries.len() as u32 - 1);
        }
        &mut table.entries[latest.expect("it has an entry") as usize]
    }

    pub(super) fn type_of(&mut self, node: NodeId) -> Type {
        self.typed(node).0
    }

    /// What the value may be here, and the anchor of whatever relies on that.
    pub(super) fn typed(&mut self, node: NodeId) -> (Type, Option<NodeId>) {
        let own = self.graph[node].ty;
        let (ty, anchor) = self.facts(node).map_or((own, None), |facts| (facts.ty, facts.type_anchor));
        // A phi has its type from the checks on the way to it, and a pass may put an input in its place.
        let join = (self.graph[node].op == Op::Phi).then(|| self.facts.cell_phis.get(&node)).flatten();
        (ty, anchor.or(join.map(|&block| self.graph[block].begin)))
    }

    pub(super) fn narrow(&mut self, node: NodeId, accepted: Type, anchor: NodeId) {
        let (ty, own, begin) = (self.type_of(node), self.graph[node].ty, self.graph[self.path.block].begin);
        if !ty.is(accepted) {
            // One anchor cannot stand for two checks, which may be moved apart. The block can.
            let own = if self.graph[node].op == Op::Phi { Type::all() } else { own };
            let facts = self.facts_mut(node);
            (facts.ty, facts.type_anchor) =
                (ty & accepted, Some(if ty & accepted == own & accepted { anchor } else { begin }));
        }
    }

    /// The constant that the value is known to be, or else the value.
    pub(super) fn refined(&mut self, node: NodeId) -> NodeId {
        self.facts(node).and_then(|facts| facts.constant).unwrap_or(node)
    }

    pub(super) fn known_value(&mut self, node: NodeId) -> Option<Value> {
        let node = self.refined(node);
        self.graph.constant_value(node)
    }

    fn shape_set(&mut self, shapes: &[Gc<Shape>]) -> u32 {
        let mut ids: SmallVec<u32, 4> = shapes.iter().map(|shape| shape.id()).collect();
        ids.sort_unstable();
        *self.facts.sets.entry(ids).or_insert_with_key(|ids| {
            self.roots.extend(shapes.iter().map(|&shape| Value::from(shape)));
            self.graph.shape_sets.push(ids.clone());
            self.facts.shapes.push(shapes.into());
            self.facts.shapes.len() as u32 - 1
        })
    }

    /// The condition that a value has one of these shapes.
    pub(super) fn has_shape(&mut self, shapes: &[Gc<Shape>]) -> Condition {
        let index = self.shape_set(shapes);
        let is_stable = self.settings.moves_checks && self.is_in_loop() && self.rely_on_stability(index);
        Condition::HasShape(ShapeSet { index, is_stable })
    }

    fn rely_on_stability(&mut self, set: u32) -> bool {
        let shapes = &self.facts.shapes[set as usize];
        let are_stable = shapes.iter().all(|shape| shape.is_stable());
        if are_stable {
            self.assumptions.extend(shapes.iter().filter_map(|shape| shape.watch_stability(self.vm)));
        }
        are_stable
    }

    /// The shapes that the value may have here, and the anchor of whatever relies on that.
    pub(super) fn known_shapes(&mut self, node: NodeId) -> Option<(Shapes, Option<NodeId>)> {
        let observed = match self.graph.constant_value(node).and_then(Value::as_cell) {
            Some(cell) if cell.kind >= gearbox_vm::CellKind::String && cell.shape().is_stable() => {
                Observed { set: self.shape_set(&[cell.shape()]), anchor: None, epoch: u32::MAX }
            }
            _ => self.facts(node)?.shapes?,
        };
        let holds = observed.epoch == self.path.epochs[Aliases::SHAPE.class()] || self.rely_on_stability(observed.set);
        holds.then(|| (self.facts.shapes[observed.set as usize].clone(), observed.anchor))
    }

    pub(super) fn learn_shapes(&mut self, node: NodeId, shapes: &[Gc<Shape>], anchor: NodeId) {
        let (set, epoch) = (self.shape_set(shapes), self.path.epochs[Aliases::SHAPE.class()]);
        self.facts_mut(node).shapes = Some(Observed { set, anchor: Some(anchor), epoch });
    }

    fn epoch_of_kinds(&self, kinds: u32) -> u32 {
        Op::Branch(Condition::HasElements(kinds)).read_class().map_or(0, |class| self.path.epochs[class])
    }

    /// A bit for each element kind that the value may have here, and the anchor of whatever relies on that.
    pub(super) fn known_kinds(&mut self, node: NodeId) -> Option<(u32, Option<NodeId>)> {
        if let Some(array) =
            self.known_value(node).and_then(Value::as_object).and_then(|object| object.as_typed_array())
        {
            return Some((array.kind().bit(), None));
        }
        if let (Type::STRING, anchor) = self.typed(node) {
            return Some((ElementKind::String.bit(), anchor));
        }
        let observed = self.facts(node)?.kinds?;
        (observed.epoch == self.epoch_of_kinds(observed.set)).then_some((observed.set, observed.anchor))
    }

    pub(super) fn learn_kinds(&mut self, node: NodeId, kinds: u32, anchor: NodeId) {
        let epoch = self.epoch_of_kinds(kinds);
        self.facts_mut(node).kinds = Some(Observed { set: kinds, anchor: Some(anchor), epoch });
        self.narrow(node, Type::with_elements(kinds), anchor);
    }

    fn type_of_shape(&self, shape: Gc<Shape>) -> Type {
        match shape.class {
            _ if self.vm.is_primitive_shape(shape) => Type::STRING | Type::SYMBOL | Type::BIGINT,
            class if class == Class::array() => Type::ARRAY,
            class if class == Class::closure() => Type::CLOSURE,
            class if class == Class::native() => Type::OTHER_CALLABLE,
            class if class.exotic.is_some() => Type::OTHER_OBJECT | Type::OTHER_CALLABLE,
            _ => Type::OTHER_OBJECT,
        }
    }

    /// What the first input must be for the condition to have this answer.
    pub(super) fn implied_type(&self, condition: Condition, answer: bool) -> Type {
        match (condition, answer) {
            (Condition::Truthy, true) => !Type::NULLISH,
            (Condition::Truthy, false) => !(Type::OBJECT | Type::SYMBOL),
            (Condition::HasShape(set), true) => {
                self.facts.shapes[set.index as usize].iter().map(|&shape| self.type_of_shape(shape)).collect()
            }
            (Condition::HasElements(kinds), true) => Type::with_elements(kinds),
            _ => condition.accepted_type().map_or(Type::all(), |accepted| if answer { accepted } else { !accepted }),
        }
    }

    /// Returns whether the facts now hold all that the answer says.
    pub(super) fn learn_facts(
        &mut self,
        condition: Condition,
        answer: bool,
        [node, other]: [NodeId; 2],
        anchor: NodeId,
    ) -> bool {
        if self.graph[node].repr != Repr::Tagged {
            return false;
        }
        // What is known from two checks is anchored to the block, as in `narrow`.
        let begin = self.graph[self.path.block].begin;
        match condition {
            Condition::HasShape(set) => {
                let listed = self.facts.shapes[set.index as usize].clone();
                match self.known_shapes(node) {
                    Some((known, _)) if !answer || !listed.iter().all(|shape| known.contains(shape)) => {
                        let left: Shapes = known.into_iter().filter(|shape| listed.contains(shape) == answer).collect();
                        self.learn_shapes(node, &left, begin);
                    }
                    _ if answer => self.learn_shapes(node, &listed, anchor),
                    _ => {}
                }
            }
            Condition::HasElements(kinds) => match self.known_kinds(node) {
                Some((known, _)) if !answer || kinds & !known != 0 => {
                    self.learn_kinds(node, known & if answer { kinds } else { !kinds }, begin)
                }
                _ if answer => self.learn_kinds(node, kinds, anchor),
                _ => {}
            },
            Condition::Same if answer && self.graph.constant_bits(other).is_some() => {
                self.facts_mut(node).constant = Some(other);
                self.narrow(node, self.graph[other].ty, anchor);
            }
            _ => {}
        }
        self.narrow(node, self.implied_type(condition, answer), anchor);
        condition.accepted_type().is_some() || matches!(condition, Condition::HasShape(_) | Condition::HasElements(_))
    }

    pub(super) fn answer_from_facts(
        &mut self,
        condition: Condition,
        inputs: &[NodeId],
    ) -> Option<(bool, Option<NodeId>)> {
        let (node, (ty, type_anchor)) = (inputs[0], self.typed(inputs[0]));
        if let Some(answer) = condition.answer_for(ty) {
            return Some((answer, type_anchor));
        }
        match condition {
            Condition::HasShape(set) => {
                let (known, anchor) = self.known_shapes(node)?;
                let listed = known.iter().filter(|shape| self.facts.shapes[set.index as usize].contains(shape)).count();
                (listed == 0 || listed == known.len()).then_some((listed > 0, anchor))
            }
            Condition::HasElements(kinds) => {
                let (known, anchor) = self.known_kinds(node)?;
                (known & kinds == 0 || known & !kinds == 0).then_some((known & kinds != 0, anchor))
            }
            Condition::Truthy => self.known_value(node).map(|value| (value.is_truthy(), None)),
            Condition::Same | Condition::StrictEqual | Condition::SameOrNullish
                if inputs.iter().any(|&input| self.is_virtual(input)) =>
            {
                Some((inputs[0] == inputs[1], None))
            }
            Condition::Same => {
                let (a, b) = self.known_value(node).zip(self.known_value(inputs[1]))?;
                Some((a == b, None))
            }
            _ => None,
        }
    }

    /// A condition that has an anchor need not test whether its input is a cell.
    pub(super) fn cell_anchor(&mut self, condition: Condition, input: NodeId) -> Option<NodeId> {
        let reads_header = match condition {
            Condition::Is(predicate) => predicate != Predicate::Nullish,
            Condition::HasShape(_) | Condition::HasElements(_) | Condition::IsArray | Condition::IsClosure => true,
            _ => false,
        };
        let (ty, anchor) = self.typed(input);
        anchor.filter(|_| reads_header && ty.is(Type::CELL))
    }
}
