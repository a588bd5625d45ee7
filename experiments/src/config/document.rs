//! A TOML or JSON file as one tree of values, whose errors name the file, the line and the key.

use crate::text;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// Every other config is TOML.
pub fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

pub struct Document {
    path: PathBuf,
    text: String,
    tree: Value,
}

impl Document {
    pub fn read(path: &Path) -> Result<Document, String> {
        let text = std::fs::read_to_string(path).map_err(text::about(path))?;
        let text = text.trim_start_matches('\u{feff}').to_owned();
        let mut document = Document { path: path.to_owned(), text, tree: Value::Null };
        document.tree = document
            .parse(std::marker::PhantomData)
            .map_err(|(line, message)| format!("{}:{line}: {message}", path.display()))?;
        Ok(document)
    }

    pub fn root(&self) -> Node<'_> {
        Node { document: self, steps: Vec::new(), value: &self.tree }
    }

    /// Feeds the text to `seed`. An error comes with its line.
    fn parse<'a, S: DeserializeSeed<'a>>(&'a self, seed: S) -> Result<S::Value, (usize, String)> {
        if is_json(&self.path) {
            let mut json = serde_json::Deserializer::from_str(&self.text);
            let value = seed.deserialize(&mut json).and_then(|value| json.end().map(|()| value));
            return value.map_err(|error| (error.line(), error.to_string()));
        }
        toml::Deserializer::parse(&self.text).and_then(|toml| seed.deserialize(toml)).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = self.text.bytes().take(start).filter(|&byte| byte == b'\n').count();
            let source = self.text.lines().nth(line).unwrap_or_default().trim();
            (line + 1, format!("{}, in `{}`", error.message(), text::shorten(source, 100)))
        })
    }
}

#[derive(Clone)]
enum Step {
    Key(String),
    Index(usize),
}

/// A value, and the way to it from the root.
#[derive(Clone)]
pub struct Node<'a> {
    document: &'a Document,
    steps: Vec<Step>,
    pub value: &'a Value,
}

impl<'a> Node<'a> {
    /// The folder that paths are relative to.
    pub fn folder(&self) -> &'a Path {
        self.document.path.parent().unwrap_or(Path::new(""))
    }

    pub fn error(&self, message: impl Display) -> String {
        let line = self.document.parse(Seek(&self.steps)).err().map_or(1, |(line, _)| line.max(1));
        let mut key = String::new();
        for step in &self.steps {
            match step {
                Step::Key(name) => key += &format!(".{name}"),
                Step::Index(index) => key += &format!("[{index}]"),
            }
        }
        let key = key.strip_prefix('.').map_or(String::new(), |key| format!("{key}: "));
        format!("{}:{line}: {key}{message}", self.document.path.display())
    }

    fn child(&self, step: Step, value: &'a Value) -> Node<'a> {
        Node { document: self.document, steps: self.steps.iter().cloned().chain([step]).collect(), value }
    }

    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        self.value.get(key).map(|value| self.child(Step::Key(key.to_owned()), value))
    }

    pub fn require(&self, key: &str) -> Result<Node<'a>, String> {
        self.get(key).ok_or_else(|| self.error(format!("the key `{key}` is missing")))
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, String> {
        T::deserialize(self.value).map_err(|error| {
            let plain =
                [("usize", "a whole number"), ("u64", "a whole number"), ("f64", "a number"), ("sequence", "list")];
            self.error(plain.iter().fold(error.to_string(), |message, (rust, plain)| message.replace(rust, plain)))
        })
    }

    pub fn optional<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, String> {
        self.get(key).map(|node| node.read()).transpose()
    }

    pub fn bounded<T>(&self, key: &str, range: RangeInclusive<T>) -> Result<Option<T>, String>
    where
        T: DeserializeOwned + PartialOrd + Display,
    {
        match self.optional(key)? {
            Some(value) if !range.contains(&value) => {
                Err(self.require(key)?.error(format!("{value} is not between {} and {}", range.start(), range.end())))
            }
            value => Ok(value),
        }
    }

    /// The place of this string among `names`.
    pub fn one_of(&self, kind: &str, names: &[&str]) -> Result<usize, String> {
        let name: String = self.read()?;
        names.iter().position(|valid| *valid == name).ok_or_else(|| self.error(text::unknown(kind, &name, names)))
    }

    pub fn items(&self) -> Result<Vec<Node<'a>>, String> {
        let items = self.value.as_array().ok_or_else(|| self.error("expected a list"))?;
        Ok(items.iter().enumerate().map(|(index, value)| self.child(Step::Index(index), value)).collect())
    }

    pub fn nonempty_items(&self) -> Result<Vec<Node<'a>>, String> {
        Some(self.items()?).filter(|items| !items.is_empty()).ok_or_else(|| self.error("the list is empty"))
    }

    pub fn entries(&self) -> Result<Vec<(&'a str, Node<'a>)>, String> {
        let table = self.value.as_object().ok_or_else(|| self.error("expected a table"))?;
        Ok(table.iter().map(|(key, value)| (key.as_str(), self.child(Step::Key(key.clone()), value))).collect())
    }

    pub fn allow_keys(&self, keys: &[&str]) -> Result<(), String> {
        match self.entries()?.into_iter().find(|(key, _)| !keys.contains(key)) {
            Some((key, node)) => Err(node.error(text::unknown("key", key, keys))),
            None => Ok(()),
        }
    }
}

/// Walks to a value and fails there. Both parsers put a position on an error, so this finds a value's line in either.
struct Seek<'a>(&'a [Step]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list or a table")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<(), A::Error> {
        if let [Step::Key(wanted), rest @ ..] = self.0 {
            while let Some(key) = table.next_key::<String>()? {
                if key == *wanted {
                    return table.next_value_seed(Seek(rest));
                }
                table.next_value::<IgnoredAny>()?;
            }
        }
        Err(de::Error::custom("found"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if let [Step::Index(wanted), rest @ ..] = self.0 {
            for _ in 0..*wanted {
                list.next_element::<IgnoredAny>()?;
            }
            list.next_element_seed(Seek(rest))?;
        }
        Err(de::Error::custom("found"))
    }
}
