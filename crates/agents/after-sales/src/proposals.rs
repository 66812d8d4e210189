//! Putting terms to the shopper, and opening the ticket once they agree.

use resolver::pick::Found;
use protocol::bus::{Command, Outcome};
use service::{Outcomes, tools::ToolError};
use shop::{
    Money, Order, Refusal,
    policy::Payer,
    ticket::{Refund, Request, Terms, Ticket, TicketKind},
};
use text::{Value, context};
use tools::{
    StoreResult, cards, memory,
    tickets::{OpenTicket, QuoteTicket},
    wording,
};

use crate::{
    Answer,
    errand::Errand,
    units::{self, UNITS},
};

fn is_one_of_several(terms: &Terms, order: &Order) -> bool {
    let bought = |number| order.line(number).map_or(0, |line| line.quantity);
    matches!(&terms.lines[..], [held] if held.quantity == 1 && bought(held.line) > 1)
}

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

    pub async fn propose_or_explain(&self, found: &Found<'_>, request: Request) -> Answer {
        match self.quote(request.clone()).await? {
            Ok(terms) => self.propose_for(found, terms).await,
            Err(refusal) => self.explain(found, &request, refusal),
        }
    }

    /// Proposes once it is known how many units of the line are meant.
    pub async fn propose_for(&self, found: &Found<'_>, terms: Terms) -> Answer {
        let Request { kind, reason, .. } = terms.request;
        if let Some(question) = self.ask_how_many(found, kind, reason)? {
            return Ok(question);
        }
        let settled = units::slot_value(found, terms.lines[0].quantity);
        Ok(self.propose(terms).await?.keep(UNITS, settled))
    }

    pub async fn propose(&self, terms: Terms) -> Answer {
        let values = self.values(&terms)?;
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
            // One of several must not read like all of them.
            Some(order) if is_one_of_several(terms, order) => {
                format!("{} ×1", terms.lines[0].item.name(language))
            }
            _ => wording::items(
                terms.lines.iter().map(|line| (&line.item, line.quantity)),
                language,
            ),
        };
        let replacements = terms.lines.iter().filter_map(|line| {
            let new = &line.replacement.as_ref()?.item;
            (new.variant_id != line.item.variant_id).then_some((new, line.quantity))
        });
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
