//! Takes each stored message through the chat API, and its reply back to the channel.

use std::{sync::Arc, time::Duration};

use access::Shopper;
use protocol::v1::{self, Reply, SendRequest};
use tokio::{
    task::JoinSet,
    time::{interval, sleep},
};

use crate::{
    Channels, Undelivered,
    inbox::{Channel, Claim, Kind, Message},
};

const MAX_AT_ONCE: usize = 64;
/// For messages that another replica stored, or that are due again.
const LOOK_EVERY: Duration = Duration::from_secs(1);
const SWEEP_EVERY: Duration = Duration::from_secs(600);
/// With pauses that double from a second, they span about four minutes.
const MAX_ATTEMPTS: i32 = 9;

pub async fn run(channels: &Arc<Channels>) {
    let (inbox, signals) = (&channels.inbox, &channels.runtime.context.signals);
    let (mut in_hand, mut sweep) = (JoinSet::new(), interval(SWEEP_EVERY));
    loop {
        tokio::select! {
            biased;
            () = signals.stopping() => break,
            _ = sweep.tick() => inbox.forget_old().await.unwrap_or_else(warn),
            Some(_) = in_hand.join_next() => {}
            () = inbox.arrival.notified() => {}
            () = sleep(LOOK_EVERY) => {}
        }
        let claims = inbox.claim(MAX_AT_ONCE - in_hand.len()).await;
        for claim in claims.map_err(warn).unwrap_or_default() {
            in_hand.spawn(see_through(channels.clone(), claim));
        }
    }
    in_hand.join_all().await;
}

fn warn(error: sqlx::Error) {
    tracing::warn!(%error, "the channels cannot reach PostgreSQL");
}

async fn see_through(channels: Arc<Channels>, claim: Claim) {
    let (
        inbox,
        Message {
            channel,
            id,
            thread,
            ..
        },
    ) = (&channels.inbox, &claim.message);
    let settled = match deliver(&channels, &claim).await {
        Ok(()) => inbox.finish(&claim).await,
        Err(Undelivered::Passing(cause)) if claim.attempts < MAX_ATTEMPTS => {
            tracing::warn!(?channel, id, cause, "an answer has to wait");
            inbox
                .try_again(&claim, Duration::from_secs(1 << (claim.attempts - 1)))
                .await
        }
        Err(cause) => {
            tracing::error!(?channel, id, %cause, "an answer may not have arrived");
            // A later "ok" must not agree to terms that were never seen.
            let (database, customer_id) = (
                &channels.runtime.context.database,
                &claim.message.customer_id,
            );
            let session_id = session_id(&claim.message);
            let lapsed = runtime::lapse_proposals(database, customer_id, &session_id);
            lapsed.await.unwrap_or_else(warn);
            if let (Channel::Chatwoot, Some(chatwoot)) = (channel, &channels.chatwoot)
                && let Err(cause) = chatwoot.open(thread).await
            {
                tracing::error!(id, %cause, "nor can a person be fetched");
            }
            inbox.finish(&claim).await
        }
    };
    settled.map(drop).unwrap_or_else(warn);
}

async fn deliver(channels: &Channels, claim: &Claim) -> Result<(), Undelivered> {
    let message = &claim.message;
    let reply = match message.kind {
        Kind::Ask => ask(channels, message, claim.unseen.unsigned_abs()).await?,
        Kind::Tell => Reply {
            text: message.text.clone(),
            ..Reply::default()
        },
    };
    if reply.text.is_empty() || !channels.inbox.begin_sending(claim).await? {
        return Ok(());
    }
    let text = with_links(&reply);
    match (message.channel, &channels.wechat, &channels.chatwoot) {
        (Channel::Wechat, Some(wechat), _) => wechat.send(&message.thread, &text).await,
        (Channel::Chatwoot, _, Some(chatwoot)) => {
            // A person is fetched before the shopper is told so.
            if let Some(handoff) = reply.handoff {
                chatwoot.hand_off(&message.thread, handoff).await?;
                channels
                    .inbox
                    .silence(message.channel, &message.thread)
                    .await?;
            }
            chatwoot.say(&message.thread, &text).await
        }
        _ => Err(Undelivered::Passing(
            "this replica has no such channel".into(),
        )),
    }
}

fn session_id(message: &Message) -> String {
    let prefix = match message.channel {
        Channel::Wechat => crate::wechat::PREFIX,
        Channel::Chatwoot => crate::chatwoot::PREFIX,
    };
    [prefix, &message.thread].concat()
}

/// Safe to repeat, since the chat API answers a message id once.
async fn ask(channels: &Channels, message: &Message, unseen: u32) -> Result<Reply, Undelivered> {
    let channel = match message.channel {
        Channel::Wechat => v1::Channel::MiniProgram,
        Channel::Chatwoot => v1::Channel::Web,
    };
    let request = SendRequest {
        session_id: session_id(message),
        message_id: message.id.clone(),
        text: message.text.clone(),
        channel: channel.into(),
        own_staff: message.channel == Channel::Chatwoot,
        ..SendRequest::default()
    };
    let shopper = Shopper::vouched_for(message.customer_id.clone(), unseen);
    let reply = async { channels.runtime.send(shopper, request, None)?.reply().await };
    reply
        .await
        .map_err(|error| match error.error_code.http_status() {
            429 | 500.. => Undelivered::Passing(error.to_string()),
            _ => Undelivered::Final(error.to_string()),
        })
}

/// Neither channel draws cards.
fn with_links(reply: &Reply) -> String {
    let unsaid = reply
        .links
        .iter()
        .filter(|link| !reply.text.contains(&link.url));
    unsaid.fold(reply.text.clone(), |text, link| {
        format!("{text}\n{}: {}", link.label, link.url)
    })
}
