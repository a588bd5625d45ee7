//! `samples.jsonl` on disk. Lines are only ever appended, each in one write, so the worst that a kill or a full disk
//! leaves is a torn last line, which is dropped.

use super::{FORMAT, Header, Run};
use crate::text::about;
use serde::Serialize;
use serde_json::{Value, json};
use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

/// The raw samples' name in an experiment's folder.
pub const FILE_NAME: &str = "samples.jsonl";

/// An experiment's samples, locked for appending.
pub struct Store {
    file: File,
    path: PathBuf,
}

impl Store {
    /// Starts a folder for `header`'s experiment, or reopens one and shows each stored run to `visit`.
    /// Refuses a folder with other results in it.
    pub fn open(folder: &Path, header: &Header, visit: impl FnMut(Run)) -> Result<Store, String> {
        let path = folder.join(FILE_NAME);
        let refuse = |reason: String| format!("{} {reason}; choose another folder with --out", folder.display());
        if let Some(name) = crate::report::OUTPUTS.iter().find(|name| !path.exists() && folder.join(name).exists()) {
            return Err(refuse(format!("has no samples, but has a {name} that would be overwritten")));
        }
        std::fs::create_dir_all(folder).map_err(about(folder))?;
        let file = File::options().create(true).append(true).open(&path).map_err(about(&path))?;
        // Some cluster file systems have no locks, and work all the same.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(refuse("is in use by another experiment".into()));
        }
        let stored = scan(folder, visit)?;
        if let Some(difference) = stored.header.as_ref().and_then(|stored| difference(stored, header)) {
            return Err(refuse(format!("holds the results of a different experiment ({difference})")));
        }
        file.set_len(stored.whole_bytes).map_err(about(&path))?;
        let mut store = Store { file, path };
        if stored.lacks_newline {
            store.file.write_all(b"\n").map_err(about(&store.path))?;
        }
        if stored.header.is_none() {
            store.append(header)?;
        }
        Ok(store)
    }

    /// Adds a line.
    pub fn append(&mut self, record: &impl Serialize) -> Result<(), String> {
        let mut line = serde_json::to_vec(record).map_err(about(&self.path))?;
        line.push(b'\n');
        self.file.write_all(&line).map_err(about(&self.path))
    }
}

/// `PARENT/NAME-N`: the last such folder if `resumes` accepts it, otherwise a new one after it.
pub fn numbered_folder(parent: &Path, name: &str, resumes: impl Fn(&Path) -> bool) -> PathBuf {
    let number =
        |entry: std::fs::DirEntry| entry.file_name().to_str()?.strip_prefix(name)?.strip_prefix('-')?.parse().ok();
    let last: u64 = parent.read_dir().into_iter().flatten().flatten().filter_map(number).max().unwrap_or(0);
    let folder = |number: u64| parent.join(format!("{name}-{number}"));
    if last > 0 && resumes(&folder(last)) { folder(last) } else { folder(last + 1) }
}

#[derive(Default)]
pub struct Scan {
    pub header: Option<Header>,
    whole_bytes: u64,
    lacks_newline: bool,
}

/// Reads one run at a time.
pub fn scan(folder: &Path, mut visit: impl FnMut(Run)) -> Result<Scan, String> {
    let path = folder.join(FILE_NAME);
    let mut reader = BufReader::new(File::open(&path).map_err(about(&path))?);
    let (mut scan, mut line) = (Scan::default(), Vec::new());
    for number in 1.. {
        line.clear();
        if reader.read_until(b'\n', &mut line).map_err(about(&path))? == 0 {
            break;
        }
        let parsed = match scan.header {
            _ if line.trim_ascii().is_empty() => Ok(()),
            None => read_header(&line).map(|header| scan.header = Some(header)),
            Some(_) => serde_json::from_slice(&line).map(&mut visit),
        };
        match parsed {
            Ok(()) => scan.whole_bytes += line.len() as u64,
            Err(error) if error.is_eof() && !line.ends_with(b"\n") => break,
            Err(error) => return Err(format!("{}:{number}: {error}", path.display())),
        }
        scan.lacks_newline = !line.ends_with(b"\n");
    }
    Ok(scan)
}

fn read_header(line: &[u8]) -> serde_json::Result<Header> {
    let header: Value = serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line))?;
    if header["format"] != FORMAT {
        let message = format!("these samples have format {}, and this gearbox reads format {FORMAT}", header["format"]);
        return Err(serde::de::Error::custom(message));
    }
    serde_json::from_value(header)
}

fn difference(stored: &Header, new: &Header) -> Option<String> {
    let identity =
        |header: &Header| json!({ "machines": header.machines, "shards": header.shards, "plan": header.plan });
    first_difference("", &identity(stored), &identity(new))
}

/// The first place at which two trees differ, in words.
pub fn first_difference(place: &str, old: &Value, new: &Value) -> Option<String> {
    match (old, new) {
        _ if old == new => None,
        (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys()) && old.get("name") == new.get("name") => {
            let place = old.get("name").map_or(place.to_owned(), |name| format!("{place} {name}"));
            old.iter().find_map(|(key, value)| first_difference(&format!("{place} {key}"), value, &new[key]))
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).find_map(|(old, new)| first_difference(place, old, new))
        }
        (Value::Array(_) | Value::Object(_), _) => Some(format!("other{place}")),
        _ => Some(format!("{} was {old} and is now {new}", place.trim())),
    }
}
