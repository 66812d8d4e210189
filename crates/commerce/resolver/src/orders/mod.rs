//! Which of a customer's orders, or which line, the shopper means.
//!
//! What they name narrows the lines first. What is left is narrowed to those that the errand fits, so nobody is asked
//! when only one does.

mod addresses;
mod describing;
#[cfg(test)]
mod tests;

use jiff::ZonedDateTime;
use serde::{Deserialize, Serialize};
use shop::{Line, Order};

use crate::{Candidate, Resolved, names_something, resolve};

/// What the shopper said of one purchase. Any part may be empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reference {
    /// An order's id, a [`Found::id`] or a product's id. It wins if it is among their purchases.
    pub id: String,
    /// An order's or a parcel's number, or its end.
    pub number: String,
    /// Other words for the order: "last", "yesterday", "Ohio", "unpaid".
    pub which: String,
    pub item: String,
    /// Options that the item has.
    pub options: Vec<String>,
    /// Words or ids for what is not meant.
    pub spared: Vec<String>,
    /// It turns away from the thing in hand.
    pub other: bool,
    /// The ids that were offered, when it answers "which?".
    pub among: Vec<String>,
    /// The whole of an answer that has no marks.
    pub answer: String,
}

impl Reference {
    pub fn to(id: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            ..Self::default()
        }
    }

    /// Whether it points at anything but the thing in hand.
    pub fn points(&self) -> bool {
        let parts = [&self.id, &self.number, &self.which];
        parts.iter().any(|part| !part.is_empty())
            || names_something(&self.item)
            || !self.options.is_empty()
            || self.other
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found<'a> {
    pub order: &'a Order,
    /// The line that was named, or else the order's first.
    pub line: &'a Line,
}

impl<'a> Found<'a> {
    pub fn all_of(order: &'a Order) -> impl Iterator<Item = Self> {
        let lines = order.sale.lines.iter();
        lines.map(move |line| Self { order, line })
    }

    pub fn id(&self) -> String {
        format!("{}/{}", self.order.id, self.line.number)
    }

