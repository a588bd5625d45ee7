//! Short names for shapes and cells. Making one runs no JavaScript, and allocates nothing in the heap.

use crate::{CellKind, Code, Gc, Shape, Value, Vm};

const MOST_KEYS: usize = 6;
const MOST_CHARACTERS: usize = 40;

impl Code {
    /// Its name, or words in place of none.
    pub fn name(&self) -> String {
        let template = &self.template;
        match template.display_name() {
            name if !name.is_empty() => name,
            _ if (template.span.end - template.span.start) as usize == template.source.text.len() => "(script)".into(),
            _ => "(anonymous)".into(),
        }
    }
}

impl Vm {
    /// The name of the constructor that the shape's prototype points to, or else of its class.
    pub fn constructor_name(&self, shape: Gc<Shape>) -> String {
        let constructor = shape.prototype.and_then(|prototype| prototype.peek(self.names.constructor));
        constructor.filter(|value| value.is_callable()).map_or_else(|| shape.class.name.to_owned(), |f| self.name_of(f))
    }

    /// Such as `{id, price}`, `Point {x, y}` or `Object (dictionary)`.
    pub fn shape_name(&self, shape: Gc<Shape>) -> String {
        let constructor = self.constructor_name(shape);
        if shape.is_dictionary() {
            return format!("{constructor} (dictionary)");
        }
        let mut keys: Vec<String> = shape.fields().iter().map(|field| field.key.to_string()).collect();
        if keys.len() > MOST_KEYS {
            // Relatives in the tree differ at the end.
            let left_out = MOST_KEYS / 2..keys.len() - MOST_KEYS / 2;
            keys.splice(left_out.clone(), [format!("… {} more …", left_out.len())]);
        }
        let constructor = if constructor == "Object" { String::new() } else { constructor + " " };
        format!("{constructor}{{{}}}{}", keys.join(", "), if shape.extensible { "" } else { " (not extensible)" })
    }

    /// For any value, and for the engine's own cells.
    pub fn name_of(&self, value: Value) -> String {
        let Some(cell) = value.as_cell() else { return format!("{value:?}") };
        match cell.kind {
            CellKind::Shape => self.shape_name(cell.cast()),
            CellKind::Code => cell.cast::<Code>().name(),
            CellKind::Closure => cell.cast::<crate::JsClosure>().code.name(),
            CellKind::Native => cell.cast::<crate::JsNative>().name.to_rust_string(),
            CellKind::String => {
                let units = cell.cast::<crate::JsString>().flat_units();
                let start =
                    |units: crate::Units| (0..MOST_CHARACTERS).map_while(|at| units.get(at)).collect::<Vec<_>>();
                units.map_or("(rope)".into(), |units| format!("{:?}", String::from_utf16_lossy(&start(units))))
            }
            kind if kind >= CellKind::Object => cell.shape().class.name.to_owned(),
            kind => format!("{kind:?}"),
        }
    }
}
