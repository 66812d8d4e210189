//! Sending goods back for a refund.

use resolver::pick::{Found, Pick};
use protocol::bus::{Command, Outcome};
use service::Outcomes;
use shop::{
    Line, Order, OrderStatus,
    policy::Right,
    ticket::{RequestedLine, Ticket, TicketKind, TicketState},
};
use text::{context, pattern};
use tools::slots;

use crate::{Answer, errand::Errand};

/// The value of the `line` slot that stands for every line that can go back.
const ALL_LINES: &str = "all";

pub async fn act(errand: &Errand<'_>) -> Answer {
    match errand.task.action.as_str() {
        "apply" => errand.open_ticket().await,
        _ => errand.take_back().await,
    }
}

impl Errand<'_> {
    async fn take_back(&self) -> Answer {
        let fits = |order: &Order, line: &Line| {
            self.is_claimable(order, line, &[Right::NoReason, Right::Defect])
                || self.is_regretted(order)
        };
        let pick = self.pick(fits);
        if let Some(ticket) = self.return_under_way(&pick) {
            let more = self.offer("return_more", Command::start("return.request"))?;
            return Ok(Outcome::done(self.progress(ticket)?).offer(vec![more]));
        }
        match pick {
            Pick::One(found) | Pick::Unfit(found) if self.would_keep(&found) => {
                self.explain_keeping(&found)
            }
            Pick::One(found) | Pick::Unfit(found) => {
                let request = self.request(TicketKind::Return, Some(&found));
                Ok(self.about_unwanted(
                    &found,
                    self.stated_reason(),
                    self.propose_or_explain(&found, request).await?,
                ))
            }
            Pick::Several(found)
                if found
                    .iter()
                    .all(|other| other.order.id == found[0].order.id) =>
            {
                if self.task.slot(slots::LINE) == Some(ALL_LINES) {
                    return self.take_back_all(&found).await;
                }
                let all =
                    Command::fill(slots::ORDER, &found[0].order.id).with(slots::LINE, ALL_LINES);
                let question = self.ask_which("which.return", Pick::Several(found))?;
                Ok(question.offer(vec![self.offer("all", all)?]))
            }
            unclear => self.ask_which("which.return", unclear),
        }
    }

    /// The return whose goods are awaited, unless the message sets other goods apart from it.
    fn return_under_way(&self, pick: &Pick<'_>) -> Option<&Ticket> {
        let opens_the_flow = !self.task.text.is_empty() && self.task.earlier.is_empty();
        if !opens_the_flow || !self.task.asked.is_empty() || self.stated_reason().is_some() {
            return None;
        }
        let is_named = [slots::THING, slots::ORDER].map(|slot| self.task.slot(slot).is_some());
        let is_meant = |ticket: &Ticket| match pick {
            _ if is_named == [false; 2] => true,
            Pick::One(found) => {
                ticket.order_id() == Some(&found.order.id)
                    && ticket.line(found.line.number).is_some()
                    && self.units(found, None).is_none()
            }
            _ => false,
        };
        let awaits_goods = |ticket: &&Ticket| ticket.state == TicketState::AwaitingGoods;
        let mut under_way = self.tickets.iter().filter(awaits_goods);
        under_way.find(|ticket| is_meant(ticket))
    }

    /// Whether they ask for money back on goods that they have and mean to keep.
    fn would_keep(&self, found: &Found<'_>) -> bool {
        let money_only = pattern!(
            r"(?i)仅退款|只退[款钱]|[款钱].{0,4}不退货|不退货.{0,4}退[款钱]|退(一半|一?部分|一?点)的?[款钱]|部分退款|补偿|partial(ly)? refund|refund only|without (returning|sending)|(['’]ll|will|can|can i|let me|just|rather) keep (it|them)\b.{0,30}(refund|money)|(half|part|some) of (my|the) money"
        );
        found.order.line_status(found.line) == OrderStatus::Delivered
            && money_only.is_match(&self.task.text)
    }

    fn explain_keeping(&self, found: &Found<'_>) -> Answer {
        let reason = self.stated_reason();
        let give_back = self.offer("return", self.remedy("return.request", found, reason))?;
        let text = self.say("refused.keeping", context! { goods => self.name(found) })?;
        let outcome = Outcome::done(text).offer(vec![self.offer_a_person()?, give_back]);
        Ok(self.about_unwanted(found, reason, outcome))
    }

    async fn take_back_all(&self, found: &[Found<'_>]) -> Answer {
        let mut request = self.request(TicketKind::Return, Some(&found[0]));
        let wanted = |found: &Found| RequestedLine {
            line: found.line.number,
            ..RequestedLine::default()
        };
        // A refusal is about one line, and is explained as such.
        for one in found {
            request.items = vec![wanted(one)];
            if let Err(refusal) = self.quote(request.clone()).await? {
                return Ok(self
                    .about(one, self.explain(one, &request, refusal)?)
                    .keep(slots::LINE, ALL_LINES));
            }
        }
        request.items = found.iter().map(wanted).collect();
        let outcome = match self.quote(request.clone()).await? {
            Ok(terms) => self.propose(terms).await?,
            Err(refusal) => self.explain(&found[0], &request, refusal)?,
        };
        Ok(self.about(&found[0], outcome).keep(slots::LINE, ALL_LINES))
    }
}
