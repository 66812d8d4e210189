//! Takes recorded turns from JetStream to PostgreSQL.

use std::time::Duration;

use async_nats::jetstream::{self, consumer::pull};
use futures::StreamExt;
use service::Context;

use crate::StoreTurns;

const CONSUMER: &str = "postgres";
const MESSAGES_AT_ONCE: usize = 32;
/// A round's statements cost as much as a hundred turns, so messages are left to gather between rounds.
const PAUSE: Duration = Duration::from_millis(200);

/// Runs until something fails. A message is acknowledged only after its turns are stored.
pub async fn store<'a>(context: &'a Context, store_turns: StoreTurns<'a>) -> anyhow::Result<()> {
    let stream =
        service::turn_stream(&jetstream::new(context.nats.clone()), &context.settings).await?;
    let config = pull::Config {
        durable_name: Some(CONSUMER.into()),
        ..pull::Config::default()
    };
    let consumer = stream.get_or_create_consumer(CONSUMER, config).await?;
    let messages = consumer
        .stream()
        .max_messages_per_batch(4 * MESSAGES_AT_ONCE)
        .heartbeat(Duration::from_secs(5));
    let mut chunks = messages.messages().await?.ready_chunks(MESSAGES_AT_ONCE);
    while let Some(messages) = chunks.next().await {
        let messages = messages.into_iter().collect::<Result<Vec<_>, _>>()?;
        let payloads = messages.iter().map(|message| message.payload.clone());
        store_turns(payloads.collect()).await?;
        for message in &messages {
            message.ack().await.map_err(anyhow::Error::from_boxed)?;
        }
        if messages.len() < MESSAGES_AT_ONCE {
            tokio::time::sleep(PAUSE).await;
        }
    }
    Ok(())
}
