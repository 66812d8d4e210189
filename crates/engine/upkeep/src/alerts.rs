//! The staff's webhook.

use futures::future::join_all;
use jiff::Timestamp;
use service::Settings;
use sqlx::PgPool;

use crate::webhook::Webhook;

const ALERTS_A_ROUND: i64 = 20;

pub fn webhook(settings: &Settings) -> anyhow::Result<Option<Webhook>> {
    let (url, secret) = (&settings.staff_webhook_url, &settings.staff_webhook_secret);
    Webhook::new("staff_webhook", url, secret, 0)
}

/// One round of the outbox. An alert comes due again, after 15 seconds that double up to 16 minutes, until it is taken.
pub async fn send_alerts(database: &PgPool, webhook: Option<&Webhook>) -> anyhow::Result<()> {
    let Some(webhook) = webhook else {
        let unwanted = sqlx::query("delete from staff_alert");
        return Ok(unwanted.execute(database).await.map(drop)?);
    };
    let due: Vec<(i64, String)> = sqlx::query_as(
        "with due as materialized (
             select id from staff_alert where due_at <= now() order by due_at limit $1 for update skip locked
         )
         update staff_alert alert set attempts = attempts + 1,
             due_at = now() + make_interval(secs => 15 << least(attempts, 6))
         from due where alert.id = due.id
         returning alert.id, (body || jsonb_build_object('at', rfc3339(at)))::text",
    )
    .bind(ALERTS_A_ROUND)
    .fetch_all(database)
    .await?;
    let sent = due.into_iter().map(|(id, body)| async move {
        let key = format!("alert-{id}");
        webhook.post(&key, body, Timestamp::now()).await?;
        let done = sqlx::query("delete from staff_alert where id = $1");
        anyhow::Ok(done.bind(id).execute(database).await.map(drop)?)
    });
    join_all(sent).await.into_iter().collect()
}
