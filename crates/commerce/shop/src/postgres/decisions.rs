//! What staff do with tickets.

use jiff::Timestamp;
use sqlx::{PgConnection, PgExecutor, types::Json};

use super::{
    At, PgShop, lock_order, move_stock,
    tickets::{of_order, read_ticket},
};
use crate::{
    Order, OrderStatus, ShopError, ShopResult,
    ticket::{Action, Ledger, MAX_NOTE_CHARS, Obstacle, Ticket, TicketKind, TicketState},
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

#[derive(Clone, Copy, Debug)]
pub struct Decision<'a> {
    pub action: Action,
    pub by: &'a str,
    pub why: &'a str,
    /// With an approval: refunds the items in place of finding, resending or repairing them.
    pub refund_instead: bool,
    /// With the closing of a dearer exchange: the surcharge that staff have collected.
    pub collected_minor_units: i64,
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

    /// Takes a step for a member of staff. Repeating it changes nothing.
    pub async fn decide(
        &self,
        id: &str,
        decision: Decision<'_>,
        now: Timestamp,
    ) -> ShopResult<Ticket> {
        let Decision {
            action,
            by,
            why,
            refund_instead,
            collected_minor_units,
        } = decision;
        if why.chars().count() > MAX_NOTE_CHARS || why.contains('\0') {
            let cause = format!("a reason is text of at most {MAX_NOTE_CHARS} characters");
            return Err(ShopError::invalid(cause));
        }
        if action == Action::Reject && why.trim().is_empty() {
            return Err(ShopError::invalid(
                "a rejection needs a reason, which the shopper is told",
            ));
        }
        let mut db = self.pool.begin().await?;
        if refund_instead && action == Action::Approve {
            turn_into_refund(&mut db, id).await?;
        }
        let (ticket, changed) = take_step(&mut db, id, action, by, why, now).await?;
        if changed && ticket.is_payable() {
            let payout = sqlx::query("insert into payouts (ticket_id, due_at) values ($1, $2)");
            payout.bind(id).bind(At(now)).execute(&mut *db).await?;
        }
        if changed && action == Action::Close && ticket.kind() == TicketKind::Exchange {
            ticket.check_collected(collected_minor_units)?;
            let sent = ticket.terms.lines.iter().filter_map(|line| {
                Some((
                    line.replacement.as_ref()?.item.variant_id.as_str(),
                    -i64::from(line.quantity),
                ))
            });
            move_stock(&mut db, &sent.collect::<Vec<_>>()).await?;
        }
        db.commit()
            .await
            .map_err(|error| ShopError::OutcomeUnknown(error.to_string()))?;
        Ok(ticket)
    }
}

async fn turn_into_refund(db: &mut PgConnection, id: &str) -> ShopResult<()> {
    let (mut ticket, order) = lock(db, id).await?;
    if ticket.terms.refund.is_some() {
        return Ok(());
    }
    if !ticket.allows(Action::Approve) {
        return Err(Obstacle::WrongStep {
            state: ticket.state,
        }
        .into());
    }
    let order = order.ok_or_else(|| ShopError::invalid("the ticket has no order to refund"))?;
    let mut others = of_order(&mut *db, &order.id).await?;
    others.retain(|other| other.id != id);
    Ledger {
        order: &order,
        tickets: &others,
    }
    .refund_instead(&mut ticket.terms)?;
    let update = sqlx::query("update tickets set terms = $2 where id = $1");
    update
        .bind(id)
        .bind(Json(&ticket.terms))
        .execute(db)
        .await?;
    Ok(())
}

/// The ticket afterwards, and whether it changed.
pub(super) async fn take_step(
    db: &mut PgConnection,
    id: &str,
    action: Action,
    by: &str,
    why: &str,
    now: Timestamp,
) -> ShopResult<(Ticket, bool)> {
    let (mut ticket, order) = lock(db, id).await?;
    let changed = ticket.take(action, by, why, now)?;
    // The cancellation refunded only what this ticket had left, so the two stand together.
    if changed
        && ticket.state.is_void()
        && ticket.kind() == TicketKind::PriceProtection
        && order.is_some_and(|order| order.status() == OrderStatus::Cancelled)
    {
        return Err(ShopError::invalid(
            "the order was cancelled, so this refund is owed",
        ));
    }
    if changed {
        sqlx::query("update tickets set state = $2, steps = $3, changed_at = $4 where id = $1")
            .bind(id)
            .bind(ticket.state)
            .bind(Json(&ticket.steps))
            .bind(At(now))
            .execute(db)
            .await?;
    }
    Ok((ticket, changed))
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
