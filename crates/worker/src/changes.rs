//! Posts the changes that shoppers make in the built-in shop to the merchant's webhook.

use std::time::Duration;

use futures::future::try_join_all;
use jiff::Timestamp;
use store::notices::{DueNotice, Notices};
use tools::settings::ShopSettings;
use upkeep::{Jobs, Webhook};

const NOTICES_A_ROUND: u32 = 100;
/// The merchant's answer for a change that they cannot apply.
const CONFLICT: u16 = 409;

pub fn webhook(settings: &ShopSettings) -> anyhow::Result<Option<Webhook>> {
    let (url, secret) = (
        &settings.change_webhook_url,
        &settings.change_webhook_secret,
    );
    Webhook::new("change_webhook", url, secret, 0)
}

pub fn add_jobs<'a>(jobs: &mut Jobs<'a>, notices: &'a Notices, webhook: Option<&'a Webhook>) {
    jobs.every(
        Duration::from_secs(60),
        "say whether changes are posted",
        move || async move { Ok(notices.expect_webhook(webhook.is_some()).await?) },
    );
    if let Some(webhook) = webhook {
        jobs.every(
            Duration::from_millis(500),
            "post changes",
            move || async move {
                let due = notices.claim_due(NOTICES_A_ROUND).await?;
                let posts = due.into_iter().map(|notice| post(notices, webhook, notice));
                try_join_all(posts).await.map(drop)
            },
        );
    }
}

async fn post(
    notices: &Notices,
    webhook: &Webhook,
    DueNotice { id, body }: DueNotice,
) -> anyhow::Result<()> {
    let key = format!("change-{id}");
    let Err(error) = webhook.post(&key, body, Timestamp::now()).await else {
        return Ok(notices.record_delivery(id).await?);
    };
    let declined = error.downcast_ref().and_then(outbound::Error::status) == Some(CONFLICT);
    let error = format!("{error:#}");
    tracing::warn!(key, error, "a change has not reached the merchant");
    Ok(notices.record_failure(id, &error, declined).await?)
}