    /// Whether `id` is this line's or its order's.
    pub fn is(&self, id: &str) -> bool {
        id.starts_with(&self.order.id) && (id == self.order.id || id == self.id())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pick<'a> {
    One(Found<'a>),
    /// They mean this one, and the errand does not fit it.
    Unfit(Found<'a>),
    Unclear(Unclear<'a>),
    /// They named nothing, and nothing fits.
    None,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unclear<'a> {
    /// The words that name nothing of theirs. Without any, several purchases fit.
    pub missing: Option<String>,
    /// To offer as choices.
    pub found: Vec<Found<'a>>,
    /// Each choice stands for its whole order.
    pub by_order: bool,
}

/// A customer's orders, and what the conversation has made of them.
#[derive(Clone, Debug)]
pub struct Purchases<'a> {
    /// Newest first.
    pub orders: &'a [Order],
    /// In the shop's time zone.
    pub now: ZonedDateTime,
    /// The id of the order or line last talked about.
    pub in_hand: String,
    /// Whether words that name nothing mean the thing in hand even when the errand fits only others.
    pub binds: bool,
    /// The ids of the orders last listed.
    pub listed: Vec<String>,
}

type Pool<'a> = Vec<Found<'a>>;

impl<'a> Purchases<'a> {
    /// The same, with the thing in hand only preferred.
    pub fn loosely(self) -> Self {
        Self {
            binds: false,
            ..self
        }
    }

    pub fn lines(&self) -> Pool<'a> {
        self.orders.iter().flat_map(Found::all_of).collect()
    }

    pub fn order(&self, reference: &Reference, fits: impl Fn(&Order) -> bool) -> Pick<'a> {
        let mut reference = reference.clone();
        // A number says which order, whatever they call the goods.
        if !reference.number.is_empty() && self.named(&reference).is_err() {
            reference.item.clear();
        }
        let held = self.lines().into_iter().find(|it| it.is(&self.in_hand));
        let whole = Self {
            in_hand: held.map(|it| it.order.id.clone()).unwrap_or_default(),
            ..self.clone()
        };
        match whole.line(&reference, |order, _| fits(order)) {
            Pick::Unclear(mut unclear) => {
                let lines = unclear.found.len();
                unclear.found.dedup_by_key(|found| &found.order.id);
                unclear.by_order = true;
                let is_settled = lines > 1 && unclear.missing.is_none();
                match unclear.found[..] {
                    [only] if is_settled && !self.is_unanswered(&reference) => Pick::One(only),
                    _ => Pick::Unclear(unclear),
                }
            }
            pick => pick,
        }
    }

    pub fn line(&self, reference: &Reference, fits: impl Fn(&Order, &Line) -> bool) -> Pick<'a> {
        let fitting = |pool: &[Found<'a>]| -> Pool<'a> {
            let pool = pool.iter().copied();
            pool.filter(|it| fits(it.order, it.line)).collect()
        };
        let choose = |found| {
            Pick::Unclear(Unclear {
                found,
                ..Unclear::default()
            })
        };
        if self.is_unanswered(reference) {
            return choose(self.offered(reference));
        }
        let mut pool = match self.named(reference) {
            Ok(pool) => pool,
            Err(mut unclear) => {
                if unclear.found.is_empty() {
                    unclear.found = fitting(&self.lines());
                }
                return Pick::Unclear(unclear);
            }
        };
        let is_in_hand = |found: &Found| found.is(&self.in_hand);
        let is_named = Reference {
            other: false,
            ..reference.clone()
        }
        .points();
        let mut is_meant = is_named || !reference.among.is_empty();
        match (reference.other, is_meant) {
            (true, false) => pool.retain(|found| !is_in_hand(found)),
            (true, true) => _ = narrow(&mut pool, |found| !is_in_hand(found)),
            (false, false) if self.binds => is_meant = narrow(&mut pool, is_in_hand),
            _ => {}
        }
        let mut fit = fitting(&pool);
        let names_an_order = !reference.which.is_empty() || !reference.number.is_empty();
        if !reference.other && !names_an_order && reference.among.is_empty() {
            let held = self.lines().into_iter().find(is_in_hand);
            narrow(&mut fit, |it| {
                held.is_some_and(|held| held.order.id == it.order.id)
            });
        }
        match (&fit[..], pool.first()) {
            ([], Some(found)) if is_meant => Pick::Unfit(*found),
            ([], _) => Pick::None,
            ([only], _) => Pick::One(*only),
            _ => choose(fit),
        }
    }

    /// The lines that the words allow, whatever the errand and whatever is in hand.
    pub fn named(&self, reference: &Reference) -> Result<Pool<'a>, Unclear<'a>> {
        let offered = self.offered(reference);
        if !offered.is_empty() {
            let pool = match &*reference.answer {
                "" => self.narrowed(offered, reference).ok(),
                _ => Some(self.answered(&offered, reference)),
            };
            if let Some(pool) = pool.filter(|pool| !pool.is_empty()) {
                return Ok(pool);
            }
        }
        self.narrowed(self.lines(), reference)
    }

    /// The lines that `words` name, or whose id they are.
    pub fn called(&self, words: &str) -> Pool<'a> {
        let mut pool = self.lines();
        if narrow(&mut pool, |found| found.is(words)) {
            return pool;
        } else if !names_something(words) {
            return Vec::new();
        }
        take(&pool, self.by_item(&pool, words, &[]).found())
    }

