//! When a trip starts, and how long it lasts.

use jiff::{ToSpan, civil::Date};
use text::{dates::dates, pattern};

use super::figures::Figures;
use crate::heard::Heard;

const MONTHS: &str = "janfebmaraprmayjunjulaugsepoctnovdec";

/// The days in a count and its unit.
fn days_in(groups: &[String]) -> Option<i32> {
    let count = groups
        .iter()
        .find_map(|group| group.parse().ok())
        .unwrap_or(1);
    groups.iter().find_map(|unit| match unit.as_str() {
        "天" | "day" => Some(count),
        "周" | "星期" | "礼拜" | "week" => Some(7 * count),
        "月" | "month" => Some(30 * count),
        _ => None,
    })
}

impl Figures {
    /// "A week later", and "in a month".
    pub(super) fn shift(&mut self, heard: &mut Heard, today: Date) {
        let sooner = pattern!(
            r"(?:提[前早]|往前[推挪提移]?)(\d\d?)个?(天|周|星期|礼拜|月)|早(\d\d?)(天|周)(?:出发|[走去])|\b(\d\d?|a) (day|week|month)s? (?:earlier|sooner)|\bforward (?:by )?(\d\d?|a) (day|week|month)"
        );
        let later = pattern!(
            r"(?:推[迟后]|延[后期]|顺延|往后[推挪延移]?)(\d\d?)个?(天|周|星期|礼拜|月)|\B晚(\d\d?)(天|周)(?:出发|再|[走去])|\b(\d\d?|a) (day|week|month)s? later|\b(?:back(?: by)?|(?:postpone|delay|push|shift)[a-z@ ]* by) (\d\d?|a) (day|week|month)"
        );
        let ahead = pattern!(
            r"(?:^|[^第\d])(\d\d?)(?:个?(天|周|星期|礼拜)|个(月))[以之]?后|\bin (\d\d?|a) (?:(month)|(week|day)s?'? time)|\b(\d\d?|a) (day|week|month)s? from now|\bin (\d\d?|a) (week)s?(?<keep>,? for [a-z ]*\d+ (?:day|night))"
        );
        let mut days = |pattern| days_in(&self.take(pattern).pop()?);
        heard.shift = days(sooner).map(|days| -days).or_else(|| days(later));
        heard.date = days(ahead)
            .map(|days| today.saturating_add(days.days()))
            .or(heard.date);
    }

    pub(super) fn length(&mut self, heard: &mut Heard) {
        let count = |word: &String| word.parse::<i32>().unwrap_or(1);
        let more = pattern!(
            r"(?:[多再][玩待住留呆加来]|多|加|延长)(\d\d?)[天晚]|\b(\d\d?|an?|another) (?:more|extra|additional) (?:day|night)s?|\b(another) (?:day|night)\b(?<keep> in| to|[,.!?]|$)|\b(?:add|extend[a-z ]* by) (\d\d?|a) (?:day|night)s?(?: ?$|[,.]| to | at )|(\d\d?|a) (?:day|night)s? (?:longer|more)"
        );
        let fewer = pattern!(
            r"(?:少[玩待住呆]?|缩短|减[少掉]?|砍掉?)(\d\d?)[天晚]|\b(?:shorten|cut|reduce)[a-z ]* by (\d\d?|a) days?|(\d\d?|a) (?:day|night)s? (?:shorter|less|fewer)|\b(\d\d?) (?:less|fewer) (?:day|night)|\b(?:cut|drop|lose) (\d|a) days?\b"
        );
        let mut change =
            |pattern, sign: i32| Some(sign * count(self.take(pattern).pop()?.first()?));
        heard.more_days = change(more, 1).or_else(|| change(fewer, -1));
        let mut found = |pattern| {
            let groups = self.take(pattern).pop()?;
            Some(groups.first().map_or(1, count) as u32)
        };
        let days = found(pattern!(
            r"(?:\d-)?(\d{1,3})(?:\.5)? ?(?:[个来多]?天(?<keep>[^气前后]|$)|日(?:游|行|自由行|之旅|深度|亲子)|-?(?:full |whole )?days?\b|d(?:\dn)?\b)"
        ));
        let nights = found(pattern!(r"(\d\d?)(?:晚|夜|[ -]?nights?\b)")).map(|nights| nights + 1);
        let weeks = found(pattern!(
            r"(\d)个?(?:周|星期|礼拜)|\b(\d|a)[ -]weeks?\b|\bweek-?long"
        ))
        .map(|weeks| weeks * 7);
        let named = [
            ("半个月", 15),
            ("fortnight", 14),
            ("a couple of weeks", 14),
            ("a couple of days", 2),
            ("a few days", 3),
            ("long weekend", 3),
            ("weekend", 2),
            ("周末", 2),
            ("day trip", 1),
            ("a day in", 1),
            ("1个月", 30),
            ("a month", 30),
        ];
        let named = named
            .iter()
            .find_map(|(name, days)| self.0.contains(name).then_some(*days));
        heard.days = days.or(nights).or(weeks).or(named);
    }

