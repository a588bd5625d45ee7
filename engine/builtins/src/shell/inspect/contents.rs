//! What arrays, collections, buffers and promises show besides their properties.

use gearbox_runtime::promise::{Outcome, PromiseData};
use gearbox_vm::{ArrayBuffer, IntoKey, JsResult, Key, Object, Property, Proto, Value, Vm};

use super::layout::counted;
use super::{Inspector, Name};

/// The most elements, items or bytes that are shown.
pub const MAX_ITEMS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Nothing,
    Elements,
    /// A `Map` or a `Set`.
    Collection(Proto),
    Weak,
    Bytes,
    View,
    Promise,
}

pub struct Listed {
    pub entries: Vec<String>,
    pub are_numbers: bool,
}

impl Kind {
    pub fn of(object: Object) -> Kind {
        match object.class().name {
            _ if object.as_array().is_some() || object.as_typed_array().is_some() => Kind::Elements,
            "Map" => Kind::Collection(Proto::Map),
            "Set" => Kind::Collection(Proto::Set),
            "WeakMap" | "WeakSet" => Kind::Weak,
            "ArrayBuffer" => Kind::Bytes,
            "DataView" => Kind::View,
            "Promise" => Kind::Promise,
            _ => Kind::Nothing,
        }
    }

    fn size(self, vm: &mut Vm, object: Object) -> JsResult<usize> {
        let size = match (self, object.as_typed_array()) {
            (_, Some(array)) => array.len().into(),
            (Kind::Elements, _) => object.get(vm, vm.names.length)?,
            (Kind::Collection(proto), _) => {
                let key = "size".into_key(vm);
                vm.proto(proto).get_with_receiver(vm, key, object.into())?
            }
            _ => Value::int(0),
        };
        Ok(size.as_number().unwrap_or_default() as usize)
    }

    pub fn is_empty(self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        Ok(matches!(self, Kind::Nothing | Kind::Elements | Kind::Collection(_)) && self.size(vm, object)? == 0)
    }

    /// The opening brace with the name before it, and the closing one.
    pub fn braces(self, vm: &mut Vm, object: Object, name: &Name, has_base: bool) -> JsResult<(String, char)> {
        let sized = format!("({})", self.size(vm, object)?);
        Ok(match self {
            _ if name.kind == "Arguments" => ("[Arguments] {".to_owned(), '}'),
            Kind::Elements if name.is("Array") => ("[".to_owned(), ']'),
            Kind::Elements => (name.with_size(&sized) + " [", ']'),
            Kind::Collection(_) => (name.with_size(&sized) + " {", '}'),
            _ if has_base || name.is("Object") => ("{".to_owned(), '}'),
            _ => (name.with_size("") + " {", '}'),
        })
    }
}

fn more(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| format!("... {}", counted(count, &format!("more {noun}"))))
}

impl Inspector<'_> {
    pub(super) fn contents(&mut self, object: Object, kind: Kind) -> JsResult<Listed> {
        let size = kind.size(self.vm, object)?;
        let entries = match kind {
            Kind::Nothing => Vec::new(),
            Kind::Elements => return self.elements(object, size.min(u32::MAX as usize) as u32),
            Kind::Collection(proto) => self.items(object, proto, size)?,
            Kind::Weak => vec!["<items unknown>".to_owned()],
            Kind::Bytes => object.downcast::<ArrayBuffer>().map(|buffer| bytes(&buffer)).unwrap_or_default(),
            Kind::View => self.view(object)?,
            Kind::Promise => vec![match object.downcast::<PromiseData>().and_then(|promise| promise.outcome()) {
                None => "<pending>".to_owned(),
                Some(Outcome::Fulfilled(value)) => self.value(value)?,
                Some(Outcome::Rejected(reason)) => format!("<rejected> {}", self.value(reason)?),
            }],
        };
        Ok(Listed { entries, are_numbers: false })
    }

    fn elements(&mut self, object: Object, length: u32) -> JsResult<Listed> {
        let (mut listed, mut index) = (Listed { entries: Vec::new(), are_numbers: true }, 0);
        // Only listed once a hole is met.
        let mut indices: Option<Vec<u32>> = None;
        while index < length && listed.entries.len() < MAX_ITEMS {
            let element = object.get_own_property(self.vm, Key::index(index))?;
            let value = element.and_then(Property::value);
            listed.are_numbers &= value.is_some_and(|value| value.is_number() || value.as_bigint().is_some());
            if element.is_some() {
                listed.entries.push(self.property(element)?);
                index += 1;
                continue;
            }
            let indices = match &indices {
                Some(indices) => indices,
                None => indices.insert(object.own_keys(self.vm)?.iter().filter_map(|key| key.as_index()).collect()),
            };
            let next = indices.get(indices.partition_point(|&present| present <= index)).map_or(length, |&next| next);
            listed.entries.push(format!("<{}>", counted((next - index) as usize, "empty item")));
            index = next;
        }
        listed.entries.extend(more(length.saturating_sub(index) as usize, "item"));
        Ok(listed)
    }

    fn view(&mut self, view: Object) -> JsResult<Vec<String>> {
        let field = |name: &str| {
            // The getters throw once the buffer is detached.
            let value = view.get(self.vm, name).map_err(|throw| self.vm.catch(throw)).unwrap_or_default();
            Ok(format!("[{name}]: {}", self.value(value)?))
        };
        ["byteLength", "byteOffset", "buffer"].into_iter().map(field).collect()
    }

    fn items(&mut self, collection: Object, proto: Proto, size: usize) -> JsResult<Vec<String>> {
        let method = self.vm.proto(proto).get(self.vm, "entries")?;
        let (iterator, mut entries) = (self.vm.call(method, collection.into(), &[])?, Vec::new());
        for _ in 0..size.min(MAX_ITEMS) {
            let step = self.vm.invoke(iterator, self.vm.names.next, &[])?;
            let pair = self.vm.get(step, self.vm.names.value)?;
            let (key, value) = (self.vm.get(pair, Key::index(0))?, self.vm.get(pair, Key::index(1))?);
            let key = self.value(key)?;
            entries.push(if proto == Proto::Map { format!("{key} => {}", self.value(value)?) } else { key });
        }
        entries.extend(more(size.saturating_sub(MAX_ITEMS), "item"));
        Ok(entries)
    }
}

fn bytes(buffer: &ArrayBuffer) -> Vec<String> {
    let shown = buffer.bytes().iter().take(MAX_ITEMS).map(|byte| format!("{byte:02x}"));
    let text: Vec<String> = shown.chain(more(buffer.byte_length.saturating_sub(MAX_ITEMS), "byte")).collect();
    let contents =
        if buffer.is_detached() { "(detached)".to_owned() } else { format!("[Uint8Contents]: <{}>", text.join(" ")) };
    vec![contents, format!("[byteLength]: {}", buffer.byte_length)]
}
