//! A ticket's way from review to its end.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Obstacle, Ticket, TicketKind, TicketState};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    pub state: TicketState,
    /// A member of staff, or [`Step::SHOPPER`] or [`Step::SYSTEM`].
    pub by: String,
    pub why: String,
    #[schemars(with = "String")]
    pub at: Timestamp,
}

impl Step {
    pub const SHOPPER: &str = "(shopper)";
    pub const SYSTEM: &str = "(system)";

    pub fn is_by_staff(&self) -> bool {
        self.by != Self::SHOPPER && self.by != Self::SYSTEM
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Review,
    Approve,
    Reject,
    ReceiveGoods,
    RecordRefund,
    Close,
    Withdraw,
}

impl Action {
    pub(super) fn leads_to(self) -> TicketState {
        match self {
            Self::Review => TicketState::InReview,
            Self::Approve => TicketState::Approved,
            Self::Reject => TicketState::Rejected,
            Self::ReceiveGoods => TicketState::GoodsReceived,
            Self::RecordRefund => TicketState::Refunded,
            Self::Close => TicketState::Closed,
            Self::Withdraw => TicketState::Withdrawn,
        }
    }
}

impl Ticket {
    pub fn allows(&self, action: Action) -> bool {
        use TicketState::{Approved, AwaitingGoods, InReview, PendingReview, Refunded};
        let undecided = matches!(self.state, PendingReview | InReview);
        let awaits_a_visit = self.state == Approved && self.kind() == TicketKind::Installation;
        let stoppable = undecided || self.state == AwaitingGoods || awaits_a_visit;
        match action {
            Action::Review => self.state == PendingReview,
            Action::Approve => undecided,
            Action::Reject => stoppable,
            Action::Withdraw => stoppable && !self.kind().is_owed(),
            Action::ReceiveGoods => self.state == AwaitingGoods,
            Action::RecordRefund => self.is_payable(),
            Action::Close if self.terms.refund.is_some() => self.state == Refunded,
            Action::Close => self.is_cleared() || undecided && !self.kind().needs_goods(),
        }
    }

    /// Whether staff have cleared a refund that has not been paid yet.
    pub fn is_payable(&self) -> bool {
        self.terms.refund.is_some() && self.is_cleared()
    }

    /// A dearer replacement leaves only once staff state the very amount that is due.
    pub fn check_collected(&self, minor_units: i64) -> Result<(), Obstacle> {
        match self.terms.surcharge {
            Some(due) if due.minor != minor_units => Err(Obstacle::SurchargeDue { due }),
            _ => Ok(()),
        }
    }

    fn is_cleared(&self) -> bool {
        matches!(
            self.state,
            TicketState::Approved | TicketState::GoodsReceived
        )
    }

    /// Takes a step, and says whether anything changed: a step taken before is not taken again.
    pub fn take(
        &mut self,
        action: Action,
        by: &str,
        why: &str,
        at: Timestamp,
    ) -> Result<bool, Obstacle> {
        let state = action.leads_to();
        if !self.allows(action) {
            let taken = self.steps.iter().any(|step| step.state == state);
            let repeat = self.state == state || taken && !self.state.is_void();
            return if repeat {
                Ok(false)
            } else {
                Err(Obstacle::WrongStep { state: self.state })
            };
        }
        self.enter(Step {
            state,
            by: by.into(),
            why: why.into(),
            at,
        });
        if action == Action::Approve && self.kind().needs_goods() {
            let why = "the goods come back first".into();
            self.enter(Step {
                state: TicketState::AwaitingGoods,
                by: Step::SYSTEM.into(),
                why,
                at,
            });
        }
        Ok(true)
    }

    /// Leaves an approval as the last step, so that its refund is due at once.
    pub(super) fn waive_goods(&mut self) {
        if self.state == TicketState::AwaitingGoods {
            self.steps.pop();
            self.state = TicketState::Approved;
        }
    }

    fn enter(&mut self, step: Step) {
        self.state = step.state;
        self.steps.push(step);
    }
}
