//! Options: a table of keys, which the engine and each tier declare, and users set.

use std::fmt;

/// An option's value.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Setting {
    /// True or false.
    Flag(bool),
    /// A whole number.
    Count(u32),
    /// One of the names given to [`Options::declare_choice`].
    Choice(&'static str),
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Setting::Flag(flag) => flag.fmt(f),
            Setting::Count(count) => count.fmt(f),
            Setting::Choice(name) => name.fmt(f),
        }
    }
}

#[derive(Clone, Debug)]
struct Entry {
    key: String,
    value: Setting,
    help: String,
    choices: Vec<&'static str>,
}

/// Every option with its current value.
#[derive(Clone, Debug)]
pub struct Options(Vec<Entry>);

/// The heap's address space, less room for the collector to notice that it is full.
const MAX_HEAP_MB: u32 = 3584;

impl Default for Options {
    /// The options of the engine itself.
    fn default() -> Options {
        use Setting::{Count, Flag};
        let mut options = Options(Vec::new());
        options.declare("concurrent", Flag(true), "compile in the background; false makes tiering repeat exactly");
        options.declare(
            "compile_ahead",
            Flag(false),
            "before a script or module starts, have the highest tier compile every function in it",
        );
        options.declare("heap.max_mb", Count(2048), "past this many megabytes, the script ends as out of memory");
        options.declare(
            "code.max_age",
            Count(8),
            "free the code of a function that has not run for this many major collections; 0 for never",
        );
        options.declare(
            "code.max_mb",
            Count(256),
            "past this many megabytes of machine code, nothing more is compiled",
        );
        options.declare(
            "profile.hz",
            Count(199),
            "samples a second of where time goes, for stats, profiles and inspectors; 0 for none",
        );
        options.declare("stress.deopt_every", Count(0), "force a deoptimization every N guards; 0 for never");
        options.declare("stress.gc_every", Count(0), "force a collection every N allocations; 0 for never");
        options.declare("heap.verify", Flag(false), "check the heap at every collection, and overwrite what it frees");
        options.declare(
            "bisect.compilations",
            Count(0),
            "compile nothing after the first N compilations; 0 for no limit",
        );
        options.declare("coverage", Flag(false), "list each compilation's instructions and operations in the stats");
        options
    }
}

impl Options {
    /// Adds a key with its default.
    pub fn declare(&mut self, key: impl Into<String>, default: Setting, help: impl Into<String>) {
        self.0.push(Entry { key: key.into(), value: default, help: help.into(), choices: Vec::new() });
    }

    /// Adds a key that takes one of some names, the first by default.
    pub fn declare_choice(&mut self, key: &str, choices: Vec<&'static str>, help: &str) {
        let (value, help) = (Setting::Choice(choices[0]), format!("{help}: {}", choices.join(", ")));
        self.0.push(Entry { key: key.into(), value, help, choices });
    }

    /// Sets a key from text. The error says what is wrong, for the user.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        let Some(entry) = self.0.iter_mut().find(|entry| entry.key == key) else {
            let nearest = self.0.iter().min_by_key(|entry| strsim::damerau_levenshtein(&entry.key, key));
            let hint = nearest.map(|entry| format!("; did you mean `{}`?", entry.key)).unwrap_or_default();
            return Err(format!("unknown option `{key}`{hint}"));
        };
        let range = match key {
            "heap.max_mb" => 1..=MAX_HEAP_MB,
            "code.max_mb" => 1..=1024,
            "profile.hz" => 0..=10_000,
            _ => 0..=u32::MAX,
        };
        let (parsed, wanted) = match entry.value {
            Setting::Flag(_) => (text.parse().ok().map(Setting::Flag), "true or false".to_owned()),
            Setting::Count(_) => (
                text.parse().ok().filter(|count| range.contains(count)).map(Setting::Count),
                format!("a whole number from {} to {}", range.start(), range.end()),
            ),
            Setting::Choice(_) => (
                entry.choices.iter().find(|&&choice| choice == text).map(|choice| Setting::Choice(choice)),
                format!("one of {}", entry.choices.join(", ")),
            ),
        };
        entry.value = parsed.ok_or_else(|| format!("option `{key}` takes {wanted}, not `{text}`"))?;
        Ok(())
    }

    /// Each key with its value and meaning, in the order of declaration.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Setting, &str)> {
        self.0.iter().map(|entry| (entry.key.as_str(), entry.value, entry.help.as_str()))
    }

    /// The value of a declared key.
    pub fn get(&self, key: &str) -> Setting {
        self.0.iter().find(|entry| entry.key == key).unwrap_or_else(|| panic!("option {key} was never declared")).value
    }

    /// The value of a declared flag.
    pub fn flag(&self, key: &str) -> bool {
        self.get(key) == Setting::Flag(true)
    }

    /// The value of a declared count.
    pub fn count(&self, key: &str) -> u32 {
        match self.get(key) {
            Setting::Count(count) => count,
            other => panic!("option {key} is {other}, which is no count"),
        }
    }

    pub(crate) fn heap_max_bytes(&self) -> usize {
        (self.count("heap.max_mb") as usize) << 20
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrong_settings_name_the_cause_and_change_nothing() {
        let mut options = Options::default();
        assert_eq!(
            options.set("concurent", "true").unwrap_err(),
            "unknown option `concurent`; did you mean `concurrent`?"
        );
        assert_eq!(options.set("concurrent", "no").unwrap_err(), "option `concurrent` takes true or false, not `no`");
        assert!(options.set("heap.max_mb", "9000").unwrap_err().contains("from 1 to 3584"));
        assert!(options.flag("concurrent"));
        options.set("heap.max_mb", "64").unwrap();
        assert_eq!(options.heap_max_bytes(), 64 << 20);
    }
}
