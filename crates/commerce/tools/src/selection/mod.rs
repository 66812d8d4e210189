//! The several things that one errand is about, kept across its questions and corrections.
//!
//! A message's marks are taken into the flow's wishes once, and [`conclude`] then clears them. So a mark that a call
//! finds in the slots is always the latest message's. One proposal serves the wishes of one order, and the flow starts
//! again for the rest.

mod hearing;
#[cfg(test)]
mod tests;
mod variant;

use protocol::bus::{Command, Outcome};
use resolver::{
    Count, names_something,
    orders::{Found, Pick, Purchases, Reference, Unclear, narrow},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use service::{Outcomes, Task};
use shop::{Line, Order, Product};

pub use self::variant::Replacement;
use crate::{
    slots::{self, Mention},
    which::{OFFERED, PICKED},
};

/// The [`Wish`]es, as JSON.
const WISHES: &str = "wishes";
/// As a count: every unit.
const EVERY: &str = "all";
const MARKS: [&str; 12] = [
    slots::ORDER,
    slots::WHICH_ORDER,
    slots::NUMBER,
    slots::ITEMS,
    slots::NOT_ITEMS,
    slots::WANTED,
    slots::HOW_MANY,
    slots::VARIANT,
    slots::ALL,
    slots::OTHER,
    slots::ADDS,
    OFFERED,
];

/// What an errand acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    Orders,
    /// The items that are named, or else a whole order.
    OrdersOrLines,
    Lines,
    /// Lines, each of which is to become another variant.
    Variants,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Wish {
    /// Once settled, only an id.
    to: Reference,
    /// All that an order holds.
    whole: bool,
    /// Every purchase that the words fit.
    each: bool,
    how_many: String,
    /// The option words that stand, and those that have yet to amend them.
    wanted: Vec<String>,
    later: Vec<String>,
    /// A variant that was tapped, and those that were offered.
    variant: String,
    shown: Vec<String>,
    /// The last reply asked about it.
    asked: bool,
    /// The last reply proposed it, or dealt with it.
    served: bool,
}

/// A wish that is settled on a line.
#[derive(Clone, Debug)]
pub struct Chosen<'a> {
    at: usize,
    /// The line's, or the order's if no line was named.
    id: String,
    pub found: Found<'a>,
    how_many: String,
    /// The option words so far.
    pub wanted: Vec<String>,
}

impl Chosen<'_> {
    /// The count that was given, where all would be `available`.
    pub fn count(&self, available: u32) -> Option<Count> {
        match &*self.how_many {
            EVERY => Some(Count::Exactly(available)),
            words => Count::read(words),
        }
    }

    /// Whether they spoke of a number of units, readable or not.
    pub fn is_counted(&self) -> bool {
        !["", EVERY].contains(&&*self.how_many)
    }

    /// Another flow's command, for these lines and with what was said of each.
    pub fn pass_on(command: Command, chosen: &[Self]) -> Command {
        let mention = |chosen: &Self| Mention {
            id: chosen.id.clone(),
            how_many: chosen.how_many.clone(),
            wanted: chosen.wanted.clone(),
            words: String::new(),
        };
        let mentions: Vec<_> = chosen.iter().map(mention).collect();
        command.with(slots::ITEMS, json!(mentions).to_string())
    }
}

impl<'a> From<Found<'a>> for Chosen<'a> {
    fn from(found: Found<'a>) -> Self {
        Self {
            at: usize::MAX,
            id: found.id(),
            found,
            how_many: String::new(),
            wanted: Vec::new(),
        }
    }
}

pub struct Selection<'a> {
    task: &'a Task,
    purchases: Purchases<'a>,
    grain: Grain,
    /// The products of the lines that may change. Only [`Grain::Variants`] needs them.
    products: &'a [Product],
    wishes: Vec<Wish>,
}

impl<'a> Selection<'a> {
    /// The flow's wishes, as the latest message leaves them.
    pub fn new(
        task: &'a Task,
        purchases: Purchases<'a>,
        grain: Grain,
        products: &'a [Product],
    ) -> Self {
        let mut selection = Self {
            task,
            purchases,
            grain,
            products,
            wishes: stored(task.slot(WISHES)),
        };
        selection.hear();
        selection
    }

    /// The wishes of the order to deal with now: one that the errand does not fit, or else the first named.
    /// Without any, there is a question to ask, or nothing fits.
    pub fn settle(
        &mut self,
        fits: impl Fn(&Order, &Line) -> bool,
    ) -> Result<Vec<Chosen<'a>>, Option<Unclear<'a>>> {
        let mut at = 0;
        while at < self.wishes.len() {
            let wishes = match self.pick(at, &fits) {
                Ok(wishes) => wishes,
                Err(unclear) => return Err(self.leave_open(at, unclear)),
            };
            let settled = wishes.len();
            self.wishes.splice(at..=at, wishes);
            at += settled;
        }
        self.merge_repeats();
        let chosen = self.wishes.iter().enumerate().filter_map(|(at, wish)| {
            Some(Chosen {
                at,
                id: wish.to.id.clone(),
                found: self.found(wish)?,
                how_many: wish.how_many.clone(),
                wanted: [&wish.wanted[..], &wish.later].concat(),
            })
        });
        let mut chosen: Vec<Chosen> = chosen.collect();
        let unfit = chosen
            .iter()
            .find(|it| !fits(it.found.order, it.found.line));
        let order = unfit.or(chosen.first()).ok_or(None)?.found.order;
        chosen.retain(|it| it.found.order.id == order.id);
        Ok(chosen)
    }

