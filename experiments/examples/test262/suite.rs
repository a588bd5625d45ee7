//! A checkout of test262: which tests there are, and what each says about itself.

use std::path::{Path, PathBuf};

/// The other folders are intl402 and staging, and the tests of the suite's own harness.
const FOLDERS: [&str; 3] = ["annexB", "built-ins", "language"];

pub struct Suite {
    root: PathBuf,
    /// Temporal and the proposals.
    features_left_out: Vec<String>,
}

pub struct Test {
    pub path: PathBuf,
    pub text: String,
}

fn read(path: &Path) -> Result<String, String> {
    std::fs::read_to_string(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}

impl Suite {
    pub fn open(root: &Path) -> Result<Suite, String> {
        let features =
            read(&root.join("features.txt")).map_err(|error| format!("not a checkout of test262: {error}"))?;
        let proposed = features.split("## Standard language features").next().unwrap_or_default();
        let names = proposed.lines().filter_map(|line| line.split('#').next()?.split_whitespace().next());
        Ok(Suite { root: root.into(), features_left_out: names.chain(["Temporal"]).map(String::from).collect() })
    }

    /// The paths, from the test folder, of the tests in `only`, or of all if that is empty.
    pub fn names(&self, only: &[String]) -> Result<Vec<String>, String> {
        let (tests, mut names) = (self.root.join("test"), Vec::new());
        let mut pending: Vec<String> = only.iter().map(|name| name.trim_end_matches('/').to_owned()).collect();
        pending.extend(FOLDERS.into_iter().filter(|_| only.is_empty()).map(String::from));
        while let Some(name) = pending.pop() {
            let path = tests.join(&name);
            let unreadable = |error| format!("cannot read {}: {error}", path.display());
            if path.metadata().map_err(unreadable)?.is_dir() {
                for entry in path.read_dir().map_err(unreadable)? {
                    pending.push(format!("{name}/{}", entry.map_err(unreadable)?.file_name().display()));
                }
            } else if name.ends_with(".js") && !name.contains("_FIXTURE") {
                names.push(name);
            }
        }
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// `None` if the test is left out.
    pub fn test(&self, name: &str) -> Result<Option<Test>, String> {
        let path = self.root.join("test").join(name);
        let test = Test { text: read(&path)?, path };
        let is_left_out = test.words("features").any(|feature| self.features_left_out.iter().any(|out| out == feature));
        Ok((!is_left_out).then_some(test))
    }

    pub fn harness_file(&self, name: &str) -> Result<String, String> {
        read(&self.root.join("harness").join(name))
    }
}

impl Test {
    /// The words under a top-level key of the front matter, whether YAML gives them in brackets or line by line.
    pub fn words(&self, key: &str) -> impl Iterator<Item = &str> {
        let front = self.text.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/")).unwrap_or_default().0;
        let mut lines = front.split(['\n', '\r']).filter(|line| !line.is_empty());
        let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
        let lines = first.into_iter().chain(lines.take_while(|line| line.starts_with([' ', '-'])));
        lines.flat_map(|line| line.split([' ', ',', '[', ']'])).filter(|word| !matches!(*word, "" | "-"))
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.words("flags").any(|word| word == flag)
    }

    /// The `phase:` or `type:` of the error that the test must end with.
    pub fn negative(&self, key: &str) -> Option<&str> {
        self.words("negative").skip_while(|&word| word != key).nth(1)
    }
}
