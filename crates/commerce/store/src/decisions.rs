//! What staff do with tickets.

use jiff::Timestamp;
use shop::{
    Order, ShopResult,
    ticket::{Action, Decision, Obstacle, Ticket, TicketKind, TicketState},
};
use sqlx::{PgConnection, PgExecutor, types::Json};

use super::{
    At, PgShop, lock_order, move_stock,
    tickets::{of_order, read_ticket, save_terms},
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

/// For a step that is not the staff's.
pub(super) async fn take_step(
    db: &mut PgConnection,
    id: &str,
    action: Action,
    by: &str,
    why: &str,
    now: Timestamp,
) -> ShopResult<(Ticket, bool)> {
    let (mut ticket, _) = lock(db, id).await?;
    let changed = ticket.take(action, by, why, now)?;
    if changed {
        save_steps(db, &ticket, now).await?;
    }
    Ok((ticket, changed))
}

async fn save_steps(db: &mut PgConnection, ticket: &Ticket, now: Timestamp) -> ShopResult<()> {
    sqlx::query("update tickets set state = $2, steps = $3, changed_at = $4 where id = $1")
        .bind(&ticket.id)
        .bind(ticket.state)
        .bind(Json(&ticket.steps))
        .bind(At(now))
        .execute(db)
        .await?;
    Ok(())
}

/// Locks the ticket's order, and then the ticket.
pub(super) async fn lock(db: &mut PgConnection, id: &str) -> ShopResult<(Ticket, Option<Order>)> {
    let order = match read(&mut *db, id).await?.order_id() {
        Some(order_id) => Some(lock_order(db, order_id).await?),
        None => None,
    };
    let locking = sqlx::query("select * from tickets where id = $1 for no key update");
    Ok((read_ticket(&locking.bind(id).fetch_one(db).await?)?, order))
}

async fn read(db: impl PgExecutor<'_>, id: &str) -> ShopResult<Ticket> {
    if id.contains('\0') {
        return Err(Obstacle::NoSuchTicket.into());
    }
    let row = sqlx::query("select * from tickets where id = $1")
        .bind(id)
        .fetch_optional(db)
        .await?;
    read_ticket(&row.ok_or(Obstacle::NoSuchTicket)?)
}
