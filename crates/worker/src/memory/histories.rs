//! Lasting facts from what customers buy and send back.

use std::collections::BTreeSet;

use shop::{
    Item, OrderStatus, Shop,
    policy::Reason,
    ticket::{Ticket, TicketKind},
};
use sqlx::PgPool;
use store::profile::{Fact, Kind, facts};
use text::Language;

const CHANGES_A_ROUND: i64 = 200;

/// Brings the facts of customers whose orders or tickets have changed up to date.
pub async fn digest_histories(database: &PgPool, shop: &dyn Shop) -> anyhow::Result<()> {
    let changes = sqlx::query_as("select id, customer_id from history_change order by id limit $1");
    let changes: Vec<(i64, String)> = changes.bind(CHANGES_A_ROUND).fetch_all(database).await?;
    let (ids, customers): (Vec<i64>, BTreeSet<String>) = changes.into_iter().unzip();
    for customer_id in customers {
        let (mut standing, mut undone) = (Vec::new(), Vec::new());
        for order in shop.recent_orders(&customer_id).await? {
            let bought = order
                .sale
                .lines
                .iter()
                .map(|line| about(Kind::Purchase, &line.item, order.placed_at));
            if order.status() == OrderStatus::Cancelled {
                &mut undone
            } else {
                &mut standing
            }
            .extend(bought);
        }
        for ticket in shop.recent_tickets(&customer_id).await? {
            if ticket.state.is_void() {
                &mut undone
            } else {
                &mut standing
            }
            .extend(of_ticket(&ticket));
        }
        let undone = undone.into_iter().map(|fact| fact.topic);
        let undone: Vec<String> = undone
            .filter(|topic| standing.iter().all(|fact| fact.topic != *topic))
            .collect();
        facts::forget(database, &customer_id, &undone).await?;
        facts::learn(database, &customer_id, &standing).await?;
    }
    sqlx::query("delete from history_change where id = any($1)")
        .bind(ids)
        .execute(database)
        .await?;
    Ok(())
}

fn about(kind: Kind, item: &Item, at: jiff::Timestamp) -> Fact {
    let title = item.title.versions().collect::<Vec<_>>().join(" / ");
    Fact::new(
        kind,
        format!("{} {}", kind.code(), item.product_id),
        &item.product_id,
        &title,
        at,
    )
}

fn of_ticket(ticket: &Ticket) -> impl Iterator<Item = Fact> {
    let faulty = ticket
        .terms
        .request
        .reason
        .is_some_and(|reason| matches!(reason, Reason::Defect | Reason::NotAsDescribed));
    let unhappy = faulty || matches!(ticket.kind(), TicketKind::Complaint | TicketKind::Repair);
    let complaints = ticket
        .terms
        .lines
        .iter()
        .filter(move |_| unhappy)
        .map(|line| about(Kind::Complaint, &line.item, ticket.opened_at));
    let refund = ticket.terms.refund.as_ref().map(|refund| {
        let amount = refund.amount.format(Language::En);
        Fact::new(
            Kind::Refund,
            format!("refund {}", ticket.id),
            &ticket.id,
            &amount,
            ticket.opened_at,
        )
    });
    complaints.chain(refund)
}