    pub(super) fn start(&mut self, heard: &mut Heard, today: Date) {
        // "Lunch 12.5" is a price.
        if heard.category.is_none() || heard.has_destination() {
            self.0 = spelt_out(&self.0, today);
        }
        let text = self.0.clone();
        let coming = |text: &str| {
            let found = dates(text, today);
            // "Yesterday" is past. A day of the calendar that is long past is next year's.
            let next = |date: Date| {
                let is_gone = date < today.saturating_sub(7.days());
                date.saturating_add(i64::from(is_gone).years())
            };
            found.future.or(found.past.map(next))
        };
        let mut joints =
            pattern!(r"到|至|[-~]|\b(?:to|until|till|through)\b|出发|\bback\b|\breturn")
                .find_iter(&text);
        let range = joints.find_map(|joint| {
            let (first, after) = (coming(&text[..joint.start()])?, &text[joint.end()..]);
            let day_alone = || {
                let day = pattern!(r"^[ ,]*(?:on )?(?:the )?(\d\d?)(?:st|nd|rd|th)?\b")
                    .captures(after)?;
                first.with().day(day[1].parse().ok()?).build().ok()
            };
            let last = coming(after)
                .or_else(day_alone)
                .filter(|last| *last > first)?;
            Some((first, (last - first).get_days() as u32 + 1))
        });
        // "From 5 April to 8 May" may move a trip, and is not its length.
        let range = range.filter(|_| {
            !pattern!(r"[改换挪推]到|\b(?:move|change|shift|push)\b.* from\b").is_match(&text)
        });
        heard.days = range.map(|(_, days)| days).or(heard.days);
        let day = range.map(|(first, _)| first).or_else(|| coming(&text));
        heard.date = day.or_else(|| month(&text, today)).or(heard.date);
        heard.by_weekday = pattern!(
            r"(?:^|[^下个])(?:周|星期|礼拜)[1-7日天]|(?:mon|tues|dnes|urs|fri|satur|sun)day"
        )
        .is_match(&text)
            && !text.contains("next ");
        self.take(pattern!(
            r"\b(?:19|20)\d\d(?:年|/|-\d\d?-)|\bin (?:19|20)\d\d\b|(?:\bin|ber|ary|march|april|may|june|july|august|\d|th),? 20[2-4][1-9]\b"
        ));
        heard.day_of_month = self
            .number(pattern!(r"\b(\d\d?)(?:号|st\b|nd\b|rd\b|th\b)"))
            .filter(|_| heard.date.is_none());
    }
}

/// Dates in the forms that [`dates`] reads.
fn spelt_out(text: &str, today: Date) -> String {
    let text = pattern!(r"\b(20\d\d)\.(\d\d?)\.(\d\d?)").replace_all(text, "$1/$2/$3");
    // Month first, unless that cannot be.
    let text = pattern!(r"(^|[^\d/.])(1[3-9]|2\d|3[01])[./](1[0-2]|0?[1-9])(?:[./]20\d\d)?\b")
        .replace_all(&text, "${1}${3}月${2}");
    let text = pattern!(r"(^|[^\d/.])(1[0-2]|0?[1-9])[./]([12]\d|3[01]|0?[1-9])(?:[./]20\d\d)?\b")
        .replace_all(&text, "${1}${2}月${3}");
    let text = pattern!(r"\b(\d\d?)(?:st|nd|rd|th)? ?(?:-|to|until) ?(?:the )?(\d\d?)(?:st|nd|rd|th)? (?:of )?((?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)")
        .replace_all(&text, "$3 $1-$2");
    let text = pattern!(r"\bsept\b").replace_all(&text, "sep");
    let text = pattern!(r"下个?月(\d\d?[号日])")
        .replace_all(&text, format!("{}月$1", today.month() % 12 + 1));
    let text = pattern!(r"(?:这个?|本)月(\d\d?[号日])")
        .replace_all(&text, format!("{}月$1", today.month()));
    text.into_owned()
}

fn month(text: &str, today: Date) -> Option<Date> {
    let named = pattern!(
        r"(\d\d?)月|\b(jan|feb|apr|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|il|e|y|ust|tember|ober|ember)?\b|\b(mar)ch\b|(?:\b(?:in|for|to|of|early|mid|late|this|next|around|it)[ -]|, )(may)\b|\b(may)(?: instead| ?$|,)"
    );
    let month = if let Some(found) = named.captures_iter(text).last() {
        let name = found.iter().skip(1).flatten().next()?.as_str();
        name.parse()
            .ok()
            .or_else(|| Some(MONTHS.find(name)? as i8 / 3 + 1))?
    } else if pattern!("下个?月|next month").is_match(text) {
        today.month() % 12 + 1
    } else if pattern!("月[底末]|end of (?:the|this) month").is_match(text) {
        today.month()
    } else {
        let monday = today.nth_weekday(1, jiff::civil::Weekday::Monday).ok();
        return monday.filter(|_| pattern!(r"下个?(?:周|星期|礼拜)|next week").is_match(text));
    };
    let parts = [
        (pattern!(r"中旬|月中|\bmid|second week"), 12),
        (
            pattern!(r"下旬|月[底末]|\b(?:late|end of|last week of)\b"),
            22,
        ),
    ];
    let day = parts
        .iter()
        .find_map(|(words, day)| words.is_match(text).then_some(*day));
    let year = pattern!(r"\b(20[2-4][1-9])\b")
        .captures(text)
        .and_then(|year| year[1].parse().ok());
    let year = year.unwrap_or(
        today.year()
            + i16::from(month < today.month() || pattern!("明年|next year").is_match(text)),
    );
    Some(
        Date::new(year, month, day.unwrap_or(1))
            .ok()?
            .max(today.tomorrow().ok()?),
    )
}
