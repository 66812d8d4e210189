//! One call, with the shopper's orders and tickets.

use jiff::civil::Date;
use protocol::bus::{Command, Offer, Outcome};
use resolver::orders::{Found, Purchases, Unclear};
use service::{Outcomes, Task};
use shop::{
    Line, Money, Order, OrderStatus,
    policy::{Grant, Policy, Purchase, Reason, Right},
    ticket::{Ledger, MAX_PHOTOS, Request, RequestedLine, Ticket, TicketKind},
};
use text::{Value, context};
use tools::{
    cards, memory,
    orders::{ListOrders, Listing},
    selection::Chosen,
    slots,
    tickets::{self, ListTickets},
    which, wording,
};

use crate::{AfterSales, Answer};

const MAX_AVOIDED: usize = 10;

/// A fault that the shopper has reported: the order, the line, the reason and their words.
type Fault = (String, u32, Reason, String);

pub struct Errand<'a> {
    pub agent: &'a AfterSales,
    pub policy: &'a Policy,
    pub task: &'a Task,
    pub orders: Vec<Order>,
    pub tickets: Vec<Ticket>,
}

impl<'a> Errand<'a> {
    pub async fn begin(agent: &'a AfterSales, task: &'a Task) -> Answer<Self> {
        let (orders, mut tickets) = tokio::try_join!(
            agent.gate.call::<ListOrders>(task, Listing::for_task(task)),
            agent.gate.call::<ListTickets>(task, ()),
        )?;
        for order in &orders {
            Ledger::refresh(order, &mut tickets);
        }
        Ok(Self {
            agent,
            policy: &agent.policy,
            task,
            orders,
            tickets,
        })
    }

    pub fn say(&self, key: &str, values: Value) -> Answer<String> {
        self.task.say(&self.agent.texts, key, values)
    }

    pub fn phrase(&self, key: &str) -> Answer<String> {
        self.say(key, context! {})
    }

    pub fn offer(&self, label: &str, command: Command) -> Answer<Offer> {
        Ok(command.offered_as(self.phrase(&format!("offer.{label}"))?))
    }

    pub fn offer_a_person(&self) -> Answer<Offer> {
        self.offer("person", Command::person())
    }

    pub fn day(&self, date: Date) -> String {
        wording::day(
            date,
            self.policy.date(self.task.now()),
            self.task.language(),
        )
    }

    pub fn price(&self, amount: Money) -> String {
        amount.format(self.task.language())
    }

    pub fn name(&self, found: &Found<'_>) -> String {
        found.line.item.name(self.task.language())
    }

    pub fn goods(&self, chosen: &[Chosen<'_>]) -> String {
        let items = chosen.iter().map(|chosen| (&chosen.found.line.item, 1));
        wording::items(items, self.task.language())
    }

    /// Everything that the shopper has said in this flow.
    pub fn words(&self) -> String {
        [
            &self.task.earlier[..],
            std::slice::from_ref(&self.task.text),
        ]
        .concat()
        .join("\n")
    }

    pub fn purchases(&self) -> Purchases<'_> {
        which::purchases(self.task, self.policy, &self.orders)
    }

    pub fn ledger<'s>(&'s self, order: &'s Order) -> Ledger<'s> {
        Ledger::new(order, &self.tickets)
    }

    pub fn right(&self, right: Right, found: &Found<'_>) -> Option<Grant> {
        self.policy
            .check(
                right,
                &Purchase::of(found.order, found.line),
                self.task.now(),
            )
            .ok()
    }

    /// Whether the line has arrived, is not in another ticket, and still has one of the rights.
    pub fn is_claimable(&self, order: &Order, line: &Line, rights: &[Right]) -> bool {
        order.line_status(line) == OrderStatus::Delivered
            && self.ledger(order).free(line) > 0
            && rights
                .iter()
                .any(|right| self.right(*right, &Found { order, line }).is_some())
    }

    /// Whether second thoughts about a named thing may be about this order: it was just talked
    /// about and has not arrived. A fault or a bad fit can only be in one that has.
    pub fn is_regretted(&self, order: &Order) -> bool {
        self.task.recall(memory::LAST_ORDER) == Some(&order.id)
            && !matches!(
                order.status(),
                OrderStatus::Delivered | OrderStatus::Cancelled
            )
            && self.task.slot(slots::ITEMS).is_some()
            && self.task.slot(slots::WHICH_ORDER).is_none()
            && matches!(self.stated_reason(), None | Some(Reason::ChangedMind))
    }

