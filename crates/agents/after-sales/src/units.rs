//! How many units of a line a request is about. Where that is not certain, the shopper is asked.

use resolver::{
    pick::Found,
    wanted::{self, Units},
};
use protocol::bus::{Command, Outcome};
use service::Outcomes;
use shop::{policy::Reason, ticket::TicketKind};
use text::context;
use tools::{which::MAX_OFFERS, wording};

use crate::{Answer, errand::Errand};

/// The slot for the count. Its value names the line too, so that a count never passes to another item.
pub const UNITS: &str = "units";

pub fn slot_value(found: &Found<'_>, units: u32) -> String {
    format!("{}{units}", prefix(found))
}

fn prefix(found: &Found<'_>) -> String {
    format!("{}/{}/", found.order.id, found.line.number)
}

impl Errand<'_> {
    /// The count that the shopper has given. With one unit bought, any number is about something else.
    pub fn units(&self, found: &Found<'_>, reason: Option<Reason>) -> Option<u32> {
        if found.line.quantity == 1 {
            return None;
        }
        if self.task.asked == UNITS
            && let Some(all) = self.all_by_its_label(found)
        {
            return Some(all);
        }
        let settled = self
            .task
            .slot(UNITS)
            .and_then(|value| value.strip_prefix(&prefix(found))?.parse().ok());
        let read = |text: &String| wanted::units(text, &found.line.item);
        let is_answer = self.task.asked == UNITS || settled.is_some();
        let said = match read(&self.task.text) {
            Some(said) => said,
            None if is_answer => return settled,
            None => self.task.earlier.iter().rev().find_map(read)?,
        };
        match said {
            Units::Bare(units) if is_answer => Some(units),
            Units::Fewer(units) if reason == Some(Reason::Missing) => Some(units),
            // Of missing goods, a count is as often what came.
            _ if reason == Some(Reason::Missing) => None,
            Units::Plain(units) | Units::Doubtful(units) if is_answer => Some(units),
            // The line's own quantity may only say what was bought.
            Units::Plain(units) if units != found.line.quantity => Some(units),
            _ => None,
        }
        .filter(|units| *units > 0)
    }

    /// Every unit, if the message is the start of that choice's label, with any of the rest.
    fn all_by_its_label(&self, found: &Found<'_>) -> Option<u32> {
        let available = self
            .ledger(found.order)
            .available(found.line, TicketKind::Return)
            .ok()?;
        let label = text::normalize(&self.say("offer.quantity", context! { available }).ok()?);
        let said = text::normalize(&self.task.text);
        let is_in_label = |word| text::words(&label).any(|own| own == word);
        let opens_alike = text::words(&said).next() == text::words(&label).next();
        (opens_alike && text::words(&said).all(is_in_label)).then_some(available)
    }

    /// The question, when there is more than one unit to choose from.
    pub fn ask_how_many(
        &self,
        found: &Found<'_>,
        kind: TicketKind,
        reason: Option<Reason>,
    ) -> Answer<Option<Outcome>> {
        let available = self
            .ledger(found.order)
            .available(found.line, kind)
            .unwrap_or(0);
        if available < 2
            || kind == TicketKind::PriceProtection
            || self.units(found, reason).is_some()
        {
            return Ok(None);
        }
        let key = format!("how_many.{}", wording::code(kind));
        let text = self.say(&key, context! { goods => self.name(found), available })?;
        self.offer_counts(text, found, available).map(Some)
    }

    /// Each choice stands in the place of its own number, so that typing a number picks it.
    pub fn offer_counts(&self, text: String, found: &Found<'_>, available: u32) -> Answer {
        let offers = (1..=available).take(MAX_OFFERS).map(|units| {
            let key = if units == available && units > 1 {
                "offer.quantity"
            } else {
                "offer.some"
            };
            let label = self.say(key, context! { units, available })?;
            Ok(Command::fill(UNITS, slot_value(found, units)).offered_as(label))
        });
        Ok(Outcome::ask(text, UNITS, offers.collect::<Answer<_>>()?).keep(UNITS, ""))
    }
}
