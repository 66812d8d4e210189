//! What can be odd about a finished ticket.

use jiff::Timestamp;
use protocol::v1::ticket_flags::Flag;
use shop::policy::{Denial, Policy, Purchase, Right};
use shop::ticket::{Ledger, Step, Ticket, TicketKind, TicketState};
use shop::{Money, Order};
use text::Language;

/// Fewer refunds than this say nothing of what is usual.
const MIN_PEERS: usize = 20;
const FREQUENT_REFUNDS: usize = 4;
const FREQUENT_WITHIN_DAYS: i64 = 30;

pub struct Finished<'a> {
    pub policy: &'a Policy,
    pub ticket: &'a Ticket,
    pub order: Option<&'a Order>,
    /// The order's tickets, and the customer's latest. Both include this one.
    pub of_order: &'a [Ticket],
    pub of_customer: &'a [Ticket],
    /// The shop's latest refunds in minor units, the smallest first.
    pub refunds: &'a [i64],
}

impl Finished<'_> {
    pub fn flags(&self) -> Vec<Flag> {
        let found = if self.ticket.state.is_void() {
            vec![("rejected_within_policy", self.rejected_within_policy())]
        } else {
            vec![
                ("outside_policy", self.outside_policy()),
                ("over_refund", self.over_refund()),
                ("unapproved", self.unapproved()),
                ("goods_not_received", self.goods_not_received()),
                ("slow", self.slow()),
                ("large_refund", self.large_refund()),
                ("frequent_refunds", self.frequent_refunds()),
            ]
        };
        let flag = |(kind, detail): (&str, Option<String>)| {
            Some(Flag {
                kind: kind.into(),
                detail: detail?,
            })
        };
        found.into_iter().filter_map(flag).collect()
    }

    fn refund(&self) -> Option<Money> {
        Some(self.ticket.terms.refund.as_ref()?.amount)
    }

    fn step(&self, state: TicketState) -> Option<&Step> {
        self.ticket.steps.iter().find(|step| step.state == state)
    }

    /// Why the policy, on the day of asking, would refuse `right`.
    fn denial(&self, right: Right) -> Option<Denial> {
        let order = self.order?;
        let lines = self
            .ticket
            .terms
            .lines
            .iter()
            .filter_map(|held| order.line(held.line));
        let mut checked = lines.map(|line| {
            let (purchase, asked_at) = (Purchase::of(order, line), self.ticket.opened_at);
            let check = |right| self.policy.check(right, &purchase, asked_at);
            // A fault's right may end before the right to return with no reason does.
            let takes_back = matches!(right, Right::Defect | Right::DefectExchange);
            check(right)
                .err()
                .filter(|_| !takes_back || check(Right::NoReason).is_err())
        });
        checked.find_map(|denial| denial)
    }

    fn outside_policy(&self) -> Option<String> {
        // The warranty promises a repair, and money back only for as long as a defect does.
        let right = match self.ticket.terms.grant?.right {
            Right::Warranty if self.refund().is_some() => Right::Defect,
            right => right,
        };
        Some(match self.denial(right)? {
            Denial::NotOffered { right } => {
                format!("the policy does not offer the right {right:?}")
            }
            Denial::Excluded { right, tag } => {
                format!("the right {right:?} excludes products tagged {tag}")
            }
            Denial::Expired {
                right,
                days,
                last_day,
            } => format!("the {days} days of the right {right:?} ended on {last_day}"),
        })
    }

    fn rejected_within_policy(&self) -> Option<String> {
        let right = self.ticket.terms.grant?.right;
        (self.ticket.state == TicketState::Rejected && self.denial(right).is_none())
            .then(|| format!("the policy gave the right {right:?}"))
    }

    fn over_refund(&self) -> Option<String> {
        let (order, currency) = (self.order?, self.refund()?.currency);
        let ledger = Ledger::new(order, self.of_order);
        let refunds = ledger
            .standing()
            .filter_map(|ticket| ticket.terms.refund.as_ref());
        let refunded: i64 = refunds.map(|refund| refund.amount.minor).sum();
        let paid: i64 = order
            .sale
            .payments
            .iter()
            .map(|payment| payment.amount.minor)
            .sum();
        let paid = paid.max(order.sale.total.minor);
        let show = |minor| Money::new(minor, currency).format(Language::En);
        (refunded > paid).then(|| {
            format!(
                "the order's refunds come to {}, and {} was paid",
                show(refunded),
                show(paid)
            )
        })
    }

    fn unapproved(&self) -> Option<String> {
        let approved = self
            .step(TicketState::Approved)
            .is_some_and(Step::is_by_staff);
        (self.refund().is_some() && !approved)
            .then(|| "no member of staff approved the refund".into())
    }

    fn goods_not_received(&self) -> Option<String> {
        let is_due = self.refund().is_some() && self.ticket.kind().needs_goods();
        (is_due && self.step(TicketState::GoodsReceived).is_none())
            .then(|| "the refund was paid, and nobody marked the goods received".into())
    }

    fn slow(&self) -> Option<String> {
        let due = self
            .step(TicketState::GoodsReceived)
            .or(self.step(TicketState::Approved))?;
        // A refund that the shop owes is due from the start.
        let due = if self.ticket.kind().is_owed() {
            self.ticket.opened_at
        } else {
            due.at
        };
        let (days, promised) = (
            days_between(due, self.step(TicketState::Refunded)?.at),
            self.policy.refund_days,
        );
        (days > promised.into())
            .then(|| format!("the refund took {days} days, and the policy promises {promised}"))
    }

    /// Beyond Tukey's outer fence, and twice the upper quartile in a shop whose refunds are all alike.
    fn large_refund(&self) -> Option<String> {
        let (refund, count) = (self.refund()?, self.refunds.len());
        if count < MIN_PEERS || self.ticket.kind().is_owed() {
            return None;
        }
        let (lower, upper) = (self.refunds[count / 4], self.refunds[3 * count / 4]);
        let fence = upper.saturating_add(upper.saturating_sub(lower).saturating_mul(3).max(upper));
        let usual = Money::new(upper, refund.currency).format(Language::En);
        (refund.minor > fence).then(|| {
            format!(
                "it refunds {}, and three in four refunds are at most {usual}",
                refund.format(Language::En)
            )
        })
    }

    fn frequent_refunds(&self) -> Option<String> {
        let is_claim = |ticket: &Ticket| {
            let is_routine =
                ticket.kind().is_owed() || ticket.kind() == TicketKind::PriceProtection;
            ticket.terms.refund.is_some() && !ticket.state.is_void() && !is_routine
        };
        let opened_at = self.ticket.opened_at;
        let is_recent = |other: &Ticket| {
            other.opened_at <= opened_at
                && days_between(other.opened_at, opened_at) < FREQUENT_WITHIN_DAYS
        };
        let count = self
            .of_customer
            .iter()
            .filter(|other| is_claim(other) && is_recent(other))
            .count();
        (is_claim(self.ticket) && count >= FREQUENT_REFUNDS)
            .then(|| format!("the customer claimed {count} refunds in {FREQUENT_WITHIN_DAYS} days"))
    }
}

