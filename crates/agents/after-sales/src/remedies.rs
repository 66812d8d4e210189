//! Sympathy for a fault, and the remedies to choose from.

use resolver::pick::Found;
use protocol::bus::{Command, Offer, Outcome};
use service::Outcomes;
use shop::{
    OrderStatus,
    policy::{Reason, Right},
    ticket::TicketKind,
};
use text::context;
use tools::{slots, which, wording};

use crate::{
    Answer,
    errand::Errand,
    units::{self, UNITS},
};

// Values of the `detail` slot that only a choice sets.
pub const REPAIR: &str = "ask_repair";
pub const RESEND: &str = "ask_resend";
pub const FILE: &str = "file";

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

    pub fn sympathise(&self, found: &Found<'_>, reason: Option<Reason>) -> Answer {
        let status = found.order.line_status(found.line);
        if status != OrderStatus::Delivered {
            return self.explain_status(found, TicketKind::Complaint, status);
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
        let start = |flow| self.remedy(flow, found, reason);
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
            goods => self.name(found),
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

    /// Starts `flow` for the line, with what the shopper has said of it.
    pub fn remedy(&self, flow: &str, found: &Found<'_>, reason: Option<Reason>) -> Command {
        let command = which::about(Command::start(flow), found);
        let quantity = self
            .units(found, reason)
            .map(|count| (UNITS, units::slot_value(found, count)));
        let slots = reason
            .map(|reason| (slots::REASON, wording::code(reason)))
            .into_iter()
            .chain(quantity);
        slots.fold(command, |command, (slot, value)| command.with(slot, value))
    }
}
