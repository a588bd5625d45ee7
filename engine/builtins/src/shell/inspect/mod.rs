//! Values as text for people, laid out as Node does it.

mod contents;
mod layout;

use gearbox_bytecode::FunctionKind;
use gearbox_vm::{ErrorData, IntoKey, JsResult, Key, List, Object, Property, Proto, Unpacked, Value, Vm};

use crate::fundamental::Proxy;
use layout::Block;
pub(super) use layout::width;

/// How many levels of objects inside an object are shown.
const DEFAULT_DEPTH: usize = 2;
/// An object with more levels than this inside it never goes on one line.
const JOINED_LEVELS: usize = 2;
/// How far up a prototype chain the name of a class is looked for. Proxies can make a chain endless.
const MAX_CHAIN: usize = 1000;

/// A value as `console.log` shows it inside another. Its getters and traps are not called.
pub fn inspect(vm: &mut Vm, value: Value) -> JsResult<String> {
    inspect_to_depth(vm, value, DEFAULT_DEPTH)
}

pub(super) fn inspect_to_depth(vm: &mut Vm, value: Value, max_depth: usize) -> JsResult<String> {
    Inspector { vm, max_depth, path: List::new(), cyclic: List::new(), last_opened: 0 }.value(value)
}

pub(super) fn enumerable_keys(vm: &mut Vm, object: Object) -> JsResult<List<Key>> {
    let keys = object.own_keys(vm)?;
    keep_enumerable(vm, object, &keys)
}

fn keep_enumerable(vm: &mut Vm, object: Object, keys: &[Key]) -> JsResult<List<Key>> {
    let mut kept = List::new();
    for &key in keys {
        // A module's binding may not be initialized yet, and asking about it would throw.
        if object.class().name == "Module" && key.as_symbol().is_none()
            || object.get_own_property(vm, key)?.is_some_and(Property::is_enumerable)
        {
            kept.push(vm, key);
        }
    }
    Ok(kept)
}

struct Inspector<'a> {
    vm: &'a mut Vm,
    max_depth: usize,
    /// The objects that are being shown, outermost first.
    path: List<Object>,
    /// The objects that were met inside themselves, in the order of their numbers.
    cyclic: List<Object>,
    /// The depth of the object that was opened last.
    last_opened: usize,
}

/// What an object is called.
struct Name {
    /// Its constructor's name; none without a prototype.
    class: Option<String>,
    /// Its `Symbol.toStringTag`, if that says something else.
    tag: Option<String>,
    /// What the engine calls objects of its kind.
    kind: &'static str,
}

impl Name {
    /// Such as `Map(2)`, with `size` being `(2)`.
    fn with_size(&self, size: &str) -> String {
        let class = self.class.as_ref().map(|class| format!("{class}{size}"));
        self.tagged(class.unwrap_or_else(|| format!("[{}{size}: null prototype]", self.kind)))
    }

    fn tagged(&self, text: String) -> String {
        self.tag.iter().fold(text, |text, tag| format!("{text} [{tag}]"))
    }

    fn is(&self, class: &str) -> bool {
        self.class.as_deref() == Some(class) && self.tag.is_none()
    }
}