fn days_between(earlier: Timestamp, later: Timestamp) -> i64 {
    later.duration_since(earlier).as_hours() / 24
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;
    use shop::ticket::{Refund, Terms};

    use super::*;

    fn refunded(minor: i64, steps: &[(TicketState, &str, i64)]) -> Ticket {
        let step = |&(state, by, day): &(TicketState, &str, i64)| Step {
            state,
            by: by.into(),
            why: String::new(),
            at: Timestamp::UNIX_EPOCH + SignedDuration::from_hours(24 * day),
        };
        let refund = Refund {
            amount: Money::new(minor, "CNY".parse().unwrap()),
            parts: Vec::new(),
            tax: 0,
            deducted: 0,
            elsewhere_was: 0,
        };
        Ticket {
            id: "AS1".into(),
            opened_at: Timestamp::UNIX_EPOCH,
            terms: Terms {
                refund: Some(refund),
                ..Terms::default()
            },
            state: TicketState::Closed,
            steps: steps.iter().map(step).collect(),
        }
    }

    fn kinds(ticket: &Ticket, copies: usize) -> Vec<String> {
        let finished = Finished {
            policy: &Policy::load("demo").unwrap(),
            ticket,
            order: None,
            of_order: &[],
            of_customer: &vec![ticket.clone(); copies],
            refunds: &Vec::from_iter((1..=40).map(|n| n * 1000)),
        };
        finished.flags().into_iter().map(|flag| flag.kind).collect()
    }

    #[test]
    fn an_orderly_return_passes_and_each_lapse_is_named() {
        use TicketState::{Approved, GoodsReceived, Refunded};
        let orderly = [
            (Approved, "mei", 1),
            (GoodsReceived, "mei", 5),
            (Refunded, Step::SYSTEM, 12),
        ];
        assert!(kinds(&refunded(50_000, &orderly), 3).is_empty());
        assert_eq!(
            kinds(&refunded(500_000, &orderly), 4),
            ["large_refund", "frequent_refunds"]
        );
        let careless = [(Approved, Step::SYSTEM, 1), (Refunded, Step::SYSTEM, 9)];
        assert_eq!(
            kinds(&refunded(100, &careless), 1),
            ["unapproved", "goods_not_received", "slow"]
        );
    }
}
