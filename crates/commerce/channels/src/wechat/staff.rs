//! Passes on what staff write to a WeChat user, and the news of their tickets.

use std::time::Duration;

use futures::TryStreamExt;

use super::PREFIX;
use crate::{
    Channels,
    inbox::{Channel, Kind, Message},
};

const RESUBSCRIBE_AFTER: Duration = Duration::from_secs(1);

/// Every replica follows the subscription, and the inbox keeps one copy of each event.
pub async fn forward_staff(channels: &Channels) {
    let keep_following = async {
        while channels.wechat.is_some() {
            if let Err(error) = follow(channels).await {
                tracing::warn!("staff's messages wait for WeChat: {error:#}");
            }
            tokio::time::sleep(RESUBSCRIBE_AFTER).await;
        }
    };
    tokio::select! {
        () = keep_following => {}
        () = channels.runtime.context.signals.stopping() => {}
    }
}

async fn follow(channels: &Channels) -> anyhow::Result<()> {
    let database = &channels.runtime.context.database;
    let after = sqlx::query_scalar("select after::text from channel_cursor");
    let after: String = after.fetch_one(database).await?;
    let mut events = channels.events.subscribe_all(&after).await?;
    while let Some(event) = events.try_next().await? {
        let Some(openid) = event.session_id.strip_prefix(PREFIX) else {
            continue;
        };
        // Any client may give its session such a name.
        if channels
            .inbox
            .has_heard(Channel::Wechat, openid, &event.customer_id)
            .await?
        {
            let message = Message {
                channel: Channel::Wechat,
                id: format!("event {}", event.cursor),
                thread: openid.into(),
                customer_id: event.customer_id,
                kind: Kind::Tell,
                text: event.text,
            };
            channels.inbox.accept(message).await?;
        }
        let passed = sqlx::query("update channel_cursor set after = greatest(after, $1::bigint)");
        passed.bind(&event.cursor).execute(database).await?;
    }
    Ok(())
}
