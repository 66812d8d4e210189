//! Orders by their number, state, day and destination.

use std::ops::RangeInclusive;

use jiff::{Timestamp, ToSpan, civil::Date};
use shop::{Order, OrderStatus};
use text::{Regex, dates::dates, pattern};

use super::{Found, Pool, Purchases, addresses::place_names, narrow, take};
use crate::{Candidate, resolve};

const MONTHS: [&str; 12] = [
    "一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二",
];

impl<'a> Purchases<'a> {
    pub(super) fn by_number(&self, pool: &[Found<'a>], number: &str, among: &[String]) -> Pool<'a> {
        let mut exact = pool.to_vec();
        if narrow(&mut exact, |found| {
            found.order.id.eq_ignore_ascii_case(number)
        }) {
            return exact;
        }
        let numbered = |found: &Found| Candidate {
            ids: (found
                .order
                .parcels
                .iter()
                .map(|it| it.tracking_number.clone()))
            .chain([found.order.id.clone()])
            .collect(),
            place: self.place(found, among),
            ..Candidate::default()
        };
        let candidates: Vec<_> = pool.iter().map(numbered).collect();
        let mut found = resolve(number, &candidates).loosely();
        // A model's number has the same shape as an order's.
        if found.found().is_empty() && number.len() > 2 {
            found = self.by_item(pool, number, among);
        }
        take(pool, found.found())
    }

    /// By whatever the words turn out to be: a description, a number or an item in the order.
    pub(super) fn by_any_words(
        &self,
        pool: &[Found<'a>],
        words: &str,
        among: &[String],
    ) -> Pool<'a> {
        match self.by_description(pool, words, among, true) {
            none if none.is_empty() && !is_a_state_or_time(words, self.now.date()) => take(
                pool,
                self.by_item(pool, &without_padding(words), among).found(),
            ),
            described => described,
        }
    }

    /// When `forgiving`, words that fit no order are passed over if others fit some.
    pub(super) fn by_description(
        &self,
        pool: &[Found<'a>],
        words: &str,
        among: &[String],
        forgiving: bool,
    ) -> Pool<'a> {
        let mut rest = text::normalize(words);
        let mut pool = pool.to_vec();
        let (states, days) = (states(&mut rest), days(&mut rest, self.now.date()));
        pool.retain(|it| states.is_none_or(|states| states.contains(&it.order.status())));
        if let Some(days) = &days {
            let is_then = |at: Timestamp| days.contains(&self.date(at));
            let has_moved = |order: &Order| {
                let mut parcels = order.parcels.iter();
                parcels.any(|it| is_then(it.shipped_at) || it.delivered_at.is_some_and(is_then))
            };
            if !narrow(&mut pool, |found| is_then(found.order.placed_at)) {
                pool.retain(|found| has_moved(found.order));
            }
        }
        // Lists run from new to old, so "my last order" is their end only in answer to one.
        if among.is_empty() {
            rest = pattern!(r"\blast\b|最后").replace(&rest, " latest ").into();
        }
        let candidates: Vec<_> = pool.iter().map(|it| self.described(it, among)).collect();
        let found = resolve(&without_padding(&rest), &candidates);
        let found = if forgiving { found.loosely() } else { found };
        match found.found() {
            [] if forgiving && (states.is_some() || days.is_some()) => pool,
            some => take(&pool, some),
        }
    }

    fn described(&self, found: &Found<'_>, among: &[String]) -> Candidate {
        let (order, day) = (found.order, self.date(found.order.placed_at));
        let month = [
            day.strftime("%B").to_string(),
            format!("{}月", day.month()),
            format!("{}月", MONTHS[day.month() as usize - 1]),
        ];
        Candidate {
            ids: vec![order.id.clone()],
            traits: place_names(&order.sale.address).chain(month).collect(),
            place: self.place(found, among),
            time: Some(order.placed_at.as_millisecond()),
            price: Some(order.sale.total.minor),
            ..Candidate::default()
        }
    }

    fn date(&self, at: Timestamp) -> Date {
        self.now.time_zone().to_datetime(at).date()
    }
}

fn is_a_state_or_time(words: &str, today: Date) -> bool {
    let mut plain = text::normalize(words);
    states(&mut plain).is_some() || days(&mut plain, today).is_some()
}

/// Without the words that are true of every order.
pub(super) fn without_padding(words: &str) -> String {
    let padding = pattern!(
        r"\b(?:orders?|purchases?|address|bought|sent|going|went|where|time|i)\b|订?单|地址|[寄送发][到往去]|买|份"
    );
    padding.replace_all(&text::normalize(words), " ").into()
}

/// Takes the first of the rows that is in `rest` out of it.
fn take_out<T>(
    rest: &mut String,
    rows: impl IntoIterator<Item = (&'static Regex, T)>,
) -> Option<T> {
    let mut rows = rows.into_iter();
    let (at, value) = rows.find_map(|(words, value)| Some((words.find(rest)?.range(), value)))?;
    rest.replace_range(at, " ");
    Some(value)
}

fn states(rest: &mut String) -> Option<&'static [OrderStatus]> {
    use OrderStatus::{Cancelled, Delivered, Paid, Shipped, Unpaid};
    *rest = pattern!(r"\b(?:shipped|delivered) to\b")
        .replace(rest, " ")
        .into();
    let rows: [(_, &[OrderStatus]); 7] = [
        (
            pattern!(r"还?[待未没]有?(?:付款?|支付)|\b(?:un|not )paid\b"),
            &[Unpaid],
        ),
        (
            pattern!(
                r"还?[待未没]有?发货?|\b(?:pending|open|processing|unshipped|n[o']t (?:been |yet )?shipped)\b"
            ),
            &[Unpaid, Paid],
        ),
        (
            pattern!(
                r"还?[待未没]有?(?:到货?|收[货到])|\b(?:un|not (?:yet )?)(?:delivered|arrived|received)\b"
            ),
            &[Paid, Shipped],
        ),
        (pattern!(r"[已被]?取消|\bcancell?ed\b"), &[Cancelled]),
        (
            pattern!(r"已?(?:签收|收到|到货|完成)|\b(?:delivered|arrived|received|completed)\b"),
            &[Delivered],
        ),
        (
            pattern!(r"已发货?|在路上|运输中|\b(?:shipped|in transit|on (?:its|the) way)\b"),
            &[Shipped],
        ),
        (
            pattern!(r"已(?:付款?|支付)|\bpaid\b"),
            &[Paid, Shipped, Delivered],
        ),
    ];
    take_out(rest, rows)
}

fn days(rest: &mut String, today: Date) -> Option<RangeInclusive<Date>> {
    // The parser takes a day for past beside a word of buying.
    let named = dates(&format!("bought {rest}"), today);
    let last_year = named
        .future
        .filter(|day| *day > today.saturating_add(7.days()));
    if let Some(day) = named
        .past
        .or(last_year.map(|day| day.saturating_sub(1.year())))
    {
        rest.clear();
        return Some(day..=day);
    }
    // Between how many days ago loose words put it.
    let rows = [
        (
            pattern!(r"上个?月|一个月前?|\b(?:last|a) month(?: ago)?|\b(?:a )?(?:\w+ )?weeks ago"),
            [62, 14],
        ),
        (
            pattern!(r"上个?(?:周|星期|礼拜)|\b(?:last|a) week(?: ago)?"),
            [14, 3],
        ),
        (
            pattern!(r"[本这]个?(?:周|星期)|前几天|\bthis week|\bthe other day"),
            [7, 0],
        ),
        (
            pattern!(r"[本这]个?月|\bthis month"),
            [i16::from(today.day()) - 1, 0],
        ),
        (pattern!(r"今年|\bthis year"), [today.day_of_year() - 1, 0]),
        (
            pattern!(r"去年|\blast year"),
            [today.day_of_year() + 365, today.day_of_year()],
        ),
    ];
    let [from, to] = take_out(rest, rows)?.map(|days| today.saturating_sub(days.days()));
    Some(from..=to)
}
