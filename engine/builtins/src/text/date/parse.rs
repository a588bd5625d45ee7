//! Reads dates: the standard's ISO format, and failing that the loose forms that browsers accept, such as
//! `Tue, 5 Mar 2019 8:15 pm EST`, `3/5/19` or `2019-03-05 20:15`.

use gearbox_vm::{Units, is_white_space};

use super::calendar::{MONTHS, MS_PER_MINUTE, join};

/// What a text says.
pub enum Parsed {
    Utc(f64),
    Local(f64),
}

pub fn parse(text: Units) -> Option<Parsed> {
    // Every unit outside ASCII is either a space or part of some unknown word.
    let simplify = |unit: u16| if is_white_space(unit) { b' ' } else { (unit.min(128) as u8).to_ascii_lowercase() };
    let text: Vec<u8> = text.iter().map(simplify).collect();
    let fields = iso(&mut Scanner(&text)).or_else(|| Loose::default().read(&mut Scanner(&text)))?;
    fields.to_time()
}

struct Fields {
    year: i32,
    /// From one.
    month: i32,
    day: i32,
    clock: [i32; 4],
    /// Minutes ahead of UTC. `None` for local time.
    offset: Option<i64>,
}

impl Fields {
    fn to_time(&self) -> Option<Parsed> {
        let [hour, minute, second, ms] = self.clock;
        let is_clock = (hour < 24 && minute < 60 && second < 60) || self.clock == [24, 0, 0, 0];
        let time = join([self.year, self.month - 1, self.day, hour, minute, second, ms].map(f64::from));
        (is_clock && (1..=12).contains(&self.month) && is_day(self.day)).then(|| {
            self.offset.map_or(Parsed::Local(time), |offset| Parsed::Utc(time - offset as f64 * MS_PER_MINUTE))
        })
    }
}

fn is_day(number: i32) -> bool {
    (1..=31).contains(&number)
}

struct Scanner<'a>(&'a [u8]);

fn value_of(digits: &[u8]) -> i32 {
    digits.iter().fold(0, |sum: i32, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()))
}

impl<'a> Scanner<'a> {
    fn take_while(&mut self, accept: impl Fn(&u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.iter().take_while(|byte| accept(byte)).count());
        taken
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.0.strip_prefix(&[byte]).map(|rest| self.0 = rest).is_some()
    }

    fn sign(&mut self) -> Option<i32> {
        if self.eat(b'+') { Some(1) } else { self.eat(b'-').then_some(-1) }
    }

    fn digits(&mut self) -> &'a [u8] {
        self.take_while(u8::is_ascii_digit)
    }

    /// A number of exactly `length` digits.
    fn number(&mut self, length: usize) -> Option<i32> {
        Some(self.digits()).filter(|digits| digits.len() == length).map(value_of)
    }

    /// Two digits after `separator`, or `default` if that is not there.
    fn part(&mut self, separator: u8, default: Option<i32>) -> Option<i32> {
        if self.eat(separator) { self.number(2) } else { default }
    }

    /// The digits after a decimal point, as thousandths.
    fn milliseconds(&mut self) -> Option<i32> {
        let digits = self.digits();
        let kept = digits.len().min(3);
        (kept > 0).then(|| value_of(&digits[..kept]) * 10i32.pow(3 - kept as u32))
    }

    fn skip_comment(&mut self) {
        let mut depth = 1;
        while let Some(&byte) = (depth > 0).then(|| self.0.split_off_first()).flatten() {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
        }
    }
}

/// `Some` if the text has the ISO form, whether or not its numbers are in range.
fn iso(text: &mut Scanner) -> Option<Fields> {
    let (year, is_minus_zero) = match text.sign() {
        Some(sign) => text.number(6).map(|year| (sign * year, sign < 0 && year == 0))?,
        None => (text.number(4)?, false),
    };
    let (month, day) = (text.part(b'-', Some(1))?, text.part(b'-', Some(1))?);
    let mut fields = Fields { year, month: if is_minus_zero { 0 } else { month }, day, clock: [0; 4], offset: Some(0) };
    if text.eat(b't') {
        let (hour, minute, second) = (text.number(2)?, text.part(b':', None)?, text.part(b':', Some(-1))?);
        let ms = if second >= 0 && text.eat(b'.') { text.milliseconds()? } else { 0 };
        fields.clock = [hour, minute, second.max(0), ms];
        fields.offset = match text.sign() {
            Some(sign) => {
                let (hours, minutes) = match text.digits() {
                    digits @ [_, _] => (value_of(digits), text.part(b':', None)?),
                    digits @ [_, _, _, _] => (value_of(digits) / 100, value_of(digits) % 100),
                    _ => return None,
                };
                Some((hours < 24 && minutes < 60).then_some(sign * (hours * 60 + minutes))?.into())
            }
            None => text.eat(b'z').then_some(0),
        };
    }
    text.0.is_empty().then_some(fields)
}

