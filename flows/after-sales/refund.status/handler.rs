//! Where a request stands, and withdrawing it.

use protocol::bus::{Command, Outcome};
use resolver::orders::{Found, Pick, Unclear};
use service::Outcomes;
use shop::{
    Line, Order,
    ticket::{Action, Ticket, TicketState},
};
use text::context;
use tools::{
    cards, memory,
    refund_status::{WithdrawTicket, Withdrawal},
    slots, tickets,
    which::{self, MAX_OFFERS},
};

use crate::{Answer, errand::Errand};

/// The slot that holds a chosen ticket's id.
const TICKET: &str = "ticket";
const MAX_DESCRIBED: usize = 4;

fn concerns(ticket: &Ticket, order: &Order, line: &Line) -> bool {
    ticket.order_id() == Some(&order.id)
        && (ticket.terms.lines.is_empty() || ticket.line(line.number).is_some())
}

fn is_its_parcel(order: &Order, number: &str) -> bool {
    !number.is_empty() && order.parcel(&number.to_uppercase()).is_some()
}

pub async fn act(errand: &Errand<'_>) -> Answer {
    match errand.task.action.as_str() {
        "apply" => errand.withdraw_ticket().await,
        _ => errand.follow_up().await,
    }
}

impl Errand<'_> {
    async fn follow_up(&self) -> Answer {
        let has_sent = self.task.slot(slots::DETAIL) == Some("sent");
        let typed = tickets::number(self.task);
        let tapped = self.task.slot(TICKET).filter(|_| !which::points(self.task));
        let id = typed.as_deref().or(tapped);
        let mut meant: Vec<&Ticket> = self
            .tickets
            .iter()
            .filter(|it| Some(&*it.id) == id)
            .collect();
        if meant.is_empty() {
            let has_ticket =
                |order: &Order, line: &Line| self.tickets.iter().any(|t| concerns(t, order, line));
            let purchases = self.purchases().loosely();
            let mut reference = which::reference(self.task, &purchases);
            // The number of the parcel that they sent back is none of ours.
            if has_sent && typed.is_none() && purchases.named(&reference).is_err() {
                reference.number.clear();
            }
            let found = match purchases.line(&reference, has_ticket) {
                Pick::One(found) => vec![found],
                Pick::Unfit(found) if is_its_parcel(found.order, &reference.number) => {
                    let track = which::about(Command::start("shipment.track"), &found);
                    return Ok(Outcome::done("").then(track));
                }
                Pick::Unfit(found) => return self.nothing_asked_for(&found),
                Pick::Unclear(Unclear {
                    missing: None,
                    found,
                    ..
                }) => found,
                Pick::Unclear(_) if typed.is_some() => {
                    let text = self.say("no_such_ticket", context! { ticket => typed })?;
                    let outcome = Outcome::done(text).offer(vec![self.offer_a_person()?]);
                    return Ok(Outcome {
                        unhelpful: true,
                        ..outcome
                    });
                }
                Pick::Unclear(unclear) => return self.ask_which("never_bought", Some(&unclear)),
                Pick::None => Vec::new(),
            };
            let is_meant = |ticket: &&Ticket| {
                found.is_empty()
                    || found
                        .iter()
                        .any(|found| concerns(ticket, found.order, found.line))
            };
            meant = self.tickets.iter().filter(is_meant).collect();
        }
        meant.sort_by_key(|ticket| !ticket.state.is_open());
        match self.task.slot(slots::DETAIL) {
            _ if meant.is_empty() => {
                if let Some(text) = self.refunded_elsewhere(&self.orders)? {
                    return Ok(Outcome::done(text).offer(vec![self.offer_a_person()?]));
                }
                let text = self.say(
                    "no_tickets",
                    context! { refund_days => self.policy.refund_days },
                )?;
                let offers = vec![
                    self.offer("return", Command::start("return.request"))?,
                    self.offer_a_person()?,
                ];
                Ok(Outcome::done(text).offer(offers))
            }
            Some("withdraw") => self.withdraw(&meant).await,
            Some("sent") => {
                if meant.iter().any(|ticket| ticket.kind().needs_goods()) {
                    meant.retain(|ticket| ticket.kind().needs_goods());
                }
                let outcome = self.describe(Some(self.phrase("sent_back")?), &meant)?;
                Ok(outcome
                    .keep(slots::DETAIL, "")
                    .offer(vec![self.offer_a_person()?]))
            }
            _ if meant[0].kind().needs_goods() && meant[0].state == TicketState::AwaitingGoods => {
                // The address and the packing are the merchant's to describe, and the consult agent's to find.
                let label = self.phrase("offer.how_to_send")?;
                let how = Command::start("policy.ask")
                    .with_text(&label)
                    .offered_as(label);
                Ok(self.describe(None, &meant)?.offer(vec![how]))
            }
            _ => self.describe(None, &meant),
        }
    }

    /// The refunds of these orders that the shop made in its own system, which have no ticket.
    fn refunded_elsewhere<'o>(
        &self,
        orders: impl IntoIterator<Item = &'o Order>,
    ) -> Answer<Option<String>> {
        let refunds = orders
            .into_iter()
            .map(|order| (order.id.as_str(), order.sale.refunded_elsewhere()));
        let refunds = refunds
            .filter(|(_, amount)| amount.is_positive())
            .take(MAX_DESCRIBED);
        let lines = refunds.map(|(order, amount)| {
            self.say(
                "refunded_elsewhere",
                context! { order, amount => self.price(amount) },
            )
        });
        let lines = lines.collect::<Answer<Vec<_>>>()?;
        Ok((!lines.is_empty()).then(|| lines.join("\n")))
    }

    fn nothing_asked_for(&self, found: &Found<'_>) -> Answer {
        if let Some(text) = self.refunded_elsewhere([found.order])? {
            let outcome = Outcome::done(text).offer(vec![self.offer_a_person()?]);
            return Ok(self.about(found, outcome));
        }
        let text = self.say(
            "no_ticket_for",
            context! { goods => self.name(found), order => found.order.id.as_str() },
        )?;
        let offers = vec![self.offer(
            "return",
            self.remedy("return.request", &[(*found).into()], None),
        )?];
        Ok(self.about(found, Outcome::done(text).offer(offers)))
    }

    async fn withdraw(&self, meant: &[&Ticket]) -> Answer {
        let possible: Vec<_> = meant
            .iter()
            .copied()
            .filter(|ticket| ticket.allows(Action::Withdraw))
            .collect();
        let say = |key, ticket: &Ticket| {
            self.say(
                key,
                context! { ticket => ticket.id.as_str(), ..self.values(&ticket.terms)? },
            )
        };
        match possible[..] {
            [] => self.describe(Some(self.phrase("withdraw.impossible")?), meant),
            [ticket] => {
                let withdrawal = Withdrawal {
                    ticket_id: ticket.id.clone(),
                };
                let proposal = self
                    .agent
                    .gate
                    .propose::<WithdrawTicket>(self.task, withdrawal)
                    .await?;
                Ok(self.showing(
                    &possible,
                    Outcome::propose(say("withdraw.propose", ticket)?, proposal),
                ))
            }
            _ => {
                let offers = possible.iter().take(MAX_OFFERS).map(|ticket| {
                    Ok(Command::fill(TICKET, &ticket.id)
                        .offered_as(say("withdraw.choice", ticket)?))
                });
                Ok(Outcome::ask(
                    self.phrase("withdraw.which")?,
                    TICKET,
                    offers.collect::<Answer<_>>()?,
                ))
            }
        }
    }

    async fn withdraw_ticket(&self) -> Answer {
        let applied = self.agent.gate.apply::<WithdrawTicket>(self.task).await;
        self.report_effect(applied, |_| "withdraw.done".into())
    }

    fn describe(&self, lead: Option<String>, tickets: &[&Ticket]) -> Answer {
        let tickets = &tickets[..tickets.len().min(MAX_DESCRIBED)];
        let lines = lead
            .map(Ok)
            .into_iter()
            .chain(tickets.iter().map(|ticket| self.progress(ticket)));
        Ok(self.showing(
            tickets,
            Outcome::done(lines.collect::<Answer<Vec<_>>>()?.join("\n")),
        ))
    }

    fn showing(&self, tickets: &[&Ticket], outcome: Outcome) -> Outcome {
        let is_shown = |order: &&Order| {
            tickets
                .iter()
                .any(|ticket| ticket.order_id() == Some(&order.id))
        };
        let orders: Vec<&Order> = self.orders.iter().filter(is_shown).collect();
        let cards = orders
            .iter()
            .map(|order| cards::order(order, self.task.language()));
        let outcome = outcome.show(|reply| reply.orders.extend(cards));
        match orders[..] {
            [only] => outcome.remember(memory::LAST_ORDER, &only.id),
            _ => outcome,
        }
    }
}
