//! `localeCompare`, with one order for every locale. It approximates Unicode's default collation: letters decide first,
//! then accents, then case. Of the options, it knows `numeric` and `sensitivity`.

use std::cmp::Ordering;

use gearbox_vm::{Args, JsResult, Units, Value, Vm};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::this_string;
use crate::text::units::code_points;

/// The order of ASCII. A capital letter goes with its small one, and the other control characters are ignored.
const ASCII_ORDER: &[u8] = b"\t\n\x0B\x0C\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";

/// Ranks start at one. They are doubled so that the symbols outside ASCII fit before the digits.
const ASCII_RANKS: [u8; 128] = {
    let (mut ranks, mut index) = ([0; 128], 0);
    while index < ASCII_ORDER.len() {
        ranks[ASCII_ORDER[index] as usize] = 2 * (index as u8 + 1);
        ranks[ASCII_ORDER[index].to_ascii_uppercase() as usize] = 2 * (index as u8 + 1);
        index += 1;
    }
    ranks
};

const ZERO_RANK: u8 = ASCII_RANKS[b'0' as usize];

#[derive(Clone, Copy)]
struct Rules {
    /// Runs of digits compare as numbers.
    numeric: bool,
    accents: bool,
    case: bool,
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    /// A rank, and what tells characters of one rank apart.
    letters: Vec<(u8, u32)>,
    /// A zero for each letter, followed by its accents.
    accents: Vec<u32>,
    capitals: Vec<bool>,
}

impl SortKey {
    fn new(units: Units, rules: Rules) -> SortKey {
        let characters = code_points(units).map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER));
        let (mut characters, mut key) = (characters.nfd().peekable(), SortKey::default());
        while let Some(character) = characters.next() {
            if rules.numeric && character.is_ascii_digit() {
                let run = std::iter::successors(Some(character), |_| characters.next_if(char::is_ascii_digit));
                let digits: Vec<_> =
                    run.skip_while(|&digit| digit == '0').map(|digit| (ZERO_RANK, digit.into())).collect();
                key.letters.push((ZERO_RANK, digits.len() as u32));
                key.letters.extend(digits);
            } else if is_combining_mark(character) {
                // The acute accent sorts before the grave one, although it is encoded after it.
                key.accents.push(if character == '\u{301}' { 1 } else { character.into() });
            } else if !character.is_control() || character.is_whitespace() {
                key.push_letter(character);
            }
        }
        key.accents.retain(|_| rules.accents);
        key.capitals.retain(|_| rules.case);
        key
    }

    fn push_letter(&mut self, character: char) {
        let small = character.to_lowercase().next().unwrap_or(character);
        // Latin letters that have no decomposition, but sort as variants of plainer ones.
        let plain = match small {
            'ß' => "ss",
            'æ' => "ae",
            'œ' => "oe",
            'ø' => "o",
            'đ' | 'ð' => "d",
            'ł' => "l",
            'ı' => "i",
            _ => "",
        };
        self.accents.push(0);
        self.capitals.push(small != character);
        if plain.is_empty() {
            self.letters.push(match ASCII_RANKS.get(small as usize) {
                Some(&rank) => (rank, 0),
                None => (if small.is_alphanumeric() { u8::MAX } else { ZERO_RANK - 1 }, small.into()),
            });
        } else {
            self.letters.extend(plain.bytes().map(|byte| (ASCII_RANKS[usize::from(byte)], 0)));
            self.accents.push(0x1000 + u32::from(small));
        }
    }
}

/// The order under the default rules, unless it takes a look at anything but ordinary ASCII.
fn compare_ascii(a: &[u8], b: &[u8]) -> Option<Ordering> {
    let rank = |byte: u8| ASCII_RANKS.get(usize::from(byte)).filter(|&&rank| rank != 0);
    let mut by_case = Ordering::Equal;
    for (&x, &y) in a.iter().zip(b) {
        match rank(x)?.cmp(rank(y)?) {
            Ordering::Equal => by_case = by_case.then(y.cmp(&x)),
            unequal => return Some(unequal),
        }
    }
    match a.get(b.len()).or(b.get(a.len())) {
        Some(&surplus) => rank(surplus).map(|_| a.len().cmp(&b.len())),
        None => Some(by_case),
    }
}

fn read_rules(vm: &mut Vm, options: Value) -> JsResult<Rules> {
    let Some(options) = options.as_object() else { return Ok(Rules { numeric: false, accents: true, case: true }) };
    let numeric = options.get(vm, "numeric")?.is_truthy();
    let sensitivity = options.get(vm, "sensitivity")?.defined().map(|value| vm.to_string(value)).transpose()?;
    let (accents, case) = match sensitivity.map(|name| name.to_rust_string()).as_deref() {
        None | Some("variant") => (true, true),
        Some("accent") => (true, false),
        Some("case") => (false, true),
        Some("base") => (false, false),
        Some(other) => return Err(vm.range_error(format!("Value {other} out of range for the option sensitivity"))),
    };
    Ok(Rules { numeric, accents, case })
}

pub fn locale_compare(vm: &mut Vm, args: Args) -> JsResult {
    let (a, b) = (this_string(vm, args)?.units(vm), vm.to_string(args.get(0))?.units(vm));
    let rules = read_rules(vm, args.get(2))?;
    let quick = match (a, b) {
        (Units::Latin1(a), Units::Latin1(b)) if rules.case && !rules.numeric => compare_ascii(a, b),
        _ => None,
    };
    Ok(Value::int(quick.unwrap_or_else(|| SortKey::new(a, rules).cmp(&SortKey::new(b, rules))) as i32))
}
