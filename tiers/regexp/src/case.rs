//! Which characters are the same when case is ignored.

use std::cell::OnceCell;

use crate::set::{CharSet, LATIN1_END, UNITS_END};

/// The characters beyond Latin-1 that are equivalent to one within it.
const KIN_OF_LATIN1: [u32; 7] = [0x178, 0x17F, 0x39C, 0x3BC, 0x1E9E, 0x212A, 0x212B];
/// No script after this has case.
const CASED_END: u32 = 0x2_0000;

/// Classes of equivalent characters, worked out when first needed. Most patterns need only those that touch Latin-1.
#[derive(Default)]
pub struct Cases([[OnceCell<Vec<Vec<u32>>>; 2]; 2]);

fn single(mut characters: impl ExactSizeIterator<Item = char>) -> Option<char> {
    (characters.len() == 1).then(|| characters.next())?
}

/// Equal for equivalent characters. With the `u` or `v` flag that is by simple case folding, and otherwise by capitals.
pub fn canonical(code: u32, unicode: bool) -> u32 {
    let Some(character) = char::from_u32(code) else { return code };
    let capital = single(character.to_uppercase()).unwrap_or(character);
    match character {
        _ if !unicode && capital.is_ascii() && !character.is_ascii() => character,
        _ if !unicode => capital,
        // Where folding differs from taking the small letter of the capital.
        'ı' => 'ı',
        '\u{1FD3}' => '\u{390}',
        '\u{1FE3}' => '\u{3B0}',
        '\u{FB05}' => '\u{FB06}',
        _ => single(capital.to_lowercase()).unwrap_or(character),
    }
    .into()
}

fn classes(characters: impl Iterator<Item = u32>, unicode: bool) -> Vec<Vec<u32>> {
    let mut pairs: Vec<_> = characters.map(|code| (canonical(code, unicode), code)).filter(|(a, b)| a != b).collect();
    pairs.sort_unstable();
    let members = |class: &[(u32, u32)]| class.iter().map(|pair| pair.1).chain([class[0].0]).collect();
    pairs.chunk_by(|a, b| a.0 == b.0).map(members).collect()
}

impl Cases {
    /// `set` and everything that is equivalent to a member. Unless `wide`, the result is right only within Latin-1.
    pub fn close(&self, set: &CharSet, unicode: bool, wide: bool) -> CharSet {
        let needs_all = wide && set.end() > LATIN1_END;
        let classes = self.0[usize::from(unicode)][usize::from(needs_all)].get_or_init(|| match needs_all {
            true => classes(0..if unicode { CASED_END } else { UNITS_END }, unicode),
            false => classes((0..LATIN1_END).chain(KIN_OF_LATIN1), unicode),
        });
        let touched = classes.iter().filter(|class| class.iter().any(|&member| set.contains(member)));
        set.union(&CharSet::of(touched.flatten().copied()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_list_has_every_class_that_touches_latin1() {
        for unicode in [false, true] {
            let mut all = classes(0..CASED_END, unicode);
            all.retain(|class| class.iter().any(|&member| member < LATIN1_END));
            assert_eq!(all, classes((0..LATIN1_END).chain(KIN_OF_LATIN1), unicode));
        }
    }

    #[test]
    fn folding_agrees_with_regress() {
        let cased: String = classes(0..CASED_END, true).concat().into_iter().filter_map(char::from_u32).collect();
        let (cases, text) = (Cases::default(), cased + "ıİ");
        for class in text.chars().collect::<Vec<_>>().chunks(37) {
            let regex = regress::Regex::with_flags(&format!("[{}]", String::from_iter(class)), "iu").unwrap();
            let expected = regex.find_iter(&text).flat_map(|found| text[found.range()].chars()).map(u32::from);
            let closed = cases.close(&CharSet::of(class.iter().map(|&member| member.into())), true, true);
            assert_eq!(closed, CharSet::of(expected), "{class:?}");
        }
    }
}
