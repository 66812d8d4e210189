//! Decides which of a customer's orders, or which line, the shopper means.
//!
//! Evidence counts in this order: an order number, a name, a position, a pointing word, a date,
//! other words of a title, and the order last talked about. What is left is narrowed to those
//! that the errand fits, so nobody is asked when only one does.

mod naming;
#[cfg(test)]
mod tests;

use std::ops::Range;

use jiff::Timestamp;
use shop::{Line, Order};

use self::naming::{Named, Phrase, could_be, named};

/// A number's last digits identify an order from this many on.
const MIN_ID_DIGITS: usize = 4;
/// Words that turn away from the order last talked about. Written as a `Phrase` joins them.
const ANOTHER: &[&str] = &[
    "another",
    "theother",
    "myother",
    "另一",
    "另外那",
    "别的",
    "其他",
    "其它",
];
const ANY: &[&str] = &[
    "something",
    "anorder",
    "anitem",
    "oneofmy",
    "allmy",
    "everything",
    "个东西",
    "件东西",
    "点东西",
    "个订单",
    "所有",
    "全部",
    "哪些",
];
/// Words that show several things to be meant alike.
const LISTING: &[&str] = &[
    "andthe", "andmy", "both", "or", "和", "跟", "都", "还有", "或",
];

/// What the shopper said, and what was said before.
#[derive(Clone, Debug, Default)]
pub struct Mention<'a> {
    /// As typed: any case, with or without `#`, or only the last digits.
    pub order_id: Option<&'a str>,
    pub text: &'a str,
    /// The product noun in `text`, if one was recognised, whether or not they bought one.
    pub thing: Option<&'a str>,
    /// Words for a thing that they do not mean.
    pub not_thing: Option<&'a str>,
    pub not_order: Option<&'a str>,
    pub position: Option<Position>,
    /// The ids of the orders last listed, to which a position refers.
    pub shown: &'a [String],
    /// When it was bought, shipped or delivered.
    pub during: Option<Range<Timestamp>>,
    pub last_order: Option<&'a str>,
    /// Whether the message says "it" or "this one".
    pub points_at_last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Counted from 1.
    Nth(usize),
    /// The end of the list shown, or else the newest.
    Last,
    Newest,
    Oldest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found<'a> {
    pub order: &'a Order,
    /// The line that was named, or else the order's first.
    pub line: &'a Line,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pick<'a> {
    One(Found<'a>),
    /// To offer as choices, newest first.
    Several(Vec<Found<'a>>),
    /// They mean this one, and the errand does not fit it.
    Unfit(Found<'a>),
    /// They named a product or an order that is not theirs. These would fit instead.
    NeverBought(Vec<Found<'a>>),
    /// They named nothing, and nothing fits.
    None,
}

/// Picks one of `orders`, which are newest first.
pub fn order<'a>(
    orders: &'a [Order],
    mention: &Mention<'_>,
    fits: impl Fn(&Order) -> bool,
) -> Pick<'a> {
    let once_each = |mut found: Vec<Found<'a>>| {
        found.dedup_by_key(|found| &found.order.id);
        found
    };
    match line(orders, mention, |order, _| fits(order)) {
        Pick::Several(found) => among(once_each(found)),
        Pick::NeverBought(found) => Pick::NeverBought(once_each(found)),
        other => other,
    }
}

/// Picks one line of `orders`, which are newest first.
pub fn line<'a>(
    orders: &'a [Order],
    mention: &Mention<'_>,
    fits: impl Fn(&Order, &Line) -> bool,
) -> Pick<'a> {
    let fitting = |pool: &[Found<'a>]| -> Vec<Found<'a>> {
        pool.iter()
            .copied()
            .filter(|found| fits(found.order, found.line))
            .collect()
    };
    let mut pool: Vec<Found<'a>> = orders
        .iter()
        .flat_map(|order| {
            order
                .sale
                .lines
                .iter()
                .map(move |line| Found { order, line })
        })
        .collect();

    // Whether the shopper has singled something out, so that a misfit needs explaining.
    let mut meant = false;
    if let Some(typed) = mention.order_id {
        meant = narrow(&mut pool, |found| {
            found.order.id.eq_ignore_ascii_case(typed)
        }) || narrow(&mut pool, |found| ends_like(&found.order.id, typed));
        match pool[..] {
            _ if !meant => return Pick::NeverBought(fitting(&pool)),
            [only] if fits(only.order, only.line) => return Pick::One(only),
            _ => {}
        }
    }

    let phrase = Phrase::new(mention.text);
    let is_last = |found: &Found| Some(found.order.id.as_str()) == mention.last_order;
    if let Some(words) = mention.not_thing {
        let unwanted = named(&Phrase::new(words), &pool, |found| &found.line.item).into_vec();
        narrow(&mut pool, |found| !unwanted.contains(found));
    }
    // A correction does not turn away from the only purchase that has the name now said.
    let is_kept = |found: &Found| Some(found.order.id.as_str()) != mention.not_order;
    let thing = mention.thing.map(Phrase::new);
    let is_called = |found: &&Found| {
        thing
            .as_ref()
            .is_some_and(|thing| could_be(thing, &found.line.item))
    };
    let mut called = pool.iter().filter(is_called).peekable();
    if mention.not_order.is_some() && (called.peek().is_none() || called.any(is_kept)) {
        narrow(&mut pool, is_kept);
    }

    let mut hinted = Vec::new();
    match named(&phrase, &pool, |found| &found.line.item) {
        Named::Surely(found) => {
            let is_a_list = phrase.has_any(LISTING)
                || mention.text.contains(['&', '、'])
                || found.iter().any(|(_, at)| phrase.has_before(*at, "and"));
            // In "the earbuds won't pair with my laptop" the subject comes first.
            let first = found.iter().map(|(_, at)| *at).min().filter(|_| !is_a_list);
            hinted.extend(
                found
                    .iter()
                    .filter(|(_, at)| Some(*at) == first)
                    .map(|(one, _)| *one),
            );
            (pool, meant) = (Named::Surely(found).into_vec(), true);
        }
        Named::Perhaps(found) => hinted = found,
    }
    if let Some(thing) = thing.filter(|_| !meant) {
        meant = narrow(&mut pool, |found| could_be(&thing, &found.line.item));
        // "Its cable" is a part of the thing last talked about.
        if !(meant || mention.points_at_last && pool.iter().any(is_last)) {
            return Pick::NeverBought(fitting(&pool));
        }
    }

    if let Some(position) = mention.position {
        let shown = if meant { &[] } else { mention.shown };
        let id = at_position(position, shown, &pool, &fitting(&pool));
        meant |= narrow(&mut pool, |found| Some(found.order.id.as_str()) == id);
    }
    let wants_another = mention.last_order.is_some() && phrase.has_any(ANOTHER);
    if wants_another {
        narrow(&mut pool, |found| !is_last(found));
    } else if mention.points_at_last && !meant {
        meant = narrow(&mut pool, is_last);
    }

    let mut fit = fitting(&pool);
    if let Some(during) = &mention.during {
        narrow(&mut fit, |found| during.contains(&found.order.placed_at));
        narrow(&mut fit, |found| moved_during(found.order, during));
    }
    narrow(&mut fit, |found| hinted.contains(found));
    if mention.last_order.is_some() && (mention.points_at_last || !phrase.has_any(ANY)) {
        narrow(&mut fit, is_last);
    }
    match pool.first() {
        Some(found) if meant && fit.is_empty() => Pick::Unfit(*found),
        _ => among(fit),
    }
}

