//! Finite times as text. Whatever the locale, the formats are those of American English.

use super::calendar::{MONTHS, MS_PER_MINUTE, split};
use super::zone::LocalZone;

const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

fn padded_year(year: i32) -> String {
    format!("{}{:04}", if year < 0 { "-" } else { "" }, year.abs())
}

/// `2017-03-12T07:30:00.000Z`
pub fn iso(time: f64) -> String {
    let [year, month, day, hour, minute, second, ms, _] = split(time);
    let year = if (0..=9999).contains(&year) { padded_year(year) } else { format!("{year:+07}") };
    format!("{year}-{:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{ms:03}Z", month + 1)
}

/// `Sun, 12 Mar 2017 07:30:00 GMT`
pub fn utc(time: f64) -> String {
    let [year, month, day, hour, minute, second, _, weekday] = split(time);
    let (weekday, month, year) = (WEEKDAYS[weekday as usize], MONTHS[month as usize], padded_year(year));
    format!("{weekday}, {day:02} {month} {year} {hour:02}:{minute:02}:{second:02} GMT")
}

/// `Sun Mar 12 2017`
pub fn date(zone: &LocalZone, time: f64) -> String {
    let [year, month, day, .., weekday] = split(time + zone.offset(time));
    format!("{} {} {day:02} {}", WEEKDAYS[weekday as usize], MONTHS[month as usize], padded_year(year))
}

/// `03:30:00 GMT-0400 (EDT)`
pub fn clock(zone: &LocalZone, time: f64) -> String {
    let [_, _, _, hour, minute, second, ..] = split(time + zone.offset(time));
    let offset = (zone.offset(time) / MS_PER_MINUTE) as i32;
    format!("{hour:02}:{minute:02}:{second:02} GMT{:+05} ({})", offset / 60 * 100 + offset % 60, zone.name(time))
}

pub fn date_and_clock(zone: &LocalZone, time: f64) -> String {
    format!("{} {}", date(zone, time), clock(zone, time))
}

/// `3/12/2017`
pub fn locale_date(zone: &LocalZone, time: f64) -> String {
    let [year, month, day, ..] = split(time + zone.offset(time));
    format!("{}/{day}/{year}", month + 1)
}

/// `3:30:00 AM`
pub fn locale_clock(zone: &LocalZone, time: f64) -> String {
    let [_, _, _, hour, minute, second, ..] = split(time + zone.offset(time));
    format!("{}:{minute:02}:{second:02} {}", (hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" })
}

pub fn locale_date_and_clock(zone: &LocalZone, time: f64) -> String {
    format!("{}, {}", locale_date(zone, time), locale_clock(zone, time))
}
