//! A file that an engine writes when it ends.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use serde::Serialize;

/// Its errors are for the user.
pub struct OutputFile {
    file: File,
    complaint: String,
}

impl OutputFile {
    /// Opens the file at once, so that a wrong path does not cost a whole run.
    pub fn create(path: &Path, contents: &str) -> Result<OutputFile, String> {
        let complaint = format!("cannot write {contents} to {}", path.display());
        if path.extension().is_some_and(|extension| ["js", "mjs", "cjs"].iter().any(|script| extension == *script)) {
            return Err(format!("{complaint}: that is a script's name; the option takes the file to write"));
        }
        Ok(OutputFile { file: File::create(path).map_err(|error| format!("{complaint}: {error}"))?, complaint })
    }

    /// Writes each value as a line of JSON.
    pub fn write_lines(self, values: impl IntoIterator<Item = impl Serialize>) -> Result<(), String> {
        self.write_with(|file| {
            values.into_iter().try_for_each(|value| {
                serde_json::to_writer(&mut *file, &value)?;
                writeln!(file)
            })
        })
    }

    /// Lets `write` fill the file.
    pub fn write_with(self, write: impl FnOnce(&mut BufWriter<File>) -> std::io::Result<()>) -> Result<(), String> {
        let mut file = BufWriter::new(self.file);
        write(&mut file).and_then(|()| file.flush()).map_err(|error| format!("{}: {error}", self.complaint))
    }
}
