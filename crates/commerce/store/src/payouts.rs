//! The outbox of approved refunds.

use jiff::{SignedDuration, Timestamp};
use shop::{
    ShopResult,
    ticket::{Action, Step, Ticket, TicketState},
};
use sqlx::types::Json;

use super::{
    At, PgShop, move_balance,
    ticket_rows::{read_ticket, take_step},
};

/// A refunded ticket stays open this long, in case the money does not arrive.
const CLOSE_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);

impl PgShop {
    /// Takes refunds that are due to be paid. Each comes due again, after 30 seconds that double
    /// up to an hour, until it is recorded as paid.
    pub async fn claim_payouts(&self, limit: u32, now: Timestamp) -> ShopResult<Vec<Ticket>> {
        let rows = sqlx::query(
            "with due as materialized (
                 select ticket_id from payouts where paid_at is null and due_at <= $1
                 order by due_at limit $2 for update skip locked
             )
             update payouts set attempts = attempts + 1,
                 due_at = $1 + make_interval(secs => least(30 << least(attempts, 7), 3600))
             from due join tickets on tickets.id = due.ticket_id
             where payouts.ticket_id = due.ticket_id returning tickets.*",
        )
        .bind(At(now))
        .bind(i64::from(limit))
        .fetch_all(&self.pool)
        .await?;
        rows.iter().map(read_ticket).collect()
    }

    /// Marks the refund paid and credits its gift cards, once.
    pub async fn record_payout(&self, id: &str, how: &str, now: Timestamp) -> ShopResult<()> {
        let mut db = self.pool.begin().await?;
        let (ticket, changed) =
            take_step(&mut db, id, Action::RecordRefund, Step::SYSTEM, how, now).await?;
        if !changed {
            return Ok(());
        }
        for part in ticket.terms.refund.iter().flat_map(|refund| &refund.parts) {
            if let Some(card) = part.gift_card() {
                move_balance(
                    &mut db,
                    &ticket.terms.request.customer_id,
                    card,
                    part.amount,
                )
                .await?;
            }
        }
        let paid =
            sqlx::query("update payouts set paid_at = $2, last_error = null where ticket_id = $1");
        paid.bind(id).bind(At(now)).execute(&mut *db).await?;
        Ok(db.commit().await?)
    }

    /// Rejects an approved cancellation that the shop can no longer carry out. Nothing was paid.
    pub async fn revoke_payout(&self, id: &str, why: &str, now: Timestamp) -> ShopResult<()> {
        let step = Step {
            state: TicketState::Rejected,
            by: Step::SYSTEM.into(),
            why: why.into(),
            at: now,
        };
        sqlx::query(
            "with revoked as (
                 delete from payouts where ticket_id = $1 and paid_at is null returning ticket_id)
             update tickets set state = $2, steps = steps || $3, changed_at = $4
             from revoked where id = ticket_id",
        )
        .bind(id)
        .bind(step.state)
        .bind(Json([&step]))
        .bind(At(now))
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    pub async fn record_payout_failure(&self, id: &str, error: &str) -> ShopResult<()> {
        let failed =
            sqlx::query("update payouts set last_error = left($2, 500) where ticket_id = $1");
        failed.bind(id).bind(error).execute(&self.pool).await?;
        Ok(())
    }

    /// Why an approved refund has not been paid yet, once an attempt has failed.
    pub async fn payout_failure(&self, id: &str) -> ShopResult<Option<String>> {
        let query = sqlx::query_scalar("select last_error from payouts where ticket_id = $1");
        Ok(query.bind(id).fetch_optional(&self.pool).await?.flatten())
    }

    /// An exchange is left for staff to close when they send its replacement.
    pub async fn close_refunded_tickets(&self, limit: u32, now: Timestamp) -> ShopResult<()> {
        let ids: Vec<String> = sqlx::query_scalar(
            "select id from tickets where state = 'refunded' and changed_at < $1
                 and terms #>> '{request,kind}' <> 'exchange' limit $2",
        )
        .bind(At(now - CLOSE_AFTER))
        .bind(i64::from(limit))
        .fetch_all(&self.pool)
        .await?;
        for id in ids {
            let mut db = self.pool.begin().await?;
            take_step(
                &mut db,
                &id,
                Action::Close,
                Step::SYSTEM,
                "refunded a week ago",
                now,
            )
            .await?;
            db.commit().await?;
        }
        Ok(())
    }
}
