//! The worker's side of the outbox.

use shop::ShopResult;

use super::Notices;

#[derive(sqlx::FromRow)]
pub struct DueNotice {
    pub id: i64,
    /// The same on every attempt.
    pub body: String,
}

impl Notices {
    /// Records whether there is a webhook. Without one, nothing waits for it before it becomes a task.
    pub async fn expect_webhook(&self, is_set: bool) -> ShopResult<()> {
        let query = sqlx::query(
            "with said as (update change_webhook set is_set = $1 where is_set <> $1)
             update change_notices set task_at = now() where not $1 and done_at is null and task_at > now()",
        );
        query.bind(is_set).execute(&self.0).await?;
        Ok(())
    }

    /// The notices that are due and first in their subject's line. Each comes due again after 15 seconds, which is
    /// longer than a call may take, and then after twice as long each time, up to 16 minutes.
    pub async fn claim_due(&self, limit: u32) -> ShopResult<Vec<DueNotice>> {
        let query = sqlx::query_as(
            "with due as materialized (
                 select id from change_notices notice where body is not null and due_at <= now() and not exists (
                     select from change_notices where subject = notice.subject and id < notice.id and body is not null)
                 order by due_at limit $1 for update skip locked
             )
             update change_notices notice set attempts = attempts + 1,
                 due_at = now() + make_interval(secs => 15 << least(attempts, 6))
             from due where notice.id = due.id
             returning notice.id, (body || jsonb_build_object(
                 'type', kind, 'sequence', notice.id, 'at', rfc3339(at), 'customerId', customer_id))::text as body",
        );
        Ok(query.bind(i64::from(limit)).fetch_all(&self.0).await?)
    }

    pub async fn record_delivery(&self, id: i64) -> ShopResult<()> {
        let query = sqlx::query(
            "update change_notices set done_at = now(), body = null, earlier = null where id = $1 and done_at is null",
        );
        query.bind(id).execute(&self.0).await?;
        Ok(())
    }

    /// A notice that the merchant has `declined` is not posted again, and goes to staff at once.
    pub async fn record_failure(&self, id: i64, error: &str, declined: bool) -> ShopResult<()> {
        let query = sqlx::query(
            "update change_notices set last_error = $2,
                 body = case when not $3 then body end, task_at = case when $3 then now() else task_at end
             where id = $1 and done_at is null",
        );
        let query = query.bind(id).bind(error).bind(declined);
        query.execute(&self.0).await?;
        Ok(())
    }
}
