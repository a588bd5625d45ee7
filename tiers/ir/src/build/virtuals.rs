//! Escape analysis, done while building: a new object is only a list of values until something needs the real one.
//!
//! ```text
//! p = {x: a, y: b}                     (nothing)
//! if (p.x > 0) keep(p)           =>    if (a > 0) keep(Allocate a, b)
//! ```
//!
//! Each path decides for itself, so an object that escapes on a rare path is allocated only there. A frame state describes
//! a virtual object so that the deoptimizer can rebuild it. Objects are allocated on entering a loop, where paths that
//! disagree about them merge, and rather than form a cycle.

use gearbox_bytecode::RegisterSet;
use gearbox_vm::abi::offset;
use gearbox_vm::heap::{Buffer, CellFlags, Header};
use gearbox_vm::tiering::Rebuild;
use gearbox_vm::{CellKind, Code, DOUBLE_HOLE, ElementKind, Gc, Location, Shape, Value};
use smallvec::SmallVec;

use super::Builder;
use super::control::Activation;
use super::paths::Edge;
use super::states::Described;
use crate::{Field, Graph, NodeId, Op, Repr, Type};

/// With more objects than this in hand, they are allocated, to keep building linear.
const MAX_VIRTUALS: usize = 32;

pub(super) type Values = SmallVec<NodeId, 6>;

/// What a virtual object is, and so what its values are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// The slots, which all lie in the object.
    Object(Gc<Shape>),
    /// The elements, which the kind can hold.
    Array(ElementKind),
    /// For a call of this code: the callee, then the arguments.
    Arguments(Gc<Code>),
    /// The parent, then the slots.
    Context,
    /// The context.
    Closure(Gc<Code>),
    /// It has been allocated on this path. The one value is the real object.
    Escaped,
}

#[derive(Clone)]
pub(super) struct Virtual {
    node: NodeId,
    pub form: Form,
    pub values: Values,
}

#[derive(Clone, Default)]
pub(super) struct Virtuals {
    objects: Vec<Virtual>,
    /// Changes whenever any of them does.
    pub version: u32,
    has_grown: bool,
}

impl Virtuals {
    fn find(&self, node: NodeId) -> Option<&Virtual> {
        self.objects.iter().rev().find(|object| object.node == node)
    }

    /// The real object if `node` stands for one that has escaped, and otherwise `node`.
    #[inline]
    pub fn current(&self, node: NodeId) -> NodeId {
        self.find(node).filter(|object| object.form == Form::Escaped).map_or(node, |object| object.values[0])
    }

    fn reachable<'a>(&self, graph: &Graph, roots: impl Iterator<Item = &'a NodeId>) -> SmallVec<NodeId, 8> {
        let (mut found, mut next) = (SmallVec::<NodeId, 8>::new(), 0);
        let reach = |found: &mut SmallVec<_, _>, &node: &NodeId| {
            found.extend((graph[node].op == Op::Unallocated && !found.contains(&node)).then_some(node));
        };
        roots.for_each(|root| reach(&mut found, root));
        while let Some(&node) = found.get(next) {
            self.find(node).into_iter().flat_map(|object| &object.values).for_each(|value| reach(&mut found, value));
            next += 1;
        }
        found
    }

    pub fn keep_reachable<'a>(&mut self, graph: &Graph, roots: impl Iterator<Item = &'a NodeId>) {
        if !self.objects.is_empty() {
            let reachable = self.reachable(graph, roots);
            self.objects.retain(|object| reachable.contains(&object.node));
        }
    }

    /// Gives the objects, in order, the values that a merge has made of theirs.
    pub fn refill(&mut self, values: &[NodeId], version: u32) {
        let slots = self.objects.iter_mut().flat_map(|object| &mut object.values);
        slots.zip(values).for_each(|(slot, &value)| *slot = value);
        self.version = version;
    }
}

