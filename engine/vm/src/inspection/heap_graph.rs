//! The heap as a graph, for snapshots.

use rustc_hash::FxHashSet;

use crate::heap::Header;
use crate::{CellKind, Collection, Gc, Key, Value, Vm};

/// How one cell leads to another.
pub enum Link {
    Property(Key),
    Element(u32),
    /// A variable that closures have captured, by its slot.
    Slot(usize),
    /// A field of the engine's own.
    Internal(&'static str),
    /// Any other pointer that the collector follows.
    Hidden,
}

pub struct HeapCell {
    pub cell: Gc<Header>,
    /// With its buffers, and the memory outside the heap that it owns.
    pub bytes: usize,
    pub links: Vec<(Link, Gc<Header>)>,
}

impl Vm {
    /// Collects garbage, shows `visit` every cell that is left, and returns the roots. It must not run JavaScript.
    pub fn walk_heap(&mut self, mut visit: impl FnMut(&mut Vm, HeapCell)) -> std::io::Result<Vec<Gc<Header>>> {
        self.collect(Collection::Major);
        self.without_collection(|vm| {
            let mut surveyor = crate::heap::Surveyor::new(vm)?;
            let roots = surveyor.roots(vm);
            let mut found: FxHashSet<_> = roots.iter().copied().collect();
            let mut pending = Vec::from_iter(found.iter().copied());
            while let Some(cell) = pending.pop() {
                let (targets, bytes) = surveyor.survey(vm, cell);
                let named = named_links(cell).into_iter().filter_map(|(link, value)| Some((link, value.as_cell()?)));
                let mut links: Vec<_> = named.collect();
                let listed: FxHashSet<_> = links.iter().map(|&(_, target)| target).collect();
                links
                    .extend(targets.into_iter().filter(|cell| !listed.contains(cell)).map(|cell| (Link::Hidden, cell)));
                pending.extend(links.iter().map(|&(_, target)| target).filter(|&target| found.insert(target)));
                visit(vm, HeapCell { cell, bytes, links });
            }
            Ok(roots)
        })
    }
}

fn named_links(cell: Gc<Header>) -> Vec<(Link, Value)> {
    let (value, mut links) = (Value::from(cell), Vec::new());
    if let Some(context) = value.as_context() {
        links.push((Link::Internal("previous"), context.parent));
        links.extend(context.slots().iter().enumerate().map(|(slot, &value)| (Link::Slot(slot), value)));
    } else if cell.kind == CellKind::Shape {
        let shape = cell.cast::<crate::Shape>();
        links.extend(shape.parent.map(|parent| (Link::Internal("back_pointer"), parent.into())));
        links.extend(shape.prototype.map(|prototype| (Link::Internal("prototype"), prototype.into())));
    } else if let Some(object) = value.as_object() {
        let shape = object.shape();
        let keys: Vec<Key> = match &shape.dictionary {
            Some(dictionary) => dictionary.keys().collect(),
            None => shape.fields().iter().map(|field| field.key).collect(),
        };
        links.extend(keys.into_iter().filter_map(|key| Some((Link::Property(key), object.own_named(key)?.stored))));
        let indices = if object.kind() == CellKind::TypedArray { Vec::new() } else { object.element_indices() };
        links.extend(indices.into_iter().filter_map(|at| Some((Link::Element(at), object.own_element(at)?.stored))));
        links.push((Link::Internal("map"), shape.into()));
        if let Some(closure) = value.as_closure() {
            links.extend([
                (Link::Internal("shared"), closure.code.into()),
                (Link::Internal("context"), closure.context),
            ]);
        }
    }
    links
}
