//! One request for the chosen lines of an order: how many of each, and where the money goes.

use protocol::bus::{Command, Outcome};
use resolver::{
    Count,
    orders::Found,
    payments::{self, Way},
};
use service::Outcomes;
use shop::{
    Order, PaymentKind, PaymentMethod, Refusal,
    ticket::{Obstacle, Request, RequestedLine, TicketKind},
};
use text::context;
use tools::{
    selection::{Chosen, Selection},
    slots,
    tickets::ListRefundMethods,
    which::MAX_OFFERS,
    wording,
};

use crate::{Answer, errand::Errand};

/// An answer, and the chosen lines that it is about.
pub type Claimed<'c, 'a> = (Outcome, &'c [Chosen<'a>]);

impl Errand<'_> {
    /// The units asked for. `None` while that is open.
    pub fn units(&self, chosen: &Chosen<'_>, kind: TicketKind) -> Option<u32> {
        let available = self.available(&chosen.found, kind);
        let count = chosen
            .count(available)
            .map(Count::number)
            .filter(|units| *units > 0);
        match count {
            // With one unit bought, any number is about something else, such as its missing screws.
            _ if chosen.found.line.quantity == 1 => Some(1),
            None if available < 2 => Some(1),
            count => count,
        }
    }

    fn available(&self, found: &Found<'_>, kind: TicketKind) -> u32 {
        self.ledger(found.order)
            .available(found.line, kind)
            .unwrap_or(0)
    }

    /// `request` for one line alone. Until they say how many, it is enough that one unit can be claimed.
    pub fn for_line(
        &self,
        request: &Request,
        chosen: &Chosen<'_>,
        variant_id: Option<String>,
    ) -> Request {
        let item = RequestedLine {
            line: chosen.found.line.number,
            quantity: self.units(chosen, request.kind).or(Some(1)),
            variant_id,
        };
        Request {
            items: vec![item],
            ..request.clone()
        }
    }

    /// Proposes `request` for all the lines, unless one of them has to be refused or asked about first.
    pub async fn claim<'c, 'a>(
        &self,
        mut request: Request,
        chosen: &'c [Chosen<'a>],
    ) -> Answer<Claimed<'c, 'a>> {
        request.items.clear();
        for one in chosen.chunks(1) {
            let alone = self.for_line(&request, &one[0], None);
            if let Err(refusal) = self.quote(alone.clone()).await? {
                return Ok((self.explain(&one[0], &alone, refusal)?, one));
            }
            request.items.extend(alone.items);
        }
        self.propose_all(request, chosen).await
    }

    /// For a request whose lines can each be claimed.
    pub async fn propose_all<'c, 'a>(
        &self,
        mut request: Request,
        chosen: &'c [Chosen<'a>],
    ) -> Answer<Claimed<'c, 'a>> {
        let (kind, order) = (request.kind, chosen[0].found.order);
        if let Some(one) = chosen
            .chunks(1)
            .find(|one| self.units(&one[0], kind).is_none())
        {
            let available = self.available(&one[0].found, kind);
            let values = context! { goods => self.name(&one[0].found), available };
            let text = self.say(&format!("how_many.{}", wording::code(kind)), values)?;
            return Ok((self.offer_counts(text, available)?, one));
        }
        let answer = Some(&*self.task.text).filter(|_| self.task.asked == slots::PAYMENT);
        let moves_money = matches!(kind, TicketKind::Return | TicketKind::Exchange);
        let words = self
            .task
            .slot(slots::PAYMENT)
            .or(answer)
            .filter(|_| moves_money);
        let methods = match words {
            Some(_) => {
                self.agent
                    .gate
                    .call::<ListRefundMethods>(self.task, ())
                    .await?
            }
            None => Vec::new(),
        };
        let ask = |key, among: Vec<_>| Ok((self.ask_method(key, order, kind, among)?, chosen));
        match words.map(|words| payments::way(words, &methods, order)) {
            None => {}
            Some(Way::Original) => {
                let used = order.sale.pays_with().and_then(|used| used.method_id);
                let is_saved = |id: &String| methods.iter().any(|method| method.id == *id);
                request.method_id = used.filter(|id| kind == TicketKind::Exchange && is_saved(id));
            }
            Some(Way::Saved(method)) => request.method_id = Some(method.id.clone()),
            Some(Way::Several(several)) => return ask("paying.which", several),
            Some(Way::Unsaved(_) | Way::Unknown) => {
                return ask("paying.not_saved", methods.iter().collect());
            }
        }
        let others = || {
            methods
                .iter()
                .filter(|it| Some(&it.id) != request.method_id.as_ref())
                .collect()
        };
        let outcome = match self.quote(request.clone()).await? {
            Ok(terms) => {
                let method = methods
                    .iter()
                    .find(|it| Some(&it.id) == request.method_id.as_ref());
                let settled = method.map_or(payments::ORIGINAL, |method| &method.id);
                let proposed = self.propose_with(terms, method).await?;
                proposed.keep(slots::PAYMENT, words.map_or("", |_| settled))
            }
            Err(Refusal::Ticket(Obstacle::WrongMethod)) => {
                return ask("paying.not_allowed", others());
            }
            Err(Refusal::BalanceTooLow) => return ask("paying.too_low", others()),
            Err(refusal) => {
                return Ok((self.explain(&chosen[0], &request, refusal)?, &chosen[..1]));
            }
        };
        Ok((outcome, chosen))
    }

    /// Offers the way that the order was paid, and those of `methods` that the policy allows.
    fn ask_method(
        &self,
        key: &str,
        order: &Order,
        kind: TicketKind,
        methods: Vec<&PaymentMethod>,
    ) -> Answer {
        let to_gift_card = self.policy.refund_to_gift_card;
        let used = order.sale.pays_with();
        let original = used.as_ref().map_or(PaymentKind::Other, |used| used.kind);
        let method = self.phrase(&format!("method.{}", wording::code(original)))?;
        let label = self.say("offer.original", context! { method })?;
        let mut offers = vec![Command::fill(slots::PAYMENT, payments::ORIGINAL).offered_as(label)];
        for method in methods {
            let is_used = used
                .as_ref()
                .is_some_and(|used| used.method_id.as_ref() == Some(&method.id));
            let is_allowed = kind == TicketKind::Exchange
                || to_gift_card && method.kind == PaymentKind::GiftCard;
            if is_allowed && !is_used {
                offers.push(
                    Command::fill(slots::PAYMENT, &method.id).offered_as(self.method_name(method)?),
                );
            }
        }
        let text = self.say(key, context! { to_gift_card })?;
        Ok(Outcome::ask(text, slots::PAYMENT, offers).keep(slots::PAYMENT, ""))
    }

    pub fn method_name(&self, method: &PaymentMethod) -> Answer<String> {
        let kind = self.phrase(&format!("method.{}", wording::code(method.kind)))?;
        Ok(match &*method.label {
            "" => kind,
            label => format!("{kind} ({label})"),
        })
    }

    /// Each choice stands in the place of its own number, so that typing a number picks it.
    pub fn offer_counts(&self, text: String, available: u32) -> Answer {
        let offers = (1..=available).take(MAX_OFFERS).map(|units| {
            let key = if units == available && units > 1 {
                "offer.quantity"
            } else {
                "offer.some"
            };
            let label = self.say(key, context! { units, available })?;
            Ok(Command::fill(slots::HOW_MANY, units.to_string()).offered_as(label))
        });
        Ok(Outcome::ask(
            text,
            slots::HOW_MANY,
            offers.collect::<Answer<_>>()?,
        ))
    }

    /// Stores the selection, and says so if a proposal leaves items of other orders for later.
    pub fn finish(
        &self,
        selection: Selection<'_>,
        (mut outcome, chosen): Claimed<'_, '_>,
    ) -> Answer {
        if outcome.proposal.is_some() && selection.has_more(chosen) {
            let more = self.phrase("more_to_come")?;
            outcome = outcome.show(|reply| reply.text = format!("{more}\n{}", reply.text));
        }
        Ok(selection.keep(outcome, chosen))
    }
}
