//! `gearbox options`

use super::{Failure, show};

pub fn execute() -> Result<(), Failure> {
    let options = crate::engine::default_options();
    let width = options.iter().map(|(key, ..)| key.len()).max().unwrap_or(0);
    let rows = options.iter().map(|(key, default, help)| (key, default.to_string(), help));
    let rows = std::iter::once(("KEY", "DEFAULT".to_owned(), "MEANING")).chain(rows);
    show(&rows.map(|(key, default, help)| format!("{key:width$}  {default:7}  {help}\n")).collect::<String>());
    Ok(())
}
