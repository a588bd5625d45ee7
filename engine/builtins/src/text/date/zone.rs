//! The local time zone, which is loaded when a program first needs it.

use gearbox_vm::{Vm, trace_fields};
use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::calendar::{DAYS_PER_ERA, MAX_TIME, MS_PER_DAY};

pub struct LocalZone(TimeZone);

trace_fields!(LocalZone {});

impl Default for LocalZone {
    fn default() -> LocalZone {
        LocalZone(TimeZone::system())
    }
}

/// `time`, moved by whole eras if that is needed to bring it into jiff's range.
fn timestamp(time: f64) -> Timestamp {
    let (seconds, era) = ((time as i64).div_euclid(1000), DAYS_PER_ERA * 86_400);
    let near = seconds.clamp(-10 * era, 10 * era) / era * era + seconds % era;
    Timestamp::from_second(near).expect("it is within 4,400 years of 1970")
}

fn milliseconds(offset: Offset) -> f64 {
    f64::from(offset.seconds()) * 1000.0
}

impl LocalZone {
    pub fn of(vm: &mut Vm) -> &LocalZone {
        vm.state()
    }

    /// How many milliseconds local time is ahead of UTC at a finite `time`.
    pub fn offset(&self, time: f64) -> f64 {
        milliseconds(self.0.to_offset(timestamp(time)))
    }

    /// The time at which clocks show `local`. One that they skip or repeat is read with the offset from before.
    pub fn to_utc(&self, local: f64) -> f64 {
        if local.is_nan() || local.abs() > MAX_TIME + MS_PER_DAY {
            return f64::NAN;
        }
        match self.0.to_ambiguous_timestamp(Offset::UTC.to_datetime(timestamp(local))).offset() {
            AmbiguousOffset::Unambiguous { offset: before }
            | AmbiguousOffset::Gap { before, .. }
            | AmbiguousOffset::Fold { before, .. } => local - milliseconds(before),
        }
    }

    pub fn name(&self, time: f64) -> String {
        match self.0.to_offset_info(timestamp(time)).abbreviation() {
            "UTC" => "Coordinated Universal Time".to_owned(),
            abbreviation => abbreviation.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::calendar::join;
    use super::*;

    #[test]
    fn daylight_saving_holds_at_its_edges_and_beyond_jiff_s_range() {
        let zone = LocalZone(TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap());
        let at = |year, month, day, hour| join([year, month, day, hour, 30.0, 0.0, 0.0]);
        assert_eq!(zone.to_utc(at(2017.0, 2.0, 12.0, 2.0)), at(2017.0, 2.0, 12.0, 7.0));
        assert_eq!(zone.to_utc(at(2017.0, 10.0, 5.0, 1.0)), at(2017.0, 10.0, 5.0, 5.0));
        assert_eq!(zone.offset(at(200_000.0, 6.0, 1.0, 0.0)), -4.0 * 3_600_000.0);
        assert_eq!(zone.offset(at(200_000.0, 0.0, 1.0, 0.0)), -5.0 * 3_600_000.0);
    }
}