    /// The lines whose titles or kinds share words with `words`, whatever their options.
    pub fn alike(&self, words: &str) -> Pool<'a> {
        let pool = self.lines();
        let plain = |found| Candidate {
            traits: Vec::new(),
            time: None,
            price: None,
            ..candidate(found)
        };
        let candidates: Vec<_> = pool.iter().map(plain).collect();
        match names_something(words) {
            true => take(&pool, resolve(words, &candidates).loosely().found()),
            false => Vec::new(),
        }
    }

    fn offered(&self, reference: &Reference) -> Pool<'a> {
        let lines = self.lines();
        let of = |id| lines.iter().copied().filter(move |found| found.is(id));
        reference.among.iter().flat_map(|id| of(id)).collect()
    }

    /// Whether "which?" got a reply that chooses nothing. The only choice does not stand in for an answer.
    fn is_unanswered(&self, reference: &Reference) -> bool {
        let offered = self.offered(reference);
        !offered.is_empty() && !reference.points() && self.answered(&offered, reference).is_empty()
    }

    fn answered(&self, offered: &[Found<'a>], reference: &Reference) -> Pool<'a> {
        let Reference { answer, among, .. } = reference;
        if answer.is_empty() {
            return Vec::new();
        }
        let named = self.by_item(offered, answer, among).loosely();
        match take(offered, named.found()) {
            none if none.is_empty() => self.by_description(offered, answer, among, true),
            named => named,
        }
    }

    fn narrowed(&self, mut pool: Pool<'a>, to: &Reference) -> Result<Pool<'a>, Unclear<'a>> {
        let missing = |words: &str, found| Unclear {
            missing: Some(words.into()),
            found,
            by_order: false,
        };
        if !to.number.is_empty() {
            pool = self.by_number(&pool, &to.number, &to.among);
            if pool.is_empty() {
                return Err(missing(&to.number, pool));
            }
        }
        let has_id = !to.id.is_empty()
            && narrow(&mut pool, |it| {
                it.is(&to.id) || it.line.item.product_id == to.id
            });
        let is_pinned = has_id && pool[0].order.id != to.id;
        let has_item = is_pinned || names_something(&to.item);
        if !(to.id.is_empty() || has_id || has_item) {
            return Err(missing(&to.id, Vec::new()));
        }
        if has_item && !is_pinned {
            pool = match self.by_item(&pool, &to.item, &to.among) {
                Resolved::None { near } => {
                    match self.by_description(&pool, &to.item, &to.among, false) {
                        described if !described.is_empty() => described,
                        _ if near.is_empty() && !to.number.is_empty() => {
                            return Err(missing(&to.item, pool));
                        }
                        _ => return Err(missing(&to.item, take(&pool, &near))),
                    }
                }
                named => take(&pool, named.found()),
            };
        }
        // People misremember days, so beside a name or a number these words only choose.
        if !to.which.is_empty() {
            match self.by_any_words(&pool, &to.which, &to.among) {
                described if !described.is_empty() => pool = described,
                _ if has_item || has_id || !to.number.is_empty() => {}
                none => return Err(missing(&to.which, none)),
            }
        }
        for option in &to.options {
            let such = take(&pool, self.by_item(&pool, option, &to.among).found());
            narrow(&mut pool, |found| such.contains(found));
        }
        for words in &to.spared {
            let spared = self.called(words);
            let is_left = |found: &Found<'a>| !spared.contains(found);
            if has_item {
                narrow(&mut pool, is_left);
            } else if spared.is_empty() {
                return Err(missing(words, Vec::new()));
            } else {
                pool.retain(is_left);
                // "Everything except the mouse" is about the order with the mouse.
                let is_beside = |it: &Found| spared.iter().any(|kept| kept.order.id == it.order.id);
                narrow(&mut pool, |found| !to.other && is_beside(found));
            }
        }
        Ok(pool)
    }

    fn by_item(&self, pool: &[Found<'_>], words: &str, among: &[String]) -> Resolved {
        let placed = |found| Candidate {
            place: self.place(found, among),
            ..candidate(found)
        };
        resolve(words, &pool.iter().map(placed).collect::<Vec<_>>())
    }

    /// Its place among the choices offered, or else among the orders listed.
    fn place(&self, found: &Found<'_>, among: &[String]) -> Option<usize> {
        let list = if among.is_empty() {
            &self.listed
        } else {
            among
        };
        list.iter().position(|id| found.is(id)).map(|at| at + 1)
    }
}

fn candidate(Found { order, line }: &Found<'_>) -> Candidate {
    let item = &line.item;
    let values = item.options.iter().flat_map(|it| it.value.versions());
    let categories = item.category.versions().map(String::from);
    Candidate {
        ids: vec![item.product_id.clone(), item.variant_id.clone()]
            .into_iter()
            .filter(|id| id.bytes().filter(u8::is_ascii_digit).count() > 3)
            .collect(),
        names: item.title.versions().map(String::from).collect(),
        kinds: categories.chain(item.keywords.clone()).collect(),
        traits: values.map(String::from).collect(),
        about: (item.options.iter().flat_map(|it| it.name.versions()))
            .map(String::from)
            .chain(item.tags.clone())
            .collect(),
        place: None,
        time: Some(order.placed_at.as_millisecond()),
        price: Some(line.unit_price.minor),
    }
}

fn take<'a>(pool: &[Found<'a>], indices: &[usize]) -> Pool<'a> {
    indices.iter().map(|&at| pool[at]).collect()
}

/// Keeps those that pass, unless none does. Says whether any did.
pub fn narrow<'a>(pool: &mut Pool<'a>, passes: impl Fn(&Found<'a>) -> bool) -> bool {
    let any = pool.iter().any(&passes);
    if any {
        pool.retain(passes);
    }
    any
}
