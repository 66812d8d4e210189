//! Sessions in Redis: the order of their messages, the lease on each turn, their memory and their latest replies.

mod connection;
mod owned;
mod tokens;
mod withdraw;

use std::{convert::Infallible, time::Duration};

use bytes::Bytes;
use futures::StreamExt;
use prost::Message;
use protocol::{
    ApiError, ErrorCode,
    bus::Dialogue,
    subjects,
    v1::{Reply, turn::Status},
};
use redis::Script;
use service::Context;
use sha2::{Digest, Sha256};
use tokio::{
    sync::broadcast,
    time::{Instant, sleep, timeout},
};

use self::connection::Connection;
pub use self::{connection::check_redis, owned::StoredSessions};

const LEASE: Duration = Duration::from_secs(3);
const RENEWAL: Duration = Duration::from_secs(1);
/// A waiting message also asks this often, in case the turn ahead has died or its release was missed.
const POLL: Duration = Duration::from_millis(200);
const MAX_WAIT: Duration = Duration::from_secs(30);
/// Older replies are read from PostgreSQL.
const REPLY_LIFETIME: Duration = Duration::from_secs(600);

/// A session's keys. They hold its customer, so nobody can name another's session.
pub struct SessionKey {
    session: String,
    replies: String,
}

impl SessionKey {
    pub fn new(customer_id: &str, session_id: &str) -> Self {
        let digest = Sha256::new()
            .chain_update(customer_id)
            .chain_update([0])
            .chain_update(session_id)
            .finalize();
        // The braces keep both keys in one slot of a cluster.
        let session = ["fw:{", &hex::encode(&digest[..16]), "}"].concat();
        Self {
            replies: [&session, ":replies"].concat(),
            session,
        }
    }

    fn deletion(&self) -> redis::Cmd {
        let mut delete = redis::cmd("DEL");
        delete.arg(&self.session).arg(&self.replies);
        delete
    }
}

pub enum Begun {
    Turn(Lease, Box<Dialogue>),
    /// The message was answered before. Redis may no longer have the reply.
    Repeat(Option<Box<Reply>>),
}

pub struct Lease {
    token: [u8; 8],
    pub number: u32,
    /// How many turns had been answered when the message arrived.
    pub answered: u32,
}

pub struct Sessions {
    redis: Connection,
    nats: async_nats::Client,
    lifetime: u64,
    day_tokens: tokens::DayTokens,
    /// Each release names a session and the number whose turn has come.
    releases: broadcast::Sender<Bytes>,
    begin: Script,
    commit: Script,
    renew: Script,
    status: Script,
}

impl Sessions {
    pub async fn connect(context: &Context) -> anyhow::Result<Self> {
        let (releases, _) = broadcast::channel(1024);
        let (mut heard, relay) = (
            context.nats.subscribe(subjects::RELEASES).await?,
            releases.clone(),
        );
        tokio::spawn(async move {
            while let Some(message) = heard.next().await {
                let _ = relay.send(message.payload);
            }
        });
        Ok(Self {
            redis: Connection::open(&context.settings).await?,
            nats: context.nats.clone(),
            lifetime: millis(context.settings.session_lifetime),
            releases,
            day_tokens: Default::default(),
            begin: Script::new(include_str!("begin.lua")),
            commit: Script::new(include_str!("commit.lua")),
            renew: Script::new(include_str!("renew.lua")),
            status: Script::new(include_str!("status.lua")),
        })
    }

