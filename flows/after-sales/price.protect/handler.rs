//! Refunding the difference after a price drop.

use futures::future::try_join_all;
use resolver::pick::{Found, Pick};
use protocol::bus::Outcome;
use service::Outcomes;
use shop::{Line, Order, policy::Right, ticket::TicketKind};
use text::context;
use tools::{which::MAX_OFFERS, wording};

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
        let found = match self.pick(is_covered) {
            Pick::One(found) | Pick::Unfit(found) => found,
            Pick::Several(all)
                if all.len() <= MAX_OFFERS && is_covered(all[0].order, all[0].line) =>
            {
                let quote =
                    |found| self.quote(self.request(TicketKind::PriceProtection, Some(found)));
                let quotes = try_join_all(all.iter().map(quote)).await?;
                let mut cheaper = Vec::new();
                for (found, quote) in all.iter().zip(quotes) {
                    if let Ok(_) | Err(shop::Refusal::Unsupported) = quote {
                        cheaper.push(*found);
                    }
                }
                match cheaper[..] {
                    [] => return self.nothing_is_cheaper(&all),
                    [only] => only,
                    _ => return self.ask_which("which.price", Pick::Several(cheaper)),
                }
            }
            unclear => return self.ask_which("which.price", unclear),
        };
        let request = self.request(TicketKind::PriceProtection, Some(&found));
        Ok(self.about(&found, self.propose_or_explain(&found, request).await?))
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