    /// Those that the errand fits. If it fits none, any will do, so that the shopper hears why not.
    pub fn or_any(&self, fits: impl Fn(&Order, &Line) -> bool) -> impl Fn(&Order, &Line) -> bool {
        let mut lines = self.orders.iter().flat_map(Found::all_of);
        let fits_any = lines.any(|found| fits(found.order, found.line));
        move |order, line| match fits_any {
            true => fits(order, line),
            false => order.status() != OrderStatus::Cancelled,
        }
    }

    /// Asks which line, or says that there is none.
    pub fn ask_which(&self, question: &str, unclear: Option<&Unclear<'_>>) -> Answer {
        let Some(unclear) = unclear else {
            return Ok(Outcome::done(self.phrase("no_orders")?));
        };
        let key = unclear
            .missing
            .as_ref()
            .map_or(question, |_| "never_bought");
        let values =
            context! { thing => unclear.missing.as_deref(), any => !unclear.found.is_empty() };
        Ok(which::ask(self.say(key, values)?, unclear, self.task))
    }

    /// Shows the order, and makes it what the conversation is about.
    pub fn about(&self, found: &Found<'_>, outcome: Outcome) -> Outcome {
        which::keep(outcome, found)
            .remember(memory::LAST_ORDER, &found.order.id)
            .remember(memory::FOCUS, &found.line.item.product_id)
            .show(|reply| reply.orders = vec![cards::order(found.order, self.task.language())])
    }

    /// As [`Self::about`], for a product that they are unhappy with and should not be offered.
    /// A stated reason is remembered, which saves asking again if they turn to another remedy.
    pub fn about_unwanted(
        &self,
        found: &Found<'_>,
        reason: Option<Reason>,
        mut outcome: Outcome,
    ) -> Outcome {
        if let Some(reason) = reason {
            let words = self.request(TicketKind::Complaint, Some(found)).note;
            let fault: Fault = (found.order.id.clone(), found.line.number, reason, words);
            outcome = outcome.remember(memory::FAULT, serde_json::json!(fault).to_string());
        }
        let mut avoid: Vec<String> = self.task.recall_json(memory::AVOID);
        avoid.retain(|id| *id != found.line.item.product_id);
        avoid.insert(0, found.line.item.product_id.clone());
        avoid.truncate(MAX_AVOIDED);
        self.about(found, outcome)
            .remember(memory::AVOID, serde_json::json!(avoid).to_string())
    }

    pub fn stated_reason(&self) -> Option<Reason> {
        match self.task.slot(slots::REASON)? {
            "mistake" => Some(Reason::ChangedMind),
            code => serde_json::from_value(code.into()).ok(),
        }
    }

    pub fn request(&self, kind: TicketKind, found: Option<&Found<'_>>) -> Request {
        let mut request = tickets::request(self.task, kind, found.map(|found| &*found.order.id));
        (request.reason, request.photo_ids) = (self.stated_reason(), self.photos());
        let Some(Found { order, line }) = found else {
            return request;
        };
        if let Some((id, number, reason, words)) =
            self.task.recall_json::<Option<Fault>>(memory::FAULT)
            && (&id, number) == (&order.id, line.number)
            && request.reason.is_none_or(|stated| stated == reason)
        {
            request.reason = Some(reason);
            if words.len() > request.note.len() {
                request.note = words;
            }
        }
        request.items = vec![RequestedLine {
            line: line.number,
            ..RequestedLine::default()
        }];
        request
    }

    /// The photos sent since the last ticket was opened.
    fn photos(&self) -> Vec<String> {
        let mut ids: Vec<String> = self.task.recall_json(memory::PHOTOS);
        ids.extend(
            self.task
                .attachments
                .iter()
                .filter(|id| !id.contains('\0'))
                .cloned(),
        );
        ids.truncate(MAX_PHOTOS);
        ids
    }

    pub fn remember_photos(&self, outcome: Outcome) -> Outcome {
        if self.task.attachments.is_empty() {
            return outcome;
        }
        outcome.remember(memory::PHOTOS, serde_json::json!(self.photos()).to_string())
    }
}
