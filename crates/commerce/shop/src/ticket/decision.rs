//! A member of staff takes a step, for the amount that they saw.

use jiff::Timestamp;

use super::{Action, MAX_NOTE_CHARS, Obstacle, Terms, Ticket, TicketKind};
use crate::{Order, OrderStatus, ShopError, ShopResult, policy::Reason};

#[derive(Clone, Copy, Debug)]
pub struct Decision<'a> {
    pub action: Action,
    pub by: &'a str,
    pub why: &'a str,
    /// With an approval: refunds the items in place of finding, resending or repairing them.
    /// Items that are missing need not come back first.
    pub refund_instead: bool,
    /// With an approval or a receipt of goods: the refund that they saw.
    pub refund_minor_units: Option<i64>,
    /// With the closing of a dearer exchange: the surcharge that staff have collected.
    pub collected_minor_units: i64,
}

impl<'a> Decision<'a> {
    pub fn new(action: Action, by: &'a str, why: &'a str) -> Self {
        Self {
            action,
            by,
            why,
            refund_instead: false,
            refund_minor_units: None,
            collected_minor_units: 0,
        }
    }

    fn check(&self) -> ShopResult<()> {
        if self.why.chars().count() > MAX_NOTE_CHARS || self.why.contains('\0') {
            let cause = format!("a reason is text of at most {MAX_NOTE_CHARS} characters");
            Err(ShopError::invalid(cause))
        } else if self.action == Action::Reject && self.why.trim().is_empty() {
            Err(ShopError::invalid(
                "a rejection needs a reason, which the shopper is told",
            ))
        } else {
            Ok(())
        }
    }
}

impl Ticket {
    /// Whether the shop holds money for which it will send nothing. A cancellation that waits for
    /// approval has left its order standing, and so is only a request.
    pub fn is_debt(&self, order: Option<&Order>) -> bool {
        let stands = order.is_some_and(|order| order.status() != OrderStatus::Cancelled);
        self.kind().is_owed() && !self.terms.too_late && !(self.takes_the_rest() && stands)
    }

    /// Says whether anything changed. `tickets` are all of the order's.
    pub fn decide(
        &mut self,
        decision: Decision<'_>,
        order: Option<&Order>,
        tickets: &[Ticket],
        now: Timestamp,
    ) -> ShopResult<bool> {
        decision.check()?;
        let Decision {
            action, by, why, ..
        } = decision;
        if !self.allows(action) {
            self.check_repeat(decision)?;
        } else if action == Action::Reject && self.is_debt(order) {
            return Err(Obstacle::Owed.into());
        } else if action == Action::Close && self.kind() == TicketKind::Exchange {
            self.check_collected(decision.collected_minor_units)?;
        } else if matches!(action, Action::Approve | Action::ReceiveGoods) {
            self.terms = self.agreed_terms(decision, order, tickets)?;
        }
        let changed = self.take(action, by, why, now)?;
        let never_came = self.terms.request.reason == Some(Reason::Missing);
        if changed && action == Action::Approve && decision.refund_instead && never_came {
            self.waive_goods();
        }
        Ok(changed)
    }

    /// Only the same person saying the same thing repeats a step. Anyone else must hear that theirs did not count.
    fn check_repeat(&self, decision: Decision<'_>) -> Result<(), Obstacle> {
        let state = decision.action.leads_to();
        let refund = self.terms.refund.as_ref();
        let amount = refund.map_or(0, |refund| refund.amount.minor);
        let is_same_money = decision
            .refund_minor_units
            .is_none_or(|seen| seen == amount)
            && (!decision.refund_instead || refund.is_some());
        match self
            .steps
            .iter()
            .find(|step| step.state == state && step.is_by_staff())
        {
            Some(step)
                if (&*step.by, &*step.why) != (decision.by, decision.why) || !is_same_money =>
            {
                Err(Obstacle::AlreadyTaken {
                    by: step.by.clone(),
                })
            }
            _ => Ok(()),
        }
    }

    fn agreed_terms(
        &self,
        decision: Decision<'_>,
        order: Option<&Order>,
        tickets: &[Ticket],
    ) -> ShopResult<Terms> {
        let instead = decision.refund_instead
            && decision.action == Action::Approve
            && self.terms.refund.is_none();
        let terms = match order {
            Some(order) if instead => self.terms_if_refunded(order, tickets)?,
            Some(order) => self.terms_now(order, tickets),
            None if instead => return Err(ShopError::invalid("the ticket has no order to refund")),
            None => self.terms.clone(),
        };
        let minor = |terms: &Terms| terms.payout().map_or(0, |amount| amount.minor);
        let is_agreed = match decision.refund_minor_units {
            Some(seen) => seen == minor(&terms),
            // Whoever names no amount agrees to what the ticket was for, with or without the order's others.
            None => {
                let alone = order.map_or(0, |order| minor(&self.terms_now(order, &[])));
                minor(&terms) <= minor(&self.terms).max(alone)
            }
        };
        match &terms.refund {
            _ if is_agreed => Ok(terms),
            Some(refund) => Err(Obstacle::AmountNotSeen { due: refund.amount }.into()),
            None => Err(ShopError::invalid("the ticket has no refund")),
        }
    }
}
