//! When staff answer, as in `Mon-Fri 09:00-18:00, Sat 22:00-02:00 Asia/Shanghai`.

use std::{ops::Range, str::FromStr};

use anyhow::Context;
use jiff::{Timestamp, ToSpan, ZonedDateTime, tz::TimeZone};

const DAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const DAY: i32 = 24 * 60;
const WEEK: i32 = 7 * DAY;

pub struct OpeningHours {
    /// Minutes from Monday's start, by the clock on the wall. Sunday night's may run past the week's end.
    shifts: Vec<Range<i32>>,
    zone: TimeZone,
}

impl OpeningHours {
    /// When staff are back, if they are away at `now`.
    pub fn closed_until(&self, now: Timestamp) -> Option<ZonedDateTime> {
        let clock = self.zone.to_datetime(now);
        let minute = i32::from(clock.weekday().to_monday_zero_offset()) * DAY
            + i32::from(clock.hour()) * 60
            + i32::from(clock.minute());
        let covers =
            |shift: &Range<i32>| shift.contains(&minute) || shift.contains(&(minute + WEEK));
        if self.shifts.iter().any(covers) {
            return None;
        }
        let starts = self.shifts.iter().map(|shift| shift.start);
        let wait = starts
            .map(|start| (start - minute).rem_euclid(WEEK))
            .min()?;
        let opening = clock.checked_add(wait.minutes()).ok()?;
        opening.to_zoned_datetime(self.zone.clone()).ok()
    }
}

impl FromStr for OpeningHours {
    type Err = anyhow::Error;

    fn from_str(source: &str) -> anyhow::Result<Self> {
        let (rules, zone) = source.trim().rsplit_once(' ').unwrap_or_default();
        let zone = TimeZone::get(zone).context("it must end with a zone such as Asia/Shanghai")?;
        let mut all = Vec::new();
        for rule in rules.split(',').map(str::trim) {
            all.extend(shifts(rule).with_context(|| {
                format!("{rule:?} must read like Mon-Fri 09:00-18:00 or Sat 10:00-16:00")
            })?);
        }
        Ok(Self { shifts: all, zone })
    }
}

fn shifts(rule: &str) -> Option<impl Iterator<Item = Range<i32>>> {
    let (days, times) = rule.split_once(' ')?;
    let (first, last) = days.split_once('-').unwrap_or((days, days));
    let (first, last) = (weekday(first)?, weekday(last)?);
    let (from, until) = times.trim().split_once('-')?;
    let (from, until) = (minutes(from).filter(|from| *from < DAY)?, minutes(until)?);
    let until = if until > from { until } else { until + DAY };
    let midnights = (0..=(last - first).rem_euclid(7)).map(move |day| (first + day) % 7 * DAY);
    Some(midnights.map(move |midnight| midnight + from..midnight + until))
}

fn weekday(name: &str) -> Option<i32> {
    (0..7).find(|day| DAYS[*day as usize].eq_ignore_ascii_case(name))
}

fn minutes(time: &str) -> Option<i32> {
    let (hour, minute) = time.split_once(':')?;
    let (hour, minute) = (hour.parse::<u8>().ok()?, minute.parse::<u8>().ok()?);
    Some(i32::from(hour) * 60 + i32::from(minute)).filter(|total| minute < 60 && *total <= DAY)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn back_at(hours: &str, now: &str) -> Option<String> {
        let hours: OpeningHours = hours.parse().unwrap();
        let opening = hours.closed_until(now.parse().unwrap())?;
        Some(opening.strftime("%a %H:%M").to_string())
    }

    #[test]
    fn staff_are_back_at_the_next_shift_in_their_own_zone() {
        let hours = "Mon-Fri 09:00-18:00, Sun 22:00-02:00 Asia/Shanghai";
        for (now, expected) in [
            ("2027-01-04T09:00+08:00", None),
            ("2027-01-04T10:00Z", Some("Tue 09:00")),
            ("2027-01-08T18:30+08:00", Some("Sun 22:00")),
            ("2027-01-04T01:59+08:00", None),
            ("2027-01-04T02:00+08:00", Some("Mon 09:00")),
        ] {
            assert_eq!(back_at(hours, now).as_deref(), expected, "{now}");
        }
        assert_eq!(
            back_at("Sat-Fri 00:00-24:00 UTC", "2027-01-03T23:59Z"),
            None
        );
    }

    #[test]
    fn a_change_of_the_clocks_does_not_move_the_opening() {
        let opening = back_at("Mon 09:00-17:00 Europe/Berlin", "2027-03-27T12:00Z");
        assert_eq!(opening.as_deref(), Some("Mon 09:00"));
    }

    #[test]
    fn a_mistake_is_named() {
        for (hours, named) in [
            ("Mon-Fri 09:00-18:00", "zone"),
            ("Mon 09:00-18:00, Sa 10:00-12:00 UTC", "Sa 10:00-12:00"),
            ("Mon 09:00-25:00 UTC", "25:00"),
        ] {
            let error = hours.parse::<OpeningHours>().err().unwrap();
            assert!(error.to_string().contains(named), "{error}");
        }
    }
}