fn among(found: Vec<Found<'_>>) -> Pick<'_> {
    match found[..] {
        [] => Pick::None,
        [only] => Pick::One(only),
        _ => Pick::Several(found),
    }
}

/// Keeps those that pass, unless none does. Says whether any did.
fn narrow<'a>(pool: &mut Vec<Found<'a>>, passes: impl Fn(&Found<'a>) -> bool) -> bool {
    let any = pool.iter().any(&passes);
    if any {
        pool.retain(passes);
    }
    any
}

fn ends_like(id: &str, typed: &str) -> bool {
    let plain = |id: &str| {
        id.replace(|c: char| !c.is_alphanumeric(), "")
            .to_lowercase()
    };
    let typed = plain(typed);
    typed.len() >= MIN_ID_DIGITS && plain(id).ends_with(&typed)
}

fn moved_during(order: &Order, during: &Range<Timestamp>) -> bool {
    let moments = order
        .parcels
        .iter()
        .flat_map(|p| [Some(p.shipped_at), p.delivered_at]);
    moments
        .flatten()
        .chain([order.placed_at])
        .any(|moment| during.contains(&moment))
}

fn at_position<'a>(
    position: Position,
    shown: &'a [String],
    pool: &[Found<'a>],
    fitting: &[Found<'a>],
) -> Option<&'a str> {
    let id = |found: &Found<'a>| found.order.id.as_str();
    match position {
        Position::Nth(n) if shown.is_empty() => {
            let mut ids: Vec<_> = fitting.iter().map(id).collect();
            ids.dedup();
            ids.get(n.checked_sub(1)?).copied()
        }
        Position::Nth(n) => shown.get(n.checked_sub(1)?).map(String::as_str),
        Position::Last if !shown.is_empty() => shown.last().map(String::as_str),
        Position::Last | Position::Newest => pool.first().map(id),
        Position::Oldest => pool.last().map(id),
    }
}
