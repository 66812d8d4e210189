//! Reading one ticket's row, locking it, and saving its steps.

use jiff::Timestamp;
use shop::{
    Order, ShopResult,
    ticket::{Action, Obstacle, Ticket},
};
use sqlx::{PgConnection, PgExecutor, Row, postgres::PgRow, types::Json};

use super::{At, lock_order};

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

pub(super) async fn save_steps(
    db: &mut PgConnection,
    ticket: &Ticket,
    now: Timestamp,
) -> ShopResult<()> {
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

pub(super) async fn read(db: impl PgExecutor<'_>, id: &str) -> ShopResult<Ticket> {
    if id.contains('\0') {
        return Err(Obstacle::NoSuchTicket.into());
    }
    let row = sqlx::query("select * from tickets where id = $1")
        .bind(id)
        .fetch_optional(db)
        .await?;
    read_ticket(&row.ok_or(Obstacle::NoSuchTicket)?)
}

pub(super) fn read_ticket(row: &PgRow) -> ShopResult<Ticket> {
    Ok(Ticket {
        id: row.try_get("id")?,
        opened_at: row.try_get::<At, _>("opened_at")?.0,
        terms: row.try_get::<Json<_>, _>("terms")?.0,
        state: row.try_get("state")?,
        steps: row.try_get::<Json<_>, _>("steps")?.0,
    })
}
