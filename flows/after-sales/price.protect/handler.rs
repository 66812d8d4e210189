//! Refunding the difference after a price drop.

use futures::future::try_join_all;
use protocol::bus::Outcome;
use resolver::orders::{Found, Pick};
use service::Outcomes;
use shop::{Line, Order, policy::Right, ticket::TicketKind};
use text::context;
use tools::{
    which::{self, MAX_OFFERS},
    wording,
};

use crate::{Answer, errand::Errand};

pub async fn act(errand: &Errand<'_>) -> Answer {
    match errand.task.action.as_str() {
        "apply" => errand.open_ticket().await,
        _ => errand.protect_price().await,
    }
}

impl Errand<'_> {
    async fn protect_price(&self) -> Answer {
        let is_covered = |order: &Order, line: &Line| {
            order.can_ship()
                && self
                    .right(Right::PriceProtection, &Found { order, line })
                    .is_some()
        };
        let found = match which::line(
            self.task,
            &self.purchases().loosely(),
            self.or_any(is_covered),
        ) {
            Pick::One(found) | Pick::Unfit(found) => found,
            Pick::Unclear(mut unclear)
                if unclear.missing.is_none()
                    && self.task.asked.is_empty()
                    && unclear.found.len() <= MAX_OFFERS
                    && is_covered(unclear.found[0].order, unclear.found[0].line) =>
            {
                let all = std::mem::take(&mut unclear.found);
                let quote =
                    |found| self.quote(self.request(TicketKind::PriceProtection, Some(found)));
                let quotes = try_join_all(all.iter().map(quote)).await?;
                for (found, quote) in all.iter().zip(quotes) {
                    if let Ok(_) | Err(shop::Refusal::Unsupported) = quote {
                        unclear.found.push(*found);
                    }
                }
                match unclear.found[..] {
                    [] => return self.nothing_is_cheaper(&all),
                    [only] => only,
                    _ => return self.ask_which("which.price", Some(&unclear)),
                }
            }
            Pick::Unclear(unclear) => return self.ask_which("which.price", Some(&unclear)),
            Pick::None => return self.ask_which("which.price", None),
        };
        // A lower price is on every unit, so no count is asked for.
        let request = self.request(TicketKind::PriceProtection, Some(&found));
        let outcome = match self.quote(request.clone()).await? {
            Ok(terms) => self.propose(terms).await?,
            Err(refusal) => self.explain(&found.into(), &request, refusal)?,
        };
        Ok(self.about(&found, outcome))
    }

    fn nothing_is_cheaper(&self, checked: &[Found<'_>]) -> Answer {
        let goods = wording::items(
            checked.iter().map(|found| (&found.line.item, 1)),
            self.task.language(),
        );
        let days = self
            .right(Right::PriceProtection, &checked[0])
            .and_then(|grant| grant.days);
        let text = self.say("refused.nothing_cheaper", context! { goods, days })?;
        Ok(Outcome::done(text).offer(vec![self.offer_a_person()?]))
    }
}
