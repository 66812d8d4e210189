//! Sending goods back for a refund.

use protocol::bus::{Command, Offer, Outcome};
use resolver::orders::Unclear;
use service::Outcomes;
use shop::{
    Line, Order, OrderStatus,
    policy::Right,
    ticket::{Ticket, TicketKind, TicketState},
};
use text::context;
use tools::{
    memory,
    selection::{self, Chosen, Grain, Selection},
    slots, which,
};

use crate::{Answer, errand::Errand};

pub async fn act(errand: &Errand<'_>) -> Answer {
    match errand.task.action.as_str() {
        "apply" => errand.open_ticket().await,
        _ => errand.take_back().await,
    }
}

impl Errand<'_> {
    async fn take_back(&self) -> Answer {
        let is_opening = selection::is_opening(self.task) && !self.task.text.is_empty();
        let is_bare = is_opening && !which::points(self.task);
        let last = self.task.recall(memory::LAST_ORDER);
        let in_hand = self.orders.iter().find(|order| Some(&*order.id) == last);
        if let Some(ticket) = self.investigation(in_hand).filter(|_| is_bare) {
            return Ok(self
                .report_investigation(ticket)?
                .offer(vec![self.return_more()?]));
        }
        let fits = self.or_any(|order: &Order, line: &Line| {
            self.is_claimable(order, line, &[Right::NoReason, Right::Defect])
                || self.is_regretted(order)
        });
        let mut selection = Selection::new(self.task, self.purchases(), Grain::Lines, &[]);
        let settled = selection.settle(fits);
        if let Some(ticket) = self
            .return_under_way(is_bare, settled.as_deref().ok())
            .filter(|_| is_opening)
        {
            return Ok(Outcome::done(self.progress(ticket)?).offer(vec![self.return_more()?]));
        }
        let chosen = match settled {
            Ok(chosen) => chosen,
            Err(unclear) => {
                return Ok(selection.keep(self.ask_what_goes_back(unclear.as_ref())?, &[]));
            }
        };
        let (found, reason) = (chosen[0].found, self.stated_reason());
        let has_arrived = found.order.line_status(found.line) == OrderStatus::Delivered;
        let (outcome, about) = if found.order.is_open() {
            (
                self.explain_status(&chosen, TicketKind::Return, found.order.status())?,
                &chosen[..],
            )
        } else if has_arrived && self.task.slot(slots::DETAIL) == Some("keep") {
            (self.explain_keeping(&chosen)?, &chosen[..])
        } else {
            self.claim(self.request(TicketKind::Return, Some(&found)), &chosen)
                .await?
        };
        self.finish(
            selection,
            (self.about_unwanted(&about[0].found, reason, outcome), about),
        )
    }

    fn return_more(&self) -> Answer<Offer> {
        self.offer(
            "return_more",
            Command::start("return.request").with(slots::OTHER, "1"),
        )
    }

    fn ask_what_goes_back(&self, unclear: Option<&Unclear<'_>>) -> Answer {
        let question = self.ask_which("which.return", unclear)?;
        let is_one_order = unclear.is_some_and(|Unclear { missing, found, .. }| {
            missing.is_none()
                && found.len() > 1
                && found.iter().all(|it| it.order.id == found[0].order.id)
        });
        let all = self.offer("all", Command::fill(slots::ALL, "1"))?;
        Ok(question.offer(Vec::from_iter(is_one_order.then_some(all))))
    }

    /// The return whose goods are awaited, unless the message sets other goods apart from it.
    fn return_under_way(&self, is_bare: bool, chosen: Option<&[Chosen<'_>]>) -> Option<&Ticket> {
        let is_meant = |ticket: &Ticket| match chosen {
            _ if is_bare => true,
            Some([chosen]) => {
                ticket.order_id() == Some(&chosen.found.order.id)
                    && ticket.line(chosen.found.line.number).is_some()
                    && chosen.count(1).is_none()
            }
            _ => false,
        };
        let awaits_goods = |ticket: &&Ticket| ticket.state == TicketState::AwaitingGoods;
        let mut under_way = self.tickets.iter().filter(awaits_goods);
        under_way.find(|ticket| is_meant(ticket) && self.stated_reason().is_none())
    }

    fn explain_keeping(&self, chosen: &[Chosen<'_>]) -> Answer {
        let give_back = self.offer(
            "return",
            self.remedy("return.request", chosen, self.stated_reason()),
        )?;
        let text = self.say("refused.keeping", context! { goods => self.goods(chosen) })?;
        let outcome = Outcome::done(text).offer(vec![self.offer_a_person()?, give_back]);
        Ok(outcome.keep(slots::DETAIL, ""))
    }
}
