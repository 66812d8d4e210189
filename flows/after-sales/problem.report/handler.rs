//! Hearing what is broken, wrong or missing.

use protocol::bus::{Command, Outcome};
use service::Outcomes;
use shop::{
    Line, Order,
    policy::{Reason, Right},
    ticket::TicketKind,
};
use tools::{
    selection::{Grain, Selection},
    slots,
};

use crate::{
    Answer,
    errand::Errand,
    remedies::{REPAIR, RESEND},
};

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
        let fits =
            self.or_any(|order: &Order, line: &Line| self.is_claimable(order, line, &ANY_RIGHT));
        let mut selection = Selection::new(self.task, self.purchases(), Grain::Lines, &[]);
        let chosen = match selection.settle(fits) {
            Ok(chosen) => chosen,
            Err(unclear) => {
                return Ok(selection.keep(self.ask_which("which.problem", unclear.as_ref())?, &[]));
            }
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
            _ => None,
        };
        // Poor fit is no fault, however it is reported.
        let reason = self
            .stated_reason()
            .filter(|stated| *stated == Reason::Size)
            .unwrap_or(reason);
        let (outcome, about) = match asked_for {
            Some(kind) => {
                let mut request = self.request(kind, Some(&chosen[0].found));
                request.reason = Some(reason);
                self.claim(request, &chosen).await?
            }
            None => (self.sympathise(&chosen, Some(reason))?, &chosen[..]),
        };
        self.finish(
            selection,
            (
                self.about_unwanted(&about[0].found, Some(reason), outcome),
                about,
            ),
        )
    }
}
