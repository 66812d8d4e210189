//! Putting terms to the shopper, and opening the ticket once they agree.

use protocol::bus::{Command, Outcome};
use service::{Outcomes, tools::ToolError};
use shop::{
    Money, PaymentMethod, Refusal,
    policy::Payer,
    ticket::{Refund, Request, Terms, Ticket, TicketKind, TicketLine},
};
use text::{Value, context};
use tools::{
    StoreResult, cards, memory,
    tickets::{OpenTicket, QuoteTicket},
    wording,
};

use crate::{Answer, errand::Errand};

impl Errand<'_> {
    pub async fn quote(&self, request: Request) -> Answer<Result<Terms, Refusal>> {
        match self
            .agent
            .gate
            .call::<QuoteTicket>(self.task, request)
            .await
        {
            Ok(terms) => Ok(Ok(terms)),
            Err(ToolError::Refused(refusal)) => Ok(Err(refusal)),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn propose(&self, terms: Terms) -> Answer {
        self.propose_with(terms, None).await
    }

    /// `chosen` is the saved method that the shopper has named for the refund or the difference.
    pub async fn propose_with(&self, terms: Terms, chosen: Option<&PaymentMethod>) -> Answer {
        let mut values =
            context! { is_last_chance => self.policy.once_per_order, ..self.values(&terms)? };
        if let Some(method) = chosen.map(|method| self.method_name(method)).transpose()? {
            values = context! { pays_with => method.as_str(), method => method.as_str(), ..values };
        }
        let refund = terms.payout();
        let outcome = if refund.is_some_and(|refund| self.policy.needs_a_person(refund.minor)) {
            Outcome::done(self.say("large_refund", values)?).then(Command::hand_off("large_refund"))
        } else {
            let text = self.say(
                &format!("propose.{}", wording::code(terms.request.kind)),
                values,
            )?;
            Outcome::propose(
                text,
                self.agent
                    .gate
                    .propose::<OpenTicket>(self.task, terms)
                    .await?,
            )
        };
        Ok(outcome.remember(
            memory::REFUND_AMOUNT,
            refund.map(|due| self.price(due)).unwrap_or_default(),
        ))
    }

    pub async fn open_ticket(&self) -> Answer {
        let applied = self.agent.gate.apply::<OpenTicket>(self.task).await;
        self.report_effect(applied, |ticket| {
            format!("opened.{}", wording::code(ticket.kind()))
        })
    }

    /// Says what became of a ticket, in the text that `key` names.
    pub fn report_effect(
        &self,
        applied: StoreResult<Ticket>,
        key: fn(&Ticket) -> String,
    ) -> Answer {
        let ticket = match applied {
            Ok(ticket) => ticket,
            Err(ToolError::Refused(_)) => {
                return Ok(Outcome::edge("stale", self.phrase("changed")?));
            }
            Err(ToolError::OutcomeUnknown(_)) => {
                return Ok(Outcome::done(self.phrase("outcome_unknown")?));
            }
            Err(error) => return Err(error.into()),
        };
        let text = self.say(
            &key(&ticket),
            context! { ticket => ticket.id.as_str(), ..self.values(&ticket.terms)? },
        )?;
        let order = self
            .orders
            .iter()
            .filter(|order| Some(&*order.id) == ticket.order_id());
        let cards = order.map(|order| cards::order(order, self.task.language()));
        // The photos and the fault were those of these units, and not of the line's others.
        Ok(Outcome::done(text)
            .remember(memory::PHOTOS, "")
            .remember(memory::FAULT, "")
            .show(|reply| reply.orders.extend(cards)))
    }

    /// What every text about a ticket may use.
    pub fn values(&self, terms: &Terms) -> Answer<Value> {
        let (language, request) = (self.task.language(), &terms.request);
        let order = self
            .orders
            .iter()
            .find(|order| Some(&order.id) == request.order_id.as_ref());
        let goods = match order {
            // What is left in the order is what the refund is not for.
            _ if request.kind == TicketKind::OrderChange && terms.lines.is_empty() => {
                wording::items(
                    terms.removed.iter().map(|line| (&line.item, line.quantity)),
                    language,
                )
            }
            Some(order) if terms.lines.is_empty() => wording::items(
                order.sale.lines.iter().map(|line| (&line.item, 1)),
                language,
            ),
            _ => {
                let names = terms.lines.iter().map(|held| {
                    let bought = order.and_then(|order| order.line(held.line));
                    // One of several must not read like all of them.
                    match bought.map_or(held.quantity, |line| line.quantity) {
                        1 => held.item.name(language),
                        _ => format!("{} ×{}", held.item.name(language), held.quantity),
                    }
                });
                wording::list(names, language)
            }
        };
        let is_swapped = |line: &TicketLine| {
            let new = line.replacement.as_ref();
            new.is_some_and(|new| new.item.variant_id != line.item.variant_id)
        };
        // If any is swapped all are listed, so that they pair with the goods.
        let replacements = terms
            .lines
            .iter()
            .filter(|_| terms.lines.iter().any(is_swapped));
        let replacements =
            replacements.filter_map(|line| Some((&line.replacement.as_ref()?.item, line.quantity)));
        let parts = terms.refund.iter().flat_map(|refund| &refund.parts);
        let mut methods = parts
            .map(|part| self.phrase(&format!("method.{}", wording::code(part.kind))))
            .collect::<Answer<Vec<_>>>()?;
        methods.dedup();
        let within = |refund: &Refund, minor: i64| {
            (minor > 0).then(|| self.price(Money::new(minor, refund.amount.currency)))
        };
        Ok(context! {
            kind => self.phrase(&format!("kind.{}", wording::code(request.kind)))?,
            order => request.order_id.as_deref(),
            goods,
            day => request.day.map(|day| self.day(day)),
            note => request.note.as_str(),
            replacement => wording::items(replacements, language),
            refund => terms.payout().map(|amount| self.price(amount)),
            tax => terms.refund.as_ref().and_then(|refund| within(refund, refund.tax)),
            deducted => terms.refund.as_ref().and_then(|refund| within(refund, refund.deducted)),
            surcharge => terms.surcharge.map(|surcharge| self.price(surcharge)),
            method => methods.join(" + "),
            right => terms.grant.map(|grant| wording::code(grant.right)),
            days => terms.grant.and_then(|grant| grant.days),
            we_pay_freight => terms.grant.is_some_and(|grant| grant.freight == Payer::Seller),
            refund_days => self.policy.refund_days,
        })
    }
}
