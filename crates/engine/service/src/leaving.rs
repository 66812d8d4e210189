//! Leaving a queue group without losing a call.

use async_nats::{Client, Message, Subscriber};
use futures::{Stream, StreamExt, stream};
use tokio::time::timeout;

use crate::Context;

/// The subscription's calls. Once the service is told to stop, it ends after those that were already on their way.
pub fn until_stopped(context: &Context, calls: Subscriber) -> impl Stream<Item = Message> {
    stream::unfold((calls, false), async |(mut calls, left)| {
        if !left {
            tokio::select! {
                biased;
                () = context.signals.stopping() => {}
                call = calls.next() => return Some((call?, (calls, false))),
            }
            let leaving = leave(&context.nats, &mut calls);
            timeout(context.settings.agent_timeout, leaving)
                .await
                .ok()?
                .ok()?;
        }
        Some((calls.next().await?, (calls, true)))
    })
}

/// Unsubscribes without losing a call. `drain` alone forgets the subscription before the server has heard, and drops
/// the calls that are on their way. The server takes a limit that is too large as "now", while the client listens on.
pub(crate) async fn leave(nats: &Client, calls: &mut Subscriber) -> anyhow::Result<()> {
    calls.unsubscribe_after(u64::MAX).await?;
    round_trip(nats).await?;
    Ok(calls.unsubscribe().await?)
}

/// Returns once the server has handled all that was sent before. `flush` only empties the client's buffer.
pub(crate) async fn round_trip(nats: &Client) -> anyhow::Result<()> {
    let inbox = nats.new_inbox();
    let mut echo = nats.subscribe(inbox.clone()).await?;
    nats.publish(inbox, "".into()).await?;
    echo.next().await;
    Ok(())
}
