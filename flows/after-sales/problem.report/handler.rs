//! Hearing what is broken, wrong or missing.

use resolver::pick::Pick;
use protocol::bus::{Command, Outcome};
use service::Outcomes;
use shop::{
    policy::{Reason, Right},
    ticket::TicketKind,
};
use tools::slots;

use crate::{
    Answer,
    errand::Errand,
    remedies::{REPAIR, RESEND},
};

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
const ANY_RIGHT: [Right; 4] = [
    Right::NoReason,
    Right::Defect,
    Right::DefectExchange,
    Right::Warranty,
];

pub async fn act(errand: &Errand<'_>) -> Answer {
    match errand.task.action.as_str() {
        "apply" => errand.open_ticket().await,
        _ => errand.hear_problem().await,
    }
}

impl Errand<'_> {
    async fn hear_problem(&self) -> Answer {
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
}
