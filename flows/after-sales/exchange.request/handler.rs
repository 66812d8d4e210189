//! Swapping goods for other variants, or for new ones.

use protocol::bus::Outcome;
use service::Outcomes;
use shop::{
    Line, Order, Refusal,
    policy::{Reason, Right},
    ticket::{Obstacle, Request, RequestedLine, TicketKind},
};
use text::context;
use tools::{
    exchange_request::ListReplacements,
    selection::{Chosen, Grain, Replacement, Selection},
    slots, which,
};

use crate::{Answer, claims::Claimed, errand::Errand};

pub async fn act(errand: &Errand<'_>) -> Answer {
    match errand.task.action.as_str() {
        "apply" => errand.open_ticket().await,
        _ => errand.exchange().await,
    }
}

impl Errand<'_> {
    async fn exchange(&self) -> Answer {
        let rights = [Right::NoReason, Right::DefectExchange];
        let fits = self.or_any(|order: &Order, line: &Line| {
            self.is_claimable(order, line, &rights) || self.is_regretted(order)
        });
        let ids = which::product_ids(&self.orders, &fits);
        let products = self
            .agent
            .gate
            .call::<ListReplacements>(self.task, ids)
            .await?;
        let mut selection = Selection::new(self.task, self.purchases(), Grain::Variants, &products);
        let chosen = match selection.settle(fits) {
            Ok(chosen) => chosen,
            Err(unclear) => {
                return Ok(selection.keep(self.ask_which("which.exchange", unclear.as_ref())?, &[]));
            }
        };
        let (outcome, about) = self.exchange_lines(&mut selection, &chosen).await?;
        let outcome = match self
            .stated_reason()
            .filter(|reason| reason.is_sellers_fault())
        {
            Some(fault) => self.about_unwanted(&about[0].found, Some(fault), outcome),
            None => self.about(&about[0].found, outcome),
        };
        self.finish(selection, (outcome, about))
    }

    async fn exchange_lines<'c, 'a>(
        &self,
        selection: &mut Selection<'_>,
        chosen: &'c [Chosen<'a>],
    ) -> Answer<Claimed<'c, 'a>> {
        let order = chosen[0].found.order;
        if order.is_open() {
            return Ok((
                self.explain_status(chosen, TicketKind::Exchange, order.status())?,
                chosen,
            ));
        }
        let mut request = self.request(TicketKind::Exchange, Some(&chosen[0].found));
        let mut items = Vec::new();
        for one in chosen.chunks(1) {
            match self.replace(selection, &one[0], &request).await? {
                Ok(item) => items.push(item),
                Err(outcome) => return Ok((outcome, one)),
            }
        }
        request.items = items;
        self.propose_all(request, chosen).await
    }

    /// What to send for one line, or else a question or a refusal.
    async fn replace(
        &self,
        selection: &mut Selection<'_>,
        chosen: &Chosen<'_>,
        request: &Request,
    ) -> Answer<Result<RequestedLine, Outcome>> {
        let replacement = selection.replacement(chosen);
        let variant_id = match replacement {
            Replacement::One(variant) => Some(variant.id.clone()),
            _ => None,
        };
        // With no variant named, the quote is for the same one, which only a fault allows.
        let mut alone = self.for_line(request, chosen, variant_id);
        let refusal = self.quote(alone.clone()).await?.err();
        let is_out = matches!(refusal, Some(Refusal::OutOfStock { .. }));
        let question = match (refusal, &replacement) {
            (Some(refusal), _) if !is_out && refusal != Refusal::Ticket(Obstacle::SameVariant) => {
                return self.explain(chosen, &alone, refusal).map(Err);
            }
            (None, Replacement::One(_) | Replacement::Same | Replacement::Unsaid) => {
                return Ok(Ok(alone.items.remove(0)));
            }
            (_, Replacement::NotSold) => "variant.not_sold",
            (_, Replacement::Several(_)) => "variant.which",
            (_, Replacement::SoldOut | Replacement::One(_)) => "variant.sold_out",
            _ if is_out && request.reason.is_some_and(Reason::is_sellers_fault) => {
                "variant.sold_out"
            }
            _ => "variant.which",
        };
        let goods = context! { goods => self.name(&chosen.found) };
        let units = alone.items[0].quantity.unwrap_or(1);
        let offers = selection.offer_variants(chosen, replacement, units);
        Ok(Err(if offers.is_empty() {
            let give_back = self.remedy(
                "return.request",
                std::slice::from_ref(chosen),
                request.reason,
            );
            let offers = vec![self.offer("return", give_back)?, self.offer_a_person()?];
            Outcome::done(self.say("variant.no_other", goods)?).offer(offers)
        } else {
            Outcome::ask(self.say(question, goods)?, slots::VARIANT, offers)
        }))
    }
}
