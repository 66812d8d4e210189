//! Days, as they are named relative to today.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::numbers::in_digits;
use crate::pattern;

const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

#[derive(Debug, Default, PartialEq)]
pub struct Dates {
    pub past: Option<Date>,
    pub future: Option<Date>,
}

/// A day such as "Friday" could be either side of today. It is past beside words of buying or
/// receiving, and otherwise to come.
pub fn dates(plain: &str, today: Date) -> Dates {
    let day = pattern!(
        r"(?x)
        (?<named>大?[前后]天|[昨今明][天日晚早儿]|day\ before\ yesterday|day\ after\ tomorrow|yesterday|last\ night|today|this\ morning|tonight|tomorrow)
        |(?<ago>[\d一两二三四五六七八九十]+|two|three|four|five|six)(?:天前|\ days\ ago)
        |(?<week>上个?|下个?|last\ |next\ )?(?:(?:周|星期|礼拜)(?<zh>[一二三四五六日天末1-7])|\b(?<en>(?:mon|tues|wednes|thurs|fri|satur|sun)day|weekend))
        |(?:(?<year>\d{4})[-/年])(?<m1>\d\d?)[-/月](?<d1>\d\d?)
        |(?<m2>[\d一二三四五六七八九十]{1,2})月(?<d2>[\d一二三四五六七八九十]{1,3})
        |\b(?<m3>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?\ (?<d3>\d\d?)(?:st|nd|rd|th)?\b
        |\b(?<d4>\d\d?)(?:st|nd|rd|th)?\ (?:of\ )?(?<m4>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?\b"
    );
    let mut dates = Dates::default();
    for found in day.captures_iter(plain) {
        let group = |names: &[&str]| {
            names
                .iter()
                .find_map(|name| Some(found.name(name)?.as_str()))
        };
        let (before, after) = (
            &plain[..found.get_match().start()],
            &plain[found.get_match().end()..],
        );
        let looks_back = pattern!(r"(?:ordered|bought|placed|paid|arrived|came|received|got|order from|one from)\b[a-z ]{0,16}$").is_match(before)
            || pattern!(r"^(?:'s|[号日]?(?:[上下中]午|早上|晚上)?刚?(?:买|下单|下的|拍|订|收到的|到的|那单|那个|的订?单))").is_match(after);
        let date = if let Some(name) = group(&["named"]) {
            today.checked_add(offset_of(name).days()).ok()
        } else if let Some(count) = group(&["ago"]) {
            number(count).and_then(|count| today.checked_sub(count.days()).ok())
        } else if let Some(name) = group(&["zh", "en"]) {
            weekday(name).and_then(|day| on_weekday(day, group(&["week"]), looks_back, today))
        } else {
            let (month, day) = (
                group(&["m1", "m2", "m3", "m4"]),
                group(&["d1", "d2", "d3", "d4"]),
            );
            month
                .zip(day)
                .and_then(|(month, day)| in_calendar(group(&["year"]), month, day, today))
        };
        match date {
            Some(date) if date < today || date == today && looks_back => dates.past = Some(date),
            Some(date) => dates.future = Some(date),
            None => {}
        }
    }
    dates
}

fn offset_of(name: &str) -> i8 {
    match name {
        "大前天" => -3,
        "前天" | "day before yesterday" => -2,
        "yesterday" | "last night" => -1,
        "tomorrow" => 1,
        "后天" | "day after tomorrow" => 2,
        "大后天" => 3,
        _ => i8::from(name.starts_with('明')) - i8::from(name.starts_with('昨')),
    }
}

fn number(words: &str) -> Option<i8> {
    in_digits(words).parse().ok()
}

fn weekday(name: &str) -> Option<Weekday> {
    let from_monday = match name {
        "日" | "天" => 7,
        "末" | "weekend" => 6,
        _ => number(name).or_else(|| place_in(&WEEKDAYS, name))?,
    };
    Weekday::from_monday_one_offset(from_monday).ok()
}

fn place_in(names: &[&str], name: &str) -> Option<i8> {
    names
        .iter()
        .zip(1..)
        .find_map(|(start, place)| name.starts_with(start).then_some(place))
}

fn on_weekday(day: Weekday, week: Option<&str>, looks_back: bool, today: Date) -> Option<Date> {
    let within_week = day.to_monday_zero_offset() - today.weekday().to_monday_zero_offset();
    let offset = match week.and_then(|week| week.chars().next()) {
        Some('上') => within_week - 7,
        Some('下' | 'n') => within_week + 7,
        Some(_) => return today.nth_weekday(-1, day).ok(),
        None if looks_back => -today.weekday().since(day),
        None => today.weekday().until(day),
    };
    today.checked_add(offset.days()).ok()
}

/// Without a year, the nearest such day.
fn in_calendar(year: Option<&str>, month: &str, day: &str, today: Date) -> Option<Date> {
    let (month, day) = (
        number(month).or_else(|| place_in(&MONTHS, month))?,
        number(day)?,
    );
    let years = match year {
        Some(year) => year.parse().ok().map(|year| year..=year)?,
        None => today.year() - 1..=today.year() + 1,
    };
    let candidates = years.filter_map(|year| Date::new(year, month, day).ok());
    candidates.min_by_key(|date| date.duration_since(today).abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_fall_before_or_after_today() {
        let wednesday = jiff::civil::date(2026, 12, 30);
        for (text, past, future) in [
            ("昨天买的能明天送吗", "2026-12-29", "2026-12-31"),
            ("今天能到吗", "", "2026-12-30"),
            ("the one i ordered today", "2026-12-30", ""),
            ("i bought it on monday", "2026-12-28", ""),
            ("deliver on monday", "", "2027-01-04"),
            ("上周五 下周三", "2026-12-25", "2027-01-06"),
            ("三天前 1月5号", "2026-12-27", "2027-01-05"),
            ("dec 3rd, 2 january", "2026-12-03", "2027-01-02"),
            ("2月30日", "", ""),
        ] {
            let expected = Dates {
                past: past.parse().ok(),
                future: future.parse().ok(),
            };
            assert_eq!(dates(text, wednesday), expected, "{text}");
        }
    }
}
