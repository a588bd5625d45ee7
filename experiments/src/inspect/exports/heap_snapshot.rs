//! V8's heap snapshot format. A shape is what DevTools calls a map.

use std::collections::HashMap;
use std::io::{self, Write};

use gearbox_vm::inspection::{HeapCell, Link};
use gearbox_vm::{CellKind, Value, Vm};
use serde_json::json;

const NODE_FIELDS: [&str; 6] = ["type", "name", "id", "self_size", "edge_count", "detachedness"];
const NODE_TYPES: [&str; 15] = [
    "hidden",
    "array",
    "string",
    "object",
    "code",
    "closure",
    "regexp",
    "number",
    "native",
    "synthetic",
    "concatenated string",
    "sliced string",
    "symbol",
    "bigint",
    "object shape",
];
const EDGE_TYPES: [&str; 7] = ["context", "element", "property", "internal", "hidden", "shortcut", "weak"];
const MOST_CHARACTERS: usize = 1024;
/// No cell has these ids.
const ROOT: u32 = 1;
const GC_ROOTS: u32 = 3;

#[derive(Default)]
struct Snapshot {
    nodes: Vec<[usize; NODE_FIELDS.len()]>,
    /// The type, the name or index, and the id of the target.
    edges: Vec<[usize; 3]>,
    strings: Vec<String>,
    string_numbers: HashMap<String, usize>,
}

fn number_of(name: &str, names: &[&str]) -> usize {
    names.iter().position(|known| *known == name).expect("the format has that type")
}

impl Snapshot {
    fn string(&mut self, text: String) -> usize {
        *self.string_numbers.entry(text).or_insert_with_key(|text| {
            self.strings.push(text.clone());
            self.strings.len() - 1
        })
    }

    fn add(&mut self, (kind, name): (&str, String), id: u32, bytes: usize, links: Vec<(Link, u32)>) {
        let name = self.string(name);
        self.nodes.push([number_of(kind, &NODE_TYPES), name, id as usize, bytes, links.len(), 0]);
        for (index, (link, target)) in links.into_iter().enumerate() {
            let (kind, name) = match link {
                Link::Property(key) => ("property", self.string(key.to_string())),
                Link::Element(index) => ("element", index as usize),
                Link::Slot(slot) => ("context", self.string(format!("slot {slot}"))),
                Link::Internal(name) => ("internal", self.string(name.into())),
                Link::Hidden => ("hidden", index),
            };
            self.edges.push([number_of(kind, &EDGE_TYPES), name, target as usize]);
        }
    }
}

fn type_and_name(vm: &mut Vm, value: Value, kind: CellKind) -> (&'static str, String) {
    match kind {
        CellKind::String => match value.as_string().and_then(|string| string.flat_units()) {
            Some(units) => (
                "string",
                String::from_utf16_lossy(&Vec::from_iter((0..MOST_CHARACTERS).map_while(|at| units.get(at)))),
            ),
            None => ("concatenated string", "(concatenated string)".into()),
        },
        CellKind::Symbol => ("symbol", vm.describe(value)),
        CellKind::BigInt => ("bigint", "bigint".into()),
        CellKind::Closure | CellKind::Native => ("closure", vm.name_of(value)),
        CellKind::Code => ("code", vm.name_of(value)),
        CellKind::MachineCode => ("code", "(machine code)".into()),
        CellKind::Shape => ("object shape", format!("system / Map {}", vm.name_of(value))),
        CellKind::Context => ("object", "system / Context".into()),
        _ if value == vm.global().into() => ("object", "global".into()),
        _ => value
            .as_object()
            .map_or(("hidden", format!("system / {kind:?}")), |it| ("object", vm.constructor_name(it.shape()))),
    }
}

pub fn write(vm: &mut Vm, file: &mut impl Write) -> io::Result<()> {
    let mut snapshot = Snapshot::default();
    let user_roots = vec![(Link::Element(1), GC_ROOTS), (Link::Element(2), vm.global().id())];
    snapshot.add(("synthetic", String::new()), ROOT, 0, user_roots);
    let roots = vm.walk_heap(|vm, HeapCell { cell, bytes, links }| {
        let links = links.into_iter().map(|(link, target)| (link, target.id())).collect();
        snapshot.add(type_and_name(vm, cell.into(), cell.kind), cell.id(), bytes, links);
    })?;
    let roots = (1..).zip(roots).map(|(index, root)| (Link::Element(index), root.id())).collect();
    snapshot.add(("synthetic", "(GC roots)".into()), GC_ROOTS, 0, roots);

    let Snapshot { nodes, mut edges, strings, .. } = snapshot;
    let offsets: HashMap<usize, usize> =
        nodes.iter().map(|node| node[2]).zip((0..).step_by(NODE_FIELDS.len())).collect();
    edges.iter_mut().for_each(|edge| edge[2] = offsets[&edge[2]]);
    let meta = json!({
        "node_fields": NODE_FIELDS,
        "node_types": [NODE_TYPES, "string", "number", "number", "number", "number"],
        "edge_fields": ["type", "name_or_index", "to_node"],
        "edge_types": [EDGE_TYPES, "string_or_number", "node"],
        "trace_function_info_fields": ["function_id", "name", "script_name", "script_id", "line", "column"],
        "trace_node_fields": ["id", "function_info_index", "count", "size", "children"],
        "sample_fields": ["timestamp_us", "last_assigned_id"],
        "location_fields": ["object_index", "script_id", "line", "column"],
    });
    let header =
        json!({ "meta": meta, "node_count": nodes.len(), "edge_count": edges.len(), "trace_function_count": 0 });
    // Readers stream the file, and expect the parts in this order and each on a line of its own.
    write!(file, "{{\"snapshot\":{header},\n\"nodes\":")?;
    serde_json::to_writer(&mut *file, nodes.as_flattened())?;
    write!(file, ",\n\"edges\":")?;
    serde_json::to_writer(&mut *file, edges.as_flattened())?;
    write!(
        file,
        ",\n\"trace_function_infos\":[],\n\"trace_tree\":[],\n\"samples\":[],\n\"locations\":[],\n\"strings\":"
    )?;
    serde_json::to_writer(&mut *file, &strings)?;
    writeln!(file, "}}")
}
