//! The outbox of changes. The worker posts its notices, and staff get those that it cannot deliver as tasks.

mod imports;
mod posting;
mod tasks;

use sqlx::{PgConnection, PgPool, types::Json};

pub use self::{
    imports::{hold_back_stock, report_shipped_anyway},
    posting::DueNotice,
    tasks::{Finished, News, Task, finish_task, take_news},
};
use shop::{
    ShopResult,
    notice::{Notice, Progress},
};

#[derive(Clone)]
pub struct Notices(PgPool);

/// Call it in the change's transaction, with its order or customer locked, so that ids follow the order of changes.
///
/// The webhook gets two minutes before staff see the notice. Going by the clock also covers a worker that is down.
pub(super) async fn notify(db: &mut PgConnection, notice: Notice<'_>) -> ShopResult<()> {
    sqlx::query(
        "insert into change_notices (kind, customer_id, order_id, requested, stock_taken, body, earlier, task_at)
         values ($1, $2, $3, $4, $5, $6, $7,
             now() + (select case when is_set then interval '2 minutes' else '0' end from change_webhook))",
    )
    .bind(notice.kind)
    .bind(notice.customer_id)
    .bind(notice.order_id)
    .bind(notice.requested)
    .bind(Json(notice.stock_taken))
    .bind(notice.body)
    .bind(notice.earlier.map(Json))
    .execute(db)
    .await?;
    Ok(())
}

impl Notices {
    pub fn new(pool: PgPool) -> Self {
        Self(pool)
    }

    /// Of an order's changes, or with no order of the saved address. `None` if the shopper has asked for none here.
    pub async fn progress(
        &self,
        customer_id: &str,
        order_id: Option<&str>,
    ) -> ShopResult<Option<Progress>> {
        let query = sqlx::query_scalar(
            "select case when bool_or(requested) is not true then null
                         when bool_or(too_late) then 'too_late'
                         when bool_or(done_at is null and task_at <= now()) then 'with_staff'
                         when bool_or(done_at is null) then 'sending'
                         else 'received' end
             from change_notices where customer_id = $1 and order_id is not distinct from $2",
        );
        let query = query.bind(customer_id).bind(order_id);
        Ok(query.fetch_one(&self.0).await?)
    }
}