    /// Whether other wishes wait behind these.
    pub fn has_more(&self, chosen: &[Chosen<'_>]) -> bool {
        self.wishes.len() > chosen.len()
    }

    /// Stores the wishes with an outcome that asks about, proposes or deals with those `chosen`.
    pub fn keep(mut self, outcome: Outcome, chosen: &[Chosen<'_>]) -> Outcome {
        let asks_for = outcome.question.as_ref().map_or("", |it| &it.slot);
        for chosen in chosen {
            let wish = &mut self.wishes[chosen.at];
            wish.asked = [slots::VARIANT, slots::HOW_MANY].contains(&asks_for);
            wish.served = asks_for.is_empty();
        }
        outcome.keep(WISHES, json!(self.wishes).to_string())
    }

    fn found(&self, wish: &Wish) -> Option<Found<'a>> {
        let mut lines = self.purchases.orders.iter().flat_map(Found::all_of);
        lines.find(|found| found.is(&wish.to.id))
    }

    fn is_an_order(&self, id: &str) -> bool {
        self.purchases.orders.iter().any(|order| order.id == id)
    }

    fn is_about_an_order(&self, wish: &Wish) -> bool {
        let to = &wish.to;
        let mut ids = to.among.iter().chain([&to.id]).filter(|id| !id.is_empty());
        let was_offered_orders = !to.among.is_empty() && ids.clone().all(|id| self.is_an_order(id));
        let names_a_line = ids.any(|id| !self.is_an_order(id))
            || !was_offered_orders && (names_something(&to.item) || !to.options.is_empty());
        match self.grain {
            Grain::Orders => true,
            Grain::OrdersOrLines => !names_a_line && (wish.whole || wish.how_many.is_empty()),
            Grain::Lines | Grain::Variants => !names_a_line && wish.whole,
        }
    }

    /// The settled wishes that the one at `at` stands for.
    fn pick(
        &self,
        at: usize,
        fits: &impl Fn(&Order, &Line) -> bool,
    ) -> Result<Vec<Wish>, Option<Unclear<'a>>> {
        let wish = &self.wishes[at];
        let by_order = self.is_about_an_order(wish);
        let pick = match by_order {
            true => (self.purchases).order(&wish.to, |order| {
                order.sale.lines.iter().any(|line| fits(order, line))
            }),
            false => self.purchases.line(&wish.to, fits),
        };
        let found = match pick {
            Pick::One(found) | Pick::Unfit(found) => vec![found],
            Pick::Unclear(unclear) if unclear.missing.is_some() => return Err(Some(unclear)),
            Pick::Unclear(unclear) if wish.each => unclear.found,
            Pick::Unclear(unclear) => self.choose_among(at, unclear)?,
            Pick::None => return Err(None),
        };
        if self.grain == Grain::Orders {
            // The item is kept, in case the errand turns out to be about it.
            let settled = |found: &Found| {
                let named = self.purchases.named(&wish.to).unwrap_or_default();
                let is_line = names_something(&wish.to.item) || wish.to.id == found.id();
                let is_alone = named
                    .iter()
                    .filter(|it| it.order.id == found.order.id)
                    .count()
                    == 1;
                let id = if is_line && is_alone {
                    found.id()
                } else {
                    found.order.id.clone()
                };
                Wish {
                    to: Reference::to(id),
                    each: false,
                    ..wish.clone()
                }
            };
            return Ok(found.iter().map(settled).collect());
        }
        let spared: Vec<_> = wish
            .to
            .spared
            .iter()
            .flat_map(|it| self.purchases.called(it))
            .collect();
        let lines = found.iter().flat_map(|found| {
            let mut lines: Vec<_> = Found::all_of(found.order).collect();
            lines.retain(|it| {
                if by_order {
                    !spared.contains(it)
                } else {
                    it == found
                }
            });
            if !narrow(&mut lines, |it| fits(it.order, it.line)) {
                lines.truncate(1);
            }
            lines
        });
        let takes_all = by_order || wish.each || found.len() > 1;
        let settled = |found: Found| Wish {
            to: Reference::to(found.id()),
            how_many: match takes_all && (wish.how_many.is_empty() || found.line.quantity == 1) {
                true => EVERY.into(),
                false => wish.how_many.clone(),
            },
            whole: false,
            each: false,
            ..wish.clone()
        };
        Ok(lines.map(settled).collect())
    }