    /// Waits for the message's turn.
    pub async fn begin(&self, key: &SessionKey, message_id: &str) -> Result<Begun, ApiError> {
        let token: [u8; 8] = rand::random();
        let mut script = self.begin.key(&key.session);
        script
            .key(&key.replies)
            .arg(&digest(message_id))
            .arg(&token)
            .arg(millis(LEASE))
            .arg(self.lifetime);
        let (arrived, mut releases) = (Instant::now(), None);
        while arrived.elapsed() < MAX_WAIT {
            let (verdict, number, answered, payload): (u8, u32, u32, Vec<u8>) =
                self.redis.script(&script).await?;
            match verdict {
                0 => {
                    return Ok(Begun::Turn(
                        Lease {
                            token,
                            number,
                            answered,
                        },
                        decode(payload).unwrap_or_default(),
                    ));
                }
                1 => {}
                2 => return Ok(Begun::Repeat(decode(payload))),
                _ => {
                    return Err(ErrorCode::SessionBusy
                        .with("a session holds at most 100 unanswered messages"));
                }
            }
            // Having only now subscribed, it asks again at once, so that no release falls in between.
            let Some(releases) = &mut releases else {
                releases = Some(self.releases.subscribe());
                continue;
            };
            let mine = release(key, number);
            let _ = timeout(POLL, async {
                while releases.recv().await.is_ok_and(|heard| heard != mine) {}
            })
            .await;
        }
        Err(ErrorCode::SessionBusy.with(format_args!(
            "the message waited {MAX_WAIT:?} behind the session's others"
        )))
    }

    /// Renews the lease for as long as it is polled.
    pub async fn keep(&self, key: &SessionKey, lease: &Lease) -> Infallible {
        loop {
            sleep(RENEWAL).await;
            let mut script = self.renew.key(&key.session);
            // The commit finds out whether the lease was lost.
            let _: Result<i64, _> = self
                .redis
                .script(script.arg(&lease.token).arg(millis(LEASE)))
                .await;
        }
    }

    pub async fn commit(
        &self,
        key: &SessionKey,
        lease: &Lease,
        dialogue: &Dialogue,
        reply: &Reply,
    ) -> Result<(), ApiError> {
        let mut script = self.commit.key(&key.session);
        script
            .key(&key.replies)
            .arg(&lease.token)
            .arg(dialogue.encode_to_vec())
            .arg(reply.encode_to_vec());
        let waiting: i64 = self
            .redis
            .script(script.arg(self.lifetime).arg(millis(REPLY_LIFETIME)))
            .await?;
        if waiting < 0 {
            return Err(ErrorCode::Unavailable
                .with("the turn lost its session; sending the message again is safe"));
        }
        if waiting > 0 {
            self.wake_next(key, lease).await;
        }
        Ok(())
    }

    /// A waiting message polls too, so a lost release only delays it.
    async fn wake_next(&self, key: &SessionKey, lease: &Lease) {
        let next = release(key, lease.number + 1);
        let _ = self.nats.publish(subjects::RELEASES, next).await;
    }

    pub async fn status(
        &self,
        key: &SessionKey,
        message_id: &str,
    ) -> Result<(Status, Option<Box<Reply>>), ApiError> {
        let mut script = self.status.key(&key.session);
        let (status, reply): (i32, Vec<u8>) = self
            .redis
            .script(script.key(&key.replies).arg(&digest(message_id)))
            .await?;
        Ok((Status::try_from(status).unwrap_or_default(), decode(reply)))
    }

    /// The session's state and its number of answered turns.
    pub async fn read(&self, key: &SessionKey) -> Result<Option<(Box<Dialogue>, u32)>, ApiError> {
        let mut read = redis::cmd("HMGET");
        let (state, done): (Option<Vec<u8>>, Option<u32>) = self
            .redis
            .command(read.arg(&key.session).arg("state").arg("done"))
            .await?;
        Ok(state.and_then(decode).zip(done))
    }

    pub async fn clear(&self, key: &SessionKey) -> Result<(), ApiError> {
        self.redis.command(&key.deletion()).await
    }

    pub async fn ping(&self) -> Result<(), ApiError> {
        self.redis.command(&redis::cmd("PING")).await
    }
}

fn digest(message_id: &str) -> [u8; 8] {
    let digest = Sha256::digest(message_id);
    std::array::from_fn(|index| digest[index])
}

fn release(key: &SessionKey, number: u32) -> Bytes {
    format!("{} {number}", key.session).into()
}

fn decode<T: Message + Default>(stored: Vec<u8>) -> Option<Box<T>> {
    let stored = Some(Bytes::from(stored)).filter(|stored| !stored.is_empty())?;
    Box::<T>::decode(stored).ok()
}

fn millis(duration: Duration) -> u64 {
    duration.as_millis() as u64
}
