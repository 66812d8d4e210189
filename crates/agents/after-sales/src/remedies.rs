//! Sympathy for a fault, and the remedies to choose from.

use protocol::bus::{Command, Offer, Outcome};
use resolver::orders::Found;
use service::Outcomes;
use shop::{
    OrderStatus,
    policy::{Reason, Right},
    ticket::TicketKind,
};
use text::context;
use tools::{selection::Chosen, slots, which, wording};

use crate::{Answer, errand::Errand};

// Values of the `detail` slot.
pub const REPAIR: &str = "repair";
pub const RESEND: &str = "resend";
/// Only a choice sets this one.
pub const FILE: &str = "ask_file";

impl Errand<'_> {
    pub fn ways_to_be_heard(&self, found: Option<&Found<'_>>) -> Answer<Vec<Offer>> {
        let file = Command::start("complaint")
            .with(slots::DETAIL, FILE)
            .with_text(self.words());
        let file = found.into_iter().fold(file, which::about);
        let mut offers = vec![self.offer("complain", file)?, self.offer_a_person()?];
        // Nobody could answer a guest's ticket.
        if self.task.guest {
            offers.remove(0);
        }
        Ok(offers)
    }

    pub fn sympathise(&self, chosen: &[Chosen<'_>], reason: Option<Reason>) -> Answer {
        let found = &chosen[0].found;
        let status = found.order.line_status(found.line);
        if status != OrderStatus::Delivered {
            return self.explain_status(chosen, TicketKind::Complaint, status);
        }
        let ledger = self.ledger(found.order);
        if let Some(ticket) = ledger
            .holder(found.line)
            .filter(|_| ledger.free(found.line) == 0)
        {
            return self.already_asked(&ticket.id);
        }
        if ledger.kept(found.line) == 0 {
            return self.already_refunded(found);
        }
        let is_fault = reason.is_some_and(Reason::is_sellers_fault);
        let has = |right| self.right(right, found).is_some();
        let start = |flow| self.remedy(flow, chosen, reason);
        let report = |detail| start("problem.report").with(slots::DETAIL, detail);
        let repairable = matches!(reason, None | Some(Reason::Defect | Reason::Damaged));
        let remedies = [
            (
                reason == Some(Reason::Missing) && has(Right::Defect),
                "resend",
                report(RESEND),
            ),
            (
                has(Right::NoReason) || has(Right::Defect),
                "return",
                start("return.request"),
            ),
            (
                has(Right::NoReason) || has(Right::DefectExchange),
                if is_fault { "replace" } else { "exchange" },
                start("exchange.request"),
            ),
            (
                is_fault && repairable && has(Right::Warranty),
                "repair",
                report(REPAIR),
            ),
        ];
        let possible = remedies.into_iter().filter(|(possible, ..)| *possible);
        let mut offers = possible
            .map(|(_, label, command)| self.offer(label, command))
            .collect::<Answer<Vec<_>>>()?;
        let rights: &[Right] = if is_fault {
            &[Right::Defect, Right::DefectExchange, Right::Warranty]
        } else {
            &[Right::NoReason]
        };
        let grant = rights.iter().find_map(|right| self.right(*right, found));
        let values = context! {
            goods => self.goods(chosen),
            reason => reason.map(wording::code),
            right => grant.map(|grant| wording::code(grant.right)),
            last_day => grant.and_then(|grant| grant.last_day).map(|day| self.day(day)),
        };
        let text = self.say(
            if is_fault {
                "sorry.fault"
            } else {
                "sorry.product"
            },
            values,
        )?;
        if is_fault {
            offers.push(self.offer_a_person()?);
        } else {
            offers.extend(self.ways_to_be_heard(Some(found))?);
        }
        Ok(Outcome::done(text).offer(offers))
    }

    /// Starts `flow` for the lines, with what the shopper has said of them.
    pub fn remedy(&self, flow: &str, chosen: &[Chosen<'_>], reason: Option<Reason>) -> Command {
        let command = Chosen::pass_on(Command::start(flow), chosen);
        match reason {
            Some(reason) => command.with(slots::REASON, wording::code(reason)),
            None => command,
        }
    }
}