impl Builder<'_> {
    pub(super) fn new_virtual(&mut self, form: Form, values: Values) -> NodeId {
        let node = self.graph.add(Op::Unallocated, Repr::Tagged, &[], self.position());
        self.graph[node].ty = match form {
            Form::Array(_) => Type::ARRAY,
            Form::Context => Type::INTERNAL,
            Form::Closure(_) => Type::CLOSURE,
            _ => Type::OTHER_OBJECT,
        };
        self.counts.unallocated += 1;
        self.path.virtuals.objects.push(Virtual { node, form, values });
        self.path.virtuals.has_grown = true;
        if self.settings.defers_allocation { node } else { self.real(node) }
    }

    #[inline]
    pub(super) fn current(&self, node: NodeId) -> NodeId {
        if self.graph[node].op == Op::Unallocated { self.path.virtuals.current(node) } else { node }
    }

    pub(super) fn as_virtual(&self, node: NodeId) -> Option<&Virtual> {
        (self.graph[node].op == Op::Unallocated)
            .then(|| self.path.virtuals.find(node))?
            .filter(|object| object.form != Form::Escaped)
    }

    pub(super) fn is_virtual(&self, node: NodeId) -> bool {
        self.as_virtual(node).is_some()
    }

    /// One of a virtual object's values.
    pub(super) fn virtual_value(&self, node: NodeId, index: usize) -> Option<NodeId> {
        self.as_virtual(node)?.values.get(index).map(|&value| self.current(value))
    }

    /// The elements of a virtual array or arguments object, if none may be a hole.
    pub(super) fn virtual_elements(&self, node: NodeId) -> Option<Values> {
        let object = self.as_virtual(node)?;
        let skipped = match object.form {
            Form::Array(_) => 0,
            Form::Arguments(_) => 1,
            _ => return None,
        };
        let elements: Values = object.values[skipped..].iter().map(|&value| self.current(value)).collect();
        elements.iter().all(|&element| self.graph[element].ty != Type::HOLE).then_some(elements)
    }

    /// Sets or appends one of a virtual object's values, unless the object would then contain itself.
    pub(super) fn set_virtual(&mut self, node: NodeId, form: Form, index: usize, value: NodeId) -> bool {
        if self.path.virtuals.reachable(&self.graph, [value].iter()).contains(&node) {
            return false;
        }
        let object = self.virtual_mut(node);
        object.form = form;
        match object.values.get_mut(index) {
            Some(slot) => *slot = value,
            None => object.values.push(value),
        }
        true
    }

    fn virtual_mut(&mut self, node: NodeId) -> &mut Virtual {
        self.path.virtuals.version = self.stamp();
        self.path.virtuals.objects.iter_mut().rev().find(|object| object.node == node).expect("the object is in hand")
    }

    /// The value itself, allocated now if it is a virtual object.
    #[inline]
    pub(super) fn real(&mut self, node: NodeId) -> NodeId {
        if self.graph[node].op == Op::Unallocated { self.escape(node) } else { node }
    }

    fn escape(&mut self, node: NodeId) -> NodeId {
        let Virtual { form, mut values, .. } = self.path.virtuals.find(node).expect("the object is in hand").clone();
        if form == Form::Escaped {
            return values[0];
        }
        values.iter_mut().for_each(|value| *value = self.real(*value));
        let object = self.allocate_form(form, &values);
        self.graph[object].ty = self.graph[node].ty;
        self.counts.unallocated = self.counts.unallocated.saturating_sub(1);
        *self.virtual_mut(node) = Virtual { node, form: Form::Escaped, values: SmallVec::from(&[object]) };
        object
    }

    fn allocate(&mut self, header: Header, bytes: usize, has_elements: bool, words: &[NodeId]) -> NodeId {
        self.append(Op::Allocate { header: header.bits(), bytes: bytes as u16, has_elements }, Repr::Tagged, words)
    }

    /// An object whose buffer of elements, or none, is followed by `fields`.
    fn allocate_object(&mut self, header: Header, bytes: usize, elements: Option<NodeId>, fields: &[NodeId]) -> NodeId {
        let first = elements.unwrap_or_else(|| self.word(0));
        let words: Values = [first].into_iter().chain(fields.iter().map(|&field| self.boxed(field))).collect();
        self.allocate(header, bytes, elements.is_some(), &words)
    }

    fn allocate_elements(&mut self, kind: ElementKind, elements: &[NodeId]) -> Option<NodeId> {
        let capacity = Buffer::rounded_capacity(elements.first().map(|_| elements.len())?);
        let hole = if kind == ElementKind::Double { self.word(DOUBLE_HOLE) } else { self.constant(Value::HOLE) };
        let mut word = |&element: &NodeId| match kind {
            _ if self.graph[element].ty == Type::HOLE => hole,
            ElementKind::Double => self.compute(Op::Convert(crate::Conversion::Float64), Repr::Float64, &[element]),
            _ => self.boxed(element),
        };
        let words: Values = elements.iter().map(&mut word).chain(std::iter::repeat(hole)).take(capacity).collect();
        let buffer =
            self.allocate(Header::internal(CellKind::Values, capacity as u32), 8 + capacity * 8, false, &words);
        self.graph[buffer].repr = Repr::Word;
        Some(buffer)
    }

    /// Allocates an object, and remembers what is in it.
    fn allocate_form(&mut self, form: Form, values: &[NodeId]) -> NodeId {
        let header = |kind, shape: Gc<Shape>, elements| Header::new(kind, shape.id(), elements, CellFlags::empty());
        let shape = self.shape_of_form(form);
        let (object, fields): (_, SmallVec<Field, 6>) = match (form, shape) {
            (Form::Object(shape), _) => {
                let object = self.allocate_object(
                    header(CellKind::Object, shape, ElementKind::Object),
                    shape.object_bytes(),
                    None,
                    values,
                );
                let field = |field: &gearbox_vm::Field| match shape.location(field.slot) {
                    Location::Inline(offset) | Location::Outline(offset) => Field::property(offset, field.key),
                };
                (object, shape.fields().iter().map(field).collect())
            }
            (Form::Array(kind), Some(shape)) => {
                let (elements, length) = (self.allocate_elements(kind, values), self.graph.int(values.len() as i32));
                let array = self.allocate_object(
                    header(CellKind::Array, shape, kind),
                    size_of::<gearbox_vm::JsArray>(),
                    elements,
                    &[length],
                );
                self.remember(Op::Load(Field::ARRAY_LENGTH), &[array], length);
                self.graph[array].ty = Type::ARRAY;
                self.learn_kinds(array, kind.bit(), array);
                (array, SmallVec::new())
            }
            (Form::Arguments(code), Some(shape)) => {
                let (_, poisoned, iterator) = self.vm.arguments_layout(code.template.strict);
                let callee = poisoned.map_or(values[0], |poisoned| self.constant(poisoned));
                let fields = [self.graph.int(values.len() as i32 - 1), callee, self.constant(iterator)];
                let elements = self.allocate_elements(ElementKind::Object, &values[1..]);
                (
                    self.allocate_object(
                        header(CellKind::Object, shape, ElementKind::Object),
                        shape.object_bytes(),
                        elements,
                        &fields,
                    ),
                    SmallVec::new(),
                )
            }
            (Form::Closure(code), _) => {
                const _: () = assert!(
                    offset::CLOSURE_CODE == 16 && offset::CLOSURE_CONTEXT == 24 && offset::CLOSURE_INSTANCE_SHAPE == 32
                );
                let (zero, code_value, context) = (self.word(0), self.constant(code), self.boxed(values[0]));
                let bytes = size_of::<gearbox_vm::JsClosure>();
                let closure =
                    self.allocate(self.vm.closure_header(code.kind), bytes, false, &[zero, code_value, context, zero]);
                self.remember(Op::Load(Field::CLOSURE_CODE), &[closure], code_value);
                (closure, SmallVec::from(&[Field::CLOSURE_CONTEXT]))
            }
            _ => {
                let (size, words): (_, Values) =
                    (values.len() as u32 - 1, values.iter().map(|&value| self.boxed(value)).collect());
                let context =
                    self.allocate(Header::internal(CellKind::Context, size), 8 + words.len() * 8, false, &words);
                (context, [Field::CONTEXT_PARENT].into_iter().chain((0..size).map(Field::context_slot)).collect())
            }
        };
        fields.into_iter().zip(values).for_each(|(field, &value)| self.remember(Op::Load(field), &[object], value));
        self.graph[object].ty = if shape.is_some() { Type::OBJECT } else { Type::CELL };
        shape.into_iter().for_each(|shape| self.learn_shapes(object, &[shape], object));
        object
    }

    pub(super) fn shape_of_form(&mut self, form: Form) -> Option<Gc<Shape>> {
        match form {
            Form::Object(shape) => Some(shape),
            Form::Array(_) => Some(self.vm.array_shape()),
            Form::Arguments(code) => Some(self.vm.arguments_layout(code.template.strict).0),
            Form::Closure(code) => Some(self.vm.closure_shape(code.kind)),
            Form::Context | Form::Escaped => None,
        }
    }

    /// A value as a frame state holds it. Only the first description of an object lists what is in it.
    pub(super) fn describe(&mut self, node: NodeId, described: &mut Described) -> NodeId {
        if self.graph[node].op != Op::Unallocated {
            return node;
        }
        described.is_changeable = true;
        let Virtual { form, values, .. } = self.path.virtuals.find(node).expect("the object is in hand").clone();
        let (kind, first) = match form {
            Form::Escaped => return values[0],
            Form::Object(shape) => (Rebuild::Object, Some(self.constant(shape))),
            Form::Closure(code) => (Rebuild::Closure, Some(self.constant(code))),
            Form::Array(kind) => (Rebuild::Array(kind), None),
            Form::Arguments(_) => (Rebuild::Arguments, None),
            Form::Context => (Rebuild::Context, None),
        };
        let mut operands = Values::new();
        if !described.objects.contains(&node) {
            described.objects.push(node);
            operands.extend(first.into_iter().chain(values.into_iter().map(|value| self.describe(value, described))));
        }
        self.graph.add(Op::Virtual { kind, number: node.index() as u32 }, Repr::Tagged, &operands, 0)
    }

    /// Allocates every object that the `live` registers or any caller can reach.
    pub(super) fn allocate_reachable(&mut self, live: &RegisterSet) {
        let frame = &self.frame;
        let own = live
            .iter()
            .chain([gearbox_bytecode::Reg::CALLEE])
            .map(|reg| &frame.registers[reg.index()])
            .chain(&frame.new_target);
        self.path.virtuals.keep_reachable(&self.graph, own.chain(self.callers.iter().flat_map(Activation::held)));
        for index in 0..self.path.virtuals.objects.len() {
            self.escape(self.path.virtuals.objects[index].node);
        }
        live.iter().for_each(|reg| self.assign(reg, self.current(self.frame.registers[reg.index()])));
    }

    /// Called between instructions.
    pub(super) fn limit_virtuals(&mut self) {
        if std::mem::take(&mut self.path.virtuals.has_grown) && self.path.virtuals.objects.len() > MAX_VIRTUALS {
            self.allocate_reachable(self.frame.flow.live_before(gearbox_bytecode::Pc(self.frame.pc.0 + 1)));
        }
    }

    /// Allocates objects on each edge until all agree on those that are left. Appends their values to each edge's own.
    pub(super) fn agree_on_virtuals(&mut self, edges: &mut [Edge]) -> Virtuals {
        if edges.iter().all(|edge| edge.path.virtuals.objects.is_empty()) {
            return Virtuals::default();
        }
        let count = edges[0].values.len();
        let is_shared = |node: &NodeId| edges.iter().all(|edge| edge.path.virtuals.find(*node).is_some());
        let shared: Values =
            edges[0].path.virtuals.objects.iter().map(|object| object.node).filter(is_shared).collect();
        loop {
            let layout =
                |edge: &Edge, node| edge.path.virtuals.find(node).map(|object| (object.form, object.values.len()));
            let disputed = shared
                .iter()
                .copied()
                .find(|&node| edges.iter().any(|edge| layout(edge, node) != layout(&edges[0], node)));
            if let Some(node) = disputed {
                edges.iter_mut().for_each(|edge| _ = self.on_path(&mut edge.path, |builder| builder.escape(node)));
                continue;
            }
            for Edge { path, values } in edges.iter_mut() {
                values.truncate(count);
                values.extend(
                    shared
                        .iter()
                        .flat_map(|&node| path.virtuals.find(node))
                        .flat_map(|object| object.values.iter().copied()),
                );
            }
            let mut has_escaped = false;
            for index in 0..edges[0].values.len() {
                if edges.iter().any(|edge| edge.values[index] != edges[0].values[index]) {
                    for Edge { path, values } in
                        edges.iter_mut().filter(|edge| edge.path.virtuals.find(edge.values[index]).is_some())
                    {
                        let before = path.virtuals.version;
                        values[index] = self.on_path(path, |builder| builder.escape(values[index]));
                        has_escaped |= before != path.virtuals.version;
                    }
                }
            }
            if !has_escaped {
                let mut virtuals = edges[0].path.virtuals.clone();
                virtuals.objects.retain(|object| shared.contains(&object.node));
                return virtuals;
            }
        }
    }
}
