//! Cells as people fill them in. Each function takes normalised text.

use itinerary::{Kind, Minutes, Mode};
use jiff::civil::Date;
use money::{Currency, Money};
use text::pattern;

use crate::words::{Word, words_in};

pub const WHOLE_DAY: (Minutes, Minutes) = (0, 24 * 60);

/// With a decimal point or a decimal comma.
pub fn decimal(cell: &str) -> Option<f64> {
    cell.replace(',', ".")
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

/// In the currency that it names, or else in `currency`. `¥` and `$` stand for several, and name none.
pub fn price(cell: &str, currency: Currency) -> Option<Money> {
    if pattern!("^(?:free|免费|无)").is_match(cell) {
        return Some(Money::zero(currency));
    }
    let digits = pattern!(r"^[^\d-]*(\d+(?:[,. ]\d{3})*?)(?:[.,](\d\d?))?(?:[^\d,.]{2}|[^\d,.]?$)")
        .captures(cell)?;
    let named = words_in(&cell.replace(|c: char| c.is_ascii_digit(), " ")).find_map(Word::currency);
    let major = format!(
        "{}.{}",
        digits[1].replace([',', '.', ' '], ""),
        digits.get(2).map_or("", |cents| cents.as_str())
    );
    Money::parse(&major, named.unwrap_or(currency))
        .ok()
        .filter(|price| price.minor < 1 << 40)
}

/// Minutes, unless it says hours or is `1:30`. Of a range, the middle.
pub fn minutes(cell: &str) -> Option<Minutes> {
    let found = pattern!(
        r"^(?:约|about )?([\d.]+)(?: ?[-~] ?([\d.]+))? ?(?:(h|个?小时|:)[a-z]* ?(\d+)?)? ?(?:m|分|$)"
    )
    .captures(cell)?;
    let number = |group| found.get(group).and_then(|digits| decimal(digits.as_str()));
    let middle = (number(1)? + number(2).or(number(1))?) / 2.0;
    let minutes = if found.get(3).is_some() {
        middle * 60.0 + number(4).unwrap_or(0.0)
    } else {
        middle
    };
    (5.0..=1440.0)
        .contains(&minutes)
        .then_some(minutes as Minutes)
}

/// Of several periods, the first. A place that closes after midnight closes at midnight.
pub fn hours(cell: &str) -> Option<(Minutes, Minutes)> {
    if pattern!("全天|24 ?(?:h|小时|/7)|always|all day").is_match(cell) {
        return Some(WHOLE_DAY);
    }
    let found = pattern!(r"(\d\d?)(?:[:.点](\d\d)?)? ?([ap]m)? ?(?:[-~—至到]+|to) ?(\d\d?)(?:[:.点](\d\d)?)? ?([ap]m)?").captures(cell)?;
    let time = |first: usize| {
        let number = |group| {
            found
                .get(group)
                .map_or(Some(0), |digits| digits.as_str().parse::<Minutes>().ok())
        };
        let (hour, minute) = (
            number(first).filter(|hour| *hour <= 24)?,
            number(first + 1).filter(|minute| *minute < 60)?,
        );
        let hour = found.get(first + 2).map_or(hour, |half| {
            hour % 12 + if half.as_str() == "pm" { 12 } else { 0 }
        });
        Some((hour * 60 + minute).min(WHOLE_DAY.1))
    };
    let (opens, closes) = (time(1)?, time(4)?);
    Some((opens, if closes <= opens { WHOLE_DAY.1 } else { closes }))
}

/// Weekdays from Monday as 1, with ranges such as `sat-sun`, and dates.
pub fn closed(cell: &str) -> Option<(Vec<i8>, Vec<Date>)> {
    const NAMES: [&str; 7] = [
        "mon一",
        "tue二",
        "wed三",
        "thu四",
        "fri五",
        "sat六",
        "sun日天",
    ];
    let (mut weekdays, mut dates) = (Vec::<i8>::new(), Vec::new());
    let day = pattern!(
        r"(\d{4}-\d\d-\d\d)|((?:[-~至到]|to) ?)?(?:\b(mon|tue|wed|thu|fri|sat|sun)|(?:周|星期|礼拜|、)([一二三四五六日天]))"
    );
    for found in day.captures_iter(cell) {
        let Some(name) = found.get(3).or(found.get(4)) else {
            dates.push(found[1].parse().ok()?);
            continue;
        };
        let weekday = NAMES
            .iter()
            .position(|known| known.contains(name.as_str()))? as i8
            + 1;
        while let Some(next) = weekdays
            .last()
            .map(|last| last % 7 + 1)
            .filter(|next| found.get(2).is_some() && *next != weekday)
        {
            weekdays.push(next);
        }
        weekdays.push(weekday);
    }
    let never = pattern!("^(?:-|none|never|no|n/a|无|全年)").is_match(cell);
    (never || !weekdays.is_empty() || !dates.is_empty()).then_some((weekdays, dates))
}

/// A museum, a park or anything else is a sight.
pub fn kind(cell: &str) -> Kind {
    if pattern!("hotel|hostel|lodging|酒店|住宿|旅馆|民宿").is_match(cell) {
        Kind::Hotel
    } else if pattern!("restaurant|cafe|餐|饭").is_match(cell) {
        Kind::Restaurant
    } else {
        Kind::Sight
    }
}

pub fn mode(cell: &str) -> Option<Mode> {
    [
        (pattern!("train|rail|火车|高铁|新干线|电车"), Mode::Train),
        (pattern!("bus|coach|巴士|大巴|汽车"), Mode::Bus),
        (pattern!("flight|plane|air|飞机|航班"), Mode::Flight),
    ]
    .into_iter()
    .find_map(|(names, mode)| names.is_match(cell).then_some(mode))
}