/// Gathers the pieces of a loose date in any order.
#[derive(Default)]
struct Loose {
    /// The numbers that belong to no clock time or offset.
    date: Vec<i32>,
    named_month: Option<i32>,
    clock: Vec<i32>,
    /// 0 after `am`, 12 after `pm`.
    half_day: Option<i32>,
    offset: Option<i64>,
    /// The sign of an offset that has been read up to its colon.
    open_offset: Option<i64>,
    has_number: bool,
}

impl Loose {
    fn read(mut self, text: &mut Scanner) -> Option<Fields> {
        let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
        while let Some(first) = text.0.first() {
            if first.is_ascii_digit() {
                self.number(text)?;
            } else if is_letter(first) {
                self.word(text.take_while(is_letter), text)?;
            } else if let Some(sign) = text.sign() {
                self.sign(sign.into(), text)?;
            } else if text.eat(b'(') {
                text.skip_comment();
            } else if text.0.split_off_first() == Some(&b')') && self.has_number {
                return None;
            }
        }
        self.finish()
    }

    fn number(&mut self, text: &mut Scanner) -> Option<()> {
        let number = value_of(text.digits());
        self.has_number = true;
        let continues_clock = match self.clock.len() {
            1 | 2 => number < 60,
            3 => number < 1000,
            _ => false,
        };
        if text.eat(b':') {
            self.clock.push(number);
            self.clock.extend(text.eat(b':').then_some(0));
        } else if text.eat(b'.') && continues_clock {
            self.clock.extend([number, text.milliseconds()?]);
            self.end_clock();
        } else if let Some(sign) = self.open_offset.take().filter(|_| number < 60) {
            self.offset = self.offset.map(|hours| hours + sign * i64::from(number));
        } else if continues_clock {
            self.clock.push(number);
            self.end_clock();
            return text.0.first().is_none_or(|next| b" z+-".contains(next)).then_some(());
        } else {
            self.date.push(number);
            text.eat(b'-');
        }
        Some(())
    }

    fn end_clock(&mut self) {
        self.clock.resize(self.clock.len().max(4), 0);
    }

    fn word(&mut self, word: &[u8], text: &mut Scanner) -> Option<()> {
        let is_month = |name: &&str| word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()));
        let zone_hours = match word {
            b"z" | b"ut" | b"utc" | b"gmt" => Some(0),
            b"edt" => Some(-4),
            b"est" | b"cdt" => Some(-5),
            b"cst" | b"mdt" => Some(-6),
            b"mst" | b"pdt" => Some(-7),
            b"pst" => Some(-8),
            _ => None,
        };
        if matches!(word, b"am" | b"pm") && !self.clock.is_empty() {
            self.half_day = Some(if word == b"pm" { 12 } else { 0 });
        } else if let Some(month) = MONTHS.iter().position(is_month) {
            self.named_month = Some(month as i32 + 1);
            text.eat(b'-');
        } else if let Some(hours) = zone_hours.filter(|_| self.has_number) {
            self.offset = Some(hours * 60);
        } else if self.has_number || text.0.first().is_some_and(u8::is_ascii_digit) {
            // Unknown words, such as weekdays, may only stand apart at the start.
            return None;
        }
        Some(())
    }

    fn sign(&mut self, sign: i64, text: &mut Scanner) -> Option<()> {
        if self.offset != Some(0) && self.clock.is_empty() {
            return (!self.has_number).then_some(());
        }
        let digits = text.digits();
        let number = i64::from(value_of(digits));
        self.open_offset = text.eat(b':').then_some(sign);
        self.offset = Some(match digits.len() {
            _ if self.open_offset.is_some() => sign * number * 60,
            1 | 2 => sign * number * 60,
            3 | 4 => sign * (number / 100 * 60 + number % 100),
            _ => return None,
        });
        Some(())
    }

    fn finish(mut self) -> Option<Fields> {
        if !(1..=3).contains(&self.date.len()) {
            return None;
        }
        self.date.resize(3, 1);
        self.end_clock();
        let [first, second, third] = *self.date.first_chunk()?;
        let (year, month, day) = match self.named_month {
            None if is_day(first) => (third, first, second),
            None => (first, second, third),
            Some(month) if is_day(first) => (second, month, first),
            Some(month) => (first, month, second),
        };
        let century = match year {
            0..50 => 2000,
            50..100 => 1900,
            _ => 0,
        };
        let mut clock: [i32; 4] = self.clock.try_into().ok()?;
        if let Some(half_day) = self.half_day {
            clock[0] = (clock[0] <= 12).then_some(clock[0] % 12 + half_day)?;
        }
        Some(Fields { year: year + century, month, day, clock, offset: self.offset })
    }
}
