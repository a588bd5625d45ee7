//! Numbers and names as the harness shows them.

use siphasher::sip::SipHasher13;
use std::hash::Hasher;
use std::path::Path;

/// Three significant digits, or the whole number if it has more.
pub fn number(value: f64) -> String {
    let Ok(rounded) = format!("{value:.2e}").parse::<f64>() else { return value.to_string() };
    let decimals = if rounded == 0.0 { 0.0 } else { (2.0 - rounded.abs().log10().floor()).clamp(0.0, 9.0) };
    format!("{value:.*}", decimals as usize)
}

/// A time in the unit that suits it.
pub fn duration(ms: f64) -> String {
    let units = [(3_600_000.0, "h"), (60_000.0, "min"), (1000.0, "s"), (1.0, "ms")];
    let (size, unit) = units.into_iter().find(|(size, _)| ms >= *size).unwrap_or((0.001, "µs"));
    format!("{} {unit}", number(ms / size))
}

/// "1 run", "2 runs", "3 processes".
pub fn count(how_many: usize, noun: &str) -> String {
    let ending = if noun.ends_with('s') { "es" } else { "s" };
    format!("{how_many} {noun}{}", if how_many == 1 { "" } else { ending })
}

/// A function's name, or a word in place of none.
pub fn function_name(name: &str) -> &str {
    if name.is_empty() { "(anonymous)" } else { name }
}

/// The first few names with commas between, and how many more there are.
pub fn list<S: AsRef<str>>(names: &[S]) -> String {
    const SHOWN: usize = 6;
    let shown = names.iter().take(SHOWN).map(S::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > SHOWN { format!("{shown} and {} more", names.len() - SHOWN) } else { shown }
}

/// One line of at most `limit` characters, without control characters. The cut is in the middle, because generated
/// names differ at their ends.
pub fn shorten(text: &str, limit: usize) -> String {
    let mut characters: Vec<char> = text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    if characters.len() > limit {
        characters.splice(limit / 2 - 1..characters.len() - limit / 2, ['…']);
    }
    characters.into_iter().collect()
}

/// Says that `wrong` is no `kind`, and names the nearest of the `valid` ones, or lists them if none is near.
pub fn unknown<S: AsRef<str>>(kind: &str, wrong: &str, valid: &[S]) -> String {
    let all = || format!("; there are: {}", valid.iter().map(S::as_ref).collect::<Vec<_>>().join(", "));
    format!("unknown {kind} `{wrong}`{}", suggestion(wrong, valid).unwrap_or_else(all))
}

/// The end of a message, if one of the `valid` names is near to `wrong`.
pub fn suggestion<S: AsRef<str>>(wrong: &str, valid: &[S]) -> Option<String> {
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(wrong, name);
    let nearest = valid.iter().map(S::as_ref).max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    (likeness(nearest) >= 0.5).then(|| format!("; did you mean `{nearest}`?"))
}

/// Puts a path in front of an error about it, for `map_err`.
pub fn about<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> String {
    move |error| format!("{}: {error}", path.display())
}

/// A hash of the bytes written to it, the same on every machine and in every version.
#[derive(Default)]
pub struct Fingerprint(SipHasher13);

impl Fingerprint {
    /// Adds bytes.
    pub fn add(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    /// The hash, in hexadecimal.
    pub fn finish(&self) -> String {
        format!("{:016x}", self.0.finish())
    }
}

impl std::io::Write for Fingerprint {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits() {
        let shown = [0.0, 0.012345, 0.9996, 9.996, 12.34, 1234.5, -2.5].map(number);
        assert_eq!(shown, ["0", "0.0123", "1.00", "10.0", "12.3", "1234", "-2.50"]);
        assert_eq!([0.0421, 3.0, 1500.0, 90_000.0].map(duration), ["42.1 µs", "3.00 ms", "1.50 s", "1.50 min"]);
    }

    #[test]
    fn long_names_keep_both_ends() {
        assert_eq!(shorten("größe\tüber threshold=100", 14), "größe …old=100");
    }
}