    /// Lets the other wishes, the options wanted and the count decide between purchases that fit alike.
    fn choose_among(
        &self,
        at: usize,
        mut unclear: Unclear<'a>,
    ) -> Result<Vec<Found<'a>>, Option<Unclear<'a>>> {
        let (wish, found) = (&self.wishes[at], &mut unclear.found);
        if !wish.to.among.is_empty() && found.len() == 1 {
            return Err(Some(unclear));
        }
        for (_, other) in self
            .wishes
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != at)
        {
            let named = self.purchases.named(&other.to).unwrap_or_default();
            if !unclear.by_order && names_something(&wish.to.item) {
                narrow(found, |it| named != [*it]);
                narrow(found, |it| {
                    named.iter().any(|beside| beside.order.id == it.order.id)
                });
            }
        }
        if !unclear.by_order {
            narrow(found, |it| self.comes_in(it, &wish.later));
        }
        let all = |alike: fn(&Found, &Found) -> bool| {
            !unclear.by_order
                && found
                    .iter()
                    .all(|it| it.order.id == found[0].order.id && alike(it, &found[0]))
        };
        let units: u32 = found.iter().map(|it| it.line.quantity).sum();
        if found.len() == 1
            || Count::read(&wish.how_many) == Some(Count::Exactly(units))
                && units as usize == found.len()
                && all(|a, b| a.line.item.product_id == b.line.item.product_id)
        {
            Ok(unclear.found)
        } else if all(|a, b| a.line.item == b.line.item) {
            Ok(vec![found[0]])
        } else {
            Err(Some(unclear))
        }
    }

    /// Makes the wish wait for an answer. One of several that is not theirs is only reported, and the rest go on.
    fn leave_open(&mut self, at: usize, mut unclear: Option<Unclear<'a>>) -> Option<Unclear<'a>> {
        let is_one_of_several = self.wishes.len() > 1;
        let wish = &mut self.wishes[at];
        let spared = std::mem::take(&mut wish.to).spared;
        match &mut unclear {
            Some(Unclear { missing: None, .. }) => wish.to.spared = spared,
            Some(unclear) if is_one_of_several => unclear.found.clear(),
            _ => wish.whole = false,
        }
        wish.each = false;
        wish.asked = unclear.as_ref().is_some_and(|it| !it.found.is_empty());
        wish.served = !wish.asked;
        unclear
    }

    /// Two wishes for one line are one, unless they split its units between variants.
    fn merge_repeats(&mut self) {
        for wish in std::mem::take(&mut self.wishes) {
            let has_units = self.found(&wish).is_some_and(|it| it.line.quantity > 1);
            let splits = |old: &Wish| {
                let (ours, theirs) = (
                    [&old.wanted[..], &old.later].concat(),
                    [&wish.wanted[..], &wish.later].concat(),
                );
                self.grain == Grain::Variants
                    && has_units
                    && !ours.is_empty()
                    && !theirs.is_empty()
                    && ours != theirs
            };
            match self
                .wishes
                .iter()
                .position(|old| old.to == wish.to && !splits(old))
            {
                Some(at) => self.wishes[at].amend(wish),
                None => self.wishes.push(wish),
            }
        }
    }
}

fn stored(json: Option<&str>) -> Vec<Wish> {
    serde_json::from_str(json.unwrap_or_default()).unwrap_or_default()
}

/// Whether this is the first that the flow hears of the errand.
pub fn is_opening(task: &Task) -> bool {
    [WISHES, PICKED, OFFERED]
        .iter()
        .all(|slot| task.slot(slot).is_none())
}

/// The ids of the orders and lines that the flow holds.
pub(crate) fn held_ids(task: &Task) -> Vec<String> {
    let wishes = stored(task.slot(WISHES)).into_iter().map(|wish| wish.to.id);
    let slots = [PICKED, OFFERED]
        .into_iter()
        .filter_map(|slot| task.slot(slot));
    wishes
        .chain(slots.flat_map(str::lines).map(String::from))
        .collect()
}

/// Ends a call about orders: clears the marks, and starts the flow again for the wishes that a finished one leaves.
pub fn conclude(task: &Task, mut outcome: Outcome) -> Outcome {
    for slot in MARKS.into_iter().filter(|slot| task.slot(slot).is_some()) {
        outcome.slots.entry(slot.into()).or_default();
    }
    if outcome.name != "done" {
        return outcome;
    }
    let wishes = outcome.slots.get(WISHES).map(String::as_str);
    let mut rest = stored(wishes.or(task.slot(WISHES)));
    if rest.is_empty() {
        return outcome;
    }
    let (count, outcome) = (rest.len(), outcome.keep(WISHES, ""));
    rest.retain(|wish| !wish.served);
    if rest.is_empty() || rest.len() == count {
        return outcome;
    }
    let mut again = Command::start(&task.flow).with_text(&task.text);
    again.slots = task.slots.clone();
    again.slots.extend(outcome.slots.clone());
    again
        .slots
        .retain(|slot, value| !value.is_empty() && slot != PICKED);
    // The next order's card is the one to look at.
    let outcome = outcome.show(|reply| reply.orders.clear());
    Outcome {
        unhelpful: false,
        ..outcome
    }
    .then(again.with(WISHES, json!(rest).to_string()))
}
