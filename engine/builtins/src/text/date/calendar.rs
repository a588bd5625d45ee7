//! Time values, which count milliseconds from 1970, and the proleptic Gregorian calendar.
//!
//! The arithmetic is done here because dates reach 275,760 years either way, much further than jiff's.

pub const MS_PER_MINUTE: f64 = 60_000.0;
pub const MS_PER_DAY: f64 = 86_400_000.0;
/// The calendar repeats after 400 years, weekdays included.
pub const DAYS_PER_ERA: i64 = 146_097;
/// The furthest that a date may be from 1970.
pub const MAX_TIME: f64 = 8.64e15;
/// From the first of March in the year 0 to 1970. Years that start in March have the leap day last.
const DAYS_BEFORE_EPOCH: i64 = 719_468;

pub const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The parts of a date, in the order in which `new Date` takes them.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Year,
    /// From zero.
    Month,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
    /// From zero for Sunday.
    Weekday,
}

/// Every [`Part`] of a finite time.
#[inline]
pub fn split(time: f64) -> [i32; 8] {
    let (days, ms) = ((time as i64).div_euclid(MS_PER_DAY as i64), (time as i64).rem_euclid(MS_PER_DAY as i64) as i32);
    let shifted = days + DAYS_BEFORE_EPOCH;
    let (era, day_of_era) = (shifted.div_euclid(DAYS_PER_ERA) as i32, shifted.rem_euclid(DAYS_PER_ERA) as i32);
    let year_of_era = (day_of_era - day_of_era / 1460 + day_of_era / 36_524 - day_of_era / 146_096) / 365;
    let day_of_year = day_of_era - (year_of_era * 365 + year_of_era / 4 - year_of_era / 100);
    let month_from_march = (5 * day_of_year + 2) / 153;
    let (month, day) = ((month_from_march + 2) % 12, day_of_year - (153 * month_from_march + 2) / 5 + 1);
    let (year, weekday) = (era * 400 + year_of_era + i32::from(month < 2), (days + 4).rem_euclid(7) as i32);
    [year, month, day, ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000, weekday]
}

/// The time with these parts, any of which may overflow into the one before. NaN if one is not finite.
pub fn join(parts: [f64; 7]) -> f64 {
    let [year, month, day, hour, minute, second, ms] = parts.map(f64::trunc);
    let months_from_march = year * 12.0 + month - 2.0;
    if parts.iter().any(|part| !part.is_finite()) || year.abs() > 1e12 || month.abs() > 1e13 {
        return f64::NAN;
    }
    let (year, month) = ((months_from_march as i64).div_euclid(12), (months_from_march as i64).rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    let first_of_month = year * 365 + leap_days + (153 * month + 2) / 5 - DAYS_BEFORE_EPOCH;
    (first_of_month as f64 + day - 1.0) * MS_PER_DAY
        + (hour * 3_600_000.0 + minute * MS_PER_MINUTE + second * 1000.0 + ms)
}

/// A whole number of milliseconds, or NaN if the time is out of range.
pub fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time.trunc() + 0.0 } else { f64::NAN }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_calendar_agrees_with_jiff() {
        for days in (-4_000_000..2_900_000).step_by(997).chain(10_950..11_050) {
            let time = f64::from(days) * MS_PER_DAY + 3_723_004.0;
            let date = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::from_millisecond(time as i64).unwrap());
            let (year, month, day) = (date.year().into(), i32::from(date.month()) - 1, date.day().into());
            assert_eq!(split(time), [year, month, day, 1, 2, 3, 4, date.weekday().to_sunday_zero_offset().into()]);
            assert_eq!(join([year, month, day, 1, 2, 3, 4].map(f64::from)), time);
        }
    }
}
