//! Reading, quoting and opening the caller's tickets. None of these moves money.

use protocol::bus::{Command, Outcome};
use service::{
    Outcomes, Task,
    tools::{Caller, Risk, Tool, ToolError},
};
use shop::{
    Order, PaymentMethod, Refusal,
    ticket::{MAX_NOTE_CHARS, Request, Terms, Ticket, TicketKind},
};

use crate::{Store, StoreResult, failure, slots};

/// The ticket's id among the message's marks, whatever it was marked as.
pub fn number(task: &Task) -> Option<String> {
    let marks = [
        slots::NUMBER,
        slots::ORDER,
        slots::WHICH_ORDER,
        slots::ITEMS,
    ];
    let mut marks = marks.into_iter().filter_map(|slot| task.slot(slot));
    let digits = marks.find_map(|words| text::pattern!(r"(?i)\bas-?(\d{6,})\b").captures(words))?;
    Some(format!("AS{}", &digits[1]))
}

/// Passes a question about a ticket to its flow, unless one of these orders has the same number.
pub fn redirect(task: &Task, orders: &[Order]) -> Option<Outcome> {
    let id = number(task)?;
    let is_an_orders =
        |order: &Order| order.id.eq_ignore_ascii_case(&id) || order.parcel(&id).is_some();
    let status = Command::start("refund.status").with(slots::NUMBER, &id);
    (!orders.iter().any(is_an_orders)).then(|| Outcome::done("").then(status))
}

/// A request of the caller's, with the shopper's words so far as its note.
pub fn request(task: &Task, kind: TicketKind, order_id: Option<&str>) -> Request {
    let words = task
        .earlier
        .iter()
        .chain([&task.text])
        .filter(|words| !words.is_empty());
    let note = words.map(String::as_str).collect::<Vec<_>>().join(" / ");
    Request {
        customer_id: task.customer_id.clone(),
        kind,
        order_id: order_id.map(String::from),
        note: note
            .chars()
            .map(|c| if c.is_control() { ' ' } else { c })
            .take(MAX_NOTE_CHARS)
            .collect(),
        ..Request::default()
    }
}

/// The customer whom the caller may ask for: themselves, or the owner of the order that a guest holds a pass to.
async fn asker(store: &Store, caller: &Caller<'_>, request: &Request) -> StoreResult<String> {
    let pass = store.pass(caller).await?;
    let pass = pass.filter(|pass| request.order_id.as_ref() == Some(&pass.order_id));
    let asker = pass.map_or_else(|| caller.customer_id.to_owned(), |pass| pass.customer_id);
    if [caller.customer_id, &asker].contains(&request.customer_id.as_str()) {
        return Ok(asker);
    }
    if caller.customer_id.starts_with(protocol::GUEST_PREFIX) {
        // The pass has run out since the terms were shown.
        return Err(ToolError::Refused(Refusal::NoSuchOrder));
    }
    Err(ToolError::Denied(
        "the request is another customer's".into(),
    ))
}

pub struct ListTickets;

impl Tool for ListTickets {
    type Backend = Store;
    type Input = ();
    type Output = Vec<Ticket>;

    const NAME: &'static str = "tickets.list";
    const ABOUT: &'static str = "The caller's recent tickets and refunds, newest first";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = &["intent", "after-sales"];

    async fn run(store: &Store, caller: &Caller<'_>, (): ()) -> StoreResult<Vec<Ticket>> {
        if let Some(pass) = store.pass(caller).await? {
            return store
                .shop
                .order_tickets(&pass.order_id)
                .await
                .map_err(failure);
        }
        store
            .shop
            .recent_tickets(caller.customer_id)
            .await
            .map_err(failure)
    }
}

pub struct ListRefundMethods;

impl Tool for ListRefundMethods {
    type Backend = Store;
    type Input = ();
    type Output = Vec<PaymentMethod>;

    const NAME: &'static str = "tickets.methods";
    const ABOUT: &'static str = "The caller's saved ways to be refunded, or to pay a difference";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = &["after-sales"];

    async fn run(store: &Store, caller: &Caller<'_>, (): ()) -> StoreResult<Vec<PaymentMethod>> {
        let customer = store.shop.customer(caller.customer_id).await;
        Ok(customer
            .map_err(failure)?
            .unwrap_or_default()
            .payment_methods)
    }
}

pub struct QuoteTicket;

impl Tool for QuoteTicket {
    type Backend = Store;
    type Input = Request;
    type Output = Terms;

    const NAME: &'static str = "tickets.quote";
    const ABOUT: &'static str = "Checks a request against the policy and gives its terms";
    const RISK: Risk = Risk::Read;
    const CALLERS: &'static [&'static str] = &["logistics", "after-sales"];

    async fn run(store: &Store, caller: &Caller<'_>, mut request: Request) -> StoreResult<Terms> {
        request.customer_id = asker(store, caller, &request).await?;
        store
            .shop
            .quote_ticket(&store.policy, &request, caller.now)
            .await
            .map_err(failure)
    }
}

pub struct OpenTicket;

impl Tool for OpenTicket {
    type Backend = Store;
    type Input = Terms;
    type Output = Ticket;

    const NAME: &'static str = "tickets.open";
    const ABOUT: &'static str =
        "Opens a return, exchange, repair, claim or complaint for staff to review";
    const RISK: Risk = Risk::Effect;
    const CALLERS: &'static [&'static str] = &["after-sales", "worker"];

    async fn run(store: &Store, caller: &Caller<'_>, mut terms: Terms) -> StoreResult<Ticket> {
        terms.request.customer_id = asker(store, caller, &terms.request).await?;
        if terms
            .refund
            .as_ref()
            .is_some_and(|due| store.policy.needs_a_person(due.amount.minor))
        {
            return Err(ToolError::Denied(
                "a refund this large needs a person".into(),
            ));
        }
        store
            .shop
            .open_ticket(caller.key, &store.policy, &terms, caller.now)
            .await
            .map_err(failure)
    }
}

pub struct OpenDeliveryTicket;

impl Tool for OpenDeliveryTicket {
    type Backend = Store;
    type Input = Terms;
    type Output = Ticket;

    const NAME: &'static str = "tickets.open_delivery";
    const ABOUT: &'static str =
        "Asks staff to hurry, reschedule or investigate a delivery, or to install an item";
    const RISK: Risk = Risk::Effect;
    const CALLERS: &'static [&'static str] = &["logistics", "worker"];

    async fn run(store: &Store, caller: &Caller<'_>, terms: Terms) -> StoreResult<Ticket> {
        let kind = terms.request.kind;
        if !kind.is_about_delivery() && kind != TicketKind::Installation {
            return Err(ToolError::Denied(
                "the request is not about a delivery or an installation".into(),
            ));
        }
        OpenTicket::run(store, caller, terms).await
    }
}
