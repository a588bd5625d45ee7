//! A file of JSON that an engine writes when it ends.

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
            return Err(format!("{complaint}: that is a script's name; the option takes the JSON file to write"));
        }
        Ok(OutputFile { file: File::create(path).map_err(|error| format!("{complaint}: {error}"))?, complaint })
    }

    pub fn write_lines(self, values: impl IntoIterator<Item = impl Serialize>) -> Result<(), String> {
        let mut file = BufWriter::new(self.file);
        let written = values.into_iter().try_for_each(|value| {
            serde_json::to_writer(&mut file, &value)?;
            writeln!(file)
        });
        written.and_then(|()| file.flush()).map_err(|error| format!("{}: {error}", self.complaint))
    }
}
