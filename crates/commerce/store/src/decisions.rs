//! What staff do with tickets.

use jiff::Timestamp;
use shop::{
    ShopResult,
    ticket::{Action, Decision, Ticket, TicketKind, TicketState},
};
use sqlx::PgConnection;

use super::{
    At, PgShop, move_stock,
    ticket_rows::{lock, read, read_ticket, save_steps},
    tickets::{of_order, save_terms},
};

pub const MAX_TICKETS_LISTED: u32 = 200;

/// Which tickets to list, oldest first.
#[derive(Clone, Debug, Default)]
pub struct TicketFilter {
    /// Empty for every state.
    pub states: Vec<TicketState>,
    pub refunds_only: bool,
    pub customer_id: Option<String>,
    pub order_id: Option<String>,
    /// The last id of the page before.
    pub after: Option<String>,
    pub limit: u32,
}

impl PgShop {
    pub async fn ticket(&self, id: &str) -> ShopResult<Ticket> {
        read(&self.pool, id).await
    }

    pub async fn list_tickets(&self, filter: &TicketFilter) -> ShopResult<Vec<Ticket>> {
        let rows = sqlx::query(
            "select * from tickets
             where (cardinality($1) = 0 or state = any($1))
               and (not $2 or terms ->> 'refund' is not null)
               and ($3::text is null or customer_id = $3) and ($4::text is null or order_id = $4)
               and ($5::text is null
                    or (opened_at, id) > (select opened_at, id from tickets where id = $5))
             order by opened_at, id limit $6",
        )
        .bind(&filter.states)
        .bind(filter.refunds_only)
        .bind(&filter.customer_id)
        .bind(&filter.order_id)
        .bind(&filter.after)
        .bind(i64::from(filter.limit.min(MAX_TICKETS_LISTED)))
        .fetch_all(&self.pool)
        .await?;
        rows.iter().map(read_ticket).collect()
    }
}

/// Takes a step for a member of staff, in the caller's transaction. Returns the ticket afterwards,
/// and whether it changed.
pub async fn decide(
    db: &mut PgConnection,
    id: &str,
    decision: Decision<'_>,
    now: Timestamp,
) -> ShopResult<(Ticket, bool)> {
    let (mut ticket, order) = lock(db, id).await?;
    let tickets = match &order {
        Some(order) => of_order(&mut *db, &order.id).await?,
        None => Vec::new(),
    };
    if !ticket.decide(decision, order.as_ref(), &tickets, now)? {
        return Ok((ticket, false));
    }
    save_terms(db, &ticket).await?;
    save_steps(db, &ticket, now).await?;
    if ticket.is_payable() {
        let payout = sqlx::query("insert into payouts (ticket_id, due_at) values ($1, $2)");
        payout.bind(id).bind(At(now)).execute(&mut *db).await?;
    }
    if decision.action == Action::Close && ticket.kind() == TicketKind::Exchange {
        let sent = ticket.terms.lines.iter().filter_map(|line| {
            Some((
                line.replacement.as_ref()?.item.variant_id.as_str(),
                -i64::from(line.quantity),
            ))
        });
        move_stock(db, &sent.collect::<Vec<_>>()).await?;
    }
    Ok((ticket, true))
}