impl Inspector<'_> {
    fn indentation(&self) -> usize {
        2 * self.path.len()
    }

    fn value(&mut self, value: Value) -> JsResult<String> {
        Ok(match value.unpack() {
            Unpacked::String(string) => layout::string(string.units(self.vm), self.indentation()),
            Unpacked::Number(number) if number == 0.0 && number.is_sign_negative() => "-0".to_owned(),
            Unpacked::Object(object) if self.path.contains(&object) => {
                if !self.cyclic.contains(&object) {
                    self.cyclic.push(self.vm, object);
                }
                format!("[Circular *{}]", self.number_of(object).unwrap_or_default())
            }
            Unpacked::Object(object) => self.object(object)?,
            _ => self.vm.describe(value),
        })
    }

    fn number_of(&self, object: Object) -> Option<usize> {
        self.cyclic.iter().position(|&cyclic| cyclic == object).map(|index| index + 1)
    }

    fn object(&mut self, object: Object) -> JsResult<String> {
        self.vm.check_stack()?;
        if let Some(proxy) = object.downcast::<Proxy>() {
            let Some((target, _)) = proxy.0 else { return Ok("<Revoked Proxy>".to_owned()) };
            return Ok(format!("Proxy({})", self.value(target.into())?));
        }
        let (name, keys, contents) = (self.name(object)?, self.keys(object)?, contents::Kind::of(object));
        let base = self.base(object, &name)?;
        let (opening, closing) = contents.braces(self.vm, object, &name, base.is_some())?;
        if keys.is_empty() && contents.is_empty(self.vm, object)? {
            return Ok(base.unwrap_or_else(|| format!("{opening}{closing}")));
        }
        let depth = self.path.len();
        if depth > self.max_depth {
            return Ok(if name.class.is_some() { format!("[{}]", name.with_size("")) } else { name.with_size("") });
        }

        self.path.push(self.vm, object);
        self.last_opened = depth;
        let listed = self.contents(object, contents)?;
        let mut block = Block { base: base.unwrap_or_default(), opening, closing, entries: listed.entries };
        for &key in keys.iter() {
            let entry = self.entry(object, key)?;
            block.entries.push(entry);
        }
        self.path.pop();

        if let Some(number) = self.number_of(object) {
            block.base = format!("<ref *{number}> {}", block.base).trim_end().to_owned();
        }
        let trailing = usize::from(block.entries.len() > contents::MAX_ITEMS);
        let is_grid = contents == contents::Kind::Elements
            && block.arrange_in_grid(self.indentation(), trailing, listed.are_numbers && keys.is_empty());
        Ok(block.finish(self.indentation(), !is_grid && self.last_opened - depth <= JOINED_LEVELS))
    }

    fn name(&mut self, object: Object) -> JsResult<Name> {
        let (mut holder, mut class) = (object.get_prototype_of(self.vm)?, None);
        for _ in 0..MAX_CHAIN {
            let Some(prototype) = holder else { break };
            let constructor = prototype.get_own_property(self.vm, self.vm.names.constructor)?.and_then(Property::value);
            class =
                Some(constructor.map(|constructor| self.vm.function_name(constructor)).filter(|name| !name.is_empty()));
            if matches!(class, Some(Some(_))) {
                break;
            }
            holder = prototype.get_prototype_of(self.vm)?;
        }
        let class = class.map(|name| name.unwrap_or_else(|| "Object <[Object: null prototype] {}>".to_owned()));
        let kind = object.class().name;
        let key = self.vm.symbols.to_string_tag;
        let is_listed = object.get_own_property(self.vm, key)?.is_some_and(Property::is_enumerable);
        let tag = object.get(self.vm, key)?.as_string().map(|tag| tag.to_rust_string());
        let tag = tag.filter(|tag| !is_listed && !tag.is_empty() && !class.as_deref().unwrap_or(kind).contains(tag));
        Ok(Name { class, tag, kind })
    }

    /// The properties to show besides the contents.
    fn keys(&mut self, object: Object) -> JsResult<List<Key>> {
        if object.as_typed_array().is_some() {
            let keys = object.ordinary_own_keys(self.vm);
            return keep_enumerable(self.vm, object, &keys);
        }
        let mut keys = object.own_keys(self.vm)?;
        if contents::Kind::of(object) == contents::Kind::Elements
            || object.wrapped_primitive().is_some_and(Value::is_string)
        {
            keys.retain(|key| key.as_index().is_none());
        }
        let mut keys = keep_enumerable(self.vm, object, &keys)?;
        if object.downcast::<ErrorData>().is_some() {
            let names = self.vm.names;
            let stack = self.error(object)?;
            let is_in_stack = |key| {
                object.peek(key).and_then(Value::as_string).is_some_and(|text| stack.contains(&text.to_rust_string()))
            };
            keys.retain(|key| !([names.name, names.message, names.stack].contains(&key) && is_in_stack(key)));
            for name in ["cause", "errors", "error", "suppressed"] {
                let key = name.into_key(self.vm);
                if !keys.contains(&key) && object.has_own(self.vm, key)? {
                    keys.push(self.vm, key);
                }
            }
        }
        Ok(keys)
    }

    fn entry(&mut self, object: Object, key: Key) -> JsResult<String> {
        let property = object.get_own_property(self.vm, key).map_err(|throw| self.vm.catch(throw));
        let Ok(property) = property else { return Ok(format!("{}: <uninitialized>", layout::key(key))) };
        let is_hidden = property.is_some_and(|property| !property.is_enumerable());
        let name = if is_hidden { format!("[{key}]") } else { layout::key(key) };
        Ok(format!("{name}: {}", self.property(property)?))
    }

    fn property(&mut self, property: Option<Property>) -> JsResult<String> {
        let accessors = property.and_then(Property::accessors);
        Ok(match accessors.map(|pair| (pair.getter.is_callable(), pair.setter.is_callable())) {
            Some((true, true)) => "[Getter/Setter]".to_owned(),
            Some((true, false)) => "[Getter]".to_owned(),
            Some((false, true)) => "[Setter]".to_owned(),
            _ => self.value(property.and_then(Property::value).unwrap_or_default())?,
        })
    }

    /// The text of an object that has one apart from its properties.
    fn base(&mut self, object: Object, name: &Name) -> JsResult<Option<String>> {
        let subclass = |text| if name.is(name.kind) { text } else { format!("{} {text}", name.with_size("")) };
        Ok(Some(match (name.kind, object.wrapped_primitive()) {
            _ if object.is_callable() => self.function(object, name)?,
            (_, Some(primitive)) => {
                let kind = match primitive.unpack() {
                    Unpacked::Number(_) => "Number",
                    Unpacked::String(_) => "String",
                    Unpacked::Symbol(_) => "Symbol",
                    Unpacked::BigInt(_) => "BigInt",
                    _ => "Boolean",
                };
                format!("[{kind}: {}]", self.value(primitive)?)
            }
            ("Error", _) => {
                let text = name.class.iter().fold(self.error(object)?, |text, class| with_class(text, class));
                let text = if text.contains("\n    at ") { text } else { format!("[{text}]") };
                text.replace('\n', &format!("\n{}", " ".repeat(self.indentation())))
            }
            ("RegExp", _) => subclass(self.builtin_text(object, Proto::RegExp, "toString")?),
            ("Date", _) => subclass(match self.builtin_text(object, Proto::Date, "getTime")?.as_str() {
                "NaN" => "Invalid Date".to_owned(),
                _ => self.builtin_text(object, Proto::Date, "toISOString")?,
            }),
            _ => return Ok(None),
        }))
    }

    /// What a method of the standard library gives, whatever a subclass has put in its place.
    fn builtin_text(&mut self, object: Object, proto: Proto, method: &str) -> JsResult<String> {
        let method = self.vm.proto(proto).get(self.vm, method)?;
        let result = self.vm.call(method, object.into(), &[])?;
        Ok(self.vm.to_string(result)?.to_rust_string())
    }

    fn error(&mut self, object: Object) -> JsResult<String> {
        match object.get(self.vm, self.vm.names.stack)?.as_string().filter(|stack| !stack.is_empty()) {
            Some(stack) => Ok(stack.to_rust_string()),
            None => self.builtin_text(object, Proto::Error, "toString"),
        }
    }

    fn function(&mut self, function: Object, name: &Name) -> JsResult<String> {
        let own = self.vm.function_name(function.into());
        let kind = match Value::from(function).as_closure().map(|closure| closure.code.template.kind) {
            Some(FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor) => {
                let parent = function.get_prototype_of(self.vm)?.map(|parent| self.vm.function_name(parent.into()));
                let extends = parent.filter(|parent| !parent.is_empty()).map(|parent| format!(" extends {parent}"));
                let own = if own.is_empty() { "(anonymous)" } else { &own };
                return Ok(format!("[class {own}{}]", extends.unwrap_or_default()));
            }
            Some(FunctionKind::Generator) => "GeneratorFunction",
            Some(FunctionKind::Async) => "AsyncFunction",
            Some(FunctionKind::AsyncGenerator) => "AsyncGeneratorFunction",
            _ => "Function",
        };
        Ok(name.tagged(if own.is_empty() { format!("[{kind} (anonymous)]") } else { format!("[{kind}: {own}]") }))
    }
}

/// Names the subclass of an error that has inherited its `name`.
fn with_class(text: String, class: &str) -> String {
    let inherited = &text[..text.find([':', '\n']).unwrap_or(text.len())];
    match inherited {
        _ if !inherited.ends_with("Error") || inherited.contains(class) => text,
        _ if class.contains(inherited) => text.replacen(inherited, class, 1),
        _ => text.replacen(inherited, &format!("{class} [{inherited}]"), 1),
    }
}
