//! Dates and times, however they were written. What could be read in two ways is never guessed.

use std::str::FromStr;

use jiff::{
    SignedDuration, Timestamp, ToSpan,
    civil::{Date, DateTime, Time, date},
    tz::{Offset, TimeZone},
};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// A file from another time zone may seem this far ahead.
const MAX_AHEAD: SignedDuration = SignedDuration::from_hours(24);
/// How far back the first number of `25/03/26` is believed to be a year.
const YEARS_BACK: i16 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

impl FromStr for DateOrder {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.to_ascii_lowercase().as_str() {
            "dmy" => Ok(Self::Dmy),
            "mdy" => Ok(Self::Mdy),
            "ymd" => Ok(Self::Ymd),
            _ => Err("write dmy, mdy or ymd"),
        }
    }
}

/// How one file writes its dates.
pub struct Calendar {
    zone: TimeZone,
    now: Timestamp,
    /// Those that the option, or else all of the file's dates, allow.
    orders: Vec<DateOrder>,
}

struct Written {
    /// With the order that gives it, where the spelling leaves that open.
    days: Vec<(Option<DateOrder>, Date)>,
    time: Time,
    offset: Option<Offset>,
}

impl Calendar {
    pub fn of<'a>(
        cells: impl Iterator<Item = &'a str>,
        order: Option<DateOrder>,
        zone: TimeZone,
        now: Timestamp,
    ) -> Self {
        let mut orders = vec![DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
        match order {
            Some(order) => orders = vec![order],
            None => {
                let unsure =
                    cells.filter(|cell| !cell.bytes().take(4).all(|byte| byte.is_ascii_digit()));
                for Written { days, .. } in unsure.filter_map(|cell| written(cell, year_of(now))) {
                    orders.retain(|order| {
                        days.iter()
                            .any(|(own, _)| own.is_none_or(|own| own == *order))
                    });
                }
            }
        }
        Self { zone, now, orders }
    }

    pub fn read(&self, cell: &str) -> Result<Timestamp, String> {
        let unreadable = || format!("{cell:?} is not a date; write it as 2026-03-31 14:30");
        let Written {
            mut days,
            time,
            offset,
        } = written(cell, year_of(self.now)).ok_or_else(unreadable)?;
        if !self.orders.is_empty() {
            days.retain(|(order, _)| order.is_none_or(|order| self.orders.contains(&order)));
        }
        let (_, day) = *days.first().ok_or_else(unreadable)?;
        if let Some((_, other)) = days.iter().find(|(_, other)| *other != day) {
            return Err(format!(
                "{cell:?} may be {day} or {other}; say which with --dates dmy, mdy or ymd"
            ));
        }
        let zone = offset.map_or_else(|| self.zone.clone(), TimeZone::fixed);
        match zone.to_timestamp(day.to_datetime(time)) {
            Ok(at) if at > self.now + MAX_AHEAD => Err(format!("{cell:?} is in the future")),
            Ok(at) if day.year() >= 1990 => Ok(at.round(jiff::Unit::Second).unwrap_or(at)),
            _ => Err(unreadable()),
        }
    }
}

/// A day, past or future, that can be read in only one way.
pub fn only_day(cell: &str, today: Date) -> Option<Date> {
    let days = written(cell, today.year())?.days;
    let (_, first) = *days.first()?;
    days.iter().all(|(_, day)| *day == first).then_some(first)
}

fn year_of(now: Timestamp) -> i16 {
    Offset::UTC.to_datetime(now).year()
}

fn written(cell: &str, this_year: i16) -> Option<Written> {
    let exact = |at: DateTime, offset| Written {
        days: vec![(None, at.date())],
        time: at.time(),
        offset,
    };
    if let Some((at, offset)) = counted(cell) {
        return Some(exact(at, offset));
    }
    let cell = text::normalize(cell)
        .replace(['时', '点', '分'], ":")
        .replace('秒', "");
    let clock_at = cell.find(':').map_or(cell.len(), |colon| {
        cell[..colon]
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .len()
    });
    let (day, rest) = cell.split_at(clock_at);
    let rest = rest.split('(').next()?;
    let after_clock = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ':' || c == '.');
    let clock = &rest[..rest.len() - after_clock.len()];
    let mut clock = clock
        .split('.')
        .next()?
        .split(':')
        .filter(|part| !part.is_empty());
    let mut next = || clock.next().map_or(Some(0), |part| part.parse::<i8>().ok());
    let (hour, minute, second) = (next()?, next()?, next()?);

    let after_clock = after_clock.replace(['.', ' '], "");
    let half = |words: &[&str]| {
        words
            .iter()
            .any(|word| day.contains(word) || after_clock.starts_with(word))
    };
    let hour = match hour {
        1..12 if half(&["pm", "下午", "晚上"]) => hour + 12,
        12 if half(&["am", "上午", "凌晨"]) => 0,
        _ => hour,
    };
    let zone = after_clock
        .trim_start_matches("am")
        .trim_start_matches("pm");
    Some(Written {
        days: Some(days(day, this_year)?).filter(|days| !days.is_empty())?,
        time: Time::new(hour, minute, second, 0).ok()?,
        offset: if zone.is_empty() {
            None
        } else {
            Some(offset(zone)?)
        },
    })
}

