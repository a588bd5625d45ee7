//! The view `shapes`: the tree of transitions.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use gearbox_vm::inspection::{Detail, Site};
use gearbox_vm::{Attributes, Location};
use serde::Serialize;

use super::drawing::Diagram;
use super::run::{Place, Run};

#[derive(Serialize)]
pub struct Shape {
    id: usize,
    parent: Option<usize>,
    /// How many forks lie above it.
    depth: usize,
    name: String,
    /// What it adds to its parent, or what a root is.
    step: String,
    field: Option<Field>,
    made_at: Option<Place>,
    /// At exit.
    live_objects: usize,
    /// It is a root, or has siblings.
    starts_branch: bool,
}

#[derive(Serialize)]
struct Field {
    key: String,
    /// In bytes.
    offset: u16,
    /// If not, the offset is in the object's buffer of further slots.
    in_object: bool,
    types: Vec<&'static str>,
}

impl Run<'_> {
    /// The instruction that made each shape.
    pub fn makers(&self) -> HashMap<usize, Site> {
        let made = self.details().filter_map(|(_, detail)| match *detail {
            Detail::Shape { shape, site } => Some((shape, site?)),
            _ => None,
        });
        made.collect()
    }

    /// Those that the chosen functions made or met, and their ancestors. Each comes after its parent.
    pub fn shapes(&mut self) -> Result<Vec<Shape>, String> {
        let mut live: HashMap<u32, usize> = HashMap::new();
        let walked = self.vm.walk_heap(|vm, found| {
            if let Some(object) = gearbox_vm::Value::from(found.cell).as_object() {
                *live.entry(object.shape().id()).or_default() += 1;
                vm.note_fields(object.into());
            }
        });
        walked.map_err(|error| format!("cannot walk the heap: {error}"))?;

        let (makers, all) = (self.makers(), self.vm.inspected_shapes().to_vec());
        let met = self.details().filter_map(|(_, detail)| match *detail {
            Detail::Met { site, shape } if all[shape].parent.is_some() => Some((shape, site)),
            _ => None,
        });
        let wanted = met.chain(makers.clone()).filter(|(_, site)| self.is_chosen(site.function));
        let mut pending: Vec<usize> = wanted.map(|(shape, _)| shape).collect();
        let mut children: BTreeMap<Option<usize>, BTreeSet<usize>> = BTreeMap::new();
        while let Some(id) = pending.pop() {
            let parent = all[id].parent.map(|parent| self.vm.shape_number(parent));
            if children.entry(parent).or_default().insert(id) {
                pending.extend(parent);
            }
        }

        let below = |parent: Option<usize>, depth: usize| {
            let ids = children.get(&parent).into_iter().flatten();
            let is_fork = parent.is_some() && ids.clone().count() > 1;
            ids.rev().map(move |&id| (id, parent, depth + usize::from(is_fork), is_fork || parent.is_none()))
        };
        let (mut shapes, mut pending) = (Vec::new(), Vec::from_iter(below(None, 0)));
        while let Some((id, parent, depth, starts_branch)) = pending.pop() {
            pending.extend(below(Some(id), depth));
            let shape = all[id];
            let step = match shape.last_field() {
                Some(field) if field.attributes == Attributes::ALL => format!("+ {}", field.key),
                Some(field) => format!("+ {} ({})", field.key, restrictions(field.attributes)),
                None if parent.is_some() => "not extensible".into(),
                None => format!("{} with {} in-object slots", self.vm.constructor_name(shape), shape.inline_capacity),
            };
            let field = shape.last_field().map(|field| {
                let location @ (Location::Inline(offset) | Location::Outline(offset)) = shape.location(field.slot);
                let in_object = matches!(location, Location::Inline(_));
                Field { key: field.key.to_string(), offset, in_object, types: self.vm.field_types(id) }
            });
            let (name, made_at) = (self.shape_name(id), makers.get(&id).map(|&site| self.place(site)));
            let live_objects = live.get(&shape.id()).copied().unwrap_or(0);
            shapes.push(Shape { id, parent, depth, name, step, field, made_at, live_objects, starts_branch });
        }
        Ok(shapes)
    }
}

fn restrictions(attributes: Attributes) -> String {
    let names = [
        (Attributes::WRITABLE, "read-only"),
        (Attributes::ENUMERABLE, "hidden"),
        (Attributes::CONFIGURABLE, "permanent"),
    ];
    names.iter().filter(|(flag, _)| !attributes.contains(*flag)).map(|(_, name)| *name).collect::<Vec<_>>().join(", ")
}

impl Shape {
    fn notes(&self) -> Vec<String> {
        let offset =
            |field: &Field| format!("{} {}", if field.in_object { "offset" } else { "outside, offset" }, field.offset);
        let types = self.field.iter().filter(|field| !field.types.is_empty()).map(|field| field.types.join(" | "));
        let made = self.made_at.iter().map(|place| format!("made at {place}"));
        let live = (self.live_objects > 0).then(|| format!("{} alive", self.live_objects));
        self.field.iter().map(offset).chain(types).chain(made).chain(live).collect()
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let branch = if self.starts_branch { "└ " } else { "  " };
        let indent = if self.parent.is_some() { format!("{}{branch}", "  ".repeat(self.depth)) } else { String::new() };
        let step = format!("{indent}#{} {}", self.id, self.step);
        writeln!(f, "{}", format!("{step:<32} {}", self.notes().join(", ")).trim_end())
    }
}

pub fn diagram(shapes: &[Shape]) -> Diagram {
    let lines = |shape: &Shape| [vec![format!("#{} {}", shape.id, shape.step)], shape.notes()].concat();
    Diagram {
        boxes: shapes.iter().map(|shape| (shape.id as u32, lines(shape))).collect(),
        arrows: shapes.iter().filter_map(|shape| Some((shape.parent? as u32, shape.id as u32))).collect(),
    }
}
