//! Compiled matchers must find what regress finds, group for group, on random patterns and subjects.

use fastrand::Rng;
use gearbox_builtins::regexp::{Flags, GaveUp, Interpreted, PatternCompiler, UNMATCHED};
use gearbox_regexp::Compiler;
use gearbox_vm::tiering::Counters;
use gearbox_vm::{Engine, Options, Units, Vm};

fn with_vm(work: impl FnOnce(&mut Vm)) {
    Engine::new(Options::default(), Vec::new(), Box::new(Counters)).unwrap().enter(work);
}

fn pick<'a>(rng: &mut Rng, choices: &'a str) -> &'a str {
    rng.choice(choices.split(' ').collect::<Vec<_>>()).unwrap()
}

fn random_pattern(rng: &mut Rng, depth: u32) -> String {
    let term = |rng: &mut Rng| {
        let atom = match rng.u32(0..if depth == 0 { 12 } else { 17 }) {
            0..6 => pick(rng, "a a a b b c ab abc abca A é я 1 - \\n 😀").to_owned(),
            6..9 => {
                pick(rng, r". [ab] [^a] [a-c1] \d \D \w \W \s \S [^] [] [aceя\-] [^ac1é] [😀a] \p{L} \P{Lo}").to_owned()
            }
            9 => return pick(rng, r"^ $ \b \B").to_owned(),
            10 | 11 => pick(rng, r"\1 \2 a b").to_owned(),
            12..16 => format!("{}{})", pick(rng, "( ( (?: (?: (?s: (?m:"), random_pattern(rng, depth - 1)),
            _ => return format!("{}{})", pick(rng, "(?= (?! (?<= (?<!"), random_pattern(rng, depth - 1)),
        };
        if rng.bool() {
            return atom;
        }
        atom + pick(rng, "* * + + ? ? {2} {0,2} {1,3} {2,} {0}") + if rng.u32(0..4) == 0 { "?" } else { "" }
    };
    let alternative = |rng: &mut Rng| (0..rng.u32(0..4)).map(|_| term(rng)).collect::<String>();
    (0..rng.choice([1, 1, 1, 2, 3]).unwrap()).map(|_| alternative(rng)).collect::<Vec<_>>().join("|")
}

fn random_subject(rng: &mut Rng, wide: bool, may_be_long: bool) -> Vec<u16> {
    let mut subject = Vec::new();
    for _ in 0..rng.u32(0..8) {
        match rng.u32(0..16) {
            // Long enough for the scan to use vectors.
            0 if may_be_long && subject.len() < 8 => {
                subject.extend(b"=\n".repeat(rng.usize(4..20)).into_iter().map(u16::from))
            }
            1..4 if wide => subject.extend(pick(rng, "я Я 😀 \u{2028} 中").encode_utf16()),
            4 if wide => subject.push(rng.choice([0xD83D, 0xDE00]).unwrap()),
            _ => subject.extend(pick(rng, "a a a b b c abc A B é É 1 - \n \t").encode_utf16()),
        }
    }
    subject
}

fn spans(offsets: &[u32]) -> Vec<Option<(u32, u32)>> {
    offsets.chunks(2).map(|pair| (!pair.contains(&UNMATCHED)).then(|| (pair[0], pair[1]))).collect()
}

#[test]
fn random_patterns_match_as_in_regress() {
    let (mut rng, compiler, mut matches) = (Rng::with_seed(1), Compiler::default(), 0);
    with_vm(|vm| {
        for _ in 0..4000 {
            let (text, letters) = (random_pattern(&mut rng, 2), pick(&mut rng, "g g g i m s y u u iu v"));
            let (source, flags) =
                (text.encode_utf16().collect::<Vec<_>>(), Flags::parse(Units::Latin1(letters.as_bytes())));
            let (source, flags, wide) = (Units::Wide(&source), flags.unwrap(), rng.bool());
            let Ok(oracle) = Interpreted::new(source, flags) else { continue };
            let matcher = compiler.compile(vm, source, flags, wide).unwrap_or_else(|| panic!("/{text}/{letters}"));
            // That can take exponential time on a long subject.
            let repeats_group = [")*", ")+", "){2,}"].iter().any(|repeat| text.contains(repeat));
            for _ in 0..8 {
                let subject = random_subject(&mut rng, wide, !repeats_group);
                let bytes: Vec<u8> = subject.iter().map(|&unit| unit as u8).collect();
                let start = rng.usize(0..=subject.len().min(2)) * usize::from(!(wide && flags.is_unicode()));
                let [mut expected, mut actual] = [(); 2].map(|()| vec![0; 2 * oracle.group_count]);
                let expected = oracle.find(source, &subject, start, &mut expected).then(|| spans(&expected));
                let found =
                    matcher.find(if wide { Units::Wide(&subject) } else { Units::Latin1(&bytes) }, start, &mut actual);
                // A backreference that ignores case leaves wide characters to the interpreter.
                if found.is_err() && wide && flags.contains(Flags::IGNORE_CASE) {
                    continue;
                }
                let shown = String::from_utf16_lossy(&subject);
                assert_eq!(
                    found.unwrap().then(|| spans(&actual)),
                    expected,
                    "/{text}/{letters} on {shown:?} from {start}"
                );
                matches += usize::from(expected.is_some());
            }
        }
    });
    assert!(matches > 10_000, "only {matches} subjects matched");
}

#[test]
fn only_real_choices_use_up_the_stack() {
    let subject = b"ab".repeat(5_000_000);
    with_vm(|vm| {
        let mut find = |source: &[u8]| {
            let matcher = Compiler::default().compile(vm, Units::Latin1(source), Flags::empty(), false).unwrap();
            matcher.find(Units::Latin1(&subject), 0, &mut [0; 2])
        };
        assert_eq!(find(b"^[ab]*b$"), Ok(true));
        assert_eq!(find(br"^(?:[^\\]|\\.)*$"), Ok(true));
        assert_eq!(find(b"^(?:a|ax|b)*b$"), Err(GaveUp));
    });
}