/// A spreadsheet's count of days, Unix time, or the digits of a date run together.
fn counted(cell: &str) -> Option<(DateTime, Option<Offset>)> {
    let cell = cell.replace(',', ".");
    let (count, digits) = (cell.parse::<f64>().ok()?, cell.split('.').next()?);
    let utc = |at: Timestamp| (Offset::UTC.to_datetime(at), Some(Offset::UTC));
    match digits.len() {
        5 => {
            let seconds = (count * 86_400.0).round() as i64;
            let start = date(1899, 12, 30).to_datetime(Time::MIN);
            Some((start.checked_add(seconds.seconds()).ok()?, None))
        }
        8 => Some((digits.parse().ok()?, None)),
        10 => Timestamp::from_second(count as i64).ok().map(utc),
        13 => Timestamp::from_millisecond(count as i64).ok().map(utc),
        14 => Some((DateTime::strptime("%Y%m%d%H%M%S", digits).ok()?, None)),
        _ => None,
    }
}

fn days(text: &str, this_year: i16) -> Option<Vec<(Option<DateOrder>, Date)>> {
    let runs = text
        .split(|c: char| !c.is_ascii_digit())
        .filter(|run| !run.is_empty());
    let numbers: Vec<i16> = runs.map(str::parse).collect::<Result<_, _>>().ok()?;
    let mut words = text
        .split(|c: char| !c.is_ascii_alphabetic())
        .filter(|word| word.len() >= 3);
    let month = words.find_map(|word| MONTHS.iter().position(|month| month.starts_with(word)));
    let day = |year: i16, month: i16, day: i16| {
        let year = if year < 100 { year + 2000 } else { year };
        Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
    };
    let only = match (month.map(|at| at as i16 + 1), &numbers[..]) {
        (Some(month), &[year @ (100..), of_month] | &[of_month, year]) => {
            day(year, month, of_month)
        }
        (None, &[a, b, c]) if a >= 100 || text.contains('年') => day(a, b, c),
        // Nobody who writes points puts the month first.
        (None, &[a, b, c @ (100..)]) if text.contains('.') => day(c, b, a),
        (None, &[a, b, c]) => {
            let is_recent = |day: &Date| (this_year - YEARS_BACK..=this_year).contains(&day.year());
            let readings = [
                (DateOrder::Dmy, day(c, b, a)),
                (DateOrder::Mdy, day(c, a, b)),
                (DateOrder::Ymd, day(a, b, c).filter(is_recent)),
            ];
            let readings = readings.into_iter();
            return Some(
                readings
                    .filter_map(|(order, day)| Some((Some(order), day?)))
                    .collect(),
            );
        }
        _ => None,
    };
    Some(vec![(None, only?)])
}

/// Abbreviations such as CST stand for several zones, so only offsets are read.
fn offset(zone: &str) -> Option<Offset> {
    let shift = ["z", "utc", "gmt"]
        .iter()
        .fold(zone, |zone, name| zone.trim_start_matches(name));
    if shift.is_empty() {
        return Some(Offset::UTC);
    }
    let digits = shift.strip_prefix(['+', '-'])?.replace(':', "");
    let number = i32::from(digits.parse::<u16>().ok()?);
    let minutes = if digits.len() <= 2 {
        number * 60
    } else {
        number / 100 * 60 + number % 100
    };
    Offset::from_seconds(if shift.starts_with('-') { -60 } else { 60 } * minutes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cells: &[&str], order: Option<DateOrder>) -> Result<String, String> {
        let (zone, now) = (
            TimeZone::fixed(jiff::tz::offset(8)),
            "2026-06-01T00:00Z".parse().unwrap(),
        );
        let calendar = Calendar::of(cells.iter().copied(), order, zone, now);
        calendar.read(cells[0]).map(|at| at.to_string())
    }

    #[test]
    fn every_spelling_gives_the_same_moment() {
        for cell in [
            "2026-03-24 14:30",
            "2026-03-24T06:30:00.000Z",
            "2026-03-24 01:30:00 -0500",
            "2026/3/24 下午2:30",
            "2026年3月24日 14时30分",
            "24.03.2026 14:30",
            "3/24/2026 2:30 PM",
            "24-Mar-26 14:30",
            "March 24th, 2026, 2:30 p.m.",
            "Tue Mar 24 2026 12:00:00 GMT+0530 (India Standard Time)",
            "46105.604166667",
            "1774333800",
            "20260324143000",
        ] {
            assert_eq!(
                read(&[cell], None).as_deref(),
                Ok("2026-03-24T06:30:00Z"),
                "{cell}"
            );
        }
        for cell in [
            "soon",
            "2026-02-30",
            "2026-03-24 25:00",
            "2026-03-24 14:30 CST",
            "2027-01-01",
            "0",
        ] {
            assert!(read(&[cell], None).is_err(), "{cell}");
        }
    }

    #[test]
    fn an_open_order_of_day_and_month_needs_evidence_or_the_option() {
        let doubt = read(&["01/02/2026 8:00"], None).unwrap_err();
        assert!(doubt.contains("2026-02-01 or 2026-01-02") && doubt.contains("--dates"));
        assert!(read(&["01/02/2026", "13/01/2026", "01/13/2026"], None).is_err());
        assert_eq!(
            read(&["01/02/2026 8:00", "13/01/2026"], None).unwrap(),
            "2026-02-01T00:00:00Z"
        );
        assert_eq!(
            read(&["01/02/2026 8:00"], Some(DateOrder::Mdy)).unwrap(),
            "2026-01-02T00:00:00Z"
        );
    }
}
