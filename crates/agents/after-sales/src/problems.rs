//! Faults and complaints: sympathy, and the remedies to choose from.

use matching::pick::{Found, Pick};
use protocol::bus::{Command, Offer, Outcome};
use service::Outcomes;
use shop::{
    Line, Order, OrderStatus, Refusal,
    policy::{Reason, Right},
    ticket::{Obstacle, Request, TicketKind},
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
const RESEND: &str = "ask_resend";
const FILE: &str = "file";

/// A described fault is easily taken for a request to repair it, so one of these must be said.
const REPAIR_WORDS: &[&str] = &[
    "修",
    "质保",
    "repair",
    "fix",
    "mend",
    "warranty",
    "guarantee",
    "servic",
];
const RESEND_WORDS: &[&str] = &[
    "补发",
    "补寄",
    "补一",
    "resend",
    "send the missing",
    "send me the",
];
const FILE_WORDS: &[&str] = &["投诉", "举报", "complain", "report"];
/// A wish to complain in so few words leaves staff nothing to look into.
const BARE_WISH_WORDS: usize = 7;
/// The slot for what happened. It is set on asking, since the answer reads like a new complaint.
const STORY: &str = "note";
const ANY_RIGHT: [Right; 4] = [
    Right::NoReason,
    Right::Defect,
    Right::DefectExchange,
    Right::Warranty,
];

impl Errand<'_> {
    pub async fn hear_problem(&self) -> Answer {
        let detail = self.task.slot(slots::DETAIL).unwrap_or_default();
        if detail == "danger" {
            return Ok(Outcome::done("").then(Command::hand_off("safety")));
        }
        let found = match self.pick(|order, line| self.is_claimable(order, line, &ANY_RIGHT)) {
            Pick::One(found) | Pick::Unfit(found) => found,
            unclear => return self.ask_which("which.problem", unclear),
        };
        let reason = match detail {
            "wrong" => Reason::WrongItem,
            "missing" | RESEND => Reason::Missing,
            _ => self
                .stated_reason()
                .filter(|reason| reason.is_sellers_fault())
                .unwrap_or(Reason::Defect),
        };
        let asked_for = match detail {
            REPAIR => Some(TicketKind::Repair),
            RESEND => Some(TicketKind::Missing),
            "repair" if self.says_any(REPAIR_WORDS) => Some(TicketKind::Repair),
            "missing" if self.says_any(RESEND_WORDS) => Some(TicketKind::Missing),
            _ => None,
        };
        // Poor fit is no fault, however it is reported.
        let reason = self
            .stated_reason()
            .filter(|stated| *stated == Reason::Size)
            .unwrap_or(reason);
        let outcome = match asked_for {
            Some(kind) => {
                let mut request = self.request(kind, Some(&found));
                request.reason = Some(reason);
                request.items[0].quantity = self.units(&found, request.reason);
                self.propose_or_explain(&found, request).await?
            }
            None => self.sympathise(&found, Some(reason))?,
        };
        Ok(self.about_unwanted(&found, Some(reason), outcome))
    }

    pub async fn hear_complaint(&self) -> Answer {
        let detail = self.task.slot(slots::DETAIL).unwrap_or_default();
        if detail == "legal" {
            return Ok(Outcome::done("").then(Command::hand_off("legal")));
        }
        let has_arrived =
            |order: &Order, line: &Line| order.line_status(line) == OrderStatus::Delivered;
        let filing = detail == FILE || self.task.slot(STORY).is_some();
        let of_a_product = detail == "product" && !filing;
        let pick = which::line(self.task, self.policy, &self.orders, |order, line| {
            of_a_product && has_arrived(order, line)
        });
        let found = match pick {
            Pick::One(found) | Pick::Unfit(found) => Some(found),
            several @ Pick::Several(_) => return self.ask_which("which.problem", several),
            Pick::NeverBought(_) | Pick::None => None,
        };
        let outcome = match found {
            _ if filing => self.file_complaint(found.as_ref()).await?,
            Some(found) if of_a_product => {
                let outcome = self.sympathise(&found, self.stated_reason())?;
                return Ok(self.about_unwanted(&found, self.stated_reason(), outcome));
            }
            _ => {
                let key = if self.says_any(FILE_WORDS) {
                    "sorry.wants_to_complain"
                } else {
                    "sorry.service"
                };
                Outcome::done(self.phrase(key)?).offer(self.ways_to_be_heard(found.as_ref())?)
            }
        };
        Ok(match found {
            Some(found) => self.about(&found, outcome),
            None => outcome,
        })
    }

    async fn file_complaint(&self, found: Option<&Found<'_>>) -> Answer {
        let says_no_more =
            self.says_any(FILE_WORDS) && text::words(&self.words()).count() <= BARE_WISH_WORDS;
        if says_no_more && self.task.slot(STORY).is_none() {
            return Ok(
                Outcome::ask(self.phrase("what_happened")?, STORY, Vec::new()).keep(STORY, "asked"),
            );
        }
        let request = Request {
            items: Vec::new(),
            ..self.request(TicketKind::Complaint, found)
        };
        match self.quote(request).await? {
            Ok(terms) => Ok(self.propose(terms).await?.keep(STORY, "")),
            Err(Refusal::Ticket(Obstacle::AlreadyAsked { ticket_id })) => {
                self.already_asked(&ticket_id)
            }
            Err(refusal) => Err(service::AgentError::failed(refusal)),
        }
    }

    fn ways_to_be_heard(&self, found: Option<&Found<'_>>) -> Answer<Vec<Offer>> {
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

    fn sympathise(&self, found: &Found<'_>, reason: Option<Reason>) -> Answer {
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
