//! The messages that are owed an answer, in PostgreSQL, where every replica finds the same ones.

use std::time::Duration;

use sqlx::PgPool;
use tokio::sync::Notify;

/// After this long, a message whose replica has died goes to another.
const LEASE: Duration = Duration::from_secs(30);
const MAX_WAITING_IN_A_THREAD: i64 = 100;
/// The chat API's limit.
const MAX_TEXT_CHARS: usize = 8000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Channel {
    Wechat,
    Chatwoot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Kind {
    /// The shopper's words, for the chat API.
    Ask,
    /// Words for the shopper, as they are.
    Tell,
}

#[derive(Debug, sqlx::FromRow)]
pub struct Message {
    pub channel: Channel,
    /// The same in every retry.
    pub id: String,
    pub thread: String,
    pub customer_id: String,
    pub kind: Kind,
    pub text: String,
}

#[derive(Debug, sqlx::FromRow)]
pub struct Claim {
    number: i64,
    /// Also the fence: a replica that has lost the claim can change nothing.
    pub attempts: i32,
    /// The thread's answers that went out after this message came, to none of which it can consent.
    pub unseen: i32,
    #[sqlx(flatten)]
    pub message: Message,
}

pub struct Inbox {
    database: PgPool,
    pub arrival: Notify,
}

impl Inbox {
    pub fn new(database: PgPool) -> Self {
        let arrival = Notify::new();
        Self { database, arrival }
    }

    /// Does nothing for a repeat.
    pub async fn accept(&self, message: Message) -> sqlx::Result<()> {
        let text = message.text.chars().filter(|&c| c != '\0');
        let text: String = text.take(MAX_TEXT_CHARS).collect();
        sqlx::query(
            "insert into channel_messages (channel, id, thread, customer_id, kind, text)
             select $1, $2, $3, $4, $5, $6 where $7 > (
                 select count(*) from channel_messages where channel = $1 and thread = $3 and state = 'waiting')
             on conflict do nothing",
        )
        .bind(message.channel)
        .bind(&message.id)
        .bind(&message.thread)
        .bind(&message.customer_id)
        .bind(message.kind)
        .bind(&*text::mask::cards(&text))
        .bind(MAX_WAITING_IN_A_THREAD)
        .execute(&self.database)
        .await?;
        self.arrival.notify_one();
        Ok(())
    }

    /// Takes the first message of up to `limit` threads.
    pub async fn claim(&self, limit: usize) -> sqlx::Result<Vec<Claim>> {
        let query = sqlx::query_as(
            "update channel_messages set attempts = attempts + 1, due_at = now() + $2 where number = any(array(
                 select number from channel_messages own where state = 'waiting' and due_at <= now() and not exists (
                     select from channel_messages
                     where channel = own.channel and thread = own.thread and number < own.number
                       and (state = 'waiting' or state = 'sending' and due_at > now()))
                 order by number limit $1 for update skip locked))
             returning *, (
                 select count(*)::integer from channel_messages earlier
                 where earlier.channel = channel_messages.channel and earlier.thread = channel_messages.thread
                   and earlier.number < channel_messages.number and earlier.kind = 'ask'
                   and earlier.due_at > channel_messages.received_at) as unseen",
        );
        let query = query.bind(limit as i64).bind(LEASE);
        query.fetch_all(&self.database).await
    }

    /// From here on nobody else takes the message up, since neither service can tell a second copy from the first.
    /// False if it is no longer ours to send.
    pub async fn begin_sending(&self, claim: &Claim) -> sqlx::Result<bool> {
        self.set(claim, "sending", LEASE).await
    }

    pub async fn try_again(&self, claim: &Claim, pause: Duration) -> sqlx::Result<bool> {
        self.set(claim, "waiting", pause).await
    }

    pub async fn finish(&self, claim: &Claim) -> sqlx::Result<bool> {
        self.set(claim, "done", Duration::ZERO).await
    }

    async fn set(&self, claim: &Claim, state: &str, due_in: Duration) -> sqlx::Result<bool> {
        let query = sqlx::query(
            "update channel_messages
             set state = $3, due_at = now() + $4, text = case when $3 = 'done' then '' else text end
             where number = $1 and attempts = $2 and state <> 'done'",
        );
        let query = query
            .bind(claim.number)
            .bind(claim.attempts)
            .bind(state)
            .bind(due_in);
        Ok(query.execute(&self.database).await?.rows_affected() == 1)
    }

    /// Leaves the thread's waiting messages unanswered.
    pub async fn silence(&self, channel: Channel, thread: &str) -> sqlx::Result<()> {
        let query = sqlx::query(
            "update channel_messages set state = 'done', text = ''
             where channel = $1 and thread = $2 and state = 'waiting'",
        );
        let query = query.bind(channel).bind(thread);
        query.execute(&self.database).await.map(drop)
    }

    /// Whether the customer has written in the thread within the two days that messages are kept.
    pub async fn has_heard(
        &self,
        channel: Channel,
        thread: &str,
        customer_id: &str,
    ) -> sqlx::Result<bool> {
        let query = sqlx::query_scalar(
            "select exists (select from channel_messages
                 where channel = $1 and thread = $2 and customer_id = $3 and kind = 'ask')",
        );
        let query = query.bind(channel).bind(thread).bind(customer_id);
        query.fetch_one(&self.database).await
    }

    pub async fn forget_old(&self) -> sqlx::Result<()> {
        let query = sqlx::query(
            "delete from channel_messages where received_at < now() - interval '2 days'",
        );
        query.execute(&self.database).await.map(drop)
    }
}
