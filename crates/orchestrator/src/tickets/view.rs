//! A ticket as staff see it.

use access::Staff;
use protocol::v1::{self, ticket};
use shop::{
    Money, Order, Orders,
    ticket::{Action, Terms, Ticket, Tickets},
};
use store::StoredPhoto;
use tools::{cards, wording::code};

use super::{STEPS, Step};
use crate::{Front, errors::api_error, staff_service::Answer};

pub async fn ticket(ticket: &Ticket, front: &Front, staff: &Staff) -> Answer<v1::Ticket> {
    let (order, tickets) = match ticket.order_id().filter(|_| ticket.is_waiting()) {
        Some(id) => tokio::try_join!(front.records.order(id), front.records.order_tickets(id))
            .map_err(api_error)?,
        None => (None, Vec::new()),
    };
    Ok(describe(ticket, order.as_ref(), &tickets, front, staff))
}

/// With its order and that order's tickets, while its amount may still change.
fn describe(
    ticket: &Ticket,
    order: Option<&Order>,
    tickets: &[Ticket],
    front: &Front,
    staff: &Staff,
) -> v1::Ticket {
    let language = front.runtime.context.settings.language;
    let terms = order.map_or_else(
        || ticket.terms.clone(),
        |order| ticket.terms_now(order, tickets),
    );
    let (request, refund) = (&terms.request, terms.refund.as_ref());
    let within_refund = |minor: i64| {
        let amount = Money::new(minor, refund?.amount.currency);
        amount.is_positive().then(|| cards::money(amount))
    };
    let instead = order
        .filter(|_| refund.is_none() && ticket.allows(Action::Approve))
        .and_then(|order| ticket.terms_if_refunded(order, tickets).ok()?.payout());
    let lines = terms.lines.iter().chain(&terms.removed);
    let lines = lines.map(|line| ticket::Line {
        item: Some(cards::item(&line.item, line.quantity, language)),
        replacement: line
            .replacement
            .as_ref()
            .map(|new| cards::item(&new.item, line.quantity, language)),
    });
    let steps = ticket.steps.iter().map(|step| ticket::Step {
        state: code(step.state),
        by: step.by.clone(),
        why: step.why.clone(),
        at: format!("{:.0}", step.at),
    });
    let freight = terms
        .grant
        .filter(|_| request.kind.needs_goods())
        .map(|grant| grant.freight);
    let rule = terms.grant.map(|grant| ticket::Rule {
        right: code(grant.right),
        days: grant.days.unwrap_or_default().into(),
        last_day: grant
            .last_day
            .map(|day| day.to_string())
            .unwrap_or_default(),
        refunds_delivery_fee: grant.refunds_delivery_fee,
    });
    let next_steps: Vec<_> = STEPS
        .into_iter()
        .filter(|Step(_, action, role)| ticket.allows(*action) && staff.role >= *role)
        .filter(|Step(_, action, _)| *action != Action::Reject || !ticket.is_debt(order))
        .map(|step| next_step(step, &terms, instead))
        .collect();
    v1::Ticket {
        rule,
        actions: next_steps.iter().map(|step| step.action.clone()).collect(),
        next_steps,
        opened_at: format!("{:.0}", ticket.opened_at),
        id: ticket.id.clone(),
        kind: code(request.kind),
        state: code(ticket.state),
        customer_id: request.customer_id.clone(),
        order_id: request.order_id.clone().unwrap_or_default(),
        tracking_number: request.tracking_number.clone().unwrap_or_default(),
        reason: code(request.reason),
        day: request.day.map(|day| day.to_string()).unwrap_or_default(),
        note: request.note.clone(),
        lines: lines.collect(),
        refund: refund.map(|refund| cards::money(refund.amount)),
        refund_instead: instead.map(cards::money),
        refund_tax: refund.and_then(|refund| within_refund(refund.tax)),
        refunded_elsewhere: refund.and_then(|refund| within_refund(refund.counted())),
        surcharge: terms.surcharge.map(cards::money),
        freight: code(freight),
        too_late: terms.too_late,
        steps: steps.collect(),
        ..v1::Ticket::default()
    }
}

/// `instead` is what an approval would pay in place of the remedy that was asked for.
fn next_step(
    Step(name, action, _): Step,
    terms: &Terms,
    instead: Option<Money>,
) -> ticket::NextStep {
    let refund = terms.refund.as_ref().map(|refund| refund.amount);
    let paid_by = if terms.request.kind.needs_goods() {
        Action::ReceiveGoods
    } else {
        Action::Approve
    };
    let approves = action == Action::Approve;
    let when = |applies: bool, amount: Option<Money>| amount.filter(|_| applies).map(cards::money);
    ticket::NextStep {
        action: name.into(),
        needs_why: action == Action::Reject,
        pays: when(action == paid_by, refund),
        pays_on_receipt: when(approves && action != paid_by, refund),
        refund_instead: when(approves, instead),
        collects: when(action == Action::Close, terms.surcharge),
    }
}

pub fn photo(
    StoredPhoto {
        id,
        blank,
        seen_in,
        advice,
    }: StoredPhoto,
) -> ticket::Photo {
    ticket::Photo {
        id,
        blank,
        seen_in: seen_in.unwrap_or_default(),
        advice: advice.unwrap_or_default(),
    }
}
