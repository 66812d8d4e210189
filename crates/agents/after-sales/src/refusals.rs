//! Saying no: the rule, and what is still possible.

use std::slice::from_ref;

use protocol::bus::{Command, Outcome};
use resolver::orders::Found;
use service::{AgentError, Outcomes};
use shop::{
    Order, OrderStatus, Refusal,
    policy::{Denial, Right},
    ticket::{Obstacle, Request, Ticket, TicketKind},
};
use text::context;
use tools::{selection::Chosen, slots, which, wording};

use crate::{Answer, errand::Errand, remedies::REPAIR};

impl Errand<'_> {
    pub fn explain(&self, chosen: &Chosen<'_>, request: &Request, refusal: Refusal) -> Answer {
        let found = &chosen.found;
        let goods = self.name(found);
        let text = match refusal {
            Refusal::WrongStatus { status } => {
                return self.explain_status(from_ref(chosen), request.kind, status);
            }
            Refusal::Ticket(Obstacle::Denied { denial }) => {
                return self.explain_rule(chosen, request, denial);
            }
            Refusal::Ticket(Obstacle::AlreadyAsked { ticket_id }) => {
                return self.already_asked(&ticket_id);
            }
            Refusal::Ticket(Obstacle::TooMany { available }) => {
                let text = self.say("refused.too_many", context! { goods, available })?;
                return self.offer_counts(text, available);
            }
            Refusal::Ticket(Obstacle::AlreadyRefunded { .. }) => {
                return self.already_refunded(found);
            }
            Refusal::OutOfStock { .. } => self.say("variant.no_other", context! { goods })?,
            Refusal::Ticket(Obstacle::PriceNotLower { paid, price }) => {
                let with_tax = found.line.price() != found.line.paid;
                let values = context! { goods, with_tax, paid => self.price(paid), price => self.price(price) };
                self.say("refused.price_not_lower", values)?
            }
            Refusal::Unsupported => {
                let text = self.say("refused.unsupported", context! { goods })?;
                return Ok(Outcome::done(text).then(Command::hand_off("unsupported")));
            }
            Refusal::NoSuchProduct => self.say("refused.no_longer_sold", context! { goods })?,
            other => return Err(AgentError::failed(other)),
        };
        Ok(Outcome::done(text).offer(vec![self.offer_a_person()?]))
    }

    pub fn already_asked(&self, ticket_id: &str) -> Answer {
        let mut lines = vec![self.say("already_asked", context! { ticket => ticket_id })?];
        for ticket in self.tickets.iter().filter(|ticket| ticket.id == ticket_id) {
            lines.push(self.progress(ticket)?);
        }
        Ok(Outcome::done(lines.join("\n")))
    }

    /// The open search for a parcel of this order, or of any.
    pub fn investigation(&self, order: Option<&Order>) -> Option<&Ticket> {
        self.tickets.iter().find(|ticket| {
            let is_meant = order.is_none_or(|order| ticket.order_id() == Some(&order.id));
            is_meant && ticket.kind().is_investigation() && ticket.state.is_open()
        })
    }

    pub fn report_investigation(&self, ticket: &Ticket) -> Answer {
        let text = format!(
            "{}\n{}",
            self.phrase("investigating")?,
            self.progress(ticket)?
        );
        Ok(Outcome::done(text).offer(vec![self.offer_a_person()?]))
    }

    /// The shop's own system has paid the money back.
    pub fn already_refunded(&self, found: &Found<'_>) -> Answer {
        let values = context! {
            goods => self.name(found),
            order => found.order.id.as_str(),
            amount => self.price(found.order.sale.refunded_elsewhere()),
        };
        let text = self.say("refused.already_refunded", values)?;
        Ok(Outcome::done(text).offer(vec![self.offer_a_person()?]))
    }

    /// For goods that have not arrived.
    pub fn explain_status(
        &self,
        chosen: &[Chosen<'_>],
        kind: TicketKind,
        status: OrderStatus,
    ) -> Answer {
        let found = &chosen[0].found;
        let start = |flow| which::about(Command::start(flow), found);
        let say = |key| {
            self.say(
                key,
                context! { goods => self.goods(chosen), order => found.order.id.as_str() },
            )
        };
        let sale = &found.order.sale;
        let is_refunded = sale.total.is_positive() && sale.refunded_elsewhere() == sale.total;
        if let Some(ticket) = self.investigation(Some(found.order)) {
            return self.report_investigation(ticket);
        }
        Ok(match (status, kind) {
            _ if is_refunded => self.already_refunded(found)?,
            (OrderStatus::Cancelled, _) => Outcome::done(say("not_here.cancelled")?)
                .offer(vec![self.offer("refund_status", start("refund.status"))?]),
            (_, TicketKind::Return) if found.order.is_open() => {
                let cancel = Chosen::pass_on(Command::start("order.cancel"), chosen).with(
                    slots::REASON,
                    self.task.slot(slots::REASON).unwrap_or_default(),
                );
                Outcome::done(say("not_here.cancel_instead")?).then(cancel)
            }
            (_, TicketKind::Exchange) if found.order.is_open() => {
                let change = Chosen::pass_on(Command::start("order.change"), chosen)
                    .with(slots::DETAIL, "items")
                    .with(
                        slots::PAYMENT,
                        self.task.slot(slots::PAYMENT).unwrap_or_default(),
                    );
                Outcome::done(say("not_here.change_instead")?).then(change)
            }
            (OrderStatus::Unpaid, _) => Outcome::done(say("not_here.unpaid")?),
            _ => {
                let key = if status == OrderStatus::Paid {
                    "not_here.unshipped"
                } else {
                    "not_here.in_transit"
                };
                let offers = vec![
                    self.offer("track", start("shipment.track"))?,
                    self.offer_a_person()?,
                ];
                Outcome::done(say(key)?).offer(offers)
            }
        })
    }

    fn explain_rule(&self, chosen: &Chosen<'_>, request: &Request, denial: Denial) -> Answer {
        let found = &chosen.found;
        let (key, right, values) = match denial {
            Denial::NotOffered { right } => ("rule.not_offered", right, context! {}),
            Denial::Excluded { right, tag } => ("rule.excluded", right, context! { tag }),
            Denial::Expired {
                right,
                days,
                last_day,
            } => (
                "rule.expired",
                right,
                context! { days, last_day => self.day(last_day) },
            ),
        };
        let name = self.phrase(&format!("right.{}", wording::code(right)))?;
        // The merchant's own wording of the rule is the consult agent's to find and cite.
        let rule_in_full = Command::start("policy.ask").with_text(&name);
        let last_resorts = [self.offer_a_person()?, self.offer("rule", rule_in_full)?];
        let rule = self.say(
            key,
            context! { goods => self.name(found), right => name, ..values },
        )?;

        let for_a_fault = if request.kind == TicketKind::Exchange {
            Right::DefectExchange
        } else {
            Right::Defect
        };
        let others: &[Right] = match right {
            Right::NoReason => &[for_a_fault, Right::Warranty],
            Right::Defect if request.kind == TicketKind::Return => {
                &[Right::DefectExchange, Right::Warranty]
            }
            Right::DefectExchange => &[Right::Warranty],
            Right::PriceProtection => &[Right::NoReason],
            Right::Defect | Right::Warranty => &[],
        };
        let Some(grant) = others.iter().find_map(|right| self.right(*right, found)) else {
            return Ok(Outcome::done(rule).offer(last_resorts.into()));
        };
        let values =
            context! { days => grant.days, last_day => grant.last_day.map(|day| self.day(day)) };
        let text = format!(
            "{rule}\n{}",
            self.say(&format!("still.{}", wording::code(grant.right)), values)?
        );

        if right == Right::NoReason && grant.right == for_a_fault && request.reason.is_none() {
            let offers = vec![
                self.offer("faulty", Command::fill(slots::REASON, "defect"))?,
                self.offer("not_faulty", Command::fill(slots::REASON, "changed_mind"))?,
            ];
            let mut question = self.phrase("is_it_faulty")?;
            if self.task.asked != slots::REASON {
                question = format!("{text}\n{question}");
            }
            return Ok(Outcome::ask(question, slots::REASON, offers));
        }
        let start = |flow| self.remedy(flow, from_ref(chosen), request.reason);
        let mut offers = match (right, grant.right) {
            (Right::NoReason, _) if request.reason.is_some() => Vec::new(),
            (_, Right::Warranty) => vec![self.offer(
                "repair",
                start("problem.report").with(slots::DETAIL, REPAIR),
            )?],
            (_, Right::NoReason) => vec![self.offer("return", start("return.request"))?],
            _ => vec![self.offer("replace", start("exchange.request"))?],
        };
        offers.extend(last_resorts);
        Ok(Outcome::done(text).offer(offers))
    }
}
